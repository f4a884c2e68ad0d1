"""Declarations that nothing refers to. The word index settles most names; the binder tells namesakes apart."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from seamline.answers.lineage import UnitId, ancestry, defined_by
from seamline.answers.unused.entry_points import EntryPoints
from seamline.base.anchors import Anchor, Place
from seamline.base.memo import Cancelled
from seamline.domain.edges import Data
from seamline.rules.analysis import Analysis
from seamline.semantics.names import lookup, module_scope
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.semantics.users import all_imports, mentions, mentions_of_imported
from seamline.source.paths import folder_of, language_of, name_of
from seamline.source.words import longest_word, words_of
from seamline.syntax import ir
from seamline.syntax.units import WHOLE_MODULE, Header

# Files that name code without being code: manifests, templates, mappings and scripts.
_NAMING_FILES = (
    r"\.(toml|cfg|ini|ya?ml|xml|properties|factories|imports|html?|jinja2?|j2|jsp|ftl|mdx|astro|graphqls?|sh|kt|groovy)$"
    r"|/(Dockerfile[^/]*|Procfile|Makefile|package\.json|META-INF/services/[^/]*)$"
)
_UNNAMED = ("default", WHOLE_MODULE)


class Declaration(Data, frozen=True):
    name: str
    kind: str
    location: Place
    container: str | None = None


def unreferenced(analysis: Analysis) -> Iterator[Declaration]:
    """A class that is listed stands for its members."""
    entry_points, search = EntryPoints(analysis), _Search(analysis)
    for file in analysis.files.sources():
        if analysis.memo.cancelled():
            raise Cancelled
        known = {} if entry_points.covers_file(file) else headers(analysis, file)
        listed: set[str] = set()
        for header in known.values():
            first = header.key.partition("#")[0] or header.key  # overloads share it
            if first in listed or header.owner in listed:
                listed.add(header.key)
            elif _is_declaration(file, header) and not search.finds(file, header):
                namesakes = (one for one in known.values() if (one.owner, one.name) == (header.owner, header.name))
                if not any(entry_points.covers(file, one) for one in namesakes):
                    listed.add(header.key)
                    yield from _described(analysis, file, header)


def _is_declaration(file: str, header: Header) -> bool:
    """Python's variables are left out: settings and registries are read by name from outside."""
    is_variable = header.kind == "statement" and language_of(file) == "typescript" and header.name in header.binds
    return header.name.isidentifier() and header.name not in _UNNAMED and (is_variable or header.kind != "statement")


def _described(analysis: Analysis, file: str, header: Header) -> Iterator[Declaration]:
    top, kind = analysis.unit(file, header.key), str(header.kind)
    if isinstance(top, ir.Assign):
        is_function = isinstance(defined_by(analysis, UnitId(file, header.key)), ir.Func)
        kind = "type" if top.declares == "type" else "function" if is_function else "variable"
        if kind == "variable" and top.value and any(isinstance(node, ir.Call) for node in ir.walk(top.value)):
            return  # the call may be all that it is for
    name = top.target if isinstance(top, ir.Assign) else top.name if isinstance(top, ir.Func | ir.ClassDef) else None
    if name:
        place = analysis.place(Anchor(file, header.key, name.n))
        yield Declaration(header.name, top.kind if isinstance(top, ir.ClassDef) else kind, place, header.owner or None)


class _Search:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._files = analysis, analysis.files
        self._used_members: set[tuple[object, str]] = set()

    @cached_property
    def _named_outside_code(self) -> set[bytes]:
        texts = (self._files.text(file) or b"" for file in self._files.matching(_NAMING_FILES))
        return {word for text in texts for word in words_of(text, "python")}

    def finds(self, file: str, header: Header) -> bool:
        name, language = header.name, language_of(file)
        assert language
        if header.owner and (language, name) in self._used_members:
            return True
        others = (other for other in self._files.with_word(language, name) if other != file)
        if self._in_own_file(file, header) or name.encode() in self._named_outside_code:
            return True
        if not header.owner:
            return self._is_imported_unnamed(file, name) or any(
                self._in_file(one, Declared(file, name)) for one in others
            )
        # A member counts as used wherever its name is, whatever the receiver.
        if any(mentions(self._analysis, other, name) or self._is_in_text(other, name) for other in others):
            self._used_members.add((language, name))
            return True
        return self._is_dispatched_by_prefix(UnitId(file, header.owner), name)

    def _in_own_file(self, file: str, header: Header) -> bool:
        analysis, name = self._analysis, header.name
        for mention in mentions(analysis, file, name):
            is_inside = mention.unit == header.key or mention.unit.startswith(header.key + ".")
            node = analysis.unit(file, mention.unit) if mention.unit == "default" else None
            if not is_inside and not (isinstance(node, ir.Assign) and isinstance(node.value, ir.Name)):
                return True
        if file.endswith((".vue", ".svelte")):  # markup and styles may name it too, and props are read by the parent
            is_prop = name in module_scope(analysis, file).exports
            return is_prop or len(re.findall(rb"\b%b\b" % re.escape(name.encode()), self._files.text(file) or b"")) > 1
        return self._is_in_text(file, name)

    def _in_file(self, file: str, symbol: Declared) -> bool:
        """An import alone is no use, nor is a namesake."""
        analysis, name = self._analysis, symbol.name
        as_member = re.search(rb"\.%b\b(?!;)" % re.escape(name.encode()), self._files.text(file) or b"")
        if (as_member and mentions(analysis, file, name)) or self._is_in_text(file, name):
            return True
        renamed = [one for one in all_imports(analysis, file) if one.name == name != (one.local or one.exported)]
        exports = module_scope(analysis, file).exports
        if renamed or any(local == name != exported for exported, local in exports.items()):
            return True
        meaning = lookup(analysis, file, name)
        is_namesake = isinstance(meaning, Declared) and meaning != symbol and meaning.name == name
        is_imported_locally = any(one.local == name and one.inside for one in all_imports(analysis, file))
        return (is_imported_locally or not is_namesake) and bool(mentions_of_imported(analysis, file, name))

    def _is_in_text(self, file: str, name: str) -> bool:
        """At the end of a string, as `getattr` and dotted paths in settings have it; or in a component's markup."""
        word, text = re.escape(name.encode()), self._files.text(file) or b""
        if file.endswith((".vue", ".svelte")) and re.search(rb"[<:]%b\b" % word, text):
            return True
        return any(not found[1] for found in re.finditer(rb"""(from )?["'`](?:[\w./]+[.:#])?%b["'`]""" % word, text))

    def _is_imported_unnamed(self, file: str, name: str) -> bool:
        """A default export goes by its file's name, in a dynamic import too."""
        exports = module_scope(self._analysis, file).exports
        if any(local == name and exported not in (name, *_UNNAMED) for exported, local in exports.items()):
            return True
        if all(exports.get(key) != name for key in _UNNAMED):
            return False
        stem = name_of(file).partition(".")[0]
        stem = name_of(folder_of(file)) if stem == "index" else stem
        path = re.compile(rb"""[/"']%b[\w./]{0,300}+["'`?]""" % re.escape(stem.encode()))
        importers = (one for one in self._files.with_word("typescript", longest_word(stem)) if one != file)
        return any(path.search(self._files.text(one) or b"") for one in importers)

    def _is_dispatched_by_prefix(self, owner: UnitId, name: str) -> bool:
        """As in `getattr(self, "visit_" + kind)`."""
        prefixes = [name[: cut.end()] for cut in re.finditer(r"[^_]_|[a-z](?=[A-Z])", name)]
        files = {one.file for one in (owner, *ancestry(self._analysis, owner).ancestors)}
        pattern = rb"""["'`](%b)(["'`]\s*\+|\$?\{|%%s)""" % "|".join(map(re.escape, prefixes)).encode()
        return bool(prefixes) and any(re.search(pattern, self._files.text(file) or b"") for file in files)
