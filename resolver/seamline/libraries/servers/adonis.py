"""AdonisJS 5 and 6: routes, groups and resources. Each is a router of its own, as each may be given a prefix later."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import ANY_METHOD, Endpoint, Fact, Matching, Path
from seamline.domain.frames import Mode
from seamline.domain.values import (
    RUNTIME,
    Class,
    Function,
    Handle,
    Identity,
    Module,
    Seq,
    Value,
    literal,
    literals,
    text,
)
from seamline.libraries.servers.controllers.kit import segments
from seamline.libraries.servers.path_to_regexp import script_paths
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.handlers import wrapped_handler
from seamline.rules.library import Library
from seamline.rules.middleware import add_middleware, guards_of
from seamline.rules.routers import part_of
from seamline.semantics.script_modules import package_folder
from seamline.source.paths import folder_of
from seamline.syntax.units import Imported

SERVICE, _NODE = "@adonisjs/core/services/router", "@adonisjs/core.<route or group>"
_OLD_SERVICE = "@ioc:Adonis/Core/Route"
_ACTIONS = {
    "index": ("GET", ""),
    "create": ("GET", "/create"),
    "store": ("POST", ""),
    "show": ("GET", "/:id"),
    "edit": ("GET", "/:id/edit"),
    "update": ("PUT PATCH", "/:id"),
    "destroy": ("DELETE", "/:id"),
}

library = Library("typescript", server_words=(SERVICE, _OLD_SERVICE), routers=(SERVICE, _NODE))
library.alias(SERVICE, _OLD_SERVICE, f"{SERVICE}.default")
MATCHING = Matching("AdonisJS", "registration", "ignored")


class _Entered(Fact, frozen=True):
    """From here on, routes go into this group; with none, into the application."""

    group: Identity | None


def _current_group(run: Context) -> Identity | None:
    return next((fact.group for fact in reversed(run.recorded) if type(fact) is _Entered), None)


def _home(call: Call) -> str:
    return package_folder(call.run.project, folder_of(call.at.file))


def _node(call: Call) -> Handle:
    node, group = call.make(_NODE), _current_group(call.run)
    parent: Value = Handle(_NODE, {}, None, group or Identity(Anchor(_home(call), MATCHING.framework, 0)))
    if group is None:
        routers.serve(call, parent, MATCHING)
    routers.mount(call, part_of(parent) if group else parent, node, [Path()])
    routers.set_prefix(call, node, [Path()])
    return node


@library.method(SERVICE, "group")
def group(call: Call) -> Value:
    run = call.run
    node, outer = _node(call), _current_group(run)
    run.emit(_Entered(node.identity))
    run.call(call.argument(0), at=call.at)
    run.emit(_Entered(outer))
    return node


@library.method(SERVICE, "get", "post", "put", "patch", "delete", "any", "route")
def route(call: Call) -> Value:
    node, is_general = _node(call), call.name == "route"
    named = (ANY_METHOD if call.name == "any" else call.name.upper(),)
    methods = routers.method_names(call.argument(1)) if is_general else named
    if call.run.mode is Mode.EFFECTS:
        _add(
            call, node, methods, script_paths(call.argument(0), segments), _target(call, call.argument(1 + is_general))
        )
    return node


@library.method(SERVICE, "resource")
def resource(call: Call) -> Value:
    """An action that the controller lacks has no route here: a request to it fails."""
    run, node, name = call.run, _node(call), literal(call.argument(0))
    if run.mode is not Mode.EFFECTS:
        return node
    controller = _controller(call, call.argument(1))
    if name is None or type(controller) is not Class:
        routers.mount(call, part_of(node), RUNTIME, script_paths(call.argument(0), segments))
        return node
    *parents, last = name.strip("/").split(".")
    base = "".join(f"{parent}/:{parent.removesuffix('s')}_id/" for parent in parents) + last
    for action, (methods, ending) in _ACTIONS.items():
        if run.has_member(controller, action):
            paths = script_paths(text(base + ending, call.at), segments)
            _add(call, node, tuple(methods.split()), paths, run.member(run.instance_of(controller), action))
    return node


def _add(call: Call, node: Handle, methods: tuple[str, ...], paths: Iterable[Path], target: Value) -> None:
    routers.add_route(call, part_of(node), methods, paths, wrapped_handler(call.run, target, call.at), given=target)


def _target(call: Call, given: Value) -> Value:
    """A function; a controller and the name of its method; or both names in one text."""
    if type(given) is Seq and given.items:
        holder, name = given.items[0], literal(given.items[1]) if len(given.items) > 1 else "handle"
    elif written := literal(given):
        module, dot, name = written.rpartition(".")
        holder, name = (text(module), name) if dot else (given, "handle")
    else:
        return given
    controller = _controller(call, holder)
    return call.run.member(call.run.instance_of(controller), name) if name and type(controller) is Class else RUNTIME


def _controller(call: Call, given: Value) -> Value:
    """A class, a function that imports one, or the name of its module."""
    run = call.run
    if name := literal(given):
        old = f"{_home(call)}/app/Controllers/Http/{name}.ts"
        if run.project.files.exists(old):
            return run.member(Module(old), "default")
        return run.imported_value(call.at.file, Imported(name, "default", ""))
    loaded = run.call(given) if type(given) is Function else given
    return run.member(loaded, "default") if type(loaded) is Module else loaded


@library.method(_NODE, "prefix")
def prefix(call: Call) -> Value:
    routers.set_prefix(call, call.receiver, script_paths(call.argument(0), segments))
    return call.receiver


@library.method(_NODE, "use", "middleware")
def use(call: Call) -> Value:
    """A resource's may be for some of its actions only."""
    guards = guards_of(call.run, call.arguments[-1:], call.at)
    is_for_all = len(call.arguments) == 1 or literal(call.argument(0)) == "*"
    add_middleware(
        call, call.receiver, [one if is_for_all else replace(one, is_certain=False) for one in guards], "router"
    )
    return call.receiver


@library.method(_NODE, "only", "except", "apiOnly")
def choose_actions(call: Call) -> Value:
    named = ["create", "edit"] if call.name == "apiOnly" else literals(call.argument(0))
    own = [one.identity for one in routers.routers_in(call.run, part_of(call.receiver))]

    def kept(fact: Fact) -> Fact | None:
        handler = fact.handler if type(fact) is Endpoint and fact.router in own else None
        return None if handler and (handler.name in named) != (call.name == "only") else fact

    if named:
        call.run.revise(kept)
    return call.receiver


@library.method(_NODE, "as", "where", "domain", "params", "paramFor", "tap", "namespace")
def chain(call: Call) -> Value:
    return call.receiver
