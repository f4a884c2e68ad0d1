"""hapi: servers, their routes, and plugins with their prefixes."""

from __future__ import annotations

import re

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import Guard, Matching, Path
from seamline.domain.frames import Mode
from seamline.domain.guards import Role
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import FALSE, NOTHING, TRUE, Record, Value, literal, present
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.handlers import function_in, wrapped_handler
from seamline.rules.library import Library
from seamline.rules.middleware import add_middleware, checks_of, flattened, guards_of

_PACKAGE = "@hapi/hapi"
SERVER, _AUTH = f"{_PACKAGE}.Server", f"{_PACKAGE}.Server.auth"
_ROOT = "<root>"
_PARAMETER = re.compile(r"\{(\w+)(\*?)\??\}")

library = Library("typescript", server_words=(_PACKAGE, "hapi"), routers=(SERVER,))
library.alias(_PACKAGE, "hapi", f"{_PACKAGE}.default")
library.alias(SERVER, f"{_PACKAGE}.server")
library.role(Role.DEMANDS, _AUTH)
MATCHING = Matching("hapi", "specificity", "strict")


def _patterns(path: str) -> list[RoutePattern]:
    """`{name*2}` is two segments. A last `{name?}` or `{name*}` may be left out."""
    whole = re.sub(r"\{(\w+)\*(\d)\}", lambda match: "/".join([f"{{{match[1]}}}"] * int(match[2])), path)
    shorter = [whole.rpartition("/")[0] or "/"] if re.search(r"/\{\w+[?*]\}$", whole) else []
    return [
        routers.split_pattern(one, _PARAMETER, lambda match: Parameter(match[1], None, bool(match[2])))
        for one in (whole, *shorter)
    ]


def _setting(run: Context, holder: Value, *keys: str) -> Value:
    """Only what is written out counts."""
    for key in keys:
        holder = run.merged(holder).fields.get(key, NOTHING)
    return holder


@library.function(SERVER)
def create(call: Call) -> Value:
    run, server, router = call.run, call.make(SERVER), _setting(call.run, call.argument(0), "router")
    matching = replace(MATCHING, ignore_case=_setting(run, router, "isCaseSensitive") == FALSE)
    strips = _setting(run, router, "stripTrailingSlash") == TRUE
    routers.serve(call, server, replace(matching, slashes="ignored") if strips else matching)
    return server


@library.method(SERVER, "route")
def route(call: Call) -> Value:
    run = call.run
    listed = flattened(present(call.argument(0))) if run.mode is Mode.EFFECTS else ()
    for one in (one for item in listed for one in present(item)):
        if type(one) is not Record:
            routers.mount(call, call.receiver, one, [Path()])
            continue
        at = one.identity.at if one.identity else call.at
        options = one.fields.get("options") or one.fields.get("config", NOTHING)
        given = run.member(one if "handler" in one.fields else options, "handler")
        guards = _guards(run, options, at)
        methods, paths = routers.method_names(run.member(one, "method")), routers.paths(run.key(one, "path"), _patterns)
        routers.add_route(
            call, call.receiver, methods, paths, wrapped_handler(run, given, at),
            given=given, at=at, injects=checks_of(guards), guards=guards,
        )  # fmt: skip
    return NOTHING


def _guards(run: Context, options: Value, at: Anchor) -> tuple[Guard, ...]:
    auth = _setting(run, options, "auth")
    demands = present(auth) and auth != FALSE and literal(_setting(run, auth, "mode")) not in ("optional", "try")
    before = flattened([_setting(run, options, "pre")])
    functions = [run.member(one, "method") if type(one) is Record else one for one in before]
    return (*[Guard(at, None, _AUTH)] * bool(demands), *guards_of(run, functions, at))


@library.function(f"{_AUTH}.default")
def default_strategy(call: Call) -> Value:
    """A route may opt out of it."""
    add_middleware(call, call.receiver, [Guard(call.at, None, _AUTH, is_certain=False)], "router")
    return NOTHING


@library.method(SERVER, "register")
def register(call: Call) -> Value:
    run = call.run
    listed = flattened(present(call.argument(0))) if run.mode is Mode.EFFECTS else ()
    for number, item in enumerate(listed):
        plugin = item
        for _ in range(2):  # with options, and as a module
            is_wrapped = not routers.library_of(plugin) and not function_in(run.member(plugin, "register"))
            plugin = run.member(plugin, "plugin") if is_wrapped else plugin
        # A prefix that is given with the plugin itself does not follow that of an enclosing plugin.
        own, root = _setting(run, item, "routes", "prefix"), call.handle.fields.get(_ROOT, call.receiver)
        parent = root if present(own) else call.receiver
        prefixes = routers.paths(
            own if present(own) else _setting(run, call.argument(1), "routes", "prefix"), _patterns
        )
        if not (function := function_in(run.member(plugin, "register"))):
            routers.mount_foreign(call, parent, plugin, prefixes)
            continue
        with run.iteration(number):
            inside = call.make(SERVER, **{_ROOT: root})
            routers.mount(call, parent, inside, prefixes, strip_slash=True)
            run.call(function, [inside, _setting(run, item, "options")], at=call.at)
    return NOTHING
