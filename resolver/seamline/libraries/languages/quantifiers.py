"""Whether some item of a list passes a test, or all do. A wrapper may choose its base URL so."""

from __future__ import annotations

from collections.abc import Callable

from seamline.domain.values import RUNTIME, Const, Seq, Value
from seamline.rules.context import Context


def quantified(run: Context, items: Value, test: Callable[[Value], Value], *, wants_all: bool) -> Value | None:
    """None unless the items are known. An empty list may well be filled by code that this run does not see."""
    if type(items) is not Seq or not items.items or items.more or items.doubtful or items.tainted:
        return None
    is_sure = True
    for item in items.items[:]:
        holds, setting = run.decide(test(item))
        if holds is None or setting:
            is_sure = False
        elif holds != wants_all:
            return Const(holds)
    return Const(wants_all) if is_sure else RUNTIME
