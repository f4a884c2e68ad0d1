"""Small libraries that put URLs together: url-join, ufo, query-string and qs."""

from __future__ import annotations

from functools import reduce

from seamline.domain.texts import Flat, concat, transformed
from seamline.domain.values import RUNTIME, Seq, Text, Value, is_nothing, literal, text
from seamline.libraries.clients.ofetch import with_base
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import Library

library = Library("typescript", harmless=("qs", "query-string", "querystring", "ufo"))
library.alias("url-join", "url-join.default", "proper-url-join", "ufo.joinURL")
library.alias("url-join", "@angular/common.Location.joinWithSlash")
library.alias("query-string", "query-string.default")
_QUERY = concat([text("?"), RUNTIME])


@library.function("url-join")
def url_join(call: Call) -> Value | None:
    first = call.argument(0)
    given = first.every if type(first) is Seq else [*call.arguments, *([call.rest] if call.rest else [])]
    parts = [call.run.textual(one) for one in given if not is_nothing(one) and literal(one) != ""]
    return reduce(_joined, parts) if parts else None


def _joined(head: Value, tail: Value) -> Value:
    """One slash between them, but none is added before a query."""
    if type(tail) is Text and Flat(tail).string.startswith("?"):
        return concat([head, tail])
    bare = transformed(concat([head]), lambda flat: flat.rstrip("/"))
    return concat([bare, transformed(concat([tail]), lambda flat: flat if flat[:1] == "?" else "/" + flat.lstrip("/"))])


@library.function("ufo.withBase")
def based(call: Call) -> Value:
    return with_base(call.argument(1), call.argument(0))


@library.function("query-string.stringifyUrl", "ufo.withQuery")
def with_query(call: Call) -> Value:
    url = call.argument(0) if call.name == "withQuery" else option(call, call.argument(0), "url")
    return concat([call.run.textual(url), _QUERY])


@library.method("ufo", "withTrailingSlash", "withoutTrailingSlash", "withLeadingSlash", "withoutLeadingSlash")
def slashes(call: Call) -> Value:
    slash = "" if call.name.startswith("without") else "/"
    if "Leading" in call.name:
        return transformed(call.argument(0), lambda flat: slash + flat.removeprefix("/"))
    return transformed(call.argument(0), lambda flat: flat.removesuffix("/") + slash or "/")


@library.function("qs.stringify")
def stringify(call: Call) -> Value:
    return _QUERY if call.run.decide(option(call, call.argument(1), "addQueryPrefix"))[0] else RUNTIME
