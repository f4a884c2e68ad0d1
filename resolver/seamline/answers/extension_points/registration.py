"""Functions, classes and annotations through which users hand over their own code."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.answers.extension_points.definitions import Definition, Method
from seamline.semantics.references.sites import last_name
from seamline.syntax import ir

REGISTERS = re.compile(
    r"(register|install)([_A-Z]\w*)?|use|(add|load)_?\w*(plugin|hook|listener|handler|extension|middleware)s?",
    re.IGNORECASE,
)
_CALLABLE = re.compile(r"(\w+_)?(f|fn|func\w*|method|callable|callback|cls|class_|klass|target|handler|listener|hook)")


def is_registering_decorator(function: ir.Func) -> bool:
    """It records or marks what it decorates and gives it back, where a wrapper would give back something else."""
    returned = {ir.dotted(value) or value.n for value in _returned(function)}
    inner = [
        node
        for node in _own_nodes(function)
        if isinstance(node, ir.Func) and (node.name.id if node.name else node.n) in returned
    ]
    if last_name(function.returns).endswith("Decorator"):  # TypeScript's need give nothing back
        return any(_keeps(one, _subject(one)) for one in inner)
    return any(map(_keeps_and_returns, (function, *inner)))


def is_registrar(name: str, function: ir.Func) -> bool:
    """Named for registering, and it keeps an argument or hands it on."""
    names = (ir.dotted(param.target) for param in function.params)
    return bool(REGISTERS.fullmatch(name)) and any(_keeps(function, one) for one in names if one != "self")


def registering_methods(definition: Definition) -> list[Method]:
    return [
        method
        for method in definition.methods
        if method.is_public and (is_registrar(method.name, method.node) or is_registering_decorator(method.node))
    ]


def _subject(function: ir.Func) -> str:
    names = [ir.dotted(param.target) for param in function.params]
    return next((name for name in names if name not in ("self", "this")), "")


def _keeps_and_returns(function: ir.Func) -> bool:
    subject = _subject(function)
    returned = {ir.dotted(value) for value in _returned(function)}
    return bool(_CALLABLE.fullmatch(subject)) and returned == {subject} and _keeps(function, subject)


def _keeps(function: ir.Func, name: str) -> bool:
    for node in _own_nodes(function) if name else ():
        match node:
            case ir.Assign(target=ir.Member() | ir.Index() as target, value=value):
                if name in (ir.dotted(value), ir.dotted(target.obj)):
                    return True
            case ir.Call(args=args) if name in map(ir.dotted, args):
                return True
    return False


def _returned(function: ir.Func) -> Iterator[ir.Node]:
    for node in _own_nodes(function):
        if isinstance(node, ir.Return) and node.value:
            value = node.value
            yield from (value.then, value.otherwise) if isinstance(value, ir.Cond) else (value,)


def _own_nodes(function: ir.Func) -> Iterator[ir.Node]:
    """Inner functions are yielded, but not entered."""
    pending = list(function.body)
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, ir.Func | ir.ClassDef):
            pending.extend(ir.children(node))
