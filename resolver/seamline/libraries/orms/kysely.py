"""Kysely: connections, transactions, query and expression builders, and the `sql` tag."""

from __future__ import annotations

from seamline.domain.texts import interleaved
from seamline.domain.values import RUNTIME, Value, items, literal, text
from seamline.libraries.orms.builders import (
    FRAGMENT,
    Builder,
    embed,
    fragment,
    fragment_text,
    in_transaction,
    snake_case,
    table_in,
)
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.rules.queries import UNTRACED

_DATABASE, _QUERY, _PENDING = "kysely.Kysely", "kysely.SelectQueryBuilder", "kysely.TransactionBuilder"
_TARGETS = ("insertInto", "replaceInto", "updateTable", "deleteFrom", "mergeInto")

library = Library("typescript", database_words=("kysely",), databases={_DATABASE: "a Kysely connection"})
library.alias(_DATABASE, *(f"kysely.{name}" for name in ("Transaction", "ControlledTransaction", "QueryCreator")))
library.alias(
    _QUERY, "kysely.ExpressionBuilder", *(f"kysely.{verb}QueryBuilder" for verb in ("Insert", "Update", "Delete"))
)


def _tables(call: Call, value: Value) -> list[str] | None:
    written = literal(value)
    if written is None:
        return None
    is_mapped = real_files(call.run.project, "typescript", "CamelCasePlugin")
    return [snake_case(name) if is_mapped else name for name in table_in(written)]


queries = Builder(library, _QUERY, _tables, [_DATABASE])
queries.sources("selectFrom")
queries.targets(*_TARGETS)
queries.joins("from", "using", *(f"{side}Join" for side in ("inner", "left", "right", "full", "cross")))
queries.joins("innerJoinLateral", "leftJoinLateral", "crossJoinLateral", "crossApply", "outerApply")
queries.definitions("with", "withRecursive")
queries.continuations("$call", "$if")
queries.clauses("selectNoFrom")
queries.results("execute", "stream", many=True)
queries.results("executeTakeFirst", "executeTakeFirstOrThrow", many=False)
library.function("kysely.expressionBuilder")(queries.clause)


@library.function(_DATABASE)
@library.method(_DATABASE, "withSchema", "withPlugin", "withoutPlugins", "withTables", "$pickTables", "$omitTables")
def connect(call: Call) -> Value:
    return call.make(_DATABASE)


@library.method(_DATABASE, "transaction", "startTransaction", "connection", "savepoint")
@library.method(_PENDING, "setIsolationLevel", "setAccessMode")
def transaction(call: Call) -> Value:
    return call.make(_PENDING)


@library.method(_PENDING, "execute")
def run_transaction(call: Call) -> Value:
    return in_transaction(call, call.make(_DATABASE))


@library.method(UNTRACED, "selectFrom", *_TARGETS)
def on_unknown_connection(call: Call) -> Value | None:
    if call.run.dialect.language != "typescript" or not real_files(call.run.project, "typescript", "kysely"):
        return None
    return (queries.source if call.name == "selectFrom" else queries.target)(call, call.argument(0))


@library.function("kysely.sql", "kysely.sql.raw", "kysely.CompiledQuery.raw")
def raw(call: Call) -> Value:
    return fragment(call, call.argument(0))


@library.function("kysely.sql.table", "kysely.sql.id")
def identifier(call: Call) -> Value:
    names = _tables(call, call.arguments[-1] if call.arguments else RUNTIME)
    return fragment(call, text(names[0], call.at) if names else RUNTIME)


@library.function("kysely.sql.join")
def joined(call: Call) -> Value:
    separator = fragment_text(call.argument(1)) if len(call.arguments) > 1 else text(", ")
    return fragment(call, interleaved([*map(fragment_text, items(call.argument(0)))], separator))


@library.method(FRAGMENT, "execute")
def execute(call: Call) -> Value:
    run_sql(call, fragment_text(call.receiver))
    return RUNTIME


@library.method(_DATABASE, "executeQuery")
def execute_compiled(call: Call) -> Value:
    embed(call, call.arguments)
    return RUNTIME
