"""Running SQLAlchemy's statements and queries: the rows that come back, and what their mappings load with them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from seamline.domain.values import RUNTIME, Class, Value, join, literal, present
from seamline.libraries.orms.sqlalchemy_attributes import loaded_with
from seamline.libraries.orms.sqlalchemy_statements import EVERY_RELATIONSHIP, STATEMENT, Statement, statement_of, use
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.queries import Target, records_tables

_PAGE, _ROW = "flask_sqlalchemy.pagination.Pagination", "sqlalchemy.<row>"

library = Library("python")


def load_eagerly(call: Call, classes: Iterable[Value], unloaded: Sequence[Target] = ()) -> None:
    """Record the tables that are read whenever objects of these classes are."""
    pending = [one for one in classes if type(one) is Class] if records_tables(call) else []
    for cls in pending:  # the list may grow
        tables, eager = loaded_with(call.run.project, cls)
        use(call, tables, "read", "its mapping", implicit=True)
        for relationship in eager if EVERY_RELATIONSHIP not in unloaded else ():
            if relationship.target and relationship.target.at not in unloaded:
                use(call, relationship.reads, "read", "an eager relationship", implicit=True)
                pending += [relationship.target] if relationship.target not in pending else []


def run_query(call: Call, state: Statement) -> None:
    if not state.is_executed and not state.writes:
        use(call, (*state.subjects, *state.unrecorded), "read")
        load_eagerly(call, (cls for column in state.columns for cls in column), state.unloaded)


def loaded(call: Call, classes: Iterable[Value]) -> Value:
    """An object that came from the database."""
    return join([call.run.new_instance(one, RUNTIME) for one in classes if type(one) is Class] or [RUNTIME])


@library.method(STATEMENT, "first", "one", "one_or_none", "get", "fetchone", "<each>", "[]")
@library.method(STATEMENT, "get_or_404", "first_or_404", "one_or_404")
def row(call: Call) -> Value:
    state = statement_of(call.receiver)
    run_query(call, state)
    if state.scalar and len(state.columns) == 1:
        return loaded(call, state.columns[0])
    return call.make(_ROW, state.columns) if state.columns else RUNTIME


@library.method(_ROW, "<each>")
def columns(call: Call) -> Value:
    return call.run.seq([loaded(call, classes) for classes in call.handle.state])


@library.method(_ROW, "[]")
@library.attribute(_ROW, "*")
def column(call: Call) -> Value:
    """By position, or by its class's name."""
    name = literal(call.argument(0)) if call.arguments else call.name
    if name in ("t", "_t", "_mapping"):
        return call.receiver
    if name is None:
        return call.run.index(columns(call), call.argument(0))
    return loaded(call, [cls for classes in call.handle.state for cls in classes if cls.at.unit == name])


@library.method(_ROW, "tuple", "_tuple", "_asdict")
def same_row(call: Call) -> Value:
    return call.receiver


@library.method(STATEMENT, "scalar", "scalar_one", "scalar_one_or_none")
def first_column(call: Call) -> Value:
    run_query(call, statement_of(call.receiver))
    return first_object(call, call.receiver)


def first_object(call: Call, statement: Value) -> Value:
    return loaded(
        call, [cls for one in present(statement) for column in statement_of(one).columns[:1] for cls in column]
    )


@library.method(STATEMENT, "all", "fetchall", "fetchmany")
def rows(call: Call) -> Value:
    one = row(call)
    return RUNTIME if one is RUNTIME else call.run.seq((), one)


@library.method(STATEMENT, "partitions")
def partitions(call: Call) -> Value:
    return call.run.seq((), rows(call))


@library.method(STATEMENT, "count")
def count(call: Call) -> Value:
    use(call, statement_of(call.receiver).subjects, "read")
    return RUNTIME


@library.method(STATEMENT, "paginate")
def paginate(call: Call) -> Value:
    return page_of(call, row(call))


def page_of(call: Call, item: Value) -> Value:
    return call.make(_PAGE, items=call.run.seq((), item))


@library.method(_PAGE, "<each>")
def page_items(call: Call) -> Value | None:
    return call.handle.fields.get("items")
