"""CherryPy: a tree of objects, whose attributes and exposed methods are the segments of a path."""

from __future__ import annotations

from msgspec import Struct

from seamline.domain.facts import ANY_METHOD, Guard, Matching, Path
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import NOTHING, Cause, Class, Function, Handle, Instance, Unknown, Value, literals
from seamline.libraries.servers.file_routes import VERBS
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import annotations_of
from seamline.rules.library import Library
from seamline.rules.middleware import add_middleware
from seamline.syntax import ir

_APP, _EXPOSE, _BY_METHOD = "cherrypy.Application", "cherrypy.expose", "cherrypy.dispatch.MethodDispatcher"
_MAX_DEPTH = 8
_DISPATCHED = Unknown("dispatched by code that is not read")
_TOO_DEEP = Unknown(f"over {_MAX_DEPTH} objects below the root", cause=Cause.BUDGET)

library = Library("python", server_words=("quickstart", "mount", "Application"), routers=(_APP,))
library.declare(_EXPOSE)
MATCHING = Matching("CherryPy", "specificity", "ignored", method_first=False, head="fallback")


@library.function(_BY_METHOD)
def method_dispatcher(call: Call) -> Value:
    return call.make(_BY_METHOD)


@library.function(_APP, "cherrypy.quickstart", "cherrypy.tree.mount")
def mount(call: Call) -> Value:
    """Tools, which are switched on by configuration, may refuse any request."""
    run, app, root = call.run, call.make(_APP), call.argument(0, "root")
    if run.mode is not Mode.EFFECTS or routers.routers_in(run, root):
        return app
    routers.serve(call, app, MATCHING)
    add_middleware(call, app, [Guard(call.at, library="cherrypy.tools")], "router")
    sections = run.merged(call.argument(2, "config")).fields
    dispatchers = {path: run.merged(one).fields.get("request.dispatch") for path, one in sections.items()}
    tree = _Tree(call, app, {path.rstrip("/"): one for path, one in dispatchers.items() if one})
    for prefix in routers.paths(call.argument(1, "script_name"), lambda path: RoutePattern.of(path.rstrip("/"))):
        tree.add(run.refine(root), prefix, "", ())
    return app


class _Tree(Struct):
    """`dispatchers` are those that the configuration sets, by the path below which each applies."""

    call: Call
    app: Value
    dispatchers: dict[str, Value]

    def add(self, node: Value, prefix: Path, path: str, above: tuple[Class, ...]) -> None:
        run, here = self.call.run, prefix + Path(RoutePattern.of(path))
        chosen = [one for start, one in sorted(self.dispatchers.items()) if f"{path}/".startswith(start + "/")][-1:]
        is_by_method = any(type(one) is Handle and one.kind == _BY_METHOD for one in chosen)
        is_dispatched = (
            type(node) is not Instance or run.has_member(node, "_cp_dispatch") or (chosen and not is_by_method)
        )
        if is_dispatched or len(above) > _MAX_DEPTH:
            routers.mount(self.call, self.app, _DISPATCHED if is_dispatched else _TOO_DEEP, [here])
        if type(node) is not Instance or node.cls in above or len(above) > _MAX_DEPTH:
            return
        lineage = run.info(node.cls).lineage
        for name in dict.fromkeys((*node.fields, *(name for cls in lineage for name in run.info(cls).members))):
            held = run.member(node, name) if name[0].isalpha() else NOTHING
            if type(held) is Instance:
                self.add(held, prefix, f"{path}/{name}", (*above, node.cls))
            elif type(held) is Function and is_by_method and name in VERBS:
                self._serve(held, name, here)
            elif type(held) is Function and not is_by_method:
                for segment in _exposed_as(run, held, name):
                    self._serve(held, ANY_METHOD, here + Path(RoutePattern.of(segment)))

    def _serve(self, function: Function, method: str, path: Path) -> None:
        """Further segments fill its parameters. They can also come from the query, so only the bare path is listed."""
        run, paths = self.call.run, [path]
        handler = routers.handler(run, function)
        for param in run.node_of(function).params[1:] if handler and handler.name != "index" else ():
            if param.kind in ("", "*"):
                segment = RoutePattern.of("/", Parameter(ir.dotted(param.target), None, bool(param.kind)))
                paths.append(paths[-1] + Path(segment, alias=True))
        routers.add_route(self.call, self.app, (method,), paths, handler)


def _exposed_as(run: Context, method: Function, name: str) -> list[str]:
    """What it adds to its object's path, under its own name and its aliases."""
    marks = [one for one in annotations_of(run, method) if one.path == _EXPOSE]
    names = [name, *(alias for one in marks for alias in literals(one.argument(0, "alias")))] if marks else []
    return ["" if one in ("index", "default") else f"/{one}" for one in names]
