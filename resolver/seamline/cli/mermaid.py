"""A graph as a Mermaid flowchart."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from seamline.cli.output import printable
from seamline.cli.tree import edge_label, node_label

if TYPE_CHECKING:
    from seamline.answers.shapes import GraphAnswer

_SHAPES = {"table": '[("{}")]', "model": '(["{}"])'}
_ARROWS = {"http": "==>", "inject": "-.->", "event": "-.->"}
# Mermaid reads HTML, Markdown, icons and its own directives even inside quotes.
_SPECIAL = re.compile(r"[^\w /.,{}-]|(?<![^\W_])_|_(?![^\W_])")


def flowchart(graph: GraphAnswer) -> Iterator[str]:
    names = {node.id: f"n{number}" for number, node in enumerate(graph.nodes)}
    yield "flowchart LR"
    for node in graph.nodes:
        label = node.name if node.kind == "table" else node_label(node)
        yield f"    {names[node.id]}" + _SHAPES.get(node.kind, '["{}"]').format(_escaped(label))
    for edge in graph.edges:
        label = f"{_escaped(edge_label(edge))} · {edge.confidence:.2f}"
        yield f'    {names[edge.source]} {_ARROWS.get(edge.kind, "-->")}|"{label}"| {names[edge.target]}'


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: f"#{ord(found[0])};", printable(text))
