"""Where a script is loaded by `import()`."""

from __future__ import annotations

import re

from seamline.base.anchors import Anchor
from seamline.base.memo import firewall_query, query
from seamline.rules.analysis import Analysis
from seamline.semantics.names import resolve_module
from seamline.semantics.symbols import ModuleSymbol
from seamline.semantics.users import mentions, possible_importers
from seamline.syntax import ir

_LOADING = re.compile(rb"import\s*\(")  # a leading `\b` would keep `re` from searching for the word directly


@query
def loadings_of(analysis: Analysis, module: str, name: str, with_tests: bool) -> tuple[Anchor, ...]:
    """The calls that load it, in the units that mention this name of it."""
    files = possible_importers(analysis, module, name, with_tests)
    return tuple(
        Anchor(unit.file, unit.unit, node.n)
        for file in files
        if _may_load(analysis, file)
        for unit in mentions(analysis, file, name)
        for node in ir.walk(analysis.unit(file, unit.unit))
        if type(node) is ir.Call and ir.dotted(node.callee) == "import" and node.args
        if type(path := node.args[0]) is ir.Str and resolve_module(analysis, file, path.value) == ModuleSymbol(module)
    )


@firewall_query
def _may_load(analysis: Analysis, file: str) -> bool:
    """By text alone, which spares the parsing."""
    return _LOADING.search(analysis.files.text(file) or b"") is not None
