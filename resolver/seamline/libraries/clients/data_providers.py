"""The kit for admin frameworks, whose hooks and components call a data provider's methods with a resource."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator
from typing import TypeVar

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.texts import concat
from seamline.domain.values import (
    Cause,
    External,
    Function,
    Record,
    Unknown,
    Value,
    origin_of,
    present,
    text,
    unwrapped,
)
from seamline.rules.call import Call
from seamline.rules.callers import EntryPoint, callers
from seamline.rules.clients import send
from seamline.rules.context import Project
from seamline.semantics.names import module_scope
from seamline.semantics.users import mentions
from seamline.syntax import ir

ID = Unknown("the id of a record")
PAGES_RESOURCE = Unknown("that of the page's resource, which could not be told", cause=Cause.UNMODELLED_CALL)
_MOST_PARENTS = 30
Shown = TypeVar("Shown", bound=Hashable)


def ask(call: Call, provider: Value, method: str, *arguments: Value) -> None:
    """Call a provider's method. One that cannot be followed gives a request with no known URL, never nothing."""
    run, at = call.run, None if call.run.call_stack[-1:] == (call.at,) else call.at
    for one in present(provider) or (Unknown("no data provider was found"),):
        function = run.member(one, method)
        if all(type(unwrapped(found)) is Unknown for found in present(function)):
            lose(call, "that of a data provider that could not be followed", one)
        else:
            run.call(function, arguments, at=at)


def lose(call: Call, reason: str, culprit: Value) -> None:
    """Record a request of which nothing is known."""
    library = culprit.library if type(culprit) is Unknown else ""
    lost = Unknown(reason, origin_of(culprit), cause=Cause.UNMODELLED_CALL, at=call.at, library=library)
    send(call, lost, lost)


def keep(call: Call, provider: Value, depth: int = 2) -> None:
    """The framework calls a provider's methods for its hooks, so they send nothing where it is only handed over."""
    for one in present(provider):
        if type(one) is Function:
            call.run.consume(one)
        for member in one.fields.values() if type(one) is Record and depth else ():
            keep(call, member, depth - 1)


def has_method(call: Call, provider: Value, method: str) -> bool:
    return any(isinstance(unwrapped(one), Function | External) for one in present(call.run.member(provider, method)))


def rest_url(call: Call, base: Value, resource: Value, *item: Value) -> Value:
    """`base/resource`, or `base/resource/id`."""
    parts = (part for one in (resource, *item) for part in (text("/"), call.run.textual(one)))
    return concat([call.run.textual(base), *parts])


def shown_as(call: Call, pages: Callable[[EntryPoint], Collection[Shown]]) -> set[Shown] | None:
    """What `pages` says of the calling component, or else of those above it. None if one of them is on no page."""
    at = (call.run.call_stack or (call.at,))[0]
    found: set[Shown] = set()
    entries = [EntryPoint(at.file, at.unit)]
    for entry in entries:  # the list grows
        if own := pages(entry):
            found.update(own)
        elif (above := callers(call.run.project, entry, "")) and len(entries) <= _MOST_PARENTS:
            entries += [one for one in above if one not in entries]
        else:
            return None
    return found or None


def imported_tag(call: Call, packages: tuple[str, ...]) -> str:
    """For the rule of an element: the name under which one of these packages exports its tag, if one does."""
    tag = call.arguments[0]
    names = imported_names(call.run.project, call.at.file, packages)
    written = tag.node.body[0] if names and type(tag) is Function and tag.node else None
    return names.get(ir.dotted(written.value), "") if type(written) is ir.Return else ""


@query
def imported_names(project: Project, file: str, packages: tuple[str, ...]) -> dict[str, str]:
    """The packages' names for what a file imports from them, by the file's own."""
    imports = module_scope(project, file).imports
    return {local: one.name for local, one in imports.items() if one.module in packages}


def units_using(project: Project, file: str, packages: tuple[str, ...], names: Collection[str]) -> Iterator[Anchor]:
    for local, name in imported_names(project, file, packages).items():
        if name in names:
            yield from (Anchor(file, one.unit, 0) for one in mentions(project, file, local))
