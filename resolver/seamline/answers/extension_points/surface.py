"""How near to a package's front door a definition stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from seamline.answers.lineage import UnitId, unit_of
from seamline.semantics.names import member_of, module_scope, resolve_module
from seamline.semantics.program import Program, headers
from seamline.semantics.references.sites import last_name
from seamline.semantics.script_modules import manifest, script_module
from seamline.semantics.symbols import ModuleSymbol
from seamline.source.formats import table
from seamline.source.paths import folder_of, language_of
from seamline.syntax import ir

_INTERNAL = re.compile(r"(^|/)(_(?!_init__)|(internals?|impl|private|utils?)[/.])")


class Exposure(NamedTuple):
    """`share` scales a definition's score."""

    share: float
    text: str


_PUBLIC = Exposure(0.7, "public in its module")
_HIDDEN = Exposure(0.3, "not part of the public interface")


class Surface:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.exported: dict[UnitId, Exposure] = {}
        for file, share in sorted(_doors(program), key=lambda door: -door[1]):
            exposure = Exposure(share, f"exported by {program.files.relative(file)}")
            for name in _offered(program, file, set()):
                if unit := unit_of(program, member_of(program, ModuleSymbol(file), name)):
                    self.exported.setdefault(unit, exposure)

    def exposure(self, unit: UnitId) -> Exposure:
        if unit in self.exported:
            return self.exported[unit]
        program, language = self._program, language_of(unit.file)
        header, node = headers(program, unit.file)[unit.key], program.unit(*unit)
        if _INTERNAL.search(program.files.relative(unit.file)) or header.name.startswith("_"):
            return _HIDDEN
        if language == "java" and isinstance(node, ir.ClassDef):
            outer = program.unit(unit.file, header.owner) if header.owner else None
            is_public = "public" in node.modifiers or (isinstance(outer, ir.ClassDef) and outer.kind == "interface")
            if not is_public or any(map(_marks_internal, node.decorators)):
                return _HIDDEN
            return self.exposure(UnitId(unit.file, header.owner)) if outer else Exposure(1.0, "public")
        if language == "typescript":
            return _PUBLIC if header.name in module_scope(program, unit.file).exports.values() else _HIDDEN
        return _HIDDEN if header.owner else _PUBLIC


def _marks_internal(annotation: ir.Node) -> bool:
    return any("internal" in last_name(part).lower() for part in ir.walk(annotation))


def script_entries(program: Program, home: str) -> list[str]:
    """The files that a package.json offers to importers."""
    package = manifest(program, home)
    subpaths = [key[1:] for key in table(package, "exports") if key.startswith("./") and "*" not in key]
    specifiers = [f"{package.get('name')}{subpath}" for subpath in ("", *subpaths)]
    specifiers += [f"./{package[key]}" for key in ("main", "types", "typings") if key in package]
    found = (script_module(program, home, specifier) for specifier in specifiers)
    return list(dict.fromkeys(file for file in found if file and language_of(file)))


def _doors(program: Program) -> Iterator[tuple[str, float]]:
    files = program.files
    for file in files.matching(r"/__init__\.py$"):
        if not _INTERNAL.search(files.relative(file)) and not files.is_test(file):
            yield file, 0.85 if files.exists(folder_of(folder_of(file)) + "/__init__.py") else 1.0
    for file in files.matching(r"/package\.json$"):
        yield from ((entry, 1.0) for entry in script_entries(program, folder_of(file)))


def _offered(program: Program, file: str, seen: set[str]) -> Iterator[str]:
    seen.add(file)
    scope = module_scope(program, file)
    if language_of(file) == "python":
        yield from (name for name in (*sorted(scope.bound), *scope.imports) if not name.startswith("_"))
    yield from (*scope.exports, *scope.reexports)
    for specifier in scope.stars:
        module = resolve_module(program, file, specifier)
        if isinstance(module, ModuleSymbol) and module.file not in seen:
            yield from _offered(program, module.file, seen)
