"""Resolver classes of NestJS, code-first or schema-first, and of TypeGraphQL."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.memo import query
from seamline.domain.facts import Fact, Guard, Handler
from seamline.domain.values import NOTHING, Class, External, Function, Record, Value, items, literal, present
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Annotation, annotation, classes_in, header_frame, name_of, real_files
from seamline.rules.graphql import ROOTS, resolver_facts
from seamline.rules.handlers import function_in
from seamline.rules.library import Library
from seamline.syntax import ir
from seamline.syntax.graphql import GraphType

library = Library("typescript")
_PACKAGES = ("@nestjs/graphql", "type-graphql")
library.declare(*_PACKAGES)
_NESTED = ("ResolveField", "ResolveProperty", "FieldResolver")
_TYPES = ("ObjectType", "InterfaceType")
_GUARDS = ("@nestjs/common.UseGuards", "type-graphql.UseMiddleware", "type-graphql.Authorized")


def _files(project: Project, *words: str) -> list[str]:
    naming = set(real_files(project, "typescript", "graphql"))
    return [file for file in real_files(project, "typescript", *words) if file in naming] if naming else []


def _decorators(run: Context, definition: Function | Class, nodes: ir.Nodes) -> dict[str, Annotation]:
    """The library's own by name. One of the project's that applies `Resolver` is taken to pass its arguments on."""
    frame, by_name = header_frame(run, definition), dict[str, Annotation]()
    for node in nodes:
        callee = run.evaluate(node.callee, frame) if type(node) is ir.Call else NOTHING
        package, _, name = callee.path.rpartition(".") if type(callee) is External else ("", "", "")
        if package in _PACKAGES or f"{package}.{name}" in _GUARDS:
            by_name[name] = annotation(run, node, frame)
        elif type(callee) is Function and type(definition) is Class and run.mentions(callee, "Resolver"):
            by_name.setdefault("Resolver", annotation(run, node, frame))
    return by_name


def _on_class(run: Context, cls: Class) -> dict[str, Annotation]:
    return _decorators(run, cls, run.info(cls).node.decorators)


def _option(decorator: Annotation, name: str) -> Value:
    records = (one for one in decorator.arguments if type(one) is Record)
    return next((one.fields[name] for one in records if name in one.fields), NOTHING)


def _given_name(decorator: Annotation) -> str | None:
    return literal(decorator.argument(0)) or literal(_option(decorator, "name"))


def _type_name(run: Context, value: Value) -> str:
    """Of a class, a list of one, or a function that returns either."""
    for one in (item for option in present(value) for item in items(option)):
        if type(one) is Function:
            return _type_name(run, run.call(one))
        if type(one) is Class:
            on_class = _on_class(run, one)
            given = next((_given_name(on_class[kind]) for kind in _TYPES if kind in on_class), None)
            return given or run.info(one).name
    return ""


def _returned(run: Context, decorator: Annotation) -> str:
    return next(filter(None, (_type_name(run, one) for one in decorator.arguments if type(one) is not Record)), "")


def _fields(run: Context, cls: Class) -> Iterator[tuple[str, str, Function, Annotation]]:
    """The parent type and the name of each field that a method of this class resolves."""
    on_class = _on_class(run, cls)
    resolves = on_class.get("Resolver")
    for name, method in run.methods(cls, run.instance_of(cls)):
        own = _decorators(run, method, run.node_of(method).decorators)
        for kind in (kind for kind in (*ROOTS, *_NESTED, "Field") if kind in own):
            parent = kind if kind in ROOTS else _type_name(run, cls) if kind == "Field" else ""
            if kind in _NESTED and (declared := own.get("Resolver") or resolves):
                parent = literal(declared.argument(0)) or _type_name(run, declared.argument(0))
            is_computed = kind != "Field" and present(_option(own[kind], "name")) and not _given_name(own[kind])
            if parent and not is_computed:
                yield parent, _given_name(own[kind]) or name, method, own[kind]


def _guards(run: Context, definition: Function | Class, nodes: ir.Nodes) -> Iterator[Guard]:
    for used in (one for one in _decorators(run, definition, nodes).values() if one.path in _GUARDS):
        for given in used.arguments if not used.path.endswith("Authorized") else [NOTHING]:
            check = function_in(run.member(run.instance_of(given), "canActivate") if type(given) is Class else given)
            yield Guard(used.at, run.invocation(check)) if check else Guard(used.at, library=used.path)


@query
def _resolvers_in(project: Project, file: str) -> tuple[Fact, ...]:
    facts: list[Fact] = []
    for cls in classes_in(project, file):
        run = project.inspector(cls.at)
        for parent, name, method, decorator in list(_fields(run, cls)):
            guards = (
                *_guards(run, cls, run.info(cls).node.decorators),
                *_guards(run, method, run.node_of(method).decorators),
            )
            handler = Handler(*name_of(run, method), (run.invocation(method),))
            facts += resolver_facts(parent, name, handler, decorator.at, guards)
    return tuple(facts)


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    words = (*ROOTS, *_NESTED, *_TYPES)
    files = _files(project, *words) if _files(project, "Resolver") else ()
    return (fact for file in files for fact in _resolvers_in(project, file))


@query
def _types_in(project: Project, file: str) -> tuple[GraphType, ...]:
    types: list[GraphType] = []
    for cls in classes_in(project, file):
        run = project.inspector(cls.at)
        types += (GraphType(parent, ((name, _returned(run, one)),)) for parent, name, _, one in _fields(run, cls))
        if declared := next((one for kind, one in _on_class(run, cls).items() if kind in _TYPES), None):
            info, implemented = run.info(cls), _option(declared, "implements")
            implemented = run.call(implemented) if type(implemented) is Function else implemented
            interfaces = tuple(filter(None, (_type_name(run, one) for one in items(implemented))))
            fields = tuple(field for holder in info.lineage for field in _properties(run, holder))
            is_open = any(type(base) is not Class for base in info.bases) or not fields
            types.append(GraphType(_type_name(run, cls), fields, interfaces, is_open))
    return tuple(types)


def _properties(run: Context, cls: Class) -> Iterator[tuple[str, str]]:
    """With no decorator too: Nest's compiler plugin adds them."""
    for name, (declared, *_) in run.info(cls).members.items():
        if type(declared) is ir.Assign:
            field = _decorators(run, cls, declared.decorators).get("Field")
            returned = _returned(run, field) if field else ""
            if not returned and declared.type:
                names = (one for one in ir.walk(declared.type) if type(one) is ir.Name and one.id[:1].isupper())
                values = (run.evaluate(one, header_frame(run, cls)) for one in names)
                returned = next((_type_name(run, one) for one in values if type(one) is Class), "")
            yield (field and _given_name(field)) or name, returned


@library.graph_types
def types(project: Project) -> Iterator[GraphType]:
    files = _files(project, *ROOTS, *_NESTED, *_TYPES) if _files(project, "Resolver") else ()
    return (one for file in files for one in _types_in(project, file))
