"""Django's two path dialects, and how it chooses among routes."""

from __future__ import annotations

import re

from msgspec.structs import replace

from seamline.base.memo import recursive_query
from seamline.domain.facts import Fact, Matching, Path
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import NOTHING, Value, literal
from seamline.libraries.servers.regex_routes import regex_patterns, spans_slashes
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.rules.routers import paths, split_pattern
from seamline.rules.writers import units_mentioning

library = Library("python")
MATCHING = Matching("Django", "registration", "append", method_first=False)
ANYTHING = Path(RoutePattern.of(Parameter("path", None, True)), alias=True)
_PARAMETER = re.compile(r"<(?:([^>:]+):)?([^>]+)>")
_CONVERTERS = {
    "int": "[0-9]+",
    "slug": "[-a-zA-Z0-9_]+",
    "uuid": "[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}",
    "path": ".+",
}


class Converter(Fact, frozen=True):
    name: str
    regex: str


@library.function("django.urls.register_converter", "django.urls.converters.register_converter")
def register_converter(call: Call) -> Value:
    name, regex = literal(call.argument(1, "type_name")), call.run.member(call.argument(0, "converter"), "regex")
    if name and (source := literal(regex)):
        call.run.emit(Converter(name, source))
    return NOTHING


@library.function(*(f"django.utils.translation.{name}" for name in ("gettext", "gettext_lazy", "ugettext_lazy")))
def untranslated(call: Call) -> Value:
    return call.argument(0, "message")


@recursive_query({})
def _registered_converters(project: Project) -> dict[str, str]:
    roots = units_mentioning(project, "python", "register_converter")
    return {one.name: one.regex for root in roots for one in project.effects_of(root).of(Converter)}


def route_paths(project: Project, route: Value) -> list[Path]:
    """For `path()`."""

    def parameter(written: re.Match[str]) -> Parameter:
        converter = written[1] or "str"
        regex = None if converter == "str" else _CONVERTERS.get(converter)
        if regex is None and converter != "str":
            regex = _registered_converters(project).get(converter)
        return Parameter(written[2], regex, bool(regex and spans_slashes(regex)))

    return paths(route, lambda text: split_pattern(text, _PARAMETER, parameter))


def regex_paths(route: Value, *, is_endpoint: bool) -> list[Path]:
    """For `re_path()`. An endpoint with no `$` also takes whatever follows it."""
    open_ends: set[RoutePattern] = set()

    def dialect(source: str) -> list[RoutePattern]:
        found = regex_patterns(source)
        open_ends.update(pattern for pattern, is_closed in found if not is_closed)
        return [pattern for pattern, _ in found]

    found = paths(route, dialect)
    if not is_endpoint:
        return found
    slashed = {one.pattern + RoutePattern.of("/") for one in found}
    tails = [one + ANYTHING for one in found if one.pattern in open_ends and not _ends_in_rest(one.pattern)]
    return [replace(one, alias=one.pattern in slashed) for one in found] + tails


def _ends_in_rest(pattern: RoutePattern) -> bool:
    return any(isinstance(token, Parameter) and token.rest for token in pattern.tokens[-1:])
