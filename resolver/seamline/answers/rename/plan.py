"""Planning the rename of a route's segment."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator

from seamline.answers.gaps.caveats import request_caveats, route_caveats
from seamline.answers.listings import route_rows
from seamline.answers.rename.guards import Covers, covers_of, mending_rules
from seamline.answers.rename.mentions import Mention, is_start_of, mention_at, names_route, path_places
from seamline.answers.rename.requests import Sent, follows_route, mending_spots, source_of, spots_of
from seamline.answers.rename.shapes import Edit, RenameAnswer, RenamedRoute, Unchanged
from seamline.answers.rename.spelling import SEGMENT, occurrences, on_trial, text_at, word_in_string
from seamline.answers.rename.tables import Routes, describe
from seamline.base.anchors import Anchor, Clue, Place
from seamline.boundaries.http import cursor, proxies
from seamline.boundaries.http.clients import all_sites
from seamline.boundaries.http.linker import link
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.sites import Linked, site_of
from seamline.domain.edges import Evidence
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.source.paths import language_of

NOT_A_SEGMENT = "this is no static segment of a route's path or prefix"
_PROBE = "seamlineprobe"


class _RefusalError(Exception):
    def __init__(self, reason: str, conflicts: Iterable[Clue] = ()) -> None:
        super().__init__(reason)
        self.conflicts = tuple(dict.fromkeys(conflicts))


def segment_at(analysis: Analysis, file: str, offset: int) -> Place | None:
    """The static segment of a route's path or prefix that is written here."""
    place = word_in_string(analysis, file, offset)
    if place is None or not route_table(analysis).holding((word := text_at(analysis, place)).lower()):
        return None
    before = Routes(analysis)
    with on_trial(analysis, [place], _PROBE):
        moved = before.moved_in(Routes(analysis)).values()
    return place if any(_is_renamed(old, new, word, _PROBE) for old, new in moved) else None


def plan_rename(analysis: Analysis, file: str, offset: int, new_name: str) -> RenameAnswer:
    """The edits that give the segment at an offset a new name. The workspace is left as it was."""
    place = segment_at(analysis, file, offset)
    if place is None:
        return RenameAnswer(None, new_name, refusal=NOT_A_SEGMENT)
    old_name = text_at(analysis, place)
    try:
        if not SEGMENT.fullmatch(new_name) or not new_name.strip("."):
            raise _RefusalError(f"`{new_name}` is not one segment: use letters, digits, `-`, `_`, `.` and `~`")
        if new_name == old_name:
            raise _RefusalError(f"the segment is `{old_name}` already")
        return _Rename(analysis, place, old_name, new_name).plan()
    except _RefusalError as refusal:
        conflicts = tuple(Evidence(clue.text, analysis.place(clue.at)) for clue in refusal.conflicts)
        return RenameAnswer(old_name, new_name, refusal=str(refusal), conflicts=conflicts)


def _is_renamed(old: Route, new: Route, old_name: str, new_name: str) -> bool:
    return ((old_name,), (new_name,)) in zip(old.outline.segments, new.outline.segments, strict=False)


class _Rename:
    def __init__(self, analysis: Analysis, segment: Place, old: str, new: str) -> None:
        self.analysis, self.segment, self.old, self.new = analysis, segment, old, new
        self.before = Routes(analysis)
        self.edits: dict[Place, Edit] = {segment: Edit(segment, "route")}
        self.unchanged: dict[Place, Unchanged] = {}

    def plan(self) -> RenameAnswer:
        analysis = self.analysis
        at_sites = [sent for site in all_sites(analysis) for sent in self._sent(site.at, site.linked, self.before)]
        beyond_sites, mentions = self._search_text(at_sites)
        with on_trial(analysis, [self.segment], self.new):
            after = Routes(analysis)
            moved = self.before.moved_in(after)
            self._check_routes(after, moved.values())
            keys = frozenset(moved)
            covers = covers_of(analysis, after, keys)
            spots = [
                (sent, mending_spots(analysis, after, sent, self.old, self.new))
                for sent in (*at_sites, *beyond_sites)
                if sent.concerns(keys) and not follows_route(analysis, sent, self.old, self.new)
            ]
        left = {sent.site for sent, mending in spots if not self._edit_request(sent, mending)}
        for mention, sent in mentions:
            if mention.place not in self.edits:
                self._note_mention(mention, sent, keys)
        self._note_proxies()
        self._keep_guards(covers)
        self._check_requests(after, [sent for sent in at_sites if sent.site not in left], keys)
        return RenameAnswer(
            self.old,
            self.new,
            tuple(self._listed(moved.values())),
            tuple(self.edits[place] for place in sorted(self.edits)),
            tuple(self.unchanged[place] for place in sorted(self.unchanged.keys() - self.edits.keys())),
            caveats=route_caveats(analysis) + request_caveats(analysis),
        )

    # Before the edit

    def _sent(self, site: Anchor, linked: Linked, routes: Routes) -> list[Sent]:
        # The anchor of a place in a template is an offset, which the edits move. They move no line.
        site = Anchor.in_text(site.file, self.analysis.place(site).line) if site.span else site
        return [Sent(site, one, linked.entry, linked.request.direct, routes.destination(one)) for one in linked.links]

    def _search_text(self, known: list[Sent]) -> tuple[list[Sent], list[tuple[Mention, Sent]]]:
        """From each path with the segment that no known request uses: its requests, or else the text as a URL."""
        analysis = self.analysis
        used = {
            source_of(analysis, sent.link.variant, spot, self.old)
            for sent in known
            if sent.link.route or sent.link.cause in ("foreign-host", "wrong-method")
            for spot in spots_of(sent.link.variant, self.old)
        }
        registrations = {clue.at for route in self.before.by_key.values() for clue in route.clues}
        requests, mentions = [], []
        for place in path_places(analysis, self.old):
            mention = None if place in used or place == self.segment else mention_at(analysis, place)
            if mention is None:
                continue
            at, linked = Anchor.in_text(place.file, place.line), tuple[Linked, ...]()
            if language_of(place.file):
                offset = analysis.files.lines(place.file).offset(place.line, place.column)
                unit, path = analysis.path_to(place.file, offset)
                if path and Anchor(place.file, unit, path[-1].n) in registrations:
                    continue
                linked = cursor.select(analysis, place.file, offset).requests
            accepted = [one for one in linked if one.is_accepted]
            requests += [sent for one in accepted for sent in self._sent(site_of(analysis, one), one, self.before)]
            if not accepted:
                as_url = link(analysis, mention.variant, place.file, False)
                sent = Sent(at, as_url, EntryPoint(place.file, at.unit), False, self.before.destination(as_url))
                mentions.append((mention, sent))
        return requests, mentions

    # With the routes renamed

    def _check_routes(self, after: Routes, moved: Iterable[tuple[Route, Route]]) -> None:
        if not any(_is_renamed(old, new, self.old, self.new) for old, new in moved):
            raise _RefusalError(f"the framework would not read `{self.new}` as plain text here")
        for key, route in after.by_key.items():
            old = self.before.by_key.get(key)
            if old and route.handler and not route.alias and self.new.lower() in route.outline.statics:
                known = {rival.endpoint.at for rival in self.before.rivals(old)}
                if rival := next((one for one in after.rivals(route) if one.endpoint.at not in known), None):
                    raise _RefusalError(
                        f"{describe(route)} would be hidden by {describe(rival)}",
                        [Clue(f"{describe(one)} is registered here", one.endpoint.at) for one in (route, rival)],
                    )

    def _read_again(self, routes: Routes) -> list[Sent]:
        return [sent for site in all_sites(self.analysis) for sent in self._sent(site.at, site.linked, routes)]

    # The edits

    def _edit_request(self, sent: Sent, spots: Iterable[tuple[int, int]] | None) -> bool:
        """Returns whether the request will arrive."""
        sources = [source_of(self.analysis, sent.link.variant, spot, self.old) for spot in spots or ()]
        if sent.link.cause == "wrong-method" and any(map(_has_parameter, sent.link.candidates)):
            # It fails already, and may be meant for a route that is gone.
            reason = f"`{sent.link.url}` fits the route's path, but not its method"
            self.unchanged |= {one: Unchanged(one, reason, editable=True) for one in sources if isinstance(one, Place)}
            return False
        reasons = [source for source in sources if isinstance(source, str)]
        if not sources and (spots is None or sent.link.is_guess):
            reasons = [self._why_not_spelled(sent)]
        if reasons:
            place = self.analysis.place(sent.site)
            self.unchanged[place] = Unchanged(place, reasons[0])
            return False
        for source in sources:
            assert isinstance(source, Place)
            self.edits.setdefault(source, Edit(source, "request"))
        return True

    def _why_not_spelled(self, sent: Sent) -> str:
        if spots_of(sent.link.variant, self.old):
            return f"with `{self.new}` in it, `{sent.link.url}` would not reach its handler"
        if self.old in sent.link.url:
            return f"`{self.old}` is put together from several pieces"
        return f"`{sent.link.url}` does not spell `{self.old}`: a proxy or a part that is not known supplies it"

    def _note_mention(self, mention: Mention, sent: Sent, moved: frozenset[Hashable]) -> None:
        place, url, routes = mention.place, sent.link.url, [self.before.by_key[key] for key in moved]
        if sent.concerns(moved) and sent.destination[1] <= moved and names_route(self.analysis, mention, sent.link):
            self.edits[place] = Edit(place, "link" if mention.is_link else "text")
        elif sent.concerns(moved):
            reason = f"`{url}` looks like the route's path, but no request is seen to use it"
            self.unchanged[place] = Unchanged(place, reason, editable=True)
        elif is_start_of(sent.link, routes):
            reason = f"`{url}` looks like the start of the route's path, but no request is seen to use it"
            self.unchanged[place] = Unchanged(place, reason, editable=True)

    def _note_proxies(self) -> None:
        for rule in proxies.all_rewrites(self.analysis):
            if occurrences(self.old, re.sub(r"\\(.)", r"\1", f"{rule.pattern} {rule.replacement}")):
                place = self.analysis.place(rule.clue.at)
                self.unchanged[place] = Unchanged(place, f"a proxy's rule has `{self.old}` in it")

    def _keep_guards(self, renamed: Covers) -> None:
        """Edit the rule that chooses the routes by their path. Refuse if one would be left open."""
        analysis, before = self.analysis, covers_of(self.analysis, self.before, renamed)
        changed = {at for key, cover in renamed.items() for at in cover.guards ^ before[key].guards}
        if not changed:
            return
        routes = [self.before.by_key[key] for key in renamed]
        files = {at.file for at in (*changed, *(one.middleware.at for route in routes for one in route.middleware))}
        with on_trial(analysis, self.edits, self.new):
            final = covers_of(analysis, Routes(analysis), renamed)
        rules = [] if final == before else mending_rules(analysis, self.edits, files, self.old, self.new)
        if rules is not None:
            self.edits |= {place: Edit(place, "text") for place in rules}
        elif opened := [key for key, cover in final.items() if before[key].is_guarded and not cover.is_guarded]:
            raise _RefusalError(
                f"{describe(self.before.by_key[opened[0]])} would lose its guard; make that cover the new path first",
                [Clue("this guard goes by the path", at) for at in sorted(changed)],
            )
        else:
            for place in map(analysis.place, changed):
                self.unchanged[place] = Unchanged(place, "this guard goes by the path, so it would cover other routes")

    # With every edit made

    def _check_requests(self, renamed: Routes, expected: list[Sent], moved: frozenset[Hashable]) -> None:
        """Refuse unless each request arrives where it did, and those for other routes are spelled as they were."""
        with on_trial(self.analysis, self.edits, self.new):
            final = Routes(self.analysis)
            now = self._read_again(final)
        if also_moved := [old for old, _ in renamed.moved_in(final).values()]:
            raise _RefusalError(
                f"the client's text for `{self.old}` is also part of {describe(also_moved[0])}",
                [Clue(f"{describe(route)} is registered here", route.endpoint.at) for route in also_moved],
            )
        arriving = {(sent.site, sent.destination) for sent in now}
        spelled = {(sent.site, sent.link.url) for sent in now}
        others = [sent for sent in expected if not sent.concerns(moved) and _has_destination(sent)]
        if shared := [sent for sent in others if (sent.site, sent.link.url) not in spelled]:
            raise _RefusalError(
                f"the text that spells `{self.old}` is shared with {_other_end(shared[0])}",
                [Clue(f"this asks for {_other_end(sent)}", sent.site) for sent in shared],
            )
        if diverted := [sent for sent in others if (sent.site, sent.destination) not in arriving]:
            raise _RefusalError(
                f"the renamed route would take requests from {_other_end(diverted[0])}",
                [Clue(f"this asks for `{sent.link.url}`", sent.site) for sent in diverted],
            )
        for sent in expected:
            if sent.concerns(moved) and sent.link.route and (sent.site, sent.destination) not in arriving:
                place = self.analysis.place(sent.site)
                self.unchanged[place] = Unchanged(place, f"`{sent.link.url}` is not seen to arrive after the edits")

    def _listed(self, moved: Iterable[tuple[Route, Route]]) -> Iterator[RenamedRoute]:
        listed = (
            RenamedRoute(row.method, row.path, str(new.pattern), row.name, row.location)
            for old, new in moved
            for row in route_rows(self.analysis, [old])
        )
        yield from sorted(set(listed), key=lambda route: (route.path, route.method, route.location))


def _has_parameter(route: Route) -> bool:
    return not all(isinstance(token, str) for token in route.pattern.tokens)


def _has_destination(sent: Sent) -> bool:
    """A request that goes nowhere today cannot be broken."""
    return sent.link.cause in ("", "foreign-host", "library-route")


def _other_end(sent: Sent) -> str:
    return describe(sent.link.route) if sent.link.route else f"`{sent.link.url}`"
