"""Language features through which a URL travels. Each case must reach `one_book` and nothing else."""

import pytest

from fixtures import check_handler

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/api/books")
def books(): ...
@app.get("/api/books/new")
def new_book(): ...
@app.get("/api/books/{id}")
def one_book(id: int): ...  # <- target
@app.delete("/api/books/{id}")
def drop_book(id: int): ...
"""
NOTHING = SERVER.replace("  # <- target", "")

REACHING = {
    "template": "export const f = (id) => fetch(`/api/bo$0oks/${id}`)",
    "called name": "export const f = (id) => fe$0tch('/api/books/' + id)",
    "identifier in the URL": "export const f = (id) => fetch(`/api/books/${i$0d}`)",
    "query dropped": "export const f = (id, q) => fetch(`/api/bo$0oks/${id}?${new URLSearchParams(q)}`)",
    "constant": "const BASE = '/a$0pi'\nexport const f = (id) => fetch(`${BASE}/books/${id}`)",
    "wrapper": "const get = (p) => fetch('/api' + p)\nexport const f = (id) => get(`/bo$0oks/${id}`)",
    "inside a wrapper": "const get = (url) => fetch(u$0rl)\nexport const f = (id) => get(`/api/books/${id}`)",
    "client function": "const one = (id) => fetch(`/api/books/${id}`)\nexport const f = (id) => o$0ne(id)",
    "handed over": "const one = (e) => fetch(`/api/books/${e}`)\nexport const B = () => <b onClick={o$0ne} />",
    "array join": "export const f = (id) => fetch(['/api', 'bo$0oks', id].join('/'))",
    "filtered join": "export const f = (id) => fetch(['/api', null, 'bo$0oks', `${id}0`].filter(Boolean).join('/'))",
    "placeholder": "export const f = (id) => fetch('/api/bo$0oks/:id'.replace(':id', id))",
    "regex": "export const f = (p) => fetch('/api/bo$0oks/{id}'.replace(/{(\\w+)}/g, (_, k) => p[k]))",
    "trimmed base": "const B = '/api/'.replace(/\\/$/, '')\nexport const f = (id) => fetch(`${B}/bo$0oks/${id}`)",
    "URL object": "export function f(id) {\n const u = new URL(`/api/bo$0oks/${id}`, location.origin)\n"
    " u.searchParams.set('a', 'b')\n return fetch(u) }",
    "Request object": "export const f = (id) => fetch(new Request(`/api/bo$0oks/${id}`))",
    "enum": "enum Kind { Books = 'books', Discs = 'discs' }\nexport const f = (k: Kind, id) => fetch(`/a$0pi/${k}/${id}`)",
    "default": "export const f = (id, kind = 'books') => fetch(`/a$0pi/${kind}/${id}`)",
    "destructuring": "const { paths: { b } } = { paths: { b: '/api/books' } }\nexport const f = (id) => fe$0tch(`${b}/${id}`)",
    "switch": "function p(k) { switch (k) { case 1: return '/api/x'; case 2: return '/api/books/7'; default: return '' } }\n"
    "export const f = () => fe$0tch(p(2))",
    "environment default": "const B = process.env.API ?? '/api'\nexport const f = (id) => fetch(`${B}/bo$0oks/${id}`)",
    "own host": "export const f = (id) => fetch(`http://localhost:${process.env.PORT}/api/bo$0oks/${id}`)",
    "getter": "class A { get base() { return '/api' }\n f(id) { return fetch(`${this.base}/bo$0oks/${id}`) } }",
    "subclass field": "abstract class A { abstract kind: string\n f(id) { return fetch(`/a$0pi/${this.kind}/${id}`) } }\n"
    "export class B extends A { kind = 'books' }",
    "constructor argument": "class A { constructor(private base: string) {}\n f(id) { return fetch(`${this.base}/$0${id}`) } }\n"
    "export const a = new A('/api/books')",
    "field set elsewhere": "export class A { base = ''\n init() { this.base = '/api' }\n"
    " f(id) { return fetch(`${this.base}/bo$0oks/${id}`) } }",
    "assigned by another root": "export const C = { BASE: '' }\nC2()\nfunction C2() { C.BASE = '/api' }\n"
    "export const f = (id) => fetch(`${C.BASE}/bo$0oks/${id}`)",
    "callback": "export const f = (id) => setTimeout(() => later().then(() => fetch(`/api/bo$0oks/${id}`)))",
    "syntax error nearby": "export function broken( {\nexport const f = (id) => fetch(`/api/bo$0oks/${id}`)",
}

NOT_REACHING = {
    "map": "new Map().get('/api/bo$0oks/1')",
    "navigation": "export const f = (router) => router.push('/api/bo$0oks/1')",
    "shadowed fetch": "export function f(fetch) { fetch('/api/bo$0oks/1') }",
    "body": "export const f = () => fetch('/api/books/1', { body: '/api/bo$0oks/2' })",
    "then body": "export const f = () => fetch('/api/books/1').then(() => alert('do$0ne'))",
    "foreign host": "fetch('https://books.example.org/api/bo$0oks/1')",
    "foreign tenant": "export const f = (t) => fetch(`https://${t}.example.org/api/bo$0oks/1`)",
    "wrong method": "fetch('/api/bo$0oks/1', { method: 'PUT' })",
    "unknown method": "export const f = (method) => fetch('/api/bo$0oks/1', { method })",
    "unknown segment": "export const f = (kind) => fetch(`/a$0pi/${kind}/new`)",
}


@pytest.mark.parametrize("code", REACHING.values(), ids=REACHING)
def test_reaches_the_handler(code):
    check_handler(f"--- web/a.tsx\n{code}\n{SERVER}")


@pytest.mark.parametrize("code", NOT_REACHING.values(), ids=NOT_REACHING)
def test_gives_no_edge_and_says_why(code):
    assert check_handler(f"--- web/a.tsx\n{code}\n{NOTHING}").reason


def test_branches_on_one_test_stay_in_step():
    check_handler("""
        --- web/a.ts
        export const save = (id) => fe$0tch(id ? `/notes/${id}` : "/notes", { method: id ? "PUT" : "POST" })
        --- main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.post("/notes")
        def create(): ...  # <- target
        @app.put("/notes")
        def replace_all(): ...
        @app.put("/notes/{id}")
        def update(id): ...  # <- target
    """)


@pytest.mark.parametrize(
    ("client", "evidence"),
    [
        ("fetch('/api/bo$0oks/7')", "parameters"),
        ("fetch('/api/bo$0oks/7/')", "rewritten"),
        ("fetch(`${window.config.origin}/api/bo$0oks/7`)", "assumed"),
        ("fetch(`${window.config.base}/bo$0oks/7`)", "inferred-base"),
    ],
)
def test_less_certain_matches_say_so(client, evidence):
    (target,) = check_handler(f"--- web/a.ts\n{client}\n{SERVER}").targets
    assert target.evidence_class == evidence
    assert target.evidence


def test_two_equal_applications_are_a_tie():
    service = 'from fastapi import FastAPI\napp = FastAPI()\n@app.get("/ping")\ndef ping(): ...\n'
    answer = check_handler(
        f"--- web/a.ts\nfetch('/pi$0ng')\n--- a/main.py\n{service}--- b/main.py\n{service}", "ambiguous"
    )
    assert len(answer.candidates) == 2


def test_a_mock_application_loses_to_the_real_one():
    check_handler(f"--- web/a.ts\nfetch('/api/bo$0oks/7')\n{SERVER}{NOTHING.replace('api/main', 'tests/mock')}")


def test_a_missing_gateway_is_named_and_the_setting_resolves_it():
    client = "--- web/a.ts\nfetch('/gate/api/bo$0oks/7')\n"
    assert "`rewrites`" in check_handler(client + NOTHING, "no-match").reason
    check_handler(client + SERVER + '--- seamline.toml\nrewrites = [{ from = "/gate", to = "" }]\n')


def test_our_own_host_is_a_setting():
    client = "--- web/a.ts\nfetch('https://shop.example.org/api/bo$0oks/7')\n"
    assert "`hosts`" in check_handler(client + NOTHING, "no-match").reason
    check_handler(client + SERVER + '--- pyproject.toml\n[tool.seamline]\nhosts = ["shop.example.org"]\n')


def test_a_dot_env_value_is_shown_without_credentials_or_query():
    answer = check_handler(f"""--- web/.env
BASE=http://admin:hun?ter2@localhost:8000/api
KEY=sesame
--- web/a.ts
fetch(`${{process.env.BASE}}/bo$0oks/7?key=${{process.env.KEY}}`)
{SERVER}""")
    assert not any(secret in repr(answer) for secret in ("admin", "ter2", "sesame"))
    assert "//localhost:8000/api" in repr(answer.targets[0].evidence)


def test_a_closure_that_is_returned_from_a_branch_keeps_its_variables():
    check_handler(
        f"""--- web/a.ts
const getter = (base) => (path) => fetch(base + path)
function client(ready) {{ if (ready) {{ return getter("/api") }} throw new Error("early") }}
export const f = (ready, id) => client(ready)(`/bo$0oks/${{id}}`)
{SERVER}""",
        "exact",
    )


def test_a_field_keeps_what_a_method_sets_though_others_reset_it():
    check_handler(f"""--- web/a.ts
class Shelf {{
  base = ""
  clear() {{ this.base = "" }}
  open() {{ this.base = "/api/books" }}
  read(id) {{ return fe$0tch(`${{this.base}}/${{id}}`) }}
}}
{SERVER}""")


def test_a_java_method_sets_a_field_with_no_this():
    check_handler(f"""--- job/Shelf.java
import org.springframework.web.client.RestTemplate;
class Shelf {{
  String base;
  void open() {{ base = "http://localhost:8000/api/books/"; }}
  void read(int id) {{ new RestTemplate().getFor$0Object(base + id, String.class); }}
}}
{SERVER}""")
