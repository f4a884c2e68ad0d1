import pytest
import rignore

from fixtures import check_routes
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
