"""What a factory makes from a path is a request at the factory's call, but only if that settles its endpoint."""

import pytest

from fixtures import opened
from seamline.answers.findings import findings

FACTORIES = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/api")
def about(): ...
@app.get("/api/pots/{id}")
def pot(id): ...
@app.post("/api/login")
def login(): ...
--- web/factories.ts
export const reader = (start) => (rest) => fetch(start + rest)
export const sender = (url) => (method) => fetch(url, { method })
export const afterLogin = (page) => () => { fetch('/api/login', { method: 'POST' }); location.assign(page) }
export const resource = (url) => ({ read: (id) => fetch(`${url}/${id}`), add: () => fetch(url, { method: 'POST' }) })
--- web/a.ts
import { reader, resource, sender, afterLogin } from './factories'
"""


def handlers(statement):
    with opened(FACTORIES + statement) as fixture:
        return [target.name for target in fixture.workspace.handler(fixture.cursor).targets]


def test_its_own_parameter_may_fill_a_segment():
    assert handlers("export const read = reader('/api/po$0ts/')") == ["pot"]


@pytest.mark.parametrize("made", ["reader('/a$0pi')", "sender('/api/lo$0gin')", "afterLogin('/ho$0me')"])
def test_a_client_or_a_path_that_is_not_sent_is_no_request(made):
    assert handlers(f"export const made = {made}") == []


def test_a_member_that_no_route_serves_is_no_finding():
    statement = "export const pots = resource('/api/po$0ts')"
    assert handlers(statement) == ["pot"]
    with opened(FACTORIES + statement) as fixture:
        assert not findings(fixture.workspace.analysis).findings
