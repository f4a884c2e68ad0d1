"""Functions that a page calls on its server: by React's `"use server"`, and those of SvelteKit and TanStack Start."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import firewall_query, query
from seamline.domain.facts import Application, Endpoint, Fact, Handler
from seamline.domain.operations import ACTION, BY_NAME, NamedCall, operation_path
from seamline.domain.values import Function, Identity, Value
from seamline.libraries.rpc.contexts import Chain, chain_of
from seamline.libraries.rpc.tanstack_start import function_files, function_units
from seamline.libraries.rpc.wrappers import functions_of
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import files_with_all, name_of, real_files
from seamline.rules.library import Library
from seamline.rules.slices import local_binders, value_at
from seamline.semantics.names import lookup, member_of, module_scope
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared, ModuleSymbol, Symbol
from seamline.source.words import MARKUP, longest_word
from seamline.syntax import ir

library = Library("typescript")
_DIRECTIVE = "use server"
_OPENS_WITH_DIRECTIVE = re.compile(
    rb"""(?:\s|//[^\n]*+|(?>/\*.*?\*/)|["']use \w+["'];?)*?["']use server["']""", re.DOTALL
)
_REMOTE_FILE = re.compile(r"\.remote\.[jt]s$")
_CLIENT = "next-safe-action.createSafeActionClient"


# next-safe-action. Its `action` has no rule: the result then stands for the function that it is given.


@library.function(_CLIENT)
def safe_action_client(call: Call) -> Value:
    return call.make(_CLIENT, Chain())


@library.method(_CLIENT, "use", "useValidated")
def use(call: Call) -> Value:
    return call.make(_CLIENT, chain_of(call.receiver).followed_by(call.run, call.argument(0), call.at))


@library.method(_CLIENT, "metadata", "schema", "inputSchema", "outputSchema", "bindArgsSchemas")
def describe(call: Call) -> Value:
    return call.receiver


# The actions


@firewall_query
def _directives(project: Project, file: str) -> tuple[bool, bool]:
    """Whether all that the file exports is an action, and whether the directive is anywhere in it."""
    text = project.files.text(file) or b""
    is_present = _DIRECTIVE.encode() in text
    return is_present and bool(_OPENS_WITH_DIRECTIVE.match(text)), is_present


def _is_server_module(project: Project, file: str) -> bool:
    return _directives(project, file)[0] or (bool(_REMOTE_FILE.search(file)) and file in _remote_files(project))


@query
def _remote_files(project: Project) -> tuple[str, ...]:
    return tuple(file for file in real_files(project, "typescript", "$app") if _REMOTE_FILE.search(file))


@query
def _action_files(project: Project) -> tuple[str, ...]:
    worded = files_with_all(project, "typescript", "server", "use")
    marked = (file for file in worded if _directives(project, file)[1])
    return tuple(dict.fromkeys((*marked, *_remote_files(project), *function_files(project))))


@query
def _exported_actions(project: Project, file: str) -> dict[Declared, Anchor]:
    """Each with its definition. Pages are sometimes given the directive too, and their components are left out."""
    scope, actions = module_scope(project, file), dict[Declared, Anchor]()
    names = set(scope.exports.values()) if _is_server_module(project, file) else set()
    built = function_units(project, file) if file in function_files(project) else frozenset()
    for name, units in scope.units.items():
        node = project.unit(file, units[-1])
        function = node.value if type(node) is ir.Assign else node
        is_value = type(node) is ir.Func or (type(node) is ir.Assign and node.declares != "type")
        is_exported = name in names and not headers(project, file)[units[-1]].mentions(MARKUP)
        if is_value and name in scope.bound and (is_exported or _has_directive(function) or units[-1] in built):
            actions[Declared(file, name)] = Anchor(file, units[-1], 0)
    return actions


def _has_directive(node: ir.Node | None) -> bool:
    return type(node) is ir.Func and any(type(one) is ir.Str and one.value == _DIRECTIVE for one in node.body[:1])


@query
def _inline_actions(project: Project, file: str) -> tuple[Anchor, ...]:
    """The functions inside components that open with the directive."""
    outer = set(_exported_actions(project, file).values())
    units = (key for key in headers(project, file) if Anchor(file, key, 0) not in outer)
    return tuple(
        Anchor(file, key, node.n) for key in units for node in ir.walk(project.unit(file, key)) if _has_directive(node)
    )


@query
def _endpoints(project: Project, file: str) -> tuple[Fact, ...]:
    facts: list[Fact] = []
    for symbol, at in _exported_actions(project, file).items():
        facts += _served(project, at, *_handler(project, symbol, at))
    for at in _inline_actions(project, file):
        run, function = project.inspector(at), Function(at)
        facts += _served(project, at, Handler(*name_of(run, function), (run.invocation(function),)), Chain())
    return tuple(facts)


def _served(project: Project, at: Anchor, handler: Handler, chain: Chain) -> Iterator[Fact]:
    """Each action is a server of its own, as only an import can reach it, and many share a name."""
    path = operation_path("action", handler.name)
    yield Application(Identity(at), BY_NAME)
    yield chain.guarding(project.inspector(at), Endpoint(Identity(at), (ACTION,), path, handler, at))


def _handler(project: Project, symbol: Declared, at: Anchor) -> tuple[Handler, Chain]:
    """It goes by its exported name, whatever wraps its function."""
    run, node = project.inspector(at), project.unit(at.file, at.unit)
    written = node.target if type(node) is ir.Assign else node.name if type(node) is ir.Func else None
    chain, made = Chain(), node.value if type(node) is ir.Assign else None
    if type(made) is ir.Call and type(made.callee) is ir.Member:
        chain = chain_of(value_at(run, Anchor(at.file, at.unit, made.callee.obj.n)))
    functions = functions_of(run, project.name_value(symbol), Anchor(at.file, at.unit, (made or node).n))
    runs = tuple(chain.serving(run, one) if chain.middleware else run.invocation(one) for one in functions)
    return Handler(symbol.name, Anchor(at.file, at.unit, (written or node).n), runs), chain


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    return (fact for file in _action_files(project) for fact in _endpoints(project, file))


# Their calls


@query
def _action_names(project: Project, file: str) -> frozenset[str]:
    """The names under which it exports actions. A default export is imported by the name of its module."""
    actions, scope = _exported_actions(project, file), module_scope(project, file)
    names = {name for name, local in scope.exports.items() if Declared(file, local) in actions}
    stem = file.removesuffix("/index." + file.rpartition(".")[2]).rpartition("/")[2].partition(".")[0]
    return frozenset(longest_word(stem) if name == "default" else name for name in names)


def _calling_files(project: Project) -> Iterator[str]:
    for file in _action_files(project):
        yield file
        yield from (
            user for name in _action_names(project, file) for user in project.files.with_word("typescript", name)
        )


def _calls(project: Project, file: str) -> Iterator[NamedCall]:
    """In a module of actions, a call of another is a plain call on the server, unless a component makes it."""
    if not _action_files(project):
        return
    scope = module_scope(project, file)
    imported = {name: lookup(project, file, name) for name in (*scope.imports, *scope.bound)}
    visible = {name: symbol for name, symbol in imported.items() if symbol and _may_hold_action(project, symbol)}
    for key, header in headers(project, file).items():
        is_client = header.mentions(MARKUP) or not _is_server_module(project, file)
        if header.kind != "imports" and is_client and any(map(header.mentions, visible)):
            yield from _references(project, Anchor(file, key, 0), visible)
    for action in _inline_actions(project, file) if file in _action_files(project) else ():
        yield from _inline_references(project, action)


def _definition(project: Project, symbol: Symbol | None) -> Anchor | None:
    if type(symbol) is not Declared or symbol.file not in _action_files(project):
        return None
    return _exported_actions(project, symbol.file).get(symbol)


def _may_hold_action(project: Project, symbol: Symbol) -> bool:
    return type(symbol) is ModuleSymbol or _definition(project, symbol) is not None


def _references(project: Project, unit: Anchor, visible: dict[str, Symbol]) -> Iterator[NamedCall]:
    for node in ir.walk(project.unit(unit.file, unit.unit)):
        name = node.obj if type(node) is ir.Member else node
        symbol = visible.get(name.id) if type(name) is ir.Name else None
        if type(node) is ir.Member:
            symbol = member_of(project, symbol, node.name) if type(symbol) is ModuleSymbol else None
        if type(symbol) is Declared and (definition := _definition(project, symbol)):
            at = Anchor(unit.file, unit.unit, node.n)
            path = project.nodes_down_to(at)
            if _is_use(path) and ir.dotted(name) not in local_binders(path):
                yield NamedCall("action", ACTION, symbol.name, at, at, Identity(definition))


def _inline_references(project: Project, action: Anchor) -> Iterator[NamedCall]:
    """Its name in the component that declares it; one with no name is handed over where it stands."""
    name, written = name_of(project.inspector(action), Function(action))
    holder = project.nodes_down_to(action)[-2:][0]
    if type(holder) is ir.Keyword:
        at = Anchor(action.file, action.unit, holder.n)
        start = project.span(at)[0]
        extent = Anchor.of_span(at.file, start, start + len(holder.name))
        yield NamedCall("action", ACTION, name, extent, extent, Identity(action))
    for node in ir.walk(project.unit(action.file, action.unit)):
        if type(node) is ir.Name and node.id == name and node.n != written.node:
            at = Anchor(action.file, action.unit, node.n)
            path = project.nodes_down_to(at)
            if _is_use(path) and local_binders(path).get(name) in (holder, project.node(action)):
                yield NamedCall("action", ACTION, name, at, at, Identity(action))


def _is_use(path: list[ir.Node]) -> bool:
    """Not where the name is declared, and not in a type."""
    parent, node = path[-2:][0], path[-1]
    declared = parent.name if type(parent) is ir.Func else parent.target if type(parent) is ir.Assign else None
    return node is not declared and not (type(parent) is ir.Unary and parent.op == "typeof")


library.named_calls(_calling_files, _calls)
