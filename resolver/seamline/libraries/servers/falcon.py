"""Falcon: applications, and resources with a responder for each method."""

from __future__ import annotations

import re

from msgspec.structs import replace

from seamline.domain.facts import ANY_METHOD, WEBSOCKET, Matching
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import NOTHING, TRUE, Handle, Instance, Value, literal, present
from seamline.libraries.servers.file_routes import VERBS
from seamline.libraries.servers.regex_routes import regex_patterns
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.middleware import add_middleware, flattened, guards_of

APP = "falcon.App"
_FIELD = re.compile(r"\{(?P<name>[^}:]*)(?::(?P<converter>[^}(]*)(?:\([^}]*\))?)?\}")
_CONVERTERS = {"int": r"-?\d+", "float": r"-?[\d.]+", "uuid": r"[0-9a-fA-F-]{32,36}"}
_HOOKS = ("process_request", "process_resource")

library = Library("python", server_words=("falcon", "falcon.asgi"), routers=(APP,))
library.alias(APP, "falcon.API", "falcon.app.App", "falcon.asgi.App", "falcon.asgi.app.App")
MATCHING = Matching("Falcon", "specificity", "strict", method_first=False, head="never")


def _pattern(template: str) -> RoutePattern:
    def field(one: re.Match[str]) -> Parameter:
        return Parameter(one["name"], _CONVERTERS.get(one["converter"]), one["converter"] == "path")

    return routers.split_pattern(template, _FIELD, field)


@library.function(APP)
def create(call: Call) -> Value:
    app = call.make(APP)
    routers.serve(call, app, MATCHING)
    _install(call, app, call.keyword("middleware"))
    return app


@library.method(APP, "add_middleware")
def install(call: Call) -> Value:
    _install(call, call.receiver, call.argument(0, "middleware"))
    return NOTHING


def _install(call: Call, app: Value, components: Value) -> None:
    """Of the project's components, only the methods that run before a responder can refuse a request."""
    run = call.run
    for one in flattened(present(components)) if run.mode is Mode.EFFECTS else ():
        hooks = [run.member(one, name) for name in _HOOKS if run.has_member(one, name)]
        add_middleware(call, app, guards_of(run, hooks if type(one) is Instance else [one], call.at), "router")


@library.attribute(APP, "req_options")
def request_options(call: Call) -> Value:
    return Handle(f"{APP}.<options>", {"app": call.receiver}, None, None)


@library.method(f"{APP}.<options>", "strip_url_path_trailing_slash=")
def strip_slashes(call: Call) -> Value:
    if call.argument(0) == TRUE:
        routers.serve(call, call.handle.fields["app"], replace(MATCHING, slashes="ignored"))
    return NOTHING


@library.method(APP, "add_route")
def add_route(call: Call) -> Value:
    run, resource = call.run, call.run.refine(call.argument(1, "resource"))
    if run.mode is not Mode.EFFECTS:
        return NOTHING
    paths, suffix = routers.paths(call.argument(0, "uri_template"), _pattern), literal(call.keyword("suffix"))
    names = {verb: f"on_{verb.lower()}" + (f"_{suffix}" if suffix else "") for verb in (*VERBS, WEBSOCKET)}
    responders = {verb: run.member(resource, name) for verb, name in names.items() if run.has_member(resource, name)}
    for verb, responder in responders.items():
        routers.add_route(call, call.receiver, (verb,), paths, routers.handler(run, responder), given=responder)
    if not responders:
        routers.add_route(call, call.receiver, (ANY_METHOD,), paths, None, given=resource)
    return NOTHING


@library.method(APP, "add_sink")
def add_sink(call: Call) -> Value:
    """It takes what no route does, of the paths that begin with its regular expression."""
    sink, prefixes = call.argument(0, "sink"), routers.paths(call.argument(1, "prefix"), _sink_patterns)
    named = list(filter(routers.has_text, prefixes))
    routers.add_route(call, call.receiver, (ANY_METHOD,), named, routers.handler(call.run, sink), given=sink)
    return NOTHING


def _sink_patterns(regex: str) -> list[RoutePattern]:
    rest = RoutePattern.of(Parameter("rest", None, True))
    return [pattern if is_closed else pattern + rest for pattern, is_closed in regex_patterns(regex)]
