"""What libraries say about guards."""

from __future__ import annotations

import re
from enum import Enum
from typing import Literal

from msgspec import Struct

from seamline.domain.facts import Endpoint
from seamline.domain.patterns import RoutePattern

Guarded = Literal["yes", "no", "unknown"]
_CREDENTIAL_NAME = re.compile(r"auth(?!or(?!i[sz]))|token|api.?key|secret|cookie|jwt|signature", re.I)
_OTHER_TOKEN = re.compile(r"csrf|xsrf|captcha|(page|next|continuation|sync|cursor).?token", re.I)


def names_credential(name: str, *, in_query: bool = False) -> bool:
    """Whether a header or a query parameter carries one, by the names that are customary on the wire.

    In a query, a session is as often a chat or a payment.
    """
    is_session = not in_query and "session" in name.lower()
    return (is_session or bool(_CREDENTIAL_NAME.search(name))) and not _OTHER_TOKEN.search(name)


class Role(Enum):
    """What a library's function or object does when a request has no credential."""

    DEMANDS = "refuses the request"
    READS = "gives the credential or its user, which is then nothing"
    ANONYMOUS = "gives an object whose members are all false or missing"
    VERIFIES = "raises an error, since what it is handed is nothing"
    REQUEST = "is the request"
    ABORTS = "raises an error"
    SUPPRESSES = "swallows the errors of the block that it manages"
    METADATA = "reads what the route's decorators say"
    HARMLESS = "has nothing to do with credentials"


class ServedRoute(Struct, frozen=True):
    """One method of a route, as a library is asked about it."""

    endpoint: Endpoint
    method: str
    pattern: RoutePattern
    framework: str
