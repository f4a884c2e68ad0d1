"""`rename`."""

from __future__ import annotations

import difflib
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seamline.cli.inputs import InputError, position
from seamline.cli.options import AsJson, At, Roots
from seamline.cli.output import PLACE, ROUTE, Line, finish, write, write_json
from seamline.cli.session import ask

if TYPE_CHECKING:
    from seamline.answers.rename.shapes import RenameAnswer
    from seamline.base.anchors import Place
    from seamline.cli.locations import Locations
    from seamline.workspace import Workspace

app = typer.Typer()
_AFTER_LINE_END = re.compile(r"(?<=\n)|(?<=\r)(?!\n)")


@app.command()
def rename(
    at: At,
    new_name: Annotated[str, typer.Argument(metavar="NAME", help="The new segment.")],
    writes: Annotated[bool, typer.Option("--write", help="Change the files, and print no diff.")] = False,
    unsure: Annotated[
        bool, typer.Option("--unsure", help="Also change text that only looks like the route's path.")
    ] = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """Rename the segment of a route at a position, with the client text that spells it."""

    def plan(workspace: Workspace) -> RenameAnswer:
        from seamline.answers.rename.plan import plan_rename

        answer = plan_rename(*workspace.locate(position(workspace, at)), new_name)
        return answer.with_unsure() if unsure else answer

    answer, locations = ask(roots, plan)
    edited = _edited_files(answer, locations)
    if writes:
        _write_files(edited, locations)
    if as_json:
        write_json(locations.data(answer))
    else:
        if not writes:
            sys.stdout.buffer.write(_encode("".join(_diff(edited, locations))))
            sys.stdout.flush()
        write(_summary(answer, locations), stderr=True)
    finish(answer.caveats, failed=answer.refusal is not None)


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _edited_files(answer: RenameAnswer, locations: Locations) -> dict[str, tuple[str, str]]:
    """Each file's text before and after. Its BOM, line ends and any bytes that are not UTF-8 are kept."""
    from seamline.answers.rename.spelling import by_file, replace_in_lines

    edited = {}
    for file, places in by_file(edit.location for edit in answer.edits).items():
        text = Path(file).read_bytes().decode(errors="surrogateescape")
        body = text.removeprefix("\ufeff")
        lines = _AFTER_LINE_END.split(body)
        for place in places:
            if _text_at(lines, place) != answer.old_name:
                raise InputError(f"{locations.text(place)} has changed since it was read, or is not UTF-8")
        edited[file] = text, text.removesuffix(body) + "".join(replace_in_lines(lines, places, answer.new_name))
    return edited


def _text_at(lines: list[str], place: Place) -> str:
    return "".join(lines[place.line : place.line + 1])[place.column : place.end_column]


def _write_files(edited: dict[str, tuple[str, str]], locations: Locations) -> None:
    """All are opened before any is changed, so that one that is read-only leaves no rename half done."""
    try:
        for file in edited:
            open(file, "r+b").close()
        for file, (_, text) in edited.items():
            Path(file).write_bytes(_encode(text))
    except OSError as error:
        raise InputError(f"{locations.split(file)[1]} cannot be written: {error.strerror}") from None


def _diff(edited: dict[str, tuple[str, str]], locations: Locations) -> Iterable[str]:
    for file, texts in edited.items():
        old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in texts)
        name = locations.file(file)
        for line in difflib.unified_diff(old, new, f"a/{name}", f"b/{name}"):
            yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"


def _summary(answer: RenameAnswer, locations: Locations) -> Iterator[Line]:
    if answer.refusal:
        yield [("not renamed: ", "bold red"), (answer.refusal, "")]
    for conflict in answer.conflicts:
        yield [(f"  {locations.text(conflict.location)}", PLACE), (f"  {conflict.text}", "")]
    for route in answer.routes:
        yield [(f"{route.method} {route.path} → {route.new_path}", ROUTE)]
    for left in answer.unchanged:
        yield [("not changed: ", "yellow"), (locations.text(left.location), PLACE), (f"  {left.reason}", "")]
