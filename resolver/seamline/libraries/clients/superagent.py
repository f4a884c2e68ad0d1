"""superagent, where the method and URL are given together."""

from __future__ import annotations

from seamline.evaluation.library import Call, Library
from seamline.evaluation.requests import send
from seamline.evaluation.values import External, Function, Value
from seamline.libraries.clients.fetch import RESPONSE

library = Library("typescript", client_words=("superagent",))
SUPERAGENT = "superagent"
library.alias(SUPERAGENT, "superagent.default")


@library.function("superagent.agent", "superagent-promise")
def same_client(call: Call) -> Value:
    return External(SUPERAGENT)


@library.function(SUPERAGENT)
def request(call: Call) -> Value:
    has_method = len(call.arguments) > 1 and type(call.argument(1)) is not Function
    send(call, call.argument(0) if has_method else "GET", call.argument(int(has_method)))
    call.run.escape(*call.arguments)
    return RESPONSE


@library.method(SUPERAGENT, "get", "post", "put", "patch", "delete", "del", "head", "options")
def verb(call: Call) -> Value:
    send(call, "DELETE" if call.name == "del" else call.name, call.argument(0))
    call.run.escape(*call.arguments)
    return RESPONSE
