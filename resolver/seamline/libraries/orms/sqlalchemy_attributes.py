"""The columns and relationships of SQLAlchemy's mapped classes, on the class and on its objects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from seamline.evaluation.classes import is_named
from seamline.evaluation.declarations import fields, inspector
from seamline.evaluation.evaluator import Evaluator
from seamline.evaluation.library import MEMBER, SET, Analysis, Call, Library
from seamline.evaluation.machine import Mode
from seamline.evaluation.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    Applied,
    Class,
    External,
    Function,
    Handle,
    Instance,
    Seq,
    Text,
    Unknown,
    Value,
    is_nothing,
    join,
    literal,
    present,
)
from seamline.libraries.orms.sqlalchemy_models import BASES, SQLMODEL, TABLE, is_declarative, mapped_classes, model_of
from seamline.libraries.orms.sqlalchemy_statements import (
    STATEMENT,
    Statement,
    Target,
    expression,
    loaded,
    select_from,
    use,
)
from seamline.memo import query, recursive_query
from seamline.syntax import ir

_COLUMN, _RELATIONSHIP, _BACKREF = "sqlalchemy.Column", "sqlalchemy.relationship", "sqlalchemy.backref"
_PROXY, _COLLECTION, _REFILL = "sqlalchemy.association_proxy", "sqlalchemy.<collection>", "sqlalchemy.<refill>"
_COLLECTION_TYPES = frozenset({"list", "List", "set", "Set", "Sequence", "WriteOnlyMapped", "DynamicMapped"})

library = Library("python")


class Relationship(Struct, frozen=True):
    """`key_in` is the side whose row changes when the relationship does; with a secondary table, that one."""

    owner: Class
    target: Class | None
    secondary: Target | None
    many: bool
    key_in: Literal["owner", "target"]

    @property
    def reads(self) -> tuple[Target, ...]:
        return tuple(filter(None, (self.target and self.target.at, self.secondary)))

    @property
    def writes(self) -> tuple[Target, ...]:
        side = self.owner if self.key_in == "owner" else self.target
        return (self.secondary,) if self.secondary else (side.at,) if side else ()


Attribute = Relationship | Literal["column", "hybrid"]


# Declaring


@library.method("sqlalchemy", "Column", "mapped_column", "Field", "column_property", "synonym", "deferred", "composite")
def column(call: Call) -> Value:
    return call.make(_COLUMN)


@library.method("sqlalchemy", "relationship", "Relationship", "relation", "dynamic_loader")
def relationship(call: Call) -> Value:
    given = call.run.merged(call.keyword("sa_relationship_kwargs"), call.run.record(call.keywords)).fields
    return call.make(
        _RELATIONSHIP,
        target=call.argument(0, "argument"),
        secondary=given.get("link_model") or given.get("secondary") or call.argument(1),
        **{name: given.get(name, NOTHING) for name in ("uselist", "remote_side", "backref")},
    )


@library.function(_BACKREF)
def backref(call: Call) -> Value:
    return call.make(_BACKREF, name=call.argument(0, "name"), uselist=call.keyword("uselist"))


@library.function(_PROXY)
def association_proxy(call: Call) -> Value:
    return call.make(_PROXY, literal(call.argument(0, "target_collection")))


def _declared(run: Evaluator, cls: Class, name: str) -> tuple[Value, ir.Node] | None:
    found = run.declaration(cls, name)
    if found is None:
        return None
    at, node = run.definition(*found)
    if type(node) is ir.Func and any(is_named(one, "declared_attr", "cascading") for one in node.decorators):
        return run.enter(Function(at, owner=found[0]), (cls,), {}, None), node
    return (run.class_field(found[0], name) if type(node) is ir.Assign and node.value else NOTHING), node


@recursive_query(None)
def attribute(analysis: Analysis, cls: Class, name: str) -> Attribute | None:
    run = inspector(analysis, cls.at)
    declared = _declared(run, cls, name)
    if declared is None:
        backrefs = _backrefs(analysis).get(name, ())
        return next((one for one in backrefs if one.owner in run.info(cls).lineage), None)
    value, node = declared
    if type(value) is Handle and value.kind == _RELATIONSHIP:
        return _relationship(run, cls, name, value, node)
    if type(value) is Handle and value.kind == _PROXY:
        through = attribute(analysis, cls, value.state) if value.state else None
        return through if isinstance(through, Relationship) else None
    if type(value) is Handle and value.kind == _COLUMN:
        return "column"
    if type(node) is ir.Func:  # an `expression` or a `setter` takes the name of its hybrid property
        return "hybrid" if any(is_named(one, "hybrid_property", "expression") for one in node.decorators) else None
    if type(node) is not ir.Assign:
        return None
    generic = ir.dotted(node.type.obj).rpartition(".")[2] if type(node.type) is ir.Index else ""
    is_field = node.type is not None and generic != "ClassVar" and SQLMODEL in run.info(cls).externals
    is_made = type(node.value) is ir.Call and type(value) is Unknown
    return "column" if generic == "Mapped" or is_field or is_made else None


def _relationship(run: Evaluator, cls: Class, name: str, made: Handle, node: ir.Node) -> Relationship:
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
    return Relationship(cls, target, secondary, many, "owner" if in_owner and not many else "target")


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


def _class_for(run: Evaluator, near: Class, given: Value | str) -> Class | None:
    if type(given) is Function:
        given = run.call(given)
    if type(given) is Class:
        return given if is_declarative(run, given) else None
    name = given if isinstance(given, str) else literal(given)
    found = _classes_named(run.analysis, name.rpartition(".")[2]) if name else ()
    found = tuple(one for one in found if one.at.file == near.at.file) or found
    return found[0] if len(found) == 1 else None


@recursive_query(())
def _classes_named(analysis: Analysis, name: str) -> tuple[Class, ...]:
    return tuple(Class(model.key) for model in mapped_classes(analysis) if model.name == name)


def _secondary(run: Evaluator, cls: Class, given: Value) -> Target | None:
    given = run.call(given) if type(given) is Function else given
    if type(given) is Handle and given.kind == TABLE:
        target: Target | None = given.state
        return target
    return given.at if type(given) is Class else literal(given) if type(given) is Text else None


def _refers_to(run: Evaluator, cls: Class, target: Class) -> bool:
    """Whether a column of the class has a foreign key to the target's table."""
    model = model_of(run.analysis, target)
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
def _names_with_backrefs(analysis: Analysis, cls: Class) -> tuple[str, ...]:
    slots = (slot for slot in fields(inspector(analysis, cls.at), cls) if type(slot.written) is ir.Call)
    return tuple(
        slot.name
        for slot in slots
        if type(slot.written) is ir.Call and any(getattr(one, "name", "") == "backref" for one in slot.written.args)
    )


@recursive_query({})
def _backrefs(analysis: Analysis) -> dict[str, tuple[Relationship, ...]]:
    """By name: the relationships that one class adds to another."""
    found: dict[str, tuple[Relationship, ...]] = {}
    for cls in (Class(model.key) for model in mapped_classes(analysis)):
        for name in _names_with_backrefs(analysis, cls):
            forward, made = attribute(analysis, cls, name), inspector(analysis, cls.at).class_field(cls, name)
            if not isinstance(forward, Relationship) or forward.target is None or type(made) is not Handle:
                continue
            given = made.fields.get("backref", NOTHING)
            options = given.fields if type(given) is Handle else {"name": given}
            many = (forward.key_in == "owner" or bool(forward.secondary)) and options.get("uselist") != FALSE
            side: Literal["owner", "target"] = "target" if forward.key_in == "owner" else "owner"
            if reverse := literal(options.get("name")):
                one = Relationship(forward.target, cls, forward.secondary, many, side)
                found[reverse] = (*found.get(reverse, ()), one)
    return found


# Reading and assigning


def _mapped_class(call: Call) -> Class | None:
    this = call.this
    cls = this.cls if type(this) is Instance else this
    bears_on_tables = call.run.mode not in (Mode.REQUESTS, Mode.EFFECTS)
    return (
        cls if bears_on_tables and type(cls) is Class and cls.scope is None and is_declarative(call.run, cls) else None
    )


@library.attribute(BASES, MEMBER)
def member(call: Call) -> Value | None:
    cls, name, this = _mapped_class(call), call.name, call.this
    if cls is None:
        return None
    if name == "__table__":
        return None if name in call.run.info(cls).members else call.make(TABLE, cls.at)
    if name == "__init__" and type(this) is Instance and this.like:  # loading a row runs no constructor
        return External(_REFILL, this)
    if name.startswith("__"):
        return None
    if name == "query" and _has_query_property(call.run, cls):
        return select_from(call, (cls,), scalar=True)
    found = attribute(call.run.analysis, cls, name)
    if found is None:
        # A library's mixin, or a table object, declares columns that the class does not show.
        is_unseen = type(this) is Class and not call.run.has_member(cls, name) and name not in _NOT_COLUMNS
        return expression(call, (cls.at,)) if is_unseen else None
    if type(this) is Class:
        return expression(call, (cls.at, *(found.reads if isinstance(found, Relationship) else ())))
    if isinstance(found, Relationship):
        return _related(call, found)
    return _hybrid_value(call, cls) if found == "hybrid" else Unknown(f"the column `{name}`")


_NOT_COLUMNS = frozenset(
    {"metadata", "registry", "model_validate", "model_construct", "model_validate_json", "from_orm", "parse_obj"}
    | {"validate", "model_fields"}
)


def _has_query_property(run: Evaluator, cls: Class) -> bool:
    """Flask-SQLAlchemy's, or one that the project puts on its base. A column may be named `query` too."""
    declared = _declared(run, cls, "query")
    if declared is None:
        return attribute(run.analysis, cls, "query") is None
    node = declared[1]
    if type(node) is not ir.Assign:
        return False
    return is_named(node.value, "query_property") if node.value else attribute(run.analysis, cls, "query") is None


def _hybrid_value(call: Call, cls: Class) -> Value:
    holder = (call.run.declaration(cls, call.name) or (cls,))[0]
    getter = next(method for name, method in call.run.methods(holder, call.this) if name == call.name)
    return call.run.call(getter, at=call.at)


def _related(call: Call, found: Relationship) -> Value:
    if type(call.this) is Instance and call.this.like:  # an object that was just made has nothing to load
        use(call, found.reads, "read", f"the relationship `{call.name}`")
    return call.make(_COLLECTION, found) if found.many else loaded(call, [found.target] if found.target else [])


@library.method(BASES, SET)
def assign(call: Call) -> Value:
    """An object that was just made is written only when it is added to a session."""
    cls, name, this = _mapped_class(call), literal(call.argument(0)) or "*", call.this
    if cls is None or call.run.mode is not Mode.SUMMARY or type(this) is not Instance or not this.like:
        return NOTHING
    found = "column" if name == "*" else attribute(call.run.analysis, cls, name)
    how = "assigning an attribute" if name == "*" else f"assigning `{name}`"
    if isinstance(found, Relationship):
        use(call, found.writes, "write", how)
        cascade(call, call.argument(1))
    elif found:
        use(call, (cls.at,), "write", how)
    return NOTHING


@library.function(_REFILL, f"{SQLMODEL}.sqlmodel_update")
def refill(call: Call) -> Value:
    if type(this := call.this) is not Instance:
        return RUNTIME
    use(call, (this.cls.at,) if this.like else (), "write", "updating the object")
    if call.path == _REFILL and (found := call.run.declaration(this.cls, "__init__")):
        constructor = Function(call.run.definition(*found)[0], None, this, found[0])
        call.run.call(constructor, call.arguments, call.keywords, rest=call.rest)
    return this


@library.method(SQLMODEL, "model_validate", "model_construct", "model_validate_json", "from_orm", "parse_obj")
def validated(call: Call) -> Value | None:
    return Instance(call.this, call.run.token, None) if type(call.this) is Class else None


def objects_in(call: Call, value: Value) -> Iterator[Instance]:
    for one in present(call.run.refine(value)):
        if type(one) is Instance:
            yield one
        elif type(one) is Seq or type(one) is Handle:
            known, more = call.run.elements(one)
            for item in present(call.run.refine(join([*known, more or RUNTIME]))):
                yield from [item] if type(item) is Instance else ()


def cascade(call: Call, value: Value, depth: int = 0) -> None:
    """New objects enter the session with the object that they are attached to."""
    for one in objects_in(call, value) if depth < 3 else ():
        if not one.like:
            use(call, (one.cls.at,), "write", "attaching a new object")
            cascade_from(call, one, depth + 1)


def cascade_from(call: Call, instance: Instance, depth: int = 0) -> None:
    for name, held in list(instance.fields.items()) if is_declarative(call.run, instance.cls) else ():
        if isinstance(found := attribute(call.run.analysis, instance.cls, name), Relationship) and present(held):
            use(call, [found.secondary] if found.secondary else (), "write", f"the relationship `{name}`")
            cascade(call, held, depth)


# Collections


@library.method(_COLLECTION, "<each>", "[]")
def related_object(call: Call) -> Value:
    found: Relationship = call.handle.state
    return loaded(call, [found.target] if found.target else [])


@library.method(_COLLECTION, "append", "extend", "add", "add_all", "remove", "discard", "pop", "clear")
def change_collection(call: Call) -> Value:
    use(call, call.handle.state.writes, "write")
    cascade(call, call.argument(0))
    return related_object(call) if call.name == "pop" else NOTHING


@library.method(_COLLECTION, "*")
def query_collection(call: Call) -> Value:
    """A dynamic relationship is a query; a write-only one gives a statement."""
    target: Class | None = call.handle.state.target
    state = Statement((target.at,), ((target,),), scalar=call.name != "select") if target else Statement()
    return call.run.call(call.run.member(call.make(STATEMENT, state), call.name), call.arguments, call.keywords)
