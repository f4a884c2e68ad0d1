"""What an undecided branch writes to an object: sure if it made the object, and an alternative otherwise."""

import pytest

from fixtures import opened
from seamline.boundaries.http import cursor

DEEP = "{ next: " * 8 + "options" + " }" * 8
CASES = {
    "made in the branch": (
        "let held; if (flag) { held = { url: '/draft' }; held.url = '/pots' } $0fetch(held.url)",
        {"/pots"},
    ),
    "made by a call in the branch": (
        """function make() { const made = { url: '/draft' }; made.url = '/pots'; if (flag.deep) made.url = '/lids'; return made }
        let held; if (flag) held = make(); $0fetch(held.url)""",
        {"/pots", "/lids"},
    ),
    "older than the branch": (
        "const held = { url: '/pots' }; if (flag) held.url = '/lids'; $0fetch(held.url)",
        {"/pots", "/lids"},
    ),
    "a field's initial value, first read in the branch": (
        """class Shed { options = { url: '/pots' } }
        const shed = new Shed(); if (flag) shed.options.url = '/lids'; $0fetch(shed.options.url)""",
        {"/pots", "/lids"},
    ),
    "returned from deep inside a result": (
        f"""function wrap(options) {{ if (flag) {{ options.url = '/lids'; return {DEEP} }} throw new Error() }}
        $0fetch(wrap({{ url: '/pots' }}){".next" * 8}.url)""",
        {"/lids"},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_urls_are_those_that_can_be_sent(name):
    body, expected = CASES[name]
    with opened(f"--- a.ts\nexport function send(flag) {{ {body} }}") as fixture:
        selection = cursor.select(*fixture.workspace.locate(fixture.cursor))
        assert {link.url for sent in selection.requests for link in sent.links} == expected
