"""Mappings that openapi-generator writes at build time: a document's operations, joined to their methods."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal
from urllib.parse import urlsplit

from msgspec import Struct

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import Endpoint, Path
from seamline.domain.values import Class, text
from seamline.libraries.contracts.openapi.documents import referred_to
from seamline.libraries.servers.java_paths import VERBS, combined, mapped_paths, router_of, spring_pattern
from seamline.libraries.wiring.java_annotations import is_concrete, method_families
from seamline.libraries.wiring.java_modules import application_of, build_text
from seamline.libraries.wiring.java_properties import properties
from seamline.rules.context import Context, Project
from seamline.rules.declarations import classes_in, real_files
from seamline.rules.routers import handler
from seamline.source.formats import read_json, read_yaml, table
from seamline.source.paths import folder_of, name_of, shared_depth

Style = Literal["spring", "spring-delegate", "jaxrs"]

_GENERATOR = re.compile(r"openapi[-.]?generat|swagger[-.]?(codegen|generator)", re.IGNORECASE)
_DOCUMENT_NAME = re.compile(r"(?<![\w.-])[\w.-]+\.(?:ya?ml|json)\b")
_BASE_NAMES = {"spring": r"\w+Api", "spring-delegate": r"\w+ApiDelegate", "jaxrs": r"\w+Api(Service)?"}


class Operation(Struct, frozen=True):
    """`base` is the path of the document's first server; `groups`, what its interface may be named after."""

    verb: str
    path: Path
    base: str
    groups: frozenset[str]
    build: str
    document: str


def _key(name: object) -> str:
    """The generator turns `list-pets` and `list_pets` into `listPets`."""
    return re.sub(r"[\W_]", "", str(name)).lower()


@query
def _operations(project: Project) -> dict[str, list[Operation]]:
    """By method name, from the documents that a build with a generator names."""
    found: dict[str, list[Operation]] = {}
    builds = project.files.matching(r"/(pom\.xml|build\.gradle(\.kts)?)$")
    for build in dict.fromkeys(map(folder_of, builds)):
        written = build_text(project, build)
        if not _GENERATOR.search(written):
            continue
        names = {*_DOCUMENT_NAME.findall(written), "openapi.yaml", "openapi.yml", "openapi.json", "api.yml"}
        for document in project.files.matching(r"\.(ya?ml|json)$"):
            if name_of(document) in names and not project.files.is_test(document):
                for name, operation in _read(project, document, build):
                    found.setdefault(name, []).append(operation)
    return found


def _data(project: Project, file: str) -> dict[str, Any]:
    return (read_json if file.endswith(".json") else read_yaml)(project.files, file)


def _read(project: Project, document: str, build: str) -> Iterator[tuple[str, Operation]]:
    if not re.search(rb"(?m)^[^\w\n]*(openapi|swagger)\W*:", project.files.text(document) or b""):
        return
    data, lines = _data(project, document), (project.files.text(document) or b"").decode().split("\n")
    servers = data.get("servers")
    url = str(table(servers[0]).get("url", "")) if isinstance(servers, list) and servers else ""
    base = str(data.get("basePath") or urlsplit(re.sub(r"[\[\]]", "", url)).path).rstrip("/")
    for path, item in table(data, "paths").items():
        if isinstance(reference := table(item).get("$ref"), str):
            target, keys = referred_to(document, reference)
            item = table(_data(project, target) if project.files.exists(target) else data, *keys)
        line = next((n for n, one in enumerate(lines) if one.strip(" \"':{") == str(path).strip("{")), 0)
        written = Path(spring_pattern(str(path)), (Clue(f"`{path}`", Anchor.in_text(document, line)),))
        for verb in (verb for verb in VERBS if verb.lower() in table(item)):
            operation = table(item, verb.lower())
            tags = operation.get("tags")
            groups = frozenset(
                map(_key, [*(tags if isinstance(tags, list) else ()), str(path).strip("/").split("/")[0]])
            )
            name = _key(operation.get("operationId") or f"{path}{verb}")
            yield name, Operation(verb, written, base, groups, build, document)


def implemented_by(run: Context, cls: Class, style: Style, prefixes: list[Path] | None) -> Iterator[Endpoint]:
    """`prefixes` are the class's own mapping, which takes the place of any on the generated interface."""
    names = (path.rpartition(".")[2] for path in run.info(cls).externals)
    bases = {_key(name.rpartition("Api")[0]) for name in names if re.fullmatch(_BASE_NAMES[style], name)}
    if not bases or not is_concrete(run, cls):
        return
    project, file = run.project, cls.at.file
    for method, *_ in method_families(run, cls):
        target = handler(run, method)
        candidates = _operations(project).get(_key(target.name), []) if target else []
        if target and candidates and "private" not in run.node_of(method).modifiers:
            operation = max(candidates, key=lambda one: (bool(one.groups & bases), shared_depth(one.document, file)))
            for prefix in prefixes or _base_paths(project, operation, style, file):
                path = combined(prefix, operation.path)
                yield Endpoint(router_of("", ""), (operation.verb,), path, target, target.at)


def _base_paths(project: Project, operation: Operation, style: Style, file: str) -> list[Path]:
    """Spring's generator maps the base path on the controller that it writes; on the interface only if asked."""
    is_on_interface = "api_interface" in build_text(project, operation.build)
    if style == "jaxrs" or (style == "spring" and not is_on_interface):
        return [Path()]
    module = application_of(project, file)
    given = (
        piece.text for key, piece in properties(project, module).items() if re.fullmatch(r"openapi\..*\.basepath", key)
    )
    return mapped_paths(project, module, text(next(given, operation.base)))


def endpoints(project: Project, style: Style) -> Iterator[Endpoint]:
    """Of the classes that nothing but their generated supertype marks as serving requests."""
    if not project.files.with_word("java", "class"):
        return
    suffixes = ("ApiDelegate",) if style == "spring-delegate" else ("Api", "ApiService")
    builds = {one.build for found in _operations(project).values() for one in found}
    if not any(("jaxrs" in build_text(project, build)) == (style == "jaxrs") for build in builds):
        return
    for file in real_files(project, "java", "Override"):
        if _names_base(project, file, suffixes):
            for cls in classes_in(project, file):
                yield from implemented_by(project.inspector(cls.at), cls, style, None)


@query
def _names_base(project: Project, file: str, suffixes: tuple[str, ...]) -> bool:
    pattern = rf"\b(implements|extends)\s[^{{;]{{0,300}}\w({'|'.join(suffixes)})\b"
    return bool(re.search(pattern.encode(), project.files.text(file) or b""))
