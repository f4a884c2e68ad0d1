"""QueryDSL over JPA. Its Q-classes are generated at build time, so one is known by its entity's name."""

from __future__ import annotations

from collections.abc import Sequence

from seamline.domain.frames import Mode
from seamline.domain.values import Class, External, Instance, Unknown, Value, present
from seamline.libraries.orms.jpa_entities import entity_named, target_of
from seamline.libraries.orms.jpa_uses import classes_of, compare_path, join_path, load, loaded, use
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables
from seamline.syntax import ir

library = Library("java")

_JPA = "com.querydsl.jpa"
_QUERY = f"{_JPA}.impl.JPAQuery"
_FACTORY = f"{_JPA}.impl.JPAQueryFactory"
_SUPPORT = "org.springframework.data.jpa.repository.support.QuerydslRepositorySupport"
_QUERIES = (_QUERY, f"{_JPA}.JPQLQuery", f"{_JPA}.JPQLSubQuery")
_STARTS = (*_QUERIES, _FACTORY, f"{_JPA}.JPQLQueryFactory", f"{_JPA}.JPAExpressions", _SUPPORT)


def _paths(call: Call, value: Value, members: Sequence[str] = ()) -> list[tuple[Class, list[str]]]:
    """The entity of each Q-class behind a value, and the attributes that were selected from it, then `members`."""
    found = []
    for one in present(value):
        if type(one) is External:
            names = one.path.split(".")
        elif type(one) is Unknown and one.declared:  # `new QBook("alias")`
            names = [ir.dotted(one.declared.node), "alias"]
        else:
            names = [call.run.info(one.cls).name, "alias"] if type(one) is Instance else []
        for position, name in enumerate(names):
            if name.startswith("Q") and (entity := entity_named(call.run.project, name[1:], call.at.file)):
                found.append((entity, [*names, *members][position + 2 :]))
                break
    return found


def _written_paths(call: Call) -> list[tuple[Class, list[str]]]:
    """Those spelled out inside the arguments. An expression such as `book.title.eq(x)` has no value that we know."""
    run, written = call.run, call.run.project.node(call.at)
    nodes = [node for given in (written.args if type(written) is ir.Call else ()) for node in ir.walk(given)]
    methods = {node.callee.n for node in nodes if type(node) is ir.Call}
    found = []
    for node in nodes if run.mode is Mode.SUMMARY else ():
        if run.frame and type(node) is ir.Member and node.n not in methods and (dotted := ir.dotted(node)):
            head, *members = dotted.split(".")
            found += _paths(call, run.evaluate(ir.Name(node.n, head), run.frame), members)
    return found


def _compare(call: Call) -> None:
    for entity, path in _written_paths(call):
        compare_path(call, entity, path, f"a query reads `{'.'.join(path)}`")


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
        lose_tables(call, "a QueryDSL query whose entity is not known")
    return _query(call, sources[0][0] if sources and call.name == "selectFrom" else None)


@library.method(_STARTS, "select", "selectDistinct", "selectOne", "selectZero", "query")
def select(call: Call) -> Value:
    _compare(call)
    chosen = [
        join_path(call, entity, path, f"a query selects `{'.'.join(path)}`")
        for argument in call.arguments
        for entity, path in _paths(call, argument)
        if target_of(call.run.project, entity, path)
    ]
    return call.make(_QUERY, chosen[0] if chosen and len(call.arguments) == 1 else None)


@library.method(_QUERIES, "join", "innerJoin", "leftJoin", "rightJoin")
def joined(call: Call) -> Value:
    targets = [found for argument in call.arguments for found in _paths(call, argument)] + _written_paths(call)
    for entity, path in targets:
        if path:
            join_path(call, entity, path, f"a query joins `{'.'.join(path)}`")
        else:
            use(call, entity, "read", "a query joins it")
    if not targets:
        lose_tables(call, "a QueryDSL join whose entity is not known")
    return _query(call)


@library.method(_QUERIES, "where", "on", "fetchJoin", "fetchAll", "orderBy", "groupBy", "having", "distinct")
@library.method(_QUERIES, "limit", "offset", "setHint", "setLockMode", "clone")
def refined(call: Call) -> Value:
    _compare(call)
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
        lose_tables(call, "a QueryDSL clause whose entity is not known")
