"""The findings `unknown-field`, `missing-field` and `absent-field`. `boundaries/fields/mismatches.py` decides them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import get_close_matches

from msgspec.structs import replace

from seamline.answers.fields.places import name_place
from seamline.answers.finding_shapes import Finding, Fix
from seamline.base.anchors import Place
from seamline.boundaries.fields.mismatches import Mismatch, mismatches
from seamline.domain.edges import Evidence
from seamline.domain.schemas import Field
from seamline.rules.analysis import Analysis
from seamline.rules.schemas.naming import without_convention
from seamline.syntax import ir

_NEAR = 0.75
_NOUNS = {"query": "query parameter", "body": "body field", "response": "field"}


def field_findings(analysis: Analysis) -> Iterator[Finding]:
    for mismatch in mismatches(analysis):
        name, traffic, noun = mismatch.name, mismatch.traffic, _NOUNS[mismatch.side]
        subject = f"{traffic.method} {traffic.route.pattern} {name}"
        if mismatch.kind == "missing-field":
            lack = "the type of what is sent lacks it" if mismatch.is_declared else "it is not sent"
            message = f"{traffic.label} requires the {noun} `{name}`, but {lack}"
            yield Finding(
                mismatch.kind,
                message,
                analysis.place(mismatch.at),
                None,
                _related(analysis, mismatch, mismatch.others[0]),
                subject,
            )
            continue
        if mismatch.kind == "absent-field":
            message = f"the response of {traffic.label} has no {noun} `{name}`"
        else:
            message = f"{traffic.label} {'rejects' if mismatch.is_rejected else 'ignores'} the {noun} `{name}`"
        near, place = _nearest(mismatch), name_place(analysis, mismatch.at, name)
        message += f"; the nearest is `{near.name}`" if near else ""
        fix = _respelled(analysis, mismatch, place, near.name) if near else None
        yield Finding(mismatch.kind, message, place, fix, _related(analysis, mismatch, near), subject)


def _nearest(mismatch: Mismatch) -> Field | None:
    by_spelling = {without_convention(field.name): field for field in mismatch.others}
    close = get_close_matches(without_convention(mismatch.name), by_spelling, 1, _NEAR)
    return by_spelling[close[0]] if close else None


def _respelled(analysis: Analysis, mismatch: Mismatch, place: Place, wanted: str) -> Fix | None:
    """A key in shorthand, as in `{ title }`, keeps its variable."""
    written = analysis.files.lines(place.file).line(place.line)[place.column : place.end_column]
    if written != mismatch.name or not re.fullmatch(r"[A-Za-z_$][\w$]*", wanted):
        return None
    entry = next((node for node in analysis.nodes_down_to(mismatch.at)[-2:] if type(node) is ir.Entry), None)
    starts = (
        {analysis.span(replace(mismatch.at, node=part.n))[0] for part in (entry.key, entry.value)} if entry else set()
    )
    is_shorthand = len(starts) == 1
    return Fix(f"Change `{written}` to `{wanted}`", place, f"{wanted}: {written}" if is_shorthand else wanted)


def _related(analysis: Analysis, mismatch: Mismatch, field: Field | None) -> tuple[Evidence, ...]:
    """The other side: the server's field or its neighbours, and the handler."""
    traffic, related = mismatch.traffic, []
    if field and field.at:
        related.append(Evidence(f"the server's `{field.name}`", name_place(analysis, field.at, field.source_name)))
    if traffic.route.handler:
        related.append(Evidence(traffic.label, analysis.place(traffic.route.handler.at)))
    if mismatch.is_declared and mismatch.at != traffic.site:
        related.append(Evidence("the request", analysis.place(traffic.site)))
    return tuple(related)
