"""NgRx's signal store: each feature adds members to what the features before it made."""

from __future__ import annotations

from seamline.domain.values import RUNTIME, Handle, Record, Value, items
from seamline.rules.call import Call
from seamline.rules.library import CALLED, Library

library = Library("typescript")
_SIGNALS = "@ngrx/signals"
_FEATURE, _STORE, _MAKER = (f"{_SIGNALS}.<{name}>" for name in ("feature", "store", "maker"))


@library.method(_SIGNALS, "withMethods", "withProps")
def feature(call: Call) -> Value:
    return call.make(_FEATURE, factories=call.run.seq(call.arguments[:1]))


@library.function(f"{_SIGNALS}.signalStoreFeature")
def combined_features(call: Call) -> Value:
    return call.make(_FEATURE, factories=call.run.seq(_factories(call)))


@library.function(f"{_SIGNALS}.signalStore")
def store(call: Call) -> Value:
    """It is injected like a token that has a factory. Its state, and what other features add, are unknown."""
    run, members = call.run, call.run.record({}, RUNTIME)
    for factory in _factories(call):
        if type(added := run.call(factory, (members,))) is Record:
            members = run.record(members.fields | added.fields, RUNTIME)
    return call.make(_STORE, factory=call.make(_MAKER, members=members))


@library.method(_MAKER, CALLED)
def made_store(call: Call) -> Value:
    return call.handle.fields["members"]


def _factories(call: Call) -> list[Value]:
    features = (one for one in call.arguments if type(one) is Handle and one.kind == _FEATURE)
    return [factory for one in features for factory in items(one.fields["factories"])]
