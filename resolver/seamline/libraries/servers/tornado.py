"""Tornado: applications, their lists of rules, and request handlers."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.domain.facts import ANY_METHOD, WEBSOCKET, Handler, Matching, Path
from seamline.domain.frames import Mode
from seamline.domain.guards import Role
from seamline.domain.values import NOTHING, Class, External, Handle, Seq, Value, present, unwrapped
from seamline.libraries.servers.regex_routes import regex_patterns
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import name_of
from seamline.rules.library import Library
from seamline.rules.middleware import checks_of, guards_of

APP, _RULE, _MATCHER = "tornado.web.Application", "tornado.routing.Rule", "tornado.routing.PathMatches"
_SOCKET, _OWN_HANDLER = "tornado.websocket.WebSocketHandler", "tornado.web.RequestHandler"
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_MAX_NESTING = 4

library = Library("python", server_words=("Application",), routers=(APP,))
library.alias(_RULE, "tornado.web.url", "tornado.web.URLSpec", "tornado.routing.URLSpec")
library.role(Role.DEMANDS, "tornado.web.authenticated")
library.role(Role.HARMLESS, "tornado.gen", "tornado.web.addslash", "tornado.web.removeslash")
MATCHING = Matching("Tornado", "registration", "strict", method_first=False, head="never")


@library.function(APP)
def application(call: Call) -> Value:
    """The rules for a host, which are added later, are tried first: they go on its `part_of`."""
    app = call.make(APP)
    routers.serve(call, app, MATCHING)
    routers.mount(call, app, routers.part_of(app), [Path()])
    _add_rules(call, app, call.argument(0, "handlers"))
    return app


@library.method(APP, "add_handlers")
def add_handlers(call: Call) -> Value:
    _add_rules(call, routers.part_of(call.receiver), call.argument(1, "host_handlers"))
    return NOTHING


@library.function(_RULE)
def rule(call: Call) -> Value:
    return call.run.seq([call.argument(0, "pattern"), call.argument(1, "handler")])


@library.function(_MATCHER)
def path_matcher(call: Call) -> Value:
    return call.argument(0)


def _add_rules(call: Call, app: Value, rules: Value, depth: int = 0) -> None:
    run = call.run
    if run.mode is not Mode.EFFECTS or not present(rules):
        return
    known, more = run.elements(rules)
    for one in (one for item in (*known, *present(more)) for one in present(item)):
        if type(one) is not Seq or len(one.items) < 2 or depth > _MAX_NESTING:
            routers.mount(call, app, one, [Path()])
        elif type(target := one.items[1]) is Seq:  # nested rules see the whole path
            _add_rules(call, app, target, depth + 1)
        elif type(target) is Handle and target.kind == APP:
            routers.mount(call, app, target, [Path()])
        else:
            _add(call, app, _paths(one.items[0]), target)


def _paths(regex: Value) -> list[Path]:
    """A spelling that only adds an optional slash is not listed."""
    found = routers.paths(regex, lambda source: [pattern for pattern, _ in regex_patterns(source)])
    return [replace(one, alias=any(f"{other.pattern}/" == str(one.pattern) for other in found)) for one in found]


def _add(call: Call, app: Value, paths: list[Path], target: Value) -> None:
    run, cls = call.run, unwrapped(target)
    at = next((clue.at for path in paths for clue in reversed(path.clues)), call.at)
    if type(cls) is not Class:
        if type(cls) is not External or cls.path != "tornado.web.ErrorHandler":
            routers.add_route(call, app, (ANY_METHOD,), paths, None, given=target, at=at)
        return
    view = run.instance_of(cls)
    guards = guards_of(run, [run.member(view, "prepare")] if run.has_member(view, "prepare") else [], at)
    for method, handler in _handlers(run, cls):
        routers.add_route(call, app, (method,), paths, handler, at=at, injects=checks_of(guards), guards=guards)


def _handlers(run: Context, cls: Class) -> Iterator[tuple[str, Handler | None]]:
    """A class with no method of its own is served by its library base, if that has any."""
    view, bases = run.instance_of(cls), run.info(cls).externals
    names = ("open", "on_message") if _SOCKET in bases else _VERBS
    own = {name: routers.handler(run, run.member(view, name)) for name in names if run.has_member(view, name)}
    if _SOCKET in bases:
        yield WEBSOCKET, Handler(*name_of(run, cls), tuple(one for held in own.values() if held for one in held.runs))
    elif own:
        yield from ((name.upper(), handler) for name, handler in own.items())
    elif any(base != _OWN_HANDLER for base in bases):
        yield ANY_METHOD, Handler(*name_of(run, cls))
