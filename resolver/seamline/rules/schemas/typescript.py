"""TypeScript's types as schemas. What it cannot read is `ANY`, and an object with such a part is open."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.schemas import (
    ANY,
    BOOLEAN,
    FILE,
    NULL,
    NUMBER,
    STRING,
    Field,
    ListOf,
    MapOf,
    Named,
    Object,
    Scalar,
    Schema,
    alternatives,
    constant,
    one_of,
)
from seamline.domain.values import External, text
from seamline.rules.schemas.library import FieldContext, schema_in
from seamline.rules.schemas.validators import merged_objects
from seamline.semantics.names import lookup, member_of, module_scope
from seamline.semantics.symbols import Declared, Foreign, ModuleSymbol, Symbol
from seamline.syntax import ir

FOREIGN_TYPE = "<type>"  # a library's type is named: the argument is its path
Bindings = tuple[tuple[str, Schema], ...]

_KEYWORDS: dict[str, Schema] = {
    "string": STRING,
    "number": NUMBER,
    "boolean": BOOLEAN,
    "null": NULL,
    "undefined": NULL,
    "void": NULL,
}
_KEYWORDS |= {"Date": Scalar("string", "date-time"), "File": FILE, "Blob": FILE}
# By last name. Each stands for its first argument, at least as far as fields go.
_TRANSPARENT = frozenset(
    {
        "Promise",
        "PromiseLike",
        "Awaited",
        "Observable",
        "Readonly",
        "NonNullable",
        "Ref",
        "infer",
        "input",
        "output",
        "TypeOf",
    }
)
_ENVELOPES = {
    "AxiosResponse": "data",
    "AxiosPromise": "data",
    "UseQueryResult": "data",
    "SWRResponse": "data",
    "HttpResponse": "body",
}
_MAX_NESTING = 4


def declared_schema(at: Anchor, name: str = "") -> Named:
    """The type that is written at an anchor."""
    return Named(name, at, _read_written, (at,))


def _read_written(run: FieldContext, at: Anchor) -> Schema:
    *around, node = run.project.nodes_down_to(at) or [ir.Other(0, "missing")]
    variables = (
        param for holder in around if isinstance(holder, ir.Func | ir.ClassDef) for param in holder.type_params
    )
    return TypeReader(run, at, tuple((ir.dotted(param.target), ANY) for param in variables)).schema(node)


def _read_declaration(run: FieldContext, symbol: Declared, arguments: tuple[Schema, ...]) -> Schema:
    """An alias, an enum, a class, or interfaces of one name merged."""
    parts = []
    for key in module_scope(run.project, symbol.file).units.get(symbol.name, ()):
        node, at = run.project.unit(symbol.file, key), Anchor(symbol.file, key, 0)
        if type(node) is ir.Assign and node.declares == "type" and node.type and node.value:
            return TypeReader(run, at, _bound(ir.children(node.value), arguments)).schema(node.type)
        if type(node) is ir.ClassDef and node.kind != "namespace":
            parts.append(TypeReader(run, at, _bound(node.type_params, arguments)).schema(node))
    return parts[0] if len(parts) == 1 else intersection(run, parts) if parts else ANY


def _bound(parameters: Iterable[ir.Node], arguments: tuple[Schema, ...]) -> Bindings:
    names = [ir.dotted(param.target) for param in parameters if type(param) is ir.Param]
    return tuple(
        (name, arguments[position] if position < len(arguments) else ANY) for position, name in enumerate(names)
    )


def intersection(run: FieldContext, schemas: Iterable[Schema]) -> Object:
    """All their fields; a later one overrides."""
    return merged_objects([run.expand(schema) for schema in schemas], "ignored")


def reshaped(whole: Schema, operation: str, names: Iterable[object] | None = ()) -> Schema:
    """By `pick`, `omit`, `partial` or `required`. The last two apply to the named fields, or with no name to all."""
    if type(whole) is not Object or names is None:
        return ANY
    chosen = set(names)
    if operation in ("pick", "omit"):
        return replace(
            whole,
            fields=tuple(field for field in whole.fields if (field.source_name in chosen) == (operation == "pick")),
        )
    changed = (
        replace(field, required=operation == "required") if field.name in chosen or not chosen else field
        for field in whole.fields
    )
    return replace(whole, fields=tuple(changed))


def _nesting(schema: Schema) -> int:
    """How deep type arguments go. A generic type that wraps its own argument would otherwise never end."""
    inner = schema.key[-1] if type(schema) is Named else (schema.item,) if type(schema) is ListOf else ()
    return 1 + max(map(_nesting, inner), default=0) if type(inner) is tuple else 1


class TypeReader(Struct):
    """Reads types that are written in the unit of `at`."""

    run: FieldContext
    at: Anchor
    bindings: Bindings = ()

    def schema(self, node: ir.Node | None) -> Schema:
        match node:
            case ir.Name() | ir.Member():
                return self._named(node, ())
            case ir.Index():
                written = node.key.items if type(node.key) is ir.Items else (node.key,)
                return self._named(node.obj, tuple(map(self.schema, written)))
            case ir.Str() | ir.Lit():
                return constant(node.value)
            case ir.Binary(op="|"):
                return one_of((self.schema(node.left), self.schema(node.right)))
            case ir.Binary(op="&"):
                return intersection(self.run, (self.schema(node.left), self.schema(node.right)))
            case ir.Binary(op="[]"):
                return self._looked_up(self.run.expand(self.schema(node.left)), node.right)
            case ir.ClassDef(kind="enum"):
                values = [member.value for member in node.members if type(member) is ir.Assign]
                return one_of(
                    constant(value.value) if isinstance(value, ir.Str | ir.Lit) else NUMBER for value in values
                )
            case ir.ClassDef():
                return self._object(node)
            case ir.Unary(op="typeof", operand=value) | (ir.Call() as value):  # a validator, or a mixin as a base
                return schema_in(self.run.evaluate(value, self.run.frame_at(self.at))) or ANY
        return ANY

    def _object(self, node: ir.ClassDef) -> Schema:
        fields = [
            self.field(member)
            for member in node.members
            if type(member) is ir.Assign and "static" not in member.modifiers
        ]
        fields += (replace(self, at=unit).field(param) for unit, param in self._constructor_properties(node))
        has_index = any(type(member) is ir.Other and member.kind == "index_signature" for member in node.members)
        own = Object(tuple(field for field in fields if field.name), "open" if has_index else "ignored")
        return intersection(self.run, (*map(self.schema, node.bases), own)) if node.bases else own

    def _constructor_properties(self, node: ir.ClassDef) -> Iterator[tuple[Anchor, ir.Param]]:
        for member in node.members:
            if type(member) is ir.Deferred and member.name == "constructor":
                written = ir.children(self.run.project.unit(self.at.file, member.unit))
                unit = Anchor(self.at.file, member.unit, 0)
                yield from ((unit, param) for param in written if type(param) is ir.Param and param.modifiers)

    def field(self, member: ir.Assign | ir.Param) -> Field:
        is_undefined = (
            member.type is not None
            and type(member.type) is ir.Binary
            and any(ir.dotted(one) == "undefined" for one in ir.walk(member.type))
        )
        initial = member.default if isinstance(member, ir.Param) else member.value
        required = "optional" not in member.modifiers and initial is None and not is_undefined
        at = Anchor(self.at.file, self.at.unit, member.target.n)
        return Field(
            ir.dotted(member.target), self.schema(member.type), required and type(member.type) is not ir.Func, at
        )

    def _looked_up(self, whole: Schema, key: ir.Node) -> Schema:
        if isinstance(whole, ListOf | MapOf):
            return whole.item if type(whole) is ListOf else whole.value if type(whole) is MapOf else ANY
        if type(whole) is Object and type(key) is ir.Unary and key.op == "keyof":
            return one_of(field.schema for field in whole.fields)
        field = whole.field(str(key.value)) if type(whole) is Object and isinstance(key, ir.Str | ir.Lit) else None
        return field.schema if field else ANY

    def _named(self, node: ir.Node, arguments: tuple[Schema, ...]) -> Schema:
        written = ir.dotted(node)
        if known := dict(self.bindings).get(written) or _KEYWORDS.get(written):
            return known
        symbol, first = self.symbol(node), arguments[0] if arguments else ANY
        if type(symbol) is Declared:
            keys = module_scope(self.run.project, symbol.file).units.get(symbol.name, ())
            if not keys or any(_nesting(argument) > _MAX_NESTING for argument in arguments):
                return ANY
            if arguments and self._is_promise(symbol.file, keys[0]):
                return first
            return Named(symbol.name, Anchor(symbol.file, keys[0], 0), _read_declaration, (symbol, arguments))
        name = (symbol.path if type(symbol) is Foreign else written).rpartition(".")[2]
        if name in _TRANSPARENT:
            return first
        if name in _ENVELOPES:
            return Object((Field(_ENVELOPES[name], first),), "open")
        if name in ("Array", "ReadonlyArray", "Record"):
            return MapOf(arguments[-1] if arguments else ANY) if name == "Record" else ListOf(first)
        if name in ("Partial", "Required", "Pick", "Omit"):
            return reshaped(self.run.expand(first), name.lower(), self._literals(arguments[1]) if arguments[1:] else ())
        if type(symbol) is Foreign:
            return schema_in(self.run.call(External(FOREIGN_TYPE), [text(symbol.path)])) or ANY
        return ANY

    def _literals(self, keys: Schema) -> list[object] | None:
        listed = [self.run.expand(option) for option in alternatives(self.run.expand(keys))]
        choices = [option.choices if type(option) is Scalar else () for option in listed]
        return [choice for some in choices for choice in some] if all(choices) else None

    def _is_promise(self, file: str, key: str) -> bool:
        node = self.run.project.unit(file, key)
        return type(node) is ir.ClassDef and any(
            type(member) is ir.Deferred and member.name == "then" for member in node.members
        )

    def symbol(self, node: ir.Node) -> Symbol | None:
        if type(node) is ir.Name:
            return lookup(self.run.project, self.at.file, node.id)
        owner = self.symbol(node.obj) if type(node) is ir.Member else None
        if type(node) is ir.Member and type(owner) is ModuleSymbol:
            return member_of(self.run.project, owner, node.name)
        return Foreign(f"{owner.path}.{node.name}") if type(node) is ir.Member and type(owner) is Foreign else None
