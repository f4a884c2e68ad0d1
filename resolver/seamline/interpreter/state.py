"""The state of one run: its frames, budget, log and undo journal."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.limits import (
    MAX_COUNTED_ITERATIONS,
    MAX_ITEMS,
    MAX_STEPS,
    MAX_STEPS_BETWEEN_ROUTES,
    MAX_STEPS_FOR_ROUTES,
    REGISTRATION_FACTOR,
)
from seamline.domain.dialects import Dialect, dialect_of
from seamline.domain.facts import Endpoint, Fact, Outcome
from seamline.domain.frames import EFFECTS, REQUESTS, RESULT, SUMMARY, Frame, Mode, new_frame
from seamline.domain.values import (
    ABSENT,
    Cause,
    Choice,
    Class,
    External,
    Function,
    Handle,
    Identity,
    Instance,
    Record,
    Scope,
    Seq,
    Text,
    Unknown,
    Value,
)
from seamline.rules.analysis import Analysis
from seamline.rules.call import Rule
from seamline.rules.context import Context
from seamline.rules.definitions import mentions_any
from seamline.syntax import ir

EXHAUSTED = Unknown("the evaluation budget ran out", cause=Cause.BUDGET)
CYCLIC = Unknown("a value that is defined in terms of itself", cause=Cause.CYCLE)
_NO_KINDS, _TEXTS = frozenset[type](), frozenset[type]({Text, Choice})
_MAY_BE_CALLED = frozenset[type]({Function, Handle, External, Unknown, Choice})

Write = tuple[dict[str, Value], str, Value | None, int]
"""A table of variables or fields, a name in it, the value before the write, and the step that made the table."""
Journal = list[Write]
_Made = TypeVar("_Made", Record, Instance)


class SilentCall(Struct, frozen=True):
    """What a function that sends nothing returns. With `uses_arguments`, text among them may be part of that."""

    result: Value
    uses_arguments: bool
    exhausted: bool


class CallSummary(Struct, frozen=True):
    """What a run with unknown arguments showed. `silent` is None if it may send, or its callers must enter it."""

    silent: SilentCall | None = None
    is_worth_sharing: bool = False  # its callers are unlikely to need objects of their own from it
    fills_arguments: bool = True


class BlankCall(Struct, frozen=True):
    """A call whose arguments say nothing."""

    mode: Mode
    function: Function
    arguments: tuple[Value, ...] = ()
    keywords: tuple[tuple[str, Value], ...] = ()


class SharedCall(Struct, frozen=True):
    """What every equal blank call returns and sends. The requests' stacks start inside the function."""

    result: Value
    outcome: Outcome


class MadeFunction(Struct):
    """A closure that a factory's `call` made from a path, and returned as it is or under these `keys` of an object."""

    function: Function
    call: Anchor
    keys: tuple[str, ...]
    may_be_used: bool


class State(Context):
    """What a run knows and has found. The other modules of this package are functions over it."""

    # With this many attributes, each run would get a dictionary of its own, and every method call would be slower.
    __slots__ = (
        "_expected",
        "_functions",
        "_module_scopes",
        "analysis",
        "arm",
        "asks_any_base",
        "cache",
        "called",
        "changes_arguments",
        "condition",
        "constructed",
        "doubt",
        "entry",
        "exhausted",
        "extended",
        "facts",
        "fills_arguments",
        "frames",
        "globals",
        "guessed_at",
        "handed_over",
        "handles_routers",
        "initial_fields",
        "inlines",
        "instances",
        "is_for_summary",
        "iterations",
        "journal",
        "lacks",
        "limit",
        "made_functions",
        "made_late",
        "mode",
        "noted_kinds",
        "overwritten",
        "postponed",
        "project",
        "quiet",
        "reprieve",
        "rules",
        "scale",
        "stack",
        "steps",
        "steps_in",
        "token",
        "traces",
        "undecorated",
        "unrun",
        "unwanted",
        "wanted",
        "watched",
    )  # fmt: skip

    def __init__(self, analysis: Analysis, mode: Mode, entry: Anchor, *, may_build_routes: bool = True) -> None:
        self.analysis, self.rules, self.mode = analysis, analysis.rules, mode
        self.project, self.entry = analysis, entry
        self.handed_over: list[Record] | None = None
        self.traces = mode not in (SUMMARY, RESULT)  # text remembers what it flowed through
        self.noted_kinds = _TEXTS if self.traces else _NO_KINDS  # of values: where they pass is traced or watched
        self.token = object()  # marks what this run made, and so may mutate
        self.facts: list[Fact] = []
        self.stack: tuple[Anchor, ...] = ()
        self.iterations: tuple[int, ...] = ()
        self.condition = ""  # the setting that the code being run depends on
        self.doubt = 0  # how many undecided branches enclose it
        self.arm = 0  # the first step of the innermost of them
        self.postponed = 0  # how many callbacks that may never be called enclose it
        self.wanted = ""  # when evaluating one module-level name, statements about others are skipped
        self.quiet = 0  # it runs only for its value
        self.steps = 0
        self.steps_in: dict[Anchor, int] = {}  # by function: see `fruitless.py`
        is_for_routes = mode is EFFECTS and may_build_routes and not analysis.files.is_test(entry.file)
        self.scale = REGISTRATION_FACTOR if is_for_routes else 1
        self.limit = MAX_STEPS * self.scale  # once it is reached, only the entry point's own code still runs
        self.reprieve = 0  # the step up to which its last route or router keeps it going
        self.exhausted = False
        self.changes_arguments = False  # it stored or replaced text in an object that its caller knows
        self.fills_arguments = False  # it changed a collection that its caller may know
        self.is_for_summary = False
        self.asks_any_base: bool | None = None  # looked up when it first matters
        self.inlines = 0  # calls are entered in every mode, as a decorator's must be
        # The functions whose wrappers are running, with the stack and the quietness of the call to each.
        self.undecorated: dict[Anchor, tuple[tuple[Anchor, ...], int]] = {}
        self.handles_routers = False  # it made a router, or called one's method
        self.lacks = 0  # the `Origin` of a call's receiver that could not be known
        self.watched: frozenset[Anchor] | None = None
        self.unwanted: tuple[Anchor, ...] = ()  # the last call whose result nobody reads, and its function
        self.guessed_at: Anchor | None = None  # the unfollowed call whose receiver a library is guessing at
        self.instances: list[Instance] = []
        self.constructed: list[tuple[Anchor, Record]] = []  # the objects that `new` made from plain functions
        self.frames: list[Frame] = []
        self.extended: dict[int, Record | Instance] = {}  # those that an arm added a key to, by the id of their fields
        self.journal: Journal | None = None
        self.made_late: list[Record | Instance] | None = None  # see `as_if_earlier`
        self._module_scopes: dict[str, Scope] = {}
        self.initial_fields: dict[Instance, dict[str, Value]] = {}  # what its class gives it, once that has been read
        self.overwritten: dict[Value | Scope, dict[str, Value]] = {}  # what it has assigned in what other runs made
        self.unrun: list[Function] = []  # the entry point's own closures
        self.made_functions: dict[tuple[Scope | None, Anchor], MadeFunction] = {}  # the keys are as in `called`
        self.called: set[tuple[Scope | None, Anchor]] = set()
        self._expected: dict[Anchor, tuple[Value | None, tuple[Value, ...]]] = {}
        self._functions: dict[Anchor, ir.Func] = {}
        self.globals: dict[tuple[str, str], Value] = {}  # by file and name
        self.cache: dict[Any, Any] = {}

    @property
    def frame(self) -> Frame | None:
        return self.frames[-1] if self.frames else None

    @property
    def dialect(self) -> Dialect:
        return self.frames[-1].dialect if self.frames else dialect_of(self.entry.file)

    @property
    def site(self) -> Anchor:
        """The call being made; outside any call, the statement being run."""
        if self.stack:
            return self.stack[-1]
        frame = self.frame
        return frame.at(frame.statement) if frame and frame.statement else self.entry

    @property
    def explores(self) -> bool:
        """The entry point's own code all runs: a variable that looks constant here may be changed by a callback."""
        return not self.stack and (self.mode is REQUESTS or self.mode is SUMMARY)

    @property
    def call_stack(self) -> tuple[Anchor, ...]:
        return self.stack

    @property
    def is_doubtful(self) -> bool:
        return self.doubt > 0

    @property
    def is_certain(self) -> bool:
        """Whether the code being run runs whenever the entry point does."""
        return not self.doubt and not self.postponed

    @property
    def is_recording(self) -> bool:
        return not self.quiet

    @property
    def recorded(self) -> Sequence[Fact]:
        return self.facts

    def emit(self, *facts: Fact) -> None:
        if not self.quiet:
            self.facts += facts
            if self.scale > 1 and Endpoint in map(type, facts):
                self.extend_for_routes()

    def extend_for_routes(self) -> None:
        """A costly detour, such as reading the configuration, must not starve the routes that come after it."""
        self.reprieve = min(self.steps + MAX_STEPS_BETWEEN_ROUTES, MAX_STEPS_FOR_ROUTES)

    def revise(self, change: Callable[[Fact], Fact | None], since: int = 0) -> None:
        self.facts[since:] = filter(None, map(change, self.facts[since:]))

    @contextmanager
    def silently(self) -> Iterator[None]:
        self.quiet += 1
        try:
            yield
        finally:
            self.quiet -= 1

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        self.frames.append(frame)
        try:
            yield
        finally:
            self.frames.pop()

    @contextmanager
    def iteration(self, number: int) -> Iterator[None]:
        outer, self.iterations = self.iterations, (*self.iterations, number)
        try:
            yield
        finally:
            self.iterations = outer

    @contextmanager
    def called_through(self, calls: tuple[Anchor, ...]) -> Iterator[None]:
        outer, self.stack = self.stack, calls
        try:
            yield
        finally:
            self.stack = outer

    @contextmanager
    def as_if_earlier(self) -> Iterator[None]:
        """For code that is run on first need. What it makes belongs to no branch, since the other arms see it too."""
        outer, made = self.made_late, list[Record | Instance]()
        self.made_late = made
        try:
            yield
        finally:
            self.made_late = outer
            for one in made:
                one.born = 0

    def newborn(self, made: _Made) -> _Made:
        """Note the step at which an object is made."""
        made.born = self.steps
        if self.made_late is not None:
            self.made_late.append(made)
        return made

    def is_running(self, file: str) -> bool:
        return any(frame.file == file for frame in self.frames)

    def watch(self, expressions: frozenset[Anchor]) -> None:
        """A function that one of these yields counts as called."""
        self.watched = expressions
        self.noted_kinds |= _MAY_BE_CALLED

    def watch_handovers(self) -> list[Record]:
        self.handed_over = []
        return self.handed_over

    def canonical(self, path: str) -> str:
        return self.rules.canonical(path)

    def is_router(self, value: Value | None) -> bool:
        value = value.native if type(value) is Instance else value
        return type(value) is Handle and value.kind in self.rules.routers

    def owns(self, value: Record | Seq | Instance | Handle) -> bool:
        return value.owner is self.token

    def new_handle(self, kind: str, fields: dict[str, Value], state: Any = None, at: Anchor | None = None) -> Handle:
        return Handle(kind, fields, self.token, self.identity(at) if at else None, state)

    def new_instance(self, cls: Class, like: Unknown | None = None, at: Anchor | None = None) -> Instance:
        return Instance(cls, self.token, self.identity(at) if at else None, like)

    def store(self, holder: Record | Instance | Handle, name: str, value: Value) -> None:
        if isinstance(holder, Handle):
            self.write(holder.fields, name, value)
        elif self.is_undone(holder):
            if name not in holder.fields:
                self.extended[id(holder.fields)] = holder
            self.write(holder.fields, name, value, holder.born or 0)
        else:
            holder.fields[name] = value

    def is_undone(self, holder: Record | Instance) -> bool:
        """Whether a change to it is undone when the branch being run ends, because other arms have the object too."""
        return self.journal is not None and (holder.born or 0) < self.arm

    def copy_of(self, value: Value) -> Value:
        if type(value) is Seq:
            return self.seq(value.items, value.more)
        return self.merged(value) if type(value) is Record else value

    def mentions(self, function: Function, *wanted: str) -> bool:
        return mentions_any(self.analysis, function.at.file, function.at.unit, wanted)

    def identity(self, at: Anchor) -> Identity:
        stack = self.stack
        return Identity(at, stack[:-1] if stack and stack[-1] == at else stack, self.iterations)

    def seq(self, items: Sequence[Value] = (), more: Value | None = None) -> Seq:
        return Seq(list(items), self.token, more, self.doubt)

    def record(self, fields: dict[str, Value], rest: Value | None = None) -> Record:
        return self.newborn(Record(fields, self.token, rest))

    def append(self, seq: Seq, value: Value) -> None:
        if seq.owner is not self.token:
            return
        if len(seq.items) >= MAX_ITEMS:
            seq.more = seq.more or EXHAUSTED
            return
        if self.doubt > seq.depth:
            seq.doubtful |= {len(seq.items)}
        seq.items.append(value)

    def rearrange(self, seq: Seq, change: Callable[[list[Value]], object] | None, added: Sequence[Value] = ()) -> None:
        if seq.owner is not self.token:
            return
        if change is None or self.doubt > seq.depth or seq.more or seq.doubtful:
            for value in added:
                self.append(seq, value)
            seq.tainted = Unknown("a list whose order is not known", at=self.site)
        else:
            change(seq.items)

    def remove_key(self, record: Record, name: str) -> None:
        if record.owner is self.token and name in record.fields:
            self.store(record, name, ABSENT)
            if not self.is_undone(record):  # under an undecided branch, the key stays, and may be empty
                del record.fields[name]

    def is_out_of_steps(self) -> bool:
        """Whether the budget is used up. Whoever asks stops early if it is, so the run is marked as cut short."""
        if self.steps <= self.limit or self.steps <= self.reprieve:
            return False
        self.exhausted = True
        return True

    @property
    def most_iterations(self) -> int:
        if self.mode is SUMMARY or self.mode is RESULT:
            return 0
        return MAX_COUNTED_ITERATIONS if self.mode is REQUESTS else MAX_ITEMS

    def extend(self, seq: Seq, other: Value) -> None:
        known, more = self.elements(other)
        sure = _in_every(other) if type(other) is Choice else known
        for item in list(known):
            if sure is not known and item not in sure and seq.owner is self.token:
                seq.doubtful |= {len(seq.items)}
            self.append(seq, item)
        if more is not None and seq.owner is self.token:
            seq.more = seq.more or more

    def write(self, slots: dict[str, Value], name: str, value: Value, born: int = 0) -> None:
        """Every change goes through here, so that a branch can be undone and joined.

        `born` is the step that made the table. No other arm has one that this arm made, so that needs neither.
        """
        if born < self.arm and self.journal is not None:
            self.journal.append((slots, name, slots.get(name), born))
        slots[name] = value

    def inner_scope(self, parent: Scope | None) -> Scope:
        return Scope(parent, self.token, None, self.steps)

    def module_scope(self, file: str) -> Scope:
        scope = self._module_scopes.get(file)
        if scope is None:
            scope = self._module_scopes[file] = Scope(None, self.token)
        return scope

    def frame_at(self, at: Anchor, scope: Scope | None = None) -> Frame:
        return new_frame(at.file, at.unit, scope or self.module_scope(at.file))

    def consume(self, function: Value) -> None:
        if type(function) is Function:
            self.called.add((function.scope, function.at))

    def expect(self, function: Value, this: Value | None, *arguments: Value) -> None:
        if type(function) is Function:
            self._expected[function.at] = (None if "arrow" in self.node_of(function).modifiers else this, arguments)

    def as_expected(self, function: Function) -> tuple[Function, tuple[Value, ...]]:
        this, arguments = self._expected.get(function.at, (None, ()))
        return replace(function, this=this) if this else function, arguments

    def node_of(self, function: Function) -> ir.Func:
        if found := function.node or self._functions.get(function.at):
            return found
        node = self.analysis.node(function.at)
        found = self._functions[function.at] = node if type(node) is ir.Func else ir.Func(0, None, (), ())
        return found

    # What the interpreter's parts need from each other, and libraries may not use

    @abstractmethod
    def bind(self, target: ir.Node, value: Value, frame: Frame, declares: bool) -> None:
        """Assign a value to a name, a member or a pattern."""

    @abstractmethod
    def assign(self, node: ir.Assign, frame: Frame) -> Value:
        """Run an assignment."""

    @abstractmethod
    def evaluate_call(self, node: ir.Call, frame: Frame, discarded: bool = False) -> Value:
        """Make a call as it is written. `discarded`: its result is not used."""

    @abstractmethod
    def apply(
        self, rule: Rule, path: str, receiver: Value | None, at: Anchor | None, *arguments: Value
    ) -> Value | None:
        """Ask a library's rule."""

    @abstractmethod
    def shared_call(self, call: BlankCall) -> SharedCall | None:
        """None if each caller must run the function itself."""

    @abstractmethod
    def module_level_properties(self, function: Anchor) -> Record | None:
        """What its module's statements assign to the members of a top-level function."""

    @abstractmethod
    def call_summary(self, function: Function, on_instance: bool) -> CallSummary:
        """A method's `this` is its receiver's class."""


def _in_every(lists: Choice) -> list[Value]:
    """The items that all of these alternatives have."""
    first, *others = (one.items if type(one) is Seq else [] for one in lists.options)
    return [item for item in first if all(item in other for other in others)]
