"""Micronaut's annotated controllers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Endpoint, Fact, Guard, Matching, Path
from seamline.domain.guards import Role
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import FALSE, Class, External, Value, items, literal, text
from seamline.libraries.servers import java_paths
from seamline.libraries.wiring.java_annotations import annotated_classes, find, inherited, is_concrete, method_families
from seamline.libraries.wiring.java_modules import inherited_build_text
from seamline.libraries.wiring.java_properties import interpolated
from seamline.rules.context import Project
from seamline.rules.declarations import Annotation, real_files
from seamline.rules.library import Library
from seamline.rules.routers import handler, paths, ways_through
from seamline.rules.schemas.naming import snake_case

_HTTP, SECURED = "io.micronaut.http.annotation", "io.micronaut.security.annotation.Secured"
_CONTROLLER, _CUSTOM = f"{_HTTP}.Controller", f"{_HTTP}.CustomHttpMethod"
_MAPPINGS = {f"{_HTTP}.{verb.title()}": verb for verb in (*java_paths.VERBS, "TRACE")}
_STANDARD_MARKS = tuple(
    f"{root}.annotation.security.{name}"
    for root in ("jakarta", "javax")
    for name in ("PermitAll", "DenyAll", "RolesAllowed")
)
_CONTEXT_PATH = "micronaut.server.context-path"
_EXPRESSION = re.compile(r"\{([+#./;?&]?)((?:[^{}]|\{[^{}]*\})*)\}")
_VARIABLE = re.compile(r"([\w.-]+)\*?(?::((?:[^,{}]|\{[^{}]*\})*))?")
_WITH_OPERATOR = 99  # as a parameter's weight: the slash or dot before it is written inside its braces

library = Library("java")
library.declare(_CONTROLLER, _CUSTOM, SECURED, *_MAPPINGS)
library.role(Role.DEMANDS, SECURED)
# `routes` registers them in the order in which Micronaut tries them.
MATCHING = Matching("Micronaut", "registration", "ignored", shares_paths=True, head="fallback")

_Rank = tuple[int, int]


def _patterns(template: str) -> list[RoutePattern]:
    """Of a URI template, the fullest first. `{/a}` and `{a:?}` may be left out, and `{?a}` is no part of the path."""
    parts, end, written = list[list[RoutePattern]](), 0, template.rstrip("/")
    for expression in _EXPRESSION.finditer(written):
        operator, before, end = expression[1], written[end : expression.start()], expression.end()
        parts.append([RoutePattern.of(before)])
        for name, modifier in _VARIABLE.findall(expression[2]) if operator in "+./" else ():
            taken = RoutePattern.of(operator.strip("+"), _parameter(operator, name, modifier))
            parts.append([taken, RoutePattern()] if operator == "/" or modifier == "?" else [taken])
    return ways_through([*parts, [RoutePattern.of(written[end:])]])


def _parameter(operator: str, name: str, modifier: str) -> Parameter:
    """A modifier is the greatest length, or an expression. `{+a}` spans slashes."""
    weight, spans = _WITH_OPERATOR if operator in ("/", ".") else 100, operator == "+"
    if modifier.isdecimal():
        return Parameter(name, f"{'.' if spans else '[^/]'}{{1,{modifier}}}", spans, weight)
    if modifier[:1] in ("", "?"):
        return Parameter(name, ".+" if spans else None, spans, weight)
    # A request loses its trailing slash before it is matched, so `/a/{b:.*}` does not take `/a/`.
    regex = ".+" if modifier == ".*" else modifier.removeprefix("^")
    return Parameter(name, regex, bool(re.search(r"(?<!\\)\.[*+]|(?<!\^)/", regex)), weight)


def _rank(pattern: RoutePattern) -> _Rank:
    """The template with the most text wins, and then the one with the fewest variables."""
    variables = [token for token in pattern.tokens if isinstance(token, Parameter)]
    length = sum(len(token) for token in pattern.tokens if isinstance(token, str))
    return sum(one.weight == _WITH_OPERATOR for one in variables) - length, len(variables)


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    if not real_files(project, "java", "micronaut"):
        return
    ranks: dict[tuple[Anchor, RoutePattern], _Rank] = {}

    def read(project: Project, cls: Class, module: str) -> Iterator[Endpoint]:
        for rank, endpoint in _endpoints(project, cls, module):
            ranks[endpoint.at, endpoint.path.pattern] = rank
            yield endpoint

    for module, endpoints in java_paths.by_application(
        project, annotated_classes(project, _CONTROLLER), read, ()
    ).items():
        ranked = sorted(((ranks[one.at, one.path.pattern], one) for one in endpoints), key=lambda pair: pair[0])
        # `/a{/b}` leaves `/a` to a template that has no variable.
        best = {(one.methods, one.path.pattern): rank for rank, one in reversed(ranked)}
        reached = [one for rank, one in ranked if rank == best[one.methods, one.path.pattern]]
        prefix = java_paths.configured_path(project, module, _CONTEXT_PATH)
        yield from java_paths.served(module, MATCHING, prefix, reached)


@query
def _endpoints(project: Project, cls: Class, module: str) -> tuple[tuple[_Rank, Endpoint], ...]:
    """Mappings and `@Secured` are inherited, but `@Controller` is not."""
    run = project.inspector(cls.at)
    controller = find(run, cls, _CONTROLLER)
    if controller is None or not is_concrete(run, cls):
        return ()
    lineage, router = run.info(cls).lineage, java_paths.router_of(module, MATCHING.framework)
    prefixes, found = _paths(project, module, controller.argument(0, "value")), list[tuple[_Rank, Endpoint]]()
    for family in method_families(run, cls):
        own = inherited(run, family, *_MAPPINGS, _CUSTOM)
        target = handler(run, family[0]) if own else None
        if own is None or target is None:
            continue
        method = _MAPPINGS.get(own.path) or literal(own.argument(None, "method")) or ANY_METHOD
        matching = replace(MATCHING, head="never") if own.argument(None, "headRoute") == FALSE else None
        mark = inherited(run, (*family, *lineage), SECURED, *_STANDARD_MARKS)
        guards = _guards(mark) if mark else _default_guards(project, module, controller.at)
        for tails in _templates(project, module, own, target.name):
            whole = [java_paths.combined(head, tail) for head in prefixes for tail in tails]
            made = (Endpoint(router, (method,), one, target, own.at, matching=matching, guards=guards) for one in whole)
            found += [(_rank(whole[0].pattern), one) for one in made]
    return tuple(found)


def _templates(project: Project, module: str, mapping: Annotation, name: str) -> Iterator[list[Path]]:
    """The paths of each. An empty one stands for the method's name, to which the context path is added again."""
    written = (*items(mapping.argument(0, "value", "uri")), *items(mapping.argument(None, "uris")))
    for one in written or (text("/"),):
        if literal(one) == "":
            named = Path(RoutePattern.of(snake_case(name).replace("_", "-")))
            yield [java_paths.combined(java_paths.configured_path(project, module, _CONTEXT_PATH), named)]
        else:
            yield _paths(project, module, one)


def _paths(project: Project, module: str, template: Value) -> list[Path]:
    return paths(interpolated(project, module, template), _patterns)


def _guards(mark: Annotation) -> tuple[Guard, ...]:
    """Micronaut reads the standard marks as `@Secured`. `@RolesAllowed` is reported for all of Java's frameworks."""
    if mark.path != SECURED:
        return (Guard(mark.at, None, SECURED, name="DenyAll"),) if mark.path.endswith(".DenyAll") else ()
    rules = [one.path if type(one) is External else literal(one) for one in items(mark.argument(0, "value"))]
    known = [rule for rule in rules if rule and not rule.startswith("#{")]
    is_open = any(rule == "isAnonymous()" or rule.endswith(".IS_ANONYMOUS") for rule in known)
    is_denied = any(rule == "denyAll()" or rule.endswith(".DENY_ALL") for rule in known)
    return () if is_open and not is_denied else (Guard(mark.at, None, SECURED, len(known) == len(rules)),)


def _default_guards(project: Project, module: str, at: Anchor) -> tuple[Guard, ...]:
    """Micronaut Security refuses a route with no mark, unless a rule that is not read here lets it pass."""
    return (Guard(at, name="micronaut-security"),) if _has_security(project, module) else ()


@query
def _has_security(project: Project, module: str) -> bool:
    return "micronaut-security" in inherited_build_text(project, module)
