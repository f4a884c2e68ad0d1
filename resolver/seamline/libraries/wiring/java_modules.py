"""The modules of a Maven or Gradle build: which are deployed, and with what properties."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from seamline.evaluation.declarations import real_files
from seamline.evaluation.library import Analysis
from seamline.evaluation.texts import Flat, as_setting, concat, map_texts
from seamline.evaluation.values import Piece, Text, Unknown, Value
from seamline.graph.anchors import Anchor
from seamline.libraries.languages.environment import configured
from seamline.memo import query
from seamline.source.formats import read_properties, read_yaml_documents
from seamline.source.paths import folder_of, name_of

_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts")
_MAIN_WORDS = ("SpringBootApplication", "SpringApplication", "SpringCloudApplication", "ApplicationPath", "QuarkusMain")
_PLACEHOLDER = re.compile(r"\$\{([^{}:]+)(?::((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*))?\}")
_PROFILE_KEYS = ("spring.config.activate.onprofile", "spring.profiles")
_MAX_NESTING = 8

Properties = dict[str, Piece]


@query
def module_of(analysis: Analysis, file: str) -> str:
    """The nearest folder that has a build file, or else holds `src/main`, or else the workspace's root."""
    folders = list(analysis.files.folders_above(file))
    built = (one for one in folders if any(analysis.files.exists(f"{one}/{name}") for name in _BUILD_FILES))
    laid_out = (folder_of(folder_of(one)) for one in folders if one.endswith(("/src/main", "/src/test")))
    return max(next(built, ""), next(laid_out, ""), folders[-1], key=len)


@query
def build_text(analysis: Analysis, module: str) -> str:
    return "\n".join((analysis.files.text(f"{module}/{name}") or b"").decode() for name in _BUILD_FILES)


def inherited_build_text(analysis: Analysis, module: str) -> str:
    """The module's own build files, then those of the folders above it."""
    return "\n".join(build_text(analysis, folder) for folder in analysis.files.folders_above(module + "/"))


@query
def _modules(analysis: Analysis) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(folder_of, analysis.files.matching(r"/(pom\.xml|build\.gradle(\.kts)?)$"))))


@query
def _main_modules(analysis: Analysis) -> tuple[str, ...]:
    return tuple(dict.fromkeys(module_of(analysis, file) for file in real_files(analysis, "java", *_MAIN_WORDS)))


@query
def _dependencies(analysis: Analysis, module: str) -> tuple[str, ...]:
    """The workspace's modules that this one names as an artifact or a project."""
    own = re.sub(r"(?s)<(parent|dependencyManagement)>.*?</\1>", "", build_text(analysis, module))
    named = set(re.findall(r"(?:<artifactId>\s*|project\W+(?:[\w.-]+:\W*)*)([\w.-]+)", own))
    return tuple(one for one in _modules(analysis) if {name_of(one), _artifact(analysis, one)} & named)


def _artifact(analysis: Analysis, module: str) -> str:
    found = re.search(r"<artifactId>\s*([\w.-]+)", build_text(analysis, module).rpartition("</parent>")[2])
    return found[1] if found else ""


@query
def deployed_in(analysis: Analysis, module: str) -> tuple[str, ...]:
    """The applications that a module's code is part of: itself, or those that depend on it."""
    mains = _main_modules(analysis)
    if module in mains:
        return (module,)
    found = []
    for main in mains:
        parts = [main]
        for part in parts:  # the list grows
            parts += [one for one in _dependencies(analysis, part) if one not in parts]
        found += [main] if module in parts else []
    return tuple(found) or (module,)


def application_of(analysis: Analysis, file: str) -> str:
    return deployed_in(analysis, module_of(analysis, file))[0]


def _relaxed(key: str) -> str:
    return re.sub(r"[-_]", "", key).lower()


@query
def properties(analysis: Analysis, module: str) -> Properties:
    """With the profiles that the files themselves activate."""
    base = list(_documents(analysis, module, ""))
    found = {key: piece for one in base if not any(map(one.get, _PROFILE_KEYS)) for key, piece in one.items()}
    active = found.get("spring.profiles.active") or found.get("spring.profiles.default")
    for profile in re.findall(r"[\w.-]+", _PLACEHOLDER.sub(r"\2", active.text)) if active else ("default",):
        for one in base:
            found.update(one if any(key in one and one[key].text == profile for key in _PROFILE_KEYS) else {})
        for one in _documents(analysis, module, "-" + profile):
            found.update(one)
    return found


def _documents(analysis: Analysis, module: str, suffix: str) -> Iterator[Properties]:
    """Weakest first."""
    folders = (module, f"{module}/src/main/resources", f"{module}/src/main/resources/config")
    for stem in (f"{folder}/{name}{suffix}" for name in ("bootstrap", "application") for folder in folders):
        for path in filter(analysis.files.exists, (f"{stem}.yaml", f"{stem}.yml")):
            for document in read_yaml_documents(analysis.files, path):
                yield {_relaxed(key): _piece(analysis, path, key, value) for key, value in _flattened(document, "")}
        if analysis.files.exists(path := f"{stem}.properties"):
            entries = read_properties(analysis.files, path).items()
            yield {_relaxed(key): Piece(value, Anchor.in_text(path, line), key) for key, (value, line) in entries}


def _flattened(data: Any, prefix: str) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict):
        for key, inner in data.items() if prefix.count(".") < _MAX_NESTING else ():
            yield from _flattened(inner, f"{prefix}{key}.")
    elif not isinstance(data, list):
        yield prefix[:-1], "" if data is None else str(data)


def _piece(analysis: Analysis, path: str, key: str, value: str) -> Piece:
    """Located at the first line that has the key's last part and the value."""
    lines = (analysis.files.text(path) or b"").decode().split("\n")
    last = key.rpartition(".")[2] + ":"
    return Piece(
        value, Anchor.in_text(path, next((n for n, one in enumerate(lines) if last in one and value in one), 0)), key
    )


def setting(analysis: Analysis, module: str, *keys: str, depth: int = 0) -> Value | None:
    """The first of these properties that is set, with its placeholders filled."""
    for key in keys:
        if given := configured(analysis, module + "/", re.sub(r"\W", "_", key.replace("-", "")).upper()):
            return given
        if piece := properties(analysis, module).get(_relaxed(key)):
            return interpolated(analysis, module, Text((piece,)), depth + 1)
    return None


def interpolated(analysis: Analysis, module: str, value: Value, depth: int = 0) -> Value:
    """Fills each `${key:default}`. One that has no value leaves a hole."""

    def filled(one: Text) -> Value:
        flat, parts, end = Flat(one), list[Value](), 0
        for match in _PLACEHOLDER.finditer(flat.string):
            key = match[1].strip()
            found = setting(analysis, module, key, depth=depth) if depth < _MAX_NESTING else None
            if found is None and match[2] is not None:
                found = as_setting(interpolated(analysis, module, flat.restore(match[2]), depth + 1), key)
            parts += (flat.restore(flat.string[end : match.start()]), found or Unknown(f"the property `{key}`"))
            end = match.end()
        return concat((*parts, flat.restore(flat.string[end:]))) if parts else one

    return map_texts(value, filled)
