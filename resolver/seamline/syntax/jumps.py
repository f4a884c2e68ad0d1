"""`break`, `continue` and labels, which Java and scripts have alike."""

from __future__ import annotations

from tree_sitter import Node as Syntax

from seamline.syntax import ir
from seamline.syntax.lowering import Lowering, named

_LOOPS = ("for_statement", "for_in_statement", "enhanced_for_statement", "while_statement", "do_statement")
_SWITCHES = ("switch_statement", "switch_expression")
_LABELLED = "labeled_statement"


def jump(lowering: Lowering, syntax: Syntax) -> ir.Node:
    kind, label = syntax.type.removesuffix("_statement"), "".join(map(lowering.text, named(syntax)))
    outward, around = 0, syntax.parent
    while around is not None:
        if label and around.type == _LABELLED and lowering.text(named(around)[0]) == label:
            return ir.Jump(lowering.at(syntax), kind, None, max(0, outward - (not _is_labelled_block(around))))
        if not label and (around.type in _LOOPS or (kind == "break" and around.type in _SWITCHES)):
            return ir.Jump(lowering.at(syntax), kind, None, outward)
        outward += around.type in _LOOPS + _SWITCHES or _is_labelled_block(around)
        around = around.parent
    return ir.Jump(lowering.at(syntax), kind)


def labelled(lowering: Lowering, syntax: Syntax, body: ir.Node) -> ir.Node:
    """A block becomes a loop of one turn, which gives `break` somewhere to go."""
    if not _is_labelled_block(syntax):
        return body
    return ir.Loop(lowering.at(syntax), None, ir.Lit(lowering.at(syntax), False), (body,), tests_last=True)


def _is_labelled_block(syntax: Syntax) -> bool:
    """Svelte's `$:` is no label."""
    if syntax.type != _LABELLED or named(syntax)[0].text == b"$":
        return False
    return named(syntax)[-1].type in ("statement_block", "block", "if_statement", "try_statement")
