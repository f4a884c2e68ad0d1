"""Where Spring's proxy cannot honour `@Transactional`, `@Async` or a caching annotation."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.dialects import JAVA
from seamline.domain.facts import Bypass
from seamline.domain.values import External, Function
from seamline.libraries.wiring.java_annotations import find, inherited
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Annotation, classes_in, real_files
from seamline.rules.definitions import definition_at
from seamline.rules.library import Library
from seamline.semantics.java.model import Method
from seamline.semantics.java.typer import Typer
from seamline.syntax import ir

library = Library("java")

_TRANSACTIONAL = tuple(
    f"{package}.Transactional"
    for package in ("org.springframework.transaction.annotation", "jakarta.transaction", "javax.transaction")
)
_ASYNC = ("org.springframework.scheduling.annotation.Async",)
_CACHING = tuple(f"org.springframework.cache.annotation.{name}" for name in ("Cacheable", "CachePut", "CacheEvict"))
_ADVICE = (_TRANSACTIONAL, _ASYNC, _CACHING)
_WORDS = tuple(dict.fromkeys(path.rpartition(".")[2] for paths in _ADVICE for path in paths))
_UNREACHABLE = {
    "private": "a proxy never sees a call of a private method",
    "static": "a static method is not called on the proxy",
    "final": "a proxy cannot override a final method",
}

library.declare(*_TRANSACTIONAL, *_ASYNC, *_CACHING)


def bypasses(project: Project) -> Iterator[Bypass]:
    """With AspectJ's weaving there is no proxy to bypass."""
    if real_files(project, "java", "springframework") and not real_files(project, "java", "ASPECTJ"):
        yield from (one for file in real_files(project, "java", *_WORDS) for one in _bypasses_in(project, file))


@query
def _bypasses_in(project: Project, file: str) -> tuple[Bypass, ...]:
    found: list[Bypass] = []
    typer = Typer(project)
    for cls in classes_in(project, file):
        run = project.inspector(cls.at)
        # Quarkus subclasses the bean itself, and has the same annotation.
        for name, method in run.methods(cls) if file in project.files.with_word("java", "springframework") else ():
            found += _unreachable(run, name, method)
            found += _self_calls(run, typer, method)
    return tuple(found)


def _shown(advice: Annotation) -> str:
    return f"`@{advice.path.rpartition('.')[2]}`"


def _unreachable(run: Context, name: str, method: Function) -> Iterator[Bypass]:
    reason = next((why for modifier, why in _UNREACHABLE.items() if modifier in run.node_of(method).modifiers), None)
    for advice in filter(None, (find(run, method, *paths) for paths in _ADVICE)) if reason else ():
        yield Bypass(Clue(f"{_shown(advice)} has no effect on `{name}`: {reason}", advice.at))


def _self_calls(run: Context, typer: Typer, caller: Function) -> Iterator[Bypass]:
    at, node = caller.at, run.node_of(caller)
    own = typer.class_at(at.file, caller.owner.at.unit) if caller.owner else None
    for use in typer.unit(at.file, at.unit).calls.values() if "static" not in node.modifiers else ():
        is_on_itself = type(use.node) is ir.Name or (type(use.node) is ir.Member and ir.dotted(use.node.obj) == "this")
        bound = use.symbols[0] if len(use.symbols) == 1 and is_on_itself else None
        if not isinstance(bound, Method) or not bound.at or bound.name == JAVA.constructor or not own:
            continue
        callee = definition_at(run.project, bound.at.file, bound.at.unit)
        # An interface's default method runs on the proxy, and an unreachable method has a finding of its own.
        if type(callee) is not Function or own.is_interface or _UNREACHABLE.keys() & bound.modifiers:
            continue
        for paths in _ADVICE:
            advice = find(run, callee, *paths)
            if advice and not (paths is _TRANSACTIONAL and _is_harmless(run, caller, advice)):
                message = f"{_shown(advice)} on `{bound.name}` has no effect here: a call on `this` bypasses the proxy"
                fault = Clue(message, Anchor(at.file, at.unit, use.node.n))
                yield Bypass(fault, Clue(f"{_shown(advice)} is written here", advice.at))


def _is_harmless(run: Context, caller: Function, advice: Annotation) -> bool:
    """The callee would only have joined a transaction that its caller has, or as a private helper may have."""
    given = [advice.argument(None, "propagation"), advice.argument(0, "value")]
    propagation = next((one.path.rpartition(".")[2] for one in given if type(one) is External), "REQUIRED")
    if propagation not in ("REQUIRED", "SUPPORTS", "MANDATORY"):
        return False
    lineage = run.info(caller.owner).lineage if caller.owner else ()
    is_inside = inherited(run, [caller, *lineage], *_TRANSACTIONAL) is not None
    return is_inside or propagation == "SUPPORTS" or "private" in run.node_of(caller).modifiers


library.bypasses(bypasses)
