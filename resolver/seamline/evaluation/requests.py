"""The requests that a root sends, with each receiver that it may have."""

from __future__ import annotations

import re
from itertools import chain

from msgspec import Struct

from seamline.binding.users import Mention
from seamline.evaluation.callers import Root, callers, name_users, names_held
from seamline.evaluation.declarations import inspector, with_subclasses
from seamline.evaluation.entering import RECEIVER
from seamline.evaluation.evaluator import Evaluator
from seamline.evaluation.facts import Failure, Request, Stored, Variant
from seamline.evaluation.globals import definition_at, mentions_any
from seamline.evaluation.library import Analysis, Call
from seamline.evaluation.machine import MAX_STEPS, MAX_STEPS_ASIDE, MAX_STEPS_QUICK, Mode
from seamline.evaluation.roots import Outcome
from seamline.evaluation.texts import as_text, compatible, whole_trail
from seamline.evaluation.values import (
    Class,
    Function,
    Instance,
    Origin,
    Piece,
    Text,
    Unknown,
    Value,
    join,
    options,
    present,
    text,
    unknown_from,
)
from seamline.graph.anchors import Anchor
from seamline.memo import query
from seamline.source.paths import language_of
from seamline.syntax import ir

PAGE_HOST = "page.localhost"  # stands for wherever the page itself is served
UNKNOWN_CLIENT = "that of a client that could not be followed"
_EMPTY_URL = Unknown("empty until something sets it")
_MAX_RECEIVERS = 64
_MAX_BUILDERS = 40
_ENOUGH_ALIKE = 8
_BUILDER_HOPS = 3
_CREDENTIALS = re.compile(r"[^/]*//([^/]*@)")
_SECRET_CREDENTIALS = re.compile(r"[^/]*//(.*@)")


def send(call: Call, method: Value | str, url: Value, *, direct: bool = False) -> None:
    """Record a request. Every client library ends here."""
    run = call.run
    if run.mode is not Mode.REQUESTS or run.quiet:
        return
    methods = present(run.textual(text(method) if isinstance(method, str) else method))
    variants = [
        Variant(_method(verb), _shown_part(address), whole_trail(address))
        for address in map(as_text, present(run.textual(url)))
        for verb in methods
        if type(verb) is not Text or compatible(verb, address)
    ]
    # Empty text stands for "do not send", or for an address that someone fills in later.
    kept = [one for one in variants if one.url] or [Variant(one.method, (_EMPTY_URL,), one.trail) for one in variants]
    if kept:
        run.emit(Request(tuple(dict.fromkeys(kept)), run.stack or (call.at,), direct))


def _method(verb: Value) -> str | Unknown:
    name = verb.literal if type(verb) is Text and not any(type(p) is Piece and p.secret for p in verb.parts) else None
    return name.upper() if name else Unknown("the method", unknown_from(verb).origin)


def _shown_part(url: Text) -> tuple[Piece | Unknown, ...]:
    """Without credentials, query or fragment: they never choose a route, and may be secret."""
    flat = "".join(part.text if isinstance(part, Piece) else "\0" for part in url.parts)
    has_secret = any(type(part) is Piece and part.secret for part in url.parts)
    credentials = (_SECRET_CREDENTIALS if has_secret else _CREDENTIALS).match(flat)
    hidden = range(*credentials.span(1)) if credentials else range(0)
    ends = [found for mark in "?#" if (found := flat.find(mark, hidden.stop)) >= 0]
    end, position = min(ends, default=len(flat)), 0
    kept: list[Piece | Unknown] = []
    for part in url.parts:
        size = len(part.text) if isinstance(part, Piece) else 1
        shown = flat[position : min(position + size, end)]
        if hidden:
            shown = "".join(character for at, character in enumerate(shown, position) if at not in hidden)
        if shown:
            kept.append(Piece(shown, part.at, part.setting, part.secret) if isinstance(part, Piece) else part)
        position += size
    return tuple(kept)


@query
def requests_of(analysis: Analysis, root: Root) -> Outcome:
    """Past a small budget, only calls that are handed a path are entered: the rest are sites of their own."""
    is_page_code = language_of(root.file) == "typescript" and not analysis.files.is_test(root.file)
    return _Search(analysis, root, MAX_STEPS_QUICK if is_page_code else MAX_STEPS_ASIDE // 2).outcome()


@query
def all_requests_of(analysis: Analysis, root: Root) -> Outcome:
    quick = requests_of(analysis, root)
    return _Search(analysis, root, MAX_STEPS).outcome() if quick.spent else quick


def requests_handing_over(analysis: Analysis, root: Root, function: Anchor) -> Outcome:
    """As if the function that this expression yields were called."""
    return _Search(analysis, root, MAX_STEPS, function).outcome()


class _Search(Struct):
    analysis: Analysis
    root: Root
    allowance: int
    watched: Anchor | None = None

    def outcome(self) -> Outcome:
        """A method runs once for each class that has it; and where a field is not enough, each instance built."""
        analysis, root = self.analysis, self.root
        definition = definition_at(analysis, root.file, root.unit)
        owner = definition.owner if isinstance(definition, Function) else definition
        first = self._run(None)
        if owner is None or not (first.facts or first.lacks == Origin.RECEIVER):
            return first
        outcomes = []
        for cls in _receiving_classes(analysis, owner, definition)[:_MAX_RECEIVERS]:
            typed = first if cls == owner else self._run(Instance(cls, None, None, RECEIVER))
            built = _built_instances(analysis, cls) if _needs_builder(typed, root) else ()
            outcomes += [outcome for one in built if (outcome := self._run(one)).facts] or [typed]
        facts = tuple(dict.fromkeys(fact for outcome in outcomes for fact in outcome.facts))
        return Outcome(facts, first.lacks, any(outcome.spent for outcome in outcomes))

    def _run(self, receiver: Instance | None, stored: tuple[Stored, ...] = ()) -> Outcome:
        run = Evaluator(self.analysis, Mode.REQUESTS, Anchor(self.root.file, self.root.unit, 0))
        run.watched, run.allowance = self.watched, self.allowance
        run.facts += stored
        outcome = run.finish(lambda: run.run_unit(receiver=receiver and run.own_copy(receiver)))
        urls = (variant.url for request in outcome.of(Request) for variant in request.variants)
        if not stored and outcome.of(Stored) and any(type(url[0]) is Unknown for url in urls):
            return self._run(receiver, tuple(outcome.of(Stored)))
        kept = dict.fromkeys(fact for fact in outcome.facts if isinstance(fact, Request | Failure))
        return Outcome(tuple(kept), outcome.lacks, outcome.spent)


def _needs_builder(outcome: Outcome, root: Root) -> bool:
    """On a server, calls on fields of unknown type are everywhere, and seldom hide a client."""
    variants = (variant for request in outcome.of(Request) for variant in request.variants)
    hides_client = outcome.lacks == Origin.RECEIVER and language_of(root.file) == "typescript"
    return hides_client or any(variant.origin == Origin.RECEIVER for variant in variants)


def _receiving_classes(analysis: Analysis, owner: Class, definition: Function | Class | None) -> list[Class]:
    """The owner, and the subclasses that inherit the method or call it from their override."""
    run, family = inspector(analysis, owner.at), with_subclasses(analysis, [owner])
    family = [cls for cls in family if owner in run.info(cls).lineage]
    if isinstance(definition, Function):
        name = definition.at.unit.rpartition(".")[2].partition("#")[0]
        calling = (
            {one.unit.rpartition(".")[0] for one in callers(analysis, Root(owner.at.file, definition.at.unit), "")}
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
def _built_instances(analysis: Analysis, cls: Class) -> tuple[Instance, ...]:
    """The instances that the class's users make, going up while their arguments are the users' own parameters."""
    frontier, seen = [Root(cls.at.file, cls.at.unit)], set[Root]()
    best: list[Instance] = []
    for hop in range(_BUILDER_HOPS):
        found = (
            user
            for root in frontier
            for name in names_held(analysis, root)
            for user in name_users(analysis, name, False)
            if not _only_names_type(analysis, user, name.name, root.unit.rpartition(".")[2])
        )
        roots = [root for root in dict.fromkeys(Root(user.file, user.unit) for user in found) if root not in seen]
        seen.update(roots)
        built = _built_by(analysis, roots, cls)
        instances = [instance for made in built.values() for instance in made]
        if closed := [instance for instance in instances if not _has_open_field(instance)]:
            return _distinct(closed)
        best, frontier = instances or best, list(built)
        if not built and hop:
            break
    return _distinct(best)


def _built_by(analysis: Analysis, roots: list[Root], cls: Class) -> dict[Root, list[Instance]]:
    """A service that many functions make, with no text that could tell one from another, is known after a few."""
    built: dict[Root, list[Instance]] = {}
    for root in roots[:_MAX_BUILDERS]:
        if made := _instances_made(analysis, root).get(cls):
            built[root] = made
            if len(built) == _ENOUGH_ALIKE and not any(map(_may_hold_text, chain(*built.values()))):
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
    return tuple(by_text.values())[:16]


@query
def _instances_made(analysis: Analysis, root: Root) -> dict[Class, list[Instance]]:
    run = Evaluator(analysis, Mode.VALUE, Anchor(root.file, root.unit, 0))
    run.allowance = MAX_STEPS_QUICK if language_of(root.file) == "typescript" else MAX_STEPS_ASIDE
    run.finish(run.run_unit)
    made: dict[Class, list[Instance]] = {}
    for instance in run.instances:
        made.setdefault(instance.cls, []).append(instance)
    return made
