"""The declarations of a file, read straight from tree-sitter so that the draw owes nothing to Seamline."""

from functools import cache
from pathlib import Path

import msgspec
import tree_sitter_java
import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser, Query, QueryCursor


class Declaration(msgspec.Struct, frozen=True):
    """A declared name. Line and column are 1-based, and the column counts characters."""

    name: str
    kind: str
    file: str
    line: int
    col: int

    def __str__(self) -> str:
        return f"{self.kind} {self.name} at {self.file}:{self.line}:{self.col}"


# A capture's name is the kind. `function` and `variable` are refined by what encloses them.
PYTHON = """
(class_definition name: (identifier) @type)
(function_definition name: (identifier) @function)
(assignment left: (identifier) @variable)
(assignment left: (attribute object: (identifier) @_receiver attribute: (identifier) @attribute)
  (#eq? @_receiver "self"))
(parameters [(identifier) @parameter
             (typed_parameter . (identifier) @parameter)
             (default_parameter name: (identifier) @parameter)
             (typed_default_parameter name: (identifier) @parameter)])
"""
JAVA = """
[(class_declaration name: (_) @type) (interface_declaration name: (_) @type) (enum_declaration name: (_) @type)
 (record_declaration name: (_) @type) (annotation_type_declaration name: (_) @type)]
[(method_declaration name: (_) @method) (annotation_type_element_declaration name: (_) @method)]
(constructor_declaration name: (_) @constructor)
(field_declaration declarator: (_ name: (_) @field))
[(constant_declaration declarator: (_ name: (_) @constant)) (enum_constant name: (_) @constant)]
(formal_parameter name: (_) @parameter)
(local_variable_declaration declarator: (_ name: (_) @local))
"""
TYPESCRIPT = """
[(class_declaration name: (_) @type) (abstract_class_declaration name: (_) @type) (enum_declaration name: (_) @type)
 (interface_declaration name: (_) @type) (type_alias_declaration name: (_) @type)]
; Overload signatures are left out: tsserver takes the implementation for the declaration.
[(function_declaration name: (_) @function) (ambient_declaration (function_signature name: (_) @function))]
(class_body (method_definition name: (property_identifier) @method))
[(interface_body (method_signature name: (property_identifier) @method))
 (object_type (method_signature name: (property_identifier) @method))
 (abstract_method_signature name: (property_identifier) @method)]
[(public_field_definition name: (_) @field) (property_signature name: (property_identifier) @field)]
(enum_body [(property_identifier) @constant (enum_assignment name: (property_identifier) @constant)])
(variable_declarator name: (identifier) @variable)
[(required_parameter pattern: (identifier) @parameter) (optional_parameter pattern: (identifier) @parameter)]
"""
GRAMMARS = {
    ".py": (tree_sitter_python.language, PYTHON),
    ".java": (tree_sitter_java.language, JAVA),
    ".ts": (tree_sitter_typescript.language_typescript, TYPESCRIPT),
    ".tsx": (tree_sitter_typescript.language_tsx, TYPESCRIPT),
}
TYPE_BODIES = {"class_definition", "class_body", "interface_body", "object_type", "enum_body"}
LOCAL_SCOPES = {"function_definition", "statement_block", "formal_parameters", "for_statement"}
NOT_ASKED = {"self", "cls", "constructor", "_"}


def declarations(root: Path, file: str) -> list[Declaration]:
    """Each symbol once, at its first binding, in the order of the file."""
    suffix = Path(file).suffix
    parser, query = _grammar(suffix)
    source = (root / file).read_text(encoding="utf-8-sig").encode()
    captures = QueryCursor(query).captures(parser.parse(source).root_node)
    names = [(node, capture) for capture, nodes in captures.items() if capture != "_receiver" for node in nodes]
    found: dict[tuple[int, str], Declaration] = {}
    for node, capture in sorted(names, key=lambda pair: pair[0].start_byte):
        name = source[node.start_byte : node.end_byte].decode()
        owner = _owner(node, TYPE_BODIES if capture == "attribute" else TYPE_BODIES | LOCAL_SCOPES)
        # Java never binds one symbol twice: its overloads are separate symbols.
        symbol = (node.id if suffix == ".java" else owner.id, name)
        if name not in NOT_ASKED and symbol not in found:
            column = len(source[node.start_byte - node.start_point.column : node.start_byte].decode())
            found[symbol] = Declaration(name, _kind(capture, node, owner), file, node.start_point.row + 1, column + 1)
    return list(found.values())


@cache
def _grammar(suffix: str) -> tuple[Parser, Query]:
    load, patterns = GRAMMARS[suffix]
    language = Language(load())
    return Parser(language), Query(language, patterns)


def _owner(name: Node, scopes: set[str]) -> Node:
    """The nearest scope around the declaration that `name` names, or the file."""
    node = name.parent or name
    while node.parent:
        node = node.parent
        if node.type in scopes:
            break
    return node


def _kind(capture: str, name: Node, owner: Node) -> str:
    declaration = name.parent or name
    value = declaration.child_by_field_name("value")
    match capture:
        case "function" if owner.type in TYPE_BODIES:
            return "method"
        case "variable" if owner.type in LOCAL_SCOPES:
            return "local"
        case "variable" if owner.type in TYPE_BODIES:
            return "field"
        case "variable":
            return "function" if value and value.type in ("arrow_function", "function_expression") else "constant"
        case "attribute":
            return "field"
        case "parameter" if any(child.type == "accessibility_modifier" for child in declaration.children):
            return "field"
        case "field" if declaration.parent and _is_static_final(declaration.parent.children[0]):
            return "constant"
    return capture


def _is_static_final(modifiers: Node) -> bool:
    return modifiers.type == "modifiers" and {"static", "final"} <= {child.type for child in modifiers.children}
