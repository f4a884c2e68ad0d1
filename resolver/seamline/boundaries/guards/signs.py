"""What an expression is for a request that has no credential."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import TypeAlias

from msgspec import Struct

from seamline.domain.guards import names_credential
from seamline.syntax import ir


class Sign(Enum):
    OTHER = auto()
    TRUE = auto()
    FALSE = auto()
    NULL = auto()
    ABSENT = auto()  # a credential, or what is looked up by one
    EMPTY = auto()  # a session, the cookies or an anonymous user: it may be true, but its members are absent
    REQUEST = auto()
    STATE = auto()  # where middleware leaves things for the handler
    HEADERS = auto()  # its entries are absent if their names are those of credentials
    QUERY = auto()  # likewise
    DEMANDING = auto()  # a library's middleware, which refuses when it is called
    REFUSAL = auto()  # a response that refuses
    NEXT = auto()  # calling it with no error lets the request through
    WRAPPED = auto()  # the function that the guard wraps


class Fields(Struct, frozen=True):
    """An object or a tuple that is written out."""

    entries: tuple[tuple[str, Signs], ...]


class Closure(Struct, frozen=True):
    node: ir.Func


Signs: TypeAlias = frozenset[Sign | Fields | Closure]
"""Any of these."""


def only(sign: Sign | Fields | Closure) -> Signs:
    return frozenset((sign,))


OTHER, ABSENT, REQUEST = only(Sign.OTHER), only(Sign.ABSENT), only(Sign.REQUEST)
_MAYBE_SENT = frozenset((Sign.OTHER, Sign.NULL))  # so it may equal a credential that is missing too
_FALSE = frozenset((Sign.FALSE, Sign.NULL, Sign.ABSENT))
# The members under which frameworks keep a request, and its parts.
_OF_REQUEST = {
    **dict.fromkeys(("req", "request", "raw", "ctx", "context", "event", "scope"), Sign.REQUEST),
    **dict.fromkeys(("switchToHttp", "getRequest", "getContext", "nextUrl", "get", "handshake"), Sign.REQUEST),
    **dict.fromkeys(("headers", "header", "META"), Sign.HEADERS),
    **dict.fromkeys(("query", "args", "query_params", "GET"), Sign.QUERY),
    **dict.fromkeys(("cookies", "COOKIES", "signedCookies", "session"), Sign.EMPTY),
    **dict.fromkeys(("user", "auth", "authorization", "isAuthenticated", "current_user"), Sign.ABSENT),
    **dict.fromkeys(("state", "locals", "var"), Sign.STATE),
    "next": Sign.NEXT,
}
_REFUSING = ("UNAUTHORIZED", "FORBIDDEN", "Unauthorized", "Forbidden", "unauthorized", "forbidden")


def truth(signs: Signs) -> bool | None:
    if signs <= _FALSE:
        return False
    return True if signs.isdisjoint((*_FALSE, Sign.OTHER, Sign.EMPTY)) else None


def of_truth(holds: bool | None) -> Signs:
    return OTHER if holds is None else only(Sign.TRUE if holds else Sign.FALSE)


def union(parts: Iterable[Signs]) -> Signs:
    return frozenset().union(*parts) or OTHER


def member(owner: Signs, name: str | None, *, is_python: bool) -> Signs:
    """A member or an entry. Its name is None if that is not known."""

    def of(sign: Sign | Fields | Closure) -> Signs:
        if isinstance(sign, Fields):
            return dict(sign.entries).get(name or "", OTHER)
        if sign is Sign.REQUEST:
            # Python's frameworks give an anonymous request a user too.
            return only(Sign.EMPTY if is_python and name == "user" else _OF_REQUEST.get(name or "", Sign.OTHER))
        if sign is Sign.STATE:
            return ABSENT if name in ("user", "auth", "session", "current_user") else OTHER
        if sign in (Sign.HEADERS, Sign.QUERY):
            is_credential = name and names_credential(name, in_query=sign is Sign.QUERY)
            return only(sign) if name == "get" else ABSENT if is_credential else _MAYBE_SENT
        if sign is Sign.EMPTY and name in ("id", "cookie") and not is_python:  # every visitor's session has these
            return OTHER
        if sign is Sign.EMPTY and name in ("is_anonymous", "isNew"):
            return only(Sign.TRUE)
        if sign is Sign.EMPTY and name and re.search("csrf|xsrf", name, re.I):
            return OTHER
        if sign is Sign.EMPTY and name == "get":
            return only(sign)
        return ABSENT if sign in (Sign.ABSENT, Sign.EMPTY, Sign.NULL) else OTHER

    return union(map(of, owner))


def is_lacking(signs: Signs) -> bool:
    """Whether it is, or surely holds, a missing credential."""
    return all(
        one is Sign.ABSENT or (isinstance(one, Fields) and any(is_lacking(held) for _, held in one.entries))
        for one in signs
    )


def has_refusing_status(nodes: Iterable[ir.Node]) -> bool:
    """Whether 401 or 403 is written among them, as a number or by a library's name for it."""
    return any(
        (type(one) is ir.Lit and one.value in (401, 403)) or ir.dotted(one).endswith(_REFUSING)
        for node in nodes
        if type(node) is not ir.Func
        for one in ir.walk(node)
    )
