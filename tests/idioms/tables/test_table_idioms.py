"""One way each to get hold of an object whose method uses a table. Every case must find that table, and no caveat.

The text before a file's first case belongs to all its cases.
"""

import re
from pathlib import Path

import pytest

from fixtures import check_tables


def cases_in(file):
    shared, *parts = re.split(r"^=== (.+)\n", file.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {f"{file.stem}: {name}": shared + text for name, text in zip(parts[::2], parts[1::2], strict=True)}


CASES = {name: text for file in sorted(Path(__file__).parent.glob("*.txt")) for name, text in cases_in(file).items()}


@pytest.mark.parametrize("name", CASES)
def test_the_table_is_found(name):
    assert not check_tables(CASES[name], {"pots": "read"}).caveats


def test_a_variable_is_narrowed_only_inside_its_branch():
    text = CASES["python: isinstance"].replace("thing.list()", "pass\n    thing.list()")
    assert check_tables(text, {}).caveats


def test_a_key_that_holds_two_classes_leads_to_neither():
    other = "class Pans { list() {} }\napp.use((req) => { req.pots = new Pans() })\n"
    assert check_tables(CASES["scripts: member that a middleware sets"] + other, {}).caveats


def test_an_advice_with_a_further_condition_is_not_applied():
    check_tables(CASES["java: advice for an annotation"].replace("(mark)", "(mark) && within(Other)"), {})
