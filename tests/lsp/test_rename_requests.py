WORKSPACE = """
--- main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/kilns")
def every(): ...
@app.get("/wheels")
def wheels(): ...
--- api.ts
export const every = () => fetch("/kilns")
"""


def test_a_rename_edits_unsaved_text_and_leaves_the_workspace_as_it_was(start):
    editor = start(WORKSPACE)
    editor.replace("api.ts", "export", "/* 🔥 */ export")
    at = editor.at("main.py", "/ki|lns")
    assert editor.request("textDocument/prepareRename", at)["start"] == {"line": 2, "character": 11}
    assert editor.request("textDocument/prepareRename", editor.at("main.py", "ev|ery")) is None

    [edit] = editor.request("textDocument/rename", {**at, "newName": "ovens"})["changes"][editor.uri("api.ts")]
    assert (edit["newText"], edit["range"]["start"]["character"]) == ("ovens", 44)
    assert editor.request("seamline/goToHandler", editor.at("api.ts", "/ki|lns"))["status"] == "exact"

    assert editor.request("textDocument/rename", {**at, "newName": "wheels"}) is None
    assert "hidden by" in editor.notifications("window/showMessage")[-1]["message"]
