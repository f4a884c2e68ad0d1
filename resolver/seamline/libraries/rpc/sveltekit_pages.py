"""SvelteKit's form actions and server `load` functions, and the forms and pages that reach them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.base.scanning import up_to
from seamline.domain.facts import Application, Endpoint, Fact, Handler, Loss
from seamline.domain.operations import ACTION, BY_NAME, QUERY, UNKNOWN_PART, NamedCall, operation_path
from seamline.domain.values import Cause, Identity, Record, Value, present
from seamline.libraries.rpc.wrappers import functions_of, written_name
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files
from seamline.rules.handlers import entry_anchors
from seamline.rules.library import Library
from seamline.semantics.names import member_of, module_scope
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared, ModuleSymbol
from seamline.source.paths import folder_of, joined, shared_depth
from seamline.syntax import ir
from seamline.syntax.forms import elements_of

library = Library("typescript")
_TOP = "/src/routes/"
_SERVER_FILE = re.compile(_TOP + r"(.*/)?\+(page|layout)\.server\.[jt]s$")
_EXPRESSION = re.compile(
    rb"<(script|style)\b%b</\1\s*>" % up_to(rb"</\1\s*>", rb"<\1\b", b"<")
    + rb"|\{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+\}",
    re.DOTALL,
)
_WHOLE_STRING = re.compile(r"""\{\s*(["'`])(.*)\1\s*\}""", re.DOTALL)
_HOLE = re.compile(r"\$?\{[^{}]*\}")


@query
def _server_files(project: Project) -> tuple[str, ...]:
    return tuple(file for file in real_files(project, "typescript", "actions", "load") if _SERVER_FILE.search(file))


def _page_path(file: str) -> str:
    """Without its groups, which are no part of the URL."""
    folders = file.rpartition(_TOP)[2].split("/")[:-1]
    return "/" + "/".join(one for one in folders if not one.startswith("("))


def _action_name(file: str, action: str) -> str:
    return _page_path(file) + ("" if action == "default" else f"?/{action}")


def _load_name(file: str) -> str:
    return _page_path(file) + (" (layout)" if "/+layout" in file else "")


def _server(file: str, role: str) -> Identity:
    return Identity(Anchor.in_text(file, role == "load"))


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    return (fact for file in _server_files(project) for fact in _endpoints(project, file))


@query
def _endpoints(project: Project, file: str) -> tuple[Fact, ...]:
    facts: list[Fact] = []
    for role in ("load", "actions"):
        if type(symbol := member_of(project, ModuleSymbol(file), role)) is not Declared:
            continue
        at = Anchor(symbol.file, module_scope(project, symbol.file).units[symbol.name][0], 0)
        run, value, server = project.inspector(at), project.name_value(symbol), _server(file, role)
        facts.append(Application(server, BY_NAME))
        if role == "load":
            node = project.unit(at.file, at.unit)
            held = Anchor(at.file, at.unit, node.value.n) if type(node) is ir.Assign and node.value else at
            facts.append(
                Endpoint(server, (QUERY,), operation_path("action", _load_name(file)), _handler(run, value, held), at)
            )
            continue
        for one in present(value):
            written = entry_anchors(project, one) if type(one) is Record else {}
            for name, action in one.fields.items() if type(one) is Record else ():
                path, entry = operation_path("action", _action_name(file, name)), written.get(name, at)
                facts.append(Endpoint(server, (ACTION,), path, _handler(run, action, entry), entry))
            if type(one) is not Record or one.rest:
                lost = operation_path("action", _page_path(file) + "*")
                facts.append(
                    Loss("routes", Cause.UNMODELLED_CALL, "some actions could not be followed", at, server, lost)
                )
    return tuple(facts)


def _handler(run: Context, value: Value, written: Anchor) -> Handler | None:
    functions = functions_of(run, value, written)
    runs = tuple(run.invocation(one) for one in functions)
    return Handler(*written_name(run, functions[0], written), runs) if functions else None


# Their callers


def _calling_files(project: Project) -> Iterator[str]:
    if _server_files(project):
        files = real_files(project, "typescript", "form", "formaction", "action", "data", "fetch")
        yield from (file for file in files if file.endswith(".svelte"))


def _calls(project: Project, file: str) -> Iterator[NamedCall]:
    if file.endswith(".svelte") and _server_files(project):
        yield from _submissions(project, file)
        yield from _fetches(project, file)
        yield from _loads(project, file)


def _submissions(project: Project, file: str) -> Iterator[NamedCall]:
    source = project.files.text(file) or b""
    islands = [one.span() for one in _EXPRESSION.finditer(source) if not one[1]]
    elements = list(elements_of(source, islands)) if b"action" in source or b"<form" in source else []
    for element in elements:
        attribute = "formaction" if "formaction" in element.attributes else "action"
        is_plain_post = element.name == "form" and element.submitted_method(source) == "POST"
        if attribute in element.attributes:
            at, written = Anchor.of_span(file, *element.attributes[attribute]), element.text(source, attribute)
            whole = _WHOLE_STRING.fullmatch(written)
            if "?/" in written or is_plain_post:
                yield from _submitted(project, whole[2] if whole else written, at)
        elif is_plain_post and not any(one.form is element and "formaction" in one.attributes for one in elements):
            yield from _submitted(
                project, "", Anchor.of_span(file, element.name_start, element.name_start + len("form"))
            )


def _fetches(project: Project, file: str) -> Iterator[NamedCall]:
    """A script may post to an action by itself."""
    for unit in (key for key, header in headers(project, file).items() if header.mentions("fetch")):
        for node in ir.walk(project.unit(file, unit)):
            url = node.args[0] if type(node) is ir.Call and ir.dotted(node.callee) == "fetch" and node.args else None
            parts = url.parts if type(url) is ir.Template else (url,) if url else ()
            written = "".join(part.value if type(part) is ir.Str else "{}" for part in parts)
            if url and "?/" in written:
                yield from _submitted(project, written, Anchor(file, unit, url.n))


def _submitted(project: Project, url: str, at: Anchor) -> Iterator[NamedCall]:
    path, _, rest = _HOLE.sub("\0", url).partition("?")
    action = next((one[1:] for one in rest.split("&") if one.startswith("/")), "default").replace("\0", UNKNOWN_PART)
    pages = [file for file in _server_files(project) if "/+page" in file and _has_actions(project, file)]
    if path.lstrip("\0").startswith("/"):
        pages = _pages_at(pages, path.lstrip("\0"), at.file)
    elif path:
        pages = (
            _pages_at(pages, joined(folder_of(_page_path(at.file)) or "/", path), at.file) if "\0" not in path else []
        )
    elif at.file.endswith("/+page.svelte"):
        pages = [file for file in pages if folder_of(file) == folder_of(at.file)]
    else:  # a component posts to whichever page shows it
        pages = [file for file in pages if _action_name(file, action) in _names_in(project, file)]
        depth = max((shared_depth(file, at.file) for file in pages), default=0)
        pages = [file for file in pages if shared_depth(file, at.file) == depth and action != "default"]
        pages = pages if len(pages) == 1 else []
    for page in pages[:1]:
        yield NamedCall("action", ACTION, _action_name(page, action), at, at, _server(page, "actions"))
    if not pages and action != "default":
        yield NamedCall("action", ACTION, f"{UNKNOWN_PART}?/{action}", at, at)


def _has_actions(project: Project, file: str) -> bool:
    return Application(_server(file, "actions"), BY_NAME) in _endpoints(project, file)


def _names_in(project: Project, file: str) -> list[str]:
    return [str(fact.path.pattern) for fact in _endpoints(project, file) if type(fact) is Endpoint]


def _pages_at(pages: list[str], path: str, client: str) -> list[str]:
    """The most specific first, and of those the nearest."""
    given = path.strip("/").split("/")

    def fits(file: str) -> bool:
        wanted = _page_path(file).strip("/").split("/")
        return len(wanted) == len(given) and all(
            one == text or "[" in one for one, text in zip(wanted, given, strict=True)
        )

    return sorted(
        filter(fits, pages), key=lambda file: (-shared_depth(file.rpartition(_TOP)[0], client), file.count("["))
    )


def _loads(project: Project, file: str) -> Iterator[NamedCall]:
    """A page asks for its data by declaring the prop `data`."""
    stem = re.sub(r"(@[^/]*)?\.svelte$", "", file)
    server = next((one for one in (f"{stem}.server.ts", f"{stem}.server.js") if one in _server_files(project)), None)
    units = module_scope(project, file).units.get("data", ())
    if server and units and Application(_server(server, "load"), BY_NAME) in _endpoints(project, server):
        node = project.unit(file, units[0])
        for name in ir.bound_names(node.target) if type(node) is ir.Assign else ():
            if name.id == "data":
                at = Anchor(file, units[0], name.n)
                yield NamedCall("action", QUERY, _load_name(server), at, at, _server(server, "load"))


library.named_calls(_calling_files, _calls)
