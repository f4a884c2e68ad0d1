"""The last resort: a call that is shaped like a request, on something that could not be followed.

A client often arrives through a plugin or a library that has no model. Such a call is a request only if a
route then serves it, and its edge has the weakest evidence class.
"""

from __future__ import annotations

import re

from seamline.domain.texts import Flat, as_text, concat, is_hole, transformed
from seamline.domain.values import (
    INERT,
    NOTHING,
    Cause,
    External,
    Function,
    Record,
    Text,
    Unknown,
    Value,
    is_path_text,
    join,
    literal,
    origin_of,
    present,
    text,
)
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import UNFOLLOWED, Library
from seamline.rules.packages import may_send
from seamline.syntax import ir

library = Library("typescript")
# Maps, caches and forms have the second kind too, so there the receiver's name or a promise must suggest a client.
_HTTP_ONLY, _COMMON = ("post", "patch", "GET", "POST", "PUT", "PATCH", "DELETE"), ("get", "put", "delete")
_NAMED_LIKE_CLIENT = re.compile(
    r"(api|(?<!query)client|http|axios|request|rest|backend|agent)s?$", re.IGNORECASE
).search
_EXPORTED_LIKE_CLIENT = re.compile(r"(^|[./-])(use-?)?(fetch|request|ajax|http|axios)$", re.IGNORECASE).search
_EXPORTED_LIKE_URL_MAKER = re.compile(r"(url|uri|withbase|basepath|\.prepend)$", re.IGNORECASE).search
_ON_PROMISES = ("then", "catch", "finally", "subscribe", "pipe", "toPromise")  # and on observables
_INHERITING = ("this", "super")  # what a class does not declare comes from a package's base, which may add a prefix
_ANSWERING = ("handler", "response", "reply", "status", "statusCode")  # of a route or a mock


@library.method("globalThis", "Headers", "FormData", "URLSearchParams")
@library.function("redis.createClient", "ioredis", "ioredis.Redis")
def store(call: Call) -> Value:
    """Known to send nothing, whatever the variable that holds it is called."""
    call.run.escape(*call.arguments)
    return call.make(call.path, INERT)


@library.function(UNFOLLOWED)
def unfollowed(call: Call) -> Value:
    _send_if_shaped_like_request(call)
    return _url_made(call) or NOTHING


def _library_path(callee: Value) -> str:
    return callee.library if type(callee) is Unknown else callee.path if type(callee) is External else ""


def _url_made(call: Call) -> Text | None:
    """A package's function that is named for making a URL, and is handed just a path, puts a base before it."""
    written, callee, path, *others = call.arguments
    if others or type(path) is not Text or not _EXPORTED_LIKE_URL_MAKER(_library_path(callee)):
        return None
    base = Unknown(f"what `{literal(written)}` adds", origin_of(callee), cause=Cause.UNKNOWN_CLIENT, at=call.at)
    is_rooted = is_path_text(path) and Flat(path).string.startswith("/")
    return as_text(concat([base, path])) if is_rooted else None


def _described(library_path: str, first: Value, others: list[Value]) -> tuple[Value, Value | None] | None:
    """The method and URL that a package's function is handed, if its own name or the options tell of a request."""
    given = next((one.fields for one in (first, *others[:1]) if type(one) is Record), {})
    method = given.get("method")
    has_verb = _is_verb(method) and given.keys().isdisjoint(_ANSWERING)
    if not has_verb and not _EXPORTED_LIKE_CLIENT(library_path):
        return None
    url = given.get("url") if type(first) is Record else first
    return method or Unknown("the method of a client with no model"), url


def _send_if_shaped_like_request(call: Call) -> None:
    written, callee, first, *others = call.arguments
    receiver, _, name = (literal(written) or "").rpartition(".")
    verb = name.removeprefix("$")
    library_path = _library_path(callee)
    is_own = not library_path and receiver not in _INHERITING
    reason = "that of a client that could not be followed"
    base = Unknown(reason, origin_of(callee), cause=Cause.UNKNOWN_CLIENT, at=call.at, library=library_path)
    if any(type(one) is Function for one in others):  # a router or a mock, given a handler
        return
    if type(first) is Record and "method" in first.fields and _NAMED_LIKE_CLIENT(name):
        method, url = first.fields["method"], first.fields.get("url")
    elif verb in _HTTP_ONLY or (verb in _COMMON and _NAMED_LIKE_CLIENT(receiver)):
        method, url = text(verb), first
    elif (may_send(library_path) and (described := _described(library_path, first, others))) or (
        is_own and (described := _promised(call, verb, first, others))
    ):
        method, url = described
    else:
        return
    if paths := [one for one in present(url) if is_path_text(one)]:
        send(call, method, concat([base, transformed(join(paths), _rooted)]))


def _rooted(path: str) -> str:
    """An unknown start, as in `${root}/books`, is part of the base."""
    return "/" + (path[1:] if is_hole(path[:1]) and path[1:2] == "/" else path).lstrip("/")


def _promised(call: Call, name: str, first: Value, others: list[Value]) -> tuple[Value, Value | None] | None:
    """The method and URL of a call on what is no package's, whatever its name, if it has both and gives a promise."""
    second = others[0] if others else NOTHING
    found: tuple[Value, Value | None] | None
    if name in _COMMON:
        found = text(name), first
    elif _is_verb(first) or _is_verb(second):
        found = (first, second) if _is_verb(first) else (second, first)
    else:
        found = _described("", first, others)
    if found is None or not any(map(is_path_text, present(found[1]))):
        return None
    return found if _gives_promise(call, may_be_returned=name not in _COMMON) else None


def _is_verb(value: Value | None) -> bool:
    return (literal(value) or "").upper() in _HTTP_ONLY


def _gives_promise(call: Call, *, may_be_returned: bool) -> bool:
    """A map or a cache answers at once, and its answer may be returned too."""
    match call.run.project.nodes_down_to(call.at)[-2:]:
        case [*_, ir.Call(awaited=True)]:
            return True
        case [ir.Member(name=chained), _]:
            return chained in _ON_PROMISES
        case [ir.Return(), _]:
            return may_be_returned
    return False
