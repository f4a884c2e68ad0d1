"""The kit for HTTP clients: reading options, and recording the request that a call sends."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import QueryString, Request, Variant
from seamline.domain.frames import Mode
from seamline.domain.texts import as_text, compatible, setting_of, whole_provenance
from seamline.domain.values import (
    NOTHING,
    SET_LATER,
    External,
    Function,
    Piece,
    Record,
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
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.query_strings import query_string
from seamline.syntax import ir

PAGE_HOST = "page.localhost"  # stands for wherever the page itself is served
_LOOPBACK = re.compile(r"localhost|127\.0\.0\.1")
_EMPTY_URL = Unknown("empty until something sets it")
_NEXT_QUERY_PARAMETER = re.compile(r"&[^/&]+=")  # a loop that builds a query may seem to start with one
_FIXED = frozenset({"readonly", "final", "static"})
_CREDENTIALS = re.compile(r"^[^/]*//([^/]*@)")
_SECRET_CREDENTIALS = re.compile(r"^[^/]*//(.*@)")


def asks_where_page_is(subject: str, compared: str) -> bool:
    """Whether a comparison tests if the page is served from the developer's machine, which it may or may not be."""
    return PAGE_HOST in subject and PAGE_HOST not in compared and bool(_LOOPBACK.search(compared))


def option(call: Call, config: Value, name: str, default: Value = NOTHING) -> Value:
    """A key of an options object. Where the object may lack it, the default is among the alternatives."""
    found = [NOTHING if is_nothing(one) else call.run.member(one, name) for one in options(config)]
    return join([default if is_nothing(one) else one for value in found for one in options(value)])


def last_argument(call: Call, position: int) -> Value:
    """The options at this position. If they are missing, only an unknown spread can supply them."""
    return call.argument(position) if len(call.arguments) > position else call.rest or NOTHING


def base_option(call: Call, config: Value, name: str, default: Value) -> Value:
    """The base URL that one call's options give, or else the client's.

    Options of unknown content may hold one. That is ruled out only where they are a parameter, since the run of each
    caller reads what it passes, and where the client names a host, since no guess at a base could beat that.
    """
    alternatives: list[Value] = []
    for given in options(config):
        is_written = type(given) is Record and name in given.fields
        for base in options(option(call, given, name)):
            if type(base) is Unknown and not is_written:
                alternatives += [default] if base.origin or urls.names_host(default) else [default, base]
            else:
                alternatives.append(default if is_nothing(base) else base)
    return join(alternatives)


def may_redirect(call: Call, hook: Value, *words: str) -> bool:
    """Whether a hook could change where a request goes: it has one of the words, or hands the request to a helper."""
    if type(hook) is not Function:
        return False
    return call.run.mentions(hook, *words) or _hands_on_argument(call.run.project, hook.at)


@query
def may_set(project: Project, hook: Anchor, *names: str) -> bool:
    """Whether it does more with one of these options than to read it. Hooks run for each request."""
    function = project.node(hook)
    if function is None or _hands_on_argument(project, hook):
        return True
    nodes = list(ir.walk(function))
    targets = [one.target for one in nodes if type(one) is ir.Assign]
    is_assigned = any(type(one) is ir.Index or (type(one) is ir.Member and one.name in names) for one in targets)
    return is_assigned or any(type(one) is ir.Str and one.value in names for one in nodes)


@query
def _hands_on_argument(project: Project, function: Anchor) -> bool:
    node = project.node(function)
    if type(node) is not ir.Func:
        return False
    parameters = {name.id for parameter in node.params for name in ir.walk(parameter) if type(name) is ir.Name}
    return any(
        type(inner) is ir.Call
        and ir.dotted(inner.callee).partition(".")[0] not in (*parameters, "console", "Promise")
        and any(type(argument) is ir.Name and argument.id in parameters for argument in inner.args)
        for inner in ir.walk(node)
    )


def send(call: Call, method: Value | str, url: Value, *, direct: bool = False, shows_query: bool = False) -> None:
    """Record a request. Every client library ends here. With `shows_query`, no later call can add to its query."""
    run = call.run
    if run.mode is not Mode.REQUESTS or not run.is_recording:
        return
    methods = present(run.textual(text(method) if isinstance(method, str) else method))
    headers = _written_headers(call)
    variants = [
        _variant(verb, address, headers, query_string(address, call if shows_query else None))
        for address in (_with_unset_fields(run.project, as_text(one)) for one in present(run.textual(url)))
        for verb in methods
        if type(verb) is not Text or compatible(verb, address)
    ]
    # Empty text stands for "do not send", or for an address that someone fills in later.
    kept = [one for one in variants if one.url] or [
        Variant(one.method, (_EMPTY_URL,), one.provenance) for one in variants
    ]
    if kept:
        run.emit(Request(tuple(dict.fromkeys(kept)), run.call_stack or (call.at,), direct))


def _variant(verb: Value, url: Text, headers: tuple[tuple[str, str], ...], query: QueryString) -> Variant:
    has_blank_segment, base_setting = any(_blank_segments(url)), setting_of(Text(url.parts[:1]))
    shown, provenance = _shown_part(url), whole_provenance(url)
    return Variant(_method(verb), shown, provenance, headers, has_blank_segment, base_setting, query)


def _blank_segments(url: Text) -> Iterator[Piece]:
    """The empty pieces that each stand for a whole segment of the path."""
    before = ""
    for position, part in enumerate(url.parts):
        if type(part) is Piece and not part.text and not part.setting and before.endswith("/") and "?" not in before:
            after = "".join(one.text if type(one) is Piece else "" for one in url.parts[position:])
            yield from [part] if after[:1] in ("", "/", "?") else []
        before += part.text if type(part) is Piece else "\0"


def _with_unset_fields(project: Project, url: Text) -> Text:
    """A form or a response fills an object's `id = ""` with no assignment to show for it."""
    unset = [one for one in _blank_segments(url) if one.at and _starts_field(project, one.at)]
    return replace(url, parts=tuple(SET_LATER if one in unset else one for one in url.parts)) if unset else url


def _starts_field(project: Project, value: Anchor) -> bool:
    holder = next(iter(project.nodes_down_to(value)[-2:]), None)
    if type(holder) is not ir.Assign:
        return False
    is_in_constructor = value.unit.endswith(".constructor") and ir.dotted(holder.target).startswith("this.")
    return is_in_constructor or (holder.declares == "field" and _FIXED.isdisjoint(holder.modifiers))


def _written_headers(call: Call) -> tuple[tuple[str, str], ...]:
    """The plain ones among the call's own options. They may choose among the versions of a route."""
    holders = (call.keywords, *(one.fields for one in call.arguments if type(one) is Record))
    tables = (table for fields in holders if type(table := fields.get("headers")) is Record)
    return tuple(
        (name.lower(), value.literal)
        for table in tables
        for name, value in table.fields.items()
        if type(value) is Text and value.literal and name.lower() not in ("authorization", "content-type")
        if not any(type(part) is Piece and part.secret for part in value.parts)
    )


def _method(verb: Value) -> str | Unknown:
    if type(verb) is External and "HTTPMethod." in verb.path:
        return verb.path.partition("HTTPMethod.")[2].partition(".")[0]
    name = verb.literal if type(verb) is Text and not any(type(p) is Piece and p.secret for p in verb.parts) else None
    if name:
        return name.upper()
    return verb.bare() if type(verb) is Unknown and verb.cause else Unknown("the method", unknown_from(verb).origin)


def _shown_part(url: Text) -> tuple[Piece | Unknown, ...]:
    """Without credentials, query or fragment: they never choose a route, and may be secret."""
    flat = "".join(part.text if isinstance(part, Piece) else "\0" for part in url.parts)
    has_secret = any(type(part) is Piece and part.secret for part in url.parts)
    credentials = (_SECRET_CREDENTIALS if has_secret else _CREDENTIALS).match(flat)
    hidden = range(*credentials.span(1)) if credentials else range(0)
    ends = [at for mark in "?#" if (at := flat.find(mark, hidden.stop)) >= 0]
    ends += [found.start()] if (found := _NEXT_QUERY_PARAMETER.search(flat, hidden.stop)) else []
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
