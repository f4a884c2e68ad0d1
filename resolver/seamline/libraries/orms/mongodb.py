"""MongoDB's driver for Node: clients, databases and collections."""

from seamline.domain.confidence import EvidenceClass
from seamline.domain.values import RUNTIME, Function, Value
from seamline.libraries.orms.mongo_pipelines import run_stages
from seamline.libraries.orms.named_tables import named_table, operate
from seamline.rules.call import Call
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.rules.queries import UNTRACED

_CLIENT, DATABASE, COLLECTION = "mongodb.MongoClient", "mongodb.Db", "mongodb.Collection"
_READS = ("find", "findOne", "count", "countDocuments", "estimatedDocumentCount", "distinct", "watch", "aggregate")
_MODIFIES = ("findOneAndUpdate", "findOneAndReplace", "findOneAndDelete")
_WRITES = (
    *("insertOne", "insertMany", "updateOne", "updateMany", "replaceOne", "deleteOne", "deleteMany", "drop"),
    *("bulkWrite", "initializeOrderedBulkOp", "initializeUnorderedBulkOp"),
)

library = Library("typescript", database_words=("mongodb",))
library.databases.update({DATABASE: "a MongoDB database", COLLECTION: "a MongoDB collection"})


@library.function(_CLIENT)
@library.method(_CLIENT, "connect")
def client(call: Call) -> Value:
    made = call.make(_CLIENT)
    for callback in (one for one in call.arguments if type(one) is Function):
        call.run.call(callback, [RUNTIME, made])
    return made


@library.method(_CLIENT, "db")
def database(call: Call) -> Value:
    return call.make(DATABASE)


@library.method(DATABASE, "collection", "createCollection")
def named_collection(call: Call) -> Value:
    return named_table(call, COLLECTION, call.argument(0))


@library.method(UNTRACED, "collection")
def on_unknown_database(call: Call) -> Value | None:
    """As in `req.app.locals.db.collection("books")`, in a workspace that has the driver."""
    if len(call.arguments) != 1 or not real_files(call.run.project, "typescript", "mongodb"):
        return None
    return named_table(call, COLLECTION, call.argument(0), EvidenceClass.UNKNOWN_RECEIVER)


@library.method(COLLECTION, *_READS, *_MODIFIES, *_WRITES)
def operation(call: Call) -> Value:
    if call.name == "aggregate":
        run_stages(call, call.argument(0, "pipeline"))
    return operate(call, reads=call.name not in _WRITES, writes=call.name not in _READS)
