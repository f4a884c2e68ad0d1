"""`useRequest` of ahooks, vue-request and Umi.

Its service is a function that sends the request. Before ahooks 3 and vue-request 2, and in Umi, the service may
instead describe one: as a URL, as options with a `url`, or as a function that returns either.
"""

from __future__ import annotations

from seamline.domain.facts import Request
from seamline.domain.frames import Mode
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    External,
    Record,
    Seq,
    Text,
    Value,
    is_path_text,
    join,
    present,
)
from seamline.libraries.clients.configured import SetUp, major_version, set_up
from seamline.libraries.clients.fetch import FETCH, RESPONSE
from seamline.libraries.clients.umi import UMI
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import CALLED, JSX, Library

library = Library("typescript", client_words=("useRequest",))
AHOOKS, DESCRIBING, VUE = "ahooks", "@ahooksjs/use-request", "vue-request"
library.alias(DESCRIBING, f"{DESCRIBING}.default", "@umijs/use-request", "@umijs/hooks.useRequest")
_PROVIDERS = {f"{package}.Use{name}Provider" for package in (AHOOKS, DESCRIBING) for name in ("Request", "API")}
_LAST_DESCRIBING = {AHOOKS: 2, VUE: 1}
_RUN = f"{AHOOKS}.<run>"
_SERVICE, _METHOD, _SENDER = "<service>", "<method>", "<sender>"


class RequestMethod(SetUp, frozen=True):
    """The function that a provider has its hooks send with."""


@library.function(JSX)
def provide(call: Call) -> None:
    run, (tag, props) = call.run, call.arguments
    assert type(props) is Record
    if run.mode is Mode.EFFECTS and "value" in props.fields:
        provider = run.call(tag)
        if type(provider) is External and provider.path in _PROVIDERS:
            methods = present(option(call, props.fields["value"], "requestMethod"))
            run.emit(*(RequestMethod(call.at.file, method) for method in methods))


@library.function(DESCRIBING, f"{AHOOKS}.useRequest", f"{VUE}.useRequest", f"{UMI}.useRequest")
def use_request(call: Call) -> Value | None:
    run, package = call.run, call.path.removesuffix(".useRequest")
    if run.mode is not Mode.REQUESTS:
        return None
    service, given = call.argument(0), run.merged(call.argument(1))
    method = given.fields.get("requestMethod", NOTHING) if package != VUE else NOTHING
    if not present(method) and package in (AHOOKS, DESCRIBING):
        method = join([fact.value for fact in set_up(call, RequestMethod, "requestMethod")])
    major = major_version(run.project, call.at.file, package) if package in _LAST_DESCRIBING else 0
    describes = bool(present(method)) if major is None else major <= _LAST_DESCRIBING.get(package, 0)
    sender = External(f"{UMI}.request" if package == UMI else FETCH)
    again = call.make(_RUN, describes, **{_SERVICE: service, _METHOD: method, _SENDER: sender})
    first = given.fields.get("defaultParams") if "manual" not in given.fields else None
    _serve(call, again.fields, first.items if type(first) is Seq else [], describes=describes)
    run.escape(*call.arguments[1:])
    return run.record({"run": again, "runAsync": again}, RESPONSE)


@library.method(_RUN, CALLED)
def run_again(call: Call) -> Value:
    _serve(call, call.handle.fields, list(call.arguments), describes=call.handle.state)
    return RESPONSE


def _serve(call: Call, hook: dict[str, Value], arguments: list[Value], *, describes: bool) -> None:
    run = call.run
    for service in present(hook[_SERVICE]):
        if isinstance(service, Text | Record):
            _send(call, hook, service)
            continue
        before = len(run.recorded)
        result = run.call(service, arguments, rest=RUNTIME)
        # A promise is not told from its value, so a service that sends by itself has returned a response.
        if describes and not any(type(fact) is Request for fact in run.recorded[before:]):
            for one in present(result):
                if any(map(is_path_text, present(one.fields.get("url") if type(one) is Record else one))):
                    _send(call, hook, one)


def _send(call: Call, hook: dict[str, Value], described: Value) -> None:
    if present(hook[_METHOD]):
        call.run.call(hook[_METHOD], (described,))
    elif type(described) is Record:
        call.run.call(hook[_SENDER], (option(call, described, "url"), described))
    else:
        call.run.call(hook[_SENDER], (described,))
