"""Redux: the actions that a project's own middleware turns into requests, a thunk's extra argument, and sagas."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.frames import Mode
from seamline.domain.values import (
    RUNTIME,
    External,
    Function,
    Handle,
    Origin,
    Record,
    Seq,
    Unknown,
    Value,
    items,
    join,
    literal,
    present,
)
from seamline.libraries.clients.redux_requests import API_MIDDLEWARE, AXIOS_MIDDLEWARE, HANDLE_ACTION
from seamline.libraries.clients.state import for_own_paths
from seamline.libraries.languages.object_literals import written_entries
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.library import ROOT, Library
from seamline.rules.slices import value_at
from seamline.semantics.program import headers
from seamline.semantics.users import mentions
from seamline.source.words import PATH_TEXT
from seamline.syntax import ir

library = Library("typescript")
_SAGA, _TOOLKIT, _EXTRA = "redux-saga/effects", "@reduxjs/toolkit", "redux-thunk.<with an extra argument>"
_SAGAS = (_SAGA, "@redux-saga/core/effects", "typed-redux-saga", "typed-redux-saga/macro")
_ARGUMENT = Unknown("a parameter", Origin.PARAMETER)


class _Store(Struct, frozen=True):
    middleware: tuple[Value, ...]
    extra: tuple[Value, ...]


@library.method(_SAGAS, "call", "fork", "spawn")
def effect(call: Call) -> Value:
    """The function may come with its `this`, as `[this, function]` or `{ context, fn }`, and then by name."""
    run, given = call.run, call.argument(0)
    if type(given) is Record:
        given = run.seq((run.member(given, "context"), run.member(given, "fn")))
    function = _method(run, *given.items) if type(given) is Seq and len(given.items) == 2 else given
    return run.call(function, call.arguments[1:], rest=call.rest)


@library.method(_SAGAS, "apply")
def applied_effect(call: Call) -> Value:
    known, more = call.run.elements(call.argument(2))
    return call.run.call(_method(call.run, call.argument(0), call.argument(1)), known, rest=RUNTIME if more else None)


@library.method(_SAGAS, "retry")
def retried_effect(call: Call) -> Value:
    return call.run.call(call.argument(2), call.arguments[3:], rest=call.rest)


def _method(run: Context, this: Value, function: Value) -> Value:
    return run.member(this, name) if (name := literal(function)) else function


@library.method("redux-thunk", "withExtraArgument")
def with_extra_argument(call: Call) -> Value:
    return call.make(_EXTRA, extra=call.argument(0))


@library.function(f"{_TOOLKIT}.getDefaultMiddleware")
def default_middleware(call: Call) -> Value:
    thunk = call.run.merged(call.run.merged(call.argument(0)).fields.get("thunk", RUNTIME))
    extra = thunk.fields.get("extraArgument")
    return call.run.seq([call.make(_EXTRA, extra=extra)] if extra else [])


@library.function(f"{_TOOLKIT}.createAsyncThunk")
def async_thunk(call: Call) -> None:
    run, creator = call.run, call.argument(1)
    is_wanted = run.mode is Mode.REQUESTS and type(creator) is Function and run.mentions(creator, "extra")
    if is_wanted and (extra := _store(run.project).extra):
        run.expect(creator, None, _ARGUMENT, run.record({"extra": join(extra)}, RUNTIME))


@library.function(ROOT)
def action_creator(call: Call) -> None:
    """An action is made in order to be dispatched, so each one that holds a path goes through the middleware."""
    run, at = call.run, call.at
    if run.mode is not Mode.REQUESTS or not headers(run.project, at.file)[at.unit].mentions(PATH_TEXT):
        return
    store = _store(run.project)
    nodes = list(ir.walk(run.project.unit(at.file, at.unit))) if store.middleware or store.extra else []
    for thunk in filter(_is_thunk, nodes) if store.extra else ():
        assert type(thunk) is ir.Func
        run.expect(Function(Anchor(at.file, at.unit, thunk.n), node=thunk), None, RUNTIME, RUNTIME, join(store.extra))
    for written in _possible_actions(nodes) if store.middleware else ():
        with run.silently():
            action = value_at(run, Anchor(at.file, at.unit, written.n))
        for middleware in store.middleware if type(action) is Record else ():
            with for_own_paths(run):
                run.call(_action_handler(run, middleware, at), (action,), at=at)


def _action_handler(run: Context, middleware: Value, at: Anchor) -> Value:
    if type(middleware) is Handle:
        return run.member(middleware, HANDLE_ACTION)
    return run.call(run.call(middleware, (RUNTIME,), at=at), (RUNTIME,), at=at)


def _is_thunk(node: ir.Node) -> bool:
    """It takes a third argument, and has a name for Redux's `dispatch`."""
    return type(node) is ir.Func and len(node.params) == 3 and ir.dotted(node.params[0].target) == "dispatch"


def _possible_actions(nodes: list[ir.Node]) -> Iterator[ir.Node]:
    """The objects that are returned or dispatched, and the calls that may make one out of options."""
    for node in nodes:
        is_dispatch = type(node) is ir.Call and ir.dotted(node.callee).rpartition(".")[2] in ("dispatch", "put")
        match node.value if type(node) is ir.Return else node.args[:1] if type(node) is ir.Call and is_dispatch else ():
            case (ir.Fields() | ir.Call(args=(ir.Fields(), *_))) as action:
                yield action
            case ((ir.Fields() | ir.Call(args=(ir.Fields(), *_))) as action,):
                yield action


@query
def _store(project: Project) -> _Store:
    """Only what is given as middleware is evaluated: the reducers beside it are most of an application."""
    found: list[Value] = []
    for at in _middleware_written(project):
        run = project.inspector(at)
        given = value_at(run, at)
        if type(given) is Function and type(project.nodes_down_to(at)[-2]) is ir.Entry:
            given = run.call(given, (External(f"{_TOOLKIT}.getDefaultMiddleware"),))
        found += (one for value in present(given) for item in items(value) for one in present(item))
    extra = (one.fields["extra"] for one in found if type(one) is Handle and one.kind == _EXTRA)
    return _Store(tuple(dict.fromkeys(filter(_may_send, found))), tuple(extra))


def _may_send(middleware: Value) -> bool:
    is_packaged = type(middleware) is Handle and middleware.kind in (API_MIDDLEWARE, AXIOS_MIDDLEWARE)
    return is_packaged or type(middleware) is Function


def _middleware_written(project: Project) -> Iterator[Anchor]:
    for word in ("applyMiddleware", "configureStore"):
        for file in project.files.with_word("typescript", word, tests=False):
            for unit in mentions(project, file, word):
                calls = (one for one in ir.walk(project.unit(file, unit.unit)) if type(one) is ir.Call)
                for call in (one for one in calls if ir.dotted(one.callee).endswith(word) and one.args):
                    given = (
                        call.args if word == "applyMiddleware" else [written_entries(call.args[0]).get("middleware")]
                    )
                    yield from (Anchor(file, unit.unit, one.n) for one in given if one)
