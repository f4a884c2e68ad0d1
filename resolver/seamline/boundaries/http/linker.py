"""Joining one request to the route that serves it, by steps from the surest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from seamline.base.anchors import Clue
from seamline.boundaries.http import matching, proxies
from seamline.boundaries.http.addresses import Address, address_of, has_loose_end, shown, without_loose_end
from seamline.boundaries.http.links import Link, Miss
from seamline.boundaries.http.matching import HOLE, Verdict
from seamline.boundaries.http.parameter_types import type_mismatch
from seamline.boundaries.http.production_hosts import is_production_host
from seamline.boundaries.http.routes import Fit, Route, RouteTable, route_table, test_route_table
from seamline.boundaries.http.sample_settings import sample_prefix
from seamline.boundaries.http.services import meant_by_host, probing_server, runs_on_server, third_party_sign
from seamline.boundaries.http.unknown_bases import prefix_in_base
from seamline.boundaries.http.unknown_prefixes import rival_prefixes
from seamline.boundaries.http.unread_gateways import Gateway, adding_gateways, is_borne_out, stripping_gateways
from seamline.domain.confidence import EvidenceClass, weakest
from seamline.domain.facts import Variant
from seamline.domain.patterns import Parameter
from seamline.domain.values import Identity, Piece, Unknown
from seamline.rules.analysis import Analysis
from seamline.source.paths import folder_of, language_of, name_of, shared_depth
from seamline.source.stored_results import rechecked_query

_HOSTS_HINT = "if that host is yours, add it to the setting `hosts`"
_TAKEN_FOR_QUERY = "the unknown ending is taken for a query"
_PLACEHOLDER = Unknown("a placeholder that is filled in later")
_MAX_CANDIDATES = 12
_DOMINANT = 4  # an application this many times larger than another is the main one, and the other a side service


@rechecked_query(grouped_by=1)
def link(analysis: Analysis, variant: Variant, client: str, direct: bool) -> Link:
    """`client` is the file that sends it."""
    linker = _Linker(analysis, variant, client, direct)
    try:
        found = linker.unless_for_third_party(linker.link())
    except Exception as error:
        if analysis.strict:
            raise
        return replace(linker.blank, cause="unknown-route", reason=f"a fault of ours stopped the matching: {error!r}")
    return replace(found, evidence=EvidenceClass.UNKNOWN_CLIENT) if found.has_unknown_client else found


@rechecked_query(grouped_by=1)
def rival_words(analysis: Analysis, variant: Variant, client: str, linked_path: str) -> frozenset[str]:
    """The segments that would take a request to another route, in the place of a hole that a parameter took."""
    segments, _ = matching.split(linked_path)
    if HOLE not in segments:
        return frozenset()
    near = _Linker(analysis, variant, client, False).if_holes_were_text(segments)
    rivals = (one.outline.segments for one in near if len(one.outline.segments) == len(segments))
    taken = (wanted for rival in rivals for given, wanted in zip(segments, rival, strict=True) if given == HOLE)
    return frozenset(one[0] for one in taken if len(one) == 1 and isinstance(one[0], str))


class _Linker:
    def __init__(
        self, analysis: Analysis, variant: Variant, client: str, direct: bool, address: Address | None = None
    ) -> None:
        self.analysis, self.client, self.direct = analysis, client, direct
        self.table = route_table(analysis)
        self.address = address or address_of(variant, analysis.files.settings)
        self.blank = Link(variant, self.address, path=self.address.path)
        self.is_test = analysis.files.is_test(client)
        self.is_server = not self.is_test and language_of(client) in ("python", "java")
        self.may_use_sample = not self.is_test and language_of(client) == "typescript"

    def link(self) -> Link:
        address = self.address
        if address.base == "foreign":
            return self._on_production_host() or self._refused(
                "foreign-host", f"it goes to `{address.host}`, which is not this workspace; {_HOSTS_HINT}"
            )
        if (address.base == "unknown" or HOLE in address.path) and not address.path.strip("/" + HOLE):
            return self._refused("unknown-url", f"its URL is {self._unknown()}")
        # Only a browser has a page for a bare path to be relative to.
        if address.base != "own" and self.is_server:
            near = self._served(address.path)
            refusal = self._refused("unknown-base", f"it leaves a server for a host that is {self._unknown()}")
            tied = near.candidates if near.cause == "tie" else ()
            return replace(refusal, candidates=(near.route,) if near.route else tied)
        found = self._served(address.path)
        if has_loose_end(address.path) and (found.route or found.cause == "wrong-method"):
            found = self._static_before_parameter(found)
        if address.base == "unknown":
            found = self._weakened(found, EvidenceClass.ASSUMED, f"the base is {self._unknown()}, taken for an origin")
        if address.base == "unknown" or found.cause == "no-route":
            settled = self._under_sample_prefix() or self._under_prefix_of_other_requests()
            found = settled or self._unless_base_may_hold_prefix(found)
        for attempt in self._fallbacks() if found.cause == "no-route" else ():
            if attempt.cause != "no-route":
                return attempt
        if found.cause == "wrong-method":
            return replace(found, may_be_resolved=HOLE in found.path)
        return self._explained(found) if found.cause == "no-route" else found

    def _on_production_host(self) -> Link | None:
        host = self.address.host
        if not self.may_use_sample or self.direct or not self.address.path:
            return None
        as_ours = _Linker(self.analysis, self.blank.variant, self.client, False, replace(self.address, base="own"))
        found = as_ours._served(self.address.path)
        if has_loose_end(self.address.path):
            found = as_ours._static_before_parameter(found)
        if (
            not found.route
            or not found.route.handler
            or not is_production_host(self.analysis, host, self.client, found.route)
        ):
            return None
        why = f"`{host}` is taken for this workspace, as most requests to it then have a route"
        return self._weakened(replace(found, assumes_host=True, assumption=why), EvidenceClass.INFERRED_BASE, why)

    def _static_before_parameter(self, found: Link) -> Link:
        """`/books/search{…}` fits `/books/{id}`, but is meant for `/books/search` with a query."""
        taking = found.route or next(iter(found.candidates), None)
        if taking and any(isinstance(token, str) for last in taking.outline.segments[-1:] for token in last):
            return found
        bare = self._served(self.address.path[:-1])
        last = bare.route.outline.segments[-1:] if bare.route else ()
        is_static = bool(last) and all(isinstance(token, str) for token in last[0])
        return self._weakened(bare, EvidenceClass.ASSUMED, _TAKEN_FOR_QUERY) if is_static else found

    def _under_sample_prefix(self) -> Link | None:
        """Where the variable that starts the URL is unset, or has a default with no such path."""
        variant = self.blank.variant
        is_unset = variant.base_setting and not any(type(part) is Piece and part.secret for part in variant.url)
        sample = sample_prefix(self.analysis, folder_of(self.client), variant.base_setting) if is_unset else None
        found = self._served(sample.path + self.address.path) if sample else None
        if sample is None or found is None or not found.route or found.route.outline.stretches:
            return None
        return found.assuming(EvidenceClass.ASSUMED, sample.clue.text, sample.clue.at)

    def _under_prefix_of_other_requests(self) -> Link | None:
        base, path = self.address.unknown, self.address.path
        if base is None or not self.may_use_sample:
            return None
        path = without_loose_end(path)
        prefix = prefix_in_base(self.analysis, self.client, base, path)
        found = None if prefix is None else self._served(prefix + path)
        if found is None or not found.route:
            return None
        why = f"the base is taken for {f'`{prefix}`' if prefix else 'an origin'}, which fits most of its requests"
        return self._weakened(found, EvidenceClass.INFERRED_BASE, why)

    def _unless_base_may_hold_prefix(self, found: Link) -> Link:
        """`{…}/books` may be the page `/books`, or `/api/books`."""
        rival = self._as_served_by(found.route)._under_inferred_base(self.address.path).route if found.route else None
        if not found.route or not rival or not rival.handler or rival.handler == found.route.handler:
            return found
        if found.route.outline.segments[-1:] != rival.outline.segments[-1:]:  # a parameter fits any word
            return found
        if not found.route.outline.statics <= rival.outline.statics:
            return found
        return self._refused("tie", f"its base is {self._unknown()}, and may end in a prefix", (found.route, rival))

    def _as_served_by(self, route: Route) -> _Linker:
        """With the route's method, if the request's is unknown: a rival that serves several is a rival still."""
        if self.blank.method or len(route.methods) != 1:
            return self
        return _Linker(self.analysis, replace(self.blank.variant, method=route.methods[0]), self.client, self.direct)

    def unless_for_third_party(self, found: Link) -> Link:
        sign = found.route and third_party_sign(self.analysis, self.client, self.address, found.route, self.direct)
        if not sign or not found.route:
            return found
        return self._refused("unknown-base", f"{sign}, and its base is {self._unknown()}", (found.route,))

    def _unknown(self) -> str:
        unknown = next((part for part in self.blank.variant.url if not isinstance(part, Piece)), None)
        unknown = unknown if self.address.base != "unknown" else self.address.unknown or _PLACEHOLDER
        hint = f"; give `{unknown.env}` a value in the setting `env`" if unknown and unknown.env else ""
        return (unknown.reason if unknown else "not known") + hint

    def _refused(self, cause: Miss, reason: str, candidates: Sequence[Route] = ()) -> Link:
        may_be_resolved = cause in ("tie", "unknown-url", "unknown-base")
        return replace(
            self.blank, cause=cause, reason=reason, candidates=tuple(candidates), may_be_resolved=may_be_resolved
        )

    def _weakened(self, found: Link, evidence: EvidenceClass, why: str) -> Link:
        at = next((part.at for part in self.blank.variant.url if isinstance(part, Piece) and part.at), None)
        return found.assuming(evidence, why, at)

    # The path as written

    def _served(self, path: str) -> Link:
        """The client's own application first, then what its proxies make of the path, then the path itself."""
        misses: list[Link] = []
        if self.is_test and (own := test_route_table(self.analysis, self.client)):
            found = self._among(own, path, local=False, gaps=False)
            if found.cause != "no-route":
                return found
        for asked, clue, local in self._stages(path):
            if asked is None:
                assert clue
                return self._refused("foreign-host", f"a proxy sends it to another site: {clue.text}")
            found = self._among(self.table, asked, local=local, gaps=False)
            if clue:
                evidence = weakest(found.evidence, EvidenceClass.REWRITTEN) if asked != path else found.evidence
                found = replace(found, evidence=evidence, clues=(clue, *found.clues))
            if found.cause not in ("no-route", "wrong-method"):
                return found
            misses += [found] if not local or found.cause == "wrong-method" else []
        return next((miss for miss in misses if miss.cause == "wrong-method"), misses[0])

    def _stages(self, path: str) -> Iterator[tuple[str | None, Clue | None, bool]]:
        if configured := proxies.by_setting(self.analysis, path):
            yield configured.path, configured.clue, True
            yield configured.path, configured.clue, False
            return
        names_host = self.direct or self.address.base == "own"
        if names_host:
            yield path, None, False
        if ahead := proxies.overtaking(self.analysis, path, self.client):
            if not ahead.leaves_home:
                yield ahead.path, ahead.clue, True
            yield ahead.path, ahead.clue, False
            return
        yield path, None, True
        rewritten = proxies.forwarded(self.analysis, path, self.client)
        for one in rewritten:
            if one.path is not None or (len(rewritten) == 1 and not names_host):
                yield one.path, one.clue, False
        if not names_host:
            yield path, None, False
        # An application may also rewrite a path to a route of its own.
        yield from ((one.path, one.clue, True) for one in rewritten if one.path not in (None, path))

    def _among(self, table: RouteTable, path: str, *, local: bool, gaps: bool) -> Link:
        by_application: dict[Identity, list[Fit]] = {}
        for fit in matching.fits_in(table, path):
            route, home = fit.route, fit.route.application.home
            if local == bool(home and self.client.startswith(home + "/")) and route.outline.has_gap == gaps:
                by_application.setdefault(route.application.router, []).append(fit)
        if not by_application:
            return Link(self.blank.variant, self.address, cause="no-route", reason=_no_route(path), path=path)
        segments, _ = matching.split(path)
        groups = list(by_application.values())
        if gaps:
            is_whole_path = self.address.base in ("page", "own") and not self.is_test  # a test may skip the mount
            groups = [matching.with_likely_prefix(one, segments, is_whole_path=is_whole_path) for one in groups]
        verdicts = [matching.choose(found, self.blank.variant) for found in groups]
        # A match needs a static segment in common; only the root path can do without.
        verdicts = [one for one in verdicts if _shares_text((*one.chosen, *one.other_methods), segments, gaps)]
        prober = probing_server(self.analysis, verdicts, self.blank.variant) if self.address.base == "own" else None
        if prober or (verdicts and self.is_server and self.address.base == "own"):
            verdicts = meant_by_host(self.analysis, verdicts, prober or self.client, self.address.host)
            if not verdicts:
                why = f"`{self.address.host}` is taken for a service outside this workspace that has the same path"
                return replace(self._refused("foreign-host", f"{why}; {_HOSTS_HINT}"), path=path)
        return replace(self._decided(table, verdicts, path), path=path)

    def _decided(self, table: RouteTable, verdicts: list[Verdict], path: str) -> Link:
        method = self.blank.method
        chosen = [
            fit for verdict in self._nearest(table, [one for one in verdicts if one.chosen]) for fit in verdict.chosen
        ]
        if not chosen:
            others = [fit.route for verdict in verdicts for fit in verdict.other_methods]
            taken = ", ".join(dict.fromkeys(one for route in others for one in route.methods))
            if others:
                return self._refused("wrong-method", f"`{others[0].pattern}` takes {taken}, not {method}", others)
            return self._refused("no-route", _no_route(path))
        routes = list({fit.route.handler and fit.route.handler.at: fit.route for fit in reversed(chosen)}.values())
        if method and len(routes) > 1 and len({route.application.router for route in routes}) == 1:
            return self._refused("tie", "parameters or media types choose among several handlers of the path", routes)
        if len(routes) > 1:
            why = "several applications serve the path" if method else "its method is unknown, and several are served"
            return self._refused("tie", why + ("; the setting `exclude` can leave one out" if method else ""), routes)
        route = routes[0]
        if route.endpoint.is_lost:
            return self._refused("unknown-route", f"`{route.pattern}` serves it, and its handler could not be followed")
        if route.handler is None:
            return self._refused("library-route", f"a library serves `{route.pattern}`: it has no handler here")
        # A test sends a malformed value on purpose.
        if not self.is_test and (mismatch := type_mismatch(self.analysis, route, matching.split(path)[0])):
            return self._refused("no-route", f"{_no_route(path)}: {mismatch}")
        has_parameters = any(isinstance(token, Parameter) for token in route.pattern.tokens)
        evidence = EvidenceClass.PARAMETERS if has_parameters else EvidenceClass.LITERAL
        clues: tuple[Clue, ...] = ()
        if chosen[0].redirected:
            evidence, clues = EvidenceClass.REWRITTEN, (Clue("a redirect mends the trailing slash", route.endpoint.at),)
        return replace(self.blank, route=route, evidence=evidence if method else EvidenceClass.ANY_METHOD, clues=clues)

    def _nearest(self, table: RouteTable, verdicts: list[Verdict]) -> list[Verdict]:
        """Of several applications: those that match the most text, that lie nearest, or that dwarf the rest."""
        if len(verdicts) < 2:
            return verdicts

        def closeness(verdict: Verdict) -> tuple[bool, bool, int]:
            route = verdict.chosen[0].route
            return (
                not route.application.home,
                not route.outline.stretches,
                shared_depth(route.endpoint.at.file, self.client),
            )

        best = max(map(closeness, verdicts))
        verdicts = [verdict for verdict in verdicts if closeness(verdict) == best]
        sizes = [table.sizes[verdict.chosen[0].route.application.router] for verdict in verdicts]
        return [verdict for verdict, size in zip(verdicts, sizes, strict=True) if size * _DOMINANT > max(sizes)]

    # Degrading by steps

    def _fallbacks(self) -> Iterator[Link]:
        path = self.address.path
        paths = [path]
        if has_loose_end(path):
            paths.append(path[:-1])
            found = self._weakened(self._served(path[:-1]), EvidenceClass.ASSUMED, _TAKEN_FOR_QUERY)
            # With no static segment in common, or only the API's base, the ending is more likely the whole path.
            is_likely = found.route and any(found.route.outline.segments) and not self.table.is_base(found.route)
            yield found if is_likely else self._refused("no-route", "")
        if "//" in path:
            found = self._weakened(
                self._served(path.replace("//", "/")), EvidenceClass.ASSUMED, "doubled slashes are merged"
            )
            yield found if found.route else self._refused("no-route", "")
        for asked in paths:
            if self.address.base in ("unknown", "relative"):
                yield self._under_inferred_base(asked)
            found = self._among(self.table, asked, local=False, gaps=True)
            if found.route:
                yield self._unless_prefix_is_disputed(found, found.route)
        yield from filter(None, map(self._behind_unread_gateway, paths))

    def _unless_prefix_is_disputed(self, found: Link, route: Route) -> Link:
        why = f"the route's prefix is {route.pattern.gap and route.pattern.gap.reason}"
        has_prefix = len(matching.split(found.path)[0]) > len(route.outline.segments)
        rivals = rival_prefixes(self.analysis, route, partial(self._has_only, route)) if has_prefix else []
        if rivals:
            offers = " and ".join(f"`{shown(one)}`" for one in rivals)
            return self._refused("tie", f"{why}, and requests give it both {offers}", (route,))
        return self._weakened(found, EvidenceClass.INFERRED_BASE, why)

    def _has_only(self, route: Route, method: str, path: str) -> bool:
        """Whether another request would have nothing but this route, whose prefix is unknown."""
        other = _Linker(self.analysis, replace(self.blank.variant, method=method), self.client, self.direct)
        if other._among(self.table, path, local=False, gaps=True).route is not route:
            return False
        return other._served(path).cause == "no-route"

    def _behind_unread_gateway(self, path: str) -> Link | None:
        if not self.may_use_sample:
            return None
        # An unknown base may hold a prefix anyway.
        adding = adding_gateways(self.table) if self.address.base in ("page", "own") else ()
        for gateway in (*stripping_gateways(path), *adding):
            found = self._behind(gateway, path)
            route = found.route if HOLE not in gateway.strips else None
            if route and is_borne_out(self.analysis, gateway, self.client, route.application.router):
                why = f"it is assumed that something {gateway}, as most requests then have a route"
                return self._weakened(replace(found, gateway=gateway), EvidenceClass.INFERRED_BASE, why)
        return None

    def _behind(self, gateway: Gateway, path: str) -> Link:
        forwarded = gateway.forward(path)
        return self._among(self.table, forwarded, local=False, gaps=False) if forwarded else self.blank

    def _under_inferred_base(self, path: str) -> Link:
        """The shortest prefix that a good share of an application lies under, and that gives the path a route."""
        segments, _ = matching.split(path)
        if not any(HOLE not in segment for segment in segments):
            return self._refused("no-route", "")
        for prefixes in self.table.common_prefixes if self.table.knows_any(segments) else ():
            attempts = [
                self._among(self.table, prefix + path, local=local, gaps=False)
                for prefix in prefixes
                if matching.fits_in(self.table, prefix + path)
                for local in (True, False)
            ]
            found = [one for one in attempts if one.route and not one.route.outline.statics.isdisjoint(segments)]
            found = [one for one in found if one.route and not self._is_inside(one.route)]
            # A prefix under which the path has several handlers is a rival too.
            tied = [one for attempt in attempts if attempt.cause == "tie" for one in attempt.candidates]
            fitting = [*(one.route for one in found if one.route), *(tied if found else ())]
            routes = list(
                {one.endpoint.at: one for one in fitting if not one.outline.statics.isdisjoint(segments)}.values()
            )
            if len(routes) > 1:
                return self._refused("tie", f"its base is {self._unknown()}, and several prefixes fit", routes)
            if found:
                prefix = found[0].path.removesuffix(path)
                return self._weakened(
                    found[0],
                    EvidenceClass.INFERRED_BASE,
                    f"the base is taken for `{prefix}`, where the rest has a route",
                )
        return self._refused("no-route", "")

    def if_holes_were_text(self, segments: list[str]) -> tuple[Route, ...]:
        """The routes that the path could name, if its holes stood for static text; the last may be several segments."""

        def could_be(route: Route) -> bool:
            wanted = route.outline.segments
            if len(wanted) < len(segments) or (len(wanted) > len(segments) and segments[-1] != HOLE):
                return False
            return all(
                given == HOLE or matching.accepts(one, given) for given, one in zip(segments, wanted, strict=False)
            )

        method, known = self.blank.method, {segment.lower() for segment in segments if HOLE not in segment}
        fewest = min(map(self.table.holding, known), key=len) if known else self.table.routes
        near = [one for one in fewest if known <= one.outline.statics] if HOLE in segments else []
        found = (one for one in near if one.handler and (not method or method in one.methods) and could_be(one))
        return tuple(sorted(found, key=lambda route: len(route.outline.segments)))

    def _is_inside(self, route: Route) -> bool:
        """Whether the sender is part of the server itself: with a base of its own, it calls some other one."""
        made = route.application.router.at.file
        if home := route.application.home:  # its pages share its folder, and a longer path tells more than one word
            is_one_word = len(route.outline.statics.intersection(matching.split(self.address.path)[0])) < 2
            return is_one_word and self.client.startswith(home + "/") and runs_on_server(self.analysis, self.client)
        if language_of(made) != "typescript":
            return False
        folder = folder_of(made)
        is_whole_project = folder in self.analysis.files.roots or name_of(folder) == "src"
        return self.client.startswith(folder + "/") and not is_whole_project

    def _explained(self, miss: Link) -> Link:
        if self.address.base == "unknown":
            return self._refused(
                "unknown-base", f"its base is {self._unknown()}; and no route ends in `{shown(miss.path)}`"
            )
        segments, _ = matching.split(miss.path)
        possible = self.if_holes_were_text(segments)
        miss = replace(miss, may_be_resolved=bool(possible) or has_loose_end(miss.path))
        if same_length := tuple(one for one in possible if len(one.outline.segments) == len(segments)):
            reason = f"an unknown segment of `{shown(miss.path)}` chooses the route"
            if miss.method and len(same_length) > 1 and len({one.handler and one.handler.at for one in possible}) == 1:
                shared = replace(miss, route=same_length[0], cause="", reason="", candidates=same_length)
                return self._weakened(shared, EvidenceClass.ASSUMED, f"{reason}, and all that fit have this handler")
            return replace(miss, cause="tie", reason=reason, candidates=same_length[:_MAX_CANDIDATES])
        lost = self.table.losses_over(segments)
        covering = (Clue(one.loss.message, one.loss.at) for one in lost if one.is_named_by(segments))
        if clues := tuple(dict.fromkeys(covering)):
            others = f" (the first of {len(clues)} such places)" if clues[1:] else ""
            reason = f"no route that could be read serves `{shown(miss.path)}`; under that prefix, {clues[0].text}"
            return replace(miss, cause="unknown-route", reason=reason + others, clues=clues)
        if any(fit.route.endpoint.hidden for fit in matching.fits_in(self.table, miss.path)):
            reason = f"no route that could be read serves `{shown(miss.path)}`; a library is mounted under that prefix"
            return replace(miss, cause="library-route", reason=reason)
        if has_loose_end(miss.path):
            return replace(miss, cause="unknown-url", reason=f"the end of `{shown(miss.path)}` is not known")
        for gateway in stripping_gateways(miss.path):
            if behind := self._behind(gateway, miss.path).route:
                hint = f"; if a gateway strips `{shown(gateway.strips)}`, say so in the setting `rewrites`"
                return replace(miss, reason=miss.reason + hint, candidates=(behind,))
        if lost:
            return replace(miss, reason=f"{miss.reason}, unless it was lost where {lost[0].loss.message}")
        if self.table.routes:
            return miss
        return replace(miss, reason="no routes were found in this workspace; `seamline doctor` says why")


def _no_route(path: str) -> str:
    return f"no route serves `{shown(path)}`"


def _shares_text(found: Sequence[Fit], segments: list[str], gaps: bool) -> bool:
    if not found:
        return False
    outline = found[0].route.outline
    has_text = any(isinstance(token, str) for segment in outline.segments for token in segment)
    return has_text or not (segments or outline.segments or gaps)
