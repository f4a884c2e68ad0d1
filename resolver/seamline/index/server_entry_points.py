"""Finding the entry points that register routes, and gathering their logs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import get_args

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import (
    ROUTING,
    Application,
    Assigned,
    Endpoint,
    Fact,
    Loss,
    Middleware,
    Mount,
    NamedHandler,
    RouterOption,
)
from seamline.domain.values import Class, External, Function, Handle, Instance, Record, Value, options
from seamline.index.registries import first_run, routing_log
from seamline.interpreter.engine import effects_of, name_value
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers, name_users, names_held
from seamline.rules.declarations import real_files, with_subclasses
from seamline.rules.definitions import definition_at
from seamline.semantics.names import lookup, module_scope
from seamline.semantics.program import headers, unit_order
from seamline.semantics.symbols import Declared
from seamline.semantics.users import Mention, all_imports, mentions, mentions_of_imported, possible_importers
from seamline.source.paths import Language, language_of
from seamline.source.stored_results import stored
from seamline.syntax import ir

Source = str | tuple[int, int]
"""A file whose roots register routes, or the numbers of a library and of its source of declared ones."""


@query
def routing_facts(analysis: Analysis, group: tuple[Source, ...]) -> tuple[Fact, ...]:
    """Of the real applications, in file order and within a file in statement order."""
    return tuple(fact for source in group for fact in _source_facts(analysis, source))


@query
def routing_groups(analysis: Analysis) -> tuple[tuple[Source, ...], ...]:
    """Sources that share no router are folded apart, so that an edit of one application leaves the others alone."""
    sources: list[Source] = [*_server_entry_points(analysis), *_route_sources(analysis)]
    leaders = list(range(len(sources)))

    def leader(position: int) -> int:
        while leaders[position] != position:
            leaders[position] = position = leaders[leaders[position]]
        return position

    first_to_touch: dict[object, int] = {}
    for position, source in enumerate(sources):
        for tie in _ties(analysis, source):
            first, last = sorted((leader(position), leader(first_to_touch.setdefault(tie, position))))
            leaders[last] = first
    groups: dict[int, list[Source]] = {}
    for position, source in enumerate(sources):
        groups.setdefault(leader(position), []).append(source)
    return tuple(map(tuple, groups.values()))


@query
def _ties(analysis: Analysis, source: Source) -> frozenset[Anchor | str]:
    """Where its routers are made, and the files that register their endpoints."""
    found: set[Anchor | str] = set()
    for fact in _source_facts(analysis, source):
        if isinstance(fact, Mount):
            found.update((fact.parent.at, fact.child.at, fact.at.file))
        elif isinstance(fact, Endpoint):
            found.update((fact.router.at, fact.at.file))
        elif isinstance(fact, Application | Middleware | RouterOption | NamedHandler):
            found.add(fact.router.at)
        elif isinstance(fact, Loss):
            found.update((fact.at.file, fact.router.at if fact.router else fact.at.file))
    return frozenset(found)


@query
def _source_facts(analysis: Analysis, source: Source) -> tuple[Fact, ...]:
    if isinstance(source, str):
        return _file_facts(analysis, source, _entry_points_in(analysis, source))
    return analysis.collected(analysis.rules.libraries[source[0]].route_sources[source[1]])


@query
def test_routing_facts(analysis: Analysis, file: str) -> tuple[Fact, ...]:
    """Of the applications that a test file builds for itself."""
    words = [word for library in analysis.rules.of(language_of(file)) for word in library.server_words]
    seeds = [entry for word in words for entry in mentions_of_imported(analysis, file, word)]
    names = [name for entry in seeds for name in _router_names(analysis, entry)]
    entries = {*seeds, *(entry for name in names for entry in mentions(analysis, file, name.name))}
    return _file_facts(analysis, file, tuple(sorted(entries))) if seeds else ()


def server_words(analysis: Analysis, language: Language) -> list[str]:
    """Of the libraries that some file names: a word such as `Namespace` has other meanings."""
    serving = (library for library in analysis.rules.of(language) if library.server_words)
    used = (
        library
        for library in serving
        if any(_files_naming(analysis, language, one) for one in sorted(library.packages))
    )
    return [word for library in used for word in library.server_words]


def _files_naming(analysis: Analysis, language: Language, name: str) -> list[str]:
    """Those that hold every word of a name such as `@koa/router`."""
    first, *others = (real_files(analysis, language, word) for word in re.findall(r"[\w$]+", name))
    return sorted(set(first).intersection(*others))


def _route_sources(analysis: Analysis) -> list[tuple[int, int]]:
    return [
        (at, source)
        for at, library in enumerate(analysis.rules.libraries)
        for source in range(len(library.route_sources))
    ]


@query
@stored
def _file_facts(analysis: Analysis, file: str, entries: tuple[Mention, ...]) -> tuple[Fact, ...]:
    order = unit_order(analysis, file)
    in_body = {entry.unit for entry in entries if entry.in_body}
    units = sorted({entry.unit for entry in entries}, key=lambda unit: order.get(unit, 0))
    logs = (routing_log(analysis, Mention(file, unit, unit in in_body)) for unit in units)
    return tuple(fact for log in logs for fact in log.facts if isinstance(fact, ROUTING))


@query
def _entry_points_in(analysis: Analysis, file: str) -> tuple[Mention, ...]:
    return _server_entry_points(analysis).get(file, ())


@query
def _server_entry_points(analysis: Analysis) -> dict[str, tuple[Mention, ...]]:
    """Start from the libraries' words, and go up from whatever holds a router or registers on one."""
    entries = [
        entry
        for language in get_args(Language)
        for word in server_words(analysis, language)
        for file in _files_naming(analysis, language, word)
        for entry in (*mentions_of_imported(analysis, file, word), *_users_of_other_name(analysis, file, word))
    ]
    entries += _configured_entry_points(analysis)
    seen = set(entries)
    for entry in entries:
        for user in _entry_points_above(analysis, _narrowed(analysis, entry)):
            if user not in seen:
                seen.add(user)
                entries.append(user)
    by_file: dict[str, list[Mention]] = {}
    for entry in sorted({_narrowed(analysis, entry) for entry in seen}):
        by_file.setdefault(entry.file, []).append(entry)
    return {file: tuple(found) for file, found in by_file.items()}


def _users_of_other_name(analysis: Analysis, file: str, word: str) -> Iterator[Mention]:
    """A module may import a library's maker and offer it under a name of its own, which is all that its users say."""
    is_python = language_of(file) == "python"
    for imported in (one for one in all_imports(analysis, file) if word in (one.name, one.module)):
        name = imported.local if is_python else imported.exported
        path = imported.module if imported.name == "default" else f"{imported.module}.{imported.name}"
        is_maker = analysis.rules.canonical(path) in analysis.rules.routers
        for user in possible_importers(analysis, file, name, False) if is_maker and name not in ("", word) else ():
            yield from mentions_of_imported(analysis, user, name)


@query
@stored
def _narrowed(analysis: Analysis, entry: Mention) -> Mention:
    """A handler's body registers nothing, though it may mention its router."""
    head = Mention(entry.file, entry.unit, False)
    is_function = type(definition_at(analysis, entry.file, entry.unit)) is Function
    if not entry.in_body or not is_function:
        return entry
    return head if _takes_request(analysis, entry) or effects_of(analysis, head).of(Endpoint) else entry


def _takes_request(analysis: Analysis, entry: Mention) -> bool:
    function = analysis.unit(entry.file, entry.unit)
    declared = (param.type for param in function.params) if type(function) is ir.Func else ()
    names = (one.obj if type(one) is ir.Index else one for one in declared)
    imports = module_scope(analysis, entry.file).imports
    imported = (imports.get(name.id) for name in names if type(name) is ir.Name)
    return any(f"{one.module}.{one.name}" in analysis.rules.request_types for one in imported if one)


def _configured_entry_points(analysis: Analysis) -> list[Mention]:
    """The setting's `path` or `path:name` entries."""
    found: list[Mention] = []
    for entry in analysis.files.settings.entry_points:
        path, _, name = entry.partition(":")
        for file in (f"{root}/{path}" for root in analysis.files.roots):
            found += (Mention(file, unit, True) for unit in unit_order(analysis, file) if name in ("", unit))
    return found


@query
@stored
def _entry_points_above(analysis: Analysis, entry: Mention) -> tuple[Mention, ...]:
    found = [user for name in _router_names(analysis, entry) for user in name_users(analysis, name, False)]
    is_function = entry.in_body and type(definition_at(analysis, entry.file, entry.unit)) is Function
    if is_function and first_run(analysis, entry, None).log.handles_routers:
        found += (
            Mention(one.file, one.unit, True) for one in callers(analysis, EntryPoint(entry.file, entry.unit), "")
        )
    return (*found, *_injected_constructors(analysis, entry), *_users_of_globals(analysis, entry))


def _users_of_globals(analysis: Analysis, entry: Mention) -> Iterator[Mention]:
    """Of those that the unit sets to a router, as `global.app = express()` does."""
    is_setter = entry.in_body and headers(analysis, entry.file)[entry.unit].assigns
    for fact in first_run(analysis, entry, None).log.of(Assigned) if is_setter else ():
        if fact.target == "globalThis" and _holds_router(analysis, fact.value, 0):
            files = real_files(analysis, "typescript", fact.name)
            unbound = (file for file in files if file == entry.file or not lookup(analysis, file, fact.name))
            yield from (user for file in unbound for user in mentions(analysis, file, fact.name))


def _injected_constructors(analysis: Analysis, entry: Mention) -> Iterator[Mention]:
    """A container makes the objects of a decorated class, so no code is seen to call what registers on its router."""
    cls = definition_at(analysis, entry.file, entry.unit)
    if type(cls) is Class and entry.in_body and first_run(analysis, entry, None).log.handles_routers:
        for one in with_subclasses(analysis, [cls]):
            units = headers(analysis, one.at.file)
            if units[one.at.unit].head.strip() and (key := f"{one.at.unit}.constructor") in units:
                yield Mention(one.at.file, key, True)


def _router_names(analysis: Analysis, entry: Mention) -> list[Declared]:
    """The names bound by this unit that hold a router, a subclass of one, or a function that builds one."""
    if not entry.in_body:
        return []
    definition = definition_at(analysis, entry.file, entry.unit)
    names = names_held(analysis, EntryPoint(entry.file, entry.unit))
    if type(definition) is Class:
        if _is_router_class(analysis, definition):
            return list(names)
    elif definition is not None:
        return []
    if first_run(analysis, entry, None).log.handles_routers:
        return list(names)
    values = ((name, name_value(analysis, name)) for name in names)
    return [name for name, value in values if _makes_routers(analysis, value) or _holds_router(analysis, value, 0)]


def _makes_routers(analysis: Analysis, value: Value) -> bool:
    """A library's own maker under another name, as after `const { Router } = express`, or in a `partial`."""
    if type(value) is Handle and value.kind not in analysis.rules.routers:
        return any(_makes_routers(analysis, held) for held in value.fields.values() if type(held) is External)
    if type(value) is not External or value.path not in analysis.rules.functions:
        return False
    rules = analysis.rules
    return value.path in rules.routers or re.split(r"[./]", value.path)[-1] in rules.server_words


def _is_router_class(analysis: Analysis, cls: Class) -> bool:
    return not analysis.rules.routers.isdisjoint(analysis.inspector(cls.at).info(cls).externals)


def _holds_router(analysis: Analysis, value: Value, depth: int) -> bool:
    for one in options(value):
        held = one.receiver if type(one) is External else one  # `get = router.get`
        held = held.native if type(held) is Instance else held
        if type(held) is Handle and held.kind in analysis.rules.routers:
            return True
        inside = one.fields.values() if isinstance(one, Record | Instance) else getattr(one, "items", ())
        if depth < 3 and any(_holds_router(analysis, held, depth + 1) for held in inside):
            return True
    return False
