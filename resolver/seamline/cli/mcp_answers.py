"""What each tool answers. All of it runs on the analysis thread."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from seamline.answers.extension_points.ranking import extension_points as ranked_points
from seamline.answers.findings import findings
from seamline.answers.listings import links_for_url, route_rows
from seamline.answers.overviews import route_tables
from seamline.answers.shapes import GraphAnswer, RouteRow
from seamline.answers.unused import report
from seamline.answers.usages import find_usages
from seamline.base.anchors import Anchor
from seamline.boundaries.http.routes import Route
from seamline.cli.commands.graphs import subject_kind
from seamline.cli.commands.impact import impact_of
from seamline.cli.commands.unused import unused_lines
from seamline.cli.impact_text import impact_lines
from seamline.cli.inputs import InputError, position
from seamline.cli.locations import Locations
from seamline.cli.mcp_text import Result, plain
from seamline.cli.tree import Tree
from seamline.semantics.program import headers
from seamline.source.paths import language_of
from seamline.syntax import ir
from seamline.workspace import Position, Workspace

_ON_A_LINE = re.compile(r"(.+?\.\w+):(\d{1,9}):(?!\d+$)(.+)")
_BY_NAME = re.compile(r"(.+\.\w+):(?!\d)([\w$][\w$.]*)")
_POINT_EVIDENCE = 3


class Answers:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._analysis = workspace, workspace.analysis
        self._locations = Locations(workspace.analysis.files.roots)
        self._at = self._locations.text

    def handler(self, at: str) -> Result:
        if _is_url(at):
            routes, refusals = self._serving(at)
            return Result(self._route_lines(route_rows(self._analysis, routes)), refusals, "No route serves it.")
        answer = self._workspace.handler(self._position(at))
        rows = []
        for one in answer.targets:
            rows.append(
                f"{one.method} {one.route} → {one.name} {self._at(one.location)} confidence {one.confidence:.2f}"
            )
            rows += [f"  {step.text} {self._at(step.location)}" for step in one.evidence]
        if not answer.targets:
            rows.append(" ".join(filter(None, (answer.method, answer.url, f"{answer.status}: {answer.reason}"))))
        rows += [
            f"near miss: {one.method} {one.route} {one.name} {self._at(one.location)}" for one in answer.candidates
        ]
        return Result(rows, answer.caveats)

    def tables(self, at: str) -> Result:
        refusals: list[str] = []
        if _is_url(at):
            routes, refusals = self._serving(at)
            answer = route_tables(self._analysis, routes)
        else:
            answer = self._workspace.tables(self._position(at))
        rows = [
            f"{one.name} {one.access} {one.model or 'SQL'} {self._at(one.location)} confidence {one.confidence:.2f}"
            + (f" ({one.remark})" if one.remark else "")
            for one in answer.tables
        ]
        return Result(rows, [*refusals, *answer.caveats], "No table is reached from here.")

    def trace(self, subject: str, direction: str | None, with_tests: bool) -> Result:
        upward = direction == "up"
        if _is_url(subject):
            graph = self._workspace.trace_url(subject)
        elif subject_kind(subject) == "table":
            graph, upward = self._workspace.trace_table(subject), direction != "down"
        else:
            graph = self._workspace.trace(self._position(subject), "up" if upward else "down")
        graph = graph if with_tests else self._without_tests(graph)
        lines = Tree(graph, self._locations, upward=upward, with_evidence=False).lines()
        return Result(
            ["".join(text for text, _ in line) for line in lines], graph.caveats, "Nothing to trace from here."
        )

    def _without_tests(self, graph: GraphAnswer) -> GraphAnswer:
        """Tests often outnumber the callers that matter. They stay if nothing else would."""
        tests = {node.id for node in graph.nodes if self._analysis.files.is_test(node.location.file)}
        nodes = tuple(node for node in graph.nodes if node.id not in tests)
        edges = tuple(edge for edge in graph.edges if tests.isdisjoint((edge.source, edge.target)))
        if not tests or not edges:
            return graph
        return GraphAnswer(nodes, edges, caveats=(f"tests left out: {len(tests)}; see `with_tests`", *graph.caveats))

    def references(self, at: str) -> Result:
        located = self._workspace.locate(self._position(at))
        answer = find_usages(*located, include_declaration=False, in_language=True).finished()
        line = self._workspace.line
        rows = [
            f"{self._at(one.location)} {one.kind}: {line(one.location.file, one.location.line).strip()[:100]}"
            for one in answer.references
        ]
        return Result(rows, ["do not rename or delete by this list alone", *answer.caveats], "No references found.")

    def routes(self, containing: str) -> Result:
        answer = self._workspace.routes()
        return Result(_matching(self._route_lines(answer.routes), containing), answer.caveats, "No routes found.")

    def models(self, containing: str) -> Result:
        answer = self._workspace.models()
        rows = (f"{row.table or '?'} {row.name} {self._at(row.location)}" for row in answer.models)
        return Result(_matching(rows, containing), answer.caveats, "No models found.")

    def check(self) -> Result:
        answer = findings(self._analysis)
        rows = [f"{self._at(one.location)} {one.code}: {one.message}" for one in answer.findings]
        return Result(rows, answer.caveats, "No findings.")

    def unused(self, only: report.Kind | None) -> Result:
        answer = report.unused(self._analysis, [only] if only else report.KINDS)
        return Result(plain(unused_lines(answer, self._locations)), answer.caveats, "Nothing unused was found.")

    def extension_points(self, limit: int) -> Result:
        answer = ranked_points(self._analysis)
        rows = [
            f"{one.score:.2f} {one.name} {self._at(one.location)}: "
            + "; ".join(step.text for step in one.evidence[:_POINT_EVIDENCE])
            for one in answer.points[:limit]
        ]
        return Result(rows, answer.caveats, "No extension points found.")

    def impact(self, subject: str | None, since: str | None, writes_only: bool) -> Result:
        is_place = subject and not _is_url(subject) and subject_kind(subject) != "table"
        of = self._position(subject) if subject and is_place else subject
        answer = impact_of(self._workspace, of, since, writes_only=writes_only)
        return Result(plain(impact_lines(answer, self._locations)), answer.caveats, "Nothing is affected.")

    def _serving(self, url: str) -> tuple[list[Route], list[str]]:
        links = links_for_url(self._analysis, url)
        return [link.route for link in links if link.route], [link.reason for link in links if not link.route]

    def _route_lines(self, rows: Sequence[RouteRow]) -> list[str]:
        return [
            f"{row.method} {row.path} {row.name} {self._at(row.location)}"
            + (f" if {row.condition}" if row.condition else "")
            for row in rows
        ]

    def _position(self, typed: str) -> Position:
        """Agents count columns badly, so a piece of the line or a declared name may stand for one."""
        if on_line := _ON_A_LINE.fullmatch(typed):
            file, line, text = on_line.groups()
            start = position(self._workspace, f"{file}:{line}:1")
            column = self._workspace.line(start.file, start.line).find(text)
            if column < 0:
                raise InputError(f"line {line} of {file} does not hold `{text}`")
            return Position(start.file, start.line, column)
        if named := _BY_NAME.fullmatch(typed):
            return self._declaration(*named.groups())
        return position(self._workspace, typed)

    def _declaration(self, typed_file: str, name: str) -> Position:
        file = position(self._workspace, f"{typed_file}:1:1").file
        known = headers(self._analysis, file)
        keys = [name] if name in known else [key for key, header in known.items() if header.name == name]
        if len(keys) > 1:
            raise InputError(f"{typed_file} declares `{name}` more than once: choose from {', '.join(keys)}")
        match self._analysis.unit(file, keys[0]) if keys else None:
            case ir.Func(name=ir.Name(n=node)) | ir.ClassDef(name=ir.Name(n=node)) | ir.Assign(target=ir.Name(n=node)):
                place = self._analysis.place(Anchor(file, keys[0], node))
                return Position(file, place.line, place.column)
        raise InputError(f"{typed_file} declares no `{name}` at its top level or in a class: write FILE:LINE:TEXT")


def _is_url(typed: str) -> bool:
    names_a_file = ":" in typed and language_of(typed.partition(":")[0])
    return not names_a_file and subject_kind(typed) == "url"


def _matching(rows: Iterable[str], words: str) -> list[str]:
    return [row for row in rows if all(word in row.lower() for word in words.lower().split())]
