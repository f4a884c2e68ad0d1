"""Freeze what pyright, jdtls and tsserver answer for a seeded draw of declarations."""

import argparse
import os
import sys
from collections.abc import Set
from pathlib import Path
from typing import Protocol

import msgspec

from oracle.lsp_client import LspError
from oracle.references import servers
from oracle.references.answers import FROZEN, Answers, Query, freeze, hashes, load, verify
from oracle.references.catalog import PROJECTS, OracleError, Own, Project
from oracle.references.declarations import Declaration, declarations
from oracle.references.draw import Draw

# By the suffix of the frozen file's name: the seed, and how many queries a real project gets.
DRAWS = {"": (1, 80), "fresh": (2, 60)}
# Past these shares of the draw, a broken server or project is likelier than odd code.
MOST_UNREFERENCED = 0.6
MOST_UNBOUND = 0.1


class Server(Protocol):
    versions: dict[str, str]

    def definitions(self, file: str, line: int, column: int) -> set[tuple[str, int]]: ...

    def references(self, file: str, line: int, column: int, *, declaration: bool) -> set[tuple[str, int]]: ...


def capture(
    server: Server,
    project: Project,
    root: Path,
    seed: int,
    count: int | None,
    taken: Set[tuple[str, int, int]] = frozenset(),
) -> Answers:
    """Ask until `count` declarations that are not `taken` have sites. With no count, ask about them all."""
    found = (declaration for file in project.sources(root) for declaration in declarations(root, file))
    draw = Draw((d for d in found if (d.file, d.line, d.col) not in taken), seed)
    replies: dict[Declaration, list[str]] = {}
    queries, unreferenced, unbound = [], [], []
    for declaration in draw:
        if not _is_bound(server, project, declaration):
            unbound.append(declaration)
            continue
        replies[declaration] = sites = _sites(server, project, declaration)
        if not sites:
            unreferenced.append(declaration)
            continue
        draw.keep(declaration)
        queries.append(Query(**msgspec.structs.asdict(declaration), sites=sites))
        if len(queries) == count:
            break
    # A second pass, not a second request: an index that was still growing has had time to show it.
    for declaration, sites in replies.items():
        if _sites(server, project, declaration) != sites:
            raise OracleError(f"two replies differ for {declaration}")
    drawn = len(replies) + len(unbound)
    if len(unbound) > MOST_UNBOUND * drawn:
        raise OracleError(f"{len(unbound)} of {drawn} declarations are not bound, such as {unbound[0]}")
    if len(unreferenced) > MOST_UNREFERENCED * drawn:
        raise OracleError(f"unexpected empty sets: {len(unreferenced)} of {drawn} declarations have no site")
    if count and len(queries) < count:
        raise OracleError(f"only {len(queries)} declarations have sites, and {count} are wanted")
    answers = Answers(
        project=project.name,
        origin=str(project.origin),
        tools=server.versions,
        seed=seed,
        scope=list(project.scope),
        queries=sorted(queries, key=lambda query: (query.file, query.line, query.col)),
        unreferenced=unreferenced,
        unbound=unbound,
        hashes=hashes(root, project.inputs(root)),
    )
    verify(answers, project, root)
    return answers


def _is_bound(server: Server, project: Project, at: Declaration) -> bool:
    if f"{at.file}:{at.line}" in project.unsearchable:
        return False
    return (at.file, at.line) in server.definitions(at.file, at.line, at.col)


def _sites(server: Server, project: Project, at: Declaration) -> list[str]:
    places = server.references(at.file, at.line, at.col, declaration=False)
    # A server that has really searched finds at least the declaration.
    if not places and not server.references(at.file, at.line, at.col, declaration=True):
        raise OracleError(f"unexpected empty set for {at}")
    return [f"{file}:{line}" for file, line in sorted(places - {(at.file, at.line)}) if project.counts(file)]


def capture_file(name: str, folder: Path, tools: Path, corpus: Path | None) -> Answers:
    project_name, _, draw = name.partition(".")
    if project_name not in PROJECTS or draw not in DRAWS:
        raise OracleError(f"unknown name; choose from {', '.join(PROJECTS)}, each with or without .fresh")
    target = folder / f"{name}.json"
    if target.exists():
        raise OracleError(f"{target.name} exists, and frozen answers are never overwritten")
    project, (seed, count) = PROJECTS[project_name], DRAWS[draw]
    root = project.root(corpus)
    taken = load(folder / f"{project_name}.json").drawn() if draw else set()
    with servers.start(project, root, tools) as server:
        answers = capture(server, project, root, seed, None if isinstance(project.origin, Own) else count, taken)
    folder.mkdir(parents=True, exist_ok=True)
    freeze(answers, target)
    return answers


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m oracle.references.capture", description=__doc__)
    parser.add_argument("names", nargs="+", metavar="NAME", help="a project, or PROJECT.fresh for its second draw")
    parser.add_argument("--tools", type=Path, default=Path(".tools"), help="where the servers are installed")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("SEAMLINE_CORPUS"), help="holds the checkouts")
    parser.add_argument("--frozen", type=Path, default=FROZEN, help="where the answers are written")
    options = parser.parse_args(arguments)
    for name in options.names:
        try:
            answers = capture_file(name, options.frozen, options.tools, options.corpus)
        except (OracleError, LspError) as error:
            print(f"{name}: {error}", file=sys.stderr)
            return 2
        sites = sum(len(query.sites) for query in answers.queries)
        passed_over = f"{len(answers.unreferenced)} unreferenced, {len(answers.unbound)} unbound"
        print(f"{name}: {len(answers.queries)} queries, {sites} sites ({passed_over})", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
