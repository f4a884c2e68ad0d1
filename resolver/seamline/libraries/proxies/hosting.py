"""The rewrites of Vercel and Netlify. Both serve a site's own files and functions first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from seamline.base.anchors import Clue
from seamline.base.memo import query
from seamline.domain.facts import Rewrite
from seamline.libraries.proxies.config_scripts import files_named
from seamline.libraries.proxies.gateway_files import as_list, line_with, text_of
from seamline.libraries.proxies.upstreams import is_foreign, split_url, without_groups
from seamline.libraries.servers import path_to_regexp
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.semantics.script_modules import package_folder
from seamline.source.formats import read_json, read_toml, table
from seamline.source.paths import folder_of

library = Library("typescript")
_FILES = r"/(vercel\.json|netlify\.toml|_redirects)$"
_REFERENCE = re.compile(r":([A-Za-z_]\w*)[*+?]?|\$(\d)")
_REWRITTEN = "200"


def host_files(project: Project) -> tuple[str, ...]:
    return files_named(project, _FILES)


@library.rewrites
def rewrites(project: Project) -> Iterator[Rewrite]:
    # Netlify reads `_redirects` before `netlify.toml`.
    for file in sorted(host_files(project), key=lambda one: one.endswith(".toml")):
        yield from _rewrites_in(project, file)


@query
def _rewrites_in(project: Project, file: str) -> tuple[Rewrite, ...]:
    is_vercel = file.endswith(".json")
    rules = _vercel(read_json(project.files, file)) if is_vercel else _netlify(project, file)
    home = package_folder(project, folder_of(file)) if file.endswith("/_redirects") else folder_of(file)
    group = file if is_vercel else f"{home}/_redirects"
    found: list[Rewrite] = []
    taken = ""  # a guard against the paths of earlier rules that are not followed
    for source, destination in (rule for rule in rules if rule[0].startswith("/")):
        clue = Clue(f"{'Vercel' if is_vercel else 'Netlify'} rewrites `{source}`", line_with(project, file, source))
        host, path = split_url(destination)
        # One with no parameters leads to a page, or to a function that is handed the path as it came.
        # A public host is often the workspace's own server, deployed, so the path is left to be matched as written.
        is_followed = (host or _REFERENCE.search(path)) and not is_foreign(project, host)
        spelled = source if is_vercel else re.sub(r"\*$", ":splat*", source)
        for regex, names in map(path_to_regexp.as_regex, path_to_regexp.patterns(spelled)):
            regex = _with_slash_rule(regex, source, is_vercel=is_vercel)
            if is_followed:
                found.append(Rewrite(taken + regex, _numbered(path, names), clue, group, home, leaves_home=bool(host)))
            else:
                taken += f"(?!{without_groups(regex)}$)"
    return tuple(found)


def _with_slash_rule(regex: str, source: str, *, is_vercel: bool) -> str:
    """Vercel's `:path*` takes no trailing slash. Netlify allows one after any path."""
    if is_vercel:
        return f"(?!.+/$){regex}" if re.search(r":\w+[*+]$", source) else regex
    return regex if source.endswith(("*", "/")) else f"{regex}/?"


def _vercel(config: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Those with no condition. Redirects come first, and are given no destination."""
    for kind in ("redirects", "rewrites"):
        for rule in map(table, as_list(config.get(kind))):
            source, destination = rule.get("source"), rule.get("destination")
            if isinstance(source, str) and isinstance(destination, str) and rule.keys().isdisjoint(("has", "missing")):
                yield source, destination if kind == "rewrites" else ""


def _netlify(project: Project, file: str) -> Iterator[tuple[str, str]]:
    """Those with no condition. Only one with the status of a rewrite is given its destination."""
    if file.endswith("/_redirects"):
        for words in (re.sub(r"(^|\s)#.*", "", line).split() for line in text_of(project, file).splitlines()):
            status = "".join(words[2:]).removesuffix("!")
            if len(words) == 2 or (len(words) == 3 and status.isdigit()):
                yield words[0], words[1] if status == _REWRITTEN else ""
        return
    for rule in map(table, as_list(read_toml(project.files, file).get("redirects"))):
        if rule.keys().isdisjoint(("conditions", "query")):
            yield str(rule.get("from")), str(rule.get("to")) if str(rule.get("status")) == _REWRITTEN else ""


def _numbered(path: str, names: list[str]) -> str:
    """A parameter that this form of the source lacks is empty."""

    def group(reference: re.Match[str]) -> str:
        number = reference[2] or (reference[1] in names and names.index(reference[1]) + 1)
        return f"\\{number}" if number else ""

    return _REFERENCE.sub(group, path)
