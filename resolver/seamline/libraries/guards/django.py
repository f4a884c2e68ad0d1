"""Django's mixins and middleware, and the REST framework's permission classes."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Guard
from seamline.domain.guards import ServedRoute
from seamline.domain.values import (
    Class,
    External,
    Function,
    Record,
    Value,
    items,
    literal,
    present,
    unwrapped,
)
from seamline.libraries.guards.decorators import decorator_guards, handler_class, handler_function
from seamline.libraries.servers.django.settings import imported, setting
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotations_of
from seamline.rules.library import Library
from seamline.rules.middleware import guards_of

library = Library("python")
_PERMISSIONS, _DECORATORS = "rest_framework.permissions", "rest_framework.decorators"
_LOGIN_MIDDLEWARE = "django.contrib.auth.middleware.LoginRequiredMiddleware"
_EXEMPT = "django.contrib.auth.decorators.login_not_required"
_SAFE = ("GET", "HEAD", "OPTIONS", "*")


@library.guards
def declared(project: Project, route: ServedRoute) -> Iterator[Guard]:
    if not route.framework.startswith("Django"):
        return
    handler, at = route.endpoint.handler, route.endpoint.at
    function, cls = handler_function(handler), handler_class(handler)
    run = project.inspector(handler.at if handler else at)
    marks = annotations_of(run, function) if function else []
    is_rest = any(one.path == f"{_DECORATORS}.api_view" for one in marks)
    is_rest |= cls is not None and any(base.startswith("rest_framework") for base in run.info(cls).externals)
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
        given = [one.keywords["permission_classes"] for one in marks if "permission_classes" in one.keywords]
        given += [one.argument(0) for one in marks if one.path == f"{_DECORATORS}.permission_classes"]
        yield from _permissions(run, cls, given, route)


@query
def _of_class(project: Project, cls: Class) -> tuple[Guard, ...]:
    """Its mixins, its `dispatch`, and the decorators of both."""
    run = project.inspector(cls.at)
    info = run.info(cls)
    guards = [
        Guard(info.name_at(cls), library=base)
        for base in info.externals
        if base.startswith("django.contrib.auth.mixins")
    ]
    for holder in info.lineage:
        names = {literal(one.argument(1, "name")) for one in annotations_of(run, holder)} - {None}
        guards += (
            replace(one, is_certain=names == {"dispatch"}) for one in decorator_guards(project, holder, None) if names
        )
    dispatch = unwrapped(run.member(run.instance_of(cls), "dispatch")) if run.has_member(cls, "dispatch") else None
    if type(dispatch) is Function:
        guards += decorator_guards(project, Function(dispatch.at, owner=dispatch.owner), None)
        guards += guards_of(run, [dispatch], dispatch.at)
    return tuple(guards)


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


def _permissions(run: Context, cls: Class | None, given: list[Value], route: ServedRoute) -> Iterator[Guard]:
    at = route.endpoint.at
    if not given and cls and run.has_member(cls, "permission_classes"):
        given = [run.member(cls, "permission_classes")]
    elif not given:
        tables = present(setting(run, "REST_FRAMEWORK", at.file))
        given = [
            one.fields["DEFAULT_PERMISSION_CLASSES"]
            for one in tables
            if type(one) is Record and "DEFAULT_PERMISSION_CLASSES" in one.fields
        ]
    # These methods may choose other permissions for any request.
    is_chosen = cls is not None and any(run.has_member(cls, name) for name in ("get_permissions", "check_permissions"))
    if is_chosen:
        yield Guard(at, name="get_permissions")
    is_certain = not is_chosen and len(given) == 1 and len(present(given[0])) == 1
    for permission in (imported(run, one, at) for listed in given for one in items(listed)):
        for guard in _permission(run, permission, route):
            yield guard if is_certain else replace(guard, is_certain=False)


def _permission(run: Context, permission: Value, route: ServedRoute) -> Iterator[Guard]:
    at = route.endpoint.at
    if type(permission) is Class and run.has_member(permission, "has_permission"):
        yield from guards_of(run, [run.member(run.instance_of(permission), "has_permission")], at)
    elif type(permission) is Class:
        bases = [base for base in run.info(permission).externals if base != f"{_PERMISSIONS}.BasePermission"]
        yield from (guard for base in bases for guard in _permission(run, External(base), route))
    elif type(permission) is External and permission.path.startswith(_PERMISSIONS) and "ReadOnly" in permission.path:
        if route.method not in _SAFE:
            yield Guard(at, library=f"{_PERMISSIONS}.IsAuthenticated", name=permission.path.rpartition(".")[2])
    else:
        yield from guards_of(run, [permission], at)
