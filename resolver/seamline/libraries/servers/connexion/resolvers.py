"""Connexion's resolvers, which find an operation's function. Each step is a rule, so a subclass may override any."""

from __future__ import annotations

import re

from seamline.domain.texts import concat
from seamline.domain.values import (
    NOTHING,
    Class,
    External,
    Handle,
    Instance,
    Module,
    Unknown,
    Value,
    is_nothing,
    literal,
    options,
    text,
)
from seamline.libraries.contracts.openapi.documents import UNREAD, Operation
from seamline.libraries.servers.connexion.versions import is_version_2
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.semantics.python_modules import python_module
from seamline.semantics.symbols import ModuleSymbol
from seamline.source.paths import folder_of

_PLAIN, _RELATIVE, _RESTY = "connexion.Resolver", "connexion.RelativeResolver", "connexion.RestyResolver"
_METHOD, _METHOD_VIEW = "connexion.MethodResolver", "connexion.MethodViewResolver"
_BY_PATH = (_RESTY, _METHOD, _METHOD_VIEW)
_RESOLVERS = (_PLAIN, _RELATIVE, *_BY_PATH)
_BY_NAME = External("connexion.utils.get_function_from_name")
_NO_NAME = Unknown("the function of an operation whose name is not known")

library = Library("python")
library.alias("connexion", "connexion.resolver")


def function_of(call: Call, resolver: Value, operation: Operation) -> Value:
    """`resolver` is as the application gave it: an object, a function that takes a name, or nothing."""
    run = call.run
    if not isinstance(resolver, Handle | Instance):
        resolver = call.make(_PLAIN, function_resolver=_BY_NAME if is_nothing(resolver) else resolver)
    written = {
        "operation_id": operation.identifier,
        "router_controller": operation.controller,
        "method": operation.verb,
        "path": operation.path,
    }
    fields: dict[str, Value] = {
        name: _NO_NAME if UNREAD in one else text(one) if one else NOTHING for name, one in written.items()
    }
    resolution = run.call(run.member(resolver, "resolve"), (Handle("connexion.<operation>", fields, None, None),))
    found = run.member(resolution, "function")
    return found if len(options(found)) == 1 else Unknown("one of several functions that a resolver may choose")


@library.function(_PLAIN, _RELATIVE)
def by_identifier(call: Call) -> Value:
    is_relative = call.path == _RELATIVE
    root, finder = call.argument(0, "root_path"), call.argument(int(is_relative), "function_resolver")
    return call.make(
        call.path,
        function_resolver=_BY_NAME if is_nothing(finder) else finder,
        root_path=NOTHING if not is_relative else call.run.member(root, "__name__") if type(root) is Module else root,
    )


@library.function(*_BY_PATH)
def by_path(call: Call) -> Value:
    collection = call.argument(1, "collection_endpoint_name")
    return call.make(
        call.path,
        function_resolver=_BY_NAME,
        default_module_name=call.argument(0, "default_module_name"),
        collection_endpoint_name=text("search") if is_nothing(collection) else collection,
    )


@library.function("connexion.Resolution")
def resolution(call: Call) -> Value:
    return call.make(call.path, function=call.argument(0, "function"), operation_id=call.argument(1, "operation_id"))


def _own(call: Call, method: str, argument: Value) -> Value:
    return call.run.call(call.run.member(call.this, method), (argument,))


@library.method(_RESOLVERS, "resolve")
def resolve(call: Call) -> Value:
    name = _own(call, "resolve_operation_id", call.argument(0, "operation"))
    function = _own(call, "resolve_function_from_operation_id", name)
    return call.make("connexion.Resolution", function=function, operation_id=name)


@library.method(_RESOLVERS, "resolve_operation_id")
def resolve_operation_id(call: Call) -> Value:
    run, kind, operation = call.run, call.handle.kind, call.argument(0, "operation")
    identifier, module = run.member(operation, "operation_id"), run.member(operation, "router_controller")
    if is_nothing(identifier):
        name = _own(call, "resolve_operation_id_using_rest_semantics", operation) if kind in _BY_PATH else _NO_NAME
        return name if kind == _RESTY else _in_view(name)
    if is_nothing(module) and kind == _RELATIVE:
        module = run.member(call.this, "root_path")
    return identifier if is_nothing(module) else concat((run.textual(module), text("."), identifier))


def _in_view(name: Value) -> Value:
    """`api.pet_tags.get` becomes `api.PetTagsView.get`."""
    parts = (literal(name) or "").rsplit(".", 2)
    if len(parts) < 3:
        return _NO_NAME
    view = re.sub(r"(?:^|_)(.)", lambda match: match[1].upper(), parts[1])
    return text(f"{parts[0]}.{view}View.{parts[2]}")


@library.method(_BY_PATH, "resolve_operation_id_using_rest_semantics")
def name_from_path(call: Call) -> Value:
    run, operation = call.run, call.argument(0, "operation")
    path, verb = (literal(run.member(operation, name)) for name in ("path", "method"))
    if path is None or verb is None:
        return _NO_NAME
    segments = [one for one in path.split("/") if one]
    static = [one for one in segments if not (one.startswith("{") and one.endswith("}"))]
    module = run.member(operation, "router_controller")
    if is_nothing(module):
        resource = "".join(f".{one}" for one in static).replace("-", "_")
        module = concat((run.textual(run.member(call.this, "default_module_name")), text(resource)))
    is_collection = verb == "get" and bool(static) and segments[-1] == static[-1]
    function = run.member(call.this, "collection_endpoint_name") if is_collection else text(verb)
    return concat((module, text("."), function))


@library.method(_RESOLVERS, "resolve_function_from_operation_id")
def find_function(call: Call) -> Value:
    run, kind, name = call.run, call.handle.kind, call.argument(0, "operation_id")
    holder, _, method = (literal(name) or "").rpartition(".")
    if kind not in (_METHOD, _METHOD_VIEW) or not holder.endswith("View"):
        return _own(call, "function_resolver", name)
    view = run.call(_BY_NAME, (text(holder),))
    if type(view) is not Class:
        return _NO_NAME
    # Connexion 3 hands a `MethodView` the request itself, so the view's `get` takes the collection too.
    is_dispatched = kind == _METHOD_VIEW and method == "search" and not is_version_2(run.project, call.at.file)
    return run.member(run.instance_of(view), "get" if is_dispatched else method)


@library.function(_BY_NAME.path)
def function_from_name(call: Call) -> Value:
    """The longest start of the name that is a module, and then its members."""
    run, name = call.run, literal(call.argument(0, "function_name"))
    parts = name.split(".") if name else []
    for cut in range(len(parts) - 1, 0, -1):
        dotted = ".".join(parts[:cut])
        if module := python_module(run.project, folder_of(call.at.file), dotted):
            found = run.symbol_value(ModuleSymbol(module, dotted))
            for member in parts[cut:]:
                found = run.member(found, member)
            return found
    return Unknown(f"`{name}`, which names no module of the workspace") if name else _NO_NAME
