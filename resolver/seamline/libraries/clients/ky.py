"""ky: instances, `extend` and `prefixUrl`."""

from __future__ import annotations

from seamline.domain.values import NOTHING, Function, Handle, Origin, Record, Unknown, Value, present, text
from seamline.libraries.clients.fetch import REQUEST, RESPONSE
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import CALLED, Library

library = Library("typescript", client_words=("ky",))
KY, INSTANCE = "ky", "ky.KyInstance"
library.alias(KY, "ky.default", "ky-universal")
BOTH = (KY, INSTANCE)
_DEFAULTS = "<defaults>"


def _defaults(call: Call) -> Record:
    if type(call.receiver) is not Handle:
        return call.run.record({})
    found = call.receiver.fields.get(_DEFAULTS)
    unknown = Unknown("the prefix of a ky instance known only by its type", Origin.RECEIVER)
    return call.run.record(dict(found.fields) if type(found) is Record else {"prefixUrl": unknown})


@library.method(BOTH, "create", "extend")
def create(call: Call) -> Value:
    run, given = call.run, call.argument(0)
    inherited = _defaults(call) if call.name == "extend" else run.record({})
    run.escape(given)
    changes = run.call(given, (inherited,)) if type(given) is Function else given
    return call.make(INSTANCE, **{_DEFAULTS: run.merged(inherited, changes)})


@library.function(KY)
@library.method(INSTANCE, CALLED)
@library.method(BOTH, "get", "post", "put", "patch", "delete", "head")
def request(call: Call) -> Value:
    run, defaults = call.run, _defaults(call)
    given = call.argument(1) if len(call.arguments) > 1 else call.rest or NOTHING
    prefix = run.textual(run.merged(defaults, given).fields.get("prefixUrl", NOTHING))
    for target in present(call.argument(0)):
        fields = target.fields if type(target) is Handle and target.kind == REQUEST else {}
        usual = fields.get("method") or defaults.fields.get("method", text("GET"))
        method = option(call, given, "method", usual) if call.name in (KY, CALLED) else call.name
        # The prefix applies to strings alone.
        send(call, method, fields.get("url", target) if type(target) is Handle else urls.appended(prefix, target))
    run.escape(given)
    return RESPONSE
