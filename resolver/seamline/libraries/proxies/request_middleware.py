"""The middleware of Next.js and the `handle` hook of SvelteKit, where they rewrite or forward requests."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Fact, Rewrite
from seamline.domain.frames import Mode
from seamline.domain.texts import as_text
from seamline.domain.values import RUNTIME, External, Function, Record, Value, items, literal, present, text
from seamline.libraries.clients.fetch import FETCH, REQUEST, RESPONSE, URL
from seamline.libraries.proxies.config_scripts import files_named
from seamline.libraries.proxies.upstreams import upstream_of, without_groups
from seamline.libraries.servers import file_routes, path_to_regexp
from seamline.libraries.servers.by_hand.forwarding import Destination, forwarding_rules, requested
from seamline.rules.call import Call
from seamline.rules.clients import PAGE_HOST
from seamline.rules.context import Project
from seamline.rules.handlers import layers
from seamline.rules.library import Library
from seamline.rules.middleware import flattened
from seamline.semantics.names import module_scope

_NEXT_FILE = re.compile(r"(?:/src)?/(?:middleware|proxy)\.[jt]s$")
_SVELTE_FILE = re.compile(r"/src/hooks\.server\.[jt]s$")
_EXPORTS = ("middleware", "proxy", "default", "handle")

library = Library("typescript")


class _Rewritten(Fact, frozen=True):
    url: Value
    is_certain: bool


@library.function("next/server.NextResponse.rewrite")
def rewrite(call: Call) -> Value:
    call.run.emit(_Rewritten(call.run.textual(call.argument(0)), not call.run.is_doubtful))
    return RESPONSE


@library.method(URL, "clone")
def clone(call: Call) -> Value:
    """As a request's `nextUrl` has it."""
    return call.make(URL, **call.handle.fields)


@library.function("@sveltejs/kit/hooks.sequence")
def sequence(call: Call) -> Value:
    return call.run.seq(call.arguments)


@library.rewrites
def rewrites(project: Project) -> Iterator[Rewrite]:
    for layout, config, package in ((_NEXT_FILE, "next", "next"), (_SVELTE_FILE, "svelte", "@sveltejs/kit")):
        for file in files_named(project, layout.pattern):
            if file_routes.is_project(project, home := layout.sub("", file), config, package):
                yield from _rewrites_in(project, file, home)


@query
def _rewrites_in(project: Project, file: str, home: str) -> tuple[Rewrite, ...]:
    run, at = project.inspector(Anchor(file, "", 0)), Anchor.in_text(file)
    exports = module_scope(project, file).exports
    given = [run.module_member(file, "", name) for name in _EXPORTS if name in exports]
    functions = (found[-1] for one in flattened(given) if (found := layers(run, one, at)))
    guard = _matcher(run.member(run.module_member(file, "", "config"), "matcher")) if "config" in exports else ""
    return tuple(
        rule
        for function in functions
        if not _only_checks(project, function)
        for rule in forwarding_rules(project, function, partial(_attempt, project, function, file), home, guard)
    )


def _only_checks(project: Project, function: Function) -> bool:
    """Most middleware only lets a request pass, or redirects it."""
    written = project.files.text(function.at.file) or b""
    return not re.search(rb"\.rewrite\b|\bfetch\b", written)


def _matcher(matcher: Value) -> str:
    sources = [one.fields.get("source") if type(one) is Record else one for one in items(matcher)]
    patterns = [pattern for one in sources for pattern in path_to_regexp.patterns(literal(one) or "")]
    regexes = [without_groups(path_to_regexp.as_regex(pattern)[0]) for pattern in patterns if pattern.tokens]
    return f"(?=(?:{'|'.join(regexes)})/?$)" if regexes else ""


def _attempt(project: Project, function: Function, file: str, path: str) -> Iterator[Destination]:
    run = project.new_run(Mode.REQUESTS, function.at)
    href = text(f"http://{PAGE_HOST}{path}")
    url = run.new_handle(URL, {"href": href})
    request = run.new_handle(REQUEST, {"url": href, "nextUrl": url, "method": RUNTIME})
    event = run.record({"url": url, "request": request, "fetch": External(FETCH)}, RUNTIME)
    given = run.record({"event": event}, RUNTIME) if _SVELTE_FILE.search(file) else request
    with run.within(run.frame_at(function.at)):
        run.call(function, [given], at=function.at, rest=RUNTIME)
    yield from requested(project, run)
    for fact in (one for one in run.recorded if isinstance(one, _Rewritten)):
        yield from (Destination(upstream_of(project, as_text(one).parts), fact.is_certain) for one in present(fact.url))
