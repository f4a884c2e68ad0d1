"""A workspace's files as units of IR, and the way between anchors and positions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from seamline.base.anchors import TEXT_UNIT, Anchor, Place
from seamline.base.memo import Memo, firewall_query, query
from seamline.source.cache import DiskCache
from seamline.source.files import Files
from seamline.source.paths import TEMPLATE_SUFFIXES, language_of
from seamline.source.stored_results import StoredResults
from seamline.syntax import ir, units
from seamline.syntax.store import ParseStore
from seamline.syntax.templates import inline_scripts
from seamline.syntax.units import Header, Parsed

_MISSING = units.pack(ir.Other(0, "missing"))


class Program:
    def __init__(self, roots: Sequence[str]) -> None:
        self.memo = Memo()
        self.cache = DiskCache()
        self.files = Files(self.memo, roots, self.cache)
        self.store = ParseStore(self.cache)
        self.stored_results: StoredResults | None = None

    def unit(self, file: str, key: str) -> ir.Node:
        return units.unpack(_packed(self, file, key))

    def node(self, at: Anchor) -> ir.Node | None:
        packed = _packed(self, at.file, at.unit)
        top = units.unpack(packed)
        return top if top.n == at.node else units.numbered(packed).node(at.node)

    def nodes_down_to(self, at: Anchor) -> list[ir.Node]:
        """From its unit to the anchor's node."""
        return list(units.nodes_down_to(_packed(self, at.file, at.unit), at.node))

    def span(self, at: Anchor) -> tuple[int, int]:
        """Byte offsets. Nothing memoised may keep them."""
        if span := at.span:
            return span
        spans = memoryview(parsed(self, at.file).spans.get(at.unit, b"")).cast("I")
        return (spans[2 * at.node], spans[2 * at.node + 1]) if 2 * at.node < len(spans) else (0, 0)

    def enclosing(self, at: Anchor) -> Anchor:
        """For a span, the innermost node that holds it, if its file has any. Any other anchor is itself."""
        return _node_around(self, at) if at.span else at

    def place(self, at: Anchor) -> Place:
        if at.unit != TEXT_UNIT:
            return self.place_between(at.file, *self.span(at))
        line = self.files.lines(at.file).line(at.node)
        return Place(at.file, at.node, len(line) - len(line.lstrip()), at.node, len(line))

    def place_between(self, file: str, start: int, end: int) -> Place:
        lines = self.files.lines(file)
        return Place(file, *lines.position(start), *lines.position(end))

    def path_to(self, file: str, offset: int) -> tuple[str, list[ir.Node]]:
        """The unit at an offset, and its nodes from the outermost to the innermost that holds the offset."""
        best: Anchor | None = None
        narrowest = (True, 1 << 40)
        for key, table in parsed(self, file).spans.items():
            first, last = _extent(table)
            if not first <= offset <= last:
                continue
            if found := _innermost(self.unit(file, key), memoryview(table).cast("I"), offset):
                fit, node = found
                if fit <= narrowest:
                    best, narrowest = Anchor(file, key, node.n), fit
        return (best.unit, self.nodes_down_to(best)) if best else ("", [])


@lru_cache(maxsize=5_000)
def _extent(table: bytes) -> tuple[int, int]:
    spans = memoryview(table).cast("I")
    return min(spans, default=1), max(spans, default=0)


@query
def _node_around(program: Program, span: Anchor) -> Anchor:
    unit, path = program.path_to(span.file, span.node)
    return Anchor(span.file, unit, path[-1].n) if path else span


def _innermost(top: ir.Node, spans: Sequence[int], offset: int) -> tuple[tuple[bool, int], ir.Node] | None:
    """A node that holds the offset wins over one that only ends there; then the narrower, then the deeper."""
    best = None
    for node in ir.walk(top):
        start, end = spans[2 * node.n], spans[2 * node.n + 1]
        if start <= offset <= end and start < end and not _is_synthetic(node):
            fit = (offset == end and not isinstance(node, ir.Name | ir.Member), end - start)
            if best is None or fit <= best[0]:
                best = (fit, node)
    return best


def _is_synthetic(node: ir.Node) -> bool:
    return isinstance(node, ir.Deferred) or (isinstance(node, ir.Name) and node.id.startswith("<"))


@query
def parsed(program: Program, file: str) -> Parsed:
    """Changes with every edit, as it holds positions: read it through a narrower query."""
    is_page = file.endswith(TEMPLATE_SUFFIXES) and not script_of_template(program, file)
    if is_page and (scripts := inline_scripts(program.files.text(file) or b"")):
        return program.store.parsed(file + ".js", scripts, keep=not program.files.is_open(file))
    text = program.files.text(file) if language_of(file) or script_of_template(program, file) else None
    result = program.store.parsed(file, text, keep=not program.files.is_open(file)) if text else Parsed()
    if result.refusal:
        program.files.skipped[file] = result.refusal
    return result


def script_of_template(program: Program, file: str) -> str | None:
    """The script beside an HTML file, if that is an Angular component whose template it is."""
    script = file.removesuffix(".html") + ".ts"
    return script if file.endswith(".html") and script in program.files.with_word("typescript", "templateUrl") else None


@firewall_query
def headers(program: Program, file: str) -> dict[str, Header]:
    """By unit key, in the file's order."""
    return {header.key: header for header in parsed(program, file).headers}


@firewall_query
def unit_order(program: Program, file: str) -> dict[str, int]:
    return {key: position for position, key in enumerate(headers(program, file))}


@firewall_query
def _packed(program: Program, file: str, key: str) -> bytes:
    return parsed(program, file).units.get(key, _MISSING)
