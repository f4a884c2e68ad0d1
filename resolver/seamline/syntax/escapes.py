"""Backslash escapes in string literals, which the three languages mostly share."""

from __future__ import annotations

import re

_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_SIMPLE = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\\": "\\", "'": "'", '"': '"'}


def unescaped(text: str, *, keep_unknown: bool) -> str:
    """Python keeps the backslash of an escape that it does not know; JavaScript drops it."""
    if "\\" not in text:
        return text

    def replace(match: re.Match[str]) -> str:
        if digits := match[1] or match[2]:
            code = int(digits, 16)
            return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)
        return _SIMPLE.get(match[3], match[0] if keep_unknown else match[3])

    return _ESCAPE.sub(replace, text)
