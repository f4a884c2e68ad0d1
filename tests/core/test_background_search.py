"""Which senders the search of a whole workspace finds, with no cursor to start from."""

import pytest

from fixtures import opened
from seamline.boundaries.http.clients import all_sites
from seamline.index.client_entry_points import client_files
from seamline.index.server_entry_points import server_words
from seamline.semantics.symbols import Declared
from seamline.semantics.users import users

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


def test_a_test_that_hands_its_client_to_a_helper():
    assert callers("""
--- api/tests/helpers.py
def read(sender, path):
    return sender.get(path)
--- api/tests/test_pots.py
from fastapi.testclient import TestClient
from helpers import read
from main import app
client = TestClient(app)
def test_pots():
    read(client, "/pots")
""") == [("api/tests/test_pots.py", 6)]


@pytest.mark.parametrize(
    ("module", "importing"),
    [
        ("shop/server.py", "from shop.server import app"),
        ("shop/server.py", "from .server import (  # (sic)\n    app,\n)"),
        ("shop/server.py", "from shop import (\n    other,  # (sic)\n    server,\n)"),
        ("shop/server.py", "from shop \\\n    import other, \\\n    server"),
        ("shop/server.py", "import os, shop.server as server"),
        ("shop/server.ts", "import { app } from './server.js'"),
        ("shop/server.ts", "const { app } = require( './server' )"),
        ("shop/server/index.ts", "import { app } from '../shop/server/index'"),
    ],
)
def test_the_one_importer_among_many_files_with_its_words(module, importing):
    suffix, is_python = module[-3:], module.endswith(".py")
    others = "".join(f"--- shop/other{number}{suffix}\nserver(app)\n" for number in range(12))
    user = f"--- shop/user{suffix}\n{importing}\nused = [app, server.app]\n"
    with opened(f"--- {module}\n{'' if is_python else 'export const '}app = 1\n{user}{others}") as fixture:
        found = users(fixture.workspace.analysis, Declared(f"{fixture.root}/{module}", "app"), False)
        assert f"{fixture.root}/shop/user{suffix}" in [one.file for one in found]


def test_a_module_that_only_speaks_of_requests_is_not_parsed():
    with opened("--- a.py\n# Counts requests.\nrequests = 0\n--- b.py\nfrom requests import get\n") as fixture:
        assert client_files(fixture.workspace.analysis) == (f"{fixture.root}/b.py",)


@pytest.mark.parametrize(
    ("imports", "making"),
    [
        ("from tests.shared import client", "c = client"),
        ("from fastapi.testclient import TestClient", "c = TestClient(0)"),
    ],
)
def test_a_test_whose_client_is_imported_or_has_any_name(imports, making):
    shared = "--- api/tests/shared.py\nfrom fastapi.testclient import TestClient\nclient = TestClient(None)\n"
    test = f'--- api/tests/test_pots.py\nimport os\n{imports}\nPOTS = "/pots"\ndef test_a():\n    {making}\n    c.get(POTS)\n'
    assert callers(shared + test) == [("api/tests/test_pots.py", 6)]


def test_a_servers_word_counts_only_where_its_library_is_named():
    options = "--- tools/run.py\nfrom argparse import Namespace\n"
    for files, counts in ((options, False), (options + "--- api/rest.py\nimport flask_restx\n", True)):
        with opened(SERVER + files) as fixture:
            assert ("Namespace" in server_words(fixture.workspace.analysis, "python")) == counts


def test_the_one_builder_among_many_that_knows_a_clients_address():
    vague = "".join(f"def make{n}(): return Shop(unknown())\n" for n in range(12))
    client = f"""--- gateway/shop.py
import requests
class Shop:
    def __init__(self, base): self.base = base
    def pots(self): return requests.get(self.base + "/pots")
{vague}def make(): return Shop("http://localhost:8000")
"""
    assert callers(client) == [("gateway/shop.py", 4)]


def test_a_function_that_is_handed_its_client_is_the_site():
    assert callers("""
--- web/pots.ts
import type { AxiosInstance } from "axios"
export const pots = (shop: AxiosInstance) => shop.get("/pots")
--- web/page.ts
import axios from "axios"
import { pots } from "./pots"
export const show = () => pots(axios.create({ baseURL: "/" }))
""") == [("web/pots.ts", 2)]


def test_a_base_class_whose_client_and_path_are_both_abstract():
    assert callers("""
--- web/base.ts
export interface Sender { get(url: string): unknown }
export abstract class Resource {
  constructor(private sender: Sender) {}
  abstract address(): string
  read() { return this.sender.get(this.address()) }
}
export class Pots extends Resource { address() { return "/pots" } }
export const pots = new Pots({ get: (url) => fetch(url) })
""") == [("web/base.ts", 5)]


BACK_END_WRAPPER = """
--- jobs/transport.py
import httpx
def load(url): return httpx.get(url)
--- jobs/stock.py
from transport import load
def count(): return load("http://localhost:8000/pots")
"""


def test_a_back_end_s_wrapper_is_followed_to_a_caller_that_writes_the_whole_url():
    assert callers(BACK_END_WRAPPER) == [("jobs/stock.py", 2)]


def test_the_wrapper_stays_listed_for_its_other_callers():
    def listed(files):
        with opened(SERVER + files) as fixture:
            return sorted(site.at.unit for site in all_sites(fixture.workspace.analysis))

    assert listed(BACK_END_WRAPPER) == ["count"]
    assert listed(BACK_END_WRAPPER + "def scrape(page): return load(page.address)\n") == ["count", "load"]


@pytest.mark.parametrize("receiver", ["self", "chain"])
def test_a_builder_s_callers_add_its_path_whatever_its_receiver_is_called(receiver):
    files = f"""--- jobs/builder.py
import httpx
class Request:
    def __init__({receiver}): {receiver}.url = "http://localhost:8000/"
    def below({receiver}, part):
        {receiver}.url += part
        return {receiver}
    def get({receiver}): return httpx.get({receiver}.url)
--- jobs/stock.py
from builder import Request
def count(): return Request().below("pots").get()
"""
    assert callers(files) == [("jobs/stock.py", 2)]
