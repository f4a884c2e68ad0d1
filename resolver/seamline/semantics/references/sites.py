"""IR nodes that know their surroundings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import repeat

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.semantics.program import Program, headers
from seamline.syntax import ir
from seamline.syntax.parsing import parse
from seamline.syntax.units import Header, Parsed, unpack

LIBRARY = "<library>"  # the file that holds the language's own classes
_QUOTE_OPENING = b"_=("
_WORD_FIELDS: dict[type[ir.Node], str] = {
    ir.Name: "id",
    ir.Str: "value",
    **dict.fromkeys((ir.Member, ir.Keyword, ir.Import, ir.Deferred), "name"),
}


class Site(Struct, eq=False):
    """A node in its place. There is one for each node, so sites compare by identity."""

    node: ir.Node
    parent: Site | None
    unit: Unit

    def __getitem__(self, node: ir.Node) -> Site:
        """The site of another node of this unit."""
        return self.unit.sites[node.n]

    @property
    def up(self) -> Site:
        """The parent, with a method's stand-in passed over. The top of a file is its own."""
        parent = self.parent or self
        return parent.up if type(parent.node) is ir.Deferred else parent

    @property
    def anchor(self) -> Anchor:
        return Anchor(self.unit.file, self.unit.key, self.node.n)

    @property
    def word(self) -> str:
        field = _WORD_FIELDS.get(type(self.node))
        return getattr(self.node, field) if field else ""

    def climb(self) -> Iterator[tuple[Site, Site]]:
        """Each ancestor, after the child through which it is reached."""
        child = self
        while parent := child.parent:
            yield child, parent
            child = parent

    def enclosing(self, *kinds: type[ir.Node]) -> Site | None:
        return next((parent for _, parent in self.climb() if isinstance(parent.node, kinds)), None)


class Unit:
    """The sites of one unit. A method's top hangs from its class, and a quoted annotation's from its string."""

    def __init__(self, file: str, key: str, top: ir.Node, parent: Site | None, quoted_spans: bytes = b"") -> None:
        self.file, self.key, self.quoted_spans = file, key, quoted_spans
        self.top = Site(top, parent, self)
        self.sites: dict[int, Site] = {}
        self.named: defaultdict[str, list[Site]] = defaultdict(list)
        pending = [self.top]
        while pending:
            site = pending.pop()
            node = site.node
            self.sites[node.n] = site
            if field := _WORD_FIELDS.get(type(node)):
                self.named[getattr(node, field)].append(site)
                if type(node) is ir.Import and node.local != node.name:
                    self.named[node.local].append(site)
            if children := ir.CHILDREN.get(type(node)):
                pending += map(Site, reversed(children(node)), repeat(site), repeat(self))


class Units:
    """Loads each unit once. It is valid until the next edit."""

    def __init__(self, program: Program, suffix: str) -> None:
        self.program = program
        self._library = _library(suffix)
        self._loaded: dict[tuple[str, str], Unit] = {}
        self._quoted: dict[Site, Site | None] = {}

    def __len__(self) -> int:
        return len(self._loaded)

    def headers(self, file: str) -> dict[str, Header]:
        return self._library[1] if file == LIBRARY else headers(self.program, file)

    def unit(self, file: str, key: str) -> Unit:
        unit = self._loaded.get((file, key))
        if unit is None:
            header, parent = self.headers(file).get(key), None
            if header and header.owner:
                stand_ins = self.unit(file, header.owner).named[header.name]
                parent = next((s for s in stand_ins if isinstance(s.node, ir.Deferred) and s.node.unit == key), None)
            top = unpack(self._library[0].units[key]) if file == LIBRARY else self.program.unit(file, key)
            unit = self._loaded[file, key] = Unit(file, key, top, parent)
        return unit

    def site(self, at: Anchor) -> Site | None:
        return self.unit(at.file, at.unit).sites.get(at.node)

    def quoted(self, string: Site) -> Site | None:
        """The Python expression that a string spells."""
        if string not in self._quoted:
            facts, found = parse("py", _QUOTE_OPENING + string.word.encode(errors="replace") + b")"), None
            if "_" in facts.units and isinstance(top := unpack(facts.units["_"]), ir.Assign) and top.value:
                found = Unit(string.unit.file, string.unit.key, top.value, string, facts.spans["_"]).top
            self._quoted[string] = found
        return self._quoted[string]

    def span(self, site: Site) -> tuple[int, int]:
        """The bytes of the site's word."""
        unit, size = site.unit, len(site.word.encode(errors="replace"))
        if unit.quoted_spans and unit.top.parent:
            shift = self.span(unit.top.parent)[0] - len(_QUOTE_OPENING)
            start, end = (shift + memoryview(unit.quoted_spans).cast("I")[2 * site.node.n + i] for i in (0, 1))
        else:
            start, end = self.program.span(site.anchor)
        match site.node:
            case ir.Member():
                return end - size, end
            case ir.Keyword():
                return start, start + size
            case ir.Str() | ir.Name() if end - start > size:  # within quotes
                written = (self.program.files.text(unit.file) or b"")[start:end]
                start += max(written.rfind(site.word.encode(errors="replace")), 0)
                return start, start + size
        return start, end


@cache
def _library(suffix: str) -> tuple[Parsed, dict[str, Header]]:
    facts = parse(suffix, files(__package__).joinpath(f"library.{suffix}.txt").read_text("utf-8").encode())
    return facts, {header.key: header for header in facts.headers}


def holder(site: Site) -> Site | None:
    """The assignment, parameter, loop or definition that gives this name or member a value, if one does."""
    for child, parent in site.climb():
        match parent.node:
            case ir.Assign(target=target) | ir.Param(target=target) | ir.Loop(target=target):
                return parent if target is child.node else None
            case ir.Func(name=name) | ir.ClassDef(name=name):
                return parent if name is child.node else None
            case ir.Entry(value=inner) | ir.Default(target=inner) if inner is child.node:
                continue
            case ir.Items() | ir.Fields() | ir.Spread():
                continue
        break
    return None


def kind_of(site: Site) -> str:
    """Of a class, or of syntax that has no node of its own."""
    return site.node.kind if isinstance(site.node, ir.ClassDef | ir.Other) else ""


def modifiers_of(site: Site) -> tuple[str, ...]:
    return site.node.modifiers if isinstance(site.node, ir.Func | ir.Assign | ir.Param) else ()


def position(node: ir.Node, among: ir.Nodes) -> int:
    """Its index, or -1."""
    return next((index for index, other in enumerate(among) if other is node), -1)


def last_name(node: ir.Node | None) -> str:
    """`c` of `a.b.c`, of `c(...)` and of `c[...]`."""
    match node:
        case ir.Name(id=name) | ir.Member(name=name):
            return name
        case ir.Call(callee=inner) | ir.Index(obj=inner):
            return last_name(inner)
    return ""


def listed(node: ir.Node) -> ir.Nodes:
    """The arguments between the brackets of a generic type."""
    return node.items if isinstance(node, ir.Items) else (node,)
