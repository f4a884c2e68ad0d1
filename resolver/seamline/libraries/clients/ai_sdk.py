"""The AI SDK's chats, completions and streamed objects. A hook stands for the POST that its user will cause."""

from __future__ import annotations

from seamline.domain.values import NOTHING, RUNTIME, Handle, Value, is_nothing, options, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import Library

_OBJECTS = ("useObject", "experimental_useObject", "Experimental_StructuredObject")
_TRANSPORTS = ("DefaultChatTransport", "TextStreamChatTransport")
library = Library("typescript", client_words=("useChat", "useCompletion", "useAssistant", *_OBJECTS, *_TRANSPORTS))
SDK, TRANSPORT = "@ai-sdk/react", "ai.ChatTransport"
library.alias(
    SDK, "@ai-sdk/vue", "@ai-sdk/svelte", "@ai-sdk/angular", "@ai-sdk/solid", "ai/react", "ai/vue", "ai/svelte"
)


@library.method("ai", *_TRANSPORTS)
def transport(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.make(TRANSPORT, api=option(call, call.argument(0), "api", text("/api/chat", call.at)))


@library.method(SDK, "useChat", "Chat")
def chat(call: Call) -> Value:
    """A chat that is handed over counts where it was made. The project's own transport sends by itself."""
    run, given = call.run, call.argument(0)
    written = run.merged(given).fields
    for way in options(written.get("transport", NOTHING)) if "chat" not in written else ():
        if is_nothing(way):
            send(call, "POST", option(call, given, "api", text("/api/chat", call.at)))
        elif type(way) is Handle and way.kind == TRANSPORT:
            send(call, "POST", way.fields.get("api", RUNTIME))
    run.escape(*call.arguments)
    return RESPONSE


@library.method(SDK, "useCompletion", "Completion", "useAssistant", *_OBJECTS)
def completion(call: Call) -> Value:
    usual = text("/api/completion", call.at) if "Completion" in call.name else RUNTIME
    send(call, "POST", option(call, call.argument(0), "api", usual))
    call.run.escape(*call.arguments)
    return RESPONSE
