"""Drizzle: the rows that its queries give, and the zod schemas that drizzle-zod makes of a table."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.schemas import ANY, BOOLEAN, INTEGER, NULL, NUMBER, STRING, Field, Object, Scalar, Schema, one_of
from seamline.domain.values import FALSE, NOTHING, RUNTIME, TRUE, Function, Handle, Record, Value, join, present
from seamline.libraries.orms.drizzle import DATABASE, FINDER
from seamline.libraries.orms.drizzle_schema import TABLE, declared_tables, table_name
from seamline.libraries.schemas import zod
from seamline.libraries.schemas.listed_columns import column_literals
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.schemas.handlers import leaks
from seamline.rules.schemas.library import SchemaLibrary, schema_in
from seamline.rules.schemas.literals import DESCRIBED, ROWS, described
from seamline.rules.slices import value_at
from seamline.syntax import ir

_STATEMENT = "drizzle-orm.<statement>"
_TYPES: dict[str, Schema] = {
    **dict.fromkeys(("text", "varchar", "char", "numeric", "decimal"), STRING),
    **dict.fromkeys(("serial", "smallserial", "smallint", "tinyint"), INTEGER),
    **dict.fromkeys(("real", "doublePrecision", "double", "float"), NUMBER),
    "boolean": BOOLEAN,
    "uuid": Scalar("string", "uuid"),
}
_FILLS_ITSELF = ("default", "$default", "$onUpdate", "generated", "autoincrement")
_KEEPS_ROWS = ("where", "orderBy", "limit", "offset", "groupBy", "having", "for", "$dynamic", "execute", "all")
_JOINS = tuple(f"{side}Join" for side in ("inner", "left", "right", "full", "cross"))
_IS_CHOSEN = "<chosen>"

library = SchemaLibrary("typescript", rereads=("drizzle-zod",))


@query
def _columns(project: Project, table: str | None) -> Object | None:
    """A field is required if an insert must give it."""
    models = [one for one in declared_tables(project) if table and one.table == table]
    for unit, listed in list(column_literals(project, models[0]))[:1] if len(models) == 1 else ():
        file, run = models[0].key.file, project.inspector(models[0].key)
        evaluated = run.merged(value_at(run, Anchor(file, unit, listed.n)))
        entries = (one for one in listed.entries if type(one) is ir.Entry)
        own = {one.key.value: _column(one, Anchor(file, unit, one.key.n)) for one in entries if type(one.key) is ir.Str}
        fields = (replace(own.get(name, Field("", ANY)), name=name) for name in evaluated.fields)
        return Object(tuple(fields), "open" if evaluated.rest else "ignored")
    return None


def _column(entry: ir.Entry, at: Anchor) -> Field:
    """From a chain such as `text("title").notNull()`. Only a builder with options of its own may have a mode."""
    steps, node = list[str](), entry.value
    while type(node) is ir.Call and type(node.callee) is ir.Member and type(node.callee.obj) is ir.Call:
        steps.append(node.callee.name)
        node = node.callee.obj
    builder = ir.dotted(node.callee).rpartition(".")[2] if type(node) is ir.Call else ""
    has_mode = any(type(one) is ir.Str and one.value == "mode" for one in ir.walk(node))
    schema = ANY if has_mode or "array" in steps else _TYPES.get(builder, INTEGER if builder == "integer" else ANY)
    is_known = builder in (*_TYPES, "integer", "timestamp", "date", "json", "jsonb")
    is_counted = builder.endswith("serial") or (builder == "integer" and "primaryKey" in steps)
    is_filled = is_counted or any(step.startswith(_FILLS_ITSELF) for step in steps)
    is_never_null = not {"notNull", "primaryKey"}.isdisjoint(steps)
    schema = schema if is_never_null or schema == ANY else one_of((schema, NULL))
    return Field("", schema, is_known and is_never_null and not is_filled, at, column=at)


def _row(call: Call, table: str | None) -> Value:
    whole = _columns(call.run.project, table)
    return described(call.run, whole.fields, RUNTIME if whole.is_open else None) if whole else RUNTIME


def _rows(call: Call, row: Value, *, is_chosen: bool) -> Value:
    return call.run.new_handle(ROWS, {"rows": call.run.seq((), row), **({_IS_CHOSEN: TRUE} if is_chosen else {})})


@library.attribute(TABLE, "*")
def column_of(call: Call) -> Value | None:
    whole = _columns(call.run.project, call.handle.state)
    field = whole.field(call.name) if whole else None
    return call.run.new_handle(DESCRIBED, {}, field) if field else None


@library.method(DATABASE, "select", "selectDistinct", "insert", "update", "delete")
def statement(call: Call) -> Value:
    return call.run.new_handle(_STATEMENT, {"given": call.argument(0)})


@library.method(_STATEMENT, "*")
def continued(call: Call) -> Value:
    """Only `from` and `returning` make rows of it."""
    run, given = call.run, call.handle.fields["given"]
    run.emit(*leaks(*call.arguments))
    if call.name not in ("from", "returning"):
        return call.receiver
    table, chosen = (call.argument(0), given) if call.name == "from" else (given, call.argument(0))
    if not present(chosen):
        return _rows(call, _row(call, table_name(table)), is_chosen=False)
    return _rows(call, _selected(call, chosen), is_chosen=True)


def _selected(call: Call, chosen: Value) -> Value:
    """A selection has the shape of its rows. It may hold whole tables."""
    if type(chosen) is Record:
        return call.run.record({name: _selected(call, one) for name, one in chosen.fields.items()}, chosen.rest)
    is_column = type(chosen) is Handle and chosen.kind == DESCRIBED
    return chosen if is_column else _row(call, table_name(chosen))


@library.method(ROWS, *_KEEPS_ROWS, *_JOINS)
def narrowed(call: Call) -> Value:
    """A join with no selection gives a row of each table, under its name."""
    return RUNTIME if call.name in _JOINS and _IS_CHOSEN not in call.handle.fields else call.receiver


@library.method(ROWS, "[]", "<each>", "get")
def one_row(call: Call) -> Value:
    return call.run.index(call.handle.fields["rows"], RUNTIME)


@library.method(ROWS, "then")
def then(call: Call) -> Value:
    return call.run.call(call.argument(0), [call.handle.fields["rows"]])


@library.attribute(ROWS, "*")
def as_list(call: Call) -> Value:
    return call.run.member(call.handle.fields["rows"], call.name)


@library.method(FINDER, "findMany", "findFirst")
def find(call: Call) -> Value:
    """Related rows and extras are there, but not looked into."""
    run, whole, options = call.run, _columns(call.run.project, call.handle.state), call.run.merged(call.argument(0))
    chosen, related, extras = (run.merged(options.fields.get(key, NOTHING)) for key in ("columns", "with", "extras"))
    around = run.project.nodes_down_to(call.at)[-2:]
    if any(type(one) is ir.Member and one.name in ("prepare", "execute", "sync", "toSQL") for one in around):
        return RUNTIME  # it is still a query there
    if whole is None or options.rest or chosen.rest or not set(chosen.fields.values()) <= {TRUE, FALSE}:
        return RUNTIME
    includes = TRUE in chosen.fields.values() or ("columns" in options.fields and not chosen.fields)
    kept = (one for one in whole.fields if chosen.fields.get(one.name, FALSE if includes else TRUE) == TRUE)
    is_open = (whole.is_open and not includes) or related.rest or extras.rest
    row = described(run, kept, RUNTIME if is_open or type(options.fields.get("extras")) is Function else None)
    row.fields.update(dict.fromkeys((*related.fields, *extras.fields), RUNTIME))
    return run.seq((), row) if call.name == "findMany" else join((row, NOTHING))


@library.method("drizzle-zod", "createInsertSchema", "createUpdateSchema", "createSelectSchema")
def zod_schema(call: Call) -> Value | None:
    """A schema among the refinements replaces its column's. A function may make it optional."""
    whole, refined = _columns(call.run.project, table_name(call.argument(0))), call.run.merged(call.argument(1))
    if whole is None or refined.rest:
        return None
    is_select, is_insert = call.name == "createSelectSchema", call.name == "createInsertSchema"
    fields = tuple(
        replace(one, schema=schema_in(given) or ANY, required=is_insert and one.required and zod.needs_key(given))
        if (given := refined.fields.get(one.name))
        else replace(one, required=is_select or (is_insert and one.required))
        for one in whole.fields
    )
    return zod.foreign_object(call, replace(whole, fields=fields))
