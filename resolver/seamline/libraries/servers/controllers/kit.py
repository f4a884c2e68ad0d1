"""Reading a controller: a class with a path, whose methods have a verb, a path and middleware."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import product

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Endpoint, Guard, Handler, Path
from seamline.domain.patterns import RoutePattern
from seamline.domain.values import (
    NOTHING,
    Class,
    External,
    Function,
    Handle,
    Identity,
    Instance,
    Piece,
    Record,
    Text,
    Value,
    items,
    present,
    unwrapped,
)
from seamline.libraries.servers.express import MATCHING
from seamline.libraries.servers.path_to_regexp import patterns, script_paths
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import classes_mentioning, header_frame, name_of
from seamline.rules.handlers import function_in
from seamline.rules.library import Library
from seamline.rules.middleware import checks_of, flattened, guards_of
from seamline.rules.routers import PathSyntax, add_route, method_names
from seamline.semantics.script_modules import package_folder
from seamline.source.paths import folder_of
from seamline.syntax import ir

NAMED_FIRST = ""  # the method of a decorator whose first argument names it
_DECORATOR = "controllers.<decorator>"
_MAX_NESTING = 8


def segments(path: str) -> list[RoutePattern]:
    """With a leading slash and no trailing one, so that they join."""
    return patterns("/" + path.strip("/") if path.strip("/") else "")


def verbs(names: str) -> dict[str, str]:
    """For decorators that are named as their methods are."""
    return {name: ANY_METHOD if name == "All" else name.upper() for name in names.split()}


class Style(Struct, eq=False):
    """One library's decorators, by name. Arguments after a path are middleware if the style `trails` it."""

    package: str
    marks: tuple[str, ...]  # make a class a controller, and give its path; with none, any class is one
    verbs: dict[str, str]
    middleware: tuple[str, ...] = ()
    refusing: tuple[str, ...] = ()  # the library's own checks
    nesting: tuple[str, ...] = ()  # list the controllers below this one
    syntax: PathSyntax = segments
    inherits: bool = True
    trails: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.marks, *self.verbs, *self.middleware, *self.refusing, *self.nesting)

    def add_to(self, library: Library) -> None:
        library.method(self.package, *self.names)(_decorator)


class Action(Struct, frozen=True):
    methods: tuple[str, ...]
    path: Path
    handler: Handler
    at: Anchor
    guards: tuple[Guard, ...]


class _Controller(Struct, frozen=True):
    """Its actions' paths and guards are their own, without the class's."""

    paths: tuple[Path, ...]
    guards: tuple[Guard, ...]
    actions: tuple[Action, ...]
    children: tuple[Class, ...]


class _Applied(Struct, frozen=True):
    """A decorator. One that is not the style's has no name, and `library` is its path if a library has it."""

    name: str
    arguments: Sequence[Value]
    at: Anchor
    library: str = ""

    def argument(self, position: int) -> Value:
        return self.arguments[position] if position < len(self.arguments) else NOTHING


def _decorator(call: Call) -> Value:
    return call.make(_DECORATOR, call.name, given=call.run.seq(call.arguments))


def _applied(run: Context, style: Style, written: ir.Nodes, holder: Function | Class) -> Iterator[_Applied]:
    """Also where a function of the project returns the library's decorator."""
    frame = header_frame(run, holder)
    for node in written:
        callee = run.evaluate(node.callee if type(node) is ir.Call else node, frame)
        path = callee.path if type(callee) is External else ""
        package, _, name = path.rpartition(".")
        if package == style.package and name not in style.names:
            continue
        fresh = run.project.inspector(holder.at)  # a large controller would use up one budget
        made = items(fresh.evaluate(node, header_frame(fresh, holder))) if package in ("", style.package) else []
        own = [one for one in made if type(one) is Handle and one.kind == _DECORATOR]
        yield from (_Applied(one.state, run.elements(one.fields["given"])[0], frame.at(node)) for one in own)
        if not own:
            yield _Applied("", (), frame.at(node), path)


def _guards(run: Context, style: Style, applied: Iterable[_Applied]) -> Iterator[Guard]:
    for one in applied:
        if not one.name:
            yield Guard(one.at, None, one.library)
        elif one.name in style.refusing:
            yield Guard(one.at, None, f"{style.package}.{one.name}")
        elif one.name in style.middleware or (style.trails and one.name in (*style.marks, *style.verbs)):
            skipped = 0 if one.name in style.middleware else 2 if style.verbs.get(one.name) == NAMED_FIRST else 1
            given = (held for held in flattened(one.arguments[skipped:]) if type(held) is not Record)
            yield from guards_of(run, [behind_class(run, held) for held in given], one.at)


def behind_class(run: Context, middleware: Value) -> Value:
    """A class stands for its method `use`."""
    if type(middleware) is Class and run.has_member(middleware, "use"):
        return run.member(run.instance_of(middleware), "use")
    return middleware


def _members(run: Context, style: Style, cls: Class) -> Iterator[tuple[Function, list[_Applied]]]:
    """The methods that have a verb, and fields that hold functions. An override runs in place of what it overrides."""
    this, seen = run.instance_of(cls), set[str]()
    for holder in run.info(cls).lineage if style.inherits else (cls,):
        for name, declarations in run.info(holder).members.items():
            at, node = run.definition(holder, declarations[-1])
            if name in seen or not isinstance(node, ir.Func | ir.Assign) or not node.decorators:
                continue
            where = Function(at, holder.scope, None, holder) if type(node) is ir.Func else holder
            applied = list(_applied(run, style, node.decorators, where))
            if any(one.name in style.verbs for one in applied) and (found := function_in(run.member(this, name))):
                seen.add(name)
                yield found, applied


@query
def _controller(project: Project, style: Style, cls: Class) -> _Controller | None:
    run = project.inspector(cls.at)
    on_class = list(_applied(run, style, run.info(cls).node.decorators, cls))
    mark = next((one for one in on_class if one.name in style.marks), None)
    if mark is None and style.marks:
        return None
    given = mark.argument(0) if mark else NOTHING
    settings = given.fields if type(given) is Record else {"path": given}
    actions = []
    for method, applied in _members(run, style, cls):
        handler = Handler(*name_of(run, method), (run.invocation(method),))
        for one in (one for one in applied if one.name in style.verbs):
            is_named = style.verbs[one.name] == NAMED_FIRST
            named = method_names(one.argument(0)) if is_named else (style.verbs[one.name],)
            methods = tuple(ANY_METHOD if name == "ALL" else name for name in named)
            guards = tuple(_guards(run, style, [own for own in applied if own is one or own.name not in style.verbs]))
            own_paths = script_paths(one.argument(is_named), style.syntax)
            actions += [Action(methods, path, handler, one.at, guards) for path in own_paths]
    nested = [one.argument(0) for one in on_class if one.name in style.nesting]
    children = filter(None, map(_class_of, flattened([*nested, settings.get("children", NOTHING)])))
    paths = script_paths(settings.get("path", NOTHING), style.syntax)
    return _Controller(tuple(paths), tuple(_guards(run, style, on_class)), tuple(actions), tuple(children))


def _class_of(value: Value) -> Class | None:
    held = unwrapped(value)
    cls = held.cls if type(held) is Instance else held
    return Class(cls.at) if type(cls) is Class else None


def actions(project: Project, style: Style, cls: Class, depth: int = 0) -> Iterator[Action]:
    """Those of a controller and of its children, under its path and behind its middleware."""
    found = _controller(project, style, cls) if depth < _MAX_NESTING else None
    if found is None:
        return
    below = [one for child in found.children for one in actions(project, style, child, depth + 1)]
    for head, one in product(found.paths, (*found.actions, *below)):
        yield Action(one.methods, head + one.path, one.handler, one.at, found.guards + one.guards)


@query
def outermost(project: Project, style: Style) -> tuple[Class, ...]:
    """The workspace's controllers that are no other's child."""
    marked = dict.fromkeys(cls for mark in style.marks for cls in classes_mentioning(project, "typescript", mark))
    found = {cls: one for cls in marked if (one := _controller(project, style, cls))}
    children = {child for one in found.values() for child in one.children}
    return tuple(cls for cls in found if cls not in children)


def in_package(project: Project, style: Style, file: str) -> list[Class]:
    """The controllers of this file's package; if it has none, all."""
    home, every = package_folder(project, folder_of(file)) + "/", outermost(project, style)
    return [cls for cls in every if cls.at.file.startswith(home)] or list(every)


def listed(project: Project, style: Style, given: Value, file: str) -> tuple[list[Class], bool]:
    """The controllers that classes, instances or globs name, and whether all of the list could be read."""
    found: list[Class] = []
    is_whole = True
    for one in (one for item in flattened(present(given)) for one in present(item)):
        named = [cls] if (cls := _class_of(one)) else _globbed(in_package(project, style, file), one)
        found += named
        is_whole &= bool(named)
    return list(dict.fromkeys(found)), is_whole


def _globbed(candidates: list[Class], glob: Value) -> list[Class]:
    """By the glob's known ending, with any extension: it names compiled files."""
    pieces = glob.parts if type(glob) is Text else ()
    known = "".join(part.text if type(part) is Piece else "\0" for part in pieces).rpartition("\0")[2]
    folder, _, name = known.removeprefix("./").replace("**/", "*").rpartition("/")
    stem = name.partition("{")[0].rstrip(".") if "{" in name else name.rpartition(".")[0]
    return [cls for cls in candidates if stem and fnmatchcase(cls.at.file, f"*{folder}/{stem}.*")]


def listed_or_all(call: Call, style: Style, given: Value) -> list[Class]:
    """What cannot be read of a list is taken for the package's other controllers."""
    project, file = call.run.project, call.at.file
    found, is_whole = listed(project, style, given, file)
    return found if found and is_whole else list(dict.fromkeys((*found, *in_package(project, style, file))))


def register(
    call: Call, router: Value, found: Iterable[Action], prefixes: Sequence[Path], before: tuple[Guard, ...] = ()
) -> None:
    """Add actions to a router, as the library's own code does."""
    for one in found:
        guards, paths = before + one.guards, [prefix + one.path for prefix in prefixes]
        add_route(
            call, router, one.methods, paths, one.handler,
            at=one.at, injects=checks_of(guards), guards=guards, matching=MATCHING,
        )  # fmt: skip


def endpoints(router: Identity, found: Iterable[Action], prefixes: Sequence[Path] = (Path(),)) -> Iterator[Endpoint]:
    """The same, for a library that is set up by declarations."""
    for one, prefix in product(found, prefixes):
        path, injects = prefix + one.path, checks_of(one.guards)
        yield Endpoint(router, one.methods, path, one.handler, one.at, "", injects, MATCHING, guards=one.guards)
