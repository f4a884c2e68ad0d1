"""How the generic views of Django and the REST framework call a project's hooks."""

from __future__ import annotations

from seamline.base.anchors import Clue
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Called, Use
from seamline.domain.frames import Mode
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Class,
    Function,
    Handle,
    Instance,
    Unknown,
    Value,
    items,
    join,
    present,
    text,
    unwrapped,
)
from seamline.libraries.orms.django.models import user_model
from seamline.libraries.orms.django.querysets import default_queryset, read
from seamline.libraries.orms.django.relations import target_of
from seamline.libraries.orms.django.rows import key_of, models_of, query_of, row, use
from seamline.libraries.orms.django.serializers import model_form
from seamline.libraries.servers.django.view_bases import (
    DETAILS,
    DJANGO_VIEWS,
    FEED,
    FILTER_VIEW,
    FORMS,
    LISTS,
    REST_VIEWS,
    SUPPLIED,
    is_foreign_view,
    supplier,
)
from seamline.libraries.servers.django.views import (
    REQUEST,
    SERVE,
    SERVING,
    VERBS,
    Serving,
    has_foreign_view_base,
    request_for,
)
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables, records_tables

library = Library("python")
_AUTHENTICATE, _SOME_SERIALIZER = "django.<authenticate>", "rest_framework.<some serializer>"
_VIEWS = (*DJANGO_VIEWS, *REST_VIEWS)
_ACTIONS = {"get": ("list", "retrieve"), "post": ("create",), "put": ("update",), "patch": ("partial_update",)}


def _hook(call: Call, name: str, *arguments: Value, **keywords: Value) -> Value:
    return call.run.call(call.run.member(call.this, name), arguments, keywords)


def _declared(call: Call, name: str) -> Value:
    return call.run.member(call.this, name) if call.run.has_member(call.this, name) else NOTHING


def _bases(call: Call) -> tuple[str, ...]:
    return call.run.info(call.this.cls).externals if type(call.this) is Instance else ()


def _serving(request: Value) -> Serving:
    return request.state if type(request) is Handle and isinstance(request.state, Serving) else Serving("")


@library.function(SERVE)
def serve(call: Call) -> Value:
    """Call a handler as the framework does. What guards it counts as a dependency."""
    run, target, request = call.run, call.argument(0), call.argument(1)
    view = run.new_instance(target) if type(target) is Class else getattr(target, "this", None)
    if type(view) is Instance:
        view.fields[SERVING] = request
        for guard in items(run.member(view, "permission_classes")):
            if type(guard) is Class:
                _inject(call, run.member(run.new_instance(guard), "has_permission"), request, view)
    action = _serving(request).action
    if type(target) is Class and view and has_foreign_view_base(run, target) and not supplier(run, target, action):
        return _serve_foreign(call, view)
    if type(view) is Instance and FEED in run.info(view.cls).externals and type(target) is Class:
        return _serve_feed(Call(run, call.path, view, (), {}, call.at), request)
    if type(target) is not Function:
        return run.call(run.member(view or RUNTIME, action), [request], rest=RUNTIME)
    return run.enter(target, [request], {}, RUNTIME)


def _serve_foreign(call: Call, view: Value) -> Value:
    """A base with no model takes the request. Views of all packages name their model as Django's own do."""
    run, inside = call.run, Call(call.run, call.path, view, (), {}, call.at)
    chosen = _hook(inside, "get_queryset") if run.has_member(view, "get_queryset") else get_queryset(inside)
    models = models_of(run, chosen) or models_of(run, _model_in(inside, "form_class"))
    if records_tables(call):
        clue = Clue("the view names it as its model", call.at)
        run.emit(*(Use(key_of(target_of(one)), "unknown", clue, EvidenceClass.CONVENTION) for one in models))
    base = next(one for one in _bases(inside) if is_foreign_view(one))
    lose_tables(call, f"the view extends `{base}`, which has no model")
    return RUNTIME


def _serve_feed(call: Call, request: Value) -> Value:
    """A feed finds its subject, lists that subject's items, and describes each."""
    run, view = call.run, call.this
    assert type(view) is Instance
    subject = run.call(_declared(call, "get_object"), [request], rest=RUNTIME)
    item = _read(call, run.call(_declared(call, "items"), [subject]))
    names = (name for holder in run.info(view.cls).lineage for name, _ in run.methods(holder))
    for name in dict.fromkeys(one for one in names if one.startswith("item_")):
        _hook(call, name, item)
    return RUNTIME


def _model_in(call: Call, option: str) -> Value:
    """The model of the view's form or filter set."""
    helper = _declared(call, option)
    return call.run.member(call.run.member(helper, "Meta"), "model") if type(helper) is Class else NOTHING


def _inject(call: Call, guard: Value, *arguments: Value) -> None:
    for one in map(unwrapped, present(guard)):
        if type(one) is Function:
            call.run.emit(Called(call.run.invocation(one, arguments), call.at, "inject"))


@library.attribute(_VIEWS, "request")
def own_request(call: Call) -> Value:
    return (call.this.fields.get(SERVING) if type(call.this) is Instance else None) or request_for("")


@library.attribute(REST_VIEWS, "action")
def own_action(call: Call) -> Value:
    action = _serving(own_request(call)).action
    return text(action) if action and action not in VERBS else RUNTIME


@library.attribute(REQUEST, "method")
def request_method(call: Call) -> Value:
    verb = _serving(call.this).verb
    return text(verb) if verb else RUNTIME


@library.attribute(REQUEST, "user")
def request_user(call: Call) -> Value:
    """Authentication has loaded it: for the project's own model, that shows as a dependency."""
    run, model = call.run, user_model(call.run.project, call.at.file)
    if isinstance(model, Class) and run.mode is Mode.SUMMARY:
        run.emit(Called(run.invocation(model, via=_AUTHENTICATE), call.at, "inject"))
    return row(run, model)


@library.function(_AUTHENTICATE)
def authenticate(call: Call) -> Value:
    use(call, map(target_of, models_of(call.run, call.argument(0))), "read", "authentication loads the user")
    return NOTHING


@library.attribute(REQUEST, "*")
def request_data(call: Call) -> Value:
    return Unknown(f"the request's `{call.name}`")


def _read(call: Call, found: Value) -> Value:
    """Evaluate a queryset, and give one of its objects."""
    for one in present(found):
        read(call, query_of(call.run, one), "the view's queryset reads it")
    return join([row(call.run, model) for model in models_of(call.run, found)] or [RUNTIME])


@library.method(_VIEWS, "get_queryset")
def get_queryset(call: Call) -> Value:
    declared = _declared(call, "queryset")
    declared = declared if present(declared) else _declared(call, "model")
    if not present(declared) and FILTER_VIEW in _bases(call):
        declared = _model_in(call, "filterset_class")
    return default_queryset(call.run, declared)


@library.method(_VIEWS, "get_object")
def get_object(call: Call) -> Value:
    return _read(call, _hook(call, "get_queryset"))


# The REST framework


@library.method(REST_VIEWS, "filter_queryset", "paginate_queryset")
def narrowed(call: Call) -> Value:
    _read(call, call.argument(0, "queryset"))
    return call.argument(0, "queryset")


@library.method(REST_VIEWS, "get_serializer_class")
@library.method(FORMS, "get_form_class")
def declared_class(call: Call) -> Value:
    return _declared(call, call.name.removeprefix("get_"))


@library.method(REST_VIEWS, "get_serializer")
def get_serializer(call: Call) -> Value:
    chosen = _hook(call, "get_serializer_class")
    if not any(type(one) is Class for one in present(chosen)):  # whichever it is, it saves the view's model
        return call.make(_SOME_SERIALIZER, model=_hook(call, "get_queryset"))
    return call.run.call(chosen, call.arguments, call.keywords, rest=call.rest)


@library.method(_SOME_SERIALIZER, "save")
def save_own_model(call: Call) -> Value:
    models = models_of(call.run, call.handle.fields.get("model", RUNTIME))
    use(call, map(target_of, models), "write", "the view's serializer, which is not known, is taken to save its model")
    lose_tables(call, "the view's serializer is not known")
    return row(call.run, models[0]) if models else RUNTIME


def _rendered(call: Call, serializer: Value) -> Value:
    call.run.member(serializer, "data", call.at)
    return RUNTIME


@library.method(REST_VIEWS, "list")
def list_objects(call: Call) -> Value:
    found = _hook(call, "get_queryset")
    _read(call, found)
    _hook(call, "filter_queryset", found)
    return _rendered(call, _hook(call, "get_serializer", found))


@library.method(REST_VIEWS, "retrieve")
def retrieve(call: Call) -> Value:
    return _rendered(call, _hook(call, "get_serializer", _hook(call, "get_object")))


@library.method(REST_VIEWS, "create", "update")
def write(call: Call) -> Value:
    serializer = _hook(call, "get_serializer", *([_hook(call, "get_object")] if call.name == "update" else []))
    call.run.call(call.run.member(serializer, "is_valid"))
    _hook(call, f"perform_{call.name}", serializer)
    return _rendered(call, serializer)


@library.method(REST_VIEWS, "partial_update")
def partial_update(call: Call) -> Value:
    return call.run.call(call.run.member(call.this, "update"), [own_request(call)], rest=RUNTIME)


@library.method(REST_VIEWS, "destroy")
def destroy(call: Call) -> Value:
    return _hook(call, "perform_destroy", _hook(call, "get_object"))


@library.method(REST_VIEWS, "perform_create", "perform_update", "perform_destroy")
def perform(call: Call) -> Value:
    return call.run.call(call.run.member(call.argument(0), "delete" if call.name == "perform_destroy" else "save"))


@library.method(REST_VIEWS, *_ACTIONS, "delete")
def rest_verb(call: Call) -> Value:
    supplied = {name for base in _bases(call) if call.name in SUPPLIED.get(base, ()) for name in SUPPLIED[base]}
    action = next((name for name in _ACTIONS.get(call.name, ("destroy",)) if name in supplied), None)
    return call.run.call(call.run.member(call.this, action), [own_request(call)], rest=RUNTIME) if action else RUNTIME


# Django's own


@library.attribute(DJANGO_VIEWS, "object")
def own_object(call: Call) -> Value:
    models = models_of(call.run, get_queryset(call))
    return row(call.run, models[0]) if models else RUNTIME


@library.method(FORMS, "get_form")
def get_form(call: Call) -> Value:
    declared = _hook(call, "get_form_class")
    return call.run.call(declared) if present(declared) else model_form(call, get_queryset(call))


@library.method(FORMS, "form_valid")
def form_valid(call: Call) -> Value:
    if any(base.endswith(".DeleteView") for base in _bases(call)):
        call.run.call(call.run.member(_hook(call, "get_object"), "delete"))
    elif any(base.endswith((".CreateView", ".UpdateView")) for base in _bases(call)):
        call.run.call(call.run.member(call.argument(0, "form"), "save"))
    return RUNTIME


@library.method(DJANGO_VIEWS, "get", "post", "put", "delete")
def django_verb(call: Call) -> Value:
    bases = set(_bases(call))
    if not bases.isdisjoint(LISTS):
        _read(call, _hook(call, "get_queryset"))
    if not bases.isdisjoint(DETAILS):
        _hook(call, "get_object")
    if call.name != "get" and not bases.isdisjoint(FORMS):
        form = _hook(call, "get_form")
        call.run.call(call.run.member(form, "is_valid"))
        _hook(call, "form_valid", form)
    else:
        _hook(call, "get_context_data")
        _hook(call, "get_redirect_url")
    return RUNTIME
