"""`EntityManager`, Hibernate's `Session`, and the criteria API."""

from __future__ import annotations

from seamline.domain.values import RUNTIME, Class, External, Handle, Value, join, literal
from seamline.libraries.orms.jdbc import CONNECTION
from seamline.libraries.orms.jpa_entities import JPA, entity_named, mapping_of, model_of, target_of
from seamline.libraries.orms.jpa_uses import change, classes_of, compare_path, join_path, load, loaded, use
from seamline.libraries.orms.jpql import run_jpql, run_named
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables

library = Library("java")

MANAGER = f"{JPA}.EntityManager"
QUERY = f"{JPA}.Query"
ROOT = f"{JPA}.criteria.Root"
CRITERIA_BUILDER, _CRITERIA = f"{JPA}.criteria.CriteriaBuilder", f"{JPA}.criteria.CriteriaQuery"
_CHANGE = f"{JPA}.criteria.CriteriaUpdate"
_STATELESS = "org.hibernate.StatelessSession"  # it neither cascades nor notices changes to what it has loaded
_MANAGERS = (MANAGER, "org.hibernate.Session", _STATELESS)
_FACTORY, _CONFIGURATION = f"{JPA}.EntityManagerFactory", "org.hibernate.cfg.Configuration"
_FACTORIES = (_FACTORY, "org.hibernate.SessionFactory")
_PATH = f"{JPA}.criteria.<association>"
_QUERIES = (QUERY, f"{JPA}.TypedQuery", *(f"org.hibernate.query.{kind}Query" for kind in ("", "Selection", "Native")))
library.databases.update(dict.fromkeys(_MANAGERS, "an entity manager"))
library.alias(QUERY, "org.hibernate.Criteria", "org.hibernate.Query")
_GIVE_ONE = ("getSingleResult", "getSingleResultOrNull", "uniqueResult", "firstResult", "singleResult", "load")
_GIVE_OPTIONAL = ("uniqueResultOptional", "firstResultOptional", "singleResultOptional", "loadOptional")
_ROOTS = (ROOT, f"{JPA}.criteria.Join", f"{JPA}.criteria.From")


def entities_of(call: Call, value: Value) -> list[Class]:
    """Hibernate also takes an entity's name."""
    name = literal(value)
    named = entity_named(call.run.project, name.rpartition(".")[2], call.at.file) if name else None
    found = [named] if named else [cls for cls in classes_of(call, value) if model_of(call.run.project, cls)]
    if not found:
        lose_tables(call, f"`{call.name}` of an entity whose class is not known")
    return found


def _own(call: Call) -> list[Class]:
    return [call.handle.state] if type(call.handle.state) is Class else classes_of(call, call.handle)[-1:]


# Getting hold of a manager


@library.function(_CONFIGURATION)
@library.method(_CONFIGURATION, "configure", "addAnnotatedClass", "setProperty", "setProperties")
def configuration(call: Call) -> Value:
    return call.make(_CONFIGURATION)


@library.function(f"{JPA}.Persistence.createEntityManagerFactory", f"{_CONFIGURATION}.buildSessionFactory")
@library.method(_MANAGERS, "getEntityManagerFactory", "getSessionFactory")
@library.method(_FACTORIES, "unwrap", "withOptions")
def factory(call: Call) -> Value:
    return call.make(_FACTORY)


@library.method(_FACTORIES, "getCurrentSession", "openSession", "openStatelessSession", "createEntityManager")
@library.method(_MANAGERS, "unwrap")
def manager(call: Call) -> Value:
    return call.make(_STATELESS if "Stateless" in call.name else MANAGER)


@library.method(_FACTORIES, "inSession", "fromSession", "inTransaction", "fromTransaction")
@library.method(_FACTORIES, "inStatelessSession", "fromStatelessSession", "runInTransaction", "callInTransaction")
@library.method(_FACTORIES, "inStatelessTransaction", "fromStatelessTransaction")
def with_manager(call: Call) -> Value:
    return call.run.call(call.argument(0), (manager(call),))


@library.method(_MANAGERS, "doWork", "doReturningWork")
def with_connection(call: Call) -> Value:
    return call.run.call(call.argument(0), (call.make(CONNECTION),))


# Entities and queries


@library.method(_MANAGERS, "createCriteria", "byId", "byMultipleIds", "byNaturalId", "bySimpleNaturalId")
def loader(call: Call) -> Value:
    entities = entities_of(call, call.argument(0))
    for entity in entities:
        load(call, entity, f"`{call.name}` loads it")
    return call.make(QUERY, next(iter(entities), None))


@library.method(_MANAGERS, "find", "get", "load", "refresh", "findMultiple", "getMultiple")
def find(call: Call) -> Value | None:
    entities = entities_of(call, call.argument(0))
    for entity in entities:
        load(call, entity, f"`{call.name}` loads it")
    if not entities:
        return None
    found = join(call.run.instance_of(one) if call.handle.kind == _STATELESS else loaded(call, one) for one in entities)
    return call.run.seq((), found) if call.name.endswith("Multiple") else found


@library.method(_MANAGERS, "getReference")
def reference(call: Call) -> Value | None:
    entities = entities_of(call, call.argument(0))
    return join(loaded(call, entity, is_proxy=True) for entity in entities) if entities else None


@library.method(_MANAGERS, "persist", "merge", "save", "saveOrUpdate", "update", "replicate", "remove", "delete")
@library.method(
    _STATELESS, *(name + many for name in ("insert", "update", "upsert", "delete") for many in ("", "Multiple"))
)
def save(call: Call) -> Value:
    why = f"`{call.name}` writes it"
    for entity in entities_of(call, call.argument(0)):
        if call.handle.kind == _STATELESS:
            use(call, entity, "write", why)
        else:
            change(call, entity, "delete" if call.name in ("remove", "delete") else "save", why)
    return call.argument(0) if call.name == "merge" else RUNTIME


@library.method(_MANAGERS, "createQuery", "createSelectionQuery", "createMutationQuery")
def create_query(call: Call) -> Value:
    given = call.run.refine(call.argument(0))
    if type(given) is Handle and given.kind.startswith(JPA):  # its `from` has said what it uses
        return call.make(QUERY, given.state)
    selected = run_jpql(call, call.run.textual(given))
    return call.make(QUERY, next(iter(classes_of(call, call.argument(1))), selected))


@library.method(_MANAGERS, "createNativeQuery", "createSQLQuery", "createNativeMutationQuery")
def create_native_query(call: Call) -> Value:
    run_sql(call, call.argument(0))
    return call.make(QUERY, next(iter(classes_of(call, call.argument(1))), None))


@library.method(_MANAGERS, "createNamedQuery", "getNamedQuery", "getNamedNativeQuery")
@library.method(_MANAGERS, "createNamedSelectionQuery", "createNamedMutationQuery")
def create_named_query(call: Call) -> Value:
    if not run_named(call, literal(call.argument(0)) or ""):
        lose_tables(call, "a named query that was not found")
    return call.make(QUERY, next(iter(classes_of(call, call.argument(1))), None))


@library.method(_QUERIES, "setParameter", "setMaxResults", "setFirstResult", "setHint", "setLockMode")
@library.method(_QUERIES, "setParameterList", "setCacheable", "using", "page", "range", "withHint", "withLock")
@library.method(_QUERIES, "setFetchSize", "setFlushMode", "setTimeout", "setCacheRegion", "add", "addOrder")
@library.method((_CRITERIA, _CHANGE), "select", "multiselect", "where", "orderBy", "groupBy", "distinct", "set")
def refined(call: Call) -> Value:
    return call.receiver


@library.method(
    _QUERIES, "getResultList", "getResultStream", "list", "stream", "multiLoad", *_GIVE_ONE, *_GIVE_OPTIONAL
)
def results(call: Call) -> Value | None:
    own = _own(call)
    if not own:
        return None
    one = loaded(call, own[0])
    return one if call.name in _GIVE_ONE else call.run.seq((), one)


# Criteria


@library.method((*_MANAGERS, *_FACTORIES), "getCriteriaBuilder")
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


def _attribute(call: Call, entity: Class) -> str:
    """The one that the argument names: by text, or by a constant of the generated metamodel."""
    given = call.argument(0)
    written = (given.path.rpartition(".")[2] if type(given) is External else literal(given)) or ""
    mapping = mapping_of(call.run.project, entity)
    names = (*mapping.associations, *mapping.unread)
    return next((one for one in names if one.lower() == written.replace("_", "").lower()), written)


@library.method(_ROOTS, "join", "fetch", "joinSet", "joinList", "joinCollection")
@library.method(QUERY, "createAlias")
def joined(call: Call) -> Value | None:
    own = _own(call)
    name = _attribute(call, own[0]) if own else ""
    target = join_path(call, own[0], [name], f"a criteria query joins `{name}`") if name else None
    return call.receiver if call.name == "createAlias" else target and call.make(ROOT, target)


@library.method(_ROOTS, "get")
def association_of_root(call: Call) -> Value | None:
    return next((_association_path(call, entity) for entity in _own(call)), None)


def _association_path(call: Call, entity: Class) -> Value | None:
    name = _attribute(call, entity)
    return call.make(_PATH, (entity, name)) if name in mapping_of(call.run.project, entity).associations else None


@library.method(_PATH, "get")
def beyond_association(call: Call) -> Value | None:
    """`root.get("author").get("name")` joins the author."""
    owner, association = call.handle.state
    target = target_of(call.run.project, owner, [association])
    if target is None or not (name := _attribute(call, target)):
        return None
    compare_path(call, owner, [association, name], f"a criteria query reads `{association}.{name}`")
    return _association_path(call, target)
