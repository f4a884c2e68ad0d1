"""Clients that are declared as interfaces: OpenFeign's, and Spring's `@HttpExchange`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import reduce

from seamline.base.anchors import Anchor
from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.domain.texts import Flat, as_text, concat, transformed
from seamline.domain.values import NOTHING, Class, Function, Instance, Unknown, Value, items, join, literal, text
from seamline.libraries.clients.spring_clients import base_of, under, verb_named
from seamline.libraries.servers.spring_mvc import MAPPINGS, mapped_path, verbs_of
from seamline.libraries.wiring.java_annotations import find, inherited
from seamline.libraries.wiring.java_modules import application_of
from seamline.libraries.wiring.java_properties import interpolated, setting
from seamline.rules.call import Call
from seamline.rules.callers import EntryPoint, callers
from seamline.rules.clients import send
from seamline.rules.context import Project
from seamline.rules.declarations import Annotation, classes_in, real_files
from seamline.rules.library import ABSTRACT, Library
from seamline.syntax import ir

library = Library("java")

_CLIENT, _REQUEST_LINE = "org.springframework.cloud.openfeign.FeignClient", "feign.RequestLine"
_FEIGN_BUILDER = "feign.Feign.Builder"
_PROXIES = "org.springframework.web.service.invoker.HttpServiceProxyFactory"
_ADAPTERS = (
    *(f"org.springframework.web.client.support.{kind}Adapter" for kind in ("RestClient", "RestTemplate")),
    "org.springframework.web.reactive.function.client.support.WebClientAdapter",
)
_DECLARING = ("FeignClient", "RequestLine", *(path.rpartition(".")[2] for path in MAPPINGS if "Exchange" in path))
_CONSTRAINED = re.compile(r"\{(\w+):(?:[^{}]|\{[^{}]*\})*\}")
_UNKNOWN_TARGET = Unknown("the target that the client is built with")

library.alias(_CLIENT, "org.springframework.cloud.netflix.feign.FeignClient")
library.declare(_CLIENT, _REQUEST_LINE)


class _Target(Fact, frozen=True):
    """The base URL with which code builds a client for an interface."""

    interface: Class
    base: Value


def _built(call: Call, base: Value) -> Value | None:
    if type(interface := call.argument(0)) is not Class:
        return None
    call.run.emit(_Target(interface, base))
    return call.run.instance_of(interface)


@library.function("feign.Feign.builder")
def feign_builder(call: Call) -> Value:
    return call.make(_FEIGN_BUILDER)


@library.method(_FEIGN_BUILDER, "*")
def configure_feign(call: Call) -> Value | None:
    return _built(call, call.run.textual(call.argument(1))) if call.name == "target" else call.receiver


@library.method(_ADAPTERS, "create", "forClient")
def adapter(call: Call) -> Value:
    return call.make(_PROXIES, base=base_of(call, call.argument(0)))


@library.method(_PROXIES, "*")
def configure_proxies(call: Call) -> Value | None:
    if call.name == "createClient":
        return _built(call, call.handle.fields.get("base", _UNKNOWN_TARGET))
    takes_adapter = call.name in ("builder", "builderFor", "exchangeAdapter", "clientAdapter") and call.arguments
    return call.argument(0) if takes_adapter else call.make(_PROXIES, **call.handle.fields)


@library.senders
def _senders(project: Project) -> Iterator[Anchor]:
    """The callers of the interfaces' methods: they name no library."""
    for file in real_files(project, "java", *_DECLARING):
        for cls in classes_in(project, file):
            run = project.inspector(cls.at)
            for holder in run.info(cls).lineage if run.info(cls).node.kind == "interface" else ():
                for _, method in run.methods(holder):
                    mapped = find(run, method, *MAPPINGS, _REQUEST_LINE)
                    found = callers(project, EntryPoint(method.at.file, method.at.unit), "") if mapped else ()
                    yield from (Anchor(root.file, root.unit, 0) for root in found)


@library.function(ABSTRACT)
def declared_request(call: Call) -> None:
    run, method, this = call.run, call.argument(0), call.this
    if run.mode is not Mode.REQUESTS or type(method) is not Function or type(this) is not Instance:
        return
    mapping = find(run, method, *MAPPINGS, _REQUEST_LINE)
    lineage = run.info(this.cls).lineage
    client = inherited(run, lineage, _CLIENT) if mapping else None
    if mapping is None or not (client or mapping.path.endswith(("Exchange", "RequestLine"))):
        return
    module, shared = application_of(run.project, this.cls.at.file), inherited(run, lineage, *MAPPINGS)
    verb: Value
    if mapping.path == _REQUEST_LINE:
        line = mapping.argument(0, "value")
        verb = text((literal(line) or "").partition(" ")[0])
        own = [transformed(line, lambda written: written.partition(" ")[2].strip())]
    else:  # Spring Cloud's contract defaults to GET
        verb = text(next(iter(verbs_of(mapping) or verbs_of(shared)), "GET" if client else ""))
        own = _filled(call, module, mapped_path(mapping))
    parts = [transformed(one, _without_regexes) for one in (*_filled(call, module, mapped_path(shared)), *own)]
    base = _cloud_base(call, module, client) if client else _built_base(call, this.cls, mapping)
    uri = _argument_of_type(call, method, "URI")
    if client or mapping.path == _REQUEST_LINE:  # to Feign, a URI replaces the target; to Spring, the whole URL
        send(call, verb, reduce(under, parts, uri or base), direct=True)
    else:
        given = _argument_of_type(call, method, "HttpMethod")
        send(
            call,
            verb_named(given) if given else verb,
            under(base, uri) if uri else reduce(under, parts, base),
            direct=True,
        )


def _filled(call: Call, module: str, written: Value) -> list[Value]:
    """The first value with its placeholders filled, unless that leaves nothing."""
    found = (interpolated(call.run.project, module, one) for one in items(written)[:1])
    return [one for one in found if literal(one) != ""]


def _without_regexes(template: str) -> str:
    return _CONSTRAINED.sub(r"{\1}", template)


def _argument_of_type(call: Call, method: Function, name: str) -> Value | None:
    given = zip(call.run.node_of(method).params, call.arguments[1:], strict=False)
    return next((value for param, value in given if ir.dotted(param.type).rpartition(".")[2] == name), None)


def _built_base(call: Call, interface: Class, mapping: Annotation) -> Value:
    targets = call.run.effects(_Target, "Feign" if mapping.path == _REQUEST_LINE else "createClient")
    return join([one.base for one in targets if one.interface == interface] or [_UNKNOWN_TARGET])


def _cloud_base(call: Call, module: str, client: Annotation) -> Value:
    """With no URL in the annotation or the properties, the name is a service's, which discovery resolves."""
    urls, ids, paths = (_filled(call, module, client.argument(None, key)) for key in ("url", "contextId", "path"))
    names = _filled(call, module, client.argument(0, "name", "value"))
    keys = (f"spring.cloud.openfeign.client.config.{literal(one)}.url" for one in (ids or names))
    configured = _filled(call, module, setting(call.run.project, module, *keys) or NOTHING)
    base = next(iter((*urls, *configured, *names)), _UNKNOWN_TARGET)
    base = base if "://" in Flat(as_text(base)).string else concat((text("http://"), base))
    return reduce(under, (transformed(one, lambda path: path.removesuffix("/")) for one in paths), base)
