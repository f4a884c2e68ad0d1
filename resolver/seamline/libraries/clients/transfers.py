"""Libraries that move files: tus, Uppy, Dropzone, Vercel Blob's client and Expo's file system."""

from __future__ import annotations

from seamline.domain.values import RUNTIME, External, Function, Value, join, options, present, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import last_argument, option, send
from seamline.rules.library import Library

_UPPY, _DROPZONE, _EXPO = "@uppy/core.Uppy", "dropzone.Dropzone", "expo-file-system"
_XHR_UPLOAD, _UPPY_TUS = External("@uppy/xhr-upload"), External("@uppy/tus")
_POST = text("POST")

library = Library(
    "typescript", client_words=("tus", "uppy", "Dropzone", "handleUploadUrl", "downloadAsync", "uploadAsync")
)
library.alias(_DROPZONE, "globalThis.Dropzone")
library.alias(_EXPO, f"{_EXPO}/legacy")


def _upload(call: Call, config: Value, key: str, method: Value = _POST) -> None:
    """To the URL under a key of the options, if they have one. It may be a function, which is given the files."""
    given = options(option(call, config, key))
    url = join([call.run.call(one, rest=RUNTIME) if type(one) is Function else one for one in given])
    if present(url):
        send(call, method, url, direct=True)
    call.run.escape(*call.arguments)


@library.function("tus-js-client.Upload")
def tus_upload(call: Call) -> Value:
    """Only the request that creates an upload. The server says where its parts go."""
    _upload(call, last_argument(call, 1), "endpoint")
    return RESPONSE


@library.function(_UPPY, "@uppy/core")
def uppy(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.make(_UPPY)


@library.method(_UPPY, "use", "on", "once", "off")
def use_plugin(call: Call) -> Value:
    plugin, config = call.argument(0), last_argument(call, 1)
    if plugin in (_XHR_UPLOAD, _UPPY_TUS):
        _upload(call, config, "endpoint", option(call, config, "method", _POST) if plugin == _XHR_UPLOAD else _POST)
    else:
        call.run.escape(*call.arguments)
    return call.receiver


@library.function(_DROPZONE, "dropzone")
def dropzone(call: Call) -> Value:
    config = last_argument(call, 1)
    _upload(call, config, "url", option(call, config, "method", _POST))
    return RESPONSE


@library.function("@vercel/blob/client.upload")
def blob_upload(call: Call) -> Value:
    """It asks the application for a token, and then sends the file to Vercel."""
    _upload(call, last_argument(call, 2), "handleUploadUrl")
    return RESPONSE


@library.method(_EXPO, "downloadAsync", "createDownloadResumable", "uploadAsync", "createUploadTask")
@library.function(f"{_EXPO}.File.downloadFileAsync")
def expo_transfer(call: Call) -> Value:
    is_upload = "upload" in call.name.lower()
    send(call, option(call, last_argument(call, 2), "httpMethod", _POST) if is_upload else "GET", call.argument(0))
    call.run.escape(*call.arguments)
    return RESPONSE
