"""SQLAlchemy's sessions, engines and connections, sync and async; and Flask-SQLAlchemy's extension object."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.frames import Mode
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Class,
    External,
    Handle,
    Text,
    Unknown,
    Value,
    join,
    literals,
    present,
)
from seamline.libraries.orms.dbapi import CONNECTION
from seamline.libraries.orms.sql import run_sql
from seamline.libraries.orms.sqlalchemy_attributes import deleted_with
from seamline.libraries.orms.sqlalchemy_models import FLASK_MODEL, model_of
from seamline.libraries.orms.sqlalchemy_objects import cascade_from, objects_in
from seamline.libraries.orms.sqlalchemy_results import first_object, load_eagerly, loaded, page_of, run_query
from seamline.libraries.orms.sqlalchemy_statements import (
    EXPRESSION,
    STATEMENT,
    TEXT,
    note_unknown_model,
    run_text,
    select_from,
    statement_of,
    targets_in,
    unloaded_by,
    use,
)
from seamline.rules.call import Call
from seamline.rules.library import CALLED, Library
from seamline.rules.queries import UNTRACED, lose_tables, note_unknown_collaborator, receiver_names

SESSION, _EXTENSION = "sqlalchemy.Session", "flask_sqlalchemy.SQLAlchemy"

library = Library("python", databases={SESSION: "a session"})
# For tables they are all alike: something that executes, or that hands out something that does.
_LIKE_SESSIONS = (
    "AsyncSession sessionmaker async_sessionmaker scoped_session async_scoped_session "
    "Engine AsyncEngine Connection AsyncConnection"
)
library.alias(SESSION, *(f"sqlalchemy.{name}" for name in _LIKE_SESSIONS.split()))


@library.function(SESSION)
@library.method("sqlalchemy", "create_engine", "create_async_engine", "engine_from_config", "object_session")
@library.method(SESSION, CALLED, "begin", "connect", "connection", "get_bind", "execution_options", "object_session")
@library.attribute((SESSION, _EXTENSION), "engine", "bind", "sync_session")
@library.attribute(_EXTENSION, "session")
def session(call: Call) -> Value:
    return call.make(SESSION)


@library.method(SESSION, "raw_connection")
def raw_connection(call: Call) -> Value:
    return call.make(CONNECTION)


@library.method(SESSION, "run_sync")
def run_sync(call: Call) -> Value:
    return call.run.call(call.argument(0, "fn"), (call.receiver, *call.arguments[1:]), call.keywords)


@library.method(SESSION, "query")
def query(call: Call) -> Value:
    return select_from(call, call.arguments, scalar=True)


@library.method(SESSION, "get", "get_one")
@library.method(_EXTENSION, "get_or_404")
def get(call: Call) -> Value:
    entity = call.argument(0, "entity")
    note_unknown_model(call, entity)
    use(call, targets_in(call, entity, call.keyword("options")), "read")
    load_eagerly(call, present(entity), unloaded_by([call.keyword("options")]))
    return loaded(call, present(entity))


@library.method(SESSION, "execute", "exec", "scalars", "stream", "stream_scalars", "exec_driver_sql")
def execute(call: Call) -> Value:
    given, results = call.argument(0, "statement"), []
    run_text(call, given)
    for one in present(given):
        state = statement_of(one)
        use(call, state.subjects if state.writes else (), "write")
        use(call, state.unrecorded, "read")
        run_query(call, state)
        if type(one) is Text:
            run_sql(call, one)
        columns = state.columns[:1] if "scalars" in call.name else state.columns
        scalar = call.name not in ("execute", "stream")
        result = replace(state, columns=columns, scalar=scalar, unrecorded=(), is_executed=True)
        results.append(call.make(STATEMENT, result))
    if call.run.mode is Mode.SUMMARY and all(type(one) is Unknown for one in present(given)):
        lose_tables(call, "a statement that could not be evaluated")
    return join({statement_of(one): one for one in results}.values()) if results else RUNTIME


@library.method(SESSION, "scalar")
@library.method(_EXTENSION, "first_or_404", "one_or_404")
def scalar(call: Call) -> Value:
    return first_object(call, execute(call))


@library.method(SESSION, "add", "add_all", "merge", "merge_all", "bulk_save_objects", "delete", "delete_all")
def write_objects(call: Call) -> Value:
    given = call.arguments[0] if call.arguments else next(iter(call.keywords.values()), NOTHING)
    objects = list(objects_in(call, given)) if call.run.mode is Mode.SUMMARY or call.name == "merge" else []
    use(call, [one.cls.at for one in objects], "write")
    for one in objects:
        if "delete" in call.name:
            use(
                call,
                deleted_with(call.run.project, one.cls),
                "write",
                "the deletion, through a relationship,",
                implicit=True,
            )
        else:
            cascade_from(call, one)
    if not objects and call.run.mode is Mode.SUMMARY:
        lose_tables(call, f"`{call.name}` of an object whose class is not known")
    return loaded(call, [one.cls for one in objects]) if call.name == "merge" else NOTHING


@library.method(SESSION, "refresh")
def refresh(call: Call) -> Value:
    """Naming a relationship loads it."""
    for one in objects_in(call, call.argument(0, "instance")):
        use(call, (one.cls.at,), "read")
        for name in literals(call.argument(1, "attribute_names")):
            call.run.member(loaded(call, [one.cls]), name, call.at)
    return NOTHING


@library.method(SESSION, "bulk_insert_mappings", "bulk_update_mappings")
def write_mappings(call: Call) -> Value:
    use(call, targets_in(call, call.argument(0, "mapper")), "write")
    note_unknown_model(call, call.argument(0, "mapper"))
    return NOTHING


@library.method(UNTRACED, "query", "get", "execute", "exec", "scalars", "scalar", "add", "add_all", "merge", "delete")
def on_unknown_session(call: Call) -> Value | None:
    """By its argument. A loaded object may be added to any collection, so only a new one counts."""
    given = present(call.argument(0)) if call.run.dialect.language == "python" else ()
    kinds = {one.kind for one in given if type(one) is Handle}
    if call.name in ("query", "get"):
        fits = any(type(one) is Class and model_of(call.run.project, one) for one in given)
        # A dict that is keyed by class has a `get` too, but that needs no second argument.
        fits = fits and len(call.arguments) > 1 if call.name == "get" else fits or EXPRESSION in kinds
    elif call.name.startswith(("exec", "scalar")):
        fits = STATEMENT in kinds or TEXT in kinds
    else:
        objects = (one for one in objects_in(call, join(given)) if not (one.like and "add" in call.name))
        fits = any(model_of(call.run.project, one.cls) for one in objects)
    return library.functions[f"{SESSION}.{call.name}"](call) if fits else None


# Flask-SQLAlchemy


@library.method(UNTRACED, "all", "first", "filter", "filter_by", "get_or_404", "order_by", "paginate")
def on_unknown_query(call: Call) -> None:
    if call.run.dialect.language == "python" and receiver_names(call)[-1:] == ["query"]:
        note_unknown_collaborator(call, f"query.{call.name}")


@library.function(_EXTENSION)
def extension(call: Call) -> Value:
    return call.make(_EXTENSION, model_class=call.keyword("model_class"))


@library.attribute(_EXTENSION, "Model")
def model_base(call: Call) -> Value:
    given = call.receiver.fields.get("model_class") if type(call.receiver) is Handle else None
    return join([*present(given), External(FLASK_MODEL)])


@library.attribute(_EXTENSION, "*")
def reexported(call: Call) -> Value:
    """The extension object offers all of `sqlalchemy` and `sqlalchemy.orm`."""
    return External(call.run.canonical(f"sqlalchemy.{call.name}"))


@library.method(_EXTENSION, "paginate")
def paginate(call: Call) -> Value:
    return page_of(call, scalar(call))
