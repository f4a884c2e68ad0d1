"""The controllers of django-ninja-extra: classes with a prefix, whose methods are operations."""

from __future__ import annotations

import re

from seamline.domain.facts import Guard, Path
from seamline.domain.frames import Mode
from seamline.domain.texts import interleaved
from seamline.domain.values import FALSE, NOTHING, Class, Value, literal, present, text, unwrapped
from seamline.libraries.servers.django.ninja import API, INHERITED, add_operation
from seamline.libraries.servers.django.settings import imported
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.declarations import annotations_of, classes_mentioning
from seamline.rules.library import Library

_CONTROLLER = "ninja_extra.api_controller"
_OPERATION = re.compile(r"ninja_extra(?:\.controllers)?\.(?:http_|route\.)(get|post|put|patch|delete|generic)")

library = Library("python", server_words=("NinjaExtraAPI",), routers=("ninja_extra.NinjaExtraAPI",))
library.alias(_CONTROLLER, "ninja_extra.controllers.api_controller", "ninja_extra.controllers.base.api_controller")


@library.method(API, "register_controllers", "auto_discover_controllers")
def register(call: Call) -> Value:
    run = call.run
    given = call.arguments if call.arguments else classes_mentioning(run.project, "python", "api_controller")
    for one in given if run.mode is Mode.EFFECTS else ():
        cls = unwrapped(imported(run, one, call.at))
        if type(cls) is Class:
            _add_controller(call, cls)
        elif routers.is_unread(cls):
            routers.mount(call, call.receiver, cls, [Path()])
    return NOTHING


def _add_controller(call: Call, cls: Class) -> None:
    """Its permissions are guards that are not read."""
    run = call.run
    mark = next((one for one in annotations_of(run, cls) if one.path == _CONTROLLER), None)
    if mark is None or (not call.arguments and mark.keywords.get("auto_import") == FALSE):
        return
    prefix, this = mark.argument(0, "prefix_or_class"), run.instance_of(cls)
    if any("ModelController" in base for base in run.info(cls).externals):
        routers.lose_routes(call, "a model's controller has routes that its library adds", NOTHING, at=mark.at)
    methods = {name: one for holder in reversed(run.info(cls).lineage) for name, one in run.methods(holder, this)}
    for method, one in [(each, one) for each in methods.values() for one in annotations_of(run, each)]:
        if verb := _OPERATION.fullmatch(one.path):
            own = one.argument(0, "path")
            parts = [part for part in (prefix, own) if present(part) and literal(part) != ""]
            named = routers.method_names(one.argument(None, "methods")) or (verb[1].upper(),)
            settings, path = mark.keywords | one.keywords, interleaved(parts, text("/"))
            guards = (Guard(one.at, library="ninja_extra.permissions"),) if "permissions" in settings else ()
            add_operation(call, call.receiver, named, path, method, settings.get("auth", INHERITED), one.at, guards)
