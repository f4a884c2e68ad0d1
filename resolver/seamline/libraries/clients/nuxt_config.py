"""Nuxt's runtime and app configuration, and the variables that override it."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query, recursive_query
from seamline.domain.texts import as_setting
from seamline.domain.values import (
    RUNTIME,
    Record,
    Value,
    text,
)
from seamline.libraries.clients.nuxt_project import (
    NUXT,
    config_file,
    configuration,
    nuxt_home,
    script_at,
    words_of,
)
from seamline.libraries.languages.environment import configured
from seamline.libraries.languages.object_literals import written_entries
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.semantics.users import mentions
from seamline.syntax import ir

library = Library("typescript")
_OLDER_CONFIGS = ("publicRuntimeConfig", "privateRuntimeConfig")


@library.method(NUXT, "defineNuxtConfig", "defineAppConfig")
def unchanged(call: Call) -> Value:
    return call.argument(0)


@library.method(NUXT, "useRuntimeConfig")
def runtime_config(call: Call) -> Value:
    return call.run.copy_of(_runtime_config_for(call.run.project, call.at.file))


@recursive_query(RUNTIME)
def _runtime_config_for(project: Project, file: str) -> Value:
    """Worked out once: an interceptor may read it for every request."""
    call = Call(project.inspector(at := Anchor.in_text(file)), NUXT, None, (), {}, at)
    run, config = call.run, configuration(call)
    app = run.record({"baseURL": option(call, option(call, config, "app"), "baseURL", text("/"))}, RUNTIME)
    current = _overridden(call, option(call, config, "runtimeConfig"), "NUXT")
    older = (option(call, config, name) for name in _OLDER_CONFIGS)
    home = nuxt_home(run.project, call.at.file)
    written = ((at, run.project.node(at)) for at in (_set_by_modules(run.project, home) if home else ()))
    added = (run.evaluate(node, run.frame_at(at)) for at, node in written if node)
    return run.merged(run.record({"app": app}), *older, *added, current, RUNTIME)


@query
def _set_by_modules(project: Project, home: str) -> tuple[Anchor, ...]:
    """The objects that Nuxt 2 modules assign to `this.options.publicRuntimeConfig`, or the private one."""
    return tuple(
        Anchor(file, mention.unit, node.value.n)
        for word in _OLDER_CONFIGS
        for file in real_files(project, "typescript", word)
        for mention in (mentions(project, file, word) if file.startswith(home + "/") else ())
        for node in ir.walk(project.unit(file, mention.unit))
        if type(node) is ir.Assign and node.value and (ir.dotted(node.target) or "").endswith(f"options.{word}")
    )


def _overridden(call: Call, value: Value, variable: str) -> Value:
    """`NUXT_PUBLIC_API_BASE` replaces `public.apiBase`."""
    if type(value) is Record:
        fields = {
            key: _overridden(call, inner, "_".join((variable, *words_of(key))).upper())
            for key, inner in value.fields.items()
        }
        return call.run.record(fields, RUNTIME)
    return configured(call.run.project, call.at.file, variable) or as_setting(value, variable)


@library.method(NUXT, "useAppConfig")
def app_config(call: Call) -> Value | None:
    home = nuxt_home(call.run.project, call.at.file)
    files = (script_at(call.run.project, f"{home}/{stem}") for stem in ("app.config", "app/app.config"))
    file = next(filter(None, files), None)
    return call.run.module_member(file, "", "default") if file else None


@library.attribute("globalThis.process.env", "*")
def build_variable(call: Call) -> Value | None:
    """Nuxt 2's `env` option. Only that entry is read, since the rest of the file may need variables too."""
    run, config = call.run, config_file(call.run.project, call.at.file)
    if config is None or config == call.at.file:
        return None
    for node in ir.walk(run.project.unit(config, "default")):
        if written := written_entries(written_entries(node).get("env")).get(call.name):
            return run.evaluate(written, run.frame_at(Anchor(config, "default", 0)))
    return None
