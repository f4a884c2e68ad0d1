"""The schema of a value that code builds, such as the dict or object literal that a handler returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.schemas import ANY, STRING, Field, ListOf, MapOf, Object, Scalar, Schema, constant, one_of
from seamline.domain.values import NOTHING, Choice, Const, Handle, Record, Seq, Text, Value, options
from seamline.rules.context import Context, Project
from seamline.syntax import ir

DESCRIBED = "<described value>"  # a handle whose state is the field that it is the value of
ROWS = "<rows>"  # a query that stands for the list in its field `rows`, since `await` is dropped
_MAX_DEPTH = 5
WrittenKeys = list[dict[str, Anchor]]


def written_keys(project: Project, *places: Anchor) -> WrittenKeys:
    """For each object literal in the units of these places, where each of its keys is written."""
    units = dict.fromkeys((at.file, at.unit) for at in places)
    return [keys for file, unit in units for keys in _keys_in(project, file, unit)]


@query
def _keys_in(project: Project, file: str, unit: str) -> WrittenKeys:
    nodes, literals = ir.walk(project.unit(file, unit)), []
    targets = (node.target for node in nodes if isinstance(node, ir.Assign | ir.Param) and node.target)
    patterns = {inner.n for target in targets for inner in ir.walk(target)}
    for node in nodes:
        if type(node) is ir.Fields and node.n not in patterns:
            keys = [entry.key for entry in node.entries if type(entry) is ir.Entry]
            literals.append({key.value: Anchor(file, unit, key.n) for key in keys if type(key) is ir.Str})
    return literals


def key_places(record: Record, literals: WrittenKeys) -> dict[str, Anchor]:
    """Where a record's keys are written. A key that two literals could equally have given has no place."""
    fitting = sorted((keys for keys in literals if keys.keys() <= record.fields.keys()), key=len, reverse=True)
    places = {}
    for name in record.fields:
        holders = [keys for keys in fitting if name in keys]
        if holders and (len(holders) == 1 or len(holders[0]) > len(holders[1])):
            places[name] = holders[0][name]
    return places


def schema_of_value(value: Value, literals: WrittenKeys, other: Callable[[Value], Schema], depth: int = 0) -> Schema:
    """`other` gives the schema of what is no plain data, such as an instance."""

    def inner(held: Value) -> Schema:
        return schema_of_value(held, literals, other, depth + 1) if depth < _MAX_DEPTH else ANY

    match value:
        case Text():
            return STRING
        case Const():
            return Scalar(constant(value.value).type)
        case Choice():
            return one_of(map(inner, value.options))
        case Seq():
            return ListOf(one_of(map(inner, value.every)))
        case Handle(kind=kind, state=Field() as described) if kind == DESCRIBED:
            return one_of((described.schema, ANY)) if value.fields else described.schema  # code has set a member
        case Handle(kind=kind) if kind == ROWS:
            return schema_of_value(value.fields["rows"], literals, other, depth)
        case Record(fields=held) if held:
            places = key_places(value, literals)
            fields = (
                _field(name, item, inner(item), places.get(name), len(places) == len(held))
                for name, item in held.items()
            )
            may_have_more = value.rest or value.is_state
            return Object(tuple(fields), "open" if may_have_more else "ignored")
        case Record():  # an empty one is mostly filled where we do not look
            return MapOf(ANY)
    return other(value)


def _field(name: str, value: Value, schema: Schema, key: Anchor | None, is_written_out: bool) -> Field:
    """A row's fields are declared by its columns, unless a literal lists them all anew."""
    origins = [one.state for one in options(value) if type(one) is Handle and one.kind == DESCRIBED]
    origin = origins[0] if origins else Field(name, schema)
    at = origin.at if origin.name == name and origin.at and not is_written_out else key
    return Field(name, schema, NOTHING not in options(value), at, column=origin.column)


def described(run: Context, fields: Iterable[Field], rest: Value | None = None) -> Record:
    """An object with these fields, such as a row. Each value remembers its field wherever code puts it."""
    return run.record({field.name: run.new_handle(DESCRIBED, {}, field) for field in fields}, rest)
