"""A path that is handed to what has no model is never called no request."""

import pytest

from seamline.answers.gaps.report import doctor
from tests.fixtures import opened

FILES = """
    --- server/main.py
    from fastapi import FastAPI
    app = FastAPI()
    @app.get("/books/recent")
    def recent(): ...
    @app.post("/books/search")
    def search(): ...
    --- web/page.tsx
    import { useLoad, useFetch, connect, Feed } from "courier"
    import { useNavigate } from "react-router"
    import { join } from "node:path"
    import { explorer } from "explorer-middleware"
    import { stub } from "server-mocks"
"""


def asked(body, above=""):
    with opened(f"{FILES}    {above}\n    export function Page() {{ {body} }}\n") as fixture:
        gaps = [gap for gap in doctor(fixture.workspace.analysis).gaps if gap.code == "unmodelled-library"]
        return fixture.workspace.handler(fixture.cursor), gaps


@pytest.mark.parametrize(
    ("body", "library"),
    [
        ("useLoad('$0/books/recent')", "courier.useLoad"),
        ("useLoad({ source: { url: '$0/books/recent' } })", "courier.useLoad"),
        ("useLoad({ $0url: '/books/recent' })", "courier.useLoad"),
        ("useLoad((page) => ({ url: `$0/books/recent?page=${page}` }))", "courier.useLoad"),
        ("useLoad(() => { if (ready) return '$0/books/recent' })", "courier.useLoad"),
        ("const url = '$0/books/recent'; useLoad(url)", "courier.useLoad"),
        ("const url = '/books/recent'; useLoad($0url)", "courier.useLoad"),
        ("connect().read('$0/books/recent')", "courier.connect"),
        ("return <Feed from='$0/books/recent' />", "courier.Feed"),
    ],
)
def test_the_answer_and_the_doctor_name_the_function(body, library):
    answer, [gap] = asked(body)
    assert (answer.status, answer.targets) == ("unsupported", ())
    assert [one.name for one in answer.candidates] == ["recent"]
    assert f"`{library}`" in answer.reason
    assert gap.message.startswith(f"`{library}` has no model, and is handed 1 path")


def test_a_constant_of_the_file():
    answer, _ = asked("useLoad(RECENT)", "const RECENT = '$0/books/recent'")
    assert "`courier.useLoad`" in answer.reason


def test_a_path_that_no_route_has_is_no_gap():
    answer, gaps = asked("useLoad('$0/elsewhere')")
    assert (answer.status, answer.candidates, gaps) == ("unsupported", (), [])


def test_a_key_of_a_modelled_cache_is_no_gap():
    answer, gaps = asked("unstable_serialize('$0/books/recent')", "import { unstable_serialize } from 'swr'")
    assert (answer.status, gaps) == ("unsupported", [])


def test_the_tables_say_so_too():
    with opened(FILES + "    export const Page = () => useLoad('$0/books/recent')\n") as fixture:
        assert any("`courier.useLoad`" in line for line in fixture.workspace.tables(fixture.cursor).caveats)


def test_options_that_were_not_followed_to_a_client():
    answer, _ = asked("return [{ load: () => ({ url: '$0/books/search', method: 'POST' }) }]")
    assert (answer.status, answer.method, [one.name for one in answer.candidates]) == (
        "unsupported",
        "POST",
        ["search"],
    )


@pytest.mark.parametrize(
    "body",
    [
        "useNavigate()('$0/books/recent')",
        "join(root, '$0/books/recent')",
        "stub('$0/books/recent')",
        "explorer({ endpoint: '$0/books/recent' })",
        "console.log('$0/books/recent')",
        "useLoad('$0text/plain')",
        "useLoad(() => { const unused = '$0/books/recent' })",
        "return <Feed href='$0/books/recent' />",
        "return '$0/books/recent'",
    ],
)
def test_what_is_known_to_send_nothing(body):
    answer, gaps = asked(body)
    assert (answer.status, gaps) == ("not-a-request", [])


@pytest.mark.parametrize(
    ("body", "handler"),
    [
        ("useLoad({ url: '$0/books/search', method: 'post' })", "search"),
        ("useLoad('$0/books/search', { method: 'POST' })", "search"),
        ("useFetch('$0/books/recent')", "recent"),
    ],
)
def test_a_call_that_tells_of_a_request_has_the_weakest_link(body, handler):
    answer, _ = asked(body)
    assert [(one.name, one.evidence_class) for one in answer.targets] == [(handler, "unknown-client")]


@pytest.mark.parametrize(
    "body",
    [
        "useLoad({ url: '$0/books/search', method: 'POST', response: [] })",
        "stub({ url: '$0/books/search', method: 'POST' })",
        "useLoad({ url: '$0/books/search', method: 'PUT' })",
    ],
)
def test_a_mock_or_another_method_has_no_link(body):
    assert asked(body)[0].targets == ()


def test_the_project_s_own_decorator_may_send_it():
    answer, _ = asked("", "const GET = (path) => () => {}; class Api { @GET('$0/books/recent') recent() {} }")
    assert (answer.status, [one.name for one in answer.candidates]) == ("unsupported", ["recent"])
    assert "the decorator `GET`" in answer.reason


@pytest.mark.parametrize(
    ("file", "code", "callee"),
    [
        ("web/shelf.ts", "export class Shelf { load() { this.ajax.send('$0/books/recent') } }", "this.ajax.send"),
        ("load/users.py", "import swarm\n    def visit(): swarm.hit('$0/books/recent')", "swarm.hit"),
        (
            "load/users.py",
            "import swarm\n    class Reader(swarm.User):\n      def go(self): self.client.get('$0/books/recent')",
            "self.client.get",
        ),
        (
            "web/shelf.ts",
            "import { Base } from 'courier'; class Shelf extends Base { all() { this.get('$0/books/recent') } }",
            "this.get",
        ),
        (
            "load/Visit.java",
            'import io.swarm.Swarm; class Visit { void run() { Swarm.hit("$0/books/recent"); } }',
            "Swarm.hit",
        ),
    ],
)
def test_a_call_that_was_not_followed_may_send_it_in_any_language(file, code, callee):
    with opened(f"{FILES}    --- {file}\n    {code}\n") as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
    assert (answer.status, answer.targets) == ("unsupported", ())
    assert [one.name for one in answer.candidates] == ["recent"]
    assert f"`{callee}`, which could not be followed" in answer.reason


@pytest.mark.parametrize(
    "code",
    [
        "import os\n    os.path.exists('$0/books/recent')",
        "from fastapi.responses import RedirectResponse\n    RedirectResponse('$0/books/recent')",
        "def allows(path): return path.startswith('$0/books/recent')",
        "import swarm\n    swarm.hit('$0/elsewhere')",
        "def add(router):\n        @router.get('$0/books/recent')\n        def again(): ...",
    ],
)
def test_what_sends_nothing_on_a_back_end(code):
    with opened(f"{FILES}    --- server/other.py\n    {code}\n") as fixture:
        assert fixture.workspace.handler(fixture.cursor).status == "not-a-request"


@pytest.mark.parametrize(
    ("attribute", "candidates"),
    [
        ('data-shelf-url-value="$0/books/recent?page={{ page }}"', ["recent"]),
        ('data-shelf-url-value="$0/elsewhere"', []),
        ('title="$0/books/recent"', []),
    ],
)
def test_a_data_attribute_is_there_for_a_script(attribute, candidates):
    with opened(f"{FILES}    --- server/templates/shelf.html\n    <div {attribute}></div>\n") as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
    assert [one.name for one in answer.candidates] == candidates
    assert answer.status == ("unsupported" if candidates else "not-a-request")


@pytest.mark.parametrize("method", ["remove", "find", "insert"])
def test_a_package_s_method_may_send_it_though_a_list_has_its_name(method):
    answer, _ = asked(f"client.{method}('$0/books/recent')", above='import { client } from "courier"')
    assert answer.status == "unsupported"
    assert f"courier.client.{method}" in answer.reason
