"""Spring's functional routes: `RouterFunctions.route`, as a builder or with predicates."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Endpoint, Path
from seamline.domain.patterns import Gap, RoutePattern
from seamline.domain.values import Function, Handle, Unknown, Value, present
from seamline.libraries.servers.java_paths import VERBS, combined, router_of, spring_pattern
from seamline.libraries.wiring.spring_beans import bean_results
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.rules.routers import handler, paths

library = Library("java")

_PACKAGE = "org.springframework.web.servlet.function"
_FUNCTIONS, _PREDICATES = f"{_PACKAGE}.RouterFunctions", f"{_PACKAGE}.RequestPredicates"
_ROUTES, _PREDICATE = f"{_PACKAGE}.RouterFunction", f"{_PACKAGE}.RequestPredicate"

library.alias(_PACKAGE, "org.springframework.web.reactive.function.server")


class _Test(Struct, frozen=True):
    """What a predicate asks of the method and the path."""

    verb: str = ""
    path: Path = Path()


def _test(value: Value) -> _Test:
    if type(value) is Handle and isinstance(value.state, _Test):
        return value.state
    if type(value) in (Unknown, Function):
        return _Test("", Path(RoutePattern((Gap("a request predicate that could not be read"),))))
    return _Test("", paths(value, spring_pattern)[0])


def _routes(value: Value) -> tuple[Endpoint, ...]:
    return tuple(
        found for one in present(value) if type(one) is Handle and one.kind == _ROUTES for found in one.state or ()
    )


def _extended(call: Call, added: tuple[Endpoint, ...]) -> Value:
    """A builder changes in place; a finished function gives a new one."""
    routes = _routes(call.receiver) + added
    if type(call.receiver) is Handle and call.run.owns(call.receiver) and not call.name.startswith("and"):
        call.receiver.state = routes
        return call.receiver
    return call.make(_ROUTES, routes)


@library.method(_PREDICATES, *VERBS, "path", "accept", "contentType", "all", "headers", "param", "queryParam")
def predicate(call: Call) -> Value:
    has_path = call.name in (*VERBS, "path")
    return call.make(
        _PREDICATE, _Test(call.name * (call.name in VERBS), _test(call.argument(0)).path if has_path else Path())
    )


@library.method(_PREDICATE, "and")
def both(call: Call) -> Value:
    first, second = _test(call.receiver), _test(call.argument(0))
    return call.make(_PREDICATE, _Test(first.verb or second.verb, combined(first.path, second.path)))


@library.method((_FUNCTIONS, _ROUTES), "route", "andRoute")
@library.method(_ROUTES, *VERBS)
def route(call: Call) -> Value:
    if not call.arguments:
        return call.make(_ROUTES, ())
    tests = [_test(one) for one in call.arguments[:-1]]
    verb = call.name if call.name in VERBS else next((one.verb for one in tests if one.verb), ANY_METHOD)
    path, target = combined(*(one.path for one in tests)), handler(call.run, call.arguments[-1])
    return _extended(call, (Endpoint(router_of("", ""), (verb,), path, target, call.at),))


@library.method((_FUNCTIONS, _ROUTES), "nest", "andNest", "path")
def nest(call: Call) -> Value:
    test, inner = _test(call.argument(0)), call.argument(1)
    if type(inner) is Function:  # it fills a builder, or supplies a function
        builder = call.make(_ROUTES, ())
        result = call.run.call(inner, (builder,) * len(call.run.node_of(inner).params))
        inner = builder if builder.state else result
    nested = (
        replace(one, path=combined(test.path, one.path), methods=(test.verb,) if test.verb else one.methods)
        for one in _routes(inner)
    )
    return _extended(call, tuple(nested))


@library.method(_ROUTES, "and", "andOther", "add", "build", "filter", "before", "after", "onError", "withAttribute")
def added(call: Call) -> Value:
    return _extended(call, _routes(call.argument(0)))


def endpoints(project: Project) -> Iterator[Endpoint]:
    for file in real_files(project, "java", "RouterFunction"):
        yield from _endpoints_in(project, file)


@query
def _endpoints_in(project: Project, file: str) -> tuple[Endpoint, ...]:
    return tuple(found for bean in bean_results(project, file) for found in _routes(bean))
