"""Strawberry: decorated classes, whose fields are attributes and decorated methods."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Fact, Guard, Handler
from seamline.domain.values import NOTHING, Class, Function, Value, items, literal
from seamline.libraries.rpc.graphql.python_schemas import (
    MERGED,
    DeclaredField,
    Roots,
    camel_case,
    connection_types,
    field_facts,
    roots_of,
)
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Annotation, annotation, annotations_of, classes_in, name_of, real_files
from seamline.rules.graphql import ROOTS
from seamline.rules.handlers import function_in
from seamline.rules.library import Library
from seamline.syntax import ir
from seamline.syntax.graphql import GraphType

library = Library("python")
library.declare("strawberry")
_TYPES, _FIELDS = ("type", "interface"), ("field", "mutation", "subscription", "connection", "input_mutation")
_NAME = re.compile(r"[A-Za-z_]\w*")


@library.function("strawberry.tools.merge_types", "strawberry.tools.merge_types.merge_types")
def merge_types(call: Call) -> Value:
    return call.make(MERGED, types=call.argument(1, "types"))


@library.function("strawberry.tools.create_type", "strawberry.tools.create_type.create_type")
def create_type(call: Call) -> Value:
    return call.make(MERGED, types=call.argument(1, "fields"))


def _own(marks: list[Annotation], names: tuple[str, ...]) -> Annotation | None:
    own = (one for one in marks if one.path.partition(".")[0] in ("strawberry", "strawberry_django"))
    return next((one for one in own if one.path.rpartition(".")[2] in names), None)


@query
def _types_in(project: Project, file: str) -> tuple[tuple[Class, str], ...]:
    """Each with its name in the schema."""
    marked = ((cls, _own(annotations_of(project.inspector(cls.at), cls), _TYPES)) for cls in classes_in(project, file))
    return tuple(
        (cls, literal(mark.argument(None, "name")) or cls.at.unit.rpartition(".")[2]) for cls, mark in marked if mark
    )


@query
def _types(project: Project) -> dict[Class, str]:
    files = real_files(project, "python", "strawberry", "strawberry_django")
    return dict(one for file in files for one in _types_in(project, file))


@query
def _names(project: Project) -> dict[str, str]:
    """By the name of the class, which is all that a forward or a lazy reference has."""
    return {cls.at.unit.rpartition(".")[2]: name for cls, name in _types(project).items()}


@query
def _roots(project: Project) -> Roots:
    return roots_of(project, "strawberry", _types(project))


def _returned(project: Project, declared: ir.Node | None) -> str:
    """The type that an annotation names. For a Relay connection that is one that `connection_types` declares."""
    nodes = sorted(ir.walk(declared), key=lambda node: node.n) if declared else []
    written = " ".join(node.value if type(node) is ir.Str else ir.dotted(node) for node in nodes)
    words, names = _NAME.findall(written), _names(project)
    name = next((names[word] for word in words if word in names), "")
    is_connection = any(word.endswith("Connection") and word not in names for word in words)
    return f"{name}Connection" if name and is_connection else name


@query
def _own_fields(project: Project, holder: Class, cls: Class) -> tuple[DeclaredField, ...]:
    run, fields = project.inspector(holder.at), list[DeclaredField]()
    for name, method in run.methods(holder, run.instance_of(cls)):
        if mark := _own(annotations_of(run, method), _FIELDS):
            fields.append(_field(run, name, mark, mark.at, run.node_of(method).returns, method))
    frame = run.class_frame(holder)
    for name, (declared, *_) in run.info(holder).members.items():
        if type(declared) is ir.Assign:
            mark = _own([annotation(run, declared.value, frame)], _FIELDS) if type(declared.value) is ir.Call else None
            resolver = function_in(mark.argument(0, "resolver")) if mark else None
            returns = declared.type or (run.node_of(resolver).returns if resolver else None)
            if mark or declared.type:
                fields.append(_field(run, name, mark, frame.at(declared.target), returns, resolver))
    return tuple(fields)


def _field(
    run: Context, name: str, mark: Annotation | None, at: Anchor, returns: ir.Node | None, resolver: Function | None
) -> DeclaredField:
    given = literal(mark.argument(None, "name")) if mark else None
    handler = Handler(*name_of(run, resolver), (run.invocation(resolver),)) if resolver else None
    permissions = items(mark.argument(None, "permission_classes") if mark else NOTHING)
    checks = (function_in(run.member(run.instance_of(one), "has_permission")) for one in permissions)
    guards = tuple(Guard(at, run.invocation(check) if check else None) for check in checks)
    spelled = given or (camel_case(name) if _roots(run.project).is_camel else name)
    return DeclaredField(spelled, _returned(run.project, returns), at, handler, guards)


def _schema(project: Project) -> Iterator[tuple[str, Class, list[DeclaredField]]]:
    """The classes that a root type inherits from are no types of their own."""
    if not _types(project):
        return
    roots = _roots(project).classes
    merged = {holder for cls, _ in roots for holder in project.inspector(cls.at).info(cls).lineage}
    for cls, name in (*roots, *((cls, name) for cls, name in _types(project).items() if cls not in merged)):
        lineage = project.inspector(cls.at).info(cls).lineage
        fields = {one.name: one for holder in reversed(lineage) for one in _own_fields(project, holder, cls)}
        if name not in ROOTS or (cls, name) in roots:
            yield name, cls, list(fields.values())


def _listed_fields(project: Project) -> Iterator[tuple[str, DeclaredField]]:
    """The decorated functions that `create_type` makes a root type of."""
    for function, root in _roots(project).functions:
        run = project.inspector(function.at)
        if mark := _own(annotations_of(run, function), _FIELDS):
            yield root, _field(run, name_of(run, function)[0], mark, mark.at, run.node_of(function).returns, function)


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    yield from (fact for name, _, fields in _schema(project) for fact in field_facts(name, fields))
    yield from (fact for root, field in _listed_fields(project) for fact in field_facts(root, [field]))


@library.graph_types
def types(project: Project) -> Iterator[GraphType]:
    yield from (GraphType(root, ((one.name, one.returns),)) for root, one in _listed_fields(project))
    for name, cls, fields in _schema(project):
        run = project.inspector(cls.at)
        info, mark = run.info(cls), _own(annotations_of(run, cls), _TYPES)
        above = (one for one in info.lineage[1:] if _own(annotations_of(run, one), ("interface",)))
        is_open = bool(info.externals) or bool(mark and "django" in mark.path) or bool(info.node.type_params)
        interfaces = tuple(_types(project).get(one, "") for one in above)
        yield GraphType(name, tuple((one.name, one.returns) for one in fields), interfaces, is_open)
        if any(one.returns.endswith("Connection") for one in fields):
            yield from (part for one in fields for part in connection_types(one.returns, _names(project).values()))
