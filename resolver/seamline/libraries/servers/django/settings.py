"""`django.conf.settings`, and dotted names that stand for modules and their members."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query, recursive_query
from seamline.domain.texts import as_setting
from seamline.domain.values import RUNTIME, Class, Const, Module, Unknown, Value, items, literal, present
from seamline.libraries.languages.environment import variable
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import classes_mentioning, real_files
from seamline.rules.library import CALLED, Library
from seamline.semantics.names import member_of, module_scope, resolve_module
from seamline.semantics.program import headers
from seamline.semantics.symbols import ModuleSymbol
from seamline.source.paths import shared_depth
from seamline.syntax import ir

library = Library("python")
_VARIABLE = "DJANGO_SETTINGS_MODULE"
Settings = Module | Class


@query
def uses_django(project: Project) -> bool:
    return bool(
        project.files.with_word("python", "django", tests=False)
        or project.files.with_word("python", "rest_framework", tests=False)
    )


@recursive_query(())
def all_settings(project: Project) -> tuple[Settings, ...]:
    """Those that an entry point names, then the other modules and classes that set the URL configuration."""
    named = [one for file in real_files(project, "python", _VARIABLE) for one in _named_in(project, file)]
    holders = real_files(project, "python", "ROOT_URLCONF")
    modules = [Module(file) for file in holders if "ROOT_URLCONF" in module_scope(project, file).bound]
    classes = [
        cls
        for cls in classes_mentioning(project, "python", "ROOT_URLCONF")
        if project.inspector(cls.at).has_member(cls, "ROOT_URLCONF")
    ]
    return tuple(dict.fromkeys((*named, *modules, *classes)))


@query
def _named_in(project: Project, file: str) -> tuple[Module, ...]:
    written = [
        (node.args[0].value, node.args[1].value)
        for key in headers(project, file)
        for node in ir.walk(project.unit(file, key))
        if type(node) is ir.Call and len(node.args) == 2
        if type(node.args[0]) is ir.Str and type(node.args[1]) is ir.Str
    ]
    found = (resolve_module(project, file, dotted) for name, dotted in written if name == _VARIABLE)
    return tuple(Module(one.file) for one in found if isinstance(one, ModuleSymbol))


def file_of(settings: Settings) -> str:
    return settings.file if isinstance(settings, Module) else settings.at.file


def value_in(run: Context, settings: Settings, name: str) -> Value | None:
    if isinstance(settings, Class):
        return run.member(settings, name) if run.has_member(settings, name) else None
    symbol = member_of(run.project, ModuleSymbol(settings.file), name)
    return run.symbol_value(symbol) if symbol else None


def setting(run: Context, name: str, near: str) -> Value | None:
    """From the settings nearest to a file, where a workspace holds several projects."""
    ranked = sorted(all_settings(run.project), key=lambda one: -shared_depth(file_of(one), near))
    return next(filter(None, (value_in(run, one, name) for one in ranked)), None)


@library.attribute("django.conf.settings", "*")
def read_setting(call: Call) -> Value:
    value = setting(call.run, call.name, call.at.file) if call.name.isupper() else None
    if value is None:
        return Unknown(f"the setting `{call.name}`")
    # Another settings module may say otherwise, so the arm that is not taken still counts.
    is_switch = not present(value) or any(type(one) is Const for one in present(value))
    return as_setting(value, call.name) if is_switch or literal(value) is not None else value


@library.function("environ.Env")
def environment(call: Call) -> Value:
    """Of django-environ. Each keyword is a variable's type, or that and its default."""
    return call.make("environ.Env", **call.keywords)


@library.method("environ.Env", CALLED, "str", "bool")
def environment_variable(call: Call) -> Value | None:
    name = literal(call.argument(0, "var"))
    if name is None:
        return None
    scheme = items(call.handle.fields.get(name))[1:]
    default = next(iter((*present(call.argument(2 if call.name == CALLED else 1, "default")), *scheme)), None)
    is_switch = type(default) is Const or call.name == "bool"  # text from a `.env` file would always read as true
    return default and as_setting(default, name) if is_switch else variable(call, name, default)


def imported(run: Context, value: Value, at: Anchor) -> Value:
    """What a dotted name stands for, as by `import_string`; any other value is itself."""
    dotted = literal(value)
    if dotted is None:
        return value
    module, _, name = dotted.rpartition(".")
    return run.member(run.symbol_value(resolve_module(run.project, at.file, module)), name) if module else RUNTIME


@library.function("django.utils.module_loading.import_string")
def import_string(call: Call) -> Value:
    dotted = call.argument(0)
    return imported(call.run, dotted, call.at) if literal(dotted) else Unknown("what an unknown name imports")
