"""The kit for databases: recording the tables that a call uses, and those that it may use out of our sight.

`use` and `lose_tables` may be called in any mode, and record only in a summary. `unfollowed_call` is the
interpreter's way in: whatever leads to tables and goes into code that we cannot follow becomes a `Loss`.
`libraries/orms/builders.py` builds on this for libraries whose queries are chains of calls.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.domain.classes import ClassInfo
from seamline.domain.confidence import EvidenceClass
from seamline.domain.dialects import SCRIPT
from seamline.domain.edges import Access
from seamline.domain.facts import Called, Fact, Loss, Use
from seamline.domain.frames import Mode
from seamline.domain.values import (
    RUNTIME,
    Cause,
    Class,
    Function,
    Handle,
    Instance,
    Piece,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    items,
    present,
)
from seamline.rules.analysis import Rules
from seamline.rules.call import Call
from seamline.rules.handed_objects import callbacks_in
from seamline.rules.slices import local_binders
from seamline.syntax import ir

Target = Anchor | str
"""A model's key, or a table's name."""

UNTRACED = "<untraced>"
"""`library.method(UNTRACED, name)`: this method is called on an unknown receiver. The rule answers None unless the
arguments, or the members on the way to it, show that the receiver is the library's. The name `*` is asked last."""

_STATEMENT = re.compile(r"\s*(select\s.*\sfrom|insert\s+into|update\s+\S+\s+set|delete\s+from)\s", re.I | re.S)
_LOGGERS = ("debug", "pino", "winston", "@nestjs/common.Logger", "loguru", "structlog", "org.slf4j")
_SCRIPT_BUILTINS = frozenset(
    [
        "console",
        "JSON",
        "Object",
        "Array",
        "Promise",
        "Reflect",
        "Map",
        "Set",
        "Error",
        "Date",
        "Math",
        "Number",
        "String",
        "Symbol",
        "BigInt",
        "RegExp",
        "Intl",
        "URL",
        "URLSearchParams",
        "Buffer",
        "Response",
        "Request",
        "Headers",
        "process",
        "crypto",
        "performance",
    ]
)
_PROJECT_IMPORTS = (".", "#", "~", "@/", "$")  # an import that begins so is the project's, though it was not found
# What is awaited does input or output. These only read or send a request's or a response's content.
_OF_MESSAGES = frozenset({"json", "text", "formData", "arrayBuffer", "blob", "body", "form", "read", "send", "close"})
_OF_DATA = frozenset({*dir(str), *dir(list), *dir(dict), *dir(set), "push", "includes", "toString", "trim", "map"})


class ClassHandedOver(Fact, frozen=True):
    """A class went into code that we cannot follow. That is a loss if the class turns out to be a model."""

    key: Anchor
    loss: Loss


class UnknownCollaborator(Fact, frozen=True):
    """A call of what is unknown, and may be the project's own code. Any tables might lie behind it."""

    at: Anchor
    written: str


class UnknownMethod(Fact, frozen=True):
    """A method is called on a parameter, or on some other object that may hold nothing but data."""

    at: Anchor
    name: str


class LocalName(Fact, frozen=True):
    """From here on, this name is a common table expression, and no table."""

    name: str


def local_names(call: Call) -> set[str]:
    return {fact.name for fact in call.run.recorded if type(fact) is LocalName}


def records_tables(call: Call) -> bool:
    return call.run.mode is Mode.SUMMARY and call.run.is_recording


def is_summarised(call: Call) -> bool:
    """Whether this call's uses are recorded, by this run or another. At a module's top level they are not."""
    return call.run.mode is Mode.RESULT or records_tables(call)


def use(
    call: Call,
    targets: Iterable[Target],
    access: Access,
    why: str = "",
    *,
    implicit: bool = False,
    query: Handle | None = None,
) -> None:
    """Record that this call reads or writes tables. A read of the `query` being built is void if that query writes."""
    if records_tables(call):
        clue = Clue(why or f"`{call.name}` {access}s it", call.at)
        begun = query.identity.at if query and query.identity else None
        call.run.emit(*(Use(target, access, clue, implicit=implicit, query=begun) for target in targets))


def change_matching_rows(call: Call, query: Handle, targets: Sequence[Target], voided: Sequence[Target] = ()) -> None:
    """Record a bulk change. The query so far only chose its rows, so it was no read of the targets, nor of `voided`."""
    if records_tables(call) and query.identity:
        begun, unread = query.identity.at, {*targets, *voided}
        call.run.revise(
            lambda fact: None if type(fact) is Use and fact.query == begun and fact.target in unread else fact
        )
    use(call, targets, "write")


def entries(value: Value) -> list[tuple[str, Value]]:
    """The keys and values of an object of options, in all its alternatives, or of each object in a list."""
    records = (one for item in items(value) for one in present(item) if type(one) is Record)
    return [entry for record in records for entry in record.fields.items()]


def next_step(call: Call, kind: str, state: object, query: Handle | None = None) -> Handle:
    """A query after one more call. It keeps the identity of the call that began it."""
    identity = query.identity if query else None
    made = call.make(kind, state)
    made.identity = identity or made.identity
    return made


def lose_tables(call: Call, message: str, culprit: Value = RUNTIME) -> None:
    """Record that tables may be missing. `culprit` is the value that should have been known."""
    if records_tables(call):
        cause = next((one.cause for one in present(culprit) if type(one) is Unknown), Cause.UNMODELLED_CALL)
        call.run.emit(Loss("tables", cause, message, call.at))


def note_unknown_collaborator(call: Call, written: str) -> None:
    """A weaker doubt than `lose_tables`: it is shown only where no table is found."""
    if records_tables(call):
        call.run.emit(UnknownCollaborator(call.at, written))


# Calls that cannot be followed


def receiver_names(call: Call) -> list[str]:
    """The names that lead to a called method, innermost last: `db` and `user` in `context().db.user.count()`."""
    node = call.run.project.node(call.at)
    written = node.callee.obj if type(node) is ir.Call and type(node.callee) is ir.Member else None
    names = []
    while type(written) is ir.Member:
        names.append(written.name)
        written = written.obj
    return ([*names, written.id] if type(written) is ir.Name else names)[::-1]


def unfollowed_call(call: Call, rules: Rules, result: Unknown, *, may_guess: bool) -> Value | None:
    """The result of a call that a library recognises after all. For any other, records what may be lost in it.

    `may_guess` is false if a guess at its receiver has led here: the same guess would be made without end.
    """
    if result.library.startswith(_LOGGERS) or _is_accounted_for(call):
        return None
    run = call.run
    given = [one for value in (*call.arguments, *call.keywords.values()) for one in _contents(call, value)]
    for callback in (one for value in given for one in callbacks_in(run, rules, value)) if records_tables(call) else ():
        run.call(callback, rest=RUNTIME)
    if _is_harmless(call, result.library, given) or type(node := run.project.node(call.at)) is not ir.Call:
        return None
    name = node.callee.name if type(node.callee) is ir.Member else ir.dotted(node.callee)
    for path in (f"{UNTRACED}.{name}", f"{UNTRACED}.*") if may_guess and type(node.callee) is ir.Member else ():
        before, rule = len(run.recorded), rules.functions.get(path)
        if answer := rule and rule(Call(run, f"{UNTRACED}.{name}", None, call.arguments, call.keywords, call.at)):
            run.revise(lambda fact: _doubted(fact, call.at), before)
            return answer
    if records_tables(call):
        _lose_handed_over(call, rules, result, name, given)
        is_foreign = result.library and not result.library.startswith(("globalThis.", *_PROJECT_IMPORTS))
        written = ir.dotted(node.callee)
        is_awaited = node.awaited and name not in _OF_MESSAGES and not result.library and "." in written
        if is_awaited or (not is_foreign and _is_collaborator(call, written)):
            note_unknown_collaborator(call, written)
        elif not result.library and (chosen := _described_lookup(call, node.callee) or _method_of_lookup(call, node)):
            note_unknown_collaborator(call, chosen)
        elif type(node.callee) is ir.Member and name not in _OF_DATA and name not in _OF_MESSAGES:
            run.emit(UnknownMethod(call.at, name))
    return None


def note_inherited_call(read: Call, rules: Rules, info: ClassInfo) -> None:
    """A method of a base with no model may call back whatever the project's subclass defines."""
    run, is_known = read.run, any(map(rules.knows, info.externals)) or not rules.data_bases.isdisjoint(info.externals)
    if is_known or _is_harmless(read, read.path, []) or read.name == run.dialect.constructor:
        return
    match run.project.nodes_down_to(read.at)[-2:]:
        case [ir.Call(callee=callee), member] if callee is member:
            if any(name != run.dialect.constructor for holder in info.lineage for name, _ in run.methods(holder)):
                note_unknown_collaborator(read, read.path)


def _described_lookup(call: Call, callee: ir.Node) -> str:
    """How a function is taken from a table or by `getattr`, in the call itself or into a local variable; else empty."""
    binders = local_binders(call.run.project.nodes_down_to(call.at)) if type(callee) is ir.Name else {}
    match binders.get(ir.dotted(callee), callee):
        case ir.Index(obj=table) | ir.Assign(target=ir.Name(), value=ir.Index(obj=table)) | ir.Loop(source=table):
            return f"{ir.dotted(table) or '…'}[…]"
        case ir.Call(callee=chooser) | ir.Assign(target=ir.Name(), value=ir.Call(callee=chooser)):
            is_table = call.run.dialect is not SCRIPT or ir.dotted(chooser).endswith(".get")
            return f"{ir.dotted(chooser) or '…'}(…)" if is_table else ""
    return ""


def _method_of_lookup(call: Call, node: ir.Call) -> str:
    """How a method is called on an object from a shared table, as in `actions.get(name).run()`; else empty."""
    if type(node.callee) is not ir.Member or node.callee.name in _OF_DATA:
        return ""
    lookup = _described_lookup(call, node.callee.obj)
    table = lookup.removesuffix("[…]") + ".get" if lookup.endswith("[…]") else lookup.removesuffix("(…)")
    return f"{lookup}.{node.callee.name}" if table.endswith(".get") and _is_collaborator(call, table) else ""


def _is_accounted_for(call: Call) -> bool:
    """The callee had a known alternative, which has just run."""
    last = call.run.recorded[-1] if call.run.recorded else None
    return (type(last) is Use and last.clue.at == call.at) or (type(last) is Called and last.at == call.at)


def _is_collaborator(call: Call, written: str) -> bool:
    """Parameters and local variables mostly hold the request's data, whose methods lead nowhere."""
    frame, (root, *members) = call.run.frame, written.split(".")
    scope = frame.scope if frame else None
    while scope is not None and scope.parent is not None and root not in scope.variables:
        scope = scope.parent
    if frame is None or scope is None or not members:
        return False
    if root == "this" or (frame.this is not None and scope.variables.get(root) is frame.this):
        return len(members) > 1 or call.run.dialect is SCRIPT  # there, the field itself may be a connection
    return scope.parent is None


def _contents(call: Call, value: Value, depth: int = 0) -> Iterator[Value]:
    for one in present(call.run.refine(value)):
        if isinstance(one, Seq | Record):
            inside = one.every if isinstance(one, Seq) else one.fields.values()
            yield from (held for item in (inside if depth == 0 else ()) for held in _contents(call, item, 1))
        else:
            yield one


def is_statement(value: Value) -> bool:
    """Whether it is text that begins as SQL does."""
    parts = value.parts if type(value) is Text else ()
    return bool(_STATEMENT.match("".join(part.text if type(part) is Piece else "x" for part in parts)))


def _is_harmless(call: Call, path: str, given: list[Value]) -> bool:
    """A language's own library runs no query, but it may pass its arguments to a function that does."""
    package = path.removeprefix("globalThis.").partition(".")[0]
    if call.run.dialect.language == "python":
        is_standard = package in sys.stdlib_module_names
    else:
        is_standard = package == "java" or package in _SCRIPT_BUILTINS
    return is_standard and not any(type(one) is Function for one in given)


def _doubted(fact: Fact, at: Anchor) -> Fact:
    if type(fact) is Called and fact.at == at:
        return replace(fact, is_presumed=True)
    is_own = type(fact) is Use and fact.clue.at == at
    return replace(fact, evidence=EvidenceClass.UNKNOWN_RECEIVER) if is_own else fact


def _lose_handed_over(call: Call, rules: Rules, result: Unknown, name: str, given: list[Value]) -> None:
    callee = f"`{result.library}`, which has no model" if result.library else f"`{name or '…'}`, which was not followed"
    cause = result.cause if result.cause is not Cause.INPUT else Cause.UNMODELLED_CALL

    def loss(what: str) -> Loss:
        return Loss("tables", cause, f"{what} is handed to {callee}", call.at)

    for value in given:
        held = value.native if type(value) is Instance else value
        if type(held) is Handle and held.kind in rules.databases:
            call.run.emit(loss(rules.databases[held.kind]))
        elif is_statement(value):
            call.run.emit(loss("SQL"))
        # In scripts and Java, libraries take an entity's class to convert data, and have no connection of their own.
        elif type(value) is Class and (not result.library or call.run.dialect.language == "python"):
            call.run.emit(ClassHandedOver(value.at, loss(f"the model `{call.run.info(value).name}`")))
