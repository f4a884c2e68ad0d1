"""Which Python tests are worth parsing in search of requests, and under what names they are handed a client."""

from __future__ import annotations

import re
from functools import partial

from seamline.base.anchors import Anchor
from seamline.base.memo import firewall_query, query
from seamline.domain.values import Handle, Instance, Value, present
from seamline.libraries.clients import python_http
from seamline.libraries.wiring.pytest_fixtures import fixtures_giving
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.semantics.names import resolve_import
from seamline.syntax.units import Imported

library = Library("python", test_words=("client",))  # what plugins call theirs, and where test cases keep one
_SENDING_CALL = re.compile(  # but not `.get("key")`; `.request("GET", url)` is one
    rb"\.(?:get|post|put|patch|delete|head|options|trace|request|open|stream|send|generic|websocket_connect)"
    rb"""\(\s*+(?!["'](?![A-Z]{3,7}["'])[^"'/]*["']\s*[,)]|\))(?=([^\n)]{0,200}))"""
)
_RECEIVER = re.compile(rb"\b(\w++)(\([^()]*+\))?\Z").search
_NAMED_LIKE_CLIENT = re.compile(rb"(?i)client|requests|http|api|app|browser|(?<!db_)session").search
_NAMED_LIKE_URL = re.compile(rb"""(?i)/|url|uri|path|endpoint|route|reverse|^["']""").search
_MAKES_CLIENT = re.compile(
    rb"(?:TestClient|APIClient|AsyncClient|\bClient|test_client|\.[sS]ession)\(|= (?:self\.)?\w*client\n"
).search
_CLIENT_WITH_PATH = re.compile(rb"""lient\s*,[^)]{0,200}?(["'}]/|reverse)""").search  # both are handed to a helper
_IMPORTED_CLIENT = re.compile(rb"\nfrom ([\w.]+) import (\w*client)\n")
_ANY = ""  # a sender whose name tells nothing


@query
def _may_send(project: Project, file: str) -> bool:
    """Many tests name a client only to mock it, and call `get` on something else."""
    senders, imports = _senders(project, file)
    return bool(senders.difference(one.local for one in imports if _is_proxy(project, file, one)))


@firewall_query
def _senders(project: Project, file: str) -> tuple[frozenset[str], tuple[Imported, ...]]:
    """By text alone: the names on which a call may be a request, and the imports of those that are called a client."""
    text, found, has_others = project.files.text(file) or b"", set(), False
    for call in _SENDING_CALL.finditer(text):
        receiver = _RECEIVER(text[max(0, call.start() - 80) : call.start()])
        name = receiver[1] if receiver else b""
        if not name or _NAMED_LIKE_CLIENT(name) or _NAMED_LIKE_URL(call[1]):
            found.add(name.decode())
        else:
            has_others = True
    if _CLIENT_WITH_PATH(text) or (has_others and _MAKES_CLIENT(text)):
        found.add(_ANY)
    imports = ((module.decode(), name.decode()) for module, name in _IMPORTED_CLIENT.findall(text))
    return frozenset(found), tuple(Imported(module, name, name) for module, name in imports)


def _is_proxy(project: Project, file: str, imported: Imported) -> bool:
    """The background search does not follow `__getattr__`."""
    run = project.inspector(Anchor.in_text(file))
    value = run.symbol_value(resolve_import(project, file, imported))
    return not _is_client(value) and type(value) is Instance and run.has_member(value, "__getattr__")


def _is_client(value: Value) -> bool:
    held = (one.native if type(one) is Instance else one for one in present(value))
    return any(type(one) is Handle and one.kind in python_http.CLIENTS for one in held)


def client_names(project: Project) -> set[str]:
    words = (*python_http.library.client_words, "AsyncClient", "Client", *library.test_words)
    return fixtures_giving(project, words, _is_client, partial(_may_send, project))


library.test_clients(client_names)
library.sending_tests(_may_send)
