"""MongoEngine: documents, their querysets and their references. A collection counts as a table."""

import re
from collections.abc import Iterator

from seamline.base.memo import recursive_query
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.values import NOTHING, RUNTIME, TRUE, Class, External, Instance, Value, literal, present
from seamline.libraries.orms.builders import Builder, model_of, model_tables
from seamline.libraries.orms.mongo_pipelines import run_stages
from seamline.libraries.orms.row_relations import Relation, related_rows
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotation, classes_below, fields, real_files
from seamline.rules.library import CALLED, MEMBER, Library
from seamline.rules.queries import entries, is_summarised
from seamline.syntax import ir

_DOCUMENT, _QUERY = "mongoengine.Document", "mongoengine.QuerySet"
_REFERENCE = "mongoengine.ReferenceField"

library = Library("python")
library.alias("mongoengine", "mongoengine.document", "mongoengine.fields", "mongoengine.queryset")
library.alias(_DOCUMENT, "mongoengine.DynamicDocument", "flask_mongoengine.Document")
library.declare(_REFERENCE)


@library.function("flask_mongoengine.MongoEngine")
def flask_extension(call: Call) -> Value:
    """It has all of MongoEngine's names as its members."""
    return External("mongoengine")


def _option(run: Context, cls: Class, name: str) -> Value:
    """From this very class's `meta`."""
    meta = run.class_field(cls, "meta") if "meta" in run.info(cls).members else NOTHING
    return dict(entries(meta)).get(name, NOTHING)


def _concrete(run: Context, cls: Class) -> list[Class]:
    """The documents in its lineage that have a collection. All are stored in that of the last."""
    documents = (one for one in run.info(cls).lineage if _DOCUMENT in run.info(one).externals)
    return [one for one in documents if _option(run, one, "abstract") != TRUE]


def _written_name(run: Context, cls: Class) -> Value:
    names = (_option(run, one, "collection") for root in _concrete(run, cls)[-1:] for one in run.info(root).lineage)
    return next(filter(present, names), NOTHING)


@recursive_query(None)
def _collection_of(project: Project, cls: Class) -> str | None:
    run = project.inspector(cls.at)
    if present(written := _written_name(run, cls)):
        return literal(written)
    roots = _concrete(run, cls)
    return re.sub("(?=[A-Z])", "_", run.info(roots[-1]).name).strip("_").lower() if roots else None


@recursive_query(())
def _classes(project: Project) -> tuple[Class, ...]:
    """With Flask's extension, a file of documents may name nothing of the library but its base class."""
    if not real_files(project, "python", "mongoengine", "flask_mongoengine"):
        return ()
    found = classes_below(project, _DOCUMENT, "Document", "DynamicDocument")
    return tuple(cls for cls in found if cls in _concrete(project.inspector(cls.at), cls))


@library.models
def models(project: Project) -> Iterator[Model]:
    for cls in _classes(project):
        run = project.inspector(cls.at)
        evidence = EvidenceClass.DECLARED if present(_written_name(run, cls)) else EvidenceClass.CONVENTION
        yield Model(cls.at, run.info(cls).name, _collection_of(project, cls), run.info(cls).name_at(cls), evidence)


@recursive_query({})
def _references(project: Project, cls: Class) -> dict[str, Relation]:
    run, found = project.inspector(cls.at), {}
    for slot in (slot for holder in reversed(run.info(cls).lineage) for slot in fields(run, holder)):
        calls = [node for node in ir.walk(slot.written) if type(node) is ir.Call] if slot.written else []
        for node in (one for one in calls if run.evaluate(one.callee, slot.frame) == External(_REFERENCE)):
            target = annotation(run, node, slot.frame).argument(0, "document_type")
            if name := literal(target):
                named = (one for one in _classes(project) if one.at.unit == name)
                target = cls if name == "self" else next(named, NOTHING)
            if type(target) is Class:
                found[slot.name] = Relation(cls, slot.name, target, many=node is not slot.written)
    return found


_tables = model_tables(_collection_of)
queries = Builder(library, _QUERY, _tables)
queries.changes("create", "insert", "update", "update_one", "upsert_one", "delete")
queries.results("get", "first", "with_id", "get_or_404", "first_or_404", many=False)
library.method(_QUERY, CALLED, "[:]")(queries.clause)


@library.attribute(_DOCUMENT, "objects")
@library.method(_DOCUMENT, "reload")
def objects(call: Call) -> Value:
    cls = model_of(call.this)
    return queries.source(call, cls or RUNTIME, cls)


@library.method(_QUERY, "aggregate")
def aggregate(call: Call) -> Value:
    run_stages(call, call.argument(0, "pipeline"))
    return RUNTIME


@library.method((_DOCUMENT, _QUERY), "modify")
@library.method(_DOCUMENT, "save", "update", "delete", "drop_collection")
def write(call: Call) -> Value:
    cls = model_of(call.this)
    queries.target(call, cls or RUNTIME)
    return call.run.new_instance(cls, RUNTIME) if cls else RUNTIME


@library.attribute(_DOCUMENT, MEMBER)
def referenced(call: Call) -> Value | None:
    """A reference is loaded when it is first read."""
    if type(call.this) is not Instance or not is_summarised(call) or call.name in call.this.fields:
        return None
    relation = _references(call.run.project, call.this.cls).get(call.name)
    return related_rows(call, queries, relation) if relation else None
