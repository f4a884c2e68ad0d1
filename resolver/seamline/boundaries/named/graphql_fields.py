"""From a field that a GraphQL document selects to its resolver.

The schema gives each field its parent type, and the type and the name pick the resolver. A workspace may have
several schemas with a field in common. Then the other operations of the same client tell which one it talks to.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.routes import Route
from seamline.boundaries.named.links import (
    NamedSite,
    accepted,
    named_site,
    operations,
    per_handler,
    refused,
    spelled_like,
    unlinked,
)
from seamline.domain.confidence import EvidenceClass
from seamline.domain.operations import QUERY
from seamline.rules.analysis import Analysis
from seamline.rules.graphql import ROOTS, Schema, document_files, documents_in, operation_name, schema_with
from seamline.semantics.script_modules import package_folder
from seamline.source.paths import Language, folder_of, shared_depth
from seamline.syntax.graphql import Definition, Field, Selection

_LANGUAGES: tuple[Language, ...] = ("typescript", "python", "java")
_WORDS = ("query", "mutation", "subscription", "fragment", "gql", "graphql", "GraphQL")
_DOMINANT = 20  # this many times more of a client's operations go to one schema than to all others
_MANY_MISSES = 5  # so many unknown root fields point to a schema that could not be read


class Operation(Struct, frozen=True):
    """An operation, with a link for each root field. `holder` is its string, unless it has a file of its own."""

    name: str
    at: Anchor
    holder: Anchor | None
    links: tuple[Link, ...]


class Selected(Struct, frozen=True):
    """What a file's documents select."""

    sites: tuple[NamedSite, ...] = ()
    operations: tuple[Operation, ...] = ()


class _Place(Struct, frozen=True):
    """Where selections stand: in a document that begins at `start`, below `path`, on one of the types `parents`."""

    file: str
    start: int
    method: str
    parents: tuple[str, ...]
    path: str = ""


@query
def schema(analysis: Analysis) -> Schema:
    sources = (source for library in analysis.rules.libraries for source in library.graph_type_sources)
    return schema_with(analysis, (one for source in sources for one in source(analysis)))


@query
def possible_document_files(analysis: Analysis) -> tuple[str, ...]:
    worded = (file for language in _LANGUAGES for word in _WORDS for file in analysis.files.with_word(language, word))
    return tuple(sorted({*worded, *document_files(analysis)}))


def definitions_in(analysis: Analysis, file: str) -> Iterator[tuple[Definition, int]]:
    """Each with the start of its document."""
    return ((one, held.start) for held in documents_in(analysis, file) for one in held.document.definitions)


@query
def files_defining(analysis: Analysis, name: str) -> tuple[str, ...]:
    """Those with an operation or a fragment of this name."""
    worded = [file for language in _LANGUAGES for file in analysis.files.with_word(language, name)]
    worded += _document_files_by_name(analysis).get(name, ())
    return tuple(file for file in worded if any(one.name == name for one, _ in definitions_in(analysis, file)))


@query
def _document_files_by_name(analysis: Analysis) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for file in document_files(analysis):
        for definition, _ in definitions_in(analysis, file):
            by_name.setdefault(definition.name, []).append(file)
    return by_name


def nearest_file(files: Sequence[str], client: str) -> str | None:
    return max(files, key=lambda file: shared_depth(file, client), default=None)


@query
def selected_in(analysis: Analysis, file: str) -> Selected:
    sites, own = list[NamedSite](), list[Operation]()
    for held in documents_in(analysis, file):
        for definition in held.document.definitions:
            walk = _Walk(analysis, file)
            links = walk.links(definition.selections, _top_of(analysis, definition, file, held.start))
            sites += walk.sites
            if not definition.on:
                start = held.start + definition.name_start
                at = Anchor.of_span(file, start, start + len(definition.name or definition.kind))
                own.append(Operation(definition.name, at, held.literal, tuple(links)))
    return Selected(tuple(sites), tuple(own))


def _top_of(analysis: Analysis, definition: Definition, file: str, start: int) -> _Place:
    parent = schema(analysis).usual_name(definition.on) if definition.on else definition.kind.title()
    return _Place(file, start, ROOTS.get(parent, QUERY), (parent,))


def fields_at(analysis: Analysis, file: str, offset: int) -> Iterator[tuple[str, Route]]:
    """The fields with a resolver that could be selected at a position."""
    for definition, start in definitions_in(analysis, file) if operations(analysis, "graphql") else ():
        if start + definition.name_start + len(definition.name) < offset < start + definition.end:
            place = _top_of(analysis, definition, file, start)
            yield from _Walk(analysis, file).selectable(definition.selections, place, offset - start)


class _Walk:
    """Over one definition, and the fragments that it spreads. Only its own fields are kept as sites."""

    def __init__(self, analysis: Analysis, client: str) -> None:
        self.analysis, self.client = analysis, client
        self.routes = operations(analysis, "graphql")
        self.sites: list[NamedSite] = []
        self._spreading: list[str] = []
        self._spread: dict[tuple[str, str], list[Link]] = {}

    def links(self, selections: Sequence[Selection], place: _Place) -> list[Link]:
        """Those of the outermost fields that have any. Each carries the resolvers below it."""
        links: list[Link] = []
        for selection in selections:
            if isinstance(selection, Field):
                links += self._field(selection, place) if not selection.name.startswith("_") else ()
            elif selection.name:
                links += self._fragment(selection.name, place)
            else:
                links += self.links(selection.selections, self._narrowed(place, selection.on))
        return links

    def selectable(self, selections: Sequence[Selection], place: _Place, offset: int) -> Iterator[tuple[str, Route]]:
        for one in selections:
            if isinstance(one, Field) and one.start + len(one.name) < offset < one.end:
                return self.selectable(one.selections, replace(place, parents=self._returned(one, place)), offset)
            if not isinstance(one, Field) and one.span[0] < offset < one.span[1]:
                return self.selectable(one.selections, self._narrowed(place, one.on), offset)
        names = dict.fromkeys(name.rpartition(".")[2] for name in self.routes)
        return (
            (name, routes[0]) for name in names for parent in place.parents for routes in self._resolvers(parent, name)
        )

    def _narrowed(self, place: _Place, on: str) -> _Place:
        if not on or not self.routes or not place.parents:
            return place
        is_wider = any(on in schema(self.analysis).interfaces.get(parent, ()) for parent in place.parents)
        return place if is_wider else replace(place, parents=(schema(self.analysis).usual_name(on),))

    def _fragment(self, name: str, place: _Place) -> list[Link]:
        key = (name, " ".join(place.parents))
        if key not in self._spread and name not in self._spreading:
            file = nearest_file(files_defining(self.analysis, name), place.file) or place.file
            self._spreading.append(name)
            self._spread[key] = [
                link
                for one, start in definitions_in(self.analysis, file)
                if one.on and one.name == name
                for link in self.links(one.selections, self._narrowed(replace(place, file=file, start=start), one.on))
            ]
            self._spreading.pop()
        return self._spread.get(key, [])

    def _field(self, field: Field, place: _Place) -> list[Link]:
        start, end = place.start + field.start, place.start + field.start + len(field.name)
        at, path = Anchor.of_span(place.file, start, end), place.path + field.name
        own = self._resolved(field, place, unlinked(place.method, path, at))
        below: list[Link] = []
        if field.selections and self.routes and all(link.cause != "foreign-host" for link in own):
            below = self.links(field.selections, replace(place, parents=self._returned(field, place), path=path + "."))
        selects = {
            (route.handler.at, route.endpoint.at): (route, clue)
            for link in below
            for route, clue in (*_as_selected(link), *link.selects)
            if route.handler
        }
        own = [replace(link, selects=tuple(selects.values())) if link.route else link for link in own]
        if own and not self._spreading:
            extent = Anchor.of_span(place.file, place.start + field.alias_start, end)
            self.sites.append(named_site(self.analysis, at, extent, own))
        return own or below

    def _returned(self, field: Field, place: _Place) -> tuple[str, ...]:
        known = schema(self.analysis)
        holders = (one for parent in place.parents for one in (parent, *known.interfaces.get(parent, ())))
        return tuple({name: None for one in holders for name in known.fields.get(one, {}).get(field.name, ())})

    def _resolved(self, field: Field, place: _Place, link: Link) -> list[Link]:
        """None for a field below the root that is only read from its parent object."""
        is_root = any(parent in ROOTS for parent in place.parents)
        by_type = [routes for parent in place.parents for routes in self._resolvers(parent, field.name)]
        if not by_type:
            return [self._missing(field, place, link)] if is_root or self._misspelt(field, place) else []
        if is_root and self._is_foreign(field, place):
            reason = f"the `{field.name}` of this workspace has other fields, so this is taken for another API's"
            return [refused(link, "foreign-host", reason, by_type[0])]
        return [self._chosen(routes, link) for routes in by_type]

    def _resolvers(self, parent: str, field: str) -> list[list[Route]]:
        """Those of the type or else of its interfaces; for an interface, also those of each implementation."""
        if parent in ROOTS:
            return [routes] if (routes := _root_resolvers(self.analysis, ROOTS[parent], field)) else []
        known = schema(self.analysis)

        def among(types: Sequence[str]) -> list[list[Route]]:
            return [per_handler(self.routes[name]) for one in types if (name := f"{one}.{field}") in self.routes]

        own = among([parent]) or among(list(known.interfaces.get(parent, ())))
        return own + among(list(known.implementations.get(parent, ())))

    def _is_foreign(self, field: Field, place: _Place) -> bool:
        """Most of what it selects is missing from the type that it returns here."""
        known, returned = schema(self.analysis), self._returned(field, place)
        declared = {name for one in returned for name in known.fields.get(one, ())}
        declared.update(
            name for one in returned for above in known.interfaces.get(one, ()) for name in known.fields.get(above, ())
        )
        names = [one.name for one in field.selections if isinstance(one, Field) and not one.name.startswith("_")]
        missing = [name for name in names if name not in declared]
        is_complete = bool(returned) and all(known.fields.get(one) and one not in known.open for one in returned)
        return is_complete and len(missing) >= 2 and len(missing) * 2 > len(names)

    def _chosen(self, routes: list[Route], link: Link) -> Link:
        if len(routes) == 1:
            return accepted(link, routes[0])
        if route := _favoured(self.analysis, self.client, routes):
            clue = Clue("the client's other operations are served beside this resolver", route.endpoint.at)
            return accepted(link, route, EvidenceClass.NEAREST_SERVER, clue)
        return refused(link, "tie", "several schemas have this field, and the client could be for any of them", routes)

    def _misspelt(self, field: Field, place: _Place) -> list[Route]:
        """The resolvers whose fields are spelled like one that no schema declares."""
        if not self.routes or not place.parents:
            return []
        known = schema(self.analysis)
        if any(field.name in known.fields.get(parent, ()) or parent in known.open for parent in place.parents):
            return []
        siblings = {
            name: routes[0]
            for parent in place.parents
            for name in known.fields.get(parent, ())
            if (routes := self._resolvers(parent, name))
        }
        return spelled_like(field.name, siblings)

    def _missing(self, field: Field, place: _Place, link: Link) -> Link:
        if not self.routes:
            return refused(link, "unknown-route", "no GraphQL resolvers were found in this workspace")
        near, name = self._misspelt(field, place), operation_name(place.parents[0], field.name)
        is_test = self.analysis.files.is_test(self.client)  # it may bring resolvers of its own
        if near and not is_test and _schema_is_read(self.analysis, _package_of(self.analysis, self.client)):
            return refused(link, "no-route", f"the schema has no field `{name}`", near)
        return refused(link, "unknown-route", f"no resolver of `{name}` was found in this workspace", near)


def _as_selected(link: Link) -> Iterator[tuple[Route, Clue]]:
    if link.route:
        yield from ((link.route, Clue(f"selects `{link.route.pattern}` here", at)) for at in link.variant.provenance)


def _root_resolvers(analysis: Analysis, method: str, field: str) -> list[Route]:
    return per_handler(route for route in operations(analysis, "graphql").get(field, ()) if method in route.methods)


# What a client's other operations tell


@query
def _root_fields(analysis: Analysis, file: str) -> frozenset[tuple[str, str]]:
    return frozenset(
        (definition.kind.upper(), field.name)
        for definition, _ in definitions_in(analysis, file)
        for field in definition.selections
        if not definition.on and isinstance(field, Field) and not field.name.startswith("_")
    )


def _package_of(analysis: Analysis, file: str) -> str:
    return package_folder(analysis, folder_of(file))


@query
def _servers_used(analysis: Analysis, scope: str) -> Counter[str | None]:
    """Counts the root fields in a file or a folder by the one file that resolves each, or under None if none does."""
    files = [file for file in possible_document_files(analysis) if file == scope or file.startswith(scope + "/")]
    files = [file for file in files if file == scope or not analysis.files.is_test(file)]
    served = (
        _root_resolvers(analysis, *one) for one in {one for file in files for one in _root_fields(analysis, file)}
    )
    return Counter(routes[0].endpoint.at.file if routes else None for routes in served if len(routes) < 2)


def _schema_is_read(analysis: Analysis, package: str) -> bool:
    used = _servers_used(analysis, package)
    return used[None] < _MANY_MISSES and used[None] * 2 <= used.total() + 1


def _favoured(analysis: Analysis, client: str, routes: Sequence[Route]) -> Route | None:
    """By the narrowest part of the client that tells: its file, then each folder up to its package."""
    package = _package_of(analysis, client)
    for scope in (client, *(folder for folder in analysis.files.folders_above(client) if len(folder) >= len(package))):
        votes = Counter[int]()
        for server, count in _servers_used(analysis, scope).items():
            depths = [shared_depth(route.endpoint.at.file, server) for route in routes] if server else []
            if depths and depths.count(max(depths)) == 1:
                votes[depths.index(max(depths))] += count
        for position, count in votes.most_common(1):
            return routes[position] if count >= _DOMINANT * (votes.total() - count) else None
    return None
