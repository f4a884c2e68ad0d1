"""Eden Treaty, Elysia's client: each member is a segment of the path, and a verb sends the request."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.domain.facts import WEBSOCKET
from seamline.domain.texts import concat, is_hole, transformed
from seamline.domain.values import RUNTIME, Handle, Value, text
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.context import Project
from seamline.rules.holders import users_of_made
from seamline.rules.library import CALLED, Library

_CLIENT, _URL = "@elysiajs/eden.<path>", "<url>"
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "subscribe")

library = Library("typescript")


@library.function("@elysiajs/eden.treaty")
def create(call: Call) -> Value:
    """It takes a host with no scheme, or the application itself."""

    def origin(url: str) -> str:
        return (url if not url or "://" in url or is_hole(url[0]) or url[0] == "/" else f"http://{url}").rstrip("/")

    given = call.argument(0)
    base = text("") if routers.routers_in(call.run, given) else concat([call.run.textual(given)])
    return call.make(_CLIENT, **{_URL: transformed(base, origin)})


def _below(call: Call, segment: Value) -> Handle:
    return Handle(_CLIENT, {_URL: concat([call.handle.fields.get(_URL, RUNTIME), text("/"), segment])}, None, None)


@library.attribute(_CLIENT, "*")
def member(call: Call) -> Value:
    return call.receiver if call.name == "index" else _below(call, text(call.name, call.at))


@library.method(_CLIENT, "[]")
def indexed(call: Call) -> Value:
    return _below(call, call.run.textual(call.argument(0)))


@library.method(_CLIENT, CALLED)
def parameter(call: Call) -> Value:
    """`({ id })` fills a parameter."""
    return _below(call, call.run.textual(next(iter(call.run.merged(call.argument(0)).fields.values()), RUNTIME)))


@library.method(_CLIENT, *_VERBS)
def request(call: Call) -> Value:
    url = transformed(call.handle.fields.get(_URL, RUNTIME), lambda written: written or "/")
    send(call, WEBSOCKET if call.name == "subscribe" else call.name, url)
    return RUNTIME


@library.senders
def users_of_clients(project: Project) -> Iterator[Anchor]:
    return users_of_made(project, "treaty", _CLIENT)
