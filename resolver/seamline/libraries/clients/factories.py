"""A function that makes requests out of the client that it is handed: it runs with what its callers hand it.

Its callers seldom run what it returns, so the requests would be found from neither side.
"""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, Function, Record, Text, Value, origin_of, present, unwrapped
from seamline.libraries.clients.react_parents import PASSED, Survey
from seamline.libraries.clients.react_props import is_given_path
from seamline.libraries.clients.react_rendering import may_be_client
from seamline.rules.call import Call
from seamline.rules.callers import EntryPoint, callers, names_held
from seamline.rules.context import Project
from seamline.rules.definitions import definition_at, mentions_any
from seamline.rules.library import CALLED, ROOT, Library
from seamline.semantics.names import lookup
from seamline.semantics.users import Mention
from seamline.source.words import PATH_TEXT
from seamline.syntax import ir
from seamline.syntax.search import find

library = Library("typescript")
_STAND_IN = "<a factory's stand-in>"
_MAX_LEVELS, _MAX_CALLERS = 3, 12


class _Handed(Fact, frozen=True):
    arguments: tuple[Value, ...]


@library.function(ROOT)
def factory(call: Call) -> None:
    run, function, at = call.run, call.argument(0), call.at
    if run.mode is not Mode.REQUESTS or type(function) is not Function or run.project.files.is_test(at.file):
        return
    if (function.at.file, function.at.unit) != (at.file, at.unit) or not mentions_any(
        run.project, at.file, at.unit, (PATH_TEXT,)
    ):
        return
    node = run.node_of(function)
    positions = _client_positions(node)
    if positions and (given := _handed(run.project, EntryPoint(at.file, at.unit), positions)):
        run.expect(function, None, *(given.get(position, PASSED) for position in range(max(given) + 1)))


def _client_positions(function: ir.Func) -> tuple[int, ...]:
    """Of the parameters that are called with a path, or whose methods an inner function calls so.

    A method that the function itself calls is already found as a request, whose callers then tell the rest.
    """
    positions = {name.id: at for at, one in enumerate(function.params) for name in ir.bound_names(one.target)}
    written = find(function, ir.Call) if positions else ()
    calls = [one for one in written if ir.dotted(one.callee).partition(".")[0] in positions]
    sending = [one for one in calls if is_given_path(one) and ir.Func not in map(type, one.args[:2])]
    inner = {node.n for one in find(function, ir.Func)[1:] for node in ir.walk(one)} if sending else set()
    found = (one for one in sending if type(one.callee) is ir.Name or one.n in inner)
    return tuple(sorted({positions[ir.dotted(one.callee).partition(".")[0]] for one in found}))


@query
def _handed(project: Project, made: EntryPoint, positions: tuple[int, ...]) -> dict[int, Value]:
    """The one client at each of these positions. A caller that passes on its own parameter leads to its callers.

    With several, or with callers past the limits, the parameter stays unknown: only each caller tells what it sends.
    """
    level, seen = list(callers(project, made, "")), {made}
    names = [(user.file, name) for user in level[:_MAX_CALLERS] for name in _names_for(project, made, user)]
    found: dict[int, list[Value]] = {}
    for _ in range(_MAX_LEVELS):
        seen.update(level)
        above: list[EntryPoint] = []
        if len(level) > _MAX_CALLERS or any(_builds_server(project, user) for user in level):
            return {}
        for user in level:
            given = [(at, one[at]) for one in _calls_in(project, user, names) for at in positions if at < len(one)]
            for at, value in given:
                found.setdefault(at, []).extend(
                    one for one in present(value) if type(one) is not Text and may_be_client(one)
                )
            if any(origin_of(value) for _, value in given):
                above += callers(project, user, "")
        level = [one for one in dict.fromkeys(above) if one not in seen]
    return {at: values[0] for at, values in found.items() if len(set(map(_client_key, values))) == 1 and not level}


def _builds_server(project: Project, user: EntryPoint) -> bool:
    """What it calls are middleware and controllers, and running it once for each would take long."""
    return project.effects_of(Mention(user.file, user.unit, True)).handles_routers


def _client_key(client: Value) -> object:
    """Equal for one client, though different runs made it."""
    if type(client) is Function:
        return client.at
    if type(client) is Record and not client.identity:
        return tuple((name, _client_key(one)) for name, one in client.fields.items() if type(one) is not Record)
    return getattr(client, "identity", None) or client


def _names_for(project: Project, made: EntryPoint, user: EntryPoint) -> list[str]:
    """Under which the user calls it."""
    calls = (one for one in ir.walk(project.unit(user.file, user.unit)) if type(one) is ir.Call and one.args)
    called = {one.callee.id for one in calls if type(one.callee) is ir.Name}
    return [name for name in sorted(called) if lookup(project, user.file, name) in names_held(project, made)]


def _calls_in(project: Project, user: EntryPoint, names: list[tuple[str, str]]) -> list[tuple[Value, ...]]:
    """The arguments of each. The user runs whole, since it may configure the client before it hands it over."""
    at = Anchor(user.file, user.unit, 0)
    run = project.new_run(Mode.EFFECTS, at)
    run.emit(Survey(0))
    for file, name in names:
        run.module_scope(file).variables[name] = run.new_handle(_STAND_IN, {})
    with run.within(frame := run.frame_at(at)):
        held: Value | None = definition_at(project, at.file, at.unit)
        if held is None and type(node := project.unit(at.file, at.unit)) in (ir.Assign, ir.Call):
            held = unwrapped(run.evaluate(node, frame))
        if type(held) is Function:
            run.enter(run.bound(held), (), {}, PASSED)
        run.run_unrun(frame.escaped, RUNTIME)
    return [fact.arguments for fact in run.recorded if type(fact) is _Handed]


@library.method(_STAND_IN, CALLED)
def note_arguments(call: Call) -> Value:
    call.run.emit(_Handed(tuple(call.arguments)))
    return RUNTIME
