"""Objection: models over Knex's query builder, their relations, and graphs of them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.edges import Access
from seamline.domain.facts import Model
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    Class,
    Function,
    Text,
    Unknown,
    Value,
    items,
    literal,
    present,
)
from seamline.libraries.orms import knex
from seamline.libraries.orms.builders import Builder, Query, in_transaction, model_of, query_of
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import classes_in, real_files, with_subclasses
from seamline.rules.library import Library
from seamline.rules.queries import (
    UNTRACED,
    change_matching_rows,
    entries,
    lose_tables,
    receiver_names,
    records_tables,
    use,
)
from seamline.source.paths import name_of
from seamline.syntax.units import WHOLE_MODULE

_MODEL, _QUERY = "objection.Model", "objection.QueryBuilder"
_TOKEN = re.compile(r"\([^()]*\)|\s+as\s+\w+|([\w$]+|[.\[\],])")
_SIDES = ("inner", "outer", "left", "leftOuter", "right", "rightOuter", "fullOuter")
_GRAPH_WRITERS = tuple(f"{verb}Graph{then}" for verb in ("insert", "upsert") for then in ("", "AndFetch"))
_MAX_DEPTH = 6

library = Library("typescript")


class Relation(Struct, frozen=True):
    """`holder` is the table whose rows change when two rows are related."""

    table: str
    through: str | None
    holder: str


def _static(run: Context, cls: Class, name: str) -> Value:
    """Objection takes a field, a getter or a method."""
    value = run.member(cls, name) if run.has_member(cls, name) else NOTHING
    return run.enter(value, (), {}, None) if type(value) is Function else value


@query
def _table_of(project: Project, cls: Class) -> str | None:
    tables = _tables_in(project, _static(project.inspector(cls.at), cls, "tableName"))
    return tables[-1] if tables else None


def _tables_in(project: Project, name: Value) -> list[str]:
    return [knex.physical_name(project, part) for part in (literal(name) or "").split(".") if part]


@query
def _classes(project: Project) -> tuple[Class, ...]:
    files = real_files(project, "typescript", "tableName") if real_files(project, "typescript", "objection") else ()
    return tuple(with_subclasses(project, (cls for file in files for cls in _models_in(project, file))))


@query
def _models_in(project: Project, file: str) -> tuple[Class, ...]:
    """With the class that `module.exports` may be."""
    run = project.inspector(Anchor(file, "", 0))
    exported = run.module_member(file, "", WHOLE_MODULE)
    classes = (*classes_in(project, file), *(one for one in present(exported) if type(one) is Class))
    return tuple(cls for cls in classes if _MODEL in run.info(cls).externals and run.has_member(cls, "tableName"))


@library.models
def models(project: Project) -> Iterator[Model]:
    for cls in _classes(project):
        info = project.inspector(cls.at).info(cls)
        yield Model(cls.at, info.name, _table_of(project, cls), info.name_at(cls))


@query
def _class_with_table(project: Project, table: str) -> Class | None:
    return next((cls for cls in _classes(project) if _table_of(project, cls) == table), None)


@query
def _relations(project: Project, cls: Class) -> dict[str, Relation]:
    """Read from each `join`, since a `modelClass` is often a path, or a `require` in a circle."""
    own, relations = _table_of(project, cls), {}

    def table(column: Value) -> str:
        return "".join(_tables_in(project, next(iter(items(column)), NOTHING))[-2:-1])

    for name, mapping in entries(_static(project.inspector(cls.at), cls, "relationMappings")):
        options = dict(entries(mapping))
        joined = dict(entries(options.get("join", NOTHING)))
        ends = [table(joined.get(end, NOTHING)) for end in ("from", "to")]
        target = options.get("modelClass")
        other = _table_of(project, target) if type(target) is Class else ends[ends[0] == own]
        through = table(dict(entries(joined.get("through", NOTHING))).get("from", NOTHING)) or None
        belongs = getattr(options.get("relation"), "path", "").endswith(".BelongsToOneRelation")
        if other and own:
            relations[name] = Relation(other, through, through or (own if belongs else other))
    return relations


def _tables(call: Call, value: Value) -> list[str] | None:
    if cls := model_of(value):
        return [table] if (table := _table_of(call.run.project, cls)) else None
    return knex.named_tables(call, value)


queries = Builder(library, _QUERY, _tables)
knex.declare_verbs(library, queries)
queries.changes("patch", "deleteById", "insertAndFetch", "patchAndFetch", "updateAndFetch")
queries.changes("patchAndFetchById", "updateAndFetchById")


@library.function("objection.mixin")
def mixin(call: Call) -> Value:
    return call.argument(0)


@library.method(_MODEL, "bindKnex", "bindTransaction")
def bound(call: Call) -> Value:
    return call.this


@library.method(_MODEL, "fromJson")
def from_json(call: Call) -> Value:
    return call.run.instance_of(call.this)


@library.method(_MODEL, "knex", "$knex", "knexQuery", "transaction", "startTransaction")
@library.function("objection.transaction.start")
def connection(call: Call) -> Value:
    made = call.make(knex.KNEX)
    return call.run.call(made, [_tables_text(call)]) if call.name == "knexQuery" else in_transaction(call, made)


def _tables_text(call: Call) -> Value:
    cls = model_of(call.this)
    return _static(call.run, cls, "tableName") if cls else RUNTIME


@library.function("objection.transaction")
def transaction(call: Call) -> Value:
    """The callback gets the models that were given, if any, and then the transaction."""
    *given, work = call.arguments or [RUNTIME]
    return call.run.call(work, [*(one for one in given if type(one) is Class), call.make(knex.KNEX)])


@library.method((_MODEL, _QUERY), "query", "$query")
def begin(call: Call) -> Value:
    return _begin(call, model_of(call.this))


def _begin(call: Call, cls: Class | None) -> Value:
    return queries.source(Call(call.run, call.path, None, (), {}, call.at), cls or RUNTIME, cls)


@library.method(UNTRACED, "*")
def on_registered_model(call: Call) -> Value | None:
    """Models are often gathered in an object by loading their folder, and then go by their files' names."""
    classes = _classes(call.run.project)
    names = receiver_names(call) if classes else []
    named = [cls for cls in classes if names[1:] and names[-1] in (cls.at.unit, name_of(cls.at.file).partition(".")[0])]
    if len(named) != 1:
        return None
    if call.run.has_member(named[0], call.name):
        return call.run.call(call.run.member(named[0], call.name), call.arguments)
    is_query = call.name == "query" and not any(type(one) is Text for one in call.arguments)
    return _begin(call, named[0]) if is_query else None


def _relation(call: Call, cls: Class | None, name: str) -> Relation | None:
    relation = _relations(call.run.project, cls).get(name) if cls else None
    if relation is None:
        lose_tables(call, f"the relation `{name}` was not found")
    return relation


@library.method((_MODEL, _QUERY), "relatedQuery", "$relatedQuery")
def related_query(call: Call) -> Value:
    relation = _relation(call, model_of(call.this), literal(call.argument(0)) or "…")
    if relation is None:
        return RUNTIME
    state = Query((relation.table,), model=_class_with_table(call.run.project, relation.table), relation=relation)
    begun = queries.step(Call(call.run, call.path, None, (), {}, call.at), state, state.subjects)
    use(call, filter(None, [relation.through]), "read", "the relation's join table", implicit=True, query=begun)
    return begun


@library.method(_QUERY, "relate", "unrelate", "insert", "insertAndFetch")
def relate(call: Call) -> Value:
    state = query_of(call.receiver)
    if not isinstance(state.relation, Relation):
        return queries.change(call)
    tables = (state.relation.holder, *(state.subjects if "insert" in call.name else ()))
    change_matching_rows(call, call.handle, tables, voided=state.subjects)
    return call.receiver


@library.method(_QUERY, "withGraphFetched", "withGraphJoined", "eager", "mergeEager", "joinEager", "naiveEager")
@library.method(_QUERY, "joinRelated", *(f"{side}JoinRelated" for side in _SIDES))
@library.method((_MODEL, _QUERY), "$fetchGraph", "fetchGraph")
def load_graph(call: Call) -> Value:
    if records_tables(call):
        _follow(call, model_of(call.this), call.argument(call.name == "fetchGraph"))
    return queries.clause(call) if call.handle.kind == _QUERY else RUNTIME


def _follow(call: Call, cls: Class | None, expression: Value, depth: int = 0) -> None:
    """A relation expression is text, such as `[author, tags.[owner]]`, or nested objects."""
    for one in items(expression) if depth < _MAX_DEPTH else ():
        if type(one) is Text and one.literal is not None:
            _follow_text(call, cls, one.literal)
        elif type(one) is Text or (type(one) is Unknown and depth == 0):
            lose_tables(call, f"the relations of `{call.name}` could not be evaluated", one)
        for name, inner in entries(one):
            if not name.startswith("$") and inner != FALSE:
                name = literal(dict(entries(inner)).get("$relation")) or name
                _follow(call, _use_relation(call, cls, name, "read"), inner, depth + 1)


def _follow_text(call: Call, cls: Class | None, expression: str) -> None:
    owners, current = [cls], cls
    for token in filter(None, _TOKEN.findall(re.sub(r"\^\d*", "", expression))):
        if token == "[":
            owners.append(current)
        elif token == "]":
            owners = owners[:-1] or owners
        elif token == ",":
            current = owners[-1]
        elif token != ".":
            current = _use_relation(call, current, token, "read")


def _use_relation(call: Call, cls: Class | None, name: str, access: Access) -> Class | None:
    relation = _relation(call, cls, name)
    if relation is None:
        return None
    use(call, [relation.table], access, f"the relation `{name}`", implicit=access == "write")
    use(call, filter(None, [relation.through]), access, f"the relation `{name}`", implicit=True)
    return _class_with_table(call.run.project, relation.table)


@library.method(_QUERY, *_GRAPH_WRITERS)
def write_graph(call: Call) -> Value:
    cls = query_of(call.receiver).model
    if records_tables(call) and cls:
        if any(type(one) is Unknown for one in present(call.argument(0))) and _relations(call.run.project, cls):
            lose_tables(call, f"the relations that `{call.name}` writes could not be evaluated")
        _write_nested(call, cls, call.argument(0), 0)
    return queries.change(call)


def _write_nested(call: Call, cls: Class, graph: Value, depth: int) -> None:
    for name, inner in entries(graph) if depth < _MAX_DEPTH else ():
        if name in _relations(call.run.project, cls) and (other := _use_relation(call, cls, name, "write")):
            _write_nested(call, other, inner, depth + 1)
