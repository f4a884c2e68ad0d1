"""Finding the code that sets a script's shared state up, as `configure({ base: "/api" })` does in its main module.

A setter that is run alone stores only an unknown parameter. So its callers are run too, if they are few: one that
many places call holds changing state, not a setting.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_SETUP_CALLERS, SETUP_HOPS
from seamline.base.memo import query
from seamline.domain.dialects import SCRIPT, dialect_of
from seamline.rules.callers import EntryPoint, callers, names_held
from seamline.rules.context import Project
from seamline.rules.writers import assigners, assigning_methods, member_assigners, only_resets, own_setters
from seamline.semantics.program import headers
from seamline.semantics.users import Mention, mentions
from seamline.source import words
from seamline.syntax import ir


def runs_at_start(project: Project, unit: Mention) -> bool:
    """Whether it runs as its module is imported, or is a function that such a statement calls with no arguments."""
    header = headers(project, unit.file)[unit.unit]
    above = _few_callers(project, EntryPoint(unit.file, unit.unit)) if header.kind == "function" else []
    statements = (project.unit(one.file, one.unit) for one in above if _runs_on_import(project, one))
    return _runs_on_import(project, unit) or any(_starts_with_call(one, header.name) for one in statements)


def _starts_with_call(statement: ir.Node, name: str) -> bool:
    """As `start()`, `void start()` and `start().catch(report)` do."""
    match statement:
        case ir.Call(callee=ir.Name(id=called), args=()):
            return called == name
        case ir.Call(callee=ir.Member(obj=first)) | ir.Unary(operand=first):
            return _starts_with_call(first, name)
    return False


def _runs_on_import(project: Project, unit: Mention) -> bool:
    """Whether it is a top-level statement that is there for what it does, and defines nothing."""
    header = headers(project, unit.file)[unit.unit]
    return header.kind == "statement" and not header.binds


@query
def assigning_statements(project: Project, name: str) -> tuple[Mention, ...]:
    """Outside tests, the statements `something.name = ...` that scripts run as they are imported."""
    files = project.files.with_word("typescript", words.assigned(name), tests=False) if name.isidentifier() else ()
    if not files:
        return ()
    unindented = re.compile(rb"(?m)^[\w$.]+\.%b ?=[^=]" % re.escape(name.encode()))
    likely = (file for file in files if unindented.search(project.files.text(file) or b""))  # this spares the parsing
    units = ((one, project.unit(file, one.unit)) for file in likely for one in assigners(project, file, name))
    return tuple(one for one, node in units if type(node) is ir.Assign and getattr(node.target, "name", "") == name)


@query
def variable_writers(project: Project, file: str, name: str) -> tuple[Mention, ...]:
    """The units that assign a module's variable, and the set-up calls of those that store a parameter in it."""
    units = [one for one in assigners(project, file, name) if not _only_flags(project, one, name)]
    return _with_setup_calls(project, units, name)


@query
def field_writers(project: Project, name: str, holder: EntryPoint | None) -> tuple[Mention, ...]:
    """The same for a field of an object that `holder` made, or else of a library's."""
    return _with_setup_calls(project, member_assigners(project, name, holder), name)


@query
def method_calls_setting(project: Project, name: str, classes: tuple[Anchor, ...]) -> tuple[Mention, ...]:
    """The set-up calls of these classes' methods that store a parameter in the field."""
    methods = _methods_assigning(project, name, classes)
    return _with_setup_calls(project, methods, name)[len(methods) :]


def _methods_assigning(project: Project, name: str, classes: tuple[Anchor, ...]) -> list[Mention]:
    found = (one for cls in classes for one in assigning_methods(project, cls.file).get((cls.unit, name), ()))
    return [Mention(one.file, one.unit, True) for one in found]


@query
def path_writers(project: Project, name: str, made: Anchor, classes: tuple[Anchor, ...]) -> tuple[Mention, ...]:
    """All that may replace a field which starts as a path, with the calls that lead to them.

    `made` is where its object is made, and `classes` are that object's.
    """
    holder = EntryPoint(made.file, made.unit)
    units = [
        *member_assigners(project, name, holder),
        *_merging_into(project, holder),
        *_methods_assigning(project, name, classes),
        *(one for setter in own_setters(project, made, name) for one in _few_callers(project, holder, setter)),
    ]
    return with_calls_above(project, units)


def with_calls_above(project: Project, units: Iterable[Mention]) -> tuple[Mention, ...]:
    """With the few callers of the functions among them, and theirs: these may lead up to a top-level statement."""
    found = frontier = list(units)
    for _ in range(SETUP_HOPS):
        functions = (one for one in frontier if headers(project, one.file)[one.unit].kind in ("function", "method"))
        frontier = [user for one in functions for user in _few_callers(project, EntryPoint(one.file, one.unit))]
        found = found + frontier
    return tuple(dict.fromkeys(found))


def _few_callers(project: Project, entry: EntryPoint, member: str = "") -> list[Mention]:
    above = callers(project, entry, member)
    return [Mention(one.file, one.unit, True) for one in above] if len(above) <= MAX_SETUP_CALLERS else []


@query
def _merging_into(project: Project, holder: EntryPoint) -> tuple[Mention, ...]:
    """The units with an `Object.assign` whose target goes by a name that `holder` binds."""
    return tuple(unit for held in names_held(project, holder) for unit in _merging_into_name(project, held.name))


def _merging_into_name(project: Project, name: str) -> Iterator[Mention]:
    written = re.compile(rb"Object\.assign\(\s*%b\b" % re.escape(name.encode()))
    for file in project.files.with_word("typescript", name, tests=False):
        if written.search(project.files.text(file) or b""):  # this spares the parsing
            yield from (one for one in mentions(project, file, name) if one in mentions(project, file, "assign"))


def _with_setup_calls(project: Project, units: Iterable[Mention], name: str) -> tuple[Mention, ...]:
    found = list(units)
    setters = [EntryPoint(one.file, one.unit) for one in found if _stores_parameter(project, one, name)]
    above = (user for setter in setters for user in _few_callers(project, setter))
    return tuple(dict.fromkeys((*found, *(one for one in above if _may_pass_setting(project, one)))))


def _may_pass_setting(project: Project, caller: Mention) -> bool:
    header = headers(project, caller.file)[caller.unit]
    return header.mentions(words.PATH_TEXT) or header.mentions("env") or _runs_on_import(project, caller)


def _only_flags(project: Project, unit: Mention, name: str) -> bool:
    """Running it would tell nothing, and it may start the whole application."""
    nodes = ir.walk(project.unit(unit.file, unit.unit))
    is_plain = any(type(one) is ir.Assign and ir.dotted(one.target) == name for one in nodes)
    return is_plain and only_resets(project, Anchor(unit.file, unit.unit, 0), name)


@query
def _stores_parameter(project: Project, unit: Mention, name: str) -> bool:
    """In the variable or member of this name."""
    top = project.unit(unit.file, unit.unit)
    function = top.value if type(top) is ir.Assign else top
    if type(function) is not ir.Func or not function.params or dialect_of(unit.file) is not SCRIPT:
        return False
    given = {one.id for param in function.params for one in ir.bound_names(param.target)}
    stores = (one for one in ir.walk(function) if type(one) is ir.Assign and one.value)
    stored = (one.value for one in stores if ir.dotted(one.target).rpartition(".")[2] == name)
    return any(type(node) is ir.Name and node.id in given for value in stored if value for node in ir.walk(value))
