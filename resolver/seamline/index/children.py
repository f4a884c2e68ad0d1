"""The components that an element's attribute goes to."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.rules.analysis import Analysis
from seamline.semantics.references.typer import Typer
from seamline.syntax import ir
from seamline.syntax.units import ELEMENT, camel_case, is_component_tag, pascal_case

_MAX_ALIASES = 4


def attribute_at(analysis: Analysis, at: Anchor) -> tuple[ir.Node, str] | None:
    """If the anchor is an attribute, in JSX or in a template: its element's tag, and its name."""
    match analysis.nodes_down_to(at)[-3:]:
        case [*_, ir.Jsx(tag=tag), ir.Keyword(name=name)]:
            return tag.value if type(tag) is ir.Cast else tag, name
        case [ir.Call(callee=ir.Name(id=called), args=(tag, *_)), _, ir.Entry(key=ir.Str(value=name))] if (
            called == ELEMENT
        ):
            return tag, name
    return None


def trigger_of(analysis: Analysis, top: Anchor, function: Anchor) -> Anchor | None:
    """The attribute that a function is handed to: itself, or inside a call as in `onSubmit={handleSubmit(save)}`."""
    if attribute_at(analysis, top):
        return top
    match analysis.nodes_down_to(top)[-2:]:
        case [ir.Keyword(n=attribute), ir.Call(args=given)] if function.node in (one.n for one in given):
            at = Anchor(top.file, top.unit, attribute)
            return at if attribute_at(analysis, at) else None
    return None


def receivers(analysis: Analysis, typer: Typer, attribute: Anchor) -> Iterator[tuple[str, Anchor]]:
    """The prop's name, with each function component, or file of a single-file one, that is given it."""
    match attribute_at(analysis, attribute):
        case (ir.Str(value=tag), name) if is_component_tag(tag):
            yield from ((camel_case(name), Anchor.in_text(one)) for one in files_of_tag(analysis, attribute.file, tag))
        case (ir.Name() | ir.Member() as written, name):
            yield from ((name, one) for one in _components(analysis, typer, attribute, written, 0))


def files_of_tag(analysis: Analysis, file: str, tag: str) -> list[str]:
    """The single-file components that a tag in this file's template shows."""
    sources = (source for library in analysis.rules.libraries for source in library.tag_sources)
    return [found for source in sources for found in source(analysis, file, pascal_case(tag))]


def provided_contexts(analysis: Analysis, typer: Typer, attribute: Anchor) -> tuple[Anchor, ...]:
    """If it is the `value` of `<Context.Provider>` or of `<Context>`: where that tag's name is declared."""
    match attribute_at(analysis, attribute):
        case (ir.Member(obj=context, name="Provider") | (ir.Name() as context), "value"):
            return typer.declarations(Anchor(attribute.file, attribute.unit, context.n))
    return ()


def _components(analysis: Analysis, typer: Typer, unit: Anchor, node: ir.Node, hops: int) -> Iterator[Anchor]:
    """The functions that an expression of this unit may stand for, inside `memo` and the like too."""
    match node:
        case ir.Func():
            yield Anchor(unit.file, unit.unit, node.n)
        case ir.Call(args=(inner, *_)) | ir.Cast(value=inner) | ir.Assign(value=inner) if inner:
            yield from _components(analysis, typer, unit, inner, hops)
        case ir.Cond():
            for arm in (node.then, node.otherwise):
                yield from _components(analysis, typer, unit, arm, hops)
        case ir.Name() | ir.Member() if hops < _MAX_ALIASES:
            for declared in typer.declarations(Anchor(unit.file, unit.unit, node.n)):
                for holder in analysis.nodes_down_to(declared)[-2:-1]:
                    yield from _components(analysis, typer, declared, holder, hops + 1)
