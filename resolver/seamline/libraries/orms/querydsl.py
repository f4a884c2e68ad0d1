"""QueryDSL over JPA. Its Q-classes are generated at build time, so one is known by its entity's name."""

from __future__ import annotations

from seamline.evaluation.library import Call, Library
from seamline.evaluation.values import Class, External, Instance, Unknown, Value, present
from seamline.libraries.orms.jpa_entities import entity_named, mapping_of
from seamline.libraries.orms.jpa_uses import classes_of, compare_path, join_path, load, loaded, refuse, use
from seamline.syntax import ir

library = Library("java")

_JPA = "com.querydsl.jpa"
_QUERY = f"{_JPA}.impl.JPAQuery"
_FACTORY = f"{_JPA}.impl.JPAQueryFactory"
_SUPPORT = "org.springframework.data.jpa.repository.support.QuerydslRepositorySupport"
_QUERIES = (_QUERY, f"{_JPA}.JPQLQuery", f"{_JPA}.JPQLSubQuery")
_STARTS = (*_QUERIES, _FACTORY, f"{_JPA}.JPQLQueryFactory", f"{_JPA}.JPAExpressions", _SUPPORT)


def _paths(call: Call, value: Value) -> list[tuple[Class, list[str]]]:
    """The entity of each Q-class behind a value, and the attributes that were selected from it."""
    found = []
    for one in present(value):
        if type(one) is External:
            names = one.path.split(".")
        elif type(one) is Unknown and one.declared:  # `new QBook("alias")`
            names = [ir.dotted(one.declared.node)]
        else:
            names = [call.run.info(one.cls).name] if type(one) is Instance else []
        for position, name in enumerate(names):
            if name.startswith("Q") and (entity := entity_named(call.run.analysis, name[1:], call.at.file)):
                found.append((entity, names[position + 2 :]))
                break
    return found


def _query(call: Call, selected: Class | None = None) -> Value:
    return call.make(_QUERY, selected or call.handle.state)


@library.function(_FACTORY, _QUERY)
def constructed(call: Call) -> Value:
    return call.make(call.path)


@library.method(_STARTS, "from", "selectFrom")
def select_from(call: Call) -> Value:
    sources = [found for argument in call.arguments for found in _paths(call, argument)]
    for entity, path in sources:
        load(call, entity, "a query selects from it")
        join_path(call, entity, path, f"a query selects from `{'.'.join(path)}`")
    if not sources:
        refuse(call, "a QueryDSL query whose entity is not known")
    return _query(call, sources[0][0] if sources and call.name == "selectFrom" else None)


@library.method(_STARTS, "select", "selectDistinct", "selectOne", "selectZero", "query")
def select(call: Call) -> Value:
    chosen: Class | None = None
    for entity, path in (found for argument in call.arguments for found in _paths(call, argument)):
        compare_path(call, entity, path, f"a query selects `{'.'.join(path)}`")
        chosen = entity
        for name in path:
            association = mapping_of(call.run.analysis, chosen).associations.get(name) if chosen else None
            chosen = association.target if association else None
    return call.make(_QUERY, chosen if len(call.arguments) == 1 else None)


@library.method(_QUERIES, "join", "innerJoin", "leftJoin", "rightJoin")
def joined(call: Call) -> Value:
    for entity, path in (found for argument in call.arguments for found in _paths(call, argument)):
        if path:
            join_path(call, entity, path, f"a query joins `{'.'.join(path)}`")
        else:
            use(call, entity, "read", "a query joins it")
    return _query(call)


@library.method(_QUERIES, "where", "on", "fetchJoin", "fetchAll", "orderBy", "groupBy", "having", "distinct")
@library.method(_QUERIES, "limit", "offset", "setHint", "setLockMode", "clone")
def refined(call: Call) -> Value:
    return call.receiver


@library.method(_QUERIES, "fetch", "stream", "fetchOne", "fetchFirst")
def fetch(call: Call) -> Value | None:
    own = [call.handle.state] if type(call.handle.state) is Class else classes_of(call, call.handle)
    if not own:
        return None
    return call.run.seq((), loaded(call, own[0])) if call.name in ("fetch", "stream") else loaded(call, own[0])


@library.method((_FACTORY, f"{_JPA}.JPQLQueryFactory", _SUPPORT), "update", "delete", "insert")
@library.function(*(f"{_JPA}.impl.JPA{kind}Clause" for kind in ("Update", "Delete", "Insert")))
def changed(call: Call) -> None:
    targets = [found for argument in call.arguments for found in _paths(call, argument)]
    for entity, _ in targets:
        use(call, entity, "write", "a QueryDSL clause changes it")
    if not targets:
        refuse(call, "a QueryDSL clause whose entity is not known")
