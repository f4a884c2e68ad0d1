"""axios: instances, defaults, config objects and request interceptors."""

from __future__ import annotations

import re
from itertools import takewhile

from seamline.base.memo import query
from seamline.domain.facts import Assigned, Fact
from seamline.domain.frames import Mode
from seamline.domain.texts import EMPTY, transformed
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    External,
    Function,
    Handle,
    Identity,
    Origin,
    Record,
    Text,
    Unknown,
    Value,
    is_nothing,
    items,
    join,
    options,
    present,
    text,
)
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import base_option, last_argument, may_redirect, may_set, option, send
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import CALLED, Library
from seamline.semantics.program import headers
from seamline.semantics.users import Mention, mentions
from seamline.syntax import ir

library = Library("typescript", client_words=("axios",))
AXIOS, INSTANCE = "axios", "axios.AxiosInstance"
library.alias(AXIOS, "axios.default", "redaxios", "xior")
library.alias(INSTANCE, "axios.Axios", "axios.AxiosStatic", "axios.XiorInstance")
library.alias(f"{AXIOS}.defaults", "globalThis.axios.defaults")
BOTH = (AXIOS, INSTANCE)
BASE, INTERCEPTORS = "<base>", "<interceptors>"
_DEFAULTS = f"{AXIOS}.defaults"
_ALLOWS_ABSOLUTE = "allowAbsoluteUrls"
_STANDARD_OPTIONS = frozenset({"url", "method", "baseURL", "headers", "params", "data", "timeout", "responseType"})
_OTHER_DEFAULT = re.compile(rb"defaults\.(method|allowAbsoluteUrls)\b")
_WITH_BODY = ("post", "put", "patch", "query", "postForm", "putForm", "patchForm")


class Interceptor(Fact, frozen=True):
    client: Identity | str
    function: Value


@library.attribute("globalThis", "axios")
def global_axios(call: Call) -> Value:
    """From a script tag, unless the project puts its own on `window`."""
    return join(call.run.assigned("globalThis", "axios", call.at.file) or [External(AXIOS)])


@library.function(INSTANCE)
@library.method(BOTH, "create")
def create(call: Call) -> Value:
    """`create` starts from its parent's base, but not from its method. `new Axios` starts from nothing."""
    client, config = call.make(INSTANCE), call.argument(0)
    client.fields[BASE] = option(call, config, "baseURL", NOTHING if call.path == INSTANCE else _inherited_base(call))
    client.fields["defaults.method"] = option(call, config, "method")
    client.fields[f"defaults.{_ALLOWS_ABSOLUTE}"] = option(
        call, config, _ALLOWS_ABSOLUTE, _default(call, _ALLOWS_ABSOLUTE)
    )
    return client


@library.function("axios-cache-interceptor.setupCache", "axios-case-converter", "axios-rate-limit")
@library.function("axios-cookiejar-support.wrapper")
def extended_instance(call: Call) -> Value:
    """These add a feature to an instance, and return it."""
    call.run.escape(*call.arguments[1:])
    return call.argument(0)


@library.method(AXIOS, "mergeConfig")
def merge_config(call: Call) -> Value:
    """The URL and the method are never taken from the first."""
    own = call.run.record({key: option(call, call.argument(1), key) for key in ("url", "method")})
    return call.run.merged(*call.arguments, own)


def _inherited_base(call: Call) -> Value:
    """A module's instance is evaluated alone, yet follows the statements above it that set the global base."""
    run, file, base = call.run, call.at.file, default_base(call)
    if run.mode is not Mode.VALUE or type(call.receiver) is Handle:
        return base
    above = takewhile(lambda header: header.key != call.at.unit, headers(run.project, file).values())
    for header in (one for one in above if one.kind == "statement" and "baseURL" in one.assigns):
        for fact in run.project.effects_of(Mention(file, header.key, True)).of(Assigned):
            base = fact.value if (fact.target, fact.name) == (_DEFAULTS, "baseURL") else base
    return base


@library.method([f"{kind}.interceptors.request" for kind in BOTH], "use")
def intercept(call: Call) -> Value:
    client, function = call.receiver, call.argument(0)
    if type(client) is Handle and call.run.owns(client):
        call.run.store(client, INTERCEPTORS, call.run.seq([*items(client.fields.get(INTERCEPTORS)), function]))
    else:
        call.run.emit(Interceptor(_identity(call), function))
    return RUNTIME


@library.attribute([f"{kind}.defaults" for kind in BOTH], "baseURL")
def default_base(call: Call) -> Value:
    client = call.receiver
    if type(client) is Handle and client.identity is None and BASE not in client.fields:
        return Unknown("the base URL of an axios instance known only by its type", Origin.RECEIVER)
    base = _default(call, "baseURL")
    return client.fields.get(BASE, NOTHING) if type(client) is Handle and is_nothing(base) else base


def _default(call: Call, name: str) -> Value:
    """What is assigned to a member of `defaults`, here or anywhere else."""
    run, client = call.run, call.receiver
    target, path = (client.identity, f"defaults.{name}") if type(client) is Handle else (_DEFAULTS, name)
    assigned = []
    if target and name in _assigned_defaults(run.project):
        assigned += run.assigned(target, path, call.at.file)
        facts = _merged_defaults(run.project) if run.mode is Mode.REQUESTS else ()
        assigned += [fact.value for fact in facts if (fact.target, fact.name) == (target, path)]
    return join(assigned or [call.handle.fields.get(path, NOTHING)])


@query
def _assigned_defaults(project: Project) -> frozenset[str]:
    """Those worth a search: many units assign to some other `method`."""
    texts = (project.files.text(file) or b"" for file in real_files(project, "typescript", "defaults"))
    return frozenset({"baseURL", *(name.decode() for text in texts for name in _OTHER_DEFAULT.findall(text))})


@query
def _merged_defaults(project: Project) -> tuple[Assigned, ...]:
    """`Object.assign(client.defaults, …)` has no assignment for the search to find."""
    files = set.intersection(
        *(set(real_files(project, "typescript", word)) for word in ("defaults", "assign", "baseURL"))
    )
    units = (unit for file in sorted(files) for unit in mentions(project, file, "defaults"))
    return tuple(fact for unit in units for fact in project.effects_of(unit).of(Assigned))


@library.function(AXIOS)
@library.method(INSTANCE, CALLED)
@library.method(BOTH, "request")
def request(call: Call) -> Value:
    first = call.argument(0)
    if len(call.arguments) > 1 or any(type(one) is Text for one in options(first)):
        return _issue(call, None, first, last_argument(call, 1))
    return _issue(call, None, option(call, first, "url", EMPTY), first)


@library.method(BOTH, "get", "delete", "head", "options", *_WITH_BODY)
def verb(call: Call) -> Value:
    config = call.argument(2 if call.name in _WITH_BODY else 1)
    return _issue(
        call, call.name.removesuffix("Form"), call.argument(0) if call.arguments else call.rest or EMPTY, config
    )


@library.method(BOTH, "getUri")
def get_uri(call: Call) -> Value:
    config = call.argument(0)
    return urls.appended(_base(call, config), option(call, config, "url", EMPTY))


def _base(call: Call, config: Value) -> Value:
    return base_option(call, config, "baseURL", default_base(call))


def _issue(call: Call, method: str | None, url: Value, config: Value) -> Value:
    run = call.run
    if run.mode is not Mode.REQUESTS or not run.is_recording:
        return RESPONSE
    usual = join(present(_default(call, "method")) or [text("get")])
    settings = {
        # Interceptors see the method in lower case.
        "method": text(method) if method else transformed(option(call, config, "method", usual), str.lower),
        "url": run.textual(url),
        "baseURL": _base(call, config),
    }
    for function in _interceptors(call):
        with run.silently():
            draft = run.record({**_own_options(call, function, config), **settings}, RUNTIME)
            changed = [one for one in options(run.call(function, (draft,))) if type(one) is Record] or [draft]
        settings = {name: join([one.fields.get(name, old) for one in changed]) for name, old in settings.items()}
    if option(call, config, _ALLOWS_ABSOLUTE, _default(call, _ALLOWS_ABSOLUTE)) == FALSE and present(
        settings["baseURL"]
    ):
        settings["url"] = transformed(settings["url"], lambda flat: flat and "./" + flat.lstrip("/"))
    if not is_nothing(url):
        send(call, settings["method"], urls.appended(settings["baseURL"], settings["url"]), shows_query=True)
    return RESPONSE


def _own_options(call: Call, interceptor: Function, config: Value) -> dict[str, Value]:
    """The options of the project's own invention that an interceptor reads, which may choose its base.

    One that the call lacks is absent, unless it may be among the options of an instance or another interceptor's.
    """
    run, node = call.run, call.run.node_of(interceptor)
    parameter = ir.dotted(node.params[0].target) if node.params else None
    read = {one.name for one in ir.walk(node) if type(one) is ir.Member and ir.dotted(one.obj) == parameter}
    found = {name: option(call, config, name) for name in sorted(read - _STANDARD_OPTIONS)}
    return {
        name: value
        for name, value in found.items()
        if not is_nothing(value) or not _may_be_preset(run.project, name, interceptor.at.file)
    }


@query
def _may_be_preset(project: Project, name: str, file: str) -> bool:
    """By the text of the interceptor's file, which mostly makes the instance too."""
    written = re.compile(rb"\b%b(?:: | ?=[^=]|,\n)" % re.escape(name.encode()))
    return bool(written.search(project.files.text(file) or b""))


def _identity(call: Call) -> Identity | str:
    return call.receiver.identity or INSTANCE if type(call.receiver) is Handle else AXIOS


def _interceptors(call: Call) -> list[Function]:
    """Last added, first run. Most only add a header, and are left out."""
    run, client = call.run, _identity(call)
    found = items(call.handle.fields.get(INTERCEPTORS))
    found += [fact.function for fact in run.effects(Interceptor, "interceptors") if fact.client == client]
    functions = {one.at: one for one in reversed(found) if type(one) is Function}
    names = ("url", "baseURL", "method")
    return [
        one for one in functions.values() if may_redirect(call, one, *names) and may_set(run.project, one.at, *names)
    ]
