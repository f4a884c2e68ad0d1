"""Cypress: `cy.request`. The `baseUrl` of its configuration is not read."""

from __future__ import annotations

from http import HTTPMethod

from seamline.domain.values import RUNTIME, Record, Unknown, Value, is_path_text, literal, options, text
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import Library

library = Library("typescript")
_BASE = Unknown("Cypress's `baseUrl`")


@library.function("globalThis.cy.request")
def request(call: Call) -> Value:
    """It takes options; a URL and a body; or a method, a URL and a body."""
    for first in options(call.argument(0)):
        if type(first) is Record:
            method, url = option(call, first, "method", text("GET")), option(call, first, "url")
        elif _is_method(call, first):
            method, url = first, call.argument(1)
        else:
            method, url = Unknown("the method") if type(first) is Unknown else text("GET"), first
        send(call, method, urls.appended(_BASE, url))
    return RUNTIME


def _is_method(call: Call, first: Value) -> bool:
    if len(call.arguments) != 2:
        return len(call.arguments) > 2
    name = literal(first)
    return name.upper() in HTTPMethod.__members__ if name else any(map(is_path_text, options(call.argument(1))))
