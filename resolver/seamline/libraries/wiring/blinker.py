"""Blinker's signals, which Flask applications use."""

from __future__ import annotations

from seamline.base.memo import query
from seamline.domain.facts import Called, Fact
from seamline.domain.frames import Mode
from seamline.domain.values import NOTHING, RUNTIME, Function, Identity, Value, is_nothing, literal, unwrapped
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import CALLED, Library
from seamline.semantics.users import mentions

library = Library("python")
_SIGNAL, _NAMESPACE, _DECORATOR = "blinker.Signal", "blinker.Namespace", "blinker.<connecting>"
library.alias("blinker", "blinker.base")
library.alias(_SIGNAL, "blinker.NamedSignal")
_SENDERS = ("send", "send_async")

_Key = tuple[Identity | None, str]
"""Where a signal or its namespace is made, and the signal's name in that namespace."""


class _Connected(Fact, frozen=True):
    signal: _Key
    receiver: Function
    sender: Value


@library.function(_NAMESPACE)
def namespace(call: Call) -> Value:
    return call.make(_NAMESPACE)


@library.function(_SIGNAL)
def anonymous_signal(call: Call) -> Value:
    return call.make(_SIGNAL, (call.make(_SIGNAL).identity, ""))


@library.function("blinker.signal", f"{_NAMESPACE}.signal")
def named_signal(call: Call) -> Value | None:
    """Each call with one name gives the same signal."""
    name = literal(call.argument(0, "name"))
    return call.make(_SIGNAL, (call.handle.identity, name)) if name else None


@library.method(_SIGNAL, "connect_via")
def connect_via(call: Call) -> Value:
    return call.make(_DECORATOR, call.handle.state, sender=call.argument(0, "sender"))


@library.function(f"{_SIGNAL}.connect", f"{_DECORATOR}.{CALLED}")
def connect(call: Call) -> Value:
    given, sender = call.argument(0, "receiver"), call.handle.fields.get("sender") or call.argument(1, "sender")
    if call.run.mode is Mode.EFFECTS and call.handle.state and type(function := unwrapped(given)) is Function:
        call.run.emit(_Connected(call.handle.state, Function(function.at, owner=function.owner), sender))
    return given


@library.method(_SIGNAL, *_SENDERS)
def send(call: Call) -> Value:
    run, sender = call.run, call.arguments[0] if call.arguments else NOTHING
    for one in _connections(run.project) if run.mode is Mode.SUMMARY else ():
        if one.signal == call.handle.state and (
            is_nothing(one.sender) or run.equal(one.sender, sender)[0] is not False
        ):
            run.emit(Called(run.invocation(run.bound(one.receiver), (sender,), call.keywords), call.at, "event"))
    return RUNTIME


@query
def _connections(project: Project) -> tuple[_Connected, ...]:
    words = ("connect", "connect_via")
    units = (
        one for word in words for file in real_files(project, "python", word) for one in mentions(project, file, word)
    )
    return tuple(dict.fromkeys(fact for unit in units for fact in project.effects_of(unit).of(_Connected)))


library.sends_events(("blinker",), _SENDERS)
