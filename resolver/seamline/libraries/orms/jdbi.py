"""Jdbi 3: SQL on a handle, and in the annotations of an interface's methods."""

from __future__ import annotations

from seamline.domain.values import Function, Unknown, Value, present
from seamline.libraries.orms.builders import in_transaction
from seamline.libraries.orms.sql import after_sql, run_sql
from seamline.libraries.wiring.java_annotations import find
from seamline.rules.call import Call
from seamline.rules.library import ABSTRACT, Library
from seamline.rules.queries import records_tables

_JDBI, _HANDLE = "org.jdbi.v3.core.Jdbi", "org.jdbi.v3.core.Handle"
_ANNOTATIONS = tuple(f"org.jdbi.v3.sqlobject.statement.Sql{kind}" for kind in ("Query", "Update", "Batch", "Script"))

library = Library("java", database_words=("jdbi",), databases={_HANDLE: "a Jdbi handle"})
library.declare(*_ANNOTATIONS)


@library.method(_JDBI, "create", "installPlugin", "installPlugins")
def create(call: Call) -> Value:
    return call.make(_JDBI)


@library.method((_JDBI, _HANDLE), "open", "withHandle", "useHandle", "inTransaction", "useTransaction")
def with_handle(call: Call) -> Value:
    return in_transaction(call, call.make(_HANDLE))


@library.method((_JDBI, _HANDLE), "onDemand", "attach", "withExtension", "useExtension")
def with_interface(call: Call) -> Value:
    made = call.run.instance_of(call.argument(0))
    return call.run.call(call.argument(1), [made]) if len(call.arguments) > 1 else made


@library.method(_HANDLE, "createQuery", "createUpdate", "createScript", "execute", "prepareBatch", "select")
def execute(call: Call) -> Value:
    run_sql(call, call.run.textual(call.argument(0)))
    return after_sql(call)


@library.function(ABSTRACT)
def annotated_method(call: Call) -> None:
    """With no SQL in the annotation, a locator finds it in a file."""
    method = call.argument(0)
    if records_tables(call) and type(method) is Function and (mark := find(call.run, method, *_ANNOTATIONS)):
        given = mark.argument(0, "value")
        run_sql(call, given if present(given) else Unknown("SQL in a file of its own"))
