"""What differs between the languages, in one place."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from seamline.source.paths import Language, language_of


@dataclass(frozen=True, slots=True)
class Dialect:
    """`builtins`, `text`, `list` and `record` are the paths under which rules for built-in things are found."""

    language: Language
    builtins: str
    text: str
    list: str
    record: str
    constructor: str
    explicit_self: bool = False  # the receiver is the first parameter
    block_scopes: bool = True
    empty_is_false: bool = False  # for lists and records
    records_have_members: bool = False  # `record.key`
    implicit_this: bool = False


PYTHON = Dialect(
    "python",
    "builtins",
    "builtins.str",
    "builtins.list",
    "builtins.dict",
    "__init__",
    explicit_self=True,
    block_scopes=False,
    empty_is_false=True,
)
SCRIPT = Dialect("typescript", "globalThis", "String", "Array", "Object", "constructor", records_have_members=True)
JAVA = Dialect("java", "java.lang", "java.lang.String", "java.util.List", "java.util.Map", "<init>", implicit_this=True)

_DIALECTS = {dialect.language: dialect for dialect in (PYTHON, SCRIPT, JAVA)}


@lru_cache(maxsize=100_000)
def dialect_of(file: str) -> Dialect:
    return _DIALECTS[language_of(file) or "typescript"]
