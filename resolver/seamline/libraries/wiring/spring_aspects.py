"""The advice of Spring's aspects, where an annotation on a method selects it. Its tables count as a dependency's."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Called
from seamline.domain.values import Function, literal
from seamline.libraries.wiring.java_annotations import annotated_classes, find
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.syntax import ir

_PACKAGE = "org.aspectj.lang.annotation"
_ADVICE = tuple(f"{_PACKAGE}.{kind}" for kind in ("Around", "Before", "After", "AfterReturning", "AfterThrowing"))
_ASPECT, _POINTCUT = f"{_PACKAGE}.Aspect", f"{_PACKAGE}.Pointcut"
_BY_ANNOTATION, _BY_NAME = re.compile(r"@annotation\(([\w.]+)\)"), re.compile(r"\b(\w++)\(\w*\)")

library = Library("java")
library.declare(*_ADVICE, _ASPECT, _POINTCUT)


@query
def _advice(project: Project) -> dict[str, list[Function]]:
    """By the annotation's simple name. A pointcut with any further condition is not read."""
    found: dict[str, list[Function]] = {}
    for cls in annotated_classes(project, _ASPECT) if real_files(project, "java", "aspectj") else ():
        run = project.inspector(cls.at)
        methods = dict(run.methods(cls))
        for method in methods.values():
            selecting, expression = method, _expression(run, method, *_ADVICE)
            if (named := _BY_NAME.fullmatch(expression)) and named[1] in methods:
                selecting, expression = methods[named[1]], _expression(run, methods[named[1]], _POINTCUT)
            if selected := _BY_ANNOTATION.fullmatch(expression):
                types = {ir.dotted(one.target): ir.dotted(one.type) for one in run.node_of(selecting).params}
                found.setdefault(types.get(selected[1], selected[1]).rpartition(".")[2], []).append(method)
    return found


def _expression(run: Context, method: Function, *kinds: str) -> str:
    mark = find(run, method, *kinds)
    return "".join(((mark and literal(mark.argument(0, "pointcut", "value"))) or "").split())


@library.alongside
def advised(project: Project, at: Anchor) -> Iterator[Called]:
    advice = _advice(project) if at.file.endswith(".java") else {}
    node = project.node(at) if advice else None
    for written in node.decorators if type(node) is ir.Func else ():
        name = ir.dotted(written.callee if type(written) is ir.Call else written).rpartition(".")[2]
        for method in advice.get(name, ()):
            run = project.inspector(method.at)
            yield Called(run.invocation(run.bound(method)), Anchor(at.file, at.unit, written.n), "inject")
