"""What a Python method returns, where it is declared to return a type variable of its class."""

from __future__ import annotations

from seamline.domain.values import Class, Function, Instance, Value
from seamline.interpreter.state import State
from seamline.syntax import ir


def instance_of_type_variable(run: State, method: Function, returns: ir.Node | None) -> Value | None:
    """For `def get(self) -> T` in `Registry(Generic[T])`, on a `Shelves(Registry[Shelf])`: any shelf."""
    if type(returns) is not ir.Name or method.owner is None or type(method.this) is not Instance:
        return None
    names = _type_variables(run.info(method.owner).node)
    if returns.id not in names:
        return None
    argument = dict(zip(names, run.type_arguments(method.this.cls, method.owner), strict=False)).get(returns.id)
    return run.instance_of(argument) if type(argument) is Class else None


def _type_variables(cls: ir.ClassDef) -> list[str]:
    for base in cls.bases:
        if type(base) is ir.Index and ir.dotted(base.obj).rpartition(".")[2] in ("Generic", "Protocol"):
            return [ir.dotted(one) for one in (base.key.items if type(base.key) is ir.Items else (base.key,))]
    return [ir.dotted(one.target) for one in cls.type_params]
