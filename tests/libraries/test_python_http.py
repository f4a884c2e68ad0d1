import textwrap

import pytest

from fixtures import check_handler

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/v1/books/{id}")
def read(id): ...
@app.post("/v1/books/{id}")
def change(id): ...  # <- target
"""


@pytest.mark.parametrize(
    "code",
    [
        "requests.post(f'http://localhost:8000$0/v1/books/{key}')",
        "requests.Session().request('post', url='http://api$0/v1/books/1')",
        "session = requests.Session()\nsession.send(requests.Request('POST', 'http://api$0/v1/books/1').prepare())",
        "httpx.stream('POST', 'http://api$0/v1/books/1')",
        "async with httpx.AsyncClient(base_url='http://api/v1') as client:\n    await client.post('$0/books/1')",
        "client = httpx.Client(base_url='http://api/v1/')\nclient.send(client.build_request('POST', '$0books/1'))",
        "httpx.Client(transport=httpx.ASGITransport(key), base_url='https://example.com').post('$0/v1/books/1')",
        "TestClient(key).post('$0/v1/books/1')",
        "TestClient(key, base_url='https://example.com/v1').post('$0books/1')",
        "Flask('x').test_client().open('$0/v1/books/1', method='POST')",
    ],
)
def test_clients(code):
    imports = "import httpx, requests\nfrom fastapi.testclient import TestClient\nfrom flask import Flask\n"
    check_handler(f"{SERVER}--- job.py\n{imports}async def work(key):\n{textwrap.indent(code, '    ')}\n")


@pytest.mark.parametrize(
    "code",
    [
        "requests.post('https://example.com$0/v1/books/1')",
        "httpx.Client(base_url='https://example.com').post('$0/v1/books/1')",
        "requests.post(key + '$0/v1/books/1')",
        "requests.Request('POST', 'http://api$0/v1/books/1')",
        "key.post('$0/v1/books/1')",
    ],
)
def test_look_alikes(code):
    check_handler(f"{SERVER.replace('<- target', '')}--- job.py\nimport httpx, requests\ndef work(key):\n    {code}\n")


def test_a_session_subclass_that_adds_the_base():
    check_handler(f"""{SERVER}--- job.py
import requests
class Api(requests.Session):
    def request(self, method, url, **options):
        return super().request(method, "http://api/v1" + url, **options)
def work():
    Api().post("$0/books/1")
""")


def test_a_test_case_keeps_its_client():
    check_handler(f"""{SERVER}--- tests/test_books.py
import unittest
from fastapi.testclient import TestClient
class Books(unittest.TestCase):
    def setUp(self):
        self.client = TestClient(None)
    def test_change(self):
        self.client.post("$0/v1/books/1")
""")


def test_a_proxy_hands_on_the_client_that_is_installed_later():
    check_handler(f"""{SERVER}--- tests/http.py
import httpx
_current: httpx.Client | None = None
def install(client: httpx.Client) -> None:
    global _current
    _current = client
class Proxy:
    def __getattr__(self, name):
        return getattr(_current, name)
client = Proxy()
--- tests/test_books.py
from tests.http import client
def test_change():
    client.post("http://localhost:8000$0/v1/books/1")
""")
