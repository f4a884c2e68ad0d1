"""consign: it calls what each module of some folders exports, and hangs the results on the application."""

from __future__ import annotations

from msgspec import Struct

from seamline.domain.facts import Path
from seamline.domain.values import Function, Handle, Record, Unknown, Value, literal, text
from seamline.libraries.servers.loading.folders import files_below
from seamline.libraries.servers.loading.node import module_at, working_folder
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import Library
from seamline.source.paths import joined

_LOADER = "consign.Consign"

library = Library("typescript")


class _Loader(Struct, frozen=True):
    """`top` is None once a folder's name is unknown."""

    top: str | None
    files: tuple[str, ...] = ()
    excludes: bool = False


@library.function("consign")
def create(call: Call) -> Value:
    given, home = literal(option(call, call.argument(0), "cwd", text("."))), literal(working_folder(call))
    return call.make(_LOADER, _Loader(joined(home, given) if given and home else None))


@library.method(_LOADER, "include", "exclude", "then")
def choose(call: Call) -> Value:
    """`then` does what the call before it did."""
    loader, named, project = call.handle.state, literal(call.argument(0)), call.run.project
    if loader is None or loader.top is None or named is None:
        return call.make(_LOADER, _Loader(None))
    places = [joined(loader.top, one.strip()) for one in named.split(",")]
    below = (f"{place}/{file}" for place in places for file in sorted(files_below(project, place)))
    found = [file for file in (*filter(project.files.exists, places), *below) if file.endswith(".js")]
    excludes = call.name == "exclude" or (call.name == "then" and loader.excludes)
    files = [one for one in loader.files if one not in found] if excludes else [*loader.files, *found]
    return call.make(_LOADER, _Loader(loader.top, tuple(dict.fromkeys(files)), excludes))


@library.method(_LOADER, "into")
def load(call: Call) -> Value:
    run, loader, app = call.run, call.handle.state, call.argument(0)
    if loader is None or loader.top is None:
        routers.mount(call, app, Unknown("a folder whose name is not known"), [Path()])
        return call.receiver
    # Another statement made the application, so the modules get a copy that this run may add to.
    own = Handle(app.kind, dict(app.fields), None, app.identity, app.state) if type(app) is Handle else app
    for number, file in enumerate(loader.files):
        module = module_at(run, file)
        with run.iteration(number):
            made = run.call(module, (own, *call.arguments[1:])) if type(module) is Function else module
        *folders, name = file.removeprefix(loader.top + "/").removesuffix(".js").split("/")
        members = own.fields if own is not app and type(own) is Handle else {}
        for folder in folders:
            inner = members.setdefault(folder, run.record({}))
            members = inner.fields if type(inner) is Record and run.owns(inner) else {}
        members.setdefault(name, made)
    return call.receiver
