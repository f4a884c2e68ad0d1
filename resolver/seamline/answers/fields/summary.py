"""What a route takes and returns, short enough for a line each."""

from __future__ import annotations

from seamline.boundaries.fields.contracts import forms, route_contract
from seamline.boundaries.http.routes import Route
from seamline.domain.schemas import ANY, ListOf, Object, Scalar, Schema
from seamline.rules.analysis import Analysis

_MOST_FIELDS = 6


def takes_and_returns(analysis: Analysis, route: Route, method: str | None) -> tuple[str, str]:
    """Such as `query {page?}, body {title, note?}` and `{id, title}[]`. Either is empty where nothing is known."""
    contract = route_contract(analysis, route, method)
    query, body = _described(analysis, contract.query), _described(analysis, contract.body)
    taken = [f"query {query}" * bool(query), f"{'body' if contract.encoding == 'json' else 'form'} {body}" * bool(body)]
    returned = _described(analysis, contract.documented or contract.response, marks_optional=False)
    return ", ".join(filter(None, taken)), returned


def _described(analysis: Analysis, schema: Schema, *, marks_optional: bool = True, depth: int = 0) -> str:
    known = [form for form in forms(analysis, schema) if form != ANY]
    match known[0] if known and depth < 3 else None:
        case ListOf(item=item):
            return (_described(analysis, item, marks_optional=marks_optional, depth=depth + 1) or "…") + "[]"
        case Scalar(type=name):
            return name
        case Object() as whole if shown := [field for field in whole.fields if not field.hidden]:
            ordered = sorted(shown, key=lambda field: marks_optional and not field.required)
            names = [field.name + "?" * (marks_optional and not field.required) for field in ordered[:_MOST_FIELDS]]
            more = [f"+{len(shown) - _MOST_FIELDS}"] if len(shown) > _MOST_FIELDS else ["…"] if whole.is_open else []
            return "{" + ", ".join(names + more) + "}" + " or others" * (len(known) > 1)
    return ""
