"""A curl command for a route, with example values for all that it requires."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode

from seamline.base import regexes
from seamline.boundaries.fields.contracts import forms, route_contract
from seamline.boundaries.http.routes import Route
from seamline.domain.facts import ANY_METHOD, WEBSOCKET
from seamline.domain.patterns import Parameter
from seamline.domain.schemas import ANY, FILE, NULL, Contract, ListOf, MapOf, Object, Scalar, Schema
from seamline.index.field_runs import port_of
from seamline.rules.analysis import Analysis

_UUID = "3fa85f64-5717-4562-b3fc-2c963f66afa6"
_FORMATS = {
    "uuid": _UUID,
    "date": "2025-01-31",
    "date-time": "2025-01-31T12:00:00Z",
    "time": "12:00:00",
    "duration": "PT1H",
    "email": "user@example.com",
    "uri": "https://example.com/",
}
_TYPES: dict[str, Any] = {"integer": 1, "number": 1, "boolean": True}
_USUAL_PORTS = {
    "aiohttp": 8080,
    "Connexion 2": 5000,  # version 3 runs on uvicorn's 8000
    "Werkzeug": 5000,
    "Bottle": 8080,
    "CherryPy": 8080,
    "Javalin": 8080,
    "Spark": 4567,
    "Supabase": 54321,
    "Spring": 8080,
    "JAX-RS": 8080,
    "Servlet": 8080,
    "Jakarta WebSocket": 8080,
    "Next.js": 3000,
    "Nitro": 3000,
    "SvelteKit": 5173,
    "Astro": 4321,
    "Bun": 3000,
    "TanStack Start": 3000,
    "Sails": 1337,
    "Vercel": 3000,
    "Netlify": 8888,
    "Cloudflare Pages": 8788,
}
_MAX_DEPTH = 6


def curl_command(analysis: Analysis, route: Route, method: str, origin: str | None, path: str | None = None) -> str:
    """`path` is the request's own, if all of it is known. Secrets are left to shell variables, such as `$TOKEN`."""
    contract = route_contract(analysis, route, method)
    query = urlencode({name: _plain(value) for name, value in _required(analysis, contract.query).items()}, doseq=True)
    address = (origin or _origin(analysis, route)).rstrip("/")
    address += quote(path, "/%:@") if path else _example_path(analysis, route, contract)
    verb = {"HEAD": ["--head"], "GET": [], ANY_METHOD: [], WEBSOCKET: []}.get(method, ["-X", method])
    body = list(_body(analysis, contract, method))
    return " ".join(
        [
            "curl",
            *map(shlex.quote, verb),
            *_secrets(contract),
            *map(shlex.quote, [*body, address + (query and "?" + query)]),
        ]
    )


def _origin(analysis: Analysis, route: Route) -> str:
    framework = route.matching.framework
    usual = _USUAL_PORTS.get(framework) or _USUAL_PORTS.get(framework.partition(" ")[0], 8000)
    return f"http://localhost:{(route.handler and port_of(analysis, route.handler.at)) or usual}"


def _example_path(analysis: Analysis, route: Route, contract: Contract) -> str:
    def filled(parameter: Parameter) -> str:
        declared = contract.path.field(parameter.name)
        typed = [str(_plain(example(analysis, declared.schema)))] if declared and declared.schema != ANY else []
        allowed = regexes.compiled(parameter.regex) if parameter.regex else None
        fitting = (value for value in (*typed, "1", "example", _UUID) if allowed is None or allowed.fullmatch(value))
        return quote(next(fitting, parameter.name), "")

    written = "".join(
        filled(token) if isinstance(token, Parameter) else quote(str(token), "/%:@") for token in route.pattern.tokens
    )
    return "/" + written.removeprefix("/")


def _secrets(contract: Contract) -> Iterator[str]:
    """Only the variable lies outside single quotes: the rest is the workspace's text."""

    def argument(flag: str, prefix: str, variable: str) -> str:
        return f'{flag} {shlex.quote(prefix)}"${variable}"'

    credential = contract.credential
    if credential and credential.place == "header":
        yield argument("-H", f"{credential.name}: {credential.scheme}".rstrip() + " ", "TOKEN")
    elif credential:
        yield argument("--url-query" if credential.place == "query" else "--cookie", f"{credential.name}=", "TOKEN")
    for header in contract.headers.fields:
        if header.required and not (credential and header.name.lower() == credential.name.lower()):
            yield argument("-H", f"{header.name}: ", "HEADER_" + re.sub(r"[^A-Z0-9]", "_", header.name.upper()))


def _body(analysis: Analysis, contract: Contract, method: str) -> Iterator[str]:
    if not contract.needs_body and (method not in ("POST", "PUT", "PATCH") or contract.body == Object()):
        return
    if contract.encoding == "json":
        value = {} if contract.body == ANY else example(analysis, contract.body)
        yield from ("--json", json.dumps(value, ensure_ascii=False))
        return
    for name, value in _required(analysis, contract.body).items():
        for item in value if isinstance(value, list) else [value]:
            if item == FILE.format:
                yield from ("--form", f"{name}=@FILE")
            elif contract.encoding == "multipart":
                yield from ("--form-string", f"{name}={_plain(item)}")
            else:
                yield from ("--data-raw", urlencode({name: _plain(item)}))


def _required(analysis: Analysis, schema: Schema) -> dict[str, Any]:
    value = example(analysis, schema)
    return value if isinstance(value, dict) else {}


def _plain(value: Any) -> Any:
    """As it is written in a path, a query or a form."""
    if isinstance(value, list):
        return list(map(_plain, value))
    return value if isinstance(value, str) else json.dumps(value)


def example(analysis: Analysis, schema: Schema, depth: int = 0) -> Any:
    """A value that fits, with only the required fields."""
    match next(iter(forms(analysis, schema)), NULL) if depth < _MAX_DEPTH else NULL:
        case Object(fields=fields):
            return {field.name: example(analysis, field.schema, depth + 1) for field in fields if field.required}
        case ListOf(item=item):
            return [example(analysis, item, depth + 1)] if depth < _MAX_DEPTH - 2 else []
        case MapOf():
            return {}
        case Scalar() as scalar if scalar != NULL:
            if scalar.choices or scalar == FILE:
                return scalar.choices[0] if scalar.choices else FILE.format
            return _FORMATS.get(scalar.format) or _TYPES.get(scalar.type, "example")
    return None
