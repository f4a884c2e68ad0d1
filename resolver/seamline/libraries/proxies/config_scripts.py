"""A bundler's or framework's configuration script, evaluated and never run."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.frames import Mode
from seamline.domain.values import NOTHING, RUNTIME, Function, Record, Value, items, present, unwrapped
from seamline.rules.context import Project
from seamline.semantics.names import module_scope
from seamline.semantics.program import headers
from seamline.syntax.units import WHOLE_MODULE

SCRIPT = r"\.[cm]?[jt]s$"


@query
def files_named(project: Project, pattern: str) -> tuple[str, ...]:
    return tuple(file for file in project.files.matching(pattern) if not project.files.is_test(file))


class ConfigScript:
    """Plugins wrap a configuration in calls that we cannot follow, so the objects handed to them count too."""

    def __init__(self, project: Project, file: str, *arguments: Value) -> None:
        """An exported function is called with `arguments`."""
        self.run = run = project.new_run(Mode.VALUE, Anchor(file, "", 0))
        self._handed_over = run.watch_handovers()
        exports = module_scope(project, file).exports
        local = exports.get("default") or exports.get(WHOLE_MODULE) or "default"
        for key, header in headers(project, file).items():
            if header.kind == "statement":
                with run.within(frame := run.frame_at(Anchor(file, key, 0))):
                    run.execute((project.unit(file, key),), frame)
        exported = unwrapped(run.module_scope(file).variables.get(local) or run.global_value(file, local))
        self.exported = run.call(exported, arguments, rest=RUNTIME) if type(exported) is Function else exported

    def objects(self) -> tuple[Value, ...]:
        return (*items(self.exported), *reversed(self._handed_over))

    def setting(self, *keys: str) -> Value:
        """What lies under these keys; `NOTHING` if no object has them."""
        for candidate in self.objects():
            found = [candidate]
            for key in keys:
                holders = [one for value in found for one in present(value) if type(one) is Record]
                found = [one.fields[key] for one in holders if key in one.fields]
            if found:
                return found[0]
        return NOTHING
