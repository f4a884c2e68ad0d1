"""What a procedure of tRPC or oRPC takes and returns, and what its callers give and read. An input is its body."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.facts import Request
from seamline.domain.schemas import ANY, Contract, Object, one_of
from seamline.domain.values import NOTHING, RUNTIME, Value, join, present, text
from seamline.libraries.rpc.orpc import clients as orpc
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.declarations import real_files
from seamline.rules.library import CALLED
from seamline.rules.schemas.exchanges import FETCHED, Part, Sent, handle_for, snapshot
from seamline.rules.schemas.handlers import answer
from seamline.rules.schemas.library import FieldContext, Operation, SchemaLibrary, schema_in
from seamline.rules.schemas.typescript import intersection
from seamline.rules.slices import value_at
from seamline.semantics.names import lookup
from seamline.semantics.symbols import Declared
from seamline.syntax import ir

library = SchemaLibrary("typescript")
_PROXY, _SENDER = "@trpc/client.<proxy>", "@trpc/client.<sender>"


@library.contracts
def contract(run: FieldContext, operation: Operation) -> Contract | None:
    at, made = operation.at, run.project.node(operation.at)
    if operation.protocol not in ("trpc", "orpc") or type(made) is not ir.Call or not made.args:
        return None
    parsers: dict[str, list[Value]] = {"input": [], "output": []}
    link: ir.Node = made
    while type(link) is ir.Call and type(link.callee) is ir.Member:
        if link.callee.name in parsers and link.args:
            parsers[link.callee.name].append(value_at(run, replace(at, node=link.args[0].n)))
        link = link.callee.obj
    inputs, outputs = ([schema_in(parser) or ANY for parser in some] for some in parsers.values())
    inputs = inputs[:1] if operation.protocol == "orpc" else inputs  # there, the last replaces those before it
    body = inputs[0] if len(inputs) == 1 else intersection(run, inputs) if inputs else ANY
    # The procedure that it builds on may have inputs of its own, and middleware may read the raw one.
    if (
        operation.protocol == "trpc"
        and type(body) is Object
        and body.extra == "ignored"
        and (_has_inputs(run, at.file, link) or real_files(run.project, "typescript", "getRawInput", "rawInput"))
    ):
        body = replace(body, extra="accepted")
    resolver = replace(at, node=made.args[0].n)
    returned, outcome = run.observe(at, lambda inner: inner.call(value_at(inner, resolver), rest=RUNTIME))
    built = answer(run, join(present(returned) or [RUNTIME]), NOTHING, at)
    response = one_of((outputs[0], ANY)) if outputs else built.schema if built else ANY
    return Contract(body=body, response=response, enforces_response=not outcome.exhausted)


def _has_inputs(run: FieldContext, file: str, builder: ir.Node, depth: int = 0) -> bool:
    """Whether `.input` may have been called on the builder that a chain starts from."""
    symbol = lookup(run.project, file, builder.id) if type(builder) is ir.Name and depth < 8 else None
    if type(symbol) is not Declared:
        return not (type(builder) is ir.Member and builder.name == "procedure")
    unit = run.project.unit(symbol.file, symbol.name)
    link = unit.value if type(unit) is ir.Assign else None
    while (
        type(link) is ir.Call
        and type(link.callee) is ir.Member
        and link.callee.name not in ("input", "concat", "unstable_concat")
    ):
        link = link.callee.obj
    return link is None or _has_inputs(run, symbol.file, link, depth + 1)


# Clients


@library.method(_PROXY, CALLED)
def call_procedure(call: Call) -> Value | None:
    """The request has no variants: `boundaries/named` links it, by the place of its call."""
    run, path = call.run, call.handle.state.path if call.handle.state else ()
    verb, sender = path[-1] if path else "", call.run.new_handle(_SENDER, {}, call.at)
    if verb in ("useMutation", "mutationOptions"):
        run.escape(*call.arguments)
        names = ("mutate", "mutateAsync") if verb == "useMutation" else ("mutationFn",)
        return run.record(dict.fromkeys(names, sender), RUNTIME)
    if verb not in ("query", "mutate", "fetch", "useQuery", "queryOptions"):
        return None
    data = run.call(sender, call.arguments[:1], rest=call.rest)
    data = RUNTIME if "select" in run.merged(call.argument(1)).fields else data
    run.escape(*call.arguments[1:])
    return (
        run.record({"data" if verb == "useQuery" else FETCHED: data}, RUNTIME)
        if verb in ("useQuery", "queryOptions")
        else data
    )


@library.method(orpc.PROXY, CALLED)
def call_orpc_procedure(call: Call) -> Value | None:
    run, proxy = call.run, call.handle.state
    verb = proxy.path[-1] if proxy and proxy.has_helpers and proxy.path else "call"
    sender = run.new_handle(_SENDER, {}, call.at)
    if verb == "call":
        return run.call(sender, call.arguments, rest=call.rest)
    if verb not in ("queryOptions", "mutationOptions"):
        return None
    run.escape(*call.arguments)
    if verb == "mutationOptions":
        return run.record({"mutationFn": sender}, RUNTIME)
    data = run.call(sender, (option(call, call.argument(0), "input"),))
    return run.record({FETCHED: RUNTIME if "select" in run.merged(call.argument(0)).fields else data}, RUNTIME)


@library.method(_SENDER, CALLED)
def send_input(call: Call) -> Value:
    run, given = call.run, call.argument(0)
    request = Request((), (*run.call_stack, call.handle.state))
    run.emit(request, Sent((request,), text(""), NOTHING, snapshot(run, given), (NOTHING, given)))
    run.escape(*call.arguments[1:])
    return handle_for(run, Part((request,)))
