"""The proxies of development servers: Vite, webpack, Vue CLI, Angular, Nuxt, Umi and http-proxy-middleware."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import Rewrite
from seamline.domain.values import (
    NOTHING,
    External,
    Function,
    Handle,
    Record,
    Text,
    Value,
    items,
    literal,
    literals,
    present,
    text,
)
from seamline.libraries.proxies.config_scripts import SCRIPT, ConfigScript, files_named
from seamline.libraries.proxies.upstreams import REST, Upstream, group_names, upstream_of, without_groups
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.library import Library
from seamline.semantics.script_modules import dependencies, manifest, package_folder
from seamline.source.formats import table
from seamline.source.paths import folder_of, name_of
from seamline.syntax.units import Imported

library = Library("typescript")
MIDDLEWARE = "http-proxy-middleware"
_SERVER = "<development server>"
_FILES = (
    rf"/((vite|vue|nuxt|nitro|astro|quasar|rsbuild|rspack|craco)\.config|webpack[\w.-]*|setupProxy){SCRIPT}"
    rf"|/proxy[\w.-]*\.conf(ig)?[\w.-]*(\.json$|{SCRIPT})|/proxy\.json$"
)
_UMI_FILES = rf"/config/config{SCRIPT}"
_VUE_TEMPLATE_FILES = r"/config/index\.js$"  # of the projects that Vue CLI 2 made
_TABLES = (("server", "proxy"), ("vite", "server", "proxy"), ("devServer", "proxy"), ("proxy",), ("dev", "proxyTable"))
_STATIC_START = re.compile(r"\^((?:[\w/-]|\\/)*)")


@library.function("vite.loadEnv")
def load_env(call: Call) -> Value:
    return External("globalThis.process.env")


@library.function(MIDDLEWARE, f"{MIDDLEWARE}.createProxyMiddleware", f"{MIDDLEWARE}.legacyCreateProxyMiddleware")
def create_middleware(call: Call) -> Value:
    """Its state is whether it sees only what follows the path that it is mounted at, as it does from version 3."""
    project = call.run.project
    declared = manifest(project, package_folder(project, folder_of(call.at.file)))
    version = str({**table(declared, "dependencies"), **table(declared, "devDependencies")}.get(MIDDLEWARE, ""))
    relative = call.name == "createProxyMiddleware" and not re.match(r"\D*[012]\b", version)
    context, settings = call.arguments[:2] if len(call.arguments) > 1 else (NOTHING, call.argument(0))
    context = context if present(context) else _field(settings, "pathFilter")
    return call.make(MIDDLEWARE, relative and len(call.arguments) < 2, context=context, settings=settings)


def mounted_rewrites(run: Context, mount: str, middleware: Handle, home: str) -> Iterator[Rewrite]:
    assert middleware.identity
    mount, given = mount.rstrip("/"), middleware.fields
    proxy = _Proxy(run, middleware.identity.at, home)
    for context in literals(given["context"]) or [""]:
        if middleware.state:
            yield from proxy.rules(context or "/", given["settings"], dropped=mount)
        elif context or mount:
            yield from proxy.rules(context or mount, given["settings"])


@library.method(_SERVER, "use")
def use(call: Call) -> Value:
    for middleware in call.arguments:
        if type(middleware) is Handle and middleware.kind == MIDDLEWARE:
            for mount in literals(call.argument(0)) or [""]:
                call.run.emit(*mounted_rewrites(call.run, mount, middleware, call.handle.state))
    return call.receiver


@library.rewrites
def rewrites(project: Project) -> Iterator[Rewrite]:
    for file in files_named(project, _FILES):
        yield from _rewrites_in(project, file)
    for file in files_named(project, _UMI_FILES):
        if not dependencies(project, folder_of(file)).isdisjoint(("umi", "@umijs/max")):
            yield from _rewrites_in(project, file)
    for file in files_named(project, _VUE_TEMPLATE_FILES):
        if b"proxyTable" in (project.files.text(file) or b""):
            yield from _rewrites_in(project, file)


@query
def _rewrites_in(project: Project, file: str) -> tuple[Rewrite, ...]:
    name, home, at = name_of(file), package_folder(project, folder_of(file)), Anchor.in_text(file)
    if name.endswith(".json"):
        run = project.inspector(at)
        return tuple(_Proxy(run, at, home).table(run.imported_value(file + "/", Imported(f"../{name}", "", ""))))
    if name.startswith("setupProxy"):
        script = ConfigScript(project, file, Handle(_SERVER, {}, None, None, home))
        return tuple(fact for fact in script.run.recorded if isinstance(fact, Rewrite))
    script = ConfigScript(project, file)
    proxy = _Proxy(script.run, at, home)
    if name.startswith("proxy"):
        return tuple(proxy.table(script.exported))
    found = [rule for keys in _TABLES for rule in proxy.table(script.setting(*keys))]
    for above in ((), ("nitro",)) if name.startswith(("nuxt", "nitro")) else ():
        for prefix, settings in _entries(script.setting(*above, "devProxy")):
            found += proxy.rules("/", settings, dropped=prefix.rstrip("/"))
        found += proxy.route_rules(script.setting(*above, "routeRules"))
    return tuple(found)


def _field(settings: Value, name: str) -> Value:
    return next((one.fields[name] for one in present(settings) if type(one) is Record and name in one.fields), NOTHING)


def _entries(value: Value) -> list[tuple[str, Value]]:
    return [entry for one in present(value) if type(one) is Record for entry in one.fields.items()]


class _Proxy:
    def __init__(self, run: Context, at: Anchor, home: str) -> None:
        self.run, self.at, self.home = run, at, home

    def table(self, value: Value) -> Iterator[Rewrite]:
        """Settings by context, or a list of settings that each name their own."""
        for one in items(value):
            contexts = literals(_field(one, "context")) or literals(_field(one, "pathFilter"))
            for context, settings in [(context, one) for context in contexts] or _entries(one):
                if context.startswith(("/", "^")):
                    yield from self.rules(context, settings)

    def route_rules(self, value: Value) -> Iterator[Rewrite]:
        """Nitro's: the longest path wins, and a target that ends in `/**` takes what the wildcard matched."""
        for path, rule in sorted(_entries(value), key=lambda entry: -len(entry[0])):
            if present(target := _field(rule, "proxy")):
                upstream = self._upstream(target if type(target) is not Record else _field(target, "to"))
                pattern = re.escape(path.removesuffix("/**")) + ("(/.*|)" if path.endswith("/**") else "()")
                yield self._rule(path, pattern, re.sub(r"/\*\*$", r"\\1", upstream.path), upstream)

    def rules(self, context: str, settings: Value, dropped: str = "") -> Iterator[Rewrite]:
        """`dropped` is a prefix that is gone before the proxy sees the path."""
        upstream = self._upstream(
            settings if Record not in map(type, present(settings)) else _field(settings, "target")
        )
        base, shown = upstream.path.rstrip("/"), (dropped + context).rstrip("/") or "/"
        static = _STATIC_START.match(context)
        prefix = static[1].replace("\\/", "/") if static else context.partition("*")[0]
        guard = without_groups(context[1:]) if static else re.escape(prefix) + "|$" * (prefix == "/")
        start = f"{re.escape(dropped)}(?={guard})"
        change = next(iter(present(_field(settings, "rewrite")) or present(_field(settings, "pathRewrite"))), NOTHING)
        if type(change) is Function:
            # The function is tried on the prefix alone, and on the prefix with any rest.
            for given in (prefix.rstrip("/") + "/" + REST, prefix):
                if (result := literal(self.run.call(change, [text(given)]))) is not None:
                    pattern = start + re.escape(given).replace(REST, "(.*)")
                    yield self._rule(shown, pattern, f"{base}/{result.lstrip('/')}".replace(REST, r"\1"), upstream)
            return
        for regex, new in _entries(change):
            if (replacement := literal(new)) is not None:
                shifted = re.sub(r"\$(\d)", lambda group: f"\\{int(group[1]) + 1}", replacement)
                pattern = f"{start}({'' if regex.startswith('^') else '.*?'})(?:{regex.removeprefix('^')})"
                slash = "/?" if shifted.endswith("/") else ""
                after = f"\\{len(group_names(regex)) + 2}"
                yield self._rule(shown, f"{pattern}{slash}(.*)", f"{base}\\1{shifted}{after}", upstream)
        # A path that goes unchanged to a public host goes to a deployed copy of the application.
        if base or dropped or not upstream.is_foreign:
            yield self._rule(shown, start + "(.*)", base + r"\1", upstream)

    def _upstream(self, target: Value) -> Upstream:
        known = next((one for one in present(target) if type(one) is Text), None)
        return upstream_of(self.run.project, known.parts if known else ())

    def _rule(self, context: str, pattern: str, replacement: str, upstream: Upstream) -> Rewrite:
        at = upstream.at if upstream.at and upstream.at.file == self.at.file else self.at
        clue = Clue(f"the proxy forwards `{context}`", at)
        return Rewrite(pattern, None if upstream.is_foreign else replacement, clue, self.at.file, self.home)
