"""What input is too large to analyse. Every limit lies above what hand-written source has."""

from __future__ import annotations

import re

MAX_FILE_BYTES = 2_000_000
MAX_MEAN_LINE_BYTES = 1_000
MAX_LINE_BYTES = 250_000
MAX_BUNDLE_BYTES = 100_000
MAX_INDENT_LEVELS = 200  # the Python grammar crashes the process at 511
MAX_COMMENT_RUN = 2_000  # it takes quadratic time over a run of comment lines
MAX_NESTING = 1_000
MAX_ERROR_RECOVERY = 1_500  # hundreds of parser steps spent inside syntax errors
SMALL_FILE_BYTES = 4_000  # too small to reach any limit above but nesting

_DEEP_INDENT = re.compile(rb"\n([ \t\f]{100,})")
_BUNDLER_RUNTIME = re.compile(  # of webpack, esbuild, Rollup, Parcel and browserify
    rb"\n/\*{6}/|(?:function|var) (?:__webpack_require__|__commonJS|__toESM|getDefaultExportFromCjs|parcelRequire)\b"
    rb"""|['"]MODULE_NOT_FOUND['"],[a-z]\}"""
)
_PACKAGED = re.compile(rb"\A\s*+/\*!|\bdefine\.amd\b")  # a banner for minifiers to keep, or a universal module
_IMPORTS_FILE = re.compile(rb"""(?:from |require\(|import\()["'](?:\.\.?|[@~])/""")
_COMMENT_RUN = re.compile(rb"\n[ \t]*#[^\n]*+(?:\n\s*+#[^\n]*+)*+")


def refusal(text: bytes, suffix: str) -> str | None:
    """Why this source is not parsed, or None if it is."""
    if len(text) > MAX_FILE_BYTES:
        return f"larger than {MAX_FILE_BYTES:,} bytes"
    if b"\0" in text:
        return "binary data"
    if len(text) < 20_000:
        return None
    if len(text) > MAX_MEAN_LINE_BYTES * (text.count(b"\n") + 1):
        return f"minified: its lines average over {MAX_MEAN_LINE_BYTES:,} bytes"
    if len(text) > MAX_LINE_BYTES and max(map(len, text.split(b"\n"))) > MAX_LINE_BYTES:
        return f"it has a line of over {MAX_LINE_BYTES:,} bytes"
    if len(text) > MAX_BUNDLE_BYTES and suffix in ("js", "mjs", "cjs") and _is_bundle(text):
        return f"a bundle or a packaged library of over {MAX_BUNDLE_BYTES:,} bytes"
    if suffix != "py":
        return None
    if text.count(b"#") > MAX_COMMENT_RUN and any(
        run.count(b"\n") > MAX_COMMENT_RUN for run in _COMMENT_RUN.findall(text)
    ):
        return f"it has over {MAX_COMMENT_RUN:,} comment lines in a row"
    if len(set(_DEEP_INDENT.findall(text))) > MAX_INDENT_LEVELS - 100:
        return f"indented over {MAX_INDENT_LEVELS} levels deep"
    return None


def _is_bundle(text: bytes) -> bool:
    """It holds a bundler's own code; or it is wrapped for distribution, and needs no file beside it."""
    return bool(_BUNDLER_RUNTIME.search(text) or (_PACKAGED.search(text) and not _IMPORTS_FILE.search(text)))
