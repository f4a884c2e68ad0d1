"""The listeners that SQLAlchemy calls when it flushes a model's objects."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Called, Use
from seamline.domain.values import RUNTIME, TRUE, Class, Function, Handle, literal
from seamline.libraries.orms.sqlalchemy_sessions import SESSION
from seamline.rules.context import Project
from seamline.rules.declarations import annotations_of, real_files, with_subclasses
from seamline.rules.definitions import definition_at
from seamline.rules.library import Library
from seamline.semantics.users import mentions_of_imported
from seamline.syntax import ir

_LISTENS = "sqlalchemy.event.listens_for"
# Statements that change many rows at once call no listener.
_CHANGES = {"add": "insert", "add_all": "insert", "merge": "insert update", "delete": "delete", "delete_all": "delete"}

library = Library("python")


class _Listener(Struct, frozen=True):
    model: Anchor
    change: str
    function: Function


@query
def _listeners(project: Project) -> tuple[_Listener, ...]:
    return tuple(one for file in real_files(project, "python", "listens_for") for one in _listeners_in(project, file))


def _listeners_in(project: Project, file: str) -> Iterator[_Listener]:
    for unit in dict.fromkeys(one.unit for one in mentions_of_imported(project, file, "listens_for")):
        function = definition_at(project, file, unit)
        marks = annotations_of(project.inspector(function.at), function) if type(function) is Function else []
        for mark in (one for one in marks if one.path == _LISTENS):
            model, change = (
                mark.argument(0, "target"),
                (literal(mark.argument(1, "identifier")) or "").partition("_")[2],
            )
            if type(model) is Class and type(function) is Function:
                heard = with_subclasses(project, [model]) if mark.keywords.get("propagate") == TRUE else [model]
                yield from (_Listener(one.at, change, function) for one in heard)


@library.after_use
def flushed(project: Project, use: Use) -> Iterator[Called]:
    """A write that is no call is an assignment to a column."""
    if use.access == "read" or not isinstance(use.target, Anchor) or not use.target.file.endswith(".py"):
        return
    listeners = [one for one in _listeners(project) if one.model == use.target]
    written = project.node(use.clue.at) if listeners else None
    changes = _CHANGES.get(ir.dotted(written.callee).rpartition(".")[2], "") if type(written) is ir.Call else "update"
    for one in (one for one in listeners if one.change in changes.split()):
        run = project.inspector(one.function.at)
        given = (RUNTIME, Handle(SESSION, {}, None, None), run.instance_of(Class(one.model)))
        yield Called(run.invocation(one.function, given), use.clue.at, "event")
