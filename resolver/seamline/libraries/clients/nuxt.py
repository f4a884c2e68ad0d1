"""Nuxt 2 and 3: the context, plugins, runtime configuration, and the axios and auth modules."""

from __future__ import annotations

import re

from seamline.binding.names import module_scope
from seamline.binding.users import Mention, mentions
from seamline.evaluation.declarations import real_files
from seamline.evaluation.evaluator import effects_of
from seamline.evaluation.facts import Assigned, Fact
from seamline.evaluation.library import ROOT, Analysis, Call, Library
from seamline.evaluation.machine import Mode
from seamline.evaluation.texts import as_setting, concat
from seamline.evaluation.values import (
    NOTHING,
    RUNTIME,
    External,
    Function,
    Handle,
    Identity,
    Piece,
    Record,
    Text,
    Value,
    is_nothing,
    items,
    join,
    literal,
    present,
    text,
)
from seamline.graph.anchors import Anchor
from seamline.libraries.clients import axios, vue
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.nuxt_project import (
    NUXT,
    config_file,
    configuration,
    host_project,
    nuxt_home,
    script_at,
    words_of,
)
from seamline.libraries.clients.state import changing, quietly
from seamline.libraries.clients.vue_plugins import APP, GLOBALS, installed
from seamline.libraries.clients.vue_refs import ref_to
from seamline.libraries.languages.environment import configured
from seamline.libraries.languages.javascript import option
from seamline.memo import query
from seamline.syntax import ir

_HELPERS = ("$get", "$post", "$put", "$patch", "$delete", "$head", "$options")
library = Library("typescript", client_words=(*_HELPERS, "$request", "$axios", "$auth"))
library.alias(axios.INSTANCE, "@nuxtjs/axios.NuxtAxiosInstance")
library.alias(vue.COMPONENT, f"{NUXT}.Context", f"{NUXT}.NuxtApp")
AUTH, INJECT = "@nuxtjs/auth.Auth", f"{NUXT}.<inject>"
_AUTH_METHODS = {"login": "POST", "logout": "POST", "refresh": "POST"}
_AUTH_ENDPOINTS = {"loginWith": "login", "fetchUser": "user", "refreshTokens": "refresh"}
_OLDER_CONFIGS = ("publicRuntimeConfig", "privateRuntimeConfig")
_CALLED_WITH_CONTEXT = re.compile(r"/(plugins|middleware)/")


def _at(call: Call, value: Value, *keys: str) -> Value:
    for key in keys:
        value = option(call, value, key)
    return value


@library.method(NUXT, "defineNuxtConfig", "defineAppConfig")
def unchanged(call: Call) -> Value:
    return call.argument(0)


@library.method(NUXT, "useState")
def use_state(call: Call) -> Value:
    initial = next((one for one in call.arguments if type(one) is Function), RUNTIME)
    return ref_to(call, changing(call.run, quietly(call.run, initial)))


@library.method(NUXT, "useAsyncData", "useLazyAsyncData")
def use_async_data(call: Call) -> Value:
    call.run.call(next((one for one in call.arguments if type(one) is Function), RUNTIME), (context(call),))
    call.run.escape(*call.arguments)
    return RESPONSE


# The context and plugins


@library.method(NUXT, "useContext", "useNuxtApp")
def context(call: Call) -> Value:
    """It has what every component has."""
    found = vue.instance(call, RUNTIME)
    found.fields.update(vueApp=APP, provide=External(INJECT))
    return found


@library.function(INJECT)
def inject(call: Call) -> Value:
    if name := literal(call.argument(0)):
        call.run.emit(Assigned(GLOBALS, "$" + name, call.argument(1)))
    call.run.escape(call.argument(1))
    return NOTHING


@library.method(NUXT, "defineNuxtPlugin", "defineNuxtMiddleware")
def define_plugin(call: Call) -> Value:
    run, given = call.run, call.argument(0)
    setup = option(call, given, "setup") if type(given) is Record else given
    run.expect(setup, None, context(call), External(INJECT))
    if run.mode is Mode.EFFECTS:
        returned = run.call(setup, (context(call), External(INJECT)))
        for name, value in run.merged(option(call, returned, "provide")).fields.items():
            run.emit(Assigned(GLOBALS, "$" + name, value))
    return RUNTIME


@library.function(ROOT)
def conventional_export(call: Call) -> None:
    run, file, value = call.run, call.at.file, call.argument(0)
    config = config_file(run.analysis, file)
    if config is None or module_scope(run.analysis, file).exports.get("default") != call.at.unit:
        return
    if file == config:
        for key, strategy in run.merged(_at(call, value, "auth", "strategies")).fields.items():
            for name, endpoint in _endpoints(call, key, strategy).items():
                _send_to(call, name, endpoint, as_site=True)
    elif _CALLED_WITH_CONTEXT.search(file, config.rfind("/")):
        run.expect(value, None, context(call), External(INJECT))


@query
def _plugins(analysis: Analysis, home: str) -> tuple[Mention, ...]:
    """Those in the usual folder; and those of the project's own modules, which lie anywhere, if they inject."""
    usual = analysis.files.matching(rf"^{re.escape(home)}/(\w+/)?plugins/.*\.m?[jt]s$")
    injecting = {
        file for word in ("inject", "defineNuxtPlugin") for file in analysis.files.with_word("typescript", word)
    }
    nested = analysis.files.matching(rf"^{re.escape(home)}/(\w+/)?modules/(.+/)?plugin(s/.*)?\.m?[jt]s$")
    files = dict.fromkeys((*usual, *filter(injecting.__contains__, nested)))
    exported = ((file, module_scope(analysis, file).exports.get("default")) for file in files)
    return tuple(Mention(file, unit, True) for file, unit in exported if unit and not analysis.files.is_test(file))


def _plugin_log(call: Call) -> list[Fact]:
    run, home = call.run, host_project(call.run.analysis, call.at.file)
    roots = _plugins(run.analysis, home) if home and run.mode is not Mode.EFFECTS else ()
    return [*(fact for root in roots for fact in effects_of(run.analysis, root).facts), *run.facts]


def _set_by_plugins(call: Call, target: Identity | str, name: str) -> list[Value]:
    return [f.value for f in _plugin_log(call) if type(f) is Assigned and (f.target, f.name) == (target, name)]


@library.attribute(GLOBALS, "*")
def injected(call: Call) -> Value | None:
    if config_file(call.run.analysis, call.at.file) is None:
        return join(found) if (found := _set_by_plugins(call, GLOBALS, call.name)) else None
    if found := _set_by_plugins(call, GLOBALS, call.name) or installed(call, call.name):
        return join(found)
    if call.name == "$auth":
        return call.make(AUTH)
    return {"$axios": _axios, "$config": runtime_config}.get(call.name, lambda _: None)(call)


# Configuration


@library.method(NUXT, "useRuntimeConfig")
def runtime_config(call: Call) -> Value:
    run, config = call.run, configuration(call)
    app = run.record({"baseURL": option(call, option(call, config, "app"), "baseURL", text("/"))}, RUNTIME)
    current = _overridden(call, option(call, config, "runtimeConfig"), "NUXT")
    older = (option(call, config, name) for name in _OLDER_CONFIGS)
    home = nuxt_home(run.analysis, call.at.file)
    written = ((at, run.analysis.node(at)) for at in (_set_by_modules(run.analysis, home) if home else ()))
    added = (run.evaluate(node, run.frame_at(at)) for at, node in written if node)
    return run.merged(run.record({"app": app}), *older, *added, current, RUNTIME)


@query
def _set_by_modules(analysis: Analysis, home: str) -> tuple[Anchor, ...]:
    """The objects that Nuxt 2 modules assign to `this.options.publicRuntimeConfig`, or the private one."""
    return tuple(
        Anchor(file, mention.unit, node.value.n)
        for word in _OLDER_CONFIGS
        for file in real_files(analysis, "typescript", word)
        for mention in (mentions(analysis, file, word) if file.startswith(home + "/") else ())
        for node in ir.walk(analysis.unit(file, mention.unit))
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
    return configured(call.run.analysis, call.at.file, variable) or as_setting(value, variable)


@library.method(NUXT, "useAppConfig")
def app_config(call: Call) -> Value | None:
    home = nuxt_home(call.run.analysis, call.at.file)
    files = (script_at(call.run.analysis, f"{home}/{stem}") for stem in ("app.config", "app/app.config"))
    file = next(filter(None, files), None)
    return call.run.module_member(file, "", "default") if file else None


@library.attribute("globalThis.process.env", "*")
def build_variable(call: Call) -> Value | None:
    """Nuxt 2's `env` option. Only that entry is read, since the rest of the file may need variables too."""
    run, config = call.run, config_file(call.run.analysis, call.at.file)
    if config is None or config == call.at.file:
        return None
    for entry in ir.walk(run.analysis.unit(config, "default")):
        match entry:
            case ir.Entry(key=ir.Str(value="env"), value=ir.Fields(entries=variables)):
                for one in variables:
                    if type(one) is ir.Entry and type(one.key) is ir.Str and one.key.value == call.name:
                        return run.evaluate(one.value, run.frame_at(Anchor(config, "default", 0)))
    return None


# The axios module


def _axios(call: Call) -> Value:
    run = call.run
    identity = Identity(Anchor(config_file(run.analysis, call.at.file) or call.at.file, "default", 0))
    hooks = [f.function for f in _plugin_log(call) if type(f) is axios.Interceptor and f.client == identity]
    base = _set_by_plugins(call, identity, "defaults.baseURL") or [_configured_base(call)]
    return Handle(axios.INSTANCE, {"<base>": join(base), "<interceptors>": run.seq(hooks)}, None, identity)


def _configured_base(call: Call) -> Value:
    """The base that the browser gets, strongest source first."""
    run, config = call.run, configuration(call)
    listed = (items(module) for module in items(option(call, config, "modules")))
    inline = [pair[1] for pair in listed if len(pair) > 1 and literal(pair[0]) == "@nuxtjs/axios"]
    options, late = (
        run.merged(option(call, config, "axios"), *inline),
        _at(call, config, "publicRuntimeConfig", "axios"),
    )

    def variable(name: str) -> Value:
        return configured(run.analysis, call.at.file, name) or NOTHING

    is_proxied = run.decide(option(call, options, "proxy"))[0]
    sources = [
        *(option(call, late, key) for key in ("browserBaseURL", "browserBaseUrl", "baseURL", "baseUrl")),
        variable("API_URL_BROWSER"),
        *(option(call, options, key) for key in ("browserBaseURL", "browserBaseUrl")),
        *(() if is_proxied else (variable("API_URL"), *(option(call, options, key) for key in ("baseURL", "baseUrl")))),
        variable("API_PREFIX"),
        option(call, options, "prefix"),
    ]
    return next((one for one in sources if run.decide(one)[0] is not False), text("/"))


@library.method(axios.INSTANCE, *_HELPERS, "$request")
def helper(call: Call) -> Value:
    return call.run.call(call.run.member(call.receiver, call.name[1:]), call.arguments, rest=call.rest)


@library.method(axios.INSTANCE, "setBaseURL")
def set_base(call: Call) -> Value:
    call.run.set_member(call.receiver, "defaults.baseURL", call.argument(0))
    return NOTHING


library.method(axios.INSTANCE, "onRequest")(axios.intercept)


# The auth module


@library.method(AUTH, "login", "logout", *_AUTH_ENDPOINTS)
def auth_action(call: Call) -> Value:
    """All but `loginWith` use whichever strategy is current."""
    name = _AUTH_ENDPOINTS.get(call.name, call.name)
    chosen = literal(call.argument(0)) if call.name == "loginWith" else None
    for key, strategy in call.run.merged(_at(call, configuration(call), "auth", "strategies")).fields.items():
        if chosen in (None, key):
            _send_to(call, name, _endpoints(call, key, strategy).get(name, RUNTIME), as_site=False)
    return RESPONSE


def _endpoints(call: Call, key: str, strategy: Value) -> dict[str, Value]:
    """The `local` and `cookie` schemes never refresh, whatever their strategy lists."""
    listed = call.run.merged(option(call, strategy, "endpoints")).fields
    never_refreshes = literal(option(call, strategy, "scheme", text(key))) in ("local", "cookie")
    return {name: endpoint for name, endpoint in listed.items() if not (never_refreshes and name == "refresh")}


def _send_to(call: Call, name: str, endpoint: Value, *, as_site: bool) -> None:
    run = call.run
    if (
        type(endpoint) is not Record
        or run.mode is not Mode.REQUESTS
        or is_nothing(url := option(call, endpoint, "url"))
    ):
        return
    config = run.merged(run.record({"method": text(_AUTH_METHODS.get(name, "GET"))}), endpoint)
    pieces = (part for one in present(concat([url])) if type(one) is Text for part in reversed(one.parts))
    written = next((part.at for part in pieces if type(part) is Piece and part.at), None)
    run.call(run.member(_axios(call), "request"), (config,), at=written if as_site else None)
