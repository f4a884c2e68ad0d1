"""What a container gives to whom."""

from __future__ import annotations

from msgspec import Struct

from seamline.evaluation.values import Class
from seamline.graph.anchors import Anchor, Clue


class Injection(Struct, frozen=True):
    """`consumer` and `provider` are definitions. `made` is the class of the object, where that is known.

    `field` is where the consumer keeps the object; it is empty for one of a collection.
    """

    consumer: Anchor
    field: str
    provider: Anchor
    made: Class | None
    clues: tuple[Clue, ...]
