"""The routes of `config/routes.js`, the actions that they name, and the policies before those."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Endpoint, Fact, Guard, Handler, Matching, Path
from seamline.domain.values import FALSE, NOTHING, RUNTIME, TRUE, Pattern, Record, Value, items, literal, text
from seamline.libraries.servers import file_routes
from seamline.libraries.servers.path_to_regexp import script_paths
from seamline.libraries.servers.sails.layout import exported, homes, modules_in, own_function
from seamline.rules.context import Context, Project
from seamline.rules.handlers import entry_anchors, wrapped_handler
from seamline.rules.library import Library
from seamline.rules.middleware import checks_of, guards_of
from seamline.rules.routers import is_unread, lost_routes
from seamline.source.formats import read_json, table

library = Library("typescript")
MATCHING = Matching("Sails", "specificity", "ignored", ignore_case=True)
_ADDRESS = re.compile(r"\s*(?:(?P<verb>[a-zA-Z]+)\s+)?(?:r\|(?P<regex>.*)\|[^|]*|(?P<path>\S*))\s*")
_USUAL_METHODS = ("GET", "PUT", "POST", "DELETE", "PATCH")


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    for home in homes(project):
        yield file_routes.application(home, MATCHING, Path())
        yield from _routes_of(project, home)


def _configured(run: Context, home: str, name: str) -> Value:
    file = f"{home}/config/{name}.js"
    return run.module_member(file, "", name) if run.project.files.exists(file) else NOTHING


@query
def _routes_of(project: Project, home: str) -> tuple[Fact, ...]:
    config, router = Anchor.in_text(f"{home}/config/routes.js"), file_routes.router_of(home)
    run = project.inspector(config)
    listed = _configured(run, home, "routes")
    written, targets = entry_anchors(project, listed) if type(listed) is Record else {}, run.merged(listed)
    found = [
        endpoint
        for address, target in targets.fields.items()
        for endpoint in _endpoints(run, home, address, target, written.get(address, config))
    ]
    # Of two with one path, the one that names a method comes first.
    facts: list[Fact] = [*sorted(found, key=lambda one: one.methods in (_USUAL_METHODS, (ANY_METHOD,)))]
    if targets.rest:
        facts.append(lost_routes("part of Sails' table of routes could not be followed", targets.rest, config, router))
    if _has_blueprints(run, home):
        facts.append(lost_routes("the routes that Sails' blueprints add are not read", NOTHING, config, router))
    return tuple(facts)


def _has_blueprints(run: Context, home: str) -> bool:
    if table(read_json(run.project.files, f"{home}/.sailsrc").get("hooks")).get("blueprints") is False:
        return False
    given = run.merged(_configured(run, home, "blueprints")).fields
    for_models = any(given.get(kind, TRUE) != FALSE for kind in ("rest", "shortcuts"))
    return given.get("actions", FALSE) != FALSE or (for_models and bool(modules_in(run.project, home, "models")))


def _endpoints(run: Context, home: str, address: str, target: Value, at: Anchor) -> Iterator[Endpoint]:
    parts = _ADDRESS.fullmatch(address)
    if parts is None:
        return
    verb = (parts["verb"] or "").upper()
    methods = (ANY_METHOD if verb == "ALL" else verb,) if verb else _USUAL_METHODS
    *before, last = items(target) or [RUNTIME]
    identity = _identity(last)
    given = _action(run, home, identity) if identity else _inline_function(last)
    handler = _named(wrapped_handler(run, given, at), identity)
    guards = (*guards_of(run, before, at), *(_policies(run, home, identity, at) if identity else ()))
    for path in script_paths(Pattern(parts["regex"]) if parts["regex"] else text(parts["path"])):
        named = replace(path, clues=(Clue(f"`{address}`", at),))
        yield Endpoint(
            file_routes.router_of(home), methods, named, handler, at,
            injects=checks_of(guards), guards=guards, is_lost=handler is None and is_unread(given),
        )  # fmt: skip


def _identity(target: Value) -> str | None:
    """The name of the action that a target stands for, in the form `folder/controller/action`."""
    given = target.fields if type(target) is Record else {}
    names = (literal(one) for one in (given.get("controller"), given.get("action", target)))
    written = "/".join(filter(None, names)).replace("Controller", "", 1).replace(".", "/").lower()
    return written if written and not written.startswith(("/", "http:", "https:")) else None


def _inline_function(target: Value) -> Value:
    """A view, a redirect or a stock response has none."""
    return target.fields.get("fn") or target.fields.get("target", NOTHING) if type(target) is Record else target


@query
def _files_by_identity(project: Project, home: str, folder: str) -> dict[str, str]:
    return {path.lower(): file for path, file in modules_in(project, home, folder).items()}


def _action(run: Context, home: str, identity: str) -> Value:
    """A file of its own, or a member of a controller. Failing both, a hook may have registered it."""
    files, (controller, _, name) = _files_by_identity(run.project, home, "controllers"), identity.rpartition("/")
    if file := files.get(identity):
        return own_function(run, exported(run, file))
    actions = run.merged(exported(run, file)).fields if (file := files.get(f"{controller}controller")) else {}
    return next((own_function(run, one) for key, one in actions.items() if key.lower() == name), RUNTIME)


def _named(handler: Handler | None, identity: str | None) -> Handler | None:
    """The function in an action's own file has no name that would tell it from the others."""
    is_nameless = handler and handler.name in ("fn", "<anonymous>")
    return replace(handler, name=identity) if handler and identity and is_nameless else handler


def _policies(run: Context, home: str, identity: str, at: Anchor) -> tuple[Guard, ...]:
    """Only the most specific entry applies to an action."""
    entries: dict[str, Value] = {}
    for key, given in run.merged(_configured(run, home, "policies")).fields.items():
        if type(given) is Record:
            entries |= {f"{key.removesuffix('Controller')}/{name}".lower(): one for name, one in given.fields.items()}
        else:
            entries[key.lower()] = given
    segments = identity.split("/")
    keys = (identity, *("/".join((*segments[:length], "*")) for length in reversed(range(len(segments) + 1))))
    listed = items(next((entries[key] for key in keys if key in entries), TRUE))
    files = _files_by_identity(run.project, home, "policies")
    named = ((one, files.get((literal(one) or "").lower())) for one in listed if one != TRUE)
    return guards_of(run, [exported(run, file) if file else one for one, file in named], at)
