"""Better Auth's client: each member is a segment of the path, and calling one sends the request."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.domain.texts import concat, is_hole, transformed
from seamline.domain.values import (
    RUNTIME,
    Handle,
    Record,
    Unknown,
    Value,
    is_nothing,
    join,
    options,
    present,
    text,
)
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.context import Project
from seamline.rules.holders import users_of_made
from seamline.rules.library import CALLED, Library

_PACKAGE, _CREATE = "better-auth/client", "createAuthClient"
_CLIENT, _BASE, _PATH = f"{_PACKAGE}.<path>", "<base>", "<path>"
_POSTS = """/sign-out /revoke-sessions /revoke-other-sessions /delete-user /delete-anonymous-user /device/code
    /device/token /device/approve /device/deny /admin/impersonate-user /admin/stop-impersonating /sign-in/anonymous
    /siwe/nonce /siwe/get-nonce /two-factor/disable /two-factor/enable /two-factor/send-otp /two-factor/get-totp-uri
    /two-factor/generate-backup-codes /two-factor/verify-totp /two-factor/verify-otp /two-factor/verify-backup-code"""
_GETS = "/admin/list-users /device /organization/get-full-organization /organization/list-user-teams"
_METHODS = {**dict.fromkeys(_POSTS.split(), "POST"), **dict.fromkeys(_GETS.split(), "GET")}
# The server takes these only with a body.
_HAS_BODY = r"/sign-(?:in|up)/|.*/(?:create|update|change|delete|set|send|reset|request|revoke|remove|add|invite)\b"
# Stores, hooks, and the functions of plugins, which work in the browser or choose their own requests.
_NO_PATH = (
    r"\$\w+|use[A-Z]\w*|\w+LastUsedLoginMethod|checkRolePermission|hydrateSession|getCookie|oneTap|addPasskey|jwks"
)

library = Library("typescript")
library.alias(_PACKAGE, *(f"better-auth/{name}" for name in ("react", "vue", "svelte", "solid", "lynx")))


@library.method(_PACKAGE, _CREATE)
def create(call: Call) -> Value:
    """A base URL with no path gains the base path."""
    settings = call.argument(0)
    path = option(call, settings, "basePath", text("/api/auth", call.at))
    bases = [
        flat.restore(flat.string) if _has_path(parts["pathname"]) else urls.appended(flat.restore(flat.string), path)
        for flat, parts in urls.parts_of(call.run.textual(option(call, settings, "baseURL", text(""))))
    ]
    return call.make(_CLIENT, "", **{_BASE: transformed(join(bases), lambda url: url.rstrip("/")), _PATH: text("")})


def _has_path(pathname: str) -> bool:
    return any(not is_hole(character) for character in pathname.strip("/"))


@library.attribute(_CLIENT, "*")
def segment(call: Call) -> Value:
    client, name = call.handle, "getSession" if call.name == "useSession" else call.name
    if re.fullmatch(_NO_PATH, name) or (client.state == "/sign-in" and name in ("passkey", "popup")):
        return RUNTIME
    added = "/" + re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "-", name).lower()
    path = concat([client.fields.get(_PATH, RUNTIME), text(added, call.at)])
    return Handle(_CLIENT, {**client.fields, _PATH: path}, None, None, (client.state or "") + added)


@library.method(_CLIENT, "$fetch")
def fetch(call: Call) -> Value:
    given = call.argument(1)
    default = "POST" if present(option(call, given, "body")) else "GET"
    url = urls.appended(call.handle.fields.get(_BASE, RUNTIME), call.argument(0))
    send(call, option(call, given, "method", text(default)), url)
    return RUNTIME


@library.method(_CLIENT, CALLED)
def request(call: Call) -> Value:
    path, fields = call.handle.state or "", call.handle.fields
    method = (
        text(_METHODS[path]) if path in _METHODS else join([_method(one, path) for one in options(call.argument(0))])
    )
    for given in (call.argument(1), option(call, call.argument(0), "fetchOptions")):
        if path not in _METHODS and type(given) is Record:
            method = given.fields.get("method", method)
    send(call, method, concat([fields.get(_BASE, RUNTIME), fields.get(_PATH, RUNTIME)]))
    call.run.escape(*call.arguments)
    return RUNTIME


def _method(argument: Value, path: str) -> Value:
    """It posts if the argument has anything for a body."""
    if type(argument) is Record and not argument.fields.keys() <= {"query", "fetchOptions"}:
        return text("POST")
    if is_nothing(argument) or path == "/get-session" or (type(argument) is Record and argument.rest is None):
        return text("GET")
    return text("POST") if re.match(_HAS_BODY, path) else Unknown("the method")


@library.senders
def users_of_clients(project: Project) -> Iterator[Anchor]:
    return users_of_made(project, _CREATE, _CLIENT)
