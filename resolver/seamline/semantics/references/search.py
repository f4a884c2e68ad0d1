"""The search for references. The word index proposes files, the text proposes units, and the typer decides."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from seamline.base.anchors import Anchor
from seamline.base.memo import Cancelled
from seamline.semantics.java import references as java
from seamline.semantics.names import module_scope
from seamline.semantics.occurrences import Basis, Occurrence, OccurrenceKind
from seamline.semantics.program import Program, parsed
from seamline.semantics.references.scopes import Target, Targets
from seamline.semantics.references.sites import Site, Unit, holder, position
from seamline.semantics.references.typers import typer_for
from seamline.semantics.symbols import Foreign, ModuleSymbol
from seamline.semantics.users import possible_importers
from seamline.source.paths import language_of
from seamline.source.words import longest_word
from seamline.syntax import ir
from seamline.syntax.units import WHOLE_MODULE

_Result = TypeVar("_Result")
_Identity = Anchor | ModuleSymbol | Foreign
_MAX_LOADED_UNITS = 2000  # a typer forgets nothing, so a long search starts new ones
_DOC_LINK = re.compile(rb"(?:\{@link(?:code|plain)?|\* @see)\s+([\w$.#]+)")
_COMMONJS = "exports."  # starts the name that `exports.name = ...` declares
_UNNAMED_EXPORTS = ("default", WHOLE_MODULE)


def references_at(program: Program, file: str, offset: int) -> list[Occurrence]:
    """The whole search at once. It can be cancelled between files."""
    return completed(search_references(program, file, offset), program.memo.cancelled)


def completed(steps: Generator[None, None, _Result], cancelled: Callable[[], bool] = lambda: False) -> _Result:
    while not cancelled():
        try:
            next(steps)
        except StopIteration as end:
            result: _Result = end.value
            return result
    raise Cancelled


def search_references(program: Program, file: str, offset: int) -> Generator[None, None, list[Occurrence]]:
    """Yields between files. After an edit it must be dropped and started again."""
    if language_of(file) == "java":
        found: list[Occurrence] = []
        for more in java.references_by_file(program, file, offset):
            found += more
            yield
        return found
    return (yield from _Search(program, file).run(offset)) if language_of(file) else []


class _Search:
    def __init__(self, program: Program, file: str) -> None:
        self._program, self._file = program, file
        self._typer = typer_for(program, file)
        self._is_python = language_of(file) == "python"
        self._own: set[_Identity] = set()
        self._declarations: set[_Identity] = set()
        self._family: set[_Identity] = set()
        self._is_member = False
        self._pending: list[tuple[str, str]] = []  # a file, and a word to look for in it
        self._queued: set[tuple[str, str]] = set()

    def run(self, offset: int) -> Generator[None, None, list[Occurrence]]:
        asked = self._sites_at(offset)
        own = [target for site in asked for target in self._meaning(site)]
        if not own:
            return []
        self._own, self._family = _identities(own), _identities(family := self._typer.family(tuple(own)))
        # Overloads are one declaration to tsserver. To pyright each further `def` is a use, like an assignment.
        first = next((site for site in asked if site in own), own[0])
        self._declarations = _identities([first] if self._is_python or _is_assigned_member(first) else own)
        self._is_member = any(isinstance(one, Site) and _is_member(one) for one in own)
        word = asked[0].word.removeprefix(_COMMONJS)
        if all(isinstance(one, Site) and self._is_private(one) for one in family):
            self._queue([self._file], word)
        else:
            self._queue_everywhere(word)
        for target in own:
            if isinstance(target, Site) and not self._is_python and self._program.files.exists(target.unit.file):
                self._queue([target.unit.file], target.word.removeprefix(_COMMONJS))
        found: dict[tuple[str, int], Occurrence] = {}
        for file, word in self._pending:
            yield
            if len(self._typer.units) > _MAX_LOADED_UNITS:
                self._typer = typer_for(self._program, file)
            for one in self._in_file(file, word):
                if one.start < one.end and (one.basis != "unresolved" or (one.file, one.start) not in found):
                    found[one.file, one.start] = one
        return sorted(found.values())

    # Where to look

    def _sites_at(self, offset: int) -> list[Site]:
        """Two if they share the word, as the key and the value of `{ name }` do."""
        text = self._program.files.text(self._file) or b""
        line = text.rfind(b"\n", 0, offset) + 1
        for match in re.compile(rb"#?[\w$\x80-\xff]+").finditer(text, line):
            if match.end() >= offset:
                word = match[0].decode(errors="replace")
                sites = self._sites(self._file, word, [match.start()]) if match.start() <= offset else ()
                return [site for site in sites if self._typer.units.span(site) == match.span()]
        return []

    def _is_private(self, declaration: Site) -> bool:
        """Whether no other file can name it."""
        if declaration.unit.file != self._file or _is_member(declaration):
            return False
        owner = holder(declaration)
        if owner and isinstance(owner.node, ir.Param):
            return not self._is_python  # a keyword argument names it
        return bool(owner and owner.enclosing(ir.Func))

    def _queue(self, files: list[str], word: str) -> None:
        self._pending += [(file, word) for file in files if (file, word) not in self._queued]
        self._queued.update((file, word) for file in files)

    def _queue_everywhere(self, word: str) -> None:
        self._queue(
            self._program.files.with_word("python" if self._is_python else "typescript", longest_word(word)), word
        )

    def _follow(self, site: Site) -> None:
        """TypeScript's references go on under each name that an import or an export gives."""
        file, node = site.unit.file, site.node
        exported = [name for name, local in module_scope(self._program, file).exports.items() if local == site.word]
        if isinstance(node, ir.Import):
            self._queue([file] if node.local else [], node.local)
            exported += [node.exported] if node.exported else []
        for name in exported:
            if name in _UNNAMED_EXPORTS:
                self._queue(possible_importers(self._program, file, name), name)
            else:
                self._queue_everywhere(name)

    def _sites(self, file: str, word: str, offsets: list[int]) -> Iterator[Site]:
        """Those that spell the word, in the units that cover one of the offsets."""
        for key, table in parsed(self._program, file).spans.items():
            spans = memoryview(table).cast("I")
            index = bisect_left(offsets, min(spans, default=0))
            if spans and index < len(offsets) and offsets[index] < max(spans):
                yield from self._spelling(self._typer.units.unit(file, key), word)

    def _spelling(self, unit: Unit, word: str) -> Iterator[Site]:
        for site in unit.named.get(word, ()):
            is_quoted = self._is_python and isinstance(site.node, ir.Str) and self._typer.in_type(site)
            if site.word == word and not is_quoted and not isinstance(site.node, ir.Deferred):
                yield site
        yield from () if self._is_python else (one for one in unit.named.get(_COMMONJS + word, ()) if holder(one))
        for text, sites in list(unit.named.items()) if self._is_python else ():
            for site in sites if word in text else ():
                if isinstance(site.node, ir.Str) and self._typer.in_type(site):
                    quoted = self._typer.units.quoted(site)
                    yield from self._spelling(quoted.unit, word) if quoted else ()

    # What is found

    def _meaning(self, site: Site) -> Targets:
        try:
            return self._typer.meaning(site)
        except RecursionError:
            return ()

    def _is_sought(self, targets: Targets) -> bool:
        return not self._family.isdisjoint(_identities(self._typer.family(targets)))

    def _has_unknown_receiver(self, site: Site) -> bool:
        with suppress(RecursionError):
            return isinstance(site.node, ir.Member) and self._typer.is_unknown(self._typer.type_of(site[site.node.obj]))
        return True

    def _in_file(self, file: str, word: str) -> Iterator[Occurrence]:
        text = self._program.files.text(file) or b""
        if word in _UNNAMED_EXPORTS and not self._is_python and not self._is_member:
            units = (self._typer.units.unit(file, key) for key in self._typer.units.headers(file))
            sites: Iterator[Site] = (
                site for unit in units for name in _UNNAMED_EXPORTS for site in unit.named.get(name, ())
            )
        else:
            offsets = [match.start() for match in re.finditer(re.escape(word.encode()) + rb"(?![\w$])", text)]
            sites = self._sites(file, word, offsets)
        for site in sites:
            targets = self._meaning(site)
            if self._is_sought(targets):
                if not self._is_python and not self._is_member:
                    self._follow(site)
                if not (isinstance(site.node, ir.Import) and site.node.name in _UNNAMED_EXPORTS and site.node.local):
                    yield Occurrence(file, *self._typer.units.span(site), self._kind(site, targets), self._basis(site))
            elif not targets and self._is_member and self._has_unknown_receiver(site):
                yield Occurrence(file, *self._typer.units.span(site), self._kind(site, ()), "unresolved")
        if not self._is_python:
            yield from self._doc_links(file, text, word)

    def _doc_links(self, file: str, text: bytes, word: str) -> Iterator[Occurrence]:
        typer = self._typer
        for link in _DOC_LINK.finditer(text):
            targets: Targets = ()
            for index, part in enumerate(re.finditer(rb"[\w$]+", link[1]) if word.encode() in link[1] else ()):
                name = part[0].decode()
                if index:
                    owners = typer.value_of(targets)
                    classes = [
                        one.up for one in targets if isinstance(one, Site) and isinstance(one.up.node, ir.ClassDef)
                    ]
                    targets = typer.member_targets(owners + sum(map(typer.instance, classes), ()), name)
                else:
                    targets = typer.followed(typer.top_level(file, name))
                if name == word and self._is_sought(targets):
                    yield Occurrence(file, link.start(1) + part.start(), link.start(1) + part.end(), "doc", "scope")

    def _kind(self, site: Site, targets: Targets) -> OccurrenceKind:
        parent, owner = site.up, holder(site)
        if isinstance(site.node, ir.Import) or isinstance(parent.node, ir.Import):
            return "import"
        if site.anchor in self._declarations and not site.unit.quoted_spans:
            return "declaration"
        if owner and site in targets and site.anchor not in self._own:
            return "override"
        if owner or isinstance(site.node, ir.Keyword):
            return "write"
        if isinstance(parent.node, ir.Entry) and parent.node.key is site.node and not self._is_python:
            return "read" if holder(parent) else "write"
        whole = parent if isinstance(parent.node, ir.Index) and parent.node.obj is site.node else site
        match whole.up.node:
            case ir.Call(callee=callee) | ir.Jsx(tag=callee) if callee is whole.node:
                return "call"
            case ir.ClassDef(bases=bases, interfaces=interfaces) if position(whole.node, bases + interfaces) >= 0:
                return "inherit"
        return "type" if self._typer.in_type(site) else "read"

    def _basis(self, site: Site) -> Basis:
        if not self._is_member or isinstance(site.node, ir.Name | ir.Import):
            return "scope"
        if not isinstance(site.node, ir.Member):
            return "inferred-type"
        receiver = site[site.node.obj]
        targets = self._meaning(receiver) if ir.dotted(receiver.node) else ()
        is_class = any(isinstance(one, Site) and isinstance(one.up.node, ir.ClassDef) for one in targets)
        is_declared = is_class or receiver.word in ("self", "cls", "this") or self._typer.declared_type(targets)
        return "declared-type" if is_declared else "inferred-type"


def _identities(targets: Iterable[Target]) -> set[_Identity]:
    """Unlike sites, these mean the same to every typer."""
    return {target.anchor if isinstance(target, Site) else target for target in targets}


def _is_assigned_member(target: Target) -> bool:
    return isinstance(target, Site) and isinstance(target.node, ir.Member)


def _is_member(declaration: Site) -> bool:
    owner = holder(declaration)
    if not isinstance(declaration.node, ir.Name) or owner is None:
        return isinstance(declaration.node, ir.Member | ir.Str)
    if isinstance(owner.node, ir.Param):
        return bool(owner.node.modifiers)
    scope = owner.enclosing(ir.Func, ir.ClassDef)
    return scope is not None and isinstance(scope.node, ir.ClassDef)
