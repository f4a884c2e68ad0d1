"""What a library's rule is told about the call that it models."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.domain.values import NATIVE, NOTHING, TYPE_ARGUMENTS, Handle, Instance, Unknown, Value, items
from seamline.rules.context import Context


class Call(Struct, eq=False):
    """What a rule is told. `called_on` is None for a plain function."""

    run: Context
    path: str
    called_on: Value | None
    arguments: Sequence[Value]
    keywords: dict[str, Value]
    at: Anchor
    rest: Unknown | None = None

    @property
    def this(self) -> Value:
        """The project's object, where `receiver` is its library base's state."""
        return self.called_on or NOTHING

    @property
    def receiver(self) -> Value:
        this = self.called_on
        return this.fields.get(NATIVE, this) if type(this) is Instance else this or NOTHING

    @property
    def name(self) -> str:
        """The last part of the path: which of a rule's names was used."""
        return self.path.rpartition(".")[2]

    @property
    def handle(self) -> Handle:
        """The receiver; for a subclass whose library constructor was not seen to run, a blank one."""
        if type(self.receiver) is Handle:
            return self.receiver
        return Handle(self.path.rpartition(".")[0], {}, None, None)

    def held_by_type(self) -> Value | None:
        """Any value of the type that the receiver, such as a `Provider<Shelf>`, is declared to hold."""
        declared = items(self.handle.fields.get(TYPE_ARGUMENTS))
        return self.run.instance_of(declared[0]) if declared else None

    def argument(self, position: int | None, name: str = "") -> Value:
        """By position or by keyword. It is `NOTHING` if absent, and unknown if an unknown spread may hold it."""
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return self.keyword(name)

    def keyword(self, name: str) -> Value:
        return self.keywords.get(name) or self.rest or NOTHING

    def make(self, kind: str, state: Any = None, /, **fields: Value) -> Handle:
        """A library object, identified by this call."""
        return self.run.new_handle(kind, fields, state, self.at)


Rule = Callable[[Call], Value | None]
