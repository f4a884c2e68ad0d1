"""The interface that libraries are written against.

A `Project` is the workspace as a whole. A `Context` is one run of the interpreter, in which a rule builds values,
calls back into the project's code and records facts. The interpreter implements both; its stack, budget and undo
journal are not part of them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from seamline.base.anchors import Anchor
from seamline.domain.classes import ClassInfo, Declaration
from seamline.domain.dialects import Dialect
from seamline.domain.facts import Fact, Outcome, SomeFact
from seamline.domain.frames import Frame, Mode
from seamline.domain.invocations import Invocation
from seamline.domain.values import (
    RUNTIME,
    Class,
    Decision,
    Function,
    Handle,
    Identity,
    Instance,
    Record,
    Scope,
    Seq,
    Unknown,
    Value,
)
from seamline.semantics.program import Program
from seamline.semantics.symbols import Declared, Symbol
from seamline.semantics.users import Mention
from seamline.syntax import ir
from seamline.syntax.units import Imported


class Project(Program, ABC):
    """The files, and the memoised results of running parts of them."""

    @abstractmethod
    def new_run(self, mode: Mode, at: Anchor, *, may_build_routes: bool = False) -> Context:
        """A fresh run in the language of the anchor's file. One that may build routes has the larger budget."""

    @abstractmethod
    def inspector(self, at: Anchor) -> Context:
        """A fresh run for looking at values. It records nothing."""

    @abstractmethod
    def name_value(self, symbol: Declared) -> Value:
        """What a module-level name holds."""

    @abstractmethod
    def effects_of(self, unit: Mention) -> Outcome:
        """What a unit registers or changes, in order."""

    @abstractmethod
    def with_registries_filled(self, unit: Mention, register: Callable[[Context], None]) -> Outcome | None:
        """What `register` records in the unit's place, once other modules have filled the collections that it reads.

        None if that changes no route. `register` is part of a query's key, so it must be a module's function.
        """

    @abstractmethod
    def ambient_symbol(self, file: str, name: str) -> Symbol | None:
        """What a framework makes available under this name, with no import."""


class Context(ABC):
    """One run. It may change only the objects that it made."""

    __slots__ = ()

    project: Project
    mode: Mode
    entry: Anchor  # where the run began
    condition: str  # the setting that the code being run depends on

    # Facts

    @property
    @abstractmethod
    def is_recording(self) -> bool:
        """False while code runs only for its value."""

    @property
    @abstractmethod
    def is_doubtful(self) -> bool:
        """Whether the code being run lies in a branch that may not be taken."""

    @property
    @abstractmethod
    def recorded(self) -> Sequence[Fact]:
        """The facts so far."""

    @abstractmethod
    def emit(self, *facts: Fact) -> None:
        """Record facts, if this run is recording."""

    @abstractmethod
    def revise(self, change: Callable[[Fact], Fact | None], since: int = 0) -> None:
        """Correct the facts already recorded, or with None take them back."""

    @abstractmethod
    def silently(self) -> AbstractContextManager[None]:
        """Code that runs inside this records nothing."""

    @abstractmethod
    def effects(self, kind: type[SomeFact], word: str) -> list[SomeFact]:
        """The facts of this kind that this run, and every unit that mentions the word, has recorded."""

    @abstractmethod
    def assigned(self, target: Identity | Anchor | str, name: str, near: str) -> list[Value]:
        """What any unit assigns to this member. `near` is a file in the language to search."""

    @abstractmethod
    def give_up(self, result: Unknown, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value:
        """The one way to leave a call unfollowed: what it was handed may have been changed, kept or called."""

    # Making and changing values

    @abstractmethod
    def seq(self, items: Sequence[Value] = (), more: Value | None = None) -> Seq:
        """A new list. `more` is what any further item is."""

    @abstractmethod
    def record(self, fields: dict[str, Value], rest: Value | None = None) -> Record:
        """A new dict or object. `rest` is what any other key holds."""

    @abstractmethod
    def new_handle(self, kind: str, fields: dict[str, Value], state: Any = None, at: Anchor | None = None) -> Handle:
        """A library's object. Made `at` a call, it has an identity that all runs agree on."""

    @abstractmethod
    def new_instance(self, cls: Class, like: Unknown | None = None, at: Anchor | None = None) -> Instance:
        """An object of the project's class, whose constructor has not run."""

    @abstractmethod
    def owns(self, value: Record | Seq | Instance | Handle) -> bool:
        """Whether this run made it, and so may change it."""

    @abstractmethod
    def store(self, holder: Record | Instance | Handle, name: str, value: Value) -> None:
        """Set a field with no setter or rule in between. A branch that is not taken undoes it."""

    @abstractmethod
    def append(self, seq: Seq, value: Value) -> None: ...

    @abstractmethod
    def extend(self, seq: Seq, other: Value) -> None: ...

    @abstractmethod
    def rearrange(self, seq: Seq, change: Callable[[list[Value]], object] | None, added: Sequence[Value] = ()) -> None:
        """Change a list's items in place. Where that cannot be done for sure, it gains `added` and loses its order."""

    @abstractmethod
    def remove_key(self, record: Record, name: str) -> None: ...

    @property
    @abstractmethod
    def most_iterations(self) -> int:
        """How far a loop over numbers is worth counting. Beyond it the counter is unknown."""

    @abstractmethod
    def merged(self, *sources: Value) -> Record:
        """A new record, as by spreading these. A source that is unknown may add keys, but erases none."""

    @abstractmethod
    def spread_into(self, result: Record, source: Value) -> None: ...

    @abstractmethod
    def copy_of(self, value: Value) -> Value:
        """A list or record that this run may change."""

    @abstractmethod
    def own_copy(self, instance: Instance) -> Instance:
        """An instance that this run may change."""

    # Reading values

    @abstractmethod
    def member(self, value: Value, name: str, at: Anchor | None = None) -> Value:
        """`value.name`"""

    @abstractmethod
    def has_member(self, value: Value, name: str) -> bool:
        """Whether the project's own code declares or has set it."""

    @abstractmethod
    def set_member(self, target: Value, name: str, value: Value) -> bool:
        """`target.name = value`. Returns whether the value went somewhere that we follow."""

    @abstractmethod
    def external_member(self, path: str, name: str, receiver: Value | None, at: Anchor | None) -> Value:
        """A member of the library type at this path."""

    @abstractmethod
    def canonical(self, path: str) -> str:
        """A library's path, with its aliases resolved."""

    @abstractmethod
    def is_router(self, value: Value | None) -> bool:
        """Whether it is a library's router or application, or an instance of a subclass of one."""

    @abstractmethod
    def key(self, record: Record, name: str) -> Value:
        """What a record holds under a key, with what other units put there."""

    @abstractmethod
    def index(self, container: Value, key: Value) -> Value:
        """`container[key]`"""

    @abstractmethod
    def sliced(self, container: Value, start: Value, stop: Value) -> Value:
        """`container[start:stop]`"""

    @abstractmethod
    def elements(self, value: Value) -> tuple[Sequence[Value], Value | None]:
        """The known items of something iterable, and what any others are."""

    @abstractmethod
    def textual(self, value: Value) -> Value:
        """A value as it appears inside a string."""

    @abstractmethod
    def decide(self, value: Value) -> Decision:
        """Whether a value is true."""

    @abstractmethod
    def equal(self, left: Value, right: Value) -> Decision: ...

    @abstractmethod
    def operate(self, op: str, left: Value, right: Value) -> Value:
        """A binary operator, named as in the IR."""

    # Calling the project's code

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
    ) -> Value:
        """Run a function's body, even in a mode that would only note the call."""

    @abstractmethod
    def construct(
        self, cls: Class, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value: ...

    @abstractmethod
    def is_callable(self, value: Value) -> bool: ...

    @abstractmethod
    def bound(self, function: Function) -> Function:
        """A method with any receiver of its class."""

    @abstractmethod
    def escape(self, *values: Value) -> None:
        """Closures among these may be called at any time: they run once, when the current call ends."""

    @abstractmethod
    def consume(self, function: Value) -> None:
        """A library keeps this function for later: it is not to be run as a forgotten closure."""

    @abstractmethod
    def expect(self, function: Value, this: Value | None, *arguments: Value) -> None:
        """How a framework calls this function: so it runs as an entry point, or as a closure that nothing called."""

    @abstractmethod
    def run_unrun(self, closures: list[Function], rest: Unknown) -> None:
        """Call those that nothing has called."""

    @abstractmethod
    def invocation(
        self,
        callee: Function | Class,
        arguments: Sequence[Value] = (),
        keywords: dict[str, Value] | None = None,
        via: str = "",
    ) -> Invocation:
        """A call as the key of its summary. `via` names the rule that makes it for the framework."""

    @abstractmethod
    def result_of(self, invocation: Invocation) -> Value: ...

    @abstractmethod
    def iteration(self, number: int) -> AbstractContextManager[None]:
        """Objects made inside this differ from those of other iterations."""

    @property
    @abstractmethod
    def call_stack(self) -> tuple[Anchor, ...]:
        """The calls that led here, the entry point's first."""

    @abstractmethod
    def called_through(self, calls: tuple[Anchor, ...]) -> AbstractContextManager[None]:
        """Code that runs inside this counts as reached through these calls."""

    @abstractmethod
    def watch_handovers(self) -> list[Record]:
        """A list that gathers the records passed to calls whose result is unknown."""

    # Declarations and types

    @abstractmethod
    def info(self, cls: Class) -> ClassInfo: ...

    @abstractmethod
    def node_of(self, function: Function) -> ir.Func: ...

    @abstractmethod
    def mentions(self, function: Function, *wanted: str) -> bool:
        """Whether the unit that holds a function has any of these words."""

    @abstractmethod
    def methods(self, holder: Class, this: Value | None = None) -> Iterator[tuple[str, Function]]:
        """Those that this very class declares, overloads included."""

    @abstractmethod
    def declaration(self, cls: Class, name: str, after: Class | None = None) -> tuple[Class, Declaration] | None:
        """The class in the lineage that declares a member, and how."""

    @abstractmethod
    def definition(self, holder: Class, declared: Declaration) -> tuple[Anchor, ir.Node]:
        """Where a declared member is written, and its syntax."""

    @abstractmethod
    def class_field(self, cls: Class, name: str) -> Value:
        """The value of a field that this very class declares, evaluated with no instance."""

    @abstractmethod
    def type_of(self, node: ir.Node, frame: Frame) -> Value:
        """An annotation as a value: a class, a library's path, a literal, or one of them `Applied`."""

    @abstractmethod
    def typed(self, unknown: Unknown, node: ir.Node | None, frame: Frame) -> Unknown:
        """The unknown, with a declared type."""

    @abstractmethod
    def refine(self, value: Value) -> Value:
        """Look behind the declared type of an unknown."""

    @abstractmethod
    def instance_of(self, declared: Value, like: Unknown = RUNTIME) -> Value:
        """Any object of this type; `like` itself where the type tells nothing."""

    @abstractmethod
    def type_arguments(self, cls: Class, base: Class | str, given: tuple[Value, ...] = ()) -> tuple[Value, ...]:
        """What a class passes to a generic ancestor."""

    # Modules, and code that a framework runs in a way of its own

    @abstractmethod
    def global_value(self, file: str, name: str) -> Value:
        """What a name means at a file's top level."""

    @abstractmethod
    def symbol_value(self, symbol: Symbol | None) -> Value: ...

    @abstractmethod
    def imported_value(self, file: str, imported: Imported) -> Value: ...

    @abstractmethod
    def module_member(self, file: str, dotted: str, name: str) -> Value: ...

    @abstractmethod
    def module_scope(self, file: str) -> Scope:
        """What this run has assigned to a module's variables."""

    @abstractmethod
    def inner_scope(self, parent: Scope | None) -> Scope: ...

    @property
    @abstractmethod
    def dialect(self) -> Dialect:
        """That of the code which called the rule."""

    @property
    @abstractmethod
    def frame(self) -> Frame | None:
        """That of the code which called the rule."""

    @abstractmethod
    def frame_at(self, at: Anchor, scope: Scope | None = None) -> Frame:
        """A frame in which to evaluate a unit's syntax."""

    @abstractmethod
    def class_frame(self, holder: Class, this: Value | None = None) -> Frame:
        """Where a class's fields and its members' decorators are evaluated."""

    @abstractmethod
    def within(self, frame: Frame) -> AbstractContextManager[None]:
        """Make this the current frame."""

    @abstractmethod
    def is_running(self, file: str) -> bool:
        """Whether code of this file is among the callers."""

    @abstractmethod
    def evaluate(self, node: ir.Node, frame: Frame) -> Value: ...

    @abstractmethod
    def evaluate_arguments(self, nodes: ir.Nodes, frame: Frame) -> tuple[list[Value], dict[str, Value], Unknown | None]:
        """The positional ones, the named ones, and what any further ones are."""

    @abstractmethod
    def execute(self, body: ir.Nodes, frame: Frame) -> int:
        """Run statements. The result is not zero if they left by a jump or a return."""
