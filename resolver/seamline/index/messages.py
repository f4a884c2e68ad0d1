"""Functions that a store calls when a message is sent: the constants that name such messages, and who sends them.

A saga listens for a type, an effect for an action's creator, and a Vuex action may have a constant for its key.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import reduce

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.values import External, literal
from seamline.index.occurrences import Variables, member_reads, units_naming
from seamline.rules.analysis import Analysis
from seamline.rules.library import Treatment
from seamline.semantics.names import lookup, module_scope
from seamline.semantics.symbols import Declared, Foreign, Symbol
from seamline.syntax import ir

_TYPE = "type"  # the key that names a Redux action


def treatment_of(analysis: Analysis, file: str, call: ir.Node) -> Treatment | None:
    """That of the library function which a call names."""
    name = ir.dotted(call.callee) if type(call) is ir.Call else ""
    return _treatment(analysis, file, name) if name and not name.startswith("this.") else None


@query
def _treatment(analysis: Analysis, file: str, dotted: str) -> Treatment | None:
    first, *members = dotted.split(".")
    if not members and _returns_stand_in(analysis, lookup(analysis, file, first)):
        return Treatment.DEFERS
    run = analysis.inspector(Anchor.in_text(file))
    if type(lookup(analysis, file, first)) is Declared and (members or not _may_be_alias(analysis, file, first)):
        return None
    callee = reduce(run.member, members, run.global_value(file, first))
    return analysis.rules.treatments.get(callee.path) if type(callee) is External else None


def _returns_stand_in(analysis: Analysis, symbol: Symbol | None) -> bool:
    """Whether it is the project's own thin wrapper of such a function as `useMutation`."""
    top = analysis.unit(symbol.file, symbol.name) if type(symbol) is Declared else None
    match top.value if type(top) is ir.Assign else top:
        case ir.Func(body=(*_, ir.Return(value=ir.Call(callee=ir.Name(id=name))))) if type(symbol) is Declared:
            is_library = type(lookup(analysis, symbol.file, name)) is Foreign
            return is_library and _treatment(analysis, symbol.file, name) is Treatment.DEFERS
    return False


def _may_be_alias(analysis: Analysis, file: str, name: str) -> bool:
    """Whether it is a constant with no function in it, as `createAsyncThunk.withTypes()` is."""
    symbol = lookup(analysis, file, name)
    units = module_scope(analysis, symbol.file).units.get(symbol.name, ()) if type(symbol) is Declared else ()
    top = analysis.unit(symbol.file, units[0]) if units and type(symbol) is Declared else None
    return type(top) is ir.Assign and not (
        type(top.value) is ir.Func or (type(top.value) is ir.Call and top.value.args)
    )


def listened_for(analysis: Analysis, file: str, call: ir.Call) -> list[ir.Node]:
    """The messages on which the functions among this call's arguments run."""
    if treatment_of(analysis, file, call) is Treatment.LISTENS:
        named = call.args[:1]
    else:  # an operator earlier in a pipe
        filters = (
            one for one in call.args if type(one) is ir.Call and treatment_of(analysis, file, one) is Treatment.LISTENS
        )
        named = tuple(message for one in filters for message in one.args)
    return [one for node in named for one in (node.items if type(node) is ir.Items else (node,))]


def sent_at(analysis: Analysis, variables: Variables, message: Anchor) -> Iterator[tuple[Anchor, Anchor]]:
    """Each expression that names the same message in order to send it, with the call or object that holds it."""
    node = analysis.node(message)
    if type(node) is ir.Member and node.name == _TYPE:  # of a creator
        node = node.obj
        message = Anchor(message.file, message.unit, node.n)
    meant = _meaning(analysis, variables, message)
    for at in _spelt_alike(analysis, variables, node) if meant else ():
        holder = _sender(analysis, analysis.nodes_down_to(at))
        if holder and _meaning(analysis, variables, at) == meant:
            yield at, Anchor(at.file, at.unit, holder.n)


def _meaning(analysis: Analysis, variables: Variables, at: Anchor) -> Hashable:
    """Its text, if it has one; else its declaration, or that of the group of creators which it is a member of."""
    node, run = analysis.node(at), analysis.inspector(at)
    if node and (text := literal(run.evaluate(node, run.frame_at(at)))):
        return text
    owner = Anchor(at.file, at.unit, node.obj.n) if type(node) is ir.Member else at
    while type(inner := analysis.node(owner)) is ir.Member and not variables.typer.declarations(owner):
        owner = Anchor(at.file, at.unit, inner.obj.n)
    return variables.typer.declarations(at) or variables.typer.declarations(owner)


def _spelt_alike(analysis: Analysis, variables: Variables, node: ir.Node | None) -> Iterator[Anchor]:
    if type(node) is ir.Str:
        for file, unit in units_naming(
            analysis, node.value.rpartition("/")[2], (_TYPE, *analysis.rules.dispatch_words)
        ):
            texts = (one for one in ir.walk(analysis.unit(file, unit)) if type(one) is ir.Str)
            yield from (Anchor(file, unit, one.n) for one in texts if one.value == node.value)
    elif word := ir.dotted(node).rpartition(".")[2]:
        yield from member_reads(analysis, word, False)
        for file in analysis.files.with_word("typescript", word, tests=False):
            yield from variables.module_uses(file, word)


def _sender(analysis: Analysis, path: list[ir.Node]) -> ir.Node | None:
    """A creator is called, a type is written into an action, or a name is dispatched."""
    if len(path) > 2 and type(path[-2]) is ir.Template:  # behind a namespace
        path = path[:-1]
    match path[-2:]:
        case [ir.Call(callee=callee) as call, named] if callee is named:
            return call
        case [ir.Call(args=(first, *_)) as call, named] if first is named:
            called = call.callee.name if type(call.callee) is ir.Member else ir.dotted(call.callee)
            return call if called in analysis.rules.dispatch_words else None
        case [ir.Entry(key=ir.Str(value=key)), _] if key == _TYPE:
            return path[-3]
    return None
