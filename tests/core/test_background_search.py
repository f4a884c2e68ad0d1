"""Which senders the search of a whole workspace finds, with no cursor to start from."""

import pytest

from fixtures import opened
from seamline.linking.client_roots import client_files, client_roots

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/pots")
def $0pots(): ...
"""
WRAPPER = """
--- web/http.ts
import axios from "axios"
export const shop = axios.create(), PATHS = { pots: "/pots" }
"""


def callers(files):
    with opened(SERVER + files) as fixture:
        return [fixture.line_of(one.location) for one in fixture.workspace.callers(fixture.cursor)]


@pytest.mark.parametrize(
    "body",
    [
        "shop.get(PATHS.pots)",
        "const { get } = shop; get(PATHS.pots)",
        "const clients = shop; clients.get(PATHS.pots)",
        "return <a href='/home' onClick={() => shop(`/pots`)} />",
        "router.push(await shop('/pots'))",
        "if ((await shop('/pots')) === '/x') return",
    ],
)
def test_a_request_among_links_and_lookups(body):
    page = f'--- web/page.tsx\nimport {{ shop, PATHS }} from "./http"\nexport async function Page() {{ {body} }}\n'
    assert callers(WRAPPER + page) == [("web/page.tsx", 2)]


@pytest.mark.parametrize(
    "body",
    [
        "return <a href={open ? `/pots/${id}` : '/pots'} data-testid='pots/link' />",
        "router.push('/pots')",
        "return path.startsWith('/pots') || path === '/lids'",
        "const seen = new Set(); seen.delete(id); return searchParams.get('id')",
        "return <svg xmlns='http://www.w3.org/2000/svg' />",
    ],
)
def test_links_and_lookups_alone_are_not_run(body):
    with opened(f"--- page.tsx\nexport function Page() {{ {body} }}\n") as fixture:
        assert client_roots(fixture.workspace.analysis, f"{fixture.root}/page.tsx") == ()


def test_a_script_whose_only_paths_are_imports_is_not_parsed():
    with opened('--- a.ts\nimport { b } from "./lib/b"\nb()\n--- c.ts\nsend(`${base}/c`)\n') as fixture:
        assert client_files(fixture.workspace.analysis) == (f"{fixture.root}/c.ts",)


def test_a_test_whose_url_is_a_constant_of_its_file_or_class():
    assert callers("""
--- api/tests/test_pots.py
from fastapi.testclient import TestClient
from main import app
client, URL = TestClient(app), "/pots"
def test_pots():
    client.get(URL)
class TestPots:
    route = "/pots"
    def test_again(self):
        client.get(self.route)
""") == [("api/tests/test_pots.py", 5), ("api/tests/test_pots.py", 9)]
