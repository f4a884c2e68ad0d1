import pytest

from tests.fixtures import check_handler
from tests.libraries.client_fixtures import check_request

IMPORTS = """
--- client.ts
import ky from "ky"
import superagent from "superagent"
import prefix from "superagent-prefix"
import createClient, { wrapAsPathBasedClient } from "openapi-fetch"
import createHooks from "openapi-react-query"
import { ofetch } from "ofetch"
import { fetchEventSource } from "@microsoft/fetch-event-source"
const prefixed = ky.create({ prefixUrl: "/v1" }), typed = createClient({ baseUrl: "/v1/" })
"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("""ky("$0/books", { method: "put" })""", "PUT /books"),
        ("""prefixed.extend({ retry: 0 }).post("$0books").json()""", "POST /v1/books"),
        ("""prefixed.extend((old) => ({ prefixUrl: `${old.prefixUrl}/books` }))("$0new")""", "GET /v1/books/new"),
        ("""prefixed.create({}).get("$0/books")""", "GET /books"),
        ("""$.ajax({ url: "$0/books", type: "DELETE" })""", "DELETE /books"),
        ("""jQuery.post("$0/books", { method: "data" })""", "POST /books"),
        ("""$(function (jq) { jq.getJSON("$0/books") })""", "GET /books"),
        ("""$("li").get("$0/books")""", None),
        ("""$("#list").load("$0/books #first", () => {})""", "GET /books"),
        ("""$("#list").load("$0/books", { page: 2 })""", "POST /books"),
        ("""$("#list").attr("href", "$0/books")""", None),
        ("""$("#list").on("click", () => $.get("$0/books"))""", "GET /books"),
        ("""superagent.agent().use(prefix("/v1")).set("a", "b").get("$0/books")""", "GET /v1/books"),
        ("""const xhr = new XMLHttpRequest(); xhr.open("POST", "$0/books")""", "POST /books"),
        ("""window.open("$0/books", "_blank")""", None),
        ("""new EventSource("$0/events")""", "GET /events"),
        ("""fetchEventSource("$0/events", { method: "POST" })""", "POST /events"),
        ("""superagent.del("$0/books").end()""", "DELETE /books"),
        ("""superagent("PATCH", "$0/books")""", "PATCH /books"),
        ("""typed.GET("$0/books/{id}", { params: { path: { id: 1 } } })""", "GET /v1/books/{…}"),
        ("""wrapAsPathBasedClient(typed)["/books"].$0POST({})""", "POST /v1/books"),
        ("""createHooks(typed).useMutation("put", "$0/books")""", "PUT /v1/books"),
        ("""ofetch.create({ baseURL: "/v1", method: "POST" }).raw("$0books")""", "POST /v1/books"),
    ],
)
def test_what_is_sent(code, expected):
    check_request(f"{IMPORTS}function run() {{ {code} }}", expected)


def test_a_socket_reaches_the_socket_route_alone():
    check_handler("""
        --- web/live.ts
        const socket = new WebSocket(`ws://${location.host}$0/live`)
        --- api/main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/live")
        def page(): ...
        @app.websocket("/live")
        def live(socket): ...  # <- target
    """)


def test_a_client_known_by_its_type_gets_the_prefix_that_it_is_built_with():
    check_request(
        """
        --- books.ts
        import ky, { KyInstance } from "ky"
        class Books { constructor(private http: KyInstance) {} list() { return this.http.get("$0books") } }
        export const books = new Books(ky.create({ prefixUrl: "/v1" }))
        """,
        "GET /v1/books",
    )
