"""SWR: a key means nothing until the fetcher is called with it."""

from __future__ import annotations

import re

from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, External, Function, Record, Seq, Value, is_nothing, join, present
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import JSX, Library
from seamline.semantics.script_modules import manifest
from seamline.source.formats import table

library = Library("typescript", client_words=("swr", "swr/immutable", "swr/infinite", "swr/mutation", "preload"))
library.alias("swr", "swr.default", "swr/immutable", "swrv")


class DefaultFetcher(Fact, frozen=True):
    fetcher: Value


@library.function("swr", "swr/infinite", "swr/mutation", "swr.preload")
def use_swr(call: Call) -> Value:
    run, key, fetcher = call.run, call.argument(0), call.argument(1)
    config = fetcher if type(fetcher) is Record else call.argument(2)
    if is_nothing(fetcher) or fetcher is config:
        configured = [fact.fetcher for fact in run.effects(DefaultFetcher, "SWRConfig")]
        fetcher = option(call, config, "fetcher", join(configured))
    if type(key) is Function:
        key = run.call(key, rest=RUNTIME)
    keys = present(key)
    if len(keys) == 1 and type(keys[0]) is Seq and _spreads_keys(call):
        run.call(fetcher, keys[0].items)
    elif keys:
        run.call(fetcher, (join(keys), RUNTIME) if call.path == "swr/mutation" else (join(keys),))
    run.escape(config)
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
        for fetcher in present(option(call, props.fields["value"], "fetcher")):
            run.emit(DefaultFetcher(fetcher))
