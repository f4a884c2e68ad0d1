"""The answer. Whatever is in doubt counts as used, since a reader may delete what is listed."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Literal, get_args

from seamline.answers.gaps.caveats import request_caveats, route_caveats
from seamline.answers.listings import models_answer, route_rows
from seamline.answers.shapes import Answer, ModelRow, RouteRow
from seamline.answers.unused.declarations import Declaration, unreferenced
from seamline.answers.unused.tables import untouched
from seamline.base.anchors import Anchor, Place
from seamline.boundaries.http.clients import all_sites
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import HOLE
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.facts import ANY_METHOD
from seamline.rules.analysis import Analysis
from seamline.source.words import longest_word

Kind = Literal["routes", "tables", "declarations"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class UncalledRoute(RouteRow, frozen=True):
    """`spelled_at` is where a script may spell its path: for a link, an image, or a request with an unknown part."""

    called_by_tests: bool = False
    spelled_at: Place | None = None


class UnusedAnswer(Answer, frozen=True):
    """`unresolved_requests` is None if routes were not asked for."""

    routes: tuple[UncalledRoute, ...] = ()
    tables: tuple[ModelRow, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    unresolved_requests: int | None = None


def unused(analysis: Analysis, kinds: Collection[Kind] = KINDS) -> UnusedAnswer:
    routes: tuple[UncalledRoute, ...] = ()
    tables: tuple[ModelRow, ...] = ()
    unresolved, caveats = None, list(route_caveats(analysis))
    if "routes" in kinds:
        routes, unresolved = _uncalled(analysis)
        counted = "1 request was" if unresolved == 1 else f"{unresolved} requests were"
        caveats.insert(0, f"{counted} unresolved" + ("; each may hide a caller" if unresolved else ""))
        caveats += request_caveats(analysis)
    if "tables" in kinds:
        rows = (ModelRow(model.name, model.table, analysis.place(model.at)) for model in untouched(analysis))
        tables = tuple(sorted(rows, key=lambda row: row.location))
        caveats += models_answer(analysis).caveats
    declarations = tuple(unreferenced(analysis)) if "declarations" in kinds else ()
    if skipped := len(analysis.files.skipped):
        caveats.append(f"files that could not be read may hide a use: {skipped}")
    return UnusedAnswer(routes, tables, declarations, unresolved, caveats=tuple(caveats))


def _uncalled(analysis: Analysis) -> tuple[tuple[UncalledRoute, ...], int]:
    called, tested, unresolved = set[object](), set[object](), set[object]()
    open_ended: list[tuple[Link, Anchor]] = []
    for site in all_sites(analysis):
        is_test = analysis.files.is_test(site.at.file)
        for link in site.linked.links:
            reached = (link.route,) if link.route else link.candidates if link.cause == "tie" else ()
            (tested if is_test else called).update(map(_served_by, reached))
            if is_test or link.cause in ("foreign-host", "library-route"):
                continue
            if not link.route:
                unresolved.add(site.at)
            if HOLE in link.path and link.path.strip("/" + HOLE):
                open_ended.append((link, site.at))
    idle = [route for route in route_table(analysis).routes if _served_by(route) not in called]
    in_tests = set(route_rows(analysis, (route for route in idle if _served_by(route) in tested)))
    rows = []
    for row in route_rows(analysis, idle):
        fitting = (analysis.place(at) for link, at in open_ended if _could_reach(link, row))
        spelled = next(fitting, None) or _spelled(analysis, row.path)
        rows.append(
            UncalledRoute(
                row.method, row.path, row.name, row.location, row.condition, row.protocol, row in in_tests, spelled
            )
        )
    return tuple(rows), len(unresolved)


def _could_reach(link: Link, route: RouteRow) -> bool:
    """The linker binds an unknown segment to a parameter, but at run time it may spell a static one."""
    sent, served = link.path.strip("/").split("/"), route.path.strip("/").split("/")
    if len(sent) != len(served) or (link.method and route.method not in (link.method, ANY_METHOD)):
        return False
    return all(one == other or HOLE in one or "{" in other for one, other in zip(sent, served, strict=True))


def _spelled(analysis: Analysis, path: str) -> Place | None:
    """The first segment may come from a constant, if two more tell the path apart."""
    segments = path.strip("/").split("/")
    segments = segments[1:] if sum("{" not in one for one in segments[1:]) > 1 else segments
    word = longest_word(" ".join(one for one in segments if "{" not in one))
    parts = (r"\$\{[^}]*\}" if "{" in one else re.escape(one) for one in segments)
    pattern, files = re.compile(f"/{'/'.join(parts)}/?[?\"'`]".encode()), analysis.files
    served = {at.file for at in route_table(analysis).by_handler}
    for file in files.with_word("typescript", word):
        if not files.is_test(file) and file not in served and (found := pattern.search(files.text(file) or b"")):
            return analysis.place_between(file, found.start(), found.end() - 1)
    return None


def _served_by(route: Route) -> object:
    """A request to one of a handler's paths keeps all of them. A view class has a handler for each method."""
    return route.handler and (route.handler.at, route.methods)
