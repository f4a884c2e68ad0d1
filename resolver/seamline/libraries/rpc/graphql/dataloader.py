"""DataLoader: loading a key runs the loader's batch function."""

from __future__ import annotations

from seamline.domain.values import RUNTIME, Value
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables

library = Library("typescript")
_LOADER, _BATCH = "dataloader", "<batch>"


@library.function(_LOADER)
def create(call: Call) -> Value:
    return call.make(_LOADER, **{_BATCH: call.argument(0)})


@library.method(_LOADER, "load", "loadMany")
def load(call: Call) -> Value:
    if batch := call.handle.fields.get(_BATCH):
        call.run.call(batch, (RUNTIME,))
    else:
        lose_tables(call, "the batch function of this DataLoader is not known")
    return RUNTIME
