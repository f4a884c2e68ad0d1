"""The well-known libraries that the source imports, and that have no model or gave no routes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from seamline.answers.gaps.known_libraries import KNOWN_LIBRARIES, KnownLibrary, Role
from seamline.answers.gaps.shapes import Gap, counted
from seamline.base.anchors import Place
from seamline.base.memo import firewall_query, query
from seamline.boundaries.http.routes import route_table
from seamline.rules.analysis import Analysis, Rules
from seamline.semantics.names import resolve_module
from seamline.semantics.symbols import Foreign
from seamline.source.paths import language_of

# Imports are read from the text: parsing every file that holds a word such as `got` would cost far more.
_IMPORT = {
    "python": re.compile(rb"(?m)^[ \t]*(?:from|import)[ \t]+([\w.]+)"),
    "java": re.compile(rb"(?m)^import[ \t]+(?:static[ \t]+)?([\w.]+)"),
    "typescript": re.compile(rb"""(?:\bfrom|\brequire\()\s*["']([@\w][^"'\n]*)["']"""),
}
_ONLY_TYPES = re.compile(rb"(?:import|export)\s+type\s[^;'\"]*$")
_CONSEQUENCES: dict[Role, str] = {
    "server": "its routes are missing, and requests to them find no handler",
    "client": "requests sent through it may be missing",
    "orm": "the tables used through it are missing",
}


def unmodelled_libraries(analysis: Analysis, role: Role) -> list[KnownLibrary]:
    """Those that some file outside tests imports."""
    return [library for library in _without_model(analysis.rules, role) if importers(analysis, library)]


def library_gap(analysis: Analysis, library: KnownLibrary) -> Gap:
    files = importers(analysis, library)
    message = f"{library.name} has no model, and is imported in {counted(len(files), 'file')}"
    location = _import_place(analysis, files[0], library)
    return Gap("unmodelled-library", f"{message}: {_CONSEQUENCES[library.role]}", location, len(files))


def frameworks_without_routes(analysis: Analysis) -> Iterator[Gap]:
    """Frameworks build on each other, so one is reported only if its whole language gave no route."""
    serving = {language_of(route.handler.at.file) for route in route_table(analysis).routes if route.handler}
    for library in KNOWN_LIBRARIES:
        if library.role != "server" or library.language in serving:
            continue
        if library not in _without_model(analysis.rules, "server") and (files := importers(analysis, library)):
            message = (
                f"{library.name} is imported in {counted(len(files), 'file')}, but no route was found; "
                "if code that is loaded by name registers them, list it in the setting `entryPoints`"
            )
            yield Gap("no-routes", message, _import_place(analysis, files[0], library), len(files))


@cache
def _without_model(rules: Rules, role: Role) -> tuple[KnownLibrary, ...]:
    modelled = {
        (library.language, path[: boundary.start()])
        for library in rules.libraries
        for path in (*library.functions, *library.attributes, *library.aliases, *library.declared, *library.routers)
        for boundary in re.finditer(r"[./]|$", path)
    }
    return tuple(
        known
        for known in KNOWN_LIBRARIES
        if known.role == role
        and not any((known.language, path) in modelled or rules.knows(path) for path in known.paths)
    )


@query
def importers(analysis: Analysis, library: KnownLibrary) -> tuple[str, ...]:
    """The files outside tests that import it."""
    files: set[str] = set()
    for path in library.paths:
        holders = (analysis.files.with_word(library.language, word, tests=False) for word in re.findall(r"\w+", path))
        candidates = set(next(holders))
        while candidates and (more := next(holders, None)) is not None:
            candidates.intersection_update(more)
        files.update(file for file in candidates if _imports(analysis, file, path))
    return tuple(sorted(file for file in files if not file.endswith(".d.ts")))


def _imports(analysis: Analysis, file: str, path: str) -> bool:
    modules = [module for module in _imported_modules(analysis, file) if _brings(file, module, path)]
    if language_of(file) == "java":
        return bool(modules)
    # A module of the project may be named like a library.
    return any(isinstance(resolve_module(analysis, file, module), Foreign) for module in modules)


def _brings(file: str, module: str, path: str) -> bool:
    """Importing a package counts too, since the file is known to hold the path's last word."""
    if language_of(file) == "typescript":
        return f"{module}/".startswith(f"{path}/")
    return f"{module}.".startswith(f"{path}.") or path.rpartition(".")[0] == module.rstrip(".")


@firewall_query
def _imported_modules(analysis: Analysis, file: str) -> frozenset[str]:
    return frozenset(match[1].decode() for match in _import_matches(analysis, file))


def _import_matches(analysis: Analysis, file: str) -> Iterator[re.Match[bytes]]:
    text = analysis.files.text(file) or b""
    for match in _IMPORT[language_of(file) or "typescript"].finditer(text):
        if not _ONLY_TYPES.search(text, max(0, match.start() - 400), match.start()):
            yield match


def _import_place(analysis: Analysis, file: str, library: KnownLibrary) -> Place:
    matches = _import_matches(analysis, file)
    first = next(match for match in matches if any(_brings(file, match[1].decode(), path) for path in library.paths))
    return analysis.place_between(file, *first.span(1))
