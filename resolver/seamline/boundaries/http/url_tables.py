"""Tables of URLs and methods, of which a factory makes a service with one function for each entry."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from seamline.base.anchors import Anchor
from seamline.boundaries.http.sites import Linked, resolve_in_callers, selected, served_if_any
from seamline.domain.facts import Request, Variant
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, Function, present
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers, names_held
from seamline.rules.slices import value_at
from seamline.syntax import ir


def sent_for_table_entry(analysis: Analysis, table: EntryPoint, path: list[ir.Node]) -> list[Linked]:
    """A URL, or a function that builds one, stands for the requests made under its entry's key.

    Where nothing calls that key, it stands for what the service's function would send.
    """
    keys = {node.key.value for node in path if type(node) is ir.Entry and type(node.key) is ir.Str}
    if not keys or any(isinstance(node, ir.Func | ir.Call) for node in path):
        return []
    while type(path[-2]) is ir.Member:
        path = path[:-1]
    at = Anchor(table.file, table.unit, path[-1].n)
    builder = value_at(analysis.inspector(at), at)
    node = analysis.node(builder.at) if type(builder) is Function else None
    sources = {at}
    if node and type(builder) is Function:
        sources = {Anchor(builder.at.file, builder.at.unit, one.n) for one in ir.walk(node)}

    def built_here(request: Request) -> Sequence[Variant]:
        return [variant for variant in request.variants if not sources.isdisjoint(variant.provenance)]

    def under_its_key(request: Request) -> Sequence[Variant]:
        """Several entries may share a builder, each with a method of its own."""
        callees = (call.callee for call in map(analysis.node, request.stack) if type(call) is ir.Call)
        return () if keys.isdisjoint(ir.dotted(one).rpartition(".")[2] for one in callees) else built_here(request)

    found = resolve_in_callers(analysis, table, under_its_key, flows=True) if node else []
    for service in () if found else callers(analysis, table, ""):
        found += selected(analysis, service, _sent_by_members(analysis, service, sorted(keys)), built_here)
    return served_if_any(found)


def _sent_by_members(analysis: Analysis, service: EntryPoint, keys: Sequence[str]) -> Iterator[Request]:
    made = analysis.unit(service.file, service.unit)
    if type(made) is not ir.Assign or made.value is None:
        return
    at = Anchor(service.file, service.unit, made.value.n)
    run = analysis.new_run(Mode.REQUESTS, at)
    with run.within(run.frame_at(at)):
        members = (run.member(analysis.name_value(name), key) for name in names_held(analysis, service) for key in keys)
        for function in (one for member in members for one in present(member) if type(one) is Function):
            run.call(function, at=at, rest=RUNTIME)
    yield from (fact for fact in run.recorded if type(fact) is Request)
