import json

import pytest

from fixtures import write_fixture

MISSPELT = """
    --- app/web/[shelf]/books.ts
    export const all = () => fetch("/api/books")
    export const one = (id: number) => fetch(`/api/boks/${id}`)
    --- app/main.py
    from fastapi import FastAPI
    app = FastAPI()
    @app.get("/api/books")
    def books(): ...
    @app.get("/api/books/{id}")
    def book(id: int): ...
"""


@pytest.fixture
def check(seamline, tmp_path):
    write_fixture(tmp_path, MISSPELT)
    return lambda *options: seamline("check", "--root", "app", *options, cwd=tmp_path, exits=1)


def test_a_sound_application_is_passed_in_silence(seamline):
    done = seamline("check")
    assert (done.stdout, done.stderr) == ("", "")


def test_text(check):
    first = check().stdout.splitlines()[0]
    assert first.startswith("web/[shelf]/books.ts:2:") and ": no-route: " in first and "/api/books/{id}" in first


def test_json(check):
    (finding,) = check("--json").json["findings"]
    assert (finding["code"], finding["location"]["line"]) == ("no-route", 2)


def test_sarif_names_files_from_the_current_folder_and_carries_the_fix(check, tmp_path):
    (run,) = json.loads(check("--sarif").stdout)["runs"]
    (result,) = run["results"]
    assert result["ruleId"] in {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "app/web/%5Bshelf%5D/books.ts"}
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    region, lines = replacement["deletedRegion"], (tmp_path / "app/web/[shelf]/books.ts").read_text().splitlines()
    assert lines[region["startLine"] - 1][region["startColumn"] - 1 : region["endColumn"] - 1] == "boks"
    assert replacement["insertedContent"] == {"text": "books"}


def test_a_fingerprint_survives_a_change_of_line(check, tmp_path):
    def fingerprints():
        return [result["partialFingerprints"] for result in json.loads(check("--sarif").stdout)["runs"][0]["results"]]

    before, client = fingerprints(), tmp_path / "app/web/[shelf]/books.ts"
    client.write_text('fetch("/api/loans")\n' + client.read_text())
    added, moved = fingerprints()
    assert [moved] == before != [added]


def test_findings_of_one_prefix_are_grouped_with_the_setting_that_drops_them(seamline, check, tmp_path):
    (tmp_path / "app/web/[shelf]/books.ts").write_text("".join(f'fetch("/api/old/{name}")\n' for name in "abc"))
    heading, *rows, offer = check().stdout.splitlines()
    assert "`/api/old`" in heading and len(rows) == 3
    (tmp_path / "app/seamline.toml").write_text(offer.partition("seamline.toml: ")[2])
    assert seamline("check", "--root", "app", cwd=tmp_path).stdout == ""


def test_strict_fails_on_an_empty_workspace(seamline, tmp_path):
    [gap] = seamline("check", "--strict", "--json", cwd=tmp_path, exits=1).json["gaps"]
    assert gap["code"] == "no-server"


def test_doctor_and_requests_point_at_the_unresolved_request(seamline, tmp_path):
    write_fixture(tmp_path, MISSPELT)
    assert "2 (1 resolved, 0 external, 1 unresolved)" in seamline("doctor", cwd=tmp_path).stdout
    [line] = seamline("requests", "--unresolved", cwd=tmp_path).stdout.splitlines()
    assert line.startswith("app/web/[shelf]/books.ts:2:") and "no route serves" in line
