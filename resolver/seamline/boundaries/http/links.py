"""A link: the route that one request reaches and the evidence for it, or the reason why it reaches none."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.boundaries.http.addresses import Address, has_loose_end, shown_url
from seamline.boundaries.http.routes import Route
from seamline.boundaries.http.unread_gateways import Gateway
from seamline.domain.confidence import EvidenceClass, weakest
from seamline.domain.edges import Status
from seamline.domain.facts import Variant
from seamline.domain.values import Cause, Piece

Miss = Literal[
    "",
    "no-route",
    "wrong-method",
    "foreign-host",
    "library-route",
    "unknown-url",
    "unknown-base",
    "unknown-route",
    "tie",
]


class Link(Struct, frozen=True):
    """Where one variant of a request goes: to `route`, or nowhere, for a `reason`."""

    variant: Variant
    address: Address
    route: Route | None = None
    evidence: EvidenceClass = EvidenceClass.LITERAL
    clues: tuple[Clue, ...] = ()
    cause: Miss = ""
    reason: str = ""
    candidates: tuple[Route, ...] = ()
    may_be_resolved: bool = False  # knowing its holes could give it a route
    path: str = ""  # what the application is asked for, behind any proxy
    assumption: str = ""  # what was taken for granted to reach the route
    gateway: Gateway | None = None  # the one that it assumes
    assumes_host: bool = False  # a public host is taken for this workspace's
    selects: tuple[tuple[Route, Clue], ...] = ()  # the resolvers beneath a GraphQL field, which run as well

    @property
    def is_named(self) -> bool:
        """It has no URL. Its `reason` is final, and `no-route` or `wrong-method` means that it is sure to fail."""
        return self.address.base == "named"

    def assuming(self, evidence: EvidenceClass, why: str, at: Anchor | None) -> Link:
        """The same link, in a class no stronger than this one."""
        clues = (*self.clues, Clue(why, at)) if at else self.clues
        return replace(self, evidence=weakest(self.evidence, evidence), clues=clues, assumption=self.assumption or why)

    @property
    def method(self) -> str | None:
        return self.variant.known_method

    @property
    def url(self) -> str:
        return shown_url(self.address)

    @property
    def has_unknown_client(self) -> bool:
        return self.address.unknown is not None and self.address.unknown.cause is Cause.UNKNOWN_CLIENT

    @property
    def is_guess(self) -> bool:
        """It rests on an assumption that the request's callers might settle."""
        return weakest(self.evidence, EvidenceClass.ASSUMED) is self.evidence

    @property
    def is_open(self) -> bool:
        """Whether the callers of its root know something that would change where it goes."""
        method, base = self.variant.method, self.address.unknown
        if self.cause in ("foreign-host", "library-route"):
            return False
        if (not isinstance(method, str) and method.origin) or (base and base.origin):
            return True
        is_doubtful = self.may_be_resolved or (self.is_guess and has_loose_end(self.address.path))
        return is_doubtful and any(
            not isinstance(part, Piece) and part.origin for part in self.variant.url[bool(base) :]
        )

    @property
    def status(self) -> Status:
        if self.route:
            return "exact" if weakest(self.evidence, EvidenceClass.NAMED) is EvidenceClass.NAMED else "strong"
        return "ambiguous" if self.cause == "tie" else "unsupported" if self.cause.startswith("unknown") else "no-match"
