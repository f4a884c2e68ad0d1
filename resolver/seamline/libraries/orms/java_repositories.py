"""Repositories whose methods a library supplies: Spring Data's and MyBatis-Plus's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from seamline.domain.classes import is_abstract
from seamline.domain.facts import Called
from seamline.domain.frames import Mode
from seamline.domain.values import (
    RUNTIME,
    TRUE,
    Class,
    External,
    Function,
    Handle,
    Instance,
    Value,
    is_nothing,
    items,
    literal,
    literals,
    present,
)
from seamline.libraries.languages.java_collections import contents
from seamline.libraries.orms import jpa
from seamline.libraries.orms.jpa_entities import mapping_of, model_of, snake_case
from seamline.libraries.orms.jpa_uses import change, classes_of, compare_path, join_path, load, loaded, use
from seamline.libraries.orms.jpql import run_jpql, run_named
from seamline.libraries.orms.spring_mongodb import is_document, use_collection
from seamline.libraries.orms.sql import run_sql
from seamline.libraries.wiring.java_annotations import find, is_concrete
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import annotation, with_subclasses
from seamline.rules.library import ABSTRACT, CALLED, FUNCTION, MEMBER, OBJECT, Library
from seamline.rules.queries import lose_tables
from seamline.syntax import ir

library = Library("java")

_DATA, _PLUS = "org.springframework.data", "com.baomidou.mybatisplus"
_MONGO = tuple(f"{_DATA}.mongodb.repository.{kind}MongoRepository" for kind in ("", "Reactive"))
_SPRING = (
    *_MONGO,
    *(f"{_DATA}.repository.{kind}Repository" for kind in ("", "Crud", "ListCrud", "PagingAndSorting")),
    *(f"{_DATA}.repository.{kind}Repository" for kind in ("ListPagingAndSorting", "reactive.ReactiveCrud")),
    *(f"{_DATA}.jpa.repository.{name}" for name in ("JpaRepository", "JpaSpecificationExecutor")),
    *(f"{_DATA}.querydsl.QuerydslPredicateExecutor", f"{_DATA}.r2dbc.repository.R2dbcRepository"),
)
_SERVICE_IMPL = f"{_PLUS}.extension.service.impl.ServiceImpl"
# These keep no persistence context, and need no annotation on the class that they map.
_MAPPERS = (f"{_PLUS}.core.mapper.BaseMapper", f"{_PLUS}.extension.service.IService", _SERVICE_IMPL)
_BASES = (*_SPRING, *_MAPPERS)
_JPQL, _GRAPH = f"{_DATA}.jpa.repository.Query", f"{_DATA}.jpa.repository.EntityGraph"
_SQL = (
    f"{_DATA}.jpa.repository.NativeQuery",
    f"{_DATA}.jdbc.repository.query.Query",
    f"{_DATA}.r2dbc.repository.Query",
)
_DEFINITION, _SPECIFICATION = f"{_DATA}.repository.RepositoryDefinition", f"{_DATA}.jpa.domain.Specification"
_SUPPLIED, _SORT = "repository.Method", f"{_DATA}.domain.Sort"

_READS = "find|read|get|query|search|stream|count|exists|list|page|select|lambdaQuery"
_OPERATION = re.compile(
    rf"(?:(?P<read>{_READS})|(?P<save>save|insert|update|lambdaUpdate)|(?P<delete>delete|remove))(?![a-z])"
)
_NOT_OPERATIONS = frozenset({"getClass", "getEntityClass", "getId"})
_REFERENCE = "getReferenceById"  # it gives a proxy, and runs no query
_GIVES_ONE = re.compile(r"save(AndFlush)?|get(One|ById|ReferenceById)?|select(One|ById)")
_KEYWORD = re.compile(
    r"(Is)?(Not)?(Null|In|Like|Between|True|False|Equals|Empty|Contains|Containing|Before|After|Exists"
    r"|(Less|Greater)Than(Equal)?|(Start|End)(s|ing)With)?(AllIgnoreCase|IgnoreCase)?(Asc|Desc)?"
)

library.declare(*_BASES, _DEFINITION, _JPQL, _GRAPH, *_SQL)


def _entity(run: Context, cls: Class, bases: tuple[str, ...] = _BASES) -> Class | None:
    externals = run.info(cls).externals
    for base in (one for one in externals if one in bases):
        given = run.type_arguments(cls, base)[base == _SERVICE_IMPL :]
        if given and type(given[0]) is Class:
            return given[0]
    defined = find(run, cls, _DEFINITION) if bases is _SPRING else None
    domain = defined.argument(None, "domainClass") if defined else None
    return domain if type(domain) is Class else None


def _operate(call: Call, entity: Class, name: str, base: str) -> None:
    """What a method of this name does to the entity."""
    found, why = _OPERATION.match(name), f"`{name}`"
    operation = found.lastgroup if found else None
    if operation and (base in _MONGO or is_document(call.run, entity)):
        use_collection(call, entity, "read" if operation == "read" else "write")
    elif base in _MAPPERS and not model_of(call.run.project, entity):
        use(call, snake_case(call.run.info(entity).name), "read" if operation == "read" else "write", why)
    elif operation == "read" and name.startswith(("count", "exists")):
        use(call, entity, "read", f"{why} reads it")
    elif operation == "read":
        load(call, entity, f"{why} reads it")
    elif operation:
        change(call, entity, operation, f"{why} writes it")
    else:
        lose_tables(call, f"the repository method {why}, whose query is not known")


@library.attribute(OBJECT, MEMBER)
def inherited_method(call: Call) -> Value | None:
    """The use is recorded where the method is named, so that a method reference counts wherever it goes."""
    run, this, name = call.run, call.this, call.name
    cls = this.cls if type(this) is Instance else this
    if type(cls) is not Class or len(externals := run.info(cls).externals) < 2 or run.declaration(cls, name):
        return None
    if name in ("baseMapper", "getBaseMapper") and (given := run.type_arguments(cls, _SERVICE_IMPL)):
        return run.instance_of(given[0])
    entity = _entity(run, cls) if _OPERATION.match(name) and name not in _NOT_OPERATIONS else None
    return _supplied(call, entity, next(one for one in externals if one in _BASES)) if entity else None


@library.attribute(_BASES, "*")
def method_of_library_type(call: Call) -> Value | None:
    """On a field that is declared as the library's own interface."""
    entities = classes_of(call, call.receiver) if type(call.this) is not Instance else []
    is_known = entities and _OPERATION.match(call.name)
    return _supplied(call, entities[0], call.path.rpartition(".")[0]) if is_known else None


def _supplied(call: Call, entity: Class, base: str) -> Value:
    if call.name != _REFERENCE:
        _operate(call, entity, call.name, base)
    return call.make(_SUPPLIED, (entity, call.name, base))


@library.method(_SUPPLIED, CALLED)
def result(call: Call) -> Value | None:
    run, (entity, name, base) = call.run, call.handle.state
    for given in _specifications(call, call.arguments) if base in _SPRING else ():
        run.call(given, (call.make(jpa.ROOT, entity),), rest=RUNTIME)
    _sort(call, entity, call.arguments)
    run.escape(*call.arguments)
    if name.startswith(("count", "exists", "delete", "remove", "insert", "update", "lambda")):
        return RUNTIME
    is_managed = base not in _MAPPERS and not name.startswith("save")
    one = loaded(call, entity, is_proxy=name == _REFERENCE) if is_managed else run.instance_of(entity)
    return one if _GIVES_ONE.fullmatch(name) else run.seq((), one)


def _specifications(call: Call, values: Iterable[Value]) -> Iterator[Function]:
    """The functions of a root, a query and a builder that these values are, or are composed of."""
    for one in (one for value in values for item in items(value) for one in present(item)):
        if type(one) is Handle and one.kind == _SPECIFICATION:
            yield from _specifications(call, one.fields.values())
        elif call.run.has_member(one, "toPredicate"):
            yield from _specifications(call, [call.run.member(one, "toPredicate")])
        elif type(one) is Function and len(call.run.node_of(one).params) == 3:
            yield one


@library.method(_SPECIFICATION, "where", "and", "or", "not", "allOf", "anyOf", "unrestricted")
def composed(call: Call) -> Value:
    return call.make(_SPECIFICATION, parts=call.run.seq([*_specifications(call, (call.this, *call.arguments))]))


@library.attribute(FUNCTION, "and", "or")
def composed_with_lambda(call: Call) -> Value | None:
    is_specification = call.run.dialect.language == "java" and any(_specifications(call, [call.this]))
    return External(f"{_SPECIFICATION}.{call.name}", call.this) if is_specification else None


@library.method((_SORT, f"{_SORT}.Order"), "by", "asc", "desc", "and", "ascending", "descending", "ignoreCase")
@library.method(f"{_DATA}.domain.PageRequest", "of")
@library.method(_SORT, "withSort")
def sort(call: Call) -> Value:
    """A page request counts only as its sort. The state is the paths of attributes that it orders by."""
    given = [one for value in (call.receiver, *call.arguments) for one in items(value)]
    paths = [path for one in given for path in _sorted_by(one) or literals(one)]
    return call.make(_SORT, tuple(dict.fromkeys(paths)))


def _sorted_by(value: Value) -> tuple[str, ...]:
    return (value.state or ()) if type(value) is Handle and value.kind == _SORT else ()


def _sort(call: Call, entity: Class, arguments: Sequence[Value]) -> None:
    for path in (path for given in arguments for one in present(given) for path in _sorted_by(one)):
        compare_path(call, entity, path.split("."), f"sorting by `{path}` joins it")


@library.function(ABSTRACT)
def declared_method(call: Call) -> Value | None:
    """A method of a Spring Data interface, or of a plain interface that one extends."""
    run, method, this = call.run, call.argument(0), call.this
    if run.mode not in (Mode.SUMMARY, Mode.RESULT) or type(method) is not Function or type(this) is not Instance:
        return None
    node = run.node_of(method)
    if node.name is None or run.info(this.cls).node.kind != "interface":
        return None
    candidates = [this.cls] if _entity(run, this.cls, _SPRING) else with_subclasses(run.project, [this.cls])
    repositories = [(cls, entity) for cls in candidates if (entity := _entity(run, cls, _SPRING))]
    for cls, entity in repositories:
        own = _redeclared(run, cls, method)
        if not _run_fragment(call, cls, own, node.name.id):
            _run_query(call, cls, entity, own, node.name.id)
            _sort(call, entity, call.arguments[1:])
    declared = run.refine(run.typed(RUNTIME, node.returns, run.class_frame(method.owner or this.cls, this)))
    returned = contents(run, declared)
    if not repositories or not returned or type(returned[0]) is not Instance:
        return None
    one = loaded(call, returned[0].cls)
    return one if type(declared) is Instance else run.seq((), one)


def _redeclared(run: Context, cls: Class, method: Function) -> Function:
    node = run.node_of(method)
    for holder in run.info(cls).lineage:
        if holder == method.owner:
            break
        for name, other in run.methods(holder):
            if node.name and name == node.name.id and len(run.node_of(other).params) == len(node.params):
                return other
    return method


def _run_fragment(call: Call, repository: Class, method: Function, name: str) -> bool:
    """A method that is written in a class named after its interface, with `Impl`."""
    run = call.run
    wanted = {run.info(one).name + "Impl" for one in (repository, method.owner) if one}
    family = with_subclasses(run.project, [method.owner]) if method.owner else []
    for cls in (one for one in family if run.info(one).name in wanted and is_concrete(run, one)):
        for found, written in run.methods(cls, run.instance_of(cls)):
            node = run.node_of(written)
            if found == name and len(node.params) == len(run.node_of(method).params) and not is_abstract(node):
                run.emit(Called(run.invocation(written, call.arguments[1:]), call.at, "dispatch"))
                return True
    return False


def _run_query(call: Call, repository: Class, entity: Class, method: Function, name: str) -> None:
    run = call.run
    query = find(run, method, _JPQL, *_SQL)
    statement = query.argument(0, "value") if query else None
    if query and statement and not is_nothing(statement):
        if query.path in _SQL or query.argument(None, "nativeQuery") == TRUE:
            run_sql(call, statement)
        else:
            run_jpql(call, statement, entity)
    elif not run_named(call, (query and literal(query.argument(None, "name"))) or f"{run.info(entity).name}.{name}"):
        _operate(call, entity, name, next((one for one in run.info(repository).externals if one in _MONGO), ""))
        for condition in re.split(r"(?:And|OrderBy|Or)(?=[A-Z])", name.partition("By")[2]):
            compare_path(call, entity, _attribute_path(run, entity, condition), f"`{name}` joins it")
    if graph := find(run, method, _GRAPH):
        named = literal(graph.argument(0, "value")) or f"{run.info(entity).name}.{name}"
        for path in literals(graph.argument(None, "attributePaths")) or _named_graph(run, entity, named):
            join_path(call, entity, path.split("."), f"the entity graph loads `{path}`", graph.at)


def _named_graph(run: Context, entity: Class, name: str) -> list[str]:
    """The attributes that the entity's `@NamedEntityGraph` lists at its top level."""
    frame, nodes = run.class_frame(entity), run.info(entity).node.decorators

    def calls(within: ir.Nodes, kind: str) -> list[ir.Call]:
        found = (node for one in within for node in ir.walk(one) if type(node) is ir.Call)
        return [node for node in found if ir.dotted(node.callee).rpartition(".")[2] == kind]

    for graph in calls(nodes, "NamedEntityGraph"):
        if (literal(annotation(run, graph, frame).argument(None, "name")) or run.info(entity).name) == name:
            listed = tuple(one for one in graph.args if type(one) is ir.Keyword and one.name == "attributeNodes")
            given = (annotation(run, one, frame) for one in calls(listed, "NamedAttributeNode"))
            return [path for one in given for path in literals(one.argument(0, "value"))]
    return []


def _attribute_path(run: Context, entity: Class, condition: str) -> list[str]:
    """`OwnerCityLike` is `owner.city`, unless the entity itself has an `ownerCity`."""
    written = condition.lstrip("_")
    written = written[:1].lower() + written[1:]
    declared = (name for holder in run.info(entity).lineage for name in run.info(holder).members)
    fitting = (name for name in declared if written.startswith(name) and not written[len(name) :][:1].islower())
    name = max(fitting, key=len, default="")
    association, rest = mapping_of(run.project, entity).associations.get(name), written[len(name) :]
    if association and association.target and not _KEYWORD.fullmatch(rest):
        return [name, *_attribute_path(run, association.target, rest)]
    return [name]
