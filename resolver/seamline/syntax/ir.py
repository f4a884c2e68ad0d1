"""The IR that all languages share.

A node holds no position: `n` numbers it within its unit, and the file's span table has its range.
Patterns and types are ordinary expressions: `A<B>` and `A[B]` are both an `Index`, `A | B` a `Binary`.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from operator import attrgetter
from typing import Any, TypeAlias

from msgspec import Struct


class Base(Struct, frozen=True, array_like=True, gc=False, omit_defaults=True, tag_field="_"):
    n: int


class Name(Base, frozen=True, tag=1):
    id: str


class Str(Base, frozen=True, tag=2):
    value: str


class Lit(Base, frozen=True, tag=3):
    value: bool | int | float | None


class Regex(Base, frozen=True, tag=4):
    pattern: str
    flags: str


class Template(Base, frozen=True, tag=5):
    parts: Nodes


class Member(Base, frozen=True, tag=6):
    """`obj.name`. The name ends where the node's span does."""

    obj: Node
    name: str


class Index(Base, frozen=True, tag=7):
    obj: Node
    key: Node


class Slice(Base, frozen=True, tag=8):
    start: Node | None
    stop: Node | None


class Call(Base, frozen=True, tag=9):
    """A tagged template is a call with one `Template`. A decorator or annotation is a `Call` or a name."""

    callee: Node
    args: Nodes
    new: bool = False
    types: Nodes = ()
    tagged: bool = False
    awaited: bool = False  # in a script


class Keyword(Base, frozen=True, tag=10):
    """A named argument or a JSX attribute. The name starts where the node's span does."""

    name: str
    value: Node


class Spread(Base, frozen=True, tag=11):
    value: Node
    keyed: bool = False  # Python's `**`


class Binary(Base, frozen=True, tag=12):
    """Logical operators are `and`, `or` and `??`; every equality is `==` or `!=`, which `is_strict` for `===`."""

    op: str
    left: Node
    right: Node
    is_strict: bool = False


class Unary(Base, frozen=True, tag=13):
    """`not`, `-`, `typeof` and the like; `with` is what a context manager yields. `await` is dropped."""

    op: str
    operand: Node


class Cond(Base, frozen=True, tag=14):
    test: Node
    then: Node
    otherwise: Node


class Items(Base, frozen=True, tag=15):
    """A list, tuple or set, or a pattern that takes one apart."""

    items: Nodes


class Fields(Base, frozen=True, tag=16):
    """A dict or an object, or a pattern that takes one apart: `Entry` and `Spread` nodes."""

    entries: Nodes


class Entry(Base, frozen=True, tag=17):
    key: Node
    value: Node


class Default(Base, frozen=True, tag=18):
    """`target = value` inside a pattern."""

    target: Node
    value: Node


class Param(Base, frozen=True, tag=19):
    """`kind` is empty, `*`, `**` or `keyword`. With modifiers, a constructor's parameter is a field too."""

    target: Node
    type: Node | None = None
    default: Node | None = None
    kind: str = ""
    decorators: Nodes = ()
    modifiers: tuple[str, ...] = ()
    optional: bool = False


class Func(Base, frozen=True, tag=20):
    """Modifiers with a meaning: `static`, `get`, `set`, `abstract` (no body), `arrow` (no `this` of its own),
    `declared` (binds its name), `constructor`, and `implicit-this` (free names may be members of `this`).
    """

    name: Name | None
    params: tuple[Param, ...]
    body: Nodes
    decorators: Nodes = ()
    returns: Node | None = None
    modifiers: tuple[str, ...] = ()
    type_params: tuple[Param, ...] = ()


class ClassDef(Base, frozen=True, tag=21):
    """`kind` is `class`, `interface`, `enum`, `record` or `annotation`. Fields are `Assign` members."""

    name: Name | None
    bases: Nodes
    members: Nodes
    decorators: Nodes = ()
    interfaces: Nodes = ()
    kind: str = "class"
    modifiers: tuple[str, ...] = ()
    type_params: tuple[Param, ...] = ()


class Deferred(Base, frozen=True, tag=22):
    """Stands in a class for a method or inner class that is a unit of its own."""

    name: str
    unit: str


class Assign(Base, frozen=True, tag=23):
    """`op` is the operator of `+=` and its kin. `declares` is `let`, `const`, `var`, `field`, `type` or empty."""

    target: Node
    value: Node | None
    op: str = ""
    type: Node | None = None
    declares: str = ""
    decorators: Nodes = ()
    modifiers: tuple[str, ...] = ()


class Comprehension(Base, frozen=True, tag=24):
    """Loops around a `Yield`, which yields an `Entry` if the result is a dict."""

    loop: Node
    keyed: bool = False


class Yield(Base, frozen=True, tag=25):
    value: Node | None


class Jsx(Base, frozen=True, tag=26):
    """The tag of a host element is a `Str`. `closing` is the name in the closing tag."""

    tag: Node
    props: Nodes
    children: Nodes = ()
    closing: Node | None = None


class Cast(Base, frozen=True, tag=27):
    value: Node
    type: Node


class Return(Base, frozen=True, tag=28):
    value: Node | None


class Jump(Base, frozen=True, tag=29):
    """`raise`, `break` or `continue`. It leaves `outward` loops before it reaches its own; a switch is a loop too."""

    kind: str
    value: Node | None = None
    outward: int = 0


class If(Base, frozen=True, tag=30):
    """Also each arm of a switch or a match."""

    test: Node
    then: Nodes
    otherwise: Nodes = ()


class Loop(Base, frozen=True, tag=31):
    """Over `source`, or over its keys. A loop with no target repeats while `source` holds.

    The first `steps` nodes of the body are the update of a `for (;;)`: they run after each iteration.
    """

    target: Node | None
    source: Node
    body: Nodes
    keys: bool = False
    type: Node | None = None
    steps: int = 0
    tests_last: bool = False


class Try(Base, frozen=True, tag=32):
    body: Nodes
    handlers: Nodes
    final: Nodes = ()


class Block(Base, frozen=True, tag=33):
    body: Nodes


class Import(Base, frozen=True, tag=34):
    """Binds `local` to `name` of `module`. Its span is the imported name's.

    `name` is empty for the module itself, `*` for all its names, and `=` for what `require` returns.
    A re-export has no `local`, and is `exported` under a name. `alias` is where the new name is written.
    """

    module: str
    name: str
    local: str
    exported: str = ""
    alias: Name | None = None


class Other(Base, frozen=True, tag=35):
    """Syntax with no meaning to the evaluator. Its children are still visited, unless its kind is `type`."""

    kind: str
    children: Nodes = ()


FALLS_THROUGH = "falls through"  # the kind of the `Other` that ends an arm of a switch with no `break`

Node: TypeAlias = (
    Name | Str | Lit | Regex | Template | Member | Index | Slice | Call | Keyword | Spread | Binary | Unary | Cond
    | Items | Fields | Entry | Default | Param | Func | ClassDef | Deferred | Assign | Comprehension | Yield | Jsx
    | Cast | Return | Jump | If | Loop | Try | Block | Import | Other
)  # fmt: skip
Nodes: TypeAlias = tuple[Node, ...]


def _present(*nodes: Node | None) -> Nodes:
    return tuple(filter(None, nodes))


# The children of each kind that has any, in the order of its fields. Spelled out, as this runs millions of times.
CHILDREN: dict[type, Callable[[Any], Nodes]] = {
    **dict.fromkeys((Keyword, Spread), lambda one: (one.value,)),
    **dict.fromkeys((Yield, Return, Jump), lambda one: (one.value,) if one.value else ()),
    Template: attrgetter("parts"),
    Member: lambda one: (one.obj,),
    Index: attrgetter("obj", "key"),
    Slice: lambda one: _present(one.start, one.stop),
    Call: lambda one: (one.callee, *one.args, *one.types),
    Binary: attrgetter("left", "right"),
    Unary: lambda one: (one.operand,),
    Cond: attrgetter("test", "then", "otherwise"),
    Items: attrgetter("items"),
    Fields: attrgetter("entries"),
    Entry: attrgetter("key", "value"),
    Default: attrgetter("target", "value"),
    Param: lambda one: _present(one.target, one.type, one.default, *one.decorators),
    Func: lambda one: _present(one.name, *one.params, *one.body, *one.decorators, one.returns, *one.type_params),
    ClassDef: lambda one: _present(
        one.name, *one.bases, *one.members, *one.decorators, *one.interfaces, *one.type_params
    ),
    Assign: lambda one: (
        (one.target, one.value)
        if one.value and not one.type and not one.decorators
        else _present(one.target, one.value, one.type, *one.decorators)
    ),
    Comprehension: lambda one: (one.loop,),
    Jsx: lambda one: _present(one.tag, *one.props, *one.children, one.closing),
    Cast: attrgetter("value", "type"),
    If: lambda one: (one.test, *one.then, *one.otherwise),
    Loop: lambda one: _present(one.target, one.source, *one.body, one.type),
    Try: lambda one: one.body + one.handlers + one.final,
    Block: attrgetter("body"),
    Import: lambda one: _present(one.alias),
    Other: attrgetter("children"),
}


def children(node: Node) -> Nodes:
    return CHILDREN[type(node)](node) if type(node) in CHILDREN else ()


def walk(node: Node) -> list[Node]:
    """The node and all below it, each before its own children."""
    found, pending = [], [node]
    while pending:
        found.append(node := pending.pop())
        if type(node) in CHILDREN:
            pending += CHILDREN[type(node)](node)
    return found


def bound_names(pattern: Node) -> list[Name]:
    """The names that assigning to this pattern binds."""
    if type(pattern) is Name:
        return [pattern]
    if type(pattern) is Entry or type(pattern) is Spread:
        return bound_names(pattern.value)
    if type(pattern) is Items or type(pattern) is Fields:
        return list(chain.from_iterable(map(bound_names, children(pattern))))
    return bound_names(pattern.target) if type(pattern) is Default else []


def dotted(node: Node | None) -> str:
    """`a.b.c` as written; empty for any other expression."""
    if type(node) is Member:
        owner = dotted(node.obj)
        return owner and f"{owner}.{node.name}"
    return node.id if type(node) is Name else ""
