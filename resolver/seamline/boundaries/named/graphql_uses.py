"""GraphQL's sites: the fields in a document, and the places where its operation is sent.

An operation is sent wherever its constant or its imported file is used, or a name that GraphQL Code Generator
derives from the operation's. Those names are read by that convention, as the generated code is often not committed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.boundaries.named.graphql_fields import (
    Operation,
    definitions_in,
    files_defining,
    nearest_file,
    possible_document_files,
    selected_in,
)
from seamline.boundaries.named.links import Boundary, NamedSite, named_site, operations, refused, unlinked
from seamline.rules.analysis import Analysis
from seamline.rules.graphql import Embedded, document_files, documents_in
from seamline.rules.slices import local_binders
from seamline.semantics.names import lookup, module_scope
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.source.paths import GRAPHQL_SUFFIXES, folder_of, joined, language_of
from seamline.syntax import ir
from seamline.syntax.graphql import Definition

_KINDS = "(?:Query|Mutation|Subscription)"
_GENERATED = re.compile(rf"(\w+)(?:Document|GQL)|use(\w+?)(?:Lazy|Suspense)?({_KINDS})")
_OPERATION = re.compile(rb"(?:\s|#[^\n]*+)*+(?:\{|(?:query|mutation|subscription|fragment)\b)")
_CACHE_ONLY = ("readQuery", "writeQuery", "updateQuery")


def _files(analysis: Analysis) -> Iterator[str]:
    for file in possible_document_files(analysis) if operations(analysis, "graphql") else ():
        names = [name for definition, _ in definitions_in(analysis, file) for name in _generated_names(definition)]
        held = (one.literal.unit for one in documents_in(analysis, file) if one.literal and _has_operation(one))
        names += (name for unit in held for name in headers(analysis, file)[unit].binds)
        yield from (user for name in names for user in analysis.files.with_word("typescript", name))
        if names or documents_in(analysis, file) or _imported_files(analysis, file):
            yield file


def _has_operation(held: Embedded) -> bool:
    return any(not definition.on for definition in held.document.definitions)


def _generated_names(definition: Definition) -> list[str]:
    name, kind = definition.name[:1].upper() + definition.name[1:], definition.kind.title()
    hooks = (
        f"use{stem}{variant}{kind}" for stem in {name, name.removesuffix(kind)} for variant in ("", "Lazy", "Suspense")
    )
    return [f"{name}Document", f"{name}GQL", *hooks] if name and not definition.on else []


def _sites(analysis: Analysis, file: str) -> Iterator[NamedSite]:
    yield from selected_in(analysis, file).sites
    if not operations(analysis, "graphql"):
        return
    yield from _unparsed(analysis, file)
    if language_of(file) != "typescript":
        return
    scope = module_scope(analysis, file)
    sent = {name: own for name in (*scope.imports, *scope.bound) if (own := _operations_named(analysis, file, name))}
    for key, header in headers(analysis, file).items():
        is_generated = header.name in sent and bool(_GENERATED.fullmatch(header.name))
        if header.kind != "imports" and not is_generated and any(map(header.mentions, (*sent, "require"))):
            yield from _uses(analysis, Anchor(file, key, 0), sent)


def _unparsed(analysis: Analysis, file: str) -> Iterator[NamedSite]:
    """A document with a syntax error is one request that could not be read. A string may be no document at all."""
    for held in documents_in(analysis, file):
        parent = analysis.nodes_down_to(held.literal)[-2:][0] if held.literal else None
        is_tagged = type(parent) is ir.Call and ir.dotted(parent.callee) in ("gql", "graphql")
        is_operation = _OPERATION.match(analysis.files.text(file) or b"", held.start)
        if held.document.error and is_operation and (is_tagged or held.literal is None):
            extent = held.literal or Anchor.of_span(file, 0, len(analysis.files.text(file) or b""))
            at = Anchor.of_span(file, held.start, held.start)
            reason = f"the GraphQL document does not parse. {held.document.error.removesuffix('.')}"
            yield named_site(analysis, at, extent, [refused(unlinked(None, "{…}", at), "unknown-url", reason)])


def _uses(analysis: Analysis, unit: Anchor, sent: dict[str, tuple[Operation, ...]]) -> Iterator[NamedSite]:
    for node in ir.walk(analysis.unit(unit.file, unit.unit)):
        own = sent.get(node.id, ()) if type(node) is ir.Name else ()
        if type(node) is ir.Call and ir.dotted(node.callee) == "require" and node.args:
            own = _operations_in_file(analysis, unit.file, node.args[0].value) if type(node.args[0]) is ir.Str else ()
        at = Anchor(unit.file, unit.unit, node.n)
        links = [
            replace(link, clues=(Clue(f"sends the operation `{one.name or 'query'}`", one.at), *link.clues))
            for one in own
            for link in one.links
            if link.route  # what is wrong with a field is reported at the field
        ]
        if links and _sends(analysis.nodes_down_to(at)):
            yield named_site(analysis, at, at, links)


def _sends(path: list[ir.Node]) -> bool:
    """Not its declaration or export, a type, a part of another document, or a look into the cache."""
    *above, node = path
    parent = above[-1] if above else None
    if type(node) is ir.Name and node.id in local_binders(path):
        return False
    if type(parent) is ir.Assign and (len(above) == 1 or parent.target is node):
        return False
    if type(parent) is ir.Func and parent.name is node:
        return False
    call = next((one for one in reversed(above) if type(one) is ir.Call), None)
    is_cached = call is not None and type(call.callee) is ir.Member and call.callee.name in _CACHE_ONLY
    is_typeof = type(parent) is ir.Unary and parent.op == "typeof"
    return not is_cached and not is_typeof and not isinstance(parent, ir.Template | ir.Param)


def _operations_named(analysis: Analysis, file: str, name: str) -> tuple[Operation, ...]:
    imported = module_scope(analysis, file).imports.get(name)
    if imported and imported.module.endswith(GRAPHQL_SUFFIXES):
        own = _operations_in_file(analysis, file, imported.module)
        return tuple(one for one in own if one.name == imported.name) or own
    symbol = lookup(analysis, file, name)
    if type(symbol) is Declared:
        return _operations_of(analysis, symbol)
    return _generated_from(analysis, imported.name, file) if imported else ()


@query
def _operations_of(analysis: Analysis, symbol: Declared) -> tuple[Operation, ...]:
    """Those that a constant holds, or that a generated name stands for."""
    unit = module_scope(analysis, symbol.file).units[symbol.name][0]
    held = (one for one in selected_in(analysis, symbol.file).operations if one.holder and one.holder.unit == unit)
    own = tuple(one for one in held if one.holder and _is_whole_value(analysis.nodes_down_to(one.holder)))
    if own or not _GENERATED.fullmatch(symbol.name):
        return own
    generated = _generated_from(analysis, symbol.name, symbol.file)
    if symbol.name.endswith("Document"):  # its syntax tree, which has the operation's name
        texts = (
            {node.value for node in ir.walk(analysis.unit(symbol.file, unit)) if type(node) is ir.Str}
            if generated
            else ()
        )
        return tuple(one for one in generated if one.name in texts)
    header = headers(analysis, symbol.file)[unit]
    return tuple(one for one in generated if header.mentions(f"{one.name[:1].upper()}{one.name[1:]}Document"))


def _is_whole_value(path: list[ir.Node]) -> bool:
    """The constant is the document itself, not a function or an object that has one inside."""
    return type(path[0]) is ir.Assign and all(isinstance(one, ir.Call | ir.Cast) for one in path[1:-1])


def _generated_from(analysis: Analysis, name: str, client: str) -> tuple[Operation, ...]:
    if not (parts := _GENERATED.fullmatch(name)):
        return ()
    stems = [parts[1]] if parts[1] else [parts[2], parts[2] + parts[3]]
    for written in (one for stem in stems for one in (stem, stem[:1].lower() + stem[1:])):
        if file := nearest_file(files_defining(analysis, written), client):
            return tuple(one for one in selected_in(analysis, file).operations if one.name == written)
    return ()


def _imported_files(analysis: Analysis, file: str) -> bool:
    text = analysis.files.text(file) or b""
    return any(f"{suffix}{quote}".encode() in text for suffix in GRAPHQL_SUFFIXES for quote in "'\"")


def _operations_in_file(analysis: Analysis, client: str, specifier: str) -> tuple[Operation, ...]:
    """A bundler's alias is not read: the rest of the path picks the file."""
    if not specifier.endswith(GRAPHQL_SUFFIXES):
        return ()
    ending = joined(folder_of(client), specifier) if specifier.startswith(".") else "/" + specifier.partition("/")[2]
    file = nearest_file([one for one in document_files(analysis) if one.endswith(ending)], client)
    return selected_in(analysis, file).operations if file else ()


GRAPHQL = Boundary(_files, _sites)
