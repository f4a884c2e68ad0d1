"""The names that generators give to a document's operations and tags."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.libraries.contracts.openapi.documents import Operation

# The whole responses of openapi-generator and ng-openapi-gen, then the hooks of Orval and Hey API.
_AROUND_OPERATION = re.compile(
    r"(\w+?)(?:Raw|\$Response)|use([A-Z]\w*)|get([A-Z]\w*?)(?:Query|Mutation)Options|(\w+?)(?:Options|Mutation)"
)
_HOOK_OF_SERVICE = re.compile(r"use[A-Z]\w{0,80}?Service([A-Z]\w{0,200}+)")  # of openapi-react-query-codegen
_AROUND_TAG = re.compile(r"([A-Z]\w*?)(?:Api|ApiFactory|Service)")
_PARAMETER = re.compile(r"\{([^{}/]*)\}")
_UNTAGGED = ("default", "api")


def key_of(name: str) -> str:
    """Generators differ in how they join words: `list_pets` and `list-pets` both become `listPets`."""
    return re.sub(r"[\W_]", "", name).lower()


def operation_keys(operation: Operation) -> set[str]:
    """One with no `operationId` is named after its method and path, by each generator in its own way."""
    verb, path = operation.verb, operation.path
    if operation.identifier:
        return {key_of(operation.identifier)}
    paths = (path, _PARAMETER.sub(r"by\1", path), _PARAMETER.sub("", path))
    return {key_of(path + verb), *(key_of(verb + one) for one in paths)}


def tag_keys(operation: Operation) -> set[str]:
    return set(map(key_of, operation.tags or _UNTAGGED))


def operations_meant(name: str) -> Iterator[str]:
    """The keys that a generated function's name may stand for, the likeliest first."""
    yield key_of(name)
    if found := _AROUND_OPERATION.fullmatch(name):
        yield key_of("".join(found.groups("")))
    if found := _HOOK_OF_SERVICE.fullmatch(name):
        yield key_of(found[1])


def tag_meant(name: str) -> str | None:
    """The key of the tag that a generated class is named after."""
    return key_of(found[1]) if (found := _AROUND_TAG.fullmatch(name)) else None
