"""Flask: applications, blueprints, views and Werkzeug's rules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.domain.facts import ANY_METHOD, WEBSOCKET, Application, Endpoint, Fact, Handler, Matching, Mount, Path
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    Class,
    Function,
    Handle,
    Identity,
    Instance,
    Record,
    Value,
    is_nothing,
    literal,
    literals,
    present,
    text,
    unwrapped,
)
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import annotations_of
from seamline.rules.library import CALLED, Library
from seamline.rules.routers import handler, paths, routers_in, split_pattern

APP, BLUEPRINT, METHOD_VIEW = "flask.Flask", "flask.Blueprint", "flask.views.MethodView"
_ROUTERS, _VIEW, _DECORATOR, _URL_MAP = (APP, BLUEPRINT), "flask.views.View", "flask.<route>", "werkzeug.routing.Map"
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")

library = Library("python", server_words=("Flask", "Blueprint", "DispatcherMiddleware"), routers=_ROUTERS)
library.alias("flask", "flask.app", "flask.blueprints")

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


def _rooted(pattern: Path) -> Path:
    """Flask puts a slash between a prefix and whatever follows it."""
    first = pattern.pattern.tokens[:1]
    is_bare = bool(first) and not pattern.pattern.gap and not str(first[0]).startswith("/")
    return Path(RoutePattern.of("/")) + pattern if is_bare else pattern


# Routers


def below_prefix(router: Identity) -> Identity:
    """A router has two identities, one on each side of its own prefix, since registering it may replace that."""
    return replace(router, iterations=(*router.iterations, -1))


def make_router(call: Call, kind: str, prefix: Value, name: Value = NOTHING) -> Handle:
    router = call.make(kind, name=name)
    assert router.identity
    for path in paths(prefix, prefix_pattern):
        call.run.emit(Mount(router.identity, below_prefix(router.identity), _rooted(path), call.at))
    return router


def identities(value: Value) -> Iterator[Identity]:
    for one in present(value):
        router = one.native if type(one) is Instance else one
        if type(router) is Handle and router.identity:
            yield router.identity


def attach(call: Call, parent: Value, child: Value, prefix: Value = NOTHING, *, replaces: bool = True) -> None:
    """A prefix that is given here usually replaces the child's own."""
    named = present(call.keyword("name")) or [one.fields.get("name") for one in routers_in(call.run, child)]
    names = tuple(f"{name}." for name in map(literal, named[:1]) if name)
    clue = Path(clues=(Clue("registered here", call.at),), names=names)
    for above in identities(parent):
        for router in identities(child):
            entered = below_prefix(router) if replaces and not is_nothing(prefix) else router
            for path in paths(prefix, prefix_pattern):
                call.run.emit(Mount(below_prefix(above), entered, _rooted(path) + clue, call.at, call.run.condition))


@library.function(APP)
def application(call: Call) -> Value:
    app = make_router(call, APP, NOTHING)
    assert app.identity
    call.run.emit(Application(app.identity, MATCHING))
    return app


@library.function(BLUEPRINT)
def blueprint(call: Call) -> Value:
    return make_router(call, BLUEPRINT, call.argument(5, "url_prefix"), call.argument(0, "name"))


@library.method(_ROUTERS, "register_blueprint")
def register_blueprint(call: Call) -> Value:
    attach(call, call.receiver, call.argument(0, "blueprint"), call.keyword("url_prefix"))
    return NOTHING


@library.attribute(APP, "url_map")
def url_map(call: Call) -> Value:
    return Handle(_URL_MAP, {}, None, call.handle.identity)


@library.method(_URL_MAP, "strict_slashes=")
def set_strict_slashes(call: Call) -> Value:
    if call.handle.identity and call.argument(0) == FALSE:
        call.run.emit(Application(call.handle.identity, _LENIENT))
    return NOTHING


@library.attribute(APP, "wsgi_app")
def wsgi_app(call: Call) -> Value:
    return call.receiver


@library.function("starlette.middleware.wsgi.WSGIMiddleware", "fastapi.middleware.wsgi.WSGIMiddleware")
@library.function("a2wsgi.WSGIMiddleware")
def as_asgi(call: Call) -> Value:
    return call.argument(0, "app")


@library.function("werkzeug.middleware.dispatcher.DispatcherMiddleware")
def dispatcher(call: Call) -> Value:
    whole, mounts = application(call), call.argument(1, "mounts")
    attach(call, whole, call.argument(0, "app"))
    for prefix, app in mounts.fields.items() if type(mounts) is Record else ():
        attach(call, whole, app, text(prefix, call.at), replaces=False)
    return whole


# Rules


@library.method(_ROUTERS, "route", *_VERBS[:5])
def route_decorator(call: Call) -> Value:
    options = call.keywords | ({} if call.name == "route" else {"methods": text(call.name)})
    return decorator(call, call.receiver, [call.argument(0, "rule")], options)


def decorator(call: Call, router: Value, rules: Iterable[Value], options: dict[str, Value]) -> Value:
    return call.make(_DECORATOR, router=router, rules=call.run.seq(list(rules)), options=call.run.record(options))


@library.method(_DECORATOR, CALLED)
def decorate(call: Call) -> Value:
    made, view = call.handle, call.argument(0)
    if made.identity and "rules" in made.fields:
        rules, options = call.run.elements(made.fields["rules"])[0], call.run.merged(made.fields["options"]).fields
        add_rules(call.run, made.fields["router"], rules, view, options, made.identity.at)
    return view


@library.method(_ROUTERS, "add_url_rule")
def add_url_rule(call: Call) -> Value:
    options = call.keywords | {"endpoint": call.argument(1, "endpoint")}
    add_rules(call.run, call.receiver, [call.argument(0, "rule")], call.argument(2, "view_func"), options, call.at)
    return NOTHING


def add_rules(
    run: Context, router: Value, rules: Iterable[Value], view: Value, options: dict[str, Value], at: Anchor
) -> None:
    if run.mode is not Mode.EFFECTS:
        return
    given = options.get("methods", NOTHING)
    methods = tuple(name.upper() for name in literals(given)) or (None if is_nothing(given) else (ANY_METHOD,))
    served = _handlers(run, view, (WEBSOCKET,) if options.get("websocket") == TRUE else methods)
    matching = _LENIENT if options.get("strict_slashes") == FALSE else None
    for identity in identities(router):
        for path in (_rooted(path) for rule in rules for path in paths(rule, werkzeug_pattern)):
            for names, target in served.items():
                name = literal(options.get("endpoint")) or _view_name(run, view) or (target.name if target else "")
                named = replace(path, names=(name,))
                run.emit(Endpoint(below_prefix(identity), names, named, target, at, run.condition, matching=matching))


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


def _undecorated(run: Context, view: Value) -> Value:
    """A wrapper made with `functools.wraps` stands for the view inside it."""
    for _ in range(8):
        view = next(iter(map(unwrapped, present(view))), RUNTIME)
        marks = annotations_of(run, view) if type(view) is Function and view.scope else ()
        inner = next((one.argument(0, "wrapped") for one in marks if one.path == "functools.wraps"), None)
        if inner is None:
            break
        view = inner
    return view


def _handlers(run: Context, view: Value, methods: tuple[str, ...] | None) -> dict[tuple[str, ...], Handler | None]:
    view = _undecorated(run, view)
    instance = run.instance_of(view) if type(view) is Class else view
    if type(instance) is not Instance:
        return {methods or ("GET",): handler(run, view)}
    if methods is None and run.has_member(instance, "methods"):
        methods = tuple(name.upper() for name in literals(run.member(instance.cls, "methods"))) or None
    verbs = [verb for verb in _VERBS if run.has_member(instance, verb)]
    if not verbs or _VIEW in run.info(instance.cls).externals:
        own = run.member(instance, "dispatch_request") if run.has_member(instance, "dispatch_request") else None
        return {methods or ("GET",): handler(run, own or instance.cls)} if own or methods else {}
    taken = [verb for verb in verbs if methods is None or verb.upper() in methods or ANY_METHOD in methods]
    return {(verb.upper(),): handler(run, run.member(instance, verb)) for verb in taken}
