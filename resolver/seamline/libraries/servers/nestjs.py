"""NestJS controllers, under their module's path, their version and the global prefix."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from seamline.base import regexes
from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Application, Endpoint, Fact, Handler, Loss, Path
from seamline.domain.invocations import Invocation
from seamline.domain.patterns import RoutePattern
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Class,
    External,
    Function,
    Handle,
    Record,
    Seq,
    Value,
    items,
)
from seamline.libraries.servers.nest_modules import (
    COMMON,
    MATCHING,
    NEUTRAL,
    GlobalPrefix,
    Started,
    Versioning,
    applications,
    controllers_of,
    nearest,
    nest_paths,
    versions,
)
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import classes_mentioning, files_with_all, header_frame, name_of
from seamline.rules.handlers import function_in
from seamline.rules.library import CALLED, Library
from seamline.semantics.program import headers
from seamline.syntax import ir

library = Library("typescript")
_VERBS = (
    "Get", "Post", "Put", "Patch", "Delete", "Head", "Options", "Search", "Propfind", "Proppatch", "Mkcol", "Copy",
    "Move", "Lock", "Unlock",
)  # fmt: skip
_METHODS = {
    **{name: name.upper() for name in _VERBS},
    "RequestMapping": "GET",
    "All": ANY_METHOD,
    "Sse": "GET",
}
_DECORATORS = (*_METHODS, "Controller", "Version", "UseGuards")
_DECORATOR, _TARGET = "nestjs.<decorator>", "nestjs.<decorated>"


class _Action(Struct, frozen=True):
    """A controller's method, with the controller's path but no prefix."""

    method: str
    path: Path
    versions: tuple[str, ...]
    handler: Handler
    at: Anchor
    guards: tuple[Invocation, ...]
    framework: str = ""


class Mapped(Struct, frozen=True):
    """A route that a decorator gives to a method. `framework` is set if Nest itself does not call the handler."""

    method: str
    path: Value
    handler: Handler
    at: Anchor
    framework: str = ""


MappingReader = Callable[[Project, Function], Iterable[Mapped | Loss]]
_readers: list[MappingReader] = []


def mappings(reader: MappingReader) -> None:
    """For a library with route decorators of its own. It is asked about each decorated method of a controller."""
    _readers.append(reader)


@library.method(COMMON, *_DECORATORS)
def decorator(call: Call) -> Value:
    return call.make(_DECORATOR, call.name, given=call.argument(0), all=call.run.seq(call.arguments))


@library.method(_DECORATOR, CALLED)
def apply_by_hand(call: Call) -> Value:
    """A decorator of the project's calls Nest's on what it decorates."""
    target = call.argument(0)
    if type(target) is Handle and target.kind == _TARGET and type(applied := target.fields[_TARGET]) is Seq:
        call.run.append(applied, call.receiver)
    return NOTHING


@library.function(f"{COMMON}.applyDecorators")
def apply_decorators(call: Call) -> Value:
    return call.run.seq([one for given in call.arguments for one in items(given)])


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    if not project.files.with_word("typescript", "nestjs", tests=False):
        return
    apps = applications(project)
    members = {app: controllers_of(project, app.module, app.added) if app.module else {} for app in apps}
    registered = {controller for found in members.values() for controller in found}
    marked = (
        one for word in _applying(project, ("Controller",)) for one in classes_mentioning(project, "typescript", word)
    )
    for controller in dict.fromkeys(marked):
        if controller not in registered and apps:  # a module that could not be read may list it
            members[nearest(list(apps), controller.at.file)][controller] = Path()
        elif not apps:
            for action in _actions(project, controller):
                yield (
                    action if isinstance(action, Loss) else _endpoint(Started(None, controller.at), action, action.path)
                )
    for app, (prefix, versioning) in apps.items():
        yield Application(app.router, app.matching)
        for controller, module_path in members[app].items():
            for action in _actions(project, controller):
                if isinstance(action, Loss):
                    yield action
                    continue
                for path in _prefixed(action, module_path + action.path, prefix, versioning):
                    yield _endpoint(app, action, path, _version_headers(action, versioning))


@query
def _applying(project: Project, decorators: tuple[str, ...]) -> tuple[str, ...]:
    """Nest's decorators, and the names of the project's functions and tables that lead to one."""
    found = list(decorators)
    files = files_with_all(project, "typescript", "nestjs", ("Controller", "applyDecorators", "MethodDecorator"))
    units = [one for file in files for one in headers(project, file).values()]
    units = [one for one in units if one.kind in ("function", "statement") and not one.owner]
    for word in found:  # the list grows
        found += dict.fromkeys(name for one in units if one.mentions(word) for name in one.binds if name not in found)
    return tuple(found)


def _endpoint(app: Started, action: _Action, path: Path, headers: tuple[tuple[str, str], ...] = ()) -> Endpoint:
    matching = replace(app.matching, framework=action.framework) if action.framework else MATCHING
    return Endpoint(
        app.router,
        (action.method,),
        path,
        action.handler,
        action.at,
        "",
        action.guards,
        matching,
        headers=headers,
    )


def _version_headers(action: _Action, versioning: Versioning | None) -> tuple[tuple[str, str], ...]:
    numbers = action.versions or versioning.defaults if versioning and versioning.header else ()
    if versioning is None or NEUTRAL in numbers:
        return ()
    return tuple((versioning.header, versioning.prefix + re.escape(number)) for number in numbers)


def _prefixed(action: _Action, path: Path, prefix: GlobalPrefix, versioning: Versioning | None) -> Iterator[Path]:
    written = "".join(map(str, path.pattern.tokens))[: regexes.MAX_SUBJECT]
    is_excluded = any(
        method in (ANY_METHOD, action.method) and (compiled := regexes.compiled(regex)) and compiled.fullmatch(written)
        for method, regex in prefix.excluded
    )
    versioned = [Path()]
    if versioning and not versioning.header and (numbers := action.versions or versioning.defaults):
        segments = [f"/{versioning.prefix}{number}" if number else "" for number in numbers]
        clues = [(Clue(f"the version `{one}`", action.at),) if one else () for one in segments]
        versioned = list(map(Path, map(RoutePattern.of, segments), clues))
    for head, version in product([Path()] if is_excluded else prefix.paths, versioned):
        yield head + version + path


@query
def _actions(project: Project, cls: Class) -> tuple[_Action | Loss, ...]:
    run = project.inspector(cls.at)
    lineage = run.info(cls).lineage
    on_class = {name: one for holder in reversed(lineage) for name, one in _decorators(run, holder).items()}
    if "Controller" not in on_class:
        return ()
    given = on_class["Controller"].fields["given"]
    settings = given.fields if type(given) is Record else {"path": given}
    this, found, seen = run.instance_of(cls), list[_Action | Loss](), set[str]()
    for name, method in (one for holder in lineage for one in run.methods(holder, this)):
        if name in seen:  # an override drops the route that it had
            continue
        node, own = run.node_of(method), _decorators(run, method)
        seen.update([] if "abstract" in node.modifiers else [name])
        others = [one for read in _readers for one in read(project, method)] if node.decorators else []
        for one in (*_own_mapping(run, method, own), *others):
            if isinstance(one, Loss):
                found.append(one)
                continue
            numbers = versions(own["Version"].fields["given"] if "Version" in own else settings.get("version", NOTHING))
            guards = tuple(guard for held in (on_class, own) for guard in _guards(run, held.get("UseGuards")))
            for head, tail in product(nest_paths(settings.get("path", NOTHING)), nest_paths(one.path)):
                found.append(_Action(one.method, head + tail, numbers, one.handler, one.at, guards, one.framework))
    return tuple(found)


def _own_mapping(run: Context, method: Function, own: dict[str, Handle]) -> Iterator[Mapped]:
    for verb in [verb for verb in _METHODS if verb in own][:1]:
        made = own[verb].identity
        assert made
        handler = Handler(*name_of(run, method), (run.invocation(method),))
        yield Mapped(*_mapped(verb, own[verb].fields["given"]), handler, next(iter(made.stack), made.at))


def _mapped(decorator: str, given: Value) -> tuple[str, Value]:
    """The HTTP method and the path."""
    if decorator != "RequestMapping" or type(given) is not Record:
        return _METHODS[decorator], given
    method = given.fields.get("method")
    name = method.path.rpartition(".")[2] if type(method) is External else "ALL" if method else "GET"
    return name.replace("ALL", ANY_METHOD), given.fields.get("path", NOTHING)


def _decorators(run: Context, definition: Function | Class) -> dict[str, Handle]:
    """Nest's own by name, also where a function of the project applies them."""
    node = run.node_of(definition) if isinstance(definition, Function) else run.info(definition).node
    frame = header_frame(run, definition)
    found: dict[str, Handle] = {}
    for written in node.decorators:
        callee = run.evaluate(written.callee, frame) if type(written) is ir.Call else NOTHING
        is_own = type(callee) is External and callee.path.removeprefix(COMMON + ".") in _DECORATORS
        if is_own or (type(callee) is Function and run.mentions(callee, *_applying(run.project, _DECORATORS))):
            fresh = run.project.inspector(definition.at)  # a large controller would use up one budget
            made = _applied(fresh, fresh.evaluate(written, header_frame(fresh, definition)))
            found.update((one.state, one) for one in made if type(one) is Handle and one.kind == _DECORATOR)
    return found


def _applied(run: Context, decorators: Value) -> Iterator[Value]:
    for one in items(decorators):
        if type(one) is Function:
            applied = run.seq()
            run.call(one, (run.new_handle(_TARGET, {_TARGET: applied}),), rest=RUNTIME)
            yield from applied.items
        else:
            yield one


def _guards(run: Context, used: Handle | None) -> Iterator[Invocation]:
    for guard in items(used.fields["all"]) if used else ():
        if type(guard) is Class and (check := function_in(run.member(run.instance_of(guard), "canActivate"))):
            yield run.invocation(check)
