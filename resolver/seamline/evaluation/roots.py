"""Running a root: a unit with unknown parameters, or an invocation."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct

from seamline.evaluation.dialects import SCRIPT
from seamline.evaluation.expressions import Expressions
from seamline.evaluation.facts import Fact, Failure
from seamline.evaluation.globals import (
    definition_at,
)
from seamline.evaluation.library import ARGUMENTS, ROOT
from seamline.evaluation.machine import SUMMARY, Frame
from seamline.evaluation.shapes import Invocation, thaw, thawed
from seamline.evaluation.values import (
    RUNTIME,
    Class,
    External,
    Function,
    Instance,
    Origin,
    Record,
    Unknown,
    Value,
)
from seamline.syntax import ir

PARAMETERS = Unknown("a parameter", Origin.PARAMETER)

SomeFact = TypeVar("SomeFact", bound=Fact)


class Outcome(Struct, frozen=True):
    """What running a root found. `lacks` is who would know a receiver that it called and could not."""

    facts: tuple[Fact, ...] = ()
    lacks: int = 0
    spent: bool = False
    handles_routers: bool = False

    def of(self, kind: type[SomeFact]) -> list[SomeFact]:
        return [fact for fact in self.facts if type(fact) is kind]


class Roots(Expressions):
    def run_unit(self, *, body: bool = True, receiver: Value | None = None) -> None:
        """Run the root with unknown parameters, and then the closures in it that nothing called."""
        assert self.root
        node, frame = self.analysis.unit(self.root.file, self.root.unit), self.frame_at(self.root)
        definition = definition_at(self.analysis, self.root.file, self.root.unit)
        if type(definition) is Function and definition.owner:
            frame = self.class_frame(definition.owner)
            frame.unit = self.root.unit
        self.frames.append(frame)
        if type(definition) is Function and type(node) is ir.Func:
            self.decorate(node, definition, frame)
            if body:
                this = (
                    self._receiver(receiver, receiver.cls, node, receiver.cls) if type(receiver) is Instance else None
                )
                function = self.bound(Function(definition.at, None, this, definition.owner))
                self._announce(function, frame)
                self.enter(*self.as_expected(function), self._supplied(function, frame), PARAMETERS)
        elif type(definition) is Class and type(node) is ir.ClassDef:
            self.decorate(node, definition, frame)
            if body:
                self._run_fields(definition, node, receiver)
        elif type(node) is ir.Assign:
            self._announce(self.evaluate(node, frame), frame)
        else:
            self.execute((node,), frame)
        self.run_unrun(self._unrun, PARAMETERS)
        self.frames.pop()

    def _supplied(self, function: Function, frame: Frame) -> dict[str, Value]:
        rule = self.rules.functions.get(ARGUMENTS) if frame.dialect.explicit_self else None
        found = rule and self.apply(rule, ARGUMENTS, None, self.root, function)
        return found.fields if type(found) is Record else {}

    def _announce(self, value: Value, frame: Frame) -> None:
        if frame.dialect is SCRIPT and frame.owner is None and (rule := self.rules.functions.get(ROOT)):
            self.apply(rule, ROOT, None, self.root, value)

    def _run_fields(self, cls: Class, node: ir.ClassDef, receiver: Value | None) -> None:
        frame = self.class_frame(cls, receiver or Instance(cls, self.token, None, Unknown("`this`", Origin.RECEIVER)))
        for member in node.members:
            if type(member) is ir.Assign and member.value is not None:
                self.evaluate(member.value, frame)
            elif type(member) in (ir.Func, ir.Other) and node.kind != "interface":
                self.evaluate(member, frame)

    def run_invocation(self, invocation: Invocation) -> Value:
        callee = thaw(invocation.callee, self.token)
        arguments = [thaw(shape, self.token) for shape in invocation.arguments]
        keywords = thawed(invocation.keywords, self.token)
        self.frames.append(self.frame_at(invocation.callee.at))
        if invocation.via:
            result = self.call(External(invocation.via), [callee, *arguments], keywords)
        elif type(callee) is Function:
            result = self.enter(self.bound(callee), arguments, keywords, RUNTIME)
        else:
            result = self.call(callee, arguments, keywords, rest=RUNTIME)
        if self.mode is SUMMARY:
            self.run_unrun(self._unrun, RUNTIME)
            self.run_unrun(self.frames[-1].escaped, RUNTIME)
        return result

    def finish(self, work: Callable[[], object]) -> Outcome:
        """Do the work, turning a fault of ours into a fact. What was found before it stays."""
        try:
            work()
        except Exception as error:
            if self.analysis.strict:
                raise
            assert self.root
            self.facts.append(Failure(f"`{self.root.unit}` could not be analysed: {error!r}", self.root))
        return Outcome(tuple(self.facts), self.lacks, self.spent, self.handles_routers)
