"""Reading a script's objects of options, as values or as they are written."""

from __future__ import annotations

from seamline.domain.values import Value
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.syntax import ir


def nested_option(call: Call, value: Value, *keys: str) -> Value:
    for key in keys:
        value = option(call, value, key)
    return value


def written_key(entry: ir.Node) -> str:
    """Empty for a spread or a computed key."""
    return entry.key.value if type(entry) is ir.Entry and type(entry.key) is ir.Str else ""


def written_entries(node: ir.Node | None) -> dict[str, ir.Node]:
    """Those of an object literal, unevaluated; none for any other node."""
    entries = node.entries if type(node) is ir.Fields else ()
    return {key: one.value for one in entries if type(one) is ir.Entry and (key := written_key(one))}
