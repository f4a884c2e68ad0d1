"""Going up from a root: the roots that may call it, or use its value."""

from __future__ import annotations

from msgspec import Struct

from seamline.binding.names import lookup
from seamline.binding.program import headers
from seamline.binding.symbols import Declared
from seamline.binding.users import Mention, mentions, users
from seamline.evaluation.library import Analysis
from seamline.memo import query
from seamline.source.paths import language_of

_RARE = 25  # a method's name in at most this many files is worth following by name alone
_CLASS_HOPS = 3


class Root(Struct, frozen=True, gc=False, order=True):
    file: str
    unit: str


@query
def name_users(analysis: Analysis, symbol: Declared, with_tests: bool) -> tuple[Mention, ...]:
    """Also those that get the name from their framework, with no import."""
    found, language = users(analysis, symbol, with_tests), language_of(symbol.file)
    if language is None:
        return found
    for resolve in analysis.rules.ambient_names[language]:
        if resolve(analysis, symbol.file, symbol.name) != symbol:
            continue
        for file in analysis.files.with_word(language, symbol.name, tests=with_tests):
            if lookup(analysis, file, symbol.name) is None and resolve(analysis, file, symbol.name) == symbol:
                found += mentions(analysis, file, symbol.name)
    return found


@query
def names_held(analysis: Analysis, root: Root) -> tuple[Declared, ...]:
    """The module-level names through which a unit is reached. For a member, that is its class."""
    all_headers = headers(analysis, root.file)
    header = all_headers.get(root.unit)
    while header and header.owner:
        header = all_headers.get(header.owner)
    return tuple(Declared(root.file, name) for name in (header.binds + header.changes if header else ()))


@query
def callers(analysis: Analysis, root: Root, member: str) -> tuple[Root, ...]:
    """With `member`, only the users that mention that key or field of the root's value."""
    header = headers(analysis, root.file).get(root.unit)
    with_tests = analysis.files.is_test(root.file)
    if header is None:
        return ()
    if header.kind == "method" and header.name not in ("constructor", "__init__", "<init>"):
        found = _member_users(analysis, root, header.name, with_tests)
    elif header.kind == "class" and member:
        found = _member_users(analysis, root, member, with_tests)
    else:
        found = [user for name in names_held(analysis, root) for user in name_users(analysis, name, with_tests)]
        if member:
            found = [user for user in found if user in mentions(analysis, user.file, member)] or found
    return tuple(dict.fromkeys(one for user in found if (one := Root(user.file, user.unit)) != root))


def _member_users(analysis: Analysis, root: Root, name: str, with_tests: bool) -> list[Mention]:
    language = language_of(root.file)
    assert language
    holding = analysis.files.with_word(language, name, tests=with_tests)
    if len(holding) > _RARE:  # keep the files that can reach the class
        reaching, frontier = {root.file}, [root]
        for _ in range(_CLASS_HOPS):
            held = {symbol for one in frontier[:200] for symbol in names_held(analysis, one)}
            found = {user for symbol in held for user in name_users(analysis, symbol, with_tests)}
            reaching.update(user.file for user in found)
            frontier = sorted(Root(user.file, user.unit) for user in found if _passes_on(analysis, user))
        holding = [file for file in holding if file in reaching]
    return [found for file in holding for found in mentions(analysis, file, name)]


def _passes_on(analysis: Analysis, user: Mention) -> bool:
    """A subclass, a field or a module-level instance hands the class on; a function that uses it mostly does not."""
    return headers(analysis, user.file)[user.unit].kind in ("class", "statement")
