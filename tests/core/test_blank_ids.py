"""Empty text that stands in for an id must not take a request to the route of the whole collection."""

import pytest

from fixtures import check_handler, opened

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/pots/")
def pots(): ...{}
@app.post("/pots/")
def add(): ...{}
@app.get("/pots/{{id}}")
def pot(id): ...{}
@app.put("/pots/{{id}}")
def change(id): ...{}
"""


def check(file, client, *handlers):
    marks = ("  # <- target" * (name in handlers) for name in ("pots", "add", "pot", "change"))
    check_handler(f"--- web/{file}\n{client}{SERVER.format(*marks)}")


@pytest.mark.parametrize(
    "client",
    [
        "export function P() { const { id } = useParams(); fetch(`/po$0ts/${id ?? ''}`) }",
        "const one = (id) => fetch(`/pots/${id}`)\nexport function P() { o$0ne(useParams().id || '') }",
        "export function go(p) { let id = ''; if (p) id = p.id; fetch(`/po$0ts/${id}`) }",
        "let pot = { id: '' }\nexport function pick(p) { pot = p }\nexport const go = () => fetch(`/po$0ts/${pot.id}`)",
        "export class C { id = ''; go() { fetch(`/po$0ts/${this.id}?full=1`) } }",
        "export class C { state = { id: '' }; go() { fetch(`/po$0ts/${this.state.id}`) } }",
        "export class C { constructor() { this.state = { id: '' } } go() { fetch(`/po$0ts/${this.state.id}`) } }",
        "class C { constructor() { this.id = '' } go() { fetch(`/po$0ts/${this.id}`) } }\nexport default new C()",
        "const BLANK = { id: '' }\nexport const go = (given) => fetch(`/po$0ts/${{ ...BLANK, ...given }.id}`)",
        "class Pot { id = '' }\nexport class C { pot = new Pot(); go() { fetch(`/po$0ts/${this.pot.id}`) } }",
        "import { useState } from 'react'\nexport function P() { const [s] = useState({ id: '', to: '/home' }); fetch(`/po$0ts/${s.id}`) }",
        "import { ref } from 'vue'\nexport function use() { const id = ref(''); return { reset() { id.value = '' }, go() { fetch(`/po$0ts/${id.value}`) } } }",
    ],
)
def test_a_blank_that_waits_for_an_id_leads_to_the_item(client):
    check("a.ts", client, "pot")


def test_a_svelte_component_s_object_may_be_bound_to_a_form():
    script = "<script>\nlet pot = { id: '' }\nfunction go() { fetch(`/po$0ts/${pot.id}`) }\n</script>\n"
    check("A.svelte", script + "<input bind:value={pot.id} />", "pot")


@pytest.mark.parametrize(
    "client",
    [
        "const get = (id = '') => fetch(`/pots/${id}`)\nexport const all = () => g$0et()",
        "const get = (id) => fetch(`/pots/${id ?? ''}`)\nexport const all = () => g$0et()",
        "export class C { readonly end = ''; go() { fetch(`/po$0ts/${this.end}`) } }",
        "const ends = { list: '' }\nexport const all = () => fetch(`/po$0ts/${ends.list}`)",
    ],
)
def test_a_blank_that_is_meant_leads_to_the_collection(client):
    check("a.ts", client, "pots")


def test_an_id_that_is_added_under_a_condition_leads_to_both():
    check("a.ts", "export function go(id) { let url = '/pots/'; if (id) url += id; fet$0ch(url) }", "pots", "pot")


def test_a_blank_stays_for_the_method_that_takes_no_id():
    client = "export const save = (p) => fetch(`/po$0ts/${p.id ?? ''}`, { method: p.id ? 'PUT' : 'POST' })"
    check("a.ts", client, "add", "change")


def test_a_blank_prefix_in_a_built_client_s_options_is_known():
    client = """--- web/a.ts
class Client { constructor() { this.options = { prefix: '' } } get(path) { return fetch(this.options.prefix + path) } }
export const all = () => new Client().get('/po$0ts/')
"""
    with opened(client + SERVER.format("", "", "", "")) as fixture:
        assert fixture.workspace.handler(fixture.cursor).status == "exact"
