"""Seamline against the frozen answers, over LSP, with no reference server installed."""

import pytest

from oracle.references.catalog import PROJECTS, Checkout
from oracle.references.score import disagreements, score
from oracle.references.tally import floor_for


@pytest.mark.parametrize("name", [name for name, p in PROJECTS.items() if not isinstance(p.origin, Checkout)])
def test_references_meet_their_floors(name):
    tally = score(name)
    assert not tally.shortfalls(floor_for(PROJECTS[name])), "\n".join(disagreements(tally))
