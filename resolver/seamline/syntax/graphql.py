"""GraphQL documents as plain data. The only code that knows graphql-core, which is imported on first use."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct

if TYPE_CHECKING:
    from graphql.language import SelectionSetNode


class Field(Struct, frozen=True):
    """A selected field. Its name begins at byte `start`, and its alias, if it has one, at `alias_start`."""

    name: str
    start: int
    alias_start: int
    end: int
    selections: tuple[Selection, ...] = ()


class Fragment(Struct, frozen=True):
    """A spread of the fragment `name`, or with no name an inline one."""

    name: str
    on: str = ""
    span: tuple[int, int] = (0, 0)
    selections: tuple[Selection, ...] = ()


Selection = Field | Fragment


class Definition(Struct, frozen=True):
    """An operation, whose `kind` is `query`, `mutation` or `subscription`; or a `fragment` on a type."""

    kind: str
    name: str
    name_start: int
    end: int
    on: str
    selections: tuple[Selection, ...]


class GraphType(Struct, frozen=True):
    """`fields` pairs each name with the named type that it returns, which is empty if unknown.

    One that `is_open` may have further fields, which a library adds.
    """

    name: str
    fields: tuple[tuple[str, str], ...] = ()
    interfaces: tuple[str, ...] = ()
    is_open: bool = False


class Document(Struct, frozen=True):
    """`roots` pairs each type that a `schema` block names with its kind of operation."""

    definitions: tuple[Definition, ...] = ()
    types: tuple[GraphType, ...] = ()
    roots: tuple[tuple[str, str], ...] = ()
    error: str = ""


@lru_cache(maxsize=4_000)
def parse_document(source: bytes) -> Document:
    """Fields that Apollo Client resolves by itself, marked `@client`, are left out."""
    from graphql import GraphQLSyntaxError
    from graphql import language as ast

    try:
        # In Latin-1 each byte is one character, so that the parser's offsets are those of the file.
        nodes = ast.parse(source.decode("latin-1")).definitions
        definitions = tuple(_definition(node) for node in nodes if isinstance(node, ast.ExecutableDefinitionNode))
    except GraphQLSyntaxError as error:
        return Document(error=error.message)
    except RecursionError:
        return Document(error="It is nested too deep.")
    composite = (
        *(ast.ObjectTypeDefinitionNode, ast.ObjectTypeExtensionNode),
        *(ast.InterfaceTypeDefinitionNode, ast.InterfaceTypeExtensionNode),
    )
    schemas = (node for node in nodes if isinstance(node, ast.SchemaDefinitionNode | ast.SchemaExtensionNode))
    return Document(
        definitions,
        tuple(_type(node) for node in nodes if isinstance(node, composite)),
        tuple((one.type.name.value, one.operation.value) for node in schemas for one in node.operation_types or ()),
    )


def _definition(node: Any) -> Definition:
    is_fragment = node.kind == "fragment_definition"
    return Definition(
        "fragment" if is_fragment else node.operation.value,
        node.name.value if node.name else "",
        (node.name or node).loc.start,
        node.loc.end,
        node.type_condition.name.value if is_fragment else "",
        _selections(node.selection_set),
    )


def _selections(selected: SelectionSetNode | None) -> tuple[Selection, ...]:
    nodes: Any = selected.selections if selected else ()
    remote = (node for node in nodes if all(one.name.value != "client" for one in node.directives or ()))
    return tuple(map(_selection, remote))


def _selection(node: Any) -> Selection:
    if node.kind == "field":
        return Field(
            node.name.value, node.name.loc.start, node.loc.start, node.loc.end, _selections(node.selection_set)
        )
    if node.kind == "fragment_spread":
        return Fragment(node.name.value)
    on = node.type_condition.name.value if node.type_condition else ""
    return Fragment("", on, (node.loc.start, node.loc.end), _selections(node.selection_set))


def _type(node: Any) -> GraphType:
    fields = tuple((field.name.value, _named_type(field.type)) for field in node.fields or ())
    return GraphType(node.name.value, fields, tuple(one.name.value for one in node.interfaces or ()))


def _named_type(node: Any) -> str:
    return str(node.name.value) if node.kind == "named_type" else _named_type(node.type)
