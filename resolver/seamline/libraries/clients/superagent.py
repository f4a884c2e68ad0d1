"""superagent, where the method and URL are given together."""

from __future__ import annotations

from seamline.domain.texts import Flat, concat
from seamline.domain.values import External, Function, Handle, Text, Value, join, present
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import Library

library = Library("typescript", client_words=("superagent",))
SUPERAGENT, AGENT, PREFIX = "superagent", "superagent.Agent", "superagent-prefix"
library.alias(SUPERAGENT, "superagent.default")


@library.function("superagent.agent")
def agent(call: Call) -> Value:
    return call.make(AGENT)


@library.function(PREFIX)
def prefix(call: Call) -> Value:
    return call.make(PREFIX, prefix=call.argument(0))


@library.method(AGENT, "use", "set", "auth", "query", "type", "accept", "timeout", "retry", "withCredentials", "on")
def configure(call: Call) -> Value:
    if type(plugin := call.argument(0)) is Handle and plugin.kind == PREFIX:
        call.run.set_member(call.handle, "<prefix>", plugin.fields["prefix"])
    return call.receiver


@library.function("superagent-promise")
def same_client(call: Call) -> Value:
    return External(SUPERAGENT)


@library.function(SUPERAGENT)
def request(call: Call) -> Value:
    has_method = len(call.arguments) > 1 and type(call.argument(1)) is not Function
    send(call, call.argument(0) if has_method else "GET", call.argument(int(has_method)))
    call.run.escape(*call.arguments)
    return RESPONSE


@library.method((SUPERAGENT, AGENT), "get", "post", "put", "patch", "delete", "del", "head", "options")
def verb(call: Call) -> Value:
    base = call.handle.fields.get("<prefix>")
    urls = [
        concat((base, url)) if base and type(url) is Text and Flat(url).string.startswith("/") else url
        for url in present(call.argument(0))
    ]
    send(call, "DELETE" if call.name == "del" else call.name, join(urls))
    call.run.escape(*call.arguments)
    return RESPONSE
