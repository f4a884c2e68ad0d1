"""Clients with little to them: apisauce, alova, Better Fetch, Hey API, Capacitor and Nest's `HttpService`."""

from __future__ import annotations

import re

from seamline.domain.facts import Fact
from seamline.domain.texts import Flat, as_text, transformed
from seamline.domain.values import (
    NOTHING,
    External,
    Identity,
    Origin,
    Unknown,
    Value,
    is_nothing,
    join,
    options,
    present,
    text,
)
from seamline.libraries.clients import axios
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import base_option, last_argument, option, send
from seamline.rules.library import CALLED, Library

library = Library("typescript", client_words=("Get", "Post", "Put", "Patch", "Delete", "betterFetch", "CapacitorHttp"))
_VERBS = ("get", "post", "put", "patch", "delete", "head")
_BASE = "<base>"


def _base(call: Call) -> Value:
    return call.handle.fields.get(_BASE) or Unknown("the base URL of a client known only by its type", Origin.RECEIVER)


def _issue(call: Call, method: Value | str, base: Value, path: Value, *, direct: bool = False) -> Value:
    send(call, method, urls.appended(call.run.textual(base), call.run.textual(path)), direct=direct)
    call.run.escape(*call.arguments)
    return RESPONSE


# apisauce

SAUCE = "apisauce.ApisauceInstance"
library.alias("apisauce", "apisauce.default")


@library.function("apisauce.create")
def create_sauce(call: Call) -> Value:
    made = call.run.call(External(f"{axios.AXIOS}.create"), call.arguments)
    given = call.run.merged(call.argument(0)).fields.get("axiosInstance")
    return call.make(SAUCE, axiosInstance=given or made)


@library.method(SAUCE, *_VERBS, "any", "setBaseURL")
def through_axios(call: Call) -> Value:
    """Every verb takes the config third."""
    run, instance = (
        call.run,
        call.handle.fields.get("axiosInstance") or call.make(axios.INSTANCE, **{axios.BASE: _base(call)}),
    )
    if call.name == "setBaseURL":
        run.set_member(instance, "defaults.baseURL", call.argument(0))
        return call.receiver
    own = run.record({"url": call.argument(0), "method": text(call.name)})
    config = call.argument(0) if call.name == "any" else run.merged(call.argument(2), own)
    run.call(run.member(instance, "request"), (config,))
    return RESPONSE


# alova

ALOVA = "alova.Alova"


@library.function("alova.createAlova")
def create_alova(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.make(ALOVA, **{_BASE: option(call, call.argument(0), "baseURL")})


@library.method(ALOVA, "Get", "Post", "Put", "Patch", "Delete", "Head", "Options", "Request")
def alova_method(call: Call) -> Value:
    """What it returns is made in order to be sent."""
    first = call.argument(0)
    if call.name == "Request":
        return _issue(call, option(call, first, "method", text("GET")), _base(call), option(call, first, "url"))
    return _issue(call, call.name, _base(call), first)


# Better Fetch

BETTER_FETCH, BETTER_CLIENT = "@better-fetch/fetch.betterFetch", "@better-fetch/fetch.BetterFetch"
_METHOD_IN_PATH = re.compile(r"^@(get|post|put|patch|delete)(?=/)")


@library.function("@better-fetch/fetch.createFetch")
def create_better_fetch(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.make(BETTER_CLIENT, **{_BASE: option(call, call.argument(0), "baseURL")})


@library.function(BETTER_FETCH)
@library.method(BETTER_CLIENT, CALLED)
def better_fetch(call: Call) -> Value:
    """The method may lead the path. Failing that, a body makes it a POST."""
    given = last_argument(call, 1)
    base = base_option(call, given, "baseURL", NOTHING if call.path == BETTER_FETCH else _base(call))
    by_body = join([text("GET" if is_nothing(body) else "POST") for body in options(option(call, given, "body"))])
    for path in present(call.argument(0)):
        leading = _METHOD_IN_PATH.match(Flat(as_text(path)).string)
        method = option(call, given, "method", text(leading[1]) if leading else by_body)
        _issue(call, method, base, transformed(path, lambda flat: _METHOD_IN_PATH.sub("", flat)))
    return RESPONSE


# Hey API, before its client was generated along with the rest

HEY, HEY_CLIENT = "@hey-api/client-fetch", "@hey-api/client-fetch.Client"
library.alias(HEY, "@hey-api/client-axios", "@hey-api/client-next")


class BaseSet(Fact, frozen=True):
    client: Identity
    base: Value


def _configured_base(call: Call) -> Value:
    """Its axios flavour spells the key differently."""
    config = call.argument(0)
    return option(call, config, "baseURL" if "baseURL" in call.run.merged(config).fields else "baseUrl")


@library.method(HEY, "createConfig")
def create_config(call: Call) -> Value:
    return call.run.merged(call.argument(0))


@library.method(HEY, "createClient")
def create_hey_client(call: Call) -> Value:
    return call.make(HEY_CLIENT, **{_BASE: _configured_base(call)})


@library.method(HEY_CLIENT, "setConfig")
def set_config(call: Call) -> Value:
    client, base = call.handle, _configured_base(call)
    if not is_nothing(base) and call.run.owns(client):
        call.run.store(client, _BASE, base)
    elif not is_nothing(base) and client.identity:
        call.run.emit(BaseSet(client.identity, base))
    call.run.escape(*call.arguments)
    return NOTHING


@library.method(HEY_CLIENT, *_VERBS, "options", "request")
def hey_request(call: Call) -> Value:
    given = call.argument(0)
    later = [fact.base for fact in call.run.effects(BaseSet, "setConfig") if fact.client == call.handle.identity]
    name = "baseURL" if "baseURL" in call.run.merged(given).fields else "baseUrl"
    method = option(call, given, "method", text("GET")) if call.name == "request" else call.name
    return _issue(
        call, method, base_option(call, given, name, join(later or [_base(call)])), option(call, given, "url")
    )


# Nest

HTTP_SERVICE = "@nestjs/axios.HttpService"
library.alias(HTTP_SERVICE, f"{HTTP_SERVICE}.axiosRef")


@library.method(HTTP_SERVICE, *_VERBS, "request")
def http_service(call: Call) -> Value:
    """The base that its module may register is not read."""
    first, unknown = call.argument(0), Unknown("the base URL that `HttpModule` may be registered with")
    if call.name == "request":
        method, url = option(call, first, "method", text("GET")), option(call, first, "url")
        return _issue(call, method, option(call, first, "baseURL", unknown), url, direct=True)
    config = call.argument(2 if call.name in ("post", "put", "patch") else 1)
    return _issue(call, call.name, option(call, config, "baseURL", unknown), first, direct=True)


# Capacitor


@library.method("@capacitor/core.CapacitorHttp", *_VERBS[:5], "request")
def native_request(call: Call) -> Value:
    given = call.argument(0)
    send(
        call,
        option(call, given, "method", text("GET")) if call.name == "request" else call.name,
        option(call, given, "url"),
    )
    return RESPONSE
