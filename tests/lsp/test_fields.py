"""Fields in an editor: findings while the server's model is edited, their quick fix, lineage and the hover."""

from lsp.editor import LITERAL_ACTIONS

SHOP = """
--- api/main.py
from fastapi import FastAPI
from pydantic import BaseModel
class Book(BaseModel):
    title: str
    stock: int = 0
app = FastAPI()
@app.post("/api/books")
def add(book: Book, notify: bool = False) -> list[Book]: ...
--- web/books.ts
import axios from "axios"
export const add = () => axios.post("/api/books", { title: "Emma" })
"""


def test_editing_the_model_breaks_and_mends_the_client(start):
    editor = start(SHOP, capabilities=LITERAL_ACTIONS)
    places = editor.request("seamline/fieldLineage", editor.at("web/books.ts", "ti|tle"))["places"]
    assert [(one["role"], editor.place(one["location"])) for one in places] == [
        ("schema", ("api/main.py", 4)),
        ("client-use", ("web/books.ts", 2)),
    ]
    editor.replace("api/main.py", "title:", "titles:")
    missing, unknown = editor.await_diagnostics("web/books.ts", 2)
    assert (missing["code"], unknown["code"]) == ("missing-field", "unknown-field")
    assert editor.place(unknown["relatedInformation"][0]["location"]) == ("api/main.py", 4)
    asked = {"range": unknown["range"], "context": {"diagnostics": [unknown]}}
    actions = editor.request("textDocument/codeAction", editor.document("web/books.ts") | asked)
    assert "Change `title` to `titles`" in [action["title"] for action in actions]
    editor.replace("web/books.ts", "title:", "titles:")
    editor.await_diagnostics("web/books.ts", 0)


def test_the_hover_says_what_a_request_takes_and_returns(start):
    editor = start(SHOP)
    editor.await_notification("seamline/graphChanged", bool)
    at = editor.at("web/books.ts", "/api/bo|oks")
    # On a busy machine the first hovers leave the slow lines to the background.
    hovers = (editor.request("textDocument/hover", at)["contents"]["value"] for _ in range(200))
    shown = next(text for text in hovers if "Takes" in text)
    assert "**Takes:** `query {notify?}, body {title, stock?}`" in shown
    assert "**Returns:** `{title, stock}[]`" in shown
