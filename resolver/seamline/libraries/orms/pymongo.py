"""MongoDB's drivers for Python: PyMongo, Motor and Flask-PyMongo."""

from seamline.domain.values import Value, text
from seamline.libraries.orms.mongo_pipelines import run_stages
from seamline.libraries.orms.named_tables import named_table, operate
from seamline.rules.call import Call
from seamline.rules.library import Library

_CLIENT, _DATABASE, COLLECTION = "pymongo.MongoClient", "pymongo.database.Database", "pymongo.collection.Collection"
_MOTOR, _FLASK = "motor.motor_asyncio.AsyncIOMotor", "flask_pymongo.PyMongo"
_READS = (
    *("find", "find_one", "find_one_or_404", "count_documents", "estimated_document_count"),
    *("distinct", "watch", "aggregate"),
)
_MODIFIES = ("find_one_and_update", "find_one_and_replace", "find_one_and_delete")
_WRITES = (
    *("insert_one", "insert_many", "update_one", "update_many", "replace_one", "delete_one", "delete_many"),
    *("bulk_write", "drop"),
)
# Any other member of a client is a database, and of a database a collection.
_OF_CLIENT = (
    "address append_metadata arbiters bulk_write close drop_database is_mongos is_primary list_database_names "
    "list_databases nodes options primary secondaries server_info start_session topology_description watch"
)
_OF_DATABASE = (
    "aggregate client command cursor_command dereference drop_collection list_collection_names list_collections name "
    "validate_collection watch"
)

library = Library("python", database_words=("pymongo", "motor_asyncio", "flask_pymongo"))
library.databases.update({_DATABASE: "a MongoDB database", COLLECTION: "a MongoDB collection"})
library.alias(_CLIENT, "pymongo.mongo_client.MongoClient", "pymongo.AsyncMongoClient", f"{_MOTOR}Client")
library.alias(_DATABASE, "pymongo.asynchronous.database.AsyncDatabase", f"{_MOTOR}Database")
library.alias(COLLECTION, "pymongo.asynchronous.collection.AsyncCollection", f"{_MOTOR}Collection")
library.alias("pymongo.database", "pymongo.synchronous.database")
library.alias("pymongo.collection", "pymongo.synchronous.collection")


@library.function(_CLIENT)
@library.attribute(_FLASK, "cx")
def client(call: Call) -> Value:
    return call.make(_CLIENT)


@library.function(_FLASK)
def flask_extension(call: Call) -> Value:
    return call.make(_FLASK)


@library.method(_CLIENT, "[]", "get_database", "get_default_database")
@library.method(_DATABASE, "with_options")
@library.attribute(_FLASK, "db")
def database(call: Call) -> Value:
    return call.make(_DATABASE)


@library.attribute(_CLIENT, "*")
def database_as_member(call: Call) -> Value | None:
    return None if call.name.startswith("_") or call.name in _OF_CLIENT.split() else database(call)


@library.method(_DATABASE, "[]", "get_collection", "create_collection")
def named_collection(call: Call) -> Value:
    return named_table(call, COLLECTION, call.argument(0, "name"))


@library.attribute(_DATABASE, "*")
def collection_as_member(call: Call) -> Value | None:
    is_own = call.name.startswith("_") or call.name in _OF_DATABASE.split()
    return None if is_own else named_table(call, COLLECTION, text(call.name))


@library.method(COLLECTION, "with_options")
def same_collection(call: Call) -> Value:
    return call.receiver


@library.method(COLLECTION, *_READS, *_MODIFIES, *_WRITES)
def operation(call: Call) -> Value:
    if call.name == "aggregate":
        run_stages(call, call.argument(0, "pipeline"))
    return operate(call, reads=call.name not in _WRITES, writes=call.name not in _READS)
