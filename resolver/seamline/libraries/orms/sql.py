"""Raw SQL. Text is SQL only where it flows into something that runs it; sqlglot then names the tables."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from functools import lru_cache

from seamline.evaluation.facts import Refusal, Use
from seamline.evaluation.library import Call
from seamline.evaluation.machine import Mode
from seamline.evaluation.texts import as_text
from seamline.evaluation.values import Piece, Text, Value, present
from seamline.graph.anchors import Anchor, Clue
from seamline.graph.confidence import EvidenceClass
from seamline.graph.edges import Access

_HOLE = "seamline_hole"
_PLACEHOLDER = re.compile(r"%\(\w+\)s|%s|\?\d*|[#$]\{[^{}]*\}|\{\{[^{}]*\}\}")
_DIALECTS = ("postgres", "mysql", "sqlite", "tsql")


def run_sql(call: Call, statement: Value) -> None:
    """Record the tables of a statement that this call executes."""
    if call.run.mode is Mode.SUMMARY and not call.run.quiet:
        for one in present(statement):
            for fact in sql_uses(as_text(one), call.at):
                call.run.emit(fact)


def sql_uses(statement: Text, at: Anchor) -> Iterator[Use | Refusal]:
    """Each use is located at the piece of text that names its table."""
    pieces = [part for part in statement.parts if type(part) is Piece and not part.secret]
    sql = "".join(part.text if part in pieces and type(part) is Piece else _HOLE for part in statement.parts)
    found = tables_in(sql) if pieces else None
    if found is None:
        yield Refusal(Clue("SQL that could not be read", at))
    for name, access in found or ():
        if _HOLE in name:
            yield Refusal(Clue("SQL whose table name could not be evaluated", at))
            continue
        word = re.compile(rf"\b{re.escape(name)}\b")
        where = next((piece.at for piece in pieces if piece.at and word.search(piece.text)), at)
        yield Use(name, access, Clue(f"SQL names `{name}`", where), EvidenceClass.SQL_TEXT)


@lru_cache(maxsize=2048)
def tables_in(sql: str) -> tuple[tuple[str, Access], ...] | None:
    """None if it is no SQL that we can parse. A common table expression is no table."""
    import sqlglot
    from sqlglot import exp

    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    bound = _PLACEHOLDER.sub(lambda one: _HOLE if one[0].startswith("${") else "0", sql)
    # A hole may be a value, or a whole optional clause.
    clauses_dropped = re.sub(
        rf"(?im)^\s*{_HOLE}\s*$|(?<=[\w)'])(?<!from)(?<!join)(?<!into)(?<!update)\s+{_HOLE}(?=\s|$)", "", bound
    )
    for attempt in dict.fromkeys((bound, clauses_dropped)):
        for dialect in _DIALECTS:
            try:
                trees = [tree for tree in sqlglot.parse(attempt, read=dialect) if tree]
            except sqlglot.errors.SqlglotError:
                continue
            found: dict[tuple[str, Access], None] = {}
            for tree in trees:
                named = {cte.alias for cte in tree.find_all(exp.CTE)}
                changes = tree.find_all(exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.TruncateTable)
                written = {
                    id(t)
                    for c in changes
                    for part in (c.this, *c.expressions)
                    if isinstance(part, exp.Table | exp.Schema)
                    for t in [part.find(exp.Table)]
                }
                for table in tree.find_all(exp.Table):
                    if table.name and table.name not in named:
                        found[table.name, "write" if id(table) in written else "read"] = None
            return tuple(found)
    return None
