import pytest
import rignore

from fixtures import check_handler, check_routes, opened
from seamline.source.settings import read_settings


def walker_reads(pattern, folder):
    """Once it has a pattern of files to include, it lists no others."""
    (folder / "unmatched.txt").touch()
    return folder / "unmatched.txt" not in rignore.walk(folder, overrides=[pattern])


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("app/[id", "a `[` that is not closed"),
        ("[]", "a `[` that is not closed"),
        ("[!]", "a `[` that is not closed"),
        ("*.{ts,js", "a `{` that is not closed"),
        ("a}{", "a `}` that closes nothing"),
        ("v[9-0]", "the range `9-0`, which runs backwards"),
        ("legacy\\", "a `\\` that escapes nothing"),
    ],
)
def test_an_invalid_glob_is_named_with_its_cause(tmp_path, pattern, cause):
    assert not walker_reads(pattern, tmp_path)
    settings, [problem] = read_settings({}, {"exclude": [pattern, "old"]})
    assert settings.exclude == ("old",)
    assert problem.message == f"`exclude`: `{pattern}` is not a valid glob: it has {cause}"


@pytest.mark.parametrize(
    "pattern", ["[]]", "[!a-c-]", "[{]", "a]", r"\[id", r"\{", "z-a", "*.{ts,js}", "a/**/b", "a\\/", "a\\\\", "é"]
)
def test_a_valid_glob_is_kept(tmp_path, pattern):
    assert walker_reads(pattern, tmp_path)
    settings, problems = read_settings({}, {"exclude": [pattern]})
    assert (settings.exclude, problems) == ((pattern,), ())


def test_an_entry_point_may_start_with_the_current_folder():
    check_routes(
        """
        --- seamline.toml
        entryPoints = ["./main.py"]
        --- main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/pots")
        def pots(): ...
        """,
        ["GET /pots pots"],
    )


SHOP = """
    --- api/main.py
    from fastapi import FastAPI
    app = FastAPI()
    @app.get("/api/books")
    def books(): ...  # <- target
"""


@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ('hosts = ["*.shop.example"]', "https://eu.api.shop.example:8443/api/books"),
        ('hosts = ["shop.example:*"]', "https://shop.example:8443/api/books"),
        ('rewrites = [{ from = "/gate/*", to = "/api/*" }]', "/gate/books"),
        ('rewrites = [{ from = "^/gate", to = "http://backend:8000/api" }]', "/gate/books"),
    ],
)
def test_a_wildcard_does_what_it_looks_like(setting, url):
    check_handler(f'{SHOP}    --- seamline.toml\n    {setting}\n    --- web/a.ts\n    fetch("$0{url}")\n')


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('hosts = ["a.example, b.example"]', "is not one host"),
        ('rewrites = [{ from = "/gate/(.*)", to = "/$1" }]', "is a pattern"),
        ('exclude = ["!api"]', "takes nothing back"),
        ('exclude = ["../api"]', "relative to the root"),
        ('exclude = ["web/[id]"]', "write its brackets"),
        ('ignoreFindings = ["no_route"]', "neither a path nor a code"),
        ('entryPoints = ["api/main.py:register"]', "does not define `register`"),
        ('aliases = { "acme.Router" = "fastapi.Router" }', "`fastapi.Router` is not the import path"),
    ],
)
def test_a_setting_that_can_do_nothing_warns(setting, cause):
    with opened(f"{SHOP}    --- web/[id]/page.ts\n    --- seamline.toml\n    {setting}\n") as fixture:
        [problem] = fixture.workspace.setting_problems
        assert cause in problem.message and problem.origin.endswith("/seamline.toml") and not problem.stops_commands
