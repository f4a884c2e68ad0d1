"""NestJS's guards: those of a method, of its controller and of the whole application."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Fact, Guard
from seamline.domain.guards import ServedRoute
from seamline.domain.values import (
    Class,
    External,
    Function,
    Handle,
    Instance,
    Value,
    items,
    literal,
    unwrapped,
)
from seamline.libraries.guards.decorators import handler_class, handler_function
from seamline.libraries.guards.nest_middleware import middleware_on
from seamline.libraries.languages.object_literals import written_key
from seamline.libraries.servers.nest_modules import APP, COMMON, applications
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import header_frame
from seamline.rules.library import Library
from seamline.rules.middleware import guards_of
from seamline.rules.routers import library_of
from seamline.rules.slices import value_at
from seamline.rules.writers import units_mentioning
from seamline.syntax import ir

library = Library("typescript")
_METADATA, _PASSPORT = f"{COMMON}.SetMetadata", "@nestjs/passport.AuthGuard"
_ANONYMOUS = "@nestjs/passport.<anonymous>"


class _GlobalGuards(Fact, frozen=True):
    guards: tuple[Value, ...]
    at: Anchor


@library.function(_METADATA)
def set_metadata(call: Call) -> Value:
    return call.make(_METADATA, literal(call.argument(0)))


@library.function(_PASSPORT)
def passport_guard(call: Call) -> Value:
    return External(_ANONYMOUS if "anonymous" in map(literal, items(call.argument(0))) else _PASSPORT)


@library.method(APP, "useGlobalGuards")
def use_global_guards(call: Call) -> Value:
    call.run.emit(_GlobalGuards(tuple(call.arguments), call.at))
    return call.receiver


@library.guards
def declared(project: Project, route: ServedRoute) -> Iterator[Guard]:
    function, cls = handler_function(route.endpoint.handler), handler_class(route.endpoint.handler)
    if route.framework != "NestJS" or function is None or cls is None:
        return
    holders: tuple[Class | Function, ...] = (*reversed(project.inspector(cls.at).info(cls).lineage), function)
    applied = [_applied(project, holder) for holder in holders]
    keys = [key for _, own in applied for key in own]
    metadata = None if None in keys else tuple(sorted(filter(None, keys)))
    everywhere = _global(project)
    yield from middleware_on(project, route, cls)
    for guard in (*everywhere, *(guard for guards, _ in applied for guard in guards)):
        yield replace(guard, metadata=metadata)


@query
def _applied(project: Project, definition: Class | Function) -> tuple[tuple[Guard, ...], tuple[str | None, ...]]:
    """The guards that its decorators name, and the keys of the metadata that they set. None is an unknown key."""
    guards: list[Guard] = []
    keys: list[str | None] = []
    node = project.node(definition.at)
    for written in node.decorators if isinstance(node, ir.Func | ir.ClassDef) else ():
        run = project.inspector(definition.at)
        frame = header_frame(run, definition)
        callee = run.evaluate(written.callee if type(written) is ir.Call else written, frame)
        if type(callee) is External and callee.path not in (_METADATA, f"{COMMON}.UseGuards"):
            continue
        for made in items(run.evaluate(written, frame)):
            if type(made) is Handle and made.state == "UseGuards":
                guards += (one for given in items(made.fields["all"]) for one in _guard(run, given, frame.at(written)))
            elif type(made) is Handle and made.kind == _METADATA:
                keys.append(made.state)
            elif type(made) is not Handle and not library_of(made).startswith("@nestjs/swagger"):
                keys.append(None)
    return tuple(guards), tuple(keys)


def _guard(run: Context, given: Value, at: Anchor) -> Iterator[Guard]:
    held = unwrapped(given)
    cls = held.cls if type(held) is Instance else held
    if type(cls) is not Class:
        yield from guards_of(run, [given], at)
        return
    info = run.info(cls)
    is_certain = not run.has_member(cls, "handleRequest")  # with it, a failed authentication may be let through
    if run.has_member(cls, "canActivate"):
        own = guards_of(run, [run.member(run.instance_of(cls), "canActivate")], at)
    else:
        own = (Guard(info.name_at(cls), library=next(iter(info.externals), ""), name=info.name),)
    yield from (replace(one, is_certain=is_certain) for one in own)


@query
def _global(project: Project) -> tuple[Guard, ...]:
    """Where there are several applications, none of their global guards is certain to be this route's."""
    guards: list[Guard] = []
    for unit in units_mentioning(project, "typescript", "useGlobalGuards"):
        for fact in project.effects_of(unit).of(_GlobalGuards):
            guards += (one for given in fact.guards for one in _guard(project.inspector(fact.at), given, fact.at))
    for unit in units_mentioning(project, "typescript", "APP_GUARD"):
        for node in ir.walk(project.unit(unit.file, unit.unit)):
            entries = (
                {written_key(one): one.value for one in node.entries if type(one) is ir.Entry}
                if type(node) is ir.Fields
                else {}
            )
            if ir.dotted(entries.get("provide")) == "APP_GUARD":
                at = Anchor(unit.file, unit.unit, (entries.get("useClass") or entries.get("useExisting") or node).n)
                guards += _guard(run := project.inspector(at), value_at(run, at), at)
    is_alone = len(applications(project)) == 1
    return tuple(one if is_alone else replace(one, is_certain=False) for one in guards)
