"""Parts of the regular expressions that are run over whole files."""

from __future__ import annotations

_MOST_OPENINGS = 16


def up_to(closing: bytes, opening: bytes, initials: bytes) -> bytes:
    """Like `.*?` before `closing`, but it gives up after a few more openings.

    With `.*?`, each opening that nothing closes costs a scan of the rest of the file. `initials` are the characters
    that either mark may start with. The pattern needs `re.DOTALL`.
    """
    run = rb"(?:[^%b]++|(?!%b|%b).)*+" % (initials, closing, opening)
    return rb"(?:%b(?:(?!%b).)?){1,%d}+" % (run, closing, _MOST_OPENINGS)


def enclosed(opening: bytes, closing: bytes, initials: bytes) -> bytes:
    return opening + up_to(closing, opening, initials) + closing


HTML_COMMENT = enclosed(b"<!--", b"-->", b"<-")
