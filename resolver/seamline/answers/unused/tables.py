"""Tables that no code touches."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import get_args

from seamline.answers.subjects import function_around
from seamline.answers.tables import route_steps, touches
from seamline.answers.unused.entry_points import is_migration
from seamline.base.anchors import TEXT_UNIT, Anchor
from seamline.boundaries.http.routes import route_table
from seamline.boundaries.sql.tables import Step, models
from seamline.domain.facts import Model
from seamline.rules.analysis import Analysis
from seamline.semantics.program import headers
from seamline.source.paths import Language, language_of

_MAX_FUNCTIONS = 40  # a name that more functions than this hold is taken for used


def untouched(analysis: Analysis) -> list[Model]:
    """No route reaches them, nor any function that names them, and no model in use relates to them."""
    known = [model for model in models(analysis).by_key.values() if model.table]
    routes = route_table(analysis).routes if known else ()
    used = _reached(analysis, (step for route in routes if route.handler for step in route_steps(route)))
    for model in known:
        if model.table not in used:
            steps = _naming_functions(analysis, model)
            used |= _reached(analysis, steps) if len(steps) <= _MAX_FUNCTIONS else {model.table}
    live = [model for model in known if model.table in used]
    return [
        model
        for model in known
        if model.table not in used
        and not analysis.files.is_test(model.at.file)
        and not _is_related(analysis, model, live)
    ]


def _reached(analysis: Analysis, starts: Iterable[Step]) -> set[str | None]:
    """One walk for each start, since a walk's budget is for one."""
    return {touch.name for start in dict.fromkeys(starts) for touch in touches(analysis, [start])}


def _spellings(model: Model) -> set[str]:
    """A schema file's model is reached through a property of its client."""
    through_client = model.name[:1].lower() + model.name[1:] if model.at.unit == TEXT_UNIT else model.name
    return {model.name, model.table or model.name, through_client}


def _naming_functions(analysis: Analysis, model: Model) -> list[Step]:
    found: dict[Step, None] = {}
    for file, offset in _occurrences(analysis, model):
        if function := function_around(analysis, file, offset):
            found[Step(function)] = None
        if len(found) > _MAX_FUNCTIONS:
            break
    return list(found)


def _occurrences(analysis: Analysis, model: Model) -> Iterator[tuple[str, int]]:
    files, own = analysis.files, language_of(model.at.file)
    for word in sorted(_spellings(model)):
        for language in (own,) if own else get_args(Language):
            for file in files.with_word(language, word):
                if not files.is_test(file) and not is_migration(files.relative(file)):
                    pattern = rb"\b%b\b" % re.escape(word.encode())
                    yield from ((file, found.start()) for found in re.finditer(pattern, files.text(file) or b""))


def _is_related(analysis: Analysis, model: Model, live: list[Model]) -> bool:
    """The ORM reads and writes such a table behind an attribute, which may be followed anywhere."""
    pattern = re.compile(rb"\b(%b)\b" % b"|".join(re.escape(word.encode()) for word in _spellings(model)))
    return any(
        (model.at.file, model.at.unit) == (other.at.file, other.at.unit) != (other.at.file, TEXT_UNIT)
        or pattern.search(_declaration(analysis, other))
        for other in live
    )


def _declaration(analysis: Analysis, model: Model) -> bytes:
    file, unit = model.at.file, model.at.unit
    text = analysis.files.text(file) or b""
    if unit == TEXT_UNIT:
        return text[analysis.files.lines(file).offset(model.at.node, 0) :].partition(b"\n}")[0]
    if unit not in headers(analysis, file):
        return b""
    return text[slice(*analysis.span(Anchor(file, unit, analysis.unit(file, unit).n)))]
