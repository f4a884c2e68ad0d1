"""A route's guards, and the verdict on it."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.boundaries.guards.anonymous import Fate, fate_of
from seamline.boundaries.guards.checks import Check, check_of, inputs_of, role_of
from seamline.boundaries.http import matching
from seamline.boundaries.http.folding import PlacedMiddleware, Route, outline_of
from seamline.domain.facts import ANY_METHOD, OVERRIDE, WEBSOCKET, Endpoint, Guard, Mount
from seamline.domain.guards import Guarded, Role, ServedRoute
from seamline.domain.invocations import FunctionShape
from seamline.domain.patterns import Parameter, Segment
from seamline.rules.analysis import Analysis
from seamline.rules.handlers import holder_name
from seamline.source.paths import name_of
from seamline.syntax import ir


class Judged(Struct, frozen=True):
    """A guard's name, its definition or else the place where it is applied, and whether it guards."""

    name: str
    at: Anchor
    verdict: Guarded


def guards_on(analysis: Analysis, route: Route, method: str) -> tuple[list[Judged], Guarded]:
    """Outermost first. A handler that checks the credential itself comes last among them."""
    try:
        judged = list(_judged(analysis, route, method))
    except Exception:
        if analysis.strict:
            raise
        return [], "unknown"
    verdicts = {one.verdict for one in judged}
    # Whatever mounts a router that was not seen to be mounted may guard it too.
    # A socket is refused by closing it, which is not told from any other ending.
    is_unsure = "unknown" in verdicts or route.outline.has_gap or route.protocol != "http" or method == WEBSOCKET
    return list(
        {one.name: one for one in judged}.values()
    ), "yes" if "yes" in verdicts else "unknown" if is_unsure else "no"


def _judged(analysis: Analysis, route: Route, method: str) -> Iterator[Judged]:
    served = ServedRoute(route.endpoint, method, route.pattern, route.matching.framework)
    declared = [
        one
        for library in analysis.rules.libraries
        for source in library.guard_sources
        for one in source(analysis, served)
    ]
    run = route.handler.runs[0] if route.handler and route.handler.runs else None
    own = (
        Check(run.callee.at, run.callee.owner, via=run.via, is_handler=True)
        if run and isinstance(run.callee, FunctionShape)
        else None
    )
    injected = [guard for _, guard in inputs_of(analysis, own)] if own else []
    others = [Guard(route.endpoint.at, one) for one in route.injects] if route.protocol != "http" else []
    verdicts = set()
    for guard in (*_applied(route, method), *others, *declared, *injected):
        if judged := _judge(analysis, guard, own.at if own else None):
            verdicts.add(judged.verdict)
            yield judged
    if own and route.handler and "yes" not in verdicts and type(analysis.node(own.at)) is ir.Func:
        verdict = _verdict(fate_of(analysis, own))
        if verdict == "yes" or (verdict == "unknown" and "unknown" not in verdicts):
            yield Judged(route.handler.name, route.handler.at, verdict)


def _applied(route: Route, method: str) -> Iterator[Guard]:
    """What middleware, mounts and the registration itself put before it."""
    holders: list[Mount | Endpoint] = [*route.mounts, route.endpoint]
    files = {one.entry.file for one in holders if one.entry}
    for placed in route.middleware:
        middleware = placed.middleware
        covers = _covers(placed, route)
        if covers is not False and not {ANY_METHOD, method}.isdisjoint(middleware.methods):
            is_earlier = placed.comes_first or (middleware.entry is not None and middleware.entry.file in files)
            yield middleware.guard if covers and is_earlier else replace(middleware.guard, is_certain=False)
    own = [guard for holder in holders for guard in holder.guards]
    last = max((at for at, guard in enumerate(own) if guard.library == OVERRIDE), default=-1)
    yield from own[last + 1 :]


def _covers(placed: PlacedMiddleware, route: Route) -> bool | None:
    """Whether the middleware's path takes every request of the route. None if that cannot be told."""
    if placed.middleware.path.pattern.gap or bool(placed.pattern.gap) != route.outline.has_gap:
        return None
    wanted, given = outline_of(placed.pattern).segments, route.outline.segments
    for position, segment in enumerate(wanted):
        if any(isinstance(token, Parameter) and token.rest for token in segment):
            is_plain = len(segment) == 1 and position == len(wanted) - 1
            return position < len(given) if is_plain else None
        if position >= len(given) or not _takes(segment, given[position]):
            return False
    return len(wanted) == len(given) or not placed.middleware.is_exact


def _takes(wanted: Segment, given: Segment) -> bool:
    if all(isinstance(token, str) for token in given):
        return matching.accepts(wanted, "".join(map(str, given)))
    return wanted == given or (len(wanted) == 1 and isinstance(wanted[0], Parameter) and wanted[0].regex is None)


def _judge(analysis: Analysis, guard: Guard, handler: Anchor | None) -> Judged | None:
    """None for a library's middleware that has nothing to do with credentials."""
    for library in analysis.rules.libraries:
        if resolve := library.guard_resolvers.get(guard.library.rpartition(".")[0]):
            guard = resolve(analysis, guard)
    role, check = role_of(analysis, guard.library), check_of(analysis, guard, handler)
    verdict: Guarded = "yes" if role is Role.DEMANDS else "unknown" if role is None else "no"
    name, at = guard.name or guard.library.rpartition(".")[2] or "<unread>", guard.at
    if check:
        verdict = _verdict(fate_of(analysis, check)) if verdict != "yes" else verdict
        name, at = _name(analysis, check)
    elif role is Role.HARMLESS or (guard.check and not guard.library):
        return None
    return Judged(name, at, "unknown" if verdict == "yes" and not guard.is_certain else verdict)


def _verdict(fate: Fate) -> Guarded:
    if fate.reads and fate.decides and not fate.passes:
        return "yes"
    return "unknown" if fate.is_unsure or (fate.reads and (fate.refuses or not fate.passes)) else "no"


def _name(analysis: Analysis, check: Check) -> tuple[str, Anchor]:
    """A method goes by its class, and a closure by the function that made it or the guard that it wraps."""
    if check.captured and not check.wrapped:
        return _name(analysis, check.captured[-1][1])
    node, unit = analysis.node(check.at), check.at.unit.partition("#")[0]
    if not unit.startswith("<") and unit != "default" and not _is_inline(analysis, check.at):
        return unit.rpartition(".")[0] if check.owner and "." in unit else unit.removeprefix("exports."), check.at
    module = name_of(check.at.file).partition(".")[0]
    own = node.name.id if type(node) is ir.Func and node.name else None
    return own or (holder_name(analysis, check.at) or (module if unit == "default" else "<anonymous>",))[0], check.at


def _is_inline(analysis: Analysis, at: Anchor) -> bool:
    """Whether a function is written as the argument of a method, as middleware is where it is added."""
    above = analysis.nodes_down_to(at)[-2:-1]
    return any(type(node) is ir.Call and type(node.callee) is ir.Member for node in above)
