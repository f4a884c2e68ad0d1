"""What server libraries share: reading paths, and naming handlers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from seamline.base.anchors import Clue
from seamline.domain.facts import Handler, Path
from seamline.domain.patterns import Gap, Parameter, RoutePattern, Token
from seamline.domain.texts import as_text
from seamline.domain.values import Class, Function, Piece, Text, Unknown, Value, present, unwrapped
from seamline.rules.context import Context
from seamline.rules.declarations import name_of

PathSyntax = Callable[[str], RoutePattern | Iterable[RoutePattern]]
"""Reads a framework's path syntax. Optional parts give several patterns."""


def paths(value: Value, syntax: PathSyntax) -> list[Path]:
    """One for each alternative. No value is the empty path; what cannot be evaluated leaves a gap before the rest."""
    alternatives = present(value)
    known = [one for one in alternatives if type(one) is Text and one.literal is not None]
    found: list[Path] = []
    for one in map(as_text, known or alternatives[:1]):
        holes = [at for at, part in enumerate(one.parts) if type(part) is Unknown]
        tail = [part for part in one.parts[holes[-1] + 1 if holes else 0 :] if type(part) is Piece]
        gap = RoutePattern(tuple(Gap(part.reason) for part in one.parts if type(part) is Unknown)[-1:])
        clues = tuple(Clue(f"`{piece.text}`", piece.at) for piece in tail if piece.at and piece.text.strip("/^$"))
        patterns = syntax("".join(piece.text for piece in tail))
        found += [Path(gap + one, clues) for one in ([patterns] if isinstance(patterns, RoutePattern) else patterns)]
    return found if alternatives else [Path()]


def split_pattern(path: str, parameter: re.Pattern[str], read: Callable[[re.Match[str]], Parameter]) -> RoutePattern:
    """For dialects that are plain text around parameters."""
    tokens: list[Token] = []
    end = 0
    for match in parameter.finditer(path):
        tokens += (path[end : match.start()], read(match))
        end = match.end()
    return RoutePattern.of(*tokens, path[end:])


def handler(run: Context, value: Value, via: str = "") -> Handler | None:
    """The project's function or class behind a value. `via` is the rule that calls it as the framework would."""
    target = next((one for one in map(unwrapped, present(value)) if isinstance(one, Function | Class)), None)
    if target is None:
        return None
    run.consume(target)
    return Handler(*name_of(run, target), (run.invocation(target, via=via),))
