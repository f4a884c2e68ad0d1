"""The names that could be written at a named boundary: of routes, procedures, GraphQL fields and form actions.

What is being typed seldom parses, so the text before the cursor says which kind is wanted.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Place
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.named.graphql_fields import fields_at
from seamline.boundaries.named.links import operations
from seamline.boundaries.named.sites import named_sites
from seamline.boundaries.named.templates import is_template
from seamline.domain.facts import ANY_METHOD
from seamline.domain.operations import UNKNOWN_PART
from seamline.domain.patterns import Parameter
from seamline.rules.analysis import Analysis
from seamline.source.paths import folder_of, language_of

_ROUTE_NAME = re.compile(
    r"""(?:\{%\s*url\s+|\b(?:url_for|url_path_for|reverse|reverse_lazy|redirect)\(\s*)["']([\w:.-]*)$"""
)
_ATTRIBUTE = re.compile(r"""(?:\bhx-(get|post|put|patch|delete)|\b(?:form)?action)=["'](/[\w/.-]*)$""")
_FORM_ACTION = re.compile(r"""action=["']\?/(\w*)$""")
_CHAIN = re.compile(r"(?<![\w$.])([\w$]+)\.((?:[\w$]+\.)*)([\w$]*)$")
_WORD = re.compile(r"(?<!\w)\w*+$")
_Offers = Iterator[tuple[str, Route]]


def name_offers(analysis: Analysis, file: str, offset: int) -> tuple[Place, list[tuple[str, Route]]] | None:
    """The text to replace, and each name with a route that it stands for."""
    lines = analysis.files.lines(file)
    number, column = lines.position(offset)
    before, after = lines.line(number)[:column], lines.line(number)[column:]
    offers: _Offers
    if (typed := _ROUTE_NAME.search(before)) and (file.endswith(".py") or is_template(analysis, file)):
        offers = ((name, route) for name, routes in operations(analysis, "http").items() for route in routes)
        written, rest = typed[1], r"[\w:.-]*"
    elif (typed := _ATTRIBUTE.search(before)) and is_template(analysis, file):
        offers, written, rest = _paths(analysis, (typed[1] or "").upper()), typed[2], r"[\w/.-]*"
    elif (typed := _FORM_ACTION.search(before)) and file.endswith(".svelte"):
        offers, written, rest = _form_actions(analysis, file), typed[1], r"\w*"
    elif (typed := _CHAIN.search(before)) and language_of(file) == "typescript" and _procedure_routes(analysis):
        offers, written, rest = _procedures(analysis, file, typed[1], typed[2]), typed[3], r"[\w$]*"
    else:
        offers, written, rest = fields_at(analysis, file, offset), _WORD.findall(before)[0], r"\w*"
    first = {
        name: route
        for name, route in reversed(list(offers))
        if route.handler and not route.alias and UNKNOWN_PART not in name
    }
    end = column + len(re.findall(f"^{rest}", after)[0])
    return (Place(file, number, column - len(written), number, end), sorted(first.items())) if first else None


def _paths(analysis: Analysis, method: str) -> _Offers:
    for route in route_table(analysis).routes:
        if (
            route.protocol == "http"
            and not route.pattern.gap
            and (not method or {method, ANY_METHOD} & {*route.methods})
        ):
            written = (
                f"{{{{ {one.name} }}}}" if isinstance(one, Parameter) else str(one) for one in route.pattern.tokens
            )
            yield "".join(written), route


def _form_actions(analysis: Analysis, file: str) -> _Offers:
    for name, routes in operations(analysis, "action").items():
        own = (route for route in routes if folder_of(route.application.router.at.file) == folder_of(file))
        yield from ((name.partition("?/")[2], route) for route in own if "?/" in name)


def _procedure_routes(analysis: Analysis) -> dict[str, list[Route]]:
    return operations(analysis, "trpc") | operations(analysis, "orpc")


def _procedures(analysis: Analysis, file: str, variable: str, prefix: str) -> _Offers:
    """Below a router's name on anything; at the top only on a variable that this file already calls procedures on."""
    text = analysis.files.text(file) or b""
    sites = (site for site in named_sites(analysis, file) if site.linked.is_accepted)
    if prefix or any(text.startswith(f"{variable}.".encode(), analysis.span(site.extent)[0]) for site in sites):
        for name, routes in _procedure_routes(analysis).items():
            yield from [(name.removeprefix(prefix), routes[0])] if name.startswith(prefix) else ()
