"""Reading and assigning the attributes of SQLAlchemy's mapped classes and of their objects."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.frames import Mode
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Class,
    External,
    Function,
    Handle,
    Instance,
    Seq,
    Unknown,
    Value,
    join,
    literal,
    present,
)
from seamline.libraries.orms.sqlalchemy_attributes import Computed, Relationship, attribute, has_query_property
from seamline.libraries.orms.sqlalchemy_models import BASES, SQLMODEL, TABLE, is_declarative
from seamline.libraries.orms.sqlalchemy_results import load_eagerly, loaded
from seamline.libraries.orms.sqlalchemy_statements import (
    STATEMENT,
    Statement,
    expression,
    select_from,
    use,
)
from seamline.rules import queries
from seamline.rules.call import Call
from seamline.rules.library import MEMBER, SET, Library

_COLLECTION, _REFILL = "sqlalchemy.<collection>", "sqlalchemy.<refill>"
_MUTABLE = "sqlalchemy.mutable.Mutable"  # a column's value that reports changes to itself
_NOT_COLUMNS = frozenset(
    {"metadata", "registry", "model_validate", "model_construct", "model_validate_json", "from_orm", "parse_obj"}
    | {"validate", "model_fields"}
)

library = Library("python")


def _mapped_class(call: Call) -> Class | None:
    this = call.this
    cls = this.cls if type(this) is Instance else this
    bears_on_tables = call.run.mode is not Mode.REQUESTS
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
    if name == "awaitable_attrs":
        return this
    if name == "query" and has_query_property(call.run, cls):
        return select_from(call, (cls,), scalar=True)
    found = attribute(call.run.project, cls, name)
    if found is None:
        # A library's mixin, or a table object, declares columns that the class does not show.
        is_unseen = type(this) is Class and not call.run.has_member(cls, name) and name not in _NOT_COLUMNS
        return expression(call, (cls.at,)) if is_unseen else None
    if type(this) is Class:
        related = found.reads if isinstance(found, Relationship) else ()
        return expression(call, (cls.at, *related, *(found.tables if isinstance(found, Computed) else ())))
    if isinstance(found, Relationship):
        return _related(call, found)
    if isinstance(found, Computed) and found.is_deferred:
        use(call, found.tables, "read", f"the deferred column `{name}`", implicit=True)
    if found == "mutable" and type(this) is Instance and this.like:
        return call.make(_MUTABLE, cls.at)
    return _hybrid_value(call, cls) if found == "hybrid" else Unknown(f"the column `{name}`")


def _hybrid_value(call: Call, cls: Class) -> Value:
    holder = (call.run.declaration(cls, call.name) or (cls,))[0]
    getter = next(method for name, method in call.run.methods(holder, call.this) if name == call.name)
    return call.run.call(getter, at=call.at)


def _related(call: Call, found: Relationship) -> Value:
    targets = [found.target] if found.target else []
    collection = call.make(_COLLECTION, found) if found.many else None
    if type(call.this) is Instance and call.this.like:  # an object that was just made has nothing to load
        why = f"the relationship `{call.name}` reads it"
        queries.use(call, [one.at for one in targets], "read", why, query=collection)
        queries.use(call, filter(None, [found.secondary]), "read", why, implicit=True)
        load_eagerly(call, targets)
    return collection or loaded(call, targets)


@library.method(_MUTABLE, "[]=", "update", "setdefault", "pop", "popitem", "clear", "append", "extend", "insert")
@library.method(_MUTABLE, "remove", "add", "discard", "sort", "reverse", "changed")
def change_in_place(call: Call) -> Value:
    use(call, filter(None, [call.handle.state]), "write", "changing a mutable column")
    return RUNTIME


@library.method(BASES, SET)
def assign(call: Call) -> Value:
    """An object that was just made is written only when it is added to a session."""
    cls, name, this = _mapped_class(call), literal(call.argument(0)) or "*", call.this
    if cls is None or call.run.mode is not Mode.SUMMARY or type(this) is not Instance or not this.like:
        return NOTHING
    found = "column" if name == "*" else attribute(call.run.project, cls, name)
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


@library.method("sqlalchemy.attributes", "flag_modified", "flag_dirty", "set_attribute")
def mark_changed(call: Call) -> Value:
    use(call, [one.cls.at for one in objects_in(call, call.argument(0, "instance")) if one.like], "write")
    return NOTHING


@library.method(SQLMODEL, "model_validate", "model_construct", "model_validate_json", "from_orm", "parse_obj")
def validated(call: Call) -> Value | None:
    return call.run.new_instance(call.this) if type(call.this) is Class else None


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
    for one in objects_in(call, value) if depth < 4 else ():
        if not one.like:
            use(call, (one.cls.at,), "write", "attaching a new object", implicit=depth > 0)
            cascade_from(call, one, depth + 1)


def cascade_from(call: Call, instance: Instance, depth: int = 0) -> None:
    for name, held in list(instance.fields.items()) if is_declarative(call.run, instance.cls) else ():
        if isinstance(found := attribute(call.run.project, instance.cls, name), Relationship) and present(held):
            use(
                call, [found.secondary] if found.secondary else (), "write", f"the relationship `{name}`", implicit=True
            )
            cascade(call, held, depth or 1)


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
    statement = queries.next_step(call, STATEMENT, state, call.handle)
    return call.run.call(call.run.member(statement, call.name), call.arguments, call.keywords)
