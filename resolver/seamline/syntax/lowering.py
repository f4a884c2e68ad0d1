"""What the lowering of every language shares: numbering nodes and cutting a file into units."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, ClassVar

from tree_sitter import Node as Syntax

from seamline.source.words import PATH_TEXT
from seamline.syntax import ir
from seamline.syntax.reuse import Lowered, Reusable
from seamline.syntax.units import Header, Imported, Parsed, UnitKind, pack

_IN_PLACE = frozenset(
    {"append", "extend", "insert", "update", "setdefault", "add", "remove", "pop", "clear", "reverse"}
    | {"push", "unshift", "shift", "splice", "set"}
)
looks_like_path = re.compile(r"(?!http://www\.w3\.org/)[\w.:-]*/[^\s]*\Z").match  # every SVG names its namespace
_LARGEST_INTEGER = 1 << 62


_Handler = Callable[[Any, Syntax], ir.Node]


class _Handlers(dict[str, _Handler]):
    def __missing__(self, kind: str) -> _Handler:
        self[kind] = Lowering.other
        return Lowering.other


class Lowering:
    """A language subclasses this with one `on_<node type>` method per kind of syntax that it knows."""

    _known: ClassVar[_Handlers]

    def __init_subclass__(cls) -> None:
        cls._known = _Handlers({name[3:]: getattr(cls, name) for name in dir(cls) if name.startswith("on_")})

    def __init__(self, source: bytes, reusable: Reusable | None = None) -> None:
        self.source, self._reusable = source, reusable
        self.exports: dict[str, str] = {}
        self.package = ""
        self.inline = 0  # inside a function or a statement, classes keep their methods
        self.functions = 0
        self.key = ""
        self.words: set[str] = set()
        self.head: set[str] = set()
        self.assigns: set[str] = set()
        self._handlers = self._known  # an instance's attribute is read faster than its class's
        self._spans: list[int] = []
        self._headers: list[Header | None] = []
        self._imports: list[Imported] = []
        self._units: dict[str, bytes] = {}
        self._span_tables: dict[str, bytes] = {}
        self._key_counts: Counter[str] = Counter()

    def top_level(self, statements: list[Syntax]) -> None:
        """Make units of a file's statements."""
        raise NotImplementedError

    def finish(self) -> Parsed:
        headers = tuple(header for header in self._headers if header)
        return Parsed(headers, tuple(self._imports), self.exports, self.package, self._units, self._span_tables)

    # Units

    def unit(self, name: str, kind: UnitKind, build: Callable[[], ir.Node]) -> str:
        """Lower one unit, within the class being lowered if there is one, and return its key."""
        outer = (self.key, self._spans, self.words, self.head, self.assigns)
        owner = self.key
        key = f"{owner}.{name}" if owner else name or "<statement>"
        self._key_counts[key] += 1
        if self._key_counts[key] > 1:
            key = f"{key}#{self._key_counts[key]}"
        self.key, self._spans, self.words, self.head, self.assigns = key, [], set(), set(), set()
        slot = len(self._headers)
        self._headers.append(None)
        node = build()
        binds: dict[str, None] = {}
        changes: dict[str, None] = {}
        if not owner and kind != "imports":
            _module_effects(node, binds, changes)
        self._headers[slot] = Header(
            key,
            kind,
            name,
            owner,
            tuple(binds),
            tuple(changes),
            tuple(sorted(self.assigns)),
            _spaced(self.head),
            _spaced(self.words),
        )
        self._units[key] = pack(node)
        self._span_tables[key] = array("I", self._spans).tobytes()
        self.key, self._spans, self.words, self.head, self.assigns = outer
        return key

    def definition(self, syntax: Syntax, name: str, kind: UnitKind, build: Callable[[], ir.Node]) -> str:
        """A unit that its own text decides. While its file is typed in, it is lowered only when that text changes."""
        key, start = f"{self.key}.{name}" if self.key else name, syntax.start_byte
        if self._reusable is None or not name or key in self._key_counts or syntax.has_error:
            return self.unit(name, kind, build)
        known = (key, self.source[start : syntax.end_byte])
        if lowered := self._reusable.before.get(known):
            self._key_counts[key] = 1
            self._headers += lowered.headers
            self._imports += lowered.imports
            self._units |= lowered.units
            self._span_tables |= lowered.spans_from(start)
        else:
            first_header, first_import = len(self._headers), len(self._imports)
            self.unit(name, kind, build)
            headers = list(filter(None, self._headers[first_header:]))
            keys = list(islice(reversed(self._units), len(headers)))[::-1]
            units, spans = ({one: table[one] for one in keys} for table in (self._units, self._span_tables))
            lowered = Lowered(start, headers, units, spans, self._imports[first_import:])
        self._reusable.now[known] = lowered
        return key

    def member(self, syntax: Syntax, name: str, kind: UnitKind, build: Callable[[], ir.Node]) -> ir.Node:
        """A method or inner class: a unit of its own, unless its class is local."""
        if self.inline:
            return build()
        before = syntax.prev_named_sibling if self._reusable else None
        is_whole = before is None or before.type not in ("decorator", "comment")  # TypeScript's stand beside it
        number = self.at(syntax)
        return ir.Deferred(
            number, name, self.definition(syntax, name, kind, build) if is_whole else self.unit(name, kind, build)
        )

    def inlined(self, build: Callable[[], ir.Node]) -> ir.Node:
        self.inline += 1
        node = build()
        self.inline -= 1
        return node

    def decorators(self, expressions: Iterable[Syntax]) -> ir.Nodes:
        """Their words are kept apart, so that finding routes never opens a handler's body."""
        if self.inline:
            return self.each(expressions)
        body_words, self.words = self.words, self.head
        lowered = self.each(expressions)
        self.words = body_words
        return lowered

    def imported(self, node: ir.Import, *, replaces: bool = False) -> ir.Import:
        inside = self.key if self.functions else ""
        self._imports.append(Imported(node.module, node.name, node.local, node.exported, inside, replaces))
        return node

    # Nodes. These run millions of times, so they repeat a line rather than call each other.

    def at(self, syntax: Syntax) -> int:
        """A new node number, for this range."""
        spans = self._spans
        spans += syntax.byte_range
        return (len(spans) >> 1) - 1

    def between(self, start: int, end: int) -> int:
        self._spans += (start, end)
        return (len(self._spans) >> 1) - 1

    def text(self, syntax: Syntax) -> str:
        start, end = syntax.byte_range
        return self.source[start:end].decode("utf-8", "replace")

    def lower(self, syntax: Syntax) -> ir.Node:
        return self._handlers[syntax.type](self, syntax)

    def other(self, syntax: Syntax) -> ir.Node:
        return ir.Other(self.at(syntax), syntax.type, self.each(syntax.named_children))

    def each(self, syntaxes: Iterable[Syntax]) -> ir.Nodes:
        handlers, nodes = self._handlers, []
        for syntax in syntaxes:
            if not syntax.is_extra or syntax.is_error:
                nodes.append(handlers[syntax.type](self, syntax))
        return tuple(nodes)

    def field(self, syntax: Syntax, name: str) -> ir.Node:
        """A child that the grammar promises. Broken code may lack it all the same."""
        child = syntax.child_by_field_name(name)
        return ir.Other(self.at(syntax), "missing") if child is None else self._handlers[child.type](self, child)

    def optional(self, syntax: Syntax, name: str) -> ir.Node | None:
        child = syntax.child_by_field_name(name)
        return None if child is None else self._handlers[child.type](self, child)

    def field_text(self, syntax: Syntax, name: str) -> str:
        child = syntax.child_by_field_name(name)
        if child is None:
            return ""
        start, end = child.byte_range
        return self.source[start:end].decode("utf-8", "replace")

    def first(self, syntax: Syntax) -> ir.Node:
        """The node that this syntax merely wraps."""
        for child in syntax.named_children:
            if not child.is_extra:
                return self._handlers[child.type](self, child)
        return ir.Other(self.at(syntax), "missing")

    def name(self, syntax: Syntax) -> ir.Name:
        start, end = span = syntax.byte_range
        word = self.source[start:end].decode("utf-8", "replace")
        self.words.add(word)
        spans = self._spans
        spans += span
        return ir.Name((len(spans) >> 1) - 1, word)

    def declared_name(self, syntax: Syntax) -> ir.Name | None:
        child = syntax.child_by_field_name("name")
        return None if child is None else ir.Name(self.at(child), self.text(child))

    def attribute(self, syntax: Syntax, obj: ir.Node, name: str) -> ir.Member:
        self.words.add(name)
        spans = self._spans
        spans += syntax.byte_range
        return ir.Member((len(spans) >> 1) - 1, obj, name)

    def string(self, number: int, value: str) -> ir.Str:
        if "/" in value and looks_like_path(value):
            self.words.add(PATH_TEXT)
        return ir.Str(number, value)

    def number(self, syntax: Syntax) -> ir.Node:
        text = self.text(syntax).replace("_", "")
        try:
            value = float(text) if "." in text else int(text, 0)
        except ValueError:
            return ir.Other(self.at(syntax), "number")
        return ir.Lit(self.at(syntax), value if abs(value) < _LARGEST_INTEGER else _LARGEST_INTEGER)

    def stepped(self, syntax: Syntax, target: ir.Node) -> ir.Node:
        """`++` or `--`, before or after its target."""
        written, amount = self.text(syntax), ir.Lit(self.between(syntax.end_byte, syntax.end_byte), 1)
        is_postfix = written.endswith(("++", "--"))
        operator = written[-1] if is_postfix else written[0]
        return ir.Assign(self.at(syntax), target, amount, operator, modifiers=("postfix",) * is_postfix)

    def note_assigned(self, target: ir.Node) -> None:
        if isinstance(target, ir.Member):
            self.assigns.add(target.name)


def named(syntax: Syntax | None) -> list[Syntax]:
    """The children that are neither punctuation nor comments."""
    return [child for child in syntax.named_children if not child.is_extra or child.is_error] if syntax else []


def recovered(statements: Iterable[Syntax]) -> Iterator[Syntax]:
    """The statements, with those that a syntax error swallowed."""
    for statement in statements:
        if statement.is_error:
            yield from recovered(statement.named_children)
        elif not statement.is_extra:
            yield statement


def chained(arms: list[tuple[int, ir.Node, ir.Nodes]], otherwise: ir.Nodes) -> ir.Nodes:
    """Numbered tests and their bodies, as nested `If` nodes."""
    for number, test, body in reversed(arms):
        otherwise = (ir.If(number, test, body, otherwise),)
    return otherwise


def _spaced(words: set[str]) -> str:
    return f" {' '.join(sorted(words))} " if words else ""


def changed_name(node: ir.Node) -> str | None:
    """The variable that this statement mutates in place."""
    target: ir.Node
    if type(node) is ir.Call and type(node.callee) is ir.Member and node.callee.name in _IN_PLACE:
        target = node.callee
    elif type(node) is ir.Call and node.args and ir.dotted(node.callee) == "Object.assign":
        target = node.args[0]
    elif type(node) is ir.Unary and node.op == "delete":
        target = node.operand
    elif type(node) is ir.Assign and type(node.target) is not ir.Name:
        target = node.target
    else:
        return None
    while type(target) is ir.Member or type(target) is ir.Index:
        target = target.obj
    return target.id if isinstance(target, ir.Name) else None


def _module_effects(node: ir.Node, binds: dict[str, None], changes: dict[str, None]) -> None:
    inner: ir.Nodes = ()
    if changed := changed_name(node):
        changes[changed] = None
    match node:
        case ir.Func(name=ir.Name(id=name)) | ir.ClassDef(name=ir.Name(id=name)):
            binds[name] = None
        case ir.Assign():
            binds.update((name.id, None) for name in ir.bound_names(node.target))
            inner = (node.value,) if isinstance(node.value, ir.Assign) else ()
        case ir.If():
            inner = node.then + node.otherwise
        case ir.Try():
            inner = node.body + node.handlers + node.final
        case ir.Loop() | ir.Block():
            inner = node.body
        case ir.Call(callee=ir.Member(name="forEach" | "each"), args=(*_, ir.Func() as each)):
            own = {name.id: None for param in each.params for name in ir.bound_names(param.target)}
            inside: dict[str, None] = {}
            for statement in each.body:
                _module_effects(
                    statement.value or statement if type(statement) is ir.Return else statement, own, inside
                )
            changes.update((name, None) for name in inside if name not in own)
    for statement in inner:
        _module_effects(statement, binds, changes)
