"""A long search gives way to other work, and still ends."""

from contextlib import suppress
from itertools import cycle

from fixtures import opened
from seamline.answers.usages import bound_references
from seamline.base.memo import Cancelled

FILES = "--- shared.py\nco$0mmon = 1\n" + "".join(f"--- m{n}.py\nfrom shared import common\n" for n in range(12))


def interrupted(fixture, tries):
    """Each try is allowed three steps."""
    turns = cycle([False, False, False, True])
    fixture.workspace.cancel_when(lambda: next(turns))
    for _ in range(tries):
        with suppress(Cancelled):
            return bound_references(*fixture.workspace.locate(fixture.cursor), include_declaration=False)
    return None


def test_it_goes_on_where_it_stopped():
    with opened(FILES) as fixture:
        assert interrupted(fixture, 1) is None
        assert len(interrupted(fixture, 10).bound) == 12


def test_an_edit_starts_it_again():
    with opened(FILES) as fixture:
        assert interrupted(fixture, 2) is None
        fixture.workspace.set_buffer(f"{fixture.root}/m0.py", "")
        assert len(interrupted(fixture, 10).bound) == 11
