"""The routing facts of the last run, which answer at once after a restart if all that they came from is unchanged."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from seamline.domain.facts import Fact, Failure
from seamline.index.server_entry_points import routing_facts, routing_groups
from seamline.rules.analysis import Analysis
from seamline.source.cache import code_version, key_of
from seamline.source.packing import NotPackableError, packed, unpacked
from seamline.syntax.store import parser_version

_Groups = tuple[tuple[Fact, ...], ...]


class _Stored(Struct, array_like=True):
    """`inputs` are all that the facts were worked out from, and `fingerprint` is what those held."""

    inputs: list[tuple[Any, ...]]
    fingerprint: bytes
    facts: bytes


def stored_facts(analysis: Analysis) -> _Groups | None:
    """By group. The query that asks comes to depend on all that they came from."""
    analysis.memo.depend("stored routes")
    stored = _recalled(analysis) if analysis.trusts_stored_routes else None
    analysis.trusts_stored_routes = stored is not None
    return stored


def work_out_routes(analysis: Analysis) -> None:
    """Stored facts come whole, so an edit would have to work all of them out. Do that before it comes."""
    _worked_out(analysis)
    if analysis.trusts_stored_routes:
        analysis.trusts_stored_routes = False
        analysis.memo.invalidate("stored routes")


def store_routes(analysis: Analysis) -> None:
    facts, inputs = analysis.memo.with_inputs(analysis, lambda: _worked_out(analysis))
    has_failed = any(type(fact) is Failure for group in facts for fact in group)
    if not facts or has_failed or analysis.files.has_unsaved_text(inputs):
        return
    with suppress(NotPackableError):
        stored = _Stored(inputs, analysis.files.fingerprint(inputs), packed(facts))
        analysis.cache.put(_key(analysis), msgspec.msgpack.encode(stored))


def _worked_out(analysis: Analysis) -> _Groups:
    return tuple(facts for group in routing_groups(analysis) if (facts := routing_facts(analysis, group)))


def _recalled(analysis: Analysis) -> _Groups | None:
    with suppress(msgspec.DecodeError, NotPackableError):
        stored = msgspec.msgpack.decode(analysis.cache.get(_key(analysis)) or b"", type=_Stored)
        if analysis.files.fingerprint(stored.inputs) == stored.fingerprint:
            facts: _Groups = unpacked(stored.facts)
            return facts
    return None


def _key(analysis: Analysis) -> bytes:
    return key_of(b"routes", code_version(""), parser_version(), repr(analysis.files.roots).encode())
