"""What the scripts of a page share with no import: their top-level names, and what they put on `window`."""

from __future__ import annotations

import re
from itertools import chain

from seamline.base.memo import query
from seamline.domain.facts import Assigned
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, External, Record, Value, is_placeholder, join, options
from seamline.rules.analysis import Analysis
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.rules.writers import assigners
from seamline.semantics.names import module_scope
from seamline.semantics.script_modules import package_folder
from seamline.semantics.symbols import Declared, Symbol
from seamline.semantics.users import Mention
from seamline.source import words
from seamline.source.limits import MAX_BUNDLE_BYTES
from seamline.source.paths import folder_of

library = Library("typescript")
_WINDOW, _NAMESPACE = "globalThis", "<object on window>"
# A page's own copy of one of these is a polyfill or a library, and reading it would only cost time.
_BUILT_IN = frozenset({
    "Array", "Date", "Error", "JSON", "Math", "Number", "Promise", "Symbol", "alert", "console", "document", "history",
    "localStorage", "module", "name", "navigator", "open", "sessionStorage", "setTimeout", "undefined", "window",
})  # fmt: skip
_MODULE_STATEMENT = re.compile(rb"(?m)^(?:import|export) ")
_MAX_WRITERS = 4


@library.attribute(_WINDOW, "*")
def on_window(call: Call) -> Value | None:
    """A deployment may serve another value, so the global also stays what it was."""
    run = call.run
    if run.mode not in (Mode.REQUESTS, Mode.VALUE, Mode.EFFECTS) or call.path != f"{_WINDOW}.{call.name}":
        return None
    if run.mode is Mode.EFFECTS:
        return _global_router(call)
    found = _assigned(call, _WINDOW)
    if any(type(one) is Record for value in found for one in options(value)):
        found.append(call.run.new_handle(_NAMESPACE, {}, call.path))
    return join([*found, External(call.path)]) if found else None


def _global_router(call: Call) -> Value | None:
    """As after a server's `global.app = express()`. A run that is itself the writer reads its own log."""
    run, here = call.run, (call.run.entry.file, call.run.entry.unit)
    writers = (unit for unit in _writers(run.project, _WINDOW, call.name) if (unit.file, unit.unit) != here)
    facts = chain(run.recorded, (fact for unit in writers for fact in run.project.effects_of(unit).facts))
    held = (one.value for one in facts if type(one) is Assigned and (one.target, one.name) == (_WINDOW, call.name))
    return next(filter(run.is_router, held), None) if _writers(run.project, _WINDOW, call.name) else None


@library.attribute(_NAMESPACE, "*")
def in_namespace(call: Call) -> Value:
    """What any script adds to an object on `window`."""
    return join(_assigned(call, call.handle.state) or [RUNTIME])


def _assigned(call: Call, owner: str) -> list[Value]:
    project = call.run.project
    logs = (project.effects_of(unit) for unit in _writers(project, owner, call.name))
    facts = (fact for log in logs for fact in log.of(Assigned) if (fact.target, fact.name) == (owner, call.name))
    return [fact.value for fact in facts if not is_placeholder(fact.value)]


@query
def _writers(project: Project, owner: str, name: str) -> tuple[Mention, ...]:
    """A name that many set is state, and one that a very large script sets is a library's. Both stay unknown."""
    if owner == _WINDOW and _is_taken(project, name):
        return ()
    files = project.files.with_word("typescript", words.assigned(name), tests=False)
    written = re.escape(f"{owner.rpartition('.')[2]}.{name}".encode()) + rb" ?=[^=]"
    if owner == _WINDOW:  # under any of its names, or in a function that is handed it at once
        written = rb"\b(?:window|globalThis|global|self)(?: as \w+\)|\))?\.%b ?=[^=]" % re.escape(name.encode())
        written += rb"|\}\)?\(window\b"
    texts = ((file, project.files.text(file) or b"") for file in files)
    files = [file for file, text in texts if len(text) <= MAX_BUNDLE_BYTES and re.search(written, text)]
    return (
        tuple(unit for file in files for unit in assigners(project, file, name)) if len(files) <= _MAX_WRITERS else ()
    )


def _is_taken(project: Project, name: str) -> bool:
    return name in _BUILT_IN or (isinstance(project, Analysis) and project.rules.knows(f"{_WINDOW}.{name}"))


def shared_name(project: Project, file: str, name: str) -> Symbol | None:
    """A name that just one classic script of the package declares, for another such script."""
    if not file.endswith((".js", ".html")) or not _is_classic(project, file):
        return None
    return _declared_by_classic_script(project, package_folder(project, folder_of(file)), name)


library.ambient(shared_name)


@query
def _is_classic(project: Project, file: str) -> bool:
    if _MODULE_STATEMENT.search(project.files.text(file) or b""):  # this spares the parsing
        return False
    scope = module_scope(project, file)
    return not (scope.imports or scope.exports or scope.reexports or scope.stars)


@query
def _declared_by_classic_script(project: Project, package: str, name: str) -> Symbol | None:
    files = [] if _is_taken(project, name) else project.files.with_word("typescript", name, tests=False)
    pattern = rb"(?m)^(?:var|let|const|class|(?:async )?function) %b\b" % re.escape(name.encode())
    near = (file for file in files if file.endswith(".js") and package_folder(project, folder_of(file)) == package)
    written = (file for file in near if re.search(pattern, project.files.text(file) or b""))
    declaring = [file for file in written if _is_classic(project, file) and name in module_scope(project, file).bound]
    return Declared(declaring[0], name) if len(declaring) == 1 else None
