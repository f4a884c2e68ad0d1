import pytest

from fixtures import opened
from seamline.answers.findings import findings

API = """
--- api/main.py
from fastapi import APIRouter, FastAPI
app = FastAPI()
@app.get("/api/books")
def books(): ...
@app.get("/api/books/{id}/cover")
def cover(id): ...
@app.post("/api/admin/jobs/start")
def start(): ...
"""


def found(client, api=""):
    with opened(f"{API}{api}\n--- web/app.ts\n{client}\n") as fixture:
        return findings(fixture.workspace.analysis).findings


@pytest.mark.parametrize(
    ("client", "code", "fix"),
    [
        ('fetch("/api/boks")', "no-route", "books"),
        ("export const get = (id) => fetch(`/api/books/${id}/covers`)", "no-route", "cover"),
        ('export const send = (method) => fetch("/api/boks", { method })', "no-route", "books"),
        ("export const get = (path) => fetch(`/api/books/${path}/covers`)", "no-route", "cover"),
        ("export const get = (query) => fetch(`/api/boks${query}`)", "no-route", None),
        ('fetch("/api/publishers/all")', "no-route", None),
        ('export const put = (base) => fetch((base ?? "") + "/api/books", { method: "PUT" })', "wrong-method", None),
        ('fetch("/api/admin/jobs/purge", { method: "POST" })', "no-route", None),
        ('fetch("/api/books", { method: "PUT" })', "wrong-method", None),
        ('fetch("http://localhost:8000/api/books"); fetch("http://localhost:8000/api/boks")', "no-route", "books"),
        ('fetch("/api/boks") // seamline-ignore wrong-method', "no-route", "books"),
        ('start() // seamline-ignore\nfetch("/api/boks")', "no-route", "books"),
    ],
)
def test_a_broken_call_is_found(client, code, fix):
    (finding,) = found(client)
    assert (finding.code, finding.fix and finding.fix.text) == (code, fix)


@pytest.mark.parametrize(
    "client",
    [
        'fetch("https://other.example/api/boks")',
        'fetch("http://localhost:11434/api/tags")',
        "export const get = (base) => fetch(`${base}/api/boks`)",
        "export const get = (kind) => fetch(`/api/${kind}`)",
        'export const run = (path) => fetch(`/api/admin/${path}`, { method: "POST" })',
        "export const get = (ending) => fetch(`/api/books${ending}`)",
        'export const send = (method) => fetch("/api/books", { method })',
        'export const get = (old) => fetch(old ? "/api/boks" : "/api/books")',
        'fetch("/api/logo.svg")',
        'fetch("/health")',
        'fetch("/gateway/api/books")',
        '\n--- web/app.test.ts\nfetch("/api/boks")',
        'fetch("/api/boks") // seamline-ignore',
        '// seamline-ignore: no-route\nfetch(\n  "/api/boks",\n)',
        'fetch("/api/boks")\n--- seamline.toml\nignoreFindings = ["no-route"]',
        'fetch("/api/boks")\n--- seamline.toml\nignoreFindings = ["/api/b*"]',
    ],
)
def test_what_is_doubtful_or_silenced_raises_no_alarm(client):
    assert found(client) == ()


def test_routes_that_could_not_be_read_excuse_only_their_own_prefix():
    api = 'from plugins_elsewhere import router\napp.include_router(router, prefix="/api/plugins")'
    (finding,) = found('fetch("/api/plugins/list")\nfetch("/api/boks")', api)
    assert "/api/boks" in finding.message


@pytest.mark.parametrize(
    ("first", "later", "is_shadowed"),
    [
        ('get("/u/{id}")', 'get("/u/me")', True),
        ('get("/u/{id}")', 'get("/u/{name}")', True),
        ('get("/u/me")', 'get("/u/{id}")', False),
        ('get("/u/{id:int}")', 'get("/u/me")', False),
        ('get("/u/{id:int}")', 'get("/u/{name}")', False),
        ('get("/u/{id}")', 'post("/u/me")', False),
        ('get("/u/{id}")', 'get("/u/me/")', False),
        ('get("/u/{id}")', 'get("/u/me")  # seamline-ignore', False),
    ],
)
def test_a_route_is_shadowed_only_if_an_earlier_one_takes_everything(first, later, is_shadowed):
    shadowed = found("", f"@app.{first}\ndef first(): ...\n@app.{later}\ndef later(): ...")
    assert [(one.code, one.location.line) for one in shadowed] == [("shadowed-route", 10)] * is_shadowed


@pytest.mark.parametrize(("scheme", "codes"), [("local", []), ("refresh", ["wrong-method"])])
def test_a_configured_endpoint_is_broken_only_if_its_scheme_calls_it(scheme, codes):
    strategy = f'{{ scheme: "{scheme}", endpoints: {{ refresh: {{ url: "/api/books", method: "post" }} }} }}'
    config = f"export default {{ axios: {{ baseURL: '/' }}, auth: {{ strategies: {{ own: {strategy} }} }} }}"
    assert [one.code for one in found(f"\n--- web/nuxt.config.js\n{config}")] == codes
