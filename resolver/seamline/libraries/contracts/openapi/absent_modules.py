"""The imports of a generated client whose source is not in the workspace, and the documents that it may come from."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import firewall_query, query
from seamline.libraries.contracts.openapi.documents import Operation, read_document
from seamline.libraries.contracts.openapi.names import key_of, operation_keys, operations_meant, tag_keys, tag_meant
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.semantics.script_modules import is_absent, script_module
from seamline.source.paths import folder_of
from seamline.source.words import NAMED_IMPORT

RUNTIME_CLIENT = "openapi-client-axios"  # it makes the same functions when the page loads
_LIKELY_PATH = re.compile(r"api|swagger|schema|spec|contract", re.IGNORECASE)  # reading all JSON would take long
_IS_DOCUMENT = re.compile(rb"""\b(?:openapi|swagger)["']? ?: *+["']?[23]""")
_IDENTIFIER = re.compile(rb"""operationId["']?\s*:\s*["']?([^"'\n]+)""")
_NAMES_OF_PACKAGE = 3  # an installed package is a document's client only if this many of its names fit


class Described(Struct, frozen=True):
    """An operation, with the path of its document's server in front. `at` is where the document has it."""

    operation: Operation
    url: str
    at: Anchor


@query
def _documents(project: Project) -> tuple[str, ...]:
    files = project.files
    likely = (file for file in files.matching(r"\.(ya?ml|json)$") if _LIKELY_PATH.search(files.relative(file)))
    return tuple(file for file in likely if not files.is_test(file) and _IS_DOCUMENT.search(files.text(file) or b""))


@query
def _operations(project: Project) -> dict[str, list[Described]]:
    """By each key that a generator may name one after."""
    found: defaultdict[str, list[Described]] = defaultdict(list)
    for document in filter(None, (read_document(project, file, ()) for file in _documents(project))):
        for operation in document.operations:
            described = Described(
                operation, document.base.rstrip("/") + operation.path, document.places[operation.path]
            )
            for key in operation_keys(operation):
                found[key].append(described)
    return dict(found)


@query
def client_modules(project: Project) -> frozenset[str]:
    """The specifiers that lead to no source, and under which scripts import what a generator would write."""
    if not _documents(project):
        return frozenset()
    found = {RUNTIME_CLIENT} if real_files(project, "typescript", "OpenAPIClientAxios") else set()
    of_packages: defaultdict[str, set[str]] = defaultdict(set)
    for file in real_files(project, "typescript", "from"):
        for specifier, names in _suspect_imports(project, file):
            if not is_absent(project, folder_of(file), specifier):
                of_packages[specifier].update(names)
            elif not names or any(_is_generated(project, name) for name in names):
                found.add(specifier)
    for package, imported in of_packages.items():
        if len(imported) >= _NAMES_OF_PACKAGE <= sum(_is_telling(project, name) for name in imported):
            found.add(package)
    return frozenset(found)


@query
def _suspect_imports(project: Project, file: str) -> list[tuple[str, tuple[str, ...]]]:
    """Those with no source, and the names that may be generated. An import of a whole module has none.

    A document takes long to parse, so this goes by its text.
    """
    identifiers, found = _identifiers(project), []
    for specifier, names in _imports(project, file):
        suspect = tuple(one for one in names if tag_meant(one) or not identifiers.isdisjoint(operations_meant(one)))
        may_be_unnamed = specifier.startswith((".", "@/", "~/"))  # an operation needs no `operationId`
        if (suspect or not names or may_be_unnamed) and not script_module(project, folder_of(file), specifier):
            found.append((specifier, names if may_be_unnamed else suspect))
    return found


@firewall_query
def _imports(project: Project, file: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
    written = NAMED_IMPORT.findall(project.files.text(file) or b"")
    return tuple((module.decode(), tuple(_imported_names(names.decode()))) for _, names, module in written)


def _imported_names(written: str) -> Iterator[str]:
    entries = (one.split() for one in written.split(","))
    return (words[words[0] == "type" and len(words) > 1] for words in entries if words)


@query
def _identifiers(project: Project) -> frozenset[str]:
    texts = (project.files.text(file) or b"" for file in _documents(project))
    return frozenset(key_of(one.decode()) for text in texts for one in _IDENTIFIER.findall(text))


def _is_generated(project: Project, name: str) -> bool:
    return tag_meant(name) in _tags(project) or bool(operations_named(project, name))


def _is_telling(project: Project, name: str) -> bool:
    """Any package may export a `get` or a `find`, and an operation may be named so too."""
    identifiers = (one.operation.identifier for one in operations_named(project, name))
    return tag_meant(name) in _tags(project) or any(not one.isalpha() or not one.islower() for one in identifiers)


def operations_named(project: Project, name: str) -> list[Described]:
    """Those that a generated function of this name may send."""
    return next(filter(None, map(_operations(project).get, operations_meant(name))), [])


@query
def _tags(project: Project) -> frozenset[str]:
    described = (one for some in _operations(project).values() for one in some)
    return frozenset(tag for one in described for tag in tag_keys(one.operation))
