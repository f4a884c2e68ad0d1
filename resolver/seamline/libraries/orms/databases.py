"""Encode's `databases`, which runs SQL text and SQLAlchemy's statements."""

from __future__ import annotations

from seamline.domain.values import RUNTIME, Value
from seamline.libraries.orms.sqlalchemy_sessions import execute
from seamline.rules.call import Call
from seamline.rules.library import Library

_DATABASE = "databases.Database"

library = Library("python", databases={_DATABASE: "a database"})
library.alias(_DATABASE, "databases.core.Database", "databases.core.Connection")


@library.function(_DATABASE)
@library.method(_DATABASE, "connection")
def connect(call: Call) -> Value:
    return call.make(_DATABASE)


@library.method(_DATABASE, "fetch_all", "fetch_one", "fetch_val", "execute", "execute_many", "iterate")
def run_query(call: Call) -> Value:
    """Its rows are plain records, whatever was selected."""
    execute(Call(call.run, call.path, call.receiver, [call.argument(0, "query")], {}, call.at))
    return RUNTIME
