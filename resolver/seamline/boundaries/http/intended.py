"""Which of a request's alternatives its site means.

A helper that serves many callers tests what it was given: `id ? …/${id} : …`, or `body ? "POST" : "GET"`. An unknown
argument leaves both ways open, though the caller that passes it means only one.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from seamline.base.anchors import Anchor
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import HOLE, split
from seamline.domain.facts import Request
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.rules.slices import local_binders
from seamline.syntax import ir

_WITH_BODY = ("POST", "PUT", "PATCH")


def intended(analysis: Analysis, entry: EntryPoint, request: Request, accepted: list[Link]) -> list[Link]:
    """Without the links that rest on an argument being absent, where another link has that argument."""
    if len(accepted) < 2:
        return accepted
    site = _Site(analysis, entry, request)
    return [one for one in accepted if not any(site.prefers(other, one) for other in accepted)]


class _Site:
    def __init__(self, analysis: Analysis, entry: EntryPoint, request: Request) -> None:
        self._analysis, self._entry, self._request = analysis, entry, request

    def prefers(self, fuller: Link, other: Link) -> bool:
        if fuller.method != other.method:
            is_by_body = other.method == "GET" and fuller.method in _WITH_BODY and fuller.path == other.path
            return is_by_body and self._passes_body() and not self._may_pass_nothing()
        if not _has_more_ids(fuller.path, other.path):
            return False
        if other.variant.has_blank_segment:  # it only stands in for the id
            return True
        if other.method == "POST" and self._saves_record():
            return False
        return self._own_steps(fuller) == self._own_steps(other) and not self._may_pass_nothing()

    def _is_own(self, at: Anchor) -> bool:
        return (at.file, at.unit) == (self._entry.file, self._entry.unit)

    def _own_steps(self, link: Link) -> set[Anchor]:
        """Equal for two links if it was no branch of the site's own that parted them."""
        return set(filter(self._is_own, link.variant.provenance))

    @cached_property
    def _own_call(self) -> list[ir.Node]:
        """The nodes down to the site's last call on the way to the client."""
        at = next(filter(self._is_own, reversed(self._request.stack)), None)
        return self._analysis.nodes_down_to(at) if at else []

    def _passes_body(self) -> bool:
        """Whether it hands a helper more than a URL, and leaves the method to it."""
        path = self._own_call
        if not path or type(call := path[-1]) is not ir.Call or self._is_own(self._request.stack[-1]):
            return False
        names_method = any(type(one) is ir.Str and one.value.upper() == "GET" for one in ir.walk(path[0]))
        return len(call.args) > 1 and not names_method

    def _saves_record(self) -> bool:
        """Whether the URL is made from the record that is sent, which has no id while it is new."""
        path = self._own_call
        if not path or type(call := path[-1]) is not ir.Call:
            return False
        names = [{one.id for one in ir.walk(argument) if type(one) is ir.Name} for argument in call.args]
        return any(names[0] & sent & local_binders(path).keys() for sent in names[1:])

    def _may_pass_nothing(self) -> bool:
        """Whether its call uses a parameter that is declared to be optional."""
        path = self._own_call
        binders = local_binders(path)
        used = (binders.get(one.id) for one in (ir.walk(path[-1]) if path else ()) if type(one) is ir.Name)
        return any(type(one) is ir.Param and _is_optional(one) for one in used)


def _is_optional(param: ir.Param) -> bool:
    written = ir.walk(param.type) if param.type else ()
    is_nullable = any(ir.dotted(one) == "undefined" or (type(one) is ir.Lit and one.value is None) for one in written)
    return param.optional or is_nullable or (param.default is not None and type(param.default) is not ir.Fields)


def _has_more_ids(fuller: str, other: str) -> bool:
    """Whether the first path is the second with further segments that are unknown."""
    longer, shorter = _segments(fuller), _segments(other)
    return len(longer) > len(shorter) and _known(longer) == _known(shorter)


def _segments(path: str) -> list[str]:
    return list(filter(None, split(path)[0]))


def _known(segments: Sequence[str]) -> list[str]:
    return [one for one in segments if one != HOLE]
