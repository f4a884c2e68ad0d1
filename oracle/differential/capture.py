"""Runs the suites' fixtures with the real libraries, and freezes the results beside them."""

import argparse
import json
import re
import shutil
import sys
from pathlib import Path

from oracle.differential.suites import HERE, Suite, SuiteError, all_suites
from oracle.differential.tools import Tools


def capture(suite: Suite, folder: Path, *, only_changed: bool) -> None:
    tools = Tools(folder / suite.name)
    versions = tools.install(suite.options.get("pip", []), suite.options.get("npm", []))
    earlier = suite.frozen() if only_changed and suite.frozen_path.exists() else {}
    reusable = earlier["cases"] if earlier.get("versions") == versions else {}
    results = {}
    for case in suite.cases:
        if reusable.get(case.name, {}).get("digest") == case.digest:
            results[case.name] = reusable[case.name]
            continue
        project = tools.folder / "cases" / re.sub(r"\W+", "-", case.name)
        shutil.rmtree(project, ignore_errors=True)
        case.write(project)
        results[case.name] = {"digest": case.digest, "observed": suite.kind.observe(case, project, tools)}
    frozen = json.dumps({"versions": versions, "cases": results}, indent=1, ensure_ascii=False)
    suite.frozen_path.write_text(frozen + "\n", encoding="utf-8")
    print(f"{suite.name}: {len(results)} cases with", ", ".join(map(" ".join, versions.items())) or "no package")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the libraries are installed, outside the project")
    parser.add_argument("suites", nargs="*", metavar="KIND[/NAME]", help="by default, all")
    parser.add_argument("--changed", action="store_true", help="run only the cases that were added or edited")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if folder.is_relative_to(HERE.parent.parent.resolve()):
        parser.error("the folder must lie outside the project")
    try:
        for suite in all_suites(*arguments.suites):
            capture(suite, folder, only_changed=arguments.changed)
    except SuiteError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
