"""What the typer records of a unit."""

from __future__ import annotations

from dataclasses import dataclass, field

from seamline.semantics.java.model import Bindings, Class, Symbol, Type
from seamline.semantics.java.scopes import Scope
from seamline.semantics.occurrences import OccurrenceKind
from seamline.syntax import ir


@dataclass(frozen=True, slots=True)
class Use:
    """A name and what it stands for: nothing if its receiver's type is unknown, several if the overload is.

    A call that is dispatched at run time has the `receiver` on which its method was found.
    """

    node: ir.Node
    symbols: tuple[Symbol, ...]
    kind: OccurrenceKind
    receiver: Class | None = None
    bindings: Bindings | None = None


@dataclass(slots=True)
class TypedUnit:
    """By node number. `scopes` are those of declarations, in which their Javadoc is read."""

    uses: list[Use] = field(default_factory=list)
    types: dict[int, Type | None] = field(default_factory=dict)
    calls: dict[int, Use] = field(default_factory=dict)
    scopes: dict[int, Scope] = field(default_factory=dict)
