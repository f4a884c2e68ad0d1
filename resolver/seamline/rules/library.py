"""The interface that library modules implement."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeVar

from seamline.base.anchors import Anchor
from seamline.domain.facts import Bypass, Called, Fact, Guard, Injection, Loss, Model, Page, Rewrite, Use
from seamline.domain.guards import Role, ServedRoute
from seamline.domain.operations import NamedCall
from seamline.domain.patterns import ParameterType
from seamline.domain.values import Class, Function
from seamline.rules.call import Rule
from seamline.rules.context import Context, Project
from seamline.semantics.symbols import Symbol
from seamline.source.paths import Language
from seamline.syntax.graphql import GraphType

CALLED = "<call>"  # `kind.<call>`: a handle of this kind is called
MEMBER = "<member>"  # `base.<member>`: asked first for any member of a class, or instance, with this library base
ANY_BASE = "<any base>"  # any library base, where a library `claims_any_base`: `<member>` is asked first, and `*` last
DECORATED = "<decorated>"  # `library.declare("kind.<decorated>")`: it survives a decorator, as a function does
SET = "<set>"  # `base.<set>`: a member of such an instance is assigned; the arguments are its name and value
OPERATOR = "<operator>"  # `kind.<operator>`: a handle of this kind is an operand; the argument is the other, if any
BASE = "<base>"  # `decorator.<base>`: what a library's class decorator adds to the class's bases
# A script calls what has no source or rule: the arguments are its name, itself, and its own. Text is the call's result.
UNFOLLOWED = "<unfollowed>"
JSX = "<jsx>"  # an element is made: the arguments are its tag and its props
ROOT = "<root>"  # a script's top-level function or variable is run as an entry point: the argument is its value
ARGUMENTS = "<arguments>"  # a Python function is run as an entry point: the result is a record of what it is passed
ABSTRACT = "<abstract>"  # a Java method with no body is entered: the arguments are the method and its own
INJECTED = "<injected>"  # `annotation.<injected>`: the value of a parameter that carries it, given its arguments
OBJECT = "java.lang.Object"  # the base of every Java class, for `<member>` and `<set>`
FACTORY = "<factory>"  # the kind of a handle for any function that is declared to return its field `made`
MODULE = "<module>"  # `<module>.name`: a member that a project's module does not define
FUNCTION = "<function>"  # `<function>.name`: a member of a project's function
# A handle's kind may also have `kind.[]` (indexing), `kind.[:]` (slicing), `kind.<each>` (its items),
# `kind.name=` and `kind.[]=` (assignment: the value, then any key), and `kind.toString` (how it reads inside a string).


ParameterReader = Callable[[Context, Function], Iterable[tuple[str, ParameterType]]]
AnyRule = TypeVar("AnyRule", bound=Rule)
CallingFiles = Callable[[Project], Iterable[str]]
NamedCalls = Callable[[Project, str], Iterable[NamedCall]]


class Treatment(Enum):
    """What a library's function does with the functions that it is given."""

    DEFERS = "returns a stand-in, which calls the function later"
    RUNS = "calls whatever functions its argument holds"
    KEEPS = "returns its argument, or an object with the same members"
    MERGES = "copies its arguments' members to the first, and returns that"
    READS_CONTEXT = "returns the value that its argument's provider was given"
    LISTENS = "has the function beside it called when the message that it names is sent"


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
    routers: tuple[str, ...] = ()
    url_words: tuple[str, ...] = ()  # a test that mentions one may build its URL with no text of a path
    test_words: tuple[str, ...] = ()  # further `client_words`, for test files alone
    query_keys: tuple[str, ...] = ()  # under these keys of an object, the keys themselves may name tables
    data_bases: tuple[str, ...] = ()  # their subclasses only carry data, and map no table
    database_words: tuple[str, ...] = ()  # a project that mentions one has tables, though it may have no models
    databases: dict[str, str] = field(default_factory=dict)  # the kinds that run queries, and how to name each
    dispatch_words: tuple[str, ...] = ()  # a unit that mentions one may call a function by naming it in text
    page_sources: list[Callable[[Project], Iterable[Page]]] = field(default_factory=list)
    tag_sources: list[Callable[[Project, str, str], list[str]]] = field(default_factory=list)
    treatments: dict[str, Treatment] = field(default_factory=dict)
    callback_options: tuple[str, ...] = ()  # whoever is passed an object with one of these keys calls its function
    lifecycle_methods: tuple[str, ...] = ()  # a framework calls these on a component, whichever base declares them
    inert_members: set[str] = field(default_factory=set)  # reading these from a stand-in does not call its function
    name_generators: list[Callable[[str], Iterable[str]]] = field(default_factory=list)
    parameter_readers: dict[str, ParameterReader] = field(default_factory=dict)
    request_types: tuple[str, ...] = ()  # a function that takes one of these serves a request, and registers nothing
    sends_nothing: tuple[str, ...] = ()  # functions with no rule that take a path only as a key or as data
    harmless: tuple[str, ...] = ()  # calls under these paths have no rule, and change none of their arguments
    guard_roles: dict[str, Role] = field(default_factory=dict)  # by path; that of a module covers its members
    guard_sources: list[Callable[[Project, ServedRoute], Iterable[Guard]]] = field(default_factory=list)
    guard_resolvers: dict[str, Callable[[Project, Guard], Guard]] = field(default_factory=dict)  # by owner's path
    guard_inputs: dict[str, Callable[[Project, Function], Iterable[tuple[str, Guard]]]] = field(default_factory=dict)
    claims_any_base: Callable[[Project], bool] | None = None  # where its `ANY_BASE` rules are worth asking
    functions: dict[str, Rule] = field(default_factory=dict)
    attributes: dict[str, Rule] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    route_sources: list[Callable[[Project], Iterable[Fact]]] = field(default_factory=list)
    model_sources: list[Callable[[Project], Iterable[Model]]] = field(default_factory=list)
    rewrite_sources: list[Callable[[Project], Iterable[Rewrite | Loss]]] = field(default_factory=list)
    test_client_names: list[Callable[[Project], Iterable[str]]] = field(default_factory=list)
    sender_sources: list[Callable[[Project], Iterable[Anchor]]] = field(default_factory=list)
    file_swaps: list[Callable[[Project, str], str | None]] = field(default_factory=list)
    ambient_names: list[Callable[[Project, str, str], Symbol | None]] = field(default_factory=list)

    injection_sources: list[Callable[[Project, Class, str], tuple[Injection, ...]]] = field(default_factory=list)
    replacement_tests: list[Callable[[Project, Class], bool]] = field(default_factory=list)
    use_listeners: list[Callable[[Project, Use], Iterable[Called]]] = field(default_factory=list)
    companion_sources: list[Callable[[Project, Anchor], Iterable[Called]]] = field(default_factory=list)
    name_sources: list[Callable[[Project, str], Iterable[str]]] = field(default_factory=list)
    bypass_sources: list[Callable[[Project], Iterable[Bypass]]] = field(default_factory=list)
    graph_type_sources: list[Callable[[Project], Iterable[GraphType]]] = field(default_factory=list)
    named_call_sources: list[tuple[CallingFiles, NamedCalls]] = field(default_factory=list)
    event_senders: list[tuple[tuple[str, ...], tuple[str, ...]]] = field(default_factory=list)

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

    def treats(self, treatment: Treatment, *paths: str) -> None:
        """What these functions do with the project's functions, for the search from a request up to the screens."""
        self.treatments.update(dict.fromkeys(paths, treatment))

    def generates(self, names: Callable[[str], Iterable[str]]) -> None:
        """Gives the further names under which the library offers a member of what it was handed."""
        self.name_generators.append(names)

    def tags(self, source: Callable[[Project, str, str], list[str]]) -> None:
        """Gives the files of the components that a tag may show, from (file, the tag's name in Pascal case)."""
        self.tag_sources.append(source)

    def pages(self, source: Callable[[Project], Iterable[Page]]) -> Callable[[Project], Iterable[Page]]:
        """Lists the components that a client-side router shows, with their URLs."""
        self.page_sources.append(source)
        return source

    def routes(self, source: Callable[[Project], Iterable[Fact]]) -> None:
        """For routes that are declared, not registered by running code. It is memoised as a whole."""
        self.route_sources.append(source)

    def guards(self, source: Callable[[Project, ServedRoute], Iterable[Guard]]) -> None:
        """For the guards that a route's declarations and settings give it. It is asked only when they are shown."""
        self.guard_sources.append(source)

    def role(self, role: Role, *paths: str) -> None:
        """What these do when a request has no credential."""
        self.guard_roles.update(dict.fromkeys(paths, role))

    def models(self, source: Callable[[Project], Iterable[Model]]) -> None:
        self.model_sources.append(source)

    def rewrites(self, source: Callable[[Project], Iterable[Rewrite | Loss]]) -> None:
        """Lists the rules of a proxy's configuration, or says why they could not be read."""
        self.rewrite_sources.append(source)

    def test_clients(self, source: Callable[[Project], Iterable[str]]) -> None:
        """Further `test_words`: the names under which tests are handed a client."""
        self.test_client_names.append(source)

    def senders(self, source: Callable[[Project], Iterable[Anchor]]) -> None:
        """The units that send requests yet mention no client: the callers of a declared client's methods."""
        self.sender_sources.append(source)

    def graph_types(self, source: Callable[[Project], Iterable[GraphType]]) -> None:
        """The types of a GraphQL schema that is declared in code."""
        self.graph_type_sources.append(source)

    def named_calls(self, files: CallingFiles, calls: NamedCalls) -> None:
        """For calls that have no URL: the files that may hold one, and those in a file."""
        self.named_call_sources.append((files, calls))

    def swaps(self, swap: Callable[[Project, str], str | None]) -> None:
        """Names the file that a build tool serves in place of an imported one."""
        self.file_swaps.append(swap)

    def ambient(self, resolve: Callable[[Project, str, str], Symbol | None]) -> None:
        """Resolves (file, name) for names that a framework makes available with no import."""
        self.ambient_names.append(resolve)

    def injects(self, source: Callable[[Project, Class, str], tuple[Injection, ...]]) -> None:
        """Tells what a container gives to one field of a class, or with an empty name to all its fields."""
        self.injection_sources.append(source)

    def replaces(self, may_be_replaced: Callable[[Project, Class], bool]) -> None:
        """Tells cheaply whether a container may give some other object to whoever asks for this class."""
        self.replacement_tests.append(may_be_replaced)

    def after_use(self, listener: Callable[[Project, Use], Iterable[Called]]) -> None:
        """Names the calls that a library makes when a model is used, such as its signals' receivers."""
        self.use_listeners.append(listener)

    def alongside(self, source: Callable[[Project, Anchor], Iterable[Called]]) -> None:
        """Names the calls that go with that of the function at an anchor, though its body does not make them."""
        self.companion_sources.append(source)

    def application_names(self, source: Callable[[Project, str], Iterable[str]]) -> None:
        """The names that configuration gives to the application in a folder. Other servers use them as its host."""
        self.name_sources.append(source)

    def parameter_types(self, *frameworks: str) -> Callable[[ParameterReader], None]:
        """Reads the types that a handler of these frameworks declares for its path's parameters, by name."""
        return lambda read: self.parameter_readers.update(dict.fromkeys(frameworks, read))

    def bypasses(self, source: Callable[[Project], Iterable[Bypass]]) -> None:
        """Finds the calls that skip a proxy on which an annotation relies."""
        self.bypass_sources.append(source)

    def sends_events(self, packages: tuple[str, ...], methods: tuple[str, ...]) -> None:
        """Where any file holds one of `packages`, a function that mentions one of `methods` may send an event."""
        self.event_senders.append((packages, methods))


def _paths(kinds: str | Iterable[str], names: Sequence[str]) -> list[str]:
    return [f"{kind}.{name}" for kind in ([kinds] if isinstance(kinds, str) else kinds) for name in names]


def _registering(rules: dict[str, Rule], paths: Iterable[str]) -> Callable[[AnyRule], AnyRule]:
    def register(rule: AnyRule) -> AnyRule:
        rules.update(dict.fromkeys(paths, rule))
        return rule

    return register
