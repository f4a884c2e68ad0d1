"""Spring and JAX-RS convert a path variable to the type of the parameter that is bound to it."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.patterns import ParameterType
from seamline.domain.values import Function, literal
from seamline.rules.context import Context
from seamline.rules.declarations import parameters
from seamline.rules.library import Library
from seamline.syntax import ir

library = Library("java")

_BINDINGS = ("org.springframework.web.bind.annotation.PathVariable", "jakarta.ws.rs.PathParam", "javax.ws.rs.PathParam")
_NUMBERS = ("int", "long", "short", "Integer", "Long", "Short", "BigInteger")
_TYPES: dict[str, ParameterType] = {"UUID": "UUID", **dict.fromkeys(_NUMBERS, "number")}
library.declare(*_BINDINGS)


@library.parameter_types("Spring", "JAX-RS")
def declared_types(run: Context, handler: Function) -> Iterator[tuple[str, ParameterType]]:
    for slot in parameters(run, handler):
        if declared := _TYPES.get(ir.dotted(slot.node.type).rpartition(".")[2]):
            bindings = (annotation for annotation in slot.annotations() if annotation.path in _BINDINGS)
            yield from ((literal(binding.argument(0, "value", "name")) or slot.name, declared) for binding in bindings)
