"""What a run finds. Library modules turn calls into these; linking joins them."""

from __future__ import annotations

from typing import Literal, TypeVar

from msgspec import Struct

from seamline.base.anchors import Anchor, Clue
from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import Access
from seamline.domain.invocations import Invocation
from seamline.domain.patterns import RoutePattern
from seamline.domain.values import Cause, Class, Identity, Origin, Piece, Unknown, Value

ANY_METHOD = "*"
WEBSOCKET = "WEBSOCKET"
OVERRIDE = "<override>"  # as the library of a guard: the guards of the mounts above it do not apply


class Fact(Struct, frozen=True):
    """A library module may define facts of its own, and read them back through `effects`."""


class Failure(Fact, frozen=True):
    """A fault of ours. It becomes a caveat on the answers that it bears on."""

    message: str
    at: Anchor


class Assigned(Fact, frozen=True):
    """A change to something that another entry point made: an object, a module's file, or a library's path.

    `is_certain`: it happens whenever its entry point runs.
    """

    target: Identity | Anchor | str
    name: str
    value: Value
    is_certain: bool = False


# Clients


class QueryString(Struct, frozen=True):
    """The parameters that a request is seen to send, each with its value if that is known and no secret."""

    pairs: tuple[tuple[str, str | None], ...] = ()
    is_whole: bool = False  # it sends no others


class Variant(Struct, frozen=True):
    """One way that a request can go. The URL ends before its query. An unknown method is never read as GET."""

    method: str | Unknown
    url: tuple[Piece | Unknown, ...]
    provenance: frozenset[Anchor]
    headers: tuple[tuple[str, str], ...] = ()  # those that are written out, by their names in lower case
    has_blank_segment: bool = False  # empty text fills a segment, as it does in `/books/${id ?? ""}` with no id
    base_setting: str = ""  # the environment variable that gives the URL its start, or may
    query: QueryString = QueryString()

    @property
    def known_method(self) -> str | None:
        return self.method if isinstance(self.method, str) else None

    @property
    def origin(self) -> Origin:
        return max((part.origin for part in (self.method, *self.url) if type(part) is Unknown), default=Origin.NOWHERE)


class Request(Fact, frozen=True):
    """`stack` runs from the entry point's call to the library's. A `direct` request passes no proxy.

    With `made_under`, the first call only makes the function that sends it, and returns that under these keys.
    """

    variants: tuple[Variant, ...]
    stack: tuple[Anchor, ...]
    direct: bool = False
    made_under: tuple[str, ...] | None = None


class Hyperlink(Fact, frozen=True):
    """An element of a template has the browser load `url`, which is written `at`."""

    url: Value
    at: Anchor


class Page(Fact, frozen=True):
    """A client-side router shows the component `name` of `file` at `url`. With no name, the file is the component."""

    file: str
    name: str
    url: str


class Stored(Fact, frozen=True):
    """Text put into a component's state. If a URL was unknown, the run is repeated with it, as a render would be."""

    state: Identity
    value: Value


# Servers


class Path(Struct, frozen=True):
    """A route's path or prefix, and where its pieces were written. An `alias` takes requests, but is not listed.

    `names` are the ways to write its part of a route's name: a prefix has `shelves:`, and the rest `detail`.
    """

    pattern: RoutePattern = RoutePattern()
    clues: tuple[Clue, ...] = ()
    alias: bool = False
    names: tuple[str, ...] = ()

    def __add__(self, other: Path) -> Path:
        names = tuple([head + tail for head in self.names for tail in other.names]) or self.names or other.names
        return Path(self.pattern + other.pattern, self.clues + other.clues, self.alias or other.alias, names)


class Matching(Struct, frozen=True):
    """How a framework chooses among its routes.

    `order`: the first registered route wins, or the most specific one: segment by segment, or by Spring's `score`.
    By `prefix`, it is the first registered of those with the most static segments ahead of any parameter.
    `slashes`: a path that differs by a trailing slash does not match (`strict`), matches (`ignored`), is
    redirected either way (`redirect`), or is redirected only to gain one (`append`).
    `method_first`: a route with another method is passed over; otherwise the path alone picks the view.
    `head`: a GET route takes HEAD like its own method (`as-get`), only if no route names HEAD (`fallback`), or `never`.
    `by_branch`: of two equally specific segments, the one that any route used first is tried first.
    """

    framework: str
    order: Literal["registration", "specificity", "score", "prefix"]
    slashes: Literal["strict", "ignored", "redirect", "append"]
    method_first: bool = True
    ignore_case: bool = False
    by_branch: bool = False
    shares_paths: bool = False  # parameters or media types may choose among handlers of one path and method
    head: Literal["as-get", "fallback", "never"] = "as-get"


class Handler(Struct, frozen=True):
    """`at` is its name, or an anonymous handler itself. `runs` is what serving a request calls."""

    name: str
    at: Anchor
    runs: tuple[Invocation, ...] = ()


class Guard(Struct, frozen=True):
    """Code that runs before a handler and may refuse the request. `at` is where it is applied.

    `check` is the project's code, and `library` the import path of a library's. With neither, it could not be read.
    """

    at: Anchor
    check: Invocation | None = None
    library: str = ""
    is_certain: bool = True  # false if it applies only under some condition
    name: str = ""  # of a library's, where the end of its path does not say it
    metadata: tuple[str, ...] | None = None  # the keys that the route's decorators set for guards to read


class Application(Fact, frozen=True):
    """A router that is served. `home` is a folder whose own pages reach it ahead of any proxy."""

    router: Identity
    matching: Matching
    prefix: Path = Path()
    injects: tuple[Invocation, ...] = ()
    home: str = ""


class Endpoint(Fact, frozen=True):
    """`at` is the registration. With no handler, a library serves the path: it takes requests and gets no edge."""

    router: Identity
    methods: tuple[str, ...]
    path: Path
    handler: Handler | None
    at: Anchor
    condition: str = ""
    injects: tuple[Invocation, ...] = ()
    matching: Matching | None = None  # where this route differs from its application, or that is never found
    hidden: bool = False  # it only marks where routes may lie that could not be read, and takes no request
    guards: tuple[Guard, ...] = ()
    defers: bool = False  # any later route that matches is preferred, as where its handler may pass the request on
    headers: tuple[tuple[str, str], ...] = ()  # a request must have one of these names with a value that fits the regex
    query_conditions: tuple[str, ...] = ()  # each is `name`, `!name`, `name=value` or `name!=value`
    is_lost: bool = False  # its handler is the project's, and could not be followed
    entry: Anchor | None = None  # the entry point whose run registered it


class Mount(Fact, frozen=True):
    """`strip_slash`: the prefix alone also reaches the child's `/`, and doubled slashes collapse."""

    parent: Identity
    child: Identity
    prefix: Path
    at: Anchor
    condition: str = ""
    injects: tuple[Invocation, ...] = ()
    strip_slash: bool = False
    guards: tuple[Guard, ...] = ()
    entry: Anchor | None = None
    is_own: bool = False  # the child is the parent's inside, under a prefix that a later statement may replace


Reach = Literal["router", "later-in-router", "later"]


class Middleware(Fact, frozen=True):
    """A guard for a router's routes under `path`, or if `is_exact` for those that `path` matches whole.

    It reaches all of the `router`'s routes, those added to it later, or all that the application adds `later`.
    """

    router: Identity
    guard: Guard
    at: Anchor
    reach: Reach
    path: Path = Path()
    methods: tuple[str, ...] = (ANY_METHOD,)
    is_exact: bool = False
    entry: Anchor | None = None


class RouterOption(Fact, frozen=True):
    """A field of `Matching` that one router sets for its own routes."""

    router: Identity
    name: str
    value: str | bool


class NamedHandler(Fact, frozen=True):
    """The handler of the routes that the router's application has under this name, and with none of their own."""

    router: Identity
    name: str
    handler: Handler


class Loss(Fact, frozen=True):
    """Something that bears on `subject` and could not be followed. `message` says what, as a clause.

    Lost routes lie under `prefix` of `router`, where these are known. The loss is void if another run, which
    knew more, made the registration `at`.
    """

    subject: Literal["routes", "requests", "tables"]
    cause: Cause
    message: str
    at: Anchor
    router: Identity | None = None
    prefix: Path = Path()
    entry: Anchor | None = None


class Rewrite(Fact, frozen=True):
    """A proxy's rule: a path that `pattern` matches whole goes on as `replacement`, with `\\1` for groups.

    Among the rules of one `group`, only the first that matches applies. A `replacement` of None sends the
    request to a foreign host. A rule with a `home` serves only the client code under that folder.
    It applies ahead of those routes of that folder's own application which it `overtakes`.
    """

    pattern: str
    replacement: str | None
    clue: Clue
    group: str
    home: str = ""
    overtakes: Literal["none", "dynamic", "all"] = "none"
    leaves_home: bool = False  # its destination names a host


ROUTING = (Application, Endpoint, Mount, Middleware, RouterOption, NamedHandler, Rewrite, Loss, Failure)
"""The facts that a route table is made of."""


# Data


class Model(Fact, frozen=True):
    """`key` identifies it: a class's anchor, or wherever else it is declared. `at` is its name."""

    key: Anchor
    name: str
    table: str | None
    at: Anchor
    evidence: EvidenceClass = EvidenceClass.DECLARED
    clues: tuple[Clue, ...] = ()
    also: tuple[Anchor, ...] = ()  # the keys of models whose tables every use touches too


class Use(Fact, frozen=True):
    """A model, or a table named in SQL, reaches an operation.

    An `implicit` use is one that the ORM adds, such as a cascade or an eager load. `query` is where the query began
    whose building made this a read; it is none after all if that query goes on to change its rows.
    """

    target: Anchor | str
    access: Access
    clue: Clue
    evidence: EvidenceClass = EvidenceClass.BOUND
    implicit: bool = False
    query: Anchor | None = None


class Called(Fact, frozen=True):
    """`virtual` is the receiver's declared class, where its real one may be a subclass."""

    invocation: Invocation
    at: Anchor
    kind: Literal["call", "inject", "event", "dispatch"] = "call"
    virtual: Class | None = None
    is_presumed: bool = False  # the receiver is unknown, and only its name says that it is this model


SomeFact = TypeVar("SomeFact", bound=Fact)


class Outcome(Struct, frozen=True):
    """What running an entry point found. `lacks` is who would know a receiver that it called and could not."""

    facts: tuple[Fact, ...] = ()
    lacks: int = 0
    exhausted: bool = False
    handles_routers: bool = False

    def of(self, kind: type[SomeFact]) -> list[SomeFact]:
        return [fact for fact in self.facts if type(fact) is kind]


class Injection(Struct, frozen=True):
    """`consumer` and `provider` are definitions. `made` is the class of the object, where that is known.

    `field` is where the consumer keeps the object; it is empty for one of a collection.
    """

    consumer: Anchor
    field: str
    provider: Anchor
    made: Class | None
    clues: tuple[Clue, ...]


class Bypass(Struct, frozen=True):
    """A call that skips the proxy which an annotation relies on. `advice` is the annotation, if it lies elsewhere."""

    fault: Clue
    advice: Clue | None = None
