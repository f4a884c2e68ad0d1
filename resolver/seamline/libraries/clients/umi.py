"""Umi's own `request`, which the application's `src/app` module configures by exporting `request`."""

from __future__ import annotations

from seamline.domain.frames import Mode
from seamline.domain.texts import EMPTY, concat
from seamline.domain.values import NOTHING, RUNTIME, Function, Record, Seq, Value, items, join, options, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.state import quietly
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import base_option, last_argument, may_redirect, option, send
from seamline.rules.library import Library
from seamline.semantics.script_modules import package_folder, script_module
from seamline.source.paths import folder_of

library = Library("typescript")
UMI = "umi"
library.alias(UMI, "@umijs/max", "@@/plugin-request", "@@/plugin-request/request", "@@/exports")


@library.function(f"{UMI}.request")
def request(call: Call) -> Value:
    """Version 3 wraps umi-request, whose base is a `prefix`; version 4 wraps axios, which has a `baseURL`."""
    run, given = call.run, last_argument(call, 1)
    if run.mode is not Mode.REQUESTS or not run.is_recording:
        return RESPONSE
    config = _configuration(call)
    prefix = base_option(call, given, "prefix", option(call, config, "prefix", EMPTY))
    settings = {
        "url": concat([prefix, run.textual(call.argument(0))]),
        "baseURL": base_option(call, given, "baseURL", option(call, config, "baseURL")),
        "method": option(call, given, "method", text("GET")),
    }
    for entry in items(option(call, config, "requestInterceptors")):
        interceptor = entry.items[0] if type(entry) is Seq and entry.items else entry
        if type(interceptor) is Function and may_redirect(call, interceptor, "url", "baseURL", "method"):
            settings = _intercepted(call, interceptor, settings)
    send(call, settings["method"], urls.appended(settings["baseURL"], settings["url"]))
    run.escape(given)
    return RESPONSE


def _configuration(call: Call) -> Value:
    run = call.run
    home = package_folder(run.project, folder_of(run.entry.file))
    file = script_module(run.project, home, "./src/app") or script_module(run.project, home, "./app")
    config = run.module_member(file, "", "request") if file else NOTHING
    return config if type(config) is not Function else quietly(run, config)


def _intercepted(call: Call, interceptor: Function, settings: dict[str, Value]) -> dict[str, Value]:
    """One with two parameters takes and returns the URL apart from the options."""
    run, draft = call.run, call.run.record(dict(settings), RUNTIME)
    is_split = len(run.node_of(interceptor).params) == 2
    result = quietly(run, interceptor, *((settings["url"], draft) if is_split else (draft,)))
    changed = [one for one in options(result) if type(one) is Record] or [draft]
    if is_split:
        changed = [
            run.merged(one.fields.get("options", draft), run.record({"url": one.fields.get("url", settings["url"])}))
            for one in changed
        ]
    return {name: join([one.fields.get(name, old) for one in changed]) for name, old in settings.items()}
