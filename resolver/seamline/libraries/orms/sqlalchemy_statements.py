"""SQLAlchemy's expressions, statements, queries and results.

A table is used where it, or one of its columns, goes into a statement. Expressions only carry their tables there.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.domain.edges import Access
from seamline.domain.facts import Use
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, Choice, Class, Handle, Record, Seq, Value, join, present
from seamline.libraries.orms.sql import run_sql
from seamline.libraries.orms.sqlalchemy_models import TABLE, is_declarative
from seamline.rules.call import Call
from seamline.rules.library import CALLED, Library

EXPRESSION, STATEMENT, TEXT = "sqlalchemy.ColumnElement", "sqlalchemy.Select", "sqlalchemy.TextClause"
_PAGE = "flask_sqlalchemy.pagination.Pagination"
_WRITERS = ("insert", "update", "delete")

library = Library("python")
library.alias(STATEMENT, "flask_sqlalchemy.Query", "flask_sqlalchemy.BaseQuery")
library.alias(STATEMENT, *(f"sqlalchemy.{name}" for name in ("Query", "SelectOfScalar", "Insert", "Update", "Delete")))

Target = Anchor | str
"""A mapped class, or a table's name."""


class Statement(Struct, frozen=True):
    """Also a query, and a result. `columns` has, for each column of a row, the classes that it may be an object of.

    `subjects` are what it selects from, or with `writes` what it changes. `unrecorded` are the further tables of
    one built where nothing is recorded, such as at a module's top level.
    """

    subjects: tuple[Target, ...] = ()
    columns: tuple[tuple[Class, ...], ...] = ()
    scalar: bool = False
    writes: bool = False
    unrecorded: tuple[Target, ...] = ()


def use(call: Call, targets: Iterable[Target], access: Access, how: str = "") -> None:
    if call.run.mode is Mode.SUMMARY:
        clue = Clue(f"{how or f'`{call.name}`'} {access}s it", call.at)
        for target in targets:
            call.run.emit(Use(target, access, clue))


def targets_in(call: Call, *values: Value) -> tuple[Target, ...]:
    """The tables that classes, table objects and expressions stand for."""
    return tuple(dict.fromkeys(target for value in values for target in _targets(call, value, 0)))


def _targets(call: Call, value: Value, depth: int) -> Iterator[Target]:
    if type(value) is Class and (depth == 0 or is_declarative(call.run, value)):
        yield value.at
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


@library.method("sqlalchemy", "noload", "raiseload", "lazyload", "inspect", "ForeignKey", "with_loader_criteria")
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


@library.function("sqlalchemy.text")
def sql_text(call: Call) -> Value:
    return call.make(TEXT, text=call.argument(0, "text"))


@library.method(TEXT, "bindparams", "columns", "params", "execution_options")
def same_text(call: Call) -> Value:
    return call.receiver


# Statements


def _is_recorded(call: Call) -> bool:
    """What runs for its result has been, or will be, summarised too."""
    return call.run.mode is Mode.RESULT or call.run.is_recording


def _columns(selected: Iterable[Value]) -> tuple[tuple[Class, ...], ...]:
    columns = tuple(tuple(one for one in present(value) if type(one) is Class) for value in selected)
    return columns if any(columns) else ()


def select_from(call: Call, selected: Iterable[Value], *, scalar: bool, how: str = "") -> Handle:
    selected = list(selected)
    subjects = targets_in(call, *selected)
    use(call, subjects, "read", how)
    unrecorded = () if _is_recorded(call) else subjects
    return call.make(
        STATEMENT, Statement(targets_in(call, *selected[:1]), _columns(selected), scalar, unrecorded=unrecorded)
    )


@library.function("sqlalchemy.select", "sqlalchemy.exists", f"{TABLE}.select")
def select(call: Call) -> Value:
    return select_from(call, [*present(call.receiver), *call.arguments], scalar=False)


@library.method(("sqlalchemy", TABLE), *_WRITERS)
def change(call: Call) -> Value:
    subjects = targets_in(call, call.receiver if type(call.receiver) is Handle else call.argument(0, "table"))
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
    if not _is_recorded(call):
        state = replace(state, unrecorded=tuple(dict.fromkeys(state.unrecorded + read)))
    if call.name in ("returning", "with_entities", "with_only_columns"):
        state = replace(state, columns=_columns(call.arguments))
    elif call.name in ("add_columns", "add_entity") and state.columns:
        state = replace(state, columns=(*state.columns, *[()] * len(call.arguments)), scalar=False)
    elif call.name in ("subquery", "cte", "alias", "scalar_subquery", "exists", "label", "mappings"):
        state = Statement(unrecorded=state.unrecorded)
    elif call.name == "scalars":
        state = replace(state, columns=state.columns[:1], scalar=True)
    elif call.name == "from_statement":
        run_text(call, call.argument(0, "statement"))
    return call.make(STATEMENT, state)


@library.method(STATEMENT, "update", "delete")
def change_matching(call: Call) -> Value:
    use(call, statement_of(call.receiver).subjects, "write")
    return RUNTIME


def run_text(call: Call, statement: Value) -> None:
    for one in present(statement):
        if type(one) is Handle and one.kind == TEXT:
            run_sql(call, one.fields.get("text", RUNTIME))


# Results


def loaded(call: Call, classes: Iterable[Value]) -> Value:
    """An object that came from the database."""
    return join([call.run.new_instance(one, RUNTIME) for one in classes if type(one) is Class] or [RUNTIME])


@library.method(STATEMENT, "first", "one", "one_or_none", "get", "fetchone", "<each>", "[]")
@library.method(STATEMENT, "get_or_404", "first_or_404", "one_or_404")
def row(call: Call) -> Value:
    state = statement_of(call.receiver)
    objects = [loaded(call, classes) for classes in state.columns]
    return RUNTIME if not objects else objects[0] if state.scalar and len(objects) == 1 else call.run.seq(objects)


@library.method(STATEMENT, "scalar", "scalar_one", "scalar_one_or_none")
def first_column(call: Call) -> Value:
    return first_object(call, call.receiver)


def first_object(call: Call, statement: Value) -> Value:
    return loaded(
        call, [cls for one in present(statement) for column in statement_of(one).columns[:1] for cls in column]
    )


@library.method(STATEMENT, "all", "fetchall", "fetchmany")
def rows(call: Call) -> Value:
    one = row(call)
    return RUNTIME if one is RUNTIME else call.run.seq((), one)


@library.method(STATEMENT, "count")
def count(call: Call) -> Value:
    return RUNTIME


@library.method(STATEMENT, "paginate")
def paginate(call: Call) -> Value:
    return page_of(call, row(call))


def page_of(call: Call, item: Value) -> Value:
    return call.make(_PAGE, items=call.run.seq((), item))


@library.method(_PAGE, "<each>")
def page_items(call: Call) -> Value | None:
    return call.handle.fields.get("items")
