"""Which classes are Django models, and what their tables are called."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query, recursive_query
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.values import NOTHING, TRUE, Class, External, Value, literal
from seamline.libraries.servers.django.settings import setting, uses_django
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Slot, classes_in, classes_mentioning, fields, real_files, with_subclasses
from seamline.rules.library import Library
from seamline.semantics.names import resolve_module
from seamline.semantics.symbols import ModuleSymbol
from seamline.source import words
from seamline.source.paths import folder_of, name_of, shared_depth
from seamline.syntax import ir

MODELS, AUTH = "django.db.models", "django.contrib.auth.models"
library = Library("python")
library.alias(MODELS, "django.contrib.gis.db.models")
library.alias(
    MODELS, *(f"{MODELS}.{name}" for name in ("base", "query", "manager", "fields", "related", "expressions"))
)
library.alias(MODELS, f"{MODELS}.aggregates", f"{MODELS}.query_utils")
library.alias(AUTH, "django.contrib.auth.base_user")

ModelRef = Class | str
"""A class of the project, or the path of a library's model."""

USER, GROUP, PERMISSION = (f"{AUTH}.{name}" for name in ("User", "Group", "Permission"))
USER_BASES = (f"{AUTH}.AbstractUser", f"{AUTH}.PermissionsMixin")
SHIPPED = {
    USER: "auth_user",
    GROUP: "auth_group",
    PERMISSION: "auth_permission",
    "django.contrib.contenttypes.models.ContentType": "django_content_type",
    "django.contrib.sessions.models.Session": "django_session",
    "django.contrib.sites.models.Site": "django_site",
    "django.contrib.admin.models.LogEntry": "django_admin_log",
    "rest_framework.authtoken.models.Token": "authtoken_token",
}
_BASES = frozenset(
    {f"{MODELS}.Model", f"{AUTH}.AbstractBaseUser", *USER_BASES, *SHIPPED}
    | {"django.contrib.sessions.base_session.AbstractBaseSession", "mptt.models.MPTTModel"}
    | {"model_utils.models.TimeStampedModel", "django_extensions.db.models.TimeStampedModel"}
    | {"polymorphic.models.PolymorphicModel", "treebeard.mp_tree.MP_Node"}
)


class Declaration(Struct, frozen=True):
    """`parents` are the concrete models whose tables hold its inherited columns."""

    name: str
    label: str
    table: str | None
    is_abstract: bool = False
    is_proxy: bool = False
    parents: tuple[ModelRef, ...] = ()
    clue: Clue | None = None


def field_kind(slot: Slot) -> str:
    """The library class behind a field's declaration; its arguments are not evaluated."""
    callee = slot.run.evaluate(slot.written.callee, slot.frame) if type(slot.written) is ir.Call else None
    if type(callee) is Class:
        return next((base for base in slot.run.info(callee).externals if base.startswith("django.")), "")
    return callee.path if type(callee) is External else ""


@recursive_query(False)
def is_model(project: Project, cls: Class) -> bool:
    """By its base; or, under a base from a package that we do not know, by its fields."""
    if cls.scope is not None or not uses_django(project):
        return False
    run = project.inspector(cls.at)
    info = run.info(cls)
    if not _BASES.isdisjoint(info.externals):
        return True
    foreign = (base for base in info.externals if not base.startswith(("django.", "builtins.", "typing.", "abc.")))
    return any("model" in base.lower() and not base.startswith(("pydantic", "rest_")) for base in foreign) and any(
        (kind := field_kind(slot)).startswith(MODELS) and kind.endswith(("Field", "ForeignKey"))
        for holder in info.lineage
        for slot in fields(run, holder)
    )


@recursive_query(())
def model_classes(project: Project) -> tuple[Class, ...]:
    """Abstract ones too."""
    if not uses_django(project):
        return ()
    bases = (words.extended(base.rpartition(".")[2]) for base in _BASES)
    likely = set(real_files(project, "python", *bases, "ForeignKey", "CharField", "get_user_model"))
    naming = [file for file in real_files(project, "python", "models") if "/migrations/" not in file]
    likely.update(set(real_files(project, "python", "django")) & {file for file in naming if "/models" in file})
    files = filter(likely.__contains__, naming)
    return tuple(with_subclasses(project, (cls for file in files for cls in _models_in(project, file))))


@recursive_query(())
def _models_in(project: Project, file: str) -> tuple[Class, ...]:
    return tuple(cls for cls in classes_in(project, file) if is_model(project, cls))


def option(run: Context, cls: Class, name: str) -> Value:
    """Of the `Meta` that a class declares or inherits."""
    meta = run.member(cls, "Meta") if run.has_member(cls, "Meta") else None
    return run.member(meta, name) if meta and run.has_member(meta, name) else NOTHING


@recursive_query(Declaration("", "", None))
def declaration(project: Project, cls: Class) -> Declaration:
    run = project.inspector(cls.at)
    info = run.info(cls)
    above = {one: declaration(project, one) for one in info.lineage[1:] if is_model(project, one)}
    concrete = [one for one, found in above.items() if not (found.is_abstract or found.is_proxy)]
    parents: tuple[ModelRef, ...] = (*concrete, *(base for base in info.externals if base in SHIPPED))
    holder, _ = run.declaration(cls, "Meta") or (cls, None)
    # Only an abstract model hands its options down, and never `abstract` itself.
    has_options = holder not in above or above[holder].is_abstract
    label, table, proxy = (
        option(run, cls, one) if has_options else NOTHING for one in ("app_label", "db_table", "proxy")
    )
    meta = run.member(cls, "Meta") if "Meta" in info.members else None
    is_abstract = type(meta) is Class and "abstract" in run.info(meta).members and option(run, cls, "abstract") == TRUE
    app, name_at = literal(label) or _app_label(project, folder_of(cls.at.file)), info.name_at(cls)
    if is_abstract:
        return Declaration(info.name, app, None, is_abstract=True)
    if proxy == TRUE and parents:
        clue = Clue("a proxy shares its parent's table", name_at)
        return Declaration(info.name, app, table_of(project, parents[0]), False, True, parents[1:], clue)
    if table == NOTHING:
        return Declaration(info.name, app, f"{app}_{info.name.lower()}", parents=parents)
    written = literal(table)
    name = written and written.rpartition('"."')[2].strip('"')
    return Declaration(info.name, app, name, parents=parents, clue=Clue("named by `Meta.db_table`", name_at))


def table_of(project: Project, model: ModelRef) -> str | None:
    return SHIPPED.get(model) if isinstance(model, str) else declaration(project, model).table


@query
def _configured_apps(project: Project) -> dict[str, str]:
    """The label of each folder that an `AppConfig` describes."""
    found: dict[str, str] = {}
    for cls in with_subclasses(project, classes_mentioning(project, "python", "AppConfig")):
        run = project.inspector(cls.at)
        if name := run.has_member(cls, "name") and literal(run.member(cls, "name")):
            package = resolve_module(project, cls.at.file, name)
            folder = package.file if isinstance(package, ModuleSymbol) else folder_of(cls.at.file)
            label = literal(run.member(cls, "label")) or name.rpartition(".")[2]
            found.setdefault(folder.removesuffix("/__init__.py"), label)
    return found


@query
def _app_label(project: Project, folder: str) -> str:
    configured, exists = _configured_apps(project), project.files.exists
    for one in project.files.folders_above(folder + "/"):
        if one in configured:
            return configured[one]
        has_models = exists(f"{one}/models.py") or exists(f"{one}/models/__init__.py")
        is_inner = not exists(f"{one}/migrations/__init__.py") and exists(f"{folder_of(one)}/migrations/__init__.py")
        if has_models and not is_inner and "/models/" not in project.files.relative(one + "/"):
            return name_of(one)
    return name_of(folder.removesuffix("/models"))


@recursive_query({})
def _by_label(project: Project) -> dict[str, tuple[ModelRef, ...]]:
    found: dict[str, tuple[ModelRef, ...]] = {}
    for cls in model_classes(project):
        own = declaration(project, cls)
        label = f"{own.label}.{own.name}".lower()
        found[label] = (cls, *found.get(label, ())) if not own.is_abstract else found.get(label, ())
    return found


@recursive_query(None)
def labelled(project: Project, label: str, near: str) -> ModelRef | None:
    """The model called `app.Name`; of several projects', the one nearest to a file."""
    app, _, name = label.rpartition(".")
    # Looking by name first spares us the list of all models, which a base such as `get_user_model()` is part of.
    files = (file for file in real_files(project, "python", name) if "model" in project.files.relative(file))
    named = (cls for file in files for cls in classes_in(project, file) if cls.at.unit == name)
    found: Sequence[ModelRef] = [
        cls for cls in named if is_model(project, cls) and declaration(project, cls).label == app
    ]
    found = found or [path for path in SHIPPED if path.lower().endswith(f".{app}.models.{name}".lower())]
    found = found or _by_label(project).get(label.lower(), ())
    return max(found, key=lambda one: shared_depth(one.at.file, near) if isinstance(one, Class) else -1, default=None)


@recursive_query(None)
def user_model(project: Project, near: str) -> ModelRef | None:
    configured = setting(project.inspector(Anchor.in_text(near)), "AUTH_USER_MODEL", near)
    if configured is None:
        return USER
    return labelled(project, label, near) if (label := literal(configured)) else None


def declared_models(project: Project) -> Iterator[Model]:
    found = [(cls, declaration(project, cls)) for cls in model_classes(project)]
    for cls, own in sorted(found, key=lambda pair: pair[1].is_proxy):
        if not own.is_abstract:
            at = project.inspector(cls.at).info(cls).name_at(cls)
            evidence = EvidenceClass.DECLARED if own.clue else EvidenceClass.CONVENTION
            clue = own.clue or Clue(f"named after the app `{own.label}` and the class", at)
            parents = tuple(one.at for one in own.parents if isinstance(one, Class))
            yield Model(cls.at, own.name, own.table, at, evidence, (clue,), parents)


library.models(declared_models)
