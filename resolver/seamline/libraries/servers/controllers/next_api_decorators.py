"""next-api-decorators: an API route of Next.js exports a class, whose methods take the paths below the file's."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.facts import Endpoint, Path
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import Class, Handle, Value
from seamline.libraries.servers.controllers import kit
from seamline.libraries.servers.file_routes import RouteFile, router_of
from seamline.rules.call import Call
from seamline.rules.library import Library

_PACKAGE = "next-api-decorators"
_HANDLER = f"{_PACKAGE}.createHandler"
_STYLE = kit.Style(_PACKAGE, (), kit.verbs("Get Post Put Patch Delete"), ("UseMiddleware",), inherits=False)

library = Library("typescript")
library.alias(_PACKAGE, "@storyofams/next-api-decorators")
_STYLE.add_to(library)


@library.function(_HANDLER)
def create_handler(call: Call) -> Value:
    return call.make(_HANDLER, controller=call.argument(0))


def decorated_routes(route: RouteFile, exported: Value) -> list[Endpoint] | None:
    """None if the export is no such handler. Only a catch-all file has paths below its own."""
    cls = exported.fields["controller"] if type(exported) is Handle and exported.kind == _HANDLER else None
    if type(cls) is not Class:
        return None
    *head, last = route.patterns[0].tokens
    is_catch_all = type(last) is Parameter and last.rest
    base = RoutePattern.of(*head[:-1], str(head[-1]).rstrip("/")) if is_catch_all else route.patterns[0]
    found = (one for one in kit.actions(route.project, _STYLE, cls) if is_catch_all or not one.path.pattern.tokens)
    return [replace(one, matching=None) for one in kit.endpoints(router_of(route.home), found, [Path(base)])]
