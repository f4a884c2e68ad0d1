"""pygls's protocol, changed so that custom messages are typed and every request gets a reply."""

import json
from enum import Enum, EnumType
from typing import Any

import attrs
import cattrs
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

# pygls's document store splits lines at form feeds and U+2028, which corrupts edits.
_KEPT_BY_US = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
)
_ENUMERATIONS = [declared for declared in vars(types).values() if isinstance(declared, EnumType)]


def _member_or_value(value: object, enumeration: type[Enum]) -> object:
    """A client may be newer than we are, so the specification has unknown values accepted and kept."""
    is_unknown = type(value) is type(next(iter(enumeration)).value) and value not in list(enumeration)
    return value if is_unknown else enumeration(value)


class Protocol(LanguageServerProtocol):
    def __init__(self, server: LanguageServer, converter: cattrs.Converter) -> None:
        self._custom: dict[str, type] = {}
        for enumeration in _ENUMERATIONS:
            converter.register_structure_hook(enumeration, _member_or_value)
        super().__init__(server, converter)
        for method in _KEPT_BY_US:
            del self.fm.builtin_features[method]

    @property
    def was_shut_down(self) -> bool:
        return self._shutdown

    def declare(self, method: str, params: type) -> None:
        """Have cattrs build a custom request's parameters. They may be left out if every field has a default."""
        is_optional = all(field.default is not attrs.NOTHING for field in attrs.fields(params))
        fields = {
            "id": attrs.field(type=int | str),  # type: ignore[arg-type]
            "method": attrs.field(type=str),
            "jsonrpc": attrs.field(type=str),
            "params": attrs.field(type=params, factory=params if is_optional else None),
        }
        self._custom[method] = attrs.make_class("CustomRequest", fields)

    def get_message_type(self, method: str) -> type[Any] | None:
        return self._custom.get(method) or super().get_message_type(method)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls calls this for every nested object too. It is put off until the whole message is known."""
        return data

    def handle_message(self, message: Any) -> None:
        if not isinstance(message, dict):
            self._refuse(None, types.ErrorCodes.InvalidRequest, "a message must be a JSON object")
            return
        is_request = "id" in message and not message.keys() & {"result", "error"}
        refusal = self._refusal(message) if is_request or "method" in message else None
        if refusal is None:
            if message.get("params", {}) in (None, []):
                del message["params"]
            try:
                super().handle_message(super().structure_message(message))
            except JsonRpcException as error:
                problems = cattrs.transform_error(error.__cause__ or error, path="request")
                refusal = types.ErrorCodes.InvalidParams, f"{message.get('method')}: {'; '.join(problems)}"
        if refusal and is_request:
            self._refuse(message["id"], *refusal)

    def refuse_unreadable(self, error: json.JSONDecodeError | UnicodeDecodeError) -> None:
        self._refuse(None, types.ErrorCodes.ParseError, f"not valid JSON: {error}")

    def _refusal(self, message: dict[str, Any]) -> tuple[types.ErrorCodes, str] | None:
        method, is_initialized = message.get("method"), self._workspace is not None
        if message.get("jsonrpc") != self.VERSION or not isinstance(method, str):
            return types.ErrorCodes.InvalidRequest, 'a request needs a `method`, and `"jsonrpc": "2.0"`'
        if self._shutdown and method != types.EXIT:
            return types.ErrorCodes.InvalidRequest, "the server was shut down"
        if not is_initialized and method not in (types.INITIALIZE, types.EXIT):
            return types.ErrorCodes.ServerNotInitialized, "the first request must be `initialize`"
        if is_initialized and method == types.INITIALIZE:
            return types.ErrorCodes.InvalidRequest, "the server is initialized already"
        if "id" in message and method not in self.fm.features and method not in self.fm.builtin_features:
            return types.ErrorCodes.MethodNotFound, f"unknown method `{method}`"
        return None

    def _refuse(self, request: object, code: types.ErrorCodes, message: str) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": request, "error": {"code": code.value, "message": message}})
