"""Beanie: documents and their queries. A collection counts as a table."""

from collections.abc import Iterator

from seamline.base.memo import recursive_query
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.values import FALSE, NOTHING, RUNTIME, TRUE, Class, Value, literal, present, text
from seamline.libraries.orms.builders import Builder, Query, model_of, model_tables
from seamline.libraries.orms.mongo_pipelines import run_stages
from seamline.libraries.orms.named_tables import named_table
from seamline.libraries.orms.pymongo import COLLECTION
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import classes_below, direct_subclasses
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables

_DOCUMENT, _QUERY = "beanie.Document", "beanie.odm.queries.find.FindMany"
_ONE = ("get", "find_one")
_MANY = ("find", "find_many", "find_all", "all", "count", "distinct", "sum", "avg", "min", "max", "aggregate", "sync")
_CHANGES = ("update", "set", "inc", "current_date", "upsert", "delete")

library = Library("python")
library.alias(_DOCUMENT, "beanie.odm.documents.Document", "beanie.DocumentWithSoftDelete")


def _setting(run: Context, cls: Class, name: str) -> Value:
    settings = run.member(cls, "Settings") if run.has_member(cls, "Settings") else NOTHING
    return run.member(settings, name) if run.has_member(settings, name) else NOTHING


def _root(run: Context, cls: Class) -> Class:
    """The document whose collection this one is stored in."""
    return next((one for one in reversed(run.info(cls).lineage) if _setting(run, one, "is_root") == TRUE), cls)


@recursive_query(None)
def _collection_of(project: Project, cls: Class) -> str | None:
    run = project.inspector(cls.at)
    root = _root(run, cls)
    if present(_setting(run, root, "union_doc")):
        return None
    return literal(written) if present(written := _setting(run, root, "name")) else run.info(root).name


@library.models
def models(project: Project) -> Iterator[Model]:
    """One that is only subclassed, and has no collection for its subclasses, is taken for a base."""
    for cls in classes_below(project, _DOCUMENT, "beanie"):
        run = project.inspector(cls.at)
        is_named, info = bool(present(_setting(run, _root(run, cls), "name"))), run.info(cls)
        if is_named or _setting(run, cls, "is_root") == TRUE or not direct_subclasses(project, cls):
            evidence = EvidenceClass.DECLARED if is_named else EvidenceClass.CONVENTION
            yield Model(cls.at, info.name, _collection_of(project, cls), info.name_at(cls), evidence)


_tables = model_tables(_collection_of)
queries = Builder(library, _QUERY, _tables)
queries.changes(*_CHANGES, "update_many", "delete_many")
queries.results("first_or_none", many=False)
queries.results("to_list", many=True)


@library.method(_DOCUMENT, *_ONE, *_MANY)
def find(call: Call) -> Value:
    """`await` is dropped, so a document also stands for the query that finds it."""
    cls = model_of(call.this)
    found = queries.source(call, cls or RUNTIME, cls)
    if call.name == "aggregate":
        return aggregate(call)
    if call.keywords.get("fetch_links", FALSE) != FALSE:
        fetch_links(call)
    return call.run.new_instance(cls, RUNTIME) if cls and call.name in _ONE else found


@library.method(_QUERY, "aggregate")
def aggregate(call: Call) -> Value:
    run_stages(call, call.argument(0, "aggregation_pipeline"))
    return call.make(_QUERY, Query())


@library.method(_DOCUMENT, "fetch_link", "fetch_all_links")
def fetch_links(call: Call) -> Value:
    lose_tables(call, "the collections of linked documents are not followed")
    return RUNTIME


@library.method(_DOCUMENT, *_CHANGES, "insert", "insert_one", "insert_many", "create", "save", "save_changes")
@library.method(_DOCUMENT, "replace", "replace_one", "replace_many", "update_all", "delete_all", "hard_delete")
def write(call: Call) -> Value:
    cls = model_of(call.this)
    queries.target(call, cls or RUNTIME)
    if "link_rule" in call.keywords:
        fetch_links(call)
    return call.run.new_instance(cls, RUNTIME) if cls else RUNTIME


@library.method(_DOCUMENT, "get_collection_name", "get_pymongo_collection", "get_motor_collection")
def collection(call: Call) -> Value:
    name = next(map(text, _tables(call, call.this) or ()), RUNTIME)
    return name if call.name == "get_collection_name" else named_table(call, COLLECTION, name)
