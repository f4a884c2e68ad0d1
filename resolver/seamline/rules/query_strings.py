"""The names in a request's query, by which a framework may choose among the handlers of one path."""

from __future__ import annotations

from seamline.domain.facts import QueryString
from seamline.domain.values import Const, Piece, Record, Text, Value, is_nothing, options
from seamline.rules.call import Call

_HOLE = "\0"
_QUERY_OPTIONS = frozenset({"params", "query", "searchParams"})
_OTHER_OPTIONS = frozenset(
    {"url", "baseURL", "method", "headers", "signal", "timeout", "credentials", "withCredentials", "responseType"}
)


def query_string(url: Text, call: Call | None) -> QueryString:
    """From the URL, and the options of the call that alone may add to it. So may any other argument or option."""
    flat = "".join([part.text if type(part) is Piece and not part.secret else _HOLE for part in url.parts])
    path, _, written = flat.partition("#")[0].partition("?")
    pairs = [pair.partition("=") for pair in written.split("&") if pair]
    found = {name: None if _HOLE in value else value for name, _, value in pairs if _HOLE not in name}
    is_whole = call is not None and call.rest is None and len(found) == len(pairs) and not _may_end_in_query(path)
    for given in call.arguments if call else ():
        if type(given) is Record:
            is_whole &= _add_from_options(given, found)
        else:
            is_whole &= type(given) is Text or is_nothing(given)
    return QueryString(tuple(found.items()), is_whole)


def _may_end_in_query(path: str) -> bool:
    """An unknown that follows a slash is a segment."""
    return path.endswith(_HOLE) and not path.rstrip(_HOLE).endswith("/")


def _add_from_options(given: Record, found: dict[str, str | None]) -> bool:
    """Returns whether these options hold no more of the query than was added."""
    is_whole = given.rest is None and given.tainted is None
    for key, held in given.fields.items():
        if key in _QUERY_OPTIONS and type(held) is Record:
            present = {name: one for name, one in held.fields.items() if not any(map(is_nothing, options(one)))}
            found.update((name, _spelled(one)) for name, one in present.items())
            is_whole &= len(present) == len(held.fields) and held.rest is None and held.tainted is None
        else:
            is_whole &= key in _OTHER_OPTIONS or is_nothing(held)
    return is_whole


def _spelled(value: Value) -> str | None:
    if type(value) is Const and type(value.value) is int:
        return str(value.value)
    is_plain = type(value) is Text and not any(type(part) is Piece and part.secret for part in value.parts)
    return value.literal if is_plain and type(value) is Text else None
