"""Seamline's accuracy on the applications that PyPI can supply."""

import json

import pytest
from platformdirs import user_cache_path

from oracle.crossstack import report
from oracle.crossstack.corpus import APPLICATIONS, HERE
from oracle.crossstack.engine import server_command
from oracle.crossstack.layout import Unavailable, lay_out
from oracle.crossstack.score import score

FLOORS = json.loads((HERE / "floors.json").read_bytes())


@pytest.mark.parametrize("name", FLOORS)
def test_an_application_meets_its_floors(name):
    corpus = user_cache_path("seamline-oracle") / APPLICATIONS[name].folders["."].sha256[:16]
    try:
        lay_out(corpus, name)
    except (Unavailable, OSError) as error:
        pytest.skip(f"{name} cannot be laid out: {error}")
    result = score(corpus, [name], server_command(), FLOORS[name])
    printed = "\n".join(report.lines(result, verbose=True))
    assert not report.faults(result), printed
    for measure, floor in FLOORS[name].items():
        counts = result.tallies[measure][name].counts
        assert counts.recall >= floor["recall"], printed
        assert counts.precision >= floor["precision"], printed
