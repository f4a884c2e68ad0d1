"""ORMs: the tables in the SQL that really gets run.

Each function that a case's `main` file exports is one probe. Before each, the runner makes a fresh database from
`schema.sql`, if there is one, and calls `prepare` in the `setup` file; what that returns is the probe's argument.
A Python `setup` may instead have `prepared`, an asynchronous context manager to run the probe in.

Python runs on SQLite, or on the `mongod` on the PATH. Node runs on PGlite behind the real `pg` driver; its driver for
MongoDB is replaced by a recorder.

Seamline must name the same tables, with no caveat, and the same ones as written. It may leave out the read of a table
that is written, since ORMs look a row up around their own changes. The option `implicit` gives, by probe, the tables
that must be marked so; `generate` is a command to run in the project first.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import sqlglot
from sqlglot import exp

from oracle.differential.suites import Case
from oracle.differential.tools import Tools
from seamline.workspace import Position, Workspace

RUNNERS = Path(__file__).parent / "runners"
_STATEMENT = re.compile(r"[\s(]*(select|insert|update|delete|replace|with|merge|truncate)\b", re.IGNORECASE)


def observe(case: Case, project: Path, tools: Tools) -> object:
    if "main.py" in case.files:
        logged, dialect = tools.python(RUNNERS / "record.py", cwd=project), "sqlite"
    else:
        if "generate" in case.options:
            tools.run(*case.options["generate"], cwd=project)
        logged, dialect = tools.node(RUNNERS / "record.cjs", cwd=project), "postgres"
    return {probe: _accesses(entries, dialect) for probe, entries in logged.items()}


def _accesses(entries: list[str | list[str]], dialect: str) -> str:
    """An entry is a statement, or a collection with its access."""
    pairs = (pair for one in entries for pair in (_tables(one, dialect) if isinstance(one, str) else [one]))
    return " ".join(sorted({f"{table}:{access}" for table, access in pairs}))


def _tables(sql: str, dialect: str) -> Iterator[list[str]]:
    if not _STATEMENT.match(sql):
        return
    tree = sqlglot.parse_one(sql, read=dialect)
    changed = [change.this for change in tree.find_all(exp.Insert, exp.Update, exp.Delete, exp.Merge)]
    changed += tree.expressions if isinstance(tree, exp.TruncateTable) else []
    written = {id(target.find(exp.Table)) for target in changed if target}
    local = {expression.alias for expression in tree.find_all(exp.CTE)}
    for table in tree.find_all(exp.Table):
        if table.name and table.name not in local and table.db != "information_schema":
            yield [table.name, "write" if id(table) in written else "read"]


def disagreements(case: Case, observed: dict[str, str], workspace: Workspace, project: Path) -> Iterator[str]:
    main = next(name for name in case.files if name.startswith("main."))
    lines = case.files[main].split("\n")
    for probe, accesses in observed.items():
        definition = re.compile(rf"(?<=def ){probe}\b|(?<=function ){probe}\b")
        line, match = next((number, found) for number, one in enumerate(lines) if (found := definition.search(one)))
        answer = workspace.tables(Position((project / main).as_posix(), line, match.start()))
        said = {f"{table.name}:{access}" for table in answer.tables for access in table.access.split("-")}
        real = set(accesses.split())
        optional = {one.replace(":write", ":read") for one in real if one.endswith(":write")}
        if not real - optional <= said <= real or answer.caveats:
            yield f"{probe}: ran {sorted(real)}, read as {sorted(said)} {' '.join(answer.caveats)}"
        implicit = sorted(table.name for table in answer.tables if table.implicit)
        if implicit != sorted(case.options.get("implicit", {}).get(probe, implicit)):
            yield f"{probe}: the implicit tables are {implicit}"
