"""Refine and react-admin. What the real libraries send is in the differential suites."""

import pytest

from seamline.answers.gaps.report import doctor
from seamline.answers.gaps.requests import requests_answer
from tests.fixtures import opened

SERVER = """
    --- server/main.py
    from fastapi import FastAPI
    app = FastAPI()
    @app.get("/api/books")
    def books(): ...
    @app.post("/api/books")
    def add(): ...
    @app.get("/api/books/{id}")
    def book(id: int): ...
    @app.api_route("/api/books/{id}", methods=["PUT", "PATCH"])
    def change(id: int): ...
    @app.get("/api/authors")
    def authors(): ...
    @app.websocket("/live/books")
    def watch(): ...
    --- web/package.json
    {"dependencies": {"react-router": "^7"}}
"""


def answer_in(text):
    with opened(SERVER + text) as fixture:
        return fixture.workspace.handler(fixture.cursor)


def reached(text):
    return {target.name for target in answer_in(text).targets}


def refine(body, routes='<Route path="/books" element={<Page />} />', provider='rest("/api")'):
    return f"""
    --- web/app.tsx
    import {{ Refine }} from "@refinedev/core"
    import rest from "@refinedev/simple-rest"
    import hosted from "hosted-provider"
    import loadable from "@loadable/component"
    import {{ Route }} from "react-router"
    import Page from "./pages/page"
    const Lazy = loadable((props) => import(`./pages/${{props.name}}.tsx`))
    const live = {{ subscribe: ({{ params }}) => new WebSocket(`/live/${{params.resource}}`) }}
    const resources = [
      {{ name: "books", list: "/books", create: "/books/new", edit: "/books/:id/edit", clone: "/books/:id/copy" }},
      {{ name: "authors", list: "/authors" }},
    ]
    export const App = () => (
      <Refine dataProvider={{{provider}}} liveProvider={{live}} resources={{resources}}>{routes}</Refine>
    )
    --- web/pages/page.tsx
    import {{ useForm, useList, useTable }} from "@refinedev/core"
    export default function Page() {{ {body} }}
    """


def at(*paths):
    return "".join(f'<Route path="{path}" element={{<Page />}} />' for path in paths)


def test_the_cursor_on_a_resource():
    assert reached(refine('useList({ resource: "$0authors" })')) == {"authors"}


def test_a_hook_takes_the_resource_of_its_page():
    assert reached(refine("$0useTable()")) == {"books"}
    assert reached(refine("$0useTable()", at("/authors"))) == {"authors"}


def test_a_page_that_is_loaded_by_its_props():
    assert reached(refine("$0useTable()", '<Route path="/authors" element={<Lazy name="page" />} />')) == {"authors"}


def test_a_child_takes_the_resource_of_the_page_above():
    assert reached(refine("return <Rows /> }\n    function Rows() { $0useTable()")) == {"books"}


@pytest.mark.parametrize("routes", ["", at("/books", "/authors"), at("/about")])
@pytest.mark.parametrize("hook", ["useTable", "useForm"])
def test_no_resource_is_guessed(hook, routes):
    answer = answer_in(refine(f"$0{hook}()", routes))
    assert (answer.targets, answer.status) == ((), "unsupported")


@pytest.mark.parametrize(
    ("path", "expected"),
    [("/books/new", {"add"}), ("/books/:key/edit", {"book", "change"}), ("/books/:id/copy", {"book", "add"})],
)
def test_a_form_takes_the_action_of_its_page(path, expected):
    assert reached(refine("$0useForm()", at(path))) == expected


def test_a_form_of_another_resource_creates():
    assert reached(refine('$0useForm({ resource: "books" })', at("/authors"))) == {"add"}


def test_only_a_live_hook_subscribes():
    assert reached(refine('$0useTable({ liveMode: "auto" })')) == {"books", "watch"}
    assert reached(refine('$0useTable({ liveMode: "off" })')) == {"books"}


def test_a_wrapper_is_settled_by_its_caller():
    body = '$0useRows({ resource: "authors" }) }\n    function useRows(given) { return useList(given)'
    assert reached(refine(body)) == {"authors"}


def test_a_provider_with_no_model_is_named():
    with opened(SERVER + refine("$0useTable()", provider="hosted()")) as fixture:
        assert fixture.workspace.handler(fixture.cursor).status == "unsupported"
        assert any("`hosted-provider` has no model" in gap.message for gap in doctor(fixture.workspace.analysis).gaps)


def test_the_methods_of_a_provider_are_no_requests_of_their_own():
    own = "    --- web/own.ts\n    export default (base) => ({ getList: (it) => fetch(`${base}/${it.resource}`) })\n"
    client = refine("useTable()").replace("@refinedev/simple-rest", "./own")
    with opened(SERVER + client + "\n" + own) as fixture:
        rows = requests_answer(fixture.workspace.analysis).requests
        assert [row.url for row in rows if row.method == "GET"] == ["/api/books"]


def test_a_namesake_sends_nothing():
    assert answer_in(
        refine("$0useTable()").replace('useTable } from "@refinedev/core', 'useTable } from "grid')
    ).status == ("not-a-request")


def admin(view, resources='<Resource name="books" edit={View} />'):
    return f"""
    --- web/app.tsx
    import {{ Admin, Resource }} from "react-admin"
    import rest from "ra-data-simple-rest"
    import {{ View }} from "./view"
    export const App = () => <Admin dataProvider={{rest("/api")}}>{resources}</Admin>
    --- web/view.tsx
    import {{ Edit as RaEdit, List, ReferenceInput, ResourceContextProvider }} from "react-admin"
    export const View = () => {view}
    """


def test_a_page_takes_the_resource_that_shows_it():
    assert reached(admin("<$0RaEdit />")) == {"book", "change"}


def test_a_resource_that_is_named_wins():
    assert reached(admin('<$0List resource="authors" />')) == {"authors"}
    assert reached(admin('<ReferenceInput reference="$0authors" />')) == {"authors"}


@pytest.mark.parametrize(
    "text",
    [
        admin("<$0List />", '<Resource name="books" list={View} /><Resource name="authors" list={View} />'),
        admin('<ResourceContextProvider value="authors"><$0List /></ResourceContextProvider>'),
    ],
)
def test_no_resource_is_guessed_for_a_page(text):
    answer = answer_in(text)
    assert (answer.targets, answer.status) == ((), "unsupported")


def test_a_page_with_no_path_in_it_is_found_from_its_handler():
    with opened(SERVER.replace("def books", "def $0books") + admin("<List />")) as fixture:
        callers = fixture.workspace.callers(fixture.cursor)
        assert [fixture.line_of(caller.location) for caller in callers] == [("web/view.tsx", 2)]
