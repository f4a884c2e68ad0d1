"""A small blocking LSP client over stdio, for any server."""

import itertools
import json
import os
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self
from urllib.parse import urlparse
from urllib.request import url2pathname

Json = dict[str, Any]


class LspError(Exception):
    """The server refused a request, exited, or did not answer in time."""


class LspClient:
    """One server process on one folder. Use it from one thread, as a context manager."""

    def __init__(
        self,
        command: Sequence[str | Path],
        root: Path,
        *,
        env: Mapping[str, str] | None = None,
        timeout: float = 300,
    ) -> None:
        self.root = root.resolve()
        self.timeout = timeout
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **(env or {})},
        )
        self._ids = itertools.count(1)
        self._replies: dict[int, Json] = {}
        self._notifications: list[Json] = []
        self._versions = Counter[str]()
        self._ended = False
        self._arrival = threading.Condition()
        self._writing = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(LspError, subprocess.TimeoutExpired):
            self.request("shutdown", timeout=min(self.timeout, 10))
            self.notify("exit")
            self.process.wait(10)
        self.process.kill()
        self.process.wait()

    def initialize(self, options: Json | None = None, capabilities: Json | None = None) -> Any:
        folder = {"uri": self.root.as_uri(), "name": self.root.name}
        params = {"processId": os.getpid(), "rootUri": folder["uri"], "workspaceFolders": [folder]}
        result = self.request(
            "initialize", {**params, "capabilities": capabilities or {}, "initializationOptions": options or {}}
        )
        self.notify("initialized", {})
        return result

    def request(self, method: str, params: Any = None, *, timeout: float | None = None) -> Any:
        number = next(self._ids)
        self._send({"id": number, **_call(method, params)})
        reply = self._await(lambda: self._replies.pop(number, None), f"reply to {method}", timeout or self.timeout)
        if "error" in reply:
            raise LspError(f"{method} failed: {reply['error'].get('message')}")
        return reply.get("result")

    def notify(self, method: str, params: Any = None) -> None:
        self._send(_call(method, params))

    def notifications(self, method: str) -> list[Json]:
        """The parameters of each such notification received so far."""
        with self._arrival:
            return [message["params"] for message in self._notifications if message["method"] == method]

    def await_notification(self, method: str, wanted: Callable[[Json], object]) -> Json:
        return self._await(lambda: next(filter(wanted, self.notifications(method)), None), method, self.timeout)

    def poll(self, method: str, done: Callable[[Any], bool]) -> None:
        """Repeat a request without parameters until its result is `done`."""
        deadline = time.monotonic() + self.timeout
        while not done(self.request(method, {})):
            if time.monotonic() > deadline:
                raise LspError(f"{method} did not settle in {self.timeout:g} s")
            time.sleep(0.05)

    def text(self, file: str) -> str:
        return (self.root / file).read_text(encoding="utf-8-sig")

    def open(self, file: str, language: str) -> None:
        document = {"uri": (self.root / file).as_uri(), "languageId": language, "version": 1, "text": self.text(file)}
        self.notify("textDocument/didOpen", {"textDocument": document})
        self._versions[file] = 1

    def edit(self, file: str, text: str) -> None:
        """Replaces the file's unsaved text. The first call opens it."""
        if not self._versions[file]:
            self.open(file, "plaintext")
        self._versions[file] += 1
        document = {"uri": (self.root / file).as_uri(), "version": self._versions[file]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def position(self, file: str, line: int, column: int) -> Json:
        """Position parameters, in UTF-16 units, for a 1-based line and column of characters."""
        prefix = self.text(file).split("\n")[line - 1][: column - 1]
        return {
            "textDocument": {"uri": (self.root / file).as_uri()},
            "position": {"line": line - 1, "character": len(prefix.encode("utf-16-le")) // 2},
        }

    def place(self, location: Json) -> tuple[str, int]:
        """A Location as its path from the root and its 1-based line."""
        path = os.path.relpath(url2pathname(urlparse(location["uri"]).path), self.root)
        return Path(path).as_posix(), location["range"]["start"]["line"] + 1

    def _await(self, take: Callable[[], Json | None], what: str, timeout: float) -> Json:
        deadline = time.monotonic() + timeout
        with self._arrival:
            while (message := take()) is None:
                if self._ended:
                    raise LspError(f"the server exited or broke the protocol before its {what}")
                if not self._arrival.wait(deadline - time.monotonic()):
                    raise LspError(f"no {what} in {timeout:g} s")
            return message

    def _send(self, message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        assert self.process.stdin
        # A closed pipe is reported to whoever awaits the reply.
        with self._writing, suppress(OSError):
            self.process.stdin.write(f"Content-Length: {len(body)}\r\n\r\n".encode() + body)
            self.process.stdin.flush()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as stream, suppress(ValueError, KeyError):
            while message := _read_message(stream):
                self._receive(message)
        with self._arrival:
            self._ended = True
            self._arrival.notify_all()

    def _receive(self, message: Json) -> None:
        if "method" in message and "id" in message:
            # Registrations and progress tokens only need an acknowledgement.
            self._send({"id": message["id"], "result": None})
            return
        with self._arrival:
            if "method" in message:
                self._notifications.append(message)
            else:
                self._replies[message["id"]] = message
            self._arrival.notify_all()


def _call(method: str, params: Any) -> Json:
    return {"method": method} if params is None else {"method": method, "params": params}


def _read_message(stream: IO[bytes]) -> Json | None:
    headers = {}
    while line := stream.readline().strip():
        name, value = line.split(b":", 1)
        headers[name.lower()] = value
    return json.loads(stream.read(int(headers[b"content-length"]))) if headers else None
