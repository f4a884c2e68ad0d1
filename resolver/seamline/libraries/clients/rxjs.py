"""RxJS, as far as a known value passes through a stream; and its own `ajax` and `webSocket`."""

from __future__ import annotations

from seamline.domain.facts import WEBSOCKET
from seamline.domain.values import RUNTIME, Function, Handle, Record, Seq, Value, join, options, present, text
from seamline.libraries.clients.fetch import FETCH, RESPONSE
from seamline.libraries.clients.state import changing
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import Library

library = Library("typescript", client_words=("ajax", "webSocket", "fromFetch"))
RXJS, AJAX = "rxjs", "rxjs/ajax.ajax"
STREAM, OPERATOR = "rxjs.<stream>", "rxjs.<operator>"
library.alias(RXJS, "rxjs/operators")
library.alias(FETCH, "rxjs/fetch.fromFetch")
_FLATTENING = ("switchMap", "mergeMap", "concatMap", "exhaustMap", "flatMap")
_PASSING = (
    *("tap", "filter", "take", "first", "takeUntil", "takeWhile", "delay", "debounceTime", "distinctUntilChanged"),
    *("share", "shareReplay", "catchError", "finalize", "retry", "skip"),
)


def _stream(call: Call, value: Value) -> Value:
    return call.make(STREAM, value=value)


def _emitted(stream: Value) -> Value:
    known = (one.fields.get("value") if type(one) is Handle and one.kind == STREAM else None for one in options(stream))
    return join([value or RUNTIME for value in known])


@library.method(RXJS, "of")
def of(call: Call) -> Value:
    return _stream(call, join(call.arguments or [RUNTIME]))


@library.method(RXJS, "from")
def from_source(call: Call) -> Value:
    """A promise is the value that it resolves to."""
    source = call.argument(0)
    if type(source) is Handle and source.kind == STREAM:
        return source
    return _stream(call, join(source.every or [RUNTIME]) if type(source) is Seq else source)


@library.method(RXJS, "BehaviorSubject")
def behavior_subject(call: Call) -> Value:
    return _stream(call, changing(call.run, call.argument(0)))


@library.method(RXJS, "combineLatest", "forkJoin", "zip")
def combined(call: Call) -> Value | None:
    sources = call.argument(0)
    return _stream(call, call.run.seq(list(map(_emitted, sources.items)), RUNTIME)) if type(sources) is Seq else None


@library.method(RXJS, "defer")
def defer(call: Call) -> Value:
    return call.run.call(call.argument(0))


@library.method(RXJS, "firstValueFrom", "lastValueFrom")
@library.method(STREAM, "getValue", "toPromise")
def awaited(call: Call) -> Value:
    return _emitted(call.argument(0) if call.arguments else call.receiver)


@library.method(STREAM, "asObservable")
def as_observable(call: Call) -> Value:
    return call.receiver


@library.method(RXJS, "map", *_FLATTENING, *_PASSING)
def operator(call: Call) -> Value:
    """Most streams are unknown, and then their callbacks run with unknown arguments."""
    call.run.escape(*call.arguments)
    return call.make(OPERATOR, call.name, function=call.argument(0))


@library.method(STREAM, "pipe")
def pipe(call: Call) -> Value:
    value = _emitted(call.receiver)
    for step in call.arguments:
        if type(step) is not Handle or step.kind != OPERATOR:
            call.run.escape(step)
            value = RUNTIME
        elif step.state not in _PASSING or step.state == "tap":
            result = call.run.call(step.fields.get("function", RUNTIME), (value,), rest=RUNTIME)
            value = value if step.state == "tap" else result if step.state == "map" else _emitted(result)
    return _stream(call, value)


@library.method(STREAM, "subscribe")
def subscribe(call: Call) -> Value:
    observer = call.argument(0)
    receiver = option(call, observer, "next") if type(observer) is Record else observer
    if type(receiver) is Function:
        call.run.call(receiver, (_emitted(call.receiver),))
    call.run.escape(*call.arguments)
    return RUNTIME


@library.function(AJAX, "rxjs/webSocket.webSocket")
def configured_request(call: Call) -> Value:
    for given in present(call.argument(0)):
        method = option(call, given, "method", text("GET")) if type(given) is Record else "GET"
        url = option(call, given, "url") if type(given) is Record else given
        send(call, WEBSOCKET if call.name == "webSocket" else method, url)
    return RESPONSE


@library.method(AJAX, "get", "getJSON", "post", "put", "patch", "delete")
def verb(call: Call) -> Value:
    send(call, call.name.removesuffix("JSON"), call.argument(0))
    return RESPONSE
