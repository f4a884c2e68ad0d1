"""A script's events. Their listeners are not followed, and an answer says so."""

from __future__ import annotations

import re

from seamline.base.memo import query
from seamline.domain.dialects import SCRIPT
from seamline.domain.values import literal
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.rules.queries import UNTRACED, lose_tables, records_tables
from seamline.semantics.names import lookup
from seamline.semantics.script_modules import package_folder
from seamline.source.paths import folder_of
from seamline.source.words import longest_word
from seamline.syntax import ir

library = Library("typescript")


@library.method(UNTRACED, "emit")
def emit(call: Call) -> None:
    """A listener gives the name as text, or by the same constant."""
    project, node = call.run.project, call.run.project.node(call.at)
    event = literal(call.argument(0)) if call.run.dialect is SCRIPT else None
    if event and records_tables(call) and type(node) is ir.Call and node.args:
        written = ir.dotted(node.args[0])
        names = (event, written) if lookup(project, call.at.file, written.partition(".")[0]) else (event,)
        package = package_folder(project, folder_of(call.at.file))
        if heard := next((name for name in names if _has_listener(project, package, name)), None):
            lose_tables(call, f"the listeners of the event `{heard}` were not followed")


@query
def _has_listener(project: Project, package: str, name: str) -> bool:
    listening = re.compile(rb"""\.(?:on|once|addListener)\(\s*["'`]?%b["'`]?\s*,""" % re.escape(name.encode()))
    files = (one for one in real_files(project, "typescript", longest_word(name)) if one.startswith(f"{package}/"))
    return any(listening.search(project.files.text(file) or b"") for file in files)
