"""A page's elements with their attributes, each with the form that it lies in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import Struct

from seamline.syntax.parsing import html_tags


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
) -> Iterator[Element]:
    """`islands` are expressions, which read as plain letters; `blanks` leave nothing in the page."""
    page = bytearray(source)
    for start, end in blanks:
        page[start:end] = b" " * (end - start)
    form, form_end = None, 0
    for tag in sorted(html_tags(bytes(page), islands), key=lambda tag: tag.span):
        attributes = {one.name.lower(): (one.value.start, one.value.end) for one in tag.attributes if one.value}
        element = Element(tag.name.lower(), tag.span.start + 1, attributes, form if tag.span.start < form_end else None)
        if element.name == "form":  # forms do not nest, so the next closing tag is its own
            form, form_end = element, page.find(b"</form", tag.span.end) % (len(page) + 1)
        yield element
