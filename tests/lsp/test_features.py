import re

from lsp.editor import LITERAL_ACTIONS, SHOP

URL = ("web/books.ts", "`/api/bo|oks/")
HANDLER = ("api/main.py", "def delete_|book")
MODEL = ("api/models.py", "class Bo|ok")


def hover(editor, file, mark):
    """With the links' targets left out."""
    found = editor.request("textDocument/hover", editor.at(file, mark))
    return found and re.sub(r"\[([^]]*)\]\(file:[^)]*#L\d+\)", r"\1", found["contents"]["value"])


def references(editor, file, mark):
    return editor.request("textDocument/references", editor.at(file, mark) | {"context": {"includeDeclaration": False}})


def test_navigation_crosses_the_boundary_and_leaves_identifiers_alone(start):
    editor = start(SHOP)
    assert editor.places(editor.request("textDocument/definition", editor.at(*URL))) == [("api/main.py", 21)]
    wrapper = editor.at("web/books.ts", "delete|Book(first")
    assert editor.request("textDocument/definition", wrapper) is None
    assert editor.places(editor.request("textDocument/implementation", wrapper)) == [("api/main.py", 21)]
    in_sql = editor.at("api/main.py", "from bo|oks")
    assert editor.places(editor.request("textDocument/definition", in_sql)) == [("api/models.py", 6)]


def test_custom_requests(start):
    editor = start(SHOP)
    answer = editor.request("seamline/goToHandler", editor.at(*URL))
    assert (answer["status"], answer["approximate"]) == ("exact", True)
    assert answer["targets"][0]["evidenceClass"] == "parameters"
    (table,) = editor.request("seamline/findTables", editor.at(*URL))["tables"]
    assert [edge["kind"] for edge in table["path"]] == ["http", "model-use", "maps-to"]
    for method, params in [
        ("trace", editor.at(*URL)),
        ("trace", editor.at(*MODEL) | {"direction": "up"}),
        ("traceUrl", {"url": "DELETE https://shop.example/api/books/4"}),
        ("traceTable", {"name": "books"}),
    ]:
        nodes = editor.request(f"seamline/{method}", params)["nodes"]
        assert {"deleteBook", "delete_book", "Book", "books"} <= {node["name"] for node in nodes}
    assert editor.routes() == ["GET /api/books", "DELETE /api/books/{id}", "GET /api/books/{id}"]
    assert [row["table"] for row in editor.request("seamline/models", {})["models"]] == ["books"]
    (caller,) = editor.request("seamline/callers", editor.at(*HANDLER))["callers"]
    assert caller["node"]["name"] == "deleteBook"
    curl = editor.request("seamline/curl", editor.at(*URL) | {"origin": "https://shop.example/"})
    assert curl["commands"] == ["curl -X DELETE https://shop.example/api/books/1"]


def test_references_follow_the_setting(start):
    editor = start(SHOP)
    found = references(editor, *HANDLER)
    assert editor.places(found) == [("web/books.ts", 5)]
    assert found[0]["approximate"] is True
    assert references(editor, "api/main.py", 'delete("/bo|oks')[0] == found[0]
    assert {("api/main.py", 14), ("api/main.py", 10)} <= set(editor.places(references(editor, *MODEL)))
    editor.notify("workspace/didChangeConfiguration", {"settings": {"seamline": {"references": "crossLanguage"}}})
    assert editor.places(references(editor, *MODEL)) == [("api/main.py", 14)]
    editor.notify("workspace/didChangeConfiguration", {"settings": {"seamline": {"references": "off"}}})
    assert references(editor, *HANDLER) is None
    params = editor.at("api/main.py", "def lo|ad") | {"context": {"includeDeclaration": True}}
    assert [one["kind"] for one in editor.request("seamline/references", params)["references"]] == [
        "declaration",
        "call",
    ]


def test_hovers(start):
    editor = start(SHOP)
    editor.await_notification("seamline/graphChanged", bool)
    heading, tables, *_, confidence, evidence = re.split(r"\s*\n", hover(editor, *URL))
    assert heading == "**DELETE /api/books/{id}** → `delete_book` · main.py:21"
    assert tables == "**Writes:** `books`"
    assert confidence.startswith("**Confidence:** 0.97 (prior) · method and static segments equal")
    assert "`/api` from main.py:7" in evidence
    assert "**Callers:** `deleteBook` books.ts:5" in hover(editor, *HANDLER)
    assert hover(editor, "api/main.py", 'delete("/bo|oks') == hover(editor, *HANDLER)
    assert "**Written by:** `DELETE /api/books/{id}`  \n**Read by:** `GET /api/books` · " in hover(editor, *MODEL)
    assert (
        hover(editor, "api/main.py", "from bo|oks")
        == hover(editor, "api/models.py", '"bo|oks"')
        == hover(editor, *MODEL)
    )
    assert hover(editor, "api/main.py", "def lo|ad") is None
    editor.replace("web/books.ts", '"/api/books"', '"/api/boooks"')
    refusal = hover(editor, "web/books.ts", "boo|oks")
    assert "no route serves `/api/boooks`" in refusal
    assert "nearest: **GET /api/books** → `list_books`" in refusal


def test_a_handlers_hover_names_a_page_before_a_script(start):
    editor = start(
        SHOP
        + '--- admin/purge.py\nimport requests\ndef purge(): requests.delete("http://localhost:8000/api/books/1")\n'
    )
    assert "**Callers:** `deleteBook` books.ts:5 · `purge` purge.py:2" in hover(editor, *HANDLER)


def test_a_name_inside_a_url_keeps_its_own_hover_and_files_are_told_apart(start):
    editor = start(
        SHOP
        + """--- web/admin/books.ts
const urls = { one: (id) => "/api/books/" + id }
export const read = (book) => fetch(urls.one(book.id))
export const peek = (key) => fetch(`/api/books/${encodeURIComponent(key)}`)
"""
    )
    editor.await_notification("seamline/graphChanged", bool)
    marks = ("+ i|d", "(bo|ok.id", "encode|URI", "Component(k|ey", "urls.o|ne(", "fet|ch(`")
    assert [bool(hover(editor, "web/admin/books.ts", mark)) for mark in marks] == [False] * 4 + [True] * 2
    assert "admin/books.ts:3" in hover(editor, "api/main.py", "def read_bo|ok")


def test_the_evidence_of_a_hover_is_given_in_full(start):
    editor = start(SHOP)
    for at in (URL, HANDLER):
        claims = editor.request("seamline/evidence", editor.at(*at))["claims"]
        assert claims[0]["title"].startswith("DELETE /api/books/{id}")
        assert claims[-1]["title"] == "table books · read-write"
        assert ("api/main.py", 22) in editor.places(step["location"] for step in claims[-1]["evidence"])


def test_finding_routes(start):
    editor = start(SHOP)

    def found(query):
        answer = editor.request("seamline/findRoutes", {"query": query})
        return [route["name"] for route in answer["routes"]] or answer["reason"]

    assert found("https://shop.example/api/books/42") == ["read_book", "delete_book"]
    assert found("/api/books/42 delete") == found("DELETE …/books/<id>") == found("books delete") == ["delete_book"]
    assert found("PUT /api/books/42").endswith("not PUT")
    assert found("authors") == "no route has all these words"


def test_source_text_in_a_hover_stays_text(start):
    editor = start(SHOP + """--- web/odd.ts\nfetch("/api/`[x](command:run)<b>*y*")\n""")
    shown = editor.request("textDocument/hover", editor.at("web/odd.ts", "/a|pi"))["contents"]["value"]
    live = re.sub(r"\\.|(`+).+?\1", "", shown)
    assert "command:run" in shown
    assert not re.search(r"\]\((?!file:)|<b>|\*y", live)


def test_hover_in_plain_text(start):
    editor = start(SHOP, capabilities={"textDocument": {"hover": {"contentFormat": ["plaintext"]}}})
    contents = editor.request("textDocument/hover", editor.at(*URL))["contents"]
    assert contents["kind"] == "plaintext"
    assert contents["value"].startswith("DELETE /api/books/{id} → `delete_book` · main.py:21")


def test_symbols_by_words_and_by_url(start):
    editor = start(SHOP)

    def owners(query):
        return [one["containerName"] for one in editor.request("workspace/symbol", {"query": query})]

    assert owners("get books") == ["list_books", "read_book"]
    assert owners("DELETE https://shop.example/api/books/42?x=1") == ["delete_book"]
    assert sorted(owners("http://localhost:3000/api/books/42")) == ["delete_book", "read_book"]
    assert "Book" in owners("books")
    assert owners("authors") == []


def test_completion_is_relative_to_the_clients_base(start):
    client = """--- web/client.ts
import axios from "axios"
const http = axios.create({ baseURL: "/api" })
export const some = () => http.get("/bo")
export const empty = () => http.delete("")
export const page = () => fetch(`/api/`)
export const more = (kind) => fetch(`/api/books/`, { method: "DELETE" })
export const absolute = () => fetch("http://localhost:8000/a")
export const label = "/bo"
"""
    snippets = {"textDocument": {"completion": {"completionItem": {"snippetSupport": True}}}}
    editor = start(SHOP + client, capabilities=snippets)

    def offered(mark):
        items = editor.request("textDocument/completion", editor.at("web/client.ts", mark))
        return {item["label"]: item["textEdit"] for item in items or ()}

    edits = offered('get("/bo|"')
    assert list(edits) == ["/books", "/books/{id}"]
    assert [edits["/books"]["range"][end]["character"] for end in ("start", "end")] == [36, 39]
    assert list(offered('delete("|"')) == ["/books/{id}"]
    assert offered("`/api/|`")["/api/books/{id}"]["newText"] == r"/api/books/\${${1:id}\}"
    assert list(offered("`/api/books/|`")) == ["/api/books/{id}"]
    assert list(offered("8000/a|")) == ["/api/books", "/api/books/{id}"]
    assert offered('label = "/bo|') == offered("ht|tp.get") == {}


def test_completion_makes_plain_quotes_take_a_parameter(start):
    editor = start(
        SHOP
        + """--- web/a.ts
export const read = () => fetch('/api/b')
--- api/test_books.py
from fastapi.testclient import TestClient
from main import app
def test_read():
    TestClient(app).get("/api/b")
"""
    )

    def accepted(file, label):
        items = editor.request("textDocument/completion", editor.at(file, "/api/b|"))
        [item] = [item for item in items if item["label"] == label]
        edits = [item["textEdit"], *item.get("additionalTextEdits", ())]
        line = editor.text(file).split("\n")[edits[0]["range"]["start"]["line"]]
        for edit in sorted(edits, key=lambda edit: -edit["range"]["start"]["character"]):
            start, end = (edit["range"][side]["character"] for side in ("start", "end"))
            line = line[:start] + edit["newText"] + line[end:]
        return line

    assert accepted("web/a.ts", "/api/books/{id}").endswith("fetch(`/api/books/${id}`)")
    assert accepted("web/a.ts", "/api/books").endswith("fetch('/api/books')")
    assert accepted("api/test_books.py", "/api/books/{id}").endswith('get(f"/api/books/{id}")')


def test_completion_in_a_new_entry_of_a_table_of_urls(start):
    editor = start(
        SHOP
        + """--- web/urls.ts
const prefix = "/api"
const urls = {
  all: `${prefix}/books`,
  one: (id) => `${prefix}/b`,
  title: "bo",
}
export const all = () => fetch(urls.all)
"""
    )
    items = editor.request("textDocument/completion", editor.at("web/urls.ts", "/b|`"))
    assert {item["label"]: item["detail"].partition(" /")[0] for item in items} == {
        "/books": "GET",
        "/books/{id}": "GET DELETE",
    }
    assert editor.request("textDocument/completion", editor.at("web/urls.ts", '"bo|"')) is None


def test_completion_adds_a_proxys_prefix(start):
    editor = start(
        SHOP + '--- web/a.ts\nfetch("/g")\n', initializationOptions={"rewrites": [{"from": "/gate", "to": "/api"}]}
    )
    items = editor.request("textDocument/completion", editor.at("web/a.ts", "/g|"))
    assert [item["label"] for item in items] == ["/gate/books", "/gate/books/{id}"]


def test_lenses_and_their_commands(start):
    editor = start(SHOP)

    def commands(file):
        lenses = editor.request("textDocument/codeLens", editor.document(file))
        return [editor.request("codeLens/resolve", lens)["command"] for lens in lenses]

    route, callers, tables = commands("api/main.py")[-3:]
    assert [route["title"], callers["title"]] == ["DELETE /api/books/{id}", "1 caller"]
    assert tables["title"].endswith("writes books")
    assert len(editor.request("seamline/callers", *callers["arguments"])["callers"]) == 1
    assert [one["title"] for one in commands("api/models.py")] == ["books: written by 1 route, read by 2"]
    editor.notify("workspace/didChangeConfiguration", {"settings": {"seamline": {"codeLens": False}}})
    assert commands("api/main.py") == []


def test_lenses_pass_over_a_view_whose_route_is_only_a_guess(start):
    editor = start("""
        --- shop/settings.py
        ROOT_URLCONF = "shop.urls"
        --- shop/urls.py
        from django.urls import path
        from elsewhere.views import LoginView
        class SignIn(LoginView):
            def post(self, request): ...
        urlpatterns = [path("sign-in/", SignIn.as_view())]
    """)
    lenses = editor.request("textDocument/codeLens", editor.document("shop/urls.py"))
    assert [lens["command"]["title"] for lens in lenses if lens.get("command")] == ["POST /sign-in/"]


def test_inlay_hints_are_optional(start):
    editor = start(SHOP)
    whole = editor.document("web/books.ts") | {
        "range": {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
    }
    assert editor.request("textDocument/inlayHint", whole) == []
    editor.notify("workspace/didChangeConfiguration", {"settings": {"seamline": {"inlayHints": True}}})
    hints = editor.request("textDocument/inlayHint", whole)
    assert [(one["position"]["line"], one["label"][1]["value"]) for one in hints] == [
        (1, "list_books"),
        (4, "delete_book"),
    ]


def test_call_hierarchy_crosses_both_ways(start):
    editor = start(SHOP)

    def step(item, direction, key):
        return [call[key] for call in editor.request(f"callHierarchy/{direction}Calls", {"item": item})]

    (top,) = editor.request("textDocument/prepareCallHierarchy", editor.at("web/books.ts", "cl|ear"))
    (sender,) = step(top, "outgoing", "to")
    (handler,) = step(sender, "outgoing", "to")
    assert (sender["name"], handler["name"], handler["detail"]) == (
        "deleteBook",
        "delete_book",
        "DELETE /api/books/{id}",
    )
    assert step(handler, "incoming", "from") == [sender]
    assert step(sender, "incoming", "from") == [top]
    assert editor.request("textDocument/prepareCallHierarchy", editor.at(*URL)) == [handler]


def test_call_hierarchy_in_java_follows_fields_and_overloads(start):
    editor = start("""
        --- shop/Shop.java
        package shop;
        class Shop {
          private Till till;
          void sell(int count, Unknown thing) {
            log("sold");
            till.ring(count);
            new Till(1).ring(thing.get());
          }
          void log(int code) {}
          void log(String text) {}
        }
        --- shop/Till.java
        package shop;
        class Till {
          Till(int number) {}
          void ring(String text) {}
          void ring(int count) {}
        }
    """)

    def prepared(mark):
        return editor.request("textDocument/prepareCallHierarchy", editor.at("shop/Shop.java", mark))

    calls = editor.request("callHierarchy/outgoingCalls", {"item": prepared("se|ll")[0]})
    assert editor.places(call["to"] for call in calls) == [
        ("shop/Shop.java", 10),
        ("shop/Till.java", 5),
        ("shop/Till.java", 3),
    ]
    assert [len(call["fromRanges"]) for call in calls] == [1, 1, 1]
    assert editor.places(prepared("till.ri|ng")) == [("shop/Till.java", 5)]


def test_no_comment_is_offered_where_it_would_change_the_code(start):
    editor = start(
        """
        --- main.py
        import requests
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/api/pots")
        def pots(): ...
        def poke():
            requests.get("http://localhost/api/pots")
            return \\
                requests.put("http://localhost/api/pots")
        --- page.ts
        export const page = async () => `Pots:
          ${await fetch("/api/pots", { method: "PUT" })}`
        --- plain.ts
        const title = "Pots"
        fetch("/api/pots", { method: "PUT" })
    """,
        capabilities=LITERAL_ACTIONS,
    )

    def offered(file):
        (found,) = editor.await_diagnostics(file, 1)
        params = editor.document(file) | {"range": found["range"], "context": {"diagnostics": [found]}}
        return [action["title"] for action in editor.request("textDocument/codeAction", params)]

    assert [offered(file) for file in ("main.py", "page.ts", "plain.ts")] == [[], [], ["Ignore `wrong-method` here"]]


def test_a_diagnostic_follows_an_unsaved_edit_of_the_route(start):
    editor = start(SHOP, capabilities=LITERAL_ACTIONS)
    editor.replace("api/main.py", 'delete("/books/', 'delete("/boks/')
    editor.replace("api/main.py", 'get("/books/', 'get("/boks/')
    (found,) = editor.await_diagnostics("web/books.ts", 1)
    assert (found["code"], found["range"]["start"]["line"]) == ("no-route", 4)
    params = editor.document("web/books.ts") | {"range": found["range"], "context": {"diagnostics": [found]}}
    fix, silence = (
        one["edit"]["changes"][editor.uri("web/books.ts")][0]
        for one in editor.request("textDocument/codeAction", params)
    )
    assert (fix["newText"], fix["range"]["start"]) == ("boks", editor.at("web/books.ts", "`/api/|books")["position"])
    assert silence["newText"] == "  // seamline-ignore no-route\n"
    editor.replace("api/main.py", "/boks/", "/books/")
    editor.await_diagnostics("web/books.ts", 0)
