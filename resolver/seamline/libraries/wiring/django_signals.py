"""Django's signals: the project's own, and those that saving or deleting a model sends."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Called, Fact, Use
from seamline.domain.frames import Mode
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Class,
    External,
    Function,
    Handle,
    Identity,
    Value,
    is_nothing,
    items,
    literal,
    unwrapped,
)
from seamline.libraries.orms.django.models import labelled
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import CALLED, Library
from seamline.semantics.users import mentions_of_imported
from seamline.syntax import ir

library = Library("python")
_SIGNAL, _RECEIVER = "django.dispatch.Signal", "django.dispatch.receiver"
library.alias("django.dispatch", "django.dispatch.dispatcher")
SENDERS = ("send", "send_robust", "asend", "asend_robust")
_SAVED, _DELETED = (
    tuple(f"django.db.models.signals.{moment}_{change}" for moment in ("pre", "post")) for change in ("save", "delete")
)
# `update`, `bulk_create` and `bulk_update` send nothing.
CHANGES = {
    prefix + name: _DELETED if name == "delete" else _SAVED
    for prefix in ("", "a")
    for name in ("save", "create", "get_or_create", "update_or_create", "delete")
}


class _Connected(Fact, frozen=True):
    """With no `sender`, it hears every one."""

    signal: Identity | str
    receiver: Function
    sender: Class | str | None


@library.function(_SIGNAL)
def signal(call: Call) -> Value:
    return call.make(_SIGNAL)


def _connect(call: Call, signals: list[Value], receiver: Value, sender: Value) -> None:
    if (label := literal(sender)) and "." in label:
        found = labelled(call.run.project, label, call.at.file)
    else:
        found = sender if type(sender) is Class else sender.path if type(sender) is External else None
    function = unwrapped(receiver)
    if call.run.mode is Mode.EFFECTS and type(function) is Function and (found or is_nothing(sender)):
        for one in signals:
            if key := one.identity if type(one) is Handle else one.path if type(one) is External else None:
                call.run.emit(_Connected(key, Function(function.at, owner=function.owner), found))


@library.method((_SIGNAL, *_SAVED, *_DELETED), "connect")
def connect(call: Call) -> Value:
    source = call.receiver if type(call.receiver) is Handle else External(call.path.rpartition(".")[0])
    _connect(call, [source], call.argument(0, "receiver"), call.argument(1, "sender"))
    return NOTHING


@library.function(_RECEIVER)
def receiver(call: Call) -> Value:
    return call.make(_RECEIVER, signal=call.argument(0, "signal"), sender=call.keyword("sender"))


@library.method(_RECEIVER, CALLED)
def decorate(call: Call) -> Value:
    given = call.handle.fields
    _connect(call, items(given.get("signal")), call.argument(0), given.get("sender", RUNTIME))
    return call.argument(0)


@query
def _connections(project: Project) -> tuple[_Connected, ...]:
    if not project.files.with_word("python", "django"):
        return ()
    files = set(real_files(project, "python", "signals", "dispatch"))
    return tuple(
        dict.fromkeys(
            fact
            for word in ("receiver", "connect")
            for file in sorted(files.intersection(project.files.with_word("python", word)))
            for root in mentions_of_imported(project, file, word)
            for fact in project.effects_of(root).of(_Connected)
        )
    )


def _delivered(project: Project, connection: _Connected, at: Anchor) -> Called:
    run = project.inspector(connection.receiver.at)
    given: dict[str, Value] = {}
    if type(connection.sender) is Class:
        given = {"sender": connection.sender}
        given |= {"instance": run.instance_of(connection.sender)} if type(connection.signal) is str else {}
    return Called(run.invocation(run.bound(connection.receiver), (), given), at, "event")


@library.method(_SIGNAL, *SENDERS)
def send(call: Call) -> Value:
    run, sender = call.run, call.argument(0, "sender")
    for one in _connections(run.project) if run.mode is Mode.SUMMARY else ():
        if one.signal == call.handle.identity and one.sender in (None, sender):
            run.emit(
                Called(
                    run.invocation(run.bound(one.receiver), (), {**call.keywords, "sender": sender}), call.at, "event"
                )
            )
    return RUNTIME


def model_signals(project: Project, use: Use) -> Iterator[Called]:
    """The receivers that a write sets off. One with no sender is left out: most test the model, and return."""
    if use.access == "read" or not isinstance(use.target, Anchor) or not use.target.file.endswith(".py"):
        return
    connected = [one for one in _connections(project) if one.sender == Class(use.target)]
    written = project.node(use.clue.at) if connected else None
    if type(written) is ir.Call and type(written.callee) is ir.Member:
        sent = CHANGES.get(written.callee.name, ())
        yield from (_delivered(project, one, use.clue.at) for one in connected if one.signal in sent)


library.after_use(model_signals)
library.sends_events(("django",), (*SENDERS, *CHANGES))
