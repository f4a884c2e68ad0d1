"""Operations on text with holes. They keep track of where each piece came from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_ALTERNATIVES, MAX_LENGTH, MAX_PARTS
from seamline.domain.values import (
    RUNTIME,
    SET_LATER,
    Cause,
    Choice,
    Const,
    Piece,
    Record,
    Text,
    Unknown,
    Value,
    is_placeholder,
    join,
    options,
    present,
    unknown_from,
)

EMPTY = Text(())
_FIRST_HOLE = 0xF0000  # a private-use plane, in which no source is written
_TEXT, _NO_TEXT = repeat("text"), repeat("")  # for `getattr`, in a loop that stays in C
_TOO_LONG = Unknown("text that grew past the limit", cause=Cause.BUDGET)


def as_text(value: Value) -> Text:
    if type(value) is Text:
        return value
    if type(value) is Const and type(value.value) is int:
        return Text((Piece(str(value.value), None, value.setting),))
    return Text((value.bare() if type(value) is Unknown else RUNTIME,))


def concat(values: Iterable[Value]) -> Value:
    """Each combination of alternatives, but for those whose conditions contradict each other."""
    results = [EMPTY]
    for value in values:
        if type(value) is not Choice:
            ending = value if type(value) is Text else as_text(value)
            if not ending.when:
                results = list(map(_added, results, repeat(ending)))
                continue
            endings = [ending]
        else:
            endings = [as_text(one) for one in present(value)] or [as_text(RUNTIME)]
            if len(endings) * len(results) > MAX_ALTERNATIVES or all(map(is_in_query, results)):
                provenance = frozenset().union(*(whole_provenance(ending) for ending in endings))
                endings = [Text((unknown_from(value),), provenance)]
        results = [_added(a, b) for a in results for b in endings if compatible(a, b)] or results
    return results[0] if len(results) == 1 else join(results)


def whole_provenance(value: Text) -> frozenset[Anchor]:
    """With the literals that it is made of."""
    return value.provenance.union([part.at for part in value.parts if type(part) is Piece and part.at])


def compatible(first: Text, second: Text) -> bool:
    return not (first.when and any((test, not holds) in first.when for test, holds in second.when))


def _added(first: Text, second: Text) -> Text:
    if first is EMPTY:
        return second
    parts = first.parts + second.parts
    if len(parts) > MAX_PARTS or len("".join(map(getattr, parts, _TEXT, _NO_TEXT))) > MAX_LENGTH:
        parts = first.parts if first.parts[-1:] == (_TOO_LONG,) else (*first.parts, _TOO_LONG)
    provenance = first.provenance | second.provenance if second.provenance else first.provenance
    return Text(parts, provenance, first.when | second.when if second.when else first.when)


def is_in_query(value: Text) -> bool:
    """Alternatives after a URL's `?` lead to the same route."""
    known = "".join(map(getattr, value.parts, _TEXT, _NO_TEXT))
    return "?" in known and " " not in known


def interleaved(parts: Sequence[Value], separator: Value) -> Value:
    return concat([one for part in parts for one in (separator, part)][1:])


def map_texts(value: Value, change: Callable[[Text], Value]) -> Value:
    if type(value) is Text:
        return change(value)
    if type(value) is Choice and Text in map(type, value.options):
        return join([change(one) if type(one) is Text else one for one in value.options])
    return value


def traced(value: Text | Choice, at: Anchor) -> Value:
    if type(value) is Text:
        return value if at in value.provenance else Text(value.parts, value.provenance | {at}, value.when)
    assert type(value) is Choice
    here, alternatives = {at}, []
    for one in value.options:
        if type(one) is Text and at not in one.provenance:
            one = Text(one.parts, one.provenance | here, one.when)
        alternatives.append(one)
    return Choice(tuple(alternatives))


def guarded(value: Value, test: str, holds: bool) -> Value:
    if type(value) is Text and test:
        return Text(value.parts, value.provenance, value.when | {(test, holds)})
    if type(value) is Choice and test and Text in map(type, value.options):
        return Choice(tuple([guarded(one, test, holds) for one in value.options]))
    return value


def as_setting(value: Value, name: str) -> Value:
    """The same value, as the default of something that a deployment may set."""

    def marked(one: Value) -> Value:
        if type(one) is Const:
            return Const(one.value, name, one.is_null)
        if type(one) is not Text:
            return one
        parts = [
            Piece(part.text, part.at, part.setting or name, part.secret) if type(part) is Piece else part
            for part in one.parts or (Piece(""),)
        ]
        return Text(tuple(parts), one.provenance, one.when)

    return join(map(marked, options(value)))


def setting_of(value: Value) -> str:
    if type(value) is Text:
        for part in value.parts:
            if setting := part.setting if isinstance(part, Piece) else part.env:
                return setting
    return value.setting if type(value) is Const else value.env if type(value) is Unknown else ""


def is_hole(character: str) -> bool:
    return ord(character) >= _FIRST_HOLE


class Flat:
    """Texts as plain strings with one character for each hole, so that any string operation applies."""

    def __init__(self, subject: Text) -> None:
        self._subject = subject
        self._holes: list[Unknown] = []
        self._pieces: list[Piece] = []
        self._provenance: frozenset[Anchor] = frozenset()
        self.string = self.add(subject)

    def add(self, value: Value) -> str:
        """Flatten another text that goes into the result."""
        alternatives = present(value)
        one = as_text(alternatives[0] if len(alternatives) == 1 else unknown_from(value))
        self._provenance |= whole_provenance(one)
        flat = ""
        for part in one.parts:
            if isinstance(part, Piece):
                self._pieces.append(part)
                flat += part.text
            else:
                flat += chr(_FIRST_HOLE + len(self._holes))
                self._holes.append(part)
        return flat

    def fits(self, replacement: str, times: int) -> bool:
        """Ask before replacing: the result is built whole before it can be cut."""
        return len(replacement) * times <= MAX_LENGTH

    def restore(self, string: str) -> Text:
        parts: list[Piece | Unknown] = []
        start = 0
        for position, character in enumerate(string[:MAX_LENGTH] if self._holes else ""):
            if 0 <= ord(character) - _FIRST_HOLE < len(self._holes):
                parts += (*self._attributed(string[start:position]), self._holes[ord(character) - _FIRST_HOLE])
                start = position + 1
        parts += self._attributed(string[start:MAX_LENGTH])
        parts += [_TOO_LONG] if len(string) > MAX_LENGTH else []
        return Text(tuple(parts) or (Piece("", None, setting_of(self._subject)),), self._provenance, self._subject.when)

    def _attributed(self, chunk: str) -> list[Piece]:
        if not chunk:
            return []
        pieces = sorted(self._pieces, key=lambda piece: -len(piece.text)) or [Piece("")]
        source = next((piece for piece in pieces if chunk in piece.text), None)
        inside = next((piece for piece in pieces if len(piece.text) > 1 and piece.text in chunk), None)
        if source is None and inside:
            before, _, after = chunk.partition(inside.text)
            return [*self._attributed(before), inside, *self._attributed(after)]
        secret = source.secret if source else any(piece.secret for piece in pieces)
        source = source or pieces[0]
        return [Piece(chunk, source.at, source.setting, secret)]


def transformed(value: Value, operation: Callable[[str], str]) -> Value:
    def apply(one: Text) -> Value:
        flat = Flat(one)
        result = operation(flat.string)
        return one if result == flat.string else flat.restore(result)

    return map_texts(value, apply)


def is_unset(value: Value) -> bool:
    """Whether it is empty text that waits for an id. A setting's empty default is meant, as that of a prefix is."""
    return type(value) is Text and is_placeholder(value) and not setting_of(value)


def with_blanks_unknown(value: Value) -> Value:
    """A copy of an object, if any of its fields may be empty text. Any other value is returned as it is."""
    if type(value) is not Record:
        return value
    unknown = {
        name: join([SET_LATER if is_unset(one) else one for one in options(held)])
        for name, held in value.fields.items()
        if any(map(is_unset, options(held)))
    }
    return replace(value, fields=value.fields | unknown) if unknown else value
