"""The committed answers are whole, and damaged ones are rejected."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace

from oracle.references.answers import FROZEN, load, verify
from oracle.references.catalog import PROJECTS, Checkout, OracleError, Own, Wheel
from oracle.references.score import frozen_names, project_of
from oracle.references.tools import JDTLS, NPM

PROJECT = PROJECTS["own-python"]
REAL = [name for name, project in PROJECTS.items() if not isinstance(project.origin, Own)]


@pytest.fixture
def answers():
    return load(FROZEN / "own-python.json")


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(PROJECT.root(None), tmp_path / "copy")


def test_every_project_is_frozen_and_every_real_one_twice():
    assert set(frozen_names()) == {*PROJECTS, *(f"{name}.fresh" for name in REAL)}


@pytest.mark.parametrize("name", frozen_names())
def test_frozen_answers_are_large_enough_and_from_the_pinned_tools(name):
    answers, project = load(FROZEN / f"{name}.json"), project_of(name)
    tool, version = {
        "python": ("pyright", NPM["pyright"]),
        "java": ("jdtls", JDTLS),
        "typescript": ("tsserver", NPM["typescript"]),
    }[project.language]
    assert answers.tools[tool].startswith(version)
    assert answers.origin == str(project.origin)
    assert len(answers.queries) >= (30 if isinstance(project.origin, Own) else 50)
    assert all(query.sites for query in answers.queries)


@pytest.mark.parametrize("name", [name for name in frozen_names() if not isinstance(project_of(name).origin, Checkout)])
def test_frozen_answers_fit_their_sources(name):
    project = project_of(name)
    verify(load(FROZEN / f"{name}.json"), project, project.root(None))


@pytest.mark.parametrize("name", REAL)
def test_a_fresh_draw_shares_no_query_with_the_first(name):
    first, fresh = load(FROZEN / f"{name}.json"), load(FROZEN / f"{name}.fresh.json")
    assert first.seed != fresh.seed
    assert not first.drawn() & fresh.drawn()


@pytest.mark.parametrize(
    "damage",
    [
        lambda root: (root / "dispatch.py").write_text("# moved\n"),
        lambda root: (root / "dispatch.py").unlink(),
        lambda root: (root / "dispatch_again.py").write_text("from depot import Van\n"),
    ],
    ids=["changed", "removed", "added"],
)
def test_a_stale_hash_is_rejected(answers, root, damage):
    damage(root)
    with pytest.raises(OracleError, match=r"stale hash.*dispatch"):
        verify(answers, PROJECT, root)


def test_crlf_line_ends_are_not_stale(answers, root):
    for path in root.rglob("*.py"):
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    verify(answers, PROJECT, root)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (lambda query: [], "no queries"),
        (lambda query: [query, query], "asked twice"),
        (lambda query: [replace(query, sites=[])], "has no sites"),
        (lambda query: [replace(query, sites=query.sites * 2)], "repeats a site"),
        (lambda query: [replace(query, sites=[f"{query.file}:{query.line}"])], "its own declaration"),
        (lambda query: [replace(query, sites=["dispatch.py:9999"])], "no code in scope"),
        (lambda query: [replace(query, sites=["dispatch.py:0"])], "no code in scope"),
        (lambda query: [replace(query, sites=["elsewhere.py:1"])], "no code in scope"),
        (lambda query: [replace(query, col=query.col + 1)], "not at that position"),
        (lambda query: [replace(query, name="renamed")], "not at that position"),
    ],
)
def test_an_empty_or_inconsistent_row_is_rejected(answers, rows, message):
    with pytest.raises(OracleError, match=message):
        verify(replace(answers, queries=rows(answers.queries[0])), PROJECT, PROJECT.root(None))


def test_a_row_without_a_position_is_rejected_on_reading(tmp_path):
    damaged = tmp_path / "damaged.json"
    damaged.write_bytes((FROZEN / "own-python.json").read_bytes().replace(b'"col"', b'"column"', 1))
    with pytest.raises(OracleError, match=r"damaged.json.*col"):
        load(damaged)


def test_a_wheel_with_another_hash_is_not_unpacked(tmp_path, monkeypatch):
    def pip(command, **_):
        with zipfile.ZipFile(Path(command[command.index("--dest") + 1], "tiny-1-py3-none-any.whl"), "w") as wheel:
            wheel.writestr("tiny.py", "")
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, "run", pip)
    with pytest.raises(OracleError, match="pinned sha256"):
        Wheel("tiny", "1", "0" * 64).unpack(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_the_java_project_compiles(tmp_path):
    project = PROJECTS["own-java"]
    root = project.root(None)
    command = ["javac", "-Xdoclint:reference", "-d", tmp_path, *project.sources(root)]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
