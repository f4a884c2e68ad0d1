"""Nuxt's auth module, which sends to the endpoints that its strategies list."""

from __future__ import annotations

from seamline.domain.frames import Mode
from seamline.domain.texts import concat
from seamline.domain.values import (
    RUNTIME,
    Piece,
    Record,
    Text,
    Value,
    is_nothing,
    literal,
    present,
    text,
)
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.nuxt import AUTH, module_axios
from seamline.libraries.clients.nuxt_project import (
    config_file,
    configuration,
)
from seamline.libraries.languages.object_literals import nested_option
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import ROOT, Library
from seamline.semantics.names import module_scope

library = Library("typescript", client_words=("$auth",))
_AUTH_METHODS = {"login": "POST", "logout": "POST", "refresh": "POST"}
_AUTH_ENDPOINTS = {"loginWith": "login", "fetchUser": "user", "refreshTokens": "refresh"}


@library.function(ROOT)
def configured_endpoints(call: Call) -> None:
    """Each endpoint in the configuration is a site."""
    project, file = call.run.project, call.at.file
    if config_file(project, file) == file and module_scope(project, file).exports.get("default") == call.at.unit:
        for key, strategy in _strategies(call, call.argument(0)).items():
            for name, endpoint in _endpoints(call, key, strategy).items():
                _send_to(call, name, endpoint, as_site=True)


def _strategies(call: Call, config: Value) -> dict[str, Value]:
    return call.run.merged(nested_option(call, config, "auth", "strategies")).fields


@library.method(AUTH, "login", "logout", *_AUTH_ENDPOINTS)
def auth_action(call: Call) -> Value:
    """All but `loginWith` use whichever strategy is current."""
    name = _AUTH_ENDPOINTS.get(call.name, call.name)
    chosen = literal(call.argument(0)) if call.name == "loginWith" else None
    for key, strategy in _strategies(call, configuration(call)).items():
        if chosen in (None, key):
            _send_to(call, name, _endpoints(call, key, strategy).get(name, RUNTIME), as_site=False)
    return RESPONSE


def _endpoints(call: Call, key: str, strategy: Value) -> dict[str, Value]:
    """The `local` and `cookie` schemes never refresh, whatever their strategy lists."""
    listed = call.run.merged(option(call, strategy, "endpoints")).fields
    never_refreshes = literal(option(call, strategy, "scheme", text(key))) in ("local", "cookie")
    return {name: endpoint for name, endpoint in listed.items() if not (never_refreshes and name == "refresh")}


def _send_to(call: Call, name: str, endpoint: Value, *, as_site: bool) -> None:
    run = call.run
    if (
        type(endpoint) is not Record
        or run.mode is not Mode.REQUESTS
        or is_nothing(url := option(call, endpoint, "url"))
    ):
        return
    config = run.merged(run.record({"method": text(_AUTH_METHODS.get(name, "GET"))}), endpoint)
    pieces = (part for one in present(concat([url])) if type(one) is Text for part in reversed(one.parts))
    written = next((part.at for part in pieces if type(part) is Piece and part.at), None)
    run.call(run.member(module_axios(call), "request"), (config,), at=written if as_site else None)
