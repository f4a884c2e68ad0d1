"""Registries: shared collections that modules fill as they are imported, and from which routes are then registered.

    ROUTES = []                                             # the registry
    def route(path): ...  ROUTES.append((path, view)) ...   # a helper
    @route("/pots")                                         # a filler, in any module
    def pots(): ...
    for path, view in ROUTES: app.add_url_rule(path, ...)   # the entry point

No module is run from top to bottom, so the entry point finds `ROUTES` empty. It therefore gets two runs:

1. `first_run` notes the empty shared collections that it reads. Most entry points read none, and are done.
2. `log_once_filled` finds their fillers, runs those on its own copies of them, and runs the entry point again.

A filler counts only if the entry point's program loads its module. Whatever else may add to a registry is a *doubt*,
which is recorded as a loss if the registry bears on routes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Application, Endpoint, Loss, Middleware, Mount, Outcome
from seamline.domain.frames import EFFECTS
from seamline.domain.values import RUNTIME, Class, Function, Handle, Instance, Record, Seq, Unknown, Value
from seamline.index.registry_writers import (
    Registry,
    changed_collections,
    doubt_about,
    function_of,
    is_loaded,
    writers_of,
)
from seamline.interpreter.decorators import decorate
from seamline.interpreter.engine import Interpreter, effects_of
from seamline.interpreter.entry_points import finish, run_unit
from seamline.rules.analysis import Analysis
from seamline.rules.context import Context
from seamline.rules.definitions import definition_at
from seamline.semantics.program import unit_order
from seamline.semantics.symbols import Declared, Symbol
from seamline.semantics.users import Mention
from seamline.syntax import ir

_GOING_THROUGH = frozenset(
    {"forEach", "map", "flatMap", "filter", "reduce", "sort", "slice", "copy", "items", "entries", "keys", "values"}
)


Work = Callable[[Context], None] | None
"""What a library runs in the place of an entry point's unit, if anything."""


class FirstRun(Struct, frozen=True):
    log: Outcome
    read: tuple[Registry, ...] = ()
    gone_through: tuple[Registry, ...] = ()


@query
def first_run(analysis: Analysis, entry: Mention, work: Work) -> FirstRun:
    """With every registry as its own module leaves it."""
    run = _StartUp(analysis, entry)
    log = finish(run, lambda: (work or run_unit)(run))
    if _adds_one_thing(analysis, entry, log):
        return FirstRun(log)
    read = tuple(one for one, value in run.read.items() if run.may_lack(value))
    gone_through = tuple(one for one in read if run.went_through(run.read[one]))
    kept = (one for one in read if one in gone_through or not _is_cache(analysis, one, run.entered_units))
    return FirstRun(log, tuple(kept), gone_through)


def _is_cache(analysis: Analysis, registry: Registry, entered: set[Anchor]) -> bool:
    """A function that the run entered looks a key up and stores it. What other programs store there is their own."""
    if isinstance(registry, tuple):
        return False
    units = {at.unit for at in entered if at.file == registry.file}
    return any(registry.name in changed_collections(analysis, registry.file, unit) for unit in sorted(units))


def _adds_one_thing(analysis: Analysis, entry: Mention, log: Outcome) -> bool:
    """A statement that adds one route or middleware needs no registry, whatever its arguments read."""
    is_call = type(analysis.unit(entry.file, entry.unit)) is ir.Call
    if not is_call or any(isinstance(fact, Application | Loss) for fact in log.facts):
        return False
    return len(log.of(Endpoint)) == 1 or (bool(log.of(Middleware)) and not log.of(Mount))


def routing_log(analysis: Analysis, entry: Mention) -> Outcome:
    """What an entry point registers once the registries that it reads are filled."""
    if not entry.in_body:
        return effects_of(analysis, entry)
    return log_once_filled(analysis, entry, None) or first_run(analysis, entry, None).log


def log_once_filled(analysis: Analysis, entry: Mention, work: Work) -> Outcome | None:
    """None if no registry bears on its routes."""
    first = first_run(analysis, entry, work)
    writers = {one: writers_of(analysis, one) for one in first.read}
    writers = {one: found for one, found in writers.items() if found.fillers or one in first.gone_through}
    fillers = [one for found in writers.values() for one in found.fillers if _comes_before(analysis, one, entry)]
    doubts = [one for found in writers.values() for one in found.doubts]
    if not fillers and not doubts:
        return None
    # A cache or a table of settings has writers too. What tells them apart is whether their contents change the routes.
    fullest = _run_filled(analysis, entry, work, writers, fillers, first.gone_through)[0]
    if _outline(fullest) == _outline(first.log):
        return None
    loaded = [one for one in fillers if is_loaded(analysis, one, entry.file)]
    doubts += (doubt_about(one, "which nothing is seen to import or call") for one in fillers if one not in loaded)
    log, entered = _run_filled(analysis, entry, work, writers, loaded)
    doubts = list({(one.at.file, one.message): one for one in doubts if one.at not in entered}.values())
    return replace(log, facts=(*log.facts, *doubts))


def _outline(log: Outcome) -> list[object]:
    endpoints = ((one.methods, one.path, one.handler and one.handler.at) for one in log.of(Endpoint))
    mounts = ((one.child, one.prefix) for one in log.of(Mount))
    return [*endpoints, *mounts, len(log.of(Loss)), len(log.of(Middleware))]


def _comes_before(analysis: Analysis, filler: Mention, entry: Mention) -> bool:
    """A module's statement sees nothing of the decorators and statements below it."""
    node = analysis.unit(entry.file, entry.unit)
    may_wait = any(isinstance(one, ir.Func | ir.ClassDef) for one in ir.walk(node))
    if filler.file != entry.file or may_wait or (filler.in_body and function_of(analysis, filler)):
        return filler != entry
    order = unit_order(analysis, entry.file)
    return order[filler.unit] < order[entry.unit]


def _run_filled(
    analysis: Analysis,
    entry: Mention,
    work: Work,
    registries: Iterable[Registry],
    fillers: Sequence[Mention],
    left_open: Sequence[Registry] = (),
) -> tuple[Outcome, set[Anchor]]:
    """The log, and the functions that ran. The registries that are `left_open` also hold something unknown."""
    run = _StartUp(analysis, entry)

    def start() -> None:
        for registry in registries:
            run.adopt(registry, is_open=registry in left_open)
        with run.silently():  # what a filler itself registers is in its own log
            for unit in dict.fromkeys(fillers):
                run.run_import(unit)
        (work or run_unit)(run)

    return finish(run, start), run.entered_units


class _StartUp(Interpreter):
    """A run that notes the shared collections which it reads, and may be given its own copies of them to fill."""

    __slots__ = ("copies", "empties", "entered_units", "read")

    def __init__(self, analysis: Analysis, entry: Mention) -> None:
        super().__init__(analysis, EFFECTS, Anchor(entry.file, entry.unit, 0))
        self.read: dict[Registry, Value] = {}
        self.copies: dict[Value, Value] = {}
        self.empties: set[Value] = set()  # the collections that it went through in vain
        self.entered_units: set[Anchor] = set()

    def _current_value(self, symbol: Symbol | None) -> Value:
        value = super()._current_value(symbol)
        return self._noted(symbol, value) if type(symbol) is Declared else value

    def symbol_value(self, symbol: Symbol | None) -> Value:
        value = super().symbol_value(symbol)
        return self._noted(symbol, value) if type(symbol) is Declared else value

    def class_field(self, cls: Class, name: str) -> Value:
        value = super().class_field(cls, name)
        return self._noted((cls, name), value) if cls.scope is None else value

    def elements(self, value: Value) -> tuple[Sequence[Value], Value | None]:
        found = super().elements(value)
        if isinstance(value, Seq | Record | Handle) and not found[0]:
            self.empties.add(value)
        return found

    def external_member(self, path: str, name: str, receiver: Value | None, at: Anchor | None) -> Value:
        if name in _GOING_THROUGH and isinstance(receiver, Seq | Record | Handle) and _is_empty(receiver):
            self.empties.add(receiver)
        return super().external_member(path, name, receiver, at)

    def enter(
        self, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value:
        self.entered_units.add(function.at)
        return super().enter(function, arguments, keywords, rest)

    def _noted(self, registry: Registry, value: Value) -> Value:
        if type(value) is Function and type(value.this) is Instance and value.this in self.copies:
            return replace(value, this=self.copies[value.this])  # `get = routes.get`
        if not isinstance(value, Seq | Record | Instance | Handle) or self.is_router(value):
            return value
        if type(value) is Instance or _is_empty(value):
            self.read[registry] = value
        return self.copies.get(value, value)

    def _held_by(self, registry: Value) -> list[Value]:
        if not isinstance(registry, Record | Instance):
            return []
        lazy = self.initial_fields.get(registry, {}) if type(registry) is Instance else {}
        return [*registry.fields.values(), *lazy.values()]

    def went_through(self, registry: Value) -> bool:
        """Through it, or through a collection that it holds."""
        return any(one is empty for one in (registry, *self._held_by(registry)) for empty in self.empties)

    def may_lack(self, registry: Value) -> bool:
        """An object counts only if it has a collection that was gone through, maybe by `Object.values`."""
        if type(registry) is not Instance:
            return True
        has_table = any(type(one) is Record and not one.fields for one in self._held_by(registry))
        is_copied = any(type(one) is Seq and self.owns(one) for one in self.empties)
        return (has_table and is_copied) or self.went_through(registry)

    def adopt(self, registry: Registry, *, is_open: bool) -> None:
        """From here on, the run reads copies that it may change: of the registry, and of all that it holds."""
        pending: list[Seq | Record | Instance | Handle] = []

        def copied(value: Value) -> Value:
            if not isinstance(value, Seq | Record | Instance | Handle) or self.is_router(value):
                return value
            if value not in self.copies:
                self.copies[value] = made = replace(value, owner=self.token)
                pending.append(made)
            return self.copies[value]

        copied(self.class_field(*registry) if isinstance(registry, tuple) else self.symbol_value(registry))
        for copy in pending:  # the list grows
            if isinstance(copy, Seq):
                copy.items, copy.depth = list(copy.items), 0
                copy.more = RUNTIME if is_open and not copy.items else copy.more
            else:
                copy.fields = {name: copied(held) for name, held in copy.fields.items()}
                if is_open and type(copy) is Record and not copy.fields:
                    copy.rest = RUNTIME

    def run_import(self, unit: Mention) -> None:
        """What importing its module does with a unit; a function with no parameters is called as well."""
        node, definition = self.analysis.unit(unit.file, unit.unit), definition_at(self.analysis, unit.file, unit.unit)
        with self.within(frame := self.frame_at(Anchor(unit.file, unit.unit, 0))):
            if definition is None or not isinstance(node, ir.Func | ir.ClassDef):
                self.execute((node,), frame)
            elif not unit.in_body:
                decorate(self, node, definition, frame)
            elif type(definition) is Function:
                self.enter(definition, (), {}, None)
            elif type(definition) is Class and type(node) is ir.ClassDef:
                given = self.evaluate_arguments(tuple(one for one in node.bases if type(one) is ir.Keyword), frame)[1]
                found = self.declaration(definition, "__init_subclass__", definition)
                if found and type(hook := self.member(found[0], "__init_subclass__")) is Function:
                    self.enter(replace(hook, this=definition), (), given, None)
        self.unrun.clear()


def _is_empty(value: Value) -> bool:
    """An empty list or dict, or a `Map` or table that holds only such."""

    def is_bare(one: Value) -> bool:
        return (type(one) is Seq and not one.items) or (type(one) is Record and not one.fields)

    held = value.fields.values() if isinstance(value, Record | Handle) else ()
    return all(map(is_bare, held or (value,)))
