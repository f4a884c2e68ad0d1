"""A parsed file: its units, each packed apart so that an edit disturbs only its own."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from functools import lru_cache
from itertools import compress, count
from operator import attrgetter
from typing import Literal

import msgspec
from msgspec import Struct

from seamline.syntax import ir

UnitKind = Literal["function", "class", "method", "statement", "imports"]
TEMPLATE_UNIT = "<template>"
ELEMENT = "<element>"  # the function that a tag of a template stands for
POSTED_FORM = "<posted form>"  # the function that the `action` of such a form goes through in JSX
ITEMS = "<items>"  # the function that gives what a loop of a template goes through
LINK_ATTRIBUTES = ("href", "src")  # a browser loads what these hold
WHOLE_MODULE = "="  # the export that `module.exports = ...` makes


class Header(Struct, frozen=True, array_like=True, gc=False):
    """What can be known of a unit without unpacking it.

    A unit is one top-level statement or definition, or one method or inner class of such a class.
    `words` are the names and member names that it mentions, each between spaces; `head` are those in
    its decorators. `changes` are the module's names that it mutates in place, and `assigns` the
    members and outer variables that it sets.
    """

    key: str
    kind: UnitKind
    name: str
    owner: str
    binds: tuple[str, ...]
    changes: tuple[str, ...]
    assigns: tuple[str, ...]
    head: str
    words: str

    def mentions(self, word: str) -> bool:
        padded = f" {word} "
        return padded in self.words or padded in self.head


class Imported(Struct, frozen=True, array_like=True, gc=False):
    """An `ir.Import`, and the unit whose function holds it, if one does.

    `replaces`: it always runs, and binds its name anew if an import above it did so already.
    """

    module: str
    name: str
    local: str
    exported: str = ""
    inside: str = ""
    replaces: bool = False


class Parsed(Struct, frozen=True, array_like=True, gc=False):
    """`exports` maps an exported name to the local one. `spans` holds each node's start and end byte."""

    headers: tuple[Header, ...] = ()
    imports: tuple[Imported, ...] = ()
    exports: dict[str, str] = {}
    package: str = ""
    units: dict[str, bytes] = {}
    spans: dict[str, bytes] = {}
    refusal: str = ""


_number_of = attrgetter("n")
pack = msgspec.msgpack.Encoder().encode
unpack_file = msgspec.msgpack.Decoder(Parsed).decode
_unit_decoder: msgspec.msgpack.Decoder[ir.Node] = msgspec.msgpack.Decoder(ir.Node)


@lru_cache(maxsize=7_000)
def unpack(unit: bytes) -> ir.Node:
    return _unit_decoder.decode(unit)


class Numbered:
    """A unit's nodes by number. Of several that share one, the deepest counts."""

    def __init__(self, top: ir.Node) -> None:
        self._nodes = nodes = [top]  # level by level
        self._parents = parents = array("I")  # the positions of the nodes that have children
        self._starts = starts = array("I")  # and of the first child of each
        # The lists grow as they are read, and leaves are passed over in C.
        for position in compress(count(), map(ir.CHILDREN.__contains__, map(type, nodes))):
            parents.append(position)
            starts.append(len(nodes))
            nodes += ir.CHILDREN[type(nodes[position])](nodes[position])
        self._positions = dict(zip(map(_number_of, nodes), count()))

    def node(self, number: int) -> ir.Node | None:
        return self._nodes[self._positions[number]] if number in self._positions else None

    def path_to(self, number: int) -> list[ir.Node]:
        """From the top down."""
        if (position := self._positions.get(number)) is None:
            return []
        path = [self._nodes[position]]
        while position:
            position = self._parents[bisect_right(self._starts, position) - 1]
            path.append(self._nodes[position])
        return path[::-1]


@lru_cache(maxsize=1_200)
def numbered(unit: bytes) -> Numbered:
    return Numbered(unpack(unit))


@lru_cache(maxsize=8_000)
def nodes_down_to(unit: bytes, number: int) -> tuple[ir.Node, ...]:
    """The searches for the callers of neighbouring requests climb through the same nodes."""
    return tuple(numbered(unit).path_to(number))


def is_component_tag(tag: str) -> bool:
    """HTML's own tags have neither capitals nor hyphens."""
    return "-" in tag or not tag.islower()


def pascal_case(name: str) -> str:
    """Vue takes `book-list`, `bookList` and `BookList` for one name."""
    return "".join(word[:1].upper() + word[1:] for word in name.split("-"))


def camel_case(name: str) -> str:
    return name[:1] + pascal_case(name)[1:]
