"""Python's reflection: the members and kinds of objects, and the marks that decorators set on functions."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.classes import is_getter
from seamline.domain.dialects import PYTHON
from seamline.domain.frames import Mode
from seamline.domain.texts import setting_of
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    Applied,
    Choice,
    Class,
    Const,
    External,
    Function,
    Handle,
    Instance,
    Module,
    Piece,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    is_nothing,
    items,
    join,
    literal,
    text,
    unknown_from,
)
from seamline.libraries.languages.python import STR
from seamline.libraries.languages.python_collections import DICT
from seamline.libraries.servers.loading.python import defines
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import header_frame
from seamline.rules.library import FUNCTION, Library
from seamline.semantics.names import module_scope
from seamline.syntax import ir

library = Library("python")
_STAND_IN = "builtins.<function being marked>"
_STANDARD = frozenset(dir(lambda: None)) | {"__wrapped__", "__self__", "__func__"}
_KINDS = {"isclass": Class, "isfunction": Function, "ismethod": Function, "isroutine": Function, "ismodule": Module}


def _is_for_routes(run: Context) -> bool:
    """Other runs gain nothing from going through all members of an object."""
    return run.mode in (Mode.EFFECTS, Mode.VALUE) and run.dialect is PYTHON


@library.function("builtins.getattr")
def getattribute(call: Call) -> Value:
    owner, name = call.argument(0), literal(call.argument(1))
    if name and len(call.arguments) > 2 and _has(call.run, owner, name) is False:
        return call.argument(2)
    found = call.run.member(owner, name, call.at) if name else _methods_that_fit(call) or unknown_from(call.argument(1))
    return join([found, call.argument(2)]) if type(found) is Unknown and len(call.arguments) > 2 else found


def _methods_that_fit(call: Call) -> Value | None:
    """For tables, `getattr(self, f"export_{kind}")` is any method whose name starts so."""
    run, owner, name = call.run, call.run.refine(call.argument(0)), call.argument(1)
    start = name.parts[0] if type(name) is Text and name.parts else None
    if run.mode is not Mode.SUMMARY or type(owner) is not Instance or type(start) is not Piece:
        return None
    declared = (one for holder in run.info(owner.cls).lineage for one, _ in run.methods(holder))
    fitting = [one for one in dict.fromkeys(declared) if one.startswith(start.text)] if start.text.strip("_") else []
    return join([run.member(owner, one, call.at) for one in fitting]) if fitting else None


@library.function("typing.get_args")
def generic_arguments(call: Call) -> Value | None:
    return call.run.member(call.argument(0), "__args__") if type(call.argument(0)) is Applied else None


@library.function("builtins.setattr", "builtins.object.__setattr__")
def setattribute(call: Call) -> Value:
    call.run.set_member(call.run.refine(call.argument(0)), literal(call.argument(1)) or "*", call.argument(2))
    return NOTHING


@library.function("builtins.hasattr")
def has_attribute(call: Call) -> Value | None:
    name = literal(call.argument(1))
    found = _has(call.run, call.argument(0), name) if name else None
    return None if found is None else Const(found)


def _has(run: Context, owner: Value, name: str) -> bool | None:
    if type(owner) is Module:
        return defines(run, owner, name)
    if not _is_for_routes(run):
        return None
    if type(owner) is Handle and owner.kind == _STAND_IN:
        return name in owner.fields or name in _STANDARD
    if type(owner) is Function and name not in _STANDARD:
        marks = _marks(run, owner)
        return None if marks is None else name in marks
    if isinstance(owner, Text | Seq | Record):
        return None if any(hasattr(kind, name) for kind in (str, list, tuple, set, dict)) else False
    if type(owner) is Instance and name in owner.fields:
        return True
    cls = owner.cls if type(owner) is Instance else owner
    found = run.declaration(cls, name) if type(cls) is Class else None
    return True if found and (type(found[1]) is not ir.Assign or found[1].value) else None


# Marks


@library.attribute(FUNCTION, "*")
def mark(call: Call) -> Value | None:
    function = call.receiver
    if type(function) is not Function or call.name in _STANDARD or not _is_for_routes(call.run):
        return None
    return (_marks(call.run, function) or {}).get(call.name)


def _marks(run: Context, function: Function) -> dict[str, Value] | None:
    """What its decorators set on it. A library's is taken to set none of the project's. None if that is not known."""
    node, name = run.node_of(function), function.at.unit
    if function.node is not None or len(module_scope(run.project, function.at.file).units.get(name, ())) > 1:
        return None
    stand_in = run.new_handle(_STAND_IN, {"__name__": text(node.name.id if node.name else "", function.at)})
    with run.silently(), run.within(frame := header_frame(run, function)):
        for written in reversed(node.decorators):
            callee = run.evaluate(written.callee if type(written) is ir.Call else written, frame)
            if type(callee) is External:
                continue
            result = run.call(run.evaluate(written, frame), (stand_in,), at=frame.at(written))
            if type(result) is Function:
                stand_in.fields.update(_set_on_wrapper(run, result))
            elif result is not stand_in:
                return None
    return None if "*" in stand_in.fields else stand_in.fields


def _set_on_wrapper(run: Context, wrapper: Function) -> Iterator[tuple[str, Value]]:
    """Functions keep no members, so the assignments are read again in the scope that made the wrapper."""
    name = run.node_of(wrapper).name
    for node in ir.walk(run.project.unit(wrapper.at.file, wrapper.at.unit)):
        target, written = (node.target, node.value) if type(node) is ir.Assign else (None, None)
        if name and written and type(target) is ir.Member and ir.dotted(target.obj) == name.id:
            with run.within(frame := run.frame_at(wrapper.at, wrapper.scope)):
                value = run.evaluate(written, frame)
            yield target.name, value


@library.attribute(_STAND_IN, "__dict__")
def marks_as_dict(call: Call) -> Value:
    return call.run.record(call.handle.fields)


# Members


@library.function("builtins.dir", "builtins.vars", "inspect.getmembers")
def members(call: Call) -> Value | None:
    """Those that the project's classes declare. Properties are left out, as reading one runs it."""
    run, owner = call.run, call.argument(0)
    cls = owner.cls if type(owner) is Instance else owner
    if type(cls) is not Class or not _is_for_routes(run) or (call.name == "vars" and cls is not owner):
        return None
    holders = [cls] if call.name == "vars" else run.info(cls).lineage
    getters = {name for one in holders for name, method in run.methods(one) if is_getter(run.node_of(method))}
    names = [name for one in holders for name in run.info(one).members if name not in getters]
    if call.name == "vars":
        return run.record({name: run.member(owner, name) for name in names})
    names = sorted({*names, *(name for name in getattr(owner, "fields", ()) if name.isidentifier())})
    if call.name == "dir":
        return run.seq(list(map(text, names)))
    test, pairs = call.argument(1, "predicate"), [(name, run.member(owner, name)) for name in names]
    kept = (pair for pair in pairs if is_nothing(test) or run.decide(run.call(test, pair[1:]))[0] is not False)
    return run.seq([run.seq((text(name), value)) for name, value in kept])


# Kinds


@library.function("builtins.callable", *(f"inspect.{name}" for name in _KINDS))
def has_kind(call: Call) -> Value | None:
    value = call.argument(0)
    if call.name == "callable" and isinstance(value, Function | Class | Text | Seq | Record | Module):
        return Const(isinstance(value, Function | Class))
    if call.name == "callable" or isinstance(value, Unknown | Choice | External):
        return None
    if type(value) is Function and call.name in ("isfunction", "ismethod"):
        return Const((value.this is not None) == (call.name == "ismethod"))
    return None if type(value) is Handle and not value.identity else Const(type(value) is _KINDS[call.name])


@library.function("builtins.issubclass")
def is_subclass(call: Call) -> Value | None:
    """A library's base may have further bases, and a protocol takes any class that fits it."""
    cls, kinds = call.argument(0), items(call.argument(1))
    if type(cls) is not Class:
        return None
    info = call.run.info(cls)
    if any(kind in info.lineage or (type(kind) is External and kind.path in info.externals) for kind in kinds):
        return TRUE
    is_nominal = all(type(kind) is Class and "typing.Protocol" not in call.run.info(kind).externals for kind in kinds)
    return FALSE if kinds and is_nominal and Unknown not in map(type, info.bases) else None


@library.function("builtins.isinstance")
def is_instance(call: Call) -> Value:
    value, kinds = call.argument(0), items(call.argument(1))
    known = {Text: STR, Record: DICT, Class: "builtins.type"}.get(type(value))
    if known and any(getattr(kind, "path", "") == known for kind in kinds):
        return Const(True, setting_of(value))
    if type(value) is Handle and External(value.kind) in kinds:
        return TRUE
    is_router_test = bool(kinds) and all(
        type(kind) is External and call.run.is_router(Handle(kind.path, {}, None, None)) for kind in kinds
    )
    if is_router_test and type(value) is not Unknown and type(value) is not Choice and not call.run.is_router(value):
        return FALSE
    if type(value) is Instance and any(kind in call.run.info(value.cls).lineage for kind in kinds):
        return TRUE
    return RUNTIME
