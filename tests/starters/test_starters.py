"""Applications as the libraries' starters and guides lay them out, read with no settings."""

from pathlib import Path

import pytest

from starters.questions import applications, wrong_answers

APPLICATIONS = {
    name: text for file in sorted(Path(__file__).parent.glob("*.txt")) for name, text in applications(file).items()
}


@pytest.mark.parametrize("name", APPLICATIONS)
def test_every_call_reaches_its_handler_and_tables(name):
    assert list(wrong_answers(APPLICATIONS[name])) == []
