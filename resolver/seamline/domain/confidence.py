"""The evidence classes. Confidence belongs to a class, never to one edge."""

from __future__ import annotations

from enum import Enum


class EvidenceClass(Enum):
    """Within each group, more determined evidence stands first and scores higher.

    The number is a prior. A fourth value is what `oracle.crossstack.calibrate` measured, and then stands in for it.
    """

    # A request and a route
    LITERAL = ("literal", 0.99, "method and every segment equal", 0.98)
    PARAMETERS = ("parameters", 0.97, "method and static segments equal, the rest bound to parameters")
    NAMED = ("named", 0.97, "the call names the operation or the route", 0.97)
    REWRITTEN = ("rewritten", 0.95, "equal after a proxy's rewrite or the framework's redirect")
    ASSUMED = ("assumed", 0.90, "equal if an unknown part of the URL adds nothing to the path")
    NEAREST_SERVER = ("nearest-server", 0.85, "several servers have the name, and this one is nearest to the client")
    ANY_METHOD = ("any-method", 0.80, "the method is unknown, and one handler serves the path")
    INFERRED_BASE = ("inferred-base", 0.75, "the base is unknown or assumed, and the rest lines up with one route")
    UNKNOWN_CLIENT = ("unknown-client", 0.70, "the client is unknown, and the call lines up with one route")
    # Code and tables
    DECLARED = ("declared", 0.99, "stated in the source")
    BOUND = ("bound", 0.97, "followed through names and values")
    SQL_TEXT = ("sql-text", 0.95, "named in SQL that is run")
    CONVENTION = ("convention", 0.93, "follows from the framework's documented behaviour")
    SOLE_IMPLEMENTATION = ("sole-implementation", 0.90, "the only implementation, or the one that is injected")
    UNKNOWN_RECEIVER = (
        "unknown-receiver",
        0.75,
        "the receiver is unknown, and the call fits an ORM and one of its models",
    )
    ONE_OF_SEVERAL = ("one-of-several", 0.60, "one of several implementations")
    # References
    SCOPE = ("scope", 0.99, "bound through scopes and imports")
    DECLARED_TYPE = ("declared-type", 0.97, "a member of the receiver's declared type")
    INFERRED_TYPE = ("inferred-type", 0.95, "a member of the receiver's inferred type")
    JEDI = ("jedi", 0.80, "the binder cannot type the receiver, and jedi leads to the same declaration")

    def __init__(self, label: str, prior: float, meaning: str, measured: float | None = None) -> None:
        self.label, self.meaning = label, meaning
        self.confidence, self.is_measured = measured or prior, measured is not None


_RANKED = list(EvidenceClass)


def weakest(*classes: EvidenceClass) -> EvidenceClass:
    return max(classes, key=_RANKED.index)
