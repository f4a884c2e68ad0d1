"""NextAuth's browser functions, each of which asks the application's own auth route."""

from __future__ import annotations

from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.domain.texts import concat
from seamline.domain.values import RUNTIME, External, Record, Value, is_nothing, join, literal, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import JSX, Library

CLIENT = "next-auth/react"
_READS = {"getSession": "session", "getCsrfToken": "csrf", "getProviders": "providers"}
library = Library("typescript", client_words=("signIn", "signOut", *_READS))
library.alias(CLIENT, "next-auth/client")


class BasePath(Fact, frozen=True):
    path: Value


@library.function(JSX)
def session_provider(call: Call) -> None:
    run, (tag, props) = call.run, call.arguments
    assert type(props) is Record
    if (
        run.mode is Mode.EFFECTS
        and "basePath" in props.fields
        and run.call(tag) == External(CLIENT + ".SessionProvider")
    ):
        run.emit(BasePath(props.fields["basePath"]))


@library.method(CLIENT, "signIn")
def sign_in(call: Call) -> Value:
    provider = call.argument(0)
    if is_nothing(provider):  # it only lists the providers, and leaves for the sign-in page
        return _ask(call, "GET", text("providers"))
    step = "callback/" if literal(provider) == "credentials" else "signin/"
    return _ask(call, "POST", concat([text(step), call.run.textual(provider)]))


@library.method(CLIENT, "signOut")
def sign_out(call: Call) -> Value:
    return _ask(call, "POST", text("signout"))


@library.method(CLIENT, *_READS)
def read(call: Call) -> Value:
    return _ask(call, "GET", text(_READS[call.name]))


def _ask(call: Call, method: str, action: Value) -> Value:
    if call.run.mode is not Mode.REQUESTS:
        return RUNTIME
    bases = [fact.path for fact in call.run.effects(BasePath, "SessionProvider")]
    send(call, method, concat([join(bases) if bases else text("/api/auth", call.at), text("/"), action]))
    return RESPONSE
