import os
import subprocess
import sys

import pytest

from fixtures import write_fixture


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("routes", "--root", "nowhere"), "the root nowhere does not exist"),
        (("routes", "--root", "README.md"), "the root README.md is not a folder"),
        (("handler", "web/src/api/books.ts"), "is not a position"),
        (("trace", "web/src/api/books.ts:15"), "is not a position"),
        (("handler", "web/src/api/books.ts:0:1"), "count from 1"),
        (("handler", "web/src/api/books.ts:99:1"), "ends at line 16"),
        (("handler", "web/src/api/books.ts:16:9"), "ends at column 1"),
        (("tables", "gone.py:1:1"), "no file gone.py"),
        (("tables", "a" * 300 + ".py:1:1"), "no file aaa"),
        (("routes", "--root", "a" * 300), "does not exist"),
        (("references", "README.md:1:1"), "is not Python, Java, TypeScript or JavaScript"),
        (("handler", "web/src/api/books.ts:1:1", "--root", "server"), "is outside the workspace"),
        (("trace", "books", "--json", "--mermaid"), "choose one"),
    ],
)
def test_bad_input_is_one_line(seamline, arguments, message):
    done = seamline(*arguments, exits=2)
    (line,) = done.stderr.splitlines()
    assert message in line and not done.stdout


@pytest.mark.parametrize(("setting", "message"), [("exclude = 3", "`exclude`"), ("[", "not valid TOML")])
def test_a_bad_setting_is_one_line(seamline, tmp_path, setting, message):
    (tmp_path / "seamline.toml").write_text(setting)
    (line,) = seamline("routes", cwd=tmp_path, exits=2).stderr.splitlines()
    assert "seamline.toml" in line and message in line


@pytest.mark.parametrize("url", ["localhost:8000/api/books/42", "DELETE 127.0.0.1:8000/api/books/42?x=1"])
def test_a_url_may_have_a_host_and_port_but_no_scheme(seamline, url):
    assert "remove_book" in seamline("trace", url).stdout


ODD_PATH = r"""
    --- web/[id]/page.ts
    export const load = () => fetch('/[bold]x/\u001b[2J/<b>"|`')
    --- main.py
    from fastapi import FastAPI
    app = FastAPI()
    @app.get('/[bold]x/\x1b[2J/<b>"|`')
    def __odd__(): ...
"""


def test_markup_and_escapes_from_source_stay_text(seamline, tmp_path):
    write_fixture(tmp_path, ODD_PATH)
    assert r"/[bold]x/\x1b[2J/<b>" in seamline("routes", cwd=tmp_path).stdout
    assert "web/[id]/page.ts:1:" in seamline("export", cwd=tmp_path).stdout


def test_source_text_cannot_leave_a_mermaid_label(seamline, tmp_path):
    write_fixture(tmp_path, ODD_PATH)
    chart = seamline("export", "--mermaid", cwd=tmp_path).stdout
    assert "#60;b#62;#34;#124;#96;" in chart and "#95;#95;odd#95;#95;" in chart


def test_a_terminal_without_unicode_still_gets_the_tree(seamline):
    done = seamline("trace", "books", env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert "called by RemoveButton" in done.stdout


def test_help_does_not_load_the_analyser():
    script = (
        "import atexit, sys; from seamline.cli.main import main;"
        "atexit.register(lambda: print('seamline.workspace' in sys.modules)); main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True, check=True)
    assert "routes" in done.stdout and done.stdout.endswith("False\n")


def test_roots_of_one_name_stay_apart(seamline, tmp_path):
    for name in "ab":
        server = f"from fastapi import FastAPI\napp = FastAPI()\n@app.get('/{name}')\ndef serve(): ...\n"
        write_fixture(tmp_path / name / "app", f"--- main.py\n{server}--- web.ts\nfetch('/{name}')\n")
    roots = ("--root", str(tmp_path / "a/app"), "--root", str(tmp_path / "b/app"))
    edges = seamline("export", "--json", *roots).json["edges"]
    assert [edge["target"] for edge in edges] == ["a/app/main.py#serve", "b/app/main.py#serve"]
    assert "b/app/main.py:4:5" in seamline("handler", "b/app/web.ts:1:8", *roots).stdout


def test_an_invalid_glob_is_told_and_stops_nothing(seamline, tmp_path):
    server = "from fastapi import FastAPI\napp = FastAPI()\n@app.get('/pots')\ndef pots(): ...\n"
    write_fixture(tmp_path, f"--- main.py\n{server}--- seamline.toml\nexclude = ['app/[id']\n")
    done = seamline("routes", "--root", str(tmp_path))
    assert "/pots" in done.stdout and "`app/[id` is not a valid glob" in done.stderr
