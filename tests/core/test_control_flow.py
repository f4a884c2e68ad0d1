"""Jumps past the innermost loop, and what a library's callback does to the variables around it."""

import pytest

from fixtures import check_routes, opened
from tests.libraries.client_fixtures import check_request

BODIES = {
    "labelled break": """let url = '/api'
        outer: for (const a of ['/v1', '/v2']) { for (const b of ['/pots', '/lids']) { url += a + b; break outer } url += '/x' }
        return url""",
    "labelled continue": """let url = ''
        outer: for (const a of ['/api', '/v1']) { let i = 0; while (i < 2) { url += a; continue outer } url += '/x' }
        return url + '/pots'""",
    "labelled block": "let url = '/api/v1/pots'; done: { if (url) break done; url = '/x' } return url",
    "plain break in a labelled block": """let url = '/api'
        for (const a of ['/v1', '/v2']) { inner: { url += a; break } }
        return url + '/pots'""",
    "continue in a switch": """let url = ''
        for (const a of ['api', 'skip', 'v1', 'pots']) { switch (a) { case 'skip': continue } url += '/' + a }
        return url""",
}


@pytest.mark.parametrize("name", BODIES)
def test_a_jump_goes_to_its_own_loop(name):
    check_request(
        f"--- a.ts\nfunction at() {{ {BODIES[name]} }}\nexport const f = () => fe$0tch(at())", "GET /api/v1/pots"
    )


def test_a_jump_that_may_not_be_taken_leaves_the_rest_to_run():
    check_request(
        """--- a.ts
function load(url, kind) {
  for (const a of [1]) { switch (a) { case 1: if (kind) break; continue } fetch(url) } }
export const f = (kind) => load('/po$0ts', kind)""",
        "GET /pots",
    )


def test_a_labelled_break_ends_the_mounting():
    check_routes(
        """--- app.js
const app = require('express')()
function pots(req, res) { res.json([]) }
outer: for (const a of ['/v1', '/v2']) { for (const b of ['/pots']) { app.get(a + b, pots); break outer } }
app.listen(1)""",
        ["GET /v1/pots pots"],
    )


def test_a_flag_that_a_callback_sets_decides_nothing():
    check_request(
        """--- a.ts
import { visit } from 'some-walker'
function load(url) { let found = false; visit(document, () => { found = true }); if (found) fetch(url) }
export const f = () => load('/po$0ts')""",
        "GET /pots",
    )


@pytest.mark.parametrize(("callback", "status"), [("url = one", "strong"), ("let url; url = one", "exact")])
def test_a_url_that_a_callback_sets_is_not_certain(callback, status):
    text = f"""--- a.ts
import {{ visit }} from 'some-walker'
export function f() {{ let url = '/pots'; visit((one) => {{ {callback} }}); fe$0tch(url) }}
--- main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/pots")
def pots(): ...
"""
    with opened(text) as fixture:
        assert fixture.workspace.handler(fixture.cursor).status == status


def test_a_client_is_configured_through_the_function_that_returns_it():
    check_request(
        """--- a.ts
import axios from 'axios'
const shed = axios.create()
export function client() { return shed }
export const f = () => shed.get('/po$0ts')
--- b.ts
import { client } from './a'
client().defaults.baseURL = '/api'""",
        "GET /api/pots",
    )
