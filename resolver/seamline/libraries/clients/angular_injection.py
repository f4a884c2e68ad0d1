"""Angular's injector: `inject`, `@Inject`, tokens and providers."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.values import (
    NOTHING,
    Class,
    External,
    Handle,
    Record,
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
from seamline.rules.clients import option
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import INJECTED, Library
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


@library.function(f"{CORE}.forwardRef")
def forward_ref(call: Call) -> Value:
    return call.run.call(call.argument(0))


@library.function(f"{CORE}.inject", f"{CORE}.Inject.{INJECTED}")
@library.method(INJECTOR, "get")
def inject(call: Call) -> Value | None:
    found = _provided(call, call.argument(0), 0)
    # A parameter's declared type still says something.
    return None if found is _INJECTED and call.name == INJECTED else found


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
    return run.instance_of(wanted, _INJECTED) if isinstance(wanted, Class | External) else _INJECTED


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
            found.append(provider)
    return found


def evaluated(call: Call, at: Anchor, node: ir.Node | None) -> Value:
    """An expression of another unit, such as a decorator's argument, which no root runs."""
    run = call.run
    with run.silently():
        value = run.evaluate(node, run.frame_at(at)) if node else NOTHING
    return value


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
