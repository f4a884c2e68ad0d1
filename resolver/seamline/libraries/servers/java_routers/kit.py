"""What they share: handlers that are lambdas or objects, and static methods that register under the current prefix."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import Endpoint, Fact, Matching, Middleware, Path
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import NOTHING, Function, Handle, Identity, Instance, Value, present
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.middleware import add_middleware, guards_of

_PARAMETER = re.compile(r"\{(?P<name>[^}]+)\}|<(?P<rest>[^>]+)>|(?<=/):(?P<old>\w+)|\*")


def pattern(path: str) -> RoutePattern:
    """A star is one segment, or at the end any rest."""

    def parameter(one: re.Match[str]) -> Parameter:
        is_rest = bool(one["rest"]) or (one[0] == "*" and one.end() == len(one.string))
        return Parameter(one["name"] or one["rest"] or one["old"] or "rest", None, is_rest)

    return routers.split_pattern("/" + path.lstrip("/") if path else "", _PARAMETER, parameter)


def called(run: Context, given: Value) -> Value:
    """An object stands for its method `handle`."""
    held = run.refine(given)
    return run.member(held, "handle") if type(held) is Instance and run.has_member(held, "handle") else given


def path_and_rest(call: Call) -> tuple[Value, Sequence[Value]]:
    """The path is optional where a call is inside a group."""
    first = call.run.refine(call.argument(0))
    has_path = type(first) is not Function and type(first) is not Instance
    return (call.argument(0), call.arguments[1:]) if has_path else (NOTHING, call.arguments)


def add_route(call: Call, router: Value, method: str, paths: Iterable[Path], given: Value, matching: Matching) -> None:
    target = called(call.run, given)
    routers.add_route(
        call, router, (method,), paths, routers.handler(call.run, target), given=target, matching=matching
    )


def add_filter(call: Call, router: Value) -> None:
    """It runs before the routes that its path matches, wherever those are added."""
    path, rest = path_and_rest(call)
    guards = guards_of(call.run, [called(call.run, one) for one in rest], call.at)
    add_middleware(call, router, guards, "router", routers.paths(path, pattern), is_exact=bool(present(path)))


def current_router(kind: str) -> Handle:
    """Stands for whichever application the static methods are called for. Left so, its routes keep only their tails."""
    return Handle(kind, {}, None, Identity(Anchor("", kind, 0)))


def run_group(call: Call, group: Value, static: Handle, router: Value, prefix: Path) -> None:
    """Run a group, and move what it registers on `static` to a router, under a prefix."""
    run, since = call.run, len(call.run.recorded)
    held = run.refine(group)
    methods = (run.member(held, name) for name in ("addEndpoints", "addRoutes") if run.has_member(held, name))
    run.call(next(methods, group))
    moved = next((one.identity for one in routers.routers_in(run, router) if one.identity), static.identity)

    def move(fact: Fact) -> Fact:
        if isinstance(fact, Endpoint | Middleware) and fact.router == static.identity:
            return replace(fact, router=moved, path=prefix + fact.path)
        return fact

    run.revise(move, since)
    if routers.is_unread(held):
        routers.mount(call, router, held, [prefix])
