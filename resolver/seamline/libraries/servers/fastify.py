"""Fastify: instances, plugins with their prefixes, routes, hooks and decorations."""

from __future__ import annotations

import re

from msgspec.structs import replace

from seamline.domain.facts import ANY_METHOD, WEBSOCKET, Fact, Guard, Matching, Path
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    External,
    Function,
    Handle,
    Module,
    Record,
    Value,
    join,
    literal,
    present,
)
from seamline.libraries.proxies.node_servers import FASTIFY_PROXY, fastify_proxy_rules
from seamline.libraries.servers import path_to_regexp
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.context import Context, Project
from seamline.rules.handlers import function_in, wrapped_handler
from seamline.rules.library import Library
from seamline.rules.middleware import add_middleware, checks_of, conduct_of, guards_of
from seamline.rules.routers import library_of, method_names, paths
from seamline.rules.writers import units_mentioning

INSTANCE, SHARED_PLUGIN, AUTOLOAD = "fastify.FastifyInstance", "fastify-plugin", "@fastify/autoload"
LIBRARY_PLUGIN = "fastify.<plugin of a library>"  # its field `body` is called as a plugin's function is
_HOOKS = ("onRequest", "preParsing", "preValidation", "preHandler")
_GUARDING_PLUGINS = ("@fastify/bearer-auth",)
_BEFORE_START = ("after", "ready")

library = Library(
    "typescript",
    server_words=("fastify", "Fastify", "FastifyInstance"),
    routers=("fastify", INSTANCE),
    request_types=("fastify.FastifyRequest", "fastify.FastifyReply"),
)
library.alias("fastify", "fastify.fastify", "fastify.default")
library.alias(SHARED_PLUGIN, "fastify-plugin.default", "fastify-plugin.fastifyPlugin")
library.alias(AUTOLOAD, f"{AUTOLOAD}.default", f"{AUTOLOAD}.fastifyAutoload", "fastify-autoload")
MATCHING = Matching("Fastify", "specificity", "strict", shares_paths=True, head="fallback")
_PLUGIN_ROOT = replace(MATCHING, framework="Fastify, at a plugin's root", slashes="ignored")


class _Decoration(Fact, frozen=True):
    name: str
    value: Value


def fastify_patterns(path: str) -> list[RoutePattern]:
    """find-my-way's syntax: `::` is a colon, and a parameter with a regular expression is tried before one without."""
    escaped = re.sub(r"(\((?:[^()]|\([^()]*\))*\))|::|[{}]", lambda one: one[1] or "\\" + one[0][0], path)
    return [
        RoutePattern(
            tuple(replace(one, weight=50) if type(one) is Parameter and one.regex else one for one in pattern.tokens)
        )
        for pattern in path_to_regexp.patterns(escaped)
    ]


def matching_of(call: Call, settings: Value) -> Matching:
    def given(name: str) -> Value:
        own = option(call, option(call, settings, "routerOptions"), name)
        return own if own in (TRUE, FALSE) else option(call, settings, name)

    return replace(
        MATCHING,
        slashes="ignored" if given("ignoreTrailingSlash") == TRUE else "strict",
        ignore_case=given("caseSensitive") == FALSE,
    )


@library.function("fastify")
def create(call: Call) -> Value:
    instance = call.make(INSTANCE)
    routers.serve(call, instance, matching_of(call, call.argument(0)))
    return instance


@library.method(INSTANCE, "withTypeProvider", "setErrorHandler", "setNotFoundHandler", "addSchema", *_BEFORE_START)
@library.method(INSTANCE, "setValidatorCompiler", "setSerializerCompiler", "decorateRequest", "decorateReply")
def chain(call: Call) -> Value:
    if call.name in _BEFORE_START and call.arguments:
        call.run.call(call.argument(0), (NOTHING,), rest=RUNTIME)
    return call.receiver


# Plugins


@library.function(SHARED_PLUGIN)
def shared_plugin(call: Call) -> Value:
    """It works on the instance that registers it, with no prefix or scope of its own."""
    plugin = call.argument(0)
    call.run.expect(plugin, None, Handle(INSTANCE, {}, None, None))
    return plugin if option(call, call.argument(1), "encapsulate") == TRUE else call.make(SHARED_PLUGIN, plugin=plugin)


@library.method(INSTANCE, "register")
def register(call: Call) -> Value:
    if call.run.mode is Mode.EFFECTS:
        settings = call.argument(1)
        settings = call.run.call(settings, (call.receiver,)) if type(settings) is Function else settings
        register_plugin(call, call.receiver, call.argument(0), settings, option(call, settings, "prefix"))
    return call.receiver


def default_export(run: Context, value: Value) -> Value:
    is_module = type(value) is Module or (type(value) is Record and "default" in value.fields)
    return run.member(value, "default") if is_module else value


def register_plugin(call: Call, parent: Value, given: Value, settings: Value, prefix: Value) -> None:
    run = call.run
    for plugin in (default_export(run, one) for one in present(given)):
        is_shared = type(plugin) is Handle and plugin.kind == SHARED_PLUGIN
        inner = run.member(plugin, "plugin") if is_shared else plugin
        function = (
            inner.fields["body"] if type(inner) is Handle and inner.kind == LIBRARY_PLUGIN else function_in(inner)
        )
        if function:
            instance = parent if is_shared else scope_below(call, parent, prefix)
            run.call(function, (instance, settings if present(settings) else run.record({})), rest=RUNTIME)
        elif library_of(plugin) == AUTOLOAD:
            run.call(External(f"{AUTOLOAD}.<load>"), (parent, settings))
        elif library_of(plugin) == FASTIFY_PROXY and not any(one.state for one in routers.routers_in(run, parent)):
            run.emit(*fastify_proxy_rules(call, settings))
        elif library_of(plugin).startswith(_GUARDING_PLUGINS):
            if option(call, settings, "addHook") != FALSE:
                add_middleware(call, parent, guards_of(run, [plugin], call.at), "router")
        else:
            routers.mount_foreign(call, parent, plugin, _prefixes(prefix))


def scope_below(call: Call, parent: Value, prefix: Value) -> Value:
    """The instance that a plugin is given: its routes take the prefix, and its hooks stay inside it."""
    child = call.make(INSTANCE, bool(present(prefix)) or any(one.state for one in routers.routers_in(call.run, parent)))
    routers.mount(call, parent, child, _prefixes(prefix), strip_slash=True)
    return child


def _prefixes(prefix: Value) -> list[Path]:
    return paths(prefix, lambda path: fastify_patterns("/" + path.lstrip("/") if path else ""))


# Routes


@library.method(INSTANCE, "get", "post", "put", "patch", "delete", "head", "options", "trace", "all")
def shorthand(call: Call) -> Value:
    second = call.argument(1)
    has_settings = len(call.arguments) > 2 or any(type(one) is Record for one in present(second))
    settings = second if has_settings else NOTHING
    target = call.arguments[-1] if len(call.arguments) > 1 + has_settings else option(call, settings, "handler")
    methods = (ANY_METHOD if call.name == "all" else call.name.upper(),)
    _add(call, call.receiver, methods, call.argument(0), settings, target)
    return call.receiver


@library.method(INSTANCE, "route")
def route(call: Call) -> Value:
    add_declared(call, call.receiver, call.argument(0))
    return call.receiver


def add_declared(call: Call, instance: Value, settings: Value) -> None:
    written = call.run.merged(settings).fields
    url = written.get("url") or written.get("path") or RUNTIME
    methods = method_names(option(call, settings, "method")) or (ANY_METHOD,)
    _add(call, instance, methods, url, settings, option(call, settings, "handler"))
    if socket := written.get("wsHandler"):
        _add(call, instance, (WEBSOCKET,), url, settings, socket)


def _add(call: Call, instance: Value, methods: tuple[str, ...], path: Value, settings: Value, given: Value) -> None:
    run = call.run
    if run.mode is not Mode.EFFECTS:
        return
    written = run.merged(settings).fields
    guards = guards_of(run, [written.get(name, NOTHING) for name in _HOOKS], call.at)
    has_prefix = any(one.state for one in routers.routers_in(run, instance))
    takes_both = has_prefix and literal(path) == "/" and literal(written.get("prefixTrailingSlash")) != "no-slash"
    conduct = conduct_of(run, given, call.at, 2) if (literal(path) or "").endswith("*") else None
    if conduct and conduct.finds_nothing:
        return
    routers.add_route(
        call,
        instance,
        (WEBSOCKET,) if written.get("websocket") == TRUE else methods,
        paths(path, fastify_patterns),
        wrapped_handler(run, given, call.at),
        given=given,
        injects=checks_of(guards),
        guards=guards,
        matching=_PLUGIN_ROOT if takes_both else MATCHING,
    )


@library.method(INSTANCE, "addHook")
def add_hook(call: Call) -> Value:
    if call.run.mode is Mode.EFFECTS and literal(call.argument(0)) in _HOOKS:
        add_middleware(call, call.receiver, guards_of(call.run, [call.argument(1)], call.at), "router")
    return call.receiver


# Decorations


@library.method(INSTANCE, "decorate")
def decorate(call: Call) -> Value:
    if name := literal(call.argument(0)):
        call.run.emit(_Decoration(name, call.argument(1)))
    return call.receiver


@library.attribute(INSTANCE, "*")
def decoration(call: Call) -> Value | None:
    """Whichever plugin added it."""
    values = [one.value for one in call.run.effects(_Decoration, "decorate") if one.name == call.name]
    return join(values) if values else None


def decorated_guard(project: Project, guard: Guard) -> Guard:
    """While routes are registered, the decorations of other files are not known yet."""
    run, name = project.inspector(guard.at), guard.library.rpartition(".")[2]
    units = units_mentioning(project, "typescript", "decorate")
    values = [one.value for unit in units for one in project.effects_of(unit).of(_Decoration) if one.name == name]
    checks = {one.check.callee.at: one for one in guards_of(run, values, guard.at) if one.check}
    return replace(guard, check=checks.popitem()[1].check, library="") if len(checks) == 1 else guard


library.guard_resolvers[INSTANCE] = decorated_guard
