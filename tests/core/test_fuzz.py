"""Mutated and truncated source, and random route patterns, never raise."""

import random
import re
from pathlib import Path

import pytest

from seamline.answers.handler import handler_answer
from seamline.boundaries.http.cursor import select
from seamline.syntax.parsing import parse
from seamline.syntax.store import ParseStore
from seamline.workspace import Workspace

REPOSITORY = Path(__file__).parents[2]
SAMPLES = sorted(
    path
    for folder in ("examples", "oracle/references/projects")
    for path in (REPOSITORY / folder).rglob("*")
    if path.suffix in (".py", ".ts", ".tsx", ".java")
)
TOKEN = re.compile(r"\w+|\s+|.")


def mutated(dice, text):
    tokens = TOKEN.findall(text) or [""]
    for _ in range(dice.randint(1, 8)):
        at = dice.randrange(len(tokens))
        tokens[at] = dice.choice(
            ["", dice.choice(tokens), dice.choice("()[]{}<>'\"`@.,:=*\\\n"), tokens[at] * 2, "é😀"]
        )
    text = "".join(tokens)
    return text[: dice.randrange(len(text) + 1)] if dice.random() < 0.3 else text


def fuzz_source(seed, rounds):
    dice = random.Random(seed)
    workspace = Workspace([(REPOSITORY / folder).as_posix() for folder in ("examples", "oracle/references/projects")])
    for _ in range(rounds):
        path = dice.choice(SAMPLES)
        text = mutated(dice, path.read_text(encoding="utf-8"))
        workspace.set_buffer(path.as_posix(), text)
        for offset in dice.sample(range(len(text) + 3), 3):
            assert handler_answer(workspace.analysis, select(workspace.analysis, path.as_posix(), offset)).approximate
        assert workspace.export().approximate
        workspace.set_buffer(path.as_posix(), None)
    workspace.close()


@pytest.mark.parametrize("seed", range(3))
def test_mutated_source(seed):
    fuzz_source(seed, 120)


@pytest.mark.parametrize("seed", range(3))
def test_typing_gives_what_a_fresh_parse_does(seed):
    dice, store = random.Random(seed), ParseStore()
    for path in dice.sample(SAMPLES, 25):
        text = path.read_text(encoding="utf-8")
        for typed in (text, "\n" + text, mutated(dice, text), text + text, mutated(dice, text), text):
            assert store.parsed(path.name, typed.encode(), keep=False) == parse(path.suffix[1:], typed.encode())
    store.close()


def test_a_decorator_beside_a_definition_is_not_reused_from_the_last_keystroke():
    store = ParseStore()
    for outer, inner in ("aa", "ab", "bb"):
        text = f"@{outer}() export class A {{ @{inner}() /* why */ m() {{}} }}".encode()
        assert store.parsed("a.ts", text, keep=False) == parse("ts", text)
    store.close()


SERVERS = {
    "fast.py": "from fastapi import FastAPI\napp = FastAPI()\n@app.get({})\ndef f(): ...\n",
    "web.py": "from flask import Flask\napp = Flask('a')\n@app.get({})\ndef f(): ...\n",
    "urls.py": "from django.urls import path, re_path\ndef f(r): ...\nurlpatterns = [path({0}, f), re_path({0}, f)]\n",
    "node.js": "const express = require('express')\nconst app = express()\napp.get({}, () => 1)\n",
    "A.java": "import org.springframework.web.bind.annotation.*;\n@RestController class A {{ @GetMapping({}) void f() {{}} }}",
    "B.java": "import jakarta.ws.rs.*;\n@Path({}) class B {{ @GET void f() {{}} }}",
    "client.ts": "fetch({})\nfetch('/a/1')\n",
}
PIECES = [
    *"/{}<>()[]:*?+|^$.-a1,",
    "/",
    "/",
    "\\\\",
    "\\\\d",
    "(?P<a>",
    "(?:",
    "{a:",
    "<int:",
    ":a",
    "**",
    "{2,",
    "path",
]


def fuzz_patterns(seed, rounds, root):
    dice = random.Random(seed)
    (root / "settings.py").write_text('ROOT_URLCONF = "urls"')
    workspace = Workspace([root.as_posix()])
    for _ in range(rounds):
        pattern = '"' + "".join(dice.choices(PIECES, k=dice.randrange(9))) + '"'
        for name, template in SERVERS.items():
            workspace.set_buffer((root / name).as_posix(), template.format(pattern))
        assert all(row.path.startswith("/") for row in workspace.routes().routes)
        assert workspace.export().approximate
    workspace.close()


@pytest.mark.parametrize("seed", range(3))
def test_random_route_patterns(seed, tmp_path):
    fuzz_patterns(seed, 100, tmp_path)
