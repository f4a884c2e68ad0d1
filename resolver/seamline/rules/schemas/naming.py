"""The naming strategies that serialisers share."""

from __future__ import annotations

import re

_WORD_STARTS = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def camel_case(name: str) -> str:
    return re.sub(r"(?<=[^_])_+([a-zA-Z0-9])", lambda match: match[1].upper(), name)


def pascal_case(name: str) -> str:
    return camel_case(name[:1].upper() + name[1:])


def snake_case(name: str) -> str:
    return _WORD_STARTS.sub("_", name).lower()


def without_convention(name: str) -> str:
    """What a name keeps under every strategy."""
    return re.sub(r"[-_.]", "", name).lower()
