"""What the view classes of Django and the REST framework supply."""

from __future__ import annotations

from seamline.domain.classes import base_classes
from seamline.domain.values import Class
from seamline.rules.context import Context

_GENERIC, _AUTH = "django.views.generic", "django.contrib.auth.views"
VIEW = f"{_GENERIC}.View"
FEED = "django.contrib.syndication.views.Feed"
_FORM = "get post put"
_READ, _CRUD = "list retrieve", "list create retrieve update partial_update destroy"
_TOKEN_VIEWS = ("TokenObtainPair", "TokenRefresh", "TokenVerify", "TokenBlacklist")

# The hooks of a generic view, by what it does with its model.
_LISTING = ("List", "ArchiveIndex", *(f"{period}Archive" for period in ("Year", "Month", "Week", "Day", "Today")))
FILTER_VIEW = "django_filters.views.FilterView"
LISTS = (*(f"{_GENERIC}.{name}View" for name in _LISTING), FILTER_VIEW, "django_tables2.SingleTableView")
DETAILS = tuple(f"{_GENERIC}.{name}View" for name in ("Detail", "DateDetail", "Update", "Delete"))
FORMS = tuple(f"{_GENERIC}.{name}View" for name in ("Form", "Create", "Update", "Delete"))
# A base view lacks only the template.
BASE_VIEWS = {view: ".Base".join(view.rsplit(".", 1)) for view in (*LISTS[:-1], *DETAILS, *FORMS)}

_DJANGO = {
    **dict.fromkeys((VIEW, f"{_GENERIC}.SingleObjectMixin", f"{_GENERIC}.MultipleObjectMixin"), ""),
    **dict.fromkeys((f"{_GENERIC}.FormMixin", f"{_GENERIC}.ModelFormMixin"), ""),
    **dict.fromkeys((f"{_GENERIC}.TemplateView", *LISTS, *DETAILS), "get"),
    **dict.fromkeys((*FORMS, f"{_GENERIC}.ProcessFormView"), _FORM),
    f"{_GENERIC}.DeleteView": "get post delete",
    f"{_GENERIC}.RedirectView": "get post put patch delete",
    **{f"{_AUTH}.{name}View": _FORM for name in ("Login", "PasswordChange", "PasswordReset", "PasswordResetConfirm")},
    **{f"{_AUTH}.Password{name}View": "get" for name in ("ChangeDone", "ResetDone", "ResetComplete")},
    f"{_AUTH}.LogoutView": "post",
}
_REST = {
    "views.APIView": "",
    "generics.GenericAPIView": "",
    "viewsets.ViewSet": "",
    "viewsets.ViewSetMixin": "",
    "viewsets.GenericViewSet": "",
    "viewsets.ReadOnlyModelViewSet": _READ,
    "viewsets.ModelViewSet": _CRUD,
    "mixins.ListModelMixin": "list",
    "mixins.CreateModelMixin": "create",
    "mixins.RetrieveModelMixin": "retrieve",
    "mixins.UpdateModelMixin": "update partial_update",
    "mixins.DestroyModelMixin": "destroy",
    "generics.ListAPIView": "get list",
    "generics.CreateAPIView": "post create",
    "generics.ListCreateAPIView": "get list post create",
    "generics.RetrieveAPIView": "get retrieve",
    "generics.UpdateAPIView": "put update patch partial_update",
    "generics.DestroyAPIView": "delete destroy",
    "generics.RetrieveUpdateAPIView": "get retrieve put update patch partial_update",
    "generics.RetrieveDestroyAPIView": "get retrieve delete destroy",
    "generics.RetrieveUpdateDestroyAPIView": "get retrieve put update patch partial_update delete destroy",
    "authtoken.views.ObtainAuthToken": "post",
}
DJANGO_VIEWS = tuple(_DJANGO)
REST_VIEWS = tuple(f"rest_framework.{name}" for name in _REST)
SUPPLIED = {
    base: frozenset(names.split())
    for base, names in (
        *_DJANGO.items(),
        *zip(REST_VIEWS, _REST.values(), strict=True),
        *((f"rest_framework_simplejwt.views.{name}View", "post") for name in _TOKEN_VIEWS),
    )
}


def is_foreign_view(base: str) -> bool:
    """Whether a library's class is a view whose handlers we do not know."""
    return base.endswith(("View", "ViewSet")) and base not in SUPPLIED


def supplier(run: Context, cls: Class, name: str) -> Class | str | None:
    """The project's class or the library's that a handler method comes from, in Python's order of look-up."""
    for base in _lookup_order(run, cls):
        if name in (run.info(base).members if isinstance(base, Class) else SUPPLIED.get(base, ())):
            return base
    return None


def _lookup_order(run: Context, cls: Class) -> list[Class | str]:
    """The lineage, with each library base after the class that names it and that class's earlier bases."""
    order: list[Class | str] = list(run.info(cls).lineage)
    for holder in run.info(cls).lineage:
        bases = [one for base in run.info(holder).bases for one in base_classes(base)]
        position = len(order)
        for base in reversed(bases):
            if isinstance(base, str):
                order.insert(position, base)
            elif base in order:
                position = order.index(base)
    return order
