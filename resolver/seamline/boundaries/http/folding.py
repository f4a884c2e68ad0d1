"""From registrations to routes: folded per router, with mounts expanded last."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.domain.facts import (
    Application,
    Endpoint,
    Fact,
    Handler,
    Loss,
    Matching,
    Middleware,
    Mount,
    NamedHandler,
    Path,
    RouterOption,
)
from seamline.domain.invocations import Invocation
from seamline.domain.patterns import Gap, Parameter, Protocol, RoutePattern, Segment
from seamline.domain.values import Cause, Identity

_MAX_ROUTES = 50_000
_MAX_MOUNT_DEPTH = 12
_UNMOUNTED = Path(RoutePattern((Gap("a router whose mount was not found"),)))
_ANY_FRAMEWORK = Matching("", "registration", "ignored")
_Entry = Endpoint | Mount | Middleware


class Outline(Struct, frozen=True):
    """A pattern, ready to match. A trailing slash is a flag, not a segment."""

    segments: tuple[Segment, ...]
    slash: bool
    statics: frozenset[str]
    stretches: bool  # it has a parameter that spans slashes
    has_gap: bool
    last_static: str


class PlacedMiddleware(Struct, frozen=True):
    """Middleware with its whole path. `comes_first`: it is known to run before what other files add to its router."""

    middleware: Middleware
    pattern: RoutePattern
    comes_first: bool


class Route(Struct, frozen=True):
    """One path of one endpoint, with every prefix. `rank` is its place in its application's registrations."""

    endpoint: Endpoint
    pattern: RoutePattern
    outline: Outline
    clues: tuple[Clue, ...]
    application: Application
    rank: int
    condition: str
    injects: tuple[Invocation, ...]
    alias: bool = False
    branches: tuple[int, ...] = ()  # for each segment, the rank of the first route that is the same up to there
    mounts: tuple[Mount, ...] = ()  # outermost first
    middleware: tuple[PlacedMiddleware, ...] = ()  # all that is in force where it is registered, whatever its path
    options: tuple[RouterOption, ...] = ()
    names: tuple[str, ...] = ()  # by which a template or `reverse` finds it

    @property
    def handler(self) -> Handler | None:
        return self.endpoint.handler

    @property
    def protocol(self) -> Protocol:
        return self.pattern.protocol

    @property
    def methods(self) -> tuple[str, ...]:
        return self.endpoint.methods

    @property
    def matching(self) -> Matching:
        own, outer = self.endpoint.matching, self.application.matching
        matching = own if own and own.framework != outer.framework else outer
        return replace(matching, **{one.name: one.value for one in self.options}) if self.options else matching


class LostRoutes(Struct, frozen=True):
    """A loss, placed: the routes would lie under `prefix` of `application`. Without one they may lie anywhere."""

    loss: Loss
    prefix: RoutePattern = RoutePattern()
    application: Application | None = None

    @property
    def static_prefix(self) -> list[str]:
        """The prefix's leading segments that are plain text."""
        plain = takewhile(lambda one: len(one) == 1 and isinstance(one[0], str), self.prefix.segments())
        return [] if self.prefix.gap else [str(segment[0]) for segment in plain]

    def is_named_by(self, segments: list[str]) -> bool:
        """Whether a path lies under the prefix; or, where only later segments are known, holds those."""
        if self.loss.router is None and (known := self.loss.prefix.pattern).gap:
            return outline_of(known).statics <= {segment.lower() for segment in segments}
        prefix = self.static_prefix
        return any(prefix) and segments[: len(prefix)] == prefix


def folded(facts: Iterable[Fact]) -> tuple[list[Route], list[LostRoutes]]:
    """The routes that the facts register, and where further ones may have been lost."""
    fold = _Fold(facts)
    routes = _with_named_handlers(list(fold.routes()), fold.named)
    return routes, fold.placed_losses()


@lru_cache(maxsize=20_000)
def outline_of(pattern: RoutePattern) -> Outline:
    segments = pattern.segments()
    slash = not segments[-1]
    segments = segments[:-1] if slash else segments
    statics = [one[0].lower() for one in segments if len(one) == 1 and isinstance(one[0], str)]
    stretches = any(isinstance(token, Parameter) and token.rest for segment in segments for token in segment)
    last = statics[-1] if statics else ""
    return Outline(segments, slash and bool(segments), frozenset(statics), stretches, pattern.gap is not None, last)


class _Fold:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self.applications: dict[Identity, Application] = {}
        self.entries: dict[Identity, dict[object, _Entry]] = {}
        self.options: dict[Identity, tuple[RouterOption, ...]] = {}
        self.onward: dict[Identity, tuple[PlacedMiddleware, ...]] = {}
        self.mounted: set[Identity] = set()
        self.count = 0
        self.named: dict[str, Handler] = {}
        self.losses: dict[Loss, None] = {}
        self.placements: dict[Identity, list[tuple[Application, RoutePattern]]] = {}
        self.branches: dict[tuple[Identity, object], int] = {}
        for fact in facts:
            if isinstance(fact, Application):
                self.applications[fact.router] = fact
            elif isinstance(fact, Loss):
                self.losses[fact] = None
            elif isinstance(fact, Endpoint):
                key = (fact.at, fact.methods, fact.path.pattern, fact.handler and fact.handler.at)
                self.entries.setdefault(fact.router, {}).setdefault(key, fact)
            elif isinstance(fact, Mount) and fact.child != fact.parent:
                if fact.is_own:
                    added = self.entries.get(fact.parent, {})
                    self.entries[fact.parent] = {key: one for key, one in added.items() if one.at == fact.at}
                self.entries.setdefault(fact.parent, {}).setdefault((fact.at, fact.child, fact.prefix.pattern), fact)
                self.mounted.add(fact.child)
            elif isinstance(fact, Middleware):
                self.entries.setdefault(fact.router, {}).setdefault((fact.guard, fact.path.pattern, fact.methods), fact)
            elif isinstance(fact, NamedHandler):
                self.named[fact.name] = fact.handler
            elif isinstance(fact, RouterOption):
                self.options[fact.router] = (*self.options.get(fact.router, ()), fact)

    def routes(self) -> Iterator[Route]:
        served: dict[Anchor, set[Anchor | None]] = {}  # the handlers of each registration: a base class's has many
        for application in self._distinct(self._outermost(self.applications)):
            for route in self._expand(
                self.applications[application], application, self.applications[application].prefix
            ):
                served.setdefault(route.endpoint.at, {None}).add(route.handler.at if route.handler else None)
                yield route
        # A router that nothing is seen to mount keeps its known tail.
        for orphan in self._outermost(identity for identity in self.entries if identity not in self.applications):
            for route in self._expand(Application(orphan, _ANY_FRAMEWORK), orphan, _UNMOUNTED):
                handler = route.handler.at if route.handler and _is_complete(route.endpoint) else None
                if handler not in served.get(route.endpoint.at, ()):
                    yield route

    def placed_losses(self) -> list[LostRoutes]:
        """Call it after `routes`. A function that is handed its router loses nothing if a caller supplied one."""
        entries = [entry for added in self.entries.values() for entry in added.values()]
        registered = {one.at for one in entries}
        complete = {one.at: one.entry for one in entries if _is_complete(one)}
        placed: dict[object, LostRoutes] = {}
        for loss in self.losses:
            if loss.at in registered if loss.router is None else complete.get(loss.at, loss.entry) != loss.entry:
                continue
            if loss.router is None:
                placed[loss.at, loss.prefix.pattern] = LostRoutes(loss)
                continue
            for application, prefix in self.placements.get(loss.router, ()):
                placed[loss.at, prefix, loss.prefix.pattern] = LostRoutes(
                    loss, prefix + loss.prefix.pattern, application
                )
        return list(placed.values())

    def _outermost(self, routers: Iterable[Identity]) -> list[Identity]:
        """A factory's router, as run on its own, gives way to the ones that its callers get."""
        every = {*self.applications, *self.entries, *self.mounted}
        called = {(one.at, one.stack[cut:]) for one in every for cut in range(1, len(one.stack) + 1)}
        return [one for one in routers if one not in self.mounted and (one.at, one.stack) not in called]

    def _distinct(self, applications: list[Identity]) -> list[Identity]:
        """Scripts call an application's factory too. A copy that adds nothing to another is dropped."""

        def contents(router: Identity) -> set[object]:
            entries = self.entries.get(router, {}).items()
            return {
                (one.at, one.child.at, one.prefix.pattern) if isinstance(one, Mount) else key for key, one in entries
            }

        kept: dict[Anchor, list[set[object]]] = {}
        dropped = set()
        for router, own in sorted(((one, contents(one)) for one in applications), key=lambda pair: -len(pair[1])):
            if any(own <= other for other in kept.get(router.at, ())):
                dropped.add(router)
            kept.setdefault(router.at, []).append(own)
        return [one for one in applications if one not in dropped]

    def _in_order(self, router: Identity) -> list[_Entry]:
        """What the router's own file registers comes first: other modules must import it to add theirs.

        A helper that is run on its own does not know its arguments, so its registrations give way to its callers'.
        """
        entries = self.entries.get(router, {}).values()
        complete = {entry.at: entry.entry for entry in entries if _is_complete(entry)}
        kept = (entry for entry in entries if _is_complete(entry) or complete.get(entry.at, entry.entry) == entry.entry)
        return sorted(kept, key=lambda entry: not _is_by_maker(entry, router))

    def _expand(
        self,
        application: Application,
        router: Identity,
        prefix: Path,
        above: tuple[Mount, ...] = (),
        middleware: tuple[PlacedMiddleware, ...] = (),
    ) -> Iterator[Route]:
        entries = self._in_order(router)
        condition = next((mount.condition for mount in above if mount.condition), "")
        injects = application.injects + tuple(one for mount in above for one in mount.injects)
        self.placements.setdefault(router, []).append((application, prefix.pattern))
        for entry in sorted(entries, key=lambda one: not (isinstance(one, Middleware) and one.reach == "router")):
            if self.count > _MAX_ROUTES or len(above) > _MAX_MOUNT_DEPTH:
                self.losses[
                    Loss("routes", Cause.BUDGET, "the routes are too many, or nested too deep", entry.at, router)
                ] = None
                return
            self.count += 1
            if isinstance(entry, Mount):
                if all(entry.child != mount.parent for mount in above):
                    inside = _joined(prefix, entry.prefix, above)
                    yield from self._expand(application, entry.child, inside, (*above, entry), middleware)
                continue
            path, onward = _joined(prefix, entry.path, above), self.onward.get(application.router, ())
            if isinstance(entry, Middleware):
                placed = PlacedMiddleware(entry, path.pattern, entry.reach == "router" or _is_by_maker(entry, router))
                middleware += (placed,)
                if entry.reach == "later" and above and not condition:
                    self.onward[application.router] = (*onward, replace(placed, comes_first=False))
                continue
            # However strict a router is, its own root is reached with or without a slash.
            is_root = (
                bool(above) and above[-1].strip_slash and not above[-1].is_own and entry.path.pattern.tokens == ("/",)
            )
            yield Route(
                entry,
                path.pattern,
                outline_of(path.pattern),
                path.clues,
                application,
                self.count,
                entry.condition or condition,
                injects + entry.injects,
                path.alias,
                tuple(self._branches(application.router, path.pattern)) if application.matching.by_branch else (),
                above,
                middleware + onward,
                tuple(one for one in self.options.get(router, ()) if not (is_root and one.name == "slashes")),
                names=path.names if entry.path.names else (),
            )

    def _branches(self, router: Identity, pattern: RoutePattern) -> Iterator[int]:
        outline, walked = outline_of(pattern), tuple[object, ...]()
        for segment in outline.segments:
            walked += (tuple(one.regex if isinstance(one, Parameter) else (one,) for one in segment),)
            ends_apart = outline.slash and any(isinstance(one, Parameter) and one.rest for one in segment)
            yield self.branches.setdefault((router, (walked, ends_apart)), self.count)


def _with_named_handlers(routes: list[Route], named: dict[str, Handler]) -> list[Route]:
    """In Flask, a rule with no view takes that of the endpoint which it names."""
    lacking = {at for at, route in enumerate(routes) if route.names and not route.handler and route.matching.by_branch}
    handlers = {
        (one.application.router, name): one.handler for one in routes if lacking and one.handler for name in one.names
    }
    for at in lacking:
        route, name = routes[at], routes[at].names[0]
        if handler := handlers.get((route.application.router, name)) or named.get(name):
            routes[at] = replace(route, endpoint=replace(route.endpoint, handler=handler))
    return routes


def _is_by_maker(entry: _Entry, router: Identity) -> bool:
    """Whether it is registered while the file that makes the router runs."""
    if entry.entry is None:
        return entry.at.file == router.at.file
    return entry.entry.file in (router.at.file, (*router.stack, router.at)[0].file)


def _is_complete(entry: _Entry) -> bool:
    if isinstance(entry, Mount):
        return not entry.prefix.pattern.gap
    if isinstance(entry, Middleware):
        return bool(entry.guard.check or entry.guard.library) and not entry.path.pattern.gap
    return not entry.is_lost and not entry.path.pattern.gap


def _joined(prefix: Path, path: Path, above: tuple[Mount, ...]) -> Path:
    if not above or not above[-1].strip_slash or not prefix.pattern.tokens:
        return prefix + path
    *head, last = prefix.pattern.tokens
    trimmed = RoutePattern.of(*head, last.rstrip("/") if isinstance(last, str) else last)
    first = path.pattern.tokens[:1]
    starts_bare = bool(first) and not (isinstance(first[0], str) and first[0].startswith("/"))
    tail = RoutePattern() if path.pattern.tokens == ("/",) else RoutePattern.of("/" * starts_bare, *path.pattern.tokens)
    return replace(prefix + path, pattern=trimmed + tail)
