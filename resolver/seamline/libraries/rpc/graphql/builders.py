"""Schemas that scripts build by calls: graphql-js's `GraphQLObjectType`, Pothos and Nexus.

They are read from the syntax of those calls, as a type's fields are mostly given by a function that refers to
types further down.
"""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Fact
from seamline.domain.values import External, Handle, Record, Value, items, literal, present
from seamline.libraries.rpc.graphql.resolver_maps import script_resolver
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.graphql import ROOTS, resolver_facts
from seamline.rules.library import Library
from seamline.rules.slices import value_at
from seamline.semantics.program import headers
from seamline.syntax import ir
from seamline.syntax.graphql import GraphType

library = Library("typescript")
_TYPE, _POTHOS = "graphql.<type>", "@pothos/core"
library.alias("graphql", "graphql/type")
library.alias(_POTHOS, f"{_POTHOS}.default")
_OF_ROOTS = {f"{root.lower()}{form}": root for root in ROOTS for form in ("Type", "Field", "Fields")}
_OF_OBJECTS = ("objectType", "objectField", "objectFields", "prismaObject", "prismaObjectField", "prismaNode")
_DECLARING = (*_OF_ROOTS, *_OF_OBJECTS, "implement", "extendType", "GraphQLObjectType")


class _Field(Struct, frozen=True):
    """`options` is the object that may hold its resolver."""

    parent: str
    name: str
    options: Anchor | None


@library.function(_POTHOS)
def schema_builder(call: Call) -> Value:
    return call.make(_POTHOS)


@library.method(_POTHOS, "objectRef", "objectType", "prismaObject", "prismaNode")
@library.function("graphql.GraphQLObjectType", "nexus.objectType")
def named_type(call: Call) -> Value:
    options = (one.fields.get("name") for one in call.arguments if type(one) is Record)
    return call.make(_TYPE, next(filter(None, map(literal, options)), None) or _type_name(call.argument(0)))


@library.method(_TYPE, "implement")
def implement(call: Call) -> Value:
    return call.receiver


@library.function("graphql.GraphQLList", "graphql.GraphQLNonNull", "nexus.list", "nexus.nonNull", "nexus.nullable")
def wrapped_type(call: Call) -> Value:
    return call.argument(0)


def _type_name(value: Value) -> str:
    types = (one.state if type(one) is Handle and one.kind == _TYPE else literal(one) for one in items(value))
    return next(filter(None, types), "")


def _files(project: Project) -> list[str]:
    is_used = real_files(project, "typescript", "pothos", "nexus", "GraphQLSchema")
    return real_files(project, "typescript", *_DECLARING) if is_used else []


@query
def _renamed_roots(project: Project) -> dict[str, str]:
    """The types that `new GraphQLSchema({ query, mutation })` is given."""
    roots: dict[str, str] = {}
    for file in real_files(project, "typescript", "GraphQLSchema"):
        for at, call in _calls(project, file, ("GraphQLSchema",)):
            for root in ROOTS:
                if given := _option(call.args, root.lower()):
                    roots[_type_name(_value(project, at, given))] = root
    return {name: root for name, root in roots.items() if name}


def _calls(project: Project, file: str, names: tuple[str, ...]) -> Iterator[tuple[Anchor, ir.Call]]:
    for unit, header in headers(project, file).items():
        for node in ir.walk(project.unit(file, unit)) if any(map(header.mentions, names)) else ():
            if type(node) is ir.Call and _called(node) in names:
                yield Anchor(file, unit, node.n), node


def _called(call: ir.Call) -> str:
    return call.callee.name if type(call.callee) is ir.Member else ir.dotted(call.callee)


def _value(project: Project, unit: Anchor, node: ir.Node) -> Value:
    return value_at(project.inspector(unit), Anchor(unit.file, unit.unit, node.n))


def _option(arguments: ir.Nodes, name: str) -> ir.Node | None:
    entries = (entry for one in arguments if type(one) is ir.Fields for entry in one.entries)
    return next((one.value for one in entries if type(one) is ir.Entry and _text(one.key) == name), None)


def _text(node: ir.Node | None) -> str:
    return node.value if type(node) is ir.Str else ""


def _returned(node: ir.Node | None) -> ir.Node | None:
    """What a function returns; any other expression is itself."""
    return next((one.value for one in node.body if type(one) is ir.Return), None) if type(node) is ir.Func else node


@query
def _fields_in(project: Project, file: str) -> tuple[_Field, ...]:
    fields: list[_Field] = []
    for at, call in _calls(project, file, _DECLARING):
        callee = _value(project, at, call.callee)
        if type(callee) is not External or not callee.path.startswith((_POTHOS, "nexus.", "graphql.")):
            continue
        parent = _parent(project, at, call, callee)
        for name, given in _declared(call, is_nexus=callee.path.startswith("nexus.")) if parent and call.args else ():
            options = (
                next((one for one in given.args if type(one) is ir.Fields), None) if type(given) is ir.Call else given
            )
            fields.append(_Field(parent, name, Anchor(file, at.unit, options.n) if options else None))
    return tuple(fields)


def _parent(project: Project, at: Anchor, call: ir.Call, callee: External) -> str:
    if root := _OF_ROOTS.get(_called(call)):
        return root
    if _called(call) == "implement":
        return _type_name(callee.receiver) if callee.receiver else ""
    named = _option(call.args, "type" if _called(call) == "extendType" else "name") or next(iter(call.args), None)
    name = _type_name(_value(project, at, named)) if named else ""
    return _renamed_roots(project).get(name, name)


def _declared(call: ir.Call, *, is_nexus: bool) -> Iterator[tuple[str, ir.Node]]:
    """Each field's name, with its options or the call that takes them."""
    last = call.args[-1]
    if _called(call).endswith("Field") and len(call.args) > 1:
        yield from [(_text(call.args[-2]), given)] if (given := _returned(last)) else ()
    elif is_nexus:
        definition = _option(call.args, "definition") or last
        for node in definition.body if type(definition) is ir.Func else ():
            if (
                type(node) is ir.Call
                and node.args
                and (name := _text(node.args[0]) or _text(_option(node.args, "name")))
            ):
                yield name, node
    elif type(fields := _returned(_option(call.args, "fields") or last)) is ir.Fields:
        yield from ((_text(one.key), one.value) for one in fields.entries if type(one) is ir.Entry and _text(one.key))


def _options(project: Project, field: _Field) -> Record | None:
    value = value_at(project.inspector(field.options), field.options) if field.options else None
    return next((one for one in present(value) if type(one) is Record), None)


@query
def _resolvers_in(project: Project, file: str) -> tuple[Fact, ...]:
    facts: list[Fact] = []
    for field in _fields_in(project, file):
        options = _options(project, field)
        if (
            field.options
            and options
            and (handler := script_resolver(project.inspector(field.options), options, field.options))
        ):
            facts += resolver_facts(field.parent, field.name, handler, field.options)
    return tuple(facts)


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    return (fact for file in _files(project) for fact in _resolvers_in(project, file))


@library.graph_types
def types(project: Project) -> Iterator[GraphType]:
    for field in (field for file in _files(project) for field in _fields_in(project, file)):
        options = _options(project, field)
        returned = _type_name(options.fields["type"]) if options and "type" in options.fields else ""
        yield GraphType(field.parent, ((field.name, returned),), is_open=True)
