"""Static types and bound calls in Java, for whoever asks by anchor."""

from __future__ import annotations

from contextlib import suppress

from seamline.base.anchors import Anchor
from seamline.semantics.java.classes import SourceClass
from seamline.semantics.java.imports import Classes
from seamline.semantics.java.model import Method, Type
from seamline.semantics.java.scopes import Scope
from seamline.semantics.java.statements import Statements
from seamline.semantics.java.uses import TypedUnit
from seamline.semantics.program import Program, headers
from seamline.semantics.symbols import Declared
from seamline.syntax import ir


class Typer:
    """It keeps what it has worked out, so make one for each request or memoised query, and store only anchors."""

    def __init__(self, program: Program) -> None:
        self.program, self.classes = program, Classes(program)
        self._units: dict[tuple[str, str], TypedUnit] = {}

    def type_of(self, expression: Anchor) -> Type | None:
        return self.unit(expression.file, expression.unit).types.get(expression.node)

    def targets(self, call: Anchor) -> tuple[Method, ...]:
        """What a `Call` or a method reference binds to: several methods if the overload cannot be told."""
        use = self.unit(call.file, call.unit).calls.get(call.node)
        return tuple(symbol for symbol in use.symbols if isinstance(symbol, Method)) if use else ()

    def unit(self, file: str, key: str) -> TypedUnit:
        if (file, key) not in self._units:
            walk = Statements()
            with suppress(RecursionError):  # what was found before the nesting got too deep still holds
                self._walk(walk, file, key)
            self._units[file, key] = walk.typed
        return self._units[file, key]

    def _walk(self, walk: Statements, file: str, key: str) -> None:
        node, header = self.program.unit(file, key), headers(self.program, file).get(key)
        if isinstance(node, ir.ClassDef) and (own := self.class_at(file, key)):
            walk.class_body(own)
        elif isinstance(node, ir.Func) and header and (owner := self.class_at(file, header.owner)):
            walk.method(node, owner, owner.body.nested(key))
        else:
            walk.statement(node, Scope(self.classes.file(file), key))

    def class_at(self, file: str, key: str) -> SourceClass | None:
        """The class that is this unit."""
        header = headers(self.program, file).get(key)
        if header is None or not header.owner:
            return self.classes.top(Declared(file, key))
        outer = self.class_at(file, header.owner)
        inner = outer.inner(header.name) if outer else None
        return inner if isinstance(inner, SourceClass) and inner.body.unit == key else None
