import pytest

from fixtures import check_handler
from tests.libraries.client_fixtures import check_request

IMPORTS = """
--- client.js
import _, { replace } from "lodash"
import trimEnd from "lodash/trimEnd"
import urlJoin from "url-join"
import qs from "qs"
import queryString from "query-string"
"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("""$0fetch(replace("/books/{id}/cover", "{id}", 7))""", "GET /books/7/cover"),
        ("""$0fetch(trimEnd("/v1//", "/") + "/" + _.kebabCase("BookShelves"))""", "GET /v1/book-shelves"),
        ("""$0fetch(_.join(_.compact(["/v1", null, "books"]), "/"))""", "GET /v1/books"),
        ("""$0fetch(_.get({ a: [{ b: "/books" }] }, "a[0].b", "/other"))""", "GET /books"),
        ("""$0fetch(_.merge({}, { a: { url: "/books" } }, { a: { n: 1 } }).a.url)""", "GET /books"),
        ("""$0fetch("/books", _.extend({}, { method: "GET" }, { method: "PUT" }))""", "PUT /books"),
        ("""$0fetch("/books", _.defaults({ method: "POST" }, { method: "PUT" }))""", "POST /books"),
        ("""const load = _.debounce((url) => fetch(url), 9); $0load("/books")""", "GET /books"),
        ("""$0fetch(urlJoin("/v1/", "/books", id, "?page=2"))""", "GET /v1/books/{…}"),
        ("""$0fetch("/books" + qs.stringify(id, { addQueryPrefix: true }))""", "GET /books"),
        ("""$0fetch(queryString.stringifyUrl({ url: "/books", query: id }))""", "GET /books"),
        ("""$0fetch(_.concat("/v1", ["books", "new"]).join("/"))""", "GET /v1/books/new"),
        ("""$0fetch("/books", _.defaults({ method: undefined }, { method: "PUT" }))""", "PUT /books"),
        ("""$0fetch("/books", _.merge({ method: "PUT" }, { method: undefined }))""", "PUT /books"),
        ("""$0fetch(_.defaultsDeep({ a: { n: 1 } }, { a: { url: "/books" } }).a.url)""", "GET /books"),
        ("""$0fetch(_.get({ "a.b": "/books" }, "a.b", "/other"))""", "GET /books"),
        ("""$0fetch(_.get({ "a.b": ["/books"] }, ["a.b", 0], "/other"))""", "GET /books"),
        ("""$0fetch(_.get({ a: "/books", b: "/pens" }, id ? "a" : "b", "/other"))""", "GET {…}"),
        ("""$0fetch(_.pick({ a: { url: "/books" } }, "a.url").a.url)""", "GET {…}"),
        ("""$0fetch(trimEnd("/v1/", id) + "/books")""", "GET {…}/books"),
        ("""$0fetch("/" + _.kebabCase("Cafés"))""", "GET /{…}"),
        ("""$0fetch(new URL("?page=2", "http://localhost/v1/books"))""", "GET //localhost/v1/books"),
        ("""$0fetch(new URL("books", "http://localhost/v1/?next=/home"))""", "GET //localhost/v1/books"),
        ("""_.get(id, "$0/books")""", None),
    ],
)
def test_values_pass_through(code, expected):
    check_request(f"{IMPORTS}function run(id) {{ {code} }}", expected)


@pytest.mark.parametrize("look", ["Reflect.has(options, 'a')", "isEmpty(options)", "parse('', options)"])
def test_options_that_are_only_looked_at_stay_known(look):
    check_handler(
        f"""
        --- a.ts
        import isEmpty from "lodash/isEmpty"
        import {{ parse }} from "qs"
        export function add() {{
          const options = {{ method: "POST" }}
          {look}
          return fetch("$0/books", options)
        }}
        --- main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.post("/books")
        def add(): ...  # <- target
        """,
        "exact",
    )
