"""The answer. Whatever is in doubt counts as used, since a reader may delete what is listed."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal, get_args

from seamline.answers.gaps.caveats import request_caveats, route_caveats
from seamline.answers.gaps.requests import unresolved_sites
from seamline.answers.listings import models_answer
from seamline.answers.shapes import Answer, ModelRow
from seamline.answers.unused.declarations import Declaration, unreferenced
from seamline.answers.unused.routes import Uncalled, UncalledRoute, uncalled_routes
from seamline.answers.unused.tables import untouched
from seamline.rules.analysis import Analysis

Kind = Literal["routes", "tables", "declarations"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class UnusedAnswer(Answer, frozen=True):
    """`unresolved_requests` is None if routes were not asked for."""

    routes: tuple[UncalledRoute, ...] = ()
    tables: tuple[ModelRow, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    unresolved_requests: int | None = None
    doubtful_routes: tuple[UncalledRoute, ...] = ()


def unused(analysis: Analysis, kinds: Collection[Kind] = KINDS) -> UnusedAnswer:
    uncalled = Uncalled((), ())
    tables: tuple[ModelRow, ...] = ()
    unresolved, caveats = None, list(route_caveats(analysis))
    if "routes" in kinds:
        uncalled, unresolved = uncalled_routes(analysis), len({site.at for site in unresolved_sites(analysis)})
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
    return UnusedAnswer(uncalled.routes, tables, declarations, unresolved, uncalled.doubtful, caveats=tuple(caveats))
