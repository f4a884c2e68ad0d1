"""The impact of a symbol, a route, a table, or all that changed since a revision."""

from __future__ import annotations

from collections.abc import Iterator
from typing import get_args

from msgspec.structs import replace

from seamline.answers import subjects
from seamline.answers.earlier import analysis_before, texts_at_revision
from seamline.answers.graph import GraphBuilder
from seamline.answers.handler import best_links
from seamline.answers.impact.broken import broken_routes
from seamline.answers.impact.changes import Change, change_at, changes_in
from seamline.answers.impact.declarations import changed_models, changed_statements
from seamline.answers.impact.interfaces import changed_columns, changed_contracts, routes_only_in
from seamline.answers.impact.shapes import ImpactAnswer, Unmapped
from seamline.answers.impact.spread import Spread
from seamline.answers.listings import links_for_url
from seamline.base.anchors import Anchor
from seamline.boundaries.http.clients import Site
from seamline.boundaries.named.sites import named_sites
from seamline.boundaries.sql.tables import models
from seamline.index.static_calls import StaticCalls
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.semantics.program import headers
from seamline.source.paths import Language, language_of
from seamline.source.words import longest_word


def impact_at(analysis: Analysis, file: str, offset: int, *, writes_only: bool = False) -> ImpactAnswer:
    """Of the function that is called here; anywhere else, of the definition around the position."""
    from seamline.answers.fields.impact import spread_changes

    spread = Spread(GraphBuilder(analysis), writes_only=writes_only)
    model = subjects.model_at(analysis, file, offset)
    if named := (model.table, model) if model and model.table else subjects.sql_table_at(analysis, file, offset):
        spread.from_table(*named)
    elif routes := subjects.routes_named_at(analysis, file, offset):
        spread.from_routes(routes)
    elif change := change_at(analysis, file, offset):
        unit, path = analysis.path_to(file, offset)
        calls = (one for one in StaticCalls(analysis).within(file, unit) if one.at == Anchor(file, unit, path[-1].n))
        called = [Change(EntryPoint(at.file, at.unit)) for call in calls for at in call.targets]
        spread.from_changes(called or spread_changes(spread, analysis, [change]))
    return _or_unknown(spread, "The position is unknown: it lies in no definition.")


def impact_of_url(analysis: Analysis, pasted: str, *, writes_only: bool = False) -> ImpactAnswer:
    graph, links = GraphBuilder(analysis), links_for_url(analysis, pasted)
    graph.caveats.update((link.reason, None) for link in links if not link.route)
    spread = Spread(graph, writes_only=writes_only)
    spread.from_routes(link.route for link in best_links(links) if link.route)
    return _or_unknown(spread, f"`{pasted}` is unknown: no route that could be read serves it.")


def impact_of_name(analysis: Analysis, name: str, *, writes_only: bool = False) -> ImpactAnswer:
    """Of a table or its model; failing that, of every definition so named (`name` or `Class.name`)."""
    from seamline.answers.fields.impact import spread_name

    known, spread = models(analysis), Spread(GraphBuilder(analysis), writes_only=writes_only)
    model = next((one for one in known.by_key.values() if name in (one.table, one.name)), None)
    declared = [] if model and model.table else list(_declared(analysis, name))
    model = model or known.by_table.get(name.lower())
    if declared:
        spread.from_changes(declared)
    elif model or not spread_name(spread, analysis, name):
        spread.from_table(model.table if model and model.table else name, model)
    return _or_unknown(spread, f"`{name}` is unknown: no definition, model or table was found by that name.")


def _declared(analysis: Analysis, name: str) -> Iterator[Change]:
    files = (file for language in get_args(Language) for file in analysis.files.with_word(language, longest_word(name)))
    for file in (one for one in files if not analysis.files.is_test(one)):
        for key, header in headers(analysis, file).items():
            if header.kind != "imports" and name in (key.partition("#")[0], header.name, *header.binds):
                yield Change(EntryPoint(file, key))


def impact_since(analysis: Analysis, revision: str, *, writes_only: bool = False) -> ImpactAnswer:
    """Unsaved and untracked files count. Raises `HistoryError`."""
    from seamline.answers.fields.impact import spread_changes, spread_columns_in

    old = texts_at_revision(analysis, revision)
    if not old:
        return ImpactAnswer(reason=f"Nothing has changed since {revision}.")
    graph = GraphBuilder(analysis)
    spread = Spread(graph, writes_only=writes_only)
    with analysis_before(analysis, old) as before:
        edits = [
            edit
            for path, text in old.items()
            if language_of(path)
            or not (
                spread_columns_in(spread, analysis, before, path)
                or _spread_declarations(analysis, spread, path, text or "")
                or _spread_named_calls(analysis, spread, path, text or "")
            )
            for edit in changes_in(analysis, before, path, text)
        ]
        changes = [edit for edit in dict.fromkeys(edits) if isinstance(edit, Change)]
        spread.from_changes(spread_changes(spread, analysis, changes, before))
        broken = broken_routes(graph, before, spread)
        return replace(
            spread.answer(),
            broken=broken,
            unmapped=tuple(edit for edit in edits if isinstance(edit, Unmapped)),
            added=routes_only_in(analysis, before),
            removed=routes_only_in(before, analysis),
            contracts=changed_contracts(analysis, before, spread.routes),
            columns=changed_columns(analysis, before),
        )


def _spread_named_calls(analysis: Analysis, spread: Spread, file: str, old_text: str) -> bool:
    """The requests on the changed lines of a template or a GraphQL file. Returns whether there are any."""
    sites = named_sites(analysis, file) if not language_of(file) else ()
    unchanged, lines = set(old_text.split("\n")), analysis.files.lines(file)
    changed = [site for site in sites if lines.line(analysis.place(site.at).line) not in unchanged]
    for site in changed:
        spread.from_changed_request(Site(site.at, site.linked))
    return bool(changed)


def _spread_declarations(analysis: Analysis, spread: Spread, file: str, old_text: str) -> bool:
    """Whether the change to a file that is no source was one to models or statements."""
    if not analysis.files.exists(file):
        return False
    changed, statements = changed_models(analysis, file, old_text), changed_statements(analysis, file, old_text)
    for model in changed:
        spread.from_table(model.table or model.name, model)
    for statement in statements:
        spread.from_statement(*statement)
    return bool(changed or statements)


def _or_unknown(spread: Spread, reason: str) -> ImpactAnswer:
    answer = spread.answer()
    return answer if answer.changed else replace(answer, reason=reason)
