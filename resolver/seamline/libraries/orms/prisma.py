"""Prisma Client: model delegates, the relations that their arguments name, transactions and raw SQL."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Clue
from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import Access
from seamline.domain.facts import Model, Use
from seamline.domain.frames import Mode
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    External,
    Function,
    Record,
    Value,
    items,
    join,
    literals,
    present,
    text,
)
from seamline.libraries.orms.prisma_schema import SchemaModel, model_named, schema_models
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables

CLIENT, _NAMESPACE, _DELEGATE = "@prisma/client.PrismaClient", "@prisma/client.Prisma", "@prisma/client.<delegate>"
_READS = (
    "findMany",
    "findFirst",
    "findFirstOrThrow",
    "findUnique",
    "findUniqueOrThrow",
    "count",
    "aggregate",
    "groupBy",
)
_WRITES = (
    *("create", "createMany", "createManyAndReturn", "update", "updateMany", "updateManyAndReturn"),
    *("upsert", "delete", "deleteMany"),
)
_NESTED_WRITES = frozenset({*_WRITES, "connectOrCreate"})
_PAYLOADS = frozenset({"data", "create", "update"})
_MAX_DEPTH = 12

library = Library("typescript", query_keys=("include", "select", "where", "data"))
library.databases.update({CLIENT: "a Prisma client", _DELEGATE: "a Prisma model"})
# The client is generated into a folder of the project's choosing, which is seldom committed.
library.alias(CLIENT, "*.PrismaClient", f"{_NAMESPACE}.TransactionClient")
library.alias(_NAMESPACE, "*.Prisma")


@library.models
def models(project: Project) -> Iterator[Model]:
    for model in (one for same_name in schema_models(project).values() for one in same_name):
        evidence = EvidenceClass.CONVENTION if model.table == model.name else EvidenceClass.DECLARED
        yield Model(model.at, model.name, model.table, model.at, evidence)


@library.function(CLIENT)
def create_client(call: Call) -> Value:
    return call.make(CLIENT)


@library.method(("@prisma/client/runtime/library", "@prisma/client/runtime/client"), "getPrismaClient")
def generated_class(call: Call) -> Value:
    return External(CLIENT)


@library.attribute("globalThis", "prisma")
def kept_across_reloads(call: Call) -> Value | None:
    """Where Prisma's guides keep the one client while a development server reloads."""
    return call.make(CLIENT) if schema_models(call.run.project) else None


@library.method(CLIENT, "$extends", "$primary", "$replica")
def extended(call: Call) -> Value:
    """Methods that an extension adds to models are kept, as `model.method`."""
    fields = dict(call.handle.fields)
    for name, methods in _entries(dict(_entries(call.argument(0))).get("model", NOTHING)):
        fields.update((f"{name}.{method}", function) for method, function in _entries(methods))
    return call.make(CLIENT, **fields)


@library.method(_NAMESPACE, "defineExtension", "sql", "raw")
def unchanged(call: Call) -> Value:
    return call.argument(0)


@library.attribute(_NAMESPACE, "empty")
def no_sql(call: Call) -> Value:
    return text("")


@library.method(CLIENT, "$transaction")
def transaction(call: Call) -> Value:
    work = [one for one in present(call.argument(0)) if type(one) is Function]
    return join([call.run.call(one, [call.this]) for one in work] or [RUNTIME])


@library.method(CLIENT, "$queryRaw", "$queryRawUnsafe", "$executeRaw", "$executeRawUnsafe")
def raw_query(call: Call) -> Value:
    run_sql(call, call.argument(0))
    return RUNTIME


@library.attribute(CLIENT, "*")
def delegate(call: Call) -> Value | None:
    return _delegate(call, call.name)


@library.method(CLIENT, "[]")
def indexed(call: Call) -> Value:
    names = literals(call.run.textual(call.argument(0)))
    if not names and call.run.mode is Mode.SUMMARY:
        lose_tables(call, "a Prisma model whose name could not be evaluated")
    return join([_delegate(call, name) or RUNTIME for name in names] or [RUNTIME])


def _delegate(call: Call, name: str) -> Value | None:
    model = model_named(call.run.project, name, call.at.file)
    if model is None:
        return None
    added = {key.removeprefix(name + "."): one for key, one in call.handle.fields.items() if key.startswith(name + ".")}
    return call.make(_DELEGATE, (model.name, model.at.file), **added)


@library.method(_DELEGATE, *_READS, *_WRITES)
def operation(call: Call) -> Value:
    model = model_named(call.run.project, *call.handle.state) if call.run.mode is Mode.SUMMARY else None
    if model:
        _use(call, model, "write" if call.name in _WRITES else "read", f"`{call.name}` on `{model.name}`")
        _follow_relations(call, model, call.argument(0), in_payload=False, depth=0)
    return RUNTIME


def _follow_relations(call: Call, model: SchemaModel, arguments: Value, *, in_payload: bool, depth: int) -> None:
    """A key that is a relation leads to its model; an operator's key stays with this one."""
    for key, value in _entries(arguments) if depth < _MAX_DEPTH else ():
        if key not in model.fields:
            payload = key in _PAYLOADS or (in_payload and key != "where")
            _follow_relations(call, model, value, in_payload=payload, depth=depth + 1)
            continue
        related = model_named(call.run.project, model.fields[key], model.at.file)
        if related and related.name == model.fields[key] and present(value) and value != FALSE:
            operators = {name for name, _ in _entries(value)}
            writes = in_payload and not _NESTED_WRITES.isdisjoint(operators)
            _use(call, related, "write" if writes else "read", f"the relation `{model.name}.{key}`")
            _follow_relations(call, related, value, in_payload=False, depth=depth + 1)


def _entries(value: Value) -> list[tuple[str, Value]]:
    records = (one for item in items(value) for one in present(item) if type(one) is Record)
    return [entry for record in records for entry in record.fields.items()]


def _use(call: Call, model: SchemaModel, access: Access, why: str) -> None:
    call.run.emit(Use(model.at, access, Clue(why, call.at)))
