"""The middleware that NestJS's modules apply, and the routes that it covers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Fact, Guard
from seamline.domain.guards import ServedRoute
from seamline.domain.patterns import Parameter, Segment
from seamline.domain.values import NOTHING, Class, External, Record, Value, is_nothing, literal, unwrapped
from seamline.libraries.servers.nest_modules import COMMON, applications
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.rules.middleware import flattened, guards_of
from seamline.rules.writers import units_mentioning

library = Library("typescript")
_CONSUMER, _APPLYING = f"{COMMON}.MiddlewareConsumer", f"{COMMON}.<middleware>"
_PATTERN_MARKS = frozenset("*(){}?+")
_WILDCARD = re.compile(r"\*\w*|\{\*\w+\}|\(\.\*\)")


class _Target(Struct, frozen=True):
    """A controller, or a path. With neither, it could not be read."""

    controller: Class | None = None
    path: str | None = None
    method: str = ANY_METHOD


class _Applied(Fact, frozen=True):
    guards: tuple[Guard, ...]
    excluded: tuple[_Target, ...] = ()
    targets: tuple[_Target, ...] = ()


def _targets(call: Call) -> Iterator[_Target]:
    for given in map(unwrapped, flattened(call.arguments)):
        if type(given) is not Record:
            yield _Target(given) if type(given) is Class else _Target(path=literal(given))
        elif type(method := given.fields.get("method", NOTHING)) is External:
            verb = method.path.rpartition(".")[2].replace("ALL", ANY_METHOD)
            yield _Target(
                None, literal(given.fields.get("path")) if is_nothing(given.fields.get("version")) else None, verb
            )
        else:
            yield _Target()


@library.method(_CONSUMER, "apply")
def apply(call: Call) -> Value:
    guards = guards_of(call.run, call.arguments, call.at)
    for one in call.arguments:
        call.run.consume(one)
    return call.make(_APPLYING, _Applied(guards))


@library.method(_APPLYING, "exclude")
def exclude(call: Call) -> Value:
    applied: _Applied = call.handle.state
    return call.make(_APPLYING, replace(applied, excluded=(*applied.excluded, *_targets(call))))


@library.method(_APPLYING, "forRoutes")
def for_routes(call: Call) -> Value:
    run, applied = call.run, replace(call.handle.state, targets=tuple(_targets(call)))
    if run.condition or run.is_doubtful:
        applied = replace(applied, guards=tuple(replace(one, is_certain=False) for one in applied.guards))
    run.emit(applied)
    return call.make(_CONSUMER)


@query
def _applied(project: Project) -> tuple[_Applied, ...]:
    """A `forRoutes` that was not followed, as on a consumer with no declared type, may apply anything anywhere."""
    found: list[_Applied] = []
    for unit in units_mentioning(project, "typescript", "forRoutes"):
        facts = list(project.effects_of(unit).of(_Applied))
        if not facts and unit.unit.endswith(".configure"):
            facts = [_Applied((Guard(Anchor(unit.file, unit.unit, 0), name="configure"),), targets=(_Target(),))]
        found += facts
    return tuple(found)


def middleware_on(project: Project, route: ServedRoute, controller: Class) -> Iterator[Guard]:
    settings = list(applications(project).values())
    prefixes = [path.pattern for prefix, _ in settings for path in prefix.paths]
    # A path is written without the global prefix and the version, so it is placed for sure only behind a plain prefix.
    is_plain = len(prefixes) == 1 and not (prefixes[0].gap or settings[0][0].excluded or settings[0][1])
    skipped = sum(map(bool, prefixes[0].segments())) if is_plain else None
    for applied in _applied(project):
        covers = {_covers(one, route, controller, skipped) for one in applied.targets}
        is_excluded = any(_covers(one, route, controller, None) is not False for one in applied.excluded)
        if True in covers and not is_excluded and len(settings) == 1:
            yield from applied.guards
        elif covers - {False}:
            yield from (replace(one, is_certain=False) for one in applied.guards)


def _covers(target: _Target, route: ServedRoute, controller: Class, skipped: int | None) -> bool | None:
    """None if it may. `skipped` is how many of the route's segments come before those that a module writes."""
    if target.controller:
        return target.controller == controller
    if ANY_METHOD not in (target.method, route.method) and target.method != route.method:
        return False
    if target.path is None or route.pattern.gap:
        return None
    wanted, given = [*filter(None, target.path.split("/"))], [*filter(None, route.pattern.segments())]
    plain = list(takewhile(_PATTERN_MARKS.isdisjoint, wanted))
    starts = range(len(given) + 1) if skipped is None else [skipped]
    rests = [len(given) - start - len(plain) for start in starts if _starts_with(given[start:], plain)]
    if plain == wanted and target.method != ANY_METHOD:
        rests = [rest for rest in rests if not rest]
    if not rests:
        return False
    # Whether a plain path also takes those below it differs among versions.
    takes_all = (
        not rests[0] if plain == wanted else bool(rests[0] and _WILDCARD.fullmatch("/".join(wanted[len(plain) :])))
    )
    return (takes_all and skipped is not None and target.method in (ANY_METHOD, route.method)) or None


def _starts_with(given: Sequence[Segment], wanted: Sequence[str]) -> bool:
    def takes(written: str, segment: Segment) -> bool:
        is_rest = any(isinstance(token, Parameter) and token.rest for token in segment)
        return not is_rest and (written.startswith(":") or segment == (written,))

    return len(given) >= len(wanted) and all(map(takes, wanted, given))
