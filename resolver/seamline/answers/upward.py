"""Drawing the way from routes up to the requests that reach them, and on to the components and their events."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from seamline.answers.gaps.callers import caller_caveats
from seamline.answers.graph import GraphBuilder, caveat, evidence, listed_route
from seamline.base.anchors import Anchor, Clue
from seamline.boundaries.http.clients import owning_site, sites_reaching
from seamline.boundaries.http.hyperlinks import all_hyperlinks
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.senders import Sender, senders_of
from seamline.boundaries.http.sites import Linked
from seamline.domain.edges import EdgeKind
from seamline.domain.facts import ANY_METHOD
from seamline.index.children import attribute_at
from seamline.rules.analysis import Analysis
from seamline.syntax import ir

_MOST_DOUBTS = 5


def requests_to(analysis: Analysis, routes: list[Route]) -> list[Linked]:
    """Each with only its links to these very routes: a handler, a viewset or a wrapper may serve others too."""
    return _narrowed(analysis, (site.linked for site in sites_reaching(analysis, routes)), routes) if routes else []


def hyperlinks_to(analysis: Analysis, routes: list[Route]) -> list[Linked]:
    loadable = [route for route in routes if route.protocol == "http" and {"GET", ANY_METHOD} & set(route.methods)]
    return _narrowed(analysis, all_hyperlinks(analysis), loadable) if loadable else []


def _narrowed(analysis: Analysis, requests: Iterable[Linked], routes: list[Route]) -> list[Linked]:
    wanted = {_identity(listed_route(analysis, route)) for route in routes}
    narrowed = []
    for sent in requests:
        links = [one for one in sent.links if one.route and _identity(listed_route(analysis, one.route)) in wanted]
        narrowed += [replace(sent, links=tuple(links))] if links else []
    return narrowed


def routes_listed_as(analysis: Analysis, route_id: str) -> list[Route]:
    """From "METHOD /path", as listings and graphs write it."""
    method, _, path = route_id.partition(" ")
    routes = route_table(analysis).routes
    return [one for one in routes if one.handler and method in one.methods and str(one.pattern) == path]


def _identity(route: Route) -> object:
    return route.endpoint.at, route.handler and route.handler.at, route.methods, route.pattern


def draw_callers(graph: GraphBuilder, routes: list[Route]) -> None:
    for route in (one for one in routes if one.handler):
        graph.route(route)
    requests, hyperlinks = requests_to(graph.analysis, routes), hyperlinks_to(graph.analysis, routes)
    caveats = caller_caveats(graph.analysis, routes, has_callers=bool(requests or hyperlinks))
    graph.caveats.update(dict.fromkeys(caveats))
    draw_senders(graph, requests)
    draw_senders(graph, hyperlinks, "link")


def draw_senders(graph: GraphBuilder, requests: Iterable[Linked], kind: EdgeKind = "http") -> None:
    """Each request's edge to its handler, and the calls that lead to it for that route."""
    note_doubts(graph, draw_senders_with_doubts(graph, requests, kind))


def note_doubts(graph: GraphBuilder, doubts: Sequence[Clue]) -> None:
    graph.caveats.update((caveat(graph.analysis, one.text, one.at), None) for one in doubts[:_MOST_DOUBTS])
    if len(doubts) > _MOST_DOUBTS:
        graph.caveats["more requests may have callers that were not found"] = None


def draw_senders_with_doubts(graph: GraphBuilder, requests: Iterable[Linked], kind: EdgeKind) -> list[Clue]:
    """Returns why callers may be missing."""
    doubts: list[Clue] = []
    for sent, link, senders in senders_of(graph.analysis, (one for one in requests if one.is_accepted), doubts):
        draw_request(graph, sent, link, senders, kind)
    return doubts


def draw_request(graph: GraphBuilder, sent: Linked, link: Link, senders: Iterable[Sender], kind: EdgeKind) -> None:
    """One link's edge to its handler, and the calls of these senders."""
    if not link.route or not link.route.handler:
        return
    analysis = graph.analysis
    crossing = graph.request(sent, owning_site(analysis, sent), link, kind)[-1]
    route = graph.route(link.route, link.method)[:1]
    for sender in senders:
        calls = graph.calls_down(sender.stack, crossing.source)
        graph.serve(calls, route)
        if sender.trigger:
            triggers = evidence(analysis, [_trigger(analysis, sender.trigger)])
            graph.add(replace(calls[0] if calls else crossing, triggers=triggers))


def _trigger(analysis: Analysis, attribute: Anchor) -> Clue:
    written = attribute_at(analysis, attribute)
    assert written
    tag, name = written
    return Clue(f"`{name}` of `<{tag.value if type(tag) is ir.Str else ir.dotted(tag)}>`", attribute)
