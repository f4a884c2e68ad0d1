"""The kit for servers: reading paths, naming handlers, and registering routes and mounts.

`add_route` and `mount` accept any value as a router, so subclasses, alternatives and conditions need no code in a
library. What they cannot follow they record as a `Loss`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, product

from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.limits import MAX_ROUTE_VARIANTS
from seamline.domain.dialects import PYTHON
from seamline.domain.facts import (
    ANY_METHOD,
    Application,
    Endpoint,
    Guard,
    Handler,
    Loss,
    Matching,
    Mount,
    Path,
    RouterOption,
)
from seamline.domain.invocations import Invocation
from seamline.domain.patterns import Gap, Parameter, RoutePattern, Token
from seamline.domain.texts import as_text
from seamline.domain.values import (
    NOTHING,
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
    items,
    join,
    literal,
    present,
    unwrapped,
)
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import name_of
from seamline.rules.handlers import handler_behind, layers

PathSyntax = Callable[[str], RoutePattern | Iterable[RoutePattern]]
"""Reads a framework's path syntax. Optional parts give several patterns."""

# What these return is the project's own value, reached in a way that could not be followed.
_LANGUAGE = ("globalThis.", "builtins.", "importlib.", "pkgutil.", "functools.", "sys.modules")
_MAX_MIDDLEWARE = 4
_PLAIN_START = re.compile(r"(?<=/)[\w.-]++(?=[/ ])")  # of a segment: no dialect gives these characters a meaning
TOO_MANY_VARIANTS = RoutePattern((Gap(f"a path that can be written in over {MAX_ROUTE_VARIANTS} ways"),))
BELOW = Path(RoutePattern.of("/", Parameter("rest", None, True)))
"""Whatever lies under a prefix."""


def paths(value: Value, syntax: PathSyntax) -> list[Path]:
    """One for each alternative. No value is the empty path; what cannot be evaluated leaves a gap before the rest."""
    alternatives = present(value)
    known = [one for one in alternatives if type(one) is Text and one.literal is not None]
    found: list[Path] = []
    for one in map(as_text, known or alternatives[:1]):
        holes = [at for at, part in enumerate(one.parts) if type(part) is Unknown]
        tail = [part for part in one.parts[holes[-1] + 1 if holes else 0 :] if type(part) is Piece]
        gap = RoutePattern((_gap_of(one.parts[: holes[-1] + 1]),) if holes else ())
        clues = tuple(Clue(f"`{piece.text}`", piece.at) for piece in tail if piece.at and piece.text.strip("/^$"))
        patterns = syntax("".join(piece.text for piece in tail))
        found += [Path(gap + one, clues) for one in ([patterns] if isinstance(patterns, RoutePattern) else patterns)]
    return found if alternatives else [Path()]


def _gap_of(parts: Sequence[Piece | Unknown]) -> Gap:
    """For the start of a path, up to its last unknown."""
    written = "".join(part.text if type(part) is Piece else " " for part in parts)
    reasons = [part.reason for part in parts if type(part) is Unknown]
    return Gap(reasons[-1], tuple(_PLAIN_START.findall(written)))


def ways_through(parts: Iterable[Sequence[RoutePattern]]) -> list[RoutePattern]:
    """One for each choice among the alternatives of a path's parts. A gap stands for those past the limit."""
    choices = product(*parts)
    kept = islice(choices, MAX_ROUTE_VARIANTS)
    found = [RoutePattern.of(*(token for part in choice for token in part.tokens)) for choice in kept]
    return [*found, TOO_MANY_VARIANTS] if next(choices, None) else found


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
    if type(target) is Function and target.scope and run.frame and run.dialect is PYTHON:  # a wrapper without `wraps`
        found = layers(run, target, Anchor(run.frame.file, run.frame.unit, 0))
        if not via and len(found) > 1 and type(found[-1].this) is Instance:
            run.consume(target)
            return handler_behind(run, found)
        target = found[-1]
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
    given: Value = NOTHING,
    at: Anchor | None = None,
    injects: tuple[Invocation, ...] = (),
    guards: tuple[Guard, ...] = (),
    matching: Matching | None = None,
    defers: bool = False,
) -> None:
    """Register a handler under each of the paths. `at` is the registration, if that is not this call.

    `given` is the value that `target` was read from. With no target, it tells a library's handler from a lost one.
    """
    run, at = call.run, at or call.at
    identities = _identities(run, router)
    if not identities:
        lose_routes(call, "a route is added to a router whose making was not found", router, at=at)
    if _is_picked_at_run_time(given):
        target, given = None, Unknown("picked from a table by a key that is not known")
    is_lost = target is None and is_unread(given)
    guards += wrappers_around(run, given, target, at)
    for identity, path in product(identities, route_paths):
        run.emit(
            Endpoint(
                identity, methods, path, target, at, run.condition, injects, matching,
                guards=guards, defers=defers, is_lost=is_lost, entry=run.entry,
            )
        )  # fmt: skip
        if is_lost:
            lose_routes(call, "the handler of a route could not be followed", given, identity, path, at=at)


def _is_picked_at_run_time(given: Value) -> bool:
    """An unknown key gives each entry of its table, and an unknown. The first entry is no likelier than the rest."""
    unknowns = (one for one in present(given) if type(one) is Unknown and not one.cause)
    return any(map(is_unread, unknowns)) and any(isinstance(one, Function | Class) for one in present(given))


def wrappers_around(run: Context, given: Value, target: Handler | None, at: Anchor) -> tuple[Guard, ...]:
    """What a handler was handed to before it was registered, as in `login_required(view)`."""
    guards: list[Guard] = []
    value = given
    while type(value) is Unknown and value.wraps is not None:
        guards.append(Guard(at, None, library_of(value)))
        value = value.wraps
    is_closure = type(value) is Function and value.scope is not None and value.node is not None
    if target and is_closure and type(value) is Function and value.at.unit != target.at.unit:
        guards.append(Guard(at, run.invocation(value)))
    return tuple(guards)


def mount(
    call: Call,
    parent: Value,
    child: Value,
    prefixes: Sequence[Path],
    *,
    at: Anchor | None = None,
    injects: tuple[Invocation, ...] = (),
    guards: tuple[Guard, ...] = (),
    strip_slash: bool = False,
) -> None:
    """Serve the child's routes under each of the parent's prefixes."""
    run, at = call.run, at or call.at
    parents, children = _identities(run, parent), _identities(run, child)
    if not parents:
        lose_routes(call, "a router is mounted on one whose making was not found", parent, at=at)
    for identity, prefix in product(parents, prefixes):
        mounted = prefix + Path(clues=(Clue("mounted here", at),))
        for one in children:
            run.emit(Mount(identity, one, mounted, at, run.condition, injects, strip_slash, guards, run.entry))
        if not children or is_unread(child):
            lose_routes(call, "what is mounted here could not be followed", child, identity, prefix, at=at)


def mount_foreign(call: Call, parent: Value, child: Value, prefixes: Sequence[Path], at: Anchor | None = None) -> None:
    """Mount something that is no router. A library's keeps its routes to itself; anything unread is a loss."""
    if is_unread(child):
        mount(call, parent, child, prefixes, at=at)
        return
    run = call.run
    for identity, prefix in product(_identities(run, parent), prefixes):
        if has_text(prefix):
            run.emit(Endpoint(identity, (ANY_METHOD,), prefix + BELOW, None, at or call.at, run.condition, hidden=True))


def behind_middleware(run: Context, application: Value, depth: int = 0) -> Value:
    """The router that a project's ASGI or WSGI middleware keeps in a field; otherwise the value itself."""
    held = unwrapped(application)
    if type(held) is Instance and not routers_in(run, held) and depth < _MAX_MIDDLEWARE:
        inner = (behind_middleware(run, one, depth + 1) for one in held.fields.values())
        return next((one for one in inner if routers_in(run, one)), application)
    return application


def serve(call: Call, router: Value, matching: Matching) -> None:
    """Make a router an application: one that takes requests with no prefix."""
    call.run.emit(*(Application(identity, matching) for identity in _identities(call.run, router)))


def set_option(call: Call, router: Value, name: str, value: str | bool) -> None:
    """Change a field of `Matching` for the router's own routes."""
    call.run.emit(*(RouterOption(identity, name, value) for identity in _identities(call.run, router)))


def set_prefix(call: Call, router: Value, prefixes: Sequence[Path], *, strip_slash: bool = False) -> None:
    """Give a router a prefix of its own, in place of any earlier one. Its routes go on `part_of(router)`."""
    run = call.run
    for outside in routers_in(run, router):
        for (inside, outer), prefix in product(
            zip(_identities(run, part_of(outside)), _identities(run, outside), strict=True), prefixes
        ):
            run.emit(Mount(outer, inside, prefix, call.at, strip_slash=strip_slash, entry=run.entry, is_own=True))


def part_of(router: Value, number: int = 1) -> Value:
    """A further router that belongs to this one, such as its inside, below a prefix that a mount may replace."""

    def part(one: Value) -> Value:
        held = unwrapped(one)
        held = held.native or held if type(held) is Instance else held
        if type(held) is not Handle or held.identity is None:
            return one
        identity = replace(held.identity, iterations=(*held.identity.iterations, -number))
        return Handle(held.kind, held.fields, None, identity, held.state)

    return join(map(part, present(router)))


def overrides(call: Call, name: str) -> bool:
    """Whether the router is of a project's class with its own version of a method that the library calls."""
    return type(call.this) is Instance and call.run.declaration(call.this.cls, name) is not None


def method_names(given: Value) -> tuple[str, ...]:
    """The HTTP methods that text, `HTTPMethod` members or a list of them name. An unknown one may be any."""

    def name(one: Value) -> str:
        if type(one) is External and "HTTPMethod." in one.path:
            return one.path.removesuffix(".value").removesuffix(".name").rpartition(".")[2]
        return (literal(one) or "").upper()

    known = [name(one) for item in items(given) for one in present(item)]
    return tuple(dict.fromkeys(filter(None, known))) or ((ANY_METHOD,) if present(given) else ())


def has_text(path: Path) -> bool:
    """Whether a prefix is known, and is more than slashes."""
    return not path.pattern.gap and any(str(token).strip("/") for token in path.pattern.tokens)


def is_unread(value: Value) -> bool:
    """Whether it may be something of the project's own that could not be evaluated."""
    return any(type(one) is Unknown and not library_of(one) and one.wraps is None for one in present(value))


def library_of(value: Value) -> str:
    """The import path of a library's value, or of the call that returned it."""
    for one in present(value):
        path = one.path if type(one) is External else one.library if type(one) is Unknown else ""
        if path and not path.startswith(_LANGUAGE):
            return path
    return ""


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
    call.run.emit(lost_routes(message, culprit, at or call.at, router, prefix, call.run.entry))


def lost_routes(
    message: str,
    culprit: Value,
    at: Anchor,
    router: Identity | None = None,
    prefix: Path | None = None,
    entry: Anchor | None = None,
) -> Loss:
    """The same fact, for routes that are declared and not registered by a call."""
    unknown = next((one for one in present(culprit) if type(one) is Unknown), None)
    cause, detail = (unknown.cause, f": it is {unknown.reason}") if unknown else (Cause.UNMODELLED_CALL, "")
    if library := library_of(culprit):
        cause, detail = Cause.UNMODELLED_CALL, f": it comes from `{library}`, a library with no model"
    return Loss("routes", cause, message + detail, at, router, prefix or Path(), entry)


def _identities(run: Context, value: Value) -> list[Identity]:
    return [router.identity for router in routers_in(run, value) if router.identity]
