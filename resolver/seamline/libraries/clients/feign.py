"""Clients that are declared as interfaces: OpenFeign's, and Spring's `@HttpExchange`."""

from __future__ import annotations

from functools import reduce

from seamline.evaluation.library import ABSTRACT, Call, Library
from seamline.evaluation.machine import Mode
from seamline.evaluation.requests import send
from seamline.evaluation.texts import Flat, as_text, concat, transformed
from seamline.evaluation.values import Function, Instance, Unknown, Value, items, literal, text
from seamline.libraries.clients.spring_clients import under
from seamline.libraries.servers.spring_mvc import MAPPINGS, mapped_path, verbs_of
from seamline.libraries.wiring.java_annotations import find, inherited
from seamline.libraries.wiring.java_modules import application_of, interpolated

library = Library("java")

_CLIENT, _REQUEST_LINE = "org.springframework.cloud.openfeign.FeignClient", "feign.RequestLine"
_UNKNOWN_TARGET = Unknown("the target that the client is built with")

library.alias(_CLIENT, "org.springframework.cloud.netflix.feign.FeignClient")
library.declare(_CLIENT, _REQUEST_LINE)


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

    base: Value = _UNKNOWN_TARGET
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
