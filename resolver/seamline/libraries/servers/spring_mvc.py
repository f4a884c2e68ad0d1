"""Spring's annotated controllers, for MVC and WebFlux alike."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Endpoint, Fact, Matching, Path
from seamline.domain.patterns import Gap, RoutePattern
from seamline.domain.values import NOTHING, Class, External, Handle, Value, items, literal, literals, present
from seamline.libraries.servers import openapi_operations, spring_functions
from seamline.libraries.servers.java_paths import (
    VERBS,
    by_application,
    combined,
    configured_path,
    context_path,
    mapped_paths,
    router_of,
    served,
)
from seamline.libraries.wiring.java_annotations import annotated_classes, inherited, is_concrete, method_families
from seamline.libraries.wiring.java_modules import deployed_in, inherited_build_text, module_of
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Annotation, annotations_of, real_files
from seamline.rules.library import Library
from seamline.rules.routers import handler
from seamline.rules.writers import units_mentioning
from seamline.semantics.java.names import file_scope

library = Library("java")

_FRAMEWORK = "Spring"
_WEB = "org.springframework.web.bind.annotation"
_EXCHANGE = "org.springframework.web.service.annotation"
_CONTROLLERS = (f"{_WEB}.RestController", "org.springframework.stereotype.Controller")
_MODEL_ATTRIBUTE = f"{_WEB}.ModelAttribute"
_PREDICATE = "org.springframework.web.method.HandlerTypePredicate"
MAPPINGS = {
    f"{_WEB}.RequestMapping": "",
    f"{_EXCHANGE}.HttpExchange": "",
    **{f"{_WEB}.{verb.title()}Mapping": verb for verb in VERBS[:5]},
    **{f"{_EXCHANGE}.{verb.title()}Exchange": verb for verb in VERBS[:5]},
}
_BOOT_VERSION = re.compile(
    r"(?:spring-boot-(?:starter-parent|dependencies)</artifactId>\s*<version>|spring[-.]?boot[.-]?version\W+"
    r"|org\.springframework\.boot['\"]\)?\s+version\W+)(\d+)\.",
    re.IGNORECASE,
)
_SLASH_MATCH_OFF = re.compile(rb"setUseTrailingSlashMatch\s*\(\s*(?:false|Boolean\.FALSE)")

library.declare(*MAPPINGS, *_CONTROLLERS, _MODEL_ATTRIBUTE, f"{_WEB}.RequestMethod")


def mapped_path(mapping: Annotation | None) -> Value:
    return mapping.argument(0, "path", "value", "url") if mapping else NOTHING


def verbs_of(mapping: Annotation | None) -> tuple[str, ...]:
    """Empty for a mapping that takes any method."""
    if mapping is None or MAPPINGS[mapping.path]:
        return (MAPPINGS[mapping.path],) if mapping else ()
    named = items(mapping.argument(None, "method"))
    found = (one.path.rpartition(".")[2] if type(one) is External else literal(one) for one in named)
    return tuple(filter(None, found))


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    marked = annotated_classes(project, *_CONTROLLERS)
    others = (*openapi_operations.endpoints(project, "spring-delegate"), *spring_functions.endpoints(project))
    for application, endpoints in by_application(project, marked, _endpoints, others).items():
        is_strict = _is_strict(project, application)
        matching = Matching(
            _FRAMEWORK, "score", "strict" if is_strict else "ignored", shares_paths=True, head="fallback"
        )
        ordered = sorted(endpoints, key=lambda one: (bool(one.condition), one.methods == (ANY_METHOD,)))
        yield from served(application, matching, base_path(project, application), ordered)


def base_path(project: Project, module: str) -> Path:
    servlet = configured_path(project, module, "spring.mvc.servlet.path", "server.servlet.path", "server.servlet-path")
    return combined(context_path(project, module), servlet)


def _is_strict(project: Project, module: str) -> bool:
    """Before Spring 6 a trailing slash is ignored, unless the application says otherwise."""
    for file in real_files(project, "java", "setUseTrailingSlashMatch"):
        if module in deployed_in(project, module_of(project, file)):
            return bool(_SLASH_MATCH_OFF.search(project.files.text(file) or b""))
    version = _BOOT_VERSION.search(inherited_build_text(project, module))
    return int(version[1]) >= 3 if version else bool(project.files.with_word("java", "jakarta"))


@query
def _endpoints(project: Project, cls: Class, module: str) -> tuple[Endpoint, ...]:
    run = project.inspector(cls.at)
    if not is_concrete(run, cls):
        return ()
    shared = inherited(run, run.info(cls).lineage, *MAPPINGS)
    prefixes = [
        combined(_added_prefix(run, cls, module), one) for one in mapped_paths(project, module, mapped_path(shared))
    ]
    families = [(family, inherited(run, family, *MAPPINGS)) for family in method_families(run, cls)]
    prepared = tuple(
        run.invocation(family[0]) for family, own in families if not own and inherited(run, family, _MODEL_ATTRIBUTE)
    )
    router, found = router_of(module, _FRAMEWORK), list[Endpoint]()
    for family, own in families:
        if own is None:
            continue
        verbs = tuple(dict.fromkeys(verbs_of(own) + verbs_of(shared))) or (ANY_METHOD,)
        required = (one.argument(None, key) for one in (shared, own) if one for key in ("params", "headers"))
        condition = ", ".join(found for one in required for found in literals(one))
        found += [
            Endpoint(router, verbs, combined(prefix, path), handler(run, family[0]), own.at, condition, prepared)
            for prefix in prefixes
            for path in mapped_paths(project, module, mapped_path(own))
        ]
    taken = {one.handler.at for one in found if one.handler}
    generated = openapi_operations.implemented_by(run, cls, "spring", prefixes if shared else None)
    return (*found, *(one for one in generated if one.handler and one.handler.at not in taken))


class _PathPrefix(Fact, frozen=True):
    prefix: Value
    test: str
    subjects: tuple[Value, ...]


@library.method(_PREDICATE, "forAnnotation", "forAssignableType", "forBasePackage", "forBasePackageClass")
@library.method(_PREDICATE, "forAnyHandlerType")
def predicate(call: Call) -> Value:
    return call.make(_PREDICATE, call.name, subjects=call.run.seq(call.arguments))


@library.method("org.springframework.web.servlet.config.annotation.PathMatchConfigurer", "addPathPrefix")
@library.method("org.springframework.web.reactive.config.PathMatchConfigurer", "addPathPrefix")
def add_path_prefix(call: Call) -> Value:
    test = call.argument(1)
    is_known = type(test) is Handle and test.kind == _PREDICATE and test.state
    subjects = tuple(items(test.fields["subjects"])) if is_known and type(test) is Handle else ()
    call.run.emit(_PathPrefix(call.argument(0), is_known or "", subjects))
    return call.receiver


def _added_prefix(run: Context, cls: Class, module: str) -> Path:
    """What `addPathPrefix` puts before this controller. Where its predicate cannot be read, a gap."""
    project = run.project
    for root in units_mentioning(project, "java", "addPathPrefix"):
        if module not in deployed_in(project, module_of(project, root.file)):
            continue
        for added in project.effects_of(root).of(_PathPrefix):
            if not added.test:
                return Path(RoutePattern((Gap("what `addPathPrefix` adds, under a predicate of its own"),)))
            if added.test == "forAnyHandlerType" or any(
                _is_chosen(run, cls, added.test, one) for one in added.subjects
            ):
                return mapped_paths(project, module, added.prefix)[0]
    return Path()


def _is_chosen(run: Context, cls: Class, test: str, subject: Value) -> bool:
    if test == "forAssignableType":
        return subject in run.info(cls).lineage
    if test == "forAnnotation" and type(subject) is External:
        return inherited(run, run.info(cls).lineage, subject.path.removesuffix(".class")) is not None
    if test == "forAnnotation":
        return any(subject in present(one.callee) for one in annotations_of(run, cls))
    base = file_scope(run.project, subject.at.file).package if type(subject) is Class else literal(subject)
    return (file_scope(run.project, cls.at.file).package + ".").startswith(f"{base}.")
