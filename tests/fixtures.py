"""Multi-file fixtures. A file starts at `--- path`, `$0` is the cursor, and `<- target` marks the right lines."""

import re
import tempfile
import textwrap
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from seamline.workspace import Position, Workspace


@dataclass
class Fixture:
    root: Path
    cursor: Position | None = None
    targets: set = field(default_factory=set)
    workspace: Workspace | None = None

    def line_of(self, place):
        return Path(place.file).relative_to(self.root).as_posix(), place.line + 1


def write_fixture(root, text):
    fixture = Fixture(root)
    parts = re.split(r"^--- (.+)\n", textwrap.dedent(text), flags=re.MULTILINE)
    for name, content in zip(parts[1::2], parts[2::2], strict=True):
        for number, line in enumerate(content.split("\n")):
            if "<- target" in line:
                fixture.targets.add((name, number + 1))
            if "$0" in line:
                fixture.cursor = Position((root / name).as_posix(), number, line.index("$0"))
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content.replace("$0", ""), encoding="utf-8")
    return fixture


@contextmanager
def opened(text):
    with tempfile.TemporaryDirectory() as folder:
        fixture = write_fixture(Path(folder).resolve(), text)
        fixture.workspace = Workspace([fixture.root.as_posix()])
        try:
            yield fixture
        finally:
            fixture.workspace.close()


def check_handler(text, status=None):
    """The marked lines are the whole right answer; with none, the right answer is nothing."""
    with opened(text) as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        assert {fixture.line_of(target.location) for target in answer.targets} == fixture.targets, answer
        assert status in (None, answer.status), answer
        return answer


def check_routes(text, expected):
    """`expected` holds every route, as "METHOD /path handler"."""
    with opened(text) as fixture:
        rows = fixture.workspace.routes().routes
        assert sorted(f"{row.method} {row.path} {row.name}" for row in rows) == sorted(expected)
        return rows


def check_models(text, expected):
    """`expected` maps every model to its table."""
    with opened(text) as fixture:
        assert {row.name: row.table for row in fixture.workspace.models().models} == expected


def check_tables(text, expected):
    """`expected` maps every table that the cursor reaches to its access."""
    with opened(text) as fixture:
        answer = fixture.workspace.tables(fixture.cursor)
        assert {table.name: table.access for table in answer.tables} == expected, answer.caveats
        return answer
