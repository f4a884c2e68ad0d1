import os
import shutil
import subprocess
import sys
from contextlib import chdir

import pytest

from fixtures import write_fixture
from lsp.editor import SHOP

EXTRA = 'from main import app\n@app.get("/extra")\ndef extra(): ...\n'
WATCHING = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}


def test_progress_status_and_the_graph_notification(start):
    editor = start(SHOP + "--- web/blob.js\n\0\0", capabilities={"window": {"workDoneProgress": True}})
    status = editor.await_notification("seamline/graphChanged", bool)
    assert status == editor.request("seamline/status")
    assert (status["state"], status["requests"]) == ("ready", {"exact": 2})
    assert status["skipped"] == [{"uri": editor.uri("web/blob.js"), "reason": "binary data"}]
    editor.await_notification("$/progress", lambda params: params["value"]["kind"] == "end")
    assert editor.notifications("$/progress")[0]["value"]["kind"] == "begin"


def test_a_client_without_capabilities_is_asked_nothing(start):
    editor = start(SHOP)
    editor.await_notification("seamline/graphChanged", bool)
    assert editor.asked == editor.notifications("$/progress") == []


def test_folders_come_and_go(start, tmp_path):
    api, web = ({"uri": (tmp_path / name).as_uri(), "name": name} for name in ("api", "web"))
    editor = start(SHOP, workspaceFolders=[web])
    editor.replace("web/books.ts", '"/api/books"', '"/api/books/7"')
    at = editor.at("web/books.ts", "books/|7")
    for added, removed, expected in [([], [], []), ([api], [], ["read_book"]), ([], [api], [])]:
        editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": added, "removed": removed}})
        assert [one["name"] for one in editor.request("seamline/goToHandler", at)["targets"]] == expected


def test_closing_a_buffer_goes_back_to_the_disk(start):
    editor = start(SHOP)
    editor.replace("api/main.py", '"/api"', '"/v2"')
    assert "GET /v2/books" in editor.routes()
    editor.notify("textDocument/didClose", editor.document("api/main.py"))
    assert "GET /api/books" in editor.routes()


def test_the_clients_watcher_reports_files_and_folders(start, tmp_path):
    editor = start(SHOP, capabilities=WATCHING)
    assert "GET /extra" not in editor.routes()
    assert editor.asked[0]["params"]["registrations"][0]["registerOptions"] == {"watchers": [{"globPattern": "**/*"}]}
    (tmp_path / "api/extra.py").write_text(EXTRA)
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": editor.uri("api/extra.py"), "type": 1}]})
    assert "GET /extra" in editor.routes()
    (tmp_path / "api").rename(tmp_path / "back")
    changes = [{"uri": editor.uri("api"), "type": 3}, {"uri": editor.uri("back"), "type": 1}]
    editor.notify("workspace/didChangeWatchedFiles", {"changes": changes})
    assert {editor.place(row["location"])[0] for row in editor.request("seamline/routes")["routes"]} == {
        "back/main.py",
        "back/extra.py",
    }


def test_without_one_the_server_watches(start, tmp_path):
    editor = start(SHOP)
    editor.await_notification("seamline/graphChanged", bool)
    (tmp_path / "api/extra.py").write_text(EXTRA)
    editor.poll("seamline/routes", lambda answer: len(answer["routes"]) == 4)
    (tmp_path / "web/new/deep").mkdir(parents=True)
    (tmp_path / "web/new/deep/a.ts").write_text('fetch("/api/boks")')
    editor.await_diagnostics("web/new/deep/a.ts", 1)
    (tmp_path / "web/new/deep/a.ts").write_text('fetch("/api/books")')
    editor.await_diagnostics("web/new/deep/a.ts", 0)
    (tmp_path / "seamline.toml").write_text('exclude = ["extra.py"]\nhots = []')
    message = editor.await_notification("window/showMessage", bool)["message"]
    assert "seamline.toml: unknown key `hots`" in message
    assert "GET /extra" not in editor.routes()


def test_settings_are_pulled_from_the_client(start):
    editor = start(SHOP, initialize=False)
    editor.configuration = {"exclude": ["api"], "server": {"path": "elsewhere"}, "codeLens": "yes"}
    editor.begin(capabilities={"workspace": {"configuration": True}})
    assert "`codeLens`" in editor.await_notification("window/showMessage", bool)["message"]
    assert editor.routes() == []
    editor.configuration = {}
    editor.notify("workspace/didChangeConfiguration", {"settings": None})
    editor.poll("seamline/routes", lambda answer: answer["routes"])
    assert len(editor.notifications("window/showMessage")) == 1


def test_nothing_from_the_workspace_is_imported(start, tmp_path):
    sprung = tmp_path / "sprung"
    trap = f"open({str(sprung)!r}, 'a').write(__name__ + ' ')\n"
    names = [
        "attrs",
        "argparse",
        "asyncio",
        "json",
        "logging",
        "msgspec",
        "pygls",
        "sqlglot",
        "jedi",
        "watchfiles",
        "fastapi",
    ]
    untyped = (
        "--- api/shelf.py\nclass Shelf:\n    def dust(self): ...\ndef tidy(thing):\n    thing.dust()\ntidy(Shelf())\n"
    )
    environment = {"PYTHONPATH": os.pathsep.join([".", str(tmp_path)]), "VIRTUAL_ENV": str(tmp_path)}
    with chdir(tmp_path):
        editor = start(SHOP + untyped + "".join(f"--- {name}.py\n{trap}" for name in names), env=environment)
    editor.request("seamline/traceTable", {"name": "books"})
    editor.request(
        "textDocument/references", editor.at("api/shelf.py", "def du|st") | {"context": {"includeDeclaration": True}}
    )
    editor.await_notification("seamline/graphChanged", bool)
    assert not sprung.exists(), sprung.read_text()


def test_the_server_exits_when_its_editor_dies(start):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        editor = start(SHOP, processId=parent.pid)
        parent.kill()
    assert editor.process.wait(30) == 1


def test_the_server_exits_at_the_end_of_its_input(start):
    editor = start(SHOP)
    editor.process.stdin.close()
    assert editor.process.wait(30) == 1
    editor.process.stdin = open(os.devnull, "wb")  # noqa: SIM115 - the client says goodbye on it


def test_values_of_a_newer_protocol_are_accepted(start):
    documents = {
        "hover": {"contentFormat": ["asciidoc", "markdown"]},
        "documentSymbol": {"symbolKind": {"valueSet": [1, 99]}},
        "publishDiagnostics": {"tagSupport": {"valueSet": [7]}},
    }
    edits = {"resourceOperations": ["copy"], "failureHandling": "retry"}
    editor = start(
        SHOP, trace="compact", capabilities={"textDocument": documents, "workspace": {"workspaceEdit": edits}}
    )
    hover = editor.request("textDocument/hover", editor.at("web/books.ts", '"/api/bo|oks"'))
    assert hover["contents"]["kind"] == "markdown"


@pytest.mark.parametrize("applies_edits", [True, False])
def test_a_client_without_code_action_literals_gets_commands(start, applies_edits):
    editor = start(
        SHOP + '--- web/typo.ts\nfetch("/api/boks")\n', capabilities={"workspace": {"applyEdit": applies_edits}}
    )
    assert editor.capabilities["codeActionProvider"] is True
    (finding,) = editor.await_diagnostics("web/typo.ts", 1)
    params = editor.document("web/typo.ts") | {"range": finding["range"], "context": {"diagnostics": [finding]}}
    commands = editor.request("textDocument/codeAction", params)
    assert bool(commands) == applies_edits
    if applies_edits:
        assert editor.capabilities["executeCommandProvider"]["commands"] == [commands[0]["command"]]
        editor.request("workspace/executeCommand", commands[0])
        [asked] = [message["params"] for message in editor.asked if message["method"] == "workspace/applyEdit"]
        assert asked["edit"]["changes"][editor.uri("web/typo.ts")][0]["newText"] == "books"


def test_the_watcher_follows_a_root_that_is_made_again_and_a_links_target(start, tmp_path):
    root, shared = tmp_path / "shop", tmp_path / "shared"
    editor = start(SHOP, root=root)
    editor.await_notification("seamline/graphChanged", bool)

    def await_paths(is_wanted):
        editor.poll("seamline/routes", lambda answer: is_wanted({row["path"] for row in answer["routes"]}))

    shutil.rmtree(root)
    await_paths(lambda paths: not paths)
    write_fixture(root, SHOP)
    await_paths(bool)
    write_fixture(shared, "--- extra.py\n" + EXTRA)
    (root / "api/extra.py").symlink_to(shared / "extra.py")
    await_paths(lambda paths: "/extra" in paths)
    (shared / "extra.py").write_text(EXTRA.replace("/extra", "/changed"))
    await_paths(lambda paths: "/changed" in paths)
