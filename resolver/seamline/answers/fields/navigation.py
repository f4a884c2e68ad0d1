"""Definition and references on a field, across the boundary. Each first tells by syntax whether a field is meant."""

from __future__ import annotations

from seamline.answers.fields.lineage import FieldPlace, Lineage, client_fields, name_at
from seamline.answers.fields.places import name_place
from seamline.base.anchors import Place
from seamline.boundaries.fields.traffic import all_traffic, traffic_from
from seamline.boundaries.http.routes import route_table
from seamline.domain.facts import Request
from seamline.index.requests import requests_of
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.source.paths import language_of
from seamline.syntax import ir


def _is_declared_member(path: list[ir.Node]) -> bool:
    match path[-3:]:
        case [ir.ClassDef(kind=kind), ir.Assign(target=target), node]:
            return target is node and kind != "enum"
    return False


def _is_key(path: list[ir.Node]) -> bool:
    """Of an object literal. In shorthand the name is a variable too."""
    match path[-2:]:
        case [ir.Entry(key=ir.Str() as key, value=value), node]:
            return node is key or (node is value and ir.dotted(value) == key.value)
    return False


def server_fields_at(analysis: Analysis, file: str, offset: int) -> list[Place]:
    """The server's field for a key that is sent, or for a member of a client's type."""
    unit, path = analysis.path_to(file, offset) if language_of(file) == "typescript" else ("", [])
    entry = EntryPoint(file, unit)
    if _is_key(path) and requests_of(analysis, entry).of(Request):
        traffic = traffic_from(analysis, entry)
    elif _is_declared_member(path):
        traffic = all_traffic(analysis)
    else:
        return []
    anchors, name = name_at(analysis, file, offset)
    fields = (
        one.field.field for exchange in traffic for one in client_fields(analysis, exchange, name) if one.at in anchors
    )
    return list(
        dict.fromkeys(
            name_place(analysis, field.at, field.source_name)
            for field in fields
            if field.at and field.at not in anchors
        )
    )


def field_references(analysis: Analysis, file: str, offset: int) -> list[FieldPlace]:
    """The places of a declared field, or of a column, that no search within its language would find."""
    path = analysis.path_to(file, offset)[1] if language_of(file) else []
    if not _is_declared_member(path) or not route_table(analysis).routes:
        return []
    here = analysis.files.lines(file).position(offset)
    places = Lineage(analysis).from_position(file, offset, may_be_use=False).places()
    own = [
        one.location
        for one in places
        if one.location.file == file
        and (one.location.line, one.location.column) <= here <= (one.location.end_line, one.location.end_column)
    ]
    return [one for one in places if one.location not in own and one.evidence[-1].location not in own]
