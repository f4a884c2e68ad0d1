"""Drizzle's schema: tables, views and the relations between them."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Model
from seamline.domain.values import RUNTIME, Handle, Value, literal, present, text
from seamline.libraries.orms.builders import nested_values
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import CALLED, Library
from seamline.rules.queries import entries
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.source.paths import shared_depth
from seamline.syntax import ir

DRIZZLE = "drizzle-orm"
TABLE, _SCHEMA, _CREATOR = f"{DRIZZLE}.Table", f"{DRIZZLE}.<schema>", f"{DRIZZLE}.<creator>"
_RELATIONS, _HELPERS, _PATH = f"{DRIZZLE}.Relations", f"{DRIZZLE}.<helpers>", f"{DRIZZLE}.<path>"
_DIALECTS = ("pg", "mysql", "sqlite", "singlestore", "gel", "mssql", "cockroach")
_MAKERS = [f"{dialect}{what}" for dialect in _DIALECTS for what in ("Table", "View", "MaterializedView")]

library = Library("typescript")
library.alias(
    DRIZZLE,
    *(f"{DRIZZLE}/{name}" for name in (*(f"{one}-core" for one in _DIALECTS), "relations", "_relations", "sql")),
)


class Relation(Struct, frozen=True):
    """The relation `name` of `owner`. With `by_key`, the tables are given by their keys in the schema."""

    owner: str
    name: str
    target: str
    through: str = ""
    by_key: bool = False


def table_name(value: Value) -> str | None:
    return value.state if type(value) is Handle and value.kind == TABLE else None


@library.method(DRIZZLE, *_MAKERS)
@library.method(_SCHEMA, "table", "view", "materializedView")
@library.function(f"{DRIZZLE}.pgTable.withRLS")
def table(call: Call) -> Value:
    return call.make(TABLE, literal(call.argument(0)))


@library.method(TABLE, "as", "existing", "enableRLS", "with", "withNoData", "using", "algorithm", "sqlSecurity")
def same_table(call: Call) -> Value:
    return call.receiver


@library.method(DRIZZLE, "alias", "aliasedTable")
def alias(call: Call) -> Value:
    return call.argument(0)


@library.method(TABLE, "toString")
def spliced(call: Call) -> Value:
    name = table_name(call.receiver)
    return text(f'"{name}"') if name else RUNTIME


@library.method(DRIZZLE, *(f"{dialect}Schema" for dialect in _DIALECTS))
def schema(call: Call) -> Value:
    return call.make(_SCHEMA)


@library.method(DRIZZLE, *(f"{dialect}TableCreator" for dialect in _DIALECTS))
def creator(call: Call) -> Value:
    return call.make(_CREATOR, rename=call.argument(0))


@library.method(_CREATOR, CALLED)
def created_table(call: Call) -> Value:
    return call.make(TABLE, literal(call.run.call(call.handle.fields.get("rename", RUNTIME), [call.argument(0)])))


@library.function(f"{DRIZZLE}.relations")
def relations(call: Call) -> Value:
    owner, declared = table_name(call.argument(0)), call.run.call(call.argument(1), [call.make(_HELPERS)])
    named = ((name, table_name(value)) for name, value in entries(declared))
    return call.make(_RELATIONS, tuple(Relation(owner, name, target) for name, target in named if owner and target))


@library.method(_HELPERS, "one", "many")
def related_table(call: Call) -> Value:
    return call.argument(0)


@library.method(DRIZZLE, "defineRelations", "defineRelationsPart")
def relations_by_key(call: Call) -> Value:
    """Version 1's, as in `r.many.tags({ from: r.books.id.through(r.links.bookId) })`."""
    declared = call.run.call(call.argument(1), [call.make(_PATH, ())])
    paths = ((owner, name, value) for owner, own in entries(declared) for name, value in entries(own))
    known = ((owner, name, one.state) for owner, name, one in paths if type(one) is Handle and one.kind == _PATH)
    listed = (Relation(owner, name, path[1], "".join(path[2:3]), True) for owner, name, path in known if path[1:])
    return call.make(_RELATIONS, tuple(listed))


@library.attribute(_PATH, "*")
def longer_path(call: Call) -> Value:
    return call.make(_PATH, (*call.handle.state, call.name))


@library.method(_PATH, CALLED)
def called_path(call: Call) -> Value:
    """`through` yields the path of its link table, which the relation then appends to its own."""
    given = [one.state for one in nested_values(call.arguments) if type(one) is Handle and one.kind == _PATH]
    if call.handle.state[-1:] == ("through",):
        return call.make(_PATH, ("through", *(given[0][:1] if given else ())))
    links = [path[1] for path in given if path[:1] == ("through",) and path[1:]]
    return call.make(_PATH, (*call.handle.state[:2], *links[:1]))


@query
def _declared_in(project: Project, file: str) -> tuple[Model | Relation, ...]:
    declared: list[Model | Relation] = []
    for key, header in headers(project, file).items():
        node = None if header.kind in ("function", "method", "class") else project.unit(file, key)
        if type(node) is not ir.Assign or type(node.target) is not ir.Name or type(node.value) is not ir.Call:
            continue
        if (
            not any(type(one) in (ir.Fields, ir.Func) for one in node.value.args)
            and type(node.value.callee) is not ir.Member
        ):
            continue
        for value in present(project.name_value(Declared(file, node.target.id))):
            if type(value) is Handle and value.kind == TABLE:
                at = Anchor(file, key, node.target.n)
                declared.append(Model(at, node.target.id, value.state, at))
            elif type(value) is Handle and value.kind == _RELATIONS:
                declared += value.state
    return tuple(declared)


@query
def _declared(project: Project) -> tuple[Model | Relation, ...]:
    """A table has columns, which come from a dialect's package."""
    files = set(real_files(project, "typescript", "drizzle"))
    declaring = (
        real_files(project, "typescript", "core", "relations", "defineRelations", "defineRelationsPart")
        if files
        else ()
    )
    return tuple(one for file in declaring if file in files for one in _declared_in(project, file))


def declared_tables(project: Project) -> Iterator[Model]:
    return (one for one in _declared(project) if isinstance(one, Model))


library.models(declared_tables)


@query
def table_with_key(project: Project, key: str, near: str) -> str | None:
    """The table that a schema exports under this name; of several, the nearest to a file."""
    named = [one for one in _declared(project) if isinstance(one, Model) and one.name == key]
    return max(named, key=lambda model: shared_depth(model.at.file, near)).table if named else None


@query
def relation_of(project: Project, owner: str, name: str, near: str) -> Relation | None:
    for relation in (one for one in _declared(project) if isinstance(one, Relation) and one.name == name):
        if relation.by_key:
            own, target, through = (
                table_with_key(project, key, near) or "" for key in (relation.owner, relation.target, relation.through)
            )
            relation = Relation(own, name, target, through)
        if relation.owner == owner and relation.target:
            return relation
    return None
