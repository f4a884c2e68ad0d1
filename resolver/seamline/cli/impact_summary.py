"""An impact in brief, for a reviewer or an agent: its parts in the order that they matter, cut to a size."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from seamline.cli.output import printable

if TYPE_CHECKING:
    from seamline.answers.impact.shapes import Affected, BrokenRoute, ImpactAnswer, Reshaped, Unmapped
    from seamline.answers.shapes import RouteRow
    from seamline.cli.locations import Locations

SectionKey = Literal[
    "added", "removed", "routes", "contracts", "columns", "broken",
    "components", "tables", "requests", "changed", "tests", "unmapped",
]  # fmt: skip

HEURISTIC = "Approximate, from static analysis. The ranking is heuristic."
BROKEN, UNMAPPED = "Routes removed or changed that a client still calls", "Changed lines that map to nothing"
_SHORT_BYTES, _FULL_BYTES = 4_900, 60_000  # a comment on GitHub may have 65,536 characters
_FOLDED = ("components", "tables", "requests", "changed", "tests", "unmapped")
_ROWS_PER_TURN = {"broken": 6, "removed": 4, "added": 4, "contracts": 4, "columns": 4, "routes": 3, "components": 2}
_MAX_SPAN = 200
_SHORT_NOTES, _FULL_NOTES = 3, 30
_MAX_LISTED = 4  # labels, callers or changes in one line


class Row(NamedTuple):
    subject: str
    detail: str = ""
    place: str = ""


class Section(NamedTuple):
    key: SectionKey
    title: str
    rows: Sequence[Row]


def name_of(node: Affected | RouteRow) -> str:
    return f"{node.container}.{node.name}" if node.container else node.name


def fate(route: BrokenRoute) -> str:
    return f"now {', '.join(route.now)}" if route.now else "removed"


def extent(lines: Unmapped) -> str:
    return f"{lines.lines} line{'s' * (lines.lines != 1)}"


def if_empty(answer: ImpactAnswer) -> str:
    if answer.reason:
        return answer.reason
    return "Nothing was found to be affected, but see the notes." if answer.caveats else "Nothing is affected."


def sections(answer: ImpactAnswer, locations: Locations) -> list[Section]:
    """Those that have rows."""
    at, added = locations.text, {f"{route.method} {route.path}" for route in answer.added}

    def routes(rows: Iterable[RouteRow]) -> list[Row]:
        return [Row(f"{row.method} {row.path}", name_of(row), at(row.location)) for row in rows]

    def nodes(rows: Iterable[Affected]) -> list[Row]:
        return [Row(name_of(row), _listed(row.labels), at(row.location)) for row in rows]

    changed_routes = [
        Row(_listed(labels), name_of(handler), at(handler.location))
        for handler in answer.routes
        if (labels := [label for label in handler.labels if label not in added])
    ]
    broken = [
        Row(f"{route.method} {route.path}", fate(route), _listed([at(caller.location) for caller in route.callers]))
        for route in answer.broken
    ]
    screens = {
        (node.location.file, node.screen): Row(
            node.screen.name if node.screen else name_of(node),
            (node.screen and node.screen.url) or "",
            at(node.location),
        )
        for node in reversed(answer.components)
    }
    every = [
        Section("added", "Routes added", routes(answer.added)),
        Section("removed", "Routes removed", routes(answer.removed)),
        Section("routes", "Routes affected", changed_routes),
        Section("contracts", "Contracts changed", _reshaped(answer.contracts)),
        Section("columns", "Columns changed", _reshaped(answer.columns)),
        Section("broken", BROKEN, broken),
        Section("components", "Screens", list(screens.values())[::-1]),
        Section("tables", "Tables", [Row(one.name, _access(one.labels), at(one.location)) for one in answer.tables]),
        Section("requests", "Client requests", nodes(answer.requests)),
        Section("changed", "Changed", nodes(answer.changed)),
        Section("tests", "Tests that send these requests", nodes(answer.tests)),
        Section(
            "unmapped", UNMAPPED, [Row(at(row.location), f"{extent(row)}: {row.reason}") for row in answer.unmapped]
        ),
    ]
    return [section for section in every if section.rows]


def _access(labels: Sequence[str]) -> str:
    words = {word for label in labels for word in label.split("-")}
    return "read-write" if {"read", "write"} <= words else _listed(labels)


def _reshaped(entries: Iterable[Reshaped]) -> list[Row]:
    """A schema that many routes share changes them all alike, and gets one row."""
    by_changes: dict[tuple[str, ...], list[str]] = {}
    for entry in entries:
        by_changes.setdefault(entry.changes, []).append(entry.subject)
    return [Row(_listed(subjects), _listed(changes, "; ")) for changes, subjects in by_changes.items()]


def _listed(texts: Sequence[str], separator: str = ", ") -> str:
    more = f" and {len(texts) - _MAX_LISTED} more" if len(texts) > _MAX_LISTED else ""
    return separator.join(texts[:_MAX_LISTED]) + more


def fitting(parts: Sequence[Section], room: int, written: Callable[[Row], str]) -> list[int]:
    """How many rows of each part fit in `room` bytes. The parts take turns, and those that matter more take more."""
    counts = [0] * len(parts)
    turns = sorted(
        (number // share, -share, position, number)
        for position, part in enumerate(parts)
        for share in [_ROWS_PER_TURN.get(part.key, 1)]
        for number in range(len(part.rows))
    )
    for *_, position, number in turns:
        size = len(written(parts[position].rows[number]).encode()) + 1
        if number == counts[position] and size <= room:
            counts[position], room = number + 1, room - size
    return counts


def markdown(answer: ImpactAnswer, locations: Locations, *, in_full: bool = False) -> str:
    parts = sections(answer, locations)
    notes = [_notes(answer.caveats, _FULL_NOTES if in_full else _SHORT_NOTES)] if answer.caveats else []

    def comment(counts: Iterable[int]) -> str:
        blocks = list(map(_block, parts, counts)) or [_code(answer.reason) if answer.reason else if_empty(answer)]
        return "\n\n".join(["## Impact", *blocks, *notes, HEURISTIC]) + "\n"

    room = (_FULL_BYTES if in_full else _SHORT_BYTES) - len(comment([0] * len(parts)).encode())
    return comment(fitting(parts, room, _bullet))


def _notes(caveats: Sequence[str], most: int) -> str:
    bullets = [f"- {_code(one.replace('`', ''))}" for one in caveats[:most]]
    return _titled("What may hide a further effect", bullets, len(caveats), is_folded=True)


def _block(part: Section, count: int) -> str:
    return _titled(part.title, list(map(_bullet, part.rows[:count])), len(part.rows), is_folded=part.key in _FOLDED)


def _titled(heading: str, bullets: Sequence[str], total: int, *, is_folded: bool) -> str:
    more = [f"- and {total - len(bullets)} more"] if len(bullets) < total else []
    title, body = f"{heading} ({total})", "\n".join([*bullets, *more])
    if is_folded:
        return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
    return f"### {title}\n\n{body}"


def _bullet(row: Row) -> str:
    return " ".join(
        filter(
            None,
            (f"- **{_code(row.subject)}**", row.detail and _code(row.detail), row.place and f"at {_code(row.place)}"),
        )
    )


def _code(text: str) -> str:
    """Inside a code span nothing becomes a link, a tag or a mention."""
    text = printable(text if len(text) <= _MAX_SPAN else text[:_MAX_SPAN] + "…")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
