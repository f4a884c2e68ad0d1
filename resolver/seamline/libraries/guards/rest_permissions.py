"""Which of the REST framework's permission classes apply to a route."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Guard
from seamline.domain.guards import ServedRoute
from seamline.domain.invocations import ObjectShape
from seamline.domain.values import (
    Class,
    External,
    Instance,
    Record,
    Seq,
    Unknown,
    Value,
    items,
    options,
    present,
)
from seamline.libraries.servers.django.settings import imported, setting
from seamline.libraries.servers.django.view_bases import REST_VIEWS
from seamline.libraries.servers.django.views import SERVING, Serving, request_for
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Annotation, name_of
from seamline.rules.library import Library
from seamline.rules.middleware import guards_of
from seamline.rules.slices import value_at
from seamline.rules.writers import units_mentioning
from seamline.syntax import ir

library = Library("python")
_AS_DECLARED = External("rest_framework.<the declared permissions>")
_PERMISSIONS, _DECORATORS = "rest_framework.permissions", "rest_framework.decorators"
_LISTED, _CHOOSER = "permission_classes", "get_permissions"
_SAFE = ("GET", "HEAD", "OPTIONS", "*")
_PLAIN_BASES = tuple(f"rest_framework.{name}." for name in ("views", "generics", "viewsets", "mixins"))
_OPEN_BASES = ("rest_framework.authtoken.views.", "rest_framework_simplejwt.views.")  # they list no permission


def is_rest_view(run: Context, cls: Class | None, marks: Sequence[Annotation]) -> bool:
    bases = run.info(cls).externals if cls else ()
    is_marked = any(one.path == f"{_DECORATORS}.api_view" for one in marks)
    return is_marked or any(base.startswith("rest_framework") for base in bases)


def permission_guards(
    project: Project, cls: Class | None, marks: Sequence[Annotation], route: ServedRoute
) -> Iterator[Guard]:
    """Where several lists may apply, a guard is certain only if each list has it."""
    run = project.inspector(cls.at if cls else route.endpoint.at)
    lists = _declared(run, cls, marks, route)
    if cls and run.has_member(cls, _CHOOSER):
        lists = _chosen(run, cls, lists, route)
    if cls:
        lists += (value_at(run, at) for at in _assignments(project, cls))
    choices = [list(_listed(run, one, route)) for listed in lists for one in options(listed)]
    if cls and run.has_member(cls, "check_permissions"):
        choices.append([Guard(route.endpoint.at, name="check_permissions")])
    for guard in (guard for choice in choices for guard in choice):
        yield guard if all(guard in other for other in choices) else replace(guard, is_certain=False)


def _declared(run: Context, cls: Class | None, marks: Sequence[Annotation], route: ServedRoute) -> list[Value]:
    """By the nearest that lists any: a decorator, `as_view`, the class, a library's view or the settings."""
    at = route.endpoint.at
    given = [one.keywords[_LISTED] for one in marks if _LISTED in one.keywords]
    given += [one.argument(0) for one in marks if one.path == f"{_DECORATORS}.{_LISTED}"]
    if given:
        return given
    passed = [place for view, place in _passed_to_views(run.project) if view == cls]
    registration = run.project.node(at) if passed else None
    inside = {Anchor(at.file, at.unit, node.n) for node in ir.walk(registration)} if registration else set()
    if here := inside.intersection(passed):
        return [value_at(run, place) for place in here]
    elsewhere = [value_at(run, place) for place in passed]
    if cls and run.has_member(cls, _LISTED):
        return [run.member(run.new_instance(cls), _LISTED), *elsewhere]
    views = [base for base in (run.info(cls).externals if cls else ()) if base.endswith(("View", "ViewSet", "Token"))]
    if views and views[0].startswith(_OPEN_BASES):
        return [run.seq(), *elsewhere]
    if views and not views[0].startswith(_PLAIN_BASES):
        elsewhere.append(Unknown(f"the permissions of `{views[0]}`", library=views[0]))
    tables = [one for one in present(setting(run, "REST_FRAMEWORK", at.file)) if type(one) is Record]
    return [*([one.fields.get("DEFAULT_PERMISSION_CLASSES", run.seq()) for one in tables] or [run.seq()]), *elsewhere]


@query
def _passed_to_views(project: Project) -> tuple[tuple[Class, Anchor], ...]:
    """Each `View.as_view(permission_classes=...)`, with the place of that list."""
    found = []
    for unit in units_mentioning(project, "python", "as_view"):
        for call in ir.walk(project.unit(unit.file, unit.unit)):
            if type(call) is not ir.Call or type(call.callee) is not ir.Member or call.callee.name != "as_view":
                continue
            for given in (one for one in call.args if type(one) is ir.Keyword and one.name == _LISTED):
                at = Anchor(unit.file, unit.unit, call.callee.obj.n)
                if type(view := value_at(project.inspector(at), at)) is Class:
                    found.append((view, Anchor(unit.file, unit.unit, given.value.n)))
    return tuple(found)


@query
def _assignments(project: Project, cls: Class) -> tuple[Anchor, ...]:
    """The lists that its methods put in place of the declared one."""
    run = project.inspector(cls.at)
    return tuple(
        Anchor(method.at.file, method.at.unit, node.value.n)
        for holder in run.info(cls).lineage
        for _, method in run.methods(holder)
        if run.mentions(method, _LISTED)
        for node in ir.walk(run.node_of(method))
        if type(node) is ir.Assign and node.value and not node.op and ir.dotted(node.target) == f"self.{_LISTED}"
    )


def _chosen(run: Context, cls: Class, declared: list[Value], route: ServedRoute) -> list[Value]:
    """What the view's own `get_permissions` returns for this action. The framework's returns the declared list."""
    view, handler = run.new_instance(cls), route.endpoint.handler
    request = next(iter(handler.runs[0].arguments), None) if handler and handler.runs else None
    if type(request) is ObjectShape and isinstance(request.state, Serving):
        view.fields[SERVING] = request_for(request.state.verb, request.state.action)
    if len(declared) == 1:
        view.fields[_LISTED] = declared[0]
    results = options(run.call(run.member(view, _CHOOSER)))
    return [listed for one in results for listed in (declared if one == _AS_DECLARED else [one])]


@library.method(REST_VIEWS, _CHOOSER)
def inherited_choice(call: Call) -> Value:
    return _AS_DECLARED


def _listed(run: Context, listed: Value, route: ServedRoute) -> Iterator[Guard]:
    at = route.endpoint.at
    for position, written in enumerate(listed.every if type(listed) is Seq else items(listed)):
        is_sure = type(listed) is Seq and position < len(listed.items) and position not in listed.doubtful
        choices = options(imported(run, written, at))
        for guard in (guard for one in choices for guard in _permission(run, one, route)):
            yield guard if is_sure and len(choices) == 1 else replace(guard, is_certain=False)


def _permission(run: Context, permission: Value, route: ServedRoute) -> Iterator[Guard]:
    """It is a class, or an instance of one."""
    at = route.endpoint.at
    if type(permission) is Instance:
        permission = permission.cls
    elif type(permission) is Unknown and permission.library.startswith(_PERMISSIONS):
        permission = External(permission.library)
    if type(permission) is Class:
        is_certain = not run.has_member(permission, "authenticated_users_only")
        yield from (one if is_certain else replace(one, is_certain=False) for one in _own(run, permission, route))
    elif type(permission) is External and permission.path.startswith(_PERMISSIONS) and "ReadOnly" in permission.path:
        if route.method not in _SAFE:
            yield Guard(at, library=f"{_PERMISSIONS}.IsAuthenticated", name=permission.path.rpartition(".")[2])
    elif type(permission) is External:
        yield Guard(at, library=permission.path)
    else:
        yield from guards_of(run, [permission], at)


def _own(run: Context, permission: Class, route: ServedRoute) -> Iterator[Guard]:
    if run.has_member(permission, "has_permission"):
        yield from guards_of(run, [run.member(run.instance_of(permission), "has_permission")], route.endpoint.at)
        return
    name, at = name_of(run, permission)
    for base in run.info(permission).externals:
        if base != f"{_PERMISSIONS}.BasePermission":
            yield from (replace(one, at=at, name=name) for one in _permission(run, External(base), route))
