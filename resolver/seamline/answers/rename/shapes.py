"""A rename, as the protocol and the command line give it."""

from __future__ import annotations

from typing import Literal

from msgspec.structs import replace

from seamline.answers.shapes import Answer
from seamline.base.anchors import Place
from seamline.domain.edges import Data, Evidence


class RenamedRoute(Data, frozen=True):
    method: str
    path: str
    new_path: str
    name: str
    location: Place


class Edit(Data, frozen=True):
    """The segment, where a route, a request, a link or other text spells it."""

    location: Place
    role: Literal["route", "request", "link", "text"]


class Unchanged(Data, frozen=True):
    """Something that may break. If it is `editable`, `location` is the segment, and could be replaced all the same."""

    location: Place
    reason: str
    editable: bool = False


class RenameAnswer(Answer, frozen=True):
    """With a `refusal` there are no edits, and `conflicts` are the places that it is about."""

    old_name: str | None = None
    new_name: str = ""
    routes: tuple[RenamedRoute, ...] = ()
    edits: tuple[Edit, ...] = ()
    unchanged: tuple[Unchanged, ...] = ()
    refusal: str | None = None
    conflicts: tuple[Evidence, ...] = ()

    def with_unsure(self) -> RenameAnswer:
        """The same rename, which also edits the text that only looks like the route's path."""
        edits = (*self.edits, *(Edit(left.location, "text") for left in self.unchanged if left.editable))
        return replace(self, edits=edits, unchanged=tuple(left for left in self.unchanged if not left.editable))
