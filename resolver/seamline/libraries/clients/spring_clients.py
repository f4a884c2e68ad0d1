"""Spring's HTTP clients: `RestTemplate`, `RestClient`, `WebClient`, and the test clients."""

from __future__ import annotations

import re
from itertools import pairwise

from seamline.base.memo import query
from seamline.domain.texts import EMPTY, Flat, as_text, concat, interleaved, is_hole, transformed
from seamline.domain.values import External, Function, Handle, Unknown, Value, join, present, text
from seamline.libraries.servers.java_paths import VERBS, context_path
from seamline.libraries.wiring.java_modules import application_of
from seamline.libraries.wiring.spring_beans import bean_results
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library

_TEMPLATE_VERBS = {
    **{f"{verb}For{result}": verb for verb in ("get", "post", "patch") for result in ("Object", "Entity")},
    **{"postForLocation": "post", "put": "put", "delete": "delete", "headForHeaders": "head"},
    "optionsForAllow": "options",
}
_SENDING = (*(name for name in _TEMPLATE_VERBS if "For" in name), "exchange", "retrieve", "exchangeToMono", "perform")

library = Library("java", client_words=(*_SENDING, "restTemplate", "uri"))

_WEB, _TEST = "org.springframework.web", "org.springframework.test.web"
_REST_TEMPLATE = f"{_WEB}.client.RestTemplate"
_TEST_TEMPLATE = "org.springframework.boot.test.web.client.TestRestTemplate"
_TEMPLATE_BUILDER = "org.springframework.boot.web.client.RestTemplateBuilder"
_TEMPLATES = (_REST_TEMPLATE, f"{_WEB}.client.RestOperations", _TEST_TEMPLATE)
_TEST_CLIENTS = (
    f"{_TEST}.reactive.server.WebTestClient",
    f"{_TEST}.servlet.client.RestTestClient",
    f"{_TEST}.servlet.assertj.MockMvcTester",
)
_CLIENTS = (f"{_WEB}.client.RestClient", f"{_WEB}.reactive.function.client.WebClient", *_TEST_CLIENTS)
_BUILDERS = (*(f"{kind}.Builder" for kind in _CLIENTS), _TEMPLATE_BUILDER)
_MOCK_REQUESTS = f"{_TEST}.servlet.request.MockMvcRequestBuilders"
_REQUEST = f"{_WEB}.client.RequestSpec"
_ENTITY = "org.springframework.http.RequestEntity"
_HTTP_METHOD = "org.springframework.http.HttpMethod"
_URI = f"{_WEB}.util.UriComponentsBuilder"
_URI_FACTORY = f"{_WEB}.util.DefaultUriBuilderFactory"
_METHODS = tuple(verb.lower() for verb in VERBS)
_BASE, _URL, _VERB = "<base>", "<url>", "<verb>"
_UNKNOWN_BASE = Unknown("the client's base URL")

library.alias(_MOCK_REQUESTS, "org.springframework.restdocs.mockmvc.RestDocumentationRequestBuilders")
library.alias(_TEST_TEMPLATE, "org.springframework.boot.resttestclient.TestRestTemplate")
library.alias(_TEMPLATE_BUILDER, "org.springframework.boot.restclient.RestTemplateBuilder")
library.declare(_HTTP_METHOD)


def verb_named(value: Value) -> Value:
    """By a constant of `HttpMethod`."""
    return join(text(one.path.rpartition(".")[2]) if type(one) is External else one for one in present(value))


def _own_root(call: Call) -> Value:
    """Test clients address the application from inside its context path."""
    project = call.run.project
    pattern = context_path(project, application_of(project, call.at.file)).pattern
    return _UNKNOWN_BASE if pattern.gap else text(str(pattern)) if pattern.tokens else EMPTY


def base_of(call: Call, client: Value) -> Value:
    client = call.run.refine(client)
    if type(client) is not Handle:
        return _UNKNOWN_BASE
    if _BASE in client.fields:
        return client.fields[_BASE]
    if client.kind in (*_TEST_CLIENTS, _TEST_TEMPLATE):
        return _own_root(call)
    beans = _bean_bases(call.run.project, client.kind, application_of(call.run.project, call.at.file))
    return beans[0] if len(beans) == 1 and client.identity is None else _UNKNOWN_BASE


@query
def _bean_bases(project: Project, kind: str, module: str) -> tuple[Value, ...]:
    """The base URL of each client of this kind that the application declares as a bean."""
    files = real_files(project, "java", kind.rpartition(".")[2])
    beans = (one for file in files if application_of(project, file) == module for one in bean_results(project, file))
    return tuple(one.fields.get(_BASE, _UNKNOWN_BASE) for one in beans if type(one) is Handle and one.kind == kind)


def under(base: Value, url: Value) -> Value:
    """A URL that names its own host, or may, is left as it is."""

    def resolved(one: Value) -> Value:
        flat = Flat(as_text(one)).string
        if (
            "://" in flat.partition("?")[0]
            or flat.startswith("//")
            or (is_hole(flat[:1] or "/") and base in (_UNKNOWN_BASE, EMPTY))
        ):
            return one
        before = Flat(as_text(base)).string if len(present(base)) == 1 else ""
        if before.endswith("/") and flat.startswith("/"):
            return concat((transformed(base, lambda known: known.rstrip("/")), one))
        return concat((base, one) if before.endswith("/") or flat[:1] in "/?" else (base, text("/"), one))

    return join(map(resolved, present(url) or (EMPTY,)))


# Making clients


@library.function(_REST_TEMPLATE, _TEST_TEMPLATE, _TEMPLATE_BUILDER)
def constructed(call: Call) -> Value:
    return call.make(call.path)


@library.method(_CLIENTS, "create")
def create(call: Call) -> Value:
    given = call.argument(0)
    return call.make(call.handle.kind, **({_BASE: given} if present(given) and type(given) is not Handle else {}))


@library.method(_CLIENTS, "builder", "mutate", "bindToServer", "bindToController", "bindToApplicationContext")
def builder(call: Call) -> Value:
    return call.make(call.handle.kind + ".Builder", **call.handle.fields)


@library.method(_BUILDERS, "*")
def build(call: Call) -> Value:
    kind, fields = call.handle.kind, call.handle.fields
    if call.name == "build":
        return call.make(_REST_TEMPLATE if kind == _TEMPLATE_BUILDER else kind.removesuffix(".Builder"), **fields)
    if call.name in ("baseUrl", "rootUri", "baseUri", "uriBuilderFactory", "uriTemplateHandler"):
        return call.make(kind, **{_BASE: set_base(call)})
    return call.receiver


@library.function(_URI_FACTORY)
def uri_factory(call: Call) -> Value:
    return call.make(_URI_FACTORY, **({_BASE: call.run.textual(call.argument(0))} if call.arguments else {}))


@library.method(_REST_TEMPLATE, "setUriTemplateHandler")
def set_base(call: Call) -> Value:
    given = call.argument(0)
    is_factory = call.name.endswith(("Factory", "Handler"))
    held = given.fields.get(_BASE, _UNKNOWN_BASE) if type(given) is Handle else _UNKNOWN_BASE
    base = held if is_factory else call.run.textual(given)
    call.run.set_member(call.handle, _BASE, base)
    return base


# Sending


@library.method(_TEMPLATES, *_TEMPLATE_VERBS)
def template_request(call: Call) -> None:
    send(
        call,
        _TEMPLATE_VERBS[call.name],
        under(base_of(call, call.handle), call.run.textual(call.argument(0))),
        direct=True,
    )


@library.method(_TEMPLATES, "exchange", "execute")
def exchange(call: Call) -> None:
    url, verb = call.argument(0), verb_named(call.argument(1))
    if type(url) is Handle and _VERB in url.fields:
        verb, url = url.fields[_VERB], url.fields[_URL]
    send(call, verb, under(base_of(call, call.handle), call.run.textual(url)), direct=True)


@library.method(_ENTITY, *_METHODS)
def request_entity(call: Call) -> Value:
    return call.make(_ENTITY, **{_VERB: text(call.name), _URL: call.argument(0)})


@library.function(_ENTITY, f"{_ENTITY}.method")
def entity_with_method(call: Call) -> Value | None:
    """A body and headers may come before the method, and the URL follows it."""
    for verb, url in pairwise(call.arguments):
        if type(verb) is External and verb.path.startswith(_HTTP_METHOD):
            return call.make(_ENTITY, **{_VERB: verb_named(verb), _URL: url})
    return None


@library.method(_ENTITY, "accept", "contentType", "header", "headers", "body", "build")
@library.method(_REQUEST, "accept", "contentType", "header", "headers")
@library.method(_CLIENTS, "mutateWith")
def unchanged(call: Call) -> Value:
    return call.receiver


@library.method(_CLIENTS, *_METHODS, "method")
def request(call: Call) -> Value:
    verb = verb_named(call.argument(0)) if call.name == "method" else text(call.name)
    return call.make(_REQUEST, **{_VERB: verb, _BASE: base_of(call, call.handle)})


@library.method(_REQUEST, "uri", "retrieve")
def uri(call: Call) -> None:
    given, fields = call.argument(0), call.handle.fields
    if type(given) is Function:
        given = call.run.call(given, (call.make(_URI, **{_URL: EMPTY}),))
    send(call, fields[_VERB], under(fields[_BASE], call.run.textual(given)), direct=True)


@library.method(_MOCK_REQUESTS, *_METHODS, "multipart", "request")
def mock_request(call: Call) -> None:
    first = call.argument(0)
    names_verb = call.name == "request" or type(first) is External
    verb = verb_named(first) if names_verb else text("POST" if call.name == "multipart" else call.name)
    send(call, verb, concat((_own_root(call), call.run.textual(call.argument(int(names_verb))))), direct=True)


# `UriComponentsBuilder`


@library.method(_URI, "fromHttpUrl", "fromUriString", "fromUri", "fromPath", "newInstance")
def uri_builder(call: Call) -> Value:
    return call.make(_URI, **{_URL: call.run.textual(call.argument(0)) if call.arguments else EMPTY})


@library.method(_URI, "toString", "toUriString", "toUri")
def uri_text(call: Call) -> Value:
    return call.handle.fields.get(_URL, Unknown("a URI that is built elsewhere"))


@library.method(_URI, "path", "pathSegment", "host")
def uri_part(call: Call) -> Value:
    parts = [call.run.textual(one) for one in call.arguments]
    if call.name == "host":
        url = concat((text("//"), *parts, uri_text(call)))
    else:
        url = interleaved((uri_text(call), *parts), text("/") if call.name == "pathSegment" else EMPTY)
        url = transformed(url, lambda flat: re.sub(r"(?<=[^:/])//+", "/", flat))
    call.run.set_member(call.handle, _URL, url)
    return call.receiver


@library.method(_URI, "queryParam", "queryParams", "queryParamIfPresent", "query", "scheme", "port", "encode")
@library.method(_URI, "build", "buildAndExpand", "expand")
def same_path(call: Call) -> Value:
    return call.receiver
