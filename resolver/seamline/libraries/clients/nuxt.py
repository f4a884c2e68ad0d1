"""Nuxt 2 and 3: the context, plugins, and the axios module."""

from __future__ import annotations

import re

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Assigned, Fact
from seamline.domain.frames import Mode
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    External,
    Function,
    Handle,
    Identity,
    Record,
    Value,
    items,
    join,
    literal,
    text,
)
from seamline.libraries.clients import axios, vue
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.nuxt_config import runtime_config
from seamline.libraries.clients.nuxt_project import (
    NUXT,
    config_file,
    configuration,
    host_project,
)
from seamline.libraries.clients.state import changing, quietly
from seamline.libraries.clients.vue_plugins import APP, GLOBALS, installed
from seamline.libraries.clients.vue_refs import ref_to
from seamline.libraries.languages.environment import configured
from seamline.libraries.languages.object_literals import nested_option
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.context import Project
from seamline.rules.library import ROOT, Library
from seamline.semantics.names import module_scope
from seamline.semantics.users import Mention

_HELPERS = ("$get", "$post", "$put", "$patch", "$delete", "$head", "$options")
library = Library("typescript", client_words=(*_HELPERS, "$request", "$axios"))
library.alias(axios.INSTANCE, "@nuxtjs/axios.NuxtAxiosInstance")
library.alias(vue.COMPONENT, f"{NUXT}.Context", f"{NUXT}.NuxtApp")
AUTH, INJECT = "@nuxtjs/auth.Auth", f"{NUXT}.<inject>"
_CALLED_WITH_CONTEXT = re.compile(r"/(plugins|middleware)/|/plugin\.m?[jt]s$")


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
    config = config_file(run.project, file)
    if config is None or module_scope(run.project, file).exports.get("default") != call.at.unit:
        return
    if _CALLED_WITH_CONTEXT.search(file, config.rfind("/")):
        run.expect(value, None, context(call), External(INJECT))


@query
def _plugins(project: Project, home: str) -> tuple[Mention, ...]:
    """Those in the usual folder; and those of the project's own modules, which lie anywhere, if they inject."""
    usual = project.files.matching(rf"^{re.escape(home)}/(\w+/)?plugins/.*\.m?[jt]s$")
    injecting = {
        file for word in ("inject", "defineNuxtPlugin") for file in project.files.with_word("typescript", word)
    }
    nested = project.files.matching(rf"^{re.escape(home)}/(\w+/)?modules/(.+/)?plugin(s/.*)?\.m?[jt]s$")
    files = dict.fromkeys((*usual, *filter(injecting.__contains__, nested)))
    exported = ((file, module_scope(project, file).exports.get("default")) for file in files)
    return tuple(Mention(file, unit, True) for file, unit in exported if unit and not project.files.is_test(file))


def _plugin_log(call: Call) -> list[Fact]:
    run, home = call.run, host_project(call.run.project, call.at.file)
    roots = _plugins(run.project, home) if home and run.mode is not Mode.EFFECTS else ()
    return [*(fact for root in roots for fact in run.project.effects_of(root).facts), *run.recorded]


def _set_by_plugins(call: Call, target: Identity | str, name: str) -> list[Value]:
    return [f.value for f in _plugin_log(call) if type(f) is Assigned and (f.target, f.name) == (target, name)]


@library.attribute(GLOBALS, "*")
def injected(call: Call) -> Value | None:
    if config_file(call.run.project, call.at.file) is None:
        return join(found) if (found := _set_by_plugins(call, GLOBALS, call.name)) else None
    if found := _set_by_plugins(call, GLOBALS, call.name) or installed(call, call.name):
        return join(found)
    if call.name == "$auth":
        return call.make(AUTH)
    return {"$axios": module_axios, "$config": runtime_config}.get(call.name, lambda _: None)(call)


# The axios module


def module_axios(call: Call) -> Value:
    run = call.run
    identity = Identity(Anchor(config_file(run.project, call.at.file) or call.at.file, "default", 0))
    hooks = [f.function for f in _plugin_log(call) if type(f) is axios.Interceptor and f.client == identity]
    base = _set_by_plugins(call, identity, "defaults.baseURL") or [_configured_base(call)]
    return Handle(axios.INSTANCE, {axios.BASE: join(base), axios.INTERCEPTORS: run.seq(hooks)}, None, identity)


def _configured_base(call: Call) -> Value:
    """The base that the browser gets, strongest source first."""
    run, config = call.run, configuration(call)
    listed = (items(module) for module in items(option(call, config, "modules")))
    inline = [pair[1] for pair in listed if len(pair) > 1 and literal(pair[0]) == "@nuxtjs/axios"]
    options, late = (
        run.merged(option(call, config, "axios"), *inline),
        nested_option(call, config, "publicRuntimeConfig", "axios"),
    )

    def variable(name: str) -> Value:
        return configured(run.project, call.at.file, name) or NOTHING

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
