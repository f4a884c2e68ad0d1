"""Waterline, the ORM of Sails: the models in `api/models`, their queries and associations, and raw SQL."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.values import RUNTIME, Unknown, Value, literal, literals
from seamline.libraries.orms.builders import in_transaction
from seamline.libraries.orms.sql import run_sql
from seamline.libraries.servers.sails.layout import MODELS, exported, home_of, homes, modules_in
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables, use

_MODEL, _QUERY, _DATASTORE = "waterline.Model", "waterline.<query>", "waterline.<datastore>"
_READS = ("find", "findOne", "count", "sum", "avg", "stream")
_WRITES = ("create", "createEach", "update", "updateOne", "destroy", "destroyOne", "archive", "archiveOne")
_REFINEMENTS = """where select omit sort limit skip paginate set fetch meta decrypt usingConnection intercept tolerate
    eachRecord eachBatch exec"""

library = Library("typescript", databases={_MODEL: "a Waterline model"})


def _written(run: Context, value: Value) -> dict[str, Value]:
    return run.merged(value).fields


def _file_of(call: Call, name: str) -> str | None:
    """Sails compares the names of models in lower case."""
    files = modules_in(call.run.project, home_of(call.run.project, call.at.file) or "", "models")
    return next((file for own, file in files.items() if own.lower() == name.lower()), None)


@library.models
def models(project: Project) -> Iterator[Model]:
    for name, file in (one for home in homes(project) for one in modules_in(project, home, "models").items()):
        run = project.inspector(at := Anchor.in_text(file))
        if written := _written(run, exported(run, file)).get("tableName"):
            yield Model(at, name, literal(written), at)
        else:
            yield Model(at, name, name.lower(), at, EvidenceClass.CONVENTION)


@library.attribute(MODELS, "*")
def model(call: Call) -> Value:
    """Its state is its file."""
    file = _file_of(call, call.name)
    return call.make(_MODEL, file) if file else RUNTIME


@library.attribute(_MODEL, "*")
def own_member(call: Call) -> Value:
    """What its file exports. A hook may add more."""
    own = _written(call.run, exported(call.run, call.handle.state))
    return own.get(call.name) or Unknown(f"the member `{call.name}` of a model")


@library.method(_MODEL, *_READS, *_WRITES, "findOrCreate")
def operation(call: Call) -> Value:
    key = Anchor.in_text(call.handle.state)
    use(call, [key] * (call.name not in _WRITES), "read")
    use(call, [key] * (call.name not in _READS), "write")
    return refined(call)


@library.method(_QUERY, *_REFINEMENTS.split())
def refined(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.make(_QUERY, call.handle.state)


@library.method(_QUERY, "populate")
def populate(call: Call) -> Value:
    """An association with `via` or `model` needs no join table, unless its other side is a collection too."""
    for name in literals(call.argument(0)) or ["…"]:
        association = _attribute(call.run, call.handle.state, name)
        target = _file_of(call, literal(association.get("model") or association.get("collection")) or "")
        if target:
            use(call, [Anchor.in_text(target)], "read", f"`populate` loads `{name}`")
        other_side = _attribute(call.run, target, literal(association.get("via")) or "") if target else {}
        if not target or "model" not in (*association, *other_side) or "through" in association:
            lose_tables(call, f"the tables that lead to `{name}` are not all known")
    return call.receiver


def _attribute(run: Context, file: str, name: str) -> dict[str, Value]:
    return _written(run, run.member(run.member(exported(run, file), "attributes"), name))


@library.method(_MODEL, "addToCollection", "removeFromCollection", "replaceCollection")
def change_collection(call: Call) -> Value:
    lose_tables(call, f"the tables that `{call.name}` changes are not followed")
    return RUNTIME


@library.method(("sails", _MODEL), "getDatastore")
def datastore(call: Call) -> Value:
    return call.make(_DATASTORE)


@library.method(_DATASTORE, "transaction", "leaseConnection")
def transaction(call: Call) -> Value:
    return in_transaction(call, RUNTIME)


@library.method(("sails", _DATASTORE), "sendNativeQuery")
def native_query(call: Call) -> Value:
    run_sql(call, call.argument(0))
    return RUNTIME
