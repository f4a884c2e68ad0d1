"""Widgets that load their own data: jQuery's DataTables, Select2 and Bootstrap Table. Each sends through `$.ajax`."""

from __future__ import annotations

from seamline.domain.values import RUNTIME, External, Function, Record, Text, Value, present, text
from seamline.libraries.clients.jquery import JQUERY, SELECTION
from seamline.rules.call import Call
from seamline.rules.library import Library

library = Library("typescript", client_words=("DataTable", "dataTable", "select2", "bootstrapTable"))
_DATATABLES = "datatables.net"
library.alias(_DATATABLES, "globalThis.DataTable", *(f"{_DATATABLES}-{style}" for style in ("dt", "bs", "bs4", "bs5")))


def _send(call: Call, method: Value | None, settings: Value) -> None:
    """`settings` are a URL, or those of `$.ajax`."""
    run = call.run
    for one in (one for one in present(settings) if isinstance(one, Text | Record)):
        given = one if type(one) is Record else run.record({"url": one})
        run.call(External(f"{JQUERY}.ajax"), (run.merged(run.record({"type": method or text("GET")}), given),))


def _options(call: Call, position: int = 0) -> dict[str, Value]:
    given = call.argument(position)
    return given.fields if type(given) is Record else {}


@library.method(SELECTION, "DataTable", "dataTable")
@library.function(_DATATABLES)
def data_table(call: Call) -> None:
    options = _options(call, call.path == _DATATABLES)
    if "ajax" in options:
        _send(call, options.get("serverMethod"), options["ajax"])


@library.method(SELECTION, "select2")
def select2(call: Call) -> None:
    """Its URL may be a function, which is given the search. A `transport` of your own sends in its place."""
    settings = _options(call).get("ajax")
    if type(settings) is Record and "url" in settings.fields and "transport" not in settings.fields:
        url = settings.fields["url"]
        url = call.run.call(url, rest=RUNTIME) if type(url) is Function else url
        _send(call, None, call.run.merged(settings, call.run.record({"url": url})))


@library.method(SELECTION, "bootstrapTable")
def bootstrap_table(call: Call) -> None:
    options = _options(call)
    if "url" in options and "ajax" not in options:
        _send(call, options.get("method"), call.run.record({"url": options["url"]}))
