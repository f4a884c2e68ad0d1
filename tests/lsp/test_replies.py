"""Every request gets a reply."""

import os

from lsp.editor import SHOP

INVALID_REQUEST, NOT_FOUND, INVALID_PARAMS, NOT_INITIALIZED, CANCELLED = -32600, -32601, -32602, -32002, -32800
AT_POSITION = [
    *(f"seamline/{name}" for name in ("goToHandler", "findTables", "trace", "callers", "curl", "references")),
    *(f"textDocument/{name}" for name in ("definition", "implementation", "hover", "references", "completion")),
    *(f"textDocument/{name}" for name in ("prepareCallHierarchy", "codeLens", "inlayHint", "codeAction")),
    *(f"callHierarchy/{name}Calls" for name in ("incoming", "outgoing")),
]
LARGE = SHOP + "".join(
    f"--- web/page{file}.ts\n" + "".join(f"export const get{n} = () => fetch('/api/books/{n}')\n" for n in range(40))
    for file in range(60)
)


def every_field(uri, line, character):
    position = {"line": line, "character": character}
    span = {"start": position, "end": position}
    return {
        "textDocument": {"uri": uri},
        "position": position,
        "range": span,
        "context": {"includeDeclaration": True, "triggerKind": 1, "diagnostics": []},
        "item": {"name": "f", "kind": 12, "uri": uri, "range": span, "selectionRange": span},
    }


def code(editor, method, params=None, **fields):
    return editor.reply(editor.post(method, params, **fields)).get("error", {}).get("code")


def test_bad_params_are_refused_by_name(start):
    editor = start(SHOP)
    uri = editor.uri("web/books.ts")
    for method in AT_POSITION:
        for params in (None, {}, [1], "text", {"textDocument": 3}):
            assert code(editor, method, params) == INVALID_PARAMS, (method, params)
    for line in (-1, "x", None):
        assert code(editor, "seamline/goToHandler", every_field(uri, line, 0)) == INVALID_PARAMS
    reply = editor.reply(editor.post("seamline/trace", every_field(uri, 0, 0) | {"direction": "sideways"}))
    assert "direction" in reply["error"]["message"]
    assert code(editor, "seamline/nothing") == NOT_FOUND
    assert code(editor, "seamline/routes", jsonrpc="1.0") == code(editor, 7) == INVALID_REQUEST
    editor.process.stdin.write(b"Content-Length: 3\r\n\r\n{x}")
    editor.process.stdin.flush()
    assert "not valid JSON" in editor.reply(None)["error"]["message"]
    editor.notify("textDocument/didOpen", {"textDocument": None})
    editor.notify("$/cancelRequest")
    assert len(editor.routes()) == 3


def test_odd_places_get_an_answer(start):
    editor = start(
        SHOP + "--- empty.py\n--- notes.md\n/api/books\n--- A.java\nclass A { void f() { f(); } }\n",
        initializationOptions={"inlayHints": True},
    )
    scratch = {"uri": "untitled:Untitled-1", "languageId": "typescript", "version": 1, "text": 'fetch("/api/books")'}
    editor.notify("textDocument/didOpen", {"textDocument": scratch})
    files = ["web/books.ts", "api/main.py", "A.java", "empty.py", "notes.md", "missing.ts", "web", "../outside.py"]
    others = [
        scratch["uri"],
        "git:/a.ts?%7B%7D",
        "",
        "file://[",
        "file:///a%00.py",
        "file:///c%3A/a.ts",
        "file:///%FF.py",
    ]
    for uri in [*map(editor.uri, files), *others]:
        for line, character in [(0, 0), (0, 15), (0, 21), (1, 2**31 - 1), (2**31 - 1, 3)]:
            for method in AT_POSITION:
                reply = editor.reply(editor.post(method, every_field(uri, line, character)))
                assert "result" in reply, (method, uri, line, reply)


def test_positions_all_over_a_file_get_an_answer(start):
    editor = start(SHOP)
    for file in ("web/books.ts", "api/main.py", "api/models.py"):
        for line, text in enumerate(editor.text(file).split("\n")):
            places = [every_field(editor.uri(file), line, column) for column in range(line % 11, len(text) + 1, 11)]
            for number in [editor.post(method, place) for place in places for method in AT_POSITION]:
                reply = editor.reply(number)
                assert "result" in reply, (file, line, reply)


def test_a_cancelled_request_gets_a_reply_and_harms_no_other(start):
    editor = start(LARGE)
    at = editor.at("api/main.py", "def read_|book")
    posted = [editor.post("seamline/callers", at) for _ in range(5)]
    for number in reversed(posted):
        editor.notify("$/cancelRequest", {"id": number})
    assert editor.request("seamline/status")["state"] == "indexing"
    assert [editor.reply(number)["error"]["code"] for number in posted] == [CANCELLED] * 5
    assert len(editor.request("seamline/callers", at)["callers"]) == 2400


def test_a_patient_request_survives_edits_and_other_requests(start):
    editor = start(LARGE)
    waiting = editor.post(
        "codeLens/resolve", editor.request("textDocument/codeLens", editor.document("api/main.py"))[4]
    )
    for turn in range(5):
        editor.replace("web/books.ts", "export function clear", f"// {turn}\nexport function clear")
        assert editor.request("textDocument/definition", editor.at("web/books.ts", '"/api/bo|oks'))
    assert editor.reply(waiting)["result"]["command"]["title"] == "2400 callers"


def test_before_initialize_and_around_shutdown(start):
    editor = start(LARGE, initialize=False)
    assert code(editor, "seamline/status") == NOT_INITIALIZED
    editor.begin()
    assert code(editor, "initialize", {"capabilities": {}}) == INVALID_REQUEST
    waiting = editor.post("seamline/findings")
    assert editor.request("shutdown") is None
    assert editor.reply(waiting)["error"]["code"] == CANCELLED
    assert code(editor, "seamline/routes") == INVALID_REQUEST
    editor.notify("exit")
    assert editor.process.wait(30) == 0


def test_a_file_name_that_is_not_utf8(start, tmp_path):
    for name, content in [(b"caf\xe9.ts", b"fetch('/api/boks')"), (b"caf\xe9.js", b"\0")]:
        (tmp_path / os.fsdecode(name)).write_bytes(content)
    editor = start(SHOP)
    editor.await_notification("seamline/graphChanged", bool)
    assert "result" in editor.reply(editor.post("seamline/findings"))
    assert editor.notifications("window/showMessage") == []


def test_a_window_without_folders(start):
    editor = start(SHOP, rootUri=None)
    editor.open("web/books.ts", "typescript")
    assert editor.request("seamline/goToHandler", editor.at("web/books.ts", '"/api/bo|oks'))["status"] == "no-match"
    editor.poll("seamline/status", lambda status: status["state"] == "ready")
