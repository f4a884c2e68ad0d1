"""Elysia: instances, their prefixes, groups, guards and plugins."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.facts import ANY_METHOD, WEBSOCKET, Guard, Matching, Path
from seamline.domain.frames import Mode
from seamline.domain.values import NOTHING, TRUE, Module, Record, Value, present
from seamline.libraries.servers.path_to_regexp import patterns, script_paths
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.handlers import function_in, wrapped_handler
from seamline.rules.library import Library
from seamline.rules.middleware import add_middleware, checks_of, flattened, guards_of
from seamline.rules.routers import part_of

APP = "elysia.Elysia"
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_HOOKS = ("onRequest", "onBeforeHandle", "onTransform", "derive", "resolve")
_CHAINED = ("state", "decorate", "model", "macro", "error", "as", "listen", "compile", "onError", "onAfterHandle")
# Any other option of a route is a macro's, which may refuse the request.
_SCHEMAS = frozenset({"body", "query", "params", "headers", "cookie", "response", "detail", "tags", "parse", "as"})

library = Library("typescript", server_words=("Elysia", "elysia"), routers=(APP, "elysia"))
library.alias(APP, "elysia.default")
MATCHING = Matching("Elysia", "specificity", "ignored")


def _paths(path: Value) -> list[Path]:
    return script_paths(path, lambda written: patterns("/" + written.lstrip("/")))


@library.function(APP, "elysia")
def create(call: Call) -> Value:
    app, settings = call.make(APP), call.argument(0)
    is_strict = option(call, settings, "strictPath") == TRUE
    routers.serve(call, app, replace(MATCHING, slashes="strict") if is_strict else MATCHING)
    routers.set_prefix(call, app, _paths(option(call, settings, "prefix")), strip_slash=True)
    return app


def _guards(call: Call, options: Value) -> tuple[Guard, ...]:
    written = options.fields if type(options) is Record else {}
    hooks = [held for key, held in written.items() if key in ("beforeHandle", "transform", "resolve", "derive")]
    has_macro = any(
        key not in _SCHEMAS and not function_in(next(flattened([held]), held)) for key, held in written.items()
    )
    return (*guards_of(call.run, hooks, call.at), *[Guard(call.at)] * has_macro)


@library.method(APP, *_VERBS, "all", "ws", "route")
def add_route(call: Call) -> Value:
    run, skipped = call.run, int(call.name == "route")
    if run.mode is not Mode.EFFECTS:
        return call.this
    named = ({"ws": WEBSOCKET}.get(call.name, call.name.upper()),)
    methods = tuple(
        ANY_METHOD if name == "ALL" else name for name in (routers.method_names(call.argument(0)) if skipped else named)
    )
    given, guards = call.argument(skipped + 1), _guards(call, call.argument(skipped + 2))
    if call.name == "ws":
        given = next(filter(present, (option(call, given, hook) for hook in ("message", "open"))), NOTHING)
    routers.add_route(
        call, part_of(call.receiver), methods, _paths(call.argument(skipped)), wrapped_handler(run, given, call.at),
        given=given, injects=checks_of(guards), guards=guards,
    )  # fmt: skip
    return call.this


@library.method(APP, "group", "guard")
def group(call: Call) -> Value:
    """With no callback, a guard applies to the routes that follow."""
    options = next((one for one in call.arguments if type(one) is Record), NOTHING)
    guards, callback = _guards(call, options), call.arguments[-1] if call.arguments else NOTHING
    if type(callback) is Record:
        add_middleware(call, part_of(call.receiver), guards, "later-in-router")
        return call.this
    inside, prefixes = call.make(APP), _paths(call.argument(0)) if call.name == "group" else [Path()]
    routers.mount(
        call, part_of(call.receiver), part_of(inside), prefixes,
        injects=checks_of(guards), guards=guards, strip_slash=True,
    )  # fmt: skip
    call.run.call(callback, [inside], at=call.at)
    return call.this


@library.method(APP, "use")
def use(call: Call) -> Value:
    run, parent = call.run, part_of(call.receiver)
    for given in flattened(call.arguments[:1]) if run.mode is Mode.EFFECTS else ():
        plugin = run.member(given, "default") if type(given) is Module else given
        if function_in(plugin):
            plugin = run.call(plugin, [call.this], at=call.at)
            if any(one.identity == call.handle.identity for one in routers.routers_in(run, plugin)):
                continue
        if routers.routers_in(run, plugin) or routers.is_unread(plugin):
            routers.mount(call, parent, plugin, [Path()], strip_slash=True)
    return call.this


@library.method(APP, *_HOOKS)
def hook(call: Call) -> Value:
    guards = guards_of(call.run, call.arguments[-1:], call.at)
    add_middleware(call, part_of(call.receiver), guards, "later" if len(call.arguments) > 1 else "later-in-router")
    return call.this


@library.method(APP, "mount")
def mount(call: Call) -> Value:
    if len(call.arguments) > 1:
        routers.mount_foreign(call, part_of(call.receiver), call.argument(1), _paths(call.argument(0)))
    return call.this


@library.method(APP, *_CHAINED, "onAfterResponse", "onParse", "onStart", "onStop", "mapResponse", "trace", "headers")
def chain(call: Call) -> Value:
    return call.this
