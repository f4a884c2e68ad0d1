"""MikroORM: entity managers, repositories, query builders, and the changes that its unit of work flushes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from seamline.domain.values import (
    NATIVE,
    NOTHING,
    RUNTIME,
    TRUE,
    TYPE_ARGUMENTS,
    Class,
    Handle,
    Instance,
    Unknown,
    Value,
    items,
    join,
    literal,
    literals,
)
from seamline.libraries.orms.builders import (
    Builder,
    in_transaction,
    model_of,
    model_tables,
    nested_values,
    query_of,
)
from seamline.libraries.orms.mikro_entities import CORE, relations, table_of
from seamline.libraries.orms.row_relations import Relation
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.library import INJECTED, MEMBER, SET, Library
from seamline.rules.queries import entries, is_summarised, lose_tables, records_tables, use

_ORM, _MANAGER, _REPOSITORY = f"{CORE}.MikroORM", f"{CORE}.EntityManager", f"{CORE}.EntityRepository"
_QUERY, _COLLECTION, _MANAGED = f"{CORE}.QueryBuilder", f"{CORE}.Collection", f"{CORE}.<managed>"
_HOLDERS = (_MANAGER, _REPOSITORY)
_FINDS_ONE = ("findOne", "findOneOrFail", "refresh", "refreshOrFail")
_FINDS = (*_FINDS_ONE, "find", "findAll", "findAndCount", "findByCursor")
_WRITES = (
    *("create", "persist", "persistAndFlush", "remove", "removeAndFlush", "assign", "insert", "insertMany"),
    *("nativeInsert", "nativeUpdate", "nativeDelete", "upsert", "upsertMany"),
)
_MAX_DEPTH = 5

library = Library(
    "typescript",
    query_keys=("populate", "orderBy"),
    databases={_MANAGER: "an entity manager", _REPOSITORY: "a repository"},
)
library.alias(_MANAGER, f"{CORE}.SqlEntityManager")
library.alias(_REPOSITORY, f"{CORE}.SqlEntityRepository")
queries = Builder(library, _QUERY, model_tables(table_of))
queries.changes("insert", "update", "delete", "truncate")
queries.results("getResult", "getResultList", many=True)
queries.results("getSingleResult", many=False)


@library.function(f"{_ORM}.init", f"{_ORM}.initSync", _ORM)
def start(call: Call) -> Value:
    return call.make(_ORM)


@library.attribute((_ORM, _REPOSITORY), "em")
@library.method(_HOLDERS, "fork", "getEntityManager", "getContext", "getConnection")
@library.function(f"{CORE}.RequestContext.getEntityManager")
def manager(call: Call) -> Value:
    return call.make(_MANAGER)


@library.method(_MANAGER, "transactional")
def transaction(call: Call) -> Value:
    return in_transaction(call, call.make(_MANAGER))


@library.method(_MANAGER, "getRepository", "repo")
@library.function(f"@mikro-orm/nestjs.InjectRepository.{INJECTED}")
def repository(call: Call) -> Value:
    return call.make(_REPOSITORY, **{TYPE_ARGUMENTS: call.run.seq([call.argument(0)])})


@library.method(_MANAGER, "execute")
def execute(call: Call) -> Value:
    if type(call.argument(0)) is not Handle:
        run_sql(call, call.argument(0))
    return RUNTIME


def _subject(call: Call) -> tuple[list[Class], Sequence[Value]]:
    """The entities that a call is about, and its other arguments. A manager is given a class, or objects of one."""
    run = call.run
    if call.path.startswith(_MANAGER):
        given, rest = call.argument(0), call.arguments[1:]
    else:
        own = run.type_arguments(call.this.cls, _REPOSITORY) if type(call.this) is Instance else ()
        given, rest = run.seq(own or items(call.handle.fields.get(TYPE_ARGUMENTS))), call.arguments
    held = (model_of(run.refine(one)) for one in nested_values([run.refine(given)]))
    classes = list(dict.fromkeys(filter(None, held)))
    if not classes:
        lose_tables(call, f"the entity of `{call.name}` could not be evaluated", given)
    return classes, rest


def _managed(call: Call, classes: Iterable[Class]) -> Value:
    rows = [call.run.new_instance(cls, RUNTIME) for cls in classes]
    for row in rows if is_summarised(call) else ():
        row.fields[NATIVE] = call.make(_MANAGED)
    return join(rows or [RUNTIME])


@library.method(_HOLDERS, *_FINDS, "count", "populate")
def find(call: Call) -> Value:
    classes, rest = _subject(call)
    rest = (NOTHING, *rest) if call.name == "findAll" else rest
    settings = dict(entries(rest[1])) if len(rest) > 1 else {}
    for cls in classes if records_tables(call) else ():
        if call.name == "populate":
            _populate(call, cls, call.arguments[-1])
            continue
        use(call, queries.tables_of(call, cls), "read")
        for condition in (*rest[:1], settings.get("where", NOTHING), settings.get("orderBy", NOTHING)):
            _join_for(call, cls, condition, 0)
        if call.name != "count":
            _populate(call, cls, settings.get("populate", NOTHING))
    rows = call.run.seq((), row := _managed(call, classes))
    if call.name in _FINDS_ONE:
        return row
    return call.run.seq((rows, RUNTIME)) if call.name == "findAndCount" else rows if call.name in _FINDS else RUNTIME


def _read(call: Call, relation: Relation, *, implicit: bool = False) -> Class:
    why = f"the relation `{relation.name}`"
    use(call, queries.tables_of(call, relation.target), "read", why, implicit=implicit)
    use(call, filter(None, [relation.through]), "read", why, implicit=True)
    return relation.target


def _populate(call: Call, cls: Class, wanted: Value) -> None:
    """The dotted paths that are asked for, and the eager relations of all that is loaded."""
    project, loaded = call.run.project, [cls]
    if any(type(one) is Unknown or one == TRUE or literal(one) == "*" for one in nested_values([wanted])):
        lose_tables(call, f"the relations that `{call.name}` populates are not listed")
    for path in literals(wanted):
        owner = cls
        for name in path.partition(":")[0].split("."):
            if found := relations(project, owner).get(name):
                loaded.append(owner := _read(call, found[0]))
    for owner in loaded:  # the list grows
        eager = [_read(call, one, implicit=True) for one, is_eager in relations(project, owner).values() if is_eager]
        loaded += [one for one in dict.fromkeys(eager) if one not in loaded]


def _join_for(call: Call, cls: Class, condition: Value, depth: int) -> None:
    """A condition joins each relation whose properties it names. Keys that begin with `$` are operators."""
    if depth >= _MAX_DEPTH and any(entries(condition)):
        lose_tables(call, f"a condition is nested over {_MAX_DEPTH} levels deep")
    for name, inner in entries(condition) if depth < _MAX_DEPTH else ():
        relation, _ = relations(call.run.project, cls).get(name, (None, False))
        if name.startswith("$"):
            _join_for(call, cls, inner, depth + 1)
        elif relation and any(key[0] != "$" and key != "id" for key, _ in entries(inner)):
            _join_for(call, _read(call, relation, implicit=True), inner, depth + 1)


@library.method(_HOLDERS, *_WRITES, "getReference")
def write(call: Call) -> Value:
    """What is created is also persisted."""
    classes, _ = _subject(call)
    for cls in classes if call.name != "getReference" else ():
        use(call, queries.tables_of(call, cls), "write")
    return call.receiver if call.name in ("persist", "remove") else _managed(call, classes)


@library.method(_HOLDERS, "flush", "clear", "begin", "commit", "rollback")
def flush(call: Call) -> Value:
    return RUNTIME


@library.method(_MANAGED, SET)
def change_property(call: Call) -> None:
    _note_change(call, call.this)


@library.function(f"{CORE}.wrap")
def wrap(call: Call) -> Value:
    return call.make(f"{CORE}.WrappedEntity", entity=call.argument(0))


@library.method(f"{CORE}.WrappedEntity", "assign")
def assign(call: Call) -> Value:
    _note_change(call, call.handle.fields["entity"])
    return call.handle.fields["entity"]


def _note_change(call: Call, entity: Value) -> None:
    if cls := model_of(call.run.refine(entity)):
        use(call, queries.tables_of(call, cls), "write", "changes a loaded entity, which a flush writes")


@library.attribute(_MANAGED, MEMBER)
def related(call: Call) -> Value | None:
    found = relations(call.run.project, call.this.cls).get(call.name) if type(call.this) is Instance else None
    if found is None:
        return None
    return call.make(_COLLECTION, found[0]) if found[0].many else _managed(call, [found[0].target])


@library.method(_COLLECTION, "init", "load", "loadItems", "loadCount", "matching", "getItems", "toArray", "<each>")
def load_collection(call: Call) -> Value | None:
    if not isinstance(relation := call.handle.state, Relation):
        return None
    if call.name not in ("getItems", "toArray", "<each>"):
        _read(call, relation)
    row = _managed(call, [relation.target])
    return row if call.name == "<each>" else call.run.seq((), row)


@library.method(_COLLECTION, "add", "remove", "removeAll", "set")
def change_collection(call: Call) -> Value:
    if isinstance(relation := call.handle.state, Relation):
        tables = [relation.through] if relation.through else queries.tables_of(call, relation.target)
        use(call, tables, "write", f"changes the relation `{relation.name}`")
    return RUNTIME


@library.method(_HOLDERS, "createQueryBuilder", "qb")
def query_builder(call: Call) -> Value:
    classes, _ = _subject(call)
    return queries.source(call, classes[0], classes[0]) if classes else RUNTIME


@library.method(_QUERY, *(f"{kind}{then}" for kind in ("join", "leftJoin", "innerJoin") for then in ("", "AndSelect")))
def join_relation(call: Call) -> Value:
    """Aliases are not kept, so `a.books` is the relation of that name on any entity of the query."""
    state, project = query_of(call.receiver), call.run.project
    name = (literal(call.argument(0)) or "").rpartition(".")[2]
    owners = state.relation if isinstance(state.relation, tuple) else tuple(filter(None, [state.model]))
    found = [relations(project, owner)[name][0] for owner in owners if name in relations(project, owner)]
    if not found:
        lose_tables(call, f"the relation that `{call.name}` joins is not known")
    joined = tuple(_read(call, one) for one in found[:1])
    return queries.step(call, replace(state, relation=owners + joined))
