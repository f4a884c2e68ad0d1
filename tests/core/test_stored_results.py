"""A command reuses the last one's results, but never one that an edit has touched."""

import pytest

from fixtures import write_fixture
from seamline.answers import export as export_module
from seamline.index import requests
from seamline.workspace import Workspace

SHOP = """
--- api/main.py
from fastapi import FastAPI
from store import load
app = FastAPI()
@app.get("/api/pots")
def pots(): return load()
@app.get("/v2/pots")
def new_pots(): ...
@app.get("/api/lids")
def lids(): ...
--- api/store.py
import sqlite3
def load(): return sqlite3.connect("a").execute("select * from pots")
--- web/http.ts
import axios from "axios"
export const shop = axios.create({ baseURL: "/api" })
--- web/pots.ts
import { shop } from "./http"
export const pots = () => shop.get("/pots")
--- web/lids.ts
export const lids = () => fetch("/api/lids")
"""
INTERCEPTOR = 'import { shop } from "./http"\nshop.interceptors.request.use((c) => ({ ...c, baseURL: "/v2" }))\n'


def export(root):
    workspace = Workspace([root.as_posix()], lasting=False)
    try:
        list(workspace.index())
        return workspace.export()
    finally:
        workspace.close()


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("SEAMLINE_CACHE_DIR", str(tmp_path / "cache"))
    return write_fixture(tmp_path / "shop", SHOP).root


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("web/http.ts", lambda text: text.replace("/api", "/v2")),
        ("api/store.py", lambda text: text.replace("from pots", "from vases")),
        ("api/main.py", lambda text: text.replace("/api/lids", "/api/caps")),
        ("web/setup.ts", lambda _: INTERCEPTOR),
    ],
)
def test_an_export_after_a_change_is_that_of_a_fresh_start(shop, tmp_path, monkeypatch, file, change):
    before, path = export(shop), shop / file
    path.write_text(change(path.read_text() if path.exists() else ""))
    after = export(shop)
    monkeypatch.setenv("SEAMLINE_CACHE_DIR", str(tmp_path / "empty"))
    assert before != after == export(shop)


def test_only_what_an_edit_touches_is_run_again(shop, monkeypatch):
    export(shop)
    (shop / "web/lids.ts").write_text('export const lids = () => fetch("/api/lids/")\n')
    ran, run_unit = [], requests.run_unit
    monkeypatch.setattr(requests, "run_unit", lambda run, **given: ran.append(run.entry.unit) or run_unit(run, **given))
    export(shop)
    assert ran == ["lids"]


def test_a_changed_route_redraws_only_the_requests_whose_links_it_changes(shop, monkeypatch):
    (shop / "api/lids.py").write_text('from main import app\n@app.get("/api/lids/{id}")\ndef lid(id): ...\n')
    (shop / "web/lid.ts").write_text("export const lid = (id) => fetch(`/api/lids/${id}`)\n")
    export(shop)
    (shop / "api/lids.py").write_text('from main import app\n@app.get("/api/lids/{key}")\ndef lid(key): ...\n')
    drawn, sites_from = [], export_module.sites_from
    monkeypatch.setattr(export_module, "sites_from", lambda *given: drawn.append(given[1]) or sites_from(*given))
    routes = {edge.route for edge in export(shop).edges if edge.kind == "http"}
    assert routes == {"GET /api/pots", "GET /api/lids", "GET /api/lids/{key}"}
    assert drawn == [f"{shop.as_posix()}/web/lid.ts"] * 2  # for the search for callers, and for the drawing


def test_an_edit_that_only_moves_a_handler_searches_for_no_callers(shop, monkeypatch):
    before = export(shop)
    (shop / "api/main.py").write_text("\n" + (shop / "api/main.py").read_text())
    monkeypatch.setattr(export_module, "senders_of", lambda *_: pytest.fail("the callers were searched again"))
    after = export(shop)
    assert after != before
    assert [(one.source, one.target) for one in after.edges] == [(one.source, one.target) for one in before.edges]


def test_no_drawing_stores_text_from_an_env_file(shop, tmp_path):
    (shop / "web/.env").write_text("VITE_BASE=/api/hush-hush/..\n")
    (shop / "web/lids.ts").write_text("export const lids = () => fetch(`${import.meta.env.VITE_BASE}/lids`)\n")
    assert "hush-hush" in repr(export(shop))
    assert not any(b"hush-hush" in file.read_bytes() for file in (tmp_path / "cache").iterdir())
