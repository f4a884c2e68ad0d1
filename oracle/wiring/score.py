"""Score the graph on the model-labelled cases.

A line of `cases/REPOSITORY.txt` is `SIGN KIND SOURCE TARGET`. With `+` the edge must be there; with `-` it must not.
A definition is `FILE:LINE:NAME`: the end of its file's path, and the line of its name. `*` stands for any line, or
any target. The source of a `route` is `METHOD:PATH`. The cases were labelled from the source alone, before the
analyser's first run on them.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

CASES = Path(__file__).parent / "cases"
REPOSITORIES = sorted(path.stem for path in CASES.glob("*.txt"))
MIN_RECALL = 0.98


class Case(NamedTuple):
    sign: str
    kind: str
    source: str
    target: str


@dataclass
class Score:
    cases: list[Case]
    missed: list[Case]
    wrong: list[Case]

    @property
    def positives(self) -> int:
        return sum(case.sign == "+" for case in self.cases)

    @property
    def recall(self) -> float:
        return 1 - len(self.missed) / self.positives


def cases_of(repository: str) -> list[Case]:
    return [Case(*line.split()) for line in (CASES / f"{repository}.txt").read_text(encoding="utf-8").splitlines()]


def _ask(root: Path, *command: str) -> Any:
    seamline = Path(sys.executable).with_name("seamline")
    return json.loads(subprocess.check_output([seamline, *command, "--json", "--root", root]))


def found_in(root: Path) -> Iterator[tuple[str, str, str]]:
    """Each edge and route, spelled as a case is, but with whole paths."""

    def spelled(one: Any) -> str:
        return f"/{one['location']['file']}:{one['location']['line']}:{one['name']}"

    graph = _ask(root, "export", "--all")
    nodes = {node["id"]: spelled(node) for node in graph["nodes"]}
    yield from ((edge["kind"], nodes[edge["source"]], nodes[edge["target"]]) for edge in graph["edges"])
    yield from (("route", f"{row['method']}:{row['path']}", spelled(row)) for row in _ask(root, "routes")["routes"])


def _names(label: str, found: str) -> bool:
    if label in ("*", found) or not found.startswith("/") or label.count(":") != 2:
        return label in ("*", found)
    (file, line, name), (path, number, word) = label.split(":"), found.rsplit(":", 2)
    return path.endswith("/" + file) and line in ("*", number) and name == word


def score(cases: list[Case], found: list[tuple[str, str, str]]) -> Score:
    def is_there(case: Case) -> bool:
        return any(
            kind == case.kind and _names(case.source, source) and _names(case.target, target)
            for kind, source, target in found
        )

    missed = [case for case in cases if case.sign == "+" and not is_there(case)]
    return Score(cases, missed, [case for case in cases if case.sign == "-" and is_there(case)])


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m oracle.wiring.score", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: {', '.join(REPOSITORIES)}")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("SEAMLINE_CORPUS"), help="the laid-out trees")
    options = parser.parse_args(arguments)
    corpus, names, total = options.corpus, options.names or REPOSITORIES, Score([], [], [])
    if not corpus:
        parser.error("give --corpus or set SEAMLINE_CORPUS")
    for name in names:
        if name not in REPOSITORIES or not (corpus / name).is_dir():
            parser.error(f"{name} is not laid out in {corpus}" if name in REPOSITORIES else f"{name} has no cases")
    for repository in names:
        one = score(cases_of(repository), list(found_in(corpus / repository)))
        print(f"{repository}: {len(one.cases)} cases, {len(one.missed)} missed, {len(one.wrong)} wrong")
        for case in one.missed + one.wrong:
            print("   ", *case)
        total = Score(total.cases + one.cases, total.missed + one.missed, total.wrong + one.wrong)
    print(f"{len(total.cases)} cases, {total.positives} positive: recall {total.recall:.3f}, {len(total.wrong)} wrong")
    return int(bool(total.wrong) or total.recall < MIN_RECALL)


if __name__ == "__main__":
    sys.exit(main())
