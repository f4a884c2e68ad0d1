"""sails.io.js, whose socket carries requests to the ordinary routes of a Sails server."""

from seamline.domain.values import RUNTIME, Value, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import Library

_CLIENT, _SOCKET = "sails.io.js.<client>", "sails.io.js.<socket>"

library = Library("typescript")


@library.function("sails.io.js")
def client(call: Call) -> Value:
    return call.make(_CLIENT)


@library.attribute(_CLIENT, "socket")
@library.function(f"{_CLIENT}.sails.connect")
def connect(call: Call) -> Value:
    return call.make(_SOCKET)


@library.method(_SOCKET, "get", "post", "put", "patch", "delete", "request")
def request(call: Call) -> Value:
    given = call.argument(0)
    if call.name == "request":
        send(call, option(call, given, "method", text("GET")), option(call, given, "url", RUNTIME), direct=True)
    else:
        send(call, call.name.upper(), given, direct=True)
    call.run.escape(*call.arguments)
    return RESPONSE
