"""The columns of Peewee's models, and the dicts that its rows are turned into."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.domain.facts import Model
from seamline.domain.schemas import ANY, Column, Field
from seamline.domain.values import RUNTIME, TRUE, Class, Instance, Value, literal
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import Annotation, Slot, annotation, fields
from seamline.rules.schemas.library import FieldContext, SchemaLibrary
from seamline.rules.schemas.literals import described
from seamline.rules.slices import value_at
from seamline.syntax import ir

library = SchemaLibrary("python")
_MODEL, _SELECTION = "peewee.Model", "peewee.<selection>"
_KEEPS_COLUMNS = (
    *("where", "orwhere", "filter", "order_by", "group_by", "having", "distinct", "limit", "offset", "paginate"),
    *("join", "left_outer_join", "join_from", "switch", "iterator", "execute"),
)


class _Selection(Struct, frozen=True):
    """`is_whole`: it selects nothing but these."""

    model: Class
    fields: tuple[Field, ...]
    is_whole: bool
    as_dicts: bool = False


@library.columns
def columns(run: FieldContext, model: Model) -> Iterator[Column]:
    for slot, made in _declared(run, Class(model.key)):
        if _is_field(made):
            usual = f"{slot.name}_id" if made.path.endswith("ForeignKeyField") else slot.name
            yield Column(slot.name, literal(made.argument(None, "column_name", "db_column")) or usual, slot.at)


def _declared(run: Context, cls: Class) -> Iterator[tuple[Slot, Annotation]]:
    """The attributes that a call makes."""
    for slot in (slot for holder in reversed(run.info(cls).lineage) for slot in fields(run, holder)):
        if type(slot.written) is ir.Call:
            yield slot, annotation(run, slot.written, slot.frame)


def _is_field(made: Annotation) -> bool:
    return made.path.startswith(("peewee.", "playhouse.")) and made.path.endswith("Field")


def _all_of(run: Context, cls: Class) -> _Selection:
    """A model with no key gets `id`. An attribute that something else makes may be a field too."""
    declared = list(_declared(run, cls))
    own = {slot.name: Field(slot.name, ANY, True, slot.at, column=slot.at) for slot, _ in declared}
    has_key = any(made.keywords.get("primary_key") == TRUE or "Auto" in made.path for _, made in declared)
    implicit = {} if has_key else {"id": Field("id", ANY)}
    return _Selection(cls, tuple((implicit | own).values()), all(_is_field(made) for _, made in declared))


@library.method(_MODEL, "select")
def select(call: Call) -> Value | None:
    node = call.run.project.node(call.at)
    if type(call.this) is not Class or type(node) is not ir.Call:
        return None
    if not node.args:
        return call.make(_SELECTION, _all_of(call.run, call.this))
    chosen = [_selected(call, written) for written in node.args]
    named = {field.name: field for field in chosen if field}
    return call.make(_SELECTION, _Selection(call.this, tuple(named.values()), len(named) == len(chosen)))


def _selected(call: Call, written: ir.Node) -> Field | None:
    """`Book.title`, or anything with an `alias`."""
    match written:
        case ir.Call(callee=ir.Member(name="alias"), args=(ir.Str() as name,)):
            return Field(name.value, ANY, True, replace(call.at, node=name.n))
        case ir.Member() if type(owner := value_at(call.run, replace(call.at, node=written.obj.n))) is Class:
            return next((field for field in _all_of(call.run, owner).fields if field.name == written.name), None)
    return None


@library.method(_SELECTION, *_KEEPS_COLUMNS, "dicts")
def narrowed(call: Call) -> Value:
    state = call.handle.state
    return call.make(_SELECTION, replace(state, as_dicts=state.as_dicts or call.name == "dicts"))


@library.method(_SELECTION, "<each>", "get", "get_or_none", "first")
def row(call: Call) -> Value:
    state = call.handle.state
    return _as_dict(call.run, state) if state.as_dicts else call.run.new_instance(state.model, RUNTIME)


@library.function("peewee.model_to_dict")
def model_to_dict(call: Call) -> Value:
    given = call.argument(0)
    if type(given) is not Instance:
        return RUNTIME
    whole = _all_of(call.run, given.cls)
    has_options = bool(call.arguments[1:] or call.rest or call.keywords.keys() - {"recurse", "max_depth"})
    return _as_dict(call.run, replace(whole, is_whole=False) if has_options else whole)


def _as_dict(run: Context, selection: _Selection) -> Value:
    return described(run, selection.fields, None if selection.is_whole else RUNTIME)
