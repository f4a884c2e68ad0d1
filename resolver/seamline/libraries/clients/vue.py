"""Vue components: the `this` of the options API, and the scope of a template."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from seamline.base.memo import query
from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.domain.values import (
    RUNTIME,
    Class,
    External,
    Function,
    Handle,
    Instance,
    Origin,
    Record,
    Seq,
    Unknown,
    Value,
    is_placeholder,
    items,
    join,
    literals,
    present,
    text,
    unwrapped,
)
from seamline.libraries.clients.state import STATE, changing, for_own_paths, quietly
from seamline.libraries.clients.vue_plugins import GLOBALS, Provided, injected, on_prototype
from seamline.libraries.clients.vue_refs import GIVEN_PROPS, VUE, unref
from seamline.libraries.clients.vue_setup import set_up_with
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.context import Project
from seamline.rules.library import ROOT, Library
from seamline.semantics.users import mentions
from seamline.syntax import ir
from seamline.syntax.lowering import looks_like_path
from seamline.syntax.search import find

library = Library("typescript")
library.alias(VUE, "vue-property-decorator.Vue", "vue-class-component.Vue", "nuxt-property-decorator.Vue")
COMPONENT = "vue.ComponentPublicInstance"
_OPTIONS, IS_STORE = "<options>", "<store>"
_GROUPS = ("methods", "computed", "watch")
_GIVEN_THE_CONTEXT = ("asyncData", "fetch", "middleware", "validate")  # Nuxt's own hooks
_LIFECYCLE = ("data", "created", "mounted")
_MAX_MIXINS = 12


class GlobalMixin(Fact, frozen=True):
    options: Record


class Root(Fact, frozen=True):
    """The options of an application's root component."""

    options: Record


class OnStores(Fact, frozen=True):
    """A plugin of Pinia's gives every store this member."""

    name: str
    value: Value


def instance(call: Call, options: Value) -> Handle:
    """An object whose members are those of these options, each evaluated when it is read."""
    parts = list(islice((part for one in present(options) for part in _with_mixins(one, 0)), _MAX_MIXINS))
    return call.run.new_handle(COMPONENT, {_OPTIONS: call.run.seq(parts)})


def _with_mixins(options: Value, depth: int) -> Iterator[Record]:
    """Strongest first: the options themselves, their mixins from the last, and what they extend."""
    if type(options) is Record and depth < _MAX_MIXINS:
        yield options
        for one in (*reversed(items(options.fields.get("mixins"))), *present(options.fields.get("extends"))):
            yield from _with_mixins(one, depth + 1)


@library.function(VUE)
@library.method(VUE, "defineComponent", "extend", "mixin", "createApp")
def define(call: Call) -> Value | None:
    options = call.argument(0)
    if type(options) is Record:
        adopt(call, options)
        is_root = call.name == "createApp" or (
            call.path == VUE and not options.fields.keys().isdisjoint(("el", "render"))
        )
        call.run.emit(*[Root(options)] * is_root)
    return options if call.name in ("defineComponent", "extend") else None


@library.function(ROOT)
def plain_options(call: Call) -> None:
    """Components and mixins need no call to define them."""
    options = call.argument(0)
    if type(options) is Record:
        has_group = any(type(options.fields.get(name)) is Record for name in _GROUPS)
        has_hook = sum(type(options.fields.get(name)) is Function for name in _LIFECYCLE) > 1
        if has_group or has_hook or (call.at.file.endswith(".vue") and call.at.unit == "default"):
            adopt(call, options)


def adopt(call: Call, options: Record) -> None:
    """Each function gets an instance of its own, since they run in no known order."""
    run = call.run
    if not run.is_recording:
        return
    for name, function in _functions(options):
        this = instance(call, options)
        takes_this = name in _GIVEN_THE_CONTEXT and function is options.fields.get(name)
        run.expect(function, this, *([instance(call, RUNTIME)] if takes_this else []))
    if run.mode is Mode.REQUESTS and not run.call_stack[1:] and _gives_paths_to_mixins(call, options):
        for part in items(instance(call, options).fields[_OPTIONS])[1:]:
            for _, function in _functions(part) if type(part) is Record else ():
                with for_own_paths(run), run.called_through(()):
                    run.call(_bound(call, function, instance(call, options)), at=run.entry, rest=RUNTIME)
    if run.mode is Mode.EFFECTS and call.name == "mixin":
        run.emit(GlobalMixin(options))
    if run.mode is Mode.EFFECTS and "provide" in options.fields:
        for key, value in _result(call, instance(call, options), options, "provide").fields.items():
            run.emit(Provided(key, value))


def _gives_paths_to_mixins(call: Call, options: Record) -> bool:
    """A page may only name its URLs in `data` or `computed`, and leave the requests to what it mixes in."""
    if "mixins" not in options.fields and "extends" not in options.fields:
        return False
    computed = options.fields.get("computed")
    naming = (options.fields.get("data"), *(computed.fields.values() if type(computed) is Record else ()))
    nodes = (node for one in naming if type(one) is Function for node in ir.walk(call.run.node_of(one)))
    return any(type(node) is ir.Str and looks_like_path(node.value) for node in nodes)


def run_with_props(call: Call, options: Record, props: Record) -> Handle:
    """Run all of a component's functions on one instance, as a parent that passes these props would."""
    this = instance(call, options)
    this.fields[GIVEN_PROPS] = props
    for part in items(this.fields[_OPTIONS]):
        for name, function in _functions(part) if type(part) is Record else ():
            call.run.call(_bound(call, function, this), (props,) if name == "setup" else (), rest=RUNTIME)
    return this


def _functions(options: Record) -> Iterator[tuple[str, Function]]:
    groups = [group for name in _GROUPS if type(group := options.fields.get(name)) is Record]
    for group in (options, *groups):
        for name, member in group.fields.items():
            # A computed value may be `{ get, set }`, and a watcher `{ handler }`.
            inner = member.fields.values() if type(member) is Record and group is not options else (member,)
            yield from ((name, one) for one in map(unwrapped, inner) if type(one) is Function)


def _bound(call: Call, function: Value, this: Value) -> Value:
    plain = unwrapped(function)
    if type(plain) is Function and "arrow" not in call.run.node_of(plain).modifiers:
        return replace(plain, this=this)
    return function


def _result(call: Call, this: Handle, options: Record, name: str) -> Record:
    """What `data`, `setup` or `provide` gives."""
    run, given = call.run, options.fields.get(name)
    if given is None:
        return run.record({})
    parts = items(this.fields[_OPTIONS])
    place = parts.index(options) if options in parts else id(options)  # a global mixin is not among them
    key = f"<{name} {place}>"
    if type(known := this.fields.get(key)) is Record:
        return known
    if type(given) is Function:
        props = present(this.fields.get(GIVEN_PROPS)) if name == "setup" else ()
        given = quietly(run, _bound(call, given, this), *props)
    result = run.merged(given)
    if run.owns(this):
        this.fields[key] = result
    return result


@library.attribute(COMPONENT, "*")
def member(call: Call) -> Value:
    return _member(call, call.handle, call.name) or Unknown(f"the component's `{call.name}`")


def _member(call: Call, this: Handle, name: str) -> Value | None:
    for options in items(this.fields.get(_OPTIONS)):
        if type(options) is Record and (found := _declared(call, this, options, name)):
            return found
    if name in ("$data", "$props"):
        return this
    if name == "$root":
        facts = set_up_with(call.run, "createApp", "el", "$mount")
        roots = [fact.options for fact in facts if type(fact) is Root]
        return instance(call, roots[0] if len(set(map(id, roots))) == 1 else RUNTIME)
    if any(type(one) is Record and IS_STORE in one.fields for one in items(this.fields.get(_OPTIONS))):
        added = [fact.value for fact in set_up_with(call.run, "use") if type(fact) is OnStores and fact.name == name]
        if added:
            return join([_bound(call, one, this) for one in added])
    if name in ("_vm", "$nuxt", "$parent", "app", "context", "nuxtApp"):
        return instance(call, RUNTIME)
    if name.startswith("$") or name in ("axios", "store"):
        found = call.run.external_member(GLOBALS, "$store" if name == "store" else name, None, call.at)
        if type(found) is not External or not found.path.startswith(GLOBALS):
            return found
    stored = _stored(call, this, name) or on_prototype(call, name)
    return join(stored) if stored else _from_global_mixin(call, this, name)


def _from_global_mixin(call: Call, this: Handle, name: str) -> Value | None:
    mixins = _global_mixins(call.run.project) if call.run.mode is Mode.REQUESTS else ()
    parts = (one for mixin in reversed(mixins) for one in _with_mixins(mixin, 0))
    return next(filter(None, (_declared(call, this, one, name) for one in parts)), None)


@query
def _global_mixins(project: Project) -> list[Record]:
    files = project.files.with_word("typescript", "mixin", tests=False)
    calling = (file for file in files if b".mixin(" in (project.files.text(file) or b""))
    units = (unit for file in calling for unit in mentions(project, file, "mixin"))
    return [fact.options for unit in units for fact in project.effects_of(unit).of(GlobalMixin)]


def _declared(call: Call, this: Handle, options: Record, name: str) -> Value | None:
    run = call.run

    def entry(group: str) -> Value | None:
        found = options.fields.get(group)
        return found.fields.get(name) if type(found) is Record else None

    if method := entry("methods"):
        return _bound(call, method, this)
    if getter := entry("computed"):
        getter = getter.fields.get("get", RUNTIME) if type(getter) is Record else getter
        return quietly(run, _bound(call, getter, this), this)
    if (prop := entry("props")) or name in literals(options.fields.get("props")):
        if type(given := this.fields.get(GIVEN_PROPS)) is Record and name in given.fields:
            return given.fields[name]
        default = prop.fields.get("default", STATE) if type(prop) is Record else STATE
        passed = Unknown(f"the prop `{name}`", Origin.PARAMETER)
        return passed if type(default) is Function else join((changing(run, default), passed))
    if (source := entry("inject")) or name in literals(options.fields.get("inject")):
        if type(source) is not Record:
            return injected(call, source or text(name))
        default = option(call, source, "default")
        default = quietly(run, default) if type(default) is Function else default
        return injected(call, option(call, source, "from", text(name)), default)
    if initial := _result(call, this, options, "data").fields.get(name):
        return join([changing(run, initial), *(_stored(call, this, name) if is_placeholder(initial) else ())])
    returned = _result(call, this, options, "setup").fields.get(name)
    return returned and unref(call, returned)


def _stored(call: Call, this: Handle, name: str) -> list[Value]:
    """What the component's hooks and methods assign to a member."""
    run, found, key = call.run, list[Value](), f"<stored {name}>"
    if type(known := this.fields.get(key)) is Seq:
        return known.items
    for options in items(this.fields.get(_OPTIONS)) if this.state is None else ():
        for _, function in _functions(options) if type(options) is Record else ():
            if any(ir.dotted(node.target) == f"this.{name}" for node in find(run.node_of(function), ir.Assign)):
                scratch = run.new_handle(COMPONENT, dict(this.fields), "scratch")
                quietly(run, _bound(call, function, scratch))
                found.append(changing(run, scratch.fields.get(name, STATE)))
    if run.owns(this) and this.state is None:
        this.fields[key] = run.seq(found)
    return found


@library.attribute(VUE, "*")
def inherited(call: Call) -> Value | None:
    """A class component's `this.$http`."""
    is_global = type(call.this) is Instance and call.name.startswith("$")
    return _member(call, instance(call, RUNTIME), call.name) if is_global else None


@library.method(VUE, "getCurrentInstance")
def current_instance(call: Call) -> Value:
    this = instance(call, RUNTIME)
    return call.run.record({"proxy": this, "appContext": External(VUE)}, RUNTIME)


@library.function("globalThis.<template>")
def template(call: Call) -> Value:
    run, (component, render) = call.run, call.arguments
    assert type(render) is Function
    if type(component) is Class:
        return run.call(replace(render, this=run.instance_of(component)))
    this = component if type(component) is Handle and component.kind == COMPONENT else instance(call, component)
    has_options = bool(items(this.fields[_OPTIONS]))
    names = {node.id for node in ir.walk(run.node_of(render)) if type(node) is ir.Name}
    for name in sorted(names) if call.at.file.endswith(".vue") else ():
        if (has_options or name.startswith("$")) and (found := _member(call, this, name)):
            this.fields[name] = found
    return run.call(replace(render, this=this))
