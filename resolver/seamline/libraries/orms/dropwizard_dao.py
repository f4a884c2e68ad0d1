"""Dropwizard's `AbstractDAO`, whose methods are shorthands for those of Hibernate's session."""

from __future__ import annotations

from seamline.domain.values import RUNTIME, Class, External, Instance, Value
from seamline.libraries.orms.jpa import CRITERIA_BUILDER, MANAGER
from seamline.libraries.orms.jpa_uses import loaded
from seamline.rules.call import Call
from seamline.rules.library import Library

library = Library("java")

_DAO = "io.dropwizard.hibernate.AbstractDAO"
_GIVEN_THE_CLASS = {
    "get": f"{MANAGER}.find",
    "criteria": f"{MANAGER}.createCriteria",
    "criteriaQuery": f"{CRITERIA_BUILDER}.createQuery",
}


@library.method(_DAO, "getEntityClass")
def entity_class(call: Call) -> Value:
    given = call.run.type_arguments(call.this.cls, _DAO) if type(call.this) is Instance else ()
    return given[0] if given and type(given[0]) is Class else RUNTIME


@library.method(_DAO, "currentSession")
def session(call: Call) -> Value:
    return call.make(MANAGER)


@library.method(_DAO, *_GIVEN_THE_CLASS)
def of_own_class(call: Call) -> Value:
    return call.run.call(External(_GIVEN_THE_CLASS[call.name]), (entity_class(call),))


@library.method(_DAO, "query", "namedQuery", "namedTypedQuery")
def query(call: Call) -> Value:
    method = "createQuery" if call.name == "query" else "createNamedQuery"
    return call.run.call(External(f"{MANAGER}.{method}"), (call.argument(0), entity_class(call)))


@library.method(_DAO, "persist")
def persist(call: Call) -> Value:
    call.run.call(External(f"{MANAGER}.persist"), (entity_class(call),))
    return call.argument(0)


@library.method(_DAO, "list", "uniqueResult")
def results(call: Call) -> Value | None:
    """The query has already said what it reads."""
    if type(entity := entity_class(call)) is not Class:
        return None
    return call.run.seq((), loaded(call, entity)) if call.name == "list" else loaded(call, entity)
