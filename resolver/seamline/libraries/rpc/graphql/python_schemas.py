"""What Strawberry and Graphene share: a schema of classes, whose root types are those handed to `Schema`."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.domain.facts import Fact, Guard, Handler
from seamline.domain.values import FALSE, Class, External, Function, Handle, Value, items, present
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files
from seamline.rules.graphql import ROOTS, resolver_facts
from seamline.rules.slices import value_at
from seamline.semantics.users import mentions_of_imported
from seamline.syntax import ir
from seamline.syntax.graphql import GraphType

MERGED = "graphql.<merged types>"


class DeclaredField(Struct, frozen=True):
    """`name` is as the schema has it, and `returns` the name of its type. Without a handler it is only read."""

    name: str
    returns: str
    at: Anchor
    handler: Handler | None = None
    guards: tuple[Guard, ...] = ()


class Roots(Struct, frozen=True):
    """The classes of the root types, each with its usual name; and whether names turn into camel case.

    `functions` are the fields of root types that are made from a list, with no class.
    """

    classes: tuple[tuple[Class, str], ...] = ()
    is_camel: bool = True
    functions: tuple[tuple[Function, str], ...] = ()


def camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(word.capitalize() if word else "_" for word in others)


def roots_of(project: Project, package: str, types: Iterable[Class]) -> Roots:
    """Where a `Schema` is handed what cannot be followed, the types that have a root's usual name."""
    given: dict[tuple[Class | Function, str], None] = {}
    is_camel = True
    naming = set(real_files(project, "python", package))
    for file in (file for file in real_files(project, "python", "Schema") if file in naming):
        for at, call in _schema_calls(project, file, package):
            run = project.inspector(at)
            keywords = {node.name: node.value for node in call.args if type(node) is ir.Keyword}
            listed = [node for node in call.args if type(node) is not ir.Keyword]
            for position, root in enumerate(ROOTS):
                node = listed[position] if position < len(listed) else keywords.get(root.lower())
                value = value_at(run, Anchor(file, at.unit, node.n)) if node else None
                given.update(((part, root), None) for part in _parts(value))
            options = (node for node in ir.walk(call) if type(node) is ir.Keyword)
            switches = (one.value for one in options if one.name in ("auto_camelcase", "auto_camel_case"))
            is_camel &= all(value_at(run, Anchor(file, at.unit, one.n)) != FALSE for one in switches)
    missing = ROOTS.keys() - {root for _, root in given}
    given.update(((cls, cls.at.unit), None) for cls in types if cls.at.unit in missing)
    classes = tuple((part, root) for part, root in given if type(part) is Class)
    return Roots(classes, is_camel, tuple((part, root) for part, root in given if type(part) is Function))


def _schema_calls(project: Project, file: str, package: str) -> Iterator[tuple[Anchor, ir.Call]]:
    for unit in dict.fromkeys(one.unit for one in mentions_of_imported(project, file, "Schema")):
        for node in ir.walk(project.unit(file, unit)):
            if type(node) is ir.Call and node.args and "Schema" in ir.dotted(node.callee):
                at = Anchor(file, unit, node.callee.n)
                run = project.inspector(at)
                if any(path.startswith(package) for path in library_paths(run, value_at(run, at))):
                    yield at, node


def library_paths(run: Context, value: Value) -> tuple[str, ...]:
    """Of a library's class, or of the library's bases of the project's."""
    return (value.path,) if type(value) is External else run.info(value).externals if type(value) is Class else ()


def _parts(value: Value | None) -> Iterator[Class | Function]:
    for one in present(value):
        if isinstance(one, Class | Function):
            yield one
        elif type(one) is Handle and one.kind == MERGED:
            yield from (part for merged in items(one.fields["types"]) for part in _parts(merged))


def field_facts(parent: str, fields: Iterable[DeclaredField]) -> Iterator[Fact]:
    for field in fields:
        yield from resolver_facts(parent, field.name, field.handler, field.at, field.guards) if field.handler else ()


def connection_types(name: str, declared: Container[str]) -> Iterator[GraphType]:
    """The types that Relay's conventions put around a node, if `name` is a connection that no class declares."""
    node = name.removesuffix("Connection")
    if node != name and name not in declared:
        yield from connection_of(name, node)


def connection_of(name: str, node: str) -> Iterator[GraphType]:
    edge = name.removesuffix("Connection") + "Edge"
    yield GraphType(name, (("edges", edge),), is_open=True)
    yield GraphType(edge, (("node", node),), is_open=True)
