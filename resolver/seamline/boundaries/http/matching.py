"""Which route a framework would choose for a path."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat

from msgspec import Struct

from seamline.base import regexes
from seamline.boundaries.http.query_conditions import chosen_by_query
from seamline.boundaries.http.routes import Fit, Route, RouteTable
from seamline.domain.facts import ANY_METHOD, WEBSOCKET, Variant
from seamline.domain.patterns import Parameter, Segment

HOLE = "\0"  # stands in a path for what is known only at run time
_KEPT_PATHS = 5_000
# What a hole is tried as, against a converter or a segment that is partly static.
_SAMPLES = ("1", "x", "123e4567-e89b-42d3-a456-426614174000", "2024", "01", "X", "2024-01-01", "x.y")


class Verdict(Struct, frozen=True):
    """`chosen` are the routes that serve the request: one, or one per method where that is unknown."""

    chosen: tuple[Fit, ...] = ()
    other_methods: tuple[Fit, ...] = ()


def split(path: str) -> tuple[list[str], bool]:
    """The segments, and whether a slash follows the last."""
    segments = path.removeprefix("/").split("/")
    return (segments[:-1], len(segments) > 1) if not segments[-1] else (segments, False)


def fits_in(table: RouteTable, path: str) -> list[Fit]:
    """Remembered, since one request asks many times."""
    found = table.asked.get(path)
    if found is None:
        if len(table.asked) > _KEPT_PATHS:
            table.asked.clear()
        segments, slash = split(path)
        found = table.asked[path] = fits(table.near(segments), segments, slash)
    return found


def fits(routes: Iterable[Route], segments: list[str], slash: bool) -> list[Fit]:
    """The routes whose path matches, whatever their method."""
    found = []
    for route in routes:
        outline, matching = route.outline, route.matching
        extra = len(segments) - len(outline.segments) if outline.has_gap and not outline.stretches else 0
        if extra < 0 or not _matches(outline.segments, segments[extra:], matching.ignore_case):
            continue
        if outline.slash and len(segments) < len(outline.segments):  # even an empty parameter lies between slashes
            continue
        ends_open = outline.stretches and not outline.slash and is_rest(outline.segments[-1])
        if ends_open:
            is_redirect = len(segments) < len(outline.segments) and not slash and len(outline.segments) > 1
            is_redirect &= matching.order != "score"  # Spring's `/a/**` takes `/a`
        else:
            is_redirect = slash != outline.slash
        if not is_redirect or matching.slashes == "ignored":
            found.append(Fit(route, loose=is_redirect))
        elif matching.slashes == "redirect" or (matching.slashes == "append" and not slash):
            found.append(Fit(route, redirected=True, loose=True))
    return found


def with_likely_prefix(found: Sequence[Fit], segments: list[str], *, is_whole_path: bool) -> list[Fit]:
    """Of routes with an unknown prefix, those that explain the most of the path, and whose prefix it may have."""
    possible = [fit for fit in found if not is_whole_path or _may_have_prefix(fit.route, segments)]
    outlines = [fit.route.outline for fit in possible]
    return [
        fit
        for fit, own in zip(possible, outlines, strict=True)
        if not any(own.statics < other.statics and len(own.segments) < len(other.segments) for other in outlines)
    ]


def _may_have_prefix(route: Route, segments: list[str]) -> bool:
    gap, before = route.pattern.gap, iter(segments)
    return all(any(one == HOLE or one.startswith(start) for one in before) for start in (gap.starts if gap else ()))


def choose(found: Sequence[Fit], sent: Variant) -> Verdict:
    """Among the fits of one application."""
    if not found:
        return Verdict()
    matching, method, headers = found[0].route.matching, sent.known_method, sent.headers
    is_socket = method == WEBSOCKET
    found = [fit for fit in found if (WEBSOCKET in fit.route.methods) == is_socket and not fit.route.endpoint.hidden]
    found = [fit for fit in found if _has_headers(fit.route, headers) is not False]
    if matching.order == "score":
        ranked = sorted(found, key=lambda fit: (_score(fit.route), _specificity(fit.route), fit.loose, fit.route.rank))
    elif matching.order == "specificity":  # such routers weigh a redirect as they do any other match
        ranked = sorted(found, key=lambda fit: (_specificity(fit.route), fit.loose, fit.route.rank))
    elif matching.order == "prefix":
        ranked = sorted(found, key=lambda fit: (fit.redirected, -_static_depth(fit.route), fit.route.rank))
    else:
        # A catch-all that serves the page would hide every redirect; it is no handler of ours.
        direct = [fit for fit in found if not fit.redirected]
        ranked = sorted(direct if any(fit.route.outline.statics for fit in direct) else found, key=_registration)
    if ranked and not matching.method_first:
        ranked = [fit for fit in ranked if _is_same_view(fit.route, ranked[0].route)]
    if method is None:
        best = [fit for fit in ranked if fit.route.outline.statics == ranked[0].route.outline.statics]
        return Verdict(tuple({fit.route.methods: fit for fit in reversed(best)}.values()))
    taken = [fit for fit in ranked if _takes(fit.route, method)]
    if taken and method == "HEAD":
        taken = _explicit_head(taken) or taken
    if taken and (matching.shares_paths or taken[0].route.endpoint.headers):
        # Of mappings with one path and method, headers, parameters or media types choose, and few requests show them.
        first = taken[0].route
        rivals = [fit for fit in taken if (fit.route.pattern, fit.route.methods) == (first.pattern, first.methods)]
        rivals = [fit for fit in rivals if _has_headers(fit.route, headers)] or rivals
        return Verdict(tuple(chosen_by_query(rivals, sent.query)))
    # A route that only some setting registers yields to the one that stands in its place by default.
    usual = (fit for fit in taken if fit.route.pattern == taken[0].route.pattern and not fit.route.condition)
    return Verdict((next(usual, taken[0]),)) if taken else Verdict((), tuple(ranked))


def _is_same_view(route: Route, other: Route) -> bool:
    """Whether one registration made both. Where routes are files, the path alone tells."""
    return route.pattern == other.pattern and (route.endpoint.at == other.endpoint.at or bool(route.application.home))


def _has_headers(route: Route, sent: Sequence[tuple[str, str]]) -> bool | None:
    """Whether a request has a header that the route asks for. None if either does not say."""
    wanted = route.endpoint.headers
    pairs = [(regexes.compiled(regex), value) for name, regex in wanted for given, value in sent if given == name]
    return (
        any(pattern and pattern.fullmatch(value[: regexes.MAX_SUBJECT]) for pattern, value in pairs) if pairs else None
    )


def _registration(fit: Fit) -> tuple[bool, bool, int]:
    route = fit.route
    return route.outline.stretches and not route.outline.statics, route.endpoint.defers, route.rank


def _static_depth(route: Route) -> int:
    segments = route.outline.segments
    return next(
        (at for at, one in enumerate(segments) if not all(isinstance(token, str) for token in one)), len(segments)
    )


def _explicit_head(taken: list[Fit]) -> list[Fit]:
    """The routes that name HEAD and so displace the best GET route: on its path, or in its own registration."""
    best = taken[0].route
    return [
        fit
        for fit in taken
        if "HEAD" in fit.route.methods and fit.route.pattern == best.pattern
        if best.matching.head == "fallback" or fit.route.endpoint.at == best.endpoint.at
    ]


def _takes(route: Route, method: str) -> bool:
    methods = route.methods
    if method in methods or ANY_METHOD in methods:
        return True
    return method == "HEAD" and "GET" in methods and (route.endpoint.matching or route.matching).head != "never"


def _specificity(route: Route) -> tuple[tuple[int, ...], ...]:
    def of(segment: Segment, branch: int) -> tuple[int, ...]:
        parameters = [token for token in segment if isinstance(token, Parameter)]
        static = sum(len(token) for token in segment if isinstance(token, str))
        kind = 0 if not parameters else 3 if is_rest(segment) else 1 if static else 2
        return kind, -static if parameters else 0, sum(parameter.weight for parameter in parameters), branch

    # Of two that agree so far, the one with more to match is the more specific, unless that is a catch-all.
    return (*map(of, route.outline.segments, route.branches or repeat(0)), (2, 1, 0))


def _score(route: Route) -> tuple[bool, int, int, int]:
    """Catch-alls come last, the longest first. Then the fewest wildcards and variables win, and then the longest."""
    tokens, stretches = [token for segment in route.outline.segments for token in segment], route.outline.stretches
    length = len(route.outline.segments) + sum(len(token) if isinstance(token, str) else 1 for token in tokens)
    open_parts = sum(100 if one.weight > 100 else bool(one.weight) for one in tokens if isinstance(one, Parameter))
    return stretches, -length * stretches, open_parts, -length


def is_rest(segment: Segment) -> bool:
    return any(isinstance(token, Parameter) and token.rest for token in segment)


def _matches(pattern: Sequence[Segment], segments: Sequence[str], ignore_case: bool) -> bool:
    for position, wanted in enumerate(pattern):
        if len(wanted) == 1 and isinstance(wanted[0], str):
            given = segments[position] if position < len(segments) else None
            if given != wanted[0] and not (ignore_case and given and given.lower() == wanted[0].lower()):
                return False
        elif is_rest(wanted):
            after = pattern[position + 1 :]
            longest = len(segments) - sum(not is_rest(one) for one in after)
            shortest = position if len(after) < 4 and any(map(is_rest, after)) else max(longest, position)
            return any(
                accepts(wanted, "/".join(segments[position:end])) and _matches(after, segments[end:], ignore_case)
                for end in range(longest, shortest - 1, -1)
            )
        elif position >= len(segments) or not accepts(wanted, segments[position]):
            return False
    return len(pattern) == len(segments)


@lru_cache(maxsize=50_000)
def accepts(wanted: Segment, given: str) -> bool:
    """A hole is bound by a parameter; it is never taken for static text."""
    only = wanted[0] if len(wanted) == 1 else None
    if isinstance(only, Parameter) and (only.regex is None or given == HOLE):
        return bool(given) or only.rest
    compiled = regexes.compiled("".join(map(_regex, wanted))) or regexes.compiled("".join(map(_loose_regex, wanted)))
    if compiled is None or len(given) > regexes.MAX_SUBJECT:
        return False
    has_text = any(isinstance(token, str) for token in wanted)
    samples = _SAMPLES[: -2 if has_text else None] if HOLE in given else ("",)
    if any(compiled.fullmatch(given.replace(HOLE, sample)) for sample in samples):
        return True
    loose = regexes.compiled("".join(map(_loose_regex, wanted)))
    return HOLE in given and has_text and loose is not None and bool(loose.fullmatch(given))


def _regex(token: object) -> str:
    return f"(?:{token.regex})" if isinstance(token, Parameter) and token.regex else _loose_regex(token)


def _loose_regex(token: object) -> str:
    return (".*" if token.rest else "[^/]+") if isinstance(token, Parameter) else re.escape(str(token))
