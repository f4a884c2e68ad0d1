"""Zodios: a list of endpoints gives an axios client its aliases, and `ZodiosHooks` a hook for each."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.frames import Mode
from seamline.domain.texts import Flat, concat, map_texts, transformed
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    TRUE,
    External,
    Handle,
    Instance,
    Origin,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    is_nothing,
    join,
    literal,
    options,
    present,
    text,
    unknown_from,
)
from seamline.libraries.clients import axios
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.context import Context, Project
from seamline.rules.declarations import files_with_all, script_units_mentioning
from seamline.rules.holders import users_of_made
from seamline.rules.library import CALLED, Library

_CORE = "@zodios/core"
_CLIENT, _HOOKS = f"{_CORE}.Zodios", "@zodios/react.ZodiosHooks"
_ALIAS, _BUILDER, _BASE = f"{_CORE}.<alias>", f"{_CORE}.<builder>", "<base>"
_WITH_BODY = ("post", "put", "patch", "delete")
_PARAMETER = re.compile(r":([a-zA-Z_]\w*)")
_WRITTEN_ALIAS = re.compile(rb"""\balias["']?\s*:\s*["'`]([\w$]+)""")
_CRUD = (
    ("get", "s", "get{}s"), ("get", "s/:id", "get{}"), ("post", "s", "create{}"),
    ("put", "s/:id", "update{}"), ("patch", "s/:id", "patch{}"), ("delete", "s/:id", "delete{}"),
)  # fmt: skip

library = Library("typescript")
library.alias(_CLIENT, f"{_CORE}.ZodiosInstance", f"{_CORE}.ZodiosClass")
library.alias(_HOOKS, f"{_HOOKS}Instance", f"{_HOOKS}Class")


# Lists of endpoints


@library.method(_CORE, "makeApi", "makeEndpoint", "makeParameters", "makeErrors", "asApi")
def unchanged(call: Call) -> Value:
    return call.argument(0)


@library.function(f"{_CORE}.apiBuilder")
@library.method(_BUILDER, "addEndpoint")
def add_endpoint(call: Call) -> Value:
    earlier, more = call.run.elements(call.handle.fields.get("api") or call.run.seq())
    return call.make(_BUILDER, api=call.run.seq([*earlier, *call.arguments[:1]], more))


@library.method(_BUILDER, "build")
def build(call: Call) -> Value:
    return call.handle.fields.get("api", RUNTIME)


@library.function(f"{_CORE}.makeCrudApi")
def crud(call: Call) -> Value | None:
    run, resource = call.run, call.argument(0)
    if not (name := literal(resource)):
        return None
    rows = (
        (verb, concat((text("/"), resource, text(tail))), alias.format(_capital(name))) for verb, tail, alias in _CRUD
    )
    return run.seq(
        [run.record({"method": text(verb), "path": path, "alias": text(alias)}) for verb, path, alias in rows]
    )


@library.function(f"{_CORE}.prefixApi")
def prefix_api(call: Call) -> Value:
    return _prefixed(call.run, call.argument(0), call.argument(1))


@library.function(f"{_CORE}.mergeApis")
def merge_apis(call: Call) -> Value:
    run, apis = call.run, call.run.merged(call.argument(0))
    merged = run.seq((), apis.rest and RUNTIME)
    for prefix, api in apis.fields.items():
        run.extend(merged, _prefixed(run, text(prefix, call.at), api))
    return merged


def _prefixed(run: Context, prefix: Value, api: Value) -> Value:
    def below(endpoint: Value) -> Value:
        path = transformed(concat((prefix, run.member(endpoint, "path"))), lambda whole: whole.removesuffix("/"))
        return run.merged(endpoint, run.record({"path": path})) if type(endpoint) is Record else RUNTIME

    known, more = run.elements(api)
    return run.seq(list(map(below, known)), more and RUNTIME)


def _capital(name: str) -> str:
    return name[:1].upper() + name[1:]


# Clients


@library.function(_CLIENT)
def create(call: Call) -> Value:
    """The base URL is an optional first argument."""
    is_list_first = any(type(one) is Seq for one in options(call.argument(0))) or type(call.argument(1)) is Record
    base, api, settings = (NOTHING, *call.arguments, NOTHING, NOTHING)[:3]
    if len(call.arguments) > 1 and not is_list_first:
        base, api, settings = map(call.argument, range(3))
    written = call.run.merged(settings).fields
    made = written.get("axiosInstance") or call.run.call(
        External(f"{axios.AXIOS}.create"), (option(call, settings, "axiosConfig"),)
    )
    return call.make(_CLIENT, api=api, axios=made, **{_BASE: base})


@library.function(_HOOKS)
def create_hooks(call: Call) -> Value:
    given = call.argument(1)
    client = given.native if type(given) is Instance else given
    return call.make(_HOOKS, **client.fields if type(client) is Handle else {})


@library.method(_CLIENT, "use", "eject")
def use(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return RUNTIME


@library.method(_CLIENT, "get", *_WITH_BODY)
def verb(call: Call) -> Value:
    return _issue(call, text(call.name), call.argument(0), call.argument(1 if call.name == "get" else 2))


@library.method(_CLIENT, "request")
def request(call: Call) -> Value:
    config = call.argument(0)
    return _issue(call, option(call, config, "method"), option(call, config, "url"), config)


@library.method(_HOOKS, "useQuery", "useInfiniteQuery", "useGet", "usePost", "usePut", "usePatch", "useDelete")
def hook(call: Call) -> Value:
    method = "get" if call.name.endswith("Query") else call.name.removeprefix("use").lower()
    return _issue(call, text(method), call.argument(0), call.argument(1))


@library.method(_HOOKS, "useImmutableQuery", "useImmutableInfiniteQuery")
def posting_query(call: Call) -> Value:
    return _issue(call, text("post"), call.argument(0), call.argument(2))


@library.method(_HOOKS, "useMutation")
def mutation(call: Call) -> Value:
    return _issue(call, call.argument(0), call.argument(1), call.argument(2))


@library.attribute((_CLIENT, _HOOKS), "*")
@library.method((_CLIENT, _HOOKS), "[]")
def alias(call: Call) -> Value | None:
    """A name that the list lacks may still be an alias, if a part of the list could not be read."""
    run, client = call.run, call.handle
    name = literal(call.argument(0)) if call.name == "[]" else call.name
    if name in ("constructor", "baseURL") or (client.kind == _HOOKS and not (name or "use").startswith("use")):
        return None
    known, more = run.elements(client.fields.get("api", Unknown("a client known only by its type", Origin.RECEIVER)))
    unread = more or (None if name else call.argument(0))
    found: list[Value] = []
    for endpoint in (one for item in known for one in present(item)):
        written = option(call, endpoint, "alias")
        own = literal(written)
        if own and name == (f"use{_capital(own)}" if client.kind == _HOOKS else own):
            found.append(endpoint)
        elif own is None and present(written):
            unread = unread or written
    if not found and unread is None:
        return None
    endpoint = join(found or [unknown_from(unread or RUNTIME)])
    return Handle(_ALIAS, {**client.fields, "endpoint": endpoint}, None, None, client.kind)


@library.method(_ALIAS, CALLED)
def call_alias(call: Call) -> Value:
    """A body comes before the options, but a mutation's hook is given none."""
    for endpoint in present(call.handle.fields["endpoint"]):
        method, path = option(call, endpoint, "method"), option(call, endpoint, "path")
        has_body = literal(method) in _WITH_BODY
        if call.handle.state == _HOOKS:
            has_body = literal(method) == "post" and option(call, endpoint, "immutable") == TRUE
        if type(endpoint) is Record:
            _issue(call, method, path, call.argument(int(has_body)))
        else:
            send(call, method, path)
    return RESPONSE


def _issue(call: Call, method: Value, path: Value, config: Value) -> Value:
    run, fields = call.run, call.handle.fields
    run.escape(*call.arguments)
    if run.mode is not Mode.REQUESTS or not run.is_recording:
        return RESPONSE
    settings = {"method": method, "url": _filled(call, run.textual(path), option(call, config, "params"))}
    settings |= dict.fromkeys(("data", "params", "headers"), RUNTIME)  # not read here, which is not to say not sent
    base = run.merged(config).fields.get("baseURL") or fields.get(_BASE, NOTHING)
    if not is_nothing(base) and literal(base) != "":
        settings["baseURL"] = base
    for made in present(fields.get("axios", RUNTIME)):
        is_known = made == External(axios.AXIOS) or (type(made) is Handle and made.kind == axios.INSTANCE)
        instance = made if is_known else Handle(axios.INSTANCE, {}, None, None)
        response = run.call(run.member(instance, "request"), (run.record(settings),))
        run.give_up(RESPONSE, (response,), {})
    return RESPONSE


def _filled(call: Call, path: Value, parameters: Value) -> Value:
    def fill(one: Text) -> Value:
        flat = Flat(one)

        def value(match: re.Match[str]) -> str:
            given = option(call, parameters, match[1])
            is_text = is_nothing(given) and flat.string[match.start() - 1 : match.start()] != "/"  # `/books:search`
            return match[0] if is_text else flat.add(RUNTIME if is_nothing(given) else call.run.textual(given))

        return flat.restore(_PARAMETER.sub(value, flat.string)) if ":" in flat.string else one

    return map_texts(path, fill)


@library.senders
def senders(project: Project) -> Iterator[Anchor]:
    if not files_with_all(project, "typescript", "Zodios", "zodios"):
        return
    yield from users_of_made(project, "Zodios", _CLIENT)
    yield from users_of_made(project, "ZodiosHooks", _HOOKS)
    names = [
        name
        for file in files_with_all(project, "typescript", "alias", "method", "path")
        for name in _aliases(project, file)
    ]
    yield from script_units_mentioning(project, (*names, *(f"use{_capital(name)}" for name in names)))


@query
def _aliases(project: Project, file: str) -> tuple[str, ...]:
    return tuple(name.decode() for name in _WRITTEN_ALIAS.findall(project.files.text(file) or b""))
