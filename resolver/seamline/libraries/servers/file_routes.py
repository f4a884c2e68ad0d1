"""What frameworks share whose routes are files: bracketed segments, exported handlers, and forwarders."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import TEXT_UNIT, Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import Application, Endpoint, Fact, Handler, Matching, Path, Request, Rewrite
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import NOTHING, RUNTIME, Handle, Identity, Unknown, Value, literal, present, text
from seamline.libraries.clients.fetch import URL
from seamline.libraries.proxies.config_scripts import ConfigScript
from seamline.libraries.proxies.upstreams import REST, upstream_of
from seamline.libraries.servers.path_to_regexp import as_regex
from seamline.rules.clients import PAGE_HOST
from seamline.rules.context import Context, Project
from seamline.rules.handlers import layers, only_wraps_unread, wrapped_handler
from seamline.rules.routers import paths, split_pattern, ways_through, wrappers_around
from seamline.semantics.names import member_of, module_scope
from seamline.semantics.script_modules import dependencies
from seamline.semantics.symbols import Declared, ModuleSymbol
from seamline.syntax import ir
from seamline.syntax.units import WHOLE_MODULE

VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_BRACKETS = re.compile(r"\[\[?(\.\.\.)?([\w-]*)(=\w+)?\]\]?")


class Probe(Struct, frozen=True):
    """A request to a catch-all route, with a marker for the rest of its path."""

    run: Context
    path: str
    parameter: str

    @property
    def href(self) -> Value:
        return text(f"http://{PAGE_HOST}{self.path}")

    @property
    def url(self) -> Value:
        return Handle(URL, {"href": self.href}, None, None)

    def record(self, **fields: Value) -> Value:
        return self.run.record(fields, RUNTIME)

    def params(self, *, split: bool = False) -> Value:
        return self.run.record({self.parameter: self.run.seq([text(REST)]) if split else text(REST)}, RUNTIME)


@query
def config_file(project: Project, home: str, name: str) -> str | None:
    names = (f"{home}/{name}.config.{suffix}" for suffix in ("js", "mjs", "ts", "mts", "cjs"))
    return next(filter(project.files.exists, names), None)


@query
def is_project(project: Project, home: str, config: str, package: str) -> bool:
    """Whether a framework's project has its top in this folder."""
    if project.files.root_of(home + "/") is None or project.files.is_test(home + "/"):
        return False
    is_top = project.files.exists(home + "/package.json") or config_file(project, home, config)
    return bool(is_top) and package in dependencies(project, home)


@query
def base_path(project: Project, config: str | None, *keys: str) -> Path:
    """A variable that is not set leaves none."""
    if config is None:
        return Path()
    script = ConfigScript(project, config)
    value = script.setting(*keys)
    if script.run.decide(value)[0] is False or literal(value) is None:
        return Path()
    return paths(value, lambda path: RoutePattern.of(path.rstrip("/")))[0]


def router_of(home: str) -> Identity:
    return Identity(Anchor.in_text(home + "/package.json"))


def application(home: str, matching: Matching, prefix: Path) -> Application:
    return Application(router_of(home), matching, prefix, home=home)


def segments_of(file: str, top: str) -> list[str]:
    """Those of a file's path below `top`, without its ending. A file called `index` stands for its folder."""
    *folders, name = file.removeprefix(top).rpartition(".")[0].split("/")
    return folders if name == "index" else [*folders, name]


def folder_patterns(folders: Sequence[str], *, empty_rest: bool = False) -> list[RoutePattern]:
    """Groups in parentheses add nothing, and double brackets are optional."""
    parts = []
    for folder in folders:
        if not (folder.startswith("(") and folder.endswith(")")):
            own = split_pattern("/" + folder, _BRACKETS, lambda one: _parameter(one, empty_rest))
            is_optional = folder.startswith("[[") and not folder.startswith("[[...")
            parts.append([own, RoutePattern()] if is_optional else [own])
    return [one if one.tokens else RoutePattern.of("/") for one in ways_through(parts)]


def _parameter(match: re.Match[str], empty_rest: bool) -> Parameter:
    needs_text = match[1] and not empty_rest and not match[0].startswith("[[")
    return Parameter(match[2] or "_", ".+" if needs_text else None, bool(match[1]), 50 if match[3] else 100)


class RouteFile:
    """`arguments` makes what the framework hands to a handler."""

    def __init__(
        self,
        project: Project,
        file: str,
        home: str,
        patterns: list[RoutePattern],
        arguments: Callable[[Probe], Sequence[Value]],
    ) -> None:
        self.project, self.file, self.home, self.patterns, self.arguments = project, file, home, patterns, arguments
        self.run = project.inspector(Anchor(file, "", 0))

    def exported(self, name: str) -> tuple[Value, Anchor] | None:
        """The value, and the unit that binds it."""
        names = (name, WHOLE_MODULE) if name == "default" else (name,)
        symbol = next(filter(None, (member_of(self.project, ModuleSymbol(self.file), one) for one in names)), None)
        if symbol is None:
            return None
        at = Anchor.in_text(self.file)
        if type(symbol) is Declared:
            at = Anchor(symbol.file, module_scope(self.project, symbol.file).units[symbol.name][0], 0)
        return self.run.symbol_value(symbol), at

    def serve(self, name: str, methods: tuple[str, ...]) -> Iterator[Fact]:
        """The endpoints of an export; or, if it only passes requests on, the rule by which it does."""
        if found := self.exported(name):
            value, at = found
            is_catch_all = any(type(token) is Parameter and token.rest for token in self.patterns[0].tokens)
            if is_catch_all and self.names_application(at):
                return
            handler = wrapped_handler(self.run, value, at)
            if handler and handler.name == "<anonymous>" and name != "default":
                handler = replace(handler, name=name)
            if handler and at.unit != TEXT_UNIT and only_wraps_unread(self.run, value, at):
                handler = replace(handler, name=name, at=at)  # the wrapper belongs to no one route
            rule = self._forwarding(value, at) if handler else None
            if handler is None and type(value) is Unknown and at.unit != TEXT_UNIT:
                handler = Handler(name, at)  # a library builds it here, from the project's settings
            yield from [rule] if rule else self.endpoints(handler, methods, at, value)

    def endpoints(
        self, handler: Handler | None, methods: tuple[str, ...], at: Anchor, given: Value = NOTHING
    ) -> Iterator[Endpoint]:
        clue = Clue(f"the file `{self.file.removeprefix(self.home + '/')}` names the path", Anchor.in_text(self.file))
        guards = wrappers_around(self.run, given, handler, at)
        for pattern in self.patterns:
            yield Endpoint(
                router_of(self.home),
                methods,
                Path(pattern, (clue,)),
                handler,
                handler.at if handler else at,
                guards=guards,
            )

    def names_application(self, exported: Anchor) -> bool:
        """Whether an export leaves the routing to another framework's application, as `handle(app)` does."""
        scope, units = module_scope(self.project, exported.file), [exported.unit] * (exported.unit != TEXT_UNIT)
        for unit in units:  # the list grows
            names = {node.id for node in ir.walk(self.project.unit(exported.file, unit)) if type(node) is ir.Name}
            for name in sorted(names.intersection((*scope.imports, *scope.units))):
                if any(map(self.run.is_router, present(self.run.global_value(exported.file, name)))):
                    return True
                units += [one for one in scope.units.get(name, ())[:1] if one not in units]
        return False

    def _forwarding(self, value: Value, at: Anchor) -> Rewrite | None:
        """It forwards if the rest of its own path ends the path of a request to one of our servers."""
        *head, last = self.patterns[0].tokens
        if type(last) is not Parameter or not last.rest or not all(isinstance(token, str) for token in head):
            return None
        run = self.project.new_run(Mode.REQUESTS, at)
        probe = Probe(run, "".join(map(str, head)) + REST, last.name)
        function = layers(self.run, value, at)[-1]
        with run.within(run.frame_at(at)):
            run.call(function, self.arguments(probe), at=function.at, rest=RUNTIME)
        for variant in (one for fact in run.recorded if isinstance(fact, Request) for one in fact.variants):
            upstream = upstream_of(self.project, variant.url)
            path = upstream.path.rstrip("\0")
            if upstream.host and not upstream.is_foreign and path.rstrip("/").endswith(REST):
                clue = Clue(f"the route `{self.patterns[0]}` only forwards it", function.at)
                return Rewrite(as_regex(self.patterns[0])[0], path.replace(REST, r"\1"), clue, self.file, self.home)
        return None
