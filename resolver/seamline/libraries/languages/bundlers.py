"""What a bundler does to the source: it puts in the constants of its configuration, and imports whole folders."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.memo import query, recursive_query
from seamline.domain.facts import Fact
from seamline.domain.texts import as_setting, transformed
from seamline.domain.values import (
    RUNTIME,
    TRUE,
    External,
    Handle,
    Module,
    Pattern,
    Record,
    Text,
    Value,
    join,
    literal,
    literals,
    present,
    text,
)
from seamline.libraries.languages.environment import variable
from seamline.libraries.proxies.config_scripts import SCRIPT, ConfigScript, files_named
from seamline.libraries.servers.loading.folders import files_below, globbed, split_glob
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.context import Project
from seamline.rules.library import CALLED, Library
from seamline.semantics.script_modules import package_folder
from seamline.source.paths import folder_of, joined, language_of, name_of

library = Library("typescript")
_CONFIGURATIONS = rf"/((vite|vue|next|rsbuild|rspack|craco)\.config|webpack[\w.-]*|config/dev\.env){SCRIPT}"
_FOR_PRODUCTION = ("prod", "test", "stag")
_CONTEXT, _LOADER = "webpack.<context>", "vite.<loader>"


class Defined(Fact, frozen=True):
    table: Value


@library.attribute("globalThis", "*")
def defined_global(call: Call) -> Value | None:
    return defined(call, call.name) if call.name.isupper() else None


def defined(call: Call, written: str) -> Value | None:
    """What the package's configuration puts in the place of this name, or of this dotted path."""
    project, file = call.run.project, call.at.file
    package = package_folder(project, folder_of(file))
    configurations = _configurations(project).get(package, ())
    wanted = written.rpartition(".")[2]
    naming = [one for one in configurations if wanted.encode() in (project.files.text(one) or b"")]
    found = () if file in configurations else [_constants(project, one).get(written) for one in naming]
    return as_setting(join(known), wanted) if (known := [one for one in found if one]) else None


@query
def _configurations(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for file in files_named(project, _CONFIGURATIONS):
        if not any(word in name_of(file) for word in _FOR_PRODUCTION):
            found.setdefault(package_folder(project, folder_of(file)), []).append(file)
    return found


@recursive_query({})
def _constants(project: Project, file: str) -> dict[str, Value]:
    script, name = ConfigScript(project, file), name_of(file)
    if name.startswith("next."):
        return {f"process.env.{key}": value for key, value in _entries(script.setting("env")) if type(value) is Text}
    if name.startswith("dev.env."):
        tables: list[Value] = [script.run.record({"process.env": one}) for one in script.objects()]
    else:
        plugins = [fact.table for fact in script.run.recorded if type(fact) is Defined]
        tables = [script.setting("define"), script.setting("source", "define"), *plugins]
    return {key: value for table in tables for key, value in _texts(table, "")}


def _entries(value: Value) -> Iterator[tuple[str, Value]]:
    return (entry for one in present(value) if type(one) is Record for entry in one.fields.items())


def _texts(table: Value, prefix: str) -> Iterator[tuple[str, Value]]:
    """Each value is source code. Only a string's is read."""
    for key, value in _entries(table):
        if (code := literal(value)) and len(code) > 1 and code[0] == code[-1] and code[0] in "\"'":
            yield prefix + key, transformed(value, lambda flat: flat[1:-1])
        elif not prefix:
            yield from _texts(value, key + ".")


@library.function("webpack.DefinePlugin", "@rspack/core.DefinePlugin")
def define_plugin(call: Call) -> Value:
    call.run.emit(Defined(call.argument(0)))
    return RUNTIME


@library.function("next/config")
def runtime_configuration(call: Call) -> Value | None:
    project = call.run.project
    files = _configurations(project).get(package_folder(project, folder_of(call.at.file)), ())
    return next((_runtime_configuration(project, one) for one in files if name_of(one).startswith("next.")), None)


@recursive_query(RUNTIME)
def _runtime_configuration(project: Project, file: str) -> Value:
    script = ConfigScript(project, file)
    groups = {name: script.setting(name) for name in ("publicRuntimeConfig", "serverRuntimeConfig")}
    return script.run.record({name: value for name, value in groups.items() if present(value)}, RUNTIME)


@library.function("@t3-oss/env-nextjs.createEnv", "@t3-oss/env-core.createEnv")
def checked_environment(call: Call) -> Value:
    """Its schemas are not applied, so a variable that has only a default there stays unknown."""
    return External("globalThis.process.env")


@library.function("envalid.cleanEnv")
def cleaned_environment(call: Call) -> Value:
    wanted = call.run.merged(call.argument(1)).fields
    defaults = {name: one.fields.get("fallback") if type(one) is Handle else None for name, one in wanted.items()}
    texts = {name: variable(call, name, default) for name, default in defaults.items() if default}
    return call.run.record(texts, RUNTIME)


@library.method("envalid", "str", "url")
def text_variable(call: Call) -> Value:
    settings = call.argument(0)
    return call.make(call.path, fallback=option(call, settings, "devDefault", option(call, settings, "default")))


# Folders


@library.function("globalThis.import.meta.glob", "globalThis.import.meta.globEager")
def modules_by_glob(call: Call) -> Value | None:
    run, patterns, settings = call.run, literals(call.argument(0)), call.argument(1)
    if not patterns or not all(one.startswith(".") for one in patterns):
        return None
    is_eager, name = (
        call.name == "globEager" or option(call, settings, "eager") == TRUE,
        option(call, settings, "import"),
    )
    modules: dict[str, Value] = {}
    for folder, pattern in map(split_glob, patterns):
        home = joined(folder_of(call.at.file), folder)
        for path in globbed(run.project, home, pattern):
            if language_of(path) != "typescript" or path.endswith((".vue", ".svelte")) or _has_query(call, settings):
                return None  # pages and assets, which send nothing for being listed
            module = Module(f"{home}/{path}")
            held = run.member(module, key) if (key := literal(name)) else module
            modules[f"{folder}/{path}"] = held if is_eager else call.make(_LOADER, module=held)
    return run.record(modules)


def _has_query(call: Call, settings: Value) -> bool:
    return any(present(option(call, settings, key)) for key in ("as", "query"))


@library.method(_LOADER, CALLED)
def load(call: Call) -> Value:
    return call.handle.fields.get("module", RUNTIME)


@library.function("globalThis.require.context")
def context(call: Call) -> Value | None:
    run, folder, test = call.run, literal(call.argument(0)), call.argument(2)
    if not folder or not folder.startswith(".") or type(test) is not Pattern:
        return None
    home, is_deep = joined(folder_of(call.at.file), folder), run.decide(call.argument(1))[0]
    keys = [text(f"./{path}") for path in files_below(run.project, home) if is_deep or "/" not in path]
    kept = [key for key in keys if run.call(External("RegExp.test", test), (key,)) == TRUE]
    is_code = kept and all(str(literal(key)).endswith((".js", ".ts")) for key in kept)
    return call.make(_CONTEXT, home, listed=run.seq(kept)) if is_code else None


@library.method(_CONTEXT, "keys")
def context_keys(call: Call) -> Value:
    return call.run.copy_of(call.handle.fields.get("listed", RUNTIME))


@library.method(_CONTEXT, CALLED)
def context_module(call: Call) -> Value | None:
    path = (key := literal(call.argument(0))) and joined(call.handle.state, key)
    return Module(path) if path and call.run.project.files.exists(path) else None
