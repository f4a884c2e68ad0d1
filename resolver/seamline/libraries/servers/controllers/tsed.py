"""Ts.ED: controllers, under the paths at which the server's settings and its modules mount them."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.facts import Application, Fact
from seamline.domain.values import NOTHING, Class, Identity, Record, Value, present, text
from seamline.libraries.servers.controllers import kit
from seamline.libraries.servers.express import MATCHING
from seamline.libraries.servers.path_to_regexp import script_paths
from seamline.rules.context import Project
from seamline.rules.declarations import annotations_of, classes_mentioning, real_files
from seamline.rules.library import Library
from seamline.semantics.script_modules import package_folder
from seamline.source.paths import folder_of

_PACKAGE = "@tsed/common"
_SETTINGS = ("Configuration", "Module")
_STYLE = kit.Style(
    _PACKAGE,
    marks=("Controller",),
    verbs={**kit.verbs("Get Post Put Patch Delete Head Options All"), "OperationPath": kit.NAMED_FIRST},
    middleware=("Use", "UseBefore", "UseBeforeEach", "UseAuth"),
    trails=True,
)

library = Library("typescript")
library.alias(_PACKAGE, "@tsed/di", "@tsed/schema", "@tsed/platform-middlewares")
_STYLE.add_to(library)


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    if not real_files(project, "typescript", "tsed"):
        return
    unmounted, apps = dict.fromkeys(kit.outermost(project, _STYLE)), dict[str, Identity]()
    for holder, prefix, given in _mounts(project):
        app = apps.setdefault(package_folder(project, folder_of(holder.at.file)), Identity(holder.at))
        yield Application(app, MATCHING)
        for cls in kit.listed(project, _STYLE, given, holder.at.file)[0]:
            if cls in kit.outermost(project, _STYLE):
                unmounted.pop(cls, None)
                yield from kit.endpoints(app, kit.actions(project, _STYLE, cls), script_paths(prefix, kit.segments))
    for cls in unmounted:  # only the endings of their paths are known
        yield from kit.endpoints(Identity(cls.at), kit.actions(project, _STYLE, cls))


def _mounts(project: Project) -> Iterator[tuple[Class, Value, Value]]:
    """The class that has the settings, a path, and what is mounted there."""
    for holder in dict.fromkeys(cls for word in _SETTINGS for cls in classes_mentioning(project, "typescript", word)):
        run = project.inspector(holder.at)
        for one in annotations_of(run, holder):
            is_settings = one.path.removeprefix(_PACKAGE + ".") in _SETTINGS
            for mounts in present(run.member(one.argument(0), "mount") if is_settings else NOTHING):
                for path, given in mounts.fields.items() if type(mounts) is Record else ():
                    yield holder, text(path, one.at), given
