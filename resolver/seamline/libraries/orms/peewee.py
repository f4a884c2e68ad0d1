"""Peewee: models, their queries and rows, foreign keys in both directions, and raw SQL."""

from __future__ import annotations

import re
from collections.abc import Iterator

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
    present,
)
from seamline.libraries.orms.builders import Builder, Query, embed, fragment, model_of, model_tables, query_of
from seamline.libraries.orms.row_relations import Relation, change_links, related_rows
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import (
    annotation,
    classes_below,
    direct_subclasses,
    fields,
)
from seamline.rules.library import MEMBER, Library
from seamline.rules.queries import is_summarised, use
from seamline.syntax import ir

_MODEL, _QUERY, _DATABASE = "peewee.Model", "peewee.ModelSelect", "peewee.Database"
_ENGINES = ("Sqlite", "Postgresql", "MySQL", "SqliteExt", "SqliteQueue", "PostgresqlExt", "Cockroach", "APSW")
_PLAYHOUSE = (
    "pool",
    "sqlite_ext",
    "sqliteq",
    "postgres_ext",
    "mysql_ext",
    "signals",
    "shortcuts",
    "db_url",
    "flask_utils",
)
_FINDS = ("get", "get_or_none", "get_by_id")
_WRITES = ("insert", "insert_many", "insert_from", "replace", "replace_many", "update", "delete", "truncate_table")

library = Library("python", databases={_DATABASE: "a database"})
library.alias("peewee", *(f"playhouse.{module}" for module in _PLAYHOUSE))
library.alias(_DATABASE, *(f"peewee.{pooled}{engine}Database" for engine in _ENGINES for pooled in ("", "Pooled")))
library.alias(_DATABASE, "peewee.DatabaseProxy", "peewee.Proxy")
library.declare("peewee.ForeignKeyField", "peewee.ManyToManyField", "peewee.DeferredForeignKey")


def _option(run: Context, cls: Class, name: str, *, inherited: bool) -> Value:
    """A `Meta` inherits from those of the bases without saying so."""
    for holder in run.info(cls).lineage if inherited else [cls]:
        meta = run.member(holder, "Meta") if "Meta" in run.info(holder).members else NOTHING
        if run.has_member(meta, name):
            return run.member(meta, name)
    return NOTHING


def _written_table(run: Context, cls: Class) -> Value:
    names = (_option(run, cls, name, inherited=False) for name in ("table_name", "db_table"))
    return next((name for name in names if present(name)), NOTHING)


@recursive_query(None)
def _table_of(project: Project, cls: Class) -> str | None:
    run = project.inspector(cls.at)
    if present(written := _written_table(run, cls)):
        return literal(written)
    if present(function := _option(run, cls, "table_function", inherited=True)):
        return literal(run.call(function, [cls]))
    name = run.info(cls).name
    if _option(run, cls, "legacy_table_names", inherited=True) == FALSE:
        name = re.sub(r"(?<=[a-z0-9])_*(?=[A-Z])|(?<=.)_*(?=[A-Z][a-z])", "_", name)
    return name.lower()


@recursive_query(())
def _classes(project: Project) -> tuple[Class, ...]:
    return tuple(classes_below(project, _MODEL, "peewee", "playhouse"))


@library.models
def models(project: Project) -> Iterator[Model]:
    """Peewee has no abstract models. One that is only subclassed, and names no table, is taken for a base."""
    for cls in _classes(project):
        run = project.inspector(cls.at)
        is_named, info = bool(present(_written_table(run, cls))), run.info(cls)
        if is_named or not direct_subclasses(project, cls):
            evidence = EvidenceClass.DECLARED if is_named else EvidenceClass.CONVENTION
            yield Model(cls.at, info.name, _table_of(project, cls), info.name_at(cls), evidence)


def _declared_relations(project: Project, cls: Class) -> Iterator[Relation]:
    run = project.inspector(cls.at)
    for slot in (slot for holder in run.info(cls).lineage for slot in fields(run, holder)):
        callee = run.evaluate(slot.written.callee, slot.frame) if type(slot.written) is ir.Call else None
        if slot.written is None or type(callee) is not External or callee.path not in library.declared:
            continue
        field = annotation(run, slot.written, slot.frame)
        target, own = field.argument(0, "model", "rel_model"), run.info(cls).name.lower()
        if name := literal(target):
            target = cls if name == "self" else next((one for one in _classes(project) if one.at.unit == name), NOTHING)
        if type(target) is not Class:
            continue
        many = callee.path.endswith("ManyToManyField")
        given = field.argument(None, "through_model")
        through = f"{_table_of(project, cls)}_{_table_of(project, target)}_through" if many else None
        through = _table_of(project, given) if type(given) is Class else None if present(given) else through
        yield Relation(cls, slot.name, target, many, through)
        backref = literal(field.argument(None, "backref", "related_name")) or (f"{own}s" if many else f"{own}_set")
        yield Relation(target, backref, cls, True, through)


@recursive_query({})
def _relations(project: Project) -> dict[tuple[Class, str], Relation]:
    return {(one.owner, one.name): one for cls in _classes(project) for one in _declared_relations(project, cls)}


_tables = model_tables(_table_of)
queries = Builder(library, _QUERY, _tables)
queries.sources("from_")
queries.joins("join", "left_outer_join")
queries.results("get", "get_or_none", "first", "peek", many=False)
library.method(_QUERY, "<operator>")(queries.clause)
library.method(_QUERY, "add", "remove", "clear")(change_links)


@library.method(_QUERY, "join_from")
def join_from(call: Call) -> Value:
    return queries.step(call, query_of(call.receiver), queries.tables_of(call, call.argument(1, "dest")))


@library.method(_QUERY, "count", "exists", "scalar", "dicts", "tuples", "namedtuples")
def plain_result(call: Call) -> Value:
    return queries.step(call, Query(unrecorded=query_of(call.receiver).unrecorded))


@library.method(_MODEL, "select", "filter", *_FINDS, "get_or_create")
def select(call: Call) -> Value:
    cls = model_of(call.this)
    found = queries.source(call, cls or RUNTIME, cls)
    if call.name in ("select", "filter") or cls is None:
        return found
    row = call.run.new_instance(cls, RUNTIME)
    if call.name == "get_or_create":
        queries.target(call, cls)
        return call.run.seq((row, RUNTIME))
    return row


@library.method(_MODEL, *_WRITES, "save", "create", "set_by_id", "delete_by_id", "bulk_create", "bulk_update")
def write(call: Call) -> Value:
    cls = model_of(call.this)
    changed = queries.target(call, cls or RUNTIME, cls)
    return call.run.new_instance(cls, RUNTIME) if cls and call.name == "create" else changed


@library.method(_MODEL, "delete_instance")
def delete_instance(call: Call) -> Value:
    """With `recursive`, the rows that refer to it are deleted, or their keys cleared."""
    project, pending = call.run.project, [*filter(None, [model_of(call.this)])]
    for owner in pending if call.argument(0, "recursive") == TRUE else ():
        referring = (one for one in _relations(project).values() if one.owner == owner and one.many)
        for relation in referring:
            table = relation.through or _table_of(project, relation.target)
            use(call, filter(None, [table]), "write", "the recursive deletion reaches it", implicit=True)
            pending += [relation.target] if not relation.through and relation.target not in pending else []
    return write(call)


@library.method(_MODEL, "alias")
def alias(call: Call) -> Value:
    return call.this


@library.attribute(_MODEL, MEMBER)
def related(call: Call) -> Value | None:
    this = call.this
    if type(this) is not Instance or not is_summarised(call) or call.name.startswith("_"):
        return None
    relation = _relations(call.run.project).get((this.cls, call.name))
    return related_rows(call, queries, relation) if relation else None


@library.function("peewee.prefetch")
@library.method(_QUERY, "prefetch")
def prefetch(call: Call) -> Value:
    use(call, queries.tables_of(call, call.run.seq(call.arguments)), "read")
    return call.receiver if type(call.receiver) is Handle else call.argument(0)


@library.function("peewee.get_object_or_404")
def get_or_404(call: Call) -> Value:
    cls = model_of(call.argument(0))
    queries.source(call, call.argument(0))
    return call.run.new_instance(cls, RUNTIME) if cls else RUNTIME


@library.function(_DATABASE, "peewee.connect")
def database(call: Call) -> Value:
    return call.make(_DATABASE)


@library.function("peewee.FlaskDB")
def flask_extension(call: Call) -> Value:
    return call.run.record({"Model": External(_MODEL), "database": database(call)}, RUNTIME)


@library.method(_DATABASE, "execute_sql")
@library.method(_MODEL, "raw")
def raw(call: Call) -> Value:
    run_sql(call, call.argument(0, "sql"))
    return RUNTIME


@library.function("peewee.SQL")
def raw_fragment(call: Call) -> Value:
    made = fragment(call, call.argument(0, "sql"))
    embed(call, [made])
    return made
