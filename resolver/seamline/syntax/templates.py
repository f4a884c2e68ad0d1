"""Django and Jinja templates: the route names in their tags, their elements, and their inline scripts.

Neither engine's own parser is used: each needs the project's tag libraries or extensions, and keeps no columns.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from seamline.base.scanning import HTML_COMMENT, enclosed, up_to

_END_OF_LITERAL = rb"\{%[-+]?\s*+end\1\b"
_LITERAL_BLOCK = (
    rb"\{%[-+]?\s*+(comment|raw|verbatim)\b"
    + up_to(_END_OF_LITERAL, rb"\{%[-+]?\s*+\1\b", b"{")
    + _END_OF_LITERAL
    + rb"[^{]*?%\}"
)
_TAG = re.compile(
    b"|".join(
        (
            enclosed(rb"\{#", rb"#\}", b"{#"),
            _LITERAL_BLOCK,
            enclosed(rb"\{%", rb"%\}", b"{%"),
            enclosed(rb"\{\{", rb"\}\}", b"{}"),
        )
    ),
    re.DOTALL,
)
_STRING = rb"""(?:"[^"\n]*+"|'[^'\n]*+')"""
_URL_TAG = re.compile(rb"\{%\s*url\s++(" + _STRING + rb"(?=[\s%])|[^\s%]++)(.*?)(?:\sas\s++(\w++)\s*)?%\}", re.DOTALL)
_URL_CALL = re.compile(rb"(?:\burl_for|\burl_path_for|(?<![\w.|])url|(?<![\w.|])reverse)\s*\(\s*(?:endpoint\s*=\s*)?")
_TOKEN = re.compile(_STRING + rb"|[()\[\]{},]")
_ALTERNATIVES = re.compile(rb"(" + _STRING + rb")\s*(?:if\b.*\belse\s*(" + _STRING + rb")\s*)?", re.DOTALL)
_ASSIGNMENT = re.compile(rb"\{%[-+]?\s*(?:set|with)\s+(\w+)\s*=\s*(?:\w+\.)*")
_PRINTS_ONLY = re.compile(rb"\{\{[-+]?\s*(?:\w+\.)*")
_ARGUMENT = re.compile(rb"(?:" + _STRING + rb"|[^\s\"'])+")
_KEYWORD = re.compile(rb"\s*(\w+)\s*=(?!=)")
_HANDLER = re.compile(
    rb"""(?<=\s)(?:on[a-z]++|(?:@|x-on:|hx-on[:-])[\w:.-]++|x-init)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')"""
)
_AS_JSON = re.compile(rb"\|\s*tojson\b")
_SCRIPT = re.compile(
    rb"%b|<script(?=[\s>])([^<>]*+)>(%b)</script\s*>" % (HTML_COMMENT, up_to(rb"</script\s*>", rb"<script\b", b"<")),
    re.DOTALL | re.IGNORECASE,
)
_OTHER_TYPE = re.compile(rb"""\btype\s*=\s*["']?+(?!module|\w+/(?:java|ecma)script)""", re.IGNORECASE)
_PRINTING_STATEMENT = re.compile(rb"\{%\s*(?:url|static|trans|translate)\b")


class Tag(Struct, frozen=True):
    """`{{ … }}`, `{% … %}` or a comment. One that `prints` leaves text in the page, in quotes if it `is_json`."""

    start: int
    end: int
    prints: bool
    is_json: bool = False


class UrlName(Struct, frozen=True):
    """A route's name, written from `start` to `end`; None if it is computed.

    `arguments` are the names of those given, with an empty one for each that is positional. `variable` is what
    the URL is kept as. If the URL `is_printed`, it is what the whole tag leaves in the page.
    """

    name: str | None
    start: int
    end: int
    tag: Tag
    arguments: tuple[str, ...] = ()
    variable: str = ""
    is_printed: bool = False


def template_tags(source: bytes) -> list[Tag]:
    def prints(tag: bytes) -> bool:
        return tag.startswith(b"{{") or (bool(_PRINTING_STATEMENT.match(tag)) and b" as " not in tag)

    return [Tag(*tag.span(), prints(tag[0]), bool(_AS_JSON.search(tag[0]))) for tag in _TAG.finditer(source)]


def url_names(source: bytes) -> Iterator[UrlName]:
    """Django's `{% url %}`, and in Jinja the calls of `url_for`, or of the `url` that Django's own set-up adds."""
    for written in _TAG.finditer(source):
        if written[1] or written[0].startswith(b"{#"):
            continue
        tag = Tag(*written.span(), written[0].startswith(b"{{"))
        if url := _URL_TAG.match(source, tag.start, tag.end):
            arguments = tuple(map(_keyword, _ARGUMENT.findall(url[2])))
            variable = (url[3] or b"").decode()
            name = _literal(url[1]) if re.fullmatch(_STRING, url[1]) else None
            yield UrlName(name, *url.span(1), tag, arguments, variable, not variable)
            continue
        for call in _URL_CALL.finditer(source, tag.start, tag.end):
            yield from _called_names(source, tag, call)


def _called_names(source: bytes, tag: Tag, call: re.Match[bytes]) -> Iterator[UrlName]:
    first, *others = _argument_spans(source, call.end(), tag.end - 2)
    arguments = tuple(_keyword(source[start:end]) for start, end in others if source[start:end].strip())
    kept = _ASSIGNMENT.fullmatch(source, tag.start, call.start())
    is_printed = bool(_PRINTS_ONLY.fullmatch(source, tag.start, call.start()))
    is_printed &= not re.match(rb"\s*[~+]", source[(others[-1] if others else first)[1] + 1 : tag.end])
    literals = _ALTERNATIVES.fullmatch(source, *first)
    for span in [literals.span(group) for group in (1, 2) if literals[group]] if literals else [first]:
        name = _literal(source[slice(*span)]) if literals else None
        yield UrlName(name, *span, tag, arguments, kept[1].decode() if kept else "", is_printed)


def _argument_spans(source: bytes, start: int, limit: int) -> list[tuple[int, int]]:
    """Up to the bracket that closes the call."""
    spans, depth = list[tuple[int, int]](), 0
    for token in _TOKEN.finditer(source, start, limit):
        depth += (token[0] in (b"(", b"[", b"{")) - (token[0] in (b")", b"]", b"}"))
        if depth < 0 or (depth == 0 and token[0] == b","):
            spans.append((start, token.start()))
            start = token.end()
        if depth < 0:
            return spans
    return [*spans, (start, max(start, limit))]


def _literal(quoted: bytes) -> str:
    return quoted[1:-1].decode(errors="replace")


def _keyword(argument: bytes) -> str:
    return named[1].decode() if (named := _KEYWORD.match(argument)) else ""


def placeholder(tag: Tag) -> bytes:
    """What stands for a printing tag in a script: as long as the tag, and valid both in a string and outside one."""
    width = tag.end - tag.start - (4 if tag.is_json else 2)
    return b"{" + (b"_%d" % tag.start).ljust(width, b"_")[:width] + b"}"


def inline_scripts(source: bytes) -> bytes:
    """The scripts and event handlers as JavaScript, with all else blanked so that every offset stays true."""
    if b"<script" not in source and not _HANDLER.search(source):
        return b""
    rendered = bytearray(source)
    for tag in template_tags(source):
        printed = b"`%s`" % placeholder(tag) if tag.is_json else placeholder(tag)
        rendered[tag.start : tag.end] = printed if tag.prints else b" " * (tag.end - tag.start)
    kept = bytearray(b" " * len(source))
    for script in _SCRIPT.finditer(rendered):
        if script[2] and not _OTHER_TYPE.search(script[1]):
            kept[script.start(2) : script.end(2) + 2] = script[2] + b"\n;"
    markup = _SCRIPT.sub(lambda script: b" " * len(script[0]), rendered)
    for handler in _HANDLER.finditer(markup):
        code = handler[1] or handler[2] or b""
        if b"(" in code and (b"/" in code or b"{_" in code):  # only one that may hold a URL
            kept[handler.end() - len(code) - 2 : handler.end()] = b";" + code + b"\n"
    return bytes(kept).rstrip()
