"""The kit for servers: reading paths, naming handlers, and registering routes and mounts.

`add_route` and `mount` accept any value as a router, so subclasses, alternatives and conditions need no code in a
library. What they cannot follow they record as a `Loss`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import product

from seamline.base.anchors import Anchor, Clue
from seamline.domain.facts import Endpoint, Handler, Loss, Matching, Mount, Path
from seamline.domain.invocations import Invocation
from seamline.domain.patterns import Gap, Parameter, RoutePattern, Token
from seamline.domain.texts import as_text
from seamline.domain.values import (
    Cause,
    Class,
    External,
    Function,
    Handle,
    Identity,
    Instance,
    Piece,
    Text,
    Unknown,
    Value,
    present,
    unwrapped,
)
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import name_of

PathSyntax = Callable[[str], RoutePattern | Iterable[RoutePattern]]
"""Reads a framework's path syntax. Optional parts give several patterns."""


def paths(value: Value, syntax: PathSyntax) -> list[Path]:
    """One for each alternative. No value is the empty path; what cannot be evaluated leaves a gap before the rest."""
    alternatives = present(value)
    known = [one for one in alternatives if type(one) is Text and one.literal is not None]
    found: list[Path] = []
    for one in map(as_text, known or alternatives[:1]):
        holes = [at for at, part in enumerate(one.parts) if type(part) is Unknown]
        tail = [part for part in one.parts[holes[-1] + 1 if holes else 0 :] if type(part) is Piece]
        gap = RoutePattern(tuple(Gap(part.reason) for part in one.parts if type(part) is Unknown)[-1:])
        clues = tuple(Clue(f"`{piece.text}`", piece.at) for piece in tail if piece.at and piece.text.strip("/^$"))
        patterns = syntax("".join(piece.text for piece in tail))
        found += [Path(gap + one, clues) for one in ([patterns] if isinstance(patterns, RoutePattern) else patterns)]
    return found if alternatives else [Path()]


def split_pattern(path: str, parameter: re.Pattern[str], read: Callable[[re.Match[str]], Parameter]) -> RoutePattern:
    """For dialects that are plain text around parameters."""
    tokens: list[Token] = []
    end = 0
    for match in parameter.finditer(path):
        tokens += (path[end : match.start()], read(match))
        end = match.end()
    return RoutePattern.of(*tokens, path[end:])


def handler(run: Context, value: Value, via: str = "") -> Handler | None:
    """The project's function or class behind a value. `via` is the rule that calls it as the framework would."""
    target = next((one for one in map(unwrapped, present(value)) if isinstance(one, Function | Class)), None)
    if target is None:
        return None
    run.consume(target)
    return Handler(*name_of(run, target), (run.invocation(target, via=via),))


def routers_in(run: Context, value: Value) -> list[Handle]:
    """The routers that a value may be, behind subclasses and behind middleware that we cannot follow."""
    held = (one.native if type(one) is Instance else one for one in map(unwrapped, present(value)))
    return [one for one in held if type(one) is Handle and one.identity and run.is_router(one)]


def add_route(
    call: Call,
    router: Value,
    methods: tuple[str, ...],
    route_paths: Iterable[Path],
    target: Handler | None,
    *,
    at: Anchor | None = None,
    injects: tuple[Invocation, ...] = (),
    matching: Matching | None = None,
) -> None:
    """Register a handler under each of the paths. `at` is the registration, if that is not this call."""
    run, at = call.run, at or call.at
    identities = _identities(run, router)
    if not identities:
        lose_routes(call, "a route is added to a router whose making was not found", router, at=at)
    for identity, path in product(identities, route_paths):
        run.emit(Endpoint(identity, methods, path, target, at, run.condition, injects, matching))


def mount(
    call: Call,
    parent: Value,
    child: Value,
    prefixes: Sequence[Path],
    *,
    at: Anchor | None = None,
    injects: tuple[Invocation, ...] = (),
    strip_slash: bool = False,
) -> None:
    """Serve the child's routes under each of the parent's prefixes."""
    run, at = call.run, at or call.at
    parents, children = _identities(run, parent), _identities(run, child)
    if not parents:
        lose_routes(call, "a router is mounted on one whose making was not found", parent, at=at)
    for identity, prefix in product(parents, prefixes):
        mounted = prefix + Path(clues=(Clue("mounted here", at),))
        run.emit(*(Mount(identity, one, mounted, at, run.condition, injects, strip_slash) for one in children))
        if not children:
            lose_routes(call, "what is mounted here could not be followed", child, identity, prefix, at=at)


def lose_routes(
    call: Call,
    message: str,
    culprit: Value,
    router: Identity | None = None,
    prefix: Path | None = None,
    *,
    at: Anchor | None = None,
) -> None:
    """Record that routes may be missing. `culprit` is the value that should have been known."""
    unknown = next((one for one in present(culprit) if type(one) is Unknown), None)
    cause, detail = (unknown.cause, f": it is {unknown.reason}") if unknown else (Cause.UNMODELLED_CALL, "")
    named = (
        one.path if type(one) is External else one.library if type(one) is Unknown else "" for one in present(culprit)
    )
    if library := next(filter(None, named), ""):
        cause, detail = Cause.UNMODELLED_CALL, f": it comes from `{library}`, a library with no model"
    call.run.emit(Loss("routes", cause, message + detail, at or call.at, router, prefix or Path()))


def _identities(run: Context, value: Value) -> list[Identity]:
    return [router.identity for router in routers_in(run, value) if router.identity]
