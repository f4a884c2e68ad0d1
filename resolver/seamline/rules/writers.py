"""Finding the roots whose logs may hold a change to something that another root reads."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import firewall_query, query
from seamline.domain.dialects import dialect_of
from seamline.rules.context import Project
from seamline.semantics.names import module_scope
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.semantics.users import Mention, mentions
from seamline.source import words
from seamline.source.paths import Language
from seamline.syntax import ir

_MAX_EFFECT_FILES = 40


def _real_files(project: Project, language: Language, word: str) -> Iterator[str]:
    files = project.files.with_word(language, word, tests=False)
    return iter(files if len(files) <= _MAX_EFFECT_FILES else ())


@query
def units_mentioning(project: Project, language: Language, word: str) -> tuple[Mention, ...]:
    """Outside tests; none for a word too common to mean one thing."""
    return tuple(found for file in _real_files(project, language, word) for found in mentions(project, file, word))


@firewall_query
def assigners(project: Project, file: str, name: str) -> tuple[Mention, ...]:
    return tuple(Mention(file, key, True) for key, header in headers(project, file).items() if name in header.assigns)


@firewall_query
def assigning_methods(project: Project, file: str) -> dict[tuple[str, str], list[Anchor]]:
    """By class and field, leaving out constructors."""
    found: dict[tuple[str, str], list[Anchor]] = {}
    for header in headers(project, file).values():
        for name in header.assigns if header.owner and header.name != dialect_of(file).constructor else ():
            found.setdefault((header.owner, name), []).append(Anchor(file, header.key, 0))
    return found


@query
def only_resets(project: Project, method: Anchor, name: str) -> bool:
    """Whether all that it assigns to the field are numbers, flags and blanks. It need not be run then."""
    nodes = ir.walk(project.unit(method.file, method.unit))
    stores = (one for one in nodes if type(one) is ir.Assign and _assigned_name(one.target) == name)
    return all(type(one.value) is ir.Lit or (type(one.value) is ir.Str and not one.value.value) for one in stores)


def _assigned_name(target: ir.Node) -> str:
    return target.name if type(target) is ir.Member else ir.dotted(target)


@query
def member_assigners(project: Project, name: str) -> tuple[Mention, ...]:
    files = _real_files(project, "typescript", words.assigned(name))
    found = (entry for file in files for entry in assigners(project, file, name))
    return tuple(entry for entry in found if not _is_never_called(project, entry))


def _is_never_called(project: Project, entry: Mention) -> bool:
    """A named setter that only tests use changes nothing. A default export may be a framework's to call."""
    header = headers(project, entry.file)[entry.unit]
    if header.kind != "function" or module_scope(project, entry.file).exports.get("default") == header.name:
        return False
    holders = project.files.with_word("typescript", header.name, tests=False)
    return holders == [entry.file] and set(mentions(project, entry.file, header.name)) <= {entry}


def is_reassigned(project: Project, symbol: Declared) -> bool:
    # In Svelte, markup and parents change a `let` with no assignment to show for it.
    node = project.unit(symbol.file, symbol.name) if symbol.file.endswith(".svelte") else None
    return (type(node) is ir.Assign and node.declares == "let") or bool(assigners(project, symbol.file, symbol.name))
