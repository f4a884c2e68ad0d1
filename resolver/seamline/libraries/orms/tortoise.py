"""Tortoise: models, their querysets and rows, relations in both directions, and raw SQL."""

from collections.abc import Iterable, Iterator

from seamline.base.memo import recursive_query
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    Class,
    External,
    Handle,
    Instance,
    Value,
    literal,
    literals,
    present,
)
from seamline.libraries.orms.builders import Builder, model_of, model_tables, nested_values, query_of
from seamline.libraries.orms.row_relations import Relation, change_links, related_rows
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotation, classes_below, fields, real_files
from seamline.rules.library import MEMBER, OPERATOR, Library
from seamline.rules.queries import is_summarised, use
from seamline.syntax import ir

_MODEL, _QUERY, _CONNECTION = "tortoise.Model", "tortoise.queryset.QuerySet", "tortoise.BaseDBAsyncClient"
_LOOKUPS = "tortoise.<lookups>"  # a `Q`, an `F`, a function or a `Prefetch`: its state is the paths that it names
_RELATIONS = tuple(f"tortoise.fields.{name}Field" for name in ("ForeignKey", "OneToOne", "ManyToMany"))
_ONE_ROW = ("get", "get_or_none", "first", "last", "latest", "earliest")
_FILTERS = ("filter", "exclude", "get", "get_or_none", "exists")
_LOADS = ("prefetch_related", "select_related", "fetch_related")
_BY_FIELDS = (*_LOADS, "values", "values_list", "only", "order_by", "group_by")

library = Library("python", databases={_CONNECTION: "a database connection"})
library.alias(_MODEL, "tortoise.models.Model")
library.alias("tortoise.fields", "tortoise.fields.relational")
library.alias("tortoise.connections", "tortoise.connection.connections")
library.alias(_CONNECTION, "tortoise.backends.base.client.BaseDBAsyncClient")
library.declare(*_RELATIONS)


def _option(run: Context, cls: Class, name: str) -> Value:
    """Only a model's own `Meta` counts."""
    meta = run.member(cls, "Meta") if "Meta" in run.info(cls).members else NOTHING
    return run.member(meta, name) if run.has_member(meta, name) else NOTHING


@recursive_query(None)
def _table_of(project: Project, cls: Class) -> str | None:
    run = project.inspector(cls.at)
    if present(written := _option(run, cls, "table")):
        return literal(written)
    return None if real_files(project, "python", "table_name_generator") else run.info(cls).name.lower()


@recursive_query(())
def _classes(project: Project) -> tuple[Class, ...]:
    found = classes_below(project, _MODEL, "tortoise")
    return tuple(cls for cls in found if _option(project.inspector(cls.at), cls, "abstract") != TRUE)


@library.models
def models(project: Project) -> Iterator[Model]:
    for cls in _classes(project):
        run = project.inspector(cls.at)
        evidence = EvidenceClass.DECLARED if present(_option(run, cls, "table")) else EvidenceClass.CONVENTION
        yield Model(cls.at, run.info(cls).name, _table_of(project, cls), run.info(cls).name_at(cls), evidence)


def _declared_relations(project: Project, cls: Class) -> Iterator[Relation]:
    run, table = project.inspector(cls.at), _table_of(project, cls)
    for slot in (slot for holder in run.info(cls).lineage for slot in fields(run, holder)):
        callee = run.evaluate(slot.written.callee, slot.frame) if type(slot.written) is ir.Call else None
        if slot.written is None or type(callee) is not External or callee.path not in _RELATIONS:
            continue
        field = annotation(run, slot.written, slot.frame)
        target, many = field.argument(0, "to", "model_name"), callee.path.endswith("ManyToManyField")
        if name := literal(target):  # `application.Model`
            target = next((one for one in _classes(project) if one.at.unit == name.rpartition(".")[2]), NOTHING)
        if type(target) is not Class:
            continue
        through = (literal(field.argument(1, "through")) or f"{table}_{_table_of(project, target)}") if many else None
        yield Relation(cls, slot.name, target, many, through)
        if (backward := field.argument(4 if many else 1, "related_name")) != FALSE:
            yield Relation(target, literal(backward) or f"{table}s", cls, "OneToOne" not in callee.path, through)


@recursive_query({})
def _relations(project: Project) -> dict[tuple[Class, str], Relation]:
    return {(one.owner, one.name): one for cls in _classes(project) for one in _declared_relations(project, cls)}


_tables = model_tables(_table_of)
queries = Builder(library, _QUERY, _tables)
queries.changes("update", "delete")
library.method(_QUERY, "add", "remove", "clear")(change_links)


def _paths_in(values: Iterable[Value], *, as_text: bool) -> Iterator[str]:
    for one in nested_values(values):
        if type(one) is Handle and one.kind == _LOOKUPS:
            yield from one.state
        elif as_text:
            yield from literals(one)


@library.function("tortoise.expressions.Q", "tortoise.expressions.F", "tortoise.query_utils.Prefetch")
@library.method("tortoise.functions", "*")
@library.method(_LOOKUPS, OPERATOR)
def lookups(call: Call) -> Value:
    return call.make(_LOOKUPS, (*call.keywords, *_paths_in((call.receiver, *call.arguments), as_text=True)))


def _follow_lookups(call: Call, model: Class | None) -> None:
    """Record the relations that a call's arguments name, as `shelf__room__name` does two."""
    paths = [
        *(call.keywords if call.name in _FILTERS else ()),
        *_paths_in(call.arguments, as_text=call.name in _BY_FIELDS),
        *_paths_in(call.keywords.values(), as_text=False),
    ]
    for path in paths if model and is_summarised(call) else ():
        owner, steps = model, path.lstrip("-").split("__")
        for position, step in enumerate(steps):
            relation = owner and _relations(call.run.project).get((owner, step))
            is_own_key = relation and not relation.many and position == len(steps) - 1 and call.name not in _LOADS
            if not relation or is_own_key:
                break
            why, owner = f"`{path}` leads to it", relation.target
            use(call, _tables(call, owner) or (), "read", why, implicit=call.name not in _LOADS)
            use(call, filter(None, [relation.through]), "read", why, implicit=True)


@library.method(_MODEL, "all", "annotate", "select_for_update", "in_bulk", *_FILTERS, *_ONE_ROW)
def select(call: Call) -> Value:
    cls = model_of(call.this)
    found = queries.source(call, cls or RUNTIME, cls)
    _follow_lookups(call, cls)
    return call.run.new_instance(cls, RUNTIME) if cls and call.name in _ONE_ROW else found


@library.method(_QUERY, "annotate", *_FILTERS, *_ONE_ROW, *_BY_FIELDS)
def refine(call: Call) -> Value:
    found = queries.clause(call)
    _follow_lookups(call, query_of(found).model)
    return queries.row(call) if call.name in _ONE_ROW else found


@library.method(_MODEL, *_BY_FIELDS)
def refine_row(call: Call) -> Value:
    """`await` is dropped, so a row also stands for the query that finds it."""
    _follow_lookups(call, model_of(call.this))
    return RUNTIME if call.name.startswith("values") else call.this


@library.method(_MODEL, "save", "delete", "bulk_create", "bulk_update")
def write(call: Call) -> Value:
    queries.target(call, model_of(call.this) or RUNTIME)
    return RUNTIME


@library.method((_MODEL, _QUERY), "create")
@library.method(_MODEL, "get_or_create", "update_or_create")
def create(call: Call) -> Value:
    """It saves a new row, by the project's own `save` if there is one."""
    run, cls = call.run, model_of(call.this)
    if cls is None:
        return write(call)
    row = run.new_instance(cls, RUNTIME)
    if call.name != "create":
        select(call)
    elif type(call.this) is Handle:  # a relation, which only gives the new row its key
        queries.change(call)
    run.call(run.member(row, "save"))
    return row if call.name == "create" else run.seq((row, RUNTIME))


@library.method(_MODEL, "refresh_from_db")
def refresh(call: Call) -> Value:
    return queries.source(call, call.this)


@library.method(_MODEL, "update_from_dict", "clone")
def same_row(call: Call) -> Value:
    return call.this


@library.attribute(_MODEL, MEMBER)
def related(call: Call) -> Value | None:
    if type(call.this) is not Instance or not is_summarised(call) or call.name.startswith("_"):
        return None
    relation = _relations(call.run.project).get((call.this.cls, call.name))
    return related_rows(call, queries, relation) if relation else None


@library.function(
    "tortoise.connections.get", "tortoise.Tortoise.get_connection", "tortoise.transactions.in_transaction"
)
def connection(call: Call) -> Value:
    return call.make(_CONNECTION)


@library.method(_CONNECTION, "execute_query", "execute_query_dict", "execute_insert", "execute_many", "execute_script")
@library.method(_MODEL, "raw")
def raw(call: Call) -> Value:
    run_sql(call, call.argument(0, "query"))
    return RUNTIME
