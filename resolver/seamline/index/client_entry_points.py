"""Where the search for requests starts: the files and units that show a sign of sending one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import filterfalse
from typing import get_args

from seamline.base.memo import query
from seamline.domain.dialects import dialect_of
from seamline.interpreter.decorators import options_with_functions
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.rules.declarations import real_files
from seamline.semantics.program import headers
from seamline.semantics.users import all_imports, imports_word
from seamline.source.paths import Language, language_of
from seamline.source.stored_results import rechecked_query, stored
from seamline.source.words import PATH_TEXT, longest_word
from seamline.syntax import ir
from seamline.syntax.lowering import looks_like_path
from seamline.syntax.units import TEMPLATE_UNIT

_SCRIPT_TEST_WORDS = ("fetch", "axios", "request", "supertest")
_MAKERS = ("create", "extend")
_BACK_END: tuple[Language, ...] = ("python", "java")


@query
def client_files(analysis: Analysis) -> tuple[str, ...]:
    """What users ask about comes first: scripts, then servers, then tests."""
    found = {*real_client_files(analysis), *_test_client_files(analysis, partial(_test_client_names, analysis))}
    found.update(entry.file for language in get_args(Language) for entry in _declared_senders(analysis, language))
    return tuple(
        sorted(found, key=lambda file: (analysis.files.is_test(file), language_of(file) != "typescript", file))
    )


def client_files_in_turn(analysis: Analysis) -> Iterator[str]:
    """Telling which tests send requests takes parsing, so it is put off until the workers have done that."""
    yield from (real := real_client_files(analysis))
    yield from filterfalse(set(real).__contains__, client_files(analysis))


@query
def real_client_files(analysis: Analysis) -> tuple[str, ...]:
    """Outside tests, and by words alone. In a script the text of a path is enough, as a wrapper may send it."""
    script_words = map(longest_word, _client_words(analysis, "typescript"))
    scripts = {*real_files(analysis, "typescript", PATH_TEXT, *script_words)}
    # A template's paths need no quotes.
    scripts.update(file for file in analysis.files.matching(r"\.(vue|svelte)$") if not analysis.files.is_test(file))
    servers = (file for language in _BACK_END for file in _server_files(analysis, language))
    return (*sorted(file for file in scripts if not file.endswith(".d.ts")), *servers)


def _server_files(analysis: Analysis, language: Language) -> list[str]:
    """A plain word such as `requests` is also English, so in Python it counts only in an import."""
    found: set[str] = set()
    for word in map(longest_word, _client_words(analysis, language)):
        is_plain = language == "python" and word.isalpha() and word.islower()
        found.update(
            file for file in real_files(analysis, language, word) if not is_plain or imports_word(analysis, file, word)
        )
    return sorted(found)


@query
def likely_test_clients(analysis: Analysis) -> list[str]:
    """Most of the tests among `client_files`, known without parsing any of them."""
    return sorted(_test_client_files(analysis, partial(_test_words, analysis)))


def _test_client_files(analysis: Analysis, names: Callable[[Language], Iterable[str]]) -> set[str]:
    def holding(language: Language, words: Iterable[str]) -> set[str]:
        return {file for word in words for file in analysis.files.with_word(language, word)}

    found: set[str] = set()
    for language in get_args(Language):
        clients = [*map(longest_word, _client_words(analysis, language)), *names(language)]
        words = _SCRIPT_TEST_WORDS if language == "typescript" else clients
        tests = filter(analysis.files.is_test, holding(language, words) & holding(language, _url_signs(analysis)))
        found.update(tests)
    return {file for file in found if not file.endswith(".d.ts")}


@query
def client_entry_points(analysis: Analysis, file: str) -> tuple[EntryPoint, ...]:
    """Those with a path's text or a client's word. The users of their wrappers are found by going up."""
    language = language_of(file)
    words = _client_words(analysis, language)
    words |= {
        one.local for one in all_imports(analysis, file) if one.local and (one.name in words or one.module in words)
    }
    candidates = [header for header in headers(analysis, file).values() if header.kind != "imports"]
    if analysis.files.is_test(file):  # most tests only call the code under test; a URL may be their file's constant
        holders = [one for one in candidates if one.kind in ("statement", "class") and one.mentions(PATH_TEXT)]
        signs = {*_url_signs(analysis), *(name for one in holders if one.kind == "statement" for name in one.binds)}
        classes = {one.key for one in holders}
        candidates = [one for one in candidates if one.owner in classes or any(map(one.mentions, signs))]
        words |= _test_client_names(analysis, language)
    elif language == "typescript":
        # An instance can be called like a function, with no client's word at the call.
        made = (one for one in candidates if one.kind == "statement" and any(map(one.mentions, _MAKERS)))
        words |= {PATH_TEXT, *(name for one in made if any(map(one.mentions, words)) for name in one.binds)}
        has_template = TEMPLATE_UNIT in headers(analysis, file)  # it reads the keys of its component's data
        units = (analysis.unit(file, one.key) for one in candidates if one.mentions(PATH_TEXT))
        words |= {name for unit in units for name in _names_of_paths(unit, at_any_depth=has_template)}
    entries = [EntryPoint(file, header.key) for header in candidates if not words.isdisjoint(header.words.split())]
    if language == "typescript":
        decorated = (one.key for one in candidates if not words.isdisjoint(one.head.split()))
        entries += (EntryPoint(file, key) for key in decorated if options_with_functions(analysis.unit(file, key)))
    declared = sorted(entry for entry in _declared_senders(analysis, dialect_of(file).language) if entry.file == file)
    return tuple(dict.fromkeys((*entries, *declared)))


def _names_of_paths(unit: ir.Node, *, at_any_depth: bool) -> Iterator[str]:
    """The constants, fields and keys that give a path's text. What is handed one may show no other sign."""
    for one in ir.walk(unit) if at_any_depth else unit.members if type(unit) is ir.ClassDef else (unit,):
        match one:
            case ir.Assign(target=ir.Name(id=name), value=value) | ir.Entry(key=ir.Str(value=name), value=value):
                if _gives_path(value):
                    yield name
            case ir.Func(name=ir.Name(id=name)) if _gives_path(one):
                yield name


def _gives_path(node: ir.Node | None) -> bool:
    """Whether it is written as a path, or as a function that returns one, perhaps within `computed` or the like."""
    match node:
        case ir.Str(value=written):
            return bool(looks_like_path(written))
        case ir.Template(parts=parts):
            return any(map(_gives_path, parts))
        case ir.Binary(left=first, right=second) | ir.Cond(then=first, otherwise=second):
            return _gives_path(first) or _gives_path(second)
        case ir.Call(args=(ir.Func() as function, *_)) | (ir.Func() as function):
            return any(_gives_path(one.value) for one in ir.walk(function) if type(one) is ir.Return)
    return False


@query
def _url_signs(analysis: Analysis) -> tuple[str, ...]:
    return (PATH_TEXT, *(word for library in analysis.rules.libraries for word in library.url_words))


@query
def _client_words(analysis: Analysis, language: Language | None) -> frozenset[str]:
    return frozenset(word for library in analysis.rules.of(language) for word in library.client_words)


@rechecked_query(grouped_by=0)
@stored
def _test_client_names(analysis: Analysis, language: Language | None) -> frozenset[str]:
    sources = (source for library in analysis.rules.of(language) for source in library.test_client_names)
    return _test_words(analysis, language).union(name for source in sources for name in source(analysis))


def _test_words(analysis: Analysis, language: Language | None) -> frozenset[str]:
    return frozenset(word for library in analysis.rules.of(language) for word in library.test_words)


@query
def _declared_senders(analysis: Analysis, language: Language | None) -> frozenset[EntryPoint]:
    sources = (source for library in analysis.rules.of(language) for source in library.sender_sources)
    return frozenset(EntryPoint(at.file, at.unit) for source in sources for at in source(analysis))
