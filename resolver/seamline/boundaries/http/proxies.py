"""What a path becomes on its way through the workspace's proxies."""

from __future__ import annotations

import re
from functools import lru_cache

from msgspec import Struct

from seamline.base import regexes
from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.boundaries.http.matching import HOLE, fits_in
from seamline.boundaries.http.routes import route_table
from seamline.domain.facts import Fact, Failure, Loss, Rewrite
from seamline.rules.analysis import Analysis
from seamline.source.paths import folder_of

_GROUP = re.compile(r"\\(\d)")


class Forwarded(Struct, frozen=True):
    """A path of None went to a foreign host."""

    path: str | None
    clue: Clue
    leaves_home: bool = False


@query
def _declared(analysis: Analysis) -> tuple[Fact, ...]:
    sources = [source for library in analysis.rules.libraries for source in library.rewrite_sources]
    return tuple(fact for source in sources for fact in analysis.collected(source))


def unread_proxies(analysis: Analysis) -> list[Loss | Failure]:
    return [fact for fact in _declared(analysis) if isinstance(fact, Loss | Failure)]


@query
def all_rewrites(analysis: Analysis) -> list[Rewrite]:
    declared = (fact for fact in _declared(analysis) if isinstance(fact, Rewrite))
    return sorted((*route_table(analysis).rewrites, *declared), key=lambda rule: not rule.home)


@query
def _home_of(analysis: Analysis, folder: str) -> str:
    """The innermost application with rules around a folder. All its folders are served by the same rules."""
    return max((rule.home for rule in all_rewrites(analysis) if _serves(rule, folder)), key=len, default="")


def _serves(rule: Rewrite, folder: str) -> bool:
    return f"{folder}/".startswith(rule.home and rule.home + "/")


@query
def _rewrites_for(analysis: Analysis, folder: str) -> list[tuple[re.Pattern[str], Rewrite]]:
    serving = (rule for rule in all_rewrites(analysis) if _serves(rule, folder))
    return [(pattern, rule) for rule in serving if (pattern := regexes.compiled(rule.pattern))]


def by_setting(analysis: Analysis, path: str) -> Forwarded | None:
    for rule in analysis.files.settings.rewrites:
        prefix = "/" + rule.prefix.strip("/")
        if (path + "/").startswith(prefix.rstrip("/") + "/"):
            rewritten = "/" + f"{rule.replacement.strip('/')}{path[len(prefix.rstrip('/')) :]}".lstrip("/")
            at = Anchor.in_text(analysis.files.roots[0] + "/seamline.toml")
            return Forwarded(rewritten, Clue(f"the setting `rewrites` turns `{prefix}` into `{rule.replacement}`", at))
    return None


def forwarded(analysis: Analysis, path: str, client: str) -> list[Forwarded]:
    """One result for each proxy that has a rule for the path; the client's own proxies first."""
    return _forwarded_from(analysis, _home_of(analysis, folder_of(client)), path)


@query
def _forwarded_from(analysis: Analysis, home: str, path: str) -> list[Forwarded]:
    found: dict[str, Forwarded] = {}
    for pattern, rule in _rewrites_for(analysis, home) if len(path) <= regexes.MAX_SUBJECT else ():
        if rule.group not in found and (match := pattern.fullmatch(path)):
            found[rule.group] = _applied(rule, match)
    return list({one.path: one for one in reversed(found.values())}.values())[::-1]


def overtaking(analysis: Analysis, path: str, client: str) -> Forwarded | None:
    """What a rule of the client's own application makes of the path, if that comes before its route there."""
    home = _home_of(analysis, folder_of(client))
    for pattern, rule in _rewrites_for(analysis, home) if len(path) <= regexes.MAX_SUBJECT else ():
        if rule.overtakes != "none" and (match := pattern.fullmatch(path)):
            own = [fit.route for fit in fits_in(route_table(analysis), path) if fit.route.application.home == rule.home]
            is_static = any(all(isinstance(token, str) for token in route.pattern.tokens) for route in own)
            return _applied(rule, match) if own and (rule.overtakes == "all" or not is_static) else None
    return None


def _applied(rule: Rewrite, match: re.Match[str]) -> Forwarded:
    path = None if rule.replacement is None else _filled(rule.replacement, (match[0], *match.groups("")))
    return Forwarded(path, rule.clue, rule.leaves_home)


@lru_cache(maxsize=64)
def _filled(replacement: str, groups: tuple[str, ...]) -> str:
    """Each environment tends to have its own copy of a proxy's rules."""
    path = _GROUP.sub(lambda one: groups[int(one[1])] if int(one[1]) < len(groups) else HOLE, replacement)
    return "/" + path.lstrip("/")
