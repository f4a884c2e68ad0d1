"""FastAPI validates a path parameter by the annotation of the handler's parameter of that name."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.patterns import ParameterType
from seamline.domain.values import Applied, External, Function
from seamline.rules.context import Context
from seamline.rules.declarations import Slot, parameters
from seamline.rules.library import Library
from seamline.syntax import ir

library = Library("python")

_TYPES: dict[str, ParameterType] = {
    "builtins.int": "number",
    "builtins.float": "number",
    "uuid.UUID": "UUID",
    **{f"pydantic.{module}UUID{version}": "UUID" for module in ("", "types.") for version in range(1, 9)},
}


@library.parameter_types("Starlette")
def declared_types(run: Context, handler: Function) -> Iterator[tuple[str, ParameterType]]:
    for slot in parameters(run, handler):
        declared = slot.declared()
        if type(declared) is Applied and declared.arguments and _adds_only_limits(slot):
            declared = declared.arguments[0]
        if type(declared) is External and declared.path in _TYPES and _is_plain_path(slot.written):
            yield slot.name, _TYPES[declared.path]


def _adds_only_limits(slot: Slot) -> bool:
    """`Annotated[int, Path(gt=0)]`. A validator or a dependency in its place may accept any text."""
    match slot.node.type:
        case ir.Index(obj=generic, key=ir.Items(items=[_, *markers])) if ir.dotted(generic).endswith("Annotated"):
            return all(map(_is_plain_path, markers))
    return False


def _is_plain_path(marker: ir.Node | None) -> bool:
    if type(marker) is not ir.Call:
        return marker is None or type(marker) is ir.Lit
    has_alias = any(type(argument) is ir.Keyword and argument.name.endswith("alias") for argument in marker.args)
    return ir.dotted(marker.callee).rpartition(".")[2] == "Path" and not has_alias
