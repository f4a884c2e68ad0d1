"""The kit for HTTP clients: reading options, and recording the request that a call sends."""

from __future__ import annotations

import re

from seamline.domain.facts import Request, Variant
from seamline.domain.frames import Mode
from seamline.domain.texts import as_text, compatible, whole_provenance
from seamline.domain.values import (
    NOTHING,
    Piece,
    Text,
    Unknown,
    Value,
    is_nothing,
    join,
    options,
    present,
    text,
    unknown_from,
)
from seamline.rules.call import Call

PAGE_HOST = "page.localhost"  # stands for wherever the page itself is served
_EMPTY_URL = Unknown("empty until something sets it")
_CREDENTIALS = re.compile(r"[^/]*//([^/]*@)")
_SECRET_CREDENTIALS = re.compile(r"[^/]*//(.*@)")


def option(call: Call, config: Value, name: str, default: Value = NOTHING) -> Value:
    """A key of an options object. Where the object may lack it, the default is among the alternatives."""
    found = [NOTHING if is_nothing(one) else call.run.member(one, name) for one in options(config)]
    return join([default if is_nothing(one) else one for value in found for one in options(value)])


def send(call: Call, method: Value | str, url: Value, *, direct: bool = False) -> None:
    """Record a request. Every client library ends here."""
    run = call.run
    if run.mode is not Mode.REQUESTS or not run.is_recording:
        return
    methods = present(run.textual(text(method) if isinstance(method, str) else method))
    variants = [
        Variant(_method(verb), _shown_part(address), whole_provenance(address))
        for address in map(as_text, present(run.textual(url)))
        for verb in methods
        if type(verb) is not Text or compatible(verb, address)
    ]
    # Empty text stands for "do not send", or for an address that someone fills in later.
    kept = [one for one in variants if one.url] or [
        Variant(one.method, (_EMPTY_URL,), one.provenance) for one in variants
    ]
    if kept:
        run.emit(Request(tuple(dict.fromkeys(kept)), run.call_stack or (call.at,), direct))


def _method(verb: Value) -> str | Unknown:
    name = verb.literal if type(verb) is Text and not any(type(p) is Piece and p.secret for p in verb.parts) else None
    return name.upper() if name else Unknown("the method", unknown_from(verb).origin)


def _shown_part(url: Text) -> tuple[Piece | Unknown, ...]:
    """Without credentials, query or fragment: they never choose a route, and may be secret."""
    flat = "".join(part.text if isinstance(part, Piece) else "\0" for part in url.parts)
    has_secret = any(type(part) is Piece and part.secret for part in url.parts)
    credentials = (_SECRET_CREDENTIALS if has_secret else _CREDENTIALS).match(flat)
    hidden = range(*credentials.span(1)) if credentials else range(0)
    ends = [found for mark in "?#" if (found := flat.find(mark, hidden.stop)) >= 0]
    end, position = min(ends, default=len(flat)), 0
    kept: list[Piece | Unknown] = []
    for part in url.parts:
        size = len(part.text) if isinstance(part, Piece) else 1
        shown = flat[position : min(position + size, end)]
        if hidden:
            shown = "".join(character for at, character in enumerate(shown, position) if at not in hidden)
        if shown:
            kept.append(Piece(shown, part.at, part.setting, part.secret) if isinstance(part, Piece) else part)
        position += size
    return tuple(kept)
