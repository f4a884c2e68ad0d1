"""Generated clients whose source is not in the workspace, and of which no request was found."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from seamline.answers.gaps.shapes import Gap, counted
from seamline.base.anchors import Place
from seamline.boundaries.http.clients import Site
from seamline.rules.analysis import Analysis
from seamline.rules.declarations import real_files
from seamline.semantics.program import parsed
from seamline.semantics.script_modules import dependencies, is_absent, package_folder, package_name, script_module
from seamline.source.paths import folder_of
from seamline.source.words import NAMED_IMPORT

_GENERATORS = frozenset(
    {"@openapitools/openapi-generator-cli", "@hey-api/openapi-ts", "orval", "ng-openapi-gen", "nswag", "@kubb/cli"}
    | {"openapi-typescript-codegen", "swagger-typescript-api", "@7nohe/openapi-react-query-codegen"}
)
_GENERATED_CLASS = re.compile(rb"\b[A-Z]\w*Api\b")  # openapi-generator also runs from Maven, Gradle or Docker


def absent_client_gaps(analysis: Analysis, sites: Sequence[Site]) -> Iterator[Gap]:
    """One for each package with more such imports than requests, unless an OpenAPI document told what they send."""
    requests = Counter(_package_of(analysis, site.at.file) for site in sites)
    explained = {_package_of(analysis, site.at.file) for site in sites if _is_from_document(site)}
    by_package: dict[str, list[tuple[str, Place]]] = defaultdict(list)
    for file in real_files(analysis, "typescript", "from"):
        folder = folder_of(file)
        for found in NAMED_IMPORT.finditer(analysis.files.text(file) or b""):
            module, names = found["module"].decode(), found["names"] or b""
            if found["type"] or not _may_be_client(analysis, folder, module, names):
                continue
            if any(one.module == module for one in parsed(analysis, file).imports):  # and not one in a comment
                place = analysis.place_between(file, *found.span("module"))
                by_package[_package_of(analysis, file)].append((module, place))
    for package, ((module, place), *others) in by_package.items():
        if package in explained or len(others) < requests[package]:
            continue
        message = (
            f"`{module}` is not in the workspace, or is ignored ({counted(1 + len(others), 'such import')}): if it is "
            "a generated client, its requests are missing. Commit the OpenAPI document, or generate the client and "
            "name its folder after a `!` in a `.ignore` file"
        )
        yield Gap("absent-client", message, place, 1 + len(others))


def _may_be_client(analysis: Analysis, folder: str, module: str, names: bytes) -> bool:
    declared = dependencies(analysis, folder)
    if _GENERATED_CLASS.search(names):
        return package_name(module) not in declared and script_module(analysis, folder, module) is None
    return not _GENERATORS.isdisjoint(declared) and is_absent(analysis, folder, module)


def _package_of(analysis: Analysis, file: str) -> str:
    return package_folder(analysis, folder_of(file))


def _is_from_document(site: Site) -> bool:
    """Its URL is spelled there, and by no script."""
    link = site.linked.links[0]
    return link.has_unknown_client and link.variant.provenance == {site.at} and site.linked.request.stack == (site.at,)
