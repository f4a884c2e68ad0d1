"""The interface that modules under `libraries/schemas` implement, and the run that they are given."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.domain.facts import Handler, Model, Outcome, SomeFact
from seamline.domain.invocations import Invocation, thaw
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.schemas import Column, Contract, Schema
from seamline.domain.values import Class, Function, Handle, Instance, Value
from seamline.rules.analysis import Analysis
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.definitions import definition_at
from seamline.rules.library import Library
from seamline.syntax import ir

SCHEMA = "<schema>"


class FieldContext(Context):
    """A run in which the rules of schema libraries come before the ordinary ones."""

    __slots__ = ()

    analysis: Analysis

    @abstractmethod
    def expand(self, schema: Schema) -> Schema:
        """What a named schema stands for. Any other is returned as it is."""

    @abstractmethod
    def schema_of_object(self, value: Value) -> Schema:
        """Of a value in a response that is no plain data."""

    @abstractmethod
    def observe(self, at: Anchor, serve: Callable[[FieldContext], Value]) -> tuple[Value, Outcome]:
        """Call a handler in a run of its own, which records facts. The callbacks that it leaves behind run too."""

    @property
    @abstractmethod
    def is_conditional(self) -> bool:
        """Whether the code being run lies under a test that could not be decided."""

    @property
    @abstractmethod
    def is_off_course(self) -> bool:
        """Whether the code being run lies in a branch that the known values do not take."""

    @abstractmethod
    def field_effects(self, kind: type[SomeFact], word: str) -> list[SomeFact]:
        """As `effects`, for facts that schema libraries record."""

    @abstractmethod
    def callback_results(self) -> AbstractContextManager[list[Value]]:
        """Gathers what the project's functions return to the rule that is applied inside this."""


class Operation(Struct, frozen=True):
    """One method of one route. `at` is its registration, and `injects` what runs before its handler."""

    framework: str
    method: str
    pattern: RoutePattern
    handler: Handler
    at: Anchor
    injects: tuple[Invocation, ...] = ()
    protocol: str = "http"
    written_at: tuple[Anchor, ...] = ()  # the pieces of its own path

    @property
    def path_names(self) -> list[str]:
        return [token.name for token in self.pattern.tokens if isinstance(token, Parameter)]

    def longest_fitting(self, paths: Iterable[str]) -> str | None:
        """Of paths whose parameters are in braces, the longest that its own ends in."""
        served = "".join("{}" if isinstance(token, Parameter) else str(token) for token in self.pattern.tokens)
        shapes = {re.sub(r"\{[^{}]*\}", "{}", path).rstrip("/"): path for path in paths}
        fitting = max(filter(served.rstrip("/").endswith, shapes), key=len, default=None)
        return None if fitting is None else shapes[fitting]

    def function(self, run: Context) -> Function | None:
        """The handler as it is written, inside any decorators and wrappers."""
        at = self.handler.at
        defined = written_function(run.project, at)
        callees = [thaw(invocation.callee, None) for invocation in self.handler.runs]
        functions = [callee for callee in callees if type(callee) is Function]
        if defined is None:
            return functions[0] if functions else None
        top = definition_at(run.project, at.file, at.unit)
        fallback = top if type(top) is Function and top.at == defined else Function(defined)
        return next((function for function in functions if function.at == defined), fallback)


def written_function(project: Project, at: Anchor) -> Anchor | None:
    """Of the function that is at a handler's anchor, or whose name is."""
    written = next((node for node in reversed(project.nodes_down_to(at)[-2:]) if type(node) is ir.Func), None)
    return Anchor(at.file, at.unit, written.n) if written else None


ContractReader = Callable[[FieldContext, Operation], Contract | None]
InstanceReader = Callable[[FieldContext, Instance], Schema | None]
PortReader = Callable[[FieldContext, str], int | None]
ColumnReader = Callable[[FieldContext, Model], Iterable[Column]]


@dataclass
class SchemaLibrary(Library):
    """`rereads`: a module-level name that holds the result of one of these packages' calls is evaluated anew."""

    rereads: tuple[str, ...] = ()
    remakes: tuple[str, ...] = ()  # so is one that holds an instance of a class with one of these bases
    response_words: tuple[str, ...] = ()  # a function that mentions one may make a response
    contract_readers: list[ContractReader] = field(default_factory=list)
    column_readers: list[ColumnReader] = field(default_factory=list)
    port_readers: list[PortReader] = field(default_factory=list)
    instance_readers: list[InstanceReader] = field(default_factory=list)

    def instances(self, reader: InstanceReader) -> InstanceReader:
        """Reads what an object of a class is in a response. None means: not one of my classes."""
        self.instance_readers.append(reader)
        return reader

    def ports(self, reader: PortReader) -> PortReader:
        """Finds the port of the application that a file belongs to."""
        self.port_readers.append(reader)
        return reader

    def columns(self, reader: ColumnReader) -> ColumnReader:
        """Reads the columns of a model. It gives none for a model of another ORM."""
        self.column_readers.append(reader)
        return reader

    def contracts(self, reader: ContractReader) -> ContractReader:
        """Reads the contract of an operation whose handler is in this language. None means: not my framework."""
        self.contract_readers.append(reader)
        return reader


def field_run(call: Call) -> FieldContext:
    assert isinstance(call.run, FieldContext)
    return call.run


def ordinary_result(call: Call) -> Value | None:
    """Apply the rule that this call has outside field runs."""
    rule = field_run(call).analysis.rules.function(call.path)
    return rule(call) if rule else None


def schema_value(run: Context, schema: Schema) -> Handle:
    """A schema as a value, for a library whose schemas are built by calls."""
    return run.new_handle(SCHEMA, {}, schema)


def schema_in(value: Value | None) -> Schema | None:
    """A library whose schemas have methods of their own puts its name before `SCHEMA`."""
    return value.state if type(value) is Handle and value.kind.endswith(SCHEMA) else None


def class_name(cls: Class) -> str:
    return cls.at.unit.rpartition(".")[2].partition("#")[0]
