"""The URLs that a project adds to Django's admin, in the `get_urls` of a `ModelAdmin` or an `AdminSite`."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor, Clue
from seamline.domain.facts import Path
from seamline.domain.patterns import RoutePattern
from seamline.domain.values import Class, External, Instance, Value, items
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import annotation, annotations_of, classes_mentioning, name_of, with_subclasses
from seamline.rules.library import Library
from seamline.semantics.users import mentions
from seamline.syntax import ir

_ADMIN = "django.contrib.admin"

library = Library("python")
library.alias(_ADMIN, f"{_ADMIN}.sites")


@library.attribute(f"{_ADMIN}.AdminSite", "urls")
def site_urls(call: Call) -> Value:
    return External(call.path, call.this)


def admin_patterns(run: Context, urls: External) -> Iterator[tuple[Path, Value]]:
    """The lists of patterns behind a site's `urls`, each with its prefix."""
    if not urls.path.startswith(_ADMIN):
        return
    if type(site := urls.receiver) is Instance and run.has_member(site, "get_urls"):
        yield Path(), _own_patterns(run, site)
    for cls in with_subclasses(run.project, classes_mentioning(run.project, "python", "get_urls")):
        if any(base.endswith("Admin") for base in run.info(cls).externals) and run.has_member(cls, "get_urls"):
            for model in _models_of(run, cls):
                prefix = f"{_app_label(model)}/{name_of(run, model)[0].lower()}/"
                clue = Clue(f"the admin serves this model under `{prefix}`", cls.at)
                yield Path(RoutePattern.of(prefix), (clue,)), _own_patterns(run, run.instance_of(cls))


def _own_patterns(run: Context, admin: Value) -> Value:
    """Without those that it inherits from the library."""
    return run.seq(run.elements(run.call(run.member(admin, "get_urls")))[0])


def _models_of(run: Context, admin: Class) -> list[Class]:
    """Those that it is registered for, by a decorator or by a statement of its own file."""
    given = [model for one in annotations_of(run, admin) if one.path == f"{_ADMIN}.register" for model in one.arguments]
    for mention in mentions(run.project, admin.at.file, "register"):
        node = run.project.unit(mention.file, mention.unit)
        if type(node) is ir.Call:
            call = annotation(run, node, run.frame_at(Anchor(mention.file, mention.unit, 0)))
            given += items(call.argument(0)) if call.argument(1, "admin_class") == admin else ()
    return [model for model in given if type(model) is Class]


def _app_label(model: Class) -> str:
    """The package that holds its `models` module."""
    folders = model.at.file.removesuffix(".py").split("/")
    return folders[len(folders) - folders[::-1].index("models") - 2] if "models" in folders[1:] else folders[-2]
