"""Finding the calls on a proxy whose members spell a procedure's path, as tRPC's and oRPC's clients do.

Evaluating every chain of members would cost too much, so the words of the procedures choose which to look at.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.operations import NamedCall
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.semantics.program import headers
from seamline.source.words import longest_word
from seamline.syntax import ir


class Vocabulary(Struct, frozen=True):
    """`names` gives the dotted paths. The methods that send are `hooks`, or `verbs` if other objects have them too."""

    names: Callable[[Project], frozenset[str]]
    hooks: frozenset[str]
    verbs: frozenset[str]
    is_called_directly: bool = False  # so a missing procedure shows only by its router's name


CallReader = Callable[[Project, Anchor, ir.Member], Iterable[NamedCall]]


def find_calls(library: Library, vocabulary: Vocabulary, read: CallReader) -> None:
    """`read` gives the calls, if any, that a member stands for."""

    def calls(project: Project, file: str) -> Iterator[NamedCall]:
        units = _calling_units(project, vocabulary, file)
        return (call for unit in units for call in _calls_in(project, vocabulary, read, file, unit))

    library.named_calls(lambda project: _calling_files(project, vocabulary), calls)


@query
def _calls_in(
    project: Project, vocabulary: Vocabulary, read: CallReader, file: str, unit: str
) -> tuple[NamedCall, ...]:
    return tuple(
        call for at, node in _possible_calls(project, vocabulary, file, unit) for call in read(project, at, node)
    )


def _calling_files(project: Project, vocabulary: Vocabulary) -> set[str]:
    def holding(word: str) -> set[str]:
        return set(project.files.with_word("typescript", longest_word(word)))

    endings = _endings(project, vocabulary)
    files = {file for hook in vocabulary.hooks for file in holding(hook)} if endings else set()
    holders = {word: holding(word) for ending in endings for word in ending}
    verbs = {file for verb in vocabulary.verbs for file in holding(verb)} if endings else set()
    for ending in endings:
        first = holders[ending[0]]
        files |= first if vocabulary.is_called_directly else first & (holders[ending[-1]] | verbs)
    return {file for file in files if not file.endswith(".d.ts")}


def _calling_units(project: Project, vocabulary: Vocabulary, file: str) -> Iterator[str]:
    words = _calling_words(project, vocabulary)
    for key, header in headers(project, file).items():
        if header.kind != "imports" and not words.isdisjoint(header.words.split()):
            yield key


@query
def _calling_words(project: Project, vocabulary: Vocabulary) -> frozenset[str]:
    return _segments(project, vocabulary) | vocabulary.hooks if vocabulary.names(project) else frozenset()


def _possible_calls(
    project: Project, vocabulary: Vocabulary, file: str, unit: str
) -> Iterator[tuple[Anchor, ir.Member]]:
    """The members that are called or handed on, and that end in a method which sends or in a procedure's name."""
    endings, segments = _endings(project, vocabulary), _segments(project, vocabulary)
    nodes = ir.walk(project.unit(file, unit))
    callees = {node.callee.n for node in nodes if type(node) is ir.Call}
    inner = {node.obj.n for node in nodes if type(node) is ir.Member}
    for node in nodes:
        if type(node) is not ir.Member:
            continue
        is_hook, is_verb = node.name in vocabulary.hooks, node.name in vocabulary.verbs
        if node.n in callees or ((is_hook or is_verb) and node.n not in inner):
            written = written_path(node)
            may_send = is_hook or ((is_verb or vocabulary.is_called_directly) and not segments.isdisjoint(written[:-1]))
            if may_send or not endings.isdisjoint((written[-2:], written[-1:])):
                yield Anchor(file, unit, node.n), node


def written_path(node: ir.Node) -> tuple[str, ...]:
    """The names of a chain of members, from its variable or its last call on."""
    if type(node) is ir.Member:
        return (*written_path(node.obj), node.name)
    if type(node) is ir.Index and type(node.key) is ir.Str:
        return (*written_path(node.obj), node.key.value)
    return (node.id,) if type(node) is ir.Name else ()


def spelled_procedure(project: Project, vocabulary: Vocabulary, chain: ir.Node) -> str | None:
    """The procedure whose whole path is read from a client that could not be followed."""
    written = written_path(chain)
    first = 1 if ir.dotted(chain) else 0  # the variable is the client, unless it was taken apart
    names = (".".join(written[start:]) for start in range(first if len(written) < 2 else 0, len(written)))
    return next((one for one in names if one in vocabulary.names(project)), None)


@query
def _endings(project: Project, vocabulary: Vocabulary) -> frozenset[tuple[str, ...]]:
    """The last one or two segments of each procedure's path."""
    return frozenset(tuple(name.split(".")[-2:]) for name in vocabulary.names(project))


@query
def _segments(project: Project, vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(segment for name in vocabulary.names(project) for segment in name.split("."))
