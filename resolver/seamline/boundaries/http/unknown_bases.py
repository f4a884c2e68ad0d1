"""Which prefix an unknown base ends in, where a path has handlers under several, as `/api/v1` and `/api/v2` may.

A base has one value for all of its requests. So a prefix that serves clearly more of them is the one.
"""

from __future__ import annotations

from itertools import chain

from seamline.base.memo import query
from seamline.boundaries.http.routes import route_table
from seamline.boundaries.http.samples import LEAST_ROUTES, LEAST_SHARE, package_of, routes_with_path, sampled_requests
from seamline.domain.values import Unknown
from seamline.rules.analysis import Analysis

_LEAST_LEAD = 3  # paths that it serves and a rival does not


def prefix_in_base(analysis: Analysis, client: str, base: Unknown, path: str) -> str | None:
    """Empty if the base is only an origin. None if the path has no rival handlers, or the sample does not decide."""
    prefixes = ("", *chain.from_iterable(route_table(analysis).common_prefixes))
    handlers = {one: frozenset(route.handler for route in routes_with_path(analysis, one + path)) for one in prefixes}
    rivals = tuple(prefix for prefix in prefixes if handlers[prefix])
    if len({handlers[prefix] for prefix in rivals}) < 2:
        return None
    return _best_prefix(analysis, package_of(analysis, client), base.reason, rivals)


@query
def _best_prefix(analysis: Analysis, package: str, base: str, prefixes: tuple[str, ...]) -> str | None:
    paths = {one.path for one in sampled_requests(analysis, package, "") if one.base == base}
    served = {prefix: {path for path in paths if routes_with_path(analysis, prefix + path)} for prefix in prefixes}
    best = max(prefixes, key=lambda prefix: len(served[prefix]))
    if len(served[best]) < max(LEAST_ROUTES, LEAST_SHARE * len(paths)):
        return None
    others = (served[prefix] for prefix in prefixes if prefix != best)
    return best if all(one <= served[best] and len(served[best] - one) >= _LEAST_LEAD for one in others) else None
