"""What `isinstance` and `instanceof` tell about a variable. Only the search for tables needs its class."""

from __future__ import annotations

from seamline.domain.frames import Frame
from seamline.domain.values import Choice, Class, Instance, Unknown, Value
from seamline.interpreter.state import State
from seamline.syntax import ir


def narrowed_arms(run: State, node: ir.If, then: ir.Nodes, frame: Frame) -> tuple[ir.Nodes, ir.Nodes]:
    """The arms of an undecided branch, with the variable bound to an object of the class in the one where it is so."""
    test, holds = node.test, True
    while type(test) is ir.Binary and test.op == "and":
        test = test.left
    if type(test) is ir.Unary and test.op == "not" and test is node.test:
        test, holds = test.operand, False
    match test:
        case (
            ir.Call(callee=ir.Name(id="isinstance"), args=(ir.Name() as name, written))
            | ir.Binary(op="instanceof", left=ir.Name() as name, right=written)
        ):
            before, cls = run.evaluate(name, frame), run.evaluate(written, frame)
        case _:
            return then, node.otherwise
    if type(cls) is not Class or not _says_more(run, cls, run.refine(before)):
        return then, node.otherwise
    narrow, restore = (_binding(name, one, frame, key) for key, one in enumerate((run.instance_of(cls), before)))
    arm, other = (then, node.otherwise) if holds else (node.otherwise, then)
    goes_on_alone = bool(other) and isinstance(other[-1], ir.Return | ir.Jump)
    is_assigned = any(type(one) is ir.Assign and ir.dotted(one.target) == name.id for one in arm)
    arm = (narrow, *arm) if goes_on_alone or is_assigned else (narrow, *arm, restore)
    return (arm, other) if holds else (other, arm)


def _says_more(run: State, cls: Class, value: Value) -> bool:
    if type(value) is Instance:
        return value.like is not None and value.cls != cls and value.cls in run.info(cls).lineage
    return type(value) is Unknown or type(value) is Choice


def _binding(name: ir.Name, value: Value, frame: Frame, key: int) -> ir.Assign:
    """A statement that gives the variable this value, which waits under a name that no source can spell."""
    hidden = f"<{name.n} {key}>"
    frame.scope.variables[hidden] = value
    return ir.Assign(name.n, name, ir.Name(name.n, hidden))
