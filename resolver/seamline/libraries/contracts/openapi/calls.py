"""The requests of an absent generated client: each is what the document says of the name that is called."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import Variant
from seamline.domain.operations import NamedCall
from seamline.domain.values import Cause, External, Piece, Unknown, Value, present
from seamline.libraries.contracts.openapi.absent_modules import Described, client_modules, operations_named
from seamline.libraries.contracts.openapi.names import tag_keys, tag_meant
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.rules.slices import local_binders, value_at
from seamline.semantics.program import headers
from seamline.source.words import words_of
from seamline.syntax import ir

library = Library("typescript")
_BASE = Unknown("that of a generated client whose source is not in the workspace", cause=Cause.UNKNOWN_CLIENT)
_ARGUMENT = Unknown("a parameter of the path")


def _calling_files(project: Project) -> list[str]:
    scripts = real_files(project, "typescript", "import") if client_modules(project) else []
    return [file for file in scripts if _operation_names(project, file)]


@query
def _operation_names(project: Project, file: str) -> frozenset[str]:
    """The file's words that may be generated functions."""
    words = (word.decode(errors="replace") for word in words_of(project.files.text(file) or b"", "typescript"))
    return frozenset(word for word in words if word[0] not in "=:" and operations_named(project, word))


def _calls(project: Project, file: str) -> Iterator[NamedCall]:
    """A function that is handed over, as to a query hook, counts as called."""
    names = _operation_names(project, file) if not file.endswith((".py", ".java")) and client_modules(project) else ()
    units = (one for one in headers(project, file).values() if one.kind != "imports") if names else ()
    for unit in (one.key for one in units if any(map(one.mentions, names))):
        for node in ir.walk(project.unit(file, unit)):
            if (name := _last_name(node)) in names and (call := _call_at(project, Anchor(file, unit, node.n), name)):
                yield call


def _last_name(node: ir.Node) -> str:
    return node.name if type(node) is ir.Member else node.id if type(node) is ir.Name else ""


def _call_at(project: Project, at: Anchor, name: str) -> NamedCall | None:
    path = project.nodes_down_to(at)
    if len(path) < 2 or not _is_called_or_handed(path[-1], path[-2]) or _is_of_response(project, path):
        return None
    run = project.inspector(at)
    owners = (_owner(run, origin, name) for origin in _origins(run, at, path[-1]))
    owner = next((one for one in owners if one is not None), None)
    tag = tag_meant(owner or "")
    described = [one for one in operations_named(project, name) if tag is None or tag in tag_keys(one.operation)]
    if owner is None or not described:
        return None
    variants = {(one.operation.verb, one.url): _variant(one, at) for one in described}
    clue = Clue(f"the document names this operation `{name}`", described[0].at)
    return NamedCall("http", None, name, at, at, clues=(clue,), is_guess=True, variants=tuple(variants.values()))


def _is_called_or_handed(node: ir.Node, parent: ir.Node) -> bool:
    if type(parent) is ir.Call:
        return node not in parent.types
    return isinstance(parent, ir.Entry | ir.Keyword) and parent.value is node


def _is_of_response(project: Project, path: Sequence[ir.Node]) -> bool:
    """Whether it is a member of what an operation returned. Such a value cannot be told from its client."""
    pending, binders = [path[-1].obj] if type(path[-1]) is ir.Member else [], local_binders(path)
    for receiver in pending:  # the list grows
        for node in ir.walk(receiver):
            if type(node) is ir.Call and operations_named(project, _last_name(node.callee)):
                return True
            if type(node) is ir.Name and type(binder := binders.pop(node.id, None)) is ir.Assign and binder.value:
                pending.append(binder.value)
    return False


def _origins(run: Context, at: Anchor, node: ir.Node) -> Iterator[str]:
    """The import paths of the function itself, or of what made or declares the object that has it."""
    yield from (one.path for one in present(value_at(run, at)) if type(one) is External)
    holder = value_at(run, Anchor(at.file, at.unit, node.obj.n)) if type(node) is ir.Member else None
    yield from (_maker(run, one) for one in present(holder))


def _maker(run: Context, value: Value) -> str:
    if type(value) is not Unknown:
        return ""
    if value.library or value.declared is None:
        return value.library
    declared = run.type_of(value.declared.node, run.frame_at(Anchor(value.declared.file, value.declared.unit, 0)))
    return declared.path if type(declared) is External else ""


def _owner(run: Context, origin: str, name: str) -> str | None:
    """The generated class or factory on this import path, if there is one. None if the path is no client's."""
    modules = map(run.canonical, sorted(client_modules(run.project)))
    module = next((one for one in modules if f"{origin}.".startswith(f"{one}.")), None)
    return None if module is None else origin.removeprefix(module).removesuffix(f".{name}").rpartition(".")[2]


def _variant(described: Described, at: Anchor) -> Variant:
    parts = re.split(r"(\{[^{}/]*\})", described.url)
    url = (_ARGUMENT if part.startswith("{") else Piece(part, described.at) for part in parts if part)
    return Variant(described.operation.verb.upper(), (_BASE, *url), frozenset({at}))


library.named_calls(_calling_files, _calls)
