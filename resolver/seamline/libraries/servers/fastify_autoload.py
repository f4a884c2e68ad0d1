"""@fastify/autoload, which registers the plugins of a folder; and fastify-cli, which starts a plugin as the server."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base import regexes
from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import ROUTING, Fact
from seamline.domain.frames import Mode
from seamline.domain.texts import concat, transformed
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    Const,
    External,
    Function,
    Handle,
    Pattern,
    Record,
    Text,
    Value,
    literal,
    present,
    text,
)
from seamline.libraries.proxies.config_scripts import files_named
from seamline.libraries.servers.fastify import AUTOLOAD, add_declared, default_export, register_plugin, scope_below
from seamline.libraries.servers.loading.folders import entries, in_workspace, is_folder
from seamline.libraries.servers.loading.node import module_at
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.context import Project
from seamline.rules.handlers import function_in
from seamline.rules.library import Library
from seamline.rules.routers import lose_routes
from seamline.semantics.script_modules import manifest
from seamline.source.formats import table
from seamline.source.paths import folder_of

library = Library("typescript")
_SCRIPT = r"\.[cm]?[jt]s$"
_DEFAULT_PATTERNS = {
    "scriptPattern": Pattern(rf"(?<!\.d){_SCRIPT}", "i"),
    "indexPattern": Pattern(rf"^index{_SCRIPT}", "i"),
    "autoHooksPattern": Pattern(rf"^[_.]?auto_?hooks{_SCRIPT}", "i"),
}
_START = re.compile(r"\bfastify start\b[^&|;]*?([\w./-]+)\.[cm]?[jt]s\b")


@library.function(f"{AUTOLOAD}.<load>")
def load(call: Call) -> Value:
    parent, settings = call.arguments
    folder = in_workspace(call.run.project, option(call, settings, "dir"))
    if folder is None or not is_folder(call.run.project, folder):
        lose_routes(call, "the folder that `@fastify/autoload` reads was not found", option(call, settings, "dir"))
    else:
        _Loader(call, parent, settings, folder).load(folder, "", (), 0)
    return NOTHING


class _Loader:
    def __init__(self, call: Call, parent: Value, settings: Value, top: str) -> None:
        self.call, self.run, self.parent, self.top = call, call.run, parent, top
        self.settings = call.run.merged(settings).fields
        self.registered = 0

    def load(self, folder: str, prefix: str, hooks: tuple[str, ...], depth: int) -> None:
        """A folder with an index file has no other plugins, but its folders are still read."""
        names = [
            name
            for name in entries(self.run.project, folder)
            if not self._passes("ignorePattern", f"{folder}/{name}"[len(self.top) + 1 :])
        ]
        folders = [name for name in names if is_folder(self.run.project, f"{folder}/{name}")]
        scripts = [name for name in names if name not in folders and self._passes("scriptPattern", name)]
        own_hooks = [name for name in scripts if self._passes("autoHooksPattern", name)]
        if own_hooks and self.settings.get("autoHooks") == TRUE:
            hooks = (*(() if self.settings.get("overwriteHooks") == TRUE else hooks), f"{folder}/{own_hooks[0]}")
        plugins = [name for name in scripts if self._passes("indexPattern", name)][:1] or scripts
        for name in plugins:
            if name not in own_hooks and self._is_wanted(f"{folder}/{name}"[len(self.top) :]):
                self._register(f"{folder}/{name}", prefix, hooks)
        most = self.settings.get("maxDepth")
        if type(most) is not Const or most.value is None or depth < most.value:
            inherited = hooks if self.settings.get("cascadeHooks") == TRUE else ()
            for name in folders:
                self.load(f"{folder}/{name}", prefix + self._segment(folder, name), inherited, depth + 1)

    def _passes(self, name: str, subject: str) -> bool:
        test = self.settings.get(name) or _DEFAULT_PATTERNS.get(name)
        if type(test) is Pattern:
            return bool((compiled := regexes.compiled(test.source, test.flags)) and compiled.search(subject))
        if type(test) is Function:
            return self.run.decide(self.run.call(test, (text(subject),)))[0] is True
        return (part := literal(test)) is not None and part in subject

    def _is_wanted(self, path: str) -> bool:
        is_matched = "matchFilter" not in self.settings or self._passes("matchFilter", path)
        return is_matched and not self._passes("ignoreFilter", path)

    def _segment(self, folder: str, name: str) -> str:
        rule = self.settings.get("dirNameRoutePrefix", TRUE)
        given = self.run.call(rule, (text(folder), text(name))) if type(rule) is Function else rule
        segment = "" if given == FALSE else "/" + (literal(given) or name)
        if self.settings.get("routeParams") != TRUE:
            return segment
        return segment.replace("__", ":") if "__" in segment else segment.replace("/_", "/:")

    def _register(self, file: str, folder_prefix: str, hooks: tuple[str, ...]) -> None:
        run, module = self.run, module_at(self.run, file)
        plugin = default_export(run, module)

        def exported(name: str) -> Value:
            held = (run.member(module, name), run.module_member(file, "", name))
            return next((one for one in held if isinstance(one, Text | Const | Record) and present(one)), NOTHING)

        is_route = type(plugin) is Record and "method" in plugin.fields
        if exported("autoload") == FALSE or not (is_route or function_in(plugin) or type(plugin) is Handle):
            return
        settings = run.merged(exported("autoConfig"), self.settings.get("options", NOTHING))
        base = transformed(settings.fields.get("prefix", text("")), lambda path: path.rstrip("/"))
        own, by_folder = exported("autoPrefix"), text(folder_prefix, Anchor.in_text(file))
        parts = [by_folder, own] if self.settings.get("appendAutoPrefix") == TRUE else [own]
        prefix = concat([base, *(parts if present(own) else [by_folder])])
        prefix = next(iter(present(exported("prefixOverride"))), NOTHING if literal(prefix) == "" else prefix)
        self.registered += 1
        with run.iteration(self.registered):
            scope = scope_below(self.call, self.parent, NOTHING) if hooks else self.parent
            for hook in hooks:
                run.call(default_export(run, module_at(run, hook)), (scope, settings), rest=RUNTIME)
            with run.iteration(0):
                if is_route:
                    add_declared(self.call, scope_below(self.call, scope, prefix), plugin)
                else:
                    register_plugin(self.call, scope, plugin, settings, prefix)


@library.routes
def started_by_cli(project: Project) -> Iterator[Fact]:
    if project.files.with_word("typescript", "fastify", tests=False):
        for file in files_named(project, r"/package\.json$"):
            yield from _started_in(project, folder_of(file))


@query
def _started_in(project: Project, home: str) -> tuple[Fact, ...]:
    """A script that starts a built file stands for its source."""
    scripts = table(manifest(project, home), "scripts").values()
    stems = [match[1].removeprefix("./") for script in scripts for match in _START.finditer(str(script))]
    sources = [one for stem in stems for one in (stem, "src/" + stem.partition("/")[2])]
    files = (f"{home}/{stem}.{suffix}" for stem in sources for suffix in ("ts", "js", "mjs", "cjs", "mts"))
    file = next(filter(project.files.exists, files), None)
    if file is None:
        return ()
    at = Anchor.in_text(file)
    run = project.new_run(Mode.EFFECTS, at, may_build_routes=True)
    with run.within(run.frame_at(Anchor(file, "", 0))):
        server = run.call(External("fastify"), at=at)
        run.call(run.member(server, "register"), (module_at(run, file),), at=Anchor.in_text(home + "/package.json"))
    return tuple(fact for fact in run.recorded if isinstance(fact, ROUTING))
