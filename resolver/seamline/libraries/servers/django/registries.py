"""URL patterns that come from a registry: an object of the project's, which applications fill as they start."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.values import Instance, Value
from seamline.rules.context import Context, Project
from seamline.semantics.names import lookup, lookup_import, module_scope
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.semantics.users import mentions
from seamline.syntax import ir

_REGISTER = "register"


def with_registries(run: Context, file: str, *, always: bool = False) -> Value | None:
    """A module's `urlpatterns` once the registries that it reads are filled, and its helpers have run.

    None where it has neither, and so has its usual value; but with `always`, this run still works it out.
    """
    keys = module_scope(run.project, file).units.get("urlpatterns", ())
    nodes = [node for key in keys for node in ir.walk(run.project.unit(file, key))]
    owners = {node.obj.id for node in nodes if type(node) is ir.Member and type(node.obj) is ir.Name}
    filled = {name: found for name in sorted(owners - {"urlpatterns"}) if (found := _filled(run, file, name))}
    handing = [
        one.unit for one in mentions(run.project, file, "urlpatterns") if _hands_over(run.project, file, one.unit)
    ]
    if not filled and not handing and not always:
        return None
    keys = tuple(key for key in headers(run.project, file) if key in (*keys, *handing))
    variables = run.module_scope(file).variables
    variables.update(filled)
    if inherited := lookup_import(run.project, file, "urlpatterns"):
        variables["urlpatterns"] = run.copy_of(run.symbol_value(inherited))
    for key in keys:
        with run.within(frame := run.frame_at(Anchor(file, key, 0))):
            run.execute((run.project.unit(file, key),), frame)
    return variables.get("urlpatterns")


def _hands_over(project: Project, file: str, unit: str) -> bool:
    """Whether it is a statement such as `add_plugins(urlpatterns)`."""
    node = project.unit(file, unit)
    return type(node) is ir.Call and "urlpatterns" in map(ir.dotted, node.args)


def _filled(run: Context, file: str, name: str) -> Instance | None:
    symbol = lookup(run.project, file, name)
    shared = run.symbol_value(symbol) if type(symbol) is Declared else None
    if type(symbol) is not Declared or type(shared) is not Instance or not run.has_member(shared, _REGISTER):
        return None
    if shared.native or any(base.startswith(("django.", "rest_framework")) for base in run.info(shared.cls).externals):
        return None  # a router or an admin site, which has rules of its own
    registry = run.own_copy(shared)
    registry.fields.update({field: run.copy_of(value) for field, value in registry.fields.items()})
    for at in _registrations(run.project, symbol):
        _replay(run, at, registry)
    return registry


@query
def _registrations(project: Project, registry: Declared) -> tuple[Anchor, ...]:
    return tuple(dict.fromkeys(_calls(project, registry.name)))


def _calls(project: Project, name: str) -> Iterator[Anchor]:
    registering = set(project.files.with_word("python", _REGISTER, tests=False))
    for file in filter(registering.__contains__, project.files.with_word("python", name, tests=False)):
        for mention in mentions(project, file, name):
            nodes = (node for node in ir.walk(project.unit(file, mention.unit)) if type(node) is ir.Call)
            numbers = sorted(node.n for node in nodes if ir.dotted(node.callee) == f"{name}.{_REGISTER}")
            yield from (Anchor(file, mention.unit, number) for number in numbers)


def _replay(run: Context, at: Anchor, registry: Instance) -> None:
    """Only the call runs, with the imports that it needs: the `ready` around it may import half the project."""
    call = run.project.node(at)
    assert type(call) is ir.Call and type(call.callee) is ir.Member
    with run.within(frame := run.frame_at(at, run.inner_scope(run.module_scope(at.file)))):
        needed = {node.id for node in ir.walk(call) if type(node) is ir.Name}
        for node in ir.walk(run.project.unit(at.file, at.unit)):
            if type(node) is ir.Import and node.local in needed:
                run.evaluate(node, frame)
        named = run.evaluate(call.callee.obj, frame)
        if type(named) is Instance and named.identity == registry.identity:
            arguments, keywords, rest = run.evaluate_arguments(call.args, frame)
            run.call(run.member(registry, _REGISTER), arguments, keywords, at, rest)
