"""Prisma Client: model delegates, the relations that their arguments name, transactions and raw SQL."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    External,
    Function,
    Value,
    join,
    literals,
    present,
    text,
)
from seamline.libraries.orms.prisma_schema import SchemaModel, model_named, relation_of, schema_models
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.rules.queries import UNTRACED, entries, lose_tables, receiver_names, records_tables, use
from seamline.syntax import ir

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
_RAW = ("$queryRaw", "$queryRawUnsafe", "$executeRaw", "$executeRawUnsafe", "$queryRawTyped")
_LINKS = frozenset({"connect", "disconnect", "set"})
_PAYLOADS = frozenset({"data", "create", "update"})
_SELECTIONS = frozenset({"include", "select"})
_ALL_MODELS = "$allModels"
_MAX_DEPTH = 12

library = Library("typescript", query_keys=("include", "select", "where", "data", "orderBy"))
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
    given = call.argument(0)
    if type(given) is Function:
        return call.run.call(given, [call.receiver])
    fields, components = dict(call.handle.fields), dict(entries(given))
    fields.update(entries(components.get("client", NOTHING)))
    for name, methods in entries(components.get("model", NOTHING)):
        fields.update((f"{name}.{method}", function) for method, function in entries(methods))
    return call.make(CLIENT, **fields)


@library.method(_NAMESPACE, "validator")
def validator(call: Call) -> Value:
    return External(f"{_NAMESPACE}.defineExtension")  # which also hands back its argument


@library.method(_NAMESPACE, "defineExtension", "getExtensionContext", "sql", "raw")
def unchanged(call: Call) -> Value:
    return call.argument(0)


@library.attribute(_NAMESPACE, "empty")
def no_sql(call: Call) -> Value:
    return text("")


@library.method(CLIENT, "$transaction")
def transaction(call: Call) -> Value:
    work = [one for one in present(call.argument(0)) if type(one) is Function]
    return join([call.run.call(one, [call.this]) for one in work] or [RUNTIME])


@library.method((CLIENT, UNTRACED), *_RAW)
def raw_query(call: Call) -> Value:
    """Also on an unknown client, since no other library has methods of these names."""
    run_sql(call, call.argument(0))
    return RUNTIME


@library.attribute(CLIENT, "*")
def delegate(call: Call) -> Value | None:
    return _delegate(call, call.name)


@library.method(CLIENT, "[]")
def indexed(call: Call) -> Value:
    names = literals(call.run.textual(call.argument(0)))
    if not names:
        lose_tables(call, "a Prisma model whose name could not be evaluated")
    return join([_delegate(call, name) or RUNTIME for name in names] or [RUNTIME])


def _delegate(call: Call, name: str) -> Value | None:
    model = model_named(call.run.project, name, call.at.file)
    if model is None:
        return None
    plain = call.make(_DELEGATE, (model.name, model.at.file))
    added = {
        key.partition(".")[2]: replace(function, this=plain)
        for key, function in call.handle.fields.items()
        if type(function) is Function and key.startswith((f"{name}.", f"{_ALL_MODELS}."))
    }
    return call.make(_DELEGATE, plain.state, **added)


@library.method(_DELEGATE, *_READS, *_WRITES)
def operation(call: Call) -> Value:
    if records_tables(call) and (model := model_named(call.run.project, *call.handle.state)):
        _operate(call, model)
    return RUNTIME


@library.method(UNTRACED, *_READS, *_WRITES)
def on_unknown_client(call: Call) -> Value | None:
    """As in `context.db.book.findMany()`. The commoner names count only with the options that Prisma requires."""
    names, options = receiver_names(call), {key for key, _ in entries(call.argument(0))}
    if len(names) < 2 or (call.name in ("create", "update", "delete") and options.isdisjoint(("data", "where"))):
        return None
    model = model_named(call.run.project, names[-1], call.at.file) if names[-1][:1].islower() else None
    if model and records_tables(call):
        _operate(call, model)
    return RUNTIME if model else None


def _operate(call: Call, model: SchemaModel) -> None:
    use(call, [model.at], "write" if call.name in _WRITES else "read", f"`{call.name}` on `{model.name}`")
    _follow_options(call, model, call.argument(0), 0)
    # The fluent form, as in `findUnique(…).shelf().books()`.
    around = call.run.project.nodes_down_to(call.at)[-2::-1]
    for member, called in zip(around[::2], around[1::2], strict=False):
        if type(member) is not ir.Member or type(called) is not ir.Call or called.callee is not member:
            break
        model = _read(call, model, member.name) or model


def _read(call: Call, model: SchemaModel, field: str, *, implicit: bool = False) -> SchemaModel | None:
    """Records that the relation is read, if the field is one."""
    relation, why = relation_of(call.run.project, model, field), f"the relation `{model.name}.{field}`"
    if relation:
        use(call, [relation.target.at], "read", why, implicit=implicit)
        use(call, filter(None, [relation.link]), "read", why, implicit=True)
    return relation.target if relation else None


def _follow_options(call: Call, model: SchemaModel, options: Value, depth: int) -> None:
    for key, value in entries(options) if depth < _MAX_DEPTH else ():
        follow = _follow_payload if key in _PAYLOADS else _follow_selection if key in _SELECTIONS else _follow_condition
        follow(call, model, value, depth + 1)


def _follow_selection(call: Call, model: SchemaModel, selection: Value, depth: int) -> None:
    for key, value in entries(selection):
        if not present(value) or value == FALSE:
            continue
        if key != "_count":
            if target := _read(call, model, key):
                _follow_options(call, target, value, depth)
        elif entries(value):
            _follow_options(call, model, value, depth)
        else:
            for field in (name for name, side in model.sides.items() if side.is_list):
                _read(call, model, field, implicit=True)


def _follow_condition(call: Call, model: SchemaModel, condition: Value, depth: int) -> None:
    """Also an ordering. A key that is a relation leads to its model; an operator's key stays with this one."""
    for key, value in entries(condition) if depth < _MAX_DEPTH else ():
        if present(value) and (target := _read(call, model, key, implicit=True) if key in model.fields else model):
            _follow_condition(call, target, value, depth + 1)


def _follow_payload(call: Call, model: SchemaModel, payload: Value, depth: int) -> None:
    for key, value in entries(payload) if depth < _MAX_DEPTH else ():
        relation = relation_of(call.run.project, model, key) if present(value) else None
        if relation is None:
            continue
        nested, why = entries(value), f"the nested write of `{model.name}.{key}`"
        operators = {operator for operator, _ in nested}
        # Linking changes whichever table has the foreign key.
        only_links = operators and operators <= _LINKS and (relation.holds_key or relation.link)
        use(call, [relation.target.at], "read" if only_links else "write", why, implicit=True)
        keeps_links = operators and operators <= {"update", "updateMany", "delete", "deleteMany"}
        use(call, filter(None, [relation.link]), "read" if keeps_links else "write", why, implicit=True)
        for operator, given in nested:
            if operator != "create":  # whose argument is a payload itself
                _follow_options(call, relation.target, given, depth + 1)
            if operator in ("create", "update"):
                _follow_payload(call, relation.target, given, depth + 1)
