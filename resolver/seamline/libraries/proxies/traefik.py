"""Traefik: the routers and middleware that a Compose file's labels declare."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Loss, Rewrite
from seamline.libraries.proxies.config_scripts import files_named
from seamline.libraries.proxies.gateway_files import MAX_DEPTH, as_list, line_with, rewrites_or_loss, text_of
from seamline.libraries.proxies.gateway_paths import (
    MAX_BRANCHES,
    MAYBE,
    NO,
    UNKNOWN,
    YES,
    Probe,
    Sent,
    rules_of,
    split_regex,
)
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.source.formats import read_yaml, table
from seamline.source.paths import folder_of

library = Library("typescript")
_COMPOSE_FILES = r"/(docker-)?compose[^/]*\.ya?ml$"
_LABEL = re.compile(r"traefik\.http\.(routers|middlewares)\.((?:\$\{[^{}$]*+\}|[^.])++)\.(.+)", re.IGNORECASE)
_COMPOSE_VARIABLE = re.compile(r"\$(\$)|\$\{\w+:?-([^{}]*)\}|\$\{[^{}]*\}|\$\w+")
_RULE_CALL = re.compile(r"""\b(\w++)\(((?:`[^`]*`|"[^"]*"|[^()`"])*+)\)""")
_BASE_COMPOSE = re.compile(r"/(docker-)?compose\.ya?ml$")

_Options = dict[str, tuple[str, Anchor]]
"""Of one router or middleware: each value by its key in lower case, and where it is written."""


@library.rewrites
def rewrites(project: Project) -> Iterator[Rewrite | Loss]:
    for file in files_named(project, _COMPOSE_FILES):
        yield from _rewrites_in(project, file)


@query
def _rewrites_in(project: Project, file: str) -> tuple[Rewrite | Loss, ...]:
    return rewrites_or_loss(file, partial(_router_rules, project, file)) if _labels(project, file) else ()


def _router_rules(project: Project, file: str) -> Iterator[Rewrite]:
    """A file adds to the main Compose file beside it, and may use the middleware of any other there."""
    beside = [one for one in files_named(project, _COMPOSE_FILES) if folder_of(one) == folder_of(file)]
    layers, declared = [*filter(_BASE_COMPOSE.search, beside), file], dict[tuple[str, str], _Options]()
    for source in (*beside, *layers):
        for kind, name, key, value, at in _labels(project, source):
            if kind == "middlewares" or source in layers:
                declared.setdefault((kind, name), {})[key] = (value, at)
    routers = sorted((one for (kind, _), one in declared.items() if kind == "routers"), key=_priority, reverse=True)
    middleware = {name: one for (kind, name), one in declared.items() if kind == "middlewares"}
    calls = (call for one in routers for call in _RULE_CALL.finditer(_option(one, "rule")))
    hosts = dict.fromkeys(["", *(host for call in calls if call[1] == "Host" for host in _call_arguments(call))])
    entries = dict.fromkeys(["", *(entry for one in routers for entry in _option_list(one, "entrypoints"))])
    for host, entry in product(hosts, entries):
        listening = (one for one in routers if entry in (_option_list(one, "entrypoints") or [entry]))
        serving = [one for one in listening if _rule_holds(one, host, Probe(), UNKNOWN) != NO]
        yield from rules_of("Traefik", f"{file}:{host}:{entry}", partial(_routed, serving, middleware, host))


@query
def _labels(project: Project, file: str) -> tuple[tuple[str, str, str, str, Anchor], ...]:
    """The kind, name, key and value of each, and its place."""
    services = table(read_yaml(project.files, file), "services") if "traefik.http." in text_of(project, file) else {}
    found = []
    for holder in (one for service in services.values() for one in (table(service), table(service, "deploy"))):
        listed = (one.partition("=")[::2] for one in as_list(holder.get("labels")) if isinstance(one, str))
        for key, value in (*listed, *table(holder, "labels").items()):
            if (label := _LABEL.fullmatch(str(key).strip())) and isinstance(value, str | int):
                name, text = (_COMPOSE_VARIABLE.sub(_variable, one) for one in (label[2], str(value).strip()))
                found.append((label[1].lower(), name, label[3].lower(), text, line_with(project, file, label[0])))
    return tuple(found)


def _variable(reference: re.Match[str]) -> str:
    """With no default, it keeps its name: the same variable still names the same host or middleware."""
    if reference[1] or reference[2] is not None:
        return reference[1] or reference[2]
    return UNKNOWN + "".join(re.findall(r"\w+", reference[0])[:1])


def _option(options: _Options, key: str) -> str:
    return options[key][0] if key in options else ""


def _option_list(options: _Options, key: str) -> list[str]:
    return [one.strip() for one in _option(options, key).split(",") if one.strip()]


def _priority(router: _Options) -> int:
    with suppress(ValueError):
        return int(_option(router, "priority")) or len(_option(router, "rule"))
    return len(_option(router, "rule"))


def _call_arguments(call: re.Match[str]) -> list[str]:
    return [one[1:-1] for one in re.findall(r'`[^`]*`|"[^"]*"', call[2])]


def _rule_holds(router: _Options, host: str, probe: Probe, path: str) -> int:
    """A router with no rule has a host of its own."""

    def test(name: str, given: str) -> int:
        if name in ("Path", "PathPrefix"):
            start, *unread = re.split(f"[{{{UNKNOWN}]", given)
            return probe.matches(path, start, "?" if unread else "$" * (name == "Path"))
        if name == "PathRegexp":
            return probe.finds(path, given)
        return YES * (given == host) if name == "Host" else YES if name == "HostRegexp" else MAYBE

    def called(call: re.Match[str]) -> str:
        return str(max((test(call[1], one) for one in _call_arguments(call)), default=MAYBE))

    def reduced(group: re.Match[str]) -> str:
        terms = {"0": NO, "2": YES, "!0": YES, "!2": NO}
        return str(max(min(terms.get(one, MAYBE) for one in part.split("&&")) for part in group[1].split("||")))

    rule = "".join(_RULE_CALL.sub(called, f"({_option(router, 'rule') or YES * (not host)})").split())
    for _ in range(MAX_DEPTH):
        rule = re.sub(r"\(([^()]*)\)", reduced, rule) if "(" in rule else rule
    return int(rule) if rule in ("0", "2") else MAYBE


def _routed(
    routers: list[_Options], middleware: dict[str, _Options], host: str, probe: Probe, path: str
) -> Iterator[Sent]:
    for router in routers:
        verdict = _rule_holds(router, host, probe, path)
        if verdict != NO:
            sent, waiting = Sent(path, next(iter(router.values()))[1]), _option_list(router, "middlewares")
            for _ in range(MAX_BRANCHES * MAX_DEPTH):  # a chain may hold itself
                if not waiting:
                    break
                options = middleware.get(re.sub("@(docker|swarm)$", "", waiting.pop(0)), {})
                waiting[:0] = _option_list(options, "chain.middlewares")
                sent = _through(options, probe, sent)
            yield sent
        if verdict == YES:
            return


def _through(options: _Options, probe: Probe, sent: Sent) -> Sent:
    for key, (value, at) in options.items():
        if key == "stripprefix.prefixes":
            rest = probe.stripped(sent.path, *_option_list(options, key))
            return Sent(UNKNOWN if UNKNOWN in value else probe.rooted(rest), at)
        if key == "addprefix.prefix":
            return Sent(value + sent.path, at)
        if key == "replacepath.path":
            return Sent(value, at)
        if key == "replacepathregex.regex":
            return Sent(probe.replaced(sent.path, value, _option(options, "replacepathregex.replacement")), at)
        if key == "stripprefixregex.regex":
            start, more = split_regex(value)
            return Sent(UNKNOWN if more else probe.rooted(probe.stripped(sent.path, start)), at)
    return sent
