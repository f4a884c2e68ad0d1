"""A Vue or Svelte component that is passed a path: its script runs again, with its parent's props."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import Fact, Hyperlink, Request
from seamline.domain.frames import Frame, Mode
from seamline.domain.texts import whole_provenance
from seamline.domain.values import RUNTIME, Function, Record, Text, Value, is_path_text, join, literal, options
from seamline.libraries.clients.react_rendering import values_in_props
from seamline.libraries.clients.state import STATE
from seamline.libraries.clients.vue import run_with_props
from seamline.libraries.clients.vue_refs import GIVEN_PROPS, unref
from seamline.libraries.clients.vue_tags import child_file
from seamline.libraries.languages.object_literals import written_entries
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.definitions import definition_at
from seamline.rules.library import Library
from seamline.semantics.names import module_scope
from seamline.semantics.program import headers
from seamline.syntax import ir
from seamline.syntax.units import (
    ELEMENT,
    ITEMS,
    LINK_ATTRIBUTES,
    TEMPLATE_UNIT,
    camel_case,
    is_component_tag,
    pascal_case,
)

library = Library("typescript")
_PAGE_PROPS = frozenset({"href", "to", "icon", "placeholder", "title", "label", "accept", "class", "style"})


@library.function(f"globalThis.{ELEMENT}")
def element(call: Call) -> None:
    run, (tag, written) = call.run, call.arguments
    if run.mode is not Mode.REQUESTS or not run.is_recording or type(written) is not Record:
        return
    _note_links(call, written)
    if not is_component_tag(literal(tag) or ""):
        return
    props = {camel_case(name): unref(call, one) for name, one in written.fields.items()}
    paths = paths_in(props)
    child = child_file(run.project, call.at.file, pascal_case(literal(tag) or "")) if paths else None
    if child is not None and not run.is_running(child):
        with keeping_requests_to(run, paths):
            _render(call, child, run.record(props, STATE))


def paths_in(props: dict[str, Value]) -> set[Anchor]:
    """The expressions that the paths among a component's props came through."""
    given = values_in_props(props, _PAGE_PROPS)
    return {at for one in given if type(one) is Text and is_path_text(one) for at in whole_provenance(one)}


@contextmanager
def keeping_requests_to(run: Context, paths: set[Anchor]) -> Iterator[None]:
    """Of what a child sends inside this, only that to a path from its parent is kept: the rest are its own sites."""
    known = len(run.recorded)
    yield

    def if_from_parent(fact: Fact) -> Fact | None:
        is_own = type(fact) is Request and all(paths.isdisjoint(one.provenance) for one in fact.variants)
        return None if is_own else fact

    run.revise(if_from_parent, since=known)


def _note_links(call: Call, attributes: Record) -> None:
    for name in filter(attributes.fields.__contains__, LINK_ATTRIBUTES):
        urls = [one for one in options(call.run.textual(unref(call, attributes.fields[name]))) if type(one) is Text]
        element = call.run.project.node(call.at)
        if urls and type(element) is ir.Call and (value := written_entries(element.args[1]).get(name)):
            call.run.emit(Hyperlink(join(urls), Anchor(call.at.file, call.at.unit, value.n)))


@library.function(f"globalThis.{ITEMS}")
def loop_items(call: Call) -> Value:
    """A list's items or an object's values, and perhaps others: a component's state changes."""
    source = unref(call, call.argument(0))
    known, more = (list(source.fields.values()), source.rest) if type(source) is Record else call.run.elements(source)
    return call.run.seq(known, more or STATE)


def _render(call: Call, file: str, props: Record) -> None:
    run, units = call.run, headers(call.run.project, file)
    scope = run.inner_scope(run.module_scope(file))  # each use of a component has its own variables
    scope.variables[GIVEN_PROPS] = props
    functions = []
    for key, header in units.items():
        if type(found := definition_at(run.project, file, key)) is Function and not header.owner:
            functions.append(replace(found, scope=scope))  # with a scope, no other run's result is reused
            scope.variables[header.name] = functions[-1]
    with run.within(frame := run.frame_at(Anchor(file, TEMPLATE_UNIT, 0), scope)):
        for key in (key for key, header in units.items() if header.kind == "statement" and key != TEMPLATE_UNIT):
            _run_statement(run, Anchor(file, key, 0), frame, props)
        variables = scope.variables
        if type(component := variables.get("default")) is Record:
            variables["default"] = run_with_props(call, component, props)
        elif file.endswith(".vue"):  # the template of `<script setup>` sees its props by name
            variables.update({name: value for name, value in props.fields.items() if name not in variables})
        if TEMPLATE_UNIT in units:
            run.escape(run.evaluate(run.project.unit(file, TEMPLATE_UNIT), frame))
        run.run_unrun(frame.escaped, RUNTIME)
        run.run_unrun([*functions, *(one for one in variables.values() if type(one) is Function)], RUNTIME)


def _run_statement(run: Context, at: Anchor, component: Frame, props: Record) -> None:
    """In Svelte, `export let` declares a prop."""
    node, frame = run.project.unit(at.file, at.unit), run.frame_at(at, component.scope)
    given: Value | None = props.fields.get(at.unit) if at.file.endswith(".svelte") else None
    if given and type(node) is ir.Assign and at.unit in module_scope(run.project, at.file).exports:
        frame.scope.variables[at.unit] = given
        return
    frame.escaped = component.escaped
    with run.within(frame):
        run.execute((node,), frame)
