"""The aliases in a bundler's configuration. They are read from its syntax, as evaluating it takes resolving imports."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.memo import query
from seamline.semantics.program import Program, headers
from seamline.source.paths import folder_of, joined
from seamline.syntax import ir

_CONFIGURATIONS = (
    r"/((svelte|vite|vue|nuxt|quasar|craco|rsbuild|rspack|babel)\.config|webpack[\w.-]*|config-overrides)\.[cm]?[jt]s$"
)
_MAX_HOPS = 3


@query
def bundler_aliases(program: Program, package: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """As tsconfig's `paths`. A target is tried from the configuration's folder, and then from the package's."""
    found = []
    for file in program.files.matching(_CONFIGURATIONS):
        if file.startswith(package + "/") and _belongs_to(program, file, package):
            for key, target in _written_in(program, file):
                homes = [joined(home, target.removesuffix("/*").lstrip("/")) for home in (folder_of(file), package)]
                name = key.removesuffix("*").removesuffix("$").removesuffix("/")
                found += [(name + below, tuple(home + below for home in homes)) for below in ("", "/*")]
    return tuple(found)


def _belongs_to(program: Program, file: str, package: str) -> bool:
    between = (folder for folder in program.files.folders_above(file) if len(folder) > len(package))
    return not any(program.files.exists(folder + "/package.json") for folder in between)


@query
def _written_in(program: Program, file: str) -> tuple[tuple[str, str], ...]:
    if b"alias" not in (program.files.text(file) or b""):
        return ()
    nodes = [node for key in headers(program, file) for node in ir.walk(program.unit(file, key))]
    constants = {ir.dotted(one.target): one.value for one in nodes if type(one) is ir.Assign and one.value}
    paths = ((key, "/".join(_segments(value, constants, 0))) for node in nodes for key, value in _pairs(node))
    return tuple((key, path) for key, path in paths if key and path)


def _pairs(node: ir.Node) -> Iterator[tuple[str, ir.Node]]:
    match node:
        case ir.Entry(key=ir.Str(value="alias"), value=ir.Fields() as table):
            yield from _entries(table).items()
        case ir.Assign(value=ir.Fields() as table) if ir.dotted(node.target).rpartition(".")[2] == "alias":
            yield from _entries(table).items()
        case ir.Fields() if (row := _entries(node)).keys() >= {"find", "replacement"}:
            find = row["find"]
            written = find.pattern.lstrip("^").replace("\\", "") if type(find) is ir.Regex else ""
            yield find.value if type(find) is ir.Str else written, row["replacement"]
        case ir.Call(callee=ir.Member(name="set") as callee, args=(ir.Str(value=key), value)) if _is_on_alias(callee):
            yield key, value


def _is_on_alias(node: ir.Node) -> bool:
    """Of webpack-chain: `alias.set(…).set(…)`."""
    while (type(node) is ir.Member and node.name == "set") or type(node) is ir.Call:
        node = node.callee if isinstance(node, ir.Call) else node.obj
    return type(node) is ir.Member and node.name == "alias"


def _entries(table: ir.Fields) -> dict[str, ir.Node]:
    return {one.key.value: one.value for one in table.entries if type(one) is ir.Entry and type(one.key) is ir.Str}


def _segments(node: ir.Node, constants: dict[str, ir.Node], hops: int) -> Iterator[str]:
    """The strings in order. What stands around them, such as `path.resolve(__dirname, …)`, is taken to join them."""
    if type(node) is ir.Str:
        yield from filter(None, node.value.split("/"))
    elif type(node) is ir.Name and node.id in constants and hops < _MAX_HOPS:
        yield from _segments(constants[node.id], constants, hops + 1)
    else:
        for inner in node.args if type(node) is ir.Call else ir.children(node):
            yield from _segments(inner, constants, hops)
