"""What libraries say about guards."""

from __future__ import annotations

import re
from enum import Enum
from typing import Literal

from msgspec import Struct

from seamline.domain.facts import Endpoint
from seamline.domain.patterns import RoutePattern

Guarded = Literal["yes", "no", "unknown"]
_CREDENTIAL_NAME = re.compile(
    r"(?!.*(csrf|xsrf|captcha)).*(auth(?!or$|or_)|token|api.?key|secret|session|cookie|jwt|signature)", re.I
)


def names_credential(name: str) -> bool:
    """Whether a header or a query parameter carries one, by the names that are customary on the wire."""
    return bool(_CREDENTIAL_NAME.match(name))


class Role(Enum):
    """What a library's function or object does when a request has no credential."""

    DEMANDS = "refuses the request"
    READS = "gives the credential or its user, which is then nothing"
    ANONYMOUS = "gives an object whose members are all false or missing"
    VERIFIES = "raises an error, since what it is handed is nothing"
    REQUEST = "is the request"
    ABORTS = "raises an error"
    METADATA = "reads what the route's decorators say"
    HARMLESS = "has nothing to do with credentials"


class ServedRoute(Struct, frozen=True):
    """One method of a route, as a library is asked about it."""

    endpoint: Endpoint
    method: str
    pattern: RoutePattern
    framework: str
