"""What a template is made of, in any framework. Offsets are bytes of its file."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from tree_sitter import Node as Syntax


class Span(NamedTuple):
    start: int
    end: int


class Attribute(NamedTuple):
    """`value` is pieces of text and expressions; for an event, the statements of its handler."""

    name: str
    span: Span
    value: list[Span | Syntax]
    is_event: bool = False


class Element(NamedTuple):
    """`span` is its opening tag."""

    tag: str
    span: Span
    attributes: list[Attribute]


class Binding(NamedTuple):
    """Within `span`, the names of `target` hold `source`, or each of its items. With no source they are unknown."""

    span: Span
    target: Syntax
    source: Syntax | None = None
    is_loop: bool = False


@dataclass
class Template:
    """`expressions` are those that belong to no element."""

    elements: list[Element] = field(default_factory=list)
    bindings: list[Binding] = field(default_factory=list)
    expressions: list[Syntax] = field(default_factory=list)

    def add(self, *expressions: Syntax | None) -> None:
        self.expressions += filter(None, expressions)


class Reader(Protocol):
    """The grammars, for one file."""

    source: bytes

    def html(self, markup: bytes) -> Syntax:
        """The tree of a text whose offsets are the file's."""

    def expression(self, start: int, end: int) -> Syntax | None:
        """None if these bytes are not one whole expression."""

    def statements(self, start: int, end: int) -> list[Syntax]:
        """Those that have no error."""
