import pytest

from fixtures import opened
from seamline.answers.whole_graph import whole_graph


@pytest.fixture
def edges():
    """The edges of one kind in a fixture's whole graph, as "Source -> Target", each with its evidence class."""

    def of(kind, text):
        with opened(text) as fixture:
            graph = whole_graph(fixture.workspace.analysis)
        names = {node.id: node.id.rpartition("/")[2].partition("#")[2] or node.name for node in graph.nodes}
        return {f"{names[e.source]} -> {names[e.target]}": e.evidence_class for e in graph.edges if e.kind == kind}

    return of
