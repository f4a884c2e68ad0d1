"""Positions in each encoding, and URIs in each spelling. The properties are seeded."""

import random
import re
from urllib.parse import quote, unquote

import pytest

from lsp.editor import SHOP
from seamline_lsp.folders import Folders, uri_of

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
NOISE = ["a", " ", "é", "😀", "𝒳", "漢", "\t", "\f", "\x0b", "\x85", "\u2028", "e\u0301"]  # noqa: RUF001
REQUEST = '"/api/books"'


def position(text, index, encoding):
    codec, size = CODECS[encoding]
    lines = re.split(r"\r\n|\r|\n", text[:index])
    return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec)) // size}


def span(text, start, end, encoding):
    return {"start": position(text, start, encoding), "end": position(text, end, encoding)}


def noise(chance, *more):
    return "".join(chance.choices([*NOISE, *more], k=chance.randrange(12)))


def check_site(editor, text, encoding):
    """The site is found where it is, and reported where it is."""
    start = text.index(REQUEST)
    at = editor.document("web/books.ts") | {"position": position(text, start + 1, encoding)}
    (handler,) = editor.request("textDocument/definition", at)
    at_handler = {"textDocument": {"uri": handler["uri"]}, "position": handler["range"]["start"]}
    (caller,) = editor.request("seamline/callers", at_handler)["callers"]
    assert caller["location"]["range"] == span(text, start, start + len(REQUEST), encoding), repr(text)


@pytest.mark.parametrize("encoding", CODECS)
def test_positions_survive_incremental_edits(start, encoding):
    editor, chance = start(SHOP, capabilities={"general": {"positionEncodings": [encoding]}}), random.Random(encoding)
    assert editor.capabilities["positionEncoding"] == encoding
    document = {"uri": editor.uri("web/books.ts"), "version": 1}
    for bom in ("", "\ufeff"):
        head, comment, tail = bom + "/*", [], f"*/ fetch({REQUEST})\r\n"
        editor.notify(
            "textDocument/didOpen", {"textDocument": document | {"languageId": "typescript", "text": head + tail}}
        )
        for _ in range(40):
            changes = []
            for _ in range(chance.randint(1, 3)):
                first, last = sorted(chance.randint(0, len(comment)) for _ in range(2))
                new = chance.choices([*NOISE, "\r\n", " \n", "\r "], k=chance.randrange(6))
                ends = (len(head + "".join(comment[:at])) for at in (first, last))
                changes.append({"range": span(head + "".join(comment), *ends, encoding), "text": "".join(new)})
                comment[first:last] = new
            editor.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
            check_site(editor, head + "".join(comment) + tail, encoding)


@pytest.mark.parametrize("encoding", CODECS)
def test_positions_in_closed_files(start, tmp_path, encoding):
    watching = {"didChangeWatchedFiles": {"dynamicRegistration": True}}
    editor = start(SHOP, capabilities={"general": {"positionEncodings": [encoding]}, "workspace": watching})
    chance = random.Random(encoding)
    for _ in range(30):
        text = f"/*{noise(chance, chr(10), chr(13) + chr(10))}*/ fetch({REQUEST})"
        (tmp_path / "web/books.ts").write_bytes(text.encode(chance.choice(["utf-8", "utf-8-sig"])))
        editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": editor.uri("web/books.ts"), "type": 2}]})
        check_site(editor, text, encoding)


def test_every_spelling_of_a_uri_is_one_file(start, tmp_path):
    name = "web/[id] (é)/a+b#c%20;d.ts"
    editor, chance = start(SHOP + f"--- {name}\n\n", root=tmp_path / "my [app] 😀"), random.Random(1)

    def spelling():
        path = (editor.root / name).as_posix()
        escaped = (
            one if one == "/" or (one not in "#%" and chance.random() < 0.5) else quote(one, safe="") for one in path
        )
        return "file://" + "".join(one.lower() if "%" in one and chance.random() < 0.5 else one for one in escaped)

    for _ in range(20):
        opened = {"uri": spelling(), "languageId": "typescript", "version": 1, "text": 'fetch("/api/books/1")'}
        editor.notify("textDocument/didOpen", {"textDocument": opened})
        at = {"textDocument": {"uri": spelling()}, "position": {"line": 0, "character": 9}}
        (handler,) = editor.request("textDocument/definition", at)
        assert unquote(handler["uri"]) == unquote(editor.uri("api/main.py"))
        (caller,) = editor.request("seamline/callers", editor.at("api/main.py", "def read_|book"))["callers"]
        assert caller["location"]["uri"] == opened["uri"]
        editor.notify("textDocument/didClose", {"textDocument": {"uri": spelling()}})


@pytest.mark.parametrize(("root", "way"), [("link", "link"), ("link", "real"), ("real", "link")])
def test_a_root_behind_a_symbolic_link(start, tmp_path, root, way):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "real")
    editor = start(SHOP, root=tmp_path / way, rootUri=(tmp_path / root).as_uri() + "/")
    editor.replace("api/main.py", "def list_books", "def every_book")
    (target,) = editor.request("seamline/goToHandler", editor.at("web/books.ts", '"/api/bo|oks'))["targets"]
    assert (target["name"], target["location"]["uri"]) == ("every_book", editor.uri("api/main.py"))


def test_drive_letters_in_either_case_and_escaping():
    folders = Folders(["file:///C:/My%20App"])
    files = {folders.file(f"file:///{drive}/My%20App/a.ts") for drive in ("c:", "C:", "c%3A", "C%3a")}
    assert files == {"c:/My App/a.ts"}
    assert folders.file(uri_of("c:/My App/a.ts")) in files
