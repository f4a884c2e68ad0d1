"""A script's methods that are written apart from their class: in a mixin, or in an object put on a prototype."""

from __future__ import annotations

import re

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.values import Class, Function, Record
from seamline.interpreter.prototypes import PROTOTYPE
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers
from seamline.rules.declarations import classes_in, files_with_all
from seamline.semantics.program import headers
from seamline.source.paths import language_of
from seamline.syntax import ir

_ASSIGNS_PROTOTYPE = re.compile(rb"Object\.assign\(\s*[\w$]+\.prototype\b")


def classes_mixing_in(analysis: Analysis, entry: EntryPoint) -> list[Class]:
    """Those whose instances have the unit's methods."""
    header = headers(analysis, entry.file).get(entry.unit)
    if not header or header.kind not in ("function", "statement") or language_of(entry.file) != "typescript":
        return []
    if not header.mentions("this"):
        return []
    if _is_mixin(analysis.unit(entry.file, entry.unit)):
        return _extending(analysis, entry)
    return _assigned(analysis).get(entry, [])


def _is_mixin(unit: ir.Node) -> bool:
    """A function that makes a subclass of the class that it is given."""
    function = unit.value if type(unit) is ir.Assign else unit
    if type(function) is not ir.Func or not function.params:
        return False
    given = {ir.dotted(param.target) for param in function.params}
    return any(type(one) is ir.ClassDef and given.intersection(map(ir.dotted, one.bases)) for one in ir.walk(function))


def _extending(analysis: Analysis, mixin: EntryPoint) -> list[Class]:
    """The class may name the mixin itself, or a constant that was made with it, at any remove."""
    users = list(callers(analysis, mixin, ""))
    for user in users:  # the list grows
        if headers(analysis, user.file)[user.unit].kind == "statement":
            users += [one for one in callers(analysis, user, "") if one not in users]
    classes = (cls for file in sorted({one.file for one in users}) for cls in classes_in(analysis, file))
    return [
        cls for cls in classes if mixin in (_unit_of(one.at) for one in analysis.inspector(cls.at).info(cls).lineage)
    ]


@query
def _assigned(analysis: Analysis) -> dict[EntryPoint, list[Class]]:
    """By the unit that writes the methods."""
    found: dict[EntryPoint, list[Class]] = {}
    for file in files_with_all(analysis, "typescript", PROTOTYPE, "assign"):
        for cls in classes_in(analysis, file) if _ASSIGNS_PROTOTYPE.search(analysis.files.text(file) or b"") else ():
            added = analysis.inspector(cls.at).member(cls, PROTOTYPE)
            methods = (one for one in (added.fields.values() if type(added) is Record else ()) if type(one) is Function)
            for unit in dict.fromkeys(_unit_of(one.at) for one in methods):
                found.setdefault(unit, []).append(cls)
    return found


def _unit_of(at: Anchor) -> EntryPoint:
    return EntryPoint(at.file, at.unit)
