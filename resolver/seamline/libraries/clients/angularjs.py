"""AngularJS: its modules, and the injector that gives a function the services which it names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query, recursive_query
from seamline.domain.frames import Mode
from seamline.domain.values import (
    RUNTIME,
    Class,
    External,
    Function,
    Record,
    Seq,
    Unknown,
    Value,
    is_nothing,
    items,
    join,
    literal,
    literals,
)
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import files_with_all, real_files
from seamline.rules.library import ROOT, Library
from seamline.rules.slices import value_at
from seamline.semantics.program import headers
from seamline.semantics.script_modules import package_folder
from seamline.semantics.users import mentions
from seamline.source.paths import folder_of
from seamline.source.words import longest_word
from seamline.syntax import ir

library = Library("typescript")
ANGULAR, MODULE, _INJECTOR = "angular", "angular.IModule", "angular.$injector"
library.alias(ANGULAR, "angular.default", "globalThis.angular")
_SERVICES = ("factory", "service", "value", "constant")
_RECIPES = (*_SERVICES, "controller", "directive", "component", "filter", "provider", "config", "run", "decorator")
_BUILT_IN = ("$http", "$resource", "$httpProvider", "$injector")
_IN_USE = re.compile(rb"""\bangular\s*\.module\(|(?:from|require\()\s*["']angular["']""")
_MODULE_NAME = re.compile(rb"""\.module\(\s*["']([^"']+)""")
_NOT_FOUND = Unknown("an injected value whose provider was not found")


@library.method(ANGULAR, "module")
def module(call: Call) -> Value:
    return External(MODULE)


@library.method(MODULE, *_RECIPES)
def register(call: Call) -> Value:
    """What is registered runs with the services that it names."""
    run, given = call.run, call.arguments[-1] if call.arguments else RUNTIME
    if call.name == "component" and type(given) is Record:
        run.escape(given)
        given = given.fields.get("controller", RUNTIME)
    function = next(reversed(items(given)), None)
    is_own = type(function) is Function and (function.at.file, function.at.unit) == (run.entry.file, run.entry.unit)
    if run.mode is Mode.REQUESTS and is_own and function and call.name not in ("value", "constant"):
        run.expect(function, run.record({}, RUNTIME), *_dependencies(run, given))
    run.escape(given)
    return External(MODULE)


@library.method(ANGULAR, "injector", "bootstrap")
def injector(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return External(_INJECTOR)


@library.method(_INJECTOR, "get")
def get(call: Call) -> Value:
    return _injected(call.run.project, call.at.file, literal(call.argument(0)) or "")


@library.method(_INJECTOR, "invoke")
def invoke(call: Call) -> Value | None:
    """A third argument replaces services."""
    given = call.argument(0)
    if len(call.arguments) > 2:
        return None
    return call.run.call(next(reversed(items(given)), RUNTIME), _dependencies(call.run, given))


@library.function(ROOT)
def declared_apart(call: Call) -> None:
    """A function at the top of a file, which another statement registers."""
    run, function = call.run, call.argument(0)
    is_wanted = run.mode is Mode.REQUESTS and type(function) is Function and _is_used(run.project)
    for at in _registrations(run.project, call.at.file, call.at.unit) if is_wanted else ():
        with run.silently():
            given = value_at(run, at)
        if any(type(one) is Function and type(function) is Function and one.at == function.at for one in items(given)):
            run.expect(function, run.record({}, RUNTIME), *_dependencies(run, given))


@query
def _is_used(project: Project) -> bool:
    texts = (project.files.text(file) or b"" for file in files_with_all(project, "typescript", ANGULAR, "module"))
    return any(map(_IN_USE.search, texts))


@library.senders
def users_of_resources(project: Project) -> Iterator[Anchor]:
    """A resource's actions are called with no path."""
    for file in real_files(project, "typescript", "$resource") if _is_used(project) else ():
        recipes = (call for unit in headers(project, file) for _, call in _recipes(project, file, unit))
        for name in (first.value for call in recipes if type(first := call.args[0]) is ir.Str):
            for user in real_files(project, "typescript", longest_word(name)):
                yield from (Anchor(user, one.unit, 0) for one in mentions(project, user, name))


def _recipes(project: Project, file: str, unit: str) -> list[tuple[str, ir.Call]]:
    """The calls that are written like a module's."""
    calls = (one for one in ir.walk(project.unit(file, unit)) if type(one) is ir.Call and one.args)
    return [(one.callee.name, one) for one in calls if type(one.callee) is ir.Member and one.callee.name in _RECIPES]


def _registrations(project: Project, file: str, name: str) -> list[Anchor]:
    units = (one.unit for one in mentions(project, file, name) if one.unit != name)
    return [Anchor(file, unit, call.args[-1].n) for unit in units for _, call in _recipes(project, file, unit)]


def _dependencies(run: Context, given: Value) -> list[Value]:
    """They are named in a list before the function, by its `$inject`, or else by its parameters."""
    names = literals(given) if type(given) is Seq else _annotated(run, given)
    return [_injected(run.project, run.entry.file, name) for name in names]


def _injected(project: Project, file: str, name: str) -> Value:
    """Where several modules register the name, only the file's own module tells which is meant."""
    if name in _BUILT_IN:
        return External(f"{ANGULAR}.{name}")
    places = _registered(project, package_folder(project, folder_of(file)), name)
    if len(places) > 1 and len({_modules_in(project, at.file) for _, at in places}) > 1:
        own = _modules_in(project, file)
        places = tuple((recipe, at) for recipe, at in places if own & _modules_in(project, at.file))
    return join([_made(project, recipe, at) for recipe, at in places] or [_NOT_FOUND])


@query
def _modules_in(project: Project, file: str) -> frozenset[bytes]:
    return frozenset(_MODULE_NAME.findall(project.files.text(file) or b""))


def _annotated(run: Context, given: Value) -> list[str]:
    if type(given) is Class:
        return literals(run.member(given, "$inject")) or _annotated(
            run, run.member(run.instance_of(given), "constructor")
        )
    if type(given) is not Function:
        return []
    node, at = run.node_of(given), given.at
    # The annotation may stand after the registration, and so not have run yet.
    wanted = f"{node.name.id if node.name else at.unit}.$inject"
    nodes = (
        one
        for unit in mentions(run.project, at.file, "$inject")
        for one in ir.walk(run.project.unit(at.file, unit.unit))
    )
    listed = next((one.value for one in nodes if type(one) is ir.Assign and ir.dotted(one.target) == wanted), None)
    if type(listed) is ir.Items:
        return [one.value if type(one) is ir.Str else "" for one in listed.items]
    return [re.sub(r"^_(.+)_$", r"\1", ir.dotted(one.target)) for one in node.params]


@query
def _registered(project: Project, package: str, name: str) -> tuple[tuple[str, Anchor], ...]:
    """What the package's modules register under a name. Those that start with `$` are the framework's."""
    files = real_files(project, "typescript", longest_word(name)) if name and name[0] != "$" else ()
    registered = re.compile(rb"""\.(?:%b)\(\s*["']%b["']""" % ("|".join(_SERVICES).encode(), re.escape(name.encode())))
    return tuple(
        (recipe, Anchor(file, unit, call.args[-1].n))
        for file in files
        if package_folder(project, folder_of(file)) == package and registered.search(project.files.text(file) or b"")
        for unit in headers(project, file)
        for recipe, call in _recipes(project, file, unit)
        if recipe in _SERVICES and type(first := call.args[0]) is ir.Str and first.value == name
    )


@recursive_query(_NOT_FOUND)
def _made(project: Project, recipe: str, at: Anchor) -> Value:
    run = project.inspector(at)
    given = value_at(run, at)
    if recipe in ("value", "constant"):
        return given
    maker, this = next(reversed(items(given)), RUNTIME), run.record({})
    with run.within(run.frame_at(at)):
        arguments = _dependencies(run, given)
        if type(maker) is not Function:
            return run.call(maker, arguments)
        made = run.enter(Function(maker.at, maker.scope, this, None, maker.node), arguments, {}, None)
    return this if recipe == "service" and is_nothing(made) else made
