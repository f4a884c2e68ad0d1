"""Small libraries that put URLs together: url-join, ufo, query-string, qs, and those that fill a pattern."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import reduce

from seamline.domain.texts import Flat, concat, map_texts, transformed
from seamline.domain.values import RUNTIME, External, Record, Seq, Text, Value, is_nothing, join, literal, options, text
from seamline.libraries.clients.fetch import URL
from seamline.libraries.clients.ofetch import with_base
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import Library

library = Library("typescript", harmless=("qs", "query-string", "querystring", "ufo"))
library.alias("url-join", "url-join.default", "proper-url-join", "ufo.joinURL")
library.alias("url-join", "@angular/common.Location.joinWithSlash")
library.alias("query-string", "query-string.default")
_FORMAT_FIELD, _PATH_PARAMETER = re.compile("%[sdi]"), re.compile(r"(?<=/):(\w+)\??")
_NAMED_FIELD, _EXPRESSION = re.compile(r":([A-Za-z_]\w*)"), re.compile(r"\{([+#./;?&]?)([^{}]+)\}")
_QUERY = concat([text("?"), RUNTIME])
_URI_TEMPLATE = "url-template.Template"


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


@library.function("url.resolve")
def resolved_url(call: Call) -> Value:
    return urls.resolved(call.run.textual(call.argument(0)), call.run.textual(call.argument(1)))


@library.function("url.parse")
def parsed_url(call: Call) -> Value:
    return call.make(URL, href=call.run.textual(call.argument(0)))


@library.function("url.format")
def formatted_url(call: Call) -> Value | None:
    """Only a path with its query, or a `URL`."""
    given = call.argument(0)
    if type(given) is not Record:
        return call.run.textual(given)
    is_path = "pathname" in given.fields and not given.rest and given.fields.keys() <= {"pathname", "query", "search"}
    return concat([call.run.textual(given.fields["pathname"]), _QUERY]) if is_path else None


@library.function("util.format", "sprintf-js.sprintf")
def formatted(call: Call) -> Value:
    given = iter(call.arguments[1:])
    return _filled(call, call.argument(0), _FORMAT_FIELD, lambda _: next(given, RUNTIME))


@library.function("react-router.generatePath", "react-router-dom.generatePath")
def generated_path(call: Call) -> Value:
    return _filled(call, call.argument(0), _PATH_PARAMETER, lambda one: option(call, call.argument(1), one[1], RUNTIME))


@library.function("path-to-regexp.compile")
def compiled_path(call: Call) -> Value:
    return call.make("<bound>", held=call.run.seq([External("react-router.generatePath"), call.argument(0)]))


@library.function("urlcat")
def urlcat(call: Call) -> Value | None:
    """The base may be left out. The parameters that the path does not take go into the query."""
    has_base = len(call.arguments) > 2 or all(type(one) is Text for one in options(call.argument(1)))
    if not has_base and type(call.argument(1)) is not Record:
        return None
    template, given = call.argument(has_base), call.argument(has_base + 1)
    path = _filled(call, template, _NAMED_FIELD, lambda one: option(call, given, one[1], RUNTIME))
    url = urls.appended(call.run.textual(call.argument(0)), path) if has_base else path
    return url if is_nothing(given) else concat([url, _QUERY])


@library.function("url-template.parseTemplate")
def uri_template(call: Call) -> Value:
    return call.make(_URI_TEMPLATE, template=call.argument(0))


@library.method(_URI_TEMPLATE, "expand")
def expanded(call: Call) -> Value:
    """RFC 6570. An expression with several variables or a modifier is unknown, unless it makes the query."""

    def value_of(expression: re.Match[str]) -> Value:
        operator, name = expression.groups()
        if operator in ("?", "&", "#"):
            return _QUERY
        if operator == ";" or not name.isidentifier():
            return RUNTIME
        given = options(option(call, call.argument(0), name))
        return join(text("") if is_nothing(one) else concat([text(operator.strip("+")), one]) for one in given)

    return _filled(call, call.handle.fields.get("template", RUNTIME), _EXPRESSION, value_of)


def _filled(call: Call, template: Value, field: re.Pattern[str], value_of: Callable[[re.Match[str]], Value]) -> Value:
    def fill(one: Text) -> Value:
        flat = Flat(one)
        return flat.restore(field.sub(lambda match: flat.add(call.run.textual(value_of(match))), flat.string))

    return map_texts(template, fill)
