"""Room for deep syntax and long chains of queries."""

from __future__ import annotations

import sys
from collections.abc import Callable

_RECURSION_LIMIT = 12_000
_RESERVED_SLOTS = 1 << 18


def run_deep(work: Callable[[], object]) -> None:
    """CPython maps and unmaps 16 KB whenever recursion crosses the end of its frame memory, which is slow.

    Asking for one huge frame makes it map twice as much, once, and all later frames fit in the other half.
    """

    def in_huge_frame() -> None:
        work()

    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    in_huge_frame.__code__ = in_huge_frame.__code__.replace(co_stacksize=_RESERVED_SLOTS)
    in_huge_frame()
