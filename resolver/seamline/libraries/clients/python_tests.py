"""The names under which Python tests are handed a client."""

from __future__ import annotations

from seamline.domain.values import Handle, Instance, Value, present
from seamline.libraries.clients import python_http
from seamline.libraries.wiring.pytest_fixtures import fixtures_giving
from seamline.rules.context import Project
from seamline.rules.library import Library

library = Library("python", test_words=("client",))  # what plugins call theirs, and where test cases keep one


def _is_client(value: Value) -> bool:
    held = (one.native if type(one) is Instance else one for one in present(value))
    return any(type(one) is Handle and one.kind in python_http.CLIENTS for one in held)


def client_names(project: Project) -> set[str]:
    words = (*python_http.library.client_words, "AsyncClient", "Client", *library.test_words)
    return fixtures_giving(project, words, _is_client)


library.test_clients(client_names)
