"""The interface that library modules implement."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from seamline.binding.program import Program
from seamline.binding.symbols import Symbol
from seamline.evaluation.dialects import JAVA, PYTHON, SCRIPT
from seamline.evaluation.facts import Fact, Failure, Model, Rewrite
from seamline.evaluation.values import NOTHING, Handle, Instance, Unknown, Value
from seamline.graph.anchors import Anchor
from seamline.source.paths import Language

if TYPE_CHECKING:
    from seamline.evaluation.evaluator import Evaluator

CALLED = "<call>"  # `kind.<call>`: a handle of this kind is called
MEMBER = "<member>"  # `base.<member>`: asked first for any member of a class, or instance, with this library base
ANY_BASE = "<any base>"  # stands for a library base with no model: `<member>` is asked first, and `*` last
DECORATED = "<decorated>"  # `library.declare("kind.<decorated>")`: it survives a decorator, as a function does
SET = "<set>"  # `base.<set>`: a member of such an instance is assigned; the arguments are its name and value
OPERATOR = "<operator>"  # `kind.<operator>`: a handle of this kind is an operand; the argument is the other, if any
BASE = "<base>"  # `decorator.<base>`: what a library's class decorator adds to the class's bases
UNFOLLOWED = (
    "<unfollowed>"  # a script calls what has no source or rule: the arguments are its name, itself, and its own
)
JSX = "<jsx>"  # an element is made: the arguments are its tag and its props
ROOT = "<root>"  # a script's top-level function or variable is run as a root: the argument is its value
ARGUMENTS = "<arguments>"  # a Python function is run as a root: the result is a record of what it is passed
ABSTRACT = "<abstract>"  # a Java method with no body is entered: the arguments are the method and its own
INJECTED = "<injected>"  # `annotation.<injected>`: the value of a parameter that carries it, given its arguments
OBJECT = "java.lang.Object"  # the base of every Java class, for `<member>` and `<set>`
FUNCTION = "<function>"  # `<function>.name`: a member of a project's function
# A handle's kind may also have `kind.[]` (indexing), `kind.<each>` (its items), `kind.name=` (assignment),
# and `kind.toString` (how it reads inside a string).


class Call:
    """What a rule is told. `this` is the project's object where `receiver` is its library base's state."""

    __slots__ = ("arguments", "at", "keywords", "path", "receiver", "rest", "run", "this")

    def __init__(
        self,
        run: Evaluator,
        path: str,
        receiver: Value | None,
        arguments: Sequence[Value],
        keywords: dict[str, Value],
        at: Anchor,
        rest: Unknown | None = None,
    ) -> None:
        self.run, self.path, self.at = run, path, at
        self.arguments, self.keywords, self.rest = arguments, keywords, rest
        self.this = receiver or NOTHING
        self.receiver = (receiver.native if type(receiver) is Instance else None) or self.this

    @property
    def name(self) -> str:
        """The last part of the path: which of a rule's names was used."""
        return self.path.rpartition(".")[2]

    @property
    def handle(self) -> Handle:
        """The receiver; for a subclass whose library constructor was not seen to run, a blank one."""
        if type(self.receiver) is Handle:
            return self.receiver
        return Handle(self.path.rpartition(".")[0], {}, None, None)

    def argument(self, position: int | None, name: str = "") -> Value:
        """By position or by keyword; `NOTHING` if it was not given."""
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return self.keywords.get(name, NOTHING)

    def keyword(self, name: str) -> Value:
        return self.keywords.get(name, NOTHING)

    def make(self, kind: str, state: Any = None, /, **fields: Value) -> Handle:
        """A library object, identified by this call."""
        return Handle(kind, fields, self.run.token, self.run.identity(self.at), state)


Rule = Callable[[Call], Value | None]
AnyRule = TypeVar("AnyRule", bound=Rule)


@dataclass
class Library:
    """One module's knowledge, found by resolved import path and never by spelling.

    `server_words`: the units that mention one are run for their registrations, and so are the users of the
    routers that they hold; `routers` are those handles' kinds. `client_words`: the units that mention one, or
    a name imported as one, are searched for requests in the background.
    """

    language: Language
    server_words: tuple[str, ...] = ()
    client_words: tuple[str, ...] = ()
    route_words: tuple[str, ...] = ()  # a function that mentions one may build a long list of routes
    routers: tuple[str, ...] = ()
    url_words: tuple[str, ...] = ()  # a test that mentions one may build its URL with no text of a path
    test_words: tuple[str, ...] = ()  # further `client_words`, for test files alone
    query_keys: tuple[str, ...] = ()  # under these keys of an object, the keys themselves may name tables
    data_bases: tuple[str, ...] = ()  # their subclasses only carry data, and map no table
    functions: dict[str, Rule] = field(default_factory=dict)
    attributes: dict[str, Rule] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    route_sources: list[Callable[[Analysis], Iterable[Fact]]] = field(default_factory=list)
    model_sources: list[Callable[[Analysis], Iterable[Model]]] = field(default_factory=list)
    rewrite_sources: list[Callable[[Analysis], Iterable[Rewrite]]] = field(default_factory=list)
    test_client_names: list[Callable[[Analysis], Iterable[str]]] = field(default_factory=list)
    test_filters: list[Callable[[Analysis, str], bool]] = field(default_factory=list)
    sender_sources: list[Callable[[Analysis], Iterable[Anchor]]] = field(default_factory=list)
    file_swaps: list[Callable[[Analysis, str], str | None]] = field(default_factory=list)
    ambient_names: list[Callable[[Analysis, str, str], Symbol | None]] = field(default_factory=list)

    @property
    def packages(self) -> set[str]:
        """Those that its routers are imported from."""
        return {path.partition(".")[0] for path in (*self.routers, *self.aliases)}

    def function(self, *paths: str) -> Callable[[AnyRule], AnyRule]:
        """The rule for calling, or constructing, these. It returns the result, or None for an unknown one."""
        return _registering(self.functions, paths)

    def method(self, kinds: str | Iterable[str], *names: str) -> Callable[[AnyRule], AnyRule]:
        """The rule for these methods; the name `*` stands for all others."""
        return _registering(self.functions, _paths(kinds, names))

    def attribute(self, kinds: str | Iterable[str], *names: str) -> Callable[[AnyRule], AnyRule]:
        """The rule for reading these members; the name `*` stands for all others. None means: not mine."""
        return _registering(self.attributes, _paths(kinds, names))

    def alias(self, canonical: str, *others: str) -> None:
        """Other paths of the same thing. An alias of a module covers its members; `*.name` is any module's."""
        self.aliases.update(dict.fromkeys(others, canonical))

    def declare(self, *paths: str) -> None:
        """Types and annotations that have no rules, yet are to be recognised by declared type or a star import."""
        self.declared.update(paths)

    def routes(self, source: Callable[[Analysis], Iterable[Fact]]) -> None:
        """For routes that are declared, not registered by running code. It is memoised as a whole."""
        self.route_sources.append(source)

    def models(self, source: Callable[[Analysis], Iterable[Model]]) -> None:
        self.model_sources.append(source)

    def rewrites(self, source: Callable[[Analysis], Iterable[Rewrite]]) -> None:
        self.rewrite_sources.append(source)

    def test_clients(self, source: Callable[[Analysis], Iterable[str]]) -> None:
        """Further `test_words`: the names under which tests are handed a client."""
        self.test_client_names.append(source)

    def sending_tests(self, may_send: Callable[[Analysis, str], bool]) -> None:
        """Tells from a test file's text whether it is worth parsing in search of requests."""
        self.test_filters.append(may_send)

    def senders(self, source: Callable[[Analysis], Iterable[Anchor]]) -> None:
        """The units that send requests yet mention no client: the callers of a declared client's methods."""
        self.sender_sources.append(source)

    def swaps(self, swap: Callable[[Analysis, str], str | None]) -> None:
        """Names the file that a build tool serves in place of an imported one."""
        self.file_swaps.append(swap)

    def ambient(self, resolve: Callable[[Analysis, str, str], Symbol | None]) -> None:
        """Resolves (file, name) for names that a framework makes available with no import."""
        self.ambient_names.append(resolve)


def _paths(kinds: str | Iterable[str], names: Sequence[str]) -> list[str]:
    return [f"{kind}.{name}" for kind in ([kinds] if isinstance(kinds, str) else kinds) for name in names]


def _registering(rules: dict[str, Rule], paths: Iterable[str]) -> Callable[[AnyRule], AnyRule]:
    def register(rule: AnyRule) -> AnyRule:
        rules.update(dict.fromkeys(paths, rule))
        return rule

    return register


class Rules:
    """All libraries together. Where several have a rule for one path, each is asked until one answers."""

    def __init__(self, libraries: Sequence[Library]) -> None:
        self.libraries = libraries
        self.functions = _merged(library.functions for library in libraries)
        self.attributes = _merged(library.attributes for library in libraries)
        self.aliases = {other: to for library in libraries for other, to in library.aliases.items()}
        self.kinds = {path.rpartition(".")[0] for path in (*self.functions, *self.attributes)}
        self.server_words = tuple(sorted({word for library in libraries for word in library.server_words}))
        self.query_keys = frozenset(key for library in libraries for key in library.query_keys)
        self.data_bases = frozenset(base for library in libraries for base in library.data_bases)
        self.file_swaps = [swap for library in libraries for swap in library.file_swaps]
        self.ambient_names = {
            language: [one for library in self.of(language) for one in library.ambient_names]
            for language in get_args(Language)
        }
        back_end = (library for library in libraries if library.language != "typescript")
        self.client_words = tuple(sorted({word for library in back_end for word in library.client_words}))
        self.route_words = tuple(sorted({word for library in libraries for word in library.route_words}))
        self.routers = frozenset(kind for library in libraries for kind in library.routers)
        self.kinds -= {kind for one in (PYTHON, SCRIPT, JAVA) for kind in (one.text, one.list, one.record)}
        self.kinds.update(path for library in libraries for path in library.declared)
        self.canonical = lru_cache(maxsize=20_000)(self._canonical)
        self.function = lru_cache(maxsize=20_000)(self._function)
        self.asked_first = lru_cache(maxsize=20_000)(self._asked_first)
        self.member = lru_cache(maxsize=20_000)(self._member)

    def of(self, language: Language | None) -> list[Library]:
        return [library for library in self.libraries if library.language == language]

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

    def _asked_first(self, bases: tuple[str, ...]) -> list[tuple[str, Rule]]:
        """The rules for any member of a class with these library bases."""
        rules = ((base, self.attributes.get(f"{base}.{MEMBER}")) for base in (*bases, ANY_BASE) if bases)
        return [(base, rule) for base, rule in rules if rule]

    def _function(self, path: str) -> Rule | None:
        return self.functions.get(path) or self.functions.get(path.rpartition(".")[0] + ".*")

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


class Analysis(Program):
    """A program, and the libraries to read it with."""

    def __init__(self, roots: Sequence[str], rules: Rules) -> None:
        super().__init__(roots)
        self.rules = rules
        self.trusts_stored_routes = True
        self.strict = bool(os.environ.get("SEAMLINE_STRICT"))  # tests want our faults raised, not reported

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
