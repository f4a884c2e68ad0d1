"""Going up from an entry point: the entry points that may call it, or use its value."""

from __future__ import annotations

from msgspec import Struct

from seamline.base.memo import query
from seamline.rules.context import Project
from seamline.semantics.names import lookup
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.semantics.users import Mention, mentions, users
from seamline.source.paths import language_of

_RARE = 25  # a method's name in at most this many files is worth following by name alone
_CLASS_HOPS = 3


class EntryPoint(Struct, frozen=True, gc=False, order=True):
    file: str
    unit: str


@query
def name_users(project: Project, symbol: Declared, with_tests: bool) -> tuple[Mention, ...]:
    """Also those that get the name from their framework, with no import."""
    found, language = users(project, symbol, with_tests), language_of(symbol.file)
    if language is None:
        return found
    if project.ambient_symbol(symbol.file, symbol.name) == symbol:
        for file in project.files.with_word(language, symbol.name, tests=with_tests):
            if project.ambient_symbol(file, symbol.name) == symbol and lookup(project, file, symbol.name) is None:
                found += mentions(project, file, symbol.name)
    return found


@query
def names_held(project: Project, entry: EntryPoint) -> tuple[Declared, ...]:
    """The module-level names through which a unit is reached. For a member, that is its class."""
    all_headers = headers(project, entry.file)
    header = all_headers.get(entry.unit)
    while header and header.owner:
        header = all_headers.get(header.owner)
    return tuple(Declared(entry.file, name) for name in (header.binds + header.changes if header else ()))


@query
def callers(project: Project, entry: EntryPoint, member: str) -> tuple[EntryPoint, ...]:
    """With `member`, only the users that mention that key or field of the entry point's value."""
    header = headers(project, entry.file).get(entry.unit)
    with_tests = project.files.is_test(entry.file)
    if header is None:
        return ()
    if header.kind == "method" and header.name not in ("constructor", "__init__", "<init>"):
        found = _member_users(project, entry, header.name, with_tests)
    elif header.kind == "class" and member:
        found = _member_users(project, entry, member, with_tests)
    else:
        found = [user for name in names_held(project, entry) for user in name_users(project, name, with_tests)]
        if member:
            others = (user for user in found if EntryPoint(user.file, user.unit) != entry)
            found = [user for user in others if user in mentions(project, user.file, member)] or found
    return tuple(dict.fromkeys(one for user in found if (one := EntryPoint(user.file, user.unit)) != entry))


def _member_users(project: Project, entry: EntryPoint, name: str, with_tests: bool) -> list[Mention]:
    language = language_of(entry.file)
    assert language
    holding = project.files.with_word(language, name, tests=with_tests)
    if len(holding) > _RARE:  # keep the files that can reach the class
        reaching, frontier = {entry.file}, [entry]
        for _ in range(_CLASS_HOPS):
            held = {symbol for one in frontier[:200] for symbol in names_held(project, one)}
            found = {user for symbol in held for user in name_users(project, symbol, with_tests)}
            reaching.update(user.file for user in found)
            frontier = sorted(EntryPoint(user.file, user.unit) for user in found if _passes_on(project, user))
        holding = [file for file in holding if file in reaching]
    return [found for file in holding for found in mentions(project, file, name)]


def _passes_on(project: Project, user: Mention) -> bool:
    """A subclass, a field or a module-level instance hands the class on; a function that uses it mostly does not."""
    return headers(project, user.file)[user.unit].kind in ("class", "statement")
