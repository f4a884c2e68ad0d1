"""Copies of objects, which every language makes under some name. A change to one leaves the original alone."""

from __future__ import annotations

from seamline.domain.values import Instance, Record, Seq, Value
from seamline.rules.context import Context

DEEP = 3  # levels: options seldom nest further, and an object may hold itself


def copied(run: Context, value: Value, levels: int) -> Value:
    """The value itself is copied, and this many levels of what it holds."""

    def inner(held: Value) -> Value:
        return copied(run, held, levels - 1) if levels else held

    if type(value) is Seq:
        items = run.seq(list(map(inner, value.items)), value.more)
        items.doubtful, items.tainted = value.doubtful, value.tainted
        return items
    if type(value) is Record:
        record = run.merged(value)
        record.fields = {name: inner(held) for name, held in record.fields.items()}
        return record
    if type(value) is Instance and value.like is None:
        instance = run.new_instance(value.cls)
        instance.fields = {name: inner(held) for name, held in value.fields.items()}
        return instance
    return value
