"""A Sails application's folders, and the globals that they give: `sails`, its helpers, services and models."""

from __future__ import annotations

import re

from seamline.base.memo import query
from seamline.domain.values import RUNTIME, Function, Record, Unknown, Value
from seamline.libraries.proxies.config_scripts import files_named
from seamline.libraries.servers.file_routes import is_project
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.library import CALLED, Library
from seamline.semantics.names import member_of
from seamline.semantics.symbols import Foreign, ModuleSymbol, Symbol
from seamline.syntax.units import WHOLE_MODULE, camel_case

MODELS, _HELPERS = "sails.models", "sails.helpers"
_ROUTES = "/config/routes.js"

library = Library("typescript")


@query
def homes(project: Project) -> tuple[str, ...]:
    """The folders of the workspace's Sails applications."""
    folders = (file.removesuffix(_ROUTES) for file in files_named(project, re.escape(_ROUTES) + "$"))
    return tuple(home for home in folders if is_project(project, home, "sails", "sails"))


def home_of(project: Project, file: str) -> str | None:
    return next((home for home in homes(project) if file.startswith(home + "/")), None)


@query
def modules_in(project: Project, home: str, folder: str) -> dict[str, str]:
    """The scripts below `api/folder`, by their path there without its ending."""
    top = f"{home}/api/{folder}/"
    return {file[len(top) : -3]: file for file in project.files.matching(rf"^{re.escape(top)}[^.]+\.js$")}


def exported(run: Context, file: str) -> Value:
    return run.symbol_value(_whole_module(run.project, file))


def _whole_module(project: Project, file: str) -> Symbol:
    return member_of(project, ModuleSymbol(file), WHOLE_MODULE) or ModuleSymbol(file)


def own_function(run: Context, definition: Value) -> Value:
    """An action or a helper is a function, or an object that has one as `fn`."""
    return run.member(definition, "fn") if type(definition) is Record else definition


def global_name(project: Project, file: str, name: str) -> Symbol | None:
    home = home_of(project, file)
    if home is None:
        return None
    if service := modules_in(project, home, "services").get(name):
        return _whole_module(project, service)
    is_model = name in modules_in(project, home, "models")
    return Foreign(f"{MODELS}.{name}") if is_model else Foreign("sails") if name == "sails" else None


library.ambient(global_name)


@library.attribute("sails", "helpers")
def helpers(call: Call) -> Value:
    return call.make(_HELPERS, ())


@library.attribute(_HELPERS, "*")
def helper(call: Call) -> Value:
    """Its state is the names that lead to it."""
    return call.make(_HELPERS, (*call.handle.state, call.name))


@library.method(_HELPERS, CALLED, "with")
def call_helper(call: Call) -> Value:
    """It takes its inputs in one object, or one by one in the order of their declaration."""
    run, names = call.run, call.handle.state
    files = modules_in(run.project, home_of(run.project, call.at.file) or "", "helpers")
    file = next((one for path, one in files.items() if tuple(map(camel_case, path.split("/"))) == names), None)
    definition = exported(run, file) if file else RUNTIME
    if type(function := own_function(run, definition)) is not Function:
        return run.give_up(Unknown(f"the result of the helper `{'.'.join(names)}`"), call.arguments, {})
    declared = run.merged(run.member(definition, "inputs")).fields
    in_order = run.record(dict(zip(declared, call.arguments, strict=False)))
    return run.call(function, [call.argument(0) if call.name == "with" else in_order], rest=RUNTIME)
