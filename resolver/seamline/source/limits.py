"""What input is too large to analyse. Every limit lies above what hand-written source has."""

from __future__ import annotations

MAX_FILE_BYTES = 2_000_000
MAX_MEAN_LINE_BYTES = 1_000


def refusal(text: bytes) -> str | None:
    """Why this source is not parsed, or None if it is."""
    if len(text) > MAX_FILE_BYTES:
        return f"larger than {MAX_FILE_BYTES:,} bytes"
    if b"\0" in text:
        return "binary data"
    if len(text) > 20_000 and len(text) > MAX_MEAN_LINE_BYTES * (text.count(b"\n") + 1):
        return f"minified: its lines average over {MAX_MEAN_LINE_BYTES:,} bytes"
    return None
