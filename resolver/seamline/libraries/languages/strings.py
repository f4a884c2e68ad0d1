"""String operations that every language has, under whatever name."""

from __future__ import annotations

import re
from collections.abc import Callable

from seamline.domain.texts import Flat, interleaved, is_hole, map_texts, setting_of
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Const,
    Seq,
    Text,
    Value,
    join,
    literal,
    literals,
    present,
    unknown_from,
)
from seamline.rules.call import Call
from seamline.rules.clients import asks_where_page_is


def subject(call: Call) -> Text:
    """The receiver of a method of text."""
    return call.receiver if type(call.receiver) is Text else Text((RUNTIME,))


def has_affix(call: Call, *, at_end: bool) -> Value:
    flat, affixes = Flat(subject(call)).string, literals(call.argument(0))
    if not affixes or call.arguments[1:]:  # those say where to look
        return RUNTIME
    size = max(map(len, affixes))
    found = flat.endswith(tuple(affixes)) if at_end else flat.startswith(tuple(affixes))
    may_be_in_hole = any(map(is_hole, flat[-size:] if at_end else flat[:size]))
    if not found and (may_be_in_hole or any(asks_where_page_is(flat, one) for one in affixes)):
        return RUNTIME
    return Const(found, setting_of(call.receiver))


def replaced(call: Call, count: int) -> Value:
    """`replace` with plain text to look for."""
    old = literal(call.argument(0))
    if old is None:
        return unknown_from(call.receiver)

    def apply(new: Value) -> Value:
        flat = Flat(subject(call))
        replacement, times = flat.add(new), flat.string.count(old)
        if not flat.fits(replacement, times):
            return unknown_from(call.receiver)
        return flat.restore(flat.string.replace(old, replacement, count)) if times else call.receiver

    return join([apply(one) for one in present(call.run.textual(call.argument(1))) or (RUNTIME,)])


def split(call: Call, cut: Callable[[str], list[str]]) -> Value:
    flat = Flat(subject(call))
    return call.run.seq([flat.restore(part) for part in cut(flat.string)[:200]])


def joined(call: Call, parts: Value, separator: Value) -> Value:
    """With and without the items that were added under a condition."""
    found = []
    for one in present(parts):
        known, more = call.run.elements(one)
        whole = [call.run.textual(item) for item in known] + ([unknown_from(more)] if more else [])
        found.append(interleaved(whole, separator))
        found += [one.tainted] if type(one) is Seq and one.tainted else []
        if type(one) is Seq and one.doubtful:
            found.append(interleaved([item for at, item in enumerate(whole) if at not in one.doubtful], separator))
    return join(found)


def encoded(call: Call) -> Value:
    """Percent-encoding, as far as it matters to routing: a slash or a `?` stays inside its segment."""

    def apply(one: Text) -> Value:
        flat = Flat(one)
        return flat.restore(flat.string.replace("/", "%2F").replace("?", "%3F").replace("#", "%23"))

    return map_texts(call.run.textual(call.argument(0)), apply)


def groups(call: Call, match: re.Match[str], flat: Flat) -> Seq:
    """The whole of a match, and then each of its groups."""
    return call.run.seq([NOTHING if one is None else flat.restore(one) for one in (match[0], *match.groups())])
