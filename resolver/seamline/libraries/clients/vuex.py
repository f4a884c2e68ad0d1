"""Vuex: modules, their actions and getters by namespace, and their initial state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import recursive_query
from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Function,
    Handle,
    Module,
    Piece,
    Record,
    Text,
    Unknown,
    Value,
    join,
    literal,
    literals,
    present,
    text,
)
from seamline.libraries.clients import vue
from seamline.libraries.clients.nuxt_project import nuxt_home, script_at
from seamline.libraries.clients.state import changing, mapped_names, quietly
from seamline.libraries.clients.vue_plugins import GLOBALS
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.library import CALLED, ROOT, Library
from seamline.rules.writers import units_mentioning
from seamline.semantics.script_modules import dependencies
from seamline.source.paths import folder_of

library = Library("typescript", dispatch_words=("dispatch", "mapActions"))
STORE, DISPATCHER, HELPERS = "vuex.Store", "vuex.<dispatcher>", "vuex.NamespacedHelpers"
library.alias("vuex", "vuex.default", "globalThis.Vuex")
GETTERS = "vuex.<getters>"
_MAX_NESTING = 5


class Created(Fact, frozen=True):
    options: Value


@library.function(STORE, "vuex.createStore")
def create_store(call: Call) -> Value:
    options = call.argument(0)
    call.run.emit(Created(options))
    for namespace, module in _modules(call.run, options):
        _adopt(call, call.run.member(module, "actions"), namespace)
    return _store(call)


@library.method(STORE, "registerModule")
def register_module(call: Call) -> Value:
    module = call.argument(1)
    for name in reversed(literals(call.argument(0))):
        module = call.run.record({"modules": call.run.record({name: module})})
    call.run.emit(Created(module))
    return NOTHING


@library.function(ROOT)
def module_file(call: Call) -> None:
    """A module that is written apart from its store, or a function that adds one to it."""
    project, file, value = call.run.project, call.at.file, call.argument(0)
    if type(value) is Function and call.run.mentions(value, "registerModule"):
        _installer(call, value)
    if type(value) is not Record or "/store" not in "/" + project.files.relative(file):
        return
    if nuxt_home(project, file) or "vuex" in dependencies(project, folder_of(file)):
        is_actions = call.at.unit == "actions" or file.rpartition(".")[0].endswith("/actions")
        _adopt(call, value if is_actions else value.fields.get("actions", NOTHING), None)


def _installer(call: Call, function: Function) -> None:
    """A function that registers modules is handed the store, or something that has it. Nuxt's own are known."""
    if call.run.mode is Mode.EFFECTS and not nuxt_home(call.run.project, call.at.file):
        given = _store(call)
        given.fields["store"] = given.fields["$store"] = _store(call)
        call.run.expect(function, None, given)


def _adopt(call: Call, actions: Value, namespace: str | None) -> None:
    for action in actions.fields.values() if type(actions) is Record else ():
        call.run.expect(action, vue.instance(call, RUNTIME), _store(call, namespace))


def _store(call: Call, namespace: str | None = "") -> Handle:
    """Also an action's context. With no namespace, it is of a module whose place in the store is not known."""
    return call.run.new_handle(STORE, {}, (namespace,))


@library.function("vuex.useStore", "nuxt.useStore")
def the_store(call: Call) -> Value:
    return _store(call)


@library.attribute(GLOBALS, "$store")
def global_store(call: Call) -> Value:
    return _store(call)


def _modules(run: Context, module: Value, namespace: str = "", depth: int = 0) -> Iterator[tuple[str, Value]]:
    if not isinstance(module, Record | Module) or depth > _MAX_NESTING:
        return
    yield namespace, module
    for name, child in run.merged(run.member(module, "modules")).fields.items():
        is_namespaced = run.decide(run.member(child, "namespaced"))[0]
        yield from _modules(run, child, f"{namespace}{name}/" if is_namespaced else namespace, depth + 1)


def _registered_modules(call: Call) -> list[tuple[str, Value]]:
    """By any unit, and by this run. The runs that find the first cannot ask for them."""
    others = _workspace_modules(call.run.project) if call.run.mode is not Mode.EFFECTS else ()
    return [*others, *_modules_in(call.run, call.run.recorded)]


@recursive_query(())
def _workspace_modules(project: Project) -> tuple[tuple[str, Value], ...]:
    words = ("Vuex", "createStore", "registerModule")
    units = dict.fromkeys(unit for word in words for unit in units_mentioning(project, "typescript", word))
    logs = ((project.inspector(Anchor(one.file, one.unit, 0)), project.effects_of(one).facts) for one in units)
    return tuple(dict.fromkeys(found for run, facts in logs for found in _modules_in(run, facts)))


def _modules_in(run: Context, facts: Iterable[Fact]) -> list[tuple[str, Value]]:
    return [found for fact in facts if type(fact) is Created for found in _modules(run, fact.options)]


def _all_modules(call: Call, wanted: str) -> Iterator[tuple[str, Value]]:
    """Those of this namespace. Nuxt makes one of each file under `store`."""
    run = call.run
    yield from (found for found in _registered_modules(call) if found[0] == wanted)
    home = nuxt_home(run.project, call.at.file)
    for stem in (f"{home}/store/{wanted}".rstrip("/"), f"{home}/store/{wanted}index") if home else ():
        if file := script_at(run.project, stem):
            yield wanted, Module(file)
        if file := script_at(run.project, stem + "/actions"):
            yield wanted, run.record({"actions": run.module_member(file, "", "default")})


@library.method(STORE, "dispatch")
def dispatch(call: Call) -> Value:
    (namespace,), first = call.handle.state or ("",), call.argument(0)
    if type(first) is Record:
        return _dispatch(call, namespace, first.fields.get("type", RUNTIME), first)
    is_absolute = call.run.decide(call.run.member(call.argument(2), "root"))[0]
    return _dispatch(call, "" if is_absolute else namespace, first, call.argument(1))


def _dispatch(call: Call, namespace: str | None, kind: Value, payload: Value) -> Value:
    run, results = call.run, list[Value]()
    if run.mode is Mode.REQUESTS and not run.is_recording:  # a getter or an interceptor, which is run for its value
        return Unknown("the result of an action")
    for written in literals(kind) or _under_unknown_prefix(call, kind) if namespace is not None else ():
        folder, slash, name = f"{namespace}{written}".rpartition("/")
        for inner, module in _all_modules(call, folder + slash):
            for action in present(run.member(run.member(module, "actions"), name)):
                if type(action) is Function:
                    bound = Function(action.at, action.scope, vue.instance(call, RUNTIME), action.owner, action.node)
                    results.append(run.call(bound, (_store(call, inner), payload)))
    run.escape(payload)
    return join(results or [RUNTIME])


def _under_unknown_prefix(call: Call, kind: Value) -> list[str]:
    """`prefix + "shelf/load"` names an action, if every module whose namespace ends so has the same actions."""
    last = kind.parts[-1] if type(kind) is Text and kind.parts else None
    folder, slash, name = last.text.lstrip("/").rpartition("/") if type(last) is Piece else ("", "", "")
    found = [one for one in _registered_modules(call) if f"/{one[0]}".endswith(f"/{folder}/")] if slash else []
    actions = {getattr(call.run.member(call.run.member(module, "actions"), name), "at", None) for _, module in found}
    return [found[0][0] + name] if len(actions) == 1 else []


@library.attribute(STORE, "state", "rootState")
def state(call: Call) -> Value:
    (namespace,) = ("",) if call.name == "rootState" else call.handle.state or ("",)
    modules = _all_modules(call, namespace) if namespace is not None else iter(())
    return next((_state_of(call, module) for _, module in modules), RUNTIME)


def _state_of(call: Call, module: Value) -> Value:
    run, given = call.run, call.run.member(module, "state")
    return changing(run, quietly(run, given) if type(given) is Function else given)


@library.attribute(STORE, "getters", "rootGetters")
def getters(call: Call) -> Value:
    return call.make(GETTERS, ("",) if call.name == "rootGetters" else call.handle.state or ("",))


@library.attribute(GETTERS, "*")
@library.method(GETTERS, "[]")
def getter(call: Call) -> Value:
    (namespace,), written = call.handle.state, literal(call.argument(0)) if call.arguments else call.name
    if namespace is None or written is None:
        return RUNTIME
    folder, slash, name = f"{namespace}{written}".rpartition("/")
    found = [
        quietly(call.run, function, _state_of(call, module), call.make(GETTERS, (inner,)))
        for inner, module in _all_modules(call, folder + slash)
        for function in present(call.run.member(call.run.member(module, "getters"), name))
        if type(function) is Function
    ]
    return join(found or [RUNTIME])


@library.function("vuex.createNamespacedHelpers")
def namespaced_helpers(call: Call) -> Value:
    return call.make(HELPERS, literal(call.argument(0)))


@library.method(("vuex", HELPERS), "mapActions", "mapGetters", "mapState")
def map_by_name(call: Call) -> Value:
    folder = literal(call.argument(0)) if len(call.arguments) > 1 else ""
    folder = call.handle.state if call.handle.kind == HELPERS else folder
    namespace = folder and folder.rstrip("/") + "/"
    names = mapped_names(call.arguments[-1]) if call.arguments else {}
    return call.run.record({own: call.make(DISPATCHER, (namespace, name, call.name)) for own, name in names.items()})


@library.method(DISPATCHER, CALLED)
def mapped_by_name(call: Call) -> Value:
    namespace, name, helper = call.handle.state
    if helper == "mapState":
        return call.run.member(call.run.member(_store(call, namespace), "state"), name)
    if helper == "mapGetters":
        return call.run.index(call.make(GETTERS, (namespace,)), text(name))
    return _dispatch(call, namespace, text(name), call.argument(0) if call.arguments else call.rest or NOTHING)
