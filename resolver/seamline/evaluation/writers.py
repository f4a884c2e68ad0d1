"""Finding the roots whose logs may hold a change to something that another root reads."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.binding.names import module_scope
from seamline.binding.program import headers
from seamline.binding.symbols import Declared
from seamline.binding.users import Mention, mentions
from seamline.evaluation.dialects import dialect_of
from seamline.evaluation.library import Analysis
from seamline.graph.anchors import Anchor
from seamline.memo import query, shield
from seamline.source import words
from seamline.source.paths import Language
from seamline.syntax import ir

_MAX_EFFECT_FILES = 40


def _real_files(analysis: Analysis, language: Language, word: str) -> Iterator[str]:
    files = analysis.files.with_word(language, word, tests=False)
    return iter(files if len(files) <= _MAX_EFFECT_FILES else ())


@query
def roots_mentioning(analysis: Analysis, language: Language, word: str) -> tuple[Mention, ...]:
    """Outside tests; none for a word too common to mean one thing."""
    return tuple(found for file in _real_files(analysis, language, word) for found in mentions(analysis, file, word))


@shield
def assigners(analysis: Analysis, file: str, name: str) -> tuple[Mention, ...]:
    return tuple(Mention(file, key, True) for key, header in headers(analysis, file).items() if name in header.assigns)


@shield
def assigning_methods(analysis: Analysis, file: str) -> dict[tuple[str, str], list[Anchor]]:
    """By class and field, leaving out constructors."""
    found: dict[tuple[str, str], list[Anchor]] = {}
    for header in headers(analysis, file).values():
        for name in header.assigns if header.owner and header.name != dialect_of(file).constructor else ():
            found.setdefault((header.owner, name), []).append(Anchor(file, header.key, 0))
    return found


@query
def only_resets(analysis: Analysis, method: Anchor, name: str) -> bool:
    """Whether all that it assigns to the field are numbers, flags and blanks. It need not be run then."""
    nodes = ir.walk(analysis.unit(method.file, method.unit))
    stores = (one for one in nodes if type(one) is ir.Assign and _assigned_name(one.target) == name)
    return all(type(one.value) is ir.Lit or (type(one.value) is ir.Str and not one.value.value) for one in stores)


def _assigned_name(target: ir.Node) -> str:
    return target.name if type(target) is ir.Member else ir.dotted(target)


@query
def member_assigners(analysis: Analysis, name: str) -> tuple[Mention, ...]:
    files = _real_files(analysis, "typescript", words.assigned(name))
    found = (root for file in files for root in assigners(analysis, file, name))
    return tuple(root for root in found if not _is_never_called(analysis, root))


def _is_never_called(analysis: Analysis, root: Mention) -> bool:
    """A named setter that only tests use changes nothing. A default export may be a framework's to call."""
    header = headers(analysis, root.file)[root.unit]
    if header.kind != "function" or module_scope(analysis, root.file).exports.get("default") == header.name:
        return False
    holders = analysis.files.with_word("typescript", header.name, tests=False)
    return holders == [root.file] and set(mentions(analysis, root.file, header.name)) <= {root}


def is_reassigned(analysis: Analysis, symbol: Declared) -> bool:
    # In Svelte, markup and parents change a `let` with no assignment to show for it.
    node = analysis.unit(symbol.file, symbol.name) if symbol.file.endswith(".svelte") else None
    return (type(node) is ir.Assign and node.declares == "let") or bool(assigners(analysis, symbol.file, symbol.name))
