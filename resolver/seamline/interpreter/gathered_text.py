"""The fields in which a builder gathers text, as in `request.books().add(id).get()`.

On an object that is known only by its type, such a field holds whatever the method's callers have added so far.
"""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.dialects import dialect_of
from seamline.domain.texts import concat
from seamline.domain.values import Instance, Origin, Seq, Text, Unknown, Value
from seamline.interpreter.state import State
from seamline.rules.analysis import Analysis
from seamline.semantics.program import headers
from seamline.syntax import ir

_GATHERED = Unknown("what the object's methods have added to it", Origin.PARAMETER)
_ADDING = ("push", "append", "extend")


def with_gathered(run: State, instance: Instance, name: str, initial: Value) -> Value:
    """Of a field whose initial value is a list or text."""
    if not any(name in _gathering_fields(run.analysis, one.at) for one in run.info(instance.cls).lineage):
        return initial
    if type(initial) is Seq and run.owns(initial):
        initial.more = initial.more or _GATHERED
    return concat((initial, _GATHERED)) if type(initial) is Text and _GATHERED not in initial.parts else initial


@query
def _gathering_fields(analysis: Analysis, cls: Anchor) -> frozenset[str]:
    """Those that a method adds to before it returns its own object: text, and lists that are joined into text."""
    methods = [one for one in headers(analysis, cls.file).values() if one.owner == cls.unit]
    texts, lists = set[str](), set[str]()
    for header in (one for one in methods if one.assigns or any(map(one.mentions, _ADDING))):
        unit = analysis.unit(cls.file, header.key)
        nodes, receiver = ir.walk(unit), _receiver_name(unit, cls.file)
        is_chained = any(type(one) is ir.Return and ir.dotted(one.value) == receiver for one in nodes)
        for node in nodes if is_chained else ():
            match node:
                case ir.Assign(target=ir.Member(obj=holder, name=name)) if _extends_target(node):
                    texts.update([name] * (ir.dotted(holder) == receiver))
                case ir.Call(callee=ir.Member(obj=ir.Member(obj=holder, name=name), name=method)) if method in _ADDING:
                    lists.update([name] * (ir.dotted(holder) == receiver))
    joining = [one for one in methods if one.mentions("join")] if lists else []
    return frozenset(texts | {name for name in lists if any(one.mentions(name) for one in joining)})


def _receiver_name(method: ir.Node, file: str) -> str:
    is_explicit = dialect_of(file).explicit_self
    return ir.dotted(method.params[0].target) if is_explicit and type(method) is ir.Func and method.params else "this"


def _extends_target(assignment: ir.Assign) -> bool:
    target, value = ir.dotted(assignment.target), assignment.value
    is_built = isinstance(value, ir.Template) or (type(value) is ir.Binary and value.op == "+")
    return assignment.op == "+" or (is_built and value is not None and target in map(ir.dotted, ir.walk(value)))
