"""One way each by which the component `Shelf`, and no other, reaches a request."""

from pathlib import Path

import pytest

from answers.test_screens import BOOKS, screens, traced
from idioms.test_idioms import cases_in

CASES = dict(cases_in(Path(__file__).with_name("screen_idioms.txt")))


@pytest.mark.parametrize("name", CASES)
def test_a_screen_is_found_through(name):
    assert set(screens(traced(BOOKS + CASES[name]))) == {"Shelf"}


def test_a_prefix_that_two_different_modules_fit_names_no_action():
    rival = "other: { namespaced: true, modules: { grid: { namespaced: true, actions: { load() {} } } } }, page:"
    assert not screens(traced(BOOKS + CASES["an action under an unknown prefix"].replace("page:", rival)))


def test_a_loader_counts_only_under_its_framework():
    assert not screens(traced(BOOKS + CASES["a route module's loader"].replace("react-router", "vue")))


def test_a_reader_of_the_same_type_is_a_doubt_and_no_screen():
    graph = traced(f"""{BOOKS}
--- web/rows.tsx
import {{ list }} from "./books"
interface Row {{ drop(): void }}
export const toRow = (): Row => ({{ drop: () => list() }})
export const rows = decorate(toRow)
export function Shelf({{ row }}: {{ row: Row }}) {{ return <p onClick={{() => row.drop()}} /> }}
""")
    assert not screens(graph)
    assert any("a component uses a member of this name" in caveat for caveat in graph.caveats)


def test_a_route_s_handler_that_draws_an_image_is_no_screen():
    route = """
--- web/app/og/route.tsx
import { list } from "../../books"
export async function GET() { return new ImageResponse(<p>{await list()}</p>) }
"""
    assert not screens(traced(BOOKS + route))
    assert screens(traced(BOOKS + route.replace("route.tsx", "card.tsx")))
