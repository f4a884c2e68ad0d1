"""Spring's functional routes: `RouterFunctions.route`, as a builder or with predicates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Endpoint, Path
from seamline.domain.patterns import Gap, RoutePattern
from seamline.domain.values import RUNTIME, External, Function, Handle, Text, Value, present
from seamline.libraries.servers.java_paths import VERBS, combined, router_of, spring_pattern
from seamline.libraries.wiring.spring_beans import bean_results
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.definitions import definition_at
from seamline.rules.library import Library
from seamline.rules.routers import handler, is_unread, paths
from seamline.semantics.program import headers

library = Library("java")

_PACKAGE = "org.springframework.web.servlet.function"
_FUNCTIONS, _PREDICATES = f"{_PACKAGE}.RouterFunctions", f"{_PACKAGE}.RequestPredicates"
_ROUTES, _PREDICATE = f"{_PACKAGE}.RouterFunction", f"{_PACKAGE}.RequestPredicate"

_DOCUMENTED = "org.springdoc.webmvc.core.fn.SpringdocRouteBuilder"

library.alias(_DOCUMENTED, "org.springdoc.webflux.core.fn.SpringdocRouteBuilder")
library.alias(_PACKAGE, "org.springframework.web.reactive.function.server")


class _Test(Struct, frozen=True):
    """One way to satisfy a predicate: what it asks of the method and the path, and whether it asks for more."""

    verb: str = ""
    path: Path = Path()
    is_partial: bool = False


_UNMOUNTED = Path(RoutePattern((Gap("a router function that no bean is seen to use"),)))
_UNREAD = _Test("", Path(RoutePattern((Gap("a request predicate that could not be read"),))))


def _tests(value: Value) -> tuple[_Test, ...]:
    if type(value) is Handle and value.kind == _PREDICATE and value.state:
        return tuple(value.state)
    if any(type(one) is Text for one in present(value)):
        return tuple(_Test("", path) for path in paths(value, spring_pattern))
    return (_UNREAD,)


def _all_of(predicates: Sequence[Value]) -> tuple[_Test, ...]:
    """A predicate that cannot be read, beside one that gives the path, only narrows it."""
    return tuple(map(_joined, product(*map(_tests, predicates))))


def _joined(tests: Sequence[_Test]) -> _Test:
    read = [one for one in tests if one != _UNREAD]
    narrows = len(read) < len(tests) and any(one.path.pattern.tokens for one in read)
    path = combined(*(one.path for one in (read if narrows else tests)))
    return _Test(
        next((one.verb for one in tests if one.verb), ""), path, narrows or any(one.is_partial for one in tests)
    )


def _routes(value: Value) -> tuple[Endpoint, ...]:
    return tuple(
        found
        for one in present(value)
        if type(one) is Handle and one.kind in (_ROUTES, _DOCUMENTED)
        for found in one.state or ()
    )


def _extended(call: Call, added: tuple[Endpoint, ...]) -> Value:
    """A builder changes in place; a finished function gives a new one."""
    routes = _routes(call.receiver) + added
    if type(call.receiver) is Handle and call.run.owns(call.receiver) and not call.name.startswith("and"):
        call.receiver.state = routes
        return call.receiver
    return call.make(_ROUTES, routes)


@library.method(_PREDICATES, *VERBS, "path", "method", "accept", "contentType", "all", "headers", "param", "queryParam")
def predicate(call: Call) -> Value:
    given = call.argument(0)
    if call.name == "method":
        return call.make(_PREDICATE, (_Test(given.path.rpartition(".")[2] if type(given) is External else ""),))
    tests = _tests(given) if call.name in (*VERBS, "path") else (_Test(),)
    return call.make(_PREDICATE, tuple(replace(one, verb=call.name * (call.name in VERBS)) for one in tests))


@library.method(_PREDICATE, "and", "or")
def combine(call: Call) -> Value:
    both = (call.receiver, call.argument(0))
    return call.make(_PREDICATE, _all_of(both) if call.name == "and" else _tests(both[0]) + _tests(both[1]))


def _own_arguments(call: Call) -> Sequence[Value]:
    """Springdoc's builder takes one more, which describes the operation."""
    return call.arguments[:-1] if call.path.startswith(_DOCUMENTED) and len(call.arguments) > 1 else call.arguments


def _narrowed(endpoint: Endpoint, test: _Test) -> Endpoint:
    return replace(
        endpoint,
        path=combined(test.path, endpoint.path),
        methods=(test.verb,) if test.verb else endpoint.methods,
        condition=endpoint.condition or "a request predicate" * test.is_partial,
    )


@library.method((_FUNCTIONS, _ROUTES, _DOCUMENTED), "route", "andRoute")
@library.method((_ROUTES, _DOCUMENTED), *VERBS)
def route(call: Call) -> Value:
    if not call.arguments:
        return call.make(_DOCUMENTED if call.path.startswith(_DOCUMENTED) else _ROUTES, ())
    *predicates, given = _own_arguments(call)
    methods, target = (call.name if call.name in VERBS else ANY_METHOD,), handler(call.run, given)
    endpoint = Endpoint(router_of("", ""), methods, Path(), target, call.at, is_lost=not target and is_unread(given))
    return _extended(call, tuple(_narrowed(endpoint, test) for test in _all_of(predicates)))


@library.method((_FUNCTIONS, _ROUTES, _DOCUMENTED), "nest", "andNest", "path")
def nest(call: Call) -> Value:
    inner = call.argument(1)
    if type(inner) is Function:  # it fills a builder, or supplies a function
        builder = call.make(_ROUTES, ())
        result = call.run.call(inner, (builder,) * len(call.run.node_of(inner).params))
        inner = builder if builder.state else result
    return _extended(call, tuple(_narrowed(one, test) for test in _tests(call.argument(0)) for one in _routes(inner)))


@library.method(
    (_ROUTES, _DOCUMENTED), "and", "andOther", "add", "build", "before", "after", "onError", "withAttribute"
)
@library.method((_ROUTES, _DOCUMENTED), "filter", "withAttributes", "resources")
def added(call: Call) -> Value:
    if call.name == "build":
        return call.make(_ROUTES, _routes(call.receiver))
    return _extended(call, _routes(call.argument(0)))


def endpoints(project: Project) -> Iterator[Endpoint]:
    """Those of the beans. A function that a method builds and no bean is seen to use keeps its known tail."""
    files = real_files(project, "java", "RouterFunction")
    served = [one for file in files for one in _endpoints_in(project, file)]
    seen = {one.at for one in served}
    built = [one for file in files for one in _built_in(project, file) if one.at not in seen]
    longest = {(one.at, one.methods): one for one in sorted(built, key=lambda one: len(str(one.path.pattern)))}
    yield from served
    yield from (replace(one, path=combined(_UNMOUNTED, one.path)) for one in longest.values())


@query
def _endpoints_in(project: Project, file: str) -> tuple[Endpoint, ...]:
    return tuple(found for bean in bean_results(project, file) for found in _routes(bean))


@query
def _built_in(project: Project, file: str) -> tuple[Endpoint, ...]:
    built: list[Endpoint] = []
    for key, header in headers(project, file).items():
        method = definition_at(project, file, key) if header.mentions("RouterFunction") else None
        if type(method) is Function and method.owner:
            run = project.inspector(method.at)
            built += _routes(run.enter(run.bound(method), (), {}, RUNTIME))
    return tuple(built)
