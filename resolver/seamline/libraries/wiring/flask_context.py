"""What a Flask view finds in its context: the members of `g`, and Flask-Login's current user."""

from __future__ import annotations

from seamline.base.memo import query
from seamline.domain.facts import Assigned, Called, Fact
from seamline.domain.frames import Mode
from seamline.domain.invocations import Invocation
from seamline.domain.values import RUNTIME, Function, Handle, Instance, Value, join, present
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import files_with_all
from seamline.rules.library import Library
from seamline.semantics.program import headers
from seamline.semantics.users import mentions

_GLOBALS, _MANAGER = "flask.g", "flask_login.LoginManager"
_FOLLOWS_TABLES = (Mode.SUMMARY, Mode.RESULT)

library = Library("python")


class UserLoader(Fact, frozen=True):
    invocation: Invocation


@query
def _stored_on_globals(project: Project, name: str) -> tuple[Value, ...]:
    """Objects only: they are what leads to tables."""
    files = files_with_all(project, "python", "flask", "g")
    roots = (root for file in files for root in mentions(project, file, "g"))
    logs = (project.effects_of(one) for one in roots if name in headers(project, one.file)[one.unit].assigns)
    stored = (fact.value for log in logs for fact in log.of(Assigned) if (fact.target, fact.name) == (_GLOBALS, name))
    return tuple(one for value in stored for one in present(value) if isinstance(one, Handle | Instance))


@library.attribute(_GLOBALS, "*")
def global_member(call: Call) -> Value | None:
    found = _stored_on_globals(call.run.project, call.name) if call.run.mode in _FOLLOWS_TABLES else ()
    return join(found) if found else None


@library.function(_MANAGER)
def login_manager(call: Call) -> Value:
    return call.make(_MANAGER)


@library.method(_MANAGER, "user_loader")
def user_loader(call: Call) -> Value:
    if type(loader := call.argument(0, "callback")) is Function:
        call.run.emit(UserLoader(call.run.invocation(loader)))
    return loader


@library.attribute("flask_login", "current_user")
def current_user(call: Call) -> Value | None:
    run = call.run
    loaders = [one.invocation for one in run.effects(UserLoader, "user_loader")] if run.mode in _FOLLOWS_TABLES else []
    for loader in loaders:
        run.emit(Called(loader, call.at, "inject"))
    return join([RUNTIME, *map(run.result_of, loaders)]) if loaders else None
