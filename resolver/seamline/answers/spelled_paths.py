"""Text that looks like a route's path or name, found without evaluating anything.

It never makes an edge. It only casts doubt on "nobody calls this": `unused` and `doctor` use it to notice uses that
the analysis did not find.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from seamline.answers.broken.route_tree import static_text
from seamline.answers.gaps.requests import has_path_of_ours
from seamline.answers.site_index import real_sites
from seamline.base.anchors import Anchor, Place
from seamline.base.memo import query
from seamline.boundaries.http.matching import is_rest
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.patterns import Segment
from seamline.domain.values import Piece, Text
from seamline.rules.analysis import Analysis
from seamline.rules.schemas.naming import camel_case
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.semantics.users import users
from seamline.source.paths import Language
from seamline.source.words import longest_word

_INTERPOLATION = rb"[$#]?\{(?:[^{}]|\{[^{}]*+\})*+\}|<%.{0,300}?%>"
_CONCATENATED = rb"""["']\s*\+\s*+[^+,;\n]{1,300}?(?:\s*\+\s*["']|(?=\s*[,;)\n]))"""
_ANY_SEGMENT = rb"(?:%b|(?:%b|[\w.:%%-])++)" % (_CONCATENATED, _INTERPOLATION)
_START = rb"""(?:["'`}]|://[^/\s]{1,300})"""
_AFTER_BASE = rb"""(?:`\$\{[^{}]*\}|[\w)]\s*\+\s*["'`])"""
_RELATIVE = rb"/?(?:\.\.?/)++"
_LONG_PREFIX = rb"(?:/[\w.-]++)+?/"
_ANY_PREFIX = rb"(?:/[\w-]++){1,2}/"  # a context path, or a gateway's prefix that no known request has
# The paths of a generated table of types are keys, each with an object.
_END = rb"""(?:\$?\{|/\$\{[^{}?]*\?[^.?]|/?(?:[?#\s]|["'`](?!\??:\s*\{)|(?=\s*[,;)])))"""
_NO_URL = re.compile(rb"""\s*(#|//|/?\*|import\b|export\b.*\bfrom\s|\} from\s)|.*\b(import|require)\(["'`]?$""")
# Templates, clients in other languages, and the files that name a probe, a scheduled call or a proxy's subrequest.
_OTHER_FILES = (
    r"\.(html?|jinja2?|j2|jsp|ftl|ejs|hbs|pug|njk|liquid|astro|sh|conf|webmanifest)$"
    r"|(?<!_test)\.(go|rs|kt|swift|dart|cs|rb|php|lua|el|ex|scala)$"
    r"|/(Dockerfile[^/]*|(docker-)?compose[^/]*\.ya?ml|vercel\.json|manifest\.json)$"
)
_MOST_LEFT_OUT = 3


class Spelling(NamedTuple):
    """`is_clear`: it has the entire path, or enough of it to be told from a page's URL."""

    location: Place
    is_clear: bool


def spellings_in_scripts(analysis: Analysis, route: Route) -> Iterator[Spelling]:
    """The fullest first."""
    files = analysis.files.with_word("typescript", _last_word(route), tests=False)
    return _path_spellings(analysis, route, [file for file in files if not file.endswith(".d.ts")])


def _last_word(route: Route) -> str:
    """In its own case, as the word index has it."""
    return longest_word(next(filter(None, map(static_text, reversed(route.outline.segments))), ""))


def spelling_anywhere(analysis: Analysis, route: Route) -> Spelling | None:
    """Also on the server and in templates, which build redirects and links, and by the route's name."""
    if route.protocol != "http":
        page, mark, action = str(route.pattern).partition("?/")  # a form may leave out its action's page
        return _name_spelling(analysis, route, mark + action if mark else page, rb"(?:\b|(?=[/?]))", rb"(?!\w)")
    in_scripts = next(spellings_in_scripts(analysis, route), None)
    if in_scripts and in_scripts.is_clear:
        return in_scripts
    for name in route.names:
        if spelling := _name_spelling(analysis, route, name, rb"""["':.]""", rb"""["']"""):
            return spelling
    if place := _other_use_of_constant(analysis, route):
        return Spelling(place, is_clear=True)
    elsewhere = next(_path_spellings(analysis, route, _files_with(analysis, _last_word(route))), None)
    if elsewhere and elsewhere.is_clear:
        return elsewhere
    partial = (find(analysis, route) for find in (_spelling_of_start, _spelling_of_end, _call_of_absent_client))
    return next(filter(None, partial), in_scripts)


def _call_of_absent_client(analysis: Analysis, route: Route) -> Spelling | None:
    """A client that the build generates names its methods after the handlers, and no script declares them."""
    name = camel_case(route.handler.name) if route.handler else ""
    files = analysis.files.with_word("typescript", name, tests=False) if name != name.lower() else []
    word = re.escape(name.encode())
    declared = re.compile(rb"(?<![\w.$])%b\s*(?:[:=]\s*(?:async\b|function\b|\()|\([^()]*\)\s*[:{])" % word)
    if any(declared.search(analysis.files.text(file) or b"") for file in files):
        return None
    place = next(_matches(analysis, re.compile(rb"\.(%b)\(" % word), files, [name]), None)
    return Spelling(place, is_clear=True) if place else None


def _spelling_of_end(analysis: Analysis, route: Route) -> Spelling | None:
    """From the last word on, added to a URL that is built elsewhere: `${base}/callback`."""
    segments = route.outline.segments
    start = max((at for at, segment in enumerate(segments) if static_text(segment)), default=0)
    if not start or route.outline.stretches:
        return None
    files = analysis.files.with_word("typescript", _last_word(route), tests=False)
    pattern = re.compile(rb"%b(/%b)%b" % (_AFTER_BASE, b"/".join(map(_segment, segments[start:])), _END))
    place = next(_matches(analysis, pattern, files, [static_text(segments[start])]), None)
    return Spelling(place, is_clear=True) if place else None


def _spelling_of_start(analysis: Analysis, route: Route) -> Spelling | None:
    """The path up to its last segment, and that segment added: a parameter's value, or a word that a script holds."""
    *parent, last = route.outline.segments or ((),)
    words, word = list(filter(None, map(static_text, parent))), static_text(last)
    if len(words) < 2 or (word and not is_quoted_in_scripts(analysis, word)):
        return None
    siblings = route_table(analysis).holding(words[-1].lower())
    if any(list(one.outline.segments) == parent for one in siblings) and not word:
        return None
    path = b"/".join(map(_segment, parent))
    ending = rb"""/(?:\$?\{|["'`]\s*\+)""" if word else rb"""["'`]"""
    pattern = re.compile(rb"%b(/?%b)%b" % (_START, path, ending))
    place = next(_matches(analysis, pattern, _files_with(analysis, longest_word(words[-1])), words), None)
    return Spelling(place, is_clear=True) if place else None


def _name_spelling(analysis: Analysis, route: Route, name: str, before: bytes, after: bytes) -> Spelling | None:
    parts = [re.escape(part.encode()) for part in name.split(".")]
    # A name such as `auth.github.done` may be put together for each provider.
    parts[1:-1] = (rb"(?:%b|\$?\{[^{}]*\})" % part for part in parts[1:-1])
    pattern = re.compile(rb"%b(%b)%b" % (before, rb"\.".join(parts), after))
    words = [name.partition(".")[0], name.rpartition(".")[2]]
    own = (route.endpoint.at, route.handler.at) if route.handler else ()
    place = next(_matches(analysis, pattern, _files_with(analysis, longest_word(words[-1])), words, own), None)
    return Spelling(place, is_clear=True) if place else None


def _other_use_of_constant(analysis: Analysis, route: Route) -> Place | None:
    """A path that is kept in a constant, as for a sign-in's callback, is spelled wherever that is named."""
    for at in [clue.at for clue in route.endpoint.path.clues][-1:]:
        header = headers(analysis, at.file).get(at.unit)
        for name in header.binds if header and header.kind == "statement" else ():
            if type(analysis.name_value(Declared(at.file, name))) is not Text:
                continue
            registering = {(other.endpoint.at.file, other.endpoint.at.unit) for other in route_table(analysis).routes}
            for user in users(analysis, Declared(at.file, name), False):
                if (user.file, user.unit) not in (*registering, (at.file, at.unit)):
                    return analysis.place(Anchor(user.file, user.unit, 0))
    return None


def is_quoted_in_scripts(analysis: Analysis, word: str) -> bool:
    files = analysis.files.with_word("typescript", longest_word(word), tests=False)
    return any(_matches(analysis, re.compile(rb"""["'`](%b)["'`]""" % re.escape(word.encode())), files, [word]))


def _files_with(analysis: Analysis, word: str) -> list[str]:
    holders = (analysis.files.with_word(language, word, tests=False) for language in get_args(Language))
    others = (file for file in _other_files(analysis) if word.encode() in (analysis.files.text(file) or b""))
    return [file for files in (*holders, others) for file in files if not file.endswith(".d.ts")]


@query
def _other_files(analysis: Analysis) -> list[str]:
    return [file for file in analysis.files.matching(_OTHER_FILES) if not analysis.files.is_test(file)]


def _path_spellings(analysis: Analysis, route: Route, files: list[str]) -> Iterator[Spelling]:
    """Leading segments may be left out, as they come from a client's base URL; or a proxy's may precede them."""
    segments = route.outline.segments
    words = [static_text(segment) for segment in segments]
    leading = words.index("") if "" in words else len(words)
    for start in range(max(1, min(_MOST_LEFT_OUT + 1, leading))) if any(words) and files else ():
        wanted = list(filter(None, words[start:]))
        known = (b"/?" + re.escape(prefix.strip("/").encode()) + b"/" for prefix in _stripped_prefixes(analysis))
        guessed = [_LONG_PREFIX] if route.outline.has_gap else [_ANY_PREFIX] if len(wanted) > 1 else []
        pattern = _pattern(segments[start:], () if start else (*known, *guessed))
        is_clear = start == 0 or len(wanted) > 1
        yield from (Spelling(place, is_clear) for place in _matches(analysis, pattern, files, wanted))


def _pattern(segments: tuple[Segment, ...], prefixes: Iterable[bytes]) -> re.Pattern[bytes]:
    """A lone word needs a slash, unless it names a file. Anything may follow where the route takes the rest."""
    segments, end = (segments[:-1], b"(?:/|%b)" % _END) if is_rest(segments[-1]) else (segments, _END)
    parts = list(map(_segment, segments))
    if len(parts) > 1 and parts[-1] is _ANY_SEGMENT:  # its value may be added elsewhere
        parts[-1] = rb"""(?:%b|(?=["'`]))""" % _ANY_SEGMENT
    is_lone_word = len(segments) == 1 and "." not in static_text(segments[0])
    start = b"|".join((*prefixes, _RELATIVE, b"/" if is_lone_word else b"/?"))
    return re.compile(rb"%b((?:%b)%b)%b" % (_START, start, b"/".join(parts), end))


def _segment(segment: Segment) -> bytes:
    """A word stands as it is, or as one arm of a choice in an interpolation."""
    word = re.escape(static_text(segment).encode())
    return rb"""(?:%b|\$\{[^{}]*["']%b/?["'][^{}]*\})""" % (word, word) if word else _ANY_SEGMENT


@query
def _stripped_prefixes(analysis: Analysis) -> tuple[str, ...]:
    """What proxies take off the paths of known requests."""
    links = (link for site in real_sites(analysis) for link in site.linked.links if link.route and link.path)
    paths = ((link.address.path, link.path) for link in links)
    return tuple(sorted({sent.removesuffix(asked) for sent, asked in paths if sent.endswith(asked)} - {""}))


def _matches(
    analysis: Analysis, pattern: re.Pattern[bytes], files: Iterable[str], words: list[str], own: Sequence[Anchor] = ()
) -> Iterator[Place]:
    """Of the pattern's first group, outside comments, imports, `own`, and text that is already accounted for."""
    for file in files:
        text = analysis.files.text(file) or b""
        for match in pattern.finditer(text) if all(word.encode() in text for word in words) else ():
            if not _NO_URL.match(text, text.rfind(b"\n", 0, match.start(1)) + 1, match.start(1)):
                taken = (*_accounted_for(analysis).get(file, ()), *(at for at in own if at.file == file))
                spans = map(analysis.span, taken)
                if not any(start < match.end(1) and match.start(1) < end for start, end in spans):
                    yield analysis.place_between(file, *match.span(1))


@query
def _accounted_for(analysis: Analysis) -> dict[str, set[Anchor]]:
    """By file: where routes are registered, and the text of the requests that reach one or a third party."""
    routes = route_table(analysis).routes
    anchors = {clue.at for route in routes for clue in route.clues}
    # A server action is a plain function too, which another one may call.
    named = [route for route in routes if route.protocol not in ("http", "action")]
    anchors.update(route.endpoint.at for route in (*named, *(route for route in routes if route.names)))
    anchors.update(route.handler.at for route in named if route.handler)
    links = (
        link
        for site in real_sites(analysis)
        for link in site.linked.links
        if link.route or (link.cause == "foreign-host" and not has_path_of_ours(analysis, site))
    )
    anchors.update(part.at for link in links for part in link.variant.url if isinstance(part, Piece) and part.at)
    by_file: dict[str, set[Anchor]] = {}
    for at in anchors:
        by_file.setdefault(at.file, set()).add(at)
    return by_file
