"""Libraries that run SQLAlchemy's statements for their user: Advanced Alchemy, FastCRUD and pandas."""

from __future__ import annotations

import re

from seamline.domain.values import RUNTIME, Class, Instance, Value, literal, literals, present
from seamline.libraries.orms.sqlalchemy_results import loaded
from seamline.libraries.orms.sqlalchemy_sessions import SESSION
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables, use

_ALCHEMY, _CRUD = "advanced_alchemy", "fastcrud.FastCRUD"
_REPOSITORY = f"{_ALCHEMY}.repository.SQLAlchemyAsyncRepository"
_SERVICE = f"{_ALCHEMY}.service.SQLAlchemyAsyncRepositoryService"
_READS_ONE = ("get", "get_one", "get_one_or_none", "get_by_slug", "get_joined")
_READS = (
    *("list", "list_and_count", "get_many", "get_many_and_count", "count", "exists"),
    *("get_multi", "get_multi_joined", "get_multi_by_cursor", *_READS_ONE),
)
_WRITES = (
    *("add", "add_many", "create", "create_many", "update", "update_many", "upsert", "upsert_many", "upsert_multi"),
    *("delete", "delete_many", "delete_where", "db_delete", "get_and_update", "get_or_upsert"),
)

library = Library("python")
library.alias(_ALCHEMY, "litestar.plugins.sqlalchemy", "advanced_alchemy.extensions.litestar")
library.alias(_REPOSITORY, *(_REPOSITORY.replace("Async", kind) for kind in ("Sync", "AsyncSlug", "SyncSlug")))
library.alias(_SERVICE, _SERVICE.replace("Async", "Sync"))


@library.function(_CRUD)
def crud(call: Call) -> Value:
    return call.make(_CRUD, model=call.argument(0, "model"))


@library.attribute(_SERVICE, "repository")
def repository(call: Call) -> Value | None:
    kind = call.run.member(call.this, "repository_type")
    return call.run.instance_of(kind) if type(kind) is Class else None


def _model(call: Call) -> Value:
    """A repository's `model_type`, that of a service's repository, or else the first argument of the generic base."""
    run, holder = call.run, call.this
    if type(holder) is not Instance:
        return call.handle.fields.get("model", RUNTIME)
    named = run.member(holder, "repository_type") if run.has_member(holder, "repository_type") else holder
    if run.has_member(named, "model_type"):
        return run.member(named, "model_type")
    return next(iter(run.type_arguments(holder.cls, call.path.rpartition(".")[0])), RUNTIME)


@library.method((_REPOSITORY, _SERVICE, _CRUD), *_READS, *_WRITES)
def operation(call: Call) -> Value:
    model, given = _model(call), call.keywords
    if type(model) is not Class:
        lose_tables(call, f"the model of `{call.name}` could not be evaluated", model)
        return RUNTIME
    use(call, [model.at], "write" if call.name in _WRITES else "read")
    use(call, [one.at for one in present(given.get("join_model")) if type(one) is Class], "read")
    if given.keys() & {"load", "joins_config"}:
        lose_tables(call, f"what `{call.name}` is told to load or join is not read")
    return loaded(call, [model]) if call.name in _READS_ONE and not call.path.startswith(_CRUD) else RUNTIME


@library.method("pandas", "read_sql", "read_sql_query", "read_sql_table")
def read_frame(call: Call) -> Value:
    """`read_sql` takes a statement or a table's name."""
    given = call.argument(0, "table_name" if call.name == "read_sql_table" else "sql")
    if re.fullmatch(r"\w+", literal(given) or ""):
        use(call, literals(given), "read")
    else:
        call.run.call(call.run.member(call.make(SESSION), "execute"), [given], at=call.at)
    return RUNTIME
