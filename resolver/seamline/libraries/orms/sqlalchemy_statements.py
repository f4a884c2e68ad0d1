"""SQLAlchemy's expressions, statements and queries.

A table is used where it, or one of its columns, goes into a statement. Expressions only carry their tables there.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.domain.edges import Access
from seamline.domain.facts import Use
from seamline.domain.values import (
    RUNTIME,
    Choice,
    Class,
    Const,
    Function,
    Handle,
    Record,
    Seq,
    Unknown,
    Value,
    items,
    literal,
    present,
)
from seamline.libraries.orms.builders import table_in
from seamline.libraries.orms.sql import fragment_uses, run_sql
from seamline.libraries.orms.sqlalchemy_models import TABLE, is_declarative
from seamline.rules import queries
from seamline.rules.call import Call
from seamline.rules.library import CALLED, Library
from seamline.rules.queries import Target, change_matching_rows, is_summarised, next_step

EXPRESSION, STATEMENT, TEXT = "sqlalchemy.ColumnElement", "sqlalchemy.Select", "sqlalchemy.TextClause"
_UNLOADED, EVERY_RELATIONSHIP = "sqlalchemy.<unloaded>", "*"
_WRITERS = ("insert", "update", "delete")

library = Library("python")
library.alias(STATEMENT, "flask_sqlalchemy.Query", "flask_sqlalchemy.BaseQuery")
library.alias(STATEMENT, *(f"sqlalchemy.{name}" for name in ("Query", "SelectOfScalar", "Insert", "Update", "Delete")))


class Statement(Struct, frozen=True):
    """Also a query, and a result. `columns` has, for each column of a row, the classes that it may be an object of.

    `subjects` are what it selects from, or with `writes` what it changes. `unrecorded` are the further tables of
    one built where nothing is recorded, such as at a module's top level. `unloaded` are the targets that its options
    keep from being loaded eagerly; a result, which `is_executed`, loads nothing more.
    """

    subjects: tuple[Target, ...] = ()
    columns: tuple[tuple[Class, ...], ...] = ()
    scalar: bool = False
    writes: bool = False
    unrecorded: tuple[Target, ...] = ()
    unloaded: tuple[Target, ...] = ()
    is_executed: bool = False


def use(call: Call, targets: Iterable[Target], access: Access, how: str = "", *, implicit: bool = False) -> None:
    queries.use(call, targets, access, how and f"{how} {access}s it", implicit=implicit)


def targets_in(call: Call, *values: Value) -> tuple[Target, ...]:
    """The tables that classes, table objects and expressions stand for."""
    return tuple(dict.fromkeys(target for value in values for target in _targets(call, value, 0)))


def note_unknown_model(call: Call, entity: Value) -> None:
    if type(call.run.refine(entity)) is Unknown:
        queries.lose_tables(call, f"`{call.name}` of a model that is not known", entity)


def _targets(call: Call, value: Value, depth: int) -> Iterator[Target]:
    if type(value) is Class and (depth == 0 or is_declarative(call.run, value)):
        yield value.at
    elif type(value) is Handle and value.kind == TEXT:
        facts = fragment_uses(value.fields.get("text", RUNTIME), call.at)
        yield from (fact.target for fact in facts if type(fact) is Use and fact.access == "read")
    elif type(value) is Handle and value.state:
        if value.kind == EXPRESSION:
            yield from value.state
        elif value.kind == TABLE:
            yield value.state
        elif isinstance(value.state, Statement):
            yield from value.state.unrecorded
    elif type(value) is Choice:
        for one in value.options:
            yield from _targets(call, one, depth)
    elif isinstance(value, Seq | Record) and depth < 3:
        for one in value.every if isinstance(value, Seq) else value.fields.values():
            yield from _targets(call, one, depth + 1)


def _given(call: Call) -> tuple[Target, ...]:
    return targets_in(call, *call.arguments, *call.keywords.values())


def expression(call: Call, targets: Iterable[Target]) -> Handle:
    return call.make(EXPRESSION, tuple(dict.fromkeys(targets)))


def statement_of(value: Value) -> Statement:
    return value.state if type(value) is Handle and isinstance(value.state, Statement) else Statement()


# Expressions


@library.function("sqlalchemy.*", "sqlalchemy.func.*")
def function_of_columns(call: Call) -> Value | None:
    """`and_`, `func.count`, `joinedload` and all their kin."""
    targets = targets_in(call, call.run.seq([*call.arguments, *call.keywords.values()]))
    return expression(call, targets) if targets or call.path.startswith("sqlalchemy.func.") else None


@library.method(("sqlalchemy", _UNLOADED), "noload", "raiseload", "lazyload")
def unloaded(call: Call) -> Value:
    is_wildcard = literal(call.argument(0)) == EVERY_RELATIONSHIP
    return call.make(_UNLOADED, (EVERY_RELATIONSHIP,) if is_wildcard else _given(call))


def unloaded_by(options: Iterable[Value]) -> tuple[Target, ...]:
    given = (one for option in options for one in items(option) if type(one) is Handle and one.kind == _UNLOADED)
    return tuple(target for one in given for target in one.state or ())


@library.method("sqlalchemy", "inspect", "ForeignKey", "with_loader_criteria")
def loads_nothing(call: Call) -> Value:
    return RUNTIME


@library.method("sqlalchemy", "aliased", "alias", "col")
def alias(call: Call) -> Value:
    return call.argument(0, "element")


@library.function("sqlalchemy.with_polymorphic")
def with_polymorphic(call: Call) -> Value:
    use(call, targets_in(call, call.argument(1, "classes")), "read")
    return call.argument(0, "base")


@library.attribute(EXPRESSION, "*")
def operation(call: Call) -> Value:
    return call.receiver


@library.method(TEXT, "*", "<operator>")
@library.method(EXPRESSION, CALLED, "<operator>", "[]")
def combined(call: Call) -> Value:
    return expression(call, (*targets_in(call, call.receiver), *_given(call)))


@library.method(EXPRESSION, "noload", "raiseload", "lazyload")
def path_ends(call: Call) -> Value:
    return call.receiver


@library.attribute(TABLE, "c", "columns")
def table_columns(call: Call) -> Value:
    return expression(call, targets_in(call, call.receiver))


@library.method(TABLE, "alias", "join", "outerjoin")
def table_expression(call: Call) -> Value:
    return call.receiver if call.name == "alias" else combined(call)


@library.function("sqlalchemy.text", "sqlalchemy.literal_column")
def sql_text(call: Call) -> Value:
    return call.make(TEXT, text=call.argument(0, "text"))


@library.method(TEXT, "bindparams", "columns", "params", "execution_options")
def same_text(call: Call) -> Value:
    return call.receiver


# Statements


def _columns(selected: Iterable[Value]) -> tuple[tuple[Class, ...], ...]:
    columns = tuple(tuple(one for one in present(value) if type(one) is Class) for value in selected)
    return columns if any(columns) else ()


def select_from(call: Call, selected: Iterable[Value], *, scalar: bool) -> Handle:
    selected = list(selected)
    read = targets_in(call, *selected)
    unrecorded = () if is_summarised(call) else read
    state = Statement(targets_in(call, *selected[:1]), _columns(selected), scalar, unrecorded=unrecorded)
    statement = call.make(STATEMENT, state)
    queries.use(call, read, "read", query=statement)
    if selected and not read:
        note_unknown_model(call, selected[0])
    return statement


@library.function(STATEMENT)
def detached_query(call: Call) -> Value:
    return select_from(call, items(call.argument(0, "entities")), scalar=True)


@library.function("sqlalchemy.lambda_stmt")
@library.method(STATEMENT, "add_criteria", "<operator>")
def from_function(call: Call) -> Value:
    given = call.argument(0)
    return call.run.call(given, present(call.receiver)) if type(given) is Function else refined(call)


@library.function("sqlalchemy.select", "sqlalchemy.exists", f"{TABLE}.select")
def select(call: Call) -> Value:
    return select_from(call, [*present(call.receiver), *call.arguments], scalar=False)


@library.method(("sqlalchemy", TABLE), *_WRITERS)
def change(call: Call) -> Value:
    subjects = targets_in(call, table := call.receiver if type(call.receiver) is Handle else call.argument(0, "table"))
    note_unknown_model(call, table)
    use(call, subjects, "write")
    return call.make(STATEMENT, Statement(subjects, writes=True))


@library.method("sqlalchemy", "union", "union_all", "intersect", "except_")
def compound(call: Call) -> Value:
    return call.make(STATEMENT, Statement(unrecorded=_given(call)))


@library.method(STATEMENT, "*")
def refined(call: Call) -> Value:
    """`where`, `join`, `options`, `values` and the like read the tables that they are given."""
    state = statement_of(call.receiver)
    read = tuple(one for one in _given(call) if one not in state.subjects)
    use(call, read, "read")
    if not is_summarised(call):
        state = replace(state, unrecorded=tuple(dict.fromkeys(state.unrecorded + read)))
    if call.name in ("returning", "with_entities", "with_only_columns"):
        state = replace(state, columns=_columns(call.arguments))
    elif call.name in ("add_columns", "add_entity") and state.columns:
        added = _columns(call.arguments) or [()] * len(call.arguments)
        state = replace(state, columns=(*state.columns, *added), scalar=False)
    elif call.name in ("subquery", "cte", "alias", "scalar_subquery", "exists", "label"):
        state = Statement(unrecorded=state.unrecorded)
    elif call.name == "scalars":
        index = call.argument(0, "index")
        position = index.value if type(index) is Const and type(index.value) is int else 0
        state = replace(state, columns=state.columns[position:][:1], scalar=True)
    elif call.name == "options":
        state = replace(state, unloaded=(*state.unloaded, *unloaded_by(call.arguments)))
    elif call.name == "from_statement":
        run_text(call, call.argument(0, "statement"))
    elif call.name in ("select_from", "join", "outerjoin") and type(source := call.argument(0)) is Handle:
        use(call, table_in(literal(source.fields.get("text")) or ""), "read")
    return next_step(call, STATEMENT, state, call.handle)


@library.method(STATEMENT, "update", "delete")
def change_matching(call: Call) -> Value:
    """A query runs the change at once; a write-only collection gives it as a statement."""
    subjects = statement_of(call.receiver).subjects
    change_matching_rows(call, call.handle, subjects)
    use(call, (one for one in _given(call) if one not in subjects), "read")
    return call.make(STATEMENT, Statement(subjects, writes=True))


def run_text(call: Call, statement: Value) -> None:
    for one in present(statement):
        if type(one) is Handle and one.kind == TEXT:
            run_sql(call, one.fields.get("text", RUNTIME))
