"""Bottle: applications, the default one behind its module's functions, mounts and hooks."""

from __future__ import annotations

import re

from seamline.base.anchors import Anchor
from seamline.domain.facts import ANY_METHOD, Matching, Path
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import NOTHING, Handle, Identity, Value, items, literal, present
from seamline.libraries.servers.regex_routes import spans_slashes
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.library import CALLED, Library
from seamline.rules.middleware import add_middleware, guards_of

APP, _DECORATOR, _HOOK = "bottle.Bottle", "bottle.<route>", "bottle.<hook>"
_HOLDERS = (APP, "bottle")
_VERBS = ("get", "post", "put", "patch", "delete")
_WILDCARD = re.compile(r"<(?P<name>\w*)(?::(?P<filter>\w*)(?::(?P<regex>(?:\\.|[^\\>])+)?)?)?>|:(?P<old>[a-zA-Z_]\w*)")
_FILTERS = {"int": r"-?\d+", "float": r"-?[\d.]+", "path": ".+"}

library = Library("python", server_words=("bottle",), routers=(APP,))
MATCHING = Matching("Bottle", "registration", "strict", head="fallback")


def _pattern(rule: str) -> RoutePattern:
    def wildcard(one: re.Match[str]) -> Parameter:
        regex = one["regex"] if one["filter"] == "re" else _FILTERS.get(one["filter"])
        return Parameter(one["name"] or one["old"] or "_", regex, bool(regex) and spans_slashes(regex or ""))

    return routers.split_pattern(rule, _WILDCARD, wildcard)


@library.function(APP)
def create(call: Call) -> Value:
    app = call.make(APP)
    routers.serve(call, app, MATCHING)
    return app


@library.function("bottle.default_app", "bottle.app")
def default_app(call: Call) -> Value:
    """No call makes it, so it goes by the workspace's root."""
    root = call.run.project.files.root_of(call.at.file) or ""
    app = Handle(APP, {}, None, Identity(Anchor.in_text(f"{root}/<bottle>")))
    routers.serve(call, app, MATCHING)
    return app


def _app(call: Call) -> Value:
    return default_app(call) if call.called_on is None else call.receiver


@library.method(_HOLDERS, "route", *_VERBS)
def route(call: Call) -> Value:
    named = routers.method_names(call.argument(1, "method")) or ("GET" if call.name == "route" else call.name.upper(),)
    methods = tuple(ANY_METHOD if name == "ANY" else name for name in named)
    made = call.make(_DECORATOR, methods, app=_app(call), path=call.argument(0, "path"), apply=call.keyword("apply"))
    callback = call.arguments[2] if len(call.arguments) > 2 else call.keywords.get("callback")
    return call.run.call(made, [callback]) if callback else made


@library.method(_DECORATOR, CALLED)
def decorate(call: Call) -> Value:
    """A static path is tried before any with a wildcard."""
    run, made, view = call.run, call.handle, call.argument(0)
    if run.mode is Mode.EFFECTS and made.identity:
        at, handler = made.identity.at, routers.handler(run, view)
        guards = guards_of(run, present(made.fields["apply"]), at)
        for path in (one for rule in items(made.fields["path"]) for one in routers.paths(rule, _pattern)):
            is_dynamic = any(type(token) is Parameter for token in path.pattern.tokens)
            routers.add_route(
                call, made.fields["app"], made.state, [path], handler,
                given=view, at=at, guards=guards, matching=MATCHING, defers=is_dynamic,
            )  # fmt: skip
    return view


@library.method(_HOLDERS, "mount")
def mount(call: Call) -> Value:
    child = call.argument(1, "app")
    prefixes = routers.paths(call.argument(0, "prefix"), lambda prefix: _pattern(prefix.rstrip("/")))
    (routers.mount if routers.routers_in(call.run, child) else routers.mount_foreign)(call, _app(call), child, prefixes)
    return NOTHING


@library.method(APP, "merge")
def merge(call: Call) -> Value:
    routers.mount(call, call.receiver, call.argument(0, "routes"), [Path()])
    return NOTHING


@library.attribute(APP, "routes")
def routes(call: Call) -> Value:
    """To `merge`, they are the application."""
    return call.receiver


@library.method(_HOLDERS, "install", "add_hook")
def install(call: Call) -> Value:
    if call.name == "install" or literal(call.argument(0, "name")) == "before_request":
        add_middleware(call, _app(call), guards_of(call.run, call.arguments[-1:], call.at), "router")
    return NOTHING


@library.method(_HOLDERS, "hook")
def hook(call: Call) -> Value:
    return call.make(_HOOK, app=_app(call), name=call.argument(0, "name"))


@library.method(_HOOK, CALLED)
def add_hook(call: Call) -> Value:
    given = call.handle.fields
    call.run.call(call.run.member(given["app"], "add_hook"), [given["name"], call.argument(0)])
    return call.argument(0)
