"""A page's elements with their attributes, each with the form that it lies in.

The tags are only tokenised: the arms of a template need not add up to a tree.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from html.parser import HTMLParser

from msgspec import Struct

_ATTRIBUTE = re.compile(r"""(?<=[\s"'/])([^\s"'=/>]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""")


class Element(Struct, frozen=True):
    """`name_start` is where its name is written. `attributes` has the bytes of each value, without its quotes."""

    name: str
    name_start: int
    attributes: dict[str, tuple[int, int]]
    form: Element | None = None

    def text(self, source: bytes, attribute: str) -> str:
        return source[slice(*self.attributes.get(attribute, (0, 0)))].decode(errors="replace").strip()

    def submitted_method(self, source: bytes) -> str:
        """As written on this form, or on this button or else its form; empty if it is not."""
        form = self if self.name == "form" else self.form
        return (self.text(source, "formmethod") or (form.text(source, "method") if form else "")).upper()


def elements_of(
    source: bytes, islands: Iterable[tuple[int, int]], blanks: Iterable[tuple[int, int]] = ()
) -> list[Element]:
    """`islands` are expressions, which read as plain letters; `blanks` leave nothing in the page."""
    page = bytearray(source)
    for filler, spans in ((b"_", islands), (b" ", blanks)):
        for start, end in spans:
            page[start:end] = filler * (end - start)
    # On one line and in Latin-1, the parser's column is the offset in the file. A `<![` could make it raise.
    reader = _Reader()
    reader.feed(page.replace(b"\n", b" ").replace(b"<![", b"<! ").decode("latin-1"))
    return reader.elements


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.elements: list[Element] = []
        self._form: Element | None = None

    def handle_starttag(self, tag: str, attrs: object) -> None:
        start = self.getpos()[1]
        written = _ATTRIBUTE.finditer(self.get_starttag_text() or "")
        spans = ((one[1].lower(), one.span(one.lastindex or 0)) for one in written)
        attributes = {name: (start + first, start + last) for name, (first, last) in spans}
        self.elements.append(Element(tag, start + 1, attributes, self._form))
        self._form = self.elements[-1] if tag == "form" else self._form

    def handle_endtag(self, tag: str) -> None:
        self._form = None if tag == "form" else self._form
