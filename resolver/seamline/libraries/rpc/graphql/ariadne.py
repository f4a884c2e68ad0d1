"""Ariadne, whose resolvers are bound to a type's fields by decorators."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.facts import Application, Endpoint, Fact
from seamline.domain.frames import Mode
from seamline.domain.operations import BY_NAME
from seamline.domain.values import Value, literal
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.graphql import ROOTS, resolver_facts, written_schema
from seamline.rules.library import CALLED, Library
from seamline.rules.routers import handler
from seamline.rules.writers import units_mentioning
from seamline.semantics.users import Mention

library = Library("python")
_TYPE, _DECORATOR = "ariadne.ObjectType", "ariadne.<field>"
_BINDING = ("field", "source", "set_field", "set_source")


@library.method("ariadne", "ObjectType", "InterfaceType", *(f"{root}Type" for root in ROOTS))
def bindable(call: Call) -> Value:
    root = call.name.removesuffix("Type")
    return call.make(_TYPE, root if root in ROOTS else literal(call.argument(0, "name")))


@library.method(_TYPE, *_BINDING)
def bind(call: Call) -> Value:
    parent, field = call.handle.state, literal(call.argument(0, "name"))
    decorator = call.make(_DECORATOR, (parent, field))
    return call.run.call(decorator, [call.argument(1, "resolver")]) if call.name.startswith("set_") else decorator


@library.method(_DECORATOR, CALLED)
def decorate(call: Call) -> Value:
    run, (parent, field) = call.run, call.handle.state or (None, None)
    if parent and field and run.mode is Mode.EFFECTS and (resolver := handler(run, call.argument(0))):
        run.emit(*resolver_facts(written_schema(run.project).usual_name(parent), field, resolver, call.at))
    return call.argument(0)


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    for word in _BINDING if real_files(project, "python", "ariadne") else ():
        for unit in units_mentioning(project, "python", word):
            facts = project.effects_of(Mention(unit.file, unit.unit, word.startswith("set_"))).facts
            yield from (one for one in facts if type(one) is Endpoint and one.path.pattern.protocol == "graphql")
            yield from (one for one in facts if type(one) is Application and one.matching == BY_NAME)
