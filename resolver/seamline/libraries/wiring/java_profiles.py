"""Spring's profiles: which are active, and whether an expression such as `dev & !cloud` holds."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence


def expanded(profiles: Iterable[str], group: Callable[[str], Sequence[str]]) -> tuple[str, ...]:
    """Each followed by the members of its group, which may be groups too. The last is the strongest."""
    found: dict[str, None] = {}
    pending = list(profiles)[::-1]
    while pending:
        if (one := pending.pop()) not in found:
            found[one] = None
            pending += reversed(group(one))
    return tuple(found)


def accepts(expressions: Iterable[str], active: Sequence[str]) -> bool:
    """Whether any of them holds."""
    tokens = (re.findall(r"[()&|!]|[^()&|!\s]+", one) for one in expressions)
    return any(_joined(one[::-1], active) for one in tokens)


def _joined(tokens: list[str], active: Sequence[str]) -> bool:
    """Spring allows one kind of operator within a pair of parentheses, so there is no precedence."""
    holds = _operand(tokens, active)
    while tokens and (operator := tokens.pop()) != ")":
        other = _operand(tokens, active)
        holds = (holds and other) if operator == "&" else (holds or other)
    return holds


def _operand(tokens: list[str], active: Sequence[str]) -> bool:
    token = tokens.pop() if tokens else ""
    if token == "!":
        return not _operand(tokens, active)
    return _joined(tokens, active) if token == "(" else token in active
