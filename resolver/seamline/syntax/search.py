"""Searches below a node that are worth remembering, as several rules ask about the same large function."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, wraps
from typing import Any, TypeVar

from seamline.syntax import ir

_KEPT_NODES = 256
Kind = TypeVar("Kind", bound=ir.Node)
Result = TypeVar("Result")


def cached_by_node(compute: Callable[[Kind], Result]) -> Callable[[Kind], Result]:
    """As `lru_cache`, but by a node's identity: hashing it would visit all that is below it."""

    @lru_cache(maxsize=_KEPT_NODES)
    def slot(_identity: int) -> list[tuple[Result, Kind]]:
        return []

    @wraps(compute)
    def cached(node: Kind) -> Result:
        if not (held := slot(id(node))):
            held.append((compute(node), node))  # the node stays alive, so no other takes its identity
        return held[0][0]

    return cached


def find(top: ir.Node, kind: type[Kind]) -> Sequence[Kind]:
    """The nodes of one kind, in the order of `ir.walk`."""
    return _by_kind(top).get(kind, ())


@cached_by_node
def _by_kind(top: ir.Node) -> Mapping[type, Sequence[Any]]:
    found = defaultdict(list)
    for node in ir.walk(top):
        found[type(node)].append(node)
    return found
