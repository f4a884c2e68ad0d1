"""The mode of a run, and the frames on its stack."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.domain.dialects import Dialect, dialect_of
from seamline.domain.values import Class, Function, Scope, Seq, Value
from seamline.syntax import ir


class Mode(Enum):
    """The question that a run answers. It decides which facts are recorded."""

    VALUE = "a name's value: nothing is recorded"
    REQUESTS = "what an entry point sends"
    EFFECTS = "what an entry point registers or changes"
    SUMMARY = "the tables that a function uses, and its callees; calls are not entered"
    RESULT = "what a function returns, for a summary; nothing is recorded"


# For the interpreter's inner loops: reading a member from its enum takes as long as a call.
VALUE, REQUESTS, EFFECTS, SUMMARY, RESULT = Mode


class Frame(Struct, eq=False):
    """One function body or top-level statement while it runs: its variables, its receiver and its results."""

    file: str
    unit: str
    dialect: Dialect
    top: Scope  # the whole function's
    scope: Scope  # the innermost block's
    this: Value | None = None
    owner: Class | None = None
    statement: ir.Node | None = None
    returns: list[Value] = []
    yields: Seq | None = None
    escaped: list[Function] = []  # closures handed to code that we cannot follow
    outer: tuple[str, ...] = ()  # names declared `global`
    given: Mapping[str, Value] | None = None  # the optional parameters that surely have an argument, with their values
    left_behind: tuple[tuple[dict[str, Value], str, Value, int], ...] = ()  # the writes of undecided arms that returned
    may_have_left: int = 0  # the ways out of the current loop that an undecided branch has taken, as bits
    has_returned: bool = False  # it has returned, under the default settings

    def at(self, node: ir.Base) -> Anchor:
        return Anchor(self.file, self.unit, node.n)


def new_frame(file: str, unit: str, scope: Scope, this: Value | None = None, owner: Class | None = None) -> Frame:
    return Frame(file, unit, dialect_of(file), scope, scope, this, owner)
