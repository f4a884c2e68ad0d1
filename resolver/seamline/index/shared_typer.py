"""One typer for all the searches of a command, as working the same types out for each would take most of its time."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.semantics.program import Program
from seamline.semantics.references.script import ScriptTyper


def script_typer(program: Program) -> ScriptTyper:
    """A typer is valid until the next edit, so it is shared only where none can come."""
    return _shared(program) if program.memo.is_sealed else ScriptTyper(program)


@query
def _shared(program: Program) -> ScriptTyper:
    return _SharedTyper(program)


class _SharedTyper(ScriptTyper):
    """It remembers what it has read, so each answer rests on all that it has read so far."""

    _sources = 0

    def declarations(self, at: Anchor) -> tuple[Anchor, ...]:
        return self._with_sources(partial(super().declarations, at))

    def bases(self, at: Anchor) -> tuple[Anchor, ...]:
        return self._with_sources(partial(super().bases, at))

    def _with_sources(self, work: Callable[[], tuple[Anchor, ...]]) -> tuple[Anchor, ...]:
        memo = self.program.memo
        found, sources = memo.apart(work)
        self._sources |= sources
        memo.sources |= self._sources
        return found
