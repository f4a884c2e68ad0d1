"""What a path alone tells about a file. Paths are absolute, with forward slashes."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache
from typing import Literal

Language = Literal["python", "typescript", "java"]

SCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".vue", ".svelte")
TEMPLATE_SUFFIXES = (".html", ".htm", ".jinja", ".jinja2", ".j2", ".djhtml")
GRAPHQL_SUFFIXES = (".graphql", ".gql", ".graphqls")
_LANGUAGES: dict[str, Language] = {"py": "python", "java": "java"}
_LANGUAGES.update((suffix[1:], "typescript") for suffix in SCRIPT_SUFFIXES)
_TEST = re.compile(
    r"/(tests?|__tests__|__mocks__|mocks?|e2e|cypress|playwright|integration[-_]tests?|unit[-_]tests?)/"
    r"|/(tests|conftest)\.py$"
    r"|[.-](test|spec|cy|e2e|e2e-spec|stories|mock)\.\w+$"
)
NAMED_LIKE_TEST = re.compile(r"/(test_[^/]*|[^/]*_test)\.py$").search
_FILE_ROUTE = re.compile(r"/(route\.[jt]s|\+server\.[jt]s)$")


@lru_cache(maxsize=100_000)
def language_of(path: str) -> Language | None:
    """JavaScript, Vue and Svelte count as TypeScript: they share its rules."""
    return _LANGUAGES.get(path.rpartition(".")[2])


def takes_cursor(path: str) -> bool:
    """Whether a question can be asked at a position in it: source, a template or a GraphQL document."""
    return language_of(path) is not None or path.endswith((*TEMPLATE_SUFFIXES, *GRAPHQL_SUFFIXES))


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def root_name(root: str, roots: tuple[str, ...]) -> str:
    """Its own name, after as many folders as tell it from the other roots."""
    parts = root.split("/")
    endings = ("/".join(parts[-length:]) for length in range(1, len(parts)))
    return next((one for one in endings if sum(other.endswith("/" + one) for other in roots) == 1), root)


def joined(folder: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(folder, relative))


def looks_like_test(relative: str) -> bool:
    # Where folders are routes, one named `test` is a path segment.
    return bool(_TEST.search("/" + relative)) and not _FILE_ROUTE.search(relative)


def shared_depth(first: str, second: str) -> int:
    """How many leading folders two paths share: the larger, the nearer."""
    depth = 0
    for one, other in zip(first.split("/"), second.split("/"), strict=False):
        if one != other:
            break
        depth += 1
    return depth
