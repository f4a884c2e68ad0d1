"""A frozen file of answers: its shape, and the checks that it still describes the sources."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import msgspec

from oracle.references.catalog import HERE, OracleError, Project
from oracle.references.declarations import Declaration

FROZEN = HERE / "frozen"


class Query(Declaration, frozen=True):
    # Unique `path:line`, without the declaration's own line.
    sites: list[str]


class Answers(msgspec.Struct, frozen=True):
    project: str
    origin: str
    tools: dict[str, str]
    seed: int
    scope: list[str]
    queries: list[Query]
    # Drawn but passed over: used on no other line, or not taken for a declaration by the server.
    unreferenced: list[Declaration]
    unbound: list[Declaration]
    hashes: dict[str, str]

    def drawn(self) -> set[tuple[str, int, int]]:
        return {(row.file, row.line, row.col) for row in (*self.queries, *self.unreferenced, *self.unbound)}


def hashes(root: Path, files: Iterable[str]) -> dict[str, str]:
    """With LF line ends, so that a checkout on Windows is not stale."""
    return {file: hashlib.sha256((root / file).read_bytes().replace(b"\r\n", b"\n")).hexdigest() for file in files}


def load(path: Path) -> Answers:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Answers)
    except (OSError, msgspec.DecodeError) as error:
        raise OracleError(f"cannot read {path.name}: {error}") from error


def freeze(answers: Answers, path: Path) -> None:
    with path.open("xb") as file:
        file.write(msgspec.json.format(msgspec.json.encode(answers), indent=1) + b"\n")


def verify(answers: Answers, project: Project, root: Path) -> None:
    """Raise unless the sources are those that were captured and every row fits them."""
    current = hashes(root, project.inputs(root))
    if stale := sorted({file for file, _ in current.items() ^ answers.hashes.items()}):
        raise OracleError(f"stale hash: changed, added or removed since the capture: {', '.join(stale[:5])}")
    if tuple(answers.scope) != project.scope:
        raise OracleError(f"the answers were captured for another scope: {answers.scope}")
    if not answers.queries:
        raise OracleError("there are no queries")
    lines = {file: (root / file).read_text(encoding="utf-8-sig").split("\n") for file in project.sources(root)}
    asked = Counter((query.file, query.line, query.col) for query in answers.queries)
    for query in answers.queries:
        fault = "is asked twice" if asked[query.file, query.line, query.col] > 1 else _fault(query, lines)
        if fault:
            raise OracleError(f"{query} {fault}")


def _fault(query: Query, lines: dict[str, list[str]]) -> str | None:
    def text_at(site: str) -> str:
        file, _, line = site.rpartition(":")
        known = line.isdecimal() and 1 <= int(line) <= len(lines.get(file, ()))
        return lines[file][int(line) - 1] if known else ""

    own_line = f"{query.file}:{query.line}"
    if not query.name or not text_at(own_line).startswith(query.name, query.col - 1):
        return "is not at that position"
    if not query.sites:
        return "has no sites"
    if len(set(query.sites)) < len(query.sites):
        return "repeats a site"
    if own_line in query.sites:
        return "counts its own declaration"
    return next((f"has a site with no code in scope: {site}" for site in query.sites if not text_at(site)), None)
