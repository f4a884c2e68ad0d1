"""The requests of Django and Jinja templates: route names, forms, htmx attributes and inline scripts.

A route's name gives the handlers, and the attribute or the call that it is written in gives the method. A URL that
is spelled out is matched like any other request's. A plain `href` is navigation, and counts only with a name.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.boundaries.http.linker import link
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.sites import linked, site_of
from seamline.boundaries.named.links import Boundary, NamedSite, named_site, operations, refused, unlinked
from seamline.boundaries.named.route_names import named_links, routes_named
from seamline.domain.facts import WEBSOCKET, Request, Variant
from seamline.domain.operations import UNKNOWN_PART
from seamline.domain.values import Piece, Unknown
from seamline.index.requests import requests_of
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.semantics.program import headers
from seamline.source.paths import TEMPLATE_SUFFIXES
from seamline.syntax.forms import Element, elements_of
from seamline.syntax.templates import Tag, UrlName, placeholder, template_tags, url_names

_OTHER_TEXTS = (".txt", ".xml", ".js")
_HTMX = re.compile(r"(?:data-)?hx-(get|post|put|patch|delete)")
_STREAMS = {"sse-connect": "GET", "ws-connect": WEBSOCKET}
_FETCHED = ("href", "src", "srcset", "poster")
_ORIGIN = re.compile(r"[\w.:-]*(//[\w.:-]*)?")
_NAVIGATES = re.compile(rb"""(location(\.href)?\s*=|location\.(assign|replace)\(|window\.open\()\s*["'`]$""")
_PLACEHOLDER = re.compile(r"(\{_\d*_*\})")
_PRINTED = Unknown("what the template prints there")
_Part = Piece | Unknown | Tag


class _Sending(Struct, frozen=True):
    """Something that fetches the URL in `parts`. It is written `at`, and `method` is None if it is computed."""

    method: str | None
    parts: tuple[_Part, ...]
    at: Anchor
    is_method_written: bool = False
    is_navigation: bool = False
    request: Request | None = None  # that of a script


@query
def _has_python_routes(analysis: Analysis) -> bool:
    return any(routes[0].endpoint.at.file.endswith(".py") for routes in operations(analysis, "http").values())


def is_template(analysis: Analysis, file: str) -> bool:
    """A page with template tags or in a folder of templates; in such a folder, any other text with tags too."""
    is_page, is_filed = file.endswith(TEMPLATE_SUFFIXES), "/templates/" in "/" + analysis.files.relative(file)
    if not (is_page or (is_filed and file.endswith(_OTHER_TEXTS))) or not _has_python_routes(analysis):
        return False
    text = analysis.files.text(file) or b""
    return (is_filed and is_page) or b"{%" in text or b"url_for" in text or b"hx-" in text


def _files(analysis: Analysis) -> Iterator[str]:
    files = _page_files(analysis) if _has_python_routes(analysis) else ()
    return (file for file in files if is_template(analysis, file))


def _page_files(analysis: Analysis) -> tuple[str, ...]:
    return analysis.files.matching("|".join(f"{re.escape(one)}$" for one in (*TEMPLATE_SUFFIXES, *_OTHER_TEXTS)))


def _sites(analysis: Analysis, file: str) -> Iterator[NamedSite]:
    return _Template(analysis, file).sites() if is_template(analysis, file) else iter(())


class _Template:
    def __init__(self, analysis: Analysis, file: str) -> None:
        self.analysis, self.file = analysis, file
        self.source = analysis.files.text(file) or b""
        self.tags, self.names = template_tags(self.source), list(url_names(self.source))
        self.overrides_methods = b"_method" in self.source

    def sites(self) -> Iterator[NamedSite]:
        links: dict[UrlName, list[Link]] = {name: [] for name in self.names}
        for sending in (*self._attributes(), *self._scripts()):
            names, start = self._leading_names(sending.parts)
            for name in names:
                links[name] += self._named(name, replace(sending, parts=sending.parts[start:]))
            if not names and not sending.is_navigation:
                yield from self._spelled(sending)
        for name, sent in links.items():
            at = Anchor.of_span(self.file, name.start, name.end)
            is_alone = sum(one.tag == name.tag for one in self.names) == 1
            extent = Anchor.of_span(self.file, name.tag.start, name.tag.end) if is_alone else at
            distinct = {
                (one.method, one.path, one.route and one.route.endpoint.at): one for one in sent or self._named(name)
            }
            yield named_site(
                self.analysis, at, extent, [one for one in distinct.values() if one.route] or [*distinct.values()]
            )

    def _leading_names(self, parts: Sequence[_Part]) -> tuple[list[UrlName], int]:
        """Those with which a URL's path begins, after any scheme and host; and the position of their tag."""
        for position, part in enumerate(parts):
            if isinstance(part, Tag) and (names := self._names_printed_by(part)):
                return names, position
            if isinstance(part, Piece) and not _ORIGIN.fullmatch(part.text):
                break
        return [], 0

    def _names_printed_by(self, tag: Tag) -> list[UrlName]:
        """Those in the tag itself, or the last that was kept in the variable which it prints."""
        printed = self.source[tag.start + 2 : tag.end - 2].partition(b"|")[0].strip(b" -").decode(errors="replace")
        kept = [name for name in self.names if name.variable == printed != "" and name.tag.start < tag.start]
        own = [name for name in self.names if name.tag.start == tag.start and name.is_printed]
        return own or [name for name in kept if name.tag == kept[-1].tag]

    # Links

    def _named(self, name: UrlName, sending: _Sending | None = None) -> list[Link]:
        at, method = Anchor.of_span(self.file, name.start, name.end), sending.method if sending else None
        if sending is None and _NAVIGATES.search(self.source[max(0, name.tag.start - 40) : name.tag.start]):
            method = "GET"
        if name.name is None:
            return [refused(unlinked(method, UNKNOWN_PART, at), "unknown-url", "the route's name is computed")]
        routes = routes_named(self.analysis, name.name, self.file, name.arguments)
        if routes and sending and (rest := _path_of(sending.parts[1:])):
            written = (Piece(one, at) if isinstance(one, str) else _PRINTED for one in routes[0].pattern.tokens)
            longer = self._linked(method, (*written, *rest))
            if longer.route:
                return [longer]
            if any(isinstance(part, Piece) for part in rest):  # an unknown ending alone is mostly a query
                return [
                    refused(unlinked(method, name.name, at), "unknown-url", f"more follows its path: {longer.reason}")
                ]
        is_written = bool(sending and sending.is_method_written) and not self.overrides_methods
        return named_links(self.analysis, name.name, at, method, arguments=name.arguments, is_method_written=is_written)

    def _linked(self, method: str | None, url: tuple[Piece | Unknown, ...]) -> Link:
        provenance = frozenset(part.at for part in url if isinstance(part, Piece) and part.at)
        return link(self.analysis, Variant(method or Unknown("the method"), url, provenance), self.file, False)

    def _spelled(self, sending: _Sending) -> Iterator[NamedSite]:
        if sending.request:
            entry = EntryPoint(self.file, sending.at.unit)
            sent = linked(self.analysis, entry, sending.request, sending.request.variants)
            if sent.is_request and not sent.is_open:
                yield NamedSite(at := site_of(self.analysis, sent), at, sent)
        elif (url := _path_of(sending.parts)) and not (type(url[0]) is Piece and url[0].text in (".", "./")):
            method = None if self.overrides_methods and sending.method == "POST" else sending.method
            sent_link = self._linked(method, url)
            if sent_link.cause == "wrong-method" and not sending.is_method_written:
                sent_link = self._linked(None, url)
            yield named_site(self.analysis, sending.at, sending.at, [sent_link])

    # What sends

    def _attributes(self) -> Iterator[_Sending]:
        blanks = [(tag.start, tag.end) for tag in self.tags if not tag.prints]
        islands = [(tag.start, tag.end) for tag in self.tags if tag.prints]
        for element in elements_of(self.source, islands, blanks) if self.file.endswith(TEMPLATE_SUFFIXES) else ():
            for attribute, (start, end) in element.attributes.items():
                parts, at = tuple(self._parts(start, end)), Anchor.of_span(self.file, start, end)
                for sending in self._sent_by(element, attribute, _Sending(None, parts, at)) if parts else ():
                    yield sending
                    # Each arm of an `{% if %}` may begin the URL anew.
                    arms = (at for at, part in enumerate(parts[1:], 1) if self._begins_arm(part))
                    yield from (replace(sending, parts=(parts[at],), is_navigation=True) for at in arms)

    def _begins_arm(self, part: _Part) -> bool:
        before = (tag for tag in self.tags if isinstance(part, Tag) and tag.end == part.start)
        return any(re.match(rb"\{%-?\s*(el)?(if|se)\b", self.source[tag.start : tag.end]) for tag in before)

    def _sent_by(self, element: Element, attribute: str, sending: _Sending) -> Iterator[_Sending]:
        if verb := _HTMX.fullmatch(attribute):
            yield replace(sending, method=verb[1].upper(), is_method_written=True)
        elif attribute in _STREAMS:
            yield replace(sending, method=_STREAMS[attribute])
        elif attribute == "formaction" or (attribute, element.name) == ("action", "form"):
            written = element.submitted_method(self.source)
            method = written if written.isalpha() else None if written else "GET"
            yield replace(sending, method=method, is_method_written=method == "POST")
        elif attribute in _FETCHED:
            written = element.text(self.source, "data-turbo-method") or element.text(self.source, "data-method")
            yield replace(sending, method=written.upper() if written.isalpha() else "GET", is_navigation=True)

    def _parts(self, start: int, end: int) -> Iterator[_Part]:
        """An attribute's value. What follows a statement may or may not be there, so it ends as an unknown."""
        for tag in (*(tag for tag in self.tags if start <= tag.start < end), Tag(end, end, False)):
            if written := self.source[start : tag.start].decode(errors="replace").strip():
                yield Piece(written, Anchor.of_span(self.file, start, tag.start))
            if tag.start < end:
                yield tag if tag.prints else _PRINTED
            start = tag.end

    def _scripts(self) -> Iterator[_Sending]:
        if not self.file.endswith(TEMPLATE_SUFFIXES):
            return
        by_placeholder = {placeholder(tag).decode(): tag for tag in self.tags if tag.prints}
        for unit in headers(self.analysis, self.file):
            for request in requests_of(self.analysis, EntryPoint(self.file, unit)).of(Request):
                for variant in request.variants:
                    parts = tuple(one for part in variant.url for one in _split(part, by_placeholder))
                    method = variant.known_method
                    # Otherwise it is the request of a function that this one only calls.
                    is_own = any(at.unit == unit for at in (*variant.provenance, request.stack[-1]))
                    if parts and is_own:
                        own = replace(request, variants=(replace(variant, url=_path_of(parts) or variant.url),))
                        yield _Sending(method, parts, Anchor(self.file, unit, 0), bool(method), request=own)


def _split(part: Piece | Unknown, by_placeholder: dict[str, Tag]) -> Iterator[_Part]:
    for written in _PLACEHOLDER.split(part.text) if isinstance(part, Piece) else ():
        if written and isinstance(part, Piece):
            yield by_placeholder.get(written) or replace(part, text=written)
    yield from [part] if isinstance(part, Unknown) else ()


def _path_of(parts: Sequence[_Part]) -> tuple[Piece | Unknown, ...]:
    """Up to the query or the fragment."""
    kept: list[Piece | Unknown] = []
    for part in parts:
        if not isinstance(part, Piece):
            kept.append(part if isinstance(part, Unknown) else _PRINTED)
            continue
        path = re.split("[?#]", part.text, maxsplit=1)[0]
        kept += [replace(part, text=path)] if path else []
        if path != part.text:
            break
    return tuple(kept)


TEMPLATES = Boundary(_files, _sites)
