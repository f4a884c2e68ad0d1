"""Schema-first servers in scripts: Apollo, Yoga, Mercurius, graphql-tools, and graphql-js with a `rootValue`.

A resolver map is an object whose keys are the schema's types, and whose inner keys are their fields.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import firewall_query, query
from seamline.domain.facts import Fact, Handler
from seamline.domain.operations import MUTATION, QUERY
from seamline.domain.values import RUNTIME, Function, Instance, Module, Record, Value, present
from seamline.libraries.rpc.wrappers import functions_of, written_name
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files
from seamline.rules.graphql import ROOTS, resolver_facts, written_schema
from seamline.rules.handlers import entry_anchors, holder_name
from seamline.rules.library import Library
from seamline.rules.slices import value_at
from seamline.semantics.names import module_scope
from seamline.semantics.program import headers
from seamline.semantics.users import all_imports, mentions
from seamline.source.paths import shared_depth
from seamline.syntax import ir

library = Library("typescript")
library.declare("@apollo/server", "apollo-server", "apollo-server-express", "graphql-yoga", "mercurius", "graphql")
# Their operations are read from the documents, whichever client sends them.
library.declare("@apollo/client", "apollo-client", "urql", "graphql-request", "react-relay")
_SERVE, _RESOLVING = "graphql.<serve>", ("subscribe", "resolve", "mutateAndGetPayload")
_SERVERS = (
    *("ApolloServer", "startStandaloneServer", "expressMiddleware", "startServerAndCreateNextHandler"),
    *("createYoga", "createSchema", "GraphQLServer", "mercurius", "graphqlHTTP", "createHandler", "buildSchema"),
    *("makeExecutableSchema", "addResolversToSchema", "buildSubgraphSchema", "createModule", "createGraphQLHandler"),
    *("mergeResolvers", "mergeSchemas", "stitchSchemas"),
)
_PACKAGES = ("graphql", "apollo", "mercurius")
_CLIENTS = ("@apollo/client", "apollo-client", "apollo-cache", "@urql/")  # their caches have maps of this shape
_KEY = re.compile(rb"""\b([A-Z]\w*+)["']?\s*+[:,}=.]|\b([A-Z]\w*)Resolvers\b""")


@query
def _server_files(project: Project) -> tuple[str, ...]:
    naming = set(real_files(project, "typescript", *_PACKAGES))
    return tuple(file for file in real_files(project, "typescript", *_SERVERS) if file in naming) if naming else ()


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    if _server_files(project):
        for file in real_files(project, "typescript", *_type_names(project), *_annotations(project), "rootValue"):
            if not file.endswith(".d.ts") and _may_hold_map(project, file):
                yield from _resolvers_in(project, file)


@query
def _type_names(project: Project) -> frozenset[str]:
    schema = written_schema(project)
    return frozenset((*ROOTS, *schema.renamed_roots, *schema.fields))


def _annotations(project: Project) -> list[str]:
    """The types that GraphQL Code Generator makes for resolvers."""
    return [f"{name}Resolvers" for name in _type_names(project)]


@firewall_query
def _may_hold_map(project: Project, file: str) -> bool:
    text, names = project.files.text(file) or b"", _type_names(project)
    for key in _KEY.finditer(text):
        name = (key[1] or key[2]).decode().removesuffix("Resolvers")
        # An import or an annotation also ends in a comma, so only the root types count in shorthand.
        if name in names and (key[2] or key[0].endswith(b":") or name in ROOTS or b"esolver" in text):
            return True
    return b"rootValue" in text


@query
def _resolvers_in(project: Project, file: str) -> tuple[Fact, ...]:
    if any(one.module.startswith(_CLIENTS) for one in all_imports(project, file)):
        return ()
    schema, facts = written_schema(project), list[Fact]()
    wanted = {*_type_names(project), *_annotations(project), "rootValue"}
    units = (key for key, header in headers(project, file).items() if not wanted.isdisjoint(header.words.split()))
    for written, field, at in (one for unit in units for one in _candidates(project, Anchor(file, unit, 0))):
        run = project.inspector(at)
        value = value_at(run, at)
        for name, resolver, entry in [(field, value, at)] if field else _entries(run, value, at):
            for parent in [schema.usual_name(written)] if written else ROOTS:
                is_field = name in schema.fields.get(parent, ()) or (bool(written) and parent in ROOTS)
                if is_field and (handler := script_resolver(run, resolver, entry)):
                    method = MUTATION if parent not in ROOTS and schema.is_for_mutations(parent) else QUERY
                    facts += resolver_facts(parent, name, handler, entry, method=method)
    return tuple(facts)


def _candidates(project: Project, unit: Anchor) -> Iterator[tuple[str, str, Anchor]]:
    """A type, perhaps one of its fields, and the expression that may resolve it. A `rootValue` has no one type."""
    names = _type_names(project)
    for node in reversed(ir.walk(project.unit(unit.file, unit.unit))):
        if (
            type(node) is ir.Entry
            and type(node.key) is ir.Str
            and not isinstance(node.value, ir.Func | ir.Str | ir.Lit)
        ):
            if node.key.value in names or node.key.value == "rootValue":
                name = "" if node.key.value == "rootValue" else node.key.value
                yield name, "", Anchor(unit.file, unit.unit, node.value.n)
        elif type(node) is ir.Assign and node.value and (assigned := _assigned_field(node.target, names)):
            yield *assigned, Anchor(unit.file, unit.unit, node.value.n)
        elif type(node) is ir.Assign and node.type and node.value and node.declares != "type":
            declared, field = node.type, ""
            if type(declared) is ir.Index and ir.dotted(declared.obj) == "NonNullable":
                declared = declared.key
            match declared:
                case ir.Binary(op="[]", left=whole, right=ir.Str(value=field)):
                    declared = whole
            annotation = ir.dotted(declared.obj if type(declared) is ir.Index else declared).rpartition(".")[2]
            if annotation.endswith("Resolvers") and annotation.removesuffix("Resolvers") in names:
                yield annotation.removesuffix("Resolvers"), field, Anchor(unit.file, unit.unit, node.value.n)


def _assigned_field(target: ir.Node, types: frozenset[str]) -> tuple[str, str] | None:
    """The type and the field in `resolvers.Query.books = …`, or the type alone in `resolvers.Query = …`."""
    _, *members = ir.dotted(target).split(".")
    if members and members[-1] in types:
        return members[-1], ""
    return (members[-2], members[-1]) if len(members) > 1 and members[-2] in types else None


def _entries(run: Context, resolvers: Value, at: Anchor) -> Iterator[tuple[str, Value, Anchor]]:
    """Each with the expression under its key, where that is found."""
    for one in present(resolvers):
        if type(one) is Record:
            written = entry_anchors(run.project, one)
            yield from ((name, held, written.get(name, at)) for name, held in one.fields.items())
            yield from (entry for module in _spread_modules(run, one) for entry in _entries(run, module, at))
        elif type(one) is Module:
            scope = module_scope(run.project, one.file)
            yield from ((name, run.member(one, name), at) for name in (*scope.exports, *scope.reexports))
        elif type(one) is Instance:
            yield from ((name, method, at) for name, method in run.methods(one.cls, one))


def _spread_modules(run: Context, record: Record) -> list[Module]:
    """As in `{ ...queries }` after `import * as queries`."""
    made = record.identity.at if record.identity and record.rest else None
    node = run.project.node(made) if made else None
    spreads = (one for one in node.entries if type(one) is ir.Spread) if type(node) is ir.Fields else ()
    values = (value_at(run, Anchor(made.file, made.unit, one.value.n)) for one in spreads if made)
    return [one for one in values if type(one) is Module]


def script_resolver(run: Context, resolver: Value, entry: Anchor) -> Handler | None:
    """A function, or an object with `subscribe` or `resolve`. `entry` is the expression that gives it."""
    parts = [(resolver, entry)]
    if type(resolver) is Record:
        written = entry_anchors(run.project, resolver)
        parts = [(resolver.fields[key], written.get(key, entry)) for key in _RESOLVING if key in resolver.fields]
    functions = [(one, at) for value, at in parts for one in functions_of(run, value, at)]
    if not functions:
        return None
    name, at = written_name(run, *functions[0])
    if name in _RESOLVING and type(resolver) is Record and resolver.identity:  # it goes by its field
        name = (holder_name(run.project, resolver.identity.at) or (name, at))[0]
    return Handler(name, at, tuple(run.invocation(one, via=_SERVE) for one, _ in functions))


@library.function(_SERVE)
def serve(call: Call) -> Value:
    """The third argument is the server's context, where that was found."""
    run, resolver = call.run, call.argument(0)
    if type(resolver) is not Function:
        return RUNTIME
    context = _context(run.project, resolver.at.file) if len(run.node_of(resolver).params) > 2 else None
    return run.enter(run.bound(resolver), [RUNTIME, RUNTIME, context] if context else [], {}, RUNTIME)


def _context(project: Project, near: str) -> Value | None:
    files = sorted(_server_files(project), key=lambda file: -shared_depth(file, near))
    return next(filter(None, (_context_in(project, file) for file in files)), None)


@query
def _context_in(project: Project, file: str) -> Value | None:
    """What the options `context` and, before Apollo 4, `dataSources` make."""
    made: dict[str, Value] = {}
    for option in ("context", "dataSources"):
        for unit in (Anchor(file, one.unit, 0) for one in mentions(project, file, option)):
            for node in ir.walk(project.unit(file, unit.unit)):
                if type(node) is ir.Entry and type(node.key) is ir.Str and node.key.value == option:
                    run = project.inspector(unit)
                    value = value_at(run, Anchor(file, unit.unit, node.value.n))
                    value = run.call(value, rest=RUNTIME) if run.is_callable(value) else value
                    for one in present(value):
                        if isinstance(one, Record | Instance):
                            made.update(one.fields if option == "context" else {option: one})
    return Record(made, None, RUNTIME) if made else None
