"""Whether a script's path or `get` may belong to a request. Most are links, comparisons and lookups in maps.

This goes by spelling, so it only spares the background search: a cursor, and going up, still run any root.
"""

from __future__ import annotations

import re

from seamline.syntax import ir
from seamline.syntax.lowering import looks_like_path

COMMON_VERBS = frozenset({"get", "delete"})
_IS_SHOWN = re.compile(r"href|to|pathname|placeholder|accept|title|label|class(Name)?|(data|aria)-.*").fullmatch
_NAVIGATES = re.compile(r"(.*\.)?(\$?(router|history|location)\.\w+|navigate|redirect)").fullmatch
_TEXT_TESTS = frozenset({"startsWith", "endsWith", "includes", "indexOf", "lastIndexOf", "split", "getData", "setData"})
_COMPARISONS = frozenset({"==", "!=", "among"})
_IS_COLLECTION = re.compile(
    r"(?i:map|set|cache|lookup|tree|params|headers|cookies|form_?data)$|By[A-Z]|[^sui]s$"
).search
_IS_CLIENT = re.compile(r"api|client|http|axios|request|rest|backend|agent|service", re.IGNORECASE).search
_MADE_COLLECTIONS = frozenset({"Map", "Set", "WeakMap", "URLSearchParams", "FormData", "Headers"})
_CARRIERS = frozenset({ir.Template, ir.Cond, ir.Binary, ir.Cast, ir.Items, ir.Fields, ir.Entry})


def may_send(unit: ir.Node) -> bool:
    pending, receivers, collections = [(unit, False)], set[str](), set[str]()
    while pending:
        node, is_inert = pending.pop()
        if type(node) is ir.Str:
            if not is_inert and looks_like_path(node.value):
                return True
        elif type(node) is ir.Name:
            if node.id in COMMON_VERBS:
                return True
        else:
            if type(node) is ir.Member and node.name in COMMON_VERBS:
                receivers.add(node.obj.name if type(node.obj) is ir.Member else ir.dotted(node.obj))
            elif type(node) is ir.Assign and _makes_collection(node.value):
                collections.add(ir.dotted(node.target))
            is_inert = (is_inert and type(node) in _CARRIERS) or _only_shows_or_tests(node)
            pending += [(child, is_inert) for child in ir.children(node)]
    return any(_IS_CLIENT(name) or not _IS_COLLECTION(name) for name in receivers - collections)


def _makes_collection(node: ir.Node | None) -> bool:
    return type(node) is ir.Call and node.new and ir.dotted(node.callee) in _MADE_COLLECTIONS


def _only_shows_or_tests(node: ir.Node) -> bool:
    if type(node) is ir.Call:
        is_test = type(node.callee) is ir.Member and node.callee.name in _TEXT_TESTS
        return is_test or bool(_NAVIGATES(ir.dotted(node.callee)))
    if type(node) is ir.Binary:
        return node.op in _COMPARISONS
    name = node.name if type(node) is ir.Keyword else getattr(node.key, "value", "") if type(node) is ir.Entry else ""
    return type(name) is str and name != "" and bool(_IS_SHOWN(name))
