import pytest

BUTTON = "web/src/components/RemoveButton.tsx:4:33"
REQUEST = "web/src/api/books.ts:15:22"
HANDLER = {"file": "server/bookshop/routers/books.py", "line": 15, "column": 5}


def test_routes_are_listed_in_columns(seamline):
    guarded = "guarded: open_session, signed_in"
    assert seamline("routes").stdout.splitlines() == [
        "GET     /api/books            list_books   server/bookshop/routers/books.py:10:5   unguarded: open_session",
        "DELETE  /api/books/{book_id}  remove_book  server/bookshop/routers/books.py:15:5   " + guarded,
        "POST    /api/orders           place_order  server/bookshop/routers/orders.py:12:5  " + guarded,
    ]


def test_the_audit_list_leaves_out_what_is_guarded(seamline, tmp_path):
    (tmp_path / "main.py").write_text(
        "from flask import Flask\nfrom flask_login import login_required\napp = Flask(__name__)\n"
        "@app.get('/in')\n@login_required\ndef inside(): ...\n@app.get('/out')\ndef outside(): ...\n"
    )
    (row,) = seamline("routes", "--unguarded", "--json", cwd=tmp_path).json["routes"]
    assert (row["path"], row["guards"], row["guarded"]) == ("/out", [], "no")


def test_handler_as_json_has_the_protocols_names_and_locations_from_one(seamline):
    answer = seamline("handler", REQUEST, "--json").json
    (target,) = answer["targets"]
    assert answer["approximate"] is True
    assert (target["name"], target["location"], target["evidenceClass"]) == ("remove_book", HANDLER, "parameters")
    assert "web/src/api/http.ts" in {one["location"]["file"] for one in target["evidence"]}


def test_tables_without_a_position_lists_the_models(seamline):
    models = seamline("tables", "--json").json["models"]
    assert {one["name"]: one["table"] for one in models} == {"Book": "books", "Order": "orders", "Account": "accounts"}


def test_tables_at_a_position_puts_injected_ones_last(seamline):
    first, last = seamline("tables", BUTTON).stdout.splitlines()
    assert first.split()[:3] == ["books", "write", "Book"]
    assert last.startswith("accounts  read") and last.endswith("through a dependency")


def test_a_button_is_traced_to_its_table(seamline):
    steps = [line.split("  web/")[0].split("  server/")[0] for line in seamline("trace", BUTTON).stdout.splitlines()]
    assert steps[:5] == [
        "RemoveButton",
        "└─ calls removeBook",
        "   └─ DELETE /api/books/{book_id} → remove_book",
        "      ├─ calls withdraw",
        "      │  └─ writes Book",
    ]
    assert steps[5].startswith("      │     └─ maps to table books")


@pytest.mark.parametrize("url", ["DELETE /api/books/42", "delete https://shop.test/api/books/42?x=1", "/api/books/42"])
def test_a_url_is_traced_both_ways(seamline, url):
    assert {"RemoveButton", "remove_book", "books"} <= {
        n["name"] for n in seamline("trace", url, "--json").json["nodes"]
    }


def test_a_table_is_traced_up_to_its_components(seamline):
    lines = seamline("trace", "orders").stdout.splitlines()
    assert lines[0] == "table orders"
    assert "written by place_order" in lines[2]
    assert "called by Shelf" in lines[-2]
    assert "`onClick` of `<button>`" in lines[-1]


def test_direction_up_from_a_function(seamline):
    lines = seamline("trace", "server/bookshop/catalogue.py:11:5", "--direction", "up").stdout.splitlines()
    assert lines[0].startswith("withdraw") and "called by RemoveButton" in lines[-2]


def test_mermaid(seamline):
    lines = seamline("trace", BUTTON, "--mermaid").stdout.splitlines()
    assert lines[0] == "flowchart LR"
    assert any('==>|"DELETE /api/books/{book_id} · 0.97"|' in line for line in lines)
    assert any(line.endswith('[("books")]') for line in lines)


def test_export_is_versioned_stable_and_closed(seamline):
    first, second = seamline("export", "--json"), seamline("export", "--json")
    assert first.stdout == second.stdout
    assert first.json["version"] == 1
    ids = {node["id"] for node in first.json["nodes"]}
    assert all({edge["source"], edge["target"]} <= ids and edge["evidence"] for edge in first.json["edges"])
    assert sum(edge["kind"] == "http" for edge in first.json["edges"]) == 3


def test_two_roots_form_one_workspace(seamline):
    answer = seamline("handler", "src/api/books.ts:15:22", "--root", "web", "--root", "server", "--json").json
    assert answer["targets"][0]["location"] == {**HANDLER, "root": "server", "file": "bookshop/routers/books.py"}


def test_references_warn_and_keep_the_flag(seamline):
    done = seamline("references", "web/src/api/books.ts:14:24", "--json")
    assert done.stderr.startswith("warning: references are approximate")
    assert done.json["approximate"] is True
    assert [(one["kind"], one["location"]["line"]) for one in done.json["references"]] == [("import", 1), ("call", 4)]


@pytest.mark.parametrize(
    "arguments", [("handler", "web/src/api/books.ts:3:1"), ("trace", "no_such_table"), ("routes", "--root", "web")]
)
def test_nothing_found_exits_with_one_and_is_still_json(seamline, arguments):
    assert seamline(*arguments, "--json", exits=1).json["approximate"] is True


def test_handler_takes_a_position_in_a_template(seamline, tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates/home.html").write_text("<a href=\"{{ url_for('shelves') }}\">Shelves</a>\n")
    (tmp_path / "app.py").write_text('import flask\napp = flask.Flask("a")\n@app.get("/all")\ndef shelves(): ...\n')
    for position in ("templates/home.html:1:23", "templates/home.html:1:shelves"):
        assert "app.py:4:5" in seamline("handler", position, cwd=tmp_path).stdout
