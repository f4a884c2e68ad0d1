"""Where a script uses a name or reads a member."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.index.components import template_files
from seamline.index.shared_typer import script_typer
from seamline.rules.context import Project
from seamline.rules.slices import local_binders
from seamline.semantics.program import headers
from seamline.semantics.users import mentions
from seamline.syntax import ir
from seamline.syntax.units import TEMPLATE_UNIT

_BINDERS = frozenset({ir.Func, ir.ClassDef, ir.Param, ir.Loop, ir.Assign})


class Occurrences(Struct, frozen=True):
    """Node numbers, by word. `members` also holds the entries of patterns; `bound` are the names declared inside."""

    names: dict[str, list[int]]
    members: dict[str, list[int]]
    bound: set[str]


@query
def occurrences(project: Project, file: str, unit: str) -> Occurrences:
    found = Occurrences({}, {}, set())
    for node in ir.walk(project.unit(file, unit)):
        if type(node) is ir.Name:
            found.names.setdefault(node.id, []).append(node.n)
        elif type(node) is ir.Member:
            found.members.setdefault(node.name, []).append(node.n)
        elif type(node) not in _BINDERS:
            continue
        elif isinstance(node, ir.Func | ir.ClassDef) and node.name:
            found.bound.add(node.name.id)
        elif isinstance(node, ir.Param | ir.Loop | ir.Assign) and node.target:
            found.bound.update(name.id for name in ir.bound_names(node.target))
            for entry in ir.walk(node.target) if isinstance(node.target, ir.Fields | ir.Items) else ():
                if type(entry) is ir.Entry and type(entry.key) is ir.Str:
                    found.members.setdefault(entry.key.value, []).append(entry.n)
    return found


class Variables:
    """Tells a script's identifiers apart by what they are bound to. Valid until the next edit."""

    def __init__(self, project: Project) -> None:
        self._project, self.typer = project, script_typer(project)
        self._by_declaration: dict[tuple[str, str, str], dict[Anchor | None, list[Anchor]]] = {}

    def local_uses(self, declared: Anchor, name: str) -> list[Anchor] | None:
        """The other identifiers of the variable that is named at an anchor. None if it is the module's."""
        for declaration, uses in self._in_unit(declared.file, declared.unit, name).items():
            if declaration and declared in uses:
                return [one for one in uses if one != declared]
        return None

    def module_uses(self, file: str, name: str) -> Iterator[Anchor]:
        """The identifiers of a file that stand for a top-level name."""
        for mention in mentions(self._project, file, name):
            yield from self._in_unit(file, mention.unit, name).get(None, ())

    def _in_unit(self, file: str, unit: str, name: str) -> dict[Anchor | None, list[Anchor]]:
        """By local declaration; those that have none are under None."""
        if (file, unit, name) not in self._by_declaration:
            groups = self._by_declaration[file, unit, name] = {}
            found = occurrences(self._project, file, unit)
            for at in (Anchor(file, unit, number) for number in found.names.get(name, ())):
                groups.setdefault(self._local_declaration(at) if name in found.bound else None, []).append(at)
        return self._by_declaration[file, unit, name]

    def _local_declaration(self, name: Anchor) -> Anchor | None:
        for declared in self.typer.declarations(name):
            if (declared.file, declared.unit) == (name.file, name.unit):
                path = self._project.nodes_down_to(declared)[:-1]
                is_own_name = len(path) == 1 and isinstance(path[0], ir.Func | ir.ClassDef)
                if not is_own_name and any(isinstance(one, ir.Func | ir.Block | ir.If | ir.Loop) for one in path):
                    return declared
        return None


def members_in(project: Project, file: str, name: str) -> Iterator[Anchor]:
    """Every read of a member of this name. A template reads its component's members by their bare names."""
    for mention in mentions(project, file, name):
        found = occurrences(project, file, mention.unit)
        bare = found.names.get(name, []) if mention.unit == TEMPLATE_UNIT else []
        if name in found.bound:  # some are a loop's or a slot's own
            paths = (project.nodes_down_to(Anchor(file, mention.unit, number)) for number in bare)
            bare = [path[-1].n for path in paths if name not in local_binders(path)]
        yield from (Anchor(file, mention.unit, n) for n in (*found.members.get(name, ()), *bare))


@query
def member_reads(project: Project, name: str, with_tests: bool) -> tuple[Anchor, ...]:
    files = project.files.with_word("typescript", name, tests=with_tests)
    files += [file for file in angular_templates(project) if name.encode() in (project.files.text(file) or b"")]
    return tuple(at for file in files if not file.endswith(".d.ts") for at in members_in(project, file, name))


@query
def angular_templates(project: Project) -> list[str]:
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
