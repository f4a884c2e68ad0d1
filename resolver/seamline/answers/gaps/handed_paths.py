"""Paths that no known request sends, where that proves nothing.

The path is handed to an installed package's function that has no model; or it stands in options that describe a
request, and those were not followed to a client; or it goes into a call or a tag that was not followed.
"""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seamline.answers.gaps.known_libraries import KNOWN_LIBRARIES
from seamline.answers.gaps.libraries import unmodelled_libraries
from seamline.answers.gaps.shapes import Gap, counted
from seamline.base.anchors import Anchor
from seamline.boundaries.http.linker import link
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.dialects import SCRIPT, dialect_of
from seamline.domain.facts import Request, Variant
from seamline.domain.values import (
    INERT,
    Cause,
    External,
    Function,
    Handle,
    Piece,
    Text,
    Unknown,
    Value,
    is_path_text,
    options,
)
from seamline.index.children import files_of_tag
from seamline.index.client_entry_points import client_entry_points, real_client_files
from seamline.index.components import SINGLE_FILE
from seamline.index.pages import page_paths
from seamline.index.requests import requests_of
from seamline.rules.aliases import modelling
from seamline.rules.analysis import Analysis
from seamline.rules.packages import may_send
from seamline.rules.slices import local_binders, value_at
from seamline.semantics.users import mentions
from seamline.source.paths import TEMPLATE_SUFFIXES, language_of
from seamline.syntax import ir
from seamline.syntax.units import ELEMENT, is_component_tag

BUILD_CONFIGURATION = re.compile(r"[./]config\.[cm]?[jt]s$")
_TEXT = (ir.Str, ir.Template, ir.Binary, ir.Name, ir.Member, ir.Cast)
_HOLDERS = (*_TEXT, ir.Cond, ir.Entry, ir.Fields, ir.Items, ir.Keyword, ir.Spread)
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_URL_KEYS = ("url", "uri", "endpoint")
_PAGE_KEYS = ("href", "to", "src", "path", "link", "icon", "key", "redirect", "placeholder", "children")
_NO_CLIENT = ("push", "replace", "redirect", "navigate", "includes", "has", "startsWith", "log", "debug", "info")
# Only where the callee is not known: a package's client may well have a `find` or a `remove`.
_OF_PLAIN_VALUES = frozenset({*_NO_CLIENT, "endsWith", "contains", "equals", *dir(str), *dir(list)})
_STANDARD = frozenset({*sys.stdlib_module_names, "java"})
_JAVA_DOMAINS = ("com", "io", "net", "org")
_ROOTED = re.compile(r"(\0|\w+://[^/]+)?/")
_DATA_ATTRIBUTE = re.compile(rb"""(?<=\s)(data-[\w-]++)=(["'])(/[^"'\n]*+)\2""")
_PRINTED = re.compile(rb"\{\{[^{}]*+\}\}")
_BASE = Unknown("that of a client that could not be followed", cause=Cause.UNKNOWN_CLIENT)


class HandedPath(NamedTuple):
    """`library` is the import path of what it is handed to, and `lost_in` anything else. `routes` line up with it."""

    at: Anchor
    method: str | None
    url: str
    library: str
    routes: tuple[Route, ...]
    lost_in: str = ""

    @property
    def reason(self) -> str:
        if self.lost_in:
            return f"`{self.url}` is handed to {self.lost_in}"
        if self.library:
            return f"`{self.url}` is handed to `{self.library}`, which has no model and may send it"
        return f"these options describe a request to `{self.url}`, and were not followed to a client"


def handed_path_at(analysis: Analysis, file: str, offset: int) -> HandedPath | None:
    """For a position at which no request was found."""
    unit, nodes = analysis.path_to(file, offset)
    if file.endswith(TEMPLATE_SUFFIXES) and (kept := _in_data_attribute(analysis, file, offset)):
        return kept
    if not nodes:
        return None
    if type(last := nodes[-1]) is ir.Entry or (len(nodes) > 1 and type(last := nodes[-2]) is ir.Entry):
        nodes = [*nodes[: nodes.index(last) + 1], last.value]
    return _handed(analysis, Anchor(file, unit, 0), nodes) if isinstance(nodes[-1], _TEXT) else None


def _in_data_attribute(analysis: Analysis, file: str, offset: int) -> HandedPath | None:
    """A page keeps a URL there for a script, such as a Stimulus controller."""
    for found in _DATA_ATTRIBUTE.finditer(analysis.files.text(file) or b""):
        if found.start(3) <= offset <= found.end(3):
            at, flat = Anchor.of_span(file, *found.span(3)), _PRINTED.sub(b"\0", found[3]).decode().partition("?")[0]
            routes, lost_in = _lining_up(analysis, at, None, flat), f"whichever script reads `{found[1].decode()}`"
            return HandedPath(at, None, flat.replace("\0", "{…}"), "", routes, lost_in) if routes else None
    return None


def handed_path_gaps(analysis: Analysis) -> Iterator[Gap]:
    """One for each function, counting only the paths that a route has. A well-known client has a gap of its own."""
    known = tuple(path for library in unmodelled_libraries(analysis, "client") for path in library.paths)
    by_library: dict[str, dict[Anchor, HandedPath]] = defaultdict(dict)
    for unit, nodes in _unsent_paths(analysis):
        found = _handed(analysis, unit, nodes)
        if not found or not found.library or not found.routes or found.library.startswith(known):
            continue
        if found.method or not page_paths(analysis).fullmatch(found.url):
            by_library[found.library][found.at] = found
    for library, paths in by_library.items():
        if modelling(analysis.rules.libraries, library.partition(".")[0]):
            continue  # what its model leaves out takes a path as a key, as a cache does
        first = next(iter(paths.values()))
        message = (
            f"`{library}` has no model, and is handed {counted(len(paths), 'path')} that a route has, such as "
            f"`{first.url}`: requests sent through it may be missing"
        )
        yield Gap("unmodelled-library", message, analysis.place(first.at), len(paths))


def _unsent_paths(analysis: Analysis) -> Iterator[tuple[Anchor, Sequence[ir.Node]]]:
    for file in (one for one in real_client_files(analysis) if language_of(one) == "typescript"):
        for entry in client_entry_points(analysis, file) if not BUILD_CONFIGURATION.search(file) else ():
            requests = requests_of(analysis, entry).of(Request)
            sent = {at for request in requests for variant in request.variants for at in variant.provenance}
            for node in ir.walk(analysis.unit(file, entry.unit)):
                is_path = type(node) is ir.Str and node.value.startswith("/") and len(node.value) > 1
                if is_path and (at := Anchor(file, entry.unit, node.n)) not in sent:
                    yield at, analysis.nodes_down_to(at)


def _handed(analysis: Analysis, unit: Anchor, nodes: Sequence[ir.Node]) -> HandedPath | None:
    end = len(nodes)
    while end > 1 and isinstance(nodes[end - 2], _TEXT):
        end -= 1
    nodes = nodes[:end]
    if not nodes:
        return None
    beside = nodes[-3].entries if len(nodes) > 2 and type(nodes[-3]) is ir.Fields else ()
    holder = {one.key.value: one.value for one in beside if type(one) is ir.Entry and type(one.key) is ir.Str}
    verb = holder.get("method") if any(holder.get(key) is nodes[-1] for key in _URL_KEYS) else None
    method = verb.value.upper() if type(verb) is ir.Str and verb.value.upper() in _VERBS else None
    uses = _uses(analysis, unit, nodes) if dialect_of(unit.file) is SCRIPT else ()
    library = next(filter(None, (_receiver(analysis, *use) for use in uses)), "")
    lost_in = "" if library else _unfollowed_taker(analysis, unit, _up_to_taker(nodes))
    if not library and not method and not lost_in:
        return None
    at = Anchor(unit.file, unit.unit, nodes[-1].n)
    for value in options(value_at(analysis.inspector(at), at)):
        if type(value) is Text and is_path_text(value):
            flat = "".join(part.text if type(part) is Piece else "\0" for part in value.parts).partition("?")[0]
            is_page = not library and not method and page_paths(analysis).fullmatch(flat)
            routes = () if is_page else _lining_up(analysis, at, method, flat)
            if routes or (library and _ROOTED.match(flat)):
                return HandedPath(at, method, flat.replace("\0", "{…}"), library, routes, lost_in)
    return None


def _unfollowed_taker(analysis: Analysis, unit: Anchor, nodes: Sequence[ir.Node]) -> str:
    """Describes the node that ends this path, if what it does with a value is not followed."""
    is_script = dialect_of(unit.file) is SCRIPT
    match nodes[-1:]:
        case [ir.Call(callee=ir.Member(name="bind"))]:
            return "a bound function, and no call of that was followed"
        case [ir.Call(callee=ir.Name(id=called), args=(ir.Str(value=tag), *_))] if called == ELEMENT:
            if is_component_tag(tag) and not unit.file.endswith(SINGLE_FILE):
                return f"`<{tag}>`, which was not seen to send it"
            is_lost = is_component_tag(tag) and not files_of_tag(analysis, unit.file, tag)
            return f"`<{tag}>`, whose source was not found and which may send it" if is_lost else ""
        case [ir.Call(callee=callee) as call] if call in getattr(nodes[-2] if nodes[:-1] else None, "decorators", ()):
            at = Anchor(unit.file, unit.unit, callee.n)
            is_own = is_script and type(value_at(analysis.inspector(at), at)) is Function
            if is_own and not _is_registered(analysis, call, unit):
                return f"the decorator `{ir.dotted(callee)}`, which is not run"
        case [ir.Call(callee=ir.Member(name=name) | ir.Name(id=name) as callee)] if name not in _OF_PLAIN_VALUES:
            at = Anchor(unit.file, unit.unit, callee.n)
            callees = () if _is_of_parameter(unit, nodes, callee) else options(value_at(analysis.inspector(at), at))
            if any(_is_unfollowed(analysis, one, is_script) for one in callees):
                return f"`{ir.dotted(callee) or name}`, which could not be followed and may send it"
    return ""


def _is_of_parameter(unit: Anchor, nodes: Sequence[ir.Node], callee: ir.Node) -> bool:
    """Whether the callee comes from a parameter other than `self`. The runs of the function's callers judge that."""
    binder, top = local_binders(nodes).get(ir.dotted(callee).partition(".")[0]), nodes[0]
    has_receiver = dialect_of(unit.file).explicit_self and "." in unit.unit
    return type(binder) is ir.Param and not (has_receiver and type(top) is ir.Func and top.params[:1] == (binder,))


def _is_unfollowed(analysis: Analysis, callee: Value, is_script: bool) -> bool:
    """Whether nothing is known of a callee; or, on a back end, only that it is of a package which has no model."""
    path = callee.library if type(callee) is Unknown else callee.path if type(callee) is External else ""
    if not path:
        return type(callee) is Unknown
    if is_script:  # `_receiver` judges a script's packages
        return False
    package, _, rest = path.partition(".")
    if package in _JAVA_DOMAINS:
        package += "." + rest.partition(".")[0]
    return package not in _STANDARD and not modelling(analysis.rules.libraries, package)


def _is_registered(analysis: Analysis, decorator: ir.Call, unit: Anchor) -> bool:
    """Whether a decorator makes a route."""
    at = Anchor(unit.file, unit.unit, decorator.n)
    return any(route.endpoint.at == at for route in route_table(analysis).routes)


def _uses(analysis: Analysis, unit: Anchor, nodes: Sequence[ir.Node]) -> Iterator[tuple[Anchor, Sequence[ir.Node]]]:
    """Where the value goes: the node that takes it, or those that take the variable which holds it."""
    taken = _up_to_taker(nodes)
    if not taken or type(assignment := taken[-1]) is not ir.Assign:
        yield unit, taken
    elif type(name := assignment.target) is ir.Name:
        keys = [one.unit for one in mentions(analysis, unit.file, name.id)] if len(taken) == 1 else [unit.unit]
        for key in keys:
            for use in ir.walk(analysis.unit(unit.file, key)):
                if type(use) is ir.Name and use.id == name.id and (key, use.n) != (unit.unit, name.n):
                    at = Anchor(unit.file, key, use.n)
                    yield at, _up_to_taker(analysis.nodes_down_to(at))


def _up_to_taker(nodes: Sequence[ir.Node]) -> Sequence[ir.Node]:
    """The path to the first node that does more than hold the last one or return it; empty where it leads to a page."""
    position = len(nodes) - 2
    while position >= 0:
        node = nodes[position]
        key = node.key.value if type(node) is ir.Entry and type(node.key) is ir.Str else None
        if (node.name if type(node) is ir.Keyword else key) in _PAGE_KEYS:
            return ()
        if type(node) is ir.Return:
            position = max((at for at in range(position) if type(nodes[at]) is ir.Func), default=0)
        elif type(node) is ir.Call and node.callee is nodes[position + 1]:
            return ()
        elif not isinstance(node, _HOLDERS):
            break
        position -= 1
    return nodes[: position + 1]


def _receiver(analysis: Analysis, unit: Anchor, nodes: Sequence[ir.Node]) -> str:
    """The import path of the function or component with no model that ends this path of nodes."""
    taker = nodes[-1] if nodes else None
    called = taker.callee if type(taker) is ir.Call else taker.tag if type(taker) is ir.Jsx else None
    if called is None or (type(called) is ir.Member and called.name in _NO_CLIENT):
        return ""
    at = Anchor(unit.file, unit.unit, called.n)
    for callee in options(value_at(analysis.inspector(at), at)):
        path = callee.library if type(callee) is Unknown else ""
        if type(callee) is External and not analysis.rules.function(callee.path):
            path = "" if type(callee.receiver) is Handle and callee.receiver.state == INERT else callee.path
        if may_send(path) and path not in analysis.rules.sends_nothing and not _is_for_servers(path):
            return path
    return ""


def _is_for_servers(path: str) -> bool:
    package = path.partition(".")[0] + "/"
    others = (one for library in KNOWN_LIBRARIES if library.role != "client" for one in library.paths)
    return package.startswith(("@nestjs/", "@fastify/", *(f"{one}/" for one in others)))


def _lining_up(analysis: Analysis, at: Anchor, method: str | None, flat: str) -> tuple[Route, ...]:
    is_whole = "://" in flat or flat.startswith("\0")
    pieces = re.split("(\0)", flat if is_whole else "\0/" + flat.lstrip("/"))
    url = tuple(_BASE if piece == "\0" else Piece(piece, at) for piece in pieces if piece)
    found = link(analysis, Variant(method or Unknown("the method"), url, frozenset()), at.file, False)
    routes = (found.route,) if found.route else found.candidates if found.cause in ("tie", "unknown-base") else ()
    return tuple(route for route in routes if route.handler)
