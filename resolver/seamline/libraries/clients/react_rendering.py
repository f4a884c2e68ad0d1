"""Rendering a React component, and telling which values are worth following into one."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping

from seamline.base.anchors import Anchor
from seamline.domain.texts import Flat
from seamline.domain.values import (
    Class,
    External,
    Function,
    Handle,
    Instance,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    is_blank,
    is_path_text,
    options,
    present,
    unwrapped,
)
from seamline.rules.context import Context
from seamline.rules.definitions import definition_at
from seamline.syntax import ir

_LIFECYCLE = ("componentDidMount", "render")
_MAX_NESTING = 2
_OF_PAGES = frozenset({"href", "to", "path", "pathname", "link", "route"})  # the keys of a link or of a menu's item


def render(run: Context, component: Value, props: Record, at: Anchor | None = None) -> Value | None:
    """What a function returns."""
    if type(component) is Class:
        instance = run.call(component, (props,), at=at)
        run.set_member(instance, "props", props)
        for name in _LIFECYCLE:
            if run.has_member(instance, name):
                run.call(run.member(instance, name), at=at)
    return run.call(component, (props,), at=at) if type(component) is Function else None


def render_entry(run: Context, props: Record) -> None:
    """The component that the run's entry point is, belongs to or has a helper make; or else its elements."""
    at = run.entry
    found = definition_at(run.project, at.file, at.unit)
    with run.within(frame := run.frame_at(at)):
        component: Value | None = found.owner if type(found) is Function and found.owner else found
        if component is None and type(node := run.project.unit(at.file, at.unit)) in (ir.Assign, ir.Call):
            component = run.evaluate(node, frame)
        for one in present(component):
            render(run, unwrapped(one), props)
            made = one.fields.values() if type(one) is Record else one.items if type(one) is Seq else ()
            for inner in filter(is_made_by_factory, list(made)):
                render(run, inner, props)
        run.run_unrun(frame.escaped, Unknown("an argument of a callback"))


def is_made_by_factory(component: Value) -> bool:
    """As is what a higher-order component returns."""
    return isinstance(component, Function | Class) and component.scope is not None and bool(component.scope.parent)


def values_in_props(props: Mapping[str, Value], for_pages: Container[str], depth: int = 1) -> Iterator[Value]:
    """The alternatives of each prop, and the paths in an object of options. Those under `for_pages` lead to pages."""
    for name, held in props.items():
        for one in () if name in for_pages else options(held):
            if type(one) is not Record:
                yield one
            elif depth and _OF_PAGES.isdisjoint(one.fields):
                yield from filter(_has_no_host, values_in_props(one.fields, for_pages, depth - 1))


def _has_no_host(value: Value) -> bool:
    """A whole URL among options is an image's or a link's far more often than an endpoint's."""
    return type(value) is Text and "//" not in Flat(value).string


def carries_request(value: Value) -> bool:
    """Whether this is the text of a path, or an object that may send one."""
    if type(value) is Text:
        return is_path_text(value)
    return isinstance(value, Instance | Handle) and value.identity is not None and not is_blank(value)


def may_be_client(value: Value, depth: int = _MAX_NESTING) -> bool:
    """As `carries_request`, and also for a function, or a plain object that holds any of these."""
    if type(value) is Record:
        return depth > 0 and any(
            may_be_client(one, depth - 1) for held in value.fields.values() for one in options(held)
        )
    return isinstance(value, Function | External) or carries_request(value)
