"""Setting a client's objects against the server's, level by level. Findings and lineage both start from this."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from seamline.base.limits import MAX_SCHEMA_DEPTH
from seamline.boundaries.fields.contracts import forms
from seamline.boundaries.fields.traffic import Traffic
from seamline.domain.schemas import ANY, Field, ListOf, MapOf, Named, Object, Scalar, Schema, alternatives, one_of
from seamline.index.exchanges import ClientType
from seamline.rules.analysis import Analysis
from seamline.rules.schemas.exchanges import ITEM, Steps

Side = Literal["query", "body", "response"]


class Pair(Struct, frozen=True):
    """A client's object, and the forms that the server's value has in the same place.

    `is_declared`: the client's is a type, and not written out. `is_alone`: the client has no other form there.
    """

    side: Side
    client: Object
    server: tuple[Schema, ...]
    is_declared: bool
    is_alone: bool = True

    @property
    def objects(self) -> list[Object]:
        return [form for form in self.server if type(form) is Object]

    @property
    def is_closed(self) -> bool:
        """Whether every field that the server knows here is known to us."""
        return bool(self.server) and all(type(form) is Object and not form.is_open for form in self.server)

    def counterparts(self, name: str) -> list[Field]:
        return fields_named(self.server, name)

    @property
    def shared(self) -> int:
        return sum(any(not other.hidden for other in self.counterparts(field.name)) for field in self.client.fields)


def fields_named(server: Iterable[Schema], name: str) -> list[Field]:
    return [field for form in server if type(form) is Object and (field := form.field(name))]


def forms_at(analysis: Analysis, schema: Schema, steps: Steps) -> list[Schema]:
    """The forms of what these steps lead to. `ANY` is among them if some alternative cannot be followed."""
    current = forms(analysis, schema)
    for step in steps:
        inner = (_step(form, step) for form in current)
        current = list(dict.fromkeys(form for schema in inner if schema for form in forms(analysis, schema)))
    return current


def _step(form: Schema, step: str) -> Schema | None:
    if type(form) is Object and step != ITEM:
        field = form.field(step)
        return field.schema if field else ANY if form.is_open else None
    return form.value if type(form) is MapOf else form.item if type(form) is ListOf and step == ITEM else ANY


def pairs_of(analysis: Analysis, traffic: Traffic) -> list[Pair]:
    walk, exchange, contract = _Walk(analysis), traffic.exchange, traffic.contract
    walk.add("query", exchange.query, forms(analysis, contract.query), False)
    walk.add("body", exchange.body, forms(analysis, contract.body), False)
    for declared in exchange.types:
        for client, server in _aligned(analysis, declared, contract.response):
            walk.add("response", client, server, True)
    return walk.pairs


class _Walk:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._seen: set[object] = set()
        self.pairs: list[Pair] = []

    def add(self, side: Side, client: Schema, server: list[Schema], is_declared: bool, depth: int = 0) -> None:
        key = (side, client, tuple(server))
        if depth > MAX_SCHEMA_DEPTH or key in self._seen or all(type(form) is Scalar for form in server):
            return
        self._seen.add(key)
        analysis = self._analysis
        is_alone = len(forms(analysis, client)) == 1
        for option in alternatives(client):
            declared = is_declared or type(option) is Named
            for form in forms(analysis, option):
                if type(form) is Object:
                    self.pairs.append(Pair(side, form, tuple(server), declared, is_alone))
                for step, inner in inside(form):
                    self.add(side, inner, forms_at(analysis, one_of(server), (step,)), declared, depth + 1)


def inside(form: Schema) -> list[tuple[str, Schema]]:
    """The schemas one step further in that may hold objects, each with its step."""
    if type(form) is Object:
        return [(field.name, field.schema) for field in form.fields if type(field.schema) is not Scalar]
    return [(ITEM, form.item)] if type(form) is ListOf else [(ITEM, form.value)] if type(form) is MapOf else []


def _aligned(analysis: Analysis, declared: ClientType, response: Schema) -> Iterator[tuple[Schema, list[Schema]]]:
    """The part of a client's type, and of the response, that describe the same thing.

    A wrapper may take an envelope off, or put one on, after the place where its type argument is given. So where the
    two have too little in common, what lies one member further down on either side is tried.
    """
    client = one_of(forms_at(analysis, declared.schema, declared.members))
    server = forms_at(analysis, response, declared.steps)
    nearby = [
        *((inner, server) for form in forms(analysis, client) for _, inner in inside(form)),
        *((client, forms(analysis, inner)) for form in server for _, inner in inside(form)),
    ]
    if _likeness(analysis, client, server) >= 0.5:
        yield client, server
    elif likeliest := max(nearby, key=lambda pair: _likeness(analysis, *pair), default=None):
        if _likeness(analysis, *likeliest) > 0.5:
            yield likeliest
        elif _likeness(analysis, client, server):
            yield client, server
    else:
        yield client, server


def _likeness(analysis: Analysis, client: Schema, server: list[Schema], depth: int = 0) -> float:
    """From 0 to 1: how many of the client's fields the server has. A client may leave fields out at no cost."""
    best = 0.0
    for form in forms(analysis, client):
        if type(form) is ListOf and depth < 2:
            items = [inner for other in server if type(other) is ListOf for inner in forms(analysis, other.item)]
            best = max(best, _likeness(analysis, form.item, items, depth + 1))
        for other in server if type(form) is Object else ():
            if type(form) is Object and type(other) is Object and form.fields and other.fields:
                shared = sum(other.field(field.name) is not None for field in form.fields)
                best = max(best, 2 * shared / (len(form.fields) + min(len(form.fields), len(other.fields))))
    return best
