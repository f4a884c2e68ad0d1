"""References to a Java declaration, by binding and static types."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from seamline.base.anchors import Anchor
from seamline.semantics.java import javadoc
from seamline.semantics.java.dispatch import accessors, may_run
from seamline.semantics.java.javadoc import Link
from seamline.semantics.java.model import Class, Method, Symbol, Variable
from seamline.semantics.java.scopes import Scope
from seamline.semantics.java.typer import Typer
from seamline.semantics.java.uses import Use
from seamline.semantics.occurrences import Basis, Occurrence
from seamline.semantics.program import Program, headers
from seamline.syntax import ir
from seamline.syntax.java.definitions import CONSTRUCTOR
from seamline.syntax.units import Header


def references_by_file(program: Program, file: str, offset: int) -> Iterator[list[Occurrence]]:
    """For a caller that does other work between files. After an edit it must be dropped and started again."""
    typer = Typer(program)
    symbol = _symbol_at(typer, file, offset)
    if symbol and symbol.at:
        search = _Search(typer, symbol)
        yield from map(search.occurrences, search.files())


def _symbol_at(typer: Typer, file: str, offset: int) -> Symbol | None:
    keys = [key for key in headers(typer.program, file) if _holds(typer.program, file, key, offset)]
    links = [*_code_links(typer, file, keys), *_doc_links(typer, file, lambda start, end: start <= offset < end)]
    here = [(offset == end, use) for start, end, use in links if start <= offset <= end and use.symbols]
    if not here:
        return None

    def rank(pair: tuple[bool, Use]) -> tuple[bool, ...]:
        """The name in `new A()` is A's constructor, if that is written; a declared name is what it declares."""
        ends_here, use = pair
        return ends_here, not use.symbols[0].at, use.kind != "declaration", use.kind != "call"

    symbol = min(here, key=rank)[1].symbols[0]
    return symbol.accesses if isinstance(symbol, Method) and not symbol.at else symbol


class _Search:
    def __init__(self, typer: Typer, symbol: Symbol) -> None:
        self._typer, self._symbol = typer, symbol
        self._methods = (
            [symbol] if isinstance(symbol, Method) else accessors(symbol) if isinstance(symbol, Variable) else []
        )
        self._words = {symbol.name, *(method.name for method in self._methods)}
        # A constructor, or an annotation's `value`, can be used where only its class is named.
        if isinstance(symbol, Method) and (symbol.name == CONSTRUCTOR or symbol.owner.kind == "annotation"):
            self._words = {symbol.owner.name, *self._words - {CONSTRUCTOR}}

    def files(self) -> list[str]:
        symbol, with_word = self._symbol, self._typer.program.files.with_word
        assert symbol.at
        words = self._words
        if _is_local(symbol) or (isinstance(symbol, Method) and "private" in symbol.modifiers):
            words = set()
        elif isinstance(symbol, Variable) and "private" in symbol.modifiers:
            words = {method.name for method in self._methods}
        return sorted({symbol.at.file, *(file for word in words for file in with_word("java", word))})

    def occurrences(self, file: str) -> list[Occurrence]:
        found = {}
        for start, end, use in self._links(file):
            if basis := self._basis(use, file):
                found[start] = Occurrence(file, start, end, use.kind, basis)
        # The import of an overloaded name is a reference to those overloads that the file uses.
        if all(one.kind == "import" for one in found.values()) and self._is_overloaded:
            return []
        return sorted(found.values())

    @property
    def _is_overloaded(self) -> bool:
        return isinstance(self._symbol, Method) and len(self._symbol.owner.methods(self._symbol.name)) > 1

    def _links(self, file: str) -> Iterator[Link]:
        program = self._typer.program
        keys = [key for key, header in headers(program, file).items() if self._may_mention(header, file)]
        yield from _code_links(self._typer, file, keys, lambda use: self._basis(use, file) is not None)
        text, words = program.files.text(file) or b"", [word.encode() for word in self._words]
        yield from _doc_links(self._typer, file, lambda start, end: any(word in text[start:end] for word in words))

    def _may_mention(self, header: Header, file: str) -> bool:
        symbol, units = self._symbol, headers(self._typer.program, file)
        if symbol.at and (symbol.at.file, symbol.at.unit) == (file, header.key):
            return True
        if symbol.name == CONSTRUCTOR and symbol.at and file == symbol.at.file:
            return True  # `this(...)` and an enum's constants name no class
        if symbol.name == header.name == CONSTRUCTOR and self._may_mention(units[header.owner], file):
            return True  # nor does `super(...)`
        return any(header.mentions(word) for word in self._words)

    def _basis(self, use: Use, file: str) -> Basis | None:
        """What makes this use a reference; None if it is not one."""
        if not use.symbols:
            is_call = use.kind == "call"
            names = [one.name for one in self._methods] if is_call else [self._symbol.name] * _is_field(self._symbol)
            return "unresolved" if _spelling(use.node) in names else None
        if use.kind == "declaration":
            return "scope" if use.symbols[0] is self._symbol else None
        matches = [self._matches(symbol, use, file) for symbol in use.symbols]
        if not all(matches):
            return "unresolved" if any(matches) else None
        return "declared-type" if isinstance(use.node, ir.Member) and not isinstance(self._symbol, Class) else "scope"

    def _matches(self, symbol: Symbol, use: Use, file: str) -> bool:
        if not isinstance(symbol, Method):
            return symbol is self._symbol
        return symbol.accesses is self._symbol or any(may_run(method, symbol, use, file) for method in self._methods)


def _is_field(symbol: Symbol) -> bool:
    return isinstance(symbol, Variable) and symbol.owner is not None


def _is_local(symbol: Symbol) -> bool:
    return symbol.kind == "variable" if isinstance(symbol, Class) else symbol.owner is None


def _spelling(node: ir.Node) -> str:
    return node.name if isinstance(node, ir.Member | ir.Keyword) else ir.dotted(node)


def _holds(program: Program, file: str, key: str, offset: int) -> bool:
    start, end = program.span(Anchor(file, key, program.unit(file, key).n))
    return start <= offset <= end or headers(program, file)[key].kind == "imports"


def _code_links(
    typer: Typer, file: str, keys: Iterable[str], wanted: Callable[[Use], bool] = lambda _: True
) -> Iterator[Link]:
    for key in keys:
        for use in filter(wanted, typer.unit(file, key).uses):
            start, end = typer.program.span(Anchor(file, key, use.node.n))
            if isinstance(use.node, ir.Member):
                start = end - len(use.node.name.encode())
            elif isinstance(use.node, ir.Keyword):
                end = start + len(use.node.name.encode())
            if start < end:  # else the name is only implied
                yield start, end, use


def _doc_links(typer: Typer, file: str, wanted: Callable[[int, int], bool]) -> Iterator[Link]:
    text = typer.program.files.text(file) or b""
    for start, end, subject in javadoc.comments(text) if b"/**" in text else ():
        if wanted(start, end) and (scope := _scope_of_declaration(typer, file, subject)):
            yield from javadoc.links(text, start, end, scope)


def _scope_of_declaration(typer: Typer, file: str, start: int) -> Scope | None:
    """None unless something that can have Javadoc starts there."""
    program = typer.program
    if file.endswith("/package-info.java"):
        return Scope(typer.classes.file(file), "")
    for key in reversed(headers(program, file)):
        if _holds(program, file, key, start):
            for number, scope in typer.unit(file, key).scopes.items():
                if program.span(Anchor(file, key, number))[0] == start:
                    return scope
    return None
