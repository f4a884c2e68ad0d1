"""The components that an element's attribute goes to."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.rules.analysis import Analysis
from seamline.semantics.references.typer import Typer
from seamline.syntax import ir
from seamline.syntax.units import ELEMENT, camel_case, is_component_tag, pascal_case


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


def receivers(analysis: Analysis, typer: Typer, attribute: Anchor) -> Iterator[tuple[str, Anchor]]:
    """The prop's name, with each function component, or file of a single-file one, that is given it."""
    match attribute_at(analysis, attribute):
        case (ir.Str(value=tag), name) if is_component_tag(tag):
            sources = (source for library in analysis.rules.libraries for source in library.tag_sources)
            files = (file for source in sources for file in source(analysis, attribute.file, pascal_case(tag)))
            yield from ((camel_case(name), Anchor.in_text(file)) for file in files)
        case (ir.Name() | ir.Member() as written, name):
            for declared in typer.declarations(Anchor(attribute.file, attribute.unit, written.n)):
                node: ir.Node | None = analysis.unit(declared.file, declared.unit)
                node = node.value if type(node) is ir.Assign else node
                while type(node) is ir.Call and node.args:  # inside `memo` or the like
                    node = node.args[0]
                if type(node) is ir.Func:
                    yield name, Anchor(declared.file, declared.unit, node.n)
