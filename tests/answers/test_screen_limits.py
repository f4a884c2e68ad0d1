"""The way up from a handler ends where it has only guesses to go by, and says so."""

import pytest

from fixtures import opened

START = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/api/books")
def $0books(): ...
--- web/books.ts
import { keep } from "storage"
keep({ step0: () => fetch("/api/books") })
"""


@pytest.mark.parametrize(("relays", "is_cut_short"), [(2, False), (3, True)])
def test_a_function_that_is_passed_through_unknown_objects(relays, is_cut_short):
    relay = "keep((unknown) => ({{ step{1}: unknown.step{0} }}))\n"
    with opened(START + "".join(relay.format(one, one + 1) for one in range(relays))) as fixture:
        caveats = fixture.workspace.trace(fixture.cursor, "up").caveats
        assert any("more than 2 unknown objects" in one for one in caveats) == is_cut_short


@pytest.mark.parametrize(("requests", "has_more"), [(1, False), (12, True)])
def test_doubts_that_are_not_listed_are_still_mentioned(requests, has_more):
    relays = "".join(f"keep((unknown) => ({{ step{one + 1}: unknown.step{one} }}))\n" for one in range(3))
    others = 'keep({ step0: () => fetch("/api/books") })\n' * (requests - 1)
    with opened(START + others + relays) as fixture:
        caveats = fixture.workspace.trace(fixture.cursor, "up").caveats
        assert any(one.startswith("more requests") for one in caveats) == has_more
