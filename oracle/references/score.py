"""Score seamline-lsp's references against the frozen answers, over LSP."""

import argparse
import json
import os
import shlex
import shutil
import sys
import sysconfig
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from oracle.lsp_client import LspClient, LspError
from oracle.references.answers import FROZEN, load, verify
from oracle.references.catalog import HERE, PROJECTS, Checkout, OracleError, Project
from oracle.references.declarations import Declaration
from oracle.references.tally import Engine, Tally, compare, floor_for

REPORT = HERE / "report.json"


@contextmanager
def seamline(root: Path) -> Iterator[Engine]:
    """A ready server with an empty cache: that of this Python's environment, or the command in SEAMLINE_LSP."""
    installed = shutil.which("seamline-lsp", path=sysconfig.get_path("scripts")) or "seamline-lsp"
    command = shlex.split(os.environ.get("SEAMLINE_LSP", "")) or [installed]
    with tempfile.TemporaryDirectory() as cache, LspClient(command, root, env={"SEAMLINE_CACHE_DIR": cache}) as client:

        def references(at: Declaration) -> list[tuple[str, int]]:
            params = {**client.position(at.file, at.line, at.col), "context": {"includeDeclaration": False}}
            return [client.place(location) for location in client.request("textDocument/references", params) or []]

        client.initialize()
        client.poll("seamline/status", lambda status: status["state"] == "ready")
        yield references


def project_of(name: str) -> Project:
    if name not in frozen_names():
        raise OracleError(f"no such frozen answers; choose from {', '.join(frozen_names())}")
    return PROJECTS[name.partition(".")[0]]


def frozen_names() -> list[str]:
    return sorted(path.stem for path in FROZEN.glob("*.json"))


def score(name: str, corpus: Path | None = None) -> Tally:
    project = project_of(name)
    answers, root = load(FROZEN / f"{name}.json"), project.root(corpus)
    verify(answers, project, root)
    with seamline(root) as engine:
        return compare(engine, answers, project)


def disagreements(tally: Tally, source_root: Path | None = None) -> Iterator[str]:
    """One line each, with the site's code if `source_root` is given."""
    for verdict, rows in (("wrong", tally.wrong), ("missed", tally.missed), ("stray", tally.stray)):
        for row in rows:
            file, _, line = row.site.rpartition(":")
            code = (source_root / file).read_text("utf-8-sig").split("\n")[int(line) - 1] if source_root else ""
            yield f"  {verdict:6} {row.site}  ({row.declaration})  {code.strip()}".rstrip()


def refresh(report: Path, tallies: dict[str, Tally]) -> None:
    """Replace the rows that were just measured, and keep the others."""
    rows = json.loads(report.read_bytes()) if report.exists() else {}
    rows |= {name: tally.figures() for name, tally in tallies.items()}
    report.write_text(json.dumps(dict(sorted(rows.items())), indent=2) + "\n")


def _summary(label: str, tally: Tally) -> str:
    return f"{label:24} " + "  ".join(f"{name} {json.dumps(value)}" for name, value in tally.figures().items())


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m oracle.references.score", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: the first draw of every project at hand")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("SEAMLINE_CORPUS"), help="holds the checkouts")
    parser.add_argument("-v", "--verbose", action="store_true", help="show the code at each disagreement")
    parser.add_argument("-q", "--quiet", action="store_true", help="figures only, as a fresh draw should be read")
    parser.add_argument("--refresh", action="store_true", help=f"write the figures to {REPORT.name}")
    options = parser.parse_intermixed_args(arguments)
    if options.refresh and os.environ.get("CI"):
        parser.error("CI never refreshes the report")
    at_hand = [name for name, project in PROJECTS.items() if options.corpus or not isinstance(project.origin, Checkout)]
    tallies, by_language, status = {}, defaultdict(list), 0
    for name in options.names or at_hand:
        try:
            tallies[name] = tally = score(name, options.corpus)
        except (OracleError, LspError, OSError) as error:
            print(f"{name}: {error}", file=sys.stderr)
            return 2
        project = project_of(name)
        by_language[project.language].append(tally)
        print(_summary(name, tally), flush=True)
        if not options.quiet:
            for line in disagreements(tally, project.root(options.corpus) if options.verbose else None):
                print(line)
        for shortfall in tally.shortfalls(floor_for(project)):
            print(f"  FAILS: {shortfall}")
            status = 1
    for language, parts in by_language.items():
        if len(parts) > 1:
            print(_summary(f"{language}, pooled", sum(parts, Tally())))
    if options.refresh:
        refresh(REPORT, tallies)
    return status


if __name__ == "__main__":
    sys.exit(main())
