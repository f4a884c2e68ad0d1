"""The columns and relationships of SQLAlchemy's mapped classes, as declared."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from seamline.base.memo import query, recursive_query
from seamline.domain.classes import is_named
from seamline.domain.values import (
    FALSE,
    NOTHING,
    TRUE,
    Applied,
    Class,
    External,
    Function,
    Handle,
    Text,
    Unknown,
    Value,
    is_nothing,
    literal,
)
from seamline.libraries.orms.sqlalchemy_models import SQLMODEL, TABLE, is_declarative, mapped_classes, model_of
from seamline.libraries.orms.sqlalchemy_statements import targets_in
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import fields, with_subclasses
from seamline.rules.library import Library
from seamline.rules.queries import Target, entries
from seamline.syntax import ir

_COLUMN, _RELATIONSHIP, _BACKREF = "sqlalchemy.Column", "sqlalchemy.relationship", "sqlalchemy.backref"
_PROXY = "sqlalchemy.association_proxy"
_BEHAVIOURS = ("lazy", "viewonly", "passive_deletes")
_COLLECTION_TYPES = frozenset({"list", "List", "set", "Set", "Sequence", "WriteOnlyMapped", "DynamicMapped"})

library = Library("python")


class Relationship(Struct, frozen=True):
    """`key_in` is the side whose row changes when the relationship does; with a secondary table, that one."""

    owner: Class
    target: Class | None
    secondary: Target | None
    many: bool
    key_in: Literal["owner", "target"]
    deletes: bool = False  # deleting the owner deletes its targets
    is_eager: bool = False
    is_passive: bool = False  # deleting the owner leaves its targets' keys alone

    @property
    def reads(self) -> tuple[Target, ...]:
        return tuple(filter(None, (self.target.at if self.target else None, self.secondary)))

    @property
    def writes(self) -> tuple[Target, ...]:
        side = self.owner if self.key_in == "owner" else self.target
        return (self.secondary,) if self.secondary else (side.at,) if side else ()


class Computed(Struct, frozen=True):
    """A column that is a subquery of these tables."""

    tables: tuple[Target, ...]
    is_deferred: bool


Attribute = Relationship | Computed | Literal["column", "mutable", "hybrid"]


@library.method("sqlalchemy", "Column", "mapped_column", "Field", "column_property", "synonym", "deferred", "composite")
def column(call: Call) -> Value:
    tables = targets_in(call, call.argument(0)) if call.name in ("column_property", "deferred") else ()
    is_deferred = call.name == "deferred" or call.keyword("deferred") == TRUE
    given = (*call.arguments, *call.keywords.values())
    is_mutable = any(type(one) is Handle and one.state == "mutable" for one in given)
    return call.make(_COLUMN, Computed(tables, is_deferred) if tables else "mutable" if is_mutable else None)


@library.function(*(f"sqlalchemy.mutable.Mutable{kind}.as_mutable" for kind in ("Dict", "List", "Set")))
def mutable_type(call: Call) -> Value:
    return call.make(_COLUMN, "mutable")


@library.method("sqlalchemy", "relationship", "Relationship", "relation", "dynamic_loader")
def relationship(call: Call) -> Value:
    given = call.run.merged(call.keyword("sa_relationship_kwargs"), call.run.record(call.keywords)).fields
    return call.make(
        _RELATIONSHIP,
        target=call.argument(0, "argument"),
        secondary=given.get("link_model") or given.get("secondary") or call.argument(1),
        **{
            name: given.get(name, NOTHING)
            for name in ("uselist", "remote_side", "backref", "cascade", "cascade_delete", *_BEHAVIOURS)
        },
    )


@library.function(_BACKREF)
def backref(call: Call) -> Value:
    return call.make(_BACKREF, **{**call.keywords, "name": call.argument(0, "name")})


@library.function(_PROXY)
def association_proxy(call: Call) -> Value:
    return call.make(_PROXY, literal(call.argument(0, "target_collection")))


def _declared(run: Context, cls: Class, name: str) -> tuple[Value, ir.Node] | None:
    found = run.declaration(cls, name)
    if found is None:
        return None
    at, node = run.definition(*found)
    if type(node) is ir.Func and any(is_named(one, "declared_attr", "cascading") for one in node.decorators):
        return run.enter(Function(at, owner=found[0]), (cls,), {}, None), node
    return (run.class_field(found[0], name) if type(node) is ir.Assign and node.value else NOTHING), node


@recursive_query(None)
def attribute(project: Project, cls: Class, name: str) -> Attribute | None:
    run = project.inspector(cls.at)
    declared = _declared(run, cls, name)
    if declared is None:
        return _backref(run, cls, name)
    value, node = declared
    if type(value) is Handle and value.kind == _RELATIONSHIP:
        return _relationship(run, cls, name, value, node)
    if type(value) is Handle and value.kind == _PROXY:
        through = attribute(project, cls, value.state) if value.state else None
        return through if isinstance(through, Relationship) else None
    if type(value) is Handle and value.kind == _COLUMN:
        kind: Attribute = value.state or "column"
        return kind
    if type(node) is ir.Func:  # an `expression` or a `setter` takes the name of its hybrid property
        return "hybrid" if any(is_named(one, "hybrid_property", "expression") for one in node.decorators) else None
    if type(node) is not ir.Assign:
        return None
    generic = ir.dotted(node.type.obj).rpartition(".")[2] if type(node.type) is ir.Index else ""
    is_field = node.type is not None and generic != "ClassVar" and SQLMODEL in run.info(cls).externals
    is_made = type(node.value) is ir.Call and type(value) is Unknown
    return "column" if generic == "Mapped" or is_field or is_made else None


def _relationship(run: Context, cls: Class, name: str, made: Handle, node: ir.Node) -> Relationship:
    holder = (run.declaration(cls, name) or (cls,))[0]
    written = node.type if type(node) is ir.Assign else node.returns if type(node) is ir.Func else None
    types = list(_parts(run.type_of(written, run.class_frame(holder)))) if written else []
    named = [*types, *(_quoted(written) if written else ())]
    candidates = (_class_for(run, cls, one) for one in (made.fields["target"], *reversed(named)))
    target = next(filter(None, candidates), None)
    secondary = _secondary(run, cls, made.fields["secondary"])
    if target == cls:
        in_owner = not is_nothing(made.fields["remote_side"])
    else:
        in_owner = not secondary and target is not None and _refers_to(run, cls, target)
    names = {one.path.rpartition(".")[2] for one in types if type(one) is External}
    many = not _COLLECTION_TYPES.isdisjoint(names) if written else not in_owner and made.fields["uselist"] != FALSE
    return Relationship(
        cls, target, secondary, many, "owner" if in_owner and not many else "target", *_behaviour(made.fields)
    )


def _behaviour(options: dict[str, Value]) -> tuple[bool, bool, bool]:
    """Whether it deletes its targets, is eager, and is passive."""
    cascades, lazy = (literal(options.get("cascade")) or "").replace(",", " ").split(), options.get("lazy")
    return (
        options.get("cascade_delete") == TRUE or "all" in cascades or "delete" in cascades,
        lazy == FALSE or literal(lazy) in ("joined", "selectin", "subquery", "immediate"),
        any(options.get(name, NOTHING) not in (NOTHING, FALSE) for name in ("viewonly", "passive_deletes")),
    )


def _parts(declared: Value) -> Iterator[Value]:
    if type(declared) is Applied:
        for one in (declared.generic, *declared.arguments):
            yield from _parts(one)
    else:
        yield declared


def _quoted(written: ir.Node) -> Iterator[str]:
    """The ORM finds a class by name, whether or not the file imports it."""
    for node in ir.walk(written):
        if type(node) is ir.Str or type(node) is ir.Name:
            word = node.value if isinstance(node, ir.Str) else node.id
            yield from word.replace("[", " ").replace("]", " ").replace("|", " ").split()


def _class_for(run: Context, near: Class, given: Value | str) -> Class | None:
    if type(given) is Function:
        given = run.call(given)
    if type(given) is Class:
        return given if is_declarative(run, given) else None
    name = given if isinstance(given, str) else literal(given)
    found = _classes_named(run.project, name.rpartition(".")[2]) if name else ()
    found = tuple(one for one in found if one.at.file == near.at.file) or found
    return found[0] if len(found) == 1 else None


@recursive_query(())
def _classes_named(project: Project, name: str) -> tuple[Class, ...]:
    return tuple(Class(model.key) for model in mapped_classes(project) if model.name == name)


def _secondary(run: Context, cls: Class, given: Value) -> Target | None:
    given = run.call(given) if type(given) is Function else given
    if type(given) is Handle and given.kind == TABLE:
        target: Target | None = given.state
        return target
    return given.at if type(given) is Class else literal(given) if type(given) is Text else None


def _refers_to(run: Context, cls: Class, target: Class) -> bool:
    """Whether a column of the class has a foreign key to the target's table."""
    model = model_of(run.project, target)
    if model is None:
        return False
    written = (slot.written for holder in run.info(cls).lineage for slot in fields(run, holder) if slot.written)
    for node in (node for one in written for node in ir.walk(one)):
        is_key = type(node) is ir.Call and (is_named(node, "ForeignKey", "ForeignKeyConstraint", "Field"))
        for part in ir.walk(node) if is_key else ():
            owner = (part.value if type(part) is ir.Str else ir.dotted(part)).split(".")[-2:-1]
            if owner in ([model.table], [model.name]):
                return True
    return False


@query
def _backrefs_of(project: Project, cls: Class) -> tuple[tuple[str, str], ...]:
    """The name that it adds to another class, and the relationship that does. Evaluating these could go in a circle."""
    found = []
    for slot in fields(project.inspector(cls.at), cls):
        for given in slot.written.args if type(slot.written) is ir.Call else ():
            if type(given) is ir.Keyword and given.name == "backref":
                name = given.value.args[0] if type(given.value) is ir.Call and given.value.args else given.value
                found += [(name.value, slot.name)] if type(name) is ir.Str else []
    return tuple(found)


@recursive_query({})
def _backrefs(project: Project) -> dict[str, list[tuple[Class, str]]]:
    found: dict[str, list[tuple[Class, str]]] = {}
    for cls in (Class(model.key) for model in mapped_classes(project)):
        for reverse, name in _backrefs_of(project, cls):
            found.setdefault(reverse, []).append((cls, name))
    return found


def _backref(run: Context, cls: Class, reverse: str) -> Relationship | None:
    """A relationship that another class adds to this one."""
    for other, name in _backrefs(run.project).get(reverse, ()):
        forward, made = attribute(run.project, other, name), run.class_field(other, name)
        if isinstance(forward, Relationship) and forward.target in run.info(cls).lineage and type(made) is Handle:
            given = made.fields.get("backref")
            options = given.fields if type(given) is Handle else {}
            many = (forward.key_in == "owner" or bool(forward.secondary)) and options.get("uselist") != FALSE
            side: Literal["owner", "target"] = "target" if forward.key_in == "owner" else "owner"
            return Relationship(cls, other, forward.secondary, many, side, *_behaviour(options))
    return None


def deleted_with(project: Project, cls: Class) -> list[Target]:
    """The session also deletes what the relationships cascade to, and unlinks what else they hold."""
    classes, unlinked = [cls], list[Target]()
    for owner in classes:
        for one in (one for one in _attributes(project, owner) if isinstance(one, Relationship)):
            unlinked += one.writes if (one.secondary or one.key_in == "target") and not one.is_passive else ()
            classes += [one.target] if one.deletes and one.target and one.target not in classes else []
    return [*(one.at for one in classes[1:]), *dict.fromkeys(unlinked)]


@query
def loaded_with(project: Project, cls: Class) -> tuple[tuple[Target, ...], tuple[Relationship, ...]]:
    """The further tables that its rows come from, and its eager relationships."""
    attributes = _attributes(project, cls)
    tables = [table for one in attributes if isinstance(one, Computed) and not one.is_deferred for table in one.tables]
    if "polymorphic_on" in (own := _mapper_options(project, cls)):
        below = with_subclasses(project, [cls])[1:]
        is_whole = literal(own.get("with_polymorphic")) == "*"
        tables += [one.at for one in below if is_whole or "polymorphic_load" in _mapper_options(project, one)]
    return tuple(tables), tuple(one for one in attributes if isinstance(one, Relationship) and one.is_eager)


def _mapper_options(project: Project, cls: Class) -> dict[str, Value]:
    run = project.inspector(cls.at)
    return dict(entries(run.class_field(cls, "__mapper_args__"))) if "__mapper_args__" in run.info(cls).members else {}


@query
def _attributes(project: Project, cls: Class) -> tuple[Relationship | Computed, ...]:
    run = project.inspector(cls.at)
    names = [*(name for holder in run.info(cls).lineage for name in run.info(holder).members), *_backrefs(project)]
    found = (attribute(project, cls, name) for name in dict.fromkeys(names) if not name.startswith("__"))
    return tuple(one for one in found if isinstance(one, Relationship | Computed))


def has_query_property(run: Context, cls: Class) -> bool:
    """Flask-SQLAlchemy's, or one that the project puts on its base. A column may be named `query` too."""
    declared = _declared(run, cls, "query")
    if declared is None:
        return attribute(run.project, cls, "query") is None
    node = declared[1]
    if type(node) is not ir.Assign:
        return False
    return is_named(node.value, "query_property") if node.value else attribute(run.project, cls, "query") is None
