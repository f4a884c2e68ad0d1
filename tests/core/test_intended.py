"""A helper's alternatives, of which its caller means one; and text after a path that is no segment of it."""

import pytest

from fixtures import opened

ROUTES = {
    "every": 'get("/api/pots")',
    "add": 'post("/api/pots")',
    "search": 'get("/api/pots/search")',
    "one": 'get("/api/pots/{id}")',
    "change": 'put("/api/pots/{id}")',
    "enable": 'post("/api/pots/{id}/enable")',
    "disable": 'post("/api/pots/{id}/disable")',
    "page": 'get("/pots")',
}
SERVER = "--- api/main.py\nfrom fastapi import FastAPI\napp = FastAPI()\n" + "".join(
    f"@app.{route}\ndef {name}(): ...\n" for name, route in ROUTES.items()
)
URL = "const url = (id) => id ? `/api/pots/${id}` : '/api/pots'\n"
SEND = "const send = (path, body) => fetch('/api' + path, { method: body ? 'POST' : 'GET', body })\n"


def reached(client, more_routes=""):
    with opened(f"--- web/a.tsx\n{client}\n{SERVER}{more_routes}") as fixture:
        return {target.name for target in fixture.workspace.handler(fixture.cursor).targets}


@pytest.mark.parametrize(
    "client",
    [
        URL + "export const f = (id) => fet$0ch(url(id))",
        URL + "export const f = (pot) => fet$0ch(url(pot.id))",
        "const url = (...all) => ['/api', ...all].filter(Boolean).join('/')\nexport const f = (id) => fet$0ch(url('pots', id))",
        "class R { url(id = null) { let s = '/api/pots'; if (id) s += '/' + id; return s } get(id) { fet$0ch(this.url(id)) } }",
    ],
)
def test_a_caller_that_passes_an_id_means_the_item(client):
    assert reached(client) == {"one"}


@pytest.mark.parametrize(
    "client",
    [
        URL + "export const f = (id?: string) => fet$0ch(url(id))",
        URL + "export const f = (id: string | null) => fet$0ch(url(id))",
        "export const f = (id) => fet$0ch(id ? `/api/pots/${id}` : '/api/pots')",
        URL + "const get = (id) => fet$0ch(url(id))\nexport const all = () => get()\nexport const first = () => get(1)",
    ],
)
def test_an_id_that_is_shown_to_be_optional_goes_both_ways(client):
    assert reached(client) == {"one", "every"}


@pytest.mark.parametrize(
    ("call", "handlers"),
    [("url(pot.id), pot", {"add", "amend"}), ("urlOf(pot), clean(pot)", {"add", "amend"}), ("url(id), pot", {"amend"})],
)
def test_a_record_that_is_posted_to_its_own_url_may_be_new(call, handlers):
    helpers = f"import axios from 'axios'\n{URL}const urlOf = (pot) => url(pot.id)\n"
    amend = '@app.post("/api/pots/{id}")\ndef amend(): ...\n'
    assert reached(f"{helpers}export const save = (id, pot) => axios.po$0st({call})", amend) == handlers


def test_saving_still_creates_or_changes():
    assert reached(URL + "export const f = (p) => fet$0ch(url(p.id), { method: p.id ? 'PUT' : 'POST' })") == {
        "add",
        "change",
    }


@pytest.mark.parametrize(
    ("call", "handlers"),
    [
        ("(pot) => send('/po$0ts', pot)", {"add"}),
        ("(pot) => send('/po$0ts', JSON.stringify(pot))", {"add"}),
        ("() => send('/po$0ts')", {"every"}),
        ("(pot?: Pot) => send('/po$0ts', pot)", {"add", "every"}),
    ],
)
def test_a_helper_that_posts_if_it_has_a_body(call, handlers):
    assert reached(f"{SEND}export const f = {call}") == handlers


@pytest.mark.parametrize(
    ("url", "handler"),
    [
        ("`/api/pots/search${toQuery(p)}`", "search"),
        ("`/api/pots/${p.id}${toQuery(p)}`", "one"),
        ("`/api/pots/${location.search}`", "every"),
        ("`/api/pots/${useLocation().search}`", "every"),
        ("'/api/pots/' + Object.entries(p).reduce((s, [k, v], i) => s + (i ? '&' : '?') + k + '=' + v, '')", "every"),
    ],
)
def test_a_query_is_no_id(url, handler):
    imports = "import { toQuery } from 'queries'\nimport { useLocation } from 'react-router-dom'\n"
    assert reached(f"{imports}export const f = (p) => fet$0ch({url})") == {handler}


def test_a_url_s_query_and_fragment_are_no_part_of_its_path():
    made = "const u = new URL('/api/pots/', 'https://a.example'); u.search = p;"
    assert reached(f"export function f(p) {{ {made} fet$0ch(u.pathname + u.search + u.hash) }}") == {"every"}


@pytest.mark.parametrize("test", ["path instanceof URL", "URL.canParse(path)"])
def test_a_path_is_no_whole_url(test):
    assert reached(f"const get = (path) => fetch({test} ? path : '/api' + path)\nget('/po$0ts')") == {"every"}


@pytest.mark.parametrize(
    "made",
    [
        "const [action] = useState<'enable' | 'disable'>('enable')",
        "const action: typeof ACTIONS[number] = pick()",
    ],
)
def test_a_type_lists_the_words_of_a_segment(made):
    before = "import { useState } from 'react'\nconst ACTIONS = ['enable', 'disable'] as const\n"
    client = f"{before}export function F({{ id }}) {{ {made}; fet$0ch(`/api/pots/${{id}}/${{action}}`, {{ method: 'POST' }}) }}"
    assert reached(client) == {"enable", "disable"}
