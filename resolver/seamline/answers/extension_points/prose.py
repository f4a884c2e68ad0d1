"""What a package's own documentation says: its docstrings, its comments and its pages."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from seamline.base.anchors import Anchor, Place
from seamline.semantics.program import Program
from seamline.source.paths import language_of
from seamline.syntax import ir

_DOCSTRING = re.compile(rb'("""|\'\'\').*?\1', re.DOTALL)
_COMMENT = re.compile(rb"/\*\*.*?(?:\*/|\Z)", re.DOTALL)
_PAGE = re.compile(rb".+", re.DOTALL)
_PAGES = r"(?i)^(?!.*/(change|history|news|release)[^/]*$).*\.(mdx?|rst|adoc)$"
_BEFORE_A_DEFINITION = re.compile(rb"(?:\s|export|default|declare|const|@[\w.]+(?:\([^)]*\))?)*+")

_INVITATIONS = {
    topic: re.compile(rb"\b(?:%b)" % pattern, re.IGNORECASE)
    for topic, pattern in {
        "subclassing": rb"sub-?class|inherit(?:ing)? from|base (?:class|for)|(?:to|can|may|must|should) (?:be )?extend",
        "overriding": rb"overrid",
        "implementing": rb"implement(?:ations|ors|ers|ing)\b|(?:to|can|may|must|should) (?:be )?implement",
        "registering": rb"(?:to|can|may|must|should) (?:be )?regist",
        "customising": rb"custom|user-defined|your own|third.party",
        "plugins": rb"(?:plug-?in|extension|hook)s?\b",
    }.items()
}
_LINK = rb"[\s*]+(?:(?:the|an?)\s+)?(?::\w+:|\{@\w+\s+)?[`~\[]*"
_SHOWN_EXTENDED = re.compile(
    rb"\bclass \w+(?:\(([\w., \[\]]+)\):|(?:<[^>]{0,300}>)? (?:extends|implements) ([\w., ]+))"
)
_TOLD_TO_EXTEND = re.compile(
    rb"\b(?:[Ss]ubclass(?:es|ing)?(?: of)?|[Ii]mplement(?:s|ing)?|[Ee]xtend(?:ing)?|inherit(?:ing)? from|[Cc]ustom)"
    rb"%b([\w.]+)" % _LINK
)
_SHOWN_APPLIED = re.compile(rb"^[ \t*>.]*@([\w.]+)", re.MULTILINE)
_LAST_NAME = re.compile(rb"(\w+)(?![\w\]]|\.\w)")


def invitations(program: Program, at: Anchor, node: ir.ClassDef | ir.Func) -> list[str]:
    """The ways of extending that a definition's documentation speaks of."""
    text = _documentation(program, at, node)
    return [topic for topic, pattern in _INVITATIONS.items() if pattern.search(text)]


def _documentation(program: Program, name: Anchor, node: ir.ClassDef | ir.Func) -> bytes:
    text = program.files.text(name.file) or b""
    start, end = program.span(Anchor(name.file, name.unit, node.n))
    if language_of(name.file) == "python":
        inside = node.members if isinstance(node, ir.ClassDef) else node.body
        end = program.span(Anchor(name.file, name.unit, inside[0].n))[0] if inside else end
        found = _DOCSTRING.search(text, program.span(name)[1], end)
        return found[0] if found else b""
    start = min(start, program.span(name)[0])
    closing = text.rfind(b"*/", 0, start)
    if closing < 0 or not _BEFORE_A_DEFINITION.fullmatch(text[closing + 2 : start].rstrip().removesuffix(b"type")):
        return b""
    return text[text.rfind(b"/*", 0, closing) : closing]


class Examples:
    """By bare name: where documentation shows it extended, tells of extending it, or applies it as a decorator."""

    def __init__(self, program: Program) -> None:
        self.extended: defaultdict[str, list[Place]] = defaultdict(list)
        self.applied: defaultdict[str, list[Place]] = defaultdict(list)
        self.told: defaultdict[str, list[Place]] = defaultdict(list)
        kinds = ((_SHOWN_EXTENDED, self.extended), (_TOLD_TO_EXTEND, self.told), (_SHOWN_APPLIED, self.applied))
        for file, passage in _passages(program):
            for pattern, places in kinds:
                for shown in pattern.finditer(passage.string, *passage.span()):
                    for name in _LAST_NAME.finditer(passage.string, *shown.span(shown.lastindex or 0)):
                        places[name[0].decode()].append(program.place_between(file, *name.span()))


def _passages(program: Program) -> Iterator[tuple[str, re.Match[bytes]]]:
    for file in (*program.files.sources(), *program.files.matching(_PAGES)):
        language = language_of(file)
        pattern = _PAGE if language is None else _DOCSTRING if language == "python" else _COMMENT
        text = None if file in program.files.skipped else program.files.text(file)
        yield from ((file, passage) for passage in pattern.finditer(text or b""))
