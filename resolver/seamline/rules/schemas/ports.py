"""The kit for finding the port on which an application listens."""

from __future__ import annotations

from collections.abc import Callable

from seamline.base.anchors import Anchor
from seamline.domain.values import Const, Value, literal, options
from seamline.rules.context import Context
from seamline.rules.declarations import real_files
from seamline.rules.slices import value_at
from seamline.semantics.users import mentions
from seamline.source.paths import language_of, shared_depth
from seamline.syntax import ir


def port_number(value: Value | None) -> int | None:
    written = (
        str(one.value) if type(one) is Const else literal(one) or "" for one in (options(value) if value else ())
    )
    return next((int(number) for number in written if number.isdecimal() and 0 < int(number) < 65536), None)


def port_in_calls(run: Context, near: str, word: str, argument_of: Callable[[ir.Call], ir.Node | None]) -> int | None:
    """From the calls of a method with this name, in the files nearest to a given one."""
    language = language_of(near)
    files = real_files(run.project, language, word) if language else []
    for file in sorted(files, key=lambda file: -shared_depth(file, near))[:20]:
        for user in mentions(run.project, file, word):
            calls = (node for node in ir.walk(run.project.unit(file, user.unit)) if type(node) is ir.Call)
            for argument in filter(
                None, (argument_of(call) for call in calls if ir.dotted(call.callee).endswith("." + word))
            ):
                if port := port_number(value_at(run, Anchor(file, user.unit, argument.n))):
                    return port
    return None
