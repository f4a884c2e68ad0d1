"""The URL objects of httpx and of yarl, which aiohttp uses."""

from __future__ import annotations

import re

from seamline.domain.texts import concat, transformed
from seamline.domain.values import RUNTIME, Handle, Record, Seq, Value, is_nothing, join, literal, text
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.library import OPERATOR, Library

library = Library("python")
HTTPX, YARL = "httpx.URL", "yarl.URL"
BOTH = (HTTPX, YARL)
_TEXT = "<text>"
_PARTS = {"scheme": "protocol", "host": "hostname", "port": "port", "path": "pathname"}


def _url(call: Call, address: Value) -> Handle:
    return call.make(HTTPX if call.path.startswith(HTTPX) else YARL, **{_TEXT: address})


def _with_keywords(call: Call, address: Value) -> Value:
    for keyword, part in _PARTS.items():
        if not is_nothing(value := call.keyword(keyword)):
            address = urls.with_part(address, part, call.run.textual(value))
    return _url(call, address)


@library.function(*BOTH, f"{YARL}.build")
def make(call: Call) -> Value:
    given = call.argument(0, "url")
    return _with_keywords(call, text("http://") if is_nothing(given) else call.run.textual(given))


@library.method(BOTH, "toString", "human_repr", "__str__")
def as_text(call: Call) -> Value:
    return call.handle.fields.get(_TEXT, RUNTIME)


@library.attribute(BOTH, "path")
def path(call: Call) -> Value:
    return join([flat.restore(parts["pathname"]) for flat, parts in urls.parts_of(as_text(call))])


@library.method(HTTPX, "copy_with")
def copy_with(call: Call) -> Value:
    return _with_keywords(call, as_text(call))


@library.method(YARL, *(f"with_{name}" for name in _PARTS))
def with_part(call: Call) -> Value:
    return _url(call, urls.with_part(as_text(call), _PARTS[call.name.removeprefix("with_")], call.argument(0)))


@library.method(HTTPX, "copy_add_param", "copy_set_param", "copy_remove_param", "copy_merge_params")
@library.method(YARL, "with_query", "update_query", "extend_query", "without_query_params", "with_fragment")
def with_query(call: Call) -> Value:
    return call.receiver


@library.method(BOTH, "join")
def resolve(call: Call) -> Value:
    return _url(call, urls.resolved(as_text(call), call.run.textual(call.argument(0))))


@library.method(YARL, "joinpath", OPERATOR)
def append_segments(call: Call) -> Value | None:
    """Of the operators, `/` takes a segment and `%` a query."""
    if call.name == OPERATOR and any(type(argument) in (Record, Seq, Handle) for argument in call.arguments):
        return call.receiver if type(call.argument(0)) is not Handle else None
    address = as_text(call)
    for segment in call.arguments:
        folder = transformed(concat([address]), lambda flat: flat.rstrip("/"))
        address = concat([folder, text("/"), call.run.textual(segment)])
    return _url(call, address) if call.arguments else None


@library.function("urllib.parse.urlparse", "urllib.parse.urlsplit")
def split_url(call: Call) -> Value | None:
    """Only for a bare path, as a server's handler has."""
    given = call.argument(0, "url")
    is_path = re.fullmatch(r"/[\w-][\w/.-]*", literal(given) or "")
    return call.make("urllib.parse.ParseResult", path=given) if is_path else None
