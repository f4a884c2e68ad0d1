"""`Q`, `F`, aggregates and database functions: the look-ups and subqueries that they carry into a queryset."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct

from seamline.domain.facts import Use
from seamline.domain.values import Handle, Value, items, literals
from seamline.libraries.orms.builders import nested_values
from seamline.libraries.orms.django.models import MODELS
from seamline.libraries.orms.django.relations import Target
from seamline.libraries.orms.django.rows import QUERYSET, query_of, tables_of
from seamline.libraries.orms.sql import fragment_uses
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.library import OPERATOR, Library

_EXPRESSION = f"{MODELS}.<expression>"
_CLASSES = """Q F When Case Subquery Exists Prefetch Func ExpressionWrapper FilteredRelation Window OrderBy Aggregate
    Count Sum Avg Min Max StdDev Variance StringAgg AnyValue"""
_PACKAGES = (
    f"{MODELS}.functions",
    f"{MODELS}.lookups",
    *(f"django.contrib.postgres.{one}" for one in ("aggregates", "expressions", "search")),
)
_NAMING_FIELDS = ("then", "default", "expression", "order_by", "ordering", "partition_by", "lookup")

library = Library("python")


class Expression(Struct, frozen=True):
    """The look-ups in a `Q`, an aggregate or the like, and the tables of its subqueries."""

    lookups: tuple[str, ...] = ()
    tables: tuple[Target, ...] = ()


def gathered(run: Context, values: Iterable[Value], lookups: Iterable[str] = ()) -> Expression:
    names, tables = set(lookups), list[Target]()
    for one in nested_values(values):
        if type(one) is Handle and isinstance(one.state, Expression):
            for part in (one.state, gathered(run, one.fields.values())):
                names.update(part.lookups)
                tables += part.tables
        elif type(one) is Handle and one.kind == QUERYSET:
            tables += tables_of(query_of(run, one))
    return Expression(tuple(sorted(names)), tuple(dict.fromkeys(tables)))


@library.function(*(f"{MODELS}.{name}" for name in _CLASSES.split()), *(f"{package}.*" for package in _PACKAGES))
def expression(call: Call) -> Value:
    named = [*call.arguments, *(call.keywords[key] for key in _NAMING_FIELDS if key in call.keywords)]
    if call.name == "Q":  # its positional conditions may be pairs of a look-up and a value
        named = [pair for one in call.arguments for pair in items(one)[:1]]
    lookups = [name for one in named for name in literals(one)]
    lookups += call.keywords if call.name in ("Q", "When") else ()
    return call.make(_EXPRESSION, gathered(call.run, [*call.arguments, *call.keywords.values()], lookups))


@library.function(f"{MODELS}.RawSQL")
def raw_expression(call: Call) -> Value:
    uses = (fact for fact in fragment_uses(call.argument(0, "sql"), call.at) if type(fact) is Use)
    return call.make(_EXPRESSION, Expression((), tuple(one.target for one in uses if isinstance(one.target, str))))


@library.method(_EXPRESSION, OPERATOR, "asc", "desc", "bitand", "bitor")
def combined(call: Call) -> Value:
    return call.make(_EXPRESSION, gathered(call.run, [call.this, *call.arguments]))


@library.method(_EXPRESSION, "add")
def add_condition(call: Call) -> Value:
    """`Q.add` changes the object itself."""
    if call.run.owns(call.handle):
        call.run.store(call.handle, "children", combined(call))
    return call.argument(0)


@library.method("operator", "or_", "and_", "xor", "ior", "iand", "__or__", "__and__")
def as_function(call: Call) -> Value | None:
    """The operators, as `reduce` takes them."""
    is_condition = any(type(one) is Handle and one.kind == _EXPRESSION for one in nested_values(call.arguments))
    return combined(call) if is_condition else None
