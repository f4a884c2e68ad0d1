"""Which handler serves this request, and who calls this handler."""

from __future__ import annotations

from typing import Literal

from msgspec.structs import replace

from seamline.answers.gaps.caveats import library_caveats
from seamline.answers.gaps.handed_paths import handed_path_at
from seamline.answers.graph import GraphBuilder, caveat, evidence, link_evidence
from seamline.answers.handler_names import view_class
from seamline.answers.shapes import Caller, HandlerAnswer, Target
from seamline.answers.upward import hyperlinks_to, requests_to
from seamline.base.anchors import Anchor, Clue
from seamline.boundaries.http.cursor import Selection, select
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.senders import deciding_calls
from seamline.boundaries.http.sites import site_of
from seamline.boundaries.http.suggestions import nearest_routes
from seamline.domain.edges import Status
from seamline.domain.facts import ANY_METHOD
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint


def handler_answer(analysis: Analysis, selection: Selection) -> HandlerAnswer:
    links = [link for one in selection.requests for link in one.links]
    failures = (*selection.failures, *(route_table(analysis).failures if links else ()))
    caveats = [caveat(analysis, failure.message, failure.at) for failure in failures]
    caveats += ["the evaluation budget ran out here, so requests may be missing"] if selection.exhausted else []
    if not links:
        return HandlerAnswer("not-a-request", "nothing here sends a request", caveats=tuple(caveats))
    accepted = best_links(links)
    if not accepted:
        first = links[0]
        caveats += library_caveats(analysis, "server") if first.cause != "foreign-host" else ()
        near = first.candidates or (nearest_routes(route_table(analysis), first) if first.cause == "no-route" else ())
        candidates = tuple(_candidate(analysis, route) for route in near if route.handler)
        return HandlerAnswer(
            first.status, first.reason, first.method, first.url, (), candidates, caveats=tuple(caveats)
        )
    caveats += dict.fromkeys(
        f"{link.method or 'a request to'} `{link.url}`: {link.reason}" for link in links if not link.route
    )
    status: Status = "exact" if all(link.status == "exact" for link in accepted) else "strong"
    targets = tuple(_target(analysis, link) for link in accepted)
    assumed = next((link.assumption for link in accepted if link.assumption), None)
    return HandlerAnswer(status, assumed, accepted[0].method, accepted[0].url, targets, caveats=tuple(caveats))


def handler_at(analysis: Analysis, file: str, offset: int) -> HandlerAnswer:
    """As `handler_answer`, but a path that may be sent in a way that was not followed is not called no request."""
    answer = handler_answer(analysis, select(analysis, file, offset))
    if answer.status != "not-a-request":
        return answer
    answer = replace(answer, caveats=(*answer.caveats, *library_caveats(analysis, "client", file)))
    if not (handed := handed_path_at(analysis, file, offset)):
        return answer
    candidates = tuple(_candidate(analysis, route) for route in handed.routes)
    return HandlerAnswer(
        "unsupported", handed.reason, handed.method, handed.url, (), candidates, caveats=answer.caveats
    )


def best_links(links: list[Link]) -> list[Link]:
    """The surest link to each handler, in the order first met."""
    best: dict[object, Link] = {}
    for link in links:
        if link.route and link.route.handler:
            known = best.setdefault(link.route.handler.at, link)
            best[link.route.handler.at] = max(known, link, key=lambda one: one.evidence.confidence)
    return list(best.values())


def _target(analysis: Analysis, link: Link) -> Target:
    route = link.route
    assert route and route.handler
    method = (
        link.method
        if link.method and (link.method in route.methods or ANY_METHOD in route.methods)
        else route.methods[0]
    )
    place, grade = analysis.place(route.handler.at), link.evidence
    found = link_evidence(analysis, link)
    container = view_class(analysis, route.handler)
    return Target(
        route.handler.name, place, method, str(route.pattern), grade.confidence, grade.label, found, container
    )


def _candidate(analysis: Analysis, route: Route) -> Target:
    assert route.handler
    found = evidence(analysis, [Clue(f"registered as `{route.pattern}`", route.endpoint.at)])
    place = analysis.place(route.handler.at)
    return Target(route.handler.name, place, route.methods[0], str(route.pattern), 0.0, "candidate", found)


def callers_of(analysis: Analysis, routes: list[Route]) -> list[Caller]:
    """The sites and the links. Where a site serves other routes too, also the calls that choose these."""
    graph, by_site = GraphBuilder(analysis), dict[Anchor, Caller]()

    def add(at: Anchor, link: Link, kind: Literal["request", "link"]) -> None:
        node, grade = graph.nodes[graph.holder(at)], link.evidence
        asked = (link.method, link.url, grade.confidence, grade.label)
        by_site.setdefault(at, Caller(analysis.place(at), node, *asked, node.test, kind))

    requests = requests_to(analysis, routes)
    for sent in requests:
        add(site_of(analysis, sent), sent.links[0], "request")
    listed = {sent.entry for sent in requests}
    for at, link in deciding_calls(analysis, requests):
        if EntryPoint(at.file, at.unit) not in listed:
            add(at, link, "request")
    for sent in hyperlinks_to(analysis, routes):
        add(sent.request.stack[0], sent.links[0], "link")
    return sorted(by_site.values(), key=lambda caller: (caller.test, caller.location))
