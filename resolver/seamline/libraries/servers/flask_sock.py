"""Flask-Sock: WebSocket routes on an application or a blueprint."""

from seamline.domain.values import NOTHING, TRUE, Value, present
from seamline.libraries.servers import flask
from seamline.rules.call import Call
from seamline.rules.library import Library

_SOCK = "flask_sock.Sock"

library = Library("python", server_words=("Sock",), routers=(_SOCK,))


@library.function(_SOCK)
def create(call: Call) -> Value:
    sock = flask.make_router(call, _SOCK, NOTHING)
    if present(app := call.argument(0, "app")):
        flask.attach(call, app, sock)
    return sock


@library.method(_SOCK, "init_app")
def init_app(call: Call) -> Value:
    flask.attach(call, call.argument(0, "app"), call.receiver)
    return NOTHING


@library.method(_SOCK, "route")
def route(call: Call) -> Value:
    blueprint = call.argument(1, "bp")
    router = blueprint if present(blueprint) else call.receiver
    return flask.decorator(call, router, [call.argument(0, "path")], {"websocket": TRUE})
