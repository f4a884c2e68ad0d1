"""htmx's API for scripts. Its attributes are read with the templates."""

from __future__ import annotations

from seamline.domain.values import RUNTIME, Value
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import Library

library = Library("typescript", client_words=("htmx",))
library.alias("globalThis.htmx", "htmx.org", "htmx.org.default")


@library.function("globalThis.htmx.ajax")
def ajax(call: Call) -> Value:
    send(call, call.argument(0), call.argument(1))
    return RUNTIME
