"""Calls that name what serves them and have no URL: procedures, GraphQL fields, actions and route names."""

from __future__ import annotations

from msgspec import Struct

from seamline.base.anchors import Anchor, Clue
from seamline.domain.facts import Matching, Path, Variant
from seamline.domain.patterns import Protocol, RoutePattern
from seamline.domain.values import Identity

QUERY, MUTATION, SUBSCRIPTION, ACTION = "QUERY", "MUTATION", "SUBSCRIPTION", "ACTION"
CALL = "CALL"  # of a procedure that is of no kind
UNKNOWN_PART = "{…}"  # of a name
BY_NAME = Matching("names", "specificity", "strict")


class OperationName(RoutePattern, frozen=True, gc=False):
    """Stands where a route has its pattern. It is found by its name alone, and no URL matches it."""

    served_over: Protocol = "trpc"

    @property
    def protocol(self) -> Protocol:
        return self.served_over

    def __str__(self) -> str:
        return "".join(map(str, self.tokens))


def operation_path(protocol: Protocol, name: str, *clues: Clue) -> Path:
    return Path(OperationName((name,), protocol), clues)


class NamedCall(Struct, frozen=True):
    """A call of the operation or the named route `name`, which is written `at`.

    A cursor anywhere in `extent` means this call. `method` is None where the call does not tell. `server` is the
    router that the client is declared for, if that was found. An `is_guess` call only has the shape of one.
    One with `variants` names an operation of an OpenAPI document: it sends one of them, and is linked by its URL.
    """

    protocol: Protocol
    method: str | None
    name: str
    at: Anchor
    extent: Anchor
    server: Identity | None = None
    clues: tuple[Clue, ...] = ()
    is_guess: bool = False
    variants: tuple[Variant, ...] = ()
