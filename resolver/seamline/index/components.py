"""Which code is a UI component, and what its users would call it."""

from __future__ import annotations

import re

from msgspec import Struct

from seamline.base.memo import query
from seamline.rules.context import Project
from seamline.semantics.names import lookup, module_scope
from seamline.semantics.program import headers, script_of_template
from seamline.semantics.script_modules import dependencies
from seamline.semantics.symbols import Declared
from seamline.semantics.users import all_imports
from seamline.source.paths import folder_of, language_of
from seamline.source.words import MARKUP
from seamline.syntax import ir
from seamline.syntax.units import TEMPLATE_UNIT, Header

SINGLE_FILE = (".vue", ".svelte")
_ANGULAR_DECORATORS = ("Component", "Directive", "Pipe")
# Routers give these file names a role, so the folder is what tells one such component from another.
_ROLES = frozenset({"page", "layout", "route", "error"})
_HOOK = re.compile("use[A-Z0-9]")  # as React tells them
_LOADER = re.compile(r"/\+(page|layout)(\.server)?\.[jt]s$")  # SvelteKit runs it for the component beside it
# The exports that these frameworks run for the default export beside them.
_PAGE_LOADERS = {
    **dict.fromkeys(("getServerSideProps", "getStaticProps", "generateMetadata"), ("next",)),
    **dict.fromkeys(("loader", "action", "clientLoader", "clientAction"), ("react-router", "@remix-run/react")),
}
_ROUTE_FILE = re.compile(r"/route\.[jt]sx?$")  # Next serves the exports that are named for a method
_VERBS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_MAX_WRAPPERS = 4
_WORD = re.compile(r"[^\W_]+")


class Component(Struct, frozen=True, order=True):
    """`unit` is its function or class; it is empty where the whole file is the component."""

    file: str
    unit: str
    name: str


@query
def component_of(project: Project, file: str, unit: str) -> Component | None:
    """The component that a unit is, or is a part of."""
    if file.endswith(SINGLE_FILE) or _LOADER.search(file):
        return Component(file, "", name_from_path(project.files.relative(file)))
    if unit == TEMPLATE_UNIT:
        return angular_component(project, file)
    if is_page_loader(project, file, unit):
        unit = module_scope(project, file).exports["default"]
    return _own_component(project, file, unit) or wrapped_component(project, file, unit)


def is_page_loader(project: Project, file: str, unit: str) -> bool:
    """Whether a framework runs this export to get the data of the file's default export."""
    if unit not in _PAGE_LOADERS or not {unit, "default"} <= module_scope(project, file).exports.keys():
        return False
    return any(package in dependencies(project, folder_of(file)) for package in _PAGE_LOADERS[unit])


def wrapped_component(project: Project, file: str, unit: str, hops: int = 0) -> Component | None:
    """The component that a constant such as `connect(options)(Books)` is made of."""
    is_constant = language_of(file) == "typescript" and not file.endswith(SINGLE_FILE) and hops < _MAX_WRAPPERS
    header = headers(project, file).get(unit) if is_constant else None
    if header is None or header.kind != "statement" or not (unit == "default" or unit[:1].isupper()):
        return None
    top = project.unit(file, unit)
    call = top.value if type(top) is ir.Assign else None
    while type(call) is ir.Call and call.args and not call.new:
        call = call.args[0]
        symbol = lookup(project, file, call.id) if type(call) is ir.Name and call.id[0].isupper() else None
        if type(symbol) is Declared and not symbol.file.endswith(SINGLE_FILE):
            inner = (symbol.file, symbol.name)
            return _own_component(project, *inner) or wrapped_component(project, *inner, hops + 1)
    return None


def _own_component(project: Project, file: str, unit: str) -> Component | None:
    known = headers(project, file) if language_of(file) == "typescript" else {}
    header = known.get(unit)
    while header and header.owner:
        header = known.get(header.owner)
    if header is None or not _is_component(project, file, header):
        return None
    has_name = header.name not in ("", "default") and header.name.lower() not in _ROLES
    return Component(file, header.key, header.name if has_name else name_from_path(project.files.relative(file)))


def angular_component(project: Project, template: str) -> Component | None:
    """The component whose template a file is, or holds."""
    file = script_of_template(project, template) or template
    classes = (key for key, one in headers(project, file).items() if one.kind == "class" and " Component " in one.head)
    return next(filter(None, (component_of(project, file, key) for key in classes)), None)


def template_files(project: Project, script: str) -> list[str]:
    """The files that may hold the template of a script's component."""
    beside = script.removesuffix(".ts") + ".html"
    return [script, beside] if project.files.exists(beside) and script_of_template(project, beside) else [script]


def _is_component(project: Project, file: str, header: Header) -> bool:
    if header.kind == "class":
        imported = (one for one in all_imports(project, file) if one.module == "@angular/core")
        if any(one.name in _ANGULAR_DECORATORS and f" {one.local} " in header.head for one in imported):
            return True
        methods = [one for one in headers(project, file).values() if one.owner == header.key]
        return any(one.name == "render" for one in methods) and any(one.mentions(MARKUP) for one in methods)
    if header.name in _VERBS and _ROUTE_FILE.search(file):  # its markup is an image or an email
        return False
    # JSX takes only a capitalised name for a component, so a hook or a helper with markup is none.
    is_capitalised = header.name[:1].isupper()
    if header.name.isupper() and header.kind == "statement":  # `FAQ` is a function, and `COLUMNS` a table
        top = project.unit(file, header.key)
        is_capitalised = type(top) is ir.Assign and type(top.value) is ir.Func
    if header.mentions(MARKUP):
        is_default = module_scope(project, file).exports.get("default") == header.name
        return is_capitalised or (is_default and not _HOOK.match(header.name))
    if header.mentions("defineComponent"):
        return header.kind == "statement"
    if not is_capitalised or not file.endswith((".tsx", ".jsx")):
        return False
    if header.kind == "statement" and any(map(_HOOK.match, header.words.split())):  # it shows nothing, and has effects
        return type(top := project.unit(file, header.key)) is ir.Assign and type(top.value) is ir.Func
    return header.kind == "function"


def name_from_path(path: str) -> str:
    """`shelves/book-list.vue` is `BookList`; `shelves/[id]/index.vue` is `ShelvesId`; `shelves/+page` `ShelvesPage`."""
    *folders, own = (part for part in path.split("/") if not (part.startswith("(") and part.endswith(")")))
    stem = own.partition(".")[0] if own[0] != "[" else own.rpartition(".")[0]
    parts = [] if stem == "index" else [stem]
    while folders and all(_says_little(part) for part in parts):
        parts.insert(0, folders.pop())
    return "".join(word[0].upper() + word[1:] for word in _WORD.findall(" ".join(parts or [stem]))) or own


def _says_little(part: str) -> bool:
    """A role, or a route's parameter."""
    return part.lstrip("+").partition("@")[0] in _ROLES or part.startswith(("[", "_", "$"))
