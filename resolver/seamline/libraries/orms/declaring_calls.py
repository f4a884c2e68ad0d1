"""Finds the calls that declare models, wherever they stand. They are often in a function that only a loader calls."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.domain.frames import Frame
from seamline.domain.values import NOTHING, Value
from seamline.rules.context import Context, Project
from seamline.semantics.users import mentions_of_imported
from seamline.syntax import ir


class WrittenCall(Struct, frozen=True):
    """Its parts are evaluated only when asked for, as if it stood at its module's top level."""

    run: Context
    frame: Frame
    node: ir.Call

    @property
    def name(self) -> str:
        return last_name(self.node.callee)

    @property
    def receiver(self) -> ir.Node | None:
        return self.node.callee.obj if type(self.node.callee) is ir.Member else None

    def evaluate(self, node: ir.Node | None) -> Value:
        return self.run.evaluate(node, self.frame) if node else NOTHING

    def argument(self, position: int) -> Value:
        return self.evaluate(self.node.args[position] if position < len(self.node.args) else None)


def last_name(node: ir.Node | None) -> str:
    """`Book` in `db.Book`."""
    while type(node) is ir.Cast:
        node = node.value
    return node.name if type(node) is ir.Member else ir.dotted(node)


def calls_named(project: Project, file: str, *names: str) -> Iterator[WrittenCall]:
    units = dict.fromkeys(mention.unit for name in names for mention in mentions_of_imported(project, file, name))
    for unit in units:
        run = project.inspector(Anchor(file, unit, 0))
        frame = run.frame_at(Anchor(file, unit, 0))
        for node in ir.walk(project.unit(file, unit)):
            if type(node) is ir.Call and last_name(node.callee) in names:
                yield WrittenCall(run, frame, node)
