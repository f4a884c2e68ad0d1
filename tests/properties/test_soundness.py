"""What a generated program really sends is among the evaluated requests, or the answer says that it is unsure."""

import json
import random
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from fixtures import opened
from properties.programs import WORDS, generate, read_snippets, shrink, source
from seamline.boundaries.http import cursor
from seamline.domain.values import Piece
from seamline.workspace import Position

PROGRAMS_PER_SEED = 25
# Each runs the named functions with both values of their flag, and prints what they sent.
PYTHON_RECORDER = """
import json, sys, types
def request(method, url, **options):
    sent.append(f"{method.upper()} {url}")
sys.modules["requests"] = types.SimpleNamespace(request=request)
results = {}
for name in %s:
    sent = results[name] = []
    for flag in (True, False):
        module = {}
        exec(%r, module)
        module[name](flag)
print(json.dumps(results))
"""
NODE_RECORDER = """
const results = {};
for (const name of %s) {
    const sent = (results[name] = []);
    const fetch = async (url, options) => void sent.push(`${(options?.method ?? "GET").toUpperCase()} ${url}`);
    for (const flag of [true, false]) await new Function("fetch", %r + `return ${name}`)(fetch)(flag);
}
console.log(JSON.stringify(results));
"""
LANGUAGES = {
    "python": ("program.py", "import requests\n", PYTHON_RECORDER, [sys.executable, "-S", "-"]),
    "javascript": ("program.js", '"use strict";\n', NODE_RECORDER, ["node", "--input-type=module"]),
}
NEEDS_NODE = pytest.mark.skipif(not shutil.which("node"), reason="Node is not on the PATH")


def verdicts(programs, language):
    """For each program: "exact", "unsure" if an answer with unknowns or a caveat covers it, or what went wrong."""
    file, header, recorder, command = LANGUAGES[language]
    names = [f"probe{number}" for number in range(len(programs))]
    code = header + "".join(source(program, language, name) for program, name in zip(programs, names, strict=True))
    script = recorder % (json.dumps(names), code)
    sent = json.loads(subprocess.run(command, input=script, stdout=subprocess.PIPE, text=True, check=True).stdout)
    with opened(f"--- {file}\n" + code + "".join(f"{name}(unknown);\n" for name in names)) as fixture:
        calls = (Position(f"{fixture.root}/{file}", code.count("\n") + line, 0) for line in range(len(names)))
        return [verdict(fixture.workspace, at, sent[name]) for at, name in zip(calls, names, strict=True)]


def verdict(workspace, at, sent):
    links = [link for request in cursor.select(*workspace.locate(at)).requests for link in request.links]
    patterns = {pattern_of(link.variant) for link in links}
    sent = {request.partition("?")[0] for request in sent}
    if all(re.escape(request) in patterns for request in sent):
        return "exact"
    missed = [request for request in sent if not any(re.fullmatch(pattern, request) for pattern in patterns)]
    if not missed or workspace.handler(at).caveats:
        return "unsure"
    return f"it sent {missed}, and the evaluated requests are {sorted(patterns)}"


def pattern_of(variant):
    method = variant.method if isinstance(variant.method, str) else ".*"
    return method + r"\ " + "".join(re.escape(part.text) if type(part) is Piece else ".*" for part in variant.url)


def is_wrong(verdict):
    return verdict not in ("exact", "unsure")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("language", ["python", pytest.param("javascript", marks=NEEDS_NODE)])
def test_what_is_sent_was_evaluated(language, seed):
    rng, snippets = random.Random(seed), read_snippets(language)
    programs = [generate(rng, snippets) for _ in range(PROGRAMS_PER_SEED)]
    results = verdicts(programs, language)
    for program, result in zip(programs, results, strict=True):
        if is_wrong(result):
            least = shrink(program, lambda simpler: is_wrong(verdicts([simpler], language)[0]))
            pytest.fail(f"{verdicts([least], language)[0]}:\n{source(least, language, 'probe')}")
    # Answering "unknown" to everything would be sound too.
    assert results.count("exact") >= len(results) / 2


@pytest.mark.parametrize("language", ["python", pytest.param("javascript", marks=NEEDS_NODE)])
def test_each_step_alone(language):
    """The seeded programs need not draw every one."""
    snippets = [replace(one, words=WORDS[:2]) for one in read_snippets(language)]
    steps, send = [one for one in snippets if one.role == "step"], next(one for one in snippets if one.role == "send")
    results = verdicts([(step, send) for step in steps], language)
    assert {step.name: result for step, result in zip(steps, results, strict=True) if is_wrong(result)} == {}
