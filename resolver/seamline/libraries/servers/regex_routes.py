"""Reading a regular expression as route patterns: one for each way through its alternatives and optional parts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from seamline.base import regexes
from seamline.base.limits import MAX_ROUTE_VARIANTS
from seamline.domain.patterns import Gap, Parameter, RoutePattern, Token
from seamline.rules.routers import TOO_MANY_VARIANTS

_LEXEME = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?:\?(?:P<\w+>|<?[=!]|[a-zA-Z]*:))?|.", re.DOTALL)
_QUANTIFIER = re.compile(r"(?:[*+?]|\{\d*,?\d*\})[?+]?")
_FLAGS = re.compile(r"\(\?[a-zA-Z]+\)")
_ANCHORS = ("^", "$", r"\A", r"\Z", r"\z", r"\b")
_ENDS = ("$", r"\Z", r"\z")

_Way = tuple[Token, ...]


class _Atom(Struct, frozen=True):
    """A character, a set, or a group with its `branches`. `opening` is the first lexeme."""

    opening: str
    source: str
    quantifier: str
    branches: tuple[tuple[_Atom, ...], ...] = ()

    @property
    def character(self) -> str | None:
        """The text that it stands for. A lone dot is nearly always meant as one."""
        if self.branches or self.source.startswith("["):
            return None
        return None if len(self.source) == 2 and self.source[1].isalnum() else self.source[-1]

    @property
    def is_assertion(self) -> bool:
        return self.source in _ANCHORS or (bool(self.branches) and self.opening[-1] in "=!")

    @property
    def inner(self) -> list[_Atom]:
        return [atom for branch in self.branches for atom in branch]

    @property
    def takes_slash(self) -> bool:
        if self.branches or self.is_assertion:
            return not self.is_assertion and any(atom.takes_slash for atom in self.inner)
        return _accepts(self.source, "/")


@lru_cache(maxsize=4096)
def regex_patterns(source: str) -> tuple[tuple[RoutePattern, bool], ...]:
    """Each pattern, and whether it is anchored at its end. All are taken as anchored at their start."""
    source = re.sub(r"\(\?<(?=\w)", "(?P<", _FLAGS.sub("", source))
    if source.count("(") > 50:
        return ((RoutePattern((Gap("a regular expression that is too intricate"),)), True),)
    found = [(RoutePattern.of(*way), _is_closed(branch)) for branch in _branches(source, 0)[0] for way in _ways(branch)]
    ways = tuple(dict.fromkeys(found))
    return ways if len(found) <= MAX_ROUTE_VARIANTS else (*ways[:MAX_ROUTE_VARIANTS], (TOO_MANY_VARIANTS, True))


def spans_slashes(source: str) -> bool:
    return any(atom.takes_slash for branch in _branches(source, 0)[0] for atom in branch)


def _branches(source: str, position: int) -> tuple[tuple[tuple[_Atom, ...], ...], int]:
    """Up to the bracket that closes the current group, and the position after it."""
    branches: list[list[_Atom]] = [[]]
    while lexeme := _LEXEME.match(source, position):
        start, position = lexeme.span()
        if lexeme[0] == ")":
            break
        if lexeme[0] == "|":
            branches.append([])
            continue
        inner, position = _branches(source, position) if lexeme[0][0] == "(" else ((), position)
        repeat = _QUANTIFIER.match(source, position)
        branches[-1].append(_Atom(lexeme[0], source[start:position], repeat[0] if repeat else "", inner))
        position = repeat.end() if repeat else position
    return tuple(map(tuple, branches)), position


def _is_closed(branch: tuple[_Atom, ...]) -> bool:
    if not branch:
        return False
    last = branch[-1]
    return last.source in _ENDS or (bool(last.branches) and not last.quantifier and all(map(_is_closed, last.branches)))


def _ways(branch: tuple[_Atom, ...]) -> list[_Way]:
    ways: list[_Way] = [()]
    lookahead = ""
    for atom in branch:
        if atom.is_assertion:
            lookahead += atom.source if atom.opening in ("(?=", "(?!") else ""
            continue
        endings = list(_atom_ways(atom, lookahead))
        ways, lookahead = [way + ending for way in ways for ending in endings][: MAX_ROUTE_VARIANTS + 1], ""
    return ways


def _atom_ways(atom: _Atom, lookahead: str) -> Iterator[_Way]:
    name = atom.opening[4:-1] if atom.opening.startswith("(?P<") else ""
    is_optional = atom.quantifier.startswith("?")
    is_repeated = bool(atom.quantifier) and not is_optional
    if is_optional:
        yield ()
    if not is_repeated and atom.character is not None:
        yield (atom.character,)
    elif not is_repeated and atom.branches and (not name or "(?P<" in atom.source[1:]) and _has_structure(atom):
        yield from (way for branch in atom.branches for way in _ways(branch))
    else:
        regex = re.sub(r"\(\?P<\w+>", "(?:", atom.source) + (atom.quantifier if is_repeated else "")
        rest = atom.takes_slash
        if not rest and not is_optional and _accepts(regex, ""):
            yield ()
        yield (Parameter(name or ("path" if rest else "arg"), lookahead + regex, rest),)


def _has_structure(group: _Atom) -> bool:
    """Whether a group is better read as its parts than as one parameter."""
    fixed = [atom.character is not None and atom.quantifier in ("", "?") for atom in group.inner]
    return group.opening != "(" or all(fixed) or any(atom.branches or atom.source == "/" for atom in group.inner)


def _accepts(source: str, text: str) -> bool:
    compiled = regexes.compiled(source)
    return compiled is not None and compiled.fullmatch(text) is not None
