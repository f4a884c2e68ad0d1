"""What else a position can stand for, besides a request: a route, a handler, a model, a table, a function."""

from __future__ import annotations

import re
from collections.abc import Sequence

from seamline.base.anchors import TEXT_UNIT, Anchor
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.sites import Linked, resolved, selected
from seamline.boundaries.sql.tables import models
from seamline.domain.facts import Model, Request, Use, Variant
from seamline.domain.invocations import Invocation
from seamline.domain.values import Class, Function
from seamline.index.requests import requests_of
from seamline.interpreter.engine import summary
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers
from seamline.rules.definitions import definition_at
from seamline.semantics.program import headers
from seamline.syntax import ir

_WORD = re.compile(r"\w+")


def routes_named_at(analysis: Analysis, file: str, offset: int) -> list[Route]:
    """On a handler's name (an anonymous one's first token), or on the path or verb of its registration."""
    unit, path = analysis.path_to(file, offset)
    if not path:
        return []
    table, at = route_table(analysis), Anchor(file, unit, path[-1].n)
    if at in table.by_handler:
        return table.by_handler[at]
    names: list[ir.Node] = [node for node in path if type(node) is ir.Member]  # `owner.name = handler`
    match path[-2:]:
        case [ir.Entry(value=ir.Func(name=ir.Name() as name)), ir.Str()]:  # an object's method is its key too
            names.append(name)
    if routes := next(filter(None, (table.by_handler.get(Anchor(file, unit, one.n)) for one in names)), None):
        return routes
    calls = [node for node in path if type(node) is ir.Call]
    tests = [node.test for node in path if type(node) is ir.If and node.test in path]
    if tests and (routes := _routes_chosen_by(analysis, Anchor(file, unit, 0), tests[-1])):
        return routes
    if (
        calls
        and path[-1] in ir.walk(calls[-1].callee)
        and (made := Anchor(file, unit, calls[-1].n)) in table.by_handler
    ):
        return table.by_handler[made]  # a library's handler, which goes by the call that sets it up
    if not calls or any(type(node) is ir.Func for node in path[path.index(calls[-1]) :]):
        return []
    is_verb = path[-1] is calls[-1].callee
    if not is_verb and not isinstance(path[-1], ir.Str | ir.Template) and type(path[-2]) is not ir.Template:
        return []
    registration = Anchor(file, unit, calls[-1].n)
    return [route for route in table.routes if route.endpoint.at == registration and route.handler]


def routes_around(analysis: Analysis, file: str, offset: int) -> list[Route]:
    """Anywhere inside a handler, or on its registration."""
    unit, path = analysis.path_to(file, offset)
    by_handler = route_table(analysis).by_handler
    for node in reversed(path):
        test = node.test if type(node) is ir.If and any(one in path for one in node.then) else None
        if test and (chosen := _routes_chosen_by(analysis, Anchor(file, unit, 0), test)):
            return chosen
        own = node.name if isinstance(node, ir.Func | ir.ClassDef) else None
        name = own or (node.target if type(node) is ir.Assign else node.key if type(node) is ir.Entry else node)
        if found := by_handler.get(Anchor(file, unit, name.n)):
            return found
    return routes_named_at(analysis, file, offset)


def _routes_chosen_by(analysis: Analysis, unit: Anchor, test: ir.Node) -> list[Route]:
    """In a server with no router, a test of the request stands for the branch that handles it."""
    by_handler = route_table(analysis).by_handler
    return [route for one in ir.walk(test) for route in by_handler.get(Anchor(unit.file, unit.unit, one.n), ())]


def requests_of_function_at(analysis: Analysis, file: str, offset: int) -> list[Linked]:
    """On the name of a function, a class or a constant: the requests that it sends, with or through its callees."""
    unit, path = analysis.path_to(file, offset)
    match path[-2:]:
        case [ir.Func(name=name) | ir.ClassDef(name=name) as named, last] if last is name:
            pass
        case [ir.Assign(target=name, value=named) | ir.Entry(key=name, value=named), last] if last is name and named:
            pass
        case _:
            return []
    inside = {Anchor(file, unit, node.n) for node in ir.walk(named)}
    methods = [key for key, one in headers(analysis, file).items() if one.owner == unit and named is path[0]]

    def from_inside(request: Request) -> Sequence[Variant]:
        is_inside = not inside.isdisjoint(request.stack) or any(at.unit in methods for at in request.stack)
        return request.variants if is_inside else ()

    entries = [EntryPoint(file, key) for key in (unit, *methods)]
    own = (selected(analysis, one, requests_of(analysis, one).of(Request), from_inside) for one in entries)
    return [one for sent in own for one in resolved(analysis, sent, from_inside) if one.is_accepted]


def function_around(analysis: Analysis, file: str, offset: int) -> Invocation | None:
    """The outermost one."""
    unit, path = analysis.path_to(file, offset)
    definition = definition_at(analysis, file, unit)
    if type(definition) is not Function:
        named = (node.value for node in path[:1] if type(node) is ir.Assign)  # `const list = () => …`
        node = next((node for node in (*path, *named) if type(node) is ir.Func), None)
        definition = Function(Anchor(file, unit, node.n)) if node else None
    return analysis.inspector(definition.at).invocation(definition) if definition else None


def model_at(analysis: Analysis, file: str, offset: int, *, inside: bool = False) -> Model | None:
    """On a model's name; with `inside`, anywhere among its fields."""
    unit, path = analysis.path_to(file, offset)
    known = models(analysis).by_key
    if path:
        on_name = next((model for model in known.values() if model.at == Anchor(file, unit, path[-1].n)), None)
        is_class = inside and type(definition_at(analysis, file, unit)) is Class
        return on_name or (known.get(Anchor(file, unit, 0)) if is_class else None)
    line = analysis.files.lines(file).position(offset)[0]
    return next((model for model in known.values() if model.at == Anchor(file, TEXT_UNIT, line)), None)


def sql_table_at(analysis: Analysis, file: str, offset: int) -> tuple[str, Model | None] | None:
    """On a table's name in SQL that the function around it runs."""
    unit, path = analysis.path_to(file, offset)
    if not path or type(path[-1]) is not ir.Str:
        return None
    lines = analysis.files.lines(file)
    line, column = lines.position(offset)
    word = next((one[0] for one in _WORD.finditer(lines.line(line)) if one.start() <= column <= one.end()), "")
    at = Anchor(file, unit, path[-1].n)
    for invocation in _running(analysis, file, offset, unit):
        for use in summary(analysis, invocation).of(Use):
            if use.clue.at == at and isinstance(use.target, str) and use.target.lower() == word.lower():
                return use.target, models(analysis).by_table.get(word.lower())
    return None


def _running(analysis: Analysis, file: str, offset: int, unit: str) -> list[Invocation]:
    """The function around a text; for a constant, the functions that use it."""
    if own := function_around(analysis, file, offset):
        return [own]
    users = callers(analysis, EntryPoint(file, unit), "")[:20]
    return [
        found
        for user in users
        if (found := function_around(analysis, user.file, analysis.span(Anchor(user.file, user.unit, 0))[1] - 1))
    ]
