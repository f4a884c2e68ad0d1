"""Phrases that hovers and lenses share."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from seamline.answers.shapes import Table

_VERBS = {"write": "writes", "read-write": "reads and writes", "read": "reads", "unknown": "uses"}


def counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'' if count == 1 else 's'}"


def some_of(items: Sequence[str], most: int, joint: str = ", ") -> str:
    return joint.join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")


def table_access(tables: Sequence[Table], show: Callable[[Table], str], most: int) -> str:
    """As in "writes item · reads user · implicitly writes tag"."""
    by_verb = {
        adverb + verb: [show(one) for one in tables if one.access == access and one.implicit == bool(adverb)]
        for adverb in ("", "implicitly ")
        for access, verb in _VERBS.items()
    }
    return " · ".join(f"{verb} {some_of(names, most)}" for verb, names in by_verb.items() if names)
