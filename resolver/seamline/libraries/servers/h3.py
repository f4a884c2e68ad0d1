"""h3's applications and routers, on their own or behind a catch-all route of Nitro."""

from __future__ import annotations

import re

from seamline.domain.facts import ANY_METHOD, Matching, Path
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import NOTHING, Value
from seamline.libraries.servers.file_routes import VERBS
from seamline.libraries.servers.nitro import helpers
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.handlers import function_in, wrapped_handler
from seamline.rules.library import Library
from seamline.rules.middleware import add_middleware, flattened, guards_of, is_path
from seamline.rules.routers import BELOW

_APP, _ROUTER = "h3.App", "h3.Router"
_BASED = "useBase"  # named for the one word that shows h3 where Nuxt imports it by itself
_PARAMETER = re.compile(r"(?<=/)(?:\*\*(?::(?P<rest>\w+))?$|\*(?=/|$)|:(?P<name>\w+))")

library = Library("typescript", server_words=("createRouter", "useBase"), routers=(_APP, _ROUTER, _BASED))
MATCHING = Matching("h3", "specificity", "ignored", head="never")


def radix_pattern(path: str) -> RoutePattern:
    """One star is a segment, and two are any rest."""

    def parameter(one: re.Match[str]) -> Parameter:
        return Parameter(one["name"] or one["rest"] or "rest", rest=one[0].startswith("**"))

    return routers.split_pattern(path, _PARAMETER, parameter)


@library.function("h3.createApp", *helpers("createRouter"))
def create(call: Call) -> Value:
    made = call.make(_APP if call.name == "createApp" else _ROUTER)
    if made.kind == _APP:
        routers.serve(call, made, MATCHING)
    return made


@library.attribute(_ROUTER, "handler")
def as_handler(call: Call) -> Value:
    return call.receiver


@library.function(*helpers("useBase"))
def use_base(call: Call) -> Value:
    if not routers.routers_in(call.run, call.argument(1)):
        return call.argument(1)
    outer = call.make(_BASED)
    routers.serve(call, outer, MATCHING)
    routers.mount(call, outer, call.argument(1), routers.paths(call.argument(0), RoutePattern.of), strip_slash=True)
    return outer


@library.method(_APP, "use")
def use(call: Call) -> Value:
    """A function with a prefix answers all below it. One with none is middleware."""
    has_path = is_path(call.argument(0))
    prefixes = routers.paths(call.argument(0) if has_path else NOTHING, RoutePattern.of)
    for layer in flattened([call.argument(has_path)]):
        if routers.routers_in(call.run, layer) or routers.is_unread(layer):
            routers.mount(call, call.receiver, layer, prefixes, strip_slash=True)
        elif (named := list(filter(routers.has_text, prefixes))) and function_in(layer):
            paths, handler = [prefix + BELOW for prefix in named], wrapped_handler(call.run, layer, call.at)
            routers.add_route(call, call.receiver, (ANY_METHOD,), paths, handler, defers=True)
        else:
            add_middleware(call, call.receiver, guards_of(call.run, [layer], call.at), "later", prefixes)
    return call.receiver


@library.method(_ROUTER, "add", "use", *map(str.lower, VERBS))
def add(call: Call) -> Value:
    given, paths = call.argument(1), routers.paths(call.argument(0), radix_pattern)
    named = routers.method_names(call.argument(2)) if call.name in ("add", "use") else (call.name.upper(),)
    if routers.routers_in(call.run, given):  # it sees the whole path
        routers.mount(call, call.receiver, given, [Path()])
    else:
        handler = wrapped_handler(call.run, given, call.at)
        routers.add_route(call, call.receiver, named or (ANY_METHOD,), paths, handler, given=given, matching=MATCHING)
    return call.receiver
