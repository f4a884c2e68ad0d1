"""The calls that lead to a request site, up to the components.

While a function can reach only the site's route, a reference to it is enough, and nothing is evaluated. A function
that serves several routes, such as a base class's `create`, is different: a caller counts only if its own request,
with its own receiver and arguments, goes to the route. That is how an edge upward keeps its calling context.
"""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.sites import Linked, linked, site_of
from seamline.domain.classes import is_abstract
from seamline.domain.dialects import SCRIPT, dialect_of
from seamline.domain.facts import Request
from seamline.index.children import attribute_at
from seamline.index.components import component_of
from seamline.index.function_flow import CALL, WRAPPED, FunctionFlow, Held, Lost, Used
from seamline.index.handovers import functions_read, handed_requests
from seamline.index.occurrences import Variables, member_reads, units_naming
from seamline.index.requests import requests_of
from seamline.index.static_calls import calls_between
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers
from seamline.semantics.program import headers
from seamline.syntax import ir
from seamline.syntax.units import TEMPLATE_UNIT


class Sender(Struct, frozen=True):
    """One way to the request. `stack` runs from a use of it down to the library's call.

    `trigger` is the attribute of an element that the use is handed to, such as `onClick`, if it is one.
    """

    stack: tuple[Anchor, ...]
    trigger: Anchor | None = None


def senders_above(analysis: Analysis, site: Linked) -> Iterator[tuple[EntryPoint, Request]]:
    """The same request, as each entry point above its site sends it."""
    for sender in SenderSearch(analysis).senders(site):
        if (entry := _entry(sender.stack[0])) != site.entry:
            yield entry, replace(site.request, stack=sender.stack)


class SenderSearch:
    """Keep it for many sites, until the next edit: it remembers the types that it worked out."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.variables = analysis, Variables(analysis)
        self.verdicts: dict[tuple[Anchor, Anchor, Anchor], bool | None] = {}  # see `_Search._is_member`

    def senders(self, site: Linked) -> list[Sender]:
        """Those that reach the routes of `site.links`."""
        search = _Search(self, site)
        return search.in_scripts() if dialect_of(site.entry.file) is SCRIPT else search.on_a_server()


class _Search:
    def __init__(self, shared: SenderSearch, site: Linked) -> None:
        self._analysis, self._typer, self._site = shared.analysis, shared.variables.typer, site
        self._verdicts = shared.verdicts
        self._wanted = {_destination(link) for link in site.links}
        self._url = site_of(self._analysis, site)
        self._first = next((at for at in site.request.stack if _entry(at) == site.entry), site.request.stack[0])
        self._with_tests = self._analysis.files.is_test(site.entry.file)
        self._flow = FunctionFlow(self._analysis, shared.variables, with_tests=self._with_tests)
        self._found: dict[Sender, None] = {}
        self._evaluated: dict[tuple[EntryPoint, bool], list[Used]] = {}

    def in_scripts(self) -> list[Sender]:
        site = self._site
        start = self._analysis.enclosing(self._first)
        self._flow.after(Used(start, site.request.stack, self._is_shared(site.entry, site.request)))
        for event in self._flow.events():
            if isinstance(event, Lost):
                self._find_readers(event.held)
            elif not event.is_shared or self._stays_inside(event):
                self._accept(event)
            else:
                self._evaluate_use(event)
        return list(self._found)

    def on_a_server(self) -> list[Sender]:
        site = self._site
        below = [Used(self._first, site.request.stack, self._is_shared(site.entry, site.request))]
        seen = {site.entry}
        for used in below:  # the list grows
            callee = _entry(used.top)
            for user in (one for one in callers(self._analysis, callee, "") if one not in seen):
                calls = () if used.is_shared else calls_between(self._analysis, (user, callee))
                bound = [Used(at, (at, *used.stack), False) for at in calls]
                if uses := bound or self._evaluate(user):
                    seen.add(user)
                    below.append(uses[0])
                self._found.update((Sender(one.stack), None) for one in bound)
        return list(self._found)

    def _accept(self, used: Used) -> None:
        is_attribute = attribute_at(self._analysis, used.top) is not None
        if not used.is_shared or any(one.stack == used.stack for one in self._found):
            self._found[Sender(used.stack, used.top if is_attribute else None)] = None
        self._flow.after(used)

    def _stays_inside(self, used: Used) -> bool:
        """A function that is written in place and handed on is no new caller."""
        return used.stack == self._site.request.stack or any(
            one.stack == used.stack for uses in self._evaluated.values() for one in uses
        )

    def _find_readers(self, member: Held) -> None:
        analysis, name = self._analysis, member.access[0]
        for word in (name, *analysis.rules.generated_names(name)):
            for at in member_reads(analysis, word, self._with_tests):
                if self._flow.has_followed(at, member.access[1:]):
                    continue
                if (key := (at, member.at, member.stack[0])) not in self._verdicts:
                    self._verdicts[key] = self._is_member(at, member)
                if (is_ours := self._verdicts[key]) is not False:
                    self._flow.read(at, member if is_ours else replace(member, is_shared=True))
        for file, unit in units_naming(analysis, name, analysis.rules.dispatch_words):
            self._evaluate(EntryPoint(file, unit))
            if TEMPLATE_UNIT in headers(analysis, file):  # its template calls what it maps
                self._evaluate(EntryPoint(file, TEMPLATE_UNIT))
                self._evaluate(EntryPoint(file, TEMPLATE_UNIT), handed=True)

    def _is_member(self, read: Anchor, member: Held) -> bool | None:
        """Whether a read is of this member: by declared types, or by its value. None if neither can tell."""
        analysis = self._analysis
        declared = self._typer.declarations(read) if type(analysis.node(read)) is ir.Member else ()
        if member.at in declared:
            return True
        if member.access[1:2] not in ((CALL,), (WRAPPED,)) or any(map(self._has_own_body, declared)):
            return False if declared else None
        functions = functions_read(analysis, read)
        if functions is None:
            return None
        around = {
            Anchor(member.stack[0].file, member.stack[0].unit, one.n) for one in analysis.nodes_down_to(member.stack[0])
        }
        if not around.isdisjoint(functions):
            return True
        on_the_way = {_entry(at) for at in (member.at, *member.stack)}
        is_open = not functions and self._is_of_parameter(read)
        return (
            None if is_open or any(_entry(one) in on_the_way or self._is_abstract(one) for one in functions) else False
        )

    def _has_own_body(self, declared: Anchor) -> bool:
        method = self._analysis.unit(declared.file, declared.unit)
        return (
            type(method) is ir.Func and bool(method.name and method.name.n == declared.node) and not is_abstract(method)
        )

    def _is_abstract(self, function: Anchor) -> bool:
        return type(node := self._analysis.node(function)) is ir.Func and is_abstract(node)

    def _is_of_parameter(self, at: Anchor) -> bool:
        """Whether it is a member of what a helper's caller passes in: then only that caller knows what it is."""
        path = self._analysis.nodes_down_to(at)
        if type(read := path[-1]) is not ir.Member or component_of(self._analysis, at.file, at.unit):
            return False
        outermost = next((one for one in path if type(one) is ir.Func), None)
        given = {name.id for one in (outermost.params if outermost else ()) for name in ir.bound_names(one.target)}
        return ir.dotted(read.obj) in given

    def _evaluate_use(self, used: Used) -> None:
        """Run the unit; if the function is only handed over there, run it as if it were called."""
        at = used.stack[0]
        call = self._analysis.node(used.top)
        is_called = type(call) is ir.Call and call.callee.n == at.node
        uses = self._evaluate(_entry(at), handed=not is_called)
        if is_called and not uses and self._is_of_parameter(at):
            self._flow.after(used)
        for use in uses:
            if use.top == at:  # it goes on to the attribute that it is handed to
                self._accept(replace(use, top=used.top))

    def _evaluate(self, entry: EntryPoint, *, handed: bool = False) -> list[Used]:
        """The unit's own requests that pass through the site, and go to its route or may yet."""
        if (entry, handed) in self._evaluated:
            return self._evaluated[entry, handed]
        uses = self._evaluated[entry, handed] = []
        sent = handed_requests(self._analysis, entry) if handed else requests_of(self._analysis, entry).of(Request)
        for request in filter(self._passes_site, sent):
            own = next((at for at in request.stack if _entry(at) == entry), None)
            here = linked(self._analysis, entry, request, request.variants)
            arrives = not self._wanted.isdisjoint(map(_destination, here.links))
            if own is None or not (arrives or here.is_open):
                continue
            uses.append(used := Used(own, request.stack, not arrives or self._is_shared(entry, request)))
            if arrives:
                self._found[Sender(request.stack)] = None
            if dialect_of(entry.file) is SCRIPT:
                self._flow.after(used)
        return uses

    def _passes_site(self, request: Request) -> bool:
        return self._first in request.stack or any(self._url in one.provenance for one in request.variants)

    def _is_shared(self, entry: EntryPoint, request: Request) -> bool:
        """Whether the same call also goes elsewhere, with another receiver or argument."""
        if self._site.links[0].is_named:
            return False
        same = {request, *(one for one in requests_of(self._analysis, entry).of(Request) if one.stack == request.stack)}
        sent = [linked(self._analysis, entry, one, one.variants) for one in same]
        routes = {_destination(link) for one in sent for link in one.links if link.route}
        return len(routes) > 1


def _destination(link: Link) -> object:
    route = link.route
    return route and (route.endpoint.at, route.handler and route.handler.at, route.pattern, link.method)


def _entry(at: Anchor) -> EntryPoint:
    return EntryPoint(at.file, at.unit)
