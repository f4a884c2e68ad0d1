"""The requests that an entry point sends, with each receiver that it may have."""

from __future__ import annotations

from functools import partial
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.limits import BUILDER_HOPS, ENOUGH_BUILDERS_ALIKE, MAX_BUILDERS, MAX_INSTANCES, MAX_RECEIVERS
from seamline.base.memo import query
from seamline.domain.facts import Failure, Hyperlink, Outcome, Request, Stored
from seamline.domain.frames import Mode
from seamline.domain.values import (
    Class,
    Function,
    Instance,
    Origin,
    Record,
    Text,
    Unknown,
    join,
    options,
    unknown_from,
)
from seamline.index.mixins import classes_mixing_in
from seamline.interpreter.engine import Interpreter
from seamline.interpreter.entering import RECEIVER
from seamline.interpreter.entry_points import finish, run_unit
from seamline.interpreter.prototypes import construct_from_function, extended_function
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers, name_users, names_held
from seamline.rules.declarations import with_subclasses
from seamline.rules.definitions import definition_at, mentions_any
from seamline.semantics.symbols import Declared
from seamline.semantics.users import Mention
from seamline.source.paths import language_of
from seamline.source.stored_results import stored
from seamline.syntax import ir


@query
@stored
def requests_of(analysis: Analysis, entry: EntryPoint) -> Outcome:
    """What the entry point sends. The cursor, callers, findings and the export all read this one result."""
    return _Search(analysis, entry).outcome()


def requests_handing_over(analysis: Analysis, entry: EntryPoint, *functions: Anchor) -> Outcome:
    """As if the functions that these expressions yield were called."""
    return _Search(analysis, entry, frozenset(functions)).outcome()


@query
def requests_on(analysis: Analysis, method: EntryPoint, cls: Class) -> Outcome:
    """What a method sends for an object of this one class."""
    return _Search(analysis, method).run(Instance(cls, None, None, RECEIVER))


class _Search(Struct):
    analysis: Analysis
    entry: EntryPoint
    watched: frozenset[Anchor] | None = None

    def outcome(self) -> Outcome:
        """A method runs once for each class that has it; and where a field is not enough, each instance built."""
        analysis, entry = self.analysis, self.entry
        definition = definition_at(analysis, entry.file, entry.unit)
        owner = definition.owner if isinstance(definition, Function) else definition
        if constructor := extended_function(analysis.unit(entry.file, entry.unit)):
            is_cut_short = len(name_users(analysis, Declared(entry.file, constructor), False)) > MAX_RECEIVERS
            merged = _merged([self.run(one) for one in _prototype_receivers(analysis, entry.file, constructor)])
            return replace(merged, exhausted=True) if is_cut_short and merged.facts else merged
        first, classes = self.run(None), list[Class]()
        if owner is None:
            classes = classes_mixing_in(analysis, entry)
        elif first.facts or first.lacks == Origin.RECEIVER:
            classes = _receiving_classes(analysis, owner, definition)
        if not classes:
            return first
        outcomes: list[Outcome] = []
        outcomes += [Outcome(exhausted=True)] if len(classes) > MAX_RECEIVERS else []
        for cls in classes[:MAX_RECEIVERS]:
            typed = first if cls == owner else self.run(Instance(cls, None, None, RECEIVER))
            built, is_cut_short = _built_instances(analysis, cls) if _needs_builder(typed, entry) else ((), False)
            outcomes += [outcome for one in built if (outcome := self.run(one)).facts] or [typed]
            outcomes += [Outcome(exhausted=True)] if is_cut_short else []
        return replace(_merged(outcomes), lacks=first.lacks)

    def run(self, receiver: Instance | Record | None, remembered: tuple[Stored, ...] = ()) -> Outcome:
        run = Interpreter(self.analysis, Mode.REQUESTS, Anchor(self.entry.file, self.entry.unit, 0))
        if self.watched is not None:
            run.watch(self.watched)
        run.facts += remembered
        this = run.own_copy(receiver) if type(receiver) is Instance else receiver and run.copy_of(receiver)
        outcome = finish(run, lambda: run_unit(run, receiver=this))
        urls = (variant.url for request in outcome.of(Request) for variant in request.variants)
        if not remembered and outcome.of(Stored) and any(type(url[0]) is Unknown for url in urls):
            return self.run(receiver, tuple(outcome.of(Stored)))
        kept = dict.fromkeys(fact for fact in outcome.facts if isinstance(fact, Request | Hyperlink | Failure))
        return Outcome(tuple(kept), outcome.lacks, outcome.exhausted)


def _merged(outcomes: list[Outcome]) -> Outcome:
    facts = tuple(dict.fromkeys(fact for outcome in outcomes for fact in outcome.facts))
    return Outcome(facts, 0, any(outcome.exhausted for outcome in outcomes))


@query
def _prototype_receivers(analysis: Analysis, file: str, constructor: str) -> tuple[Record | None, ...]:
    """The objects that the users of a constructor function make with it; failing that, one made from unknowns."""
    inspector = Interpreter(analysis, Mode.VALUE, Anchor(file, constructor, 0))
    function = inspector.global_value(file, constructor)
    if type(function) is not Function:
        return (None,)
    made: list[Record] = []
    for user in name_users(analysis, Declared(file, constructor), False)[:MAX_RECEIVERS]:
        if not extended_function(analysis.unit(user.file, user.unit)):
            run = Interpreter(analysis, Mode.VALUE, Anchor(user.file, user.unit, 0))
            finish(run, partial(run_unit, run))
            made += [this for at, this in run.constructed if at == function.at]
    if not made:
        construct_from_function(inspector, function, (), None, RECEIVER)
    return tuple(made) or (inspector.constructed[0][1],)


def _needs_builder(outcome: Outcome, entry: EntryPoint) -> bool:
    """On a server, calls on fields of unknown type are everywhere, and seldom hide a client."""
    variants = (variant for request in outcome.of(Request) for variant in request.variants)
    hides_client = outcome.lacks == Origin.RECEIVER and language_of(entry.file) == "typescript"
    return hides_client or any(variant.origin == Origin.RECEIVER for variant in variants)


def _receiving_classes(analysis: Analysis, owner: Class, definition: Function | Class | None) -> list[Class]:
    """The owner, and the subclasses that inherit the method or call it from their override."""
    run, family = analysis.inspector(owner.at), with_subclasses(analysis, [owner])
    family = [cls for cls in family if owner in run.info(cls).lineage]
    if isinstance(definition, Function):
        name = definition.at.unit.rpartition(".")[2].partition("#")[0]
        calling = (
            {
                one.unit.rpartition(".")[0]
                for one in callers(analysis, EntryPoint(owner.at.file, definition.at.unit), "")
            }
            if len(family) > 1
            else set()
        )
        family = [
            cls
            for cls in family
            if not (found := run.declaration(cls, name)) or found[0] == owner or found[0].at.unit in calling
        ]
    return [cls for cls in family if "abstract" not in run.info(cls).node.modifiers] or [owner]


@query
def _built_instances(analysis: Analysis, cls: Class) -> tuple[tuple[Instance, ...], bool]:
    """The instances that the class's users make, going up while their arguments are the users' own parameters.

    With them comes whether a limit left out some that may differ.
    """
    frontier, seen = [EntryPoint(cls.at.file, cls.at.unit)], set[EntryPoint]()
    best: list[Instance] = []
    is_cut_short = False
    for hop in range(BUILDER_HOPS):
        found = (
            user
            for entry in frontier
            for name in names_held(analysis, entry)
            for user in name_users(analysis, name, False)
            if not _only_names_type(analysis, user, name.name, entry.unit.rpartition(".")[2])
        )
        entries = [
            entry for entry in dict.fromkeys(EntryPoint(user.file, user.unit) for user in found) if entry not in seen
        ]
        seen.update(entries)
        built = _built_by(analysis, entries, cls)
        instances = [instance for made in built.values() for instance in made]
        is_cut_short |= len(entries) > MAX_BUILDERS and (not instances or any(map(_may_hold_text, instances)))
        closed = [instance for instance in instances if not _has_open_field(instance)]
        best, frontier = closed or instances or best, list(built)
        if closed or (not built and hop):
            break
    else:
        is_cut_short |= any(callers(analysis, entry, "") for entry in frontier)
    distinct = _distinct(best)
    return distinct[:MAX_INSTANCES], is_cut_short or len(distinct) > MAX_INSTANCES


def _built_by(analysis: Analysis, entries: list[EntryPoint], cls: Class) -> dict[EntryPoint, list[Instance]]:
    """A service that many functions make, with no text that could tell one from another, is known after a few."""
    built: dict[EntryPoint, list[Instance]] = {}
    for entry in entries[:MAX_BUILDERS]:
        if made := _instances_made(analysis, entry, cls):
            built[entry] = made
            if len(built) == ENOUGH_BUILDERS_ALIKE and not any(map(_may_hold_text, chain(*built.values()))):
                break
    return built


def _may_hold_text(instance: Instance) -> bool:
    held = (one for value in instance.fields.values() for one in options(value))
    return any(type(one) is Text or (type(one) is Unknown and one.declared is None) for one in held)


def _only_names_type(analysis: Analysis, user: Mention, name: str, method: str) -> bool:
    """Most users of a Python class are handed an instance: they call neither it nor the method that builds one."""
    if language_of(user.file) != "python" or not mentions_any(analysis, user.file, user.unit, (name,)):
        return False
    calls = (node for node in ir.walk(analysis.unit(user.file, user.unit)) if type(node) is ir.Call)
    return not any({name, method}.intersection(ir.dotted(call.callee).split(".")) for call in calls)


def _has_open_field(instance: Instance) -> bool:
    unknowns = [value for value in instance.fields.values() if all(type(one) is Unknown for one in options(value))]
    return bool(unknown_from(join(unknowns)).origin) if unknowns else False


def _distinct(instances: list[Instance]) -> tuple[Instance, ...]:
    """One for each set of text fields: the rest would send the same requests."""
    by_text = {
        tuple((name, value.parts) for name, value in instance.fields.items() if type(value) is Text): instance
        for instance in reversed(instances)
    }
    return tuple(by_text.values())


@query
def _instances_made(analysis: Analysis, entry: EntryPoint, cls: Class) -> list[Instance]:
    """Of one class only: the others that a long run makes would take much memory to keep."""
    run = Interpreter(analysis, Mode.VALUE, Anchor(entry.file, entry.unit, 0))
    finish(run, lambda: run_unit(run))
    return [instance for instance in run.instances if instance.cls == cls]
