"""Spring's annotated controllers, for MVC and WebFlux alike."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Endpoint, Fact, Loss, Matching, Path
from seamline.domain.patterns import Gap, RoutePattern
from seamline.domain.values import NOTHING, Cause, Class, External, Value, items, literal, literals
from seamline.libraries.servers import java_sockets, openapi_operations, spring_functions, spring_security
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
from seamline.libraries.servers.servlet_mappings import SPRING, servlet_path
from seamline.libraries.servers.spring_prefixes import added_prefix
from seamline.libraries.wiring.java_annotations import annotated_classes, find, inherited, is_concrete, method_families
from seamline.libraries.wiring.java_modules import boot_version, deployed_in, module_of
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Annotation, classes_in, real_files
from seamline.rules.library import Library
from seamline.rules.routers import handler

library = Library("java")

_FRAMEWORK = "Spring"
_BOOT_WITH_SPRING_6 = 3
_WEB = "org.springframework.web.bind.annotation"
_EXCHANGE = "org.springframework.web.service.annotation"
_DATA_REST = "org.springframework.data.rest.webmvc"
_CONTROLLERS = (f"{_WEB}.RestController", "org.springframework.stereotype.Controller")
_DATA_CONTROLLERS = tuple(f"{_DATA_REST}.{name}" for name in ("BasePathAwareController", "RepositoryRestController"))
_BEANS = ("org.springframework.stereotype.Component", "org.springframework.stereotype.Service")
_MODEL_ATTRIBUTE = f"{_WEB}.ModelAttribute"
_MAPPING_NOTHING = ("java.lang.Object", "java.io.", "java.util.", "javax.", "jakarta.", "org.springframework.")
MAPPINGS = {
    f"{_WEB}.RequestMapping": "",
    f"{_EXCHANGE}.HttpExchange": "",
    **{f"{_WEB}.{verb.title()}Mapping": verb for verb in VERBS[:5]},
    **{f"{_EXCHANGE}.{verb.title()}Exchange": verb for verb in VERBS[:5]},
}
_SLASH_MATCH_OFF = re.compile(rb"setUseTrailingSlashMatch\s*\(\s*(?:false|Boolean\.FALSE)")

library.declare(*MAPPINGS, *_CONTROLLERS, *_DATA_CONTROLLERS, *_BEANS, _MODEL_ATTRIBUTE, f"{_WEB}.RequestMethod")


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
    marked = [*annotated_classes(project, *_CONTROLLERS, *_DATA_CONTROLLERS), *_mapped_beans(project)]
    others = (
        *openapi_operations.endpoints(project, "spring-delegate"),
        *spring_functions.endpoints(project),
        *java_sockets.spring_endpoints(project, _FRAMEWORK),
    )
    for application, endpoints in by_application(project, marked, _endpoints, others).items():
        is_strict = _is_strict(project, application)
        matching = Matching(
            _FRAMEWORK, "score", "strict" if is_strict else "ignored", shares_paths=True, head="fallback"
        )
        ordered = sorted(endpoints, key=lambda one: (bool(one.condition), one.methods == (ANY_METHOD,)))
        ordered += spring_security.endpoints(project, application, _FRAMEWORK, endpoints)
        yield from served(application, matching, base_path(project, application), ordered)
    yield from filter(None, (_mapped_out_of_sight(project, cls) for cls in marked))


@query
def _mapped_out_of_sight(project: Project, cls: Class) -> Loss | None:
    """A controller with no route may have its mappings on a supertype that is generated, or lies in a jar."""
    run = project.inspector(cls.at)
    info = run.info(cls)
    unread = next((path for path in info.externals if not path.startswith(_MAPPING_NOTHING)), None)
    if unread is None or not is_concrete(run, cls) or _endpoints(project, cls, module_of(project, cls.at.file)):
        return None
    message = f"the controller `{info.name}` has no mapping here, and its supertype `{unread}` has no source"
    return Loss("routes", Cause.UNMODELLED_CALL, message, info.name_at(cls))


def _mapped_beans(project: Project) -> Iterator[Class]:
    """Before Spring 6, any bean whose class has a `@RequestMapping` is a controller."""
    files = set(real_files(project, "java", "RequestMapping")).intersection(
        real_files(project, "java", "Component", "Service")
    )
    for file in sorted(files):
        if (boot_version(project, module_of(project, file)) or _BOOT_WITH_SPRING_6) < _BOOT_WITH_SPRING_6:
            for cls in classes_in(project, file):
                run = project.inspector(cls.at)
                yield from [cls] if find(run, cls, *_BEANS) and find(run, cls, f"{_WEB}.RequestMapping") else []


def _class_prefixes(run: Context, cls: Class, module: str, shared: Annotation | None) -> list[Path]:
    """Spring Data REST puts its own base path before its controllers."""
    project, mark = run.project, find(run, cls, *_DATA_CONTROLLERS)
    start = added_prefix(run, cls, module) if mark is None else _data_rest_base(project, module)
    written = mapped_path(shared) if shared or mark is None else mark.argument(0, "path", "value")
    return [combined(start, one) for one in mapped_paths(project, module, written)]


def _data_rest_base(project: Project, module: str) -> Path:
    if set(real_files(project, "java", "setBasePath")) & set(
        real_files(project, "java", "RepositoryRestConfiguration")
    ):
        return Path(RoutePattern((Gap("the base path that code gives Spring Data REST"),)))
    return configured_path(project, module, "spring.data.rest.base-path")


def base_path(project: Project, module: str) -> Path:
    servlet = configured_path(project, module, "spring.mvc.servlet.path", "server.servlet.path", "server.servlet-path")
    mapped = servlet_path(project, module, SPRING) if servlet == Path() else None
    return combined(context_path(project, module), mapped or servlet)


def _is_strict(project: Project, module: str) -> bool:
    """Before Spring 6 a trailing slash is ignored, unless the application says otherwise."""
    for file in real_files(project, "java", "setUseTrailingSlashMatch"):
        if module in deployed_in(project, module_of(project, file)):
            return bool(_SLASH_MATCH_OFF.search(project.files.text(file) or b""))
    version = boot_version(project, module)
    return version >= _BOOT_WITH_SPRING_6 if version else bool(project.files.with_word("java", "jakarta"))


def _required_headers(*mappings: Annotation | None) -> tuple[tuple[str, str], ...]:
    """The first of the form `Name=value`."""
    written = (header for one in mappings if one for header in literals(one.argument(None, "headers")))
    pairs = (match for header in written if (match := re.fullmatch(r"([\w-]+)=(.+)", header)))
    return tuple((match[1].lower(), re.escape(match[2])) for match in pairs if match[1].lower() != "accept")[:1]


@query
def _endpoints(project: Project, cls: Class, module: str) -> tuple[Endpoint, ...]:
    run = project.inspector(cls.at)
    if not is_concrete(run, cls):
        return ()
    shared = inherited(run, run.info(cls).lineage, *MAPPINGS)
    prefixes = _class_prefixes(run, cls, module, shared)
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
        headers = _required_headers(own, shared)
        params = tuple(found for one in (shared, own) if one for found in literals(one.argument(None, "params")))
        found += [
            Endpoint(
                router,
                verbs,
                combined(prefix, path),
                handler(run, family[0]),
                own.at,
                condition,
                prepared,
                headers=headers,
                query_conditions=params,
            )
            for prefix in prefixes
            for path in mapped_paths(project, module, mapped_path(own))
        ]
    taken = {one.handler.at for one in found if one.handler}
    generated = openapi_operations.implemented_by(run, cls, "spring", prefixes if shared else None)
    return (*found, *(one for one in generated if one.handler and one.handler.at not in taken))
