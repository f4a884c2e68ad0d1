"""Apollo's `RESTDataSource`: a base class through which a GraphQL server calls a REST API."""

from __future__ import annotations

from seamline.domain.values import Value, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import last_argument, option, send
from seamline.rules.library import Library

library = Library("typescript")
DATA_SOURCE = "@apollo/datasource-rest.RESTDataSource"


@library.method(DATA_SOURCE, "get", "head", "post", "put", "patch", "delete", "fetch")
def request(call: Call) -> Value:
    """A subclass may override `resolveURL`."""
    run, given = call.run, last_argument(call, 1)
    url = run.call(run.member(call.this, "resolveURL"), (call.argument(0), given))
    method = option(call, given, "method", text("GET")) if call.name == "fetch" else call.name
    send(call, method, url, direct=True)
    return RESPONSE


@library.method(DATA_SOURCE, "resolveURL")
def resolve_url(call: Call) -> Value:
    run = call.run
    return urls.resolved(run.textual(run.member(call.this, "baseURL")), run.textual(call.argument(0)))
