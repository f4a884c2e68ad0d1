"""Which handler a view has for each method."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct

from seamline.base.memo import recursive_query
from seamline.domain.facts import ANY_METHOD, WEBSOCKET, Handler
from seamline.domain.values import (
    RUNTIME,
    Class,
    Function,
    Handle,
    Instance,
    Record,
    Value,
    items,
    join,
    literal,
    literals,
    present,
    unwrapped,
)
from seamline.libraries.languages.python import PARTIAL
from seamline.libraries.servers.django.settings import uses_django
from seamline.libraries.servers.django.view_bases import BASE_VIEWS, is_foreign_view, supplier
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotations_of, name_of
from seamline.rules.handlers import captured, function_in
from seamline.rules.library import ANY_BASE, DECORATED, Library
from seamline.rules.routers import method_names
from seamline.syntax import ir

library = Library("python", claims_any_base=uses_django)
library.alias("django.views.generic.View", "django.views.View")
library.alias(
    "django.views.generic", *(f"django.views.generic.{name}" for name in ("base", "list", "detail", "edit", "dates"))
)
library.alias("django_tables2", "django_tables2.views")
library.aliases.update((base, view) for view, base in BASE_VIEWS.items())
library.alias("django.http.HttpRequest", "django.http.request.HttpRequest", "rest_framework.request.Request")

REQUEST, SERVE, CLASS_VIEW = "django.http.HttpRequest", "django.<serve>", "django.<class view>"
SERVING = "<serving>"  # the field of a view that holds its request
library.declare(f"{CLASS_VIEW}.{DECORATED}", f"{PARTIAL}.{DECORATED}")
VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
_HTTP = "django.views.decorators.http"
_ONLY = {f"{_HTTP}.require_GET": ["GET"], f"{_HTTP}.require_POST": ["POST"], f"{_HTTP}.require_safe": ["GET"]}
_API_VIEW = "rest_framework.decorators.api_view"

Actions = tuple[tuple[str, str], ...]
"""A viewset's method for each verb."""


class Serving(Struct, frozen=True):
    """The state of a request: its verb, and the name of the view's method that takes it. Either may be empty."""

    verb: str
    action: str = ""


class Served(Struct, frozen=True):
    """A `guess` is a method that a base with no model may take."""

    method: str
    handler: Handler | None
    guess: bool = False


@library.attribute(ANY_BASE, "*")
def view_factory(call: Call) -> Value | None:
    """Whatever the library base: many packages ship views that projects extend."""
    if call.name in ("as_view", "as_asgi") and type(call.this) is Class and uses_django(call.run.project):
        return Handle(f"django.{call.name}", {"class": call.this}, None, None)
    return None


@library.function("django.as_view.<call>", "django.as_asgi.<call>")
def as_view(call: Call) -> Value:
    given = call.argument(0, "actions")
    mapped = given.fields.items() if type(given) is Record else ()
    actions = tuple((verb.lower(), name) for verb, value in mapped if (name := literal(value)))
    allowed = call.keyword("http_method_names")
    if call.handle.kind == "django.as_asgi":
        actions = ((WEBSOCKET, "connect"),)
    return call.make(CLASS_VIEW, actions, view_class=call.handle.fields.get("class", RUNTIME), allowed=allowed)


def served_by(run: Context, view: Value) -> list[Served]:
    """A view that is not the project's takes every method, and has no handler."""
    for one in (_behind_wrappers(run, option) for option in present(view)):
        if type(one) is Function and (dispatched := _served_by_captured_table(run, one)):
            return dispatched
        if type(one) is Function:
            return [Served(verb, function_handler(run, one, verb)) for verb in _function_methods(run, one)]
        if type(one) is Handle and one.kind == CLASS_VIEW and type(cls := one.fields.get("view_class")) is Class:
            return list(class_served(run, cls, one.state, tuple(literals(one.fields.get("allowed")))))
        if type(one) is Class and any(base.startswith("channels.") for base in run.info(one).externals):
            return list(class_served(run, one, ((WEBSOCKET, "connect"),)))
        if type(one) is Instance:
            method = run.member(one, "__call__") if run.has_member(one, "__call__") else None
            own = function_handler(run, method, ANY_METHOD) if type(method) is Function else None
            return [Served(ANY_METHOD, own or _class_handler(run, one.cls, ANY_METHOD, "__call__"))]
    return [Served(ANY_METHOD, None)]


def served_by_method(run: Context, extra: Value | None) -> list[Served]:
    """A pattern's extra arguments may give its view a function for each method. The view then only dispatches."""
    given = extra.fields.items() if type(extra) is Record else ()
    chosen = {verb.upper(): function_in(join(items(one))) for verb, one in given if verb.lower() in VERBS}
    return [Served(verb, function_handler(run, one, verb)) for verb, one in chosen.items() if one]


def _served_by_captured_table(run: Context, view: Function) -> list[Served]:
    """A helper's closure may look the request's method up in a table of views, as `by_method(GET=list_books)` does."""
    nodes = list(ir.walk(view.node)) if view.node and view.scope else []
    if not any(type(node) is ir.Member and node.name == "method" for node in nodes):
        return []
    held = (captured(view.scope, node.id) for node in nodes if type(node) is ir.Name)
    table = next((one for one in held if type(one) is Record and _has_only_verbs(one)), None)
    return [
        Served(verb.upper(), served.handler)
        for verb, inner in (table.fields.items() if table else ())
        for served in served_by(run, inner)
        if served.method in (verb.upper(), ANY_METHOD)
    ]


def _has_only_verbs(table: Record) -> bool:
    return bool(table.fields) and all(key.lower() in VERBS and function_in(one) for key, one in table.fields.items())


def _behind_wrappers(run: Context, view: Value) -> Value:
    """A project's decorator leaves a closure, which hands its request on to the view that it captured."""
    view = unwrapped(view)
    if type(view) is Handle and view.kind == PARTIAL:
        return _behind_wrappers(run, view.fields.get("func", RUNTIME))
    if type(view) is not Function or view.scope is None or view.node is None or not view.node.params:
        return view
    request = ir.dotted(view.node.params[0].target)
    for node in ir.walk(view.node):
        if type(node) is ir.Call and type(node.callee) is ir.Name and node.args:
            first = node.args[0].value if type(node.args[0]) is ir.Spread else node.args[0]
            inner = unwrapped(view.scope.variables.get(node.callee.id, RUNTIME))
            is_view = inner.scope is not view.scope if type(inner) is Function else type(inner) is Handle
            if is_view and ir.dotted(first) == request:
                return _behind_wrappers(run, inner)
    return view


def _function_methods(run: Context, function: Function) -> list[str]:
    for one in annotations_of(run, function):
        if one.path in _ONLY:
            return _ONLY[one.path]
        if one.path in (_API_VIEW, f"{_HTTP}.require_http_methods"):
            given = one.argument(0, "http_method_names", "request_method_list")
            return list(method_names(given)) or ["GET"]
    return [ANY_METHOD]


def request_for(verb: str, action: str = "") -> Handle:
    return Handle(REQUEST, {}, None, None, Serving("" if verb == ANY_METHOD else verb, action))


def function_handler(run: Context, function: Function, verb: str) -> Handler:
    return Handler(*name_of(run, function), (run.invocation(function, [request_for(verb)], via=SERVE),))


def class_served(run: Context, cls: Class, actions: Actions, allowed: tuple[str, ...] = ()) -> tuple[Served, ...]:
    """`allowed` replaces the class's own `http_method_names`."""
    if cls.scope is None:
        return _class_served(run.project, cls, actions, allowed)
    return tuple(_methods(run, cls, actions, allowed))


@recursive_query(())
def _class_served(project: Project, cls: Class, actions: Actions, allowed: tuple[str, ...]) -> tuple[Served, ...]:
    return tuple(_methods(project.inspector(cls.at), cls, actions, allowed))


def _methods(run: Context, cls: Class, actions: Actions, allowed: Sequence[str]) -> Iterator[Served]:
    if actions and actions[0][0] == WEBSOCKET:
        is_http = any("Http" in base for base in run.info(cls).externals)
        verb, name = (ANY_METHOD, "handle") if is_http else actions[0]
        yield Served(verb, Handler(*name_of(run, cls), _class_handler(run, cls, verb, name).runs))
        return
    allowed = allowed or literals(run.member(cls, "http_method_names")) or VERBS
    # A viewset keeps any method that is named after a verb, unless its map binds that verb to another.
    names = {verb: verb for verb in VERBS if supplier(run, cls, verb)} | dict(actions)
    for verb, name in names.items():
        if verb in allowed:
            yield Served(verb.upper(), _class_handler(run, cls, verb.upper(), name))
    if not actions and not names and supplier(run, cls, "dispatch"):
        yield Served(ANY_METHOD, _class_handler(run, cls, ANY_METHOD, "dispatch"))
    elif not actions and has_foreign_view_base(run, cls):
        yield Served(ANY_METHOD, _class_handler(run, cls, ANY_METHOD, ""), guess=bool(names))


def has_foreign_view_base(run: Context, cls: Class) -> bool:
    return any(map(is_foreign_view, run.info(cls).externals))


def _class_handler(run: Context, cls: Class, verb: str, name: str) -> Handler:
    """The method if the project has it, and otherwise the class. Either runs on this very class."""
    request, view = request_for(verb, name), run.new_instance(cls)
    view.fields[SERVING] = request
    method = unwrapped(run.member(view, name)) if isinstance(supplier(run, cls, name), Class) else None
    if type(method) is Function:
        bound = Function(method.at, method.scope, view, method.owner, method.node)
        return Handler(*name_of(run, method), (run.invocation(bound, [request], via=SERVE),))
    return Handler(*name_of(run, cls), (run.invocation(cls, [request], via=SERVE),))
