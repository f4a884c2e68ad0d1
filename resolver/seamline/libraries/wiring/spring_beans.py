"""Spring's beans: components, `@Bean` methods, and the interfaces that a library implements."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.classes import is_named
from seamline.domain.frames import Frame, Mode
from seamline.domain.values import (
    RUNTIME,
    Applied,
    Class,
    External,
    Function,
    Record,
    Unknown,
    Value,
    literal,
    literals,
)
from seamline.libraries.wiring.java_annotations import find, find_among, is_concrete
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import classes_in, header_frame, real_files, with_subclasses
from seamline.rules.definitions import definition_at
from seamline.rules.library import Library
from seamline.semantics.java.model import Type, as_super
from seamline.semantics.java.typer import Typer
from seamline.semantics.users import mentions
from seamline.syntax import ir

library = Library("java")

_CONTEXT, _WEB = "org.springframework.context.annotation", "org.springframework.web.bind.annotation"
_NAMED = ("javax.inject.Named", "jakarta.inject.Named")
_COMPONENTS = (
    *(f"org.springframework.stereotype.{name}" for name in ("Component", "Service", "Repository", "Controller")),
    *(f"{_WEB}.{name}" for name in ("RestController", "ControllerAdvice", "RestControllerAdvice")),
    f"{_CONTEXT}.Configuration",
    "org.springframework.boot.autoconfigure.SpringBootApplication",
    *_NAMED,
)
PROPERTIES = "org.springframework.boot.context.properties.ConfigurationProperties"
_IMPLEMENTED = ("org.apache.ibatis.annotations.Mapper", "org.springframework.cloud.openfeign.FeignClient")
_QUALIFIERS = (
    "org.springframework.beans.factory.annotation.Qualifier",
    "javax.inject.Qualifier",
    "jakarta.inject.Qualifier",
    *_NAMED,
)
_LISTS = ("java.util.List", "java.util.Set", "java.util.Collection")
_BEAN_FACTORIES = (
    "org.springframework.context.ApplicationContext",
    "org.springframework.beans.factory.ListableBeanFactory",
)
_PROVIDERS = (
    *(f"org.springframework.beans.factory.{name}" for name in ("ObjectProvider", "ObjectFactory")),
    *(f"{package}.inject.Provider" for package in ("jakarta", "javax")),
)
BEAN, _PRIMARY = f"{_CONTEXT}.Bean", f"{_CONTEXT}.Primary"

library.declare(*_COMPONENTS, *_IMPLEMENTED, *_QUALIFIERS, BEAN, _PRIMARY)


class TypeKey(Struct, frozen=True):
    """A type in a form that outlives its typer. `cls` is set for a class of the workspace."""

    name: str
    cls: Class | None
    arguments: Arguments = ()

    def accepts(self, other: TypeKey) -> bool:
        pairs = zip(self.arguments, other.arguments, strict=False)
        is_same = (self.name, self.cls) == (other.name, other.cls)
        return is_same and all(wanted is None or given is None or wanted.accepts(given) for wanted, given in pairs)


Arguments: TypeAlias = tuple[TypeKey | None, ...]  # None is a wildcard, a variable or unknown


class Bean(Struct, frozen=True):
    """`at` is the class or the `@Bean` method. A `conditional` one exists only under some profile or setting."""

    at: Anchor
    made: Class | None
    types: tuple[TypeKey, ...]
    names: tuple[str, ...]
    qualifier: str
    primary: bool
    conditional: bool


def type_key(written: Type | None) -> TypeKey | None:
    if written is None or written.head.kind in ("variable", "wildcard"):
        return None
    head = written.head
    cls = Class(Anchor(head.at.file, head.at.unit, 0)) if head.at else None
    return TypeKey(head.name, cls, tuple(map(type_key, written.args)))


def qualifier_of(run: Context, decorators: ir.Nodes, frame: Frame) -> str:
    """A name; for one of the project's own qualifiers, that annotation with its values."""
    found = find_among(run, decorators, frame, *_QUALIFIERS)
    if found is None:
        return ""
    written = run.project.node(found.at)
    callee = written.callee if type(written) is ir.Call else written
    if callee is None or is_named(callee, "Qualifier", "Named"):
        return literal(found.argument(0, "value")) or "?"
    parts = ir.walk(written or callee)
    return "@" + " ".join(sorted(node.value if type(node) is ir.Str else ir.dotted(node) for node in parts))


def is_component(run: Context, cls: Class) -> bool:
    return is_concrete(run, cls) and find(run, cls, *_COMPONENTS) is not None


def _is_supplied(run: Context, cls: Class) -> bool:
    """A library makes the object."""
    info = run.info(cls)
    if info.node.kind != "interface":
        return find(run, cls, PROPERTIES) is not None
    is_repository = any(one.startswith("org.springframework.data.") for one in info.externals)
    is_base = bool(info.node.type_params) or any(is_named(one, "NoRepositoryBean") for one in info.node.decorators)
    return (is_repository and not is_base) or find(run, cls, *_IMPLEMENTED) is not None


@query
def _beans_in(project: Project, file: str) -> tuple[Bean, ...]:
    return tuple(bean for cls in classes_in(project, file) for bean in _declared_by(project, cls))


def _declared_by(project: Project, cls: Class) -> Iterator[Bean]:
    run, typer = project.inspector(cls.at), Typer(project)
    info, head = run.info(cls), typer.class_at(cls.at.file, cls.at.unit)
    if head is None:
        return
    is_conditional = has_condition(info.node.decorators)
    if is_component(run, cls) or _is_supplied(run, cls):
        marker = find(run, cls, *_COMPONENTS)
        # As `Introspector.decapitalize` does, a name that starts with two capitals is kept.
        default = info.name if info.name[:2].isupper() else info.name[0].lower() + info.name[1:]
        name = (marker and literal(marker.argument(0, "value"))) or default
        made = cls if is_concrete(run, cls) else None
        yield _bean(run, cls, made, head.type, (name,), is_conditional)
    for name, method in run.methods(cls) if cls.at.file in project.files.with_word("java", "Bean") else ():
        if marker := find(run, method, BEAN):
            node, typed = run.node_of(method), typer.unit(method.at.file, method.at.unit)
            declared = head.method(node, head.body.nested(method.at.unit))[0].returns
            results = [one.value for one in ir.walk(node) if type(one) is ir.Return and one.value]
            is_new = len(results) == 1 and type(results[0]) is ir.Call and results[0].new
            created = typed.types.get(results[0].n) if is_new else None
            key = type_key(created) if created and not created.head.is_local else None
            names = tuple(literals(marker.argument(0, "value", "name"))) or (name,)
            yield _bean(
                run,
                method,
                key.cls if key else None,
                declared,
                names,
                is_conditional or has_condition(node.decorators),
            )


def _bean(
    run: Context,
    definition: Function | Class,
    made: Class | None,
    declared: Type | None,
    names: tuple[str, ...],
    is_conditional: bool,
) -> Bean:
    node = run.node_of(definition) if isinstance(definition, Function) else run.info(definition).node
    views = [as_super(declared, head) for head in declared.head.ancestors if not head.is_object] if declared else []
    qualifier = qualifier_of(run, node.decorators, header_frame(run, definition))
    is_primary = find(run, definition, _PRIMARY) is not None
    return Bean(
        definition.at, made, tuple(filter(None, map(type_key, views))), names, qualifier, is_primary, is_conditional
    )


def bean_results(project: Project, file: str) -> Iterator[Value]:
    """What each `@Bean` method of a file returns."""
    for mention in mentions(project, file, "Bean"):
        method = definition_at(project, file, mention.unit)
        if type(method) is Function and find(run := project.inspector(method.at), method, BEAN):
            frame, params = header_frame(run, method), run.node_of(method).params
            lists = {ir.dotted(one.target): _listed(run, run.type_of(one.type, frame)) for one in params if one.type}
            given = {name: beans for name, beans in lists.items() if beans}
            yield run.refine(run.enter(run.bound(method), (), given, Unknown("a bean")))


def _listed(run: Context, declared: Value) -> Value | None:
    """What a parameter gets that asks for all the beans of one of the project's types."""
    match declared:
        case Applied(generic=External(path=path), arguments=(Class() as wanted,)) if path in _LISTS:
            beans = _components(run, wanted)
            return run.seq(list(beans.fields.values()), beans.rest)
    return None


@library.method(_BEAN_FACTORIES, "getBeansOfType")
def beans_by_name(call: Call) -> Value | None:
    """Only for the value of a bean, where each one counts apart. Elsewhere a call goes to every implementation."""
    wanted = call.argument(0)
    return _components(call.run, wanted) if type(wanted) is Class and call.run.mode is Mode.VALUE else None


@library.method((*_BEAN_FACTORIES, "org.springframework.beans.factory.BeanFactory"), "getBean")
def bean_of_class(call: Call) -> Value | None:
    return next((call.run.instance_of(one) for one in call.arguments[:2] if type(one) is Class), None)


@library.method(_PROVIDERS, "get", "getObject", "getIfAvailable", "getIfUnique")
def provided_bean(call: Call) -> Value | None:
    return None if call.arguments else call.held_by_type()


def _components(run: Context, wanted: Class) -> Record:
    beans = beans_of_type(run.project, TypeKey(run.info(wanted).name, wanted))
    made = {bean.names[0]: run.new_instance(bean.made, RUNTIME) for bean in beans if bean.made}
    return run.record(dict(made), None if len(made) == len(beans) else run.instance_of(wanted))


def has_condition(decorators: ir.Nodes) -> bool:
    names = (ir.dotted(one.callee if type(one) is ir.Call else one).rpartition(".")[2] for one in decorators)
    return any(name == "Profile" or name.startswith("Conditional") for name in names)


@query
def beans_of_type(project: Project, wanted: TypeKey) -> tuple[Bean, ...]:
    """Only the files that name the type or one of its subclasses are read."""
    below = with_subclasses(project, [wanted.cls]) if wanted.cls else []
    naming = real_files(project, "java", wanted.name, *(one.at.unit.rpartition(".")[2] for one in below))
    factories = set(real_files(project, "java", "Bean"))
    files = {one.at.file for one in below} | factories.intersection(naming) if wanted.cls else {*naming, *factories}
    beans = (bean for file in sorted(files) for bean in _beans_in(project, file))
    return tuple(bean for bean in beans if any(map(wanted.accepts, bean.types)))
