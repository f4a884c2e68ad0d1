"""Input past a limit is refused with its reason, and the rest of the workspace still answers."""

import json
import os
import random
import subprocess
import sys

import pytest

from fixtures import check_handler, check_routes, opened, write_fixture
from seamline.base import regexes
from seamline.source.limits import refusal
from seamline.syntax.parsing import parse
from seamline.workspace import Workspace

WORKING = """
--- web/a.ts
fetch("/bo$0oks")
--- main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/books")
def books(): ...  # <- target
"""
GARBAGE = bytes(random.Random(1).choices(range(9, 127), k=400_000))
STAIRS = b"".join(b" " * level + b"if a:\n" for level in range(520)) + b" " * 520 + b"'text'\n"
REFUSED = {
    "huge.py": (b"a = 1\n" * 400_000, "larger than"),
    "binary.ts": (b"\x7fELF\0\0\0" * 10, "binary"),
    "bundle.js": (b"fetch('/books');" * 5_000, "minified"),
    "line.ts": (b"\n" * 900 + b"a = '" + b"x" * 300_000 + b"'", "a line of over"),
    "stairs.py": (STAIRS, "indented"),
    "comments.py": (b"def f():\n" + b"    # comment\n" * 10_000 + b"    pass\n", "comment lines"),
    "nested.ts": (b"a = " + b"[" * 3_000 + b"]" * 3_000, "nested"),
    "garbage.ts": (GARBAGE, "syntax errors"),
}

UNDER_A_MEMORY_CAP = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (900 << 20, 900 << 20))
from seamline.workspace import Position, Workspace, analysis_thread
def work():
    root, buffers = sys.argv[1], sys.argv[2:]
    workspace = Workspace([root])
    for path in buffers:
        workspace.set_buffer(f"{root}/{path.rpartition('/')[2]}", open(path, encoding="utf-8").read())
    list(workspace.index())
    names = [target.name for target in workspace.handler(Position(root + "/web/a.ts", 0, 9)).targets]
    print(json.dumps([names, {one.file.rpartition("/")[2]: one.reason for one in workspace.status.skipped}]))
analysis_thread(work).join()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory cap")
@pytest.mark.parametrize("in_buffers", [False, True], ids=["on disk", "in buffers"])
def test_what_would_crash_or_stall_a_parser_is_skipped(tmp_path, in_buffers):
    root = write_fixture(tmp_path / "root", WORKING).root
    folder = tmp_path if in_buffers else root
    for name, (content, _) in REFUSED.items():
        (folder / name).write_bytes(content)
    buffers = [str(folder / name) for name in REFUSED] if in_buffers else []
    command = [sys.executable, "-c", UNDER_A_MEMORY_CAP, str(root), *buffers]
    names, skipped = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert names == ["books"]
    assert skipped.keys() == REFUSED.keys()
    assert all(reason in skipped[name] for name, (_, reason) in REFUSED.items())


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_pipes_and_symlink_loops_are_passed_over(tmp_path):
    fixture = write_fixture(tmp_path, WORKING)
    for name in ("pipe.py", "web/.env", "seamline.toml"):
        os.mkfifo(tmp_path / name)
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "self.ts").symlink_to(tmp_path / "self.ts")
    workspace = Workspace([tmp_path.as_posix()])
    list(workspace.index())
    assert workspace.status.files == 2
    assert workspace.handler(fixture.cursor).status == "exact"


@pytest.mark.skipif(not os.path.exists("/proc/self/mem"), reason="needs a file that even root cannot read")
def test_an_unreadable_file_is_listed(tmp_path):
    write_fixture(tmp_path, WORKING)
    (tmp_path / "locked.py").symlink_to("/proc/self/mem")
    workspace = Workspace([tmp_path.as_posix()])
    list(workspace.index())
    assert [one.reason.partition(":")[0] for one in workspace.status.skipped] == ["unreadable"]


def test_a_broken_config_file_is_listed_and_the_rest_answers():
    with opened(
        WORKING + '--- web/tsconfig.json\n{ "compilerOptions": \n--- web/b.ts\nimport { x } from "y"\nx.get("/a")'
    ) as fixture:
        list(fixture.workspace.index())
        assert [one.file.rpartition("/")[2] for one in fixture.workspace.status.skipped] == ["tsconfig.json"]
        assert fixture.workspace.handler(fixture.cursor).status == "exact"


@pytest.mark.parametrize(
    "step", ["a{0} + a{0}", "[a{0}, a{0}].join('')", "a{0}.replaceAll('x', a{0})", "[...a{0}, ...a{0}]"]
)
def test_a_value_that_doubles_at_each_step(step):
    doubling = "".join(f"const a{n + 1} = {step.format(n)}\n" for n in range(60))
    start = "['x']" if "..." in step else "'xx'"
    client = f"--- web/b.ts\nconst a0 = {start}\n{doubling}fe$0tch('/books?' + a60)\n"
    check_handler(WORKING.replace("$0", "") + client)


def test_recursion_and_endless_loops():
    check_handler(
        WORKING.replace("$0", "")
        + """--- web/b.ts
const f = (n) => f(n) + g(n) + f(n), g = (n) => g(n) + f(n) + g(n)
const a = b, b = a
class A extends B {}
class B extends A {}
export function run() { while (true) { f(a); new A().x() } fe$0tch("/books") }
"""
    )


def test_routers_that_mount_each_other():
    check_routes(
        """
        --- main.py
        from fastapi import APIRouter, FastAPI
        app, one, two = FastAPI(), APIRouter(), APIRouter()
        @two.get("/x")
        def x(): ...
        one.include_router(two, prefix="/two")
        two.include_router(one, prefix="/one")
        app.include_router(one)
        """,
        ["GET /two/x x"],
    )


@pytest.mark.parametrize(
    "source", [r"(a+)+$", r"(a|aa)*b", r"(\w+\s?)*$", r"(x*){9,}y", ".*" * 12 + "z", "a?" * 40 + "a" * 40]
)
def test_a_regex_that_backtracks_is_never_run(source):
    assert regexes.compiled(source) is None


def test_a_route_with_such_a_regex_still_matches():
    check_handler(f"""
        --- web/a.ts
        fetch("/wo$0rds/{"a" * 60}!")
        --- urls.py
        from django.urls import re_path
        def words(request, word): ...  # <- target
        urlpatterns = [re_path(r"^words/(?P<word>(a+)+.)$", words)]
        --- settings.py
        ROOT_URLCONF = "urls"
    """)


def test_a_parse_that_was_stopped_leaves_nothing_for_the_next():
    assert parse("ts", GARBAGE).refusal
    assert list(parse("ts", b"const a = 1").units) == ["a"]


@pytest.mark.parametrize(
    ("opening", "lines", "is_skipped"),
    [
        ("// notice\n/******/ var modules = {}", 10_000, True),
        ("var __commonJS = (make) => make", 10_000, True),
        ("/*! Trowel 1.0 */", 10_000, True),
        ("if (typeof define === 'function' && define.amd) define(make)", 10_000, True),
        ("if (define.amd) define(make); else make(require('../client'))", 10_000, False),
        ("/*! Trowel 1.0 */", 1_000, False),
        ("// our own", 10_000, False),
    ],
)
def test_a_large_bundle_is_skipped(opening, lines, is_skipped):
    assert bool(refusal((opening + "\nvar depth = 10" * lines).encode(), "js")) == is_skipped
