"""Django's mixins and middleware."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Guard
from seamline.domain.guards import ServedRoute
from seamline.domain.values import Class, Function, items, literal, unwrapped
from seamline.libraries.guards.decorators import decorator_guards, handler_class, handler_function
from seamline.libraries.guards.rest_permissions import is_rest_view, permission_guards
from seamline.libraries.servers.django.settings import imported, setting
from seamline.libraries.servers.django.views import VERBS
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotations_of
from seamline.rules.library import Library
from seamline.rules.middleware import guards_of
from seamline.syntax import ir

library = Library("python")
_MIXINS = "django.contrib.auth.mixins"
_LOGIN_MIDDLEWARE = "django.contrib.auth.middleware.LoginRequiredMiddleware"
_EXEMPT = "django.contrib.auth.decorators.login_not_required"


@library.guards
def declared(project: Project, route: ServedRoute) -> Iterator[Guard]:
    if not route.framework.startswith("Django"):
        return
    handler, at = route.endpoint.handler, route.endpoint.at
    function, cls = handler_function(handler), handler_class(handler)
    run = project.inspector(handler.at if handler else at)
    marks = annotations_of(run, function) if function else []
    is_rest = is_rest_view(run, cls, marks)
    own = _of_class(project, cls) if cls else ()
    is_exempt = (
        is_rest
        or any(one.path == _EXEMPT for one in marks)
        or any(one.library == _EXEMPT for one in (*own, *route.endpoint.guards))
    )
    for guard in _middleware(project, at.file):
        if guard.library != _LOGIN_MIDDLEWARE or not is_exempt:
            yield guard
    yield from own
    if is_rest:
        yield from permission_guards(project, cls, marks, route)


@query
def _of_class(project: Project, cls: Class) -> tuple[Guard, ...]:
    """Its mixins, its `dispatch`, and the decorators of both."""
    run = project.inspector(cls.at)
    info = run.info(cls)
    dispatch = unwrapped(run.member(run.instance_of(cls), "dispatch")) if run.has_member(cls, "dispatch") else None
    is_reached = type(dispatch) is not Function or _only_defers(run.node_of(dispatch))
    guards = [replace(one, is_certain=is_reached) for one in _of_bases(run, cls)]
    for holder in info.lineage:
        names = {literal(one.argument(1, "name")) for one in annotations_of(run, holder)} - {None}
        guards += (
            replace(one, is_certain=names == {"dispatch"}) for one in decorator_guards(project, holder, None) if names
        )
    if type(dispatch) is Function:
        guards += decorator_guards(project, Function(dispatch.at, owner=dispatch.owner), None)
        guards += guards_of(run, [dispatch], dispatch.at)
    return tuple(guards)


def _of_bases(run: Context, cls: Class) -> Iterator[Guard]:
    """A view's `dispatch` does not go on to the bases after it, so a mixin that is listed there never runs."""
    info = run.info(cls)
    for base in info.externals:
        if base == f"{_MIXINS}.PermissionRequiredMixin" and run.has_member(cls, "has_permission"):
            yield Guard(info.name_at(cls), name="has_permission")
        elif base.startswith((_MIXINS, "django.contrib.auth.views.PasswordChange")):
            yield Guard(info.name_at(cls), library=base)
        if base.endswith(("View", "ViewSet")):
            return


def _only_defers(dispatch: ir.Func) -> bool:
    """Whether it reaches the handler only by way of `super`."""
    callees = (one.callee for one in ir.walk(dispatch) if type(one) is ir.Call)
    onward = [one.obj for one in callees if type(one) is ir.Member and one.name == "dispatch"]
    names = {ir.dotted(one) for one in ir.walk(dispatch)}
    is_super = [type(one) is ir.Call and ir.dotted(one.callee) == "super" for one in onward]
    return bool(onward) and all(is_super) and names.isdisjoint(f"self.{verb}" for verb in VERBS)


@query
def _middleware(project: Project, near: str) -> tuple[Guard, ...]:
    """The project's own, and the one of Django's that refuses anonymous requests."""
    at = Anchor.in_text(near)
    run = project.inspector(at)
    guards: list[Guard] = []
    for listed in items(setting(run, "MIDDLEWARE", near)):
        place = next((part.at for part in getattr(listed, "parts", ()) if part.at), at)
        if literal(listed) == _LOGIN_MIDDLEWARE:
            guards.append(Guard(place, library=_LOGIN_MIDDLEWARE))
        elif isinstance(value := imported(run, listed, at), Class | Function):
            guards += guards_of(run, [value], place)
    return tuple(guards)
