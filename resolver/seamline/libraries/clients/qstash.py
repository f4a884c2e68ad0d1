"""QStash, which is handed a message and later delivers it to a URL, mostly one of the application's own."""

from seamline.domain.values import Value, items, present, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import Library

_CLIENT = "@upstash/qstash.Client"
_SENDERS = tuple(verb + ending for verb in ("publish", "enqueue", "batch") for ending in ("", "JSON"))

library = Library("typescript", client_words=("qstash", "publishJSON", "enqueueJSON", "batchJSON"))


@library.function(_CLIENT)
@library.method(_CLIENT, "queue")
def client(call: Call) -> Value:
    return call.make(_CLIENT)


@library.method(_CLIENT, *_SENDERS)
def publish(call: Call) -> Value:
    """A message for a group of URLs, or for one of QStash's own integrations, names no URL."""
    for message in items(call.argument(0)):
        if present(url := option(call, message, "url")):
            send(call, option(call, message, "method", text("POST")), url, direct=True)
    return RESPONSE
