"""Angular's `HttpClient` and `httpResource`, and the interceptors that change a request's URL."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.frames import Mode
from seamline.domain.texts import transformed
from seamline.domain.values import (
    RUNTIME,
    Class,
    External,
    Function,
    Handle,
    Record,
    Seq,
    Unknown,
    Value,
    items,
    join,
    present,
    text,
)
from seamline.libraries.clients.angular_injection import evaluated, nearest, providers
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.state import quietly
from seamline.rules.call import Call
from seamline.rules.clients import may_redirect, option, send
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import CALLED, Library
from seamline.semantics.users import mentions
from seamline.syntax import ir

library = Library("typescript", client_words=("httpResource", "jsonp"))
HTTP = "@angular/common/http"
CLIENT, REQUEST, HANDLER = f"{HTTP}.HttpClient", f"{HTTP}.HttpRequest", f"{HTTP}.<next>"
library.declare(f"{HTTP}.HttpBackend")
library.alias(CLIENT, "@angular/http.Http")
_BARE = "built on the backend itself, past all interceptors"


@library.function(CLIENT)
def client(call: Call) -> Value:
    backend = call.run.refine(call.argument(0))
    return call.make(CLIENT, _BARE if type(backend) is Handle and backend.kind == f"{HTTP}.HttpBackend" else None)


@library.method(CLIENT, "get", "post", "put", "patch", "delete", "head", "options", "jsonp")
def verb(call: Call) -> Value:
    return _issue(call, text("GET" if call.name == "jsonp" else call.name), call.argument(0))


@library.method(CLIENT, "request")
def request(call: Call) -> Value:
    first = call.argument(0)
    if len(call.arguments) > 1:
        return _issue(call, first, call.argument(1))
    return _issue(call, option(call, first, "method"), option(call, first, "url"))


@library.function(REQUEST)
def make_request(call: Call) -> Value:
    return _request(call, call.argument(0), call.argument(1))


def _request(call: Call, method: Value, url: Value) -> Value:
    """Interceptors see the method in capitals. The parameters are a query, which chooses no route."""
    return call.make(REQUEST, method=transformed(method, str.upper), url=url, urlWithParams=url)


@library.method(REQUEST, "clone")
def clone(call: Call) -> Value:
    changes, before = call.run.merged(call.argument(0)).fields, call.handle.fields
    return _request(call, *(changes.get(name) or before.get(name, RUNTIME) for name in ("method", "url")))


@library.function(f"{HTTP}.httpResource")
@library.method(f"{HTTP}.httpResource", "text", "blob", "arrayBuffer")
def resource(call: Call) -> Value:
    given = call.argument(0)
    for one in present(call.run.call(given) if call.run.is_callable(given) else given):
        if type(one) is Record:
            _issue(call, option(call, one, "method", text("GET")), option(call, one, "url"))
        else:
            _issue(call, text("GET"), one)
    return RESPONSE


def _issue(call: Call, method: Value, url: Value) -> Value:
    run = call.run
    if run.mode is not Mode.REQUESTS or not run.is_recording:
        return RESPONSE
    sent = _request(call, method, run.textual(url))
    for interceptor in _interceptors(call) if call.handle.state != _BARE else ():
        passed = run.seq()
        quietly(run, interceptor, sent, call.make(HANDLER, passed=passed))
        sent = join([one for item in passed.items for one in present(item) if type(one) is Handle] or [sent])
    send(call, run.member(sent, "method"), run.member(sent, "url"), shows_query=True)
    return RESPONSE


@library.method(HANDLER, CALLED, "handle")
def pass_on(call: Call) -> Value:
    if type(passed := call.handle.fields.get("passed")) is Seq:
        passed.items.append(call.argument(0))
    return RESPONSE


def _interceptors(call: Call) -> list[Function]:
    """The registered ones, in order, that could set a URL or a method."""
    run, rewriting = call.run, _rewriting_files(call.run.project)
    if not rewriting:
        return []
    found = [
        one
        for at in nearest(call, _interceptor_lists(run.project))
        for one in items(evaluated(call, at, run.project.node(at)))
    ]
    for provider in providers(call, External(f"{HTTP}.HTTP_INTERCEPTORS")):
        cls = provider.fields.get("useClass") or provider.fields.get("useExisting")
        if type(cls) is Class:
            found.append(run.member(run.instance_of(cls, Unknown("an interceptor")), "intercept"))
    # An application with a browser and a server configuration lists the same one twice.
    functions = {function.at: function for function in found if type(function) is Function}.values()
    return [function for function in functions if function.at.file in rewriting or may_redirect(call, function)]


@query
def _rewriting_files(project: Project) -> frozenset[str]:
    """A request cannot be changed, only cloned."""
    cloning = frozenset(real_files(project, "typescript", "clone"))
    return cloning.intersection(real_files(project, "typescript", "url", "method"))


@query
def _interceptor_lists(project: Project) -> tuple[Anchor, ...]:
    """The arguments of `withInterceptors`, in the order written."""
    return tuple(
        Anchor(file, mention.unit, number)
        for file in real_files(project, "typescript", "withInterceptors")
        for mention in mentions(project, file, "withInterceptors")
        for number in sorted(
            node.args[0].n
            for node in ir.walk(project.unit(file, mention.unit))
            if type(node) is ir.Call and node.args and ir.dotted(node.callee) == "withInterceptors"
        )
    )
