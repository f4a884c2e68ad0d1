"""Whole small applications, with many questions each.

A line with `$0` ends in `=> name tables`: the call there reaches the one handler whose line holds `<- name`, and
exactly those tables. The name `nothing` stands for no handler, and the tables `*` for any.
"""

import re
import textwrap
from pathlib import Path

from fixtures import opened
from seamline.workspace import Position


def applications(file):
    parts = re.split(r"^=== (.+)\n", Path(file).read_text(encoding="utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def wrong_answers(text):
    parts = re.split(r"^--- (.+)\n", textwrap.dedent(text), flags=re.MULTILINE)
    lines = {
        (file, number): line
        for file, content in zip(parts[1::2], parts[2::2], strict=True)
        for number, line in enumerate(content.split("\n"), 1)
    }
    names = {place: found[1] for place, line in lines.items() if (found := re.search(r"<- ([\w.]+)", line))}
    questions = {place: line for place, line in lines.items() if "$0" in line}
    assert questions
    with opened(text) as fixture:
        for (file, number), line in questions.items():
            name, *tables = line.rpartition("=> ")[2].removesuffix("-->").removesuffix("*/}").split()
            cursor = Position((fixture.root / file).as_posix(), number - 1, line.index("$0"))
            answer = fixture.workspace.handler(cursor)
            reached = {names.get(place, place) for place in (fixture.line_of(one.location) for one in answer.targets)}
            if reached != {name} - {"nothing"}:
                yield f"{file}:{number} should reach {name}, not {reached or answer.status}: {answer.reason}"
            elif reached and tables != ["*"]:
                used = fixture.workspace.tables(cursor)
                if (found := sorted(table.name for table in used.tables)) != sorted(tables):
                    yield f"{file}:{number} {name} should use {tables}, not {found}: {used.caveats}"
