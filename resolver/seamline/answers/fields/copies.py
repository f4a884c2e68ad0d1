"""Where a server's code copies one field into another by name: `Shelf(label=body.title)`, `{"title": row.label}`."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import TEXT_UNIT, Anchor
from seamline.domain.values import Class, Instance, present
from seamline.rules.analysis import Analysis
from seamline.rules.declarations import real_files
from seamline.rules.slices import value_at
from seamline.semantics.references.typers import typer_for
from seamline.semantics.users import mentions
from seamline.source.paths import language_of
from seamline.source.words import longest_word
from seamline.syntax import ir

_MAX_FILES = 300  # that hold a name; in more, it is too common to search for
Copy = tuple[Anchor, Anchor, Anchor]  # the declaration copied from, the one copied into, and where


def copies_of(analysis: Analysis, declared: Anchor, name: str) -> Iterator[Copy]:
    """Those from or into a declared field. A literal's key counts as a declaration."""
    language = language_of(declared.file)
    files = (
        real_files(analysis, language, longest_word(name)) if language in ("python", "typescript") and language else []
    )
    for file in files if len(files) <= _MAX_FILES and declared.unit != TEXT_UNIT else ():
        units = {user.unit for user in mentions(analysis, file, name)} | (
            {declared.unit} if file == declared.file else set()
        )
        for unit in sorted(units):
            yield from (copy for copy in _copies_in(analysis, Anchor(file, unit, 0), name) if declared in copy[:2])


def _copies_in(analysis: Analysis, unit: Anchor, name: str) -> Iterator[Copy]:
    """Those with this name on either side."""
    typer = typer_for(analysis, unit.file)
    nodes = ir.walk(analysis.unit(unit.file, unit.unit))
    callees = {argument.n: node.callee for node in nodes if type(node) is ir.Call for argument in node.args}
    for slot in nodes:
        target_name, source = _sides(slot)
        if source is None or name not in (target_name, source.name):
            continue
        if type(slot) is ir.Entry:
            targets = [replace(unit, node=slot.key.n)]
        elif type(slot) is ir.Assign:
            targets = list(typer.declarations(replace(unit, node=slot.target.n)))
        elif slot.n in callees:
            targets = _keyword_targets(analysis, replace(unit, node=callees[slot.n].n), target_name)
        else:
            continue
        at = replace(unit, node=source.n)
        yield from ((origin, target, at) for target in targets for origin in typer.declarations(at))


def _sides(slot: ir.Node) -> tuple[str, ir.Member | None]:
    match slot:
        case ir.Keyword(name=name) | ir.Entry(key=ir.Str(value=name)) | ir.Assign(target=ir.Member(name=name)):
            return name, _copied(slot.value)
    return "", None


def _copied(value: ir.Node | None) -> ir.Member | None:
    """The member that an expression passes on: as it is, with a default, or converted."""
    match value:
        case ir.Member():
            return value
        case ir.Binary(op="or" | "??", left=inner) | ir.Cond(then=inner) | ir.Cast(value=inner):
            return _copied(inner)
        case ir.Call(callee=ir.Member(obj=ir.Member() as inner), args=()) | ir.Call(callee=ir.Name(), args=(inner,)):
            return _copied(inner)
    return None


def _keyword_targets(analysis: Analysis, callee: Anchor, name: str) -> list[Anchor]:
    run = analysis.inspector(callee)
    classes = (one.cls if type(one) is Instance else one for one in present(value_at(run, callee)))
    declarations = (run.declaration(cls, name) for cls in classes if type(cls) is Class)
    return [
        replace(holder.at, node=node.target.n) for holder, node in filter(None, declarations) if type(node) is ir.Assign
    ]
