"""Spring's injection points, and the bean that each gets. Where Spring could not choose, there is none."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.classes import is_named
from seamline.domain.dialects import JAVA
from seamline.domain.facts import Injection
from seamline.domain.values import Class, Function, literal
from seamline.libraries.languages.lombok import generated_constructors
from seamline.libraries.wiring.java_annotations import find, find_among
from seamline.libraries.wiring.java_modules import deployed_in, module_of
from seamline.libraries.wiring.spring_beans import BEAN, Bean, beans_of_type, is_component, qualifier_of, type_key
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Slot, fields, parameters
from seamline.rules.library import Library
from seamline.semantics.java.scopes import Scope
from seamline.semantics.java.typer import Typer
from seamline.syntax import ir

library = Library("java")

_RESOURCE = ("javax.annotation.Resource", "jakarta.annotation.Resource")
_AUTOWIRED = (
    "org.springframework.beans.factory.annotation.Autowired",
    "javax.inject.Inject",
    "jakarta.inject.Inject",
    *_RESOURCE,
)
_HOLDERS = ("Optional", "ObjectProvider", "ObjectFactory", "Provider")
_COLLECTIONS = ("List", "Set", "Collection", "Map", "Array")

library.declare(*_AUTOWIRED)


@query
def spring_injections(project: Project, cls: Class, only_field: str) -> tuple[Injection, ...]:
    """Into a class and its `@Bean` methods. An empty `only_field` asks for all."""
    if not project.files.with_word("java", "springframework"):
        return ()
    run, typer = project.inspector(cls.at), Typer(project)
    found: list[Injection] = []
    for consumer, field, slot in _points(run, cls):
        owner = slot.frame.owner
        head = typer.class_at(owner.at.file, owner.at.unit) if owner and only_field in ("", field) else None
        found += _filled(run, consumer, field, slot, head.body) if head else ()
    return tuple(found)


def _points(run: Context, cls: Class) -> Iterator[tuple[Anchor, str, Slot]]:
    """Each consumer, the field in which it keeps the object, and the declaration that asks for it."""
    for holder in run.info(cls).lineage:
        for slot in fields(run, holder):
            if "static" not in slot.node.modifiers and find_among(run, slot.node.decorators, slot.frame, *_AUTOWIRED):
                yield cls.at, slot.name, slot
        for name, method in run.methods(holder):
            if find(run, method, *_AUTOWIRED) and (name != JAVA.constructor or holder == cls):
                yield from _parameter_points(run, cls, method)
            elif holder == cls and find(run, method, BEAN):
                yield from ((method.at, "", slot) for slot in parameters(run, method))
    written = [method for name, method in run.methods(cls) if name == JAVA.constructor]
    generated = _generated_constructors(run, cls)
    if len(written) + len(generated) == 1 and is_component(run, cls):
        if generated:
            yield from ((cls.at, slot.name, slot) for slot in generated[0])
        elif not find(run, written[0], *_AUTOWIRED):
            yield from _parameter_points(run, cls, written[0])


def _parameter_points(run: Context, cls: Class, method: Function) -> Iterator[tuple[Anchor, str, Slot]]:
    assignments = (node for node in ir.walk(run.node_of(method)) if type(node) is ir.Assign and not node.declares)
    kept_in = {ir.dotted(one.value): ir.dotted(one.target).removeprefix("this.") for one in assignments}
    return ((cls.at, kept_in.get(slot.name, slot.name), slot) for slot in parameters(run, method))


def _generated_constructors(run: Context, cls: Class) -> list[list[Slot]]:
    """A record's, or Lombok's."""
    info = run.info(cls)
    if info.node.kind == "record" and JAVA.constructor not in info.members:
        return [[slot for slot in fields(run, cls) if "static" not in slot.node.modifiers]]
    return generated_constructors(run, cls)


def _filled(run: Context, consumer: Anchor, field: str, slot: Slot, scope: Scope) -> list[Injection]:
    project, wanted = run.project, type_key(scope.type(slot.node.type))
    if wanted and wanted.name in _HOLDERS and not wanted.cls and wanted.arguments:
        wanted = wanted.arguments[0]
    takes_all = False
    if wanted and wanted.name in _COLLECTIONS and not wanted.cls and wanted.arguments:
        wanted, takes_all = wanted.arguments[-1], True
    if wanted is None or wanted.name == "String" or any(is_named(one, "Value") for one in slot.node.decorators):
        return []
    applications = set(deployed_in(project, module_of(project, consumer.file)))
    beans = [
        bean
        for bean in beans_of_type(project, wanted)
        if applications.intersection(deployed_in(project, module_of(project, bean.at.file)))
    ]
    beans = [bean for bean in beans if bean.at != consumer] or beans  # itself only as a last resort
    chosen, why = _chosen(run, slot, beans, takes_all=takes_all)
    asked = Clue(f"asks for `{wanted.name}`", slot.at)
    return [
        Injection(consumer, "" if takes_all else field, one.at, one.made, (asked, Clue(why, one.at))) for one in chosen
    ]


def _chosen(run: Context, slot: Slot, beans: list[Bean], *, takes_all: bool) -> tuple[list[Bean], str]:
    decorators, why = slot.node.decorators, "the only bean of that type"
    resource = find_among(run, decorators, slot.frame, *_RESOURCE)
    by_name = [bean for bean in beans if slot.name in bean.names]
    qualifier = qualifier_of(run, decorators, slot.frame) or (resource and literal(resource.argument(None, "name")))
    if qualifier:
        beans, why = [one for one in beans if qualifier in (one.qualifier, *one.names)], "the qualifier selects it"
    elif resource and by_name:
        beans, why = by_name, "it has that name"
    if takes_all:
        return beans, "one of the beans of that type"
    if len(beans) > 1:
        primary = [bean for bean in beans if bean.primary]
        beans, why = (
            (primary, "it is `@Primary`") if primary else ([b for b in beans if b in by_name], "it has that name")
        )
        if any(bean.conditional for bean in beans):  # under another profile, a rival is chosen
            return [], ""
    return (beans, why) if len(beans) == 1 else ([], "")


library.injects(spring_injections)
