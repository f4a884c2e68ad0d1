"""Broken calls and unreachable routes. `linking` says what fails to match; `certainty` says what is worth an alarm."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from typing import Literal, get_args

from seamline.answers.certainty import is_broken, shadowing
from seamline.answers.gaps.caveats import route_caveats
from seamline.answers.graph import evidence
from seamline.answers.shapes import Answer
from seamline.answers.site_index import sites_by_file
from seamline.base.anchors import Place
from seamline.boundaries.http.addresses import shown
from seamline.boundaries.http.clients import Site
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import HOLE, split
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.suggestions import nearest_routes
from seamline.domain.edges import Data, Evidence
from seamline.domain.facts import ANY_METHOD
from seamline.domain.values import Piece
from seamline.rules.analysis import Analysis

Code = Literal["no-route", "wrong-method", "shadowed-route", "proxy-bypass"]
SILENCER = "seamline-ignore"
_MISSPELT = 0.7
_CODE = "|".join(get_args(Code))
_SILENCED = re.compile(rf"(?:#|//|/\*|<!--)\s*{SILENCER}(?![\w-])((?:[\s:,\[(]+(?:{_CODE}))*)")
_ONLY_COMMENT = re.compile(r"\s*(#|//|\{?\s*/\*|<!--)")


class Fix(Data, frozen=True):
    """Replace what is at `location` by `text`."""

    title: str
    location: Place
    text: str


class Finding(Data, frozen=True):
    code: Code
    message: str
    location: Place
    fix: Fix | None = None
    related: tuple[Evidence, ...] = ()


class FindingsAnswer(Answer, frozen=True):
    findings: tuple[Finding, ...] = ()


def findings(analysis: Analysis, file: str | None = None) -> FindingsAnswer:
    """Of one file, or of the workspace."""
    found = (*_broken_calls(analysis, file), *_shadowed_routes(analysis, file), *_proxy_bypasses(analysis, file))
    ordered = sorted(dict.fromkeys(found), key=lambda one: (one.location, one.message))
    return FindingsAnswer(tuple(ordered), caveats=route_caveats(analysis))


def _broken_calls(analysis: Analysis, file: str | None) -> Iterator[Finding]:
    by_file = sites_by_file(analysis)
    for sites in by_file.values() if file is None else [by_file.get(file, [])]:
        # One expression may be sent in several ways, by a base class for each subclass, say.
        doubtful = {site.at for site in sites if not is_broken(analysis, site)}
        broken = {site.at: site for site in reversed(sites) if site.at not in doubtful}.values()
        # A hook is given a URL in one place and sends it in others: report where the URL is written.
        written_last = sorted(broken, key=lambda site: site.at in site.linked.links[0].variant.provenance)
        for site in {_request_key(one): one for one in written_last}.values():
            finding = _broken_call(analysis, site)
            calls = [analysis.place(at) for at in site.linked.request.stack if at.file == site.at.file]
            around = [call for call in calls if call.line <= finding.location.line <= call.end_line]
            if not _is_silenced(analysis, finding, site.linked.links[0].address.path, around):
                yield finding


def _request_key(site: Site) -> object:
    link = site.linked.links[0]
    return site.linked.entry, link.method, link.variant.url


def _broken_call(analysis: Analysis, site: Site) -> Finding:
    link, place = site.linked.links[0], analysis.place(site.at)
    if link.cause == "wrong-method":
        return Finding("wrong-method", link.reason, place, None, _handlers(analysis, link.candidates))
    message = f"no route serves {link.method} `{shown(link.address.path)}`"
    message += f", which arrives as `{shown(link.path)}`" if link.path != link.address.path else ""
    near = sorted(nearest_routes(route_table(analysis), link), key=lambda route: not _takes(route, link))
    if not near:
        return Finding("no-route", message, place)
    message += f"; the nearest is {' '.join(near[0].methods)} `{near[0].pattern}`"
    return Finding("no-route", message, place, _respelled(analysis, link, near[0]), _handlers(analysis, (near[0],)))


def _takes(route: Route, link: Link) -> bool:
    return link.method in route.methods or ANY_METHOD in route.methods


def _handlers(analysis: Analysis, routes: tuple[Route, ...]) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(f"{' '.join(route.methods)} `{route.pattern}`", analysis.place(route.handler.at))
        for route in routes
        if route.handler
    )


def _respelled(analysis: Analysis, link: Link, route: Route) -> Fix | None:
    """Where one segment differs, and is written once in the source."""
    segments, _ = split(link.path)
    if len(segments) != len(route.outline.segments) or not _takes(route, link):
        return None
    differing = [
        (written, wanted[0])
        for written, wanted in zip(segments, route.outline.segments, strict=True)
        if len(wanted) == 1 and isinstance(wanted[0], str) and written != wanted[0]
    ]
    if len(differing) != 1 or HOLE in differing[0][0] or not re.fullmatch(r"[\w.~:@-]+", differing[0][1]):
        return None
    written, wanted = differing[0]
    if SequenceMatcher(a=written, b=wanted).ratio() < _MISSPELT:
        return None  # another word is another resource, and the request may delete it
    segment = re.compile(rb"(?<![\w.~-])%s(?![\w.~-])" % re.escape(written.encode()))
    pieces = {part.at for part in link.variant.url if isinstance(part, Piece) and not part.secret and part.at}
    places = [
        analysis.place_between(at.file, *match.span())
        for at in pieces
        for match in segment.finditer(analysis.files.text(at.file) or b"", *analysis.span(at))
    ]
    return Fix(f"Change `{written}` to `{wanted}`", places[0], wanted) if len(places) == 1 else None


def _shadowed_routes(analysis: Analysis, file: str | None) -> Iterator[Finding]:
    for route, winner in shadowing(analysis):
        at = route.endpoint.at
        if file not in (None, at.file):
            continue
        assert winner.handler
        written = [clue.at for clue in route.endpoint.path.clues if (clue.at.file, clue.at.unit) == (at.file, at.unit)]
        message = (
            f"{' '.join(route.methods)} `{route.pattern}` is never reached: "
            f"`{winner.pattern}` (`{winner.handler.name}`) is registered first and takes its requests"
        )
        place = analysis.place(written[-1] if written else at)
        finding = Finding("shadowed-route", message, place, None, _handlers(analysis, (winner,)))
        if not _is_silenced(analysis, finding, str(route.pattern), [analysis.place(at)]):
            yield finding


def _proxy_bypasses(analysis: Analysis, file: str | None) -> Iterator[Finding]:
    sources = (source for library in analysis.rules.libraries for source in library.bypass_sources)
    for one in (one for source in sources for one in source(analysis) if file in (None, one.fault.at.file)):
        related = evidence(analysis, [one.advice] if one.advice else [])
        finding = Finding("proxy-bypass", one.fault.text, analysis.place(one.fault.at), None, related)
        if not _is_silenced(analysis, finding, "", []):
            yield finding


def _is_silenced(analysis: Analysis, finding: Finding, path: str, around: list[Place]) -> bool:
    """By a code or a path's glob in the setting; by a comment on its line or its call's, or alone above either."""
    if any(one == finding.code or fnmatchcase(path, one) for one in analysis.files.settings.ignore_findings):
        return True
    lines = analysis.files.lines(finding.location.file)
    numbers = {place.line for place in (finding.location, *around)}
    numbers |= {number - 1 for number in numbers if _ONLY_COMMENT.match(lines.line(number - 1))}
    comments = filter(None, (_SILENCED.search(lines.line(number)) for number in numbers))
    return any(not comment[1] or finding.code in comment[1] for comment in comments)
