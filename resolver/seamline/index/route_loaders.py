"""The loaders and actions that a table of routes gives to a page."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.index.components import component_of
from seamline.rules.context import Project
from seamline.semantics.names import lookup
from seamline.semantics.symbols import Declared
from seamline.syntax import ir

_LOADERS = frozenset({"loader", "action"})
_SHOWN = ("component", "Component", "element")


def page_of_loader(project: Project, option: Anchor, key: str) -> Anchor | None:
    """If an entry or an attribute with this key is a route's loader: the component that the same route shows."""
    if key not in _LOADERS:
        return None
    written = dict(map(_option, ir.children(project.nodes_down_to(option)[-2])))
    shown = next((written[name] for name in _SHOWN if name in written), None)
    while type(shown) is ir.Jsx:  # those around the innermost element are guards and layouts
        shown = shown.children[0] if len(shown.children) == 1 else shown.tag
    symbol = lookup(project, option.file, shown.id) if type(shown) is ir.Name else None
    component = component_of(project, symbol.file, symbol.name) if type(symbol) is Declared else None
    return Anchor(component.file, component.unit, 0) if component and component.unit else None


def _option(node: ir.Node) -> tuple[str, ir.Node]:
    match node:
        case ir.Entry(key=ir.Str(value=name), value=value) | ir.Keyword(name=name, value=value):
            return name, value
    return "", node
