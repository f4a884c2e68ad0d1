"""AdonisJS's paths, and the matchers of their parameters."""

from __future__ import annotations

import re
from collections.abc import Callable

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Path
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern, Token
from seamline.domain.values import (
    NOTHING,
    External,
    Pattern,
    Record,
    Value,
    literal,
)
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import annotation, files_with_all
from seamline.rules.library import Library
from seamline.semantics.script_modules import package_folder
from seamline.semantics.users import mentions
from seamline.source.paths import folder_of
from seamline.syntax import ir

SERVICE = "@adonisjs/core/services/router"
_MATCHERS = {
    "number": "^[0-9]+$",
    "uuid": "^[0-9a-zA-F]{8}-[0-9a-zA-F]{4}-[0-9a-zA-F]{4}-[0-9a-zA-F]{4}-[0-9a-zA-F]{12}$",
    "slug": r"^(?!.*[-_][-_])[^\s_-][a-z0-9-]\S*[^\s_-]$",
}

library = Library("typescript")


def home_of(call: Call) -> str:
    return package_folder(call.run.project, folder_of(call.at.file))


def _patterns(path: str) -> list[RoutePattern]:
    """A parameter starts a segment. If the last is optional, so are the parameters right before it; else none is."""
    written = path.strip("/").split("/") if path.strip("/") else []
    least = len(written)
    while least and written[-1].endswith("?") and re.fullmatch(r":[^.]*", written[least - 1]):
        least -= 1
    least += bool(written) and not least and not written[0].endswith("?")
    ends = range(len(written), least - 1, -1)
    return [RoutePattern.of(*(token for one in written[:end] for token in _segment(one))) for end in ends]


def _segment(written: str) -> tuple[Token, ...]:
    if written.startswith("*"):
        return "/", Parameter("rest", ".+", True)
    name, dot, suffix = written[1:].removesuffix("?").partition(".")
    return ("/", Parameter(name), dot + suffix) if written.startswith(":") else ("/" + written,)


def route_paths(call: Call, given: Value) -> list[Path]:
    shared = router_matchers(call)

    def constrained(before: str, one: Parameter) -> Parameter:
        return replace(one, regex=one.regex or shared.get(one.name))

    return [with_parameters(path, constrained) for path in routers.paths(given, _patterns)]


def with_parameters(path: Path, change: Callable[[str, Parameter], Parameter]) -> Path:
    """`change` is given each parameter, and the text before it."""
    pairs = zip(("", *path.pattern.tokens), path.pattern.tokens, strict=False)
    tokens = tuple(change(str(before), one) if type(one) is Parameter else one for before, one in pairs)
    return replace(path, pattern=RoutePattern(tokens))


@library.function(*(f"{SERVICE}.matchers.{name}" for name in _MATCHERS))
def matcher(call: Call) -> Value:
    return Pattern(_MATCHERS[call.path.rpartition(".")[2]])


def matcher_regex(given: Value) -> str | None:
    """A matcher is looked for anywhere in the segment."""
    held = given.fields.get("match", NOTHING) if type(given) is Record else given
    source, flags = (held.source, held.flags) if type(held) is Pattern else (literal(held), "")
    if not source:
        return None
    is_anchored = source.startswith("^") and source.endswith("$") and "|" not in source
    whole = source[1:-1] if is_anchored else f".*?(?:{source}).*"
    return f"(?i:{whole})" if "i" in flags else whole


def router_matchers(call: Call) -> dict[str, str | None]:
    """Only a run that registers routes asks, since finding the matchers evaluates names."""
    return _shared_matchers(call.run.project, home_of(call)) if call.run.mode is Mode.EFFECTS else {}


@query
def _shared_matchers(project: Project, home: str) -> dict[str, str | None]:
    """What `where` on the router itself, as a statement of its own, asks of every route's parameters."""
    found = {}
    for file in files_with_all(project, "typescript", ("adonisjs", "Adonis"), "where", ("router", "Route")):
        for mention in mentions(project, file, "where") if package_folder(project, folder_of(file)) == home else ():
            at = Anchor(file, mention.unit, 0)
            for node in ir.walk(project.unit(file, mention.unit)):
                if type(node) is ir.Call and re.fullmatch(r"\w+\.where", ir.dotted(node.callee)):
                    run = project.inspector(at)
                    callee = run.evaluate(node.callee, frame := run.frame_at(at))
                    if type(callee) is External and callee.path == f"{SERVICE}.where":
                        written = annotation(run, node, frame)
                        found[literal(written.argument(0)) or ""] = matcher_regex(written.argument(1))
    return found
