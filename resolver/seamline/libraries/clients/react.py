"""React: hooks, and components whose props carry a path or a client."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Stored
from seamline.domain.frames import Mode
from seamline.domain.texts import with_blanks_unknown
from seamline.domain.values import (
    INERT,
    RUNTIME,
    Function,
    Record,
    Text,
    Unknown,
    Value,
    join,
    literal,
    options,
    unwrapped,
)
from seamline.libraries.clients.react_context import provide_or_consume
from seamline.libraries.clients.react_parents import survey_of
from seamline.libraries.clients.react_props import is_given_path
from seamline.libraries.clients.react_rendering import carries_request, may_be_client, render, values_in_props
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.definitions import mentions_any
from seamline.rules.library import CALLED, JSX, Library
from seamline.source.words import PATH_TEXT
from seamline.syntax import ir
from seamline.syntax.search import find

library = Library("typescript")
library.alias("react", "globalThis.React", "preact/hooks", "preact/compat")
SETTER = "react.Dispatch"
_STATE = Unknown("a component's state")
_PAGE_PROPS = frozenset({"href", "to", "src", "children", "as", "icon", "placeholder", "title", "label", "accept"})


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
    kept = [with_blanks_unknown(one) for one in options(initial) if _is_worth_keeping(one)]
    setter = call.make(SETTER, INERT)
    kept += [fact.value for fact in call.run.recorded if type(fact) is Stored and fact.state == setter.identity]
    return call.run.seq((join([*kept, _later_state(call, initial)]), setter))


def _later_state(call: Call, initial: Value) -> Unknown:
    """State that starts as a word may have a type that lists the others, as in `useState<"open" | "closed">`."""
    held = initial.fields.values() if type(initial) is Record else (initial,)
    written = call.run.project.node(call.at) if any(map(literal, held)) else None
    declared, frame = written.types[0] if type(written) is ir.Call and written.types else None, call.run.frame
    return call.run.typed(_STATE, declared, frame) if frame else _STATE


@library.method(SETTER, CALLED)
def set_state(call: Call) -> None:
    """A context's provider may also store a client. One that can be called is given by a function."""
    run, given = call.run, call.argument(0)
    if run.mode is Mode.REQUESTS:
        kept: list[Value] = [one for one in options(given) if type(one) is Text and carries_request(one)]
    elif survey_of(run):
        is_thunk = type(given) is Function and not run.node_of(given).params
        values = options(run.call(given) if is_thunk else given)
        kept = [one for one in values if _is_worth_keeping(one)]
    else:
        return
    if kept and call.handle.identity:
        run.emit(Stored(call.handle.identity, join(kept)))


def _is_worth_keeping(value: Value) -> bool:
    """A path or a client, or a plain object that holds one."""
    return may_be_client(value) if type(value) is Record else carries_request(value)


@library.function("react.useRef")
def use_ref(call: Call) -> Value:
    kept = [one for one in options(call.argument(0)) if _is_worth_keeping(one) or type(one) is Function]
    run = call.run
    has_path = mentions_any(run.project, call.at.file, call.at.unit, (PATH_TEXT,))
    if run.mode is Mode.REQUESTS and has_path and (frame := run.frame):
        with run.silently():
            later = [run.evaluate(node, frame) for node in _assigned_to_ref(run.project, call.at)]
        kept += [one for value in later for one in options(value) if carries_request(one)]
    return run.record({"current": join([*kept, RUNTIME])})


@query
def _assigned_to_ref(project: Project, made: Anchor) -> tuple[ir.Node, ...]:
    """What callbacks put into a ref whose methods are given paths. It must name none of their own variables."""
    around = project.nodes_down_to(made)
    declared = next((one for one in reversed(around) if type(one) is ir.Assign), None)
    component = next((one for one in reversed(around) if type(one) is ir.Func), None)
    if declared is None or component is None:
        return ()
    current = f"{ir.dotted(declared.target)}.current"
    calls = (one for one in find(component, ir.Call) if ir.dotted(one.callee).startswith(f"{current}."))
    if not any(map(is_given_path, calls)):
        return ()
    nodes = ir.walk(component)[1:]
    inner = (node for one in nodes if type(one) is ir.Func for node in ir.walk(one))
    bindings = (one for one in inner if type(one) is ir.Param or (type(one) is ir.Assign and one.declares))
    local = {name.id for one in bindings for name in ir.bound_names(one.target)}
    values = (one.value for one in nodes if type(one) is ir.Assign and ir.dotted(one.target) == current)
    named = ((value, {one.id for one in ir.walk(value) if type(one) is ir.Name}) for value in values if value)
    return tuple(value for value, names in named if local.isdisjoint(names))


@library.function("react.createElement")
def create_element(call: Call) -> Value:
    props = call.run.merged(call.argument(1))
    provide_or_consume(call.run, call.argument(0), props, call.at)
    _render(call, call.argument(0), props)
    call.run.escape(*call.arguments[1:])
    return RUNTIME


@library.function(JSX)
def element(call: Call) -> None:
    """Entering every component would cost seven times as much."""
    run, (tag, props) = call.run, call.arguments
    assert type(props) is Record
    if run.mode is Mode.REQUESTS and _is_worth_entering(props):
        _render(call, run.call(tag), props)


def _is_worth_entering(props: Record) -> bool:
    return any(map(carries_request, values_in_props(props.fields, _PAGE_PROPS)))


def _render(call: Call, tag: Value, props: Record) -> None:
    run, component = call.run, unwrapped(tag)
    at = None if run.call_stack[-1:] == (call.at,) else call.at
    if component is not tag:  # a wrapper may add props of its own
        props = run.merged(props, RUNTIME)
    render(run, component, props, at)
