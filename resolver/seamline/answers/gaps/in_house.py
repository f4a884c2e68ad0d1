"""Installed packages that are not well known, and whose objects are used as routers or HTTP clients are."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from seamline.answers.gaps.known_libraries import KNOWN_LIBRARIES
from seamline.answers.gaps.shapes import Gap, counted
from seamline.base.anchors import Anchor
from seamline.domain.values import External, Instance, Unknown
from seamline.rules.aliases import modelling
from seamline.rules.analysis import Analysis
from seamline.rules.declarations import real_files
from seamline.source.paths import Language, language_of

_VERBS = ("get", "post", "put", "patch", "delete", "route")
_CALL = re.compile(
    rb"""(?P<decorator>@)?(?<![\w$.])(?P<name>[\w$]+)\.(?P<verb>%b)(?:<[^()\n]{0,300}>)?\(\s*f?["'`](?P<path>/[^"'`\n]*)["'`]"""
    rb"(?P<handler>\s*,[\w\s,.]*(?:\bfunction\b|\([^()]*\)\s*=>))?" % "|".join(_VERBS).encode()
)
_LANGUAGES: tuple[Language, ...] = ("python", "typescript")


class _Use(NamedTuple):
    file: str
    call: re.Match[bytes]
    is_made: bool  # the object comes from calling the package's class or function


def in_house_gaps(analysis: Analysis) -> Iterator[Gap]:
    """Caches and forms have a `get` too, so a client counts only if it also posts."""
    for path, uses in _uses_by_import_path(analysis).items():
        routes = [use for use in uses if use.call["decorator"] or use.call["handler"]]
        if routes:
            use, what, target = routes[0], f"register {counted(len(uses), 'route')}", _router_like(analysis, routes)
        elif any(use.call["verb"] in (b"post", b"patch") for use in uses):
            use, what, target = uses[0], f"send {counted(len(uses), 'request')}", _client_like(uses[0])
        else:
            continue
        message = (
            f"`{path}` has no model, and seems to {what}; if it behaves as `{target}` does, "
            f'add `"{path}" = "{target}"` to the setting `aliases`'
        )
        yield Gap("unmodelled-library", message, analysis.place_between(use.file, *use.call.span("name")), len(uses))


def _uses_by_import_path(analysis: Analysis) -> dict[str, list[_Use]]:
    uses: dict[str, list[_Use]] = defaultdict(list)
    for file in (file for language in _LANGUAGES for file in real_files(analysis, language, *_VERBS)):
        calls: dict[str, list[re.Match[bytes]]] = defaultdict(list)
        for call in _CALL.finditer(analysis.files.text(file) or b""):
            calls[call["name"].decode()].append(call)
        for name, some in calls.items():
            path, is_made = _import_path(analysis, file, name)
            if path and _is_obscure(analysis, path):
                uses[path] += (_Use(file, call, is_made) for call in some)
    return uses


def _import_path(analysis: Analysis, file: str, name: str) -> tuple[str, bool]:
    """Of what a module-level name holds, or of what made it."""
    run = analysis.inspector(Anchor(file, "", 0))
    match run.global_value(file, name):
        case Unknown(library=path):
            return path, True
        case Instance(cls=cls):
            return next(iter(run.info(cls).externals), ""), True
        case External(path=path, receiver=None):
            return path, False
    return "", False


def _is_obscure(analysis: Analysis, path: str) -> bool:
    """A well-known library has a gap of its own. A global, or a path that could not be resolved, is no package."""
    package = path.partition(".")[0]
    known = {name.partition(".")[0] for library in KNOWN_LIBRARIES for name in library.paths}
    is_known = any(f"{package}/".startswith(f"{name}/") for name in known)
    is_package = re.match(r"@?\w", package) and package not in ("globalThis", "builtins")
    return bool(is_package) and not is_known and not modelling(analysis.rules.libraries, package)


def _router_like(analysis: Analysis, routes: list[_Use]) -> str:
    file, call, _ = routes[0]
    serves = re.escape(call["name"]) + rb"\.(include_router|register_blueprint|listen|run)\("
    is_application = any(re.search(serves, analysis.files.text(file) or b"") for file in {use.file for use in routes})
    if language_of(file) != "python":
        return "express" if is_application else "express.Router"
    if any(use.call["verb"] == b"route" or b"<" in use.call["path"] for use in routes):
        return "flask.Flask" if is_application else "flask.Blueprint"
    return "fastapi.FastAPI" if is_application else "fastapi.APIRouter"


def _client_like(use: _Use) -> str:
    if language_of(use.file) == "python":
        return "httpx.Client" if use.is_made else "httpx"
    return "axios.create" if use.is_made else "axios"
