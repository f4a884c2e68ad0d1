"""Where a script uses a name or reads a member."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.index.components import template_files
from seamline.rules.context import Project
from seamline.semantics.program import headers
from seamline.semantics.users import mentions
from seamline.syntax import ir
from seamline.syntax.units import TEMPLATE_UNIT


class Occurrences(Struct, frozen=True):
    """Node numbers, by word. `members` also holds the entries of patterns, which read one too."""

    names: dict[str, list[int]]
    members: dict[str, list[int]]


@query
def occurrences(project: Project, file: str, unit: str) -> Occurrences:
    found = Occurrences({}, {})
    for node in ir.walk(project.unit(file, unit)):
        if type(node) is ir.Name:
            found.names.setdefault(node.id, []).append(node.n)
        elif type(node) is ir.Member:
            found.members.setdefault(node.name, []).append(node.n)
        elif type(node) is ir.Param or (type(node) is ir.Assign and node.declares):
            for entry in ir.walk(node.target) if type(node.target) is not ir.Name else ():
                if type(entry) is ir.Entry and type(entry.key) is ir.Str:
                    found.members.setdefault(entry.key.value, []).append(entry.n)
    return found


def names_in(project: Project, file: str, name: str) -> Iterator[Anchor]:
    """Every identifier of a file that is spelt so, whatever it is bound to."""
    for mention in mentions(project, file, name):
        yield from (Anchor(file, mention.unit, n) for n in occurrences(project, file, mention.unit).names.get(name, ()))


def members_in(project: Project, file: str, name: str) -> Iterator[Anchor]:
    """Every read of a member of this name. A template reads its component's members by their bare names."""
    for mention in mentions(project, file, name):
        found = occurrences(project, file, mention.unit)
        bare = found.names.get(name, ()) if mention.unit == TEMPLATE_UNIT else ()
        yield from (Anchor(file, mention.unit, n) for n in (*found.members.get(name, ()), *bare))


@query
def member_reads(project: Project, name: str, with_tests: bool) -> tuple[Anchor, ...]:
    files = project.files.with_word("typescript", name, tests=with_tests)
    files += [file for file in _angular_templates(project) if name.encode() in (project.files.text(file) or b"")]
    return tuple(at for file in files if not file.endswith(".d.ts") for at in members_in(project, file, name))


@query
def _angular_templates(project: Project) -> list[str]:
    scripts = project.files.with_word("typescript", "templateUrl", tests=False)
    return [file for script in scripts for file in template_files(project, script)[1:]]


@query
def units_naming(project: Project, name: str, words: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    """The units that mention one of `words` and name a member in text: `"save"` or `"shelves/save"`."""
    holding = {file for word in words for file in project.files.with_word("typescript", word, tests=False)}
    return tuple(
        (file, key)
        for file in project.files.with_word("typescript", name, tests=False)
        if file in holding
        for key, header in headers(project, file).items()
        if any(map(header.mentions, words)) and name in _last_segments(project, file, key)
    )


@query
def _last_segments(project: Project, file: str, unit: str) -> frozenset[str]:
    texts = (node.value for node in ir.walk(project.unit(file, unit)) if type(node) is ir.Str)
    return frozenset(text.rpartition("/")[2] for text in texts if " " not in text)
