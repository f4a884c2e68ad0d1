"""Where a servlet container serves a framework: as `web.xml` says, or as the code that sets the container up does."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError, fromstring

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Fact, Path
from seamline.domain.values import Const, External, Handle, Unknown, Value, items, literal, text
from seamline.libraries.servers.java_paths import spring_pattern
from seamline.libraries.wiring.java_annotations import is_concrete
from seamline.libraries.wiring.java_modules import boot_version, build_text
from seamline.libraries.wiring.java_properties import is_in_force
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import classes_in, classes_mentioning, real_files
from seamline.rules.library import Library
from seamline.rules.routers import paths
from seamline.semantics.users import mentions

library = Library("java")
SPRING, JAXRS = "Spring", "JAX-RS"
_RESTEASY = "org.jboss.resteasy.plugins.server.servlet.HttpServletDispatcher"
_SERVLETS = {
    "org.springframework.web.servlet.DispatcherServlet": SPRING,
    "org.glassfish.jersey.servlet.ServletContainer": JAXRS,
    "com.sun.jersey.spi.container.servlet.ServletContainer": JAXRS,
    _RESTEASY: JAXRS,
    "org.apache.cxf.jaxrs.servlet.CXFNonSpringJaxrsServlet": JAXRS,
}
_APPLICATIONS = ("javax.ws.rs.core.Application", "jakarta.ws.rs.core.Application")  # as a servlet's name
_WEB_ROOTS = ("src/main/webapp", "WebContent", "web")  # as Maven, Eclipse and NetBeans lay a project out
_SERVLET = "jakarta.servlet.<of a framework>"
_JETTY = ("org.eclipse.jetty.servlet", "org.eclipse.jetty.ee10.servlet")
REGISTRATION = "org.springframework.boot.web.servlet.ServletRegistrationBean"
_INITIALIZERS = frozenset(
    f"org.springframework.web.servlet.support.Abstract{kind}DispatcherServletInitializer"
    for kind in ("", "AnnotationConfig")
)
library.declare(*_INITIALIZERS)


class _Mapped(Fact, frozen=True):
    framework: str
    pattern: Value


def servlet_path(project: Project, module: str, framework: str) -> Path | None:
    """With several mappings, it is not known which serves a controller. One at the root is taken to serve all."""
    patterns = [pattern for name, pattern in _mappings(project, module) if name == framework]
    written = {literal(one) for one in patterns}
    if not patterns:
        return None
    if any(one is not None and (one == "/*" or not one.endswith("/*")) for one in written):
        return Path()
    chosen = patterns[0] if len(written) == 1 else Unknown("one of several mappings of the framework's servlet")
    return paths(chosen, lambda path: spring_pattern(path.removesuffix("/*")))[0]


def _mappings(project: Project, module: str) -> Iterator[tuple[str, Value]]:
    for file in descriptors(project, module):
        yield from _in_descriptor(project, file)
    names = sorted(path.rpartition(".")[2] for path in _INITIALIZERS)
    for cls in (cls for name in names for cls in classes_mentioning(project, "java", name)):
        run = project.inspector(cls.at)
        is_own = is_in_force(project, module, cls.at) and is_concrete(run, cls)
        if is_own and _INITIALIZERS.intersection(run.info(cls).externals):
            patterns = run.call(run.member(run.instance_of(cls), "getServletMappings"))
            yield from ((SPRING, one) for one in items(patterns))
    for word in dict.fromkeys(path.rpartition(".")[2] for path in _SERVLETS):
        for unit in (one for file in real_files(project, "java", word) for one in mentions(project, file, word)):
            if is_in_force(project, module, Anchor(unit.file, unit.unit, 0)):
                yield from ((one.framework, one.pattern) for one in project.effects_of(unit).of(_Mapped))


def descriptors(project: Project, module: str) -> list[str]:
    """The module's `web.xml`, if it has one that is read: Spring Boot's embedded server reads none."""
    if boot_version(project, module) is not None and not re.search(r"\bwar\b", build_text(project, module)):
        return []
    files = (f"{module}/{folder}/WEB-INF/web.xml" for folder in _WEB_ROOTS)
    return [file for file in files if project.files.exists(file)][:1]


@query
def descriptor_mappings(project: Project, module: str) -> tuple[tuple[str, Value], ...]:
    """The class of each servlet in a module's `web.xml`, with each of its patterns."""
    for file in descriptors(project, module):
        if (root := _parsed(project.files.text(file) or b"")) is not None:
            return tuple((cls, pattern) for _, cls, pattern in _listed(root, "servlet", file))
    return ()


def _listed(root: Element, kind: str, file: str) -> Iterator[tuple[str, str, Value]]:
    """The name, class and pattern of each mapping of a servlet or a filter."""

    def part(element: Element, name: str) -> str:
        return element.findtext(f"{{*}}{kind}-{name}", "").strip()

    classes = {part(one, "name"): part(one, "class") for one in root.iterfind(f"{{*}}{kind}")}
    for one in root.iterfind(f"{{*}}{kind}-mapping"):
        for pattern in one.iterfind("{*}url-pattern"):
            name = part(one, "name")
            yield name, classes.get(name, ""), text((pattern.text or "").strip(), Anchor.in_text(file))


def _mapped(servlet: str, pattern: Value, source: bytes, *, is_filter: bool = False) -> tuple[str, Value]:
    """RESTEasy, and Jersey as a filter, take their prefix from a parameter, which `source` would name."""
    if servlet == _RESTEASY and not re.search(rb"(?i)servlet.mapping.prefix", source):
        pattern = text("/*")
    elif is_filter and literal(pattern) != "/*" and b"filter.contextPath" not in source:
        pattern = Unknown("the mapping of a filter, which only some versions of Jersey take for a prefix")
    return _SERVLETS.get(servlet, JAXRS), pattern


@query
def _in_descriptor(project: Project, file: str) -> tuple[tuple[str, Value], ...]:
    source = project.files.text(file) or b""
    if (root := _parsed(source)) is None:
        unread = Unknown("the servlet's mapping, in a `web.xml` that is malformed or declares entities")
        return tuple((framework, unread) for servlet, framework in _SERVLETS.items() if servlet.encode() in source)
    found: list[tuple[str, Value]] = []
    for kind in ("servlet", "filter"):  # Jersey may be either
        for name, cls, pattern in _listed(root, kind, file):
            if cls in _SERVLETS or name in _APPLICATIONS or _is_application(project, name):
                found.append(_mapped(cls, pattern, source, is_filter=kind == "filter"))
    return tuple(found)


def _parsed(source: bytes) -> Element | None:
    """Entities can expand without end."""
    with suppress(ParseError, ValueError, LookupError):
        return None if b"<!ENTITY" in source else fromstring(source)
    return None


def _is_application(project: Project, name: str) -> bool:
    """A servlet may be named after the project's subclass of `Application`."""
    package, _, simple = name.rpartition(".")
    files = real_files(project, "java", simple) if package else ()
    classes = (
        cls for file in files if file.endswith(f"/{name.replace('.', '/')}.java") for cls in classes_in(project, file)
    )
    return any(base in _APPLICATIONS for cls in classes for base in project.inspector(cls.at).info(cls).externals)


@library.function(*_SERVLETS)
def servlet(call: Call) -> Value:
    return call.make(_SERVLET, call.path)


@library.function(*(f"{package}.ServletHolder" for package in _JETTY))
def holder(call: Call) -> Value | None:
    return next((one for one in call.arguments if _class_of(one)), None)


def _class_of(value: Value) -> str | None:
    if type(value) is External and value.path.removesuffix(".class") in _SERVLETS:
        return value.path.removesuffix(".class")
    return value.state if type(value) is Handle and value.kind == _SERVLET else None


def _emit(call: Call, servlet: str, given: Sequence[Value]) -> None:
    source = call.run.project.files.text(call.at.file) or b""
    call.run.emit(*(_Mapped(*_mapped(servlet, one, source)) for one in url_patterns(given)))


def url_patterns(given: Sequence[Value]) -> list[Value]:
    """Among a registration's arguments, which may start with a flag."""
    return [one for argument in given for one in items(argument) if type(one) is not Const]


@library.method([f"{package}.ServletContextHandler" for package in _JETTY], "addServlet")
def add_servlet(call: Call) -> None:
    if servlet := _class_of(call.argument(0)):
        _emit(call, servlet, call.arguments[1:])


@library.function(REGISTRATION)
def registration(call: Call) -> Value | None:
    """A `DispatcherServlet` that is registered so mostly stands beside Spring Boot's own."""
    servlet = _class_of(call.argument(0))
    if servlet is None or _SERVLETS[servlet] == SPRING:
        return None
    _emit(call, servlet, call.arguments[1:])
    return call.make(REGISTRATION, servlet)


@library.method(REGISTRATION, "addUrlMappings", "setUrlMappings")
def add_mappings(call: Call) -> None:
    if call.handle.state:
        _emit(call, call.handle.state, call.arguments)


@library.function(*(f"{package}.ServletContextHandler" for package in _JETTY))
def context(call: Call) -> Value:
    return call.make(call.path)
