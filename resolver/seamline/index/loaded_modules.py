"""Which modules a program loads, by its imports. Where it loads some by name, any may be."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.memo import firewall_query, query
from seamline.rules.analysis import Analysis
from seamline.rules.declarations import real_files
from seamline.semantics.names import resolve_module
from seamline.semantics.script_modules import manifest, package_folder, script_module
from seamline.semantics.symbols import ModuleSymbol
from seamline.semantics.users import all_imports, imports_word
from seamline.source.paths import folder_of, language_of, name_of
from seamline.source.words import longest_word

# The words of code that loads modules without naming them in an import.
_LOADERS = {
    "python": (
        "import_module", "__import__", "import_string", "spec_from_file_location", "load_module", "entry_points",
        "autodiscover_modules",
    ),
    "typescript": ("readdir", "readdirSync", "glob", "globSync", "globby", "autoload"),
}  # fmt: skip
_LOADED_BY_DJANGO = ("models.py", "apps.py", "admin.py", "urls.py", "__init__.py")
_COMPUTED_IMPORT = re.compile(
    rb"""\b(?:require|import)\(\s*+(?!["'][^"']*+["']\s*+\))|require(?:\.context|-dir|-all)|auto-load"""
)


@query
def loads_by_name(analysis: Analysis, reader: str) -> bool:
    language = language_of(reader)
    if language is None or language not in _LOADERS:
        return True  # Java has no imports that run code
    loaders = real_files(analysis, language, *_LOADERS[language])
    scripts = sorted(_above(analysis, reader)) if language == "typescript" else ()
    if any(_has_computed_import(analysis, one) for one in scripts):
        return True
    return any(share_a_program(analysis, one, reader) for one in loaders)


def is_loaded_by_django(analysis: Analysis, file: str, reader: str) -> bool:
    """Whether the reader is part of a Django site, and a module that Django imports by its name leads to the file."""
    is_in_site = any(share_a_program(analysis, one, reader) for one in real_files(analysis, "python", "urlpatterns"))
    return is_in_site and any(name_of(one) in _LOADED_BY_DJANGO for one in _above(analysis, file))


@firewall_query
def _has_computed_import(analysis: Analysis, script: str) -> bool:
    return bool(_COMPUTED_IMPORT.search(analysis.files.text(script) or b""))


def share_a_program(analysis: Analysis, file: str, reader: str) -> bool:
    """Whether some module leads to both, through imports."""
    return not _above(analysis, reader).isdisjoint(_leading_to(analysis, file, from_members=True))


@query
def _above(analysis: Analysis, file: str) -> frozenset[str]:
    return frozenset(_leading_to(analysis, file, from_members=False))


def _leading_to(analysis: Analysis, file: str, *, from_members: bool) -> Iterator[str]:
    """Itself, and the modules that import it at any remove. A Python package also runs before each of its members."""
    found, seen = [file], {file}
    for one in found:  # the list grows
        yield one
        members = _members(analysis, folder_of(one)) if from_members and one.endswith("/__init__.py") else ()
        found += (added := [other for other in (*importers_of(analysis, one), *members) if other not in seen])
        seen.update(added)


@query
def importers_of(analysis: Analysis, module: str) -> tuple[str, ...]:
    language, stem = language_of(module), name_of(module).partition(".")[0]
    if language is None or language not in _LOADERS:
        return ()
    names = [name_of(folder_of(module)) if stem in ("index", "__init__") else stem]
    if stem == "index":  # it may be what the package's name stands for
        names.append(name_of(str(manifest(analysis, package_folder(analysis, folder_of(module))).get("name", ""))))
    words = filter(None, map(longest_word, names))
    near = (one for word in words for one in real_files(analysis, language, word) if imports_word(analysis, one, word))
    return tuple(one for one in dict.fromkeys(near) if module in _imported_by(analysis, one))


def _members(analysis: Analysis, package: str) -> tuple[str, ...]:
    return analysis.files.matching(rf"^{re.escape(package)}/[^/]+(/__init__)?\.py$")


@firewall_query
def _imported_by(analysis: Analysis, file: str) -> frozenset[str]:
    if language_of(file) == "python":
        imports = all_imports(analysis, file)
        inner = (one.module + "." * bool(one.module.strip(".")) + one.name for one in imports if one.name)
        modules = (resolve_module(analysis, file, name) for name in (*(one.module for one in imports), *inner))
        return frozenset(one.file for one in modules if isinstance(one, ModuleSymbol))
    # An import that binds no name is not among a script's parsed imports.
    written = re.findall(rb"""\b(?:from|import|require)[\s(]*["'`]([^"'`\s]+)""", analysis.files.text(file) or b"")
    return frozenset(filter(None, (script_module(analysis, folder_of(file), one.decode()) for one in written)))
