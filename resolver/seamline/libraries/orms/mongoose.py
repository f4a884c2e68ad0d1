"""Mongoose: what models, queries and documents read and write, with `populate` and aggregation stages."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    TYPE_ARGUMENTS,
    Class,
    Handle,
    Value,
    items,
    literal,
    text,
)
from seamline.libraries.orms.builders import in_transaction
from seamline.libraries.orms.mongo_pipelines import run_stages
from seamline.libraries.orms.mongodb import DATABASE, named_collection
from seamline.libraries.orms.mongoose_models import CONNECTION, MODEL, Declaration, declaration_named
from seamline.rules.call import Call
from seamline.rules.library import CALLED, INJECTED, Library
from seamline.rules.queries import (
    change_matching_rows,
    entries,
    is_summarised,
    lose_tables,
    next_step,
    records_tables,
    use,
)

# `await` is dropped, so one kind stands for a query, the documents that it finds, and each of them.
_DOCUMENTS, _REGISTRY = "mongoose.Document", "mongoose.<models>"
_READS = ("find", "findOne", "findById", "where", "exists", "distinct", "count", "countDocuments", "watch")
_MODIFIES = tuple(f"find{by}And{verb}" for by in ("One", "ById") for verb in ("Update", "Delete", "Remove", "Replace"))
_WRITES = (
    *("create", "insertOne", "insertMany", "bulkSave", "bulkWrite", "save", "update", "remove", "replaceOne"),
    *("updateOne", "updateMany", "deleteOne", "deleteMany"),
)
_REFINEMENTS = """exec lean select sort limit skip session cursor orFail and or nor equals in nin gt gte lt lte ne regex
    collation hint read clone setOptions set next match group project unwind addFields facet sample allowDiskUse"""
_MAX_DEPTH = 6

library = Library("typescript", query_keys=("populate",), databases={MODEL: "a Mongoose model"})
library.alias(_DOCUMENTS, "mongoose.HydratedDocument")
library.alias(MODEL, "mongoose.PaginateModel")


def _declaration(call: Call, value: Value) -> Declaration | None:
    """A handle's state is its model's name. One known only by type may have the model's class as its argument."""
    name = literal(value) or (value.state if type(value) is Handle else None)
    for argument in items(value.fields.get(TYPE_ARGUMENTS))[:1] if type(value) is Handle else ():
        name = call.run.info(argument).name if type(argument) is Class else name
    return declaration_named(call.run.project, name, call.at.file) if isinstance(name, str) else None


@library.method("mongoose", "createConnection")
@library.method(CONNECTION, "useDb", "asPromise")
@library.attribute("mongoose", "connection")
def connection(call: Call) -> Value:
    return call.make(CONNECTION)


@library.method(("mongoose", CONNECTION), "model")
@library.function(f"@nestjs/mongoose.InjectModel.{INJECTED}")
def model(call: Call) -> Value:
    return call.make(MODEL, literal(call.argument(0)))


@library.attribute(("mongoose", CONNECTION), "models")
def registry(call: Call) -> Value:
    return call.make(_REGISTRY)


@library.attribute(_REGISTRY, "*")
def registered(call: Call) -> Value:
    return call.make(MODEL, call.name)


@library.method(MODEL, "discriminator")
@library.method(_DOCUMENTS, *_REFINEMENTS.split())
def unchanged(call: Call) -> Value:
    return call.receiver


@library.method(CONNECTION, "transaction")
def transaction(call: Call) -> Value:
    return in_transaction(call, RUNTIME)


@library.method(MODEL, CALLED, "hydrate")
def document(call: Call) -> Value:
    declared = _declaration(call, call.receiver)
    return call.make(_DOCUMENTS, declared and declared.model.name)


@library.method((MODEL, _DOCUMENTS), *_READS, *_MODIFIES, *_WRITES, "estimatedDocumentCount", "aggregate", "paginate")
def operation(call: Call) -> Value:
    declared, is_query = _declaration(call, call.receiver), call.handle.kind == _DOCUMENTS
    if declared is None:
        lose_tables(call, f"the model of `{call.name}` is not known")
        return RUNTIME
    name, key = declared.model.name, declared.model.key
    result = next_step(call, _DOCUMENTS, name, call.handle if is_query else None)
    if call.name in _WRITES:
        change_matching_rows(call, result, [key])
        return result
    use(call, [key], "read", query=result if call.name in ("find", "where") else None)
    use(call, [key] if call.name in _MODIFIES else (), "write")
    if call.name == "aggregate":
        run_stages(call, call.argument(0))
    for options in call.arguments[1:]:
        _populate(call, declared, dict(entries(options)).get("populate", NOTHING), 0)
    return result


@library.method(_DOCUMENTS, "<each>", "[]")
def each(call: Call) -> Value:
    """A document is no longer its query: that has been run."""
    return call.run.new_handle(_DOCUMENTS, {}, call.handle.state)


@library.method(_DOCUMENTS, "map", "forEach", "filter", "eachAsync")
def for_each(call: Call) -> Value:
    documents = call.run.seq((), each(call))
    return call.run.call(
        call.run.member(documents, "forEach" if call.name == "eachAsync" else call.name), call.arguments
    )


@library.attribute((MODEL, _DOCUMENTS), "*")
def own_function(call: Call) -> Value | None:
    """A schema's statics and methods."""
    declared = _declaration(call, call.receiver) if is_summarised(call) else None
    group = "statics" if call.handle.kind == MODEL else "methods"
    function = declared.functions.get(f"{group}.{call.name}") if declared else None
    return function and replace(function, this=call.receiver)


@library.method((MODEL, _DOCUMENTS), "populate")
def populate(call: Call) -> Value:
    if records_tables(call) and (declared := _declaration(call, call.receiver)):
        _populate(call, declared, call.argument(call.handle.kind == MODEL), 0)
    return call.receiver


def _populate(call: Call, owner: Declaration, wanted: Value, depth: int) -> None:
    for one in items(wanted) if depth < _MAX_DEPTH else ():
        options = dict(entries(one))
        paths = literal(options.get("path", one))
        if paths is None:
            lose_tables(call, "what `populate` loads could not be evaluated", one)
        for path in (paths or "").split():
            name = owner.references.get(path, "")
            target = _declaration(call, options.get("model") or text(name))
            if target is None:
                lose_tables(call, f"the model that `{path}` refers to was not found")
                continue
            use(call, [target.model.key], "read", f"`populate` loads `{path}`")
            _populate(call, target, options.get("populate", NOTHING), depth + 1)


@library.method(_DOCUMENTS, "lookup", "graphLookup", "unionWith")
def stage(call: Call) -> Value:
    run_stages(call, call.run.record({f"${call.name}": call.argument(0)}))
    return call.receiver


@library.attribute(MODEL, "collection")
def collection(call: Call) -> Value:
    """The driver's collection has the same methods."""
    declared = _declaration(call, call.receiver) if is_summarised(call) else None
    if declared is None or declared.model.table is None:
        return call.receiver
    name = text(declared.model.table)
    return call.make(MODEL, declared.model.name, name=name, collectionName=name)


@library.attribute(CONNECTION, "db")
def native_database(call: Call) -> Value:
    return call.make(DATABASE)


@library.method(CONNECTION, "collection")
def native_collection(call: Call) -> Value:
    return named_collection(call)
