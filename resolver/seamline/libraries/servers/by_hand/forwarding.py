"""The rules of a middleware that sends some paths on, found by trying it on each prefix that its file writes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from msgspec import Struct

from seamline.base.anchors import Clue
from seamline.domain.facts import Request, Rewrite
from seamline.domain.values import Function, literals
from seamline.libraries.proxies.upstreams import REST, Upstream, upstream_of
from seamline.rules.clients import PAGE_HOST
from seamline.rules.context import Context, Project
from seamline.semantics.names import module_scope
from seamline.semantics.program import headers
from seamline.syntax import ir

_STATIC_START = re.compile(r"/[\w./-]*")


class Destination(Struct, frozen=True):
    """Where a request went. `is_certain`: its path alone decided that."""

    upstream: Upstream
    is_certain: bool = False


def forwarding_rules(
    project: Project, function: Function, attempt: Callable[[str], Iterable[Destination]], home: str, guard: str = ""
) -> Iterator[Rewrite]:
    """`attempt` runs the function on a path. `guard` is a look-ahead for the paths that reach it at all.

    A rewrite within the application counts only if it is certain: those that go by a host or a cookie lead to pages.
    """
    for prefix in _prefixes(project, function):
        tried = f"{prefix}/{REST}"
        sent = {one.upstream.path.rstrip("\0?"): one for one in attempt(tried) if REST in one.upstream.path}
        path, only = sent.popitem() if len(sent) == 1 else ("", None)
        leaves_home = bool(only and only.upstream.host not in ("", PAGE_HOST))
        is_followed = only and not only.upstream.is_foreign and path.endswith("/" + REST) and "\0" not in path
        if only and is_followed and (leaves_home or (only.is_certain and path != tried)):
            clue = Clue(f"a middleware forwards `{prefix or '/'}`", function.at)
            pattern, replacement = f"{guard}{re.escape(prefix)}(/.*|)", path.replace("/" + REST, r"\1")
            overtakes: Literal["all", "none"] = "all" if leaves_home and only.is_certain else "none"
            yield Rewrite(pattern, replacement, clue, function.at.file, home, overtakes, leaves_home)
        else:
            guard += f"(?!{re.escape(prefix)}(?:/|$))"


def _prefixes(project: Project, function: Function) -> list[str]:
    """The longest first, since a longer one may be an exception to a shorter."""
    file, run = function.at.file, project.inspector(function.at)
    nodes = [node for unit in headers(project, file) for node in ir.walk(project.unit(file, unit))]
    written = [node.value for node in nodes if type(node) is ir.Str]
    written += [node.pattern.replace("\\/", "/").lstrip("^") for node in nodes if type(node) is ir.Regex]
    imported = module_scope(project, file).imports
    named = (node for node in ir.walk(run.node_of(function)) if ir.dotted(node).partition(".")[0] in imported)
    written += [one for node in named for one in literals(run.evaluate(node, run.frame_at(function.at)))]
    starts = {found[0].rstrip("/") for one in written if (found := _STATIC_START.match(one))}
    return sorted(starts | {""}, key=lambda prefix: (-len(prefix), prefix))


def requested(project: Project, run: Context) -> Iterator[Destination]:
    """Where the requests of a run went."""
    variants = (one for fact in run.recorded if isinstance(fact, Request) for one in fact.variants)
    return (Destination(upstream_of(project, variant.url)) for variant in variants)
