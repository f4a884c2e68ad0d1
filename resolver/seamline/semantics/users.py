"""Going up: the units that use a name. The word index proposes, the binder confirms."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from seamline.base.memo import firewall_query, query
from seamline.semantics.java.names import words_for
from seamline.semantics.names import member_of, module_scope, resolve_import, resolve_module
from seamline.semantics.program import Program, headers, parsed
from seamline.semantics.script_modules import script_module
from seamline.semantics.symbols import Declared, ModuleSymbol
from seamline.source.paths import Language, folder_of, language_of, name_of
from seamline.source.words import STAR, imported_words, longest_word
from seamline.syntax import ir
from seamline.syntax.units import WHOLE_MODULE, Imported

_FEW_FILES = 8
_PACKAGE_FILES = ("index", "__init__")


class Mention(Struct, frozen=True, gc=False, order=True):
    """A unit that holds a word: in its body, or only in its decorators."""

    file: str
    unit: str
    in_body: bool


@firewall_query
def mentions(program: Program, file: str, word: str) -> tuple[Mention, ...]:
    padded = f" {word} "
    return tuple(
        Mention(file, header.key, padded in header.words)
        for header in headers(program, file).values()
        if header.kind != "imports" and (padded in header.words or padded in header.head)
    )


def nodes_mentioning(program: Program, file: str, word: str) -> Iterator[ir.Node]:
    """Every node of the units that hold the word."""
    return (node for one in mentions(program, file, word) for node in ir.walk(program.unit(file, one.unit)))


def mentions_of_imported(program: Program, file: str, word: str) -> tuple[Mention, ...]:
    """Also under the names that the file's imports give to the word, or to a module named so."""
    aliases = (one.local for one in all_imports(program, file) if word in (one.name, one.module) and one.local)
    return tuple(found for name in dict.fromkeys((word, *aliases)) for found in mentions(program, file, name))


@firewall_query
def all_imports(program: Program, file: str) -> tuple[Imported, ...]:
    """Those inside functions too."""
    return parsed(program, file).imports


@query
def users(program: Program, symbol: Declared, with_tests: bool) -> tuple[Mention, ...]:
    """The units that mention a module-level name, under whatever name it reaches them."""
    found = dict.fromkeys(mentions(program, symbol.file, symbol.name))
    if language_of(symbol.file) == "java":
        for file in program.files.with_word("java", symbol.name):
            words = words_for(program, file, symbol) if with_tests or not program.files.is_test(file) else []
            found.update((mention, None) for word in words for mention in mentions(program, file, word))
        return tuple(found)
    offered = [(symbol.file, name) for name in _exported_as(program, symbol.file, symbol.name)]
    for module, name in offered:
        for file in possible_importers(program, module, name, with_tests, directly=True):
            words, exported = _imported_as(program, file, module, name, symbol)
            found.update((mention, None) for word in words for mention in mentions(program, file, word))
            offered += [(file, one) for one in exported if (file, one) not in offered]
    return tuple(found)


@query
def imports_of(program: Program, module: str, name: str, with_tests: bool) -> tuple[tuple[str, Imported], ...]:
    """The imports and re-exports of a script, each with its file, among the files that may use this name of it."""
    return tuple(
        (file, imported)
        for file in possible_importers(program, module, name, with_tests, directly=True)
        for imported in _imports_by_module(program, file).get(module, ())
    )


def _exported_as(program: Program, file: str, name: str) -> list[str]:
    if language_of(file) != "typescript":
        return [name]
    return [exported for exported, local in module_scope(program, file).exports.items() if local == name]


def _import_name(module: str) -> str:
    stem = name_of(module).partition(".")[0]
    return name_of(folder_of(module)) if stem in _PACKAGE_FILES else stem


def possible_importers(
    program: Program, module: str, name: str, with_tests: bool = True, *, directly: bool = False
) -> list[str]:
    """`directly`: by an import that names the module, rather than as a member of its package."""
    language = language_of(module)
    assert language
    with_word = partial(program.files.with_word, language, tests=with_tests)
    found = _mentioning(program, language, longest_word(_import_name(module)), name, with_tests, directly)
    if name_of(module).partition(".")[0] not in _PACKAGE_FILES or name == WHOLE_MODULE:
        return found
    # A package's siblings import it as ".".
    near = [file for file in with_word(name) if language != "python" or file.startswith(folder_of(module) + "/")]
    return sorted({*found, *near})


@query
def _mentioning(program: Program, language: Language, module: str, name: str, tests: bool, directly: bool) -> list[str]:
    """Shared by all modules of one name: a large workspace has hundreds of `routes`, each with its `router`."""
    with_word = partial(program.files.with_word, language, tests=tests)
    found = with_word(module)
    if name not in ("default", WHOLE_MODULE):
        found = sorted({*with_word(name), *with_word(STAR)}.intersection(found))
    if directly and len(found) > _FEW_FILES:  # the word is a common one, and reading is cheaper than parsing
        return [file for file in found if imports_word(program, file, module)]
    return found


def is_imported(program: Program, module: str) -> bool:
    """By text alone: whether another file outside tests may import a Python module."""
    word = longest_word(_import_name(module))
    holders = program.files.with_word("python", word, tests=False)
    return any(file != module and imports_word(program, file, word) for file in holders)


def imports_word(program: Program, file: str, word: str) -> bool:
    """By its text alone: whether it may import a module whose name ends in the word."""
    return word.encode() in _imported_words(program, file)


@firewall_query
def _imported_words(program: Program, file: str) -> frozenset[bytes]:
    return imported_words(program.files.text(file) or b"", language_of(file) or "typescript")


def _imported_as(program: Program, file: str, module: str, name: str, symbol: Declared) -> tuple[list[str], list[str]]:
    """The words under which a file uses the symbol, and the names under which it hands it on."""
    words: list[str] = []
    exported: list[str] = []
    is_python = language_of(file) == "python"
    targets = (
        _python_targets(program, file, _import_name(module), name)
        if is_python
        else _script_targets(program, file, module, name)
    )
    for imported, target in targets:
        if target == symbol and imported.local:
            words.append(imported.local)
            exported += _exported_as(program, file, imported.local) if not imported.inside else []
        elif target == symbol:
            exported.append(imported.exported)
        elif isinstance(target, ModuleSymbol) and member_of(program, target, name) == symbol:
            words += [name] if imported.local or is_python else []
            exported += [name] if imported.name == "*" or imported.exported else []
    return words, exported


def _script_targets(program: Program, file: str, module: str, name: str) -> tuple[tuple[Imported, object], ...]:
    """The imports that could bring this name: itself, or its module. No other module is opened."""
    found: list[tuple[Imported, object]] = []
    is_whole = name in ("default", WHOLE_MODULE)
    for imported in _imports_by_module(program, file).get(module, ()):
        if imported.name == name or (is_whole and imported.name in ("default", WHOLE_MODULE)):
            found.append((imported, resolve_import(program, file, imported)))
        elif imported.name in ("", "*", WHOLE_MODULE):
            found.append((imported, resolve_module(program, file, imported.module)))
    return tuple(found)


@query
def _imports_by_module(program: Program, file: str) -> dict[str | None, list[Imported]]:
    found: dict[str | None, list[Imported]] = {}
    for imported in all_imports(program, file):
        found.setdefault(script_module(program, folder_of(file), imported.module), []).append(imported)
    return found


@query
def _python_targets(program: Program, file: str, module: str, name: str) -> tuple[tuple[Imported, object], ...]:
    """A Python import spells its module's name, so the others need not be resolved."""
    found: list[tuple[Imported, object]] = []
    for imported in all_imports(program, file):
        names_module = imported.module.rpartition(".")[2] in (module, "")
        if imported.name == module or (names_module and imported.name == name):
            found.append((imported, resolve_import(program, file, imported)))
        elif names_module and imported.name in ("", "*"):
            found.append((imported, resolve_module(program, file, imported.module)))
    return tuple(found)
