"""ky: instances, `extend` and hooks; `prefixUrl` of version 1, and `prefix` and `baseUrl` of version 2."""

from __future__ import annotations

from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Function,
    Handle,
    Origin,
    Record,
    Unknown,
    Value,
    items,
    present,
    text,
)
from seamline.libraries.clients.fetch import RESPONSE, request_fields, send_through_hooks
from seamline.libraries.clients.state import quietly
from seamline.libraries.languages.object_literals import nested_option
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import base_option, last_argument, may_redirect, option
from seamline.rules.library import CALLED, Library

library = Library("typescript", client_words=("ky",))
KY, INSTANCE = "ky", "ky.KyInstance"
library.alias(KY, "ky.default", "ky-universal")
BOTH = (KY, INSTANCE)
_DEFAULTS = "<defaults>"
_HOOKS = ("init", "beforeRequest")


def _defaults(call: Call) -> Record:
    if type(call.receiver) is not Handle:
        return call.run.record({})
    unknown = Unknown("the prefix of a ky instance known only by its type", Origin.RECEIVER)
    return call.run.merged(call.receiver.fields.get(_DEFAULTS) or call.run.record({"prefix": unknown}))


def _hooks(call: Call, inherited: Value, given: Value, name: str) -> list[Value]:
    """Lists of hooks add up."""
    return [hook for config in (inherited, given) for hook in items(nested_option(call, config, "hooks", name))]


@library.method(BOTH, "create", "extend")
def create(call: Call) -> Value:
    run, given = call.run, call.argument(0)
    inherited = _defaults(call) if call.name == "extend" else run.record({})
    run.escape(given)
    changes = run.call(given, (inherited,)) if type(given) is Function else given
    defaults = run.merged(inherited, changes)
    if "hooks" in defaults.fields:
        defaults.fields["hooks"] = run.record(
            {name: run.seq(_hooks(call, inherited, changes, name)) for name in _HOOKS}
        )
    return call.make(INSTANCE, **{_DEFAULTS: defaults})


@library.function(KY)
@library.method(INSTANCE, CALLED)
@library.method(BOTH, "get", "post", "put", "patch", "delete", "head", "query")
def request(call: Call) -> Value:
    run, defaults, given = call.run, _defaults(call), last_argument(call, 1)
    written = run.merged(defaults, given).fields
    name = "prefixUrl" if "prefixUrl" in written else "prefix"
    # Where the options are unknown, the unknown prefix stands for the base too.
    prefix = base_option(call, given, name, option(call, defaults, name))
    settings = run.record({"prefix": prefix, "baseUrl": written.get("baseUrl", NOTHING)}, RUNTIME)
    for hook in _hooks(call, defaults, given, "init"):
        if may_redirect(call, hook, "prefix", "baseUrl"):
            quietly(run, hook, settings)
    prefix, base = (run.textual(settings.fields.get(key, NOTHING)) for key in ("prefix", "baseUrl"))
    for target in present(call.argument(0)):
        prepared = request_fields(target)
        usual = prepared.get("method") or option(call, defaults, "method", text("GET"))
        method = option(call, given, "method", usual) if call.name in (KY, CALLED) else text(call.name)
        if type(target) is Handle:  # the prefix and the base apply to strings alone
            url = prepared.get("url", target)
        else:
            url = urls.resolved(base, urls.appended(prefix, target, is_folder=True))
        send_through_hooks(call, method, url, _hooks(call, defaults, given, "beforeRequest"))
    run.escape(given)
    return RESPONSE
