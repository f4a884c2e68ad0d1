"""Compares Seamline's reading of the suites' fixtures with what the real libraries did."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from oracle.differential.suites import Case, Suite, SuiteError, all_suites
from seamline.base.stack import run_deep
from seamline.workspace import Workspace


def failures(suite: Suite) -> Iterator[str]:
    frozen = suite.frozen()["cases"]
    for case in suite.cases:
        if frozen.get(case.name, {}).get("digest") != case.digest:
            yield f"{case.name}: it has changed since it was captured"
            continue
        disagreements = _disagreements(suite, case, frozen[case.name]["observed"])
        if "differs" not in case.options:
            yield from (f"{case.name}: {disagreement}" for disagreement in disagreements)
        elif not disagreements:
            yield f"{case.name}: it agrees now, so remove its `differs`"


def _disagreements(suite: Suite, case: Case, observed: object) -> list[str]:
    with tempfile.TemporaryDirectory() as temporary:
        project = Path(temporary).resolve()
        case.write(project)
        with closing(Workspace([project.as_posix()])) as workspace:
            return list(suite.kind.disagreements(case, observed, workspace, project))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="KIND[/NAME]", help="by default, all")
    try:
        suites = all_suites(*parser.parse_args().suites)
        lines = [f"{suite.name}: {failure}" for suite in suites for failure in failures(suite)]
    except SuiteError as error:
        sys.exit(str(error))
    print(*lines, f"{sum(len(suite.cases) for suite in suites)} cases, {len(lines)} disagreements", sep="\n")
    sys.exit(bool(lines))


if __name__ == "__main__":
    run_deep(main)
