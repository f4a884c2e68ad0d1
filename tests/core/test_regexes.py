"""No regular expression of Seamline's own can stall it: see `tests/backtracking.py` for how that is told."""

import ast
import importlib
import re
from pathlib import Path

import pytest

from seamline.base import regexes
from seamline.base.scanning import HTML_COMMENT
from tests.backtracking import growth

TOP = Path(__file__).parents[2]
SCANS = {"search", "findall", "finditer", "sub", "subn", "split"}
# These read only a file's path, a name, a route, a setting or a workspace's own pattern.
ON_SHORT_TEXT = (
    "seamline.answers.unused.entry_points _LOADED_BY_PATH",
    "seamline.base.regexes",
    "seamline.libraries.clients.page_files",
    "seamline.libraries.clients.svelte",
    "seamline.libraries.orms.objection _TOKEN",
    "seamline.libraries.orms.peewee",
    "seamline.libraries.proxies.upstreams",
    "seamline.libraries.rpc.sveltekit_pages _SERVER_FILE",
    "seamline.libraries.rpc.sveltekit_pages stem",
    "seamline.libraries.servers.",
    "seamline.source.settings",
)


class _Scope(dict):
    """A module's names. Any other is a word from the workspace, which is escaped before it joins a pattern."""

    def __missing__(self, name):
        if name in ("re", "map"):
            raise KeyError(name)
        return "word"


def own_patterns():
    """Each with its place, and the methods that it is used with."""
    for package in ("resolver", "lsp"):
        for path in sorted((TOP / package).rglob("*.py")):
            if "\nimport re\n" in (source := path.read_text(encoding="utf-8")):
                module = importlib.import_module(".".join(path.relative_to(TOP / package).with_suffix("").parts))
                yield from _patterns_in(module, source)


def _patterns_in(module, source):
    tree, scope = ast.parse(source), _Scope(vars(module))
    names = {one.value: ast.unparse(one.targets[0]) for one in ast.walk(tree) if type(one) is ast.Assign}
    chained = {one.value: {one.attr} for one in ast.walk(tree) if type(one) is ast.Attribute}
    for call in ast.walk(tree):
        match call:
            case ast.Call(func=ast.Attribute(value=ast.Name(id="re"), attr=method)) if method != "escape":
                try:
                    pattern = eval(ast.unparse(call.args[0]), {"re": re}, scope)
                except (TypeError, AttributeError, ValueError, KeyError):
                    continue  # it is put together from a function's own values
                flags = sum({getattr(re, name) for name in re.findall(r"\bre\.([A-Z]+)\b", ast.unparse(call))})
                used = set(re.findall(rf"\b{re.escape(names.get(call, '?'))}\.(\w+)", source)) - {"pattern"}
                methods = (chained.get(call) or used or {"search"}) if method == "compile" else {method}
                yield f"{module.__name__} {names.get(call, '')}".strip(), pattern, flags, methods


def degree_of(pattern, flags, methods):
    text = pattern.decode("latin-1") if type(pattern) is bytes else pattern
    return growth(text, flags, anchored=not methods & SCANS, whole=methods == {"fullmatch"})


def test_every_pattern_is_linear_or_else_quadratic_on_short_text():
    patterns = list(own_patterns())
    found = ((place, *degree_of(*pattern)) for place, *pattern in patterns)
    slow = [(place, degree, text) for place, degree, text in found if degree > 1 + place.startswith(ON_SHORT_TEXT)]
    assert len(patterns) > 300
    assert not slow


@pytest.mark.parametrize(
    ("pattern", "degree"),
    [
        (r"^(?:\s|/\*(?s:.*?)\*/)*?x", 3),
        (r"^(\w+\s?)*$", 3),
        (r"\s*(.*?)\s+in", 3),
        (r"<!--.*?-->", 2),
        (r"\w+\.json", 2),
        (r"\b\w++\.json", 1),
        (r"/\*.*?(?:\*/|\Z)", 1),
    ],
)
def test_the_kinds_are_told_apart(pattern, degree):
    assert growth(pattern)[0] == degree


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (b"a <!-- b - c --> d -->", [b"<!-- b - c -->"]),
        (b"<!-- <!-- <b> --->", [b"<!-- <!-- <b> --->"]),
        (b"<!-- a", []),
    ],
)
def test_an_enclosed_text_ends_at_its_first_closing(text, found):
    assert re.findall(HTML_COMMENT, text, re.DOTALL) == found


def test_a_workspace_s_pattern_with_many_repeats_in_a_row_is_not_run():
    assert regexes.compiled(r"(.*)(.*)(.+)(.*?)!") is None
    assert regexes.compiled(r"^(.*)/(.*)/(.+)/(.*?)$")
