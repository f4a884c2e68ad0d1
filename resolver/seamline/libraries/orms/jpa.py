"""`EntityManager`, Hibernate's `Session`, and the criteria API."""

from __future__ import annotations

from seamline.evaluation.library import Call, Library
from seamline.evaluation.values import RUNTIME, Class, External, Handle, Value, join, literal
from seamline.libraries.orms.jpa_entities import JPA, entity_named, mapping_of, model_of
from seamline.libraries.orms.jpa_uses import change, classes_of, join_path, load, loaded, refuse, use
from seamline.libraries.orms.jpql import run_jpql, run_named
from seamline.libraries.orms.sql import run_sql

library = Library("java")

MANAGER = f"{JPA}.EntityManager"
QUERY = f"{JPA}.Query"
ROOT = f"{JPA}.criteria.Root"
CRITERIA_BUILDER, _CRITERIA = f"{JPA}.criteria.CriteriaBuilder", f"{JPA}.criteria.CriteriaQuery"
_CHANGE = f"{JPA}.criteria.CriteriaUpdate"
_MANAGERS = (MANAGER, "org.hibernate.Session", "org.hibernate.StatelessSession")
_FACTORIES = ("org.hibernate.SessionFactory", f"{JPA}.EntityManagerFactory")
_QUERIES = (QUERY, f"{JPA}.TypedQuery", *(f"org.hibernate.query.{kind}Query" for kind in ("", "Selection", "Native")))
_GIVE_ONE = ("getSingleResult", "getSingleResultOrNull", "uniqueResult", "firstResult", "singleResult", "load")
_GIVE_OPTIONAL = ("uniqueResultOptional", "firstResultOptional", "singleResultOptional", "loadOptional")
_ROOTS = (ROOT, f"{JPA}.criteria.Join", f"{JPA}.criteria.From")


def entities_of(call: Call, value: Value) -> list[Class]:
    """Hibernate also takes an entity's name."""
    name = literal(value)
    named = entity_named(call.run.analysis, name.rpartition(".")[2], call.at.file) if name else None
    found = [named] if named else [cls for cls in classes_of(call, value) if model_of(call.run.analysis, cls)]
    if not found:
        refuse(call, f"`{call.name}` of an entity whose class is not known")
    return found


def _own(call: Call) -> list[Class]:
    return [call.handle.state] if type(call.handle.state) is Class else classes_of(call, call.handle)[-1:]


@library.method(_FACTORIES, "getCurrentSession", "openSession", "openStatelessSession", "createEntityManager")
@library.method(_MANAGERS, "unwrap")
def manager(call: Call) -> Value:
    return call.make(MANAGER)


@library.method(_FACTORIES, "inSession", "fromSession", "inTransaction", "fromTransaction")
@library.method(_FACTORIES, "runInTransaction", "callInTransaction")
def with_manager(call: Call) -> Value:
    return call.run.call(call.argument(0), (call.make(MANAGER),))


@library.method(_MANAGERS, "createCriteria", "byId", "byMultipleIds", "byNaturalId", "bySimpleNaturalId")
def loader(call: Call) -> Value:
    entities = entities_of(call, call.argument(0))
    for entity in entities:
        load(call, entity, f"`{call.name}` loads it")
    return call.make(QUERY, next(iter(entities), None))


@library.method(_MANAGERS, "find", "get", "load", "getReference", "refresh")
def find(call: Call) -> Value | None:
    entities = entities_of(call, call.argument(0))
    for entity in entities:
        load(call, entity, f"`{call.name}` loads it")
    return join(loaded(call, entity) for entity in entities) if entities else None


@library.method(_MANAGERS, "persist", "merge", "save", "saveOrUpdate", "update", "insert", "remove", "delete")
def save(call: Call) -> Value:
    for entity in entities_of(call, call.argument(0)):
        change(call, entity, "delete" if call.name in ("remove", "delete") else "save", f"`{call.name}` writes it")
    return call.argument(0) if call.name == "merge" else RUNTIME


@library.method(_MANAGERS, "createQuery", "createSelectionQuery", "createMutationQuery")
def create_query(call: Call) -> Value:
    given = call.run.refine(call.argument(0))
    if type(given) is Handle and given.kind.startswith(JPA):  # its `from` has said what it uses
        return call.make(QUERY, given.state)
    first = run_jpql(call, call.run.textual(given))
    return call.make(QUERY, next(iter(classes_of(call, call.argument(1))), first))


@library.method(_MANAGERS, "createNativeQuery", "createSQLQuery", "createNativeMutationQuery")
def create_native_query(call: Call) -> Value:
    run_sql(call, call.argument(0))
    return call.make(QUERY, next(iter(classes_of(call, call.argument(1))), None))


@library.method(_MANAGERS, "createNamedQuery", "getNamedQuery", "getNamedNativeQuery")
@library.method(_MANAGERS, "createNamedSelectionQuery", "createNamedMutationQuery")
def create_named_query(call: Call) -> Value:
    if not run_named(call, literal(call.argument(0)) or ""):
        refuse(call, "a named query that was not found")
    return call.make(QUERY, next(iter(classes_of(call, call.argument(1))), None))


@library.method(_QUERIES, "setParameter", "setMaxResults", "setFirstResult", "setHint", "setLockMode")
@library.method(_QUERIES, "setParameterList", "setCacheable", "using", "page", "range", "withHint", "withLock")
@library.method((_CRITERIA, _CHANGE), "select", "multiselect", "where", "orderBy", "groupBy", "distinct", "set")
def refined(call: Call) -> Value:
    return call.receiver


@library.method(_QUERIES, "getResultList", "getResultStream", "list", "stream", *_GIVE_ONE, *_GIVE_OPTIONAL)
def results(call: Call) -> Value | None:
    own = _own(call)
    if not own:
        return None
    one = loaded(call, own[0])
    return one if call.name in _GIVE_ONE else call.run.seq((), one)


# Criteria


@library.method(_MANAGERS, "getCriteriaBuilder")
def criteria_builder(call: Call) -> Value:
    return call.make(CRITERIA_BUILDER)


@library.method(CRITERIA_BUILDER, "createQuery", "createTupleQuery")
@library.method((_CRITERIA, _CHANGE), "subquery")
def criteria(call: Call) -> Value:
    return call.make(_CRITERIA, next(iter(classes_of(call, call.argument(0))), None))


@library.method((_CRITERIA, f"{JPA}.criteria.Subquery"), "from")
def criteria_from(call: Call) -> Value:
    entities = entities_of(call, call.argument(0))
    for entity in entities:
        load(call, entity, "a criteria query selects from it")
    return call.make(ROOT, next(iter(entities), None))


@library.method(CRITERIA_BUILDER, "createCriteriaUpdate", "createCriteriaDelete")
def criteria_change(call: Call) -> Value:
    entities = entities_of(call, call.argument(0))
    for entity in entities:
        use(call, entity, "write", f"`{call.name}` changes it")
    return call.make(_CHANGE, next(iter(entities), None))


@library.method(_CHANGE, "from")
def changed_root(call: Call) -> Value:
    return call.make(ROOT, call.handle.state)


@library.method(_ROOTS, "join", "fetch", "joinSet", "joinList", "joinCollection")
def joined(call: Call) -> Value | None:
    """By name, or by a constant of the generated metamodel."""
    given, own = call.argument(0), _own(call)
    written = (given.path.rpartition(".")[2] if type(given) is External else literal(given)) or ""
    names = mapping_of(call.run.analysis, own[0]).associations if own else {}
    name = next((one for one in names if one.lower() == written.replace("_", "").lower()), None)
    return call.make(ROOT, join_path(call, own[0], [name], f"a criteria query joins `{name}`")) if name else None
