"""A module's object or `Map` in which clients are kept under keys that are known only at run time."""

from __future__ import annotations

from seamline.domain.facts import Assigned
from seamline.domain.values import Handle, Instance, Record, Value
from seamline.rules.context import Context

_ANY_KEY = "<any key>"


def keep_in_cache(run: Context, cache: Record, value: Value) -> None:
    """Note an object that is put into another run's record, for this run to read back."""
    if cache.identity and (type(value) is Handle or type(value) is Instance):
        run.emit(Assigned(cache.identity, _ANY_KEY, value))


def kept_in_cache(run: Context, cache: Record) -> list[Value]:
    facts = run.recorded if cache.identity and not run.owns(cache) else ()
    return [
        one.value for one in facts if type(one) is Assigned and (one.name, one.target) == (_ANY_KEY, cache.identity)
    ]
