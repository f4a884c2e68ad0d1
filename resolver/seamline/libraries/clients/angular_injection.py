"""Angular's injector: `inject`, `@Inject`, tokens and providers."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Class,
    External,
    Handle,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    items,
    join,
    literal,
    present,
)
from seamline.libraries.clients.state import quietly
from seamline.libraries.languages.object_literals import written_entries
from seamline.rules.call import Call
from seamline.rules.callers import EntryPoint, callers, names_held
from seamline.rules.clients import option
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import INJECTED, Library
from seamline.semantics.names import lookup
from seamline.semantics.program import headers
from seamline.semantics.script_modules import package_folder
from seamline.source.words import longest_word
from seamline.syntax import ir

library = Library("typescript")
CORE = "@angular/core"
TOKEN, INJECTOR = f"{CORE}.InjectionToken", f"{CORE}.Injector"
library.alias(INJECTOR, f"{CORE}.EnvironmentInjector")
library.alias("globalThis.document", f"{CORE}.DOCUMENT", "@angular/common.DOCUMENT")
_INJECTED = Unknown("an injected value whose provider was not found")
_MAX_HOPS = 5


@library.function(TOKEN)
def token(call: Call) -> Value:
    return call.make(TOKEN, factory=option(call, call.argument(1), "factory"))


@library.function(f"{CORE}.makeEnvironmentProviders")
def environment_providers(call: Call) -> Value:
    call.run.escape(call.argument(0))
    return call.argument(0)


@library.function(f"{CORE}.forwardRef")
def forward_ref(call: Call) -> Value:
    return call.run.call(call.argument(0))


@library.function(f"{CORE}.inject", f"{CORE}.Inject.{INJECTED}")
@library.method(INJECTOR, "get")
def inject(call: Call) -> Value | None:
    found = _provided(call, call.argument(0), 0)
    # A parameter's declared type still says something.
    return None if type(found) is Unknown and call.name == INJECTED else found


def _provided(call: Call, wanted: Value, hops: int) -> Value:
    run = call.run
    if wanted == External("globalThis.document"):
        return wanted
    # A service of the project's is replaced only here and there, so it stands for itself.
    info = run.info(wanted).node if type(wanted) is Class else None
    is_service = bool(info and info.decorators and "abstract" not in info.modifiers)
    is_service |= type(wanted) is External and not _word(wanted).isupper()  # a library's tokens are in capitals
    if not is_service and hops < _MAX_HOPS and (found := providers(call, wanted)):
        return join([_supplied(call, provider, hops + 1) for provider in found])
    if type(wanted) is Handle:
        return join([quietly(run, one) for one in present(wanted.fields.get("factory"))] or [_INJECTED])
    if type(wanted) is External:
        return run.instance_of(wanted, replace(_INJECTED, library=wanted.path))
    return run.instance_of(wanted, _INJECTED) if type(wanted) is Class else _INJECTED


def _supplied(call: Call, provider: Record, hops: int) -> Value:
    given = provider.fields
    if "useFactory" in given:
        arguments = [_provided(call, one, hops) for one in items(given.get("deps"))]
        return quietly(call.run, given["useFactory"], *arguments)
    if "useExisting" in given:
        return _provided(call, given["useExisting"], hops)
    return given.get("useValue") or call.run.instance_of(given.get("useClass", _INJECTED), _INJECTED)


def providers(call: Call, wanted: Value) -> list[Record]:
    """Each `{ provide: wanted, ... }` of the application that the call is in."""
    run, found = call.run, list[Record]()
    for at in nearest(call, _provider_literals(run.project, _word(wanted))):
        node = run.project.node(at)
        key = written_entries(node).get("provide")
        if key and _is_same(evaluated(call, at, key), wanted) and type(provider := evaluated(call, at, node)) is Record:
            made = (evaluated(call, one, run.project.node(one)) for one in nearest(call, _calls_for(run.project, at)))
            found += [one for value in made for one in _providers_in(value, wanted, _MAX_HOPS)] or [provider]
    return found


@query
def _calls_for(project: Project, provider: Anchor) -> tuple[Anchor, ...]:
    """The calls of the function that makes a provider of its parameters, as `forRoot(config)` does."""
    function = next((one for one in project.nodes_down_to(provider) if type(one) is ir.Func), None)
    if function is None or not function.params:
        return ()
    maker = EntryPoint(provider.file, provider.unit)
    names, member = names_held(project, maker), provider.unit.partition(".")[2]
    return tuple(
        Anchor(user.file, user.unit, node.n)
        for user in callers(project, EntryPoint(maker.file, maker.unit.partition(".")[0]), "")
        for node in ir.walk(project.unit(user.file, user.unit))
        if type(node) is ir.Call and (parts := ir.dotted(node.callee).partition("."))[2] == member
        if lookup(project, user.file, parts[0]) in names
    )


def _providers_in(value: Value, wanted: Value, depth: int) -> Iterator[Record]:
    """In a module with its providers, or in nested lists."""
    for one in present(value) if depth else ():
        if type(one) is Record and _is_same(one.fields.get("provide", NOTHING), wanted):
            yield one
        elif isinstance(one, Record | Seq):
            for inner in items(one.fields.get("providers") if type(one) is Record else one):
                yield from _providers_in(inner, wanted, depth - 1)


def evaluated(call: Call, at: Anchor, node: ir.Node | None) -> Value:
    """An expression of another unit, such as a decorator's argument, which no root runs."""
    run = call.run
    frame = run.frame_at(at)
    if parameters := _parameters_around(run.project, at):  # they hide the module's names
        scope = run.inner_scope(frame.scope)
        scope.variables.update(dict.fromkeys(parameters, RUNTIME))
        frame = run.frame_at(at, scope)
    with run.silently():
        value = run.evaluate(node, frame) if node else NOTHING
    return value


@query
def _parameters_around(project: Project, at: Anchor) -> tuple[str, ...]:
    functions = (one for one in project.nodes_down_to(at) if type(one) is ir.Func)
    return tuple(name.id for one in functions for param in one.params for name in ir.bound_names(param.target))


def nearest(call: Call, places: tuple[Anchor, ...]) -> list[Anchor]:
    """Those of the same project. A library that has none is served by the applications of its package."""
    project, file = call.run.project, call.run.entry.file
    source_folder = file.rpartition("/src/")[0] + "/src/"
    package = package_folder(project, file.rpartition("/")[0]) + "/"
    return [at for at in places if at.file.startswith(source_folder)] or [
        at for at in places if at.file.startswith(package)
    ]


def _word(wanted: Value) -> str:
    match wanted:
        case Class(at=at):
            return at.unit
        case Handle(identity=identity) if identity:
            return identity.at.unit
        case External(path=path):
            return path.rpartition(".")[2]
    return longest_word(literal(wanted) or "")


def _is_same(one: Value, other: Value) -> bool:
    if type(one) is Handle and type(other) is Handle:
        return one.identity == other.identity
    return literal(one) == literal(other) if type(one) is Text else one == other


@query
def _provider_literals(project: Project, word: str) -> tuple[Anchor, ...]:
    providing = set(project.files.with_word("typescript", "provide"))
    return tuple(
        Anchor(file, key, node.n)
        for file in real_files(project, "typescript", word)
        if file in providing
        for key in headers(project, file)
        for node in ir.walk(project.unit(file, key))
        if "provide" in written_entries(node)
    )
