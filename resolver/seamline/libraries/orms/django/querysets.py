"""What the methods of Django's querysets and managers read and write; and its raw SQL."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.values import (
    NATIVE,
    NOTHING,
    RUNTIME,
    Class,
    Function,
    Handle,
    Instance,
    Value,
    join,
    literals,
    present,
)
from seamline.libraries.orms.builders import nested_values
from seamline.libraries.orms.django.expressions import gathered
from seamline.libraries.orms.django.models import MODELS
from seamline.libraries.orms.django.relations import Target, joined, joined_for_order, required_relations
from seamline.libraries.orms.django.rows import (
    MANAGER,
    QUERYSET,
    Query,
    cascade,
    key_of,
    models_of,
    query_of,
    queryset,
    row,
    tables_of,
    use,
)
from seamline.libraries.orms.sql import run_fragment, run_sql
from seamline.libraries.servers.django.settings import uses_django
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.library import OPERATOR, Library
from seamline.rules.queries import (
    UNTRACED,
    change_matching_rows,
    lose_tables,
    next_step,
    note_unknown_collaborator,
    receiver_names,
    records_tables,
)
from seamline.semantics.names import lookup

library = Library("python")
_MANAGERS = ("objects", "_default_manager", "_base_manager")
_CURSOR, _PAGINATOR = "django.db.<cursor>", "django.core.paginator.Paginator"
_FILTERS = frozenset({"filter", "exclude", "get", "get_or_create", "update_or_create"})
_LOADERS = frozenset({"select_related", "prefetch_related"})
_NAME_FIELDS = frozenset(
    {"values", "values_list", "order_by", "distinct", "only", "latest", "earliest", "dates", "datetimes"}
)
_SINGLE = frozenset({"get", "first", "last", "latest", "earliest"})
_SCALAR = frozenset({"count", "exists", "aggregate", "in_bulk", "contains", "explain"})
_CREATES = frozenset({"create", "create_user", "create_superuser", "get_or_create", "update_or_create"})
_CHANGES = frozenset({"update", "delete", "bulk_create", "bulk_update", "_raw_delete"})
_LINKS = frozenset({"add", "remove", "set", "clear"})
_LAZY = frozenset({"all", "get_queryset", "using", "db_manager", "none"})
_KNOWN = _SINGLE | _SCALAR | _CREATES | _CHANGES | _LINKS | {"iterator"}


def _joins(call: Call, query: Query, name: str) -> tuple[list[Target], list[Target]]:
    """The tables that a method is told to read, and those that its look-ups join."""
    project, model = call.run.project, query.model
    written = [one for value in call.arguments for one in literals(value)] if name in _LOADERS | _NAME_FIELDS else []
    written += call.keywords if name in _FILTERS else ()
    found = gathered(call.run, [*call.arguments, *call.keywords.values()], written)
    if model is None:
        return list(found.tables), []
    implied = [table for lookup in found.lookups for table in joined(project, model, lookup, loads=name in _LOADERS)]
    if name == "select_related" and not call.arguments:
        return [], list(required_relations(project, model))
    if name == "extra":
        run_fragment(call, join(nested_values([call.keyword("select"), call.keyword("where")])))
        return list(literals(call.keyword("tables"))), []
    if name in _LOADERS:  # the tables between many-to-many models have no class
        return [*found.tables, *(one for one in implied if isinstance(one, Class))], implied
    return list(found.tables), implied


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
        change_matching_rows(call, call.handle, (), voided=[*map(key_of, tables_of(query)[:1])])
    return run.call(own, call.arguments, call.keywords, rest=call.rest)


def _library_method(call: Call, query: Query) -> Value:
    run = call.run
    name = call.name[1:] if call.name[0] == "a" and call.name[1:] in _KNOWN else call.name
    if name == "raw":
        run_sql(call, call.argument(0, "raw_query"))
        return run.seq((), row(run, query.model))
    if query.model is None and query.through is None:
        if name in _FILTERS | _CHANGES | _CREATES:
            lose_tables(call, f"`{call.name}` on a queryset whose model is not known")
        return queryset(query) if name not in _KNOWN else RUNTIME
    if name in _CHANGES | _CREATES | _LINKS or (name == "save" and query.model is None):
        return _write(call, query, name)
    named, implied = _joins(call, query, name)
    if not records_tables(call) or (name in _LAZY and name != "all"):
        return _result(call, replace(query, pending=tuple(dict.fromkeys((*query.pending, *named, *implied)))), name)
    result = _result(call, replace(query, pending=()), name)
    read(call, query, unfinished=result if type(result) is Handle and name not in _KNOWN else None)
    use(call, named, "read")
    use(call, implied, "read", f"`{call.name}` joins it", implicit=True)
    return result


def _result(call: Call, query: Query, name: str) -> Value:
    if name in _SINGLE:
        return row(call.run, query.model)
    if name == "in_bulk":
        return call.run.record({}, row(call.run, query.model))
    return RUNTIME if name in _SCALAR else next_step(call, QUERYSET, query, call.handle)


def read(call: Call, query: Query, why: str = "", *, unfinished: Handle | None = None) -> None:
    """An `unfinished` queryset may yet turn out to change its rows instead."""
    tables = tables_of(query)
    use(call, tables[:1], "read", why, query=unfinished)
    use(call, tables[1:], "read", why, implicit=True)
    if query.model and records_tables(call) and call.name not in _SCALAR:
        use(call, joined_for_order(call.run.project, query.model), "read", "`Meta.ordering` joins it", implicit=True)


def _write(call: Call, query: Query, name: str) -> Value:
    run, tables, made = call.run, tables_of(query), row(call.run, query.model)
    if name in _LINKS:
        use(call, [query.through or tables[0]], "write")
        return NOTHING
    named, implied = _joins(call, query, name) if name == "update" or name in _FILTERS else ((), ())
    use(call, named, "read")
    use(call, implied, "read", f"`{call.name}` joins it", implicit=True)
    if name in _CHANGES:
        change_matching_rows(call, call.handle, [key_of(tables[0])])
        if name == "delete" and query.model:
            cascade(call, query.model)
        return run.seq((), made) if name == "bulk_create" else RUNTIME
    use(call, tables[:1], "write")
    use(call, filter(None, [query.through]), "write", implicit=True)
    if run.has_member(made, "save"):
        run.call(run.member(made, "save"))
    if name not in _FILTERS:
        return made
    use(call, tables[:1], "read")
    return run.seq((made, RUNTIME))


@library.method(QUERYSET, "<each>")
def each(call: Call) -> Value:
    query = query_of(call.run, call.this)
    read(call, query, "iterating over the queryset reads it")
    return row(call.run, query.model)


@library.method(QUERYSET, "[]")
def item(call: Call) -> Value:
    return row(call.run, query_of(call.run, call.this).model)


@library.method(QUERYSET, OPERATOR, "[:]")
def same_rows(call: Call) -> Value:
    return call.receiver


@library.function(f"{MODELS}.prefetch_related_objects", f"{MODELS}.aprefetch_related_objects")
def prefetch_objects(call: Call) -> Value:
    known, more = call.run.elements(call.argument(0))
    lookups = Call(call.run, call.path, None, call.arguments[1:], {}, call.at)
    for model in models_of(call.run, join([*known, more or RUNTIME])):
        named, implied = _joins(lookups, Query(model), "prefetch_related")
        use(call, named, "read")
        use(call, implied, "read", implicit=True)
    return NOTHING


@library.function(_PAGINATOR)
def paginator(call: Call) -> Value:
    """It also stands for its pages."""
    rows = call.argument(0, "object_list")
    read(call, query_of(call.run, rows), "the paginator reads it")
    return call.make(_PAGINATOR, object_list=rows)


@library.method(_PAGINATOR, "page", "get_page")
def page(call: Call) -> Value:
    return call.receiver


@library.method(_PAGINATOR, "<each>", "[]")
def page_item(call: Call) -> Value:
    known, more = call.run.elements(call.handle.fields.get("object_list", RUNTIME))
    return join([*known, more or RUNTIME])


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
    if not models_of(run, source):
        lose_tables(call, f"`{call.name}` of a model that is not known", source)
    return found if "list" in call.name else join([row(run, one) for one in models_of(run, source)] or [RUNTIME])


@library.method(UNTRACED, "*")
def on_unknown_model(call: Call) -> None:
    """The manager of a model that is chosen at run time. A package's model, or a row's write, is a weaker doubt."""
    run = call.run
    if run.dialect.language != "python" or not uses_django(run.project):
        return
    *holders, last = receiver_names(call) or [""]
    is_chosen = not holders or (len(holders) == 1 and lookup(run.project, call.at.file, holders[0]) is None)
    is_deletion = call.name in ("delete", "adelete") and not call.arguments
    if last in _MANAGERS and is_chosen:
        lose_tables(call, "a query of a model that is not known")
    elif last in _MANAGERS or call.name in ("save", "asave") or is_deletion:
        note_unknown_collaborator(call, ".".join(filter(None, (*holders, last, call.name))))


@library.function("django.db.connection.cursor", "django.db.<connection>.cursor")
def cursor(call: Call) -> Value:
    return call.make(_CURSOR)


@library.function("django.db.connections.[]")
def connection(call: Call) -> Value:
    return call.make("django.db.<connection>")


@library.method(_CURSOR, "execute", "executemany")
def execute(call: Call) -> Value:
    run_sql(call, call.argument(0, "sql"))
    return RUNTIME


@library.function("django.db.transaction.on_commit")
def on_commit(call: Call) -> Value:
    return call.run.call(call.argument(0, "func"))
