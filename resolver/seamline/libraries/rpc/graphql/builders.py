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
from seamline.domain.values import (
    RUNTIME,
    External,
    Function,
    Handle,
    Module,
    Record,
    Unknown,
    Value,
    items,
    literal,
    present,
)
from seamline.libraries.rpc.graphql.resolver_maps import script_resolver
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.graphql import ROOTS, resolver_facts
from seamline.rules.library import Library
from seamline.rules.slices import value_at
from seamline.semantics.names import module_scope
from seamline.semantics.program import headers
from seamline.syntax import ir
from seamline.syntax.graphql import GraphType

library = Library("typescript")
_TYPE, _POTHOS = "graphql.<type>", "@pothos/core"
library.alias("graphql", "graphql/type")
library.alias(_POTHOS, f"{_POTHOS}.default")
_OF_ROOTS = {f"{root.lower()}{form}": root for root in ROOTS for form in ("Type", "Field", "Fields")}
_RELAY_MUTATION = "relayMutationField"
_OF_ROOTS[_RELAY_MUTATION] = "Mutation"
_OF_OBJECTS = ("objectType", "objectField", "objectFields", "prismaObject", "prismaObjectField", "prismaNode")
_DECLARING = (*_OF_ROOTS, *_OF_OBJECTS, "implement", "extendType", "GraphQLObjectType")
_MAX_SPREADS = 8


class _Field(Struct, frozen=True):
    """`options` is the object that may hold its resolver."""

    parent: str
    name: str
    options: Anchor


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
@library.function("graphql-relay.mutationWithClientMutationId")
def unchanged(call: Call) -> Value:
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
        if type(callee) is Unknown and type(call.callee) is ir.Member and _called(call) in _OF_ROOTS:
            callee = External(f"{_POTHOS}.{_called(call)}")  # a builder that a function is handed
        if type(callee) is not External or not callee.path.startswith((_POTHOS, "nexus.", "graphql.")):
            continue
        parent = _parent(project, at, call, callee)
        if parent and call.args:
            declared = _declared(project, at, call, is_nexus=callee.path.startswith("nexus."))
            fields += (_Field(parent, name, _options_at(project, given)) for name, given in declared)
    return tuple(fields)


def _options_at(project: Project, given: Anchor) -> Anchor:
    """The object that a call is handed, or else the expression itself."""
    node = project.node(given)
    written = (one for one in node.args if type(one) is ir.Fields) if type(node) is ir.Call else iter(())
    return next((_beside(given, one) for one in written), given)


def _beside(unit: Anchor, node: ir.Node) -> Anchor:
    return Anchor(unit.file, unit.unit, node.n)


def _parent(project: Project, at: Anchor, call: ir.Call, callee: External) -> str:
    if root := _OF_ROOTS.get(_called(call)):
        return root
    if _called(call) == "implement":
        return _type_name(callee.receiver) if callee.receiver else ""
    named = _option(call.args, "type" if _called(call) == "extendType" else "name") or next(iter(call.args), None)
    name = _type_name(_value(project, at, named)) if named else ""
    return _renamed_roots(project).get(name, name)


def _declared(project: Project, at: Anchor, call: ir.Call, *, is_nexus: bool) -> Iterator[tuple[str, Anchor]]:
    """Each field's name, with its options or the call that takes them."""
    last = call.args[-1]
    if _called(call) == _RELAY_MUTATION:  # its arguments are the name, the input, the field and the payload
        yield from ((_text(call.args[0]), _beside(at, given)) for given in call.args[2:3] if _text(call.args[0]))
    elif _called(call).endswith("Field") and len(call.args) > 1:
        yield from [(_text(call.args[-2]), _beside(at, given))] if (given := _returned(last)) else ()
    elif is_nexus:
        definition = _option(call.args, "definition") or last
        for node in definition.body if type(definition) is ir.Func else ():
            if (
                type(node) is ir.Call
                and node.args
                and (name := _text(node.args[0]) or _text(_option(node.args, "name")))
            ):
                yield name, _beside(at, node)
    elif _option(call.args, "fields") or type(last) is not ir.Fields:
        yield from _entries(project, at, _returned(_option(call.args, "fields") or last))


def _entries(project: Project, at: Anchor, node: ir.Node | None, depth: int = 0) -> Iterator[tuple[str, Anchor]]:
    """Those of an object of fields, with what it spreads. It may be written elsewhere, or be a module's exports."""
    if node is None or depth > _MAX_SPREADS:
        return
    if type(node) is ir.Fields:
        for one in node.entries:
            if type(one) is ir.Spread:
                yield from _entries(project, at, one.value, depth + 1)
            elif type(one) is ir.Entry and _text(one.key):
                yield _text(one.key), _beside(at, one.value)
        return
    run, value = project.inspector(at), _value(project, at, node)
    for held in present(run.call(value, rest=RUNTIME) if type(value) is Function else value):
        if type(held) is Record and held.identity and type(made := project.node(held.identity.at)) is ir.Fields:
            yield from _entries(project, held.identity.at, made, depth + 1)
        elif type(held) is Module:
            scope = module_scope(project, held.file)
            exports = ((name, run.member(held, name)) for name in (*scope.exports, *scope.reexports))
            yield from ((name, one.identity.at) for name, one in exports if type(one) is Record and one.identity)


def _options(project: Project, field: _Field) -> Record | None:
    value = value_at(project.inspector(field.options), field.options)
    return next((one for one in present(value) if type(one) is Record), None)


@query
def _resolvers_in(project: Project, file: str) -> tuple[Fact, ...]:
    facts: list[Fact] = []
    for field in _fields_in(project, file):
        options = _options(project, field)
        if options and (handler := script_resolver(project.inspector(field.options), options, field.options)):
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
