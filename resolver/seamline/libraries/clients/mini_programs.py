"""The global clients of uni-app and of WeChat's mini programs, which take the same options."""

from seamline.domain.facts import WEBSOCKET
from seamline.domain.values import Value, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import Library

_FIXED_METHODS = {"uploadFile": "POST", "downloadFile": "GET", "connectSocket": WEBSOCKET}

library = Library("typescript", client_words=("uni", "wx"))


@library.method(("globalThis.uni", "globalThis.wx"), "request", *_FIXED_METHODS)
def request(call: Call) -> Value:
    given = call.argument(0)
    method = _FIXED_METHODS.get(call.name) or option(call, given, "method", text("GET"))
    send(call, method, option(call, given, "url"))
    call.run.escape(given)
    return RESPONSE
