"""SQL through JDBC, and through Spring's templates and clients over it."""

from __future__ import annotations

from seamline.domain.values import Function, Text, Value, literal
from seamline.libraries.orms.jpa_uses import use
from seamline.libraries.orms.sql import after_sql, run_sql
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables

library = Library("java", database_words=("jdbc", "ibatis", "PreparedStatement", "prepareStatement"))

_CORE = "org.springframework.jdbc.core"
_TEMPLATE, _NAMED = f"{_CORE}.JdbcTemplate", f"{_CORE}.namedparam.NamedParameterJdbcTemplate"
_TEMPLATES = (_TEMPLATE, _NAMED, f"{_CORE}.JdbcOperations", f"{_CORE}.namedparam.NamedParameterJdbcOperations")
_CLIENT, _INSERT = f"{_CORE}.simple.JdbcClient", f"{_CORE}.simple.SimpleJdbcInsert"
_SUPPORTS = (f"{_CORE}.support.JdbcDaoSupport", f"{_CORE}.namedparam.NamedParameterJdbcDaoSupport")
CONNECTION, _STATEMENT = "java.sql.Connection", "java.sql.Statement"


@library.function(_TEMPLATE, _NAMED, _INSERT)
def constructed(call: Call) -> Value:
    return call.make(call.path)


@library.method(_CLIENT, "create")
def client(call: Call) -> Value:
    return call.make(_CLIENT)


@library.method((_NAMED, *_SUPPORTS), "getJdbcTemplate", "getJdbcOperations", "getNamedParameterJdbcTemplate")
def template(call: Call) -> Value:
    return call.make(_TEMPLATE)


@library.method(("javax.sql.DataSource", "java.sql.DriverManager"), "getConnection")
def connection(call: Call) -> Value:
    return call.make(CONNECTION)


@library.method(CONNECTION, "createStatement")
def statement(call: Call) -> Value:
    return call.make(_STATEMENT)


@library.method(
    _TEMPLATES, "query", "queryForObject", "queryForList", "queryForMap", "queryForRowSet", "queryForStream"
)
@library.method(_TEMPLATES, "update", "batchUpdate", "execute")
@library.method((_CLIENT, "org.springframework.r2dbc.core.DatabaseClient"), "sql")
@library.method(CONNECTION, "prepareStatement")
@library.method(_STATEMENT, "execute", "executeQuery", "executeUpdate", "executeLargeUpdate", "addBatch")
def execute(call: Call) -> Value:
    given = call.argument(0)
    if type(given) is Function:  # it prepares the statement itself
        call.run.call(given, (call.make(CONNECTION),))
        return after_sql(call)
    run_sql(call, call.run.textual(given))
    for further in call.arguments[1:] if call.name == "batchUpdate" else ():
        if type(further) is Text:
            run_sql(call, further)
    return after_sql(call)


@library.method(_INSERT, "withTableName", "setTableName")
def with_table_name(call: Call) -> Value:
    if call.run.owns(call.handle):
        call.handle.state = literal(call.argument(0))
    return call.receiver


@library.method(_INSERT, "withSchemaName", "withCatalogName", "usingColumns", "usingGeneratedKeyColumns")
@library.method(_INSERT, "withoutTableColumnMetaDataAccess", "usingQuotedIdentifiers")
def configured(call: Call) -> Value:
    return call.receiver


@library.method(_INSERT, "execute", "executeAndReturnKey", "executeAndReturnKeyHolder", "executeBatch")
def insert(call: Call) -> None:
    if call.handle.state:
        use(call, call.handle.state, "write", "`SimpleJdbcInsert` writes it")
    else:
        lose_tables(call, "a `SimpleJdbcInsert` whose table is not known")
