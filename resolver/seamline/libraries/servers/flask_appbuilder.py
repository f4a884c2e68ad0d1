"""Flask-AppBuilder: the methods that APIs and views `@expose`, and those that its base classes supply."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Application, Endpoint, Fact, Guard, Handler, Path
from seamline.domain.texts import concat, transformed
from seamline.domain.values import NOTHING, Class, Identity, Value, literals, present, text
from seamline.libraries.servers.flask import MATCHING, prefix_pattern, rooted, werkzeug_pattern
from seamline.rules.context import Context, Project
from seamline.rules.declarations import (
    annotations_of,
    classes_mentioning,
    direct_subclasses,
    name_of,
    real_files,
    with_subclasses,
)
from seamline.rules.library import Library
from seamline.rules.routers import handler, method_names, paths
from seamline.semantics.program import headers

_PACKAGE = "flask_appbuilder"
_EXPOSE, _PROTECT = f"{_PACKAGE}.expose", f"{_PACKAGE}.security.decorators.protect"
_GET, _FORM = ("GET",), ("GET", "POST")
# For each base class, the methods that it exposes: their names, rules and HTTP methods.
_SUPPLIED: dict[str, tuple[tuple[str, str, tuple[str, ...]], ...]] = {
    "BaseApi": (),
    "BaseView": (),
    "ModelRestApi": (
        ("info", "/_info", _GET),
        ("get", "/<int:pk>", _GET),
        ("get_list", "/", _GET),
        ("post", "/", ("POST",)),
        ("put", "/<pk>", ("PUT",)),
        ("delete", "/<pk>", ("DELETE",)),
    ),
    "ModelView": (
        ("list", "/list/", _GET),
        ("show", "/show/<pk>", _GET),
        ("add", "/add", _FORM),
        ("edit", "/edit/<pk>", _FORM),
        ("delete", "/delete/<pk>", _FORM),
        ("download", "/download/<string:filename>", _GET),
        ("action", "/action/<string:name>/<pk>", _FORM),
        ("action_post", "/action_post", ("POST",)),
    ),
    "SimpleFormView": (("this_form_get", "/form", _GET), ("this_form_post", "/form", ("POST",))),
    "IndexView": (("index", "/", _GET),),
}
_REGISTERING = ("add_api", "add_view", "add_view_no_menu", "indexview", "FAB_INDEX_VIEW")

library = Library("python")
library.alias(_PACKAGE, *(f"{_PACKAGE}.{module}" for module in ("api", "views", "baseviews", "base")))
library.declare(_EXPOSE)


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    if not real_files(project, "python", _PACKAGE):
        return
    router = Identity(Anchor.in_text(f"{project.files.roots[0]}:{_PACKAGE}"))
    marked = [cls for word in _SUPPLIED for cls in classes_mentioning(project, "python", word)]
    views = [cls for cls in with_subclasses(project, marked) if _is_served(project, cls)]
    endpoints = [endpoint for cls in views for endpoint in _endpoints(project, cls, router)]
    yield from (Application(router, MATCHING), *endpoints) if endpoints else ()


def _is_served(project: Project, cls: Class) -> bool:
    """A class that others extend is only a base, unless code that registers views names it."""
    if not direct_subclasses(project, cls):
        return True
    name = cls.at.unit.rpartition(".")[2]
    return any(
        header.mentions(name) and any(map(header.mentions, _REGISTERING))
        for file in real_files(project, "python", *_REGISTERING)
        for header in headers(project, file).values()
    )


@query
def _endpoints(project: Project, cls: Class, router: Identity) -> tuple[Endpoint, ...]:
    run = project.inspector(cls.at)
    bases = [base.rpartition(".")[2] for base in run.info(cls).externals if base.startswith(_PACKAGE + ".")]
    if not any(base in _SUPPLIED for base in bases):
        return ()
    own_name = name_of(run, cls)[0]
    prefixes = paths(_route_base(run, cls, own_name, bases), prefix_pattern)
    excluded, included = (_setting(run, cls, f"{kind}_route_methods") for kind in ("exclude", "include"))
    return tuple(
        Endpoint(
            router,
            methods,
            rooted(prefix) + rooted(path) + Path(names=(f"{own_name}.{name}",)),
            target,
            at,
            guards=guards,
        )
        for name, rule, methods, target, at, guards in _exposed(run, cls, bases)
        if name not in literals(excluded) and (name in literals(included) or not literals(included))
        for prefix in prefixes
        for path in paths(rule, werkzeug_pattern)
    )


def _setting(run: Context, cls: Class, name: str) -> Value:
    return run.member(cls, name) if run.has_member(cls, name) else NOTHING


def _route_base(run: Context, cls: Class, name: str, bases: list[str]) -> Value:
    if present(given := _setting(run, cls, "route_base")):
        return given
    if not any(base.endswith("Api") for base in bases):
        return text("" if "IndexView" in bases else "/" + name.lower())
    version = next(iter(present(_setting(run, cls, "version"))), text("v1"))
    resource = next(iter(present(_setting(run, cls, "resource_name"))), text(name))
    return concat((text("/api/"), version, text("/"), transformed(resource, str.lower)))


def _exposed(
    run: Context, cls: Class, bases: list[str]
) -> Iterator[tuple[str, Value, tuple[str, ...], Handler | None, Anchor, tuple[Guard, ...]]]:
    """An override that is not exposed again has no route."""
    this, seen = run.instance_of(cls), set[str]()
    for name, method in (one for holder in run.info(cls).lineage for one in run.methods(holder, this)):
        for mark in annotations_of(run, method) if name not in seen else ():
            if mark.path == _EXPOSE:
                rule, methods = mark.argument(0, "url"), method_names(mark.argument(1, "methods")) or _GET
                yield name, rule if present(rule) else text("/"), methods, handler(run, method), mark.at, ()
        seen.add(name)
    target = Handler(*name_of(run, cls))
    for name, written, methods in (one for base in bases for one in _SUPPLIED.get(base, ()) if one[0] not in seen):
        guards = () if name == "index" else (Guard(target.at, library=_PROTECT),)
        yield name, text(written), methods, target, cls.at, guards
