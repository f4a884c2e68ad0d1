"""Every service has a health check, so its path does not say which one is asked."""

from fixtures import opened

SHOP = """
--- shop/main.py
from fastapi import FastAPI
from shop.search import is_up
app = FastAPI()
@app.get("/health")
def health(): ...
--- shop/search.py
import requests
def is_up(base):
    return requests.get(base + "/health").ok
--- tests/test_search.py
import requests
from shop.search import is_up
"""


def targets(test):
    with opened(SHOP + f"def test_it():\n    {test}\n") as fixture:
        return [one.name for one in fixture.workspace.handler(fixture.cursor).targets]


def test_a_server_s_check_of_another_service_is_not_its_own_when_a_test_calls_it():
    assert targets('is_$0up("http://localhost:9200")') == []


def test_a_test_s_own_check_reaches_the_server():
    assert targets('requests.g$0et("http://localhost:8000/health")') == ["health"]
