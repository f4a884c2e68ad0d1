"""The project that a workspace opens: the interpreter's, with what only the index can tell a library."""

from __future__ import annotations

from collections.abc import Callable

from seamline.domain.facts import Outcome
from seamline.index.registries import log_once_filled
from seamline.interpreter.engine import Engine
from seamline.rules.context import Context
from seamline.semantics.users import Mention


class IndexedProject(Engine):
    def with_registries_filled(self, unit: Mention, register: Callable[[Context], None]) -> Outcome | None:
        return log_once_filled(self, unit, register)
