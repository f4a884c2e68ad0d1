from fixtures import check_handler, opened
from seamline.workspace import Position

PROJECT = """
--- app.py
from flask import Flask
app = Flask(__name__)
@app.get("/books")
def books(): ...  # <- target
--- tests/conftest.py
import pytest
from app import app as application
@pytest.fixture
def app():
    return application
@pytest.fixture(name="browser")
def make_browser(app):
    with app.test_client() as made:
        yield made
@pytest.fixture
def signed_in(browser):
    return browser
--- tests/books/test_books.py
import pytest
"""


def test_a_client_from_a_conftest_above():
    check_handler(PROJECT + "def test_list(signed_in):\n    signed_in.get('$0/books')\n")


def test_the_client_that_pytest_flask_supplies():
    check_handler(PROJECT + "def test_list(client):\n    client.get('$0/books')\n")


def test_a_fixture_extends_the_one_that_it_overrides():
    check_handler(f"""{PROJECT}
class TestBooks:
    @pytest.fixture
    def browser(self, browser):
        return browser
    def test_list(self, browser):
        browser.get("$0/books")
""")


def test_the_nearest_fixture_wins():
    check_handler(f"""{PROJECT.replace("<- target", "")}
@pytest.fixture
def browser():
    return {{}}
def test_list(browser):
    browser.get("$0/books")
""")


def test_a_helper_is_passed_no_fixtures():
    check_handler(PROJECT.replace("<- target", "") + "def helper(browser):\n    browser.get('$0/books')\n")


def test_a_handlers_callers_include_tests_that_name_only_a_fixture():
    with opened(PROJECT + "def test_list(signed_in):\n    signed_in.get('/books')\n") as fixture:
        callers = fixture.workspace.callers(Position((fixture.root / "app.py").as_posix(), 3, 5))
        assert [fixture.line_of(one.location) for one in callers] == [("tests/books/test_books.py", 3)]
