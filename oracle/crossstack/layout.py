"""Lay out pinned applications as plain source trees. Files are only copied: nothing is built or run."""

import argparse
import hashlib
import io
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path
from urllib.request import urlopen

from oracle.crossstack.corpus import APPLICATIONS, BenchmarkError, Pin, select


class Unavailable(BenchmarkError):
    """The pinned source is not to be had here."""


def lay_out(corpus: Path, name: str, clones: Sequence[Path] = ()) -> Path:
    """The application's folder, which appears whole or not at all. One that is there already is kept."""
    root = corpus / name
    if root.is_dir():
        return root
    corpus.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=corpus) as scratch:
        tree = Path(scratch, name)
        for folder, pin in APPLICATIONS[name].folders.items():
            if pin.pypi:
                unpack(_download(pin), pin, tree / folder)
            else:
                copy_commit(_clone_holding(pin, clones), pin.commit, tree / folder)
        tree.rename(root)
    return root


def _clone_holding(pin: Pin, clones: Sequence[Path]) -> Path:
    for clone in clones:
        if not subprocess.run(["git", "-C", clone, "cat-file", "-e", pin.commit], capture_output=True).returncode:
            return clone
    raise Unavailable(f"give --clone a clone of {pin.github} that holds commit {pin.commit}")


def copy_commit(clone: Path, commit: str, target: Path) -> None:
    """Regular files only, blob by blob: a checkout would run filters, and an archive needs every blob present."""
    listing = subprocess.check_output(["git", "-C", clone, "ls-tree", "-r", "-z", "--full-tree", commit])
    pipe = subprocess.PIPE
    with subprocess.Popen(["git", "-C", clone, "cat-file", "--batch"], stdin=pipe, stdout=pipe) as git:
        assert git.stdin and git.stdout
        for blob, name in re.findall(rb"(?:^|\0)100\d+ blob (\w+)\t([^\0]+)", listing):
            git.stdin.write(blob + b"\n")
            git.stdin.flush()
            size, path = git.stdout.readline().split()[-1], target / os.fsdecode(name)
            if not path.resolve().is_relative_to(target.resolve()):
                raise BenchmarkError(f"{commit} names a file outside its tree: {os.fsdecode(name)}")
            if size == b"missing":
                print(f"the clone lacks {os.fsdecode(name)}", file=sys.stderr)
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(git.stdout.read(int(size)))
            git.stdout.readline()


def _download(pin: Pin) -> bytes:
    """pip finds the link on the user's own index. `pip download` would go on to run the package's build."""
    command = [sys.executable, "-m", "pip", "index", "versions", "-vv", "--no-binary=:all:", pin.pypi]
    found = subprocess.run([*command, "--ignore-requires-python"], capture_output=True, text=True)
    link = re.search(rf"Found link (\S+-{re.escape(pin.version)}\.tar\.gz)", found.stdout)
    if not link:
        raise Unavailable(f"pip finds no source distribution of {pin.pypi} {pin.version}\n{found.stderr}")
    with urlopen(link[1], timeout=120) as reply:
        return bytes(reply.read())


def unpack(archive: bytes, pin: Pin, target: Path) -> None:
    if hashlib.sha256(archive).hexdigest() != pin.sha256:
        raise BenchmarkError(f"the download of {pin.pypi} does not have the pinned sha256")
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        files = [member.replace(name=member.name.partition("/")[2]) for member in tar if member.isfile()]
        tar.extractall(target, files, filter="data")


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m oracle.crossstack.layout", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder to fill")
    parser.add_argument("names", nargs="+", metavar="NAME", help="an application or a set of corpus.json")
    parser.add_argument(
        "--clone", type=Path, nargs="+", action="extend", default=[], help="clones, bare or not, in any order"
    )
    options = parser.parse_args(arguments)
    try:
        for name in select(options.names):
            print(lay_out(options.corpus, name, options.clone))
    except (BenchmarkError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
