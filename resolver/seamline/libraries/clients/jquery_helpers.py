"""jQuery's `extend` and `each`, and the functions that a project adds to jQuery itself."""

from __future__ import annotations

import re

from seamline.base.memo import query
from seamline.domain.facts import Assigned
from seamline.domain.frames import Mode
from seamline.domain.values import (
    FALSE,
    TRUE,
    Cause,
    Const,
    External,
    Record,
    Seq,
    Unknown,
    Value,
    is_nothing,
    is_placeholder,
    join,
    text,
)
from seamline.libraries.clients.jquery import JQUERY
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.semantics.users import Mention, mentions

library = Library("typescript")
_MAX_WRITERS = 4
_EXTENDS_ITSELF = re.compile(rb"(?:\$|jQuery)\.extend\(\{\s*[\w/]")


@library.method(JQUERY, "extend")
def extend(call: Call) -> Value:
    """A first flag asks for a deep copy. A lone object extends jQuery itself. What is undefined is not copied."""
    is_deep = call.argument(0) == TRUE
    given = call.arguments[call.argument(0) in (TRUE, FALSE) :]
    if len(given) == 1:
        call.run.escape(*given)
        return call.run.call(External("globalThis.Object.assign"), (External(JQUERY), *given))
    given = [*given[:1], *(_defined(call, one) for one in given[1:])]
    return call.run.call(External("lodash.merge" if is_deep else "globalThis.Object.assign"), given, rest=call.rest)


def _defined(call: Call, source: Value) -> Value:
    if type(source) is not Record or not any(map(is_nothing, source.fields.values())):
        return source
    return call.run.record({name: one for name, one in source.fields.items() if not is_nothing(one)}, source.rest)


@library.method(JQUERY, "each")
def each(call: Call) -> Value | None:
    """The callback gets the index or key first, and ends the loop by returning false."""
    run, source = call.run, call.argument(0)
    pairs: list[tuple[Value, Value]]
    if type(source) is Record and source.fields and source.rest is None:
        pairs = [(text(key, call.at), value) for key, value in source.fields.items()]
    elif type(source) is Seq and source.items and source.more is None:
        pairs = [(Const(position), value) for position, value in enumerate(source.items)]
    else:
        return None
    for position, pair in enumerate(pairs):
        with run.iteration(position):
            if run.call(call.argument(1), pair) == FALSE:
                break
    return source


@library.attribute(JQUERY, "*")
def added(call: Call) -> Value | None:
    run = call.run
    units = _adding(run.project, call.name) if run.mode is Mode.REQUESTS and call.name != "fn" else ()
    if units is None:
        return Unknown(f"`$.{call.name}`, which too many files may define", cause=Cause.BUDGET)
    facts = (fact for unit in units for fact in run.project.effects_of(unit).of(Assigned))
    found = [
        one.value for one in facts if (one.target, one.name) == (JQUERY, call.name) and not is_placeholder(one.value)
    ]
    return join(found) if found else None


@query
def _adding(project: Project, name: str) -> tuple[Mention, ...] | None:
    """By the text of their files. None if there are too many."""
    word = re.escape(name.encode())
    assigned, listed = re.compile(rb"(?:\$|jQuery)\.%b ?=[^=]" % word), re.compile(rb"\b%b ?[:(]" % word)
    texts = (
        (file, project.files.text(file) or b"") for file in project.files.with_word("typescript", name, tests=False)
    )
    files = [
        file for file, text in texts if assigned.search(text) or (_EXTENDS_ITSELF.search(text) and listed.search(text))
    ]
    return (
        tuple(unit for file in files for unit in mentions(project, file, name)) if len(files) <= _MAX_WRITERS else None
    )
