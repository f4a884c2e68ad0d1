"""The wrappers and the middleware of the frameworks whose routes are files."""

from __future__ import annotations

import re

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Guard
from seamline.domain.guards import ServedRoute
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.rules.middleware import guards_of
from seamline.semantics.names import member_of
from seamline.semantics.symbols import ModuleSymbol
from seamline.source.paths import folder_of

library = Library("typescript")
_EXPORTS = ("middleware", "proxy", "handle", "onRequest", "default")
_FILES = r"/((src/)?(middleware|proxy)|src/hooks\.server|server/middleware/[^/]+)\.[jt]s$"


@library.guards
def middleware(project: Project, route: ServedRoute) -> tuple[Guard, ...]:
    made = route.endpoint.router.at.file
    return _middleware_in(project, folder_of(made)) if made.endswith(("/package.json", "/vercel.json")) else ()


@query
def _middleware_in(project: Project, home: str) -> tuple[Guard, ...]:
    """It runs before every route and chooses by the path, so it is never certain to guard one."""
    guards: list[Guard] = []
    for file in project.files.matching("^" + re.escape(home) + _FILES):
        at = Anchor.in_text(file)
        run = project.inspector(at)
        symbols = (member_of(project, ModuleSymbol(file), name) for name in _EXPORTS)
        exported = [run.symbol_value(symbol) for symbol in symbols if symbol][:1]
        guards += (replace(one, is_certain=False) for one in guards_of(run, exported, at))
    return tuple(guards)
