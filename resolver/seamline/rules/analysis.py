"""All libraries' rules in one table, and the project that is read with them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import get_args

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.dialects import JAVA, PYTHON, SCRIPT, dialect_of
from seamline.domain.facts import Fact, Failure
from seamline.rules.aliases import alias_libraries
from seamline.rules.call import Rule
from seamline.rules.context import Project
from seamline.rules.library import ANY_BASE, CALLED, MEMBER, Library
from seamline.semantics.symbols import Symbol
from seamline.source.paths import Language


class Rules:
    """All libraries together. Where several have a rule for one path, each is asked until one answers."""

    def __init__(self, libraries: Sequence[Library], load_schema_libraries: Callable[[], list[Library]] = list) -> None:
        self.libraries, self._load_schema_libraries = libraries, load_schema_libraries
        self.functions = _merged(library.functions for library in libraries)
        self.attributes = _merged(library.attributes for library in libraries)
        self.aliases = {other: to for library in libraries for other, to in library.aliases.items()}
        self.kinds = {path.rpartition(".")[0] for path in (*self.functions, *self.attributes)}
        self.server_words = tuple(sorted({word for library in libraries for word in library.server_words}))
        self.query_keys = frozenset(key for library in libraries for key in library.query_keys)
        self.data_bases = frozenset(base for library in libraries for base in library.data_bases)
        self.databases = {kind: noun for library in libraries for kind, noun in library.databases.items()}
        self.file_swaps = [swap for library in libraries for swap in library.file_swaps]
        self.companion_sources = [source for library in libraries for source in library.companion_sources]
        self.use_listeners = [listener for library in libraries for listener in library.use_listeners]
        self.sends_nothing = frozenset(path for library in libraries for path in library.sends_nothing)
        self.request_types = frozenset(path for library in libraries for path in library.request_types)
        self.ambient_names = {
            language: [one for library in self.of(language) for one in library.ambient_names]
            for language in get_args(Language)
        }
        self.routers = frozenset(kind for library in libraries for kind in library.routers)
        self.kinds -= {kind for one in (PYTHON, SCRIPT, JAVA) for kind in (one.text, one.list, one.record)}
        self.kinds.update(path for library in libraries for path in library.declared)
        self.treatments = {path: one for library in libraries for path, one in library.treatments.items()}
        self.callback_options = frozenset(key for library in libraries for key in library.callback_options)
        self.lifecycle_methods = frozenset(name for library in libraries for name in library.lifecycle_methods)
        self.inert_members = frozenset(name for library in libraries for name in library.inert_members)
        self.dispatch_words = tuple(word for library in libraries for word in library.dispatch_words)
        self._name_generators = [generate for library in libraries for generate in library.name_generators]
        self._aliased: dict[object, Rules] = {}
        self.canonical = lru_cache(maxsize=20_000)(self._canonical)
        self.function = lru_cache(maxsize=20_000)(self._function)
        self.asked_first = lru_cache(maxsize=20_000)(self._asked_first)
        self.inherited_from = lru_cache(maxsize=20_000)(self._inherited_from)
        self.methods_of = lru_cache(maxsize=1_000)(self._methods_of)
        self._harmless = tuple(path + "." for library in libraries for path in library.harmless)
        self.member = lru_cache(maxsize=20_000)(self._member)
        self.is_harmless = lru_cache(maxsize=20_000)(self._is_harmless)

    @cached_property
    def with_schemas(self) -> Rules:
        """The rules of a field run: the schema libraries', and then these."""
        return Rules([*self._load_schema_libraries(), *self.libraries])

    def with_aliases(self, aliases: Mapping[str, str]) -> Rules:
        """These rules, with other import paths for some of what they model."""
        key = tuple(aliases.items())
        if key not in self._aliased:
            added = (alias_libraries(self.libraries, alias, self.canonical(target)) for alias, target in key)
            self._aliased = {key: Rules([*self.libraries, *chain.from_iterable(added)], self._load_schema_libraries)}
        return self._aliased[key]

    def of(self, language: Language | None) -> list[Library]:
        return [library for library in self.libraries if library.language == language]

    def is_callable(self, kind: str) -> bool:
        return f"{kind}.{CALLED}" in self.functions

    def generated_names(self, member: str) -> list[str]:
        return [name for generate in self._name_generators for name in generate(member)]

    def _member(self, owner: str, name: str) -> tuple[str, Rule | None]:
        """The path of a library's member, and the rule for reading it."""
        path = self.aliases.get(f"{owner}.{name}", f"{owner}.{name}")
        return path, self.attributes.get(path) or (
            None if path in self.functions else self.attributes.get(owner + ".*")
        )

    def _canonical(self, path: str) -> str:
        built = ""
        for part in path.split("."):
            built = f"{built}.{part}" if built else part
            built = self.aliases.get(built) or self.aliases.get("*." + part, built)
        return built

    def _asked_first(self, bases: tuple[str, ...], with_any_base: bool) -> list[tuple[str, Rule]]:
        """The rules for any member of a class with these library bases."""
        asked = (*bases, ANY_BASE) if bases and with_any_base else bases
        rules = ((base, self.attributes.get(f"{base}.{MEMBER}")) for base in asked)
        return [(base, rule) for base, rule in rules if rule]

    def _inherited_from(self, bases: tuple[str, ...], name: str, is_constructor: bool) -> str | None:
        """The first of these library bases that has a rule for a member."""
        for base in bases:
            path = f"{base}.{name}"
            if is_constructor and base in self.functions:
                return base
            if self.function(path) or path in self.attributes or base + ".*" in self.attributes:
                return base
        return None

    def _methods_of(self, kind: str) -> list[str]:
        names = (name for owner, _, name in (path.rpartition(".") for path in self.functions) if owner == kind)
        return [name for name in names if name.isidentifier()]

    def _function(self, path: str) -> Rule | None:
        return self.functions.get(path) or self.functions.get(path.rpartition(".")[0] + ".*")

    def _is_harmless(self, path: str) -> bool:
        """Whether a library's function is known to leave its arguments as they are."""
        return (path + ".").startswith(self._harmless)

    def knows(self, path: str) -> bool:
        path = self.canonical(path)
        return path in self.kinds or path in self.functions or path in self.attributes


def _merged(tables: Iterable[dict[str, Rule]]) -> dict[str, Rule]:
    merged: dict[str, Rule] = {}
    for rules in tables:
        for path, rule in rules.items():
            merged[path] = _either(merged[path], rule) if path in merged else rule
    return merged


def _either(first: Rule, second: Rule) -> Rule:
    return lambda call: first(call) or second(call)


class Analysis(Project):
    """A project, and the libraries to read it with. The interpreter's `Engine` completes it."""

    def __init__(self, roots: Sequence[str], rules: Rules) -> None:
        super().__init__(roots)
        self._rules = rules
        self.trusts_stored_routes = True
        self.strict = bool(os.environ.get("SEAMLINE_STRICT"))  # tests want our faults raised, not reported

    @property
    @query
    def rules(self) -> Rules:
        """With the aliases that the settings give."""
        aliases = self.files.settings.aliases
        return self._rules.with_aliases(aliases) if aliases else self._rules

    def ambient_symbol(self, file: str, name: str) -> Symbol | None:
        found = (resolve(self, file, name) for resolve in self.rules.ambient_names[dialect_of(file).language])
        return next(filter(None, found), None)

    def collected(self, source: Callable[[Analysis], Iterable[Fact]]) -> tuple[Fact, ...]:
        """What a library's source yields. If it fails, what came before, and the failure."""
        found: list[Fact] = []
        try:
            for fact in source(self):
                found.append(fact)
        except Exception as error:
            if self.strict:
                raise
            found.append(Failure(f"`{source.__module__}` failed: {error!r}", Anchor.in_text(self.files.roots[0])))
        return tuple(found)
