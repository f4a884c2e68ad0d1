"""Rename a field on the server's side only, and see whether Seamline reports the break."""

import argparse
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from oracle.crossstack.corpus import BenchmarkError, root_of
from oracle.crossstack.engine import server_command, started
from oracle.fields import HERE
from oracle.lsp_client import LspClient, LspError

GATE = 0.8
NEW_NAME = "planted"  # far from every old name, so that no near spelling helps
_CODES = {"request": ("unknown-field", "missing-field"), "response": ("absent-field",)}

Spot = tuple[int, int, str]  # line, column, and the word that stands there
Raised = tuple[str, str, str, int]  # code, subject, file, line


class Plant(msgspec.Struct, frozen=True):
    """`name` is the field's name on the wire, and `places` are where the server's files spell it."""

    application: str
    side: Literal["request", "response"]
    name: str
    places: dict[str, list[Spot]]


def plants_of(batch: str) -> list[Plant]:
    return msgspec.json.decode((HERE / "keys" / f"{batch}.json").read_bytes(), type=list[Plant])


def renamed(text: str, spots: Sequence[Spot]) -> str:
    """An accessor keeps its prefix."""
    lines = text.split("\n")
    for line, column, word in sorted(spots, reverse=True):
        written = lines[line - 1] if line <= len(lines) else ""
        if not written.startswith(word, column - 1):
            raise BenchmarkError(f"`{word}` is not at {line}:{column}: the application is not at its pinned commit")
        accessor = re.match("(get|set)(?=[A-Z])", word)
        new = accessor[0] + NEW_NAME.title() if accessor else NEW_NAME
        lines[line - 1] = written[: column - 1] + new + written[column - 1 + len(word) :]
    return "\n".join(lines)


def catches(plant: Plant, before: set[Raised], after: set[Raised]) -> list[Raised]:
    """The new findings that are of the plant's side and name the field."""
    return sorted(
        (code, subject, file, line)
        for code, subject, file, line in after - before
        if code in _CODES[plant.side] and subject.rpartition(" ")[2] in (plant.name, NEW_NAME)
    )


def _raised(client: LspClient) -> set[Raised]:
    findings = client.request("seamline/findings", {}, timeout=3600)["findings"]
    return {(one["code"], one["subject"], *client.place(one["location"])) for one in findings}


def outcomes(root: Path, plants: Sequence[Plant]) -> Iterator[tuple[Plant, list[Raised]]]:
    """Each plant is an unsaved edit, which is dropped before the next."""
    with started(server_command(), root) as client:
        before = _raised(client)
        for plant in plants:
            texts = {(root / file).as_uri(): renamed(client.text(file), spots) for file, spots in plant.places.items()}
            for uri, text in texts.items():
                document = {"uri": uri, "languageId": "", "version": 1, "text": text}
                client.notify("textDocument/didOpen", {"textDocument": document})
            yield plant, catches(plant, before, _raised(client))
            for uri in texts:
                client.notify("textDocument/didClose", {"textDocument": {"uri": uri}})


def main(arguments: list[str] | None = None) -> int:
    batches = sorted(path.stem for path in (HERE / "keys").glob("*.json"))
    parser = argparse.ArgumentParser(prog="python -m oracle.fields.plants", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="an application or a batch; by default, all")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("SEAMLINE_CORPUS"))
    parser.add_argument("-v", "--verbose", action="store_true", help="list the findings that catch each plant")
    options = parser.parse_intermixed_args(arguments)
    if options.corpus is None:
        parser.error("give --corpus or set SEAMLINE_CORPUS")
    chosen = {
        batch: [
            plant for plant in plants_of(batch) if not options.names or {batch, plant.application} & {*options.names}
        ]
        for batch in batches
    }
    plants = [plant for some in chosen.values() for plant in some]
    if unknown := set(options.names) - {*batches, *(plant.application for plant in plants)}:
        parser.error(f"no plants for {', '.join(sorted(unknown))}")
    caught = []
    try:
        for name in dict.fromkeys(plant.application for plant in plants):
            own = [plant for plant in plants if plant.application == name]
            for plant, found in outcomes(root_of(options.corpus.resolve(), name), own):
                caught += [plant] if found else []
                print(f"{name:18} {plant.side:9} {plant.name:24} {'caught' if found else 'MISSED'}", flush=True)
                for code, subject, file, line in found if options.verbose else ():
                    print(f"    {file}:{line} {code} {subject}")
    except (BenchmarkError, LspError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    for batch, some in chosen.items():
        if some:
            print(f"{batch}: {sum(plant in caught for plant in some)} of {len(some)} caught")
    return 0 if len(caught) >= GATE * len(plants) else 1


if __name__ == "__main__":
    sys.exit(main())
