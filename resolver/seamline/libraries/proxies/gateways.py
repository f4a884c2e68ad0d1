"""Gateways that change a path's start before they pass it on: Caddy, Traefik and Spring Cloud Gateway."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import Rewrite
from seamline.libraries.proxies.config_scripts import files_named
from seamline.libraries.proxies.upstreams import group_names
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.source.formats import read_yaml_documents, table

library = Library("typescript")

_CADDY_FILES = r"/Caddyfile[^/]*$|\.[Cc]addy(file)?$"
_COMPOSE_FILES = r"/(docker-)?compose[^/]*\.ya?ml$"
_SPRING_FILES = r"/(application|bootstrap)[^/]*\.ya?ml$"
_CADDY_STRIP = re.compile(r"\A\s*+(?:handle_path|uri(?: +[/@*]\S*)? +strip_prefix) +(/[\w./-]*)")
_TRAEFIK_STRIP = re.compile(
    r"""\A[\s"'-]*+traefik\.http\.middlewares\.[^.]+\.stripprefix\.prefixes[=:"' ]++([\w./, -]*)""", re.I
)
_SPRING_SECTIONS = ((), ("mvc",), ("server", "webflux"), ("server", "webmvc"))
_PLAIN_PREFIX = re.compile(r"((?:/[\w.-]+)*)/\*\*")
_MOST_PARTS = 20


@library.rewrites
def rewrites(project: Project) -> Iterator[Rewrite]:
    for file in files_named(project, _CADDY_FILES):
        yield from _stripped_in(project, file, _CADDY_STRIP, "Caddy")
    for file in files_named(project, _COMPOSE_FILES):
        yield from _stripped_in(project, file, _TRAEFIK_STRIP, "Traefik")
    for file in files_named(project, _SPRING_FILES):
        yield from _spring_routes(project, file)


def _lines(project: Project, file: str) -> list[str]:
    return (project.files.text(file) or b"").decode().split("\n")


@query
def _stripped_in(project: Project, file: str, directive: re.Pattern[str], gateway: str) -> tuple[Rewrite, ...]:
    """The longest prefix is tried first."""
    found = ((match, number) for number, line in enumerate(_lines(project, file)) if (match := directive.match(line)))
    prefixes = {one.strip().rstrip("/"): number for match, number in found for one in match[1].split(",")}
    return tuple(
        Rewrite(
            re.escape(prefix) + "(/.*|)",
            r"\1",
            Clue(f"{gateway} strips `{prefix}`", Anchor.in_text(file, prefixes[prefix])),
            file,
        )
        for prefix in sorted(filter(None, prefixes), key=len, reverse=True)
    )


@query
def _spring_routes(project: Project, file: str) -> tuple[Rewrite, ...]:
    """Predicates and filters in their short form, such as `Path=/shop/**` and `StripPrefix=1`."""
    lines, found = _lines(project, file), []
    for document in read_yaml_documents(project.files, file) if any("Path=" in line for line in lines) else ():
        gateway = table(document, "spring", "cloud", "gateway")
        for route in (one for keys in _SPRING_SECTIONS for one in _listed(table(gateway, *keys), "routes")):
            filters = dict(_shortcuts(route, "filters"))
            for path in dict(_shortcuts(route, "predicates")).get("Path", ()):
                if (prefix := _PLAIN_PREFIX.fullmatch(path)) and (rule := _filtered(prefix[1], filters)):
                    at = Anchor.in_text(file, next((n for n, line in enumerate(lines) if path in line), 0))
                    found.append(Rewrite(*rule, Clue(f"Spring Cloud Gateway forwards `{path}`", at), file))
    return tuple(found)


def _listed(holder: Any, key: str) -> list[Any]:
    found = table(holder).get(key)
    return found if isinstance(found, list) else []


def _shortcuts(route: Any, key: str) -> Iterator[tuple[str, list[str]]]:
    for name, _, arguments in (one.partition("=") for one in _listed(route, key) if isinstance(one, str)):
        yield name.strip(), [one.strip() for one in arguments.split(",")]


def _filtered(prefix: str, filters: dict[str, list[str]]) -> tuple[str, str] | None:
    """The pattern and the replacement; None if the path goes on as it came."""
    start, added = f"(?={re.escape(prefix)}(?:/|$))", filters.get("PrefixPath", [""])[0]
    if len(rewrite := filters.get("RewritePath", [])) == 2:
        regex, names = rewrite[0].replace("(?<", "(?P<"), group_names(rewrite[0])
        replacement = re.sub(
            r"\$\\?\{(\w+)\}|\$(\d)",
            lambda group: f"\\{group[2] or (names.index(group[1]) + 1 if group[1] in names else 9)}",
            rewrite[1],
        )
        return f"{start}(?:{regex})(.*)", f"{added}{replacement}\\{len(names) + 1}"
    parts = filters.get("StripPrefix", ["0"])[0]
    if not parts.isdecimal() or not (int(parts) or added):
        return None
    return start + "/[^/]+" * min(int(parts), _MOST_PARTS) + "(/.*|)", added + r"\1"
