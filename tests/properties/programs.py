"""Generates small programs that compute a URL and a method, and send them.

A program is a tree of snippets from `snippets_LANGUAGE.txt`. A `step` changes the variables `url` and `method`, a
`block` holds further snippets at `$BODY`, and a `send` ends the program. Text after `--- top` goes to the module's
top level. `$N` makes a name unique, and `$A` and `$B` are random words.
"""

import re
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path

WORDS = ("books", "shelves", "v2", "new", "loans", "7")
FUNCTIONS = {
    "python": 'def {}(flag):\n    url, method = "/api", "GET"\n{}\n',
    "javascript": 'async function {}(flag) {{\n    let url = "/api", method = "GET";\n{}\n}}\n',
}


@dataclass(frozen=True)
class Snippet:
    role: str
    name: str
    body: str
    top: str
    words: tuple = ()
    inner: tuple = ()


def read_snippets(language):
    text = (Path(__file__).parent / f"snippets_{language}.txt").read_text(encoding="utf-8")
    return parse_snippets(text)


def parse_snippets(text):
    _, *parts = re.split(r"^=== (\w+): (.+)\n", text, flags=re.MULTILINE)
    return [
        Snippet(role, name, *(half.strip("\n") for half in code.partition("--- top\n")[::2]))
        for role, name, code in zip(parts[0::3], parts[1::3], parts[2::3], strict=True)
    ]


def generate(rng, snippets):
    def sequence(depth):
        roles = ("step", "block") if depth < 2 else ("step",)
        return tuple(pick(roles, depth) for _ in range(rng.randint(1, 3 - depth)))

    def pick(roles, depth):
        snippet = rng.choice([snippet for snippet in snippets if snippet.role in roles])
        inner = sequence(depth + 1) if snippet.role == "block" else ()
        return replace(snippet, words=tuple(rng.sample(WORDS, 2)), inner=inner)

    return (*sequence(0), pick(("send",), 0))


def source(program, language, name):
    """The program as a function of one flag, after the top-level code that it needs."""
    tops = []

    def render(snippets):
        bodies = []
        for snippet in snippets:
            values = {"N": f"_{name}_{len(tops)}", "A": snippet.words[0], "B": snippet.words[1]}
            body, top = (fill(code, values) for code in (snippet.body, snippet.top))
            tops.append(top)
            inner = render(snippet.inner)
            bodies.append(re.sub(r"( *)\$BODY", lambda slot, inner=inner: textwrap.indent(inner, slot[1]), body))
        return "\n".join(bodies)

    function = FUNCTIONS[language].format(name, textwrap.indent(render(program), "    "))
    return "\n".join([*filter(None, tops), function])


def fill(code, values):
    return re.sub(r"\$([NAB])(?!ODY)", lambda slot: values[slot[1]], code)


def smaller(snippets):
    """Every way to leave out one snippet, or to replace a block by its contents."""
    for position, snippet in enumerate(snippets):
        before, after = snippets[:position], snippets[position + 1 :]
        if snippet.role != "send" and len(snippets) > 1:
            yield (*before, *after)
        if snippet.inner:
            yield (*before, *snippet.inner, *after)
        for inner in smaller(snippet.inner):
            yield (*before, replace(snippet, inner=inner), *after)


def shrink(program, fails):
    while simpler := next(filter(fails, smaller(program)), None):
        program = simpler
    return program
