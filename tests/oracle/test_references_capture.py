"""The draw, and the guards that stop a capture, against a scripted reference server."""

from collections import Counter
from contextlib import nullcontext
from itertools import islice

import pytest

from oracle.lsp_client import LspError
from oracle.references import servers, tools
from oracle.references.answers import freeze, load
from oracle.references.capture import capture, main
from oracle.references.catalog import PROJECTS, OracleError, Own, Project
from oracle.references.declarations import Declaration, declarations
from oracle.references.draw import SHARES, Draw

PROJECT = Project("tiny", "python", Own("tiny"))
LINES = range(1, 21)


class ScriptedServer:
    """Every declaration is bound and used on the first line of `user`, but for those on the lines named."""

    def __init__(self, unbound=(), unused=(), silent=(), unstable=(), slow=(), user="use.py"):
        self.versions = {"scripted": "1"}
        self.unbound, self.unused, self.silent, self.unstable, self.slow = unbound, unused, silent, unstable, slow
        self.user = user
        self.asked = Counter()

    def definitions(self, file, line, column):
        return set() if line in self.unbound else {(file, line)}

    def references(self, file, line, column, *, declaration):
        self.asked[line] += 1
        if line in self.slow:
            raise LspError("no reply in 300 s")
        if line in self.silent:
            return set()
        if line in self.unused:
            return {(file, line)} if declaration else set()
        return {(file, line), ("../typeshed/x.pyi", 1), (self.user, self.asked[line] if line in self.unstable else 1)}


@pytest.fixture
def root(tmp_path):
    (tmp_path / "names.py").write_text("".join(f"def f{line}(): ...\n" for line in LINES))
    (tmp_path / "use.py").write_text("print(1)\nprint(2)\n")
    return tmp_path


def test_a_capture_keeps_sites_in_scope_and_records_what_it_passed_over(root):
    answers = capture(ScriptedServer(unbound=[1], unused=[2]), PROJECT, root, seed=1, count=None)
    assert [(query.name, query.sites) for query in answers.queries] == [(f"f{n}", ["use.py:1"]) for n in LINES[2:]]
    assert ([row.name for row in answers.unbound], [row.name for row in answers.unreferenced]) == (["f1"], ["f2"])
    assert (answers.tools, set(answers.hashes)) == ({"scripted": "1"}, {"names.py", "use.py"})


def test_a_second_draw_avoids_the_first(root):
    first = capture(ScriptedServer(), PROJECT, root, seed=1, count=10)
    second = capture(ScriptedServer(), PROJECT, root, seed=2, count=10, taken=first.drawn())
    assert len(first.drawn() | second.drawn()) == len(LINES)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ({"unstable": [7]}, "two replies differ for function f7"),
        ({"silent": [7]}, "unexpected empty set for function f7"),
        ({"unused": LINES[:15]}, "unexpected empty sets: 15 of 20"),
        ({"unbound": LINES[:3]}, "3 of 20 declarations are not bound"),
        ({"unused": [7]}, "only 19 declarations have sites"),
    ],
)
def test_a_doubtful_server_stops_the_capture(root, script, message):
    with pytest.raises(OracleError, match=message):
        capture(ScriptedServer(**script), PROJECT, root, seed=1, count=len(LINES))


def test_an_empty_set_that_the_catalog_expects_is_passed_over(root):
    project = Project("tiny", "python", Own("tiny"), unsearchable=("names.py:7",))
    answers = capture(ScriptedServer(silent=[7]), project, root, seed=1, count=None)
    assert ([row.name for row in answers.unbound], answers.unreferenced) == (["f7"], [])


def test_a_timeout_stops_the_command_and_freezes_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(servers, "start", lambda *_: nullcontext(ScriptedServer(slow=range(30), user="dispatch.py")))
    assert main(["own-python", "--frozen", str(tmp_path)]) == 2
    assert "no reply in 300 s" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_command_refuses_an_existing_file_before_it_installs_anything(tmp_path, capsys):
    (tmp_path / "own-java.json").write_text("kept")
    assert main(["own-java", "--frozen", str(tmp_path), "--tools", str(tmp_path / "tools")]) == 2
    assert "never overwritten" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_a_frozen_file_reads_back_and_cannot_be_written_twice(root):
    answers = capture(ScriptedServer(), PROJECT, root, seed=1, count=3)
    freeze(answers, root / "tiny.json")
    with pytest.raises(FileExistsError):
        freeze(capture(ScriptedServer(), PROJECT, root, seed=2, count=3), root / "tiny.json")
    assert load(root / "tiny.json") == answers


def test_only_imports_that_are_declared_absent_may_fail():
    servers.require_imports(PROJECTS["umami"], ["react", "@/generated/prisma/client", "./global.css"])
    with pytest.raises(OracleError, match=r"import error: \./gone, @/lib/gone$"):
        servers.require_imports(PROJECTS["umami"], ["react", "./gone", "@/lib/gone"])
    with pytest.raises(OracleError, match="import error: requests"):
        servers.require_imports(PROJECT, ["requests"])


def test_a_half_loaded_project_is_not_ready(root):
    with pytest.raises(OracleError, match=r"not ready.*use.py"):
        servers.require_loaded(PROJECT, root, ["names.py"])


def test_a_tool_of_another_version_is_refused(tmp_path):
    package = tmp_path / "node/node_modules/typescript"
    package.mkdir(parents=True)
    (package / "package.json").write_text('{"version": "7.0.0"}')
    with pytest.raises(OracleError, match=r"7\.0\.0, not 5\.9\.3"):
        tools.npm_package(tmp_path, "typescript")


def test_the_draw_depends_on_its_seed_alone_and_keeps_the_shares():
    pool = [Declaration("x", kind, f"{kind}.py", line, 1) for kind in SHARES for line in range(1, 60)]

    def kept(pool, seed):
        draw, rows = Draw(pool, seed), []
        for row in islice(draw, sum(SHARES.values())):
            draw.keep(row)
            rows.append(row)
        return rows

    assert kept(pool, 1) == kept(pool[::-1], 1) != kept(pool, 2)
    assert Counter(row.kind for row in kept(pool, 1)) == SHARES


@pytest.mark.parametrize(
    ("file", "source", "expected"),
    [
        (
            "a.py",
            "K = 1\nK = 2\nclass C:\n  a: int\n  def m(self, p):\n    self.a = 1\n    self.b = 2\n    v = p\n"
            "def f(): ...",
            "constant K, type C, field a, method m, parameter p, field b, local v, function f",
        ),
        (
            "A.java",
            "class A { static final int K = 1; int a; A() {} void m() { int v; } void m(int p) {} }",
            "type A, constant K, field a, constructor A, method m, local v, method m, parameter p",
        ),
        (
            "a.tsx",
            "const K = 1, f = (p) => { let v }; class C { constructor(private a) {} m() {} } type T = { b: 1 }",
            "constant K, function f, parameter p, local v, type C, field a, method m, type T, field b",
        ),
    ],
)
def test_each_symbol_is_declared_once_with_its_kind(tmp_path, file, source, expected):
    (tmp_path / file).write_text(source)
    assert ", ".join(f"{row.kind} {row.name}" for row in declarations(tmp_path, file)) == expected


def test_columns_count_characters(tmp_path):
    (tmp_path / "a.py").write_text('\r\n"é😀"; name = 1', encoding="utf-8-sig", newline="")
    assert declarations(tmp_path, "a.py") == [Declaration("name", "constant", "a.py", 2, 7)]
