"""Vue's reactivity: refs, computed values and reactive objects."""

from __future__ import annotations

from collections.abc import Mapping

from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    TYPE_ARGUMENTS,
    Function,
    Handle,
    Origin,
    Record,
    Text,
    Unknown,
    Value,
    items,
    join,
    literal,
    options,
)
from seamline.libraries.clients.state import STATE, changing, quietly
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import Library

library = Library("typescript")
VUE, REF = "vue", "vue.Ref"
library.alias(VUE, "vue.default", "globalThis.Vue", "@vue/composition-api", "vue-demi", "@vue/reactivity")
library.alias(REF, "vue.ComputedRef", "vue.ShallowRef", "vue.WritableComputedRef")
GIVEN_PROPS = "<props>"  # what a parent passes: a field of the instance, or a variable of the script
_HELD, _GETTER = "<held>", "<getter>"


def ref_to(call: Call, value: Value) -> Handle:
    return call.make(REF, **{_HELD: value})


@library.method(VUE, "ref", "shallowRef")
def ref(call: Call) -> Value:
    return ref_to(call, changing(call.run, unref(call, call.argument(0))))


@library.method(VUE, "computed")
def computed(call: Call) -> Value:
    given = call.argument(0)
    return call.make(REF, **{_GETTER: option(call, given, "get") if type(given) is Record else given})


@library.attribute(REF, "value")
@library.method(REF, "toString")
def current(call: Call) -> Value:
    return unref(call, call.handle)


@library.method(REF, "value=")
def assign(call: Call) -> Value:
    """Callbacks run in no known order, so a new value joins the old ones."""
    run, held = call.run, call.handle.fields.get(_HELD)
    if held is not None and run.owns(call.handle):
        run.store(call.handle, _HELD, join((held, changing(run, call.argument(0)))))
    run.escape(call.argument(0))
    return NOTHING


def unref(call: Call, value: Value) -> Value:
    return join([_content(call, one) if type(one) is Handle and one.kind == REF else one for one in options(value)])


def _content(call: Call, box: Handle) -> Value:
    if _GETTER in box.fields:
        return quietly(call.run, box.fields[_GETTER])
    unknown = Unknown("the value of a ref known only by its type", Origin.PARAMETER)
    declared = items(box.fields.get(TYPE_ARGUMENTS))
    return box.fields.get(_HELD) or (call.run.instance_of(declared[0], unknown) if declared else unknown)


def to_value(call: Call, value: Value) -> Value:
    """A ref, a getter or a plain value."""
    return join([quietly(call.run, one) if type(one) is Function else unref(call, one) for one in options(value)])


@library.method(VUE, "unref", "toValue")
def unwrap(call: Call) -> Value:
    return (unref if call.name == "unref" else to_value)(call, call.argument(0))


@library.method(VUE, "reactive", "shallowReactive", "observable")
def reactive(call: Call) -> Value:
    return changing(call.run, unwrapped_fields(call, call.argument(0)))


def unwrapped_fields(call: Call, value: Value) -> Value:
    if type(value) is not Record:
        return value
    return call.run.record({name: unref(call, inner) for name, inner in value.fields.items()}, value.rest)


@library.method(VUE, "readonly", "shallowReadonly", "markRaw", "toRaw")
def unchanged(call: Call) -> Value:
    return call.argument(0)


@library.method(VUE, "toRefs")
def to_refs(call: Call) -> Value:
    source = call.run.merged(call.argument(0))
    refs: dict[str, Value] = {name: ref_to(call, unref(call, held)) for name, held in source.fields.items()}
    return call.run.record(refs, source.rest)


@library.method(VUE, "toRef")
def to_ref(call: Call) -> Value:
    if len(call.arguments) < 2:
        return ref_to(call, to_value(call, call.argument(0)))
    name = literal(call.argument(1))
    return ref_to(call, unref(call, call.run.member(call.argument(0), name)) if name else RUNTIME)


@library.function("globalThis.defineProps", f"{VUE}.defineProps")
def define_props(call: Call) -> Value | None:
    """A default is one of the things that a prop may be. Props that are declared by a type have none here."""
    declared = call.argument(0)
    if type(declared) is not Record:
        return given_props(call)
    given = {name: one.fields.get("default") for name, one in declared.fields.items() if type(one) is Record}
    return _props(call, given)


@library.function("globalThis.withDefaults", f"{VUE}.withDefaults")
def with_defaults(call: Call) -> Value:
    return _props(call, call.run.merged(call.argument(1)).fields)


def _props(call: Call, defaults: Mapping[str, Value | None]) -> Value:
    texts = {name: changing(call.run, one) for name, one in defaults.items() if type(one) is Text}
    given = given_props(call)
    return call.run.record(texts | (given.fields if given else {}), STATE)


@library.function("globalThis.$props")
def given_props(call: Call) -> Record | None:
    found = call.run.frame.scope.variables.get(GIVEN_PROPS) if call.run.frame else None
    return found if type(found) is Record else None
