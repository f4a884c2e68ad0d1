"""TypeScript types that are derived from values, as in `typeof appRouter` or `Awaited<ReturnType<typeof create>>`."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.domain.frames import Frame
from seamline.domain.values import RUNTIME, Value
from seamline.rules.context import Context
from seamline.rules.slices import frame_for
from seamline.semantics.names import lookup, module_scope
from seamline.semantics.symbols import Declared
from seamline.syntax import ir

_RESULT_OF = ("ReturnType", "inferAsyncReturnType")
_TRANSPARENT = ("Awaited", "Readonly", "Partial", "Required", "NonNullable", "Omit", "Pick")
_MAX_ALIASES = 8


def type_argument(run: Context, call: Anchor) -> Value:
    """A value of the call's first type argument."""
    path = run.project.nodes_down_to(call)
    if not path or type(node := path[-1]) is not ir.Call or not node.types:
        return RUNTIME
    return value_of_type(run, node.types[0], frame_for(run, call, [*path, node.types[0]]))


def value_of_type(run: Context, node: ir.Node, frame: Frame, depth: int = 0) -> Value:
    if depth > _MAX_ALIASES:
        return RUNTIME
    match node:
        case ir.Unary(op="typeof"):
            return run.evaluate(node.operand, frame)
        case ir.Binary(op="[]", right=ir.Str(value=name)):
            return run.member(value_of_type(run, node.left, frame, depth), name)
        case ir.Binary(op="&"):
            return run.merged(value_of_type(run, node.left, frame, depth), value_of_type(run, node.right, frame, depth))
        case ir.Index() if (generic := ir.dotted(node.obj).rpartition(".")[2]) in (*_RESULT_OF, *_TRANSPARENT):
            inner = value_of_type(run, node.key.items[0] if type(node.key) is ir.Items else node.key, frame, depth)
            return run.call(inner, rest=RUNTIME) if generic in _RESULT_OF else inner
        case ir.Name() if type(symbol := lookup(run.project, frame.file, node.id)) is Declared:
            for unit in module_scope(run.project, symbol.file).units.get(symbol.name, ()):
                alias = run.project.unit(symbol.file, unit)
                if type(alias) is ir.Assign and alias.declares == "type" and alias.type:
                    return value_of_type(run, alias.type, run.frame_at(Anchor(symbol.file, unit, 0)), depth + 1)
    return run.instance_of(run.type_of(node, frame))
