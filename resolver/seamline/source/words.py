"""The words of a text, found without parsing it."""

from __future__ import annotations

import re

from seamline.source.paths import Language

STAR = "*"  # marks a file that imports or re-exports with a star
PATH_TEXT = "/"  # marks a file that may hold the text of a URL path, and a unit that does
VERB_DECORATOR = "@"  # marks a file where a method's decorator is named for an HTTP verb
PATH_DECORATOR = "@/"  # marks a script where a decorator is given a path
MARKUP = "<jsx>"  # marks a unit that holds JSX
_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$" + bytes(range(128, 256))
_BLANKS = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
_ASSIGNED_MEMBER = re.compile(rb"\.(?<!this\.)([\w$]+) ?=[^=>]")
_PYTHON_BASES = re.compile(rb"class \w+(?:\[[^\]]{0,1000}\])?\(([^)]*+)")
_OTHER_BASES = (re.compile(rb"extends\s([^{;=]{1,300})"), re.compile(rb"implements\s([^{;=]{1,300})"))
_IMPORTED = re.compile(rb"""from ["'][^"'\n]*|import ["'][^"'\n]*|xmlns\S*""")
_END_OF_PATH = re.compile(rb"""/[^\s"'`${/]*+["'`${]""")
_PYTHON_IMPORT = re.compile(rb"import(?<![\w.]import)\b[ \t\\\n]*+(\((?:[^)#]++|#.*+)*+|(?:\\\n|.)*+)")
_PYTHON_SOURCE = re.compile(rb"from[ \t\\\n.](?:[\w \t]{0,200}+\.)*+[ \t]*+([\w\x80-\xff]*+)")
_SPECIFIER = re.compile(rb"""(?:from|import|require)[\s(]*+(?:/\*.{0,200}?\*/\s*+)?["'`]([^"'`\n]*+)""")
_VERB_DECORATOR = re.compile(rb"@(?<=[ \t]@)(?:\w+\.)?(?i:(?:http_?)?(?:get|post|put|delete))\(")
_PATH_DECORATOR = re.compile(rb"""@[\w.]++\(["'`]/""")
NAMED_IMPORT = re.compile(  # or re-export, of a script. That of a whole module has no `names`
    rb"\b(?:im|ex)port\s+(?P<type>type\s+)?(?:\w+\s*,\s*)?(?:\{(?P<names>[^{}]*)\}|\*(?:\s*as\s+\w+)?)"
    rb"""\s*from\s*["'](?P<module>[^"'\n]+)"""
)
_RENAMED = re.compile(rb" as (\w+)")


def extended(name: str) -> str:
    """The pseudo-word of a file with a class whose bases name this one."""
    return ":" + name


def assigned(member: str) -> str:
    """The pseudo-word of a script that holds `something.member = ...`, where that is not `this`."""
    return "=" + member


def words_of(text: bytes, language: Language) -> set[bytes]:
    words = set(text.translate(_BLANKS).split())
    if b"import *" in text or b"export *" in text:
        words.add(STAR.encode())
    if _END_OF_PATH.search(_IMPORTED.sub(b"", text) if language == "typescript" else text):
        words.add(PATH_TEXT.encode())
    if _VERB_DECORATOR.search(text):
        words.add(VERB_DECORATOR.encode())
    if language == "typescript":
        words.update(b"=" + member for member in _ASSIGNED_MEMBER.findall(text))
        if _PATH_DECORATOR.search(text):
            words.add(PATH_DECORATOR.encode())
    clauses = (_PYTHON_BASES,) if language == "python" else _OTHER_BASES
    bases = set(b" ".join(found for clause in clauses for found in clause.findall(text)).translate(_BLANKS).split())
    for renaming in _RENAMED.finditer(text) if bases else ():
        if renaming[1] in bases:
            bases.update(text[max(0, renaming.start() - 80) : renaming.start()].translate(_BLANKS).split()[-1:])
    words.update(b":" + base for base in bases)
    return words


def imported_words(text: bytes, language: Language) -> frozenset[bytes]:
    """Those that may be the last part of an imported module's name."""
    if language == "python":
        found = _PYTHON_IMPORT.findall(text) + _PYTHON_SOURCE.findall(text)
    else:
        ends = (one.rstrip(b"/").split(b"/")[-2:] for one in _SPECIFIER.findall(text))
        found = [b" ".join(end) if end[-1].startswith(b"index") else end[-1] for end in ends]
    return frozenset(b" ".join(found).translate(_BLANKS).split())


def longest_word(text: str) -> str:
    """The most telling word of a name such as `api-client` or `@scope/package`."""
    return max(text.encode().translate(_BLANKS).split(), key=len, default=b"").decode()
