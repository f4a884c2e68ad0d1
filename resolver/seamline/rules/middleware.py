"""The kit for middleware: recording guards, and telling a function that answers from one that passes a request on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import ANY_METHOD, Guard, Matching, Middleware, Path, Reach
from seamline.domain.frames import Mode
from seamline.domain.invocations import Invocation
from seamline.domain.patterns import Parameter
from seamline.domain.values import (
    RUNTIME,
    Class,
    Function,
    Handle,
    Instance,
    Pattern,
    Seq,
    Text,
    Value,
    is_nothing,
    options,
    present,
    unwrapped,
)
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.handlers import layers, wrapped_handler
from seamline.rules.routers import add_route, library_of, routers_in
from seamline.syntax import ir

STAND_IN = "<stand-in>"  # in a chain, a handle whose state is the real handler and its guards: the last only calls it
_MAX_NESTING = 4
_NO_SUCH_ROUTE = (404, 405, 501)
_NO_SUCH_ROUTE_NAMES = ("NOT_FOUND", "HTTP_STATUS_NOT_FOUND", "NotFound", "notFound", "callNotFound")
_ANSWERS = frozenset({"json", "jsonp", "send", "sendFile", "render", "download", "end", "text", "html", "pipe"})


def flattened(values: Sequence[Value], depth: int = 0) -> Iterator[Value]:
    """The values, with nested lists opened."""
    for value in values:
        if type(value) is not Seq:
            yield value
        elif depth < _MAX_NESTING:
            yield from flattened(value.every, depth + 1)


def guards_of(run: Context, values: Iterable[Value], at: Anchor, via: str = "") -> tuple[Guard, ...]:
    """One guard for each function, class or library's value. Of alternatives, none is certain to apply."""
    return tuple(
        _guard(run, one, at, via, is_certain=len(options(value)) == 1)
        for value in flattened(list(values))
        for one in present(value)
    )


def _guard(run: Context, value: Value, at: Anchor, via: str, *, is_certain: bool) -> Guard:
    target = unwrapped(value)
    if type(target) is Instance and run.has_member(target, "__call__"):
        target = unwrapped(run.member(target, "__call__"))
    held = target.native if type(target) is Instance else target
    check = run.invocation(target, via=via) if isinstance(target, Function | Class) else None
    return Guard(at, check, held.kind if type(held) is Handle else library_of(value), is_certain)


def checks_of(guards: Iterable[Guard]) -> tuple[Invocation, ...]:
    """The project's code among the guards, whose tables count as a route's dependencies."""
    return tuple(guard.check for guard in guards if guard.check)


def add_middleware(
    call: Call,
    router: Value,
    guards: Iterable[Guard],
    reach: Reach,
    prefixes: Sequence[Path] = (Path(),),
    *,
    methods: tuple[str, ...] = (ANY_METHOD,),
    is_exact: bool = False,
) -> None:
    run = call.run
    for one, guard, prefix in product(routers_in(run, router), guards, prefixes):
        assert one.identity
        applied = replace(guard, is_certain=False) if run.condition or run.is_doubtful else guard
        run.emit(Middleware(one.identity, applied, guard.at, reach, prefix, methods, is_exact, run.entry))


def add_chain(
    call: Call,
    router: Value,
    methods: tuple[str, ...],
    route_paths: Sequence[Path],
    stack: Sequence[Value],
    *,
    next_position: int,
    matching: Matching,
) -> None:
    """Register a route whose functions each call the next. The last is the handler, unless it only passes on.

    `next_position` is the parameter in which the framework passes `next`.
    """
    run, at = call.run, call.at
    if run.mode is not Mode.EFFECTS:
        return
    *before, last = list(flattened(stack)) or [RUNTIME]
    if named := next((one for one in before if type(one) is Handle and one.kind == STAND_IN), None):
        guards = (*guards_of(run, [one for one in before if one is not named], at), *named.state[1])
        add_route(
            call, router, methods, route_paths, named.state[0],
            injects=checks_of(guards), guards=guards, matching=matching,
        )  # fmt: skip
        return
    conduct = conduct_of(run, last, at, next_position)
    is_broad = methods == (ANY_METHOD,) or any(map(_is_wildcard, route_paths))
    defers = conduct.passes_on and not conduct.answers if conduct else is_broad
    if defers:
        guards = guards_of(run, [*before, last], at)
        add_middleware(call, router, guards, "later", route_paths, methods=methods, is_exact=True)
    if is_broad and (defers or conduct.finds_nothing if conduct else methods == (ANY_METHOD,)):
        return
    guards, target = guards_of(run, before, at), wrapped_handler(run, last, at)
    add_route(
        call, router, methods, route_paths, target,
        given=last, injects=checks_of(guards), guards=guards, matching=matching, defers=defers,
    )  # fmt: skip


def _is_wildcard(path: Path) -> bool:
    return any(isinstance(token, Parameter) and token.rest for token in path.pattern.tokens)


def is_path(value: Value) -> bool:
    """Whether an argument is a path, or a list of them, and not middleware."""
    return any(isinstance(one, Text | Pattern) for item in flattened([value]) for one in present(item))


class Conduct(Struct, frozen=True):
    """What a script's function does with a request, as far as its own text shows."""

    passes_on: bool = False
    answers: bool = False  # it may send something other than an error
    finds_nothing: bool = False  # it always says that there is no such route


def conduct_of(run: Context, value: Value, registered: Anchor, next_position: int) -> Conduct | None:
    """Of the function behind any wrappers. `next_position` is where the framework passes `next`."""
    functions = layers(run, value, registered)
    if is_nothing(value) or not functions:
        return None
    node = run.node_of(functions[-1])
    parameters = [param for param in node.params if ir.dotted(param.target) != "this"]
    name = ir.dotted(parameters[next_position].target) if len(parameters) > next_position else ""
    calls = [one for one in ir.walk(node) if type(one) is ir.Call]
    refuses = any(type(one) is ir.Lit and one.value in (401, 403) for one in ir.walk(node))
    # Where `next` comes second, the first parameter is a context, whose body is the response's.
    body = f"{ir.dotted(parameters[0].target)}.body" if next_position == 1 and parameters else None
    sets_body = any(type(one) is ir.Assign and ir.dotted(one.target) == body for one in ir.walk(node))
    return Conduct(
        bool(name) and any(_continues(one, name) for one in calls),
        not refuses and (sets_body or any(map(_sends_success, calls))),
        _always_finds_nothing(node.body, name) or _always_makes_error(run, functions[-1]),
    )


def _continues(call: ir.Call, name: str) -> bool:
    """`next()` and `next("route")` do, and whoever is handed `next` may. `next(error)` and `.catch(next)` do not."""
    if ir.dotted(call.callee) == name:
        return all(isinstance(one, ir.Str | ir.Lit) for one in call.args)
    is_catch = type(call.callee) is ir.Member and call.callee.name in ("catch", "on", "once")
    is_then = type(call.callee) is ir.Member and call.callee.name == "then"
    return not is_catch and any(ir.dotted(one) == name for one in call.args[: 1 if is_then else None])


def _sends_success(call: ir.Call) -> bool:
    if type(call.callee) is not ir.Member or call.callee.name not in _ANSWERS:
        return False
    return not any(type(one) is ir.Lit and type(one.value) is int and 400 <= one.value < 600 for one in ir.walk(call))


def _always_finds_nothing(body: ir.Nodes, next_name: str) -> bool:
    """It sets the status, or raises an error, before any branch could answer otherwise."""
    for statement in body:
        nodes = ir.walk(statement)
        if any(isinstance(one, ir.If | ir.Try | ir.Loop | ir.Cond | ir.Func) for one in nodes):
            if any(type(one) is ir.Return or (type(one) is ir.Call and _sends_success(one)) for one in nodes):
                return False
            continue
        for one in nodes:
            if (
                (type(one) is ir.Lit and one.value in _NO_SUCH_ROUTE)
                or (type(one) is ir.Member and one.name in _NO_SUCH_ROUTE_NAMES)
                or (type(one) is ir.Jump and one.kind == "raise")
                or (type(one) is ir.Call and ir.dotted(one.callee).endswith(".throw"))  # as Koa's context does
                or (type(one) is ir.Call and _fails(one, next_name))
            ):
                return True
    return False


def _always_makes_error(run: Context, function: Function) -> bool:
    """Its first statement makes an `Error`, so that is what it answers with."""
    first = next(iter(run.node_of(function).body), None)
    made = first.value if type(first) is ir.Assign else None
    if type(made) is not ir.Call or not made.new:
        return False
    cls = run.evaluate(made.callee, run.frame_at(function.at, function.scope))
    return "globalThis.Error" in (run.info(cls).externals if type(cls) is Class else (getattr(cls, "path", ""),))


def _fails(call: ir.Call, next_name: str) -> bool:
    return bool(next_name) and ir.dotted(call.callee) == next_name and not _continues(call, next_name)
