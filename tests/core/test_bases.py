"""Base URLs that the source does not hold."""

import pytest

from fixtures import opened

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/api/pots")
def pots(): ...
@app.get("/api/pans")
def pans(): ...
@app.get("/pots")
def page(): ...
@app.get("/api/lids/{id}")
def any_lid(): ...
@app.get("/lids")
def lids(): ...
"""


def answer(client, sample=""):
    with opened(f"--- web/.env.example\n{sample}\n--- web/src/a.ts\n{client}{SERVER}") as fixture:
        found = fixture.workspace.handler(fixture.cursor)
        return found.status, [target.name for target in found.targets]


@pytest.mark.parametrize(
    "base", ["process.env.API", "process.env.API || ''", "process.env.API ?? 'http://localhost:8000'"]
)
@pytest.mark.parametrize("sample", ["API=/api", 'API="https://your.host/api/"  # yours'])
def test_a_sample_of_the_environment_tells_the_prefix(base, sample):
    assert answer(f"const base = {base}\nfetch(base + '/pa$0ns')", sample) == ("strong", ["pans"])


def test_a_default_with_no_sample_is_taken_as_written():
    assert answer("fetch((process.env.API || '') + '/pa$0ns')", "API=https://your.host") == ("no-match", [])


def test_an_unknown_base_may_lead_to_a_page_or_to_the_route_under_a_prefix():
    client = "fetch(process.env.API + '/po$0ts')"
    assert answer(client) == ("ambiguous", [])
    assert answer(client, "API=/api") == ("strong", ["pots"])


def test_a_parameter_under_a_prefix_is_no_rival():
    assert answer("fetch(process.env.API + '/li$0ds')") == ("strong", ["lids"])


@pytest.mark.parametrize(
    "base", ["__API__", "/__BASE__", "%API_URL%", "${API_URL}", "<%= api %>", "http://192.168.1.20:8000"]
)
def test_a_placeholder_or_a_private_address_is_an_unknown_base(base):
    assert answer(f"const base = '{base}'\nfetch(base + '/api/pa$0ns')") == ("strong", ["pans"])


@pytest.mark.parametrize(
    ("maker", "expected"), [("host.toUrl", ("strong", ["pans"])), ("host.sign", ("unsupported", []))]
)
def test_what_is_named_for_making_a_url_keeps_its_path(maker, expected):
    assert answer(f"import host from 'host'\nfet$0ch({maker}('/api/pans'))") == expected


def test_what_a_user_calls_a_function_makes_no_url():
    assert answer("import { sign as toUrl } from 'host'\nfet$0ch(toUrl('/api/pans'))") == ("unsupported", [])
