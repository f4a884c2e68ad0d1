"""The REST framework's routers, those of drf-nested-routers, and the `@action`s of viewsets."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.evaluation.declarations import annotations_of
from seamline.evaluation.evaluator import Evaluator
from seamline.evaluation.facts import Endpoint, Mount, Path
from seamline.evaluation.library import Call, Library
from seamline.evaluation.machine import Mode
from seamline.evaluation.texts import concat
from seamline.evaluation.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    Class,
    Handle,
    Record,
    Seq,
    Value,
    items,
    literal,
    literals,
    present,
    text,
    unwrapped,
)
from seamline.libraries.orms.django.rows import model_of
from seamline.libraries.servers.django.patterns import MATCHING, regex_paths, route_paths
from seamline.libraries.servers.django.urls import Named, Routers, router_urls, with_format_suffix
from seamline.libraries.servers.django.view_bases import supplier
from seamline.libraries.servers.django.views import VERBS, Actions, Served, class_served, has_foreign_view_base
from seamline.syntax import ir

_PLAIN = ("rest_framework.routers.SimpleRouter", "rest_framework.routers.DefaultRouter")
_NESTED = ("rest_framework_nested.routers.NestedSimpleRouter", "rest_framework_nested.routers.NestedDefaultRouter")
ROUTERS = (*_PLAIN, *_NESTED)
_REGISTRY = "rest_framework.routers.<registry>"

library = Library("python", server_words=tuple(kind.rpartition(".")[2] for kind in ROUTERS), routers=ROUTERS)
library.alias(_PLAIN[0], "rest_framework_nested.routers.SimpleRouter")
library.alias(_PLAIN[1], "rest_framework_nested.routers.DefaultRouter")


class Template(Struct, frozen=True):
    """One of a router's `routes`. With no `actions`, it stands for each `@action` of its kind."""

    url: str
    name: str
    detail: bool
    actions: Actions = ()


_DETAIL = (("get", "retrieve"), ("put", "update"), ("patch", "partial_update"), ("delete", "destroy"))
_TEMPLATES = (
    Template("^{prefix}{trailing_slash}$", "{basename}-list", False, (("get", "list"), ("post", "create"))),
    Template("^{prefix}/{url_path}{trailing_slash}$", "{basename}-{url_name}", False),
    Template("^{prefix}/{lookup}{trailing_slash}$", "{basename}-detail", True, _DETAIL),
    Template("^{prefix}/{lookup}/{url_path}{trailing_slash}$", "{basename}-{url_name}", True),
)


@library.function(*ROUTERS)
def create(call: Call) -> Value:
    is_nested = call.path in _NESTED
    slash = call.argument(None if is_nested else 0, "trailing_slash")
    fields: dict[str, Value] = {
        "trailing_slash": text("/" if not present(slash) or call.run.decide(slash)[0] is not False else ""),
        "use_regex_path": call.argument(None if is_nested else 1, "use_regex_path"),
        "<registered>": call.run.seq(),
    }
    if is_nested:
        parent = call.argument(0, "parent_router")
        fields["<above>"] = _parent_prefix(call, parent, call.argument(1, "parent_prefix"))
        if not present(slash):
            fields["trailing_slash"] = call.run.member(parent, "trailing_slash")
    return call.make(call.path, **fields)


def _parent_prefix(call: Call, parent: Value, prefix: Value) -> Value:
    run, own = call.run, getattr(parent, "native", parent)
    if type(own) is not Handle:
        return concat((RUNTIME, text("/")))
    rows = [row.items for row in items(own.fields.get("<registered>")) if type(row) is Seq]
    viewset = next((row[1] for row in rows if literal(row[0]) == literal(prefix)), RUNTIME)
    lookup = _lookup(run, parent, viewset, f"{literal(call.keyword('lookup')) or 'nested'}_")
    return concat((own.fields.get("<above>", text("")), prefix, text("/" * (literal(prefix) != "") + lookup + "/")))


def _uses_regex(run: Evaluator, router: Value) -> bool:
    return run.member(router, "use_regex_path") != FALSE


def _lookup(run: Evaluator, router: Value, viewset: Value, prefix: str = "") -> str:
    def option(name: str) -> str | None:
        return literal(run.member(viewset, name))

    name, regex = prefix + (option("lookup_url_kwarg") or option("lookup_field") or "pk"), option("lookup_value_regex")
    if _uses_regex(run, router):
        return f"(?P<{name}>{regex or '[^/.]+'})"
    return f"<{option('lookup_value_converter') or regex or 'str'}:{name}>"


@library.function("rest_framework.routers.Route", "rest_framework.routers.DynamicRoute")
def template(call: Call) -> Value:
    is_dynamic = call.name == "DynamicRoute"
    mapping = NOTHING if is_dynamic else call.argument(1, "mapping")
    mapped = mapping.fields.items() if type(mapping) is Record else ()
    actions = tuple((verb, name) for verb, value in mapped if (name := literal(value)))
    name, detail = call.argument(2 - is_dynamic, "name"), call.argument(3 - is_dynamic, "detail")
    url = literal(call.argument(0, "url"))
    return call.make(call.path, Template(url, literal(name) or "", detail == TRUE, actions)) if url else RUNTIME


def _templates(run: Evaluator, router: Value, viewset: Class) -> Iterator[Template]:
    declared = items(run.member(router, "routes"))
    own = [one.state for one in declared if type(one) is Handle and isinstance(one.state, Template)]
    extras = sorted(_extra_actions(run, viewset).items())
    for one in own or _TEMPLATES:
        actions = tuple(pair for pair in one.actions if supplier(run, viewset, pair[1]))
        if actions := actions or (one.actions if has_foreign_view_base(run, viewset) else ()):
            yield replace(one, actions=actions)
        for _, extra in extras if not one.actions else ():
            if extra.detail == one.detail:
                url, name = one.url.replace("{url_path}", extra.url), one.name.replace("{url_name}", extra.name)
                yield Template(url, name, one.detail, extra.actions)


def _extra_actions(run: Evaluator, viewset: Class) -> dict[str, Template]:
    """By method. An override that is not decorated again is no action."""
    found: dict[str, Template] = {}
    for holder in reversed(run.info(viewset).lineage):
        for name, method in run.methods(holder):
            found.pop(name, None)
            for one in annotations_of(run, method):
                if one.path.removeprefix("rest_framework.decorators.") in ("action", "detail_route", "list_route"):
                    url, verbs = one.argument(2, "url_path"), literals(one.argument(0, "methods")) or ["get"]
                    if present(url) and literal(url) is None:
                        continue
                    found[name] = Template(
                        literal(url) or name,
                        literal(one.argument(3, "url_name")) or name.replace("_", "-"),
                        one.argument(1, "detail") == TRUE or one.path.endswith("detail_route"),
                        tuple((verb.lower(), name) for verb in verbs),
                    )
            for decorator in run.node_of(method).decorators:
                match ir.dotted(decorator).split("."):
                    case [*_, action, "mapping", verb] if action in found and verb in VERBS:
                        found[action] = replace(found[action], actions=(*found[action].actions, (verb, name)))
    return found


def _paths(call: Call, prefix: Value, viewset: Value, url: str) -> list[Path]:
    run, router = call.run, call.this
    slash = literal(run.member(router, "trailing_slash"))
    url = url.replace("{lookup}", _lookup(run, router, viewset))
    before, _, after = url.replace("{trailing_slash}", "/" if slash is None else slash).partition("{prefix}")
    above = call.handle.fields.get("<above>", text(""))
    if literal(prefix) == "":
        after = after.removeprefix("/").removeprefix("?") if after.startswith("/") else after
    if _uses_regex(run, router):
        return regex_paths(concat((text(before), above, prefix, text(after))), is_endpoint=True)
    return route_paths(run.analysis, concat((text(before.lstrip("^")), above, prefix, text(after.rstrip("$")))))


@library.method(ROUTERS, "register")
def register(call: Call) -> Value:
    run, router = call.run, call.handle
    prefix, viewset = call.argument(0, "prefix"), unwrapped(call.argument(1, "viewset"))
    if type(registered := router.fields.get("<registered>")) is Seq:
        run.append(registered, run.seq((prefix, viewset, call.argument(2, "basename"))))
    if run.mode is not Mode.EFFECTS or router.identity is None or type(viewset) is not Class:
        return NOTHING
    has_suffixes = "Default" in router.kind and run.member(call.this, "include_format_suffixes") != FALSE
    for one in _templates(run, call.this, viewset):
        served: tuple[Served, ...] = class_served(run, viewset, one.actions)
        own = _paths(call, prefix, viewset, one.url)
        for path in own + [with_format_suffix(path) for path in own if has_suffixes and not path.alias]:
            for each in served:
                run.emit(
                    Endpoint(router.identity, (each.method,), path, each.handler, call.at, run.condition, (), MATCHING)
                )
    return NOTHING


@library.attribute(ROUTERS, "urls")
@library.method(ROUTERS, "get_urls")
def urls(call: Call) -> Value | None:
    identity = call.handle.identity
    return router_urls(call, Routers((identity,), tuple(_names(call)))) if identity else None


def _names(call: Call) -> Iterator[Named]:
    for row in items(call.handle.fields.get("<registered>")):
        if type(row) is Seq and type(viewset := row.items[1]) is Class:
            model = None if present(row.items[2]) else model_of(call.run, call.run.member(viewset, "queryset"))
            default = model.at.unit if isinstance(model, Class) else model or ""
            basename = literal(row.items[2]) or default.rpartition(".")[2].lower()
            for one in _templates(call.run, call.this, viewset):
                name = one.name.replace("{basename}", basename)
                yield from (Named(name, path) for path in _paths(call, row.items[0], viewset, one.url))


@library.attribute(ROUTERS, "registry")
def registry(call: Call) -> Value:
    return Handle(_REGISTRY, {"router": call.handle}, None, None)


@library.method(_REGISTRY, "<each>")
def registrations(call: Call) -> Value:
    return call.run.member(call.handle.fields.get("router", RUNTIME), "<registered>")


@library.method(_REGISTRY, "extend")
def extend(call: Call) -> Value:
    """One router takes over another's viewsets."""
    own, other = (call.run.member(one, "router") for one in (call.handle, call.argument(0)))
    if type(own) is Handle and type(other) is Handle and own.identity and other.identity:
        call.run.emit(Mount(own.identity, other.identity, Path(), call.at, call.run.condition))
    return NOTHING
