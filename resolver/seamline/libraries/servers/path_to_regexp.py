"""The path syntax of Express, NestJS and Next.js rewrites, in its old and its new spelling."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.domain.facts import Path
from seamline.domain.patterns import Parameter, RoutePattern, Token
from seamline.domain.values import Pattern, Value
from seamline.libraries.servers.regex_routes import regex_patterns
from seamline.rules.middleware import flattened
from seamline.rules.routers import BELOW, PathSyntax, paths, ways_through

_GROUP = r"\((?:\\.|[^()\\]|\([^()]*\))*\)"
_TOKEN = re.compile(
    rf"\\(?P<escaped>.)|\{{(?P<optional>(?:[^{{}}]|\{{[^{{}}]*\}})*)\}}\??"
    rf"|(?P<lead>[/.]?)(?::(?P<name>[A-Za-z_$][\w$]*)(?P<regex>{_GROUP})?|(?P<unnamed>{_GROUP}))(?P<repeat>[?*+]?)"
    rf"|\*(?P<wildcard>\w*)|(?P<text>[^?])(?P<maybe>\??)"
)
_ANYTHING = ("*", ".*", ".+")


def patterns(path: str) -> list[RoutePattern]:
    """One for each way of taking or leaving its optional parts, the fullest first."""
    return ways_through(map(_alternatives, _TOKEN.finditer(path)))


def script_paths(value: Value, syntax: PathSyntax = patterns, *, is_prefix: bool = False) -> list[Path]:
    """Of a path, a regular expression, or nested lists of them."""
    return [
        path
        for one in flattened([value])
        for path in (_regex_paths(one, is_prefix) if type(one) is Pattern else paths(one, syntax))
    ]


def _regex_paths(regex: Pattern, is_prefix: bool) -> Iterator[Path]:
    """A regular expression that is not anchored also matches inside a longer path."""
    starts_at_root = regex.source.lstrip("(?:").startswith(("^", "\\/"))
    head = RoutePattern() if starts_at_root else BELOW.pattern
    for pattern, is_closed in regex_patterns(regex.source):
        yield Path(head + pattern)
        ends_open = any(isinstance(token, Parameter) and token.rest for token in pattern.tokens[-1:])
        if not (is_closed or is_prefix or ends_open):
            yield Path(head + pattern + RoutePattern.of(Parameter("rest", None, True)), alias=True)


def _alternatives(token: re.Match[str]) -> list[RoutePattern]:
    if token["optional"] is not None:
        return [*patterns(token["optional"]), RoutePattern()]
    if token["wildcard"] is not None:
        return [RoutePattern.of(Parameter(token["wildcard"] or "rest", ".+" if token["wildcard"] else None, True))]
    if token["lead"] is None:
        return [RoutePattern.of(token["escaped"] or token["text"]), *[RoutePattern()] * bool(token["maybe"])]
    regex, repeat = (token["regex"] or token["unnamed"] or "")[1:-1], token["repeat"]
    if repeat in ("*", "+") or regex in _ANYTHING:
        parameter = Parameter(token["name"] or "rest", None if regex in ("*", ".*") else ".+", True)
    else:
        parameter = Parameter(token["name"] or "group", regex or None, ".*" in regex)
    return [RoutePattern.of(token["lead"], parameter), *[RoutePattern()] * (repeat in ("?", "*"))]


def as_regex(pattern: RoutePattern) -> tuple[str, list[str]]:
    """An expression with a group for each parameter, and their names."""
    names = [token.name for token in pattern.tokens if isinstance(token, Parameter)]
    return "".join(map(_regex, pattern.tokens)), names


def _regex(token: Token) -> str:
    if not isinstance(token, Parameter):
        return re.escape(str(token))
    inner = re.sub(r"(?<!\\)\((?!\?)", "(?:", token.regex or "")
    return f"({inner or ('.*' if token.rest else '[^/]+')})"
