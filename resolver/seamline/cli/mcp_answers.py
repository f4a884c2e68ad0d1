"""What each tool answers. All of it runs on the analysis thread."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from seamline.answers.extension_points.ranking import extension_points as ranked_points
from seamline.answers.listings import links_for_url, route_rows
from seamline.answers.overviews import route_tables
from seamline.answers.shapes import GraphAnswer, RouteRow
from seamline.answers.unused import report
from seamline.answers.usages import find_usages
from seamline.boundaries.http.routes import Route
from seamline.cli.commands.check import checked
from seamline.cli.commands.fields import lineage_of
from seamline.cli.commands.graphs import subject_kind
from seamline.cli.commands.impact import impact_of
from seamline.cli.commands.unused import unused_lines
from seamline.cli.impact_summary import Row, SectionKey, fitting, if_empty, sections
from seamline.cli.inputs import position
from seamline.cli.locations import Locations
from seamline.cli.mcp_text import Result, plain
from seamline.cli.tree import Tree
from seamline.source.paths import takes_cursor
from seamline.workspace import Position, Workspace

_POINT_EVIDENCE = 3
_SUMMARY_BYTES = 3_000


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

    def field(self, subject: str) -> Result:
        answer = lineage_of(self._workspace, self._position(subject) if ":" in subject else subject)
        rows = [
            f"{one.role} {one.name} {self._at(one.location)} confidence {one.confidence:.2f}" for one in answer.places
        ]
        return Result(rows, answer.caveats, "No field of a request, a response or a table is known there.")

    def routes(self, containing: str) -> Result:
        answer = self._workspace.routes()
        return Result(_matching(self._route_lines(answer.routes), containing), answer.caveats, "No routes found.")

    def models(self, containing: str) -> Result:
        answer = self._workspace.models()
        rows = (f"{row.table or '?'} {row.name} {self._at(row.location)}" for row in answer.models)
        return Result(_matching(rows, containing), answer.caveats, "No models found.")

    def check(self, since: str | None, containing: str) -> Result:
        answer = checked(self._workspace, since)
        rows = (f"{self._at(one.location)} {one.code}: {one.message}" for one in answer.findings)
        return Result(_matching(rows, containing), answer.caveats, "No findings.")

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

    def impact(
        self, subject: str | None, since: str | None, writes_only: bool, only: SectionKey | None, containing: str
    ) -> Result:
        is_place = subject and not _is_url(subject) and subject_kind(subject) != "table"
        of = self._position(subject) if subject and is_place else subject
        answer = impact_of(self._workspace, of, since, writes_only=writes_only)
        parts = [part for part in sections(answer, self._locations) if only in (None, part.key)]
        parts = [
            part._replace(rows=[row for row in part.rows if _matching([" ".join(row)], containing)]) for part in parts
        ]
        shown = [len(part.rows) for part in parts] if only else fitting(parts, _SUMMARY_BYTES, _impact_line)
        rows: list[str] = []
        for part, count in zip(parts, shown, strict=True):
            more = f"; for all, only={part.key}" if count < len(part.rows) else ""
            rows += (
                [f"{part.title} ({len(part.rows)}{more})", *map(_impact_line, part.rows[:count])] if part.rows else ()
            )
        return Result(rows, answer.caveats, "No line passes the filter." if only or containing else if_empty(answer))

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
        return position(self._workspace, typed)


def _impact_line(row: Row) -> str:
    return "  " + " ".join(filter(None, row))


def _is_url(typed: str) -> bool:
    names_a_file = ":" in typed and takes_cursor(typed.partition(":")[0])
    return not names_a_file and subject_kind(typed) == "url"


def _matching(rows: Iterable[str], words: str) -> list[str]:
    return [row for row in rows if all(word in row.lower() for word in words.lower().split())]
