"""The scorer's arithmetic and its command, on engines whose answers are known."""

import json
import shlex
import sys

import pytest
from msgspec.structs import replace

from oracle.lsp_client import LspClient, LspError
from oracle.references import score
from oracle.references.answers import FROZEN, Query, load
from oracle.references.catalog import PROJECTS, Own, Project
from oracle.references.declarations import Declaration
from oracle.references.tally import FLOORS, Floor, Tally, compare, floor_for

PROJECT = Project("tiny", "python", Own("tiny"), scope=("app/",))
COMMON = Query("common", "function", "app/a.py", 1, 5, ["app/b.py:1", "app/b.py:2", "app/b.py:3"])
RARE = Query("rare", "function", "app/a.py", 9, 5, ["app/b.py:7"])
UNUSED = Declaration("unused", "function", "app/a.py", 20, 5)

# Replays a frozen file less the first SKIP sites of each row. It exits at `die` and never answers `hang`.
REPLAY = """
import json, sys
rows, skip = json.load(open(sys.argv[1]))["queries"], int(sys.argv[2])
while header := sys.stdin.buffer.readline():
    sys.stdin.buffer.readline()
    message = json.loads(sys.stdin.buffer.read(int(header.split()[1])))
    method, params, result = message["method"], message.get("params"), None
    if method in ("exit", "die"):
        break
    if method == "initialize":
        root = params["rootUri"]
    elif method == "seamline/status":
        result = {"state": "ready"}
    elif method == "textDocument/references":
        at = params["textDocument"]["uri"], params["position"]["line"] + 1, params["position"]["character"] + 1
        sites = [s for r in rows if at == (f"{root}/{r['file']}", r["line"], r["col"]) for s in r["sites"][skip:]]
        places = (site.split(":") for site in sites)
        result = [{"uri": f"{root}/{file}", "range": {"start": {"line": int(line) - 1}}} for file, line in places]
    if "id" in message and method != "hang":
        body = json.dumps({"id": message["id"], "result": result}).encode()
        sys.stdout.buffer.write(b"Content-Length: %d\\r\\n\\r\\n%s" % (len(body), body))
        sys.stdout.buffer.flush()
"""


def replay(skip=0):
    return [sys.executable, "-c", REPLAY, str(FROZEN / "own-python.json"), str(skip)]


def tally_of(engine):
    answers = replace(load(FROZEN / "own-python.json"), queries=[COMMON, RARE], unreferenced=[UNUSED])
    return compare(engine, answers, PROJECT)


def answering(**lines):
    return lambda declaration: [("app/b.py", line) for line in lines.get(declaration.name, [])]


def test_figures_are_pooled_over_sites_and_not_averaged_over_queries():
    tally = tally_of(answering(common=[1, 2, 3], rare=[8, 9]))
    assert (tally.precision, tally.recall) == (3 / 5, 3 / 4)
    assert [(row.declaration, row.site) for row in tally.missed] == [(RARE, "app/b.py:7")]
    assert [row.site for row in tally.wrong] == ["app/b.py:8", "app/b.py:9"]


def test_repeats_the_declaration_and_other_scopes_or_languages_do_not_count():
    def engine(at):
        return [(at.file, at.line), ("tests/b.py", 1), ("app/page.ts", 1), *answering(rare=[7, 7])(at)]

    tally = tally_of(engine)
    assert (tally.agreed, tally.wrong, tally.stray) == (1, [], [])


def test_an_undefined_ratio_is_null_and_meets_no_floor():
    tally = tally_of(answering())
    assert (tally.figures()["precision"], tally.figures()["recall"]) == (None, 0)
    assert tally.shortfalls(Floor(0, 0)) == ["precision null is under its floor of 0"]


def test_a_figure_may_equal_its_floor_but_not_lie_under_it():
    tally = tally_of(answering(common=[1, 2, 3]))
    assert tally.shortfalls(Floor(1, 0.75)) == []
    assert tally.shortfalls(Floor(1, 0.76)) == ["recall 0.7500 is under its floor of 0.76"]


def test_hits_on_an_unreferenced_declaration_are_listed_apart():
    tally = tally_of(answering(rare=[7], unused=[4]))
    assert (tally.precision, [row.site for row in tally.stray]) == (1, ["app/b.py:4"])


def test_a_failed_request_misses_its_sites_and_fails_the_run():
    def engine(at):
        if at == RARE:
            raise LspError("broke")
        return answering(common=[1, 2, 3])(at)

    tally = tally_of(engine)
    assert tally.recall == 3 / 4
    assert tally.shortfalls(Floor(0, 0)) == [f"{RARE}: broke"]


def test_projects_pool_by_their_sites():
    pooled = sum([tally_of(answering(common=[1, 2, 3])), tally_of(answering(rare=[8]))], Tally())
    assert (pooled.precision, pooled.recall) == (3 / 4, 3 / 8)


@pytest.mark.parametrize(
    ("name", "precision", "recall"), [("werkzeug", 0.97, 0.93), ("gson", 0.95, 0.92), ("umami", 0.95, 0.9)]
)
def test_floors_are_at_least_the_promised_marks(name, precision, recall):
    floor = floor_for(PROJECTS[name])
    assert floor.precision >= precision
    assert floor.recall >= recall


def test_a_server_that_replays_the_answers_scores_one(monkeypatch, capsys):
    monkeypatch.setenv("SEAMLINE_LSP", shlex.join(replay()))
    assert score.main(["own-python"]) == 0
    assert "precision 1.0  recall 1.0" in capsys.readouterr().out


def test_a_refresh_records_a_poor_run_but_neither_passes_it_nor_moves_a_floor(monkeypatch, capsys, tmp_path):
    report, floors = tmp_path / "report.json", FLOORS.read_bytes()
    report.write_text('{"other": {"recall": 1}}')
    monkeypatch.setattr(score, "REPORT", report)
    monkeypatch.setenv("SEAMLINE_LSP", shlex.join(replay(skip=1)))
    monkeypatch.delenv("CI", raising=False)
    assert score.main(["own-python", "--refresh", "-v"]) == 1
    rows, queries = json.loads(report.read_text()), len(load(FROZEN / "own-python.json").queries)
    assert rows["other"] == {"recall": 1}
    assert rows["own-python"]["missed"] == capsys.readouterr().out.count("\n  missed ") == queries
    assert FLOORS.read_bytes() == floors


def test_ci_never_refreshes(monkeypatch, capsys):
    monkeypatch.setenv("CI", "true")
    with pytest.raises(SystemExit):
        score.main(["own-python", "--refresh"])
    assert "CI never refreshes" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "message"), [("gsno", "choose from"), ("gson", "check out google/gson@")])
def test_an_unknown_or_absent_project_is_explained(name, message, tmp_path, capsys):
    assert score.main([name, "--corpus", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(("method", "timeout", "message"), [("hang", 0.1, "no reply to hang"), ("die", 60, "exited")])
def test_the_client_reports_a_silent_or_dead_server(tmp_path, method, timeout, message):
    with LspClient(replay(), tmp_path) as client, pytest.raises(LspError, match=message):
        client.request(method, timeout=timeout)
    assert client.process.returncode is not None


def test_the_client_counts_columns_in_utf16(tmp_path):
    (tmp_path / "a.py").write_text('\n"é😀"; name', encoding="utf-8-sig")
    with LspClient(replay(), tmp_path) as client:
        assert client.position("a.py", 2, 7)["position"] == {"line": 1, "character": 7}
