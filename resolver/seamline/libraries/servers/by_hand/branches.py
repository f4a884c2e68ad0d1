"""The routes of a function that tests a request's path itself: one for each branch that answers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, product, repeat

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Clue
from seamline.domain.facts import ANY_METHOD, Endpoint, Guard, Handler, Loss, Path
from seamline.domain.frames import Frame
from seamline.domain.patterns import RoutePattern
from seamline.domain.values import RUNTIME, Cause, Function, Handle, Identity, Record, Text, Value, text, unwrapped
from seamline.libraries.servers.by_hand.arms import arm_invocation, is_compound, leaves
from seamline.libraries.servers.by_hand.conditions import Condition, Tests, comes_from_path, equal
from seamline.rules import routers
from seamline.rules.context import Context
from seamline.rules.declarations import name_of
from seamline.rules.handlers import entry_anchors, wrapped_handler
from seamline.syntax import ir

_MAX_DEPTH = 4  # of the functions that the request is handed down to
_REFUSALS = range(400, 500)


class Exchange(Struct, frozen=True):
    """What a listener is called with. With no `response`, it answers by returning."""

    arguments: tuple[Value, ...]
    request: Value
    response: Value | None = None
    method: str = ""  # the one for which the listener is called, if it is not for all


def routes_of(run: Context, listener: Function, exchange: Exchange, router: Identity) -> list[Endpoint | Loss]:
    """`run` is an inspector."""
    reader = _Reader(run, exchange, router)
    reader.read(listener, exchange.arguments, Condition(exchange.method), 0)
    return list(dict.fromkeys(reader.found))


class _Place(Struct, frozen=True):
    """A function that is being read, and how many lie between it and the listener."""

    function: Function
    tests: Tests
    depth: int


class _Reader:
    def __init__(self, run: Context, exchange: Exchange, router: Identity) -> None:
        self.run, self.exchange, self.router = run, exchange, router
        self.found: list[Endpoint | Loss] = []
        self.guards: tuple[Guard, ...] = ()

    def read(self, function: Function, arguments: Sequence[Value], condition: Condition, depth: int) -> None:
        run, node = self.run, self.run.node_of(function)
        frame = run.frame_at(function.at, run.inner_scope(function.scope or run.module_scope(function.at.file)))
        frame.this, frame.owner = function.this, function.owner
        given = (function.this, *arguments) if function.this and frame.dialect.explicit_self else arguments
        with run.within(frame):
            for param, value in zip(node.params, chain(given, repeat(RUNTIME)), strict=False):
                _bind(run, frame, param.target, value)
            self._block(_Place(function, Tests(run, frame), depth), node.body, condition)

    def _branch(self, place: _Place, body: ir.Nodes, outer: Condition, ways: Iterable[Condition]) -> None:
        """Read statements that run only in these ways. Those that no deeper test takes are a route of their own."""
        for way in ways if body else ():
            if (condition := outer.narrowed(way)) is None:
                continue
            if way.is_unread:
                self._lose(place, body, condition)
            elif way.at is None:
                self._block(place, body, outer)
            else:
                self._add(place, self._block(place, body, condition), condition)

    def _block(self, place: _Place, body: ir.Nodes, condition: Condition) -> ir.Nodes:
        """Returns the statements after the last that held a route."""
        start = 0
        for position, statement in enumerate(body):
            before = len(self.found)
            if type(statement) is not ir.If:
                self._statement(place, statement, condition)
            elif self._choice(place, statement, body[position + 1 :], condition):
                return ()
            start = position + 1 if len(self.found) > before else start
        return body[start:]

    def _choice(self, place: _Place, choice: ir.If, following: ir.Nodes, condition: Condition) -> bool:
        """Returns whether it has read what follows too, as after `if (method !== "POST") return`."""
        held, failed = place.tests.when(choice.test), place.tests.when(choice.test, holds=False)
        before = len(self.found)
        self._handovers(place, choice.test, condition)
        self._branch(place, choice.then, condition, held)
        is_exit = leaves(choice.then)
        if is_exit and any(way.at for way in failed):
            self._branch(place, choice.otherwise + following, condition, failed)
            return True
        if is_exit and len(self.found) == before and any(way.is_doubtful or not way.at for way in held):
            self.guards = self.guards or (Guard(place.tests.frame.at(choice.test)),)
        self._branch(place, choice.otherwise, condition, failed)
        return False

    def _statement(self, place: _Place, statement: ir.Node, condition: Condition) -> None:
        run, tests = self.run, place.tests
        if isinstance(statement, ir.Block | ir.Try):
            self._block(place, statement.body, condition)
        elif type(statement) is ir.Loop:
            for item in run.elements(tests.value(statement.source))[0] if statement.target else ():
                _bind(run, tests.frame, statement.target or statement, item)
                self._block(place, statement.body, condition)
        elif isinstance(statement, ir.Func | ir.ClassDef | ir.Import):
            run.execute((statement,), tests.frame)
        else:
            self._handovers(place, statement, condition)
            if type(statement) is ir.Assign:
                tests.note(statement)
                run.execute((statement,), tests.frame)

    def _handovers(self, place: _Place, node: ir.Node, condition: Condition) -> None:
        """Read the functions that get the request or its path, the callbacks, and the tables that the path indexes."""
        if type(node) is ir.Index:
            self._table(place, node, condition)
        elif type(node) is ir.Call and (handed := self._handed(place, node)) and type(handed[0]) is Function:
            if place.depth < _MAX_DEPTH:
                self.read(handed[0], handed[1], condition, place.depth + 1)
            elif condition.path is None:
                message = "a request is handed down through more functions than are read"
                self.found.append(Loss("routes", Cause.BUDGET, message, place.tests.frame.at(node), self.router))
        for child in ir.children(node):
            if type(child) is not ir.Func:
                self._handovers(place, child, condition)
            elif type(node) is ir.Call:
                self._block(place, child.body, condition)

    def _handed(self, place: _Place, call: ir.Call) -> tuple[Value, list[Value]] | None:
        """The callee and the arguments of a call that is given the request, its URL or its path."""
        given = [place.tests.value(one) if _is_plain(place.tests, one) else RUNTIME for one in call.args]
        callee = unwrapped(place.tests.value(call.callee)) if ir.dotted(call.callee) else RUNTIME
        held = [*given, *([callee.this] if type(callee) is Function and callee.this else [])]
        held += [inner for one in given if type(one) is Record for inner in one.fields.values()]
        urls = [self.run.textual(one) for one in held if isinstance(one, Text | Handle)]
        return (callee, given) if self.exchange.request in held or any(map(comes_from_path, urls)) else None

    def _table(self, place: _Place, look_up: ir.Index, outer: Condition) -> None:
        table = place.tests.value(look_up.obj) if ir.dotted(look_up.obj) else RUNTIME
        if type(table) is not Record:
            return
        subject, written = place.tests.value(look_up.key), entry_anchors(self.run.project, table)
        for key, held in table.fields.items():
            at = written.get(key, place.tests.frame.at(look_up))
            by_method = held.fields if type(held) is Record else {"": held}
            for way, (method, one) in product(equal(subject, text(key), at), by_method.items()):
                condition = outer.narrowed(replace(way, method=way.method or method.upper()))
                if condition and condition.path and (handler := wrapped_handler(self.run, one, at)):
                    self._emit(condition, handler, defers=False)

    def _add(self, place: _Place, body: ir.Nodes, condition: Condition) -> None:
        if condition.path is None or condition.at is None or not self._answers(place, body):
            return
        calls = (one for statement in body for one in ir.walk(statement) if type(one) is ir.Call)
        if condition.is_prefix and (condition.is_doubtful or any(self._leaves_project(place, one) for one in calls)):
            return
        name, runs = name_of(self.run, place.function)[0], arm_invocation(self.run, place.function, body[0])
        handler = self._sole_callee(place, body) or Handler(name, condition.at, (runs,))
        self._emit(condition, handler, defers=condition.is_doubtful or (condition.is_prefix and not leaves(body)))

    def _emit(self, condition: Condition, handler: Handler, *, defers: bool) -> None:
        at, methods = condition.at or handler.at, (condition.method or ANY_METHOD,)
        path = Path(condition.pattern, (Clue("the request is tested here", at),))
        self.found.append(Endpoint(self.router, methods, path, handler, at, guards=self.guards, defers=defers))

    def _lose(self, place: _Place, body: ir.Nodes, condition: Condition) -> None:
        if condition.at and self._answers(place, body):
            message, prefix = "the path is tested in a way that could not be read", condition.path or RoutePattern()
            self.found.append(Loss("routes", Cause.UNMODELLED_SYNTAX, message, condition.at, self.router, Path(prefix)))

    def _answers(self, place: _Place, body: ir.Nodes) -> bool:
        """Whether the statements respond, with something other than a refusal."""
        plain = [one for statement in body if not is_compound(statement) for one in ir.walk(statement)]
        if any(type(one) is ir.Lit and one.value in _REFUSALS for one in plain):
            return False
        nodes = [one for statement in body for one in ir.walk(statement)]
        if self.exchange.response is None:
            return any(type(one) is ir.Return and not isinstance(one.value, ir.Lit | None) for one in nodes)
        variables = place.tests.frame.scope.variables
        return any(type(one) is ir.Name and variables.get(one.id) is self.exchange.response for one in nodes)

    def _leaves_project(self, place: _Place, call: ir.Call) -> bool:
        """Whether the request goes on to a router, a proxy or a server of files, which has routes of its own."""
        callee, given = self._handed(place, call) or (RUNTIME, [])
        return type(callee) is not Function and self.exchange.request in given

    def _sole_callee(self, place: _Place, body: ir.Nodes) -> Handler | None:
        """The function to which a branch leaves the request, if it does nothing else."""
        done = [one.value if type(one) is ir.Return else one for one in body if type(one) is not ir.Jump]
        match [one for one in done if one and type(one) is not ir.Lit]:
            case [ir.Call() as call] if all(isinstance(one, ir.Name | ir.Member | ir.Index) for one in call.args):
                callee, given = self._handed(place, call) or (RUNTIME, [])
                if type(callee) is Function and self.exchange.request in (*given, callee.this):
                    return routers.handler(self.run, callee)
        return None


def _is_plain(tests: Tests, argument: ir.Node) -> bool:
    """Whether evaluating it calls nothing, or only a method of the path."""
    if type(argument) is ir.Call and type(argument.callee) is ir.Member and ir.dotted(argument.callee):
        return comes_from_path(tests.value(argument.callee.obj))
    return not any(isinstance(one, ir.Call | ir.Func | ir.Spread | ir.Keyword) for one in ir.walk(argument))


def _bind(run: Context, frame: Frame, target: ir.Node, value: Value) -> None:
    frame.scope.variables["<given>"] = value
    run.execute((ir.Assign(target.n, target, ir.Name(target.n, "<given>"), declares="let"),), frame)
