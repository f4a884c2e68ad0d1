"""The weaker doubts about a function's tables. There are too many to show, unless no table was found."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.boundaries.sql.tables import Step, reach, uses
from seamline.domain.dialects import dialect_of
from seamline.domain.facts import Called, Loss
from seamline.domain.invocations import Invocation
from seamline.domain.values import Cause, Function
from seamline.index.overriding import implementations
from seamline.interpreter.engine import summary
from seamline.rules.analysis import Analysis
from seamline.rules.definitions import definition_at
from seamline.rules.queries import UnknownCollaborator, UnknownMethod
from seamline.semantics.program import headers
from seamline.source.paths import Language

_MODIFIERS = re.compile(rb"[ \t]*(?:[\w<>\[\],]+[ \t]+)*")
_MAX_CANDIDATES, _MAX_CALLS_BELOW = 8, 12  # of the functions that a call may mean, and from each of them


def blind_spots(analysis: Analysis, invocation: Invocation) -> Iterator[Loss]:
    outcome = summary(analysis, invocation)
    for fact in outcome.of(UnknownCollaborator):
        yield _doubt(f"`{fact.written}` could not be followed", fact.at)
    for call in outcome.of(UnknownMethod):
        if namesake := _namesake_with_tables(analysis, dialect_of(call.at.file).language, call.name):
            yield _doubt(f"`{call.name}` is called on an unknown object, and `{namesake.unit}` uses tables", call.at)
    for called in outcome.of(Called):
        overrides = implementations(analysis, called.virtual, called.invocation.callee.at) if called.virtual else ()
        if override := _first_with_tables(analysis, overrides):
            yield _doubt(f"the override `{override.unit}`, which uses tables, may run here", called.at)


def _doubt(message: str, at: Anchor) -> Loss:
    return Loss("tables", Cause.UNMODELLED_CALL, message, at)


@query
def _namesake_with_tables(analysis: Analysis, language: Language, name: str) -> Anchor | None:
    """A function or method of this name. A name alone gives no edge, but it is ground for doubt."""
    holders = analysis.files.with_word(language, name, tests=False)
    files = (file for file in holders if _may_declare(analysis.files.text(file) or b"", name))
    named = ((file, one.key) for file in files for one in headers(analysis, file).values() if one.name == name)
    definitions = (definition_at(analysis, file, key) for file, key in named)
    return _first_with_tables(analysis, (one for one in definitions if type(one) is Function))


def _may_declare(source: bytes, name: str) -> bool:
    """It spares parsing the files that only call it. The search starts from the name, as a literal is found fast."""
    uses = re.finditer(re.escape(name.encode()) + rb"[ \t]*[(<]", source)
    return any(_MODIFIERS.fullmatch(source, source.rfind(b"\n", 0, use.start()) + 1, use.start()) for use in uses)


def _first_with_tables(analysis: Analysis, functions: Iterable[Function]) -> Anchor | None:
    for function in islice(functions, _MAX_CANDIDATES):
        run = analysis.inspector(function.at)
        steps = reach(analysis, [Step(run.invocation(run.bound(function)))])
        if any(uses(analysis, step.invocation) for step in islice(steps, _MAX_CALLS_BELOW)):
            return function.at
    return None
