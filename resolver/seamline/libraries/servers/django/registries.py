"""URL patterns that come from a registry: an object of the project's, which applications fill as they start."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.binding.names import lookup, module_scope
from seamline.binding.symbols import Declared
from seamline.binding.users import mentions
from seamline.evaluation.evaluator import Evaluator
from seamline.evaluation.library import Analysis
from seamline.evaluation.machine import MAX_STEPS_ASIDE
from seamline.evaluation.values import Instance, Scope, Value
from seamline.graph.anchors import Anchor
from seamline.memo import query
from seamline.syntax import ir

_REGISTER = "register"


def with_registries(run: Evaluator, file: str) -> Value | None:
    """A module's `urlpatterns` once the registries that it reads are filled. None if it reads none."""
    keys = module_scope(run.analysis, file).units.get("urlpatterns", ())
    nodes = [node for key in keys for node in ir.walk(run.analysis.unit(file, key))]
    owners = {node.obj.id for node in nodes if type(node) is ir.Member and type(node.obj) is ir.Name}
    filled = {name: found for name in sorted(owners - {"urlpatterns"}) if (found := _filled(run, file, name))}
    if not filled:
        return None
    variables = run.module_scope(file).variables
    variables.update(filled)
    for key in keys:
        run.frames.append(frame := run.frame_at(Anchor(file, key, 0)))
        run.execute((run.analysis.unit(file, key),), frame)
        run.frames.pop()
    return variables.get("urlpatterns")


def _filled(run: Evaluator, file: str, name: str) -> Instance | None:
    symbol = lookup(run.analysis, file, name)
    shared = run.symbol_value(symbol) if type(symbol) is Declared else None
    if type(symbol) is not Declared or type(shared) is not Instance or not run.has_member(shared, _REGISTER):
        return None
    if shared.native or any(base.startswith(("django.", "rest_framework")) for base in run.info(shared.cls).externals):
        return None  # a router or an admin site, which has rules of its own
    registry = run.own_copy(shared)
    registry.fields.update({field: run.copy_of(value) for field, value in registry.fields.items()})
    for at in _registrations(run.analysis, symbol):
        _replay(run, at, registry)
    return registry


@query
def _registrations(analysis: Analysis, registry: Declared) -> tuple[Anchor, ...]:
    return tuple(dict.fromkeys(_calls(analysis, registry.name)))


def _calls(analysis: Analysis, name: str) -> Iterator[Anchor]:
    registering = set(analysis.files.with_word("python", _REGISTER, tests=False))
    for file in filter(registering.__contains__, analysis.files.with_word("python", name, tests=False)):
        for mention in mentions(analysis, file, name):
            nodes = (node for node in ir.walk(analysis.unit(file, mention.unit)) if type(node) is ir.Call)
            numbers = sorted(node.n for node in nodes if ir.dotted(node.callee) == f"{name}.{_REGISTER}")
            yield from (Anchor(file, mention.unit, number) for number in numbers)


def _replay(run: Evaluator, at: Anchor, registry: Instance) -> None:
    """Only the call runs, with the imports that it needs: the `ready` around it may import half the project."""
    call = run.analysis.node(at)
    assert type(call) is ir.Call and type(call.callee) is ir.Member
    run.frames.append(frame := run.frame_at(at, Scope(run.module_scope(at.file), run.token)))
    needed = {node.id for node in ir.walk(call) if type(node) is ir.Name}
    for node in ir.walk(run.analysis.unit(at.file, at.unit)):
        if type(node) is ir.Import and node.local in needed:
            run.evaluate(node, frame)
    named = run.evaluate(call.callee.obj, frame)
    if type(named) is Instance and named.identity == registry.identity and run.steps + MAX_STEPS_ASIDE < run.limit // 2:
        arguments, keywords, rest = run.arguments(call.args, frame)
        run.call(run.member(registry, _REGISTER), arguments, keywords, at, rest)
    run.frames.pop()
