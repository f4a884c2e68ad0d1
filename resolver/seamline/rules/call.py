"""What a library's rule is told about the call that it models."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from seamline.base.anchors import Anchor
from seamline.domain.values import NATIVE, NOTHING, Handle, Instance, Unknown, Value
from seamline.rules.context import Context


class Call:
    """What a rule is told. `this` is the project's object where `receiver` is its library base's state."""

    __slots__ = ("arguments", "at", "keywords", "path", "receiver", "rest", "run", "this")

    def __init__(
        self,
        run: Context,
        path: str,
        receiver: Value | None,
        arguments: Sequence[Value],
        keywords: dict[str, Value],
        at: Anchor,
        rest: Unknown | None = None,
    ) -> None:
        self.run, self.path, self.at = run, path, at
        self.arguments, self.keywords, self.rest = arguments, keywords, rest
        self.this = receiver or NOTHING
        self.receiver = receiver.fields.get(NATIVE, receiver) if type(receiver) is Instance else self.this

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
