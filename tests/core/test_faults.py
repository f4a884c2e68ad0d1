"""A fault in a library module is a caveat on the answers that it bears on, and nothing more."""

import pytest

from fixtures import write_fixture
from seamline.answers.handler import handler_answer
from seamline.answers.listings import routes_answer
from seamline.boundaries.http.cursor import select
from seamline.index.project import IndexedProject
from seamline.index.requests import requests_of
from seamline.libraries.catalogue import all_rules
from seamline.rules.analysis import Rules
from seamline.rules.callers import EntryPoint
from seamline.rules.library import Library

faulty = Library("typescript")


@faulty.function("faulty.call")
def call(_):
    raise ValueError("no good")


@faulty.routes
def routes(_):
    raise KeyError("no routes")


@pytest.fixture
def analysis(tmp_path):
    write_fixture(
        tmp_path,
        """
        --- a.ts
        export function f() { fetch("/books"); call() }
        import { call } from "faulty"
        --- main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/books")
        def books(): ...
        """,
    )
    found = IndexedProject([tmp_path.as_posix()], Rules([*all_rules().libraries, faulty]))
    found.files.scan()
    yield found
    found.store.close()


def test_users_get_the_answer_and_a_caveat(analysis):
    analysis.strict = False
    answer = handler_answer(analysis, select(analysis, analysis.files.roots[0] + "/a.ts", 31))
    assert [target.name for target in answer.targets] == ["books"]
    assert "`faulty.call` failed: ValueError('no good') (a.ts:1)" in answer.caveats[0]
    listed = routes_answer(analysis)
    assert len(listed.routes) == 1
    assert "no routes" in listed.caveats[0]


def test_under_test_it_is_raised(analysis):
    with pytest.raises(ValueError, match="no good"):
        requests_of(analysis, EntryPoint(analysis.files.roots[0] + "/a.ts", "f"))
    with pytest.raises(KeyError, match="no routes"):
        routes_answer(analysis)
