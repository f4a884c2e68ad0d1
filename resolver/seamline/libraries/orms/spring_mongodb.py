"""Spring Data MongoDB's documents and its template. Its repositories are among `java_repositories.py`."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import Access
from seamline.domain.facts import Model
from seamline.domain.values import NOTHING, Class, Text, Unknown, Value, literal, literals, present
from seamline.libraries.orms.jpa_uses import classes_of
from seamline.libraries.wiring.java_annotations import annotated_classes, inherited
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables, use
from seamline.syntax import ir

_CORE = "org.springframework.data.mongodb.core"
_DOCUMENT, _TEMPLATE = f"{_CORE}.mapping.Document", f"{_CORE}.MongoTemplate"
_READS = (
    *("find", "findAll", "findOne", "findById", "findDistinct", "exists", "count", "stream", "scroll", "query"),
    *("aggregate", "aggregateStream", "estimatedCount", "exactCount"),
)
_MODIFIES = ("findAndModify", "findAndReplace", "findAndRemove", "findAllAndRemove")
_WRITES = (
    *("save", "insert", "insertAll", "remove", "update", "updateFirst", "updateMulti", "upsert", "replace"),
    *("bulkOps", "dropCollection"),
)

library = Library("java", databases={_TEMPLATE: "a MongoDB template"})
library.alias(_TEMPLATE, *(f"{_CORE}.{kind}MongoOperations" for kind in ("", "Reactive")))
library.alias(_TEMPLATE, f"{_CORE}.ReactiveMongoTemplate")
library.declare(_DOCUMENT)


@library.models
def models(project: Project) -> Iterator[Model]:
    for cls in annotated_classes(project, _DOCUMENT) if project.files.with_word("java", "mongodb") else ():
        run = project.inspector(cls.at)
        evidence = EvidenceClass.DECLARED if present(_written_name(run, cls)) else EvidenceClass.CONVENTION
        yield Model(cls.at, run.info(cls).name, collection_of(run, cls), run.info(cls).name_at(cls), evidence)


def is_document(run: Context, cls: Class) -> bool:
    return inherited(run, run.info(cls).lineage, _DOCUMENT) is not None


def _written_name(run: Context, cls: Class) -> Value:
    mark = inherited(run, run.info(cls).lineage, _DOCUMENT)
    return mark.argument(0, "value", "collection") if mark else NOTHING


def collection_of(run: Context, cls: Class) -> str | None:
    """Any class can be stored, by default under its own name with a small first letter. SpEL is not read."""
    written, name = _written_name(run, cls), run.info(cls).name
    given = literal(written) if present(written) else name[:1].lower() + name[1:]
    return None if given is None or "#{" in given else given


def use_collection(call: Call, cls: Class, access: Access) -> None:
    if collection := collection_of(call.run, cls):
        use(call, [collection], access)
    else:
        lose_tables(call, f"the collection of `{call.run.info(cls).name}` is not known")


@library.method(_TEMPLATE, *_READS, *_MODIFIES, *_WRITES)
def operation(call: Call) -> Value | None:
    """A collection's name overrides the class. Only `aggregate` takes it anywhere but last."""
    names = [one for one in call.arguments[1 if call.name == "aggregate" else -1 :] if _is_text(one)]
    names = names if call.name != "findById" or len(call.arguments) > 2 else []
    literal_classes = [one for one in call.arguments if type(one) is Class]
    classes = literal_classes[:1] or classes_of(call, call.argument(0))
    accesses: dict[Access, bool] = {"read": call.name not in _WRITES, "write": call.name not in _READS}
    for access in filter(accesses.__getitem__, accesses):
        use(call, literals(names[0]) if names else (), access)
        for cls in () if names else classes:
            use_collection(call, cls, access)
    if not (literals(names[0]) if names else classes):
        lose_tables(call, f"the collection of `{call.name}` is not known")
    return call.run.instance_of(classes[0]) if classes and call.name in ("findOne", "findById", "save") else None


def _is_text(value: Value) -> bool:
    is_string = type(value) is Unknown and value.declared is not None and ir.dotted(value.declared.node) == "String"
    return is_string or any(type(one) is Text for one in present(value))


@library.method(f"{_CORE}.aggregation.Aggregation", "lookup", "graphLookup", "out")
def stage(call: Call) -> None:
    use(call, literals(call.argument(0)), "write" if call.name == "out" else "read")
    if not literals(call.argument(0)):
        lose_tables(call, f"the collection of the stage `{call.name}` is not known")
