"""Python's calls that take the name of a route: Django's `reverse` and `redirect`, and `url_for`."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.operations import NamedCall
from seamline.domain.values import External, literal, options
from seamline.rules.context import Project
from seamline.rules.declarations import files_with_all
from seamline.rules.library import Library
from seamline.rules.slices import value_at
from seamline.semantics.users import all_imports, mentions_of_imported
from seamline.syntax import ir

library = Library("python")
_FUNCTIONS = {
    *("django.urls.reverse", "rest_framework.reverse.reverse", "rest_framework.reverse.reverse_lazy"),
    *("django.shortcuts.reverse", "django.shortcuts.redirect", "django.shortcuts.resolve_url"),
    *("flask.url_for", "flask.helpers.url_for", "quart.url_for"),
}
_METHODS = ("url_for", "url_path_for")  # of a request, an application or a router
_WORDS = ("reverse", "reverse_lazy", "redirect", "resolve_url", *_METHODS)
_PACKAGES = ("django", "rest_framework", "flask", "quart", "fastapi", "starlette")
_NAME_KEYWORDS = ("viewname", "to", "endpoint", "name")
_REDIRECTS = ("redirect", "HttpResponseRedirect", "HttpResponsePermanentRedirect")


def _calling_files(project: Project) -> set[str]:
    """A test's use of a name is mostly the URL of a request, which is a site already."""
    return set(files_with_all(project, "python", _PACKAGES, _WORDS))


def _calls(project: Project, file: str) -> Iterator[NamedCall]:
    units = (
        (one.unit for word in _WORDS for one in mentions_of_imported(project, file, word))
        if file.endswith(".py")
        else ()
    )
    return (call for unit in dict.fromkeys(units) for call in _calls_in(project, file, unit))


@query
def _calls_in(project: Project, file: str, unit: str) -> tuple[NamedCall, ...]:
    imported = {one.local for one in all_imports(project, file) if one.name in _WORDS}
    calls: list[NamedCall] = []
    for node in ir.walk(project.unit(file, unit)):
        called = ir.dotted(node.callee).rpartition(".")[2] if type(node) is ir.Call else ""
        if type(node) is ir.Call and (called in _WORDS or called in imported):
            calls += _named_by(project, Anchor(file, unit, node.n), node)
    return tuple(calls)


def _named_by(project: Project, at: Anchor, call: ir.Call) -> Iterator[NamedCall]:
    given = (one for one in call.args if type(one) is not ir.Keyword or one.name in _NAME_KEYWORDS)
    first = next((one.value if type(one) is ir.Keyword else one for one in given), None)
    if first is None or isinstance(first, ir.Call | ir.Spread):
        return
    run = project.inspector(at)
    callee = value_at(run, Anchor(at.file, at.unit, call.callee.n))
    path = callee.path if type(callee) is External else ""
    if path not in _FUNCTIONS and not (type(call.callee) is ir.Member and call.callee.name in _METHODS):
        return
    outer = project.nodes_down_to(at)[-2:][0]
    is_redirect = path.endswith("redirect") or (
        type(outer) is ir.Call and ir.dotted(outer.callee).rpartition(".")[2] in _REDIRECTS
    )
    written = Anchor(at.file, at.unit, first.n)
    for name in filter(None, map(literal, options(value_at(run, written)))):
        if "/" not in name and not (path.startswith("django") and name.startswith((".", "?", "#"))):
            yield NamedCall(
                "http", "GET" if is_redirect else None, name, written, written, is_guess=path not in _FUNCTIONS
            )


library.named_calls(_calling_files, _calls)
