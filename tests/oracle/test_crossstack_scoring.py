"""The scorer, over LSP, against engines whose right score is known."""

import json
import subprocess
import sys

import pytest

from fixtures import write_fixture
from oracle.crossstack import keys, report
from oracle.crossstack import score as scoring
from oracle.crossstack.corpus import APPLICATIONS, Application, BenchmarkError, Pin
from oracle.crossstack.engine import REPOSITORY, server_command
from oracle.crossstack.ratios import Counts, f1_lower_bound, wilson
from oracle.crossstack.results import RESULTS, load, save

SHOP = """
--- web/api.ts
fetch("/api/items");
fetch(`/api/orders/${id}`);
cache.get("/api/items");
fetch(anything);
--- web/Stock.vue
<script setup>
const load = () => fetch("/api/items");
</script>
--- server/app.py
from fastapi import FastAPI
from sqlalchemy import select
from sqlalchemy.orm import DeclarativeBase
app = FastAPI()
class Base(DeclarativeBase): ...
class Item(Base):
    __tablename__ = "item"
class Order(Base):
    __tablename__ = "purchase"
@app.get("/api/items")
def items(): return select(Item)
@app.get("/api/orders/{id}")
def order(id): return select(Order)
"""
FILE = "server/app.py"
ITEMS, ORDER = {"file": FILE, "from": 10, "line": 11}, {"file": FILE, "from": 12, "line": 13}
SITE = {"file": "web/api.ts", "col": 7}
SERVED = {"route": "/api/items", "handlers": [ITEMS]}
KEYS = {
    "http": [
        {**SITE, "line": 1, "expect": "handler", **SERVED, "tables": ["item"], "not_tables": ["purchase"]},
        {**SITE, "line": 2, "expect": "handler", "route": "/api/orders/{id}", "handlers": [ORDER]},
        {**SITE, "line": 3, "col": 11, "expect": "none"},
        {**SITE, "line": 4, "expect": "undecidable"},
    ],
    "routes": [
        {**ITEMS, "method": "GET", "path": "/api/items"},
        {**ORDER, "method": "GET", "path": "/api/orders/<id>"},
    ],
    "screens": [{**ITEMS, "col": 5, "method": "GET", "route": "/api/items", "components": ["web/Stock.vue"]}],
    "tables": [
        {"file": FILE, "line": 6, "model": "Item", "table": "item"},
        {"file": FILE, "line": 8, "model": "Order", "table": "purchase"},
    ],
}
FORWARDS = ("http", "chains", "routes", "tables")
# Gives each method one fixed reply, and exits at a method that has none.
CANNED = """
import json, sys
replies = {"initialize": {}, "shutdown": None, **json.loads(sys.argv[1])}
while header := sys.stdin.buffer.readline():
    sys.stdin.buffer.readline()
    message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
    if message["method"] == "exit":
        break
    if "id" in message:
        body = json.dumps({"id": message["id"], "result": replies[message["method"]]}).encode()
        sys.stdout.buffer.write(b"Content-Length: %d\\r\\n\\r\\n%s" % (len(body), body))
        sys.stdout.buffer.flush()
"""


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    write_fixture(tmp_path / "shop", SHOP)
    for kind, rows in KEYS.items():
        (tmp_path / kind).mkdir()
        (tmp_path / kind / "shop.jsonl").write_text("\n".join(map(json.dumps, rows)))
    monkeypatch.setattr(keys, "KEYS", tmp_path)
    monkeypatch.setitem(APPLICATIONS, "shop", Application("ours", {"web": Pin(), "server": Pin()}))
    return tmp_path


def canned(corpus, handlers=(), tables=(), routes=(), models=(), measures=FORWARDS, traced=()):
    def at(line, file=FILE):
        return {"location": {"uri": (corpus / "shop" / file).as_uri(), "range": {"start": {"line": line - 1}}}}

    match = {"route": "/api/{id}", "evidenceClass": "literal", "confidence": 0.99, "evidence": []}
    targets = [at(line) | match for line in handlers]
    replies = {
        "seamline/status": {"state": "ready", "requests": {}},
        "seamline/goToHandler": {"status": "no-match", "reason": "nothing serves `/x`", "targets": targets},
        "seamline/findTables": {"tables": [{"name": name} for name in tables]},
        "seamline/routes": {"routes": [at(line) | {"method": method, "path": path} for line, method, path in routes]},
        "seamline/models": {"models": [at(line) | {"name": name, "table": table} for line, name, table in models]},
        "seamline/doctor": {"gaps": [at(4) | {"code": "no-routes", "message": "none were found", "count": 2}]},
        "seamline/callers": {"callers": [at(1)]},
        "seamline/trace": {"nodes": [at(1, file) for file in traced]},
        "seamline/findings": {"findings": [at(1, "web/api.ts") | {"code": "no-route", "message": ""}]},
    }
    return scoring.score(corpus, ["shop"], [sys.executable, "-c", CANNED, json.dumps(replies)], measures)


def counts(result):
    return {measure: tallies["shop"].counts for measure, tallies in result.tallies.items()}


def test_seamline_scores_across_two_folders(corpus):
    result = scoring.score(corpus, ["shop"], server_command())
    right = {"http": 2, "chains": 1, "callers": 2, "screens": 1, "routes": 2, "tables": 2, "breaks": 4}
    assert counts(result) == {measure: (count, 0, 0) for measure, count in right.items()}
    assert not result.gaps
    seen = result.tallies["http"]["shop"].observations
    assert [(one.evidence_class, one.right, one.static_segments, one.parameters) for one in seen] == [
        ("literal", True, 2, 0),
        ("parameters", True, 2, 1),
    ]
    assert not report.faults(result)


def test_a_silent_engine_has_no_precision_and_fails(corpus):
    result = canned(corpus)
    assert counts(result) == {"http": (0, 0, 2), "chains": (0, 0, 1), "routes": (0, 0, 2), "tables": (0, 0, 2)}
    printed = "\n".join(report.lines(result))
    assert "precision null" in printed
    assert "2  no-match: nothing serves `…`" in printed
    assert "undecidable sites: 1" in printed
    assert "2  no-routes: none were found  server/app.py:4" in printed
    assert report.faults(result) == ["F1 is too low"]


def test_a_wrong_engine_is_both_wrong_and_missing(corpus):
    result = canned(corpus, [1], ["purchase"], [(11, "GET", "/other")], [(6, "Item", "items")])
    assert counts(result) == {"http": (0, 3, 2), "chains": (0, 1, 1), "routes": (0, 1, 2), "tables": (0, 1, 2)}
    assert report.faults(result) == ["F1 is too low"]


def test_answering_everything_buys_recall_with_precision(corpus):
    paths = ("/api/items", "/api/orders/{x}")
    routes = [(line, method, path) for line in (11, 13) for method in ("GET", "PUT") for path in paths]
    models = [(line, name, table) for line, name in ((6, "Item"), (8, "Order")) for table in ("item", "purchase")]
    result = canned(corpus, [11, 13], ["item", "purchase", *"abcdefghi"], routes, models)
    assert counts(result) == {"http": (2, 3, 0), "chains": (1, 1, 0), "routes": (2, 2, 0), "tables": (2, 2, 0)}
    assert [one.right for one in result.tallies["http"]["shop"].observations].count(False) == 4
    assert report.faults(result) == ["F1 is too low", "the median site names over 10 tables"]


def test_the_way_back_counts_other_callers_and_other_components_against_the_engine(corpus):
    result = canned(corpus, [11], measures=["callers", "screens"], traced=["web/Other.vue", "web/store.ts"])
    assert counts(result) == {"callers": (0, 0, 1), "screens": (0, 1, 1)}


def test_a_finding_that_was_there_before_catches_no_break_and_is_wrong(corpus):
    assert counts(canned(corpus, measures=["breaks"])) == {"breaks": (0, 1, 4)}
    assert len(canned(corpus, [13], measures=["breaks"]).tallies["breaks"]["shop"].unscored) == 4


def test_an_engine_that_dies_is_reported_and_misses_everything(corpus):
    result = scoring.score(corpus, ["shop"], [sys.executable, "-c", CANNED, "{}"], ["http"])
    assert counts(result) == {"http": (0, 0, 2)}
    assert report.faults(result)[0].startswith("4 http requests failed in shop")


@pytest.mark.skipif(not (REPOSITORY / ".git").exists(), reason="needs the project's history")
def test_a_record_names_its_commit_and_prints_again(corpus, monkeypatch, capsys):
    monkeypatch.setattr(scoring, "RESULTS", corpus / "results")
    assert scoring.main(["ours", "--corpus", str(corpus), "--record", "trial"]) == 0
    printed = capsys.readouterr().out
    head = subprocess.check_output(["git", "-C", REPOSITORY, "rev-list", "--all", "HEAD"], text=True).split()
    assert load(corpus / "results/trial.json").engine_commit in head
    assert scoring.main(["--show", "trial"]) == 0
    assert capsys.readouterr().out == printed
    assert scoring.main(["ours", "--corpus", str(corpus), "--engine-commit", "no-such-revision"]) == 2


def test_a_result_is_rejected_once_a_key_changes(corpus):
    save(canned(corpus), corpus / "trial.json")
    assert counts(load(corpus / "trial.json"))["http"] == (0, 0, 2)
    (corpus / "http/shop.jsonl").write_text(json.dumps(KEYS["http"][0]))
    with pytest.raises(BenchmarkError, match=r"stale, since http/shop\.jsonl changed"):
        load(corpus / "trial.json")


def test_no_committed_result_is_stale():
    assert all(load(path).engine_commit for path in RESULTS.glob("*.json"))


@pytest.mark.parametrize(
    ("kind", "row"), [("http", keys.Site), ("screens", keys.Screens), ("routes", keys.Route), ("tables", keys.Model)]
)
def test_every_key_has_rows_and_a_pinned_application(kind, row):
    for key in (keys.KEYS / kind).iterdir():
        assert key.stem in APPLICATIONS
        assert keys.read(key, row), key.name


def test_wilson_intervals():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert wilson(0, 0) is None


def test_the_lower_bound_sees_a_weak_application_that_the_pooled_figure_hides():
    even, uneven = [Counts(24, 0, 6)] * 4, [Counts(30, 0, 0)] * 3 + [Counts(6, 0, 24)]
    assert f1_lower_bound(even) == pytest.approx(8 / 9)
    assert f1_lower_bound(uneven) == f1_lower_bound(uneven[::-1]) < 0.70
