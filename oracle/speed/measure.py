"""Measure Seamline's speed and memory over LSP, and print each figure beside its limit."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from oracle.crossstack.corpus import APPLICATIONS, BenchmarkError, root_of
from oracle.crossstack.keys import Model, Site, key_file, read
from oracle.lsp_client import LspError
from oracle.speed import generated, keyed
from oracle.speed.figures import Figure

KEYED = {part.__name__: part for part in (keyed.everyday, keyed.typing, keyed.references)}
GENERATED = {part.__name__: part for part in (generated.growth, generated.large, generated.endurance, generated.switch)}


def _figures(part: str, options: argparse.Namespace) -> Iterator[Figure]:
    if part in GENERATED:
        with tempfile.TemporaryDirectory() as scratch:
            yield from GENERATED[part](Path(scratch), options.scale)
        return
    if not options.corpus:
        raise BenchmarkError("give --corpus or set SEAMLINE_CORPUS")
    name = options.application
    sites = [site for site in read(key_file("http", name), Site) if site.expect == "handler"]
    yield from KEYED[part](keyed.Subject(root_of(options.corpus, name), sites, read(key_file("tables", name), Model)))


def main(arguments: list[str] | None = None) -> int:
    parts = [*KEYED, *GENERATED]
    parser = argparse.ArgumentParser(prog="python -m oracle.speed.measure", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(parts)}")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("SEAMLINE_CORPUS"), help="the laid-out trees")
    parser.add_argument(
        "--application", default="onyx", choices=APPLICATIONS, metavar="NAME", help="the limits are set for onyx"
    )
    parser.add_argument("--scale", type=float, default=1, help="of the generated parts; 0.05 makes a quick trial")
    options = parser.parse_intermixed_args(arguments)
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no part is called {min(unknown)}; choose from {', '.join(parts)}")
    if options.scale <= 0:
        parser.error("--scale must be above 0")
    status = 0
    for part in options.parts or parts:
        print(part, flush=True)
        try:
            for figure in _figures(part, options):
                print(figure, flush=True)
                status = max(status, int(figure.is_over))
        except (BenchmarkError, LspError, OSError) as error:
            print(f"{part}: {error}", file=sys.stderr)
            status = 2
    return status


if __name__ == "__main__":
    sys.exit(main())
