"""The code that adds to a registry of routes. `registries.py` says what a registry, a filler and a doubt are."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.dialects import dialect_of
from seamline.domain.facts import Loss
from seamline.domain.values import Cause, Class, Instance
from seamline.index.loaded_modules import importers_of, is_loaded_by_django, loads_by_name, share_a_program
from seamline.interpreter.engine import name_value
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers, name_users, names_held
from seamline.rules.declarations import with_subclasses
from seamline.semantics.names import module_scope
from seamline.semantics.program import headers, unit_order
from seamline.semantics.symbols import Declared
from seamline.semantics.users import Mention, mentions
from seamline.source.paths import name_of
from seamline.syntax import ir
from seamline.syntax.lowering import changed_name

Registry = Declared | tuple[Class, str]
"""A module's variable or a class's field, which holds a collection or an object that has one."""

_MAX_HELPERS = 4  # levels of functions between a filler and the registry


class Writers(Struct, frozen=True):
    """What adds to a registry: `fillers` can be run as on import, and the `doubts` cannot."""

    fillers: tuple[Mention, ...]
    doubts: tuple[Loss, ...]


def doubt_about(writer: Mention, why: str, cause: Cause = Cause.UNMODELLED_CALL) -> Loss:
    message = f"a registry of routes is added to by code in `{name_of(writer.file)}`, {why}"
    return Loss("routes", cause, message, Anchor(writer.file, writer.unit, 0))


def is_loaded(analysis: Analysis, filler: Mention, reader: str) -> bool:
    """Where modules are loaded by name, any may be, and any function of theirs may be called."""
    is_called = not (filler.in_body and function_of(analysis, filler)) or _is_used(analysis, filler)
    is_run = is_called and (
        share_a_program(analysis, filler.file, reader) or is_loaded_by_django(analysis, filler.file, reader)
    )
    return is_run or loads_by_name(analysis, reader)


@query
def writers_of(analysis: Analysis, registry: Registry) -> Writers:
    """From the code that changes it, up through the users of helpers."""
    home = registry[0].at.file if isinstance(registry, tuple) else registry.file
    # The statements beside a module's variable are in its value already.
    counted = () if isinstance(registry, tuple) else module_scope(analysis, home).units.get(registry.name, ())
    fillers: set[Mention] = set()
    doubts: list[Loss] = []
    levels = dict.fromkeys(_direct_writers(analysis, registry), 0)
    pending = list(levels)
    for one in pending:  # the list grows
        if one.file == home and one.unit in counted:
            continue
        header = headers(analysis, one.file)[one.unit]
        if header.head and not header.owner:
            fillers.add(Mention(one.file, one.unit, False))
        if not one.in_body or (isinstance(registry, tuple) and (one.file, header.owner) == (home, registry[0].at.unit)):
            continue
        is_helper = _is_helper(analysis, one, home)
        if _runs_alone(analysis, one):
            fillers.add(one)
        elif header.kind != "class" and not is_helper and (header.owner or _is_used(analysis, one)):
            doubts.append(doubt_about(one, "whose callers are not followed"))
        if is_helper and levels[one] == _MAX_HELPERS:
            doubts.append(doubt_about(one, "through too many helpers", Cause.BUDGET))
        elif is_helper:
            names = names_held(analysis, EntryPoint(one.file, one.unit))
            for user in (user for name in names for user in _users(analysis, name) if user not in levels):
                levels[user] = levels[one] + 1
                pending.append(user)
    in_order = sorted(fillers, key=lambda one: (one.file, unit_order(analysis, one.file)[one.unit], one.in_body))
    return Writers(tuple(in_order), tuple(doubts))


def _users(analysis: Analysis, name: Declared) -> Iterator[Mention]:
    """Also `require("./registry").add(…)`, which binds no name."""
    yield from name_users(analysis, name, False)
    exported = [word for word, local in module_scope(analysis, name.file).exports.items() if local == name.name]
    for file in importers_of(analysis, name.file) if exported else ():
        named = (one for word in exported for one in mentions(analysis, file, word))
        yield from (one for one in named if headers(analysis, file)[one.unit].mentions("require"))


def function_of(analysis: Analysis, unit: Mention) -> ir.Func | None:
    node = analysis.unit(unit.file, unit.unit)
    held = node.value if type(node) is ir.Assign else node
    return held if type(held) is ir.Func else None


def _runs_alone(analysis: Analysis, unit: Mention) -> bool:
    """A statement, a function that needs no arguments, or a class whose base is told of its subclasses."""
    header, function = headers(analysis, unit.file)[unit.unit], function_of(analysis, unit)
    if header.owner or (function and function.params):
        return False
    cls = Class(Anchor(unit.file, unit.unit, 0))
    return header.kind != "class" or analysis.inspector(cls.at).declaration(cls, "__init_subclass__", cls) is not None


def _is_helper(analysis: Analysis, unit: Mention, home: str) -> bool:
    """A function or an alias beside the registry, such as `get = partial(route, "GET")`; or a decorator anywhere."""
    if headers(analysis, unit.file)[unit.unit].owner:
        return False
    function = function_of(analysis, unit)
    if function and function.params:
        return unit.file == home or any(type(inner) is ir.Func for inner in ir.walk(function)[1:])
    return unit.file == home and type(analysis.unit(unit.file, unit.unit)) is ir.Assign


def _is_used(analysis: Analysis, unit: Mention) -> bool:
    is_decorated = bool(headers(analysis, unit.file)[unit.unit].head.strip())
    return is_decorated or bool(callers(analysis, EntryPoint(unit.file, unit.unit), ""))


def _direct_writers(analysis: Analysis, registry: Registry) -> Iterator[Mention]:
    """The units that change it in place, or that name a method which does."""
    if isinstance(registry, tuple):
        cls, field = registry
        holders = names_held(analysis, EntryPoint(cls.at.file, cls.at.unit))
    else:
        held = name_value(analysis, registry)
        if type(held) is not Instance:
            users = name_users(analysis, registry, False)
            yield from (one for one in users if registry.name in changed_collections(analysis, one.file, one.unit))
            return
        cls, field, holders = held.cls, "", (registry,)
    methods = _filling_methods(analysis, cls, field)
    if "__init_subclass__" in methods:
        yield from (Mention(one.at.file, one.at.unit, True) for one in with_subclasses(analysis, [cls])[1:])
    for user in (user for holder in holders if methods for user in name_users(analysis, holder, False)):
        if "__call__" in methods or any(map(headers(analysis, user.file)[user.unit].mentions, methods)):
            yield user


@query
def _filling_methods(analysis: Analysis, cls: Class, field: str) -> frozenset[str]:
    """Those that change this field in place, or with no name any field; and the methods that lead to those."""
    run = analysis.inspector(cls.at)
    methods = [one for holder in run.info(cls).lineage for one in run.methods(holder)]
    methods = [one for one in methods if one[0] != dialect_of(cls.at.file).constructor]
    changes = (
        (name, one) for name, method in methods for one in changed_collections(analysis, method.at.file, method.at.unit)
    )
    found: set[str] = set()
    added = {name for name, one in changes if (one == f".{field}" if field else one.startswith("."))}
    while added:
        found |= added
        added = {name for name, method in methods if run.mentions(method, *sorted(added))} - found
    return frozenset(found)


@query
def changed_collections(analysis: Analysis, file: str, unit: str) -> frozenset[str]:
    """The last names of the collections that a unit changes in place. A member's is also there with a dot before it."""
    found: set[str] = set()
    for node in filter(changed_name, ir.walk(analysis.unit(file, unit))):
        target = node.callee if type(node) is ir.Call else node.target if type(node) is ir.Assign else None
        if type(target) is ir.Index or (type(target) is ir.Member and type(node) is ir.Call):
            held = target.obj
            while type(held) is ir.Index:
                held = held.obj
            found.update((held.name, f".{held.name}") if type(held) is ir.Member else (ir.dotted(held),))
    return frozenset(found)
