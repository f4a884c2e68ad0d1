"""What is stored between runs saves work, and never changes an answer."""

import os
import pickle
import sqlite3
import zlib
from contextlib import closing

import msgspec
import pytest

from fixtures import write_fixture
from seamline.domain.values import Piece
from seamline.semantics.java.scopes import Scope
from seamline.source.packing import NotPackableError, packed, unpacked
from seamline.workspace import Workspace

SHOP = """
    --- api/main.py
    import os
    from fastapi import FastAPI
    from pots import router
    app = FastAPI()
    app.include_router(router, prefix=os.getenv("PREFIX", "/v1"))
    --- api/pots.py
    from fastapi import APIRouter
    router = APIRouter()
    @router.get("/pots")
    def pots(): ...
    --- api/idle.py
    idle = 1
    --- web/pots.ts
    fetch("$0/v1/pots")
"""
LIDS = 'from pots import router\n@router.get("/lids")\ndef lids(): ...\n'


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("SEAMLINE_CACHE_DIR", str(tmp_path / "cache"))
    fixture = write_fixture(tmp_path / "shop", SHOP)
    assert start(fixture) == (["/v1/pots"], False)
    return fixture


def opened(shop, settings=None):
    return closing(Workspace([shop.root.as_posix()], settings))


def start(shop, settings=None):
    """The paths of the routes, and whether they were the stored ones."""
    with opened(shop, settings) as workspace:
        return [row.path for row in workspace.routes().routes], workspace.analysis.trusts_stored_routes


def replace_entries(shop, value):
    with closing(sqlite3.connect(shop.root.parent / "cache/parsed.sqlite")) as database, database:
        database.execute("UPDATE entries SET value = ?, checksum = ?", (value, zlib.crc32(value)))


def test_a_restart_answers_from_stored_routes(shop):
    (shop.root / "api/idle.py").write_text("idle = 2\n")
    with opened(shop) as workspace:
        recalled = workspace.handler(shop.cursor)
        assert recalled.status == "exact" and workspace.analysis.trusts_stored_routes
        list(workspace.index())
        assert workspace.handler(shop.cursor) == recalled and not workspace.analysis.trusts_stored_routes


@pytest.mark.parametrize(
    ("name", "text", "paths"),
    [
        ("api/idle.py", LIDS, ["/v1/lids", "/v1/pots"]),
        ("api/lids.py", LIDS, ["/v1/lids", "/v1/pots"]),
        ("api/.env", "PREFIX=/v2\n", ["/v2/pots"]),
        ("seamline.toml", 'env = { PREFIX = "/v3" }\n', ["/v3/pots"]),
        (".gitignore", "pots.py\n", []),
    ],
)
def test_a_change_between_runs_is_seen(shop, name, text, paths):
    (shop.root / name).write_text(text)
    assert start(shop) == (paths, False)


def test_a_change_that_keeps_the_size_and_the_time_is_seen(shop):
    path = shop.root / "api/pots.py"
    before = path.stat()
    path.write_text(path.read_text().replace("/pots", "/pans"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert start(shop) == (["/v1/pans"], False)
    assert start(shop) == (["/v1/pans"], True)


def test_a_change_during_a_run_is_seen_by_the_next(shop):
    (shop.root / "api/.env").write_text("PREFIX=/v2\n")
    with opened(shop) as workspace:
        workspace.routes()
        (shop.root / "api/.env").write_text("PREFIX=/v3\n")
        workspace.changed_on_disk([f"{shop.root}/web/pots.ts"])
    assert start(shop) == (["/v3/pots"], False)


def test_an_edit_ends_the_trust_in_stored_routes(shop):
    with opened(shop) as workspace:
        workspace.routes()
        workspace.set_buffer(f"{shop.root}/api/idle.py", LIDS)
        assert [row.path for row in workspace.routes().routes] == ["/v1/lids", "/v1/pots"]


def test_unsaved_text_is_not_stored(shop):
    (shop.root / "tests").mkdir()
    (shop.root / "tests/test_pots.py").write_text("a = 1\n")
    with opened(shop) as workspace:
        for name in ("api/idle.py", "tests/test_pots.py"):
            workspace.set_buffer(f"{shop.root}/{name}", LIDS.replace("lids", "unsavedword"))
        list(workspace.index())
    assert not any(b"unsavedword" in path.read_bytes() for path in (shop.root.parent / "cache").iterdir())


def test_a_deleted_file_leaves_the_stored_word_index(shop):
    (shop.root / "api/idle.py").rename(shop.root / "api/moved.py")
    with opened(shop) as workspace:
        assert workspace.analysis.files.with_word("python", "idle") == [f"{shop.root}/api/moved.py"]


@pytest.mark.parametrize("value", [b"", b"\xc1", pickle.dumps(os.getcwd), msgspec.msgpack.encode([[], b"", b""])])
def test_foreign_entries_cost_only_time(shop, value):
    replace_entries(shop, value)
    assert start(shop) == (["/v1/pots"], False)


def test_only_our_own_immutable_values_are_packed_or_built():
    value = (Piece("a"), frozenset({1, None}))
    assert unpacked(packed(value)) == value
    for refused in (Scope(None, None), Piece("from .env", secret=True)):
        with pytest.raises(NotPackableError):
            packed((refused,))
    with pytest.raises(NotPackableError):
        unpacked(pickle.dumps(print))
