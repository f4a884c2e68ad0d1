"""SQLAlchemy, SQLModel and Flask-SQLAlchemy: which classes are mapped, and to which tables."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query, recursive_query
from seamline.domain.classes import is_named
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Fact, Model
from seamline.domain.values import (
    RUNTIME,
    TRUE,
    Class,
    External,
    Function,
    Handle,
    Text,
    Value,
    is_nothing,
    join,
    literal,
    present,
)
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import classes_in, fields, real_files, with_subclasses
from seamline.rules.library import Library
from seamline.rules.writers import units_mentioning
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.semantics.users import mentions_of_imported
from seamline.source import words
from seamline.syntax import ir

DECLARATIVE, SQLMODEL, FLASK_MODEL = "sqlalchemy.DeclarativeBase", "sqlalchemy.SQLModel", "flask_sqlalchemy.Model"
_ADVANCED = "advanced_alchemy.base.DefaultBase"  # which names tables as Flask-SQLAlchemy does
BASES = (DECLARATIVE, SQLMODEL, FLASK_MODEL, _ADVANCED)
TABLE, _REGISTRY = "sqlalchemy.Table", "sqlalchemy.registry"

library = Library("python")
# The same things are exported from many modules, so every path is flattened to `sqlalchemy.Name`.
_MODULES = (
    "orm sql ext asyncio declarative decl_api expression session scoping query engine base result future main schema "
    "selectable dml elements dialects postgresql mysql sqlite strategy_options hybrid associationproxy"
)
library.alias("sqlalchemy", "sqlmodel", *(f"sqlalchemy.{module}" for module in _MODULES.split()))
library.alias("flask_sqlalchemy", *(f"flask_sqlalchemy.{module}" for module in ("model", "query", "extension")))
library.alias(DECLARATIVE, "sqlalchemy.DeclarativeBaseNoMeta")

_KEY_KINDS = ("UUID", "UUIDv6", "UUIDv7", "NanoID", "BigInt", "Identity")
_ADVANCED_WORDS = tuple(f"{key}{audit}Base" for key in _KEY_KINDS for audit in ("", "Audit"))
library.alias(_ADVANCED, *(f"advanced_alchemy.base.{name}" for name in _ADVANCED_WORDS))
_BASE_WORDS = ("DeclarativeBase", "DeclarativeBaseNoMeta", "SQLModel", "as_declarative", "as_declarative_base")
_BASE_FACTORIES = ("declarative_base", "generate_base")
_WORD_START = re.compile(r"((?<=[a-z0-9])[A-Z]|(?!^)[A-Z](?=[a-z]))")  # as Flask-SQLAlchemy splits a class's name
# The mixins of FastAPI Users bring their table's name.
_MIXIN_TABLES = {
    "SQLAlchemyBaseUserTable": "user",
    "SQLAlchemyBaseOAuthAccountTable": "oauth_account",
    "SQLAlchemyBaseAccessTokenTable": "accesstoken",
}


class MappedImperatively(Fact, frozen=True):
    cls: Class
    table: str | None
    at: Anchor


@library.function("sqlalchemy.declarative_base", f"{_REGISTRY}.generate_base")
def declarative_base(call: Call) -> Value:
    """A class that inherits from the result has both alternatives as its bases."""
    return join([*present(call.keyword("cls")), External(DECLARATIVE)])


@library.function("sqlalchemy.as_declarative.<base>", "sqlalchemy.mapped_as_dataclass.<base>")
@library.method(_REGISTRY, "as_declarative_base.<base>", "mapped.<base>", "mapped_as_dataclass.<base>")
def decorated_base(call: Call) -> Value:
    return External(DECLARATIVE)


@library.function(_REGISTRY)
def registry(call: Call) -> Value:
    return call.make(_REGISTRY)


@library.function(TABLE, "sqlalchemy.table")
def table(call: Call) -> Value:
    """Its state is what a `Use` of it targets."""
    return call.make(TABLE, literal(call.argument(0, "name")))


@library.function("sqlalchemy.mapper", f"{_REGISTRY}.map_imperatively")
def map_imperatively(call: Call) -> Value:
    if type(cls := call.argument(0, "class_")) is Class:
        call.run.emit(MappedImperatively(cls, _name_of_table(call.argument(1, "local_table")), call.at))
    return RUNTIME


def is_declarative(run: Context, cls: Class) -> bool:
    """Mapped, or a base of mapped classes. SQLModel's classes are plain schemas unless they say `table=True`."""
    info = run.info(cls)
    if SQLMODEL in info.externals:
        return any(_says_table(run, one) for one in info.lineage)
    return any(base in info.externals for base in BASES)


def _says_table(run: Context, cls: Class) -> bool:
    keywords = (one for one in run.info(cls).node.bases if type(one) is ir.Keyword and one.name == "table")
    return any(run.evaluate(one.value, run.frame_at(cls.at)) == TRUE for one in keywords)


@recursive_query(None)
def model_of(project: Project, cls: Class) -> Model | None:
    """None for a class that is not mapped: a base, a mixin, an abstract class or a schema."""
    run = project.inspector(cls.at)
    info = run.info(cls)
    if not is_declarative(run, cls) or (SQLMODEL in info.externals and not _says_table(run, cls)):
        return None
    if "__abstract__" in info.members and run.class_field(cls, "__abstract__") == TRUE:
        return None
    if External(DECLARATIVE) in info.bases and "__table__" not in info.members:
        own = info.members.get("__tablename__", ())
        if not any(type(one) is ir.Assign and one.value for one in own):  # this is the base itself
            return None
    parent = next((found for one in info.lineage[1:] if (found := model_of(project, one))), None)
    # Flask-SQLAlchemy drops the name of a subclass that has no primary key of its own.
    is_single_table = parent and FLASK_MODEL in info.externals and not _has_own_primary_key(run, cls)
    named = None if is_single_table else _written_table(run, cls) or _default_table(run, cls, parent)
    at = info.name_at(cls)
    if named is None:
        clues = (Clue(f"it shares the table of `{parent.name}`", at),) if parent else ()
        return parent and Model(cls.at, info.name, parent.table, at, parent.evidence, clues, parent.also)
    name, evidence, clue = named
    return Model(cls.at, info.name, name, at, evidence, (clue,), (parent.key, *parent.also) if parent else ())


_Named = tuple[str | None, EvidenceClass, Clue]


def _written_table(run: Context, cls: Class) -> _Named | None:
    """A mapped class's own name is not inherited; a mixin's is, and a `declared_attr` is asked for each class."""
    for member in ("__table__", "__tablename__"):
        found = run.declaration(cls, member)
        if found is None:
            continue
        holder, (at, node) = found[0], run.definition(*found)
        if type(node) is ir.Func:
            value = run.enter(Function(at, owner=holder), (cls,), {}, None)
        elif type(node) is ir.Assign and node.value and (holder == cls or not model_of(run.project, holder)):
            value = run.class_field(holder, member)
        else:
            continue
        if not is_nothing(value):
            name = _name_of_table(value) if member == "__table__" else literal(value)
            is_secret = type(value) is Text and any(getattr(part, "secret", False) for part in value.parts)
            return None if is_secret else name, EvidenceClass.DECLARED, Clue(f"`{member}`", at)
    return None


def _default_table(run: Context, cls: Class, parent: Model | None) -> _Named | None:
    info = run.info(cls)
    mixins = (path.rpartition(".")[2].removesuffix("UUID") for path in info.externals if "fastapi_users" in path)
    if not parent and (name := next(filter(None, map(_MIXIN_TABLES.get, mixins)), None)):
        source = "its FastAPI Users mixin"
    elif SQLMODEL in info.externals:
        name, source = info.name.lower(), "SQLModel's default"
    elif FLASK_MODEL in info.externals or (_ADVANCED in info.externals and not parent):
        name = _WORD_START.sub(r"_\1", info.name).lower().lstrip("_")
        source = "Flask-SQLAlchemy's default" if FLASK_MODEL in info.externals else "Advanced Alchemy's default"
    else:
        return None
    return name, EvidenceClass.CONVENTION, Clue(f"`{name}` is {source}", info.name_at(cls))


def _has_own_primary_key(run: Context, cls: Class) -> bool:
    """Its own, or that of a mixin which no mapped ancestor has."""
    above = run.info(cls).lineage[1:]
    mapped = {one for parent in above if model_of(run.project, parent) for one in run.info(parent).lineage}
    slots = [slot for holder in run.info(cls).lineage if holder not in mapped for slot in fields(run, holder)]
    nodes = [node for slot in slots if slot.written for node in ir.walk(slot.written)]
    return (
        any(slot.name == "__table__" for slot in slots)
        or any(type(node) is ir.Keyword and node.name == "primary_key" for node in nodes)
        or any(is_named(node, "PrimaryKeyConstraint") for node in nodes)
    )


def _name_of_table(value: Value) -> str | None:
    return value.state if type(value) is Handle and value.kind == TABLE and isinstance(value.state, str) else None


def _model_files(project: Project, *wanted: str) -> list[str]:
    """A migration declares tables as they once were."""
    migrations = set(project.files.with_word("python", "down_revision", tests=False))
    return [file for file in real_files(project, "python", *wanted) if file not in migrations]


@query
def _bases_made_in(project: Project, file: str, word: str) -> tuple[str, ...]:
    units = headers(project, file)
    return tuple(name for one in mentions_of_imported(project, file, word) for name in units[one.unit].binds)


@query
def _declarative_classes_in(project: Project, file: str) -> tuple[Class, ...]:
    """With those of their ancestors whose other subclasses may be mapped."""
    run = project.inspector(Anchor(file, "", 0))
    ancestors = (one for cls in classes_in(project, file) for one in run.info(cls).lineage)
    return tuple(one for one in dict.fromkeys(ancestors) if not set(BASES).isdisjoint(run.info(one).externals))


@recursive_query(())
def mapped_classes(project: Project) -> tuple[Model, ...]:
    with_flask = bool(real_files(project, "python", "flask_sqlalchemy"))
    if not with_flask and not real_files(project, "python", "sqlalchemy", "sqlmodel", "advanced_alchemy"):
        return ()
    makers = [(file, word) for word in _BASE_FACTORIES for file in _model_files(project, word)]
    makers += [(file, "Model") for file in _model_files(project, "flask_sqlalchemy")]
    bases = [name for maker in makers for name in _bases_made_in(project, *maker)] + ["Model"] * with_flask
    wanted = (*_BASE_WORDS, *_ADVANCED_WORDS, *map(words.extended, bases), "__tablename__", "__table__")
    seeds = (cls for file in _model_files(project, *wanted) for cls in _declarative_classes_in(project, file))
    migrations = set(project.files.with_word("python", "down_revision", tests=False))
    classes = (cls for cls in with_subclasses(project, seeds) if cls.at.file not in migrations)
    return tuple(filter(None, (model_of(project, cls) for cls in classes)))


@query
def _tables_in(project: Project, file: str) -> tuple[Model, ...]:
    """The `Table(...)` objects that a module names."""
    found = []
    for mention in mentions_of_imported(project, file, "Table"):
        if headers(project, file)[mention.unit].kind in ("function", "method", "class"):
            continue
        node = project.unit(file, mention.unit)
        if type(node) is ir.Assign and type(node.target) is ir.Name:
            value = project.name_value(Declared(file, node.target.id))
            if type(value) is Handle and value.kind == TABLE:
                at = Anchor(file, mention.unit, node.target.n)
                found.append(Model(at, node.target.id, _name_of_table(value), at))
    return tuple(found)


def _imperative_models(project: Project) -> Iterator[Model]:
    importers = set(real_files(project, "python", "sqlalchemy"))
    for word in ("map_imperatively", "mapper") if importers else ():
        for root in units_mentioning(project, "python", word):
            for fact in project.effects_of(root).of(MappedImperatively) if root.file in importers else ():
                info = project.inspector(fact.at).info(fact.cls)
                clues = (Clue("mapped here", fact.at),)
                yield Model(fact.cls.at, info.name, fact.table, info.name_at(fact.cls), clues=clues)


def models(project: Project) -> Iterator[Model]:
    """Classes first: a table that is named in SQL leads to the first model that has it."""
    classes = mapped_classes(project)
    yield from sorted(classes, key=lambda model: len(project.inspector(model.key).info(Class(model.key)).lineage))
    yield from _imperative_models(project)
    likely = {*real_files(project, "python", "sqlalchemy", "sqlmodel"), *(model.key.file for model in classes)}
    for file in _model_files(project, "Table") if likely else ():
        yield from _tables_in(project, file) if file in likely else ()


library.models(models)
