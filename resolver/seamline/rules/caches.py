"""A script's module-level object or `Map` in which clients are kept under keys that are known only at run time."""

from __future__ import annotations

from seamline.domain.dialects import SCRIPT
from seamline.domain.facts import Assigned
from seamline.domain.frames import Mode
from seamline.domain.values import Handle, Instance, Record, Value
from seamline.rules.context import Context

_ANY_KEY = "<any key>"


def keep_in_cache(run: Context, cache: Record, value: Value) -> None:
    """Note what may be a client, for this run to read back. Other caches hold objects that are costly to follow."""
    is_object = type(value) is Handle or type(value) is Instance
    if is_object and cache.identity and run.mode is Mode.REQUESTS and run.dialect is SCRIPT:
        run.emit(Assigned(cache.identity, _ANY_KEY, value))


def kept_in_cache(run: Context, cache: Record) -> list[Value]:
    facts = run.recorded if cache.identity and not run.owns(cache) else ()
    return [
        one.value for one in facts if type(one) is Assigned and (one.name, one.target) == (_ANY_KEY, cache.identity)
    ]
