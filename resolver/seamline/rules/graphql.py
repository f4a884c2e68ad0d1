"""The kit for GraphQL: the documents in a file, the types that they declare, and the endpoint of a resolver."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import firewall_query, query
from seamline.domain.facts import Application, Endpoint, Fact, Guard, Handler
from seamline.domain.operations import BY_NAME, MUTATION, QUERY, SUBSCRIPTION, operation_path
from seamline.domain.values import Identity
from seamline.rules.context import Project
from seamline.source.paths import GRAPHQL_SUFFIXES, Language, language_of
from seamline.syntax import ir
from seamline.syntax.graphql import Document, GraphType, parse_document

ROOTS = {"Query": QUERY, "Mutation": MUTATION, "Subscription": SUBSCRIPTION}
_LANGUAGES: tuple[Language, ...] = ("typescript", "python", "java")
_OPENING = re.compile(
    rb"""["'`](?:\s|\\n|#[^\n]{0,1000}+\n|\$\{[\w.]*+\})*+(?:(?:query|mutation|subscription)\b\s*+\w*+\s*+[({@]"""
    rb"""|fragment\s++\w++\s++on\b|(?:extend\s++)?(?:type|interface|input|enum)\s++\w++[^{}=\n"'`]{0,200}\{"""
    rb"""|(?:extend\s++)?schema\s*+[{@]|scalar\s++[A-Z]|union\s++\w++\s*+=|directive\s++@)"""
    # The tags that GraphQL's own tools look for.
    rb"""|(?:\b(?:gql|graphql)\s*+\(?|/\* ?GraphQL ?\*/)\s*+["'`]|`#graphql"""
    # The short form of a query, where it is named as one.
    rb"""|\bquery["']?\s*+[:=]\s*+["'`]++(?=\s*+\{\s*+\w++\s*+[({}])"""
)
_QUOTE = re.compile(rb"""[a-zA-Z]*(\"\"\"|'''|["'`])""")
_ESCAPE = re.compile(rb"""\\[nrt\n]|\\(?=["'`])""")
_DECLARES_TYPES = re.compile(rb"\b(?:type|interface)\s++\w++[^{}=;]{0,300}\{|\bschema\s*+\{")


class Embedded(Struct, frozen=True):
    """A document that begins at byte `start` of its file. `literal` is its string, unless it is the whole file."""

    document: Document
    start: int = 0
    literal: Anchor | None = None


def document_files(project: Project) -> tuple[str, ...]:
    return project.files.matching(r"\.(graphqls?|gql)$")


@query
def documents_in(project: Project, file: str) -> tuple[Embedded, ...]:
    """A string counts if it parses as GraphQL, whatever it is handed to."""
    text = project.files.text(file) or b""
    if file.endswith(GRAPHQL_SUFFIXES):
        return (Embedded(parse_document(text)),) if text.strip() else ()
    documents: list[Embedded] = []
    end = 0
    for opening in _OPENING.finditer(text) if language_of(file) and not file.endswith(".d.ts") else ():
        is_tag = opening[0][:1] not in b"\"'`"
        inside = opening.end() if is_tag else opening.start() + 1
        if inside >= end and (literal := _literal_at(project, file, inside)):
            start, end = project.span(literal)
            if quote := _QUOTE.match(text, start):
                body = (quote.end(), end - len(quote[1]))
                documents.append(Embedded(_parsed_literal(project, literal, text, *body), body[0], literal))
    return tuple(documents)


def _literal_at(project: Project, file: str, offset: int) -> Anchor | None:
    """Generated code repeats each document as a key and as a type, which send nothing."""
    unit, path = project.path_to(file, offset)
    if not path or not isinstance(node := path[-1], ir.Str | ir.Template):
        return None
    parent = path[-2] if len(path) > 1 else None
    if type(parent) is ir.Param or (type(parent) is ir.Entry and parent.key is node):
        return None
    is_typed = any(type(one) is ir.Assign and one.declares == "type" for one in path)
    return None if is_typed else Anchor(file, unit, (parent if type(parent) is ir.Template else node).n)


def _parsed_literal(project: Project, literal: Anchor, text: bytes, start: int, end: int) -> Document:
    """What is interpolated is mostly a fragment, and is blanked. If that does not parse, it is taken for a value:
    where the syntax demands one, or failing that everywhere inside braces.
    """
    node = project.node(literal)
    texts = [one for one in node.parts if type(one) is ir.Str] if type(node) is ir.Template else []
    kept = [project.span(Anchor(literal.file, literal.unit, one.n)) for one in texts] or [(start, end)]
    document = Document()
    for values in ("nowhere", "where demanded", "inside"):
        source, position = b"", start
        for first, last in (*kept, (end, end)):
            is_demanded = source.rstrip().endswith((b":", b"{", b"..."))
            is_inside = source.count(b"{") > source.count(b"}")
            is_value = is_inside and (values == "inside" or (values == "where demanded" and is_demanded))
            source += (b"_" if is_value else b" ") * (first - position) + text[first:last]
            position = last
        document = parse_document(_ESCAPE.sub(lambda escape: b" " * len(escape[0]), source))
        if not document.error:
            break
    return document


@firewall_query
def _declared_in(project: Project, file: str) -> tuple[Document, ...]:
    """Without operations and positions, so that most edits leave it equal."""
    text = project.files.text(file) or b""
    openings = (text,) if file.endswith(GRAPHQL_SUFFIXES) else (one[0] for one in _OPENING.finditer(text))
    may_declare = any(_DECLARES_TYPES.search(one) or not one.endswith((b"(", b"{", b"on")) for one in openings)
    documents = (
        (one.document for one in documents_in(project, file)) if may_declare and _DECLARES_TYPES.search(text) else ()
    )
    return tuple(Document(types=one.types, roots=one.roots) for one in documents if one.types or one.roots)


class Schema:
    """The types of all the workspace's schemas together, with each root type under its usual name."""

    def __init__(self, types: Iterator[GraphType], renamed_roots: dict[str, str]) -> None:
        self.renamed_roots = renamed_roots
        self.fields: dict[str, dict[str, dict[str, None]]] = {}  # a type's fields, each with the types it returns
        self.interfaces: dict[str, dict[str, None]] = {}
        self.implementations: dict[str, dict[str, None]] = {}
        self.open: set[str] = set()
        for declared in types:
            name = self.usual_name(declared.name)
            self.open.update([name] if declared.is_open else [])
            fields = self.fields.setdefault(name, {})
            for field, returned in declared.fields:
                fields.setdefault(field, {}).update({self.usual_name(returned): None} if returned else {})
            for interface in declared.interfaces:
                self.interfaces.setdefault(name, {})[interface] = None
                self.implementations.setdefault(interface, {})[name] = None

    def usual_name(self, name: str) -> str:
        return self.renamed_roots.get(name, name)

    def is_for_mutations(self, name: str) -> bool:
        """A type that only mutations return, as one that groups them does."""
        returning = {parent for parent, fields in self.fields.items() if any(name in one for one in fields.values())}
        return returning == {"Mutation"}


@query
def _schema_documents(project: Project) -> tuple[Document, ...]:
    def holding(language: Language, *words: str) -> set[str]:
        return {file for word in words for file in project.files.with_word(language, word, tests=False)}

    signs = ("Query", "Mutation", "Subscription", "gql", "graphql", "GraphQL")
    files = {file for language in _LANGUAGES for file in holding(language, "type") & holding(language, *signs)}
    files.update(file for file in document_files(project) if not project.files.is_test(file))
    return tuple(document for file in sorted(files) for document in _declared_in(project, file))


def schema_with(project: Project, further: Iterator[GraphType]) -> Schema:
    documents = _schema_documents(project)
    roots = {name: kind.title() for document in documents for name, kind in document.roots}
    return Schema((one for types in (*(one.types for one in documents), further) for one in types), roots)


@query
def written_schema(project: Project) -> Schema:
    """What is declared in GraphQL's own language, in files and in strings."""
    return schema_with(project, iter(()))


def operation_name(parent: str, field: str) -> str:
    """A root field goes by its own name, and any other by its type's too."""
    return field if parent in ROOTS else f"{parent}.{field}"


def resolver_facts(
    parent: str, field: str, handler: Handler, at: Anchor, guards: tuple[Guard, ...] = (), method: str = QUERY
) -> tuple[Fact, Fact]:
    """Which schema a resolver ends up in is seldom written down, so each file counts as a server."""
    server, path = Identity(Anchor.in_text(at.file)), operation_path("graphql", operation_name(parent, field))
    checks = tuple(guard.check for guard in guards if guard.check)
    endpoint = Endpoint(server, (ROOTS.get(parent, method),), path, handler, at, injects=checks, guards=guards)
    return Application(server, BY_NAME), endpoint
