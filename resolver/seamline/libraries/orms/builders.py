"""The kit for query builders, whose queries are chains of calls.

A library says which values name tables, and which of its methods choose, join or change them. The kit supplies the
chain: every other method, callbacks, subqueries, common table expressions, raw fragments, and the rows that come back.
Tables are recorded where a query is built, since `await` alone may run it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from seamline.domain.edges import Access
from seamline.domain.facts import Use
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Class,
    Function,
    Handle,
    Instance,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    join,
    present,
    text,
)
from seamline.libraries.orms.sql import run_fragment
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.rules.queries import (
    LocalName,
    change_matching_rows,
    is_summarised,
    local_names,
    lose_tables,
    next_step,
    use,
)
from seamline.syntax import ir

FRAGMENT = "sql.<fragment>"  # raw SQL, in the field `text`
_ALIASED = re.compile(r"\s*(?:[\w$-]+\.)*([\w$-]+)(?:\s+(?:as\s+)?\w+)?\s*", re.IGNORECASE)
# `await` is dropped, so a query also stands for the array of its rows.
_ARRAY_METHODS = ("map", "flatMap", "forEach", "filter", "find", "some", "every", "reduce", "slice", "sort", "at")
_MAX_DEPTH = 3

library = Library("typescript")


class Query(Struct, frozen=True):
    """`subjects` are the tables that it selects from, or with `writes` changes. `model` is the class of its rows.

    `unrecorded` are the uses of one that was built where nothing is recorded, such as at a module's top level.
    `used` are all its uses so far. `relation` is the library's own account of the relation that it follows, if any.
    """

    subjects: tuple[str, ...] = ()
    writes: bool = False
    model: Class | None = None
    relation: Hashable = None
    local_names: tuple[str, ...] = ()
    unrecorded: tuple[tuple[str, Access], ...] = ()
    used: tuple[tuple[str, Access], ...] = ()


def query_of(value: Value) -> Query:
    return value.state if type(value) is Handle and isinstance(value.state, Query) else Query()


def model_of(value: Value) -> Class | None:
    """That of a row, of a model itself, or of a query on one."""
    return value.cls if type(value) is Instance else value if type(value) is Class else query_of(value).model


def model_tables(table_of: Callable[[Project, Class], str | None]) -> Callable[[Call, Value], list[str] | None]:
    """How a `Builder` finds a value's tables, where each model is a class with one table."""

    def tables(call: Call, value: Value) -> list[str] | None:
        cls = model_of(value)
        return [table] if cls and (table := table_of(call.run.project, cls)) else None

    return tables


def table_in(written: str) -> list[str]:
    """`shop.books as b` names `books`."""
    return [match[1]] if (match := _ALIASED.fullmatch(written)) else []


def snake_case(name: str) -> str:
    """As Kysely's and Objection's mappers do it: a run of capitals stays one word."""
    return re.sub(r"(?<=[^A-Z])(?=[A-Z])", "_", name).lower()


def nested_values(values: Iterable[Value], depth: int = 0) -> Iterator[Value]:
    """The values themselves, with lists and objects replaced by what they hold."""
    for one in (one for value in values for one in present(value)):
        if not isinstance(one, Seq | Record):
            yield one
        elif depth < _MAX_DEPTH:
            yield from nested_values(one.every if isinstance(one, Seq) else list(one.fields.values()), depth + 1)


def fragment(call: Call, sql: Value) -> Handle:
    return call.make(FRAGMENT, text=sql)


def fragment_text(value: Value) -> Value:
    return value.fields.get("text", RUNTIME) if type(value) is Handle and value.kind == FRAGMENT else value


@library.method(FRAGMENT, "toString")
def spliced(call: Call) -> Value:
    return fragment_text(call.receiver)


@library.method(FRAGMENT, "as", "mapWith", "if", "wrap", "$castTo", "$notNull", "inlineParams", "transacting")
def same_fragment(call: Call) -> Value:
    return call.receiver


def embed(call: Call, values: Iterable[Value]) -> None:
    """Record the tables of the raw SQL among these, and of queries that were built at a module's top level."""
    for one in nested_values(values):
        if type(one) is Handle and one.kind == FRAGMENT:
            run_fragment(call, fragment_text(one))
        for table, access in query_of(one).unrecorded:
            use(call, [table], access)


class Builder:
    """One library's queries, which are handles of `kind`. Its connections, of the kinds `starters`, begin them.

    `tables` gives the tables that one value names, or None if it cannot tell.
    """

    def __init__(
        self,
        owner: Library,
        kind: str,
        tables: Callable[[Call, Value], Sequence[str] | None],
        starters: Sequence[str] = (),
    ) -> None:
        self._library, self.kind, self._tables, self._kinds = owner, kind, tables, (kind, *starters)
        owner.method(kind, "*")(self._other_method)
        owner.method(kind, "<each>", "[]")(self.row)
        owner.method(kind, "toString")(lambda call: text("(select 1)"))
        if owner.language == "typescript":
            owner.method(kind, *_ARRAY_METHODS)(self._array_method)

    # What a library declares

    def clauses(self, *names: str) -> None:
        """Methods that may begin a query, and name no table."""
        self._library.method(self._kinds, *names)(self.clause)

    def sources(self, *names: str) -> None:
        """Methods whose argument is what the query selects from; or changes, if it is a write that lacks a table."""
        self._library.method(self._kinds, *names)(lambda call: self.source(call, call.argument(0)))

    def targets(self, *names: str) -> None:
        """Methods whose argument is the table to change."""
        self._library.method(self._kinds, *names)(lambda call: self.target(call, call.argument(0)))

    def joins(self, *names: str) -> None:
        """Methods whose argument is a further table to read."""
        self._library.method(self._kinds, *names)(self._join)

    def changes(self, *names: str) -> None:
        """Methods that turn the query into a change of the rows that it has chosen."""
        self._library.method(self._kinds, *names)(self.change)

    def definitions(self, *names: str) -> None:
        """Methods whose first argument names a common table expression."""
        self._library.method(self._kinds, *names)(self._define)

    def continuations(self, *names: str) -> None:
        """Methods that hand the query itself to a function."""
        self._library.method(self.kind, *names)(self._continue)

    def results(self, *names: str, many: bool) -> None:
        """Methods that run the query and end the chain."""

        def result(call: Call) -> Value:
            self.clause(call)
            row = self.row(call)
            return call.run.seq((), row) if many and row is not RUNTIME else row

        self._library.method(self.kind, *names)(result)

    def preparations(self, *names: str) -> None:
        """Methods that keep the query to be run later. Its tables count again wherever that is done."""

        def prepared(call: Call) -> Value:
            state = query_of(call.receiver)
            return call.make(self.kind, replace(state, unrecorded=tuple(dict.fromkeys(state.unrecorded + state.used))))

        self._library.method(self.kind, *names)(prepared)

    # What its own rules build on

    def step(self, call: Call, state: Query, tables: Iterable[str] = (), access: Access = "read") -> Handle:
        """The query after this call, which uses these tables."""
        before = call.receiver if type(call.receiver) is Handle and call.receiver.kind == self.kind else None
        defined = {*state.local_names, *local_names(call)}
        pending = (*state.unrecorded, *((table, access) for table in tables if table not in defined))
        state = replace(state, used=tuple(dict.fromkeys(state.used + pending)))
        if not is_summarised(call):
            inner = (one for value in nested_values(call.arguments) for one in query_of(value).unrecorded)
            return next_step(call, self.kind, replace(state, unrecorded=tuple(dict.fromkeys((*pending, *inner)))))
        query = next_step(call, self.kind, replace(state, unrecorded=()), before)
        for table, how in pending:
            use(call, [table], how, query=query if how == "read" and table in state.subjects else None)
        return query

    def clause(self, call: Call) -> Handle:
        state = query_of(call.receiver)
        self._run_arguments(call, state)
        return self.step(call, state)

    def source(self, call: Call, given: Value, model: Class | None = None) -> Handle:
        state, tables = query_of(call.receiver), self.tables_of(call, given)
        self._run_arguments(call, state)
        if state.writes and state.subjects:
            return self.step(call, state, tables)
        state = replace(state, subjects=tables, model=model or state.model)
        return self.step(call, state, tables, "write" if state.writes else "read")

    def target(self, call: Call, given: Value, model: Class | None = None) -> Handle:
        tables = self.tables_of(call, given)
        self._run_arguments(call, query_of(call.receiver))
        return self.step(
            call, replace(query_of(call.receiver), subjects=tables, writes=True, model=model), tables, "write"
        )

    def change(self, call: Call) -> Handle:
        state = query_of(call.receiver)
        self._run_arguments(call, state)
        if call.handle.kind == self.kind and call.handle.state is None:
            lose_tables(call, f"`{call.name}` on a query whose table is not known")
        change_matching_rows(call, call.handle, state.subjects)
        kept = tuple(one for one in state.unrecorded if one[0] not in state.subjects)
        return self.step(call, replace(state, writes=True, unrecorded=kept), state.subjects, "write")

    def row(self, call: Call) -> Value:
        model = query_of(call.receiver).model
        return call.run.new_instance(model, RUNTIME) if model else RUNTIME

    def tables_of(self, call: Call, given: Value) -> tuple[str, ...]:
        """A subquery has recorded its own. What cannot be evaluated is a loss."""
        tables: list[str] = []
        for one in nested_values([call.run.textual(given) if type(given) is Unknown else given]):
            if type(one) is Function or (type(one) is Handle and one.kind in (self.kind, FRAGMENT)):
                continue
            named = self._tables(call, one)
            if named is None:
                lose_tables(
                    call, f"the table of `{call.name if call.name.isidentifier() else 'query'}` is not known", one
                )
            tables += named or ()
        return tuple(dict.fromkeys(tables))

    # Rules

    def _join(self, call: Call) -> Value:
        state = query_of(call.receiver)
        self._run_arguments(call, state)
        return self.step(call, state, self.tables_of(call, call.argument(0)))

    def _define(self, call: Call) -> Value:
        written = call.argument(0)
        head = text((written.literal or "").partition("(")[0]) if type(written) is Text else NOTHING
        names = tuple(self._tables(call, head) or ())
        state = query_of(call.receiver)
        defined = replace(state, local_names=(*state.local_names, *names))
        # Only a recursive one can refer to itself: in any other, its name is still the table's.
        is_recursive = "Recursive" in call.name or _joins_in_union(call.argument(1), names)
        self._run_arguments(call, defined if is_recursive else state)
        if is_recursive and call.run.is_recording:
            call.run.revise(lambda fact: None if type(fact) is Use and fact.target in names else fact)
        call.run.emit(*map(LocalName, names))
        return self.step(call, defined)

    def _continue(self, call: Call) -> Value:
        query = self.step(call, query_of(call.receiver))
        for position, function in enumerate(call.arguments):
            if type(function) is Function:
                result = call.run.call(_bound_to(function, query), [query, *call.arguments[position + 1 :]])
                return result if type(result) is Handle and result.kind == self.kind else query
        return query

    def _array_method(self, call: Call) -> Value:
        rows = call.run.seq((), self.row(call))
        return call.run.call(call.run.member(rows, call.name), call.arguments)

    def _other_method(self, call: Call) -> Value:
        row = self.row(call)
        if call.run.has_member(row, call.name) and self._library.language == "typescript":
            return call.run.call(call.run.member(row, call.name), call.arguments)
        return self.clause(call)

    def _run_arguments(self, call: Call, state: Query) -> None:
        """A callback builds a subquery, or a group of conditions, on a blank query."""
        given = list(nested_values([*call.arguments, *call.keywords.values()]))
        for function in [one for one in given if type(one) is Function]:
            blank = call.run.new_handle(self.kind, {}, Query(local_names=state.local_names))
            given.append(call.run.call(_bound_to(function, blank), [blank], rest=RUNTIME))
        embed(call, given)


def _joins_in_union(callback: Value, names: Sequence[str]) -> bool:
    """Whether a union's arm joins one of these. SQL Server, Oracle and SQLite need no keyword for such recursion."""

    def calls(node: ir.Node, word: str) -> list[ir.Call]:
        found = (one for one in ir.walk(node) if type(one) is ir.Call)
        return [one for one in found if type(one.callee) is ir.Member and word in one.callee.name.lower()]

    unions = calls(callback.node, "union") if type(callback) is Function and callback.node else []
    joined = (one.args[0] for union in unions for arm in union.args for one in calls(arm, "join") if one.args)
    return any(type(table) is ir.Str and table.value.split(" ")[0] in names for table in joined)


def _bound_to(function: Function, query: Handle) -> Function:
    is_arrow = function.node is not None and "arrow" in function.node.modifiers
    return function if is_arrow or function.this is not None else replace(function, this=query)


def in_transaction(call: Call, connection: Value) -> Value:
    """Calls the function among the arguments with the connection; with none, the connection is the result."""
    work = [one for value in call.arguments for one in present(value) if call.run.is_callable(one)]
    return join([call.run.call(one, [connection]) for one in work]) if work else connection
