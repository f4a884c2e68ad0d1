"""Sequelize: what models and their rows read and write, the associations that they include, and raw SQL."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.domain.edges import Access
from seamline.domain.facts import Model
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    TRUE,
    Class,
    Unknown,
    Value,
    items,
    literal,
    present,
)
from seamline.libraries.orms.builders import embed, fragment, in_transaction
from seamline.libraries.orms.declaring_calls import last_name
from seamline.libraries.orms.plurals import sequelize_plural
from seamline.libraries.orms.sequelize_models import (
    MODEL,
    SEQUELIZE,
    Association,
    associations_of,
    declared_models,
    model_named,
    model_of,
)
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.library import CALLED, INJECTED, Library
from seamline.rules.queries import UNTRACED, entries, lose_tables, receiver_names, records_tables, use
from seamline.syntax import ir

_REGISTRY, _ACCESSOR = "sequelize.<models>", "sequelize.<accessor>"
_FINDS_ONE = ("findOne", "findByPk", "reload")
_READS = (*_FINDS_ONE, "findAll", "findAndCountAll", "findOrBuild", "count", "max", "min", "sum", "aggregate")
_FINDS_OR_CREATES = ("findOrCreate", "findCreateFind")
_WRITES = (
    "create",
    "bulkCreate",
    "save",
    "update",
    "upsert",
    "destroy",
    "restore",
    "truncate",
    "increment",
    "decrement",
)
_OPERATIONS = (*_READS, *_FINDS_OR_CREATES, *_WRITES, "build")
_ACCESSORS = re.compile(r"(get|count|has|set|add|remove|create)([A-Z]\w*)")
_MAX_DEPTH = 6

library = Library("typescript", databases={SEQUELIZE: "a Sequelize connection"})
library.alias(MODEL, "sequelize.ModelStatic", "sequelize.ModelCtor")


@library.function(SEQUELIZE, "sequelize")
@library.attribute(MODEL, "sequelize")
def connect(call: Call) -> Value:
    return call.make(SEQUELIZE)


@library.method(SEQUELIZE, "define", "model")
@library.method(_REGISTRY, "[]")
def define(call: Call) -> Value:
    """A model and its rows are handles of one kind, whose state is the model's name."""
    return call.make(MODEL, literal(call.argument(0)))


@library.attribute(SEQUELIZE, "models")
def registry(call: Call) -> Value:
    return call.make(_REGISTRY)


@library.attribute(_REGISTRY, "*")
def registered(call: Call) -> Value:
    return call.make(MODEL, call.name)


@library.function(f"@nestjs/sequelize.InjectModel.{INJECTED}", f"{SEQUELIZE}.getRepository")
def injected(call: Call) -> Value:
    return call.argument(0)


@library.method(MODEL, "scope", "unscoped", "schema", "withSchema", "withScope", "init", "set", CALLED)
def same_model(call: Call) -> Value:
    return call.this


@library.method(SEQUELIZE, "transaction")
def transaction(call: Call) -> Value:
    return in_transaction(call, RUNTIME)


@library.method(SEQUELIZE, "query")
def raw_query(call: Call) -> Value:
    run_sql(call, dict(entries(call.argument(0))).get("query") or call.argument(0))
    return RUNTIME


@library.method((SEQUELIZE, "sequelize"), "literal")
def raw_fragment(call: Call) -> Value:
    made = fragment(call, call.argument(0))
    embed(call, [made])
    return made


# Operations


@library.method(MODEL, *_OPERATIONS)
def operation(call: Call) -> Value:
    model = model_of(call.run, call.this)
    if model is None:
        lose_tables(call, f"the model of `{call.name}` is not known")
    return _operate(call, model) if model else RUNTIME


@library.method(UNTRACED, "*")
def on_registered_model(call: Call) -> Value | None:
    """sequelize-cli's `models/index.js` gathers the models by listing its folder, so only their names tell them."""
    names = receiver_names(call) if declared_models(call.run.project) else []
    model = model_named(call.run.project, names[-1], call.at.file) if names else None
    if model is None or (len(names) == 1 and names[0] != model.name):
        return None
    if call.run.has_member(Class(model.key), call.name):
        return call.run.call(call.run.member(Class(model.key), call.name), call.arguments)
    if call.name in ("scope", "unscoped"):
        return call.make(MODEL, model.name)
    # A row's own methods are left out, since a variable that holds one often has its model's name.
    is_static = call.name in _OPERATIONS and call.name not in ("save", "reload")
    return _operate(call, model) if is_static else None


def _operate(call: Call, model: Model) -> Value:
    if records_tables(call) and call.name != "build":
        use(call, [model.key] if call.name not in _WRITES else (), "read")
        use(call, [model.key] if call.name not in _READS else (), "write")
        creates = call.name in ("create", "bulkCreate")
        for options in call.arguments[creates:]:
            _include(call, model, options, "write" if creates else "read", 0)
    row = _row(call, model)
    if call.name in ("findAll", "bulkCreate"):
        return call.run.seq((), row)
    if call.name == "findAndCountAll":
        return call.run.record({"rows": call.run.seq((), row), "count": RUNTIME})
    if call.name in (*_FINDS_OR_CREATES, "findOrBuild", "upsert"):
        return call.run.seq((row, RUNTIME))
    return row if call.name in (*_FINDS_ONE, "create", "build", "save", "update") else RUNTIME


def _row(call: Call, model: Model) -> Value:
    if type(call.run.project.node(model.key)) is ir.ClassDef:
        return call.run.new_instance(Class(model.key), RUNTIME)
    own = call.handle.fields if call.handle.state == model.name else {}
    methods = {name.removeprefix("prototype."): one for name, one in own.items() if name.startswith("prototype.")}
    return call.make(MODEL, model.name, **methods)


def _include(call: Call, owner: Model, options: Value, access: Access, depth: int) -> None:
    """Follows `include`, whose items are models, aliases, or objects that hold one."""
    given = [value for key, value in entries(options) if key == "include"] if depth < _MAX_DEPTH else []
    for item in (one for value in given for listed in items(value) for one in present(listed) or [RUNTIME]):
        for target, through in _included(call, owner, item):
            use(call, [target.key], access, f"`include` names `{target.name}`", implicit=access == "write")
            use(call, filter(None, [through]), access, "the association's join table", implicit=True)
            _include(call, target, item, access, depth + 1)


def _included(call: Call, owner: Model, item: Value) -> Iterator[tuple[Model, str | None]]:
    project, options = call.run.project, dict(entries(item))
    associations = associations_of(project, owner.name)
    alias = literal(item) or literal(options.get("as")) or literal(options.get("association"))
    target = model_of(call.run, next(iter(present(options.get("model", item))), NOTHING))
    if options.get("all") == TRUE:
        chosen = list(associations)
    elif alias or target:
        chosen = [
            one for one in associations if (alias in one.names if alias else target and one.target == target.name)
        ]
    else:
        # The model came out of a registry that we cannot read, so its name in the call has to do.
        written = {last_name(node).lower() for node in ir.walk(project.node(call.at) or ir.Name(0, ""))}
        chosen = [one for one in associations if one.target.lower() in written]
    for association in chosen:
        if model := model_named(project, association.target, call.at.file):
            yield model, association.through
    if not chosen and target:
        yield target, None
    elif not chosen and not (type(item) is Unknown and not associations):
        lose_tables(call, f"an `include` of `{owner.name}` could not be evaluated", item)


# The methods that associations add to rows


@library.attribute(MODEL, "*")
def row_member(call: Call) -> Value | None:
    model = model_of(call.run, call.this) if type(call.this) is not Class else None
    verb, subject = match.groups() if (match := _ACCESSORS.fullmatch(call.name)) else ("", call.name)
    for association in associations_of(call.run.project, model.name) if model else ():
        if {name.lower() for name in association.names} & {subject.lower(), sequelize_plural(subject).lower()}:
            return call.make(_ACCESSOR, (association, verb)) if verb else _associated(call, association)
    return None


def _associated(call: Call, association: Association) -> Value:
    target = model_named(call.run.project, association.target, call.at.file)
    row = _row(call, target) if target else RUNTIME
    return call.run.seq((), row) if association.kind.endswith("Many") else row


@library.method(_ACCESSOR, CALLED)
def accessor(call: Call) -> Value:
    return _access(call, *call.handle.state)


@library.method(MODEL, "$get", "$count", "$has", "$set", "$add", "$remove", "$create")
def named_accessor(call: Call) -> Value:
    model, name = model_of(call.run, call.this), literal(call.argument(0)) or ""
    for association in associations_of(call.run.project, model.name) if model else ():
        if association.name in (name, sequelize_plural(name)):
            return _access(call, association, call.name[1:])
    lose_tables(call, f"the association of `{call.name}` was not found")
    return RUNTIME


def _access(call: Call, association: Association, verb: str) -> Value:
    project, why = call.run.project, f"the association `{association.name}`"
    owner, target = (model_named(project, name, call.at.file) for name in (association.owner, association.target))
    if owner is None or target is None:
        return RUNTIME
    if verb in ("get", "count", "has"):
        use(call, [target.key], "read", why)
        use(call, filter(None, [association.through]), "read", why, implicit=True)
        _include(call, target, call.arguments[-1] if call.arguments else NOTHING, "read", 0)
    else:
        holder = association.through or (owner if association.kind == "belongsTo" else target).key
        use(call, [holder, *([target.key] if verb == "create" else [])], "write", why)
    return _associated(call, association) if verb == "get" else _row(call, target) if verb == "create" else RUNTIME
