"""Clients that are declared as interfaces: OpenFeign's, and Spring's `@HttpExchange`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from seamline.evaluation.callers import Root, callers
from seamline.evaluation.declarations import classes_in, inspector, real_files
from seamline.evaluation.facts import Fact
from seamline.evaluation.library import ABSTRACT, Analysis, Call, Library
from seamline.evaluation.machine import Mode
from seamline.evaluation.requests import send
from seamline.evaluation.texts import Flat, as_text, concat, transformed
from seamline.evaluation.values import Class, Function, Instance, Unknown, Value, items, join, literal, text
from seamline.graph.anchors import Anchor
from seamline.libraries.clients.spring_clients import base_of, under
from seamline.libraries.servers.spring_mvc import MAPPINGS, mapped_path, verbs_of
from seamline.libraries.wiring.java_annotations import find, inherited
from seamline.libraries.wiring.java_modules import application_of
from seamline.libraries.wiring.java_properties import interpolated

library = Library("java")

_CLIENT, _REQUEST_LINE = "org.springframework.cloud.openfeign.FeignClient", "feign.RequestLine"
_FEIGN_BUILDER = "feign.Feign.Builder"
_PROXIES = "org.springframework.web.service.invoker.HttpServiceProxyFactory"
_ADAPTERS = (
    *(f"org.springframework.web.client.support.{kind}Adapter" for kind in ("RestClient", "RestTemplate")),
    "org.springframework.web.reactive.function.client.support.WebClientAdapter",
)
_DECLARING = ("FeignClient", "RequestLine", *(path.rpartition(".")[2] for path in MAPPINGS if "Exchange" in path))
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
def _senders(analysis: Analysis) -> Iterator[Anchor]:
    """The callers of the interfaces' methods: they name no library."""
    for file in real_files(analysis, "java", *_DECLARING):
        for cls in classes_in(analysis, file):
            run = inspector(analysis, cls.at)
            for holder in run.info(cls).lineage if run.info(cls).node.kind == "interface" else ():
                for _, method in run.methods(holder):
                    mapped = find(run, method, *MAPPINGS, _REQUEST_LINE)
                    found = callers(analysis, Root(method.at.file, method.at.unit), "") if mapped else ()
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
    module = application_of(run.analysis, this.cls.at.file)

    def filled(value: Value) -> list[Value]:
        return [interpolated(run.analysis, module, one) for one in items(value)[:1] if literal(one) != ""]

    targets = run.effects(_Target, "Feign" if mapping.path == _REQUEST_LINE else "createClient") if not client else []
    base = join([one.base for one in targets if one.interface == this.cls] or [_UNKNOWN_TARGET])
    parts = filled(mapped_path(inherited(run, lineage, *MAPPINGS)))
    if client:
        # With no URL, the name is a service's, which discovery resolves.
        hosts = filled(client.argument(None, "url")) + filled(client.argument(0, "name", "value"))
        base = next(iter(hosts), base)
        base = base if "://" in Flat(as_text(base)).string else concat((text("http://"), base))
        parts = filled(client.argument(None, "path")) + parts
    if mapping.path == _REQUEST_LINE:
        line = mapping.argument(0, "value")
        verb = (literal(line) or "").partition(" ")[0]
        parts.append(transformed(line, lambda written: written.partition(" ")[2].strip()))
    else:
        verb = next(iter(verbs_of(mapping)), "GET" if client else "")  # Spring Cloud's contract defaults to GET
        parts += filled(mapped_path(mapping))
    send(call, verb, reduce(under, parts, base), direct=True)
