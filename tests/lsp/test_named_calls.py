import re

PROJECT = """
--- app.py
from flask import Flask
app = Flask(__name__)
@app.get("/shelves")
def shelves(): ...
--- templates/page.html
<p>é</p><a href="{{ url_for('shelves') }}">all</a>
--- schema.py
import strawberry
@strawberry.type
class Query:
    @strawberry.field
    def open_loans(self) -> int: ...
--- loans.graphql
query Loans { openLoans }
"""


def test_templates_and_graphql_files_are_served_by_their_paths(start):
    editor = start(PROJECT)
    name, field = ("templates/page.html", "'shel|ves'"), ("loans.graphql", "open|Loans")
    assert editor.places(editor.request("textDocument/definition", editor.at(*name))) == [("app.py", 4)]
    assert editor.places(editor.request("textDocument/definition", editor.at(*field))) == [("schema.py", 5)]
    hover = editor.request("textDocument/hover", editor.at(*field))["contents"]["value"]
    assert re.search(r"QUERY openLoans.*open_loans", hover)
    assert [one["label"] for one in editor.request("textDocument/completion", editor.at(*name))] == ["shelves"]
    assert editor.request("textDocument/prepareRename", editor.at(*field)) is None
    for file, old, new in [(name[0], "'shelves'", "'shelfes'"), (field[0], "openLoans", "openLoan")]:
        editor.replace(file, old, new)
        assert [one["code"] for one in editor.await_diagnostics(file, 1)] == ["no-route"]
