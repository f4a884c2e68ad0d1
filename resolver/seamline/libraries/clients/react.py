"""React: hooks, context, and components whose props carry a path or a client."""

from __future__ import annotations

from seamline.domain.facts import Fact, Stored
from seamline.domain.frames import Mode
from seamline.domain.values import (
    INERT,
    RUNTIME,
    Class,
    External,
    Function,
    Handle,
    Identity,
    Instance,
    Record,
    Text,
    Unknown,
    Value,
    is_blank,
    is_path_text,
    join,
    options,
    present,
    unwrapped,
)
from seamline.rules.call import Call
from seamline.rules.library import CALLED, JSX, Library

library = Library("typescript")
library.alias("react", "globalThis.React", "preact/hooks", "preact/compat")
CONTEXT, SETTER = "react.Context", "react.Dispatch"
_PAGE_PROPS = frozenset({"href", "to", "src", "children", "as", "icon", "placeholder", "title", "label", "accept"})
_LIFECYCLE = ("componentDidMount", "render")


class Provided(Fact, frozen=True):
    context: Identity
    value: Value


@library.function("react.useCallback", "react.memo", "react.forwardRef", "react.useDeferredValue", "react.cache")
def unchanged(call: Call) -> Value:
    return call.argument(0)


@library.function("react.useMemo")
def use_memo(call: Call) -> Value:
    return call.run.call(call.argument(0))


@library.function("react.useState")
def use_state(call: Call) -> Value:
    """An initial id or flag says nothing of later ones; an initial path or client does."""
    initial = call.argument(0)
    initial = call.run.call(initial) if type(initial) is Function else initial
    kept = [one for one in options(initial) if carries_request(one)]
    setter = call.make(SETTER, INERT)
    kept += [fact.value for fact in call.run.recorded if type(fact) is Stored and fact.state == setter.identity]
    return call.run.seq((join([*kept, Unknown("a component's state")]), setter))


@library.method(SETTER, CALLED)
def set_state(call: Call) -> None:
    paths = [one for one in options(call.argument(0)) if type(one) is Text and carries_request(one)]
    if paths and call.handle.identity and call.run.mode is Mode.REQUESTS:
        call.run.emit(Stored(call.handle.identity, join(paths)))


@library.function("react.useRef")
def use_ref(call: Call) -> Value:
    kept = [one for one in options(call.argument(0)) if carries_request(one) or type(one) is Function]
    return call.run.record({"current": join([*kept, RUNTIME])})


@library.function("react.createContext")
def create_context(call: Call) -> Value:
    return call.make(CONTEXT, default=call.argument(0))


@library.function("react.useContext", "react.use")
def use_context(call: Call) -> Value | None:
    context = call.argument(0)
    if type(context) is not Handle or context.kind != CONTEXT or context.identity is None:
        return None
    word = context.identity.at.unit
    provided = [fact.value for fact in call.run.effects(Provided, word) if fact.context == context.identity]
    fallback = [one for one in present(context.fields.get("default")) if carries_request(one)]
    return join(provided or [*fallback, Unknown("a context's value")])


@library.function("react.createElement")
def create_element(call: Call) -> Value:
    _render(call, call.argument(0), call.run.merged(call.argument(1)))
    call.run.escape(*call.arguments[1:])
    return RUNTIME


@library.function(JSX)
def element(call: Call) -> None:
    """Entering every component would cost seven times as much."""
    run, (tag, props) = call.run, call.arguments
    assert type(props) is Record
    if run.mode is Mode.EFFECTS and "value" in props.fields:
        provider = run.call(tag)
        context = provider.receiver if type(provider) is External else provider
        if type(context) is Handle and context.kind == CONTEXT and context.identity:
            run.emit(Provided(context.identity, props.fields["value"]))
    elif run.mode is Mode.REQUESTS and _is_worth_entering(props):
        _render(call, run.call(tag), props)


def _is_worth_entering(props: Record) -> bool:
    given = (one for name, value in props.fields.items() if name not in _PAGE_PROPS for one in options(value))
    return any(map(carries_request, given))


def _render(call: Call, tag: Value, props: Record) -> None:
    run, component = call.run, unwrapped(tag)
    at = None if run.call_stack[-1:] == (call.at,) else call.at
    if component is not tag:  # a wrapper may add props of its own
        props = run.merged(props, RUNTIME)
    if type(component) is Function:
        run.call(component, (props,), at=at)
    elif type(component) is Class:
        instance = run.call(component, (props,), at=at)
        run.set_member(instance, "props", props)
        for name in _LIFECYCLE:
            if run.has_member(instance, name):
                run.call(run.member(instance, name), at=at)


def carries_request(value: Value) -> bool:
    """Whether this is the text of a path, or an object that may send one."""
    if type(value) is Text:
        return is_path_text(value)
    return isinstance(value, Instance | Handle) and value.identity is not None and not is_blank(value)
