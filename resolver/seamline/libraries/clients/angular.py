"""Angular's signals and resources."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.texts import transformed
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Class,
    Function,
    Handle,
    Instance,
    Record,
    Text,
    Value,
    join,
    options,
    present,
)
from seamline.libraries.clients.angular_injection import CORE
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.state import STATE, changing, quietly
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.context import Context
from seamline.rules.library import CALLED, Library
from seamline.semantics.program import headers, script_of_template
from seamline.syntax import ir
from seamline.syntax.units import TEMPLATE_UNIT

library = Library("typescript")
SIGNAL = f"{CORE}.Signal"
library.alias(SIGNAL, f"{CORE}.WritableSignal", f"{CORE}.InputSignal", f"{CORE}.ModelSignal")
_HELD, _GETTER, _OWNER = "<held>", "<getter>", "<owner>"


@library.method(CORE, "signal", "input", "model")
@library.method((f"{CORE}.input", f"{CORE}.model"), "required")
def signal(call: Call) -> Value:
    run, initial = call.run, STATE if call.name == "required" else call.argument(0)
    made = call.make(SIGNAL, **{_HELD: changing(run, initial)})
    written, this = run.project.node(call.at), run.frame.this if run.frame else None
    types = [node for one in (written.types if type(written) is ir.Call else ()) for node in ir.walk(one)]
    if type(this) is Instance and (type(initial) is Text or "string" in map(ir.dotted, types)):
        made.fields[_OWNER] = this
    return made


@library.method(CORE, "computed", "linkedSignal")
def computed(call: Call) -> Value | None:
    return call.make(SIGNAL, **{_GETTER: call.argument(0)}) if type(call.argument(0)) is Function else None


@library.function(f"{CORE}.untracked")
def untracked(call: Call) -> Value:
    return call.run.call(call.argument(0))


@library.method(SIGNAL, "asReadonly")
def as_readonly(call: Call) -> Value:
    return call.receiver


@library.method(SIGNAL, CALLED)
def read(call: Call) -> Value:
    run, box = call.run, call.handle
    if _GETTER in box.fields:
        return quietly(run, box.fields[_GETTER])
    held, owner = box.fields.get(_HELD, STATE), join(present(box.fields.get(_OWNER)))
    if type(owner) is Instance and run.owns(box):
        run.store(box, _OWNER, NOTHING)  # first, since a method may set the signal from its own value
        held = join([held, *_set_by_methods(run, owner, box)])
        run.store(box, _HELD, held)
    return held


@library.method(SIGNAL, "set", "update")
def write(call: Call) -> Value:
    run, box, value = call.run, call.handle, call.argument(0)
    if call.name == "update":
        value = run.call(value, (box.fields.get(_HELD, STATE),))
    if run.owns(box):
        run.store(box, _HELD, changing(run, value))
        run.store(box, _OWNER, NOTHING)
    run.escape(value)
    return NOTHING


def _set_by_methods(run: Context, this: Instance, box: Handle) -> list[Value]:
    """The texts that the class's methods give to `this.name.set`, inside callbacks too."""
    found: list[Value] = []
    for holder in run.info(this.cls).lineage:
        for name in _fields_made_by(run, holder, box):
            for _, method in run.methods(holder, this):
                found += _arguments_of(run, method, f"this.{name}.set") if run.mentions(method, name) else []
    return [one for value in found for one in options(value) if type(one) is Text and one.literal != ""]


def _fields_made_by(run: Context, holder: Class, box: Handle) -> Iterator[str]:
    at = box.identity and box.identity.at
    for name, (first, *_) in run.info(holder).members.items() if at and at.unit == holder.at.unit else ():
        if at and type(first) is ir.Assign and first.value and first.value.n == at.node and at.file == holder.at.file:
            yield name


def _arguments_of(run: Context, method: Function, callee: str) -> list[Value]:
    """Only the argument is evaluated, with the constants that it names: the method's other work is not needed."""
    nodes = sorted(ir.walk(run.node_of(method)), key=lambda node: node.n)
    given = [node.args[0] for node in nodes if type(node) is ir.Call and node.args and ir.dotted(node.callee) == callee]
    if not given or method.owner is None:
        return []
    frame = run.class_frame(method.owner, method.this)
    frame.unit = method.at.unit
    bindings = [node for node in nodes if type(node) is ir.Param or (type(node) is ir.Assign and node.declares)]
    frame.scope.variables.update((name.id, RUNTIME) for node in bindings for name in ir.bound_names(node.target))
    named = {ir.dotted(node) for argument in given for node in ir.walk(argument)}
    constants = [one for one in bindings if type(one) is ir.Assign and one.declares == "const"]
    with run.silently():
        run.execute(tuple(one for one in constants if ir.dotted(one.target) in named), frame)
        values = [run.evaluate(argument, frame) for argument in given]
    return values


@library.function(f"{CORE}.resource", f"{CORE}/rxjs-interop.rxResource")
def resource(call: Call) -> Value | None:
    """Version 20 renamed `request` to `params`, and `loader` to `stream` for observables."""
    run, config = call.run, call.argument(0)
    if type(config) is not Record:
        return None
    params = quietly(run, option(call, config, "params", option(call, config, "request")))
    given = run.record({"params": params, "request": params}, RUNTIME)
    run.call(option(call, config, "loader", option(call, config, "stream")), (given,))
    return RESPONSE


@library.function(f"globalThis.{TEMPLATE_UNIT}")
def template(call: Call) -> Value | None:
    run, render = call.run, call.argument(1)
    file = script_of_template(run.project, call.at.file) or call.at.file
    classes = [key for key, one in headers(run.project, file).items() if " Component " in one.head]
    if not classes or not file.endswith(".ts") or type(render) is not Function:
        return None
    this = run.instance_of(Class(Anchor(file, classes[0], 0)))
    run.member(this, TEMPLATE_UNIT)  # reading any field runs the constructor, whose parameters may be fields too
    return run.call(replace(render, this=this))


@library.method("@angular/common.Location", "prepareExternalUrl")
def external_url(call: Call) -> Value:
    """It puts the page's base in front, as the browser does for a relative URL."""
    return transformed(call.argument(0), lambda flat: flat.removeprefix("/"))
