"""Controllers under a project's own decorators, which note routes for a loop elsewhere to register.

A decorator makes a route if it is given a path, and the function that it returns holds the name of exactly one HTTP
method. Where the loop mounts the controllers is not followed, so only the endings of their paths are known.
"""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Endpoint, Guard, Handler, Path
from seamline.domain.frames import Mode
from seamline.domain.values import Class, Function, Identity, Value, literal, text
from seamline.libraries.servers.controllers import kit
from seamline.libraries.servers.path_to_regexp import script_paths
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotations_of, classes_in, header_frame, name_of, real_files
from seamline.rules.handlers import captured
from seamline.rules.library import Library
from seamline.semantics.script_modules import dependencies
from seamline.source.paths import folder_of
from seamline.source.words import PATH_DECORATOR
from seamline.syntax import ir

library = Library("typescript")
_SERVERS = ("express", "koa", "fastify", "hono")  # elsewhere, such decorators describe a client
_METHODS = frozenset({"GET", "POST", "PUT", "PATCH", "DELETE"})


@library.routes
def routes(project: Project) -> Iterator[Endpoint]:
    for file in real_files(project, "typescript", PATH_DECORATOR):
        if not dependencies(project, folder_of(file)).isdisjoint(_SERVERS):
            yield from _routes_in(project, file)


@query
def _routes_in(project: Project, file: str) -> tuple[Endpoint, ...]:
    found: list[Endpoint] = []
    for cls in classes_in(project, file):
        run = project.inspector(cls.at)
        # A class's own prefix is put on later, by code that is not followed here.
        if not run.info(cls).node.decorators and (registered := list(_registered(project, cls))):
            found += registered
        elif actions := list(_actions(run, cls)):
            given = [path for _, path, _ in _own_decorators(run, run.info(cls).node.decorators, cls)]
            prefix = given[0] if len(given) == 1 else next(filter(_is_path, given), text(""))
            found += kit.endpoints(Identity(cls.at), actions, _paths(prefix))
    return tuple(found)


def _registered(project: Project, cls: Class) -> Iterator[Endpoint]:
    """The routes of decorators that register on a router themselves. Nothing has to be assumed of those."""
    run = project.inspector(cls.at)
    for name, method in run.methods(cls, run.instance_of(cls)):
        for decorator, path, at in _own_decorators(run, run.node_of(method).decorators, method):
            if _is_path(path):
                fresh = project.new_run(Mode.EFFECTS, at, may_build_routes=True)
                given = (fresh.instance_of(cls), text(name), fresh.record({"value": method}))
                with fresh.within(fresh.frame_at(at)):
                    fresh.call(decorator, given, at=at)
                yield from (one for one in fresh.recorded if type(one) is Endpoint and one.handler)


def _actions(run: Context, cls: Class) -> Iterator[kit.Action]:
    for _, method in run.methods(cls, run.instance_of(cls)):
        for decorator, path, at in _own_decorators(run, run.node_of(method).decorators, method):
            methods = _methods_held(run, decorator) if _is_path(path) else set()
            if len(methods) == 1 and not _has_library_verb(run, method):
                handler = Handler(*name_of(run, method), (run.invocation(method),))
                # The loop may put anything before a handler, so its guards count as unread.
                yield from (kit.Action((*methods,), one, handler, at, (Guard(at),)) for one in _paths(path))


def _own_decorators(
    run: Context, written: ir.Nodes, holder: Function | Class
) -> Iterator[tuple[Function, Value, Anchor]]:
    """The function that each returns, and its first argument, where that is text."""
    frame = header_frame(run, holder)
    for node in (one for one in written if type(one) is ir.Call and one.args):
        if type(run.evaluate(node.callee, frame)) is Function:
            first = run.evaluate(node.args[0], frame)
            if literal(first) is not None and type(made := run.evaluate(node, frame)) is Function:
                yield made, first, frame.at(node)


def _methods_held(run: Context, decorator: Function) -> set[str]:
    """Those that it spells, or that the variables which it captured hold."""
    nodes = ir.walk(run.node_of(decorator))
    words = [node.value for node in nodes if type(node) is ir.Str]
    words += [literal(captured(decorator.scope, node.id)) or "" for node in nodes if type(node) is ir.Name]
    return set(_METHODS.intersection(map(str.upper, words)))


def _has_library_verb(run: Context, method: Function) -> bool:
    return any(one.path.rpartition(".")[2].upper() in _METHODS for one in annotations_of(run, method))


def _is_path(given: Value) -> bool:
    return (literal(given) or "").startswith("/")


def _paths(given: Value) -> list[Path]:
    return script_paths(given, kit.segments)
