"""What a module's names stand for, through imports and re-exports."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from seamline.base.memo import firewall_query, query
from seamline.semantics.java import names as java
from seamline.semantics.program import Program, parsed
from seamline.semantics.python_modules import python_module, submodule
from seamline.semantics.script_modules import script_module
from seamline.semantics.symbols import Declared, Foreign, ModuleSymbol, Symbol
from seamline.source.paths import folder_of, language_of
from seamline.syntax.units import WHOLE_MODULE, Header, Imported

# Node's prefix; and Deno's, after which a package may have its version.
_REGISTRY = re.compile(r"^node:|^(?:npm:|jsr:|https://esm\.sh)/?(@?[^@?]+)(?:@[^/]*)?")
_Seen = frozenset[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class ModuleScope:
    """Equal after any edit that adds or removes no top-level name or import."""

    units: dict[str, tuple[str, ...]]  # a name -> the units that bind or mutate it, in order
    bound: frozenset[str]
    definitions: dict[str, str]  # a name that only functions and classes bind -> its unit
    imports: dict[str, Imported]
    reexports: dict[str, Imported]
    stars: tuple[str, ...]
    exports: dict[str, str]
    rebound: frozenset[str]  # the names that several statements or imports bind


@firewall_query
def module_scope(program: Program, file: str) -> ModuleScope:
    facts = parsed(program, file)
    units: dict[str, tuple[str, ...]] = {}
    for header in facts.headers:
        for name in dict.fromkeys(header.binds + header.changes):
            units[name] = (*units.get(name, ()), header.key)
    outer = [imported for imported in facts.imports if not imported.inside]
    return ModuleScope(
        units,
        frozenset(name for header in facts.headers for name in header.binds),
        _definitions(facts.headers, merges_classes=language_of(file) != "python"),
        _imports_by_name(outer),
        {imported.exported: imported for imported in outer if imported.exported},
        tuple(imported.module for imported in outer if imported.name == "*"),
        facts.exports,
        _rebound(facts.headers, outer),
    )


def _imports_by_name(imports: list[Imported]) -> dict[str, Imported]:
    """The last of those that always run. Among others, as in `try` and `except`, the first counts."""
    first = {one.local: one for one in reversed(imports) if one.local}
    return first | {one.local: one for one in imports if one.replaces}


def _rebound(headers: tuple[Header, ...], imports: list[Imported]) -> frozenset[str]:
    counts = Counter(name for header in headers if header.kind == "statement" for name in header.binds)
    counts.update(one.local for one in set(imports) if one.local and one.name)
    return frozenset(name for name, count in counts.items() if count > 1)


def _definitions(headers: tuple[Header, ...], *, merges_classes: bool) -> dict[str, str]:
    """The last counts, as of overloads; but of a script's merged interfaces, the first."""
    found: dict[str, str] = {}
    for header in headers:
        for name in header.binds:
            if header.kind == "function" or not merges_classes or name not in found:
                found[name] = header.key
    variables = {name for header in headers if header.kind == "statement" for name in header.binds}
    return {name: key for name, key in found.items() if name not in variables}


def resolve_module(program: Program, file: str, specifier: str) -> ModuleSymbol | Foreign:
    if language_of(file) == "python":
        found = python_module(program, folder_of(file), specifier)
        return ModuleSymbol(found, specifier) if found and found != file else Foreign(specifier)
    found = script_module(program, folder_of(file), specifier)
    return ModuleSymbol(found) if found and found != file else Foreign(_REGISTRY.sub(r"\1", specifier))


def lookup(program: Program, file: str, name: str, seen: _Seen = frozenset()) -> Symbol | None:
    """What a name means at the top level of a file; None if it is a built-in or undefined."""
    if name in module_scope(program, file).bound:
        return Declared(file, name)
    return lookup_import(program, file, name, seen)


def lookup_import(program: Program, file: str, name: str, seen: _Seen = frozenset()) -> Symbol | None:
    """What a name means by the file's imports alone."""
    if language_of(file) == "java":
        return java.lookup(program, file, name)
    scope = module_scope(program, file)
    if imported := scope.imports.get(name):
        return resolve_import(program, file, imported, seen)
    if scope.stars and language_of(file) == "python":
        return _through_stars(program, file, tuple(reversed(scope.stars)), name, seen)
    return None


def resolve_import(program: Program, file: str, imported: Imported, seen: _Seen = frozenset()) -> Symbol | None:
    specifier, name = imported.module, imported.name
    if language_of(file) == "java":
        return java.lookup(program, file, name)
    if language_of(file) == "python":
        if not name and specifier.partition(".")[0] == imported.local:
            return _top_package(program, file, specifier)
        if name and specifier.strip(".") == "":  # the package may be this very file
            package = python_module(program, folder_of(file), specifier)
            return member_of(program, ModuleSymbol(package), name, seen) if package else None
    module = resolve_module(program, file, specifier)
    if not name:
        return module
    if isinstance(module, Foreign):
        own = python_module(program, folder_of(file), f"{specifier}.{name}") if file.endswith("/__init__.py") else None
        if own:
            return ModuleSymbol(own, f"{specifier}.{name}")
        return module if name in ("default", WHOLE_MODULE) else Foreign(f"{module.path}.{name}")
    if name in ("default", WHOLE_MODULE) and language_of(file) != "python":
        return member_of(program, module, name, seen) or member_of(program, module, WHOLE_MODULE, seen) or module
    has_stars = not seen and language_of(module.file) == "typescript" and module_scope(program, module.file).stars
    return _member_of_barrel(program, module, name) if has_stars else member_of(program, module, name, seen)


@query
def _member_of_barrel(program: Program, module: ModuleSymbol, name: str) -> Symbol | None:
    """Many files import the same name from it, and each search may go through hundreds of modules."""
    return member_of(program, module, name)


def member_of(program: Program, module: ModuleSymbol, name: str, seen: _Seen = frozenset()) -> Symbol | None:
    """What a module offers under a name."""
    file = module.file
    again, seen = (file, name) in seen, seen | {(file, name)}
    if language_of(file) == "typescript":
        scope = module_scope(program, file)
        if again:
            return None
        if local := scope.exports.get(name):
            return lookup(program, file, local, seen)
        if imported := scope.reexports.get(name):
            return resolve_import(program, file, imported, seen)
        return _through_stars(program, file, scope.stars, name, seen) if name not in ("default", WHOLE_MODULE) else None
    if file.endswith(".py") and not again and (found := lookup(program, file, name, seen)):
        return found
    dotted = f"{module.dotted}.{name}" if module.dotted else ""
    if inner := submodule(program, file, name):
        return ModuleSymbol(inner, dotted)
    # A bare folder that shares a library's name does not hide the library.
    return Foreign(dotted) if dotted and not file.endswith(".py") else None


@query
def exported_names(program: Program, file: str) -> tuple[list[str], bool]:
    """Of a script; and whether they are all, which they are not with a star of a library or a CommonJS object."""
    files, is_whole = [file], True
    names: dict[str, None] = {}
    for one in files:  # the list grows
        scope = module_scope(program, one)
        is_whole &= WHOLE_MODULE not in scope.exports
        hidden = (WHOLE_MODULE,) if one == file else (WHOLE_MODULE, "default")
        names.update((name, None) for name in (*scope.exports, *scope.reexports) if name not in hidden)
        for module in (resolve_module(program, one, star) for star in scope.stars):
            is_whole &= isinstance(module, ModuleSymbol)
            files += [module.file] if isinstance(module, ModuleSymbol) and module.file not in files else []
    return list(names), is_whole


def _top_package(program: Program, file: str, specifier: str) -> Symbol:
    """`import a.b` binds `a`: the one in which `a.b` was found."""
    top, *below = specifier.split(".")
    module = resolve_module(program, file, specifier)
    if isinstance(module, Foreign) or not below:
        return Foreign(top) if isinstance(module, Foreign) else module
    folder = module.file.removesuffix("/__init__.py").rsplit("/", len(below))[0]
    return ModuleSymbol(python_module(program, folder, ".") or folder, top)


def _through_stars(program: Program, file: str, stars: tuple[str, ...], name: str, seen: _Seen) -> Symbol | None:
    """A script's `export *` of a package offers any name that the project's own modules do not."""
    foreign: dict[Symbol, None] = {}
    for specifier in stars:
        module = resolve_module(program, file, specifier)
        found = member_of(program, ModuleSymbol(module.file), name, seen) if isinstance(module, ModuleSymbol) else None
        if language_of(file) == "typescript" and isinstance(module, Foreign):
            found = Foreign(f"{module.path}.{name}")
        if found and (language_of(file) != "typescript" or not isinstance(found, Foreign)):
            return found
        foreign.update({found: None} if found else {})
    if len(foreign) == 1:
        return next(iter(foreign))
    return None
