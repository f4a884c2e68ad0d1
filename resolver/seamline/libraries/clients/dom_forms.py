"""A form that a script makes and submits, as for a download or for signing out."""

from __future__ import annotations

from seamline.domain.values import NOTHING, Value, literal, text
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import Library

library = Library("typescript")
_FORM = "globalThis.<made form>"


@library.function("globalThis.document.createElement")
def create_element(call: Call) -> Value | None:
    return call.make(_FORM, method=text("GET")) if literal(call.argument(0)) == "form" else None


@library.method(_FORM, "setAttribute")
def set_attribute(call: Call) -> Value:
    if name := literal(call.argument(0)):
        call.run.set_member(call.handle, name, call.argument(1))
    return NOTHING


@library.method(_FORM, "submit", "requestSubmit")
def submit(call: Call) -> Value:
    if action := call.handle.fields.get("action"):
        send(call, call.handle.fields["method"], action)
    return NOTHING
