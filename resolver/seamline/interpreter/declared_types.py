"""From declared types to values that stand for any object of the type."""

from __future__ import annotations

import re
from itertools import repeat

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_ALTERNATIVES
from seamline.base.memo import query
from seamline.domain.classes import base_classes
from seamline.domain.dialects import SCRIPT, dialect_of
from seamline.domain.frames import Frame, new_frame
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    TYPE_ARGUMENTS,
    UNION,
    Applied,
    Choice,
    Class,
    DeclaredType,
    External,
    Function,
    Handle,
    Instance,
    Record,
    Text,
    Unknown,
    Value,
    holds,
    is_nothing,
    join,
    present,
)
from seamline.interpreter.globals import UNDEFINED
from seamline.interpreter.script_generics import keep_type_arguments, type_parameters
from seamline.interpreter.state import State
from seamline.rules.analysis import Analysis
from seamline.rules.library import FACTORY
from seamline.semantics.names import lookup, module_scope
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.syntax import ir

# By last name: each language's standard library and its typing modules agree on these.
_TRANSPARENT = frozenset(
    {"Optional", "Annotated", "Final", "ClassVar", "Awaitable", "Mapped", "Promise", "Readonly", "Partial", "Required"}
    | {"Awaited", "NonNullable", "Pick", "Omit", "PropsWithChildren", "ContextManager", "AsyncContextManager"}
    | {"FromDishka"}  # dishka's spelling of `Annotated`
)
_COLLECTIONS = frozenset(
    {"list", "set", "frozenset", "List", "Set", "Sequence", "Iterable", "Iterator", "Collection", "Generator"}
    | {"AsyncIterator", "AsyncIterable", "AsyncGenerator", "Array", "ReadonlyArray", "Stream", "deque"}
)
_MAPPINGS = frozenset({"dict", "Dict", "Mapping", "MutableMapping", "defaultdict", "Record"})
_PRIMITIVES = frozenset(
    {"str", "int", "bool", "float", "bytes", "dict", "UUID", "Any", "datetime", "string", "number", "boolean"}
    | {"any", "void", "unknown", "never", "String", "long", "Long", "Integer"}
)
_ENUMS = frozenset({"enum.Enum", "enum.StrEnum", "django.db.models.TextChoices"})
_TYPE_OF, _TUPLE = External("<typeof>"), External("builtins.tuple")
SIGNATURE = External("<signature>")  # applied to a function with no body, it is that function's type
_QUOTED_NAME = re.compile(r"[A-Za-z_][\w.]*")


def typed(run: State, unknown: Unknown, node: ir.Node | None, frame: Frame) -> Unknown:
    if node is None or _is_primitive(node):
        return unknown
    declared = DeclaredType(node, frame.file, frame.unit, frame.scope if frame.scope.parent else None)
    return Unknown(
        unknown.reason,
        unknown.origin,
        declared,
        unknown.env,
        unknown.wraps,
        False,
        unknown.cause,
        unknown.at,
        unknown.library,
    )


def refine(run: State, value: Value) -> Value:
    """Look behind the declared type of an unknown."""
    if type(value) is not Unknown:
        return join(map(run.refine, value.options)) if type(value) is Choice else value
    if value.declared is None:
        return value
    if (cached := run.cache.get(id(value))) is None:
        declared, bare = value.declared, value.bare()
        run.cache[id(value)] = (bare, value)  # a type may be declared in terms of itself
        written = run.type_of(declared.node, frame_of(run, declared))
        cached = run.cache[id(value)] = (run.instance_of(written, bare), value)
    refined: Value = cached[0]
    return refined


def frame_of(run: State, declared: DeclaredType) -> Frame:
    return new_frame(declared.file, declared.unit, declared.scope or run.module_scope(declared.file))


def type_of(run: State, node: ir.Node, frame: Frame) -> Value:
    """An annotation as a value: a class, a library's path, a literal, or one of them `Applied`."""
    if type(node) is ir.Name:
        return run.evaluate(node, frame)
    if type(node) is ir.Index:
        return _generic_type(run, node, frame)
    if type(node) is ir.Items and frame.dialect is SCRIPT and not run.traces:
        return Applied(_TUPLE, tuple(run.type_of(one, frame) for one in node.items))
    if type(node) is ir.Binary and node.op in ("|", "&"):
        return Applied(UNION, (run.type_of(node.left, frame), run.type_of(node.right, frame)))
    if type(node) in (ir.Lit, ir.Member, ir.Call):
        return run.evaluate(node, frame)
    match node:
        case ir.Binary(op="[]", left=ir.Unary(op="typeof", operand=listed), right=ir.Name(id="number")):
            return run.index(run.evaluate(listed, frame), RUNTIME)
        case ir.Binary(op="[]", left=holder, right=ir.Str(value=key)):
            return Applied(_TYPE_OF, (_member_by_type(run, run.type_of(holder, frame), key),))
        case ir.Str() if frame.dialect.language == "python":
            return _quoted_type(run, node, frame)
        case ir.Unary(op="typeof"):
            return Applied(_TYPE_OF, (run.evaluate(node.operand, frame),))
        case ir.ClassDef():
            cls, variables = Class(frame.at(node)), frame.scope.variables
            names = [ir.dotted(one.target) for one in type_parameters(run, cls)] if variables else []
            return Applied(cls, tuple(variables.get(name, RUNTIME) for name in names)) if names else cls
        case ir.Func():
            return Applied(SIGNATURE, (Function(frame.at(node), frame.scope.parent and frame.scope, node=node),))
        case ir.Str():
            return run.evaluate(node, frame)
    return RUNTIME


def _generic_type(run: State, node: ir.Index, frame: Frame) -> Value:
    written = node.key.items if type(node.key) is ir.Items else (node.key,)
    if frame.dialect is SCRIPT and (alias := _generic_alias(run.analysis, frame.file, ir.dotted(node.obj))):
        return _expanded(run, alias, [run.type_of(one, frame) for one in written])
    generic = run.type_of(node.obj, frame)
    name = generic.path.rpartition(".")[2] if type(generic) is External else ""
    types = {"Literal": 0, "Annotated": 1}.get(name, len(written))
    arguments = [run.type_of(one, frame) for one in written[:types]]
    return Applied(generic, (*arguments, *[run.evaluate(one, frame) for one in written[types:]]))


@query
def _generic_alias(analysis: Analysis, file: str, name: str) -> Anchor | None:
    """The script's `type Name<T> = …` that a name stands for."""
    symbol = lookup(analysis, file, name)
    keys = module_scope(analysis, symbol.file).units.get(symbol.name, ()) if type(symbol) is Declared else ()
    if type(symbol) is not Declared or len(keys) != 1 or headers(analysis, symbol.file)[keys[0]].kind != "statement":
        return None
    node = analysis.unit(symbol.file, keys[0])
    return Anchor(symbol.file, keys[0], 0) if type(node) is ir.Assign and node.declares == "type" else None


def _expanded(run: State, alias: Anchor, arguments: list[Value]) -> Value:
    """The aliased type, with these in place of its parameters."""
    node, key = run.analysis.unit(alias.file, alias.unit), ("expanding", alias)
    if key in run.cache or type(node) is not ir.Assign or node.type is None or node.value is None:
        return RUNTIME
    names = [ir.dotted(one.target) for one in ir.children(node.value) if type(one) is ir.Param]
    scope = run.inner_scope(run.module_scope(alias.file))
    scope.variables.update(dict.fromkeys(names, RUNTIME) | dict(zip(names, arguments, strict=False)))
    run.cache[key] = True
    expanded = run.type_of(node.type, run.frame_at(alias, scope))
    del run.cache[key]
    return expanded


def _member_by_type(run: State, holder: Value, key: str) -> Value:
    """`Services["shelf"]`. A method or a text there belongs to one object, and says nothing of the type."""
    held = run.instance_of(holder)
    with run.silently():
        member = run.refine(run.member(held, key)) if type(held) is Instance else RUNTIME
    return member if isinstance(member, Instance | Handle) else RUNTIME


def _quoted_type(run: State, node: ir.Str, frame: Frame) -> Value:
    """Reads `A`, `A | None` and `Outer[A]`, which is what forward references mostly are."""
    found: Value | None = None
    for dotted in reversed([name for name in _QUOTED_NAME.findall(node.value) if name != "None"]):
        head, *members = dotted.split(".")
        value = run.evaluate(ir.Name(node.n, head), frame)
        for name in members:
            value = run.member(value, name)
        is_generic = type(value) is External
        found = value if found is None else Applied(value, (found,)) if is_generic else Applied(UNION, (value, found))
    return found or RUNTIME


def instance_of(run: State, declared: Value, like: Unknown = RUNTIME) -> Value:
    """Any object of this type; `like` itself where the type tells nothing."""
    if type(declared) is External:
        if declared.path in run.rules.kinds:
            return Handle(declared.path, {}, run.token, None)
        return NOTHING if declared.path == UNDEFINED else like
    if type(declared) is Class:
        constants = None if _is_enum_with_behaviour(run, declared) else _enum_values(run, declared)
        return constants or Instance(declared, run.token, None, like)
    if type(declared) is Applied:
        if type(declared.generic) is External and declared.arguments:
            return _applied_instance(run, declared.generic, declared.arguments, like)
        made = run.instance_of(declared.generic, like)
        if type(made) is Instance and not run.traces and dialect_of(made.cls.at.file) is SCRIPT:
            keep_type_arguments(run, made, declared.arguments)
        return made
    if type(declared) is Choice:
        return join(map(run.instance_of, declared.options, repeat(like)))
    if type(declared) is Handle:
        return run.instance_of(External(declared.kind), like)
    return declared if type(declared) is Text else NOTHING if is_nothing(declared) else like


def _applied_instance(run: State, generic: External, arguments: tuple[Value, ...], like: Unknown) -> Value:
    name = generic.path.rpartition(".")[2]
    if generic == _TYPE_OF and type(arguments[0]) is Instance:
        return run.instance_of(arguments[0].cls, like)
    if name == "InstanceType" and type(made := run.instance_of(arguments[0], like)) is Class:
        return run.instance_of(made, like)
    if generic == _TYPE_OF:
        is_modelled = type(arguments[0]) is External and arguments[0].path in run.rules.functions
        return arguments[0] if is_modelled or isinstance(arguments[0], Function | Class | Handle) else like
    if name == "ReturnType" and type(function := run.instance_of(arguments[0], like)) is Function:
        with run.silently():
            result = run.call(function, rest=like)
        is_service = not run.traces and type(result) is Record and holds(result, (Function,), 1)
        return result if is_service or _is_library_object(result) else like
    if name in ("Union", "Literal"):
        found = present(join([run.instance_of(one, like) for one in arguments]))
        # A union cut down to the cap could be mistaken for the whole union.
        return join(found) if 0 < len(found) <= MAX_ALTERNATIVES else like
    if generic.path == "java.util.Optional" or name in _COLLECTIONS:
        return run.seq((), run.instance_of(arguments[0], like))
    if name in ("tuple", "Tuple"):
        members = [run.instance_of(one, like) for one in arguments]
        return run.seq((), members[0]) if len(members) == 2 and arguments[1] == RUNTIME else run.seq(members)
    if name in _MAPPINGS:
        return Record({}, run.token, run.instance_of(arguments[-1], like), born=0)  # it is older than any branch
    if name in _TRANSPARENT:
        return run.instance_of(arguments[0], like)
    if name == "Callable" and not run.traces:
        made = run.instance_of(arguments[-1], like)
        return Handle(FACTORY, {"made": made}, run.token, None) if isinstance(made, Instance | Handle) else like
    if name in ("type", "Type") and type(arguments[0]) is Class:
        return arguments[0]
    if generic.path in run.rules.kinds:
        return Handle(generic.path, {TYPE_ARGUMENTS: run.seq(arguments)}, run.token, None)
    return like


def _is_library_object(result: Value) -> bool:
    """Any other result holds this one call's data, which says nothing about the other values of its type."""
    held = result.fields.values() if type(result) is Record else (result,)
    return any(isinstance(one.receiver if type(one) is External else one, Handle | Instance) for one in held)


def type_arguments(run: State, cls: Class, base: Class | str, given: tuple[Value, ...] = ()) -> tuple[Value, ...]:
    """What a class passes to a generic ancestor. A type variable reads as a name that nothing declares."""
    info = run.info(cls)
    names = (f"{dialect_of(cls.at.file).builtins}.{ir.dotted(param.target)}" for param in info.node.type_params)
    bound = dict(zip(names, given, strict=False))
    for written in info.bases:
        passed = written.arguments if type(written) is Applied else ()
        passed = tuple([bound.get(one.path, one) if type(one) is External else one for one in passed])
        for parent in base_classes(written):
            if parent == base:
                return passed
            above = run.info(parent) if isinstance(parent, Class) else None
            if above and cls not in above.lineage and (base in above.lineage or base in above.externals):
                return run.type_arguments(above.lineage[0], base, passed)
    return ()


def type_variable(run: State, receiver: Value, name: str, frame: Frame) -> Value | None:
    """A type parameter of the Java class being run: what the receiver's class makes it, or else its bound."""
    cls = receiver.cls if type(receiver) is Instance else receiver
    if type(cls) is not Class or not frame.dialect.implicit_this:
        return None
    for holder in (one for one in run.info(cls).lineage if one.at.file == frame.file):
        for position, param in enumerate(run.info(holder).node.type_params):
            if ir.dotted(param.target) != name:
                continue
            passed = run.type_arguments(cls, holder)[position : position + 1]
            if passed and type(passed[0]) is not External:
                return passed[0]
            if (key := ("bound", cls, name)) not in run.cache:
                run.cache[key] = None  # `T extends Comparable<T>`
                run.cache[key] = param.type and run.type_of(param.type, frame)
            bound: Value | None = run.cache[key]
            return bound
    return None


def is_enum(run: State, cls: Class) -> bool:
    info = run.info(cls)
    return info.node.kind == "enum" or not _ENUMS.isdisjoint(info.externals)


def _is_enum_with_behaviour(run: State, cls: Class) -> bool:
    """A Java enum's methods may use tables, so a search for those takes its constants for objects."""
    return not run.traces and run.info(cls).node.kind == "enum" and cls.at.file.endswith(".java")


def _enum_values(run: State, cls: Class) -> Value | None:
    if not is_enum(run, cls):
        return None
    names = [name for name, found in run.info(cls).members.items() if type(found[0]) is ir.Assign]
    values = [run.class_field(cls, name) for name in names] if len(names) <= MAX_ALTERNATIVES // 2 else []
    values = [value for value in values if not is_nothing(value)]
    return join(values) if values and all(type(value) is Text for value in values) else RUNTIME


def _is_primitive(declared: ir.Node) -> bool:
    if type(declared) is ir.Binary and type(declared.right) is ir.Lit and declared.right.value is None:
        declared = declared.left
    return type(declared) is ir.Name and declared.id in _PRIMITIVES
