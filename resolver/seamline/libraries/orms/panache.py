"""Quarkus's Panache: active records, repositories, and their shortened queries."""

from __future__ import annotations

import re

from seamline.domain.edges import Access
from seamline.domain.texts import Flat, concat
from seamline.domain.values import RUNTIME, Class, Instance, Text, Value, present, text
from seamline.libraries.orms.jpa import MANAGER, QUERY
from seamline.libraries.orms.jpa_uses import change, classes_of, load, loaded, use
from seamline.libraries.orms.jpql import run_jpql, run_named
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables

library = Library("java")

_PANACHE = "io.quarkus.hibernate.orm.panache"
_REPOSITORIES = (f"{_PANACHE}.PanacheRepository", f"{_PANACHE}.PanacheRepositoryBase")
_BASES = (*_REPOSITORIES, f"{_PANACHE}.PanacheEntity", f"{_PANACHE}.PanacheEntityBase")
_TAKE_QUERY = ("find", "list", "stream", "count", "update", "delete")
_WHOLE = re.compile(r"(select|with|update|delete)\s", re.IGNORECASE)

library.alias(_PANACHE, "io.quarkus.hibernate.reactive.panache")
library.alias(QUERY, f"{_PANACHE}.PanacheQuery")


@library.method(_BASES, "getEntityManager", "getSession")
@library.method(f"{_PANACHE}.Panache", "getEntityManager", "getSession")
def manager(call: Call) -> Value:
    return call.make(MANAGER)


def _entity(call: Call) -> Value | None:
    base, cls = call.path.rpartition(".")[0], call.this.cls if type(call.this) is Instance else call.this
    if type(cls) is not Class:
        return next(iter(classes_of(call, cls)), None)
    return next(iter(call.run.type_arguments(cls, base)), None) if base in _REPOSITORIES else cls


@library.method(_BASES, *_TAKE_QUERY, "findAll", "listAll", "streamAll", "findById", "findByIdOptional")
@library.method(_BASES, "persist", "persistAndFlush", "deleteAll", "deleteById")
def operate(call: Call) -> Value:
    entity, name = _entity(call), call.name
    if type(entity) is not Class:
        lose_tables(call, f"`{name}` of an entity whose class is not known")
        return RUNTIME
    queries = [one for one in present(call.argument(0)) if type(one) is Text and name in _TAKE_QUERY]
    if queries:
        selected = [_run_query(call, entity, name, query) for query in queries]
        entity = selected[0] or entity
    elif name.startswith(("persist", "delete")):
        change(call, entity, "delete" if name.startswith("delete") else "save", f"`{name}` writes it")
    elif name in ("update", "count"):
        access: Access = "write" if name == "update" else "read"
        use(call, entity, access, f"`{name}` {access}s it")
    else:
        load(call, entity, f"`{name}` reads it")
    if name in ("find", "findAll"):
        return call.make(QUERY, entity)
    if name == "findById":
        return loaded(call, entity)
    return call.run.seq((), loaded(call, entity)) if name.startswith(("find", "list", "stream")) else RUNTIME


def _run_query(call: Call, entity: Class, name: str, query: Text) -> Class | None:
    """A query is a name after `#`, whole HQL, or what would follow `where` or `set`."""
    written = Flat(query).string.strip()
    if written.startswith("#"):
        if not run_named(call, written[1:]):
            lose_tables(call, "a named query that was not found")
        return None
    verb = name if name in ("update", "delete") else ""
    if _WHOLE.match(written):
        return run_jpql(call, query)
    head = "" if written.lower().startswith("from ") else f"from {call.run.info(entity).name} where "
    return run_jpql(call, concat((text(f"{verb} {head}"), query)))
