"""Drawing the way from routes up to the requests that reach them, and on to the components and their events."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec.structs import replace

from seamline.answers.gaps.callers import caller_caveats
from seamline.answers.graph import GraphBuilder, evidence, listed_route
from seamline.base.anchors import Anchor, Clue
from seamline.boundaries.http.clients import owning_site, sites_reaching
from seamline.boundaries.http.routes import Route
from seamline.boundaries.http.senders import SenderSearch
from seamline.boundaries.http.sites import Linked
from seamline.index.children import attribute_at
from seamline.rules.analysis import Analysis
from seamline.syntax import ir


def requests_to(analysis: Analysis, routes: list[Route]) -> list[Linked]:
    """Each with only its links to these very routes: a handler, a viewset or a wrapper may serve others too."""
    wanted = {_identity(listed_route(analysis, route)) for route in routes}
    narrowed = []
    for sent in (site.linked for site in (sites_reaching(analysis, routes) if routes else ())):
        links = [one for one in sent.links if one.route and _identity(listed_route(analysis, one.route)) in wanted]
        narrowed += [replace(sent, links=tuple(links))] if links else []
    return narrowed


def _identity(route: Route) -> object:
    return route.endpoint.at, route.handler and route.handler.at, route.methods, route.pattern


def draw_callers(graph: GraphBuilder, routes: list[Route]) -> None:
    for route in (one for one in routes if one.handler):
        graph.route(route)
    requests = requests_to(graph.analysis, routes)
    graph.caveats.update(dict.fromkeys(caller_caveats(graph.analysis, routes, has_callers=bool(requests))))
    draw_senders(graph, requests)


def draw_senders(graph: GraphBuilder, requests: Iterable[Linked]) -> None:
    """Each request's edge to its handler, and the calls that lead to it for that route."""
    analysis, search = graph.analysis, SenderSearch(graph.analysis)
    for sent in requests:
        for link in sent.links:
            if not link.route or not link.route.handler:
                continue
            crossing = graph.request(sent, owning_site(analysis, sent), link)[-1]
            route = graph.route(link.route, link.method)[:1]
            for sender in search.senders(replace(sent, links=(link,))):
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
