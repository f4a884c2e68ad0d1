"""The calls that lead to a request site, up to the components.

While a function can reach only one route, a reference to it is enough, and nothing is evaluated. A function that
serves several, such as a base class's `create`, is different: a caller counts for a route only if its own request,
with its own receiver and arguments, goes there. That is how an edge upward keeps its calling context.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, islice

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.limits import MAX_GUESSED_READS
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.sites import Linked, linked, site_of
from seamline.domain.dialects import SCRIPT, dialect_of
from seamline.domain.facts import Request
from seamline.index.access import WRAPPED, Goal, Held, Lost, Used
from seamline.index.children import trigger_of
from seamline.index.components import component_of
from seamline.index.function_flow import FunctionFlow
from seamline.index.handovers import handed_requests
from seamline.index.occurrences import Variables, member_reads, units_naming
from seamline.index.readers import Readers, is_of_parameter
from seamline.index.receivers import depends_on_subclass, heirs_running
from seamline.index.requests import requests_of, requests_on
from seamline.index.static_calls import calls_between
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers
from seamline.rules.definitions import mentions_any
from seamline.rules.routers import library_of
from seamline.rules.slices import value_at
from seamline.semantics.program import headers
from seamline.semantics.script_modules import dependencies
from seamline.source.paths import folder_of
from seamline.syntax import ir
from seamline.syntax.units import TEMPLATE_UNIT

_FRONT_ENDS = frozenset({"react", "preact", "vue", "svelte", "@angular/core"})


class Sender(Struct, frozen=True):
    """One way to a request. `stack` runs from a use of it down to the library's call.

    `trigger` is the attribute of an element that the use is handed to, such as `onClick`, if it is one.
    """

    stack: tuple[Anchor, ...]
    trigger: Anchor | None = None


def senders_above(analysis: Analysis, site: Linked) -> Iterator[tuple[EntryPoint, Request]]:
    """The same request, as each entry point above its site sends it."""
    for _, _, senders in senders_of(analysis, [site]):
        stacks = dict.fromkeys(one.stack for one in senders if _entry(one.stack[0]) != site.entry)
        yield from ((_entry(stack[0]), replace(site.request, stack=stack)) for stack in stacks)


def is_shared(analysis: Analysis, site: Linked) -> bool:
    """Whether it is in a method that goes to other routes for other classes."""
    return not site.links[0].is_named and _goals_of(analysis, site.entry, site.request) is None


def deciding_calls(analysis: Analysis, sites: Iterable[Linked]) -> Iterator[tuple[Anchor, Link]]:
    """For the shared sites: the nearest calls, which choose the class and so the route."""
    for site, link, senders in senders_of(analysis, (one for one in sites if is_shared(analysis, one))):
        above = {_entry(one.stack[0]) for one in senders} - {site.entry}
        for first, *below in (one.stack for one in senders):
            if _entry(first) in above and above.isdisjoint({*map(_entry, below)} - {_entry(first)}):
                call = analysis.node(first)
                yield Anchor(first.file, first.unit, call.callee.n) if type(call) is ir.Call else first, link


def senders_of(
    analysis: Analysis, sites: Iterable[Linked], doubts: list[Clue] | None = None
) -> Iterator[tuple[Linked, Link, list[Sender]]]:
    """For each link of each site. `doubts` is told why callers may be missing.

    One call that goes to many routes is searched once.
    """
    by_call: dict[Hashable, list[Linked]] = {}
    for site in sites:
        by_call.setdefault((site.entry, site.request.stack, site.request.made_under), []).append(site)
    variables = Variables(analysis)
    tools = _Tools(variables, Readers(analysis, variables.typer))
    for same in by_call.values():
        search = _Search(analysis, tools, same)
        by_goal = search.senders()
        if doubts is not None:
            doubts += search.doubts()
        yield from ((site, link, list(by_goal[_goal(link)])) for site in same for link in site.links)


class _Tools(Struct):
    """They remember the types that they worked out, so all searches share them."""

    variables: Variables
    readers: Readers


class _Search:
    """From one call, for the routes that any of `sites` goes to."""

    def __init__(self, analysis: Analysis, tools: _Tools, sites: list[Linked]) -> None:
        self._analysis, self._tools = analysis, tools
        self._site = site = sites[0]
        self._url = site_of(analysis, site)
        self._call = next((at for at in site.request.stack if _entry(at) == site.entry), site.request.stack[0])
        self._with_tests = analysis.files.is_test(site.entry.file)
        self._flow = FunctionFlow(analysis, tools.variables, with_tests=self._with_tests)
        self._senders = {_goal(link): dict[Sender, None]() for one in sites for link in one.links}
        self._evaluated: dict[tuple[EntryPoint, bool], list[Used]] = {}
        self._fault: Clue | None = None
        self._unfollowed: list[Anchor] = []
        self._is_cut_short = False
        self._passing: set[Anchor] = set()  # the calls that evaluation has followed to the site
        self._goals = {site.request.stack: list(self._senders)}  # of the stacks that were evaluated

    def senders(self) -> dict[Hashable, dict[Sender, None]]:
        site = self._site
        goals = (
            frozenset(self._senders) if site.links[0].is_named else _goals_of(self._analysis, site.entry, site.request)
        )
        start = Used(self._analysis.enclosing(self._call), site.request.stack, goals)
        try:
            (self._search_scripts if dialect_of(site.entry.file) is SCRIPT else self._search_server)(start)
        except Exception as error:  # what was found before the fault stays
            if self._analysis.strict:
                raise
            self._fault = Clue(f"the callers of this request could not be searched: {error!r}", self._url)
        return self._senders

    def doubts(self) -> list[Clue]:
        """A fault or a limit; or, if no component was found, an unfollowed call that may be of this request."""
        if self._is_cut_short and not self._fault:
            return [Clue(f"callers were not sought through more than {MAX_GUESSED_READS} unknown objects", self._url)]
        firsts = (sender.stack[0] for senders in self._senders.values() for sender in senders)
        has_screen = any(component_of(self._analysis, at.file, at.unit) for at in (self._call, *firsts))
        unsure = "a component uses a member of this name, on an object that could not be followed"
        if self._fault or has_screen:
            return [self._fault] if self._fault else []
        left = "no component was found: what sends a request is handed to a package here, and not followed from there"
        kept = (at for at in self._flow.left_with if not self._with_tests and _is_front_end_package(self._analysis, at))
        return list(islice(chain((Clue(unsure, at) for at in self._unfollowed), (Clue(left, at) for at in kept)), 1))

    def _search_scripts(self, start: Used) -> None:
        if (keys := self._site.request.made_under) is None:
            self._go_on(start)
        else:
            self._flow.follow(Held(start.top, (*keys, WRAPPED), start.stack, start.goal))
        for event in self._flow.events():
            if isinstance(event, Lost):
                self._find_readers(event.held)
            elif _is_sure(event) or event.stack in self._goals or (event.goal and self._site.links[0].is_named):
                self._accept(event)
            else:
                self._evaluate_use(event)

    def _search_server(self, start: Used) -> None:
        below, seen = [start], {self._site.entry}
        for used in below:  # the list grows
            callee = _entry(used.top)
            for user in callers(self._analysis, callee, ""):
                calls = calls_between(self._analysis, user, callee)
                if calls is None:
                    continue
                bound = [Used(at, (at, *used.stack), used.goal) for at in calls if _is_sure(used)]
                for one in bound if user not in map(_entry, used.stack) else ():
                    self._record(Sender(one.stack), used.goal or ())
                if user not in seen and (uses := bound or self._evaluate(user)):
                    seen.add(user)
                    below += {one.goal: one for one in uses}.values()

    def _accept(self, used: Used) -> None:
        sender = Sender(used.stack, trigger_of(self._analysis, used.top, used.stack[0]))
        self._record(sender, self._goals.get(used.stack, used.goal or ()))
        self._go_on(used)

    def _go_on(self, used: Used) -> None:
        """To the callers of a use's function. Where the class of `this` decides, each of them must be evaluated."""
        analysis, entry = self._analysis, _entry(used.top)
        self._flow.after(replace(used, goal=None) if depends_on_subclass(analysis, used.stack) else used)
        for heir, base in heirs_running(analysis, entry):
            for request in filter(self._passes_site, requests_on(analysis, entry, heir).of(Request)):
                links = linked(analysis, entry, request, request.variants).links
                self._record(Sender((base, *request.stack)), map(_goal, links))

    def _record(self, sender: Sender, goals: Iterable[Hashable]) -> None:
        for goal in filter(self._senders.__contains__, goals):
            self._senders[goal][sender] = None

    def _find_readers(self, member: Held) -> None:
        analysis, name = self._analysis, member.access[0]
        for word in (name, *analysis.rules.generated_names(name)):
            for at in member_reads(analysis, word, self._with_tests):
                if self._flow.has_followed(at, member.access[1:], member.goal):
                    continue
                is_ours = self._tools.readers.is_member(at, member)
                if is_ours:
                    self._flow.read(at, member)
                elif is_ours is None and member.guesses < MAX_GUESSED_READS:
                    self._flow.read(at, replace(member, goal=None, guesses=member.guesses + 1))
                elif is_ours is None:
                    self._is_cut_short = True
                if not is_ours and member.goal and not self._unfollowed:
                    readers = self._tools.readers
                    is_possible = readers.has_same_type(at, member) or (is_ours is None and readers.is_blind(at))
                    self._unfollowed += [at] if is_possible else []
        for file, unit in units_naming(analysis, name, analysis.rules.dispatch_words):
            self._evaluate(EntryPoint(file, unit))
            if TEMPLATE_UNIT in headers(analysis, file):  # it calls what its component maps
                self._evaluate(EntryPoint(file, TEMPLATE_UNIT))
                self._evaluate(EntryPoint(file, TEMPLATE_UNIT), handed=True)

    def _evaluate_use(self, used: Used) -> None:
        """Run the unit; if the function is only handed over there, run it as if it were called."""
        at, call = used.stack[0], self._analysis.node(used.top)
        is_called = type(call) is ir.Call and call.callee.n == at.node
        uses = self._evaluate(_entry(at), handed=not is_called)
        if used.goal and self._passing.isdisjoint((at, used.top)):  # the reference is sure, and nothing narrows it
            self._accept(used)
        elif is_called and not uses and self._depends_on_caller(used):
            self._flow.after(used)
        for use in uses:
            if use.top == at:  # it goes on to the attribute that it is handed to
                self._accept(replace(use, top=used.top))

    def _depends_on_caller(self, used: Used) -> bool:
        """The call is on a helper's parameter; or it leads to one such, and running its unit did not get there."""
        is_unreached = self._passing.isdisjoint((used.stack[0], used.top))
        return any(is_of_parameter(self._analysis, at) for at in used.stack[: None if is_unreached else 1])

    def _evaluate(self, entry: EntryPoint, *, handed: bool = False) -> list[Used]:
        """The unit's own requests that pass through the site, and go to a wanted route or may yet."""
        if (entry, handed) in self._evaluated:
            return self._evaluated[entry, handed]
        analysis, uses = self._analysis, self._evaluated.setdefault((entry, handed), [])
        sent = handed_requests(analysis, entry) if handed else requests_of(analysis, entry).of(Request)
        for request in filter(self._passes_site, sent):
            self._passing.update(request.stack)
            own = next((at for at in request.stack if _entry(at) == entry), None)
            here = linked(analysis, entry, request, request.variants)
            goals = [goal for goal in map(_goal, here.links) if goal in self._senders]
            if own is None or not (goals or here.is_open):
                continue
            self._goals.setdefault(request.stack, []).extend(goals)
            uses.append(used := Used(own, request.stack, _goals_of(analysis, entry, request) if goals else None))
            self._record(Sender(request.stack), goals)
            if dialect_of(entry.file) is SCRIPT:
                self._go_on(used)
        return uses

    def _passes_site(self, request: Request) -> bool:
        return self._call in request.stack or any(self._url in one.provenance for one in request.variants)


def _is_front_end_package(analysis: Analysis, call: Anchor) -> bool:
    """Whether a front end's top-level statement calls a package here. No component runs what a server hands over."""
    node, is_statement = analysis.node(call), headers(analysis, call.file)[call.unit].kind == "statement"
    if type(node) is not ir.Call or not is_statement or component_of(analysis, call.file, call.unit):
        return False
    if _FRONT_ENDS.isdisjoint(dependencies(analysis, folder_of(call.file))):
        return False
    path = library_of(value_at(analysis.inspector(call), replace(call, node=node.callee.n)))
    return bool(path) and not path.startswith(tuple(analysis.rules.routers))


def _goals_of(analysis: Analysis, entry: EntryPoint, request: Request) -> Goal:
    """All that this call of a unit may go to; None if that depends on which object's method the unit is."""
    same = {request, *(one for one in requests_of(analysis, entry).of(Request) if one.stack == request.stack)}
    each = {frozenset(map(_goal, linked(analysis, entry, one, one.variants).links)) for one in same}
    has_receiver = mentions_any(analysis, entry.file, entry.unit, ("this", "self", "super"))
    return None if len(each) > 1 and (has_receiver or "." in entry.unit) else frozenset().union(*each)


def _is_sure(used: Used) -> bool:
    return used.goal is not None and len(used.goal) == 1


def _goal(link: Link) -> Hashable:
    """Where a link goes. For a request that nothing serves, that is its URL."""
    route = link.route
    return (route.handler and route.handler.at, str(route.pattern), link.method) if route else (link.method, link.url)


def _entry(at: Anchor) -> EntryPoint:
    return EntryPoint(at.file, at.unit)
