"""What the methods of Django's querysets and managers read and write; and its raw SQL."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import Use
from seamline.domain.frames import Mode
from seamline.domain.values import (
    NATIVE,
    NOTHING,
    RUNTIME,
    Class,
    Function,
    Handle,
    Instance,
    Value,
    items,
    join,
    literal,
    literals,
    present,
)
from seamline.libraries.orms.django.models import MODELS
from seamline.libraries.orms.django.relations import Target, joined, target_of
from seamline.libraries.orms.django.rows import MANAGER, QUERYSET, Query, models_of, query_of, queryset, row, use
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.library import OPERATOR, Library
from seamline.rules.queries import lose_tables
from seamline.syntax import ir

library = Library("python")
_EXPRESSION, _CURSOR = f"{MODELS}.<expression>", "django.db.<cursor>"
_FILTERS = frozenset({"filter", "exclude", "get", "get_or_create", "update_or_create"})
_LOADERS = frozenset({"select_related", "prefetch_related"})
_NAME_FIELDS = frozenset({"values", "values_list", "order_by", "distinct", "only", "latest", "earliest", "dates"})
_SINGLE = frozenset({"get", "first", "last", "latest", "earliest"})
_SCALAR = frozenset({"count", "exists", "aggregate", "in_bulk", "contains", "explain"})
_CREATES = frozenset({"create", "create_user", "create_superuser", "get_or_create", "update_or_create"})
_CHANGES = frozenset({"update", "delete", "bulk_create", "bulk_update", "_raw_delete"})
_LINKS = frozenset({"add", "remove", "set", "clear"})
_LAZY = frozenset({"all", "get_queryset", "using", "db_manager", "none"})
_KNOWN = _SINGLE | _SCALAR | _CREATES | _CHANGES | _LINKS | {"iterator"}
_AGGREGATES = ("Count", "Sum", "Avg", "Min", "Max", "F")
_FUNCTIONS = ("Coalesce", "Concat", "Lower", "Upper", "Cast", "Length", "Greatest", "Least", "TruncDate")


class Expression(Struct, frozen=True):
    """The look-ups in a `Q`, an aggregate or the like, and the tables of its subqueries."""

    lookups: tuple[str, ...] = ()
    tables: tuple[Target, ...] = ()


def _gathered(run: Context, values: Iterable[Value], lookups: Iterable[str] = ()) -> Expression:
    names, tables = set(lookups), list[Target]()
    for one in (one for value in values for item in items(value) for one in present(item)):
        if type(one) is Handle and isinstance(one.state, Expression):
            names.update(one.state.lookups)
            tables += one.state.tables
        elif type(one) is Handle and one.kind == QUERYSET:
            tables += tables_of(query_of(run, one))
    return Expression(tuple(sorted(names)), tuple(dict.fromkeys(tables)))


@library.function(*(f"{MODELS}.{name}" for name in ("Q", "When", "Case", "Subquery", "Exists", "Prefetch", "Func")))
@library.function(*(f"{MODELS}.{name}" for name in (*_AGGREGATES, "ExpressionWrapper", "FilteredRelation")))
@library.function(*(f"{MODELS}.functions.{name}" for name in _FUNCTIONS))
@library.function("django.contrib.postgres.aggregates.*")
def expression(call: Call) -> Value:
    lookups = [name for one in call.arguments for name in literals(one)]
    lookups += call.keywords if call.name in ("Q", "When") else ()
    return Handle(_EXPRESSION, {}, None, None, _gathered(call.run, [*call.arguments, *call.keywords.values()], lookups))


@library.method(_EXPRESSION, OPERATOR, "asc", "desc")
def combined(call: Call) -> Value:
    return Handle(_EXPRESSION, {}, None, None, _gathered(call.run, [call.this, *call.arguments]))


def tables_of(query: Query) -> list[Target]:
    return [one for one in (query.model and target_of(query.model), query.through, *query.pending) if one]


def _joins(call: Call, query: Query, name: str) -> Iterator[Target]:
    written = [one for value in call.arguments for one in literals(value)] if name in _LOADERS | _NAME_FIELDS else []
    written += call.keywords if name in _FILTERS else ()
    found = _gathered(call.run, [*call.arguments, *call.keywords.values()], written)
    yield from found.tables
    for lookup in found.lookups if query.model else ():
        assert query.model
        yield from joined(call.run.project, query.model, lookup, loads=name in _LOADERS)


def _own_method(run: Context, query: Query, cls: Class | None, name: str) -> Function | None:
    if cls is None or not run.has_member(cls, name):
        return None
    this = run.new_instance(cls)
    this.fields[NATIVE] = queryset(query)
    method = run.member(this, name)
    return method if type(method) is Function else None


def _from_manager(run: Context, query: Query) -> Query:
    """What the project's `get_queryset` makes of it. That is no query yet, so only its result counts."""
    method = _own_method(run, query, query.manager, "get_queryset")
    made = query_of(run, run.result_of(run.invocation(method))) if method else query
    pending = tuple(dict.fromkeys(query.pending + made.pending))
    return Query(query.model or made.model, None, made.custom or query.custom, query.through, pending)


@library.method((QUERYSET, MANAGER), "*")
def method(call: Call) -> Value | None:
    run, query = call.run, query_of(call.run, call.this)
    if call.name.startswith("__"):
        return None
    is_own_call = type(call.this) is Instance  # the project's class has been searched already
    own = None if is_own_call else _own_method(run, query, query.manager, call.name)
    if own is None and query.manager:
        is_base_call = is_own_call and call.name == "get_queryset"
        query, is_own_call = (replace(query, manager=None) if is_base_call else _from_manager(run, query)), False
    own = own or (None if is_own_call else _own_method(run, query, query.custom, call.name))
    if own is None:
        return _library_method(call, query)
    if call.name == "delete":
        _unread(call, query)
    return run.call(own, call.arguments, call.keywords, rest=call.rest)


def _library_method(call: Call, query: Query) -> Value:
    run = call.run
    name = call.name[1:] if call.name[0] == "a" and call.name[1:] in _KNOWN else call.name
    if name == "raw":
        run_sql(call, call.argument(0, "raw_query"))
        return run.seq((), row(run, query.model))
    if query.model is None and name in _FILTERS | _CHANGES | _CREATES and run.mode is Mode.SUMMARY:
        lose_tables(call, f"`{call.name}` on a queryset whose model is not known")
    if query.model is None:
        return queryset(query) if name not in _KNOWN else RUNTIME
    if name in _CHANGES | _CREATES | _LINKS:
        return _write(call, query, name)
    query = replace(query, pending=tuple(dict.fromkeys((*query.pending, *_joins(call, query, name)))))
    if name != "none" and (name not in _LAZY or name == "all"):
        use(call, tables_of(query), "read")
        query = replace(query, pending=()) if run.mode is Mode.SUMMARY and run.is_recording else query
    if name in _SINGLE:
        return row(run, query.model)
    return RUNTIME if name in _SCALAR else queryset(query)


def _write(call: Call, query: Query, name: str) -> Value:
    assert query.model
    run, own, made = call.run, target_of(query.model), row(call.run, query.model)
    if name in _LINKS:
        use(call, [query.through or own], "write")
        return NOTHING
    if name in _CHANGES:
        _unread(call, query)
        use(call, [own], "write")
        return run.seq((), made) if name == "bulk_create" else RUNTIME
    use(call, filter(None, (own, query.through)), "write")
    if run.has_member(made, "save"):
        run.call(run.member(made, "save"))
    if name not in _FILTERS:
        return made
    use(call, [own, *_joins(call, query, name)], "read")
    return run.seq((made, RUNTIME))


def _unread(call: Call, query: Query) -> None:
    """In `filter(...).delete()` the filter only chooses the rows to change: it is no read of that table."""
    own = query.model and target_of(query.model)
    node, chain = call.run.project.node(call.at), set[Anchor]()
    while type(node) is ir.Call and type(node.callee) is ir.Member:
        node = node.callee.obj
        chain.add(Anchor(call.at.file, call.at.unit, node.n))
    key = own.at if isinstance(own, Class) else own
    call.run.revise(lambda fact: None if type(fact) is Use and fact.target == key and fact.clue.at in chain else fact)


@library.method(QUERYSET, "<each>")
def each(call: Call) -> Value:
    query = query_of(call.run, call.this)
    use(call, tables_of(query), "read", "iterating over the queryset reads it")
    return row(call.run, query.model)


@library.method(QUERYSET, "[]")
def item(call: Call) -> Value:
    return row(call.run, query_of(call.run, call.this).model)


@library.method(QUERYSET, OPERATOR)
def united(call: Call) -> Value:
    return call.receiver


def default_queryset(run: Context, source: Value) -> Value:
    """A queryset as it is; for a model, that of its default manager."""
    found = [one if query_of(run, one).model else run.member(one, "_default_manager") for one in present(source)]
    return join(found) if found else RUNTIME


@library.function(*(f"django.shortcuts.{a}get_{what}_or_404" for a in ("", "a") for what in ("object", "list")))
@library.function("rest_framework.generics.get_object_or_404")
def get_or_404(call: Call) -> Value:
    run = call.run
    source = default_queryset(run, call.arguments[0] if call.arguments else call.keywords.get("klass", RUNTIME))
    found = run.call(run.member(source, "filter"), call.arguments[1:], call.keywords)
    return found if "list" in call.name else join([row(run, one) for one in models_of(run, source)] or [RUNTIME])


@library.function("django.db.connection.cursor", "django.db.<connection>.cursor")
def cursor(call: Call) -> Value:
    return call.make(_CURSOR)


@library.function("django.db.connections.[]")
def connection(call: Call) -> Value:
    return call.make("django.db.<connection>")


@library.method(_CURSOR, "execute", "executemany")
@library.function(f"{MODELS}.RawSQL")
def execute(call: Call) -> Value:
    statement = call.argument(0, "sql")
    if call.name != "RawSQL" or "select" in (literal(statement) or "").lower():
        run_sql(call, statement)
    return RUNTIME


@library.function("django.db.transaction.on_commit")
def on_commit(call: Call) -> Value:
    return call.run.call(call.argument(0, "func"))
