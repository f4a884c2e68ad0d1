"""Java's annotations as frameworks see them: composed, and inherited from overridden methods."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from seamline.base.memo import query
from seamline.domain.classes import is_abstract
from seamline.domain.frames import Frame
from seamline.domain.values import RUNTIME, Class, External, Function, Value, literal
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Annotation, annotation, classes_in, header_frame, real_files
from seamline.syntax import ir

_ALIAS_FOR = "org.springframework.core.annotation.AliasFor"
_MAX_COMPOSITION = 4


def find(run: Context, definition: Function | Class, *paths: str) -> Annotation | None:
    """The first of these annotations, written directly or on one of the project's own annotations."""
    node = run.node_of(definition) if isinstance(definition, Function) else run.info(definition).node
    return find_among(run, node.decorators, header_frame(run, definition), *paths) if node.decorators else None


def find_among(run: Context, nodes: ir.Nodes, frame: Frame, *paths: str, depth: int = 0) -> Annotation | None:
    """Only the wanted one has its arguments evaluated: documentation annotations can be long."""
    callees = [(node, run.evaluate(node.callee if type(node) is ir.Call else node, frame)) for node in nodes]
    for node, callee in callees:
        if type(callee) is External and callee.path in paths:
            return annotation(run, node, frame)
    for node, callee in callees if depth < _MAX_COMPOSITION else ():
        if type(callee) is Class:
            inner = find_among(run, run.info(callee).node.decorators, run.class_frame(callee), *paths, depth=depth + 1)
            if inner:
                return _composed(run, callee, annotation(run, node, frame), inner)
    return None


def _composed(run: Context, cls: Class, outer: Annotation, inner: Annotation) -> Annotation:
    """The inner annotation, with the attributes that the outer one overrides."""
    given = {**outer.keywords, **dict(zip(("value",), outer.arguments, strict=False))}
    keywords = {**inner.keywords, **dict(zip(("value",), inner.arguments, strict=False))}
    for name, element in run.methods(cls):
        alias = find(run, element, _ALIAS_FOR)
        if alias is None and name == "value":  # any other attribute overrides its namesake by convention
            continue
        default = next((one.value for one in run.node_of(element).body if type(one) is ir.Return), None)
        value: Value | None = given.get(name)
        if value is None and type(default) is ir.Str and default.value:
            value = run.evaluate(default, header_frame(run, element))
        if value is not None:
            keywords[(alias and literal(alias.argument(0, "attribute", "value"))) or name] = value
    return Annotation(inner.callee, (), keywords, outer.at)


def inherited(run: Context, definitions: Iterable[Function | Class], *paths: str) -> Annotation | None:
    return next(filter(None, (find(run, one, *paths) for one in definitions)), None)


def is_concrete(run: Context, cls: Class) -> bool:
    node = run.info(cls).node
    return node.kind in ("class", "record") and "abstract" not in node.modifiers


def method_families(run: Context, cls: Class) -> Iterator[list[Function]]:
    """Each method of an object of this class, followed by the declarations that it overrides."""
    this = run.new_instance(cls, RUNTIME)
    families: dict[tuple[str, int], list[list[Function]]] = {}
    for holder in run.info(cls).lineage:
        variables = {ir.dotted(param.target) for param in run.info(holder).node.type_params}
        for name, method in run.methods(holder, this):
            written = _signature(run, method)
            overloads = families.setdefault((name, len(written)), [])
            for family in overloads:
                pairs = zip(written, _signature(run, family[0]), strict=True)
                if family[-1].owner != holder and all(own in (other, *variables) for own, other in pairs):
                    family.append(method)
                    break
            else:
                overloads.append([method])
    for overloads in families.values():
        for family in overloads:
            yield sorted(family, key=lambda method: is_abstract(run.node_of(method)))


def _signature(run: Context, method: Function) -> list[str]:
    types = (param.type for param in run.node_of(method).params)
    return [ir.dotted(one.obj if type(one) is ir.Index else one).rpartition(".")[2] for one in types]


def annotated_classes(project: Project, *paths: str) -> list[Class]:
    """Outside tests, the classes that carry one of these annotations, or one of the project's that composes it."""
    words = list(dict.fromkeys(path.rpartition(".")[2] for path in paths))
    found: dict[Class, None] = {}
    for word in words:  # the list may grow
        for file in real_files(project, "java", word):
            for cls, is_annotation in _annotated_in(project, file, paths):
                name = cls.at.unit.rpartition(".")[2]
                if not is_annotation:
                    found[cls] = None
                elif name not in words:
                    words.append(name)
    return list(found)


@query
def _annotated_in(project: Project, file: str, paths: tuple[str, ...]) -> tuple[tuple[Class, bool], ...]:
    runs = ((cls, project.inspector(cls.at)) for cls in classes_in(project, file))
    return tuple((cls, run.info(cls).node.kind == "annotation") for cls, run in runs if find(run, cls, *paths))
