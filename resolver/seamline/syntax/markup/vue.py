"""The parts of a Vue template."""

from __future__ import annotations

import re

from seamline.syntax.markup.html import MUSTACHE, RAW_TEXT, RawAttribute, Tag, tags
from seamline.syntax.markup.parts import Attribute, Binding, Element, Reader, Span, Template

_ISLAND = re.compile(RAW_TEXT + b"|" + MUSTACHE, re.DOTALL)
_LOOP = re.compile(rb"\s*+\(?(.*?)\)?(?<!\s)\s++(?:in|of)\s++(.*)", re.DOTALL)


def vue_template(reader: Reader) -> Template:
    template, islands = Template(), list(_ISLAND.finditer(reader.source))
    template.add(*(reader.expression(*one.span("code")) for one in islands if one["code"]))
    for tag in tags(reader, Span(0, len(reader.source)), (Span(*one.span()) for one in islands)):
        attributes = (_attribute(reader, template, tag, one) for one in tag.attributes)
        template.elements.append(Element(tag.name, tag.span, list(filter(None, attributes))))
    return template


def _attribute(reader: Reader, template: Template, tag: Tag, written: RawAttribute) -> Attribute | None:
    """A prop or an event. A directive goes into the template itself."""
    name, span, value = written
    if value is None:
        return None
    if name.startswith(("@", "v-on:")):
        return Attribute("@" + name.removeprefix("v-on:").lstrip("@"), span, [*reader.statements(*value)], True)
    if name.startswith((":", "v-bind:")):
        code = reader.expression(*value)
        return Attribute(name.partition(":")[2].partition(".")[0], span, [code]) if code else None
    if name == "v-for" and (loop := _LOOP.fullmatch(reader.source, *value)):
        if target := reader.expression(*loop.span(1)):
            template.bindings.append(
                Binding(Span(tag.span.start, tag.end), target, reader.expression(*loop.span(2)), True)
            )
    elif name.startswith(("#", "v-slot", "slot-scope")):
        if target := reader.expression(*value):
            template.bindings.append(Binding(Span(tag.span.end, tag.end), target))
    elif name.startswith("v-"):
        template.add(reader.expression(*value))
    else:
        return Attribute(name, span, [value])
    return None
