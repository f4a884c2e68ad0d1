"""The browser's other ways to a server: `XMLHttpRequest`, `EventSource` and `WebSocket`."""

from __future__ import annotations

from seamline.domain.facts import WEBSOCKET
from seamline.domain.values import RUNTIME, Function, Value, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import Library

library = Library("typescript", client_words=("XMLHttpRequest", "EventSource", "fetchEventSource", "WebSocket"))
XHR, EVENT_SOURCE, SOCKET = "globalThis.XMLHttpRequest", "globalThis.EventSource", "globalThis.WebSocket"
library.alias(EVENT_SOURCE, "eventsource", "eventsource.EventSource", "reconnecting-eventsource")
library.alias(EVENT_SOURCE, "event-source-polyfill.EventSourcePolyfill")
library.alias(SOCKET, "ws.WebSocket", "isomorphic-ws", "reconnecting-websocket", "partysocket.WebSocket")
library.alias(SOCKET, "react-use-websocket", "@vueuse/core.useWebSocket", "ahooks.useWebSocket")


@library.function(XHR)
def make_request(call: Call) -> Value:
    return call.make(XHR)


@library.method(XHR, "open")
def open_request(call: Call) -> Value:
    send(call, call.argument(0), call.argument(1))
    return RUNTIME


@library.function(EVENT_SOURCE, SOCKET, "ws")
def connect(call: Call) -> Value:
    url = call.argument(0)
    send(call, "GET" if call.path == EVENT_SOURCE else WEBSOCKET, call.run.call(url) if type(url) is Function else url)
    call.run.escape(*call.arguments)
    return RESPONSE


@library.function("@microsoft/fetch-event-source.fetchEventSource")
def fetch_event_source(call: Call) -> Value:
    send(call, option(call, call.argument(1), "method", text("GET")), call.argument(0))
    call.run.escape(call.argument(1))
    return RESPONSE
