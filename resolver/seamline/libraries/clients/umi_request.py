"""umi-request: instances with a prefix and a suffix, and request interceptors."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.domain.texts import EMPTY, concat
from seamline.domain.values import (
    FALSE,
    NOTHING,
    Function,
    Handle,
    Identity,
    Origin,
    Record,
    Unknown,
    Value,
    items,
    join,
    options,
    text,
)
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.state import quietly
from seamline.libraries.languages.object_literals import written_entries
from seamline.rules.call import Call
from seamline.rules.clients import base_option, last_argument, option, send
from seamline.rules.context import Project
from seamline.rules.library import CALLED, Library
from seamline.syntax import ir

library = Library("typescript")
UMI, INSTANCE = "umi-request", "umi-request.RequestMethod"
library.alias(UMI, "umi-request.default")
BOTH = (UMI, INSTANCE)
_DEFAULTS, _INTERCEPTORS = "<defaults>", "<interceptors>"


class Interceptor(Fact, frozen=True):
    """With no client, it applies to all."""

    client: Identity | None
    function: Value


@library.method(UMI, "extend")
def extend(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.make(INSTANCE, **{_DEFAULTS: call.run.merged(call.argument(0))})


@library.method([f"{kind}.interceptors.request" for kind in BOTH], "use")
def intercept(call: Call) -> Value:
    run, client, function = call.run, call.handle, call.argument(0)
    if run.owns(client):
        run.store(client, _INTERCEPTORS, run.seq([*items(client.fields.get(_INTERCEPTORS)), function]))
    run.emit(Interceptor(client.identity if option(call, call.argument(1), "global") == FALSE else None, function))
    return NOTHING


@library.function(UMI)
@library.method(INSTANCE, CALLED)
@library.method(BOTH, "get", "post", "put", "patch", "delete", "head", "options")
def request(call: Call) -> Value:
    run, given = call.run, last_argument(call, 1)
    if run.mode is not Mode.REQUESTS or not run.is_recording:
        return RESPONSE
    unknown = Unknown("the prefix of a client known only by its type", Origin.RECEIVER)
    defaults = (
        call.handle.fields.get(_DEFAULTS, run.record({"prefix": unknown})) if type(call.receiver) is Handle else NOTHING
    )
    prefix = base_option(call, given, "prefix", option(call, defaults, "prefix", EMPTY))
    url = concat([prefix, call.argument(0), run.merged(defaults, given).fields.get("suffix", EMPTY)])
    for function in _interceptors(call):
        results = options(quietly(run, function, url))
        url = join([result.fields.get("url", url) if type(result) is Record else url for result in results])
    usual = option(call, defaults, "method", text("GET"))
    send(call, option(call, given, "method", usual) if call.name in (UMI, CALLED) else call.name, url)
    run.escape(given)
    return RESPONSE


def _interceptors(call: Call) -> list[Function]:
    client = call.handle
    logged = call.run.effects(Interceptor, "interceptors")
    functions = items(client.fields.get(_INTERCEPTORS))
    functions += [fact.function for fact in logged if fact.client in (None, client.identity)]
    distinct = {function.at: function for function in functions if type(function) is Function}
    return [function for at, function in distinct.items() if not _keeps_url(call.run.project, at)]


@query
def _keeps_url(project: Project, interceptor: Anchor) -> bool:
    """It plainly returns the URL that it is given, so it need not be run for each request."""
    function = project.node(interceptor)
    if type(function) is not ir.Func or not function.params or not (name := ir.dotted(function.params[0].target)):
        return False
    nodes = list(ir.walk(function))
    bound = (one.id for node in nodes if type(node) is ir.Assign for one in ir.bound_names(node.target))
    returned = (written_entries(node.value).get("url") for node in nodes if type(node) is ir.Return)
    return name not in bound and all(ir.dotted(one) == name for one in returned)
