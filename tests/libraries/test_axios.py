import pytest

from tests.libraries.client_fixtures import check_request

GLOBAL_BASE = """axios.defaults.baseURL = "/v1\""""
REWRITING = """const http = axios.create()
http.interceptors.request.use((r) => (r.method === "post" ? { ...r, url: "/write" + r.url } : r))"""


@pytest.mark.parametrize(
    ("setup", "code", "expected"),
    [
        ("""const http = axios.create({ method: "post" })""", """http({ url: "$0/books" })""", "POST /books"),
        ("""const http = axios.create({ method: "post" })""", """http.get("$0/books")""", "GET /books"),
        ("""const http = axios.create({ method: "post" }).create()""", """http("$0/books")""", "GET /books"),
        ("""const http = axios.create(); http.defaults.method = "put\"""", """http("$0/books")""", "PUT /books"),
        (f"{GLOBAL_BASE}\nconst http = axios.create()", """http.get("$0/books")""", "GET /v1/books"),
        (f"const http = axios.create()\n{GLOBAL_BASE}", """http.get("$0/books")""", "GET /books"),
        (f"{GLOBAL_BASE}\nconst http = new Axios({{}})", """http.get("$0/books")""", "GET /books"),
        ("""const http = new Axios({ baseURL: "/v2" })""", """http.get("$0/books")""", "GET /v2/books"),
        (
            """class Api extends Axios { constructor() { super({ baseURL: "/v2" }) } }""",
            """new Api().get("$0/books")""",
            "GET /v2/books",
        ),
        ("""const http = axios.create({ baseURL: "/books" })""", "http.$0get()", "GET /books"),
        (GLOBAL_BASE, """$0fetch(axios.getUri({ url: "books" }))""", "GET /v1/books"),
        (REWRITING, """http({ url: "$0/books", method: "POST" })""", "POST /write/books"),
        (REWRITING, """http({ url: "$0/books" })""", "GET /books"),
        ("const http = axios.create(), put = http.put.bind(http)", """put("$0/books")""", "PUT /books"),
        ("", """fetch.call(window, "$0/books")""", "GET /books"),
        ("", """axios("$0/books", ...unknown)""", "None /books"),
    ],
)
def test_what_is_sent(setup, code, expected):
    imports = """import axios, { Axios } from "axios\""""
    check_request(f"--- client.js\n{imports}\n{setup}\nexport function run(unknown) {{ {code} }}", expected)
