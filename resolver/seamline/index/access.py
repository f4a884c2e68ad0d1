"""Access paths, which lead from a value to a function inside it, and what following one can find."""

from __future__ import annotations

from collections.abc import Hashable

from msgspec import Struct

from seamline.base.anchors import Anchor

Access = tuple[str, ...]
Goal = frozenset[Hashable] | None
CALL = "()"
WRAPPED = "(wrapped)"  # a library's stand-in for the function: it is called itself, or through one of its members
ANY = "*"  # any calls and members, as a library arranges what it was given in a way of its own
PROVIDED = "(provided)"  # the value of a context


class Held(Struct, frozen=True):
    """The expression `at` leads to the function by `access`. `stack` is the calls from there down to the request.

    `goal` is the searcher's own marks of where the request goes. It is None while only evaluating a caller can tell.
    """

    at: Anchor
    access: Access
    stack: tuple[Anchor, ...]
    goal: Goal = None
    handed_at: tuple[Anchor, ...] = ()  # where components passed it on as a prop: those use it if their child does
    guesses: int = 0  # the reads on the way here that only had the right name, on an object that is not known


class Used(Struct, frozen=True):
    """The function is called, or handed over, at `stack[0]`. `top` is the call or the attribute that does it."""

    top: Anchor
    stack: tuple[Anchor, ...]
    goal: Goal


class Lost(Struct, frozen=True):
    """The function is somewhere under the member `held.access[0]`, which is declared at `held.at`."""

    held: Held


def is_function(access: Access) -> bool:
    return all(step in (CALL, WRAPPED) for step in access)


def is_member(step: str) -> bool:
    return step not in (CALL, WRAPPED, ANY, PROVIDED)


def from_last_member(access: Access) -> Access:
    named = [position for position, step in enumerate(access) if is_member(step)]
    return access[named[-1] :] if named else access
