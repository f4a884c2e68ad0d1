"""Raw SQL. Text is SQL only where it flows into something that runs it; sqlglot then names the tables."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from seamline.base.anchors import Anchor, Clue
from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import Access
from seamline.domain.facts import Loss, Use
from seamline.domain.texts import as_text
from seamline.domain.values import Cause, Piece, Text, Unknown, Value, holds, present
from seamline.rules.call import Call
from seamline.rules.queries import local_names, records_tables

if TYPE_CHECKING:
    from sqlglot import exp

Tables = tuple[tuple[str, Access], ...]

_HOLE = "seamline_hole"  # stands for text that could not be evaluated
_MAX_LENGTH = 100_000
_DIALECTS = ("postgres", "mysql", "sqlite", "tsql")
_SPLICED = re.compile(r"\$\{[^{}]*\}")
_BOUND = re.compile(r"%\(\w+\)s|%s\b|\?\d*|:\.\.\.\w+|[#:?]?#\{[^{}]*\}|\{\{[^{}]*\}\}")
# After a complete operand, or on a line of its own, a hole is a whole optional clause and not a value.
_OPERAND_EXPECTED = (
    "select|from|join|into|update|table|where|and|or|on|by|set|in|not|like|ilike|limit|offset|as|values"
    "|case|when|then|else|between|distinct|having|interval|zone|returning"
)
_CLAUSE_HOLE = re.compile(rf"(\b\w++|[)'\"`])((?:\s+{_HOLE})+)(?=[\s;)]|$)")
_NO_TABLES = re.compile(r"\s*(set|show|reset|begin|commit|rollback|savepoint|release|pragma|listen|notify)\b", re.I)
_REPLACE = re.compile(r"^\s*replace\s+into\b", re.I)  # sqlglot reads it in no dialect
_NAMES_TABLES = re.compile(
    r"\A(?>.*?\bselect\b).*\bfrom\b|\bjoin\s|^\s*(insert|update|delete|merge|replace|truncate)\s", re.I | re.S
)
_OUTER = "seamline_outer"  # stands for the table of the statement that a fragment goes into
_BEFORE_FRAGMENT = ("", "select ", f"select 1 from {_OUTER} ", "select 1 order by ", "select 1 ")
_CATALOGUES = frozenset({"information_schema", "pg_catalog"})


def run_sql(call: Call, statement: Value) -> None:
    """Record the tables of a statement that this call executes."""
    if records_tables(call):
        for one in present(statement):
            for fact in sql_uses(as_text(one), call.at):
                call.run.emit(fact)


def after_sql(call: Call) -> Value:
    """The result of a call whose statements have been read. Its callbacks, such as a mapper of rows, still run."""
    callbacks = [one for one in call.arguments[1:] if not holds(one, (Text,))]
    return call.run.give_up(Unknown(f"the result of `{call.name}`", library=call.path), callbacks, {})


def run_fragment(call: Call, fragment: Value) -> None:
    """Record the tables of a part of a statement: those of its subqueries and joins."""
    if records_tables(call):
        facts = fragment_uses(fragment, call.at)
        call.run.emit(*(fact for fact in facts if type(fact) is not Use or fact.target not in local_names(call)))


def fragment_uses(fragment: Value, at: Anchor) -> Iterator[Use | Loss]:
    for one in map(as_text, present(fragment)):
        if not _NAMES_TABLES.search("".join(part.text if type(part) is Piece else _HOLE for part in one.parts)):
            continue
        readings = (list(sql_uses(Text((Piece(before), *one.parts)), at)) for before in _BEFORE_FRAGMENT)
        parsed = next((facts for facts in readings if any(type(fact) is Use for fact in facts)), None)
        if parsed is None:
            yield Loss("tables", Cause.UNMODELLED_SYNTAX, "a subquery whose tables could not be read", at)
        yield from (fact for fact in parsed or () if type(fact) is not Use or fact.target != _OUTER)


def sql_uses(statement: Text, at: Anchor) -> Iterator[Use | Loss]:
    """Each use is located at the piece of text that names its table. Text from a `.env` file is never shown."""
    known = [part if type(part) is Piece and not part.secret else None for part in statement.parts]
    pieces = list(filter(None, known))
    found = tables_in("".join(piece.text if piece else _HOLE for piece in known)) if pieces else None
    if found is None:
        yield Loss("tables", Cause.UNMODELLED_SYNTAX, "SQL that could not be read", at)
    for name, access in found or ():
        if _HOLE in name:
            yield Loss("tables", Cause.INPUT, "SQL whose table name could not be evaluated", at)
            continue
        word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        where = next((piece.at for piece in pieces if piece.at and word.search(piece.text)), at)
        yield Use(name, access, Clue(f"SQL names `{name}`", where), EvidenceClass.SQL_TEXT)


@lru_cache(maxsize=2048)
def tables_in(sql: str) -> Tables | None:
    """None if it is no SQL that we can parse."""
    if _NO_TABLES.match(sql) and ";" not in sql.rstrip("; \n"):
        return ()
    plain = _BOUND.sub("(0)", _SPLICED.sub(_HOLE, _REPLACE.sub("insert into", sql)))
    for attempt in dict.fromkeys((_without_clause_holes(plain), plain)) if len(sql) <= _MAX_LENGTH else ():
        for dialect in _DIALECTS:
            if trees := _statements(attempt, dialect):
                return tuple(dict.fromkeys(table for tree in trees for table in _tables_of(tree)))
    return None


def _without_clause_holes(sql: str) -> str:
    def kept(found: re.Match[str]) -> str:
        return f"{found[1]} {_HOLE}" if re.fullmatch(_OPERAND_EXPECTED, found[1], re.I) else found[1]

    return _CLAUSE_HOLE.sub(kept, sql)


def _statements(sql: str, dialect: str) -> list[exp.Expr]:
    """Empty unless all of it parses. sqlglot also takes a bare expression, and calls what it cannot read a command."""
    import sqlglot
    from sqlglot import exp

    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    try:
        trees = [tree for tree in sqlglot.parse(sql, read=dialect) if tree]
    except (sqlglot.errors.SqlglotError, RecursionError):
        return []
    is_prose = any(isinstance(tree, exp.Update) and not tree.expressions for tree in trees)
    return [] if is_prose or any(isinstance(tree, exp.Command | exp.Condition | exp.Alias) for tree in trees) else trees


def _tables_of(tree: exp.Expr) -> Iterator[tuple[str, Access]]:
    """A common table expression, an alias and a database's own catalogue are no tables."""
    from sqlglot import exp

    if isinstance(tree, exp.Create | exp.Drop | exp.Alter) and tree.args.get("kind") not in ("TABLE", "VIEW"):
        return
    tables = [one for one in tree.find_all(exp.Table) if one.name and one.db.lower() not in _CATALOGUES]
    aliased = {one.alias.lower(): one for one in tables if one.alias and one.alias.lower() != one.name.lower()}
    written = {id(aliased.get(target.name.lower(), target)) for target in _targets(tree)}
    for table in tables:
        is_alias = not table.alias and table.name.lower() in aliased
        if not is_alias and not _names_expression(table):
            yield table.name, "write" if id(table) in written else "read"


def _names_expression(table: exp.Table) -> bool:
    """Inside its own definition, a name that is not recursive still means the table."""
    from sqlglot import exp

    for cte in table.root().find_all(exp.CTE) if not table.db else ():
        is_inside = any(one is table for one in cte.find_all(exp.Table))
        is_recursive = cte.parent is not None and bool(cte.parent.args.get("recursive"))
        if cte.alias.lower() == table.name.lower() and (is_recursive or not is_inside):
            return True
    return False


def _targets(tree: exp.Expr) -> Iterator[exp.Table]:
    """The tables that a statement changes."""
    from sqlglot import exp

    changes = (exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.TruncateTable, exp.Create, exp.Drop, exp.Alter)
    for change in tree.find_all(*changes, exp.Copy):
        if isinstance(change, exp.Copy) and not change.args.get("kind"):  # `COPY ... TO`
            continue
        listed = change.expressions if isinstance(change, exp.TruncateTable) else change.args.get("tables")
        for part in listed or [change.this]:
            target = part.this if isinstance(part, exp.Schema) else part
            if isinstance(target, exp.Table):
                yield target
