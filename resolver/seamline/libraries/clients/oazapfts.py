"""The runtime of the clients that oazapfts generates."""

from __future__ import annotations

from seamline.domain.texts import EMPTY, concat
from seamline.domain.values import RUNTIME, Value, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import base_option, last_argument, option, send
from seamline.rules.library import Library

library = Library("typescript")
_PACKAGE, _CLIENT = "@oazapfts/runtime", "@oazapfts/runtime.<client>"
library.alias(_PACKAGE, "oazapfts/lib/runtime")
library.alias(f"{_PACKAGE}/query", "oazapfts/lib/runtime/query")


@library.function(f"{_PACKAGE}.runtime")
def runtime(call: Call) -> Value:
    return call.make(_CLIENT, **{"<defaults>": call.argument(0)})


@library.method(_CLIENT, "fetchJson", "fetchText", "fetchBlob")
def request(call: Call) -> Value:
    """Generated functions spread their caller's options first, and name every method but GET after them."""
    given = last_argument(call, 1)
    base = base_option(call, given, "baseUrl", option(call, call.handle.fields["<defaults>"], "baseUrl", EMPTY))
    method = call.run.merged(given).fields.get("method") or text("GET")
    send(call, method, urls.appended(base, call.run.textual(call.argument(0))))
    return RESPONSE


@library.method(_CLIENT, "ok", "json", "form", "multipart")
def passed_on(call: Call) -> Value:
    return call.argument(0)


@library.function(f"{_PACKAGE}/query.query")
def query_string(call: Call) -> Value:
    return concat([text("?"), RUNTIME])
