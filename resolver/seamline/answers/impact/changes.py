"""From changed lines to the definitions that hold them."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from seamline.answers import subjects
from seamline.answers.impact.shapes import Unmapped
from seamline.base.anchors import Anchor, Place
from seamline.boundaries.http.routes import route_table
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.semantics.program import headers, parsed
from seamline.semantics.users import all_imports, mentions
from seamline.source.paths import language_of
from seamline.syntax import ir


class Change(NamedTuple):
    """`member` is the field of a class. `handler` narrows a unit that holds several to one of them."""

    entry: EntryPoint
    member: str = ""
    handler: Anchor | None = None


def change_at(analysis: Analysis, file: str, offset: int) -> Change | None:
    unit, path = analysis.path_to(file, offset)
    if not path or headers(analysis, file)[unit].kind == "imports":
        return None
    if type(path[0]) is ir.ClassDef:
        field = path[1] if len(path) > 1 else None
        return Change(EntryPoint(file, unit), ir.dotted(field.target) if type(field) is ir.Assign else "")
    by_handler = route_table(analysis).by_handler
    if sum((at.file, at.unit) == (file, unit) for at in by_handler) < 2:
        return Change(EntryPoint(file, unit))
    calls = {Anchor(file, unit, node.n) for node in path}
    registered = (route for routes in by_handler.values() for route in routes if route.endpoint.at in calls)
    routes = subjects.routes_around(analysis, file, offset) or registered
    return Change(EntryPoint(file, unit), "", next((route.handler.at for route in routes if route.handler), None))


def changes_in(now: Analysis, before: Analysis, file: str, old_text: str | None) -> Iterator[Change | Unmapped]:
    """A removed line counts for its definition if that is still there."""
    text = now.files.text(file)
    if text is None or not language_of(file) or not now.files.exists(file) or file in now.files.skipped:
        reason = "removed" if text is None else now.files.skipped.get(file, "not analysed as source")
        if text is None or text.decode() != old_text:
            yield from _whole_file(file, old_text or "", text, reason)
        return
    old_lines, new_lines = (old_text or "").split("\n"), text.decode().split("\n")
    new_units, old_units = _Units(now, file), _Units(before, file)
    missed: dict[int, str] = {}
    for tag, old_start, old_end, start, end in SequenceMatcher(None, old_lines, new_lines).get_opcodes():
        for line in range(start, end) if tag != "equal" else ():
            found = new_units.at(line)
            if isinstance(found, Change) and not old_units.has(new_units, found):
                yield found
            missed |= {line: found} if isinstance(found, str) and new_lines[line].strip() else {}
        for line in range(old_start, old_end) if tag != "equal" else ():
            found = old_units.at(line)
            if isinstance(found, Change) and new_units.has(old_units, found):
                continue
            if isinstance(found, Change) and found.entry.unit in headers(now, file):
                yield from [found._replace(handler=None)] if not found.handler or start == end else ()
            elif isinstance(found, Change) and (name := headers(before, file)[found.entry.unit].name):
                missed[min(start, len(new_lines) - 1)] = f"`{name}` was removed"
            elif start == end and old_lines[line].strip():
                missed.setdefault(min(start, len(new_lines) - 1), "lines were removed here")
    yield from _rebound(now, before, file)
    for (_, reason), run in groupby(enumerate(sorted(missed.items())), lambda one: (one[1][0] - one[0], one[1][1])):
        lines = [line for _, (line, _) in run]
        yield Unmapped(Place(file, lines[0], 0, lines[-1], len(new_lines[lines[-1]])), len(lines), reason)


def _whole_file(file: str, old_text: str, text: bytes | None, reason: str) -> Iterator[Unmapped]:
    """One entry, at the first difference: a lock file may have thousands."""
    old, new = old_text.split("\n"), (text or b"").decode().split("\n")
    first = next(
        (number for number, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)) - 1
    )
    count = max(len(set(old) - set(new)), len(set(new) - set(old)), 1)
    yield Unmapped(Place(file, first, 0, first, 0), count, reason)


def _rebound(now: Analysis, before: Analysis, file: str) -> Iterator[Change]:
    """The users of a name that is now imported from somewhere else."""
    old = {one.local: (one.module, one.name) for one in all_imports(before, file) if not one.inside}
    for one in all_imports(now, file):
        if one.local and not one.inside and old.get(one.local) not in (None, (one.module, one.name)):
            yield from (Change(EntryPoint(file, user.unit)) for user in mentions(now, file, one.local))


class _Units:
    """What each line of a file belongs to."""

    def __init__(self, analysis: Analysis, file: str) -> None:
        self._analysis, self._file, self._lines = analysis, file, analysis.files.lines(file)
        self._extents: list[tuple[int, int, str]] = []
        for key, table in parsed(analysis, file).spans.items():
            spans = memoryview(table).cast("I")
            if real := [(start, end) for start, end in zip(spans[::2], spans[1::2], strict=True) if start < end]:
                first, last = min(real)[0], max(end for _, end in real) - 1
                self._extents.append((self._lines.position(first)[0], self._lines.position(last)[0], key))

    def has(self, other: _Units, change: Change) -> bool:
        """Whether this version has the other's definition word for word: a diff may blame a neighbour's lines."""
        if change.handler:
            served = route_table(self._analysis).by_handler
            texts = (self._handler_text(at) for at in served if (at.file, at.unit) == (self._file, change.entry.unit))
            return other._handler_text(change.handler) in texts
        return other._texts[change.entry.unit] in self._known_texts

    def _handler_text(self, at: Anchor) -> bytes:
        """With the call that registers it."""
        path = self._analysis.nodes_down_to(at)
        calls = [node for node in path if type(node) is ir.Call] or path[-2:-1] or path
        return self._lines.text[slice(*self._analysis.span(Anchor(at.file, at.unit, calls[-1].n)))]

    @cached_property
    def _texts(self) -> dict[str, tuple[str, ...]]:
        """Each unit's class and lines."""
        known, line = headers(self._analysis, self._file), self._lines.line
        return {key: (known[key].owner, *map(line, range(first, last + 1))) for first, last, key in self._extents}

    @cached_property
    def _known_texts(self) -> set[tuple[str, ...]]:
        return set(self._texts.values())

    def at(self, line: int) -> Change | str:
        """Or why it belongs to nothing."""
        analysis, file = self._analysis, self._file
        around = [(last - first, -len(key), key) for first, last, key in self._extents if first <= line <= last]
        if not around:
            return "outside any definition"
        key, text = min(around)[2], self._lines.line(line)
        kind = headers(analysis, file)[key].kind
        if kind == "imports":
            return "an import"
        if not text.strip() or (kind == "class" and text.lstrip().startswith(("# ", "//", "/*", "*"))):
            return "outside any definition"
        found = change_at(analysis, file, self._lines.offset(line, len(text) - len(text.lstrip("@ \t"))))
        return found if found and found.entry.unit == key else Change(EntryPoint(file, key))
