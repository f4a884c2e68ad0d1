"""A Vue or Svelte component that is passed a path: its script runs again, with its parent's props."""

from __future__ import annotations

import re

from msgspec.structs import replace

from seamline.binding.names import module_scope, resolve_module
from seamline.binding.program import headers
from seamline.binding.symbols import ModuleSymbol
from seamline.binding.users import all_imports
from seamline.evaluation.evaluator import Evaluator
from seamline.evaluation.facts import Request
from seamline.evaluation.globals import definition_at
from seamline.evaluation.library import Analysis, Call, Library
from seamline.evaluation.machine import Mode
from seamline.evaluation.texts import whole_trail
from seamline.evaluation.values import RUNTIME, Function, Record, Scope, Text, Value, is_path_text, literal, options
from seamline.graph.anchors import Anchor
from seamline.libraries.clients.nuxt_project import nuxt_home
from seamline.libraries.clients.state import STATE
from seamline.libraries.clients.vue import run_with_props
from seamline.libraries.clients.vue_refs import GIVEN_PROPS, unref
from seamline.memo import query
from seamline.syntax import ir
from seamline.syntax.typescript.components import ELEMENT, pascal_case
from seamline.syntax.units import TEMPLATE_UNIT

library = Library("typescript")
_PAGE_PROPS = frozenset({"href", "to", "icon", "placeholder", "title", "label", "accept", "class", "style"})
_HYPHEN = re.compile(r"-(\w)")


@library.function(f"globalThis.{ELEMENT}")
def element(call: Call) -> None:
    """Only what the child sends to a path from its parent is kept: its other requests are its own sites."""
    run, (tag, written) = call.run, call.arguments
    if run.mode is not Mode.REQUESTS or run.quiet or type(written) is not Record:
        return
    props = {
        _HYPHEN.sub(lambda found: found[1].upper(), name): unref(call, one) for name, one in written.fields.items()
    }
    given = (one for name, value in props.items() if name not in _PAGE_PROPS for one in options(value))
    trail = {at for one in given if type(one) is Text and is_path_text(one) for at in whole_trail(one)}
    child = _child(run.analysis, call.at.file, pascal_case(literal(tag) or "")) if trail else None
    if child is None or any(frame.file == child for frame in run.frames):
        return
    known = len(run.facts)
    _render(call, child, run.record(props, STATE))
    run.facts[known:] = [
        fact
        for fact in run.facts[known:]
        if type(fact) is not Request or any(not trail.isdisjoint(one.trail) for one in fact.variants)
    ]


@query
def _child(analysis: Analysis, file: str, name: str) -> str | None:
    """The file that is imported under a tag's name, or that Nuxt imports by itself."""
    for one in all_imports(analysis, file):
        if one.name == "default" and pascal_case(one.local) == name:
            found = resolve_module(analysis, file, one.module)
            return found.file if type(found) is ModuleSymbol and found.file.endswith((".vue", ".svelte")) else None
    home = nuxt_home(analysis, file)
    return _nuxt_components(analysis, home).get(name) if home else None


@query
def _nuxt_components(analysis: Analysis, home: str) -> dict[str, str]:
    """A component's name is that of its folders and its file, unless the file's name already starts with them."""
    found = {}
    for file in analysis.files.matching(rf"^{re.escape(home)}/(app/)?components/.*\.vue$"):
        inside = file[len(home) :].partition("/components/")[2].removesuffix(".vue").removesuffix("/index")
        *folders, own = map(pascal_case, inside.split("/"))
        found[own if own.startswith("".join(folders)) else "".join((*folders, own))] = file
    return found


def _render(call: Call, file: str, props: Record) -> None:
    run, units = call.run, headers(call.run.analysis, file)
    scope = Scope(run.module_scope(file), run.token)  # each use of a component has its own variables
    scope.variables[GIVEN_PROPS] = props
    functions = []
    for key, header in units.items():
        if type(found := definition_at(run.analysis, file, key)) is Function and not header.owner:
            functions.append(replace(found, scope=scope))  # with a scope, no other run's result is reused
            scope.variables[header.name] = functions[-1]
    run.frames.append(frame := run.frame_at(Anchor(file, TEMPLATE_UNIT, 0), scope))
    for key in (key for key, header in units.items() if header.kind == "statement" and key != TEMPLATE_UNIT):
        _run_statement(run, Anchor(file, key, 0), props)
    variables = scope.variables
    if type(component := variables.get("default")) is Record:
        variables["default"] = run_with_props(call, component, props)
    elif file.endswith(".vue"):  # the template of `<script setup>` sees its props by name
        variables.update({name: value for name, value in props.fields.items() if name not in variables})
    if TEMPLATE_UNIT in units:
        run.escape(run.evaluate(run.analysis.unit(file, TEMPLATE_UNIT), frame))
    run.run_unrun(frame.escaped, RUNTIME)
    run.run_unrun([*functions, *(one for one in variables.values() if type(one) is Function)], RUNTIME)
    run.frames.pop()


def _run_statement(run: Evaluator, at: Anchor, props: Record) -> None:
    """In Svelte, `export let` declares a prop."""
    node, frame = run.analysis.unit(at.file, at.unit), run.frame_at(at, run.frames[-1].scope)
    given: Value | None = props.fields.get(at.unit) if at.file.endswith(".svelte") else None
    if given and type(node) is ir.Assign and at.unit in module_scope(run.analysis, at.file).exports:
        frame.scope.variables[at.unit] = given
        return
    frame.escaped = run.frames[-1].escaped
    run.frames.append(frame)
    run.execute((node,), frame)
    run.frames.pop()
