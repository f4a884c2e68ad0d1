"""Dynaconf: a setting that is a path prefix has the default that its validator gives it."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.texts import as_setting
from seamline.domain.values import Handle, Text, Unknown, Value, text
from seamline.libraries.orms.declaring_calls import calls_named
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.syntax import ir

library = Library("python")
_SETTINGS = "dynaconf.Dynaconf"
library.alias(_SETTINGS, "dynaconf.LazySettings")


@library.function(_SETTINGS)
def create(call: Call) -> Value:
    return call.make(_SETTINGS, "")


@library.attribute(_SETTINGS, "*")
def setting(call: Call) -> Value:
    """A handle's state is the dotted name of its section. Names ignore case."""
    name, defaults = f"{call.handle.state or ''}{call.name.lower()}", _defaults(call.run.project)
    if name in defaults:
        return as_setting(defaults[name], name)
    if any(known.startswith(name + ".") for known in defaults):
        return Handle(_SETTINGS, {}, None, None, name + ".")
    return Unknown(f"the setting `{name}`")


@query
def _defaults(project: Project) -> dict[str, Text]:
    """Hosts and the like are always set by a deployment, so only an empty default or a path says anything.

    One that a file of settings mentions is left unknown, as those files are not read.
    """
    files = project.files.matching(r"/\.?(settings|secrets|config)[\w.]*\.(toml|ya?ml|json|ini)$")
    overrides = b" ".join(project.files.text(file) or b"" for file in files).decode(errors="replace").lower()
    defaults: dict[str, Text] = {}
    for file in real_files(project, "python", "dynaconf"):
        for call in calls_named(project, file, "Validator"):
            given = next(
                (one.value for one in call.node.args if type(one) is ir.Keyword and one.name == "default"), None
            )
            if type(given) is ir.Str and given.value[:1] in ("", "/"):
                default = text(given.value, Anchor(file, call.frame.unit, given.n))
                defaults.update((one.value.lower(), default) for one in call.node.args if type(one) is ir.Str)
    return {name: default for name, default in defaults.items() if name.rpartition(".")[2] not in overrides}
