"""Micronaut's annotated controllers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.memo import query
from seamline.domain.facts import Endpoint, Fact, Guard, Matching, Path
from seamline.domain.guards import Role
from seamline.domain.patterns import RoutePattern
from seamline.domain.values import NOTHING, Class, items, literal
from seamline.libraries.servers import java_paths
from seamline.libraries.wiring.java_annotations import annotated_classes, inherited, is_concrete, method_families
from seamline.libraries.wiring.java_properties import interpolated
from seamline.rules.context import Project
from seamline.rules.declarations import Annotation, real_files
from seamline.rules.library import Library
from seamline.rules.routers import handler, paths

_HTTP, _SECURED = "io.micronaut.http.annotation", "io.micronaut.security.annotation.Secured"
_CONTROLLER = f"{_HTTP}.Controller"
_MAPPINGS = {f"{_HTTP}.{verb.title()}": verb for verb in java_paths.VERBS}
_OPTIONAL = re.compile(r"\{([/.])(\w+)(:[^{}]*)?\}")

library = Library("java")
library.declare(_CONTROLLER, _SECURED, *_MAPPINGS)
library.role(Role.DEMANDS, _SECURED)
MATCHING = Matching("Micronaut", "score", "ignored", shares_paths=True, head="fallback")


def _patterns(template: str) -> list[RoutePattern]:
    """Of a URI template: `{?a}` is a query, `{+a}` spans slashes, `{/a}` and `{.a}` may be left out."""
    written = re.sub(r"\{[?&#][^{}]*\}|:\d+(?=\})", "", template)
    spellings = [re.sub(r"\{\+(\w+)\}", r"{\1:.*}", written)]
    for _ in range(len(_OPTIONAL.findall(written))):
        spellings = [_OPTIONAL.sub(kept, one, 1) for one in spellings for kept in (r"\1{\2\3}", "")][:16]
    return [java_paths.jaxrs_pattern(one) for one in dict.fromkeys(spellings)]


def _paths(project: Project, module: str, mapping: Annotation | None) -> list[Path]:
    written = mapping.argument(0, "value", "uri", "uris") if mapping else NOTHING
    return [path for one in items(written) for path in paths(interpolated(project, module, one), _patterns)] or [Path()]


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    if not real_files(project, "java", "micronaut"):
        return
    marked = annotated_classes(project, _CONTROLLER)
    for module, endpoints in java_paths.by_application(project, marked, _endpoints, ()).items():
        prefix = java_paths.configured_path(project, module, "micronaut.server.context-path")
        yield from java_paths.served(module, MATCHING, prefix, endpoints)


@query
def _endpoints(project: Project, cls: Class, module: str) -> tuple[Endpoint, ...]:
    run = project.inspector(cls.at)
    if not is_concrete(run, cls):
        return ()
    lineage, router = run.info(cls).lineage, java_paths.router_of(module, MATCHING.framework)
    prefixes, found = _paths(project, module, inherited(run, lineage, _CONTROLLER)), list[Endpoint]()
    for family in method_families(run, cls):
        if own := inherited(run, family, *_MAPPINGS):
            guards = _guards(inherited(run, (*family, *lineage), _SECURED))
            whole = [java_paths.combined(head, tail) for head in prefixes for tail in _paths(project, module, own)]
            methods, target = (_MAPPINGS[own.path],), handler(run, family[0])
            found += [Endpoint(router, methods, path, target, own.at, guards=guards) for path in whole]
    return tuple(found)


def _guards(secured: Annotation | None) -> tuple[Guard, ...]:
    rules = [literal(one) or getattr(one, "path", "") for one in items(secured.argument(0, "value"))] if secured else []
    is_open = any(rule == "isAnonymous()" or rule.endswith(".IS_ANONYMOUS") for rule in rules)
    return (Guard(secured.at, None, _SECURED),) if secured and not is_open else ()
