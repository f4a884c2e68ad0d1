"""Markdown in which text from source stays text: it can become no link, image, tag or command."""

from __future__ import annotations

import re
from urllib.parse import quote

_PUNCTUATION = re.compile(r"[\\`*_\[\]<>#!|~&$]|:(?=//)|(?<=www)\.|@")
_SPAN = re.compile(r"`([^`]+)`")
_UNSEEN = re.compile(r"\]\(file:[^)\]]*\)|[\[`*\\]")
_LONGEST = 160


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


class Markdown:
    def text(self, source: str) -> str:
        return _PUNCTUATION.sub(r"\\\g<0>", re.sub(r"\s+", " ", source))

    def code(self, source: str) -> str:
        source = _one_line(source)
        fence = "`" * (1 + max(map(len, re.findall("`+", source)), default=0))
        return f"{fence} {source} {fence}" if "`" in source or not source else f"`{source}`"

    def strong(self, source: str) -> str:
        return f"**{self.text(_one_line(source))}**"

    def sentence(self, ours: str) -> str:
        """Evidence and reasons quote source between backticks. A backtick in that source only moves the pairs."""
        return "".join(self.code(part) if at % 2 else self.text(part) for at, part in enumerate(_SPAN.split(ours)))

    def link(self, written: str, uri: str, line: int) -> str:
        return f"[{written}]({quote(uri, safe='/:%')}#L{line + 1})"

    def width(self, written: str) -> int:
        """About how many characters a reader sees."""
        return len(_UNSEEN.sub("", written))

    def paragraphs(self, paragraphs: list[list[str]]) -> str:
        return "\n\n".join("  \n".join(filter(None, lines)) for lines in paragraphs if any(lines))


class PlainText(Markdown):
    """For an editor that asks for no Markdown."""

    def text(self, source: str) -> str:
        return source

    def strong(self, source: str) -> str:
        return source

    def link(self, written: str, uri: str, line: int) -> str:
        return written
