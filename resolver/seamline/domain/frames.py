"""The mode of a run, and the frames on its stack."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum

from seamline.base.anchors import Anchor
from seamline.domain.dialects import dialect_of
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
_NONE_GIVEN: Mapping[str, Value] = {}


class Frame:
    """One function body or top-level statement while it runs: its variables, its receiver and its results."""

    __slots__ = (
        "dialect",
        "escaped",
        "file",
        "given",
        "has_returned",
        "may_have_left",
        "outer",
        "owner",
        "returns",
        "scope",
        "statement",
        "this",
        "top",
        "unit",
        "yields",
    )

    def __init__(self, file: str, unit: str, scope: Scope, this: Value | None = None, owner: Class | None = None):
        self.file, self.unit, self.scope, self.this, self.owner = file, unit, scope, this, owner
        self.top = scope
        self.statement: ir.Node | None = None
        self.dialect = dialect_of(file)
        self.returns: list[Value] = []
        self.yields: Seq | None = None
        self.escaped: list[Function] = []  # closures handed to code that we cannot follow
        self.outer: tuple[str, ...] = ()  # names declared `global`
        self.given = _NONE_GIVEN  # the optional parameters that surely have an argument, with their values
        self.may_have_left = 0  # the ways out of the current loop that an undecided branch has taken, as bits
        self.has_returned = False  # it has returned, under the default settings

    def at(self, node: ir.Base) -> Anchor:
        return Anchor(self.file, self.unit, node.n)
