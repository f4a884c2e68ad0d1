"""Graphene, with its Django and SQLAlchemy types: fields are attributes, and resolvers are found by name."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Clue
from seamline.base.memo import query
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Fact, Handler, Use
from seamline.domain.frames import Frame
from seamline.domain.values import NOTHING, RUNTIME, Class, Function, Value, items, literal
from seamline.libraries.rpc.graphql.python_schemas import (
    DeclaredField,
    Roots,
    camel_case,
    connection_of,
    connection_types,
    field_facts,
    library_paths,
    roots_of,
)
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import classes_in, name_of, real_files, with_subclasses
from seamline.rules.graphql import ROOTS
from seamline.rules.handlers import function_in
from seamline.rules.library import Library
from seamline.syntax import ir
from seamline.syntax.graphql import GraphType

library = Library("python")
_PACKAGES = ("graphene", "graphene_django", "graphene_sqlalchemy")
library.declare(*_PACKAGES)
_TYPE_BASES = ("ObjectType", "Interface", "Mutation", "Connection", "Node")
_MUTATING = ("mutate", "mutate_and_get_payload", "perform_mutate")
_READ_MODEL, _WRITE_MODEL = "graphene.<read>", "graphene.<write>"


def _is_graphene(path: str) -> bool:
    return path.partition(".")[0] in _PACKAGES


def _has_base(run: Context, cls: Class, *endings: str) -> bool:
    return any(
        _is_graphene(base) and base.endswith(endings) and "Input" not in base for base in run.info(cls).externals
    )


@query
def _types_in(project: Project, file: str) -> tuple[Class, ...]:
    return tuple(cls for cls in classes_in(project, file) if _has_base(project.inspector(cls.at), cls, *_TYPE_BASES))


@query
def _types(project: Project) -> tuple[Class, ...]:
    own = (cls for file in real_files(project, "python", *_PACKAGES) for cls in _types_in(project, file))
    return tuple(with_subclasses(project, own))


@query
def _roots(project: Project) -> Roots:
    return roots_of(project, "graphene", _types(project))


def _meta(run: Context, cls: Class, option: str) -> Value:
    """An option is not inherited."""
    meta = run.member(cls, "Meta") if "Meta" in run.info(cls).members else None
    return run.member(meta, option) if meta and run.has_member(meta, option) else NOTHING


def _type_name(run: Context, cls: Class) -> str:
    return literal(_meta(run, cls, "name")) or run.info(cls).name


def _named_type(run: Context, node: ir.Node | None, frame: Frame) -> Class | str:
    """What a field's first argument names, inside any `List`, `NonNull` or lambda."""
    if type(node) is ir.Call:
        given = (one.value if type(one) is ir.Keyword else one for one in node.args if _is_type_argument(one))
        return _named_type(run, next(given, None), frame)
    if type(node) is ir.Func:
        return _named_type(run, next((one.value for one in node.body if type(one) is ir.Return), None), frame)
    value = run.evaluate(node, frame) if node else NOTHING
    return value if type(value) is Class else (literal(value) or "").rpartition(".")[2]


def _is_type_argument(node: ir.Node) -> bool:
    return type(node) is not ir.Keyword or node.name in ("type_", "type", "of_type")


@query
def _own_fields(project: Project, holder: Class, cls: Class, is_root: bool) -> tuple[DeclaredField, ...]:
    """Those that `holder` declares, as `cls` resolves them."""
    run = project.inspector(holder.at)
    members = run.info(holder).members.items()
    calls = ((name, one) for name, (*_, one) in members if type(one) is ir.Assign and type(one.value) is ir.Call)
    fields = (_field(project.inspector(holder.at), holder, cls, name, one, is_root) for name, one in calls)
    return tuple(filter(None, fields))


def _field(run: Context, holder: Class, cls: Class, name: str, node: ir.Assign, is_root: bool) -> DeclaredField | None:
    assert type(node.value) is ir.Call
    frame, call = run.class_frame(holder), node.value
    at = frame.at(node.target)
    options = {one.name: one.value for one in call.args if type(one) is ir.Keyword}
    given = options.get("name")
    spelled = given.value if type(given) is ir.Str else camel_case(name) if _roots(run.project).is_camel else name
    owner = run.evaluate(call.callee.obj, frame) if type(call.callee) is ir.Member else None
    if type(owner) is Class and ir.dotted(call.callee).endswith(".Field") and _has_base(run, owner, "Mutation"):
        output = run.member(owner, "Output") if run.has_member(owner, "Output") else owner
        return DeclaredField(
            spelled, _type_name(run, output if type(output) is Class else owner), at, _mutation(run, owner)
        )
    made_by = library_paths(run, run.evaluate(call.callee, frame))
    resolver = function_in(run.evaluate(options["resolver"], frame)) if "resolver" in options else None
    resolver = resolver or _resolver(run, cls, name)
    if not resolver and not any(map(_is_graphene, made_by)):
        return None
    named = _named_type(run, call, frame)
    returns = _type_name(run, named) if isinstance(named, Class) else named
    is_node = isinstance(named, Class) and not _has_base(run, named, "Connection")
    returns += "Connection" if is_node and any(path.endswith("ConnectionField") for path in made_by) else ""
    if resolver:
        return DeclaredField(spelled, returns, at, Handler(*name_of(run, resolver), (run.invocation(resolver),)))
    # The library resolves a root field of a model's type by itself.
    reads = (run.invocation(named, via=_READ_MODEL),) if isinstance(named, Class) else ()
    return DeclaredField(spelled, returns, at, Handler(name, at, reads) if is_root else None)


def _resolver(run: Context, cls: Class, name: str) -> Function | None:
    return function_in(run.member(cls, f"resolve_{name}")) if run.has_member(cls, f"resolve_{name}") else None


def _mutation(run: Context, cls: Class) -> Handler:
    """A base class that many mutations share is no handler: the method that it calls back is, or else the class."""
    methods = [one for name in _MUTATING if run.has_member(cls, name) and (one := function_in(run.member(cls, name)))]
    runs = tuple(run.invocation(one) for one in methods) or (run.invocation(cls, via=_WRITE_MODEL),)
    own = dict(run.methods(cls))
    called_back = (
        node.name
        for method in methods
        for node in sorted(ir.walk(run.node_of(method)), key=lambda node: -node.n)
        if type(node) is ir.Member and ir.dotted(node.obj) == "cls"
    )
    entry = next((own[name] for name in (*_MUTATING, *called_back) if name in own), None)
    return Handler(*name_of(run, entry or cls), runs)


@library.function(_READ_MODEL, _WRITE_MODEL)
def use_model(call: Call) -> Value:
    """The model that `Meta` names, directly or through a form or a serializer."""
    run, cls = call.run, call.argument(0)
    if type(cls) is Class:
        inner = (_meta(run, cls, option) for option in ("node", "form_class", "serializer_class"))
        holders = [one for one in (cls, *inner) if type(one) is Class]
        for model in (one for holder in holders if type(one := _meta(run, holder, "model")) is Class):
            clue = Clue(f"Graphene resolves it from `{run.info(model).name}`", run.info(cls).name_at(cls))
            run.emit(Use(model.at, "read" if call.path == _READ_MODEL else "write", clue, EvidenceClass.CONVENTION))
    return RUNTIME


def _fields(project: Project, cls: Class, is_root: bool) -> list[DeclaredField]:
    run = project.inspector(cls.at)
    holders = [one for parent in (*_interfaces(run, cls), cls) for one in reversed(run.info(parent).lineage)]
    fields = {one.name: one for holder in holders for one in _own_fields(project, holder, cls, is_root)}
    # A model's field needs no declaration to have a resolver.
    for holder in run.info(cls).lineage if _meta(run, cls, "model") != NOTHING else ():
        for name in (one.removeprefix("resolve_") for one in run.info(holder).members if one.startswith("resolve_")):
            spelled = camel_case(name) if _roots(project).is_camel else name
            if spelled not in fields and not run.has_member(cls, name) and (resolver := _resolver(run, cls, name)):
                handler = Handler(*name_of(run, resolver), (run.invocation(resolver),))
                fields[spelled] = DeclaredField(spelled, "", handler.at, handler)
    return list(fields.values())


def _interfaces(run: Context, cls: Class) -> list[Class]:
    return [one for one in items(_meta(run, cls, "interfaces")) if type(one) is Class]


def _schema(project: Project) -> Iterator[tuple[str, Class, list[DeclaredField]]]:
    """Abstract types, and the classes that a root type inherits from, are no types of their own."""
    if not _types(project):
        return
    roots = _roots(project).classes
    yield from ((name, cls, _fields(project, cls, True)) for cls, name in roots)
    merged = {holder for cls, _ in roots for holder in project.inspector(cls.at).info(cls).lineage}
    for cls in (cls for cls in _types(project) if cls not in merged):
        run = project.inspector(cls.at)
        if (name := _type_name(run, cls)) not in ROOTS and run.decide(_meta(run, cls, "abstract"))[0] is not True:
            yield name, cls, _fields(project, cls, False)


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    return (fact for name, _, fields in _schema(project) for fact in field_facts(name, fields))


@library.graph_types
def types(project: Project) -> Iterator[GraphType]:
    """All are open: a base class or a model may add fields."""
    schema = list(_schema(project))
    declared = {name for name, _, _ in schema}
    for name, cls, fields in schema:
        run = project.inspector(cls.at)
        interfaces = tuple(_type_name(run, one) for one in _interfaces(run, cls))
        yield GraphType(name, tuple((one.name, one.returns) for one in fields), interfaces, name not in ROOTS)
        yield from (part for one in fields for part in connection_types(one.returns, declared))
        if type(node := _meta(run, cls, "node")) is Class:
            yield from connection_of(name, _type_name(run, node))
