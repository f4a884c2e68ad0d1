"""What a simple name means at the top level of a Java file: its own types, its imports and its package."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

from seamline.base.memo import firewall_query, query
from seamline.semantics.program import Program, headers, parsed
from seamline.semantics.symbols import Declared, Foreign
from seamline.source.paths import folder_of, name_of, shared_depth
from seamline.syntax import ir

# A top-level type, and the way from it to an inner type or a static member.
Path = tuple[Declared, tuple[str, ...]]

_TYPE_DECLARATION = re.compile(rb"\b(?:class|interface|enum|record)\s+([\w$\x80-\xff]+)")


@dataclass(frozen=True, slots=True)
class FileScope:
    package: str
    types: frozenset[str]
    imports: dict[str, tuple[str, ...]]  # static methods of several classes may share a name
    on_demand: tuple[str, ...]


@firewall_query
def file_scope(program: Program, file: str) -> FileScope:
    facts = parsed(program, file)
    imports: dict[str, tuple[str, ...]] = {}
    for one in facts.imports:
        if one.local:
            imports[one.local] = (*imports.get(one.local, ()), f"{one.module}.{one.name}")
    types = frozenset(header.name for header in facts.headers if header.kind == "class" and not header.owner)
    return FileScope(facts.package, types, imports, tuple(one.module for one in facts.imports if one.name == "*"))


@query
def lookup(program: Program, file: str, name: str) -> Declared | Foreign | None:
    """None for an imported member of a workspace type, and for whatever `foreign_candidates` could name."""
    scope = file_scope(program, file)
    if name in scope.types:
        return Declared(file, name)
    for dotted in scope.imports.get(name, ()):
        found = qualified(program, file, dotted)
        return Foreign(dotted) if found is None else None if found[1] else found[0]
    packages = (scope.package, *scope.on_demand)
    return next((top for package in packages if (top := top_type(program, file, package, name))), None)


@query
def imported_member(program: Program, file: str, name: str) -> Path | None:
    """The inner type or static member of a workspace type that an import brings under this name."""
    scope = file_scope(program, file)
    if name in scope.imports:
        paths = (qualified(program, file, dotted) for dotted in scope.imports[name])
        return next((path for path in paths if path and path[1]), None)
    for dotted in scope.on_demand:
        if (owner := qualified(program, file, dotted)) and name in _member_names(program, owner):
            return owner[0], (*owner[1], name)
    return None


def foreign_candidates(program: Program, file: str, name: str) -> tuple[str, ...]:
    """What a name that nothing else explains could be, through on-demand imports from outside."""
    outside = (one for one in file_scope(program, file).on_demand if not qualified(program, file, one))
    return tuple(f"{one}.{name}" for one in (*outside, "java.lang"))


@query
def qualified(program: Program, file: str, dotted: str) -> Path | None:
    """The workspace type in a fully qualified name, and the rest of that name."""
    parts = dotted.split(".")
    for length in range(1, len(parts)):
        if top := top_type(program, file, ".".join(parts[:length]), parts[length]):
            return top, tuple(parts[length + 1 :])
    return None


def top_type(program: Program, file: str, package: str, name: str) -> Declared | None:
    """Where several modules declare it, the one nearest to the file; a test's copy comes last for other code."""
    homes = _homes(program, package, name)
    if not homes and package == file_scope(program, file).package:
        homes = _lodgers(program, folder_of(file), package, name)
    if len(homes) < 2:
        return Declared(homes[0], name) if homes else None
    is_test = program.files.is_test
    return Declared(min(homes, key=lambda home: (is_test(home) > is_test(file), -shared_depth(home, file))), name)


def words_for(program: Program, file: str, symbol: Declared) -> list[str]:
    """The words by which a file uses a type: its name, and the members that it imports from it."""
    scope = file_scope(program, file)
    written = f"{file_scope(program, symbol.file).package}.{symbol.name}".encode()
    is_named = lookup(program, file, symbol.name) == symbol or written in (program.files.text(file) or b"")
    members = list(scope.imports)
    for dotted in scope.on_demand:
        if (owner := qualified(program, file, dotted)) and owner[0] == symbol:
            members += _member_names(program, owner)
    imported = [name for name in members if (path := imported_member(program, file, name)) and path[0] == symbol]
    return [symbol.name, *imported] if is_named else imported


@query
def _files_by_stem(program: Program) -> dict[str, list[str]]:
    files = defaultdict(list)
    for file in program.files.matching(r"\.java$"):
        files[name_of(file).removesuffix(".java")].append(file)
    return dict(files)


@query
def _homes(program: Program, package: str, name: str) -> tuple[str, ...]:
    """A type that other packages can see lives in a file of its own name, so no other file is parsed."""
    return tuple(file for file in _files_by_stem(program).get(name, ()) if _declares(program, file, package, name))


@query
def _lodgers(program: Program, folder: str, package: str, name: str) -> tuple[str, ...]:
    """The files of a package that declare this type beside their own."""
    ending = "/" + package.replace(".", "/")
    return tuple(
        file
        for file in program.files.with_word("java", name)
        if (folder_of(file) == folder or folder_of(file).endswith(ending))
        and name.encode() in _words_like_types(program, file)
        and _declares(program, file, package, name)
    )


@query
def _words_like_types(program: Program, file: str) -> frozenset[bytes]:
    return frozenset(_TYPE_DECLARATION.findall(program.files.text(file) or b""))


def _declares(program: Program, file: str, package: str, name: str) -> bool:
    scope = file_scope(program, file)
    return scope.package == package and name in scope.types


@query
def _member_names(program: Program, owner: Path) -> tuple[str, ...]:
    """Those that an import can bring: inner types, and static fields and methods."""
    top, inner = owner
    key = ".".join((top.name, *inner))
    node = program.unit(top.file, key) if key in headers(program, top.file) else None
    names = []
    for member in node.members if isinstance(node, ir.ClassDef) else ():
        match program.unit(top.file, member.unit) if isinstance(member, ir.Deferred) else member:
            case ir.ClassDef(name=ir.Name(id=name)):
                names.append(name)
            case ir.Func(name=ir.Name(id=name), modifiers=held) | ir.Assign(target=ir.Name(id=name), modifiers=held):
                names += [name] if "static" in held else []
    return tuple(names)
