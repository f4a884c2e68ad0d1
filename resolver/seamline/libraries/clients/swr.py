"""SWR: a key means nothing until the fetcher is called with it."""

from __future__ import annotations

import re

from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, External, Function, Record, Seq, Value, is_nothing, items, join, present
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.state import quietly
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import CALLED, JSX, Library
from seamline.semantics.script_modules import manifest, package_folder
from seamline.source.formats import table
from seamline.source.paths import folder_of

_MODULES = ("swr", "swr/immutable", "swr/infinite", "swr/mutation", "swr/subscription")
library = Library("typescript", client_words=(*_MODULES, "preload"), sends_nothing=("swr.mutate",))
library.alias("swr", "swr.default", "swr/immutable", "swrv")
TRIGGER, NEXT = "swr.<trigger>", "swr.<next>"


class Configured(Fact, frozen=True):
    """What an `SWRConfig` in this file sets: a `fetcher`, or one middleware of `use`."""

    file: str
    name: str
    value: Value


@library.function("swr", "swr/infinite", "swr/mutation", "swr/subscription", "swr.preload")
def use_swr(call: Call) -> Value:
    run, key, fetcher = call.run, call.argument(0), call.argument(1)
    config = fetcher if type(fetcher) is Record else call.argument(2)
    if is_nothing(fetcher) or fetcher is config:
        fetcher = option(call, config, "fetcher", join(_configured(call, "fetcher")))
    if call.path != "swr.preload":
        for middleware in (*_configured(call, "use"), *items(option(call, config, "use"))):
            key, fetcher = _through(call, middleware, key, fetcher)
    if type(key) is Function:
        key = run.call(key, rest=RUNTIME)
    keys = present(key)
    if len(keys) == 1 and type(keys[0]) is Seq and _spreads_keys(call):
        run.call(fetcher, keys[0].items)
    elif keys:
        run.call(fetcher, (join(keys), RUNTIME) if call.path in ("swr/mutation", "swr/subscription") else (join(keys),))
    run.escape(config)
    if call.path == "swr/mutation" and keys:
        return run.record({"trigger": call.make(TRIGGER, key=join(keys), fetcher=fetcher)}, RESPONSE)
    return RESPONSE


@library.method(TRIGGER, CALLED)
def trigger(call: Call) -> Value:
    key, fetcher = (call.handle.fields.get(name, RUNTIME) for name in ("key", "fetcher"))
    call.run.call(fetcher, (key, call.run.record({"arg": call.argument(0)})))
    call.run.escape(*call.arguments[1:])
    return RESPONSE


def _configured(call: Call, name: str) -> list[Value]:
    """Those of the hook's own package, if it has any. A shared package is served by all."""
    project = call.run.project
    facts = [fact for fact in call.run.effects(Configured, "SWRConfig") if fact.name == name]
    package = package_folder(project, folder_of(call.run.entry.file)) if facts else ""
    own = [fact for fact in facts if package_folder(project, folder_of(fact.file)) == package]
    return list({getattr(fact.value, "at", id(fact)): fact.value for fact in own or facts}.values())


def _through(call: Call, middleware: Value, key: Value, fetcher: Value) -> tuple[Value, Value]:
    """The key and the fetcher that a middleware passes on."""
    if type(middleware) is not Function:
        return key, fetcher
    following = call.make(NEXT, key=key, fetcher=fetcher)
    quietly(call.run, quietly(call.run, middleware, following), key, fetcher)
    return following.fields["key"], following.fields["fetcher"]


@library.method(NEXT, CALLED)
def pass_on(call: Call) -> Value:
    call.handle.fields.update(key=call.argument(0), fetcher=call.argument(1))
    return RESPONSE


def _spreads_keys(call: Call) -> bool:
    """Before version 2, the items of a key were the fetcher's arguments."""
    project = call.run.project
    declared = (table(manifest(project, one), "dependencies") for one in project.files.folders_above(call.at.file))
    return bool(re.match(r"[~^=]?[01]\.", next((str(one["swr"]) for one in declared if "swr" in one), "")))


@library.function(JSX)
def configure(call: Call) -> None:
    run, (tag, props) = call.run, call.arguments
    assert type(props) is Record
    if run.mode is Mode.EFFECTS and "value" in props.fields and run.call(tag) == External("swr.SWRConfig"):
        given = props.fields["value"]
        config = run.call(given, (run.record({}),)) if type(given) is Function else given
        for name in ("fetcher", "use"):
            run.emit(*(Configured(call.at.file, name, value) for value in items(option(call, config, name))))
