"""The state of one run: its frames, budget, log and undo journal."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum
from typing import Any

from msgspec.structs import replace

from seamline.evaluation.classes import ClassInfo
from seamline.evaluation.dialects import dialect_of
from seamline.evaluation.facts import Fact
from seamline.evaluation.library import Analysis, Rule
from seamline.evaluation.shapes import Invocation
from seamline.evaluation.values import Class, Function, Identity, Instance, Record, Scope, Seq, Unknown, Value
from seamline.graph.anchors import Anchor
from seamline.syntax import ir

MAX_STEPS = 50_000
MAX_STEPS_PER_CALL = 6_000  # of a call that the root makes, so that one cannot starve the next
MAX_STEPS_QUICK = 1_500  # of a root that is run in the background; a cursor in it gets the whole budget
MAX_STEPS_ASIDE = 400  # of a call that has nothing to do with routers, in a search for routes
MAX_DEPTH = 30
SPENT = Unknown("the evaluation budget ran out")


class Mode(Enum):
    VALUE = "a name's value: nothing is recorded"
    REQUESTS = "what a root sends"
    EFFECTS = "what a root registers or changes"
    SUMMARY = "the tables that a function uses, and its callees; calls are not entered"
    RESULT = "what a function returns, for a summary; nothing is recorded"


# For the evaluator's inner loops: reading a member from its enum takes as long as a call.
VALUE, REQUESTS, EFFECTS, SUMMARY, RESULT = Mode


class Frame:
    __slots__ = (
        "dialect",
        "escaped",
        "file",
        "outer",
        "owner",
        "returns",
        "scope",
        "settled",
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
        self.settled = False  # it has returned, under the default settings

    def at(self, node: ir.Base) -> Anchor:
        return Anchor(self.file, self.unit, node.n)


class Machine(ABC):
    # With this many attributes, each run would get a dictionary of its own, and every method call would be slower.
    __slots__ = (
        "_cache", "_called", "_expected", "_journal", "_module_scopes", "_unrun", "allowance", "analysis",
        "arm", "condition", "doubt", "facts", "frames", "handles_routers", "instances", "lacks", "limit",
        "mode", "quiet", "root", "rules", "spent", "stack", "steps", "token", "traces", "turns", "unwanted",
        "wanted", "watched",
    )  # fmt: skip

    def __init__(self, analysis: Analysis, mode: Mode, root: Anchor | None = None) -> None:
        self.analysis, self.rules, self.mode = analysis, analysis.rules, mode
        self.root = root
        self.traces = mode not in (SUMMARY, RESULT)  # text remembers what it flowed through
        self.token = object()  # marks what this run made, and so may mutate
        self.facts: list[Fact] = []
        self.stack: tuple[Anchor, ...] = ()
        self.turns: tuple[int, ...] = ()
        self.condition = ""  # the setting that the code being run depends on
        self.doubt = 0  # how many undecided branches enclose it
        self.arm = 0  # tells the innermost of them from all others
        self.wanted = ""  # when evaluating one module-level name, statements about others are skipped
        self.quiet = 0  # it runs only for its value
        self.steps = 0
        self.limit = MAX_STEPS
        self.allowance = MAX_STEPS  # once it is used up, only the root's own code still runs
        self.spent = False
        self.handles_routers = False  # it made a router, or called one's method
        self.lacks = 0  # the `Origin` of a call's receiver that could not be known
        self.watched: Anchor | None = None  # a function that this expression yields counts as called
        self.unwanted: tuple[Anchor, ...] = ()  # the last call whose result nobody reads, and its function
        self.instances: list[Instance] = []
        self.frames: list[Frame] = []
        self._journal: list[tuple[dict[str, Value], str, Value | None]] | None = None
        self._module_scopes: dict[str, Scope] = {}
        self._unrun: list[Function] = []  # the root's own closures
        self._called: set[tuple[Scope | None, Anchor]] = set()
        self._expected: dict[Anchor, tuple[Value | None, tuple[Value, ...]]] = {}
        self._cache: dict[Any, Any] = {}

    def emit(self, fact: Fact) -> None:
        if not self.quiet:
            self.facts.append(fact)

    def identity(self, at: Anchor) -> Identity:
        stack = self.stack
        return Identity(at, stack[:-1] if stack and stack[-1] == at else stack, self.turns)

    def seq(self, items: Sequence[Value] = (), more: Value | None = None) -> Seq:
        return Seq(list(items), self.token, more, self.doubt)

    def record(self, fields: dict[str, Value], rest: Value | None = None) -> Record:
        return Record(fields, self.token, rest)

    def append(self, seq: Seq, value: Value) -> None:
        if seq.owner is self.token and len(seq.items) < 2_000:
            if self.doubt > seq.depth:
                seq.doubtful |= {len(seq.items)}
            seq.items.append(value)

    def extend(self, seq: Seq, other: Value) -> None:
        known, more = self.elements(other)
        for item in list(known):
            self.append(seq, item)
        if more is not None and seq.owner is self.token:
            seq.more = seq.more or more

    def write(self, slots: dict[str, Value], name: str, value: Value) -> None:
        """Every change goes through here, so that a branch can be undone and joined."""
        if self._journal is not None:
            self._journal.append((slots, name, slots.get(name)))
        slots[name] = value

    def inner_scope(self, parent: Scope | None) -> Scope:
        return Scope(parent, self.token, None, self.arm)

    def module_scope(self, file: str) -> Scope:
        """What this run has assigned to a module's variables."""
        scope = self._module_scopes.get(file)
        if scope is None:
            scope = self._module_scopes[file] = Scope(None, self.token)
        return scope

    def frame_at(self, at: Anchor, scope: Scope | None = None) -> Frame:
        return Frame(at.file, at.unit, scope or self.module_scope(at.file))

    def consume(self, function: Value) -> None:
        """A library keeps this function for later: it is not to be run as a forgotten closure."""
        if type(function) is Function:
            self._called.add((function.scope, function.at))

    def expect(self, function: Value, this: Value | None, *arguments: Value) -> None:
        """How a framework calls this function: so it runs as a root, or as a closure that nothing else called."""
        if type(function) is Function:
            self._expected[function.at] = (None if "arrow" in self.node_of(function).modifiers else this, arguments)

    def as_expected(self, function: Function) -> tuple[Function, tuple[Value, ...]]:
        this, arguments = self._expected.get(function.at, (None, ()))
        return replace(function, this=this) if this else function, arguments

    def node_of(self, function: Function) -> ir.Func:
        node = function.node or self.analysis.node(function.at)
        return node if type(node) is ir.Func else ir.Func(0, None, (), ())

    # What each layer needs from those above it

    @abstractmethod
    def evaluate(self, node: ir.Node, frame: Frame) -> Value: ...

    @abstractmethod
    def execute(self, body: ir.Nodes, frame: Frame) -> int: ...

    @abstractmethod
    def bind(self, target: ir.Node, value: Value, frame: Frame, declares: bool) -> None: ...

    @abstractmethod
    def elements(self, value: Value) -> tuple[Sequence[Value], Value | None]:
        """The known items of something iterable, and what any others are."""

    @abstractmethod
    def call(
        self,
        callee: Value,
        arguments: Sequence[Value] = (),
        keywords: dict[str, Value] | None = None,
        at: Anchor | None = None,
        rest: Unknown | None = None,
    ) -> Value:
        """`rest` is what the parameters that get no argument hold, where there may be further arguments."""

    @abstractmethod
    def enter(
        self, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value: ...

    @abstractmethod
    def apply(
        self, rule: Rule, path: str, receiver: Value | None, at: Anchor | None, *arguments: Value
    ) -> Value | None:
        """Ask a library's rule."""

    @abstractmethod
    def member(self, value: Value, name: str, at: Anchor | None = None) -> Value: ...

    @abstractmethod
    def global_value(self, file: str, name: str) -> Value: ...

    @abstractmethod
    def module_member(self, file: str, dotted: str, name: str) -> Value: ...

    @abstractmethod
    def info(self, cls: Class) -> ClassInfo: ...

    @abstractmethod
    def class_field(self, cls: Class, name: str) -> Value:
        """The value of a field that this very class declares, evaluated with no instance."""

    @abstractmethod
    def mentions(self, function: Function, *wanted: str) -> bool:
        """Whether the unit that holds a function has any of these words."""

    @abstractmethod
    def overrides(self, cls: Class, name: str) -> tuple[Function, ...]:
        """The methods of this name that the class's subclasses and implementations declare."""

    @abstractmethod
    def shared_call(self, function: Function, arguments: Sequence[Value], rest: Unknown | None) -> Value | None:
        """The result of a call whose arguments say nothing, from a run that all such calls share; or None."""

    @abstractmethod
    def result_of(self, invocation: Invocation) -> Value: ...

    @abstractmethod
    def assigned(self, target: Identity | Anchor | str, name: str, near: str) -> list[Value]:
        """What any root assigns to this member. `near` is a file in the language to search."""
