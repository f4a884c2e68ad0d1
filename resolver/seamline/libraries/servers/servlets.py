"""A project's own servlets: mapped by `@WebServlet`, in `web.xml` or by a `ServletRegistrationBean`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Endpoint, Fact, Guard, Handler, Matching
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import NOTHING, RUNTIME, Class, Instance, Value, items
from seamline.libraries.servers import java_paths
from seamline.libraries.servers.servlet_mappings import REGISTRATION, descriptor_mappings, descriptors, url_patterns
from seamline.libraries.wiring.java_annotations import find, inherited, is_concrete
from seamline.libraries.wiring.java_modules import deployed_in, module_of
from seamline.libraries.wiring.java_properties import interpolated, is_in_force
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import classes_below, direct_subclasses, real_files
from seamline.rules.library import Library
from seamline.rules.routers import handler, lost_routes, paths
from seamline.semantics.users import mentions

_ROOTS = ("jakarta.servlet", "javax.servlet")
_BASES = tuple(f"{root}.http.HttpServlet" for root in _ROOTS)
_MARKS = tuple(f"{root}.annotation.WebServlet" for root in _ROOTS)
_SECURITY = tuple(f"{root}.annotation.ServletSecurity" for root in _ROOTS)
_OWN_REGISTRATION = f"{REGISTRATION}.<of a project's servlet>"
_METHODS = {f"do{verb.title()}": verb for verb in (*java_paths.VERBS, "TRACE")} | {"service": ANY_METHOD}

library = Library("java")
library.declare(*_BASES, *_MARKS, *_SECURITY)
MATCHING = Matching("Servlet", "score", "strict", method_first=False, head="fallback")


class _Registered(Fact, frozen=True):
    servlet: Class
    pattern: Value
    at: Anchor


@library.function(REGISTRATION)
def registration(call: Call) -> Value | None:
    servlet = call.run.refine(call.argument(0))
    if type(servlet) is not Instance:
        return None
    _register(call, servlet.cls, call.arguments[1:])
    return call.make(_OWN_REGISTRATION, servlet.cls)


@library.method(_OWN_REGISTRATION, "addUrlMappings", "setUrlMappings")
def add_mappings(call: Call) -> Value:
    _register(call, call.handle.state, call.arguments)
    return NOTHING


def _register(call: Call, servlet: Class, given: Sequence[Value]) -> None:
    call.run.emit(*(_Registered(servlet, one, call.at) for one in url_patterns(given)))


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    servlets = [cls for base in _BASES for cls in classes_below(project, base, "HttpServlet", language="java")]
    mapped = java_paths.by_application(project, servlets, _endpoints, ())
    for module, endpoints in ((module, endpoints) for module, endpoints in mapped.items() if endpoints):
        yield from java_paths.served(module, MATCHING, java_paths.context_path(project, module), endpoints)
    for cls in (one for one in servlets if _handlers(project, one) and not direct_subclasses(project, one)):
        if not any(_endpoints(project, cls, one) for one in deployed_in(project, module_of(project, cls.at.file))):
            yield lost_routes("no mapping of this servlet was found", NOTHING, _name_at(project, cls))


def _name_at(project: Project, cls: Class) -> Anchor:
    return project.inspector(cls.at).info(cls).name_at(cls)


@query
def _handlers(project: Project, cls: Class) -> dict[str, Handler]:
    """By HTTP method. The project's own `service` takes every request first, and may pass it on to the others."""
    run = project.inspector(cls.at)
    names = (name for name in _METHODS if is_concrete(run, cls) and run.has_member(cls, name))
    found = ((_METHODS[name], handler(run, run.member(run.new_instance(cls, RUNTIME), name))) for name in names)
    return {verb: one for verb, one in found if one}


@query
def _endpoints(project: Project, cls: Class, module: str) -> tuple[Endpoint, ...]:
    handlers, router = _handlers(project, cls), java_paths.router_of(module, MATCHING.framework)
    first = handlers[ANY_METHOD].runs if ANY_METHOD in handlers else ()
    guards = tuple(_constraints(project, cls, module))
    return tuple(
        Endpoint(router, (verb,), path, target, at, injects=first if verb != ANY_METHOD else (), guards=guards)
        for written, at in _mappings(project, cls, module)
        for path in paths(written, _pattern)
        for verb, target in handlers.items()
    )


def _constraints(project: Project, cls: Class, module: str) -> Iterator[Guard]:
    """Those that the container enforces. Which paths and methods they cover is not read."""
    run = project.inspector(cls.at)
    if mark := inherited(run, run.info(cls).lineage, *_SECURITY):
        yield Guard(mark.at, name="ServletSecurity")
    for file in descriptors(project, module):
        if b"auth-constraint" in (project.files.text(file) or b""):
            yield Guard(Anchor.in_text(file), name="auth-constraint")


def _mappings(project: Project, cls: Class, module: str) -> list[tuple[Value, Anchor]]:
    """What is configured replaces the annotation."""
    found = [
        (pattern, _name_at(project, cls))
        for servlet, pattern in descriptor_mappings(project, module)
        if cls.at.file.endswith(f"/{servlet.replace('.', '/')}.java") and cls.at.unit == servlet.rpartition(".")[2]
    ]
    for file in real_files(project, "java", "ServletRegistrationBean"):
        for unit in mentions(project, file, "ServletRegistrationBean"):
            if is_in_force(project, module, Anchor(unit.file, unit.unit, 0)):
                registered = (one for one in project.effects_of(unit).of(_Registered) if one.servlet == cls)
                found += ((interpolated(project, module, one.pattern), one.at) for one in registered)
    mark = None if found else find(project.inspector(cls.at), cls, *_MARKS)
    return [(one, mark.at) for one in items(mark.argument(0, "value", "urlPatterns"))] if mark else found


def _pattern(written: str) -> RoutePattern:
    """A star is a wildcard only as `/a/*` or `*.do`. The default servlet is at `/`, and the empty text is the root."""
    if written.startswith("*."):
        return RoutePattern.of("/", Parameter("rest", f".*{re.escape(written[1:])}", True, 100))
    if written == "/" or written.endswith("/*"):
        return RoutePattern.of(written.removesuffix("*"), Parameter("rest", None, True, 200 if written == "/" else 0))
    return RoutePattern.of(written or "/")
