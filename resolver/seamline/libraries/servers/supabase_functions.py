"""Supabase's Edge Functions: a folder each under `supabase/functions`, and the client's `functions.invoke`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Application, Endpoint, Fact, Guard, Matching, Path
from seamline.domain.patterns import RoutePattern
from seamline.domain.texts import concat
from seamline.domain.values import Identity, Value, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.orms.supabase import CLIENT
from seamline.libraries.proxies.config_scripts import files_named
from seamline.libraries.servers.by_hand.listeners import web_listener
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.context import Project
from seamline.rules.declarations import script_units_mentioning
from seamline.rules.handlers import wrapped_handler
from seamline.rules.library import Library
from seamline.rules.routers import BELOW
from seamline.source.paths import folder_of, name_of

_FOLDER, _PREFIX = "/supabase/functions/", "/functions/v1/"
_FUNCTIONS = "@supabase/functions-js.FunctionsClient"

library = Library("typescript")
MATCHING = Matching("Supabase", "specificity", "ignored")


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    files = _entry_files(project)
    yield from (Application(router, MATCHING) for router in dict.fromkeys(map(_router_of, files)))
    yield from (endpoint for file in files for endpoint in _endpoints(project, file))


def _entry_files(project: Project) -> tuple[str, ...]:
    return files_named(project, _FOLDER + r"[^/_][^/]*/index\.[jt]sx?$")


def _router_of(file: str) -> Identity:
    return Identity(Anchor.in_text(file.rpartition(_FOLDER)[0] + _FOLDER.rstrip("/")))


@query
def _endpoints(project: Project, file: str) -> tuple[Endpoint, ...]:
    """A function also takes the paths below its name. One that hands them to a framework has that one's routes."""
    at, name = Anchor.in_text(file), name_of(folder_of(file))
    handler = wrapped_handler(project.inspector(at), web_listener(project, file), at)
    if handler is None:
        return ()
    named = replace(handler, name=name) if handler.name in ("<anonymous>", "fetch") else handler
    path = Path(RoutePattern.of(_PREFIX + name), (Clue(f"the folder `{name}` names the function", at),))
    paths = (path, replace(path + BELOW, alias=True))
    return tuple(
        Endpoint(_router_of(file), (ANY_METHOD,), one, named, handler.at, guards=(Guard(at),)) for one in paths
    )


@library.attribute(CLIENT, "functions")
def functions(call: Call) -> Value:
    return call.make(_FUNCTIONS)


@library.method(_FUNCTIONS, "invoke")
def invoke(call: Call) -> Value:
    """The functions of the workspace are those that are deployed, whatever the client's host."""
    url = concat([text(_PREFIX), call.run.textual(call.argument(0, "function_name"))])
    if _entry_files(call.run.project):
        send(call, option(call, call.argument(1), "method", text("POST")), url, direct=True)
    return RESPONSE


@library.senders
def senders(project: Project) -> Iterable[Anchor]:
    return script_units_mentioning(project, ["invoke"]) if _entry_files(project) else ()
