"""tsoa. Its generated `RegisterRoutes` is followed where the workspace has it; otherwise the controllers are read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor, Clue
from seamline.domain.facts import Application, Fact, Path
from seamline.domain.guards import Role
from seamline.domain.patterns import RoutePattern
from seamline.domain.values import Class, Function, Handle, Identity, Value, present
from seamline.libraries.servers import express
from seamline.libraries.servers.controllers import kit
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.rules.middleware import STAND_IN
from seamline.rules.slices import value_at
from seamline.semantics.script_modules import package_folder
from seamline.semantics.users import mentions
from seamline.source.formats import read_json, table
from seamline.source.paths import folder_of
from seamline.syntax import ir

_PACKAGE, _REGISTER = "tsoa", "RegisterRoutes"
_STYLE = kit.Style(
    _PACKAGE,
    marks=("Route",),
    verbs=kit.verbs("Get Post Put Patch Delete Head Options"),
    middleware=("Middlewares",),
    refusing=("Security",),
    syntax=lambda path: kit.segments(re.sub(r"\{(\w*)\}", r":\1", path)),
    inherits=False,
)

library = Library("typescript")
library.alias(_PACKAGE, "@tsoa/runtime")
library.role(Role.DEMANDS, f"{_PACKAGE}.Security")
_STYLE.add_to(library)


@library.method(_PACKAGE, "fetchMiddlewares")
def middleware_of(call: Call) -> Value:
    """A generated route asks for that of `Controller.prototype.method`, and so names the method that it calls."""
    run, node = call.run, call.run.project.node(call.at)
    match node.args if type(node) is ir.Call else ():
        case [ir.Member(obj=ir.Member(obj=written, name="prototype"), name=name)] if run.frame:
            cls = run.evaluate(written, run.frame)
            found = kit.actions(run.project, _STYLE, cls) if type(cls) is Class else ()
            own = [(one.handler, one.guards) for one in found if one.handler.name == name]
            return run.seq([call.make(STAND_IN, one) for one in own[:1]])
    return run.seq()


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    if not real_files(project, "typescript", _PACKAGE):
        return
    by_home: dict[str, list[Class]] = {}
    for cls in kit.outermost(project, _STYLE):
        by_home.setdefault(package_folder(project, folder_of(cls.at.file)), []).append(cls)
    for home, classes in by_home.items():
        calls = list(_registrations(project, home))
        if any(type(callee) is Function for callee, _ in calls):
            continue
        config, own = Anchor.in_text(f"{home}/tsoa.json"), Identity(classes[0].at)
        given = [one for _, router in calls for one in present(router)]
        routers = [one.identity or own for one in given if type(one) is Handle and one.kind == express.ROUTER]
        if not routers:
            yield Application(own, express.MATCHING)
        base = str(table(read_json(project.files, config.file), "routes").get("basePath") or "").strip("/")
        prefix = Path(RoutePattern.of("/", base), (Clue(f"the base path `/{base}`", config),)) if base else Path()
        found = [one for cls in classes for one in kit.actions(project, _STYLE, cls)]
        for router in routers or [own]:
            yield from kit.endpoints(router, found, [prefix])


def _last_name(callee: ir.Node) -> str:
    return callee.name if type(callee) is ir.Member else ir.dotted(callee)


def _registrations(project: Project, home: str) -> Iterator[tuple[Value, Value]]:
    """The callee and the argument of each call of the generated function."""
    for file in (file for file in real_files(project, "typescript", _REGISTER) if file.startswith(home + "/")):
        for unit in dict.fromkeys(mention.unit for mention in mentions(project, file, _REGISTER)):
            for node in ir.walk(project.unit(file, unit)):
                if type(node) is ir.Call and node.args and _last_name(node.callee) == _REGISTER:
                    run = project.inspector(Anchor(file, unit, 0))
                    callee, router = (value_at(run, Anchor(file, unit, one.n)) for one in (node.callee, node.args[0]))
                    yield callee, router
