"""Which callers of a wrapper the search for requests goes up to.

All of a script's or a test's. A back end's wrapper with no known host nearly always calls a third party, and has many
callers, so of those only the ones that write a path which could be ours are run.
"""

from __future__ import annotations

from collections.abc import Sequence

from seamline.boundaries.http.routes import route_table
from seamline.boundaries.http.sites import Linked, resolve_in_callers, selected
from seamline.domain.facts import Request, Variant
from seamline.domain.values import Origin
from seamline.index.requests import requests_of
from seamline.rules.analysis import Analysis
from seamline.rules.callers import callers
from seamline.rules.definitions import mentions_any
from seamline.source.paths import language_of
from seamline.source.stored_results import rechecked_query
from seamline.source.words import PATH_TEXT
from seamline.syntax import ir
from seamline.syntax.lowering import looks_like_path
from seamline.syntax.search import find


def sent_by_callers(analysis: Analysis, wrapper: Linked) -> list[Linked]:
    """An open request, as its callers send it. It stands among them itself, for any that are left out."""
    stack = wrapper.request.stack

    def same(outer: Request) -> Sequence[Variant]:
        return outer.variants if outer.stack[-len(stack) :] == stack else ()

    if _may_be_ours(analysis, wrapper):
        return resolve_in_callers(analysis, wrapper.entry, same)
    if not any(one.variant.origin == Origin.PARAMETER and one.address.base == "unknown" for one in wrapper.links):
        return []
    users = callers(analysis, wrapper.entry, "")
    likely = (user for user in users if _may_name_route(analysis, user.file, user.unit))
    sent = (one for user in likely for one in selected(analysis, user, requests_of(analysis, user).of(Request), same))
    ours = [one for one in sent if one.is_accepted]
    return [*ours, wrapper] if 0 < len({one.entry for one in ours}) < len(users) else ours


def _may_be_ours(analysis: Analysis, wrapper: Linked) -> bool:
    if language_of(wrapper.entry.file) == "typescript" or analysis.files.is_test(wrapper.entry.file):
        return True
    return any(one.address.base not in ("unknown", "foreign") for one in wrapper.links)


@rechecked_query(grouped_by=0)
def _may_name_route(analysis: Analysis, file: str, unit: str) -> bool:
    """Whether a unit holds the text of a path that has the last static segment of some route."""
    if not mentions_any(analysis, file, unit, (PATH_TEXT,)):
        return False
    paths = (one.value for one in find(analysis.unit(file, unit), ir.Str) if looks_like_path(one.value))
    return any(route_table(analysis).knows_any(path.partition("?")[0].split("/")) for path in paths)
