"""MyBatis's XML mappers: their elements by name, and the SQL that dynamic tags can make."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.libraries.orms.sql import tables_in
from seamline.rules.context import Project

KINDS = ("Select", "Insert", "Update", "Delete")
_NAMESPACE = re.compile(rb"<mapper\s+namespace\s*=\s*[\"']([^\"']+)")
_PROPERTY = re.compile(r"\$\{([^{}]*)\}")
_MAX_DEPTH = 24
_MAX_PARTS = 5_000  # includes can multiply
_MAX_CHOICES = 8


@query
def mapper_files(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for file in project.files.matching(r"\.xml$"):
        if not project.files.is_test(file) and (namespace := _NAMESPACE.search(project.files.text(file) or b"")):
            found.setdefault(namespace[1].decode(), []).append(file)
    return found


@query
def _elements(project: Project, file: str) -> dict[tuple[str, str], list[tuple[Element, Anchor]]]:
    """By tag and id, one for each `databaseId`. All statements have the tag `select` here."""
    written = (project.files.text(file) or b"").decode()
    project.files.skipped.pop(file, None)
    try:
        mapper = fromstring(written)
    except ParseError as error:
        project.files.skipped[file] = f"not readable as a MyBatis mapper: {error}"
        return {}
    found: dict[tuple[str, str], list[tuple[Element, Anchor]]] = {}
    for element in mapper:
        name, tag = element.get("id", ""), "select" if element.tag.title() in KINDS else element.tag
        opening = re.search(rf"<{re.escape(element.tag)}\s[^>]*?\bid\s*=\s*[\"']{re.escape(name)}[\"']", written)
        at = Anchor.in_text(file, written.count("\n", 0, opening.start() if opening else 0))
        found.setdefault((tag, name), []).append((element, at))
    return found


def lookup(project: Project, tag: str, namespace: str, name: str) -> Iterator[tuple[Element, Anchor, str]]:
    """A name is local to its namespace unless it is qualified."""
    for home, local in ((namespace, name), name.rpartition(".")[::2]):
        for file in mapper_files(project).get(home, ()):
            for found in _elements(project, file).get((tag, local), ()):
                yield *found, home


class _Rendering:
    """One way that dynamic SQL can come out: with every `if` or none, and the nth arm of each `choose`."""

    def __init__(self, project: Project, *, conditionals: bool, choice: int) -> None:
        self.project, self.conditionals, self.choice = project, conditionals, choice
        self.parts = self.most_choices = 0
        self.properties: dict[str, str] = {}  # of the includes that enclose the tag being read

    def body(self, element: Element, namespace: str, depth: int = 0) -> str:
        inner = (f" {self._tag(child, namespace, depth + 1)} {child.tail or ''}" for child in element)
        return (element.text or "") + "".join(inner)

    def _tag(self, element: Element, namespace: str, depth: int) -> str:
        self.parts += 1
        tag, get = element.tag, element.get
        if depth > _MAX_DEPTH or self.parts > _MAX_PARTS or tag in ("bind", "selectKey"):
            return ""
        if tag == "include":
            return self._included(element, namespace, depth)
        if tag == "choose":
            self.most_choices = max(self.most_choices, len(element))
            return self.body(element[min(self.choice, len(element) - 1)], namespace, depth) if len(element) else ""
        if tag == "if" and not self.conditionals:
            return ""
        inner = self.body(element, namespace, depth).strip()
        if tag == "foreach":
            return f"{get('open', '')} {inner} {get('close', '')}"
        if tag == "where":
            return _trimmed(inner, "where", "", "and|or", "") if inner else ""
        if tag == "set":
            return _trimmed(inner or "a = 0", "set", "", ",", ",")
        if tag == "trim" and inner:
            return _trimmed(
                inner, *(get(key, "") for key in ("prefix", "suffix", "prefixOverrides", "suffixOverrides"))
            )
        return inner

    def _included(self, element: Element, namespace: str, depth: int) -> str:
        """Its properties fill the fragment, and the names of those that the fragment includes."""
        outer = self.properties
        found = next(lookup(self.project, "sql", namespace, self._filled(element.get("refid", ""))), None)
        self.properties = outer | {one.get("name", ""): self._filled(one.get("value", "")) for one in element}
        included = self._filled(self.body(found[0], found[2], depth)) if found else "${missing}"
        self.properties = outer
        return included

    def _filled(self, written: str) -> str:
        return _PROPERTY.sub(lambda used: self.properties.get(used[1], used[0]), written)


def _trimmed(sql: str, prefix: str, suffix: str, leading: str, trailing: str) -> str:
    def any_of(words: str) -> str:
        found = [word.strip() for word in words.split("|") if word.strip()]
        return "|".join(re.escape(word) + r"\b" * word.isalpha() for word in found) or "(?!)"

    return f"{prefix} {re.sub(f'(?i)^({any_of(leading)})|({any_of(trailing)})$', '', sql)} {suffix}"


def renderings(project: Project, element: Element, namespace: str) -> Iterator[str]:
    """One for each arm of its longest `choose`."""
    choice, choices = 0, 1
    while choice < min(choices, _MAX_CHOICES):
        for conditionals in (True, False):  # conditions that exclude each other may not parse together
            rendering = _Rendering(project, conditionals=conditionals, choice=choice)
            sql = rendering.body(element, namespace)
            if tables_in(sql):
                break
        yield sql
        choice, choices = choice + 1, max(choices, rendering.most_choices)
