"""Lay out the applications of the field benchmarks. Files are only copied: nothing is built or run."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from oracle.crossstack import layout
from oracle.crossstack.corpus import APPLICATIONS, BenchmarkError, Pin

HERE = Path(__file__).parent
PINS = msgspec.json.decode((HERE / "pins.json").read_bytes(), type=dict[str, Pin])


def root_of(corpus: Path, name: str) -> Path:
    if not (corpus / name).is_dir():
        raise BenchmarkError(f"{name} is not laid out in {corpus}: see `python -m oracle.fields.layout --help`")
    return (corpus / name).resolve()


def lay_out(corpus: Path, name: str, clones: Sequence[Path]) -> Path:
    if name in APPLICATIONS:
        return layout.lay_out(corpus, name, clones)
    if name not in PINS:
        raise BenchmarkError(f"{name} is pinned neither in pins.json nor in crossstack/corpus.json")
    root, pin = corpus / name, PINS[name]
    if not root.is_dir():
        clone = next((clone for clone in clones if _holds(clone, pin.commit)), None)
        if clone is None:
            raise BenchmarkError(f"give --clone a clone of {pin.github} that holds commit {pin.commit}")
        corpus.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=corpus) as scratch:
            layout.copy_commit(clone, pin.commit, Path(scratch, name))
            Path(scratch, name).rename(root)
    return root


def _holds(clone: Path, commit: str) -> bool:
    return not subprocess.run(["git", "-C", clone, "cat-file", "-e", commit], capture_output=True).returncode


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m oracle.fields.layout", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder to fill")
    parser.add_argument("names", nargs="+", metavar="APPLICATION")
    parser.add_argument("--clone", type=Path, nargs="+", action="extend", default=[], help="clones, in any order")
    options = parser.parse_args(arguments)
    try:
        for name in options.names:
            print(lay_out(options.corpus, name, options.clone))
    except (BenchmarkError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
