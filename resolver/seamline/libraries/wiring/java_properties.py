"""A Java application's properties, as Spring Boot reads them, and the placeholders that they fill."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.texts import Flat, as_setting, concat, map_texts
from seamline.domain.values import Class, Function, Piece, Text, Unknown, Value, literals
from seamline.libraries.languages.environment import configured
from seamline.libraries.wiring.java_annotations import annotated_classes, find, find_among
from seamline.libraries.wiring.java_modules import (
    build_text,
    deployed_in,
    module_of,
    parts_of,
    without_comments,
)
from seamline.libraries.wiring.java_profiles import accepts, expanded
from seamline.rules.context import Project
from seamline.rules.declarations import header_frame
from seamline.rules.definitions import definition_at
from seamline.rules.library import Library
from seamline.semantics.users import mentions
from seamline.source.formats import read_properties, read_yaml_documents
from seamline.syntax import ir

_PLACEHOLDER = re.compile(r"\$\{([^{}:]+)(?::((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*))?\}")
_BUILD_PROPERTY = re.compile(r"@([\w.-]++)@|\$\{([\w.-]++)\}")
_PROFILE_KEYS = ("spring.config.activate.onprofile", "spring.profiles")
_RESOURCES = "src/main/resources"
_MAVEN_PROFILE = re.compile(r"(?s)<profile>.*?(?:</profile>|\Z)")
_MAVEN_PARENT, _ARTIFACT = re.compile(r"(?s)<parent>.*?(?:</parent>|\Z)"), re.compile(r"<artifactId>([^<$]*+)")
_SEPARATOR = re.compile(r"(?m)^[#!]---\s*$")
_PROFILE, _SOURCE = (f"org.springframework.context.annotation.{name}" for name in ("Profile", "PropertySource"))
_MAX_NESTING = 8

library = Library("java")
library.declare(_PROFILE, _SOURCE, f"{_SOURCE}s")

Properties = dict[str, Piece]


def _relaxed(key: str) -> str:
    return re.sub(r"[-_]", "", key).lower()


@query
def properties(project: Project, module: str) -> Properties:
    """With the profiles that the files themselves activate."""
    documents = (*_sources(project, module), *_documents(project, module, _profiles(project, module)))
    return {key: _filtered(project, module, piece) for one in documents for key, piece in one.items()}


@query
def _profiles(project: Project, module: str) -> tuple[str, ...]:
    """The default ones count only where none is active or included."""
    documents = list(_documents(project, module, None))
    found = {key: piece for one in documents for key, piece in one.items()}

    def names(piece: Piece | None) -> list[str]:
        written = _BUILD_PROPERTY.sub(lambda one: _from_build(project, module, one), piece.text) if piece else ""
        return re.findall(r"[\w.-]+", _PLACEHOLDER.sub(r"\2", written))

    included = [name for one in reversed(documents) for name in names(one.get("spring.profiles.include"))]
    chosen = [*included, *names(found.get("spring.profiles.active"))] or names(found.get("spring.profiles.default"))
    return expanded(chosen or ["default"], lambda one: names(found.get(_relaxed(f"spring.profiles.group.{one}"))))


def is_in_force(project: Project, module: str, at: Anchor) -> bool:
    """Whether code that configures something is part of this application, and no `@Profile` leaves it out."""
    if module not in deployed_in(project, module_of(project, at.file)):
        return False
    definition = definition_at(project, at.file, at.unit) if mentions(project, at.file, "Profile") else None
    holders = (definition, definition.owner) if type(definition) is Function else (definition,)
    marks = (find(project.inspector(at), one, _PROFILE) for one in holders if isinstance(one, Function | Class))
    conditions = (literals(mark.argument(0, "value")) for mark in marks if mark)
    return all(not one or accepts(one, _profiles(project, module)) for one in conditions)


def _listed(piece: Piece | None) -> list[str]:
    return [one.strip() for one in piece.text.split(",")] if piece else []


def _filtered(project: Project, module: str, piece: Piece) -> Piece:
    """Spring Boot's parent has Maven fill in `@name@`, and leaves `${name}` to Spring."""
    if "@" not in piece.text:
        return piece
    filled = _BUILD_PROPERTY.sub(lambda one: _from_build(project, module, one) if one[1] else one[0], piece.text)
    # As a placeholder, one that has no value leaves a hole, and is not taken for text.
    return replace(piece, text=_BUILD_PROPERTY.sub(lambda one: f"${{{one[1] or one[2]}}}", filled))


def _from_build(project: Project, module: str, reference: re.Match[str]) -> str:
    """What Maven fills in: a property of the profile that is active by default, or else of the project."""
    name, found = re.escape(reference[1] or reference[2]), None
    if reference[1] == "project.artifactId":
        found = _ARTIFACT.search(_MAVEN_PARENT.sub("", without_comments(build_text(project, module))))
    for folder in project.files.folders_above(module + "/"):
        written = without_comments(build_text(project, folder))
        chosen = [one for one in _MAVEN_PROFILE.findall(written) if "<activeByDefault>true" in one]
        found = found or re.search(rf"<{name}>([^<$]*+)", "".join((*chosen, _MAVEN_PROFILE.sub("", written))))
    return found[1] if found else reference[0]


def _documents(project: Project, module: str, profiles: tuple[str, ...] | None) -> Iterator[Properties]:
    """Weakest first. With no `profiles`, only those that are read before the profiles are known."""
    suffixes = ("", *(f"-{one}" for one in profiles or ()))
    groups = (("classpath:", "classpath:config/"), ("file:", "file:config/"))
    seen: set[str] = set()

    def read(location: str) -> Iterator[Properties]:
        if (path := _located(project, module, location)) in seen:
            return
        seen.add(path)
        for document in (one for one in _in_file(project, path) if _is_active(one, profiles)):
            yield document
            for imported, suffix in product(_listed(document.get("spring.config.import")), suffixes):
                stem, ending = posixpath.splitext(_beside(location, imported.removeprefix("optional:")))
                yield from read(stem + suffix + ending)

    for name, group, suffix in product(("bootstrap", "application"), groups, suffixes):
        for folder, ending in product(group, ("yaml", "yml", "properties")):
            yield from read(f"{folder}{name}{suffix}.{ending}")


def _is_active(document: Properties, profiles: tuple[str, ...] | None) -> bool:
    """A developer's machine is no cloud platform."""
    platform = document.get("spring.config.activate.oncloudplatform")
    wanted = [one for key in _PROFILE_KEYS for one in _listed(document.get(key)) if one]
    is_local = platform is None or platform.text.lower() == "none"
    return is_local and (not wanted or (profiles is not None and accepts(wanted, profiles)))


def _beside(importer: str, location: str) -> str:
    """A location with no scheme is relative to the file that imports it."""
    scheme, _, path = importer.partition(":")
    return location if ":" in location else f"{scheme}:{posixpath.join(posixpath.dirname(path), location)}"


def _located(project: Project, module: str, location: str) -> str:
    """The working folder is taken for the module's. A file outside the workspace belongs to a deployment."""
    scheme, _, name = location.partition(":")
    if scheme == "classpath":
        return _first(project, module, posixpath.normpath(f"{_RESOURCES}/{name}"))
    path = posixpath.normpath(f"{module}/{name}")
    return path if scheme == "file" and not name.startswith("/") and project.files.root_of(path) else ""


def _first(project: Project, module: str, name: str) -> str:
    """On the class path, an application's own file hides those of the modules that it depends on."""
    return next(filter(project.files.exists, (f"{part}/{name}" for part in parts_of(project, module))), "")


def _in_file(project: Project, path: str) -> Iterator[Properties]:
    if not path or not project.files.exists(path):
        return
    if path.endswith(".properties") and _SEPARATOR.search(written := (project.files.text(path) or b"").decode()):
        yield from _split(path, written)
    elif path.endswith(".properties"):
        entries = read_properties(project.files, path).items()
        yield {_relaxed(key): Piece(value, Anchor.in_text(path, line), key) for key, (value, line) in entries}
    elif path.endswith((".yml", ".yaml")):
        for document in read_yaml_documents(project.files, path):
            yield {_relaxed(key): _piece(project, path, key, value) for key, value in _flattened(document, "")}


def _split(path: str, written: str) -> list[Properties]:
    """The documents of a properties file that has several, and so may set one key more than once."""
    documents: list[Properties] = [{}]
    for number, line in enumerate(written.split("\n")):
        if _SEPARATOR.match(line):
            documents.append({})
        elif entry := re.match(r"\s*+([^\s#!=:][^\s=:]*+)\s*+[=:]?(.*)", line):
            value = re.sub(r"\\([:=])", r"\1", entry[2].strip())
            documents[-1][_relaxed(entry[1])] = Piece(value, Anchor.in_text(path, number), entry[1])
    return documents


def _sources(project: Project, module: str) -> Iterator[Properties]:
    """The files that `@PropertySource` names. They are weaker than the application's own, and choose no profile."""
    for cls in annotated_classes(project, _SOURCE, f"{_SOURCE}s"):
        if not is_in_force(project, module, cls.at):
            continue
        run = project.inspector(cls.at)
        frame = header_frame(run, cls)
        written = (one for node in run.info(cls).node.decorators for one in ir.walk(node) if type(one) is ir.Call)
        for mark in filter(None, (find_among(run, (one,), frame, _SOURCE) for one in written)):
            for location in literals(mark.argument(0, "value")):
                yield from _in_file(project, _located(project, module, _beside("classpath:", location)))


def _flattened(data: Any, prefix: str) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict):
        for key, inner in data.items() if prefix.count(".") < _MAX_NESTING else ():
            yield from _flattened(inner, f"{prefix}{key}.")
    elif isinstance(data, list) and prefix.startswith(("spring.profiles.", "spring.config.")):
        yield prefix[:-1], ",".join(one for one in data if isinstance(one, str))
    elif not isinstance(data, list):
        yield prefix[:-1], "" if data is None else str(data)


def _piece(project: Project, path: str, key: str, value: str) -> Piece:
    """Located at the first line that has the key's last part and the value."""
    lines = (project.files.text(path) or b"").decode().split("\n")
    last = key.rpartition(".")[2] + ":"
    return Piece(
        value, Anchor.in_text(path, next((n for n, one in enumerate(lines) if last in one and value in one), 0)), key
    )


def setting(project: Project, module: str, *keys: str, depth: int = 0) -> Value | None:
    """The first of these properties that is set, with its placeholders filled."""
    for key in keys:
        if given := configured(project, module + "/", re.sub(r"\W", "_", key.replace("-", "")).upper()):
            return given
        if piece := properties(project, module).get(_relaxed(key)):
            return interpolated(project, module, Text((piece,)), depth + 1)
    return None


def interpolated(project: Project, module: str, value: Value, depth: int = 0) -> Value:
    """Fills each `${key:default}`. One that has no value leaves a hole."""

    def filled(one: Text) -> Value:
        flat, parts, end = Flat(one), list[Value](), 0
        for match in _PLACEHOLDER.finditer(flat.string):
            key = match[1].strip()
            found = setting(project, module, key, depth=depth) if depth < _MAX_NESTING else None
            if found is None and match[2] is not None:
                found = as_setting(interpolated(project, module, flat.restore(match[2]), depth + 1), key)
            parts += (flat.restore(flat.string[end : match.start()]), found or Unknown(f"the property `{key}`"))
            end = match.end()
        return concat((*parts, flat.restore(flat.string[end:]))) if parts else one

    return map_texts(value, filled)
