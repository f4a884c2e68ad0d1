"""A bundler's or framework's configuration script, evaluated and never run."""

from __future__ import annotations

from collections.abc import Sequence

from seamline.binding.names import module_scope
from seamline.binding.program import headers
from seamline.evaluation.evaluator import Evaluator
from seamline.evaluation.library import Analysis
from seamline.evaluation.machine import Mode
from seamline.evaluation.values import NOTHING, RUNTIME, Function, Record, Unknown, Value, items, present, unwrapped
from seamline.graph.anchors import Anchor
from seamline.memo import query
from seamline.syntax.units import WHOLE_MODULE

SCRIPT = r"\.[cm]?[jt]s$"


@query
def files_named(analysis: Analysis, pattern: str) -> tuple[str, ...]:
    return tuple(file for file in analysis.files.matching(pattern) if not analysis.files.is_test(file))


class ConfigScript(Evaluator):
    """Plugins wrap a configuration in calls that we cannot follow, so the objects handed to them count too."""

    def __init__(self, analysis: Analysis, file: str, *arguments: Value) -> None:
        """An exported function is called with `arguments`."""
        super().__init__(analysis, Mode.VALUE, Anchor(file, "", 0))
        self.quiet = 1
        self._handed_over: list[Record] = []
        self.exported: Value = NOTHING
        exports = module_scope(analysis, file).exports
        local = exports.get("default") or exports.get(WHOLE_MODULE) or "default"
        for key, header in headers(analysis, file).items():
            self.frames[:] = [self.frame_at(Anchor(file, key, 0))]
            if header.kind == "statement":
                self.execute((analysis.unit(file, key),), self.frames[0])
        exported = unwrapped(self.module_scope(file).variables.get(local) or self.global_value(file, local))
        self.exported = self.call(exported, arguments, rest=RUNTIME) if type(exported) is Function else exported

    def call(
        self,
        callee: Value,
        arguments: Sequence[Value] = (),
        keywords: dict[str, Value] | None = None,
        at: Anchor | None = None,
        rest: Unknown | None = None,
    ) -> Value:
        result = super().call(callee, arguments, keywords, at, rest)
        if type(result) is Unknown:
            self._handed_over += [one for given in arguments for one in present(given) if type(one) is Record]
        return result

    def setting(self, *keys: str) -> Value:
        """What lies under these keys; `NOTHING` if no object has them."""
        for candidate in (*items(self.exported), *reversed(self._handed_over)):
            found = [candidate]
            for key in keys:
                holders = [one for value in found for one in present(value) if type(one) is Record]
                found = [one.fields[key] for one in holders if key in one.fields]
            if found:
                return found[0]
        return NOTHING
