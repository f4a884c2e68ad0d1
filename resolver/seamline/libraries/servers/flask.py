"""Flask: applications, blueprints, views and Werkzeug's rules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import (
    ANY_METHOD,
    ROUTING,
    WEBSOCKET,
    Fact,
    Guard,
    Handler,
    Matching,
    NamedHandler,
    Path,
)
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    Class,
    Handle,
    Identity,
    Instance,
    Record,
    Unknown,
    Value,
    is_nothing,
    literal,
    present,
    text,
    unwrapped,
)
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files
from seamline.rules.library import CALLED, DECORATED, Library
from seamline.rules.middleware import add_middleware, guards_of
from seamline.rules.routers import behind_middleware, handler, method_names, part_of, paths, routers_in, split_pattern
from seamline.semantics.program import headers
from seamline.semantics.users import Mention, all_imports, mentions_of_imported

APP, BLUEPRINT, METHOD_VIEW = "flask.Flask", "flask.Blueprint", "flask.views.MethodView"
_ROUTERS, _VIEW, _DECORATOR, _URL_MAP = (APP, BLUEPRINT), "flask.views.View", "flask.<route>", "werkzeug.routing.Map"
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")

_CURRENT = "flask.current_app"
_HOLDERS = (*_ROUTERS, _CURRENT)
_WORDS = ("Flask", "Quart", "APIFlask", "Blueprint", "APIBlueprint", "DispatcherMiddleware")

library = Library("python", server_words=_WORDS, routers=_ROUTERS)
library.alias("flask", "flask.app", "flask.blueprints", "quart")
library.alias(APP, "flask.Quart", "apiflask.APIFlask")
library.alias(BLUEPRINT, "flask_smorest.Blueprint", "apiflask.APIBlueprint")
library.alias(METHOD_VIEW, "apiflask.views.MethodView")
library.alias(METHOD_VIEW, "flask_apispec.MethodResource", "flask_apispec.views.MethodResource")
library.declare(f"{APP}.{DECORATED}")

MATCHING = Matching("Werkzeug", "specificity", "append", by_branch=True)
_LENIENT = Matching("Werkzeug without strict slashes", "specificity", "ignored", by_branch=True)
_PARAMETER = re.compile(r"<(?:([a-zA-Z_]\w*)(?:\((.*?)\))?:)?([a-zA-Z_]\w*)>")
_NUMBERS = {"int": r"\d+", "float": r"\d+\.\d+"}
_UUID = "[A-Fa-f0-9]{8}-[A-Fa-f0-9]{4}-[A-Fa-f0-9]{4}-[A-Fa-f0-9]{4}-[A-Fa-f0-9]{12}"


def _parameter(match: re.Match[str]) -> Parameter:
    converter, arguments, name = match[1] or "string", match[2] or "", match[3]
    given = dict(re.findall(r"(\w+)\s*=\s*(\w+)", arguments))
    if converter in _NUMBERS:
        return Parameter(name, "-?" * (given.get("signed") == "True") + _NUMBERS[converter], weight=50)
    if converter == "path":
        return Parameter(name, "[^/].*?", rest=True, weight=200)
    if converter == "any":
        return Parameter(name, "|".join(re.escape(one.strip(" '\"")) for one in arguments.split(",")))
    if converter == "string" and given:
        length = given.get("length") or f"{given.get('minlength', 1)},{given.get('maxlength', '')}"
        return Parameter(name, f"[^/]{{{length}}}")
    return Parameter(name, _UUID if converter == "uuid" else None)


def werkzeug_pattern(rule: str) -> RoutePattern:
    return split_pattern(re.sub("/{2,}", "/", rule), _PARAMETER, _parameter)


def prefix_pattern(prefix: str) -> RoutePattern:
    return werkzeug_pattern(prefix.rstrip("/"))


def rooted(pattern: Path) -> Path:
    """Flask puts a slash between a prefix and whatever follows it."""
    first = pattern.pattern.tokens[:1]
    is_bare = bool(first) and not pattern.pattern.gap and not str(first[0]).startswith("/")
    return Path(RoutePattern.of("/")) + pattern if is_bare else pattern


# Routers


def make_router(call: Call, kind: str, prefix: Value, name: Value = NOTHING) -> Handle:
    """Its routes go on its inner part, below its own prefix, since registering it may replace that prefix."""
    router = call.make(kind, name=name)
    routers.set_prefix(call, router, _prefixes(prefix))
    return router


def _prefixes(prefix: Value) -> list[Path]:
    return list(map(rooted, paths(prefix, prefix_pattern)))


def attach(call: Call, parent: Value, child: Value, prefix: Value = NOTHING, *, replaces: bool = True) -> None:
    """A prefix that is given here usually replaces the child's own."""
    named = present(call.keyword("name")) or [one.fields.get("name") for one in routers_in(call.run, child)]
    namespace = Path(names=tuple(f"{name}." for name in map(literal, named[:1]) if name))
    entered = part_of(child) if replaces and not is_nothing(prefix) else child
    routers.mount(call, part_of(parent), entered, [one + namespace for one in _prefixes(prefix)])


def _own(call: Call) -> Value:
    """The router that a method is called on. `current_app` stands for an application of its own."""
    if not call.path.startswith(_CURRENT):
        return call.receiver
    app = Handle(APP, {}, None, Identity(Anchor.in_text(call.run.project.files.roots[0] + ":current_app")))
    routers.serve(call, app, MATCHING)
    routers.set_prefix(call, app, [Path()])
    return app


@library.function(APP)
def application(call: Call) -> Value:
    app = make_router(call, APP, NOTHING)
    routers.serve(call, app, MATCHING)
    return app


@library.function(BLUEPRINT)
def blueprint(call: Call) -> Value:
    return make_router(call, BLUEPRINT, call.argument(5, "url_prefix"), call.argument(0, "name"))


@library.method(BLUEPRINT, "url_prefix=")
def set_url_prefix(call: Call) -> Value:
    routers.set_prefix(call, call.receiver, _prefixes(call.argument(0)))
    return NOTHING


@library.method(_HOLDERS, "register_blueprint")
def register_blueprint(call: Call) -> Value:
    attach(call, _own(call), call.argument(0, "blueprint"), call.keyword("url_prefix"))
    return NOTHING


@library.method(_ROUTERS, "before_request")
def before_request(call: Call) -> Value:
    if call.run.mode is Mode.EFFECTS:
        guards = guards_of(call.run, [call.argument(0, "f")], call.at)
        add_middleware(call, part_of(call.receiver), guards, "router")
    return call.argument(0, "f")


@library.attribute(APP, "url_map")
def url_map(call: Call) -> Value:
    return Handle(_URL_MAP, {"app": call.receiver}, None, None)


@library.method(_URL_MAP, "strict_slashes=")
def set_strict_slashes(call: Call) -> Value:
    if call.argument(0) == FALSE:
        routers.serve(call, call.handle.fields.get("app", RUNTIME), _LENIENT)
    return NOTHING


@library.attribute(APP, "wsgi_app", "asgi_app")
def wsgi_app(call: Call) -> Value:
    return call.receiver


@library.method(APP, "wsgi_app=", "asgi_app=")
def set_wsgi_app(call: Call) -> Value:
    """It is not kept: the value wraps the application itself, and a dispatcher has done its mounting."""
    return NOTHING


@library.function("starlette.middleware.wsgi.WSGIMiddleware", "fastapi.middleware.wsgi.WSGIMiddleware")
@library.function("a2wsgi.WSGIMiddleware", "asgiref.wsgi.WsgiToAsgi", "quart_cors.cors")
@library.function("werkzeug.middleware.proxy_fix.ProxyFix", "werkzeug.debug.DebuggedApplication")
def around(call: Call) -> Value:
    return call.argument(0, "app")


@library.function("werkzeug.middleware.dispatcher.DispatcherMiddleware")
def dispatcher(call: Call) -> Value:
    whole, mounts = application(call), call.run.merged(call.argument(1, "mounts"))
    for prefix, given in {"": call.argument(0, "app"), **mounts.fields}.items():
        if routers_in(call.run, app := behind_middleware(call.run, given)):
            attach(call, whole, app, text(prefix, call.at) if prefix else NOTHING, replaces=False)
        elif prefix:
            routers.mount_foreign(call, part_of(whole), app, _prefixes(text(prefix, call.at)))
    if mounts.rest and routers_in(call.run, app := behind_middleware(call.run, mounts.rest)):
        attach(call, whole, app, Unknown("a key of the dispatcher's mounts"), replaces=False)
    return whole


@library.routes
def on_current_app(project: Project) -> Iterator[Fact]:
    """A module that is imported inside an application's context can decorate with `current_app.route`."""
    routing = set(real_files(project, "python", "route"))
    for file in filter(routing.__contains__, real_files(project, "python", "current_app")):
        for mention in mentions_of_imported(project, file, "current_app"):
            if f" {_local_name(project, file)} " in headers(project, file)[mention.unit].head:
                facts = project.effects_of(Mention(file, mention.unit, False)).facts
                yield from (fact for fact in facts if isinstance(fact, ROUTING))


def _local_name(project: Project, file: str) -> str:
    return next((one.local for one in all_imports(project, file) if one.name == "current_app"), "current_app")


# Rules


@library.method(_HOLDERS, "route", "websocket", *_VERBS[:5])
def route_decorator(call: Call) -> Value:
    if call.name in _VERBS and routers.overrides(call, "route"):
        methods = call.run.seq([text(call.name.upper())])
        return call.run.call(call.run.member(call.this, "route"), call.arguments, call.keywords | {"methods": methods})
    implied = {"route": {}, "websocket": {"websocket": TRUE}}.get(call.name, {"methods": text(call.name)})
    options = {"methods": call.argument(1, "methods")} | call.keywords | implied
    if call.name != "websocket" and routers.overrides(call, "add_url_rule"):
        options |= {"methods": call.run.seq([text(call.name.upper())])} if implied else {}
        own = call.run.member(call.this, "add_url_rule")
        return call.make(_DECORATOR, own=own, rule=call.argument(0, "rule"), options=call.run.record(options))
    return decorator(call, _own(call), [call.argument(0, "rule")], options)


def decorator(call: Call, router: Value, rules: Iterable[Value], options: dict[str, Value]) -> Value:
    return call.make(_DECORATOR, router=router, rules=call.run.seq(list(rules)), options=call.run.record(options))


@library.method(_DECORATOR, CALLED)
def decorate(call: Call) -> Value:
    made, view = call.handle, call.argument(0)
    if "own" in made.fields:
        options = call.run.merged(made.fields["options"]).fields
        call.run.call(made.fields["own"], (made.fields["rule"], options.pop("endpoint", NOTHING), view), options)
    elif made.identity and "rules" in made.fields:
        rules, options = call.run.elements(made.fields["rules"])[0], call.run.merged(made.fields["options"]).fields
        add_rules(call, made.fields["router"], rules, view, options, made.identity.at)
    return view


@library.method(_HOLDERS, "add_url_rule", "add_websocket")
def add_url_rule(call: Call) -> Value:
    options = call.keywords | {"endpoint": call.argument(1, "endpoint"), "methods": call.keyword("methods")}
    options |= {"websocket": TRUE} if call.name == "add_websocket" else {}
    add_rules(call, _own(call), [call.argument(0, "rule")], call.argument(2, "view_func"), options, call.at)
    return NOTHING


@library.method(_ROUTERS, "endpoint")
def endpoint_decorator(call: Call) -> Value:
    """It gives a view to the rules that were added under that name with none."""
    return decorator(call, call.receiver, [], {"endpoint": call.argument(0, "endpoint")})


def add_rules(
    call: Call, router: Value, rules: Sequence[Value], view: Value, options: dict[str, Value], at: Anchor
) -> None:
    run = call.run
    if run.mode is not Mode.EFFECTS:
        return
    methods = (WEBSOCKET,) if options.get("websocket") == TRUE else method_names(options.get("methods", NOTHING))
    matching = _LENIENT if options.get("strict_slashes") == FALSE else None
    own = [rooted(path) for rule in rules for path in paths(rule, werkzeug_pattern)]
    guards = _class_guards(run, view, at)
    served = _handlers(run, view, methods or None)
    if not served and type(view) is Instance and run.has_member(view, "__call__"):
        routers.lose_routes(call, "a view is an object that is called, and its handler was not found", view, at=at)
    for names, target in served.items():
        name = literal(options.get("endpoint")) or _view_name(run, view) or (target.name if target else "")
        named = [replace(path, names=(name,)) for path in own]
        routers.add_route(
            call, part_of(router), names, named, target, given=view, at=at, guards=guards, matching=matching
        )
        if target and not rules:
            run.emit(*(NamedHandler(one.identity, name, target) for one in routers_in(run, router) if one.identity))


def _class_guards(run: Context, view: Value, at: Anchor) -> tuple[Guard, ...]:
    """The decorators that a view's class lists."""
    held = unwrapped(view)
    cls = held.cls if type(held) is Instance else held
    names = [name for name in ("decorators", "method_decorators") if type(cls) is Class and run.has_member(cls, name)]
    listed = [run.member(cls, name) for name in names]
    return guards_of(run, [one for one in listed if type(one) is not Record], at)


# Views


class _ViewNamed(Fact, frozen=True):
    """The name that `as_view` gave to the view of a class."""

    view_class: Anchor
    name: str


def _view_name(run: Context, view: Value) -> str | None:
    cls = view.cls if type(view) is Instance else view
    named = (fact for fact in reversed(run.recorded) if type(fact) is _ViewNamed) if type(cls) is Class else ()
    return next((fact.name for fact in named if type(cls) is Class and fact.view_class == cls.at), None)


@library.method((_VIEW, METHOD_VIEW), "as_view")
def as_view(call: Call) -> Value:
    """The class stands for its view, unless its objects are built with arguments."""
    keywords = {name: value for name, value in call.keywords.items() if name != "name"}
    if type(call.this) is Class and (endpoint := literal(call.argument(0, "name"))):
        call.run.emit(_ViewNamed(call.this.at, endpoint))
    return view_of(call.run, call.this, call.arguments[1:], keywords)


def view_of(run: Context, cls: Value, arguments: Iterable[Value], keywords: dict[str, Value]) -> Value:
    arguments = list(arguments)
    return run.construct(cls, arguments, keywords, None) if type(cls) is Class and (arguments or keywords) else cls


def _handlers(run: Context, view: Value, methods: tuple[str, ...] | None) -> dict[tuple[str, ...], Handler | None]:
    view = next(iter(map(unwrapped, present(view))), RUNTIME)
    instance = run.instance_of(view) if type(view) is Class else view
    if type(instance) is not Instance:
        return {methods or ("GET",): handler(run, view)}
    if methods is None and run.has_member(instance, "methods"):
        methods = method_names(run.member(instance.cls, "methods")) or None
    verbs = [verb for verb in _VERBS if run.has_member(instance, verb)]
    if not verbs or _VIEW in run.info(instance.cls).externals:
        own = run.member(instance, "dispatch_request") if run.has_member(instance, "dispatch_request") else None
        return {methods or ("GET",): handler(run, own or instance.cls)} if own or methods else {}
    taken = [verb for verb in verbs if methods is None or verb.upper() in methods or ANY_METHOD in methods]
    return {(verb.upper(),): handler(run, run.member(instance, verb)) for verb in taken}
