"""The URLs that a browser loads by itself: in `href` and `src`, by `window.open`, or as the page's new location.

A link uses its route. It is no request, though, and never a finding: most lead to pages and to static files.
"""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.boundaries.http.sites import Linked, linked
from seamline.domain.facts import Hyperlink, Request
from seamline.domain.frames import Mode
from seamline.domain.values import Text, Value, join, options
from seamline.index.occurrences import angular_templates, occurrences
from seamline.index.pages import page_paths
from seamline.index.requests import requests_of
from seamline.interpreter.engine import Interpreter
from seamline.interpreter.entry_points import finish
from seamline.rules.analysis import Analysis
from seamline.rules.call import Call
from seamline.rules.callers import EntryPoint, callers
from seamline.rules.clients import send
from seamline.rules.slices import value_at
from seamline.semantics.program import headers
from seamline.source.stored_results import stored
from seamline.syntax import ir
from seamline.syntax.units import LINK_ATTRIBUTES, TEMPLATE_UNIT

_WORDS = (*LINK_ATTRIBUTES, "open", "location")
_OPENERS = frozenset({"window.open", "location.assign", "location.replace"})
_LOCATIONS = frozenset({"window.location", "document.location"})


@query
def all_hyperlinks(analysis: Analysis) -> tuple[Linked, ...]:
    """Those that a route serves, outside tests. Each one's stack is its URL's expression."""
    return tuple(sent for file in hyperlink_files(analysis) for sent in hyperlinks_in(analysis, file))


def hyperlink_files(analysis: Analysis) -> list[str]:
    """Those that may hold one."""
    with_word = analysis.files.with_word
    files = {
        file for word in _WORDS for file in with_word("typescript", word, tests=False) if not file.endswith(".d.ts")
    }
    return sorted(files.union(angular_templates(analysis)))


def hyperlinks_in(analysis: Analysis, file: str) -> list[Linked]:
    units = (key for key, header in headers(analysis, file).items() if any(map(header.mentions, _WORDS)))
    return [sent for unit in units for sent in _served(analysis, EntryPoint(file, unit))]


@query
def _served(analysis: Analysis, entry: EntryPoint) -> tuple[Linked, ...]:
    served = []
    for request in _as_requests(analysis, entry):
        at = request.stack[0]
        sent = linked(analysis, EntryPoint(at.file, at.unit), request, request.variants)
        ours = [one for one in sent.links if one.route and not page_paths(analysis).fullmatch(one.address.path)]
        links = tuple(one for one in ours if one.route and one.route.handler and one.route.outline.statics)
        served += [Linked(sent.entry, request, links)] if links else []
    return tuple(served)


@query
@stored
def _as_requests(analysis: Analysis, entry: EntryPoint) -> list[Request]:
    run = Interpreter(analysis, Mode.REQUESTS, Anchor(entry.file, entry.unit, 0))

    def load(at: Anchor, url: Value) -> None:
        if texts := [one for one in options(url) if type(one) is Text]:
            with run.called_through((at,)):
                send(Call(run, "", None, (), {}, at), "GET", join(texts))

    def load_all() -> None:
        for hyperlink in _in_template(analysis, entry) if entry.unit == TEMPLATE_UNIT else ():
            load(hyperlink.at, hyperlink.url)
        for at in _in_script(analysis, entry):
            with run.silently():
                url = run.textual(value_at(run, at))
            load(at, url)

    return finish(run, load_all).of(Request)


def _in_template(analysis: Analysis, entry: EntryPoint) -> list[Hyperlink]:
    """Its names are its component's, so the whole template runs."""
    found = requests_of(analysis, entry).of(Hyperlink)
    return [one for one in found if (one.at.file, one.at.unit) == (entry.file, entry.unit)]


def _in_script(analysis: Analysis, entry: EntryPoint) -> Iterator[Anchor]:
    top = analysis.unit(entry.file, entry.unit)
    function = top.value if type(top) is ir.Assign else top
    parameters = [ir.dotted(one.target) for one in function.params] if type(function) is ir.Func else []
    nodes = (node for node in ir.walk(top) if type(node) in (ir.Keyword, ir.Assign, ir.Call))
    for url in filter(None, map(_loaded_by, nodes)):
        if type(url) is ir.Name and url.id in parameters:  # a helper such as `download(url)`
            yield from _arguments(analysis, entry, parameters.index(url.id))
        else:
            yield Anchor(entry.file, entry.unit, url.n)


def _loaded_by(node: ir.Node) -> ir.Node | None:
    match node:
        case ir.Keyword(name=name, value=url) if name in LINK_ATTRIBUTES:
            return url
        case ir.Assign(target=ir.Member(name=name) as target, value=url):
            return url if name in LINK_ATTRIBUTES or ir.dotted(target) in _LOCATIONS else None
        case ir.Call(callee=ir.Member(name="setAttribute"), args=(ir.Str(value=name), url)):
            return url if name in LINK_ATTRIBUTES else None
        case ir.Call(callee=ir.Member() as callee, args=(url, *_)):
            return url if opens_url(callee) else None
    return None


def opens_url(callee: ir.Node) -> bool:
    """Whether calling it has the browser load its first argument."""
    return ir.dotted(callee).replace("window.location", "location") in _OPENERS


def _arguments(analysis: Analysis, helper: EntryPoint, position: int) -> Iterator[Anchor]:
    name = helper.unit.rpartition(".")[2]
    for user in callers(analysis, helper, ""):
        found = occurrences(analysis, user.file, user.unit)
        for number in (*found.names.get(name, ()), *found.members.get(name, ())):
            match analysis.nodes_down_to(Anchor(user.file, user.unit, number))[-2:]:
                case [ir.Call(callee=callee, args=given), called] if callee is called and len(given) > position:
                    yield Anchor(user.file, user.unit, given[position].n)
