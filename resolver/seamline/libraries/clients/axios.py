"""axios: instances, defaults, config objects and request interceptors."""

from __future__ import annotations

from itertools import takewhile

from seamline.domain.facts import Assigned, Fact
from seamline.domain.frames import Mode
from seamline.domain.texts import EMPTY, transformed
from seamline.domain.values import (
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
from seamline.rules.clients import option, send
from seamline.rules.library import CALLED, Library
from seamline.semantics.program import headers
from seamline.semantics.users import Mention

library = Library("typescript", client_words=("axios",))
AXIOS, INSTANCE = "axios", "axios.AxiosInstance"
library.alias(AXIOS, "axios.default", "redaxios")
library.alias(INSTANCE, "axios.Axios", "axios.AxiosStatic")
library.alias(f"{AXIOS}.defaults", "globalThis.axios.defaults")
BOTH = (AXIOS, INSTANCE)
BASE, INTERCEPTORS = "<base>", "<interceptors>"
_DEFAULTS = f"{AXIOS}.defaults"
_WITH_BODY = ("post", "put", "patch", "postForm", "putForm", "patchForm")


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
    client.fields["defaults.method"] = call.run.merged(config).fields.get("method", NOTHING)
    return client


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
    client = call.receiver if type(call.receiver) is Handle else None
    if client is None:
        return join(call.run.assigned(_DEFAULTS, "baseURL", call.at.file))
    if client.identity is None and BASE not in client.fields:
        return Unknown("the base URL of an axios instance known only by its type", Origin.RECEIVER)
    later = call.run.assigned(client.identity, "defaults.baseURL", call.at.file) if client.identity else []
    return join(later) if later else client.fields.get("defaults.baseURL") or client.fields.get(BASE, NOTHING)


@library.function(AXIOS)
@library.method(INSTANCE, CALLED)
@library.method(BOTH, "request")
def request(call: Call) -> Value:
    first = call.argument(0)
    if len(call.arguments) > 1 or any(type(one) is Text for one in options(first)):
        return _issue(call, None, first, call.argument(1) if len(call.arguments) > 1 else call.rest or NOTHING)
    return _issue(call, None, option(call, first, "url"), first)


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
    """A config that is merely passed along is taken to leave the base alone."""
    given = [one for one in present(option(call, config, "baseURL")) if type(one) is not Unknown]
    return join(given) if given else default_base(call)


def _issue(call: Call, method: str | None, url: Value, config: Value) -> Value:
    run = call.run
    if run.mode is not Mode.REQUESTS or not run.is_recording:
        return RESPONSE
    usual = join(present(call.handle.fields.get("defaults.method")) or [text("get")])
    settings = {
        # Interceptors see the method in lower case.
        "method": text(method) if method else transformed(option(call, config, "method", usual), str.lower),
        "url": run.textual(url),
        "baseURL": _base(call, config),
    }
    for function in _interceptors(call):
        with run.silently():
            draft = run.record(dict(settings), RUNTIME)
            changed = [one for one in options(run.call(function, (draft,))) if type(one) is Record] or [draft]
        settings = {name: join([one.fields.get(name, old) for one in changed]) for name, old in settings.items()}
    if not is_nothing(url):
        send(call, settings["method"], urls.appended(settings["baseURL"], settings["url"]))
    return RESPONSE


def _identity(call: Call) -> Identity | str:
    return call.receiver.identity or INSTANCE if type(call.receiver) is Handle else AXIOS


def _interceptors(call: Call) -> list[Function]:
    """Last added, first run. Those that never name the URL cannot change where a request goes."""
    run, client = call.run, _identity(call)
    found = items(call.handle.fields.get(INTERCEPTORS))
    found += [fact.function for fact in run.effects(Interceptor, "interceptors") if fact.client == client]
    functions = {one.at: one for one in reversed(found) if type(one) is Function}
    return [one for one in functions.values() if run.mentions(one, "url", "baseURL")]
