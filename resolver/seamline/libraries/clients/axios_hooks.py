"""The hooks around axios: axios-hooks, and VueUse's `useAxios`."""

from __future__ import annotations

from seamline.domain.values import NOTHING, External, Handle, Record, Text, Value, join, options, present
from seamline.libraries.clients.axios import AXIOS
from seamline.libraries.clients.configured import SetUp, set_up
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import CALLED, Library

library = Library("typescript", client_words=("useAxios",))
HOOKS, VUEUSE = "axios-hooks", "@vueuse/integrations"
library.alias(HOOKS, f"{HOOKS}.default")
library.alias(VUEUSE, f"{VUEUSE}/useAxios")
_MADE, _AGAIN = f"{HOOKS}.UseAxios", f"{HOOKS}.<again>"
_CLIENT, _CONFIG = "<client>", "<config>"


class Client(SetUp, frozen=True):
    """The instance that `configure` is given."""


@library.function(f"{HOOKS}.configure")
def configure(call: Call) -> Value:
    call.run.emit(*(Client(call.at.file, one) for one in present(option(call, call.argument(0), "axios"))))
    return NOTHING


@library.function(f"{HOOKS}.makeUseAxios")
def make_hook(call: Call) -> Value:
    return call.make(_MADE, **{_CLIENT: option(call, call.argument(0), "axios", External(AXIOS))})


@library.function(HOOKS)
@library.method(_MADE, CALLED)
def use_axios(call: Call) -> Value:
    configured = [fact.value for fact in set_up(call, Client, "configure")] if call.path == HOOKS else []
    client = call.handle.fields.get(_CLIENT) or join(configured or [External(AXIOS)])
    return call.run.seq((RESPONSE, _started(call, client, _as_config(call, call.argument(0))), RESPONSE))


@library.function(f"{VUEUSE}.useAxios")
def use_axios_in_vue(call: Call) -> Value:
    """Its arguments are a URL, a config, an instance and options, and any of them may be left out."""
    others = list(call.arguments)
    url = others.pop(0) if others and not isinstance(others[0], Record | Handle | External) else None
    config = others.pop(0) if others and type(others[0]) is Record else NOTHING
    client = others[0] if others and type(others[0]) is not Record else External(AXIOS)
    call.run.escape(*others)
    config = call.run.merged(config, call.run.record({"url": url} if url else {}))
    return call.run.record({"execute": _started(call, client, config)}, RESPONSE)


@library.method(_AGAIN, CALLED)
def send_again(call: Call) -> Value:
    """It may be given another URL, or options that replace the hook's. Those of axios-hooks that follow are its own."""
    fields, changes = call.handle.fields, (_as_config(call, one) for one in call.arguments[:2])
    call.run.call(fields[_CLIENT], (call.run.merged(fields[_CONFIG], *changes),))
    return RESPONSE


def _started(call: Call, client: Value, config: Value) -> Handle:
    if present(option(call, config, "url")):
        call.run.call(client, (config,))
    return call.make(_AGAIN, **{_CLIENT: client, _CONFIG: config})


def _as_config(call: Call, given: Value) -> Value:
    return join([call.run.record({"url": one}) if type(one) is Text else one for one in options(given)])
