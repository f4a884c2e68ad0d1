"""Classes that look like the controllers of a package with no model, in any language. Their routes are losses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import get_args

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.classes import is_abstract
from seamline.domain.facts import Fact, Loss, Path
from seamline.domain.patterns import Gap, RoutePattern
from seamline.domain.values import Cause, Class, Function, Unknown, literal
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotation, annotations_of, classes_in, header_frame, real_files
from seamline.rules.library import Library
from seamline.rules.routers import library_of
from seamline.source.paths import Language, language_of
from seamline.source.words import VERB_DECORATOR
from seamline.syntax import ir

library = Library("typescript")
_VERB = re.compile(r"(?:http_?)?(?:get|post|put|patch|delete)", re.IGNORECASE)
_UNKNOWN_PREFIX = Gap("set by a library with no model")


@library.routes
def losses(project: Project) -> Iterator[Fact]:
    """Those of one package share a place, so that they are reported once."""
    first: dict[str, Anchor] = {}
    for language in get_args(Language):
        for file in real_files(project, language, VERB_DECORATOR):
            for package, at, words in _routes_in(project, file):
                message = f"methods have decorators that look like routes, from `{package}`, a library with no model"
                known = Path(RoutePattern.of(_UNKNOWN_PREFIX, *(f"/{word}" for word in words)))
                yield Loss("routes", Cause.UNMODELLED_CALL, message, first.setdefault(package, at), None, known)


@query
def _routes_in(project: Project, file: str) -> tuple[tuple[str, Anchor, tuple[str, ...]], ...]:
    """The package, the decorator, and the plain segments of the class's path, or else of the method's."""
    found = []
    for cls in classes_in(project, file):
        run = project.inspector(cls.at)
        for _, method in run.methods(cls):
            for package, at, path in _verbs_of(run, method):
                shared = _class_path(run, cls, package)
                if (path or shared) is not None and " " not in (path or ""):
                    found.append((package, at, _plain(shared or "") or _plain(path or "")))
    return tuple(found)


def _verbs_of(run: Context, method: Function) -> Iterator[tuple[str, Anchor, str | None]]:
    """A method with no body is a client's."""
    node = run.node_of(method)
    for written in node.decorators if not is_abstract(node) else ():
        if type(written) is ir.Call and _VERB.fullmatch(ir.dotted(written.callee).rpartition(".")[2]):
            frame = header_frame(run, method)
            path = library_of(callee := run.evaluate(written.callee, frame))
            if path and type(result := run.call(callee)) is Unknown and result.library:  # no rule took it
                one = annotation(run, written, frame)
                yield _package(path, one.at.file), one.at, literal(one.argument(0, "path", "value", "uri"))


def _class_path(run: Context, cls: Class, package: str) -> str | None:
    own = (one for one in annotations_of(run, cls) if one.path.startswith(package + "."))
    return next((path for one in own if (path := literal(one.argument(0, "path", "value"))) is not None), None)


def _package(path: str, file: str) -> str:
    return path.rpartition(".")[0] if language_of(file) == "java" else path.partition(".")[0]


def _plain(path: str) -> tuple[str, ...]:
    return tuple(segment for segment in path.split("/") if re.fullmatch(r"[\w.@-]+", segment))
