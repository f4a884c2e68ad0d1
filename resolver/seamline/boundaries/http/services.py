"""Which application a server means by a host, if any of ours.

A server seldom calls itself, and a gateway mirrors the paths that it calls.
"""

from __future__ import annotations

import re

from seamline.base.memo import firewall_query, query
from seamline.boundaries.http.addresses import THIS_MACHINE, Address
from seamline.boundaries.http.matching import Verdict
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.facts import Variant
from seamline.domain.values import Cause, Identity, Piece
from seamline.rules.analysis import Analysis
from seamline.semantics.users import is_imported
from seamline.source.paths import folder_of, language_of, name_of

_LOOPBACK = re.compile(rf"({THIS_MACHINE})(:.*)?").fullmatch
_ANY_SERVER = frozenset({"api", "app", "application", "backend", "server", "service", "web", "src", "main", "svc"})
_PROBES = frozenset({"health", "healthz", "ready", "readyz", "ping", "status", "metrics", "version"})  # all have them
_FOR_BROWSERS = re.compile(r"(VITE|REACT_APP|VUE_APP|GATSBY|((NEXT|NUXT|EXPO)_)?PUBLIC)_").match  # by bundlers' rules
_SERVER_MODULES = (
    rb"node:[\w/]+|fs(/promises)?|child_process|net|dns|https?|node-fetch|undici|got|server-only|next/(server|headers)"
    rb"|express|fastify|koa|h3|@nestjs/[\w-]+|\$env/(static|dynamic)/private|\$lib/server(/[\w./-]*)?"
)
_SERVER_ONLY = re.compile(rb"""\b(from|import|require\()\s*["'](%b)["']|^["']use server["']""" % _SERVER_MODULES).search
_OWN_TYPES = re.compile(rb"""\bimport\s++type\b[^;"']{0,500}+["']\$lib/""")
_WORD = re.compile(r"[a-z]+")


def meant_by_host(analysis: Analysis, verdicts: list[Verdict], client: str, host: str) -> list[Verdict]:
    """Of the applications that know a path: those that the host names; else the others before the sender's own."""
    words = set() if _LOOPBACK(host) else set(_WORD.findall(host.partition(".")[0].partition(":")[0]))
    telling = words - _ANY_SERVER
    if named := [one for one in verdicts if telling and telling <= _names(analysis, _route(one).application.router)]:
        return named
    own = _applications_around(analysis, client)
    others = [one for one in verdicts if _route(one).application.router not in own]
    if not own or analysis.files.settings.lists_host(host):
        return others or verdicts
    if others:
        return [one for one in others if not _route(one).outline.statics <= _PROBES]
    # On another port of this machine, a path of one word may well be a search engine's or a sidecar's.
    return [one for one in verdicts if not telling and (words or len(_route(one).outline.statics) > 1)]


def probing_server(analysis: Analysis, verdicts: list[Verdict], variant: Variant) -> str | None:
    """The back end's file that writes a health check's path. It says who asks, even if a test or a script calls it."""
    if not verdicts or not all(_route(one).outline.statics <= _PROBES for one in verdicts):
        return None
    files = [part.at.file for part in variant.url if type(part) is Piece and part.at][-1:]
    return next(
        (one for one in files if language_of(one) in ("python", "java") and not analysis.files.is_test(one)), None
    )


def third_party_sign(analysis: Analysis, client: str, address: Address, route: Route, direct: bool) -> str | None:
    """Why a script's request to an unknown base is not taken for one to this route, which fits its path."""
    base = address.unknown
    if not base or analysis.files.is_test(client) or _FOR_BROWSERS(base.env) or base.cause is Cause.UNKNOWN_CLIENT:
        return None
    if route.outline.stretches and len(route.outline.statics.intersection(address.path.lower().split("/"))) < 2:
        return f"only the catch-all `{route.pattern}` fits its path"
    # A variable may well name the server itself; a value from a record or an argument seldom does.
    if not base.env and base.cause is Cause.INPUT and (direct or runs_on_server(analysis, client)):
        return "it leaves a server"
    return None


@firewall_query
def runs_on_server(analysis: Analysis, file: str) -> bool:
    """Whether a script imports what no browser has. A page may import the types of its project's server."""
    return bool(_SERVER_ONLY(_OWN_TYPES.sub(b"", analysis.files.text(file) or b"")))


def _route(verdict: Verdict) -> Route:
    return (*verdict.chosen, *verdict.other_methods)[0].route


def _names(analysis: Analysis, application: Identity) -> set[str]:
    """The words of its folders, and of the name that its configuration gives it."""
    folder = _folder(application)
    sources = (source for library in analysis.rules.libraries for source in library.name_sources)
    configured = (name for source in sources for name in source(analysis, folder))
    return set(_WORD.findall(" ".join((name_of(folder), analysis.files.relative(folder + "/"), *configured)).lower()))


def _folder(application: Identity) -> str:
    """A Java application is identified by its module, and any other by the file that makes it."""
    made = application.at.file
    return folder_of(made) if language_of(made) else made


@query
def _applications_around(analysis: Analysis, file: str) -> frozenset[Identity]:
    """Those that a file is part of: the nearest above it. A Python script that nothing imports is part of none."""
    around = [one for one in route_table(analysis).sizes if file.startswith(_folder(one) + "/")]
    if language_of(file) == "python" and not is_imported(analysis, file):
        around = [one for one in around if one.at.file == file]
    depth = max((len(_folder(one)) for one in around), default=0)
    return frozenset(one for one in around if len(_folder(one)) == depth)
