"""A module's own HTTP client, which the statements after it set up: `http.setConfig(…)`, `http.use(…)`.

The calls on any other object are left out of its value: they may start a server, or fill a registry of routes.
"""

from __future__ import annotations

from seamline.base.memo import query
from seamline.domain.dialects import SCRIPT, dialect_of
from seamline.domain.frames import new_frame
from seamline.domain.values import Instance, Record, Seq
from seamline.interpreter.state import State
from seamline.rules.analysis import Analysis
from seamline.semantics.program import headers
from seamline.semantics.users import mentions
from seamline.syntax import ir


def configure_client(run: State, file: str, name: str) -> None:
    """Make the module's calls on the object that the run has just given this name, if that is a client."""
    value = run.module_scope(file).variables.get(name)
    if type(value) is not Instance or not run.owns(value) or dialect_of(file) is not SCRIPT:
        return
    if not any(_sends(run.analysis, cls.at.file) for cls in run.info(value.cls).lineage):
        return
    for unit, call in _calls_on(run.analysis, file, name):
        run.frames[:] = [frame := new_frame(file, unit, run.module_scope(file))]
        run.evaluate(call, frame)
    # Each run evaluates a field's initialiser anew, and so would lose what has been put into it.
    for instance, initial in run.initial_fields.items():
        for field, held in initial.items() if run.owns(instance) else ():
            if isinstance(held, Seq | Record | Instance):
                instance.fields.setdefault(field, held)


@query
def _calls_on(analysis: Analysis, file: str, name: str) -> list[tuple[str, ir.Call]]:
    statements = (one.unit for one in mentions(analysis, file, name) if not headers(analysis, file)[one.unit].binds)
    units = ((key, analysis.unit(file, key)) for key in statements if not headers(analysis, file)[key].owner)
    return [(key, one) for key, one in units if type(one) is ir.Call and ir.dotted(one.callee).startswith(f"{name}.")]


@query
def _sends(analysis: Analysis, file: str) -> bool:
    """Whether it names a client that has a model, and no server."""
    rules, words = analysis.rules, {word for one in headers(analysis, file).values() for word in one.words.split()}
    clients = (word for library in rules.of("typescript") for word in library.client_words if word in words)
    has_client = any(rules.knows(word) or rules.knows(f"{SCRIPT.builtins}.{word}") for word in clients)
    return has_client and words.isdisjoint(rules.server_words)
