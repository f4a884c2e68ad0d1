"""superagent: requests, agents, and the plugins that change a URL."""

from __future__ import annotations

from seamline.domain.facts import Request
from seamline.domain.frames import Mode
from seamline.domain.texts import Flat, concat
from seamline.domain.values import External, Function, Handle, Text, Value, items, join, present, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.state import quietly
from seamline.rules.call import Call
from seamline.rules.clients import may_redirect, send
from seamline.rules.library import Library

library = Library("typescript", client_words=("superagent",))
SUPERAGENT, AGENT, REQUEST, PREFIX = "superagent", "superagent.Agent", "superagent.Request", "superagent-prefix"
library.alias(SUPERAGENT, "superagent.default")
_PLUGINS = "<plugins>"
_SETTERS = (
    *("set", "unset", "auth", "query", "sortQuery", "type", "accept", "timeout", "retry", "redirects", "ok", "on"),
    *("once", "withCredentials", "buffer", "serialize", "parse", "responseType", "send", "field", "attach"),
    *("ca", "key", "pfx", "cert", "disableTLSCerts"),
)


@library.function("superagent.agent")
def agent(call: Call) -> Value:
    return call.make(AGENT)


@library.function(PREFIX)
def prefix(call: Call) -> Value:
    return call.make(PREFIX, prefix=call.argument(0))


@library.method((AGENT, REQUEST), *_SETTERS)
def configure(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.receiver


@library.method(AGENT, "use")
def use_always(call: Call) -> Value:
    plugins = [*items(call.handle.fields.get(_PLUGINS)), call.argument(0)]
    call.run.set_member(call.handle, _PLUGINS, call.run.seq(plugins))
    return call.receiver


@library.function("superagent-promise")
def same_client(call: Call) -> Value:
    return External(SUPERAGENT)


@library.function(SUPERAGENT, REQUEST)
def request(call: Call) -> Value:
    has_method = len(call.arguments) > 1 and type(call.argument(1)) is not Function
    return _issue(call, call.argument(0) if has_method else text("GET"), call.argument(int(has_method)))


@library.method((SUPERAGENT, AGENT), "get", "post", "put", "patch", "delete", "del", "head", "options")
def verb(call: Call) -> Value:
    return _issue(call, text("DELETE" if call.name == "del" else call.name), call.argument(0))


def _issue(call: Call, method: Value, url: Value) -> Value:
    call.run.escape(*call.arguments)
    if call.run.mode is not Mode.REQUESTS:
        return RESPONSE
    pending = call.make(REQUEST, method=method, url=url)
    for plugin in items(call.handle.fields.get(_PLUGINS)):
        _apply(call, plugin, pending)
    return _record(call, pending)


@library.method(REQUEST, "use")
def use_once(call: Call) -> Value:
    """The request leaves only when it is awaited, so the one already recorded is replaced."""
    run, pending = call.run, call.handle
    before = dict(pending.fields)
    if pending.state and run.owns(pending):
        _apply(call, call.argument(0), pending)
    if pending.fields != before:
        run.revise(lambda fact: None if fact is pending.state else fact)
        with run.called_through(pending.state.stack):
            _record(call, pending)
    return pending


def _apply(call: Call, plugin: Value, pending: Handle) -> None:
    if type(plugin) is Handle and plugin.kind == PREFIX:
        addresses = [
            concat((plugin.fields["prefix"], url)) if type(url) is Text and Flat(url).string.startswith("/") else url
            for url in present(pending.fields["url"])
        ]
        call.run.store(pending, "url", join(addresses))
    elif may_redirect(call, plugin, "url", "method"):
        quietly(call.run, plugin, pending)


def _record(call: Call, pending: Handle) -> Handle:
    before = len(call.run.recorded)
    send(call, pending.fields["method"], pending.fields["url"])
    pending.state = next((fact for fact in call.run.recorded[before:] if type(fact) is Request), None)
    return pending


@library.attribute(REQUEST, "*")
def response_member(call: Call) -> Value:
    """An awaited request is its response."""
    return RESPONSE
