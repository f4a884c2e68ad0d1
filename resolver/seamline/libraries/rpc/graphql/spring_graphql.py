"""Annotated controllers of Spring for GraphQL, and data fetchers of Netflix DGS."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.memo import query
from seamline.domain.facts import Fact, Handler
from seamline.domain.values import Class, Function, literal
from seamline.libraries.wiring.java_annotations import find
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Annotation, classes_mentioning, name_of
from seamline.rules.graphql import ROOTS, resolver_facts, written_schema
from seamline.rules.library import Library
from seamline.syntax import ir

library = Library("java")
_SPRING, _DGS = "org.springframework.graphql.data.method.annotation", "com.netflix.graphql.dgs"
_SCHEMA_MAPPING, _BATCH_MAPPING = f"{_SPRING}.SchemaMapping", f"{_SPRING}.BatchMapping"
_ROOT_OF = {path: root for root in ROOTS for path in (f"{_SPRING}.{root}Mapping", f"{_DGS}.Dgs{root}")}
_MAPPINGS = (*_ROOT_OF, _SCHEMA_MAPPING, _BATCH_MAPPING, f"{_DGS}.DgsData")
library.declare(*_MAPPINGS)


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    words = (path.rpartition(".")[2] for path in _MAPPINGS)
    for cls in dict.fromkeys(cls for word in words for cls in classes_mentioning(project, "java", word)):
        yield from _resolvers(project, cls)


@query
def _resolvers(project: Project, cls: Class) -> tuple[Fact, ...]:
    run, facts = project.inspector(cls.at), list[Fact]()
    for name, method in run.methods(cls, run.instance_of(cls)):
        if (mapping := find(run, method, *_MAPPINGS)) and (parent := _parent(run, cls, method, mapping)):
            field = literal(mapping.argument(0, "value", "name", "field")) or name
            handler = Handler(*name_of(run, method), (run.invocation(method),))
            facts += resolver_facts(written_schema(project).usual_name(parent), field, handler, mapping.at)
    return tuple(facts)


def _parent(run: Context, cls: Class, method: Function, mapping: Annotation) -> str | None:
    """As the method or its class says; failing that, the class of the source object, which is its first parameter."""
    on_class = find(run, cls, _SCHEMA_MAPPING)
    given = (literal(one.argument(None, "typeName", "parentType")) for one in (mapping, on_class) if one)
    if parent := _ROOT_OF.get(mapping.path) or next(filter(None, given), None):
        return parent
    source = next((param.type for param in run.node_of(method).params if not param.decorators), None)
    if type(source) is ir.Index:
        source = source.key if mapping.path == _BATCH_MAPPING else source.obj
    return ir.dotted(source).rpartition(".")[2] if mapping.path.startswith(_SPRING) else None
