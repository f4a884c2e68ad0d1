"""What a script's shared state holds once the application has started: a module's variable, or a field of its object.

What the start surely assigns replaces the initial value, and what it may assign joins that value.
"""

from __future__ import annotations

from collections.abc import Sequence

from seamline.base.anchors import Anchor
from seamline.domain.dialects import SCRIPT
from seamline.domain.facts import Assigned
from seamline.domain.frames import REQUESTS
from seamline.domain.values import (
    Class,
    External,
    Identity,
    Instance,
    Record,
    Text,
    Unknown,
    Value,
    holds,
    is_path_text,
    is_placeholder,
    join,
    options,
)
from seamline.interpreter.state import State
from seamline.rules.setup_writers import (
    assigning_statements,
    method_calls_setting,
    path_writers,
    runs_at_start,
    variable_writers,
    with_calls_above,
)
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.semantics.users import Mention

_SET_AT_START = Unknown("what the application sets it to as it starts")


def field_after_start(run: State, holder: Record | Instance | Class, name: str, initial: Value) -> Value:
    """Every writer is sought for a path. For anything else, only plain statements and the calls of a setter."""
    made = holder.at if isinstance(holder, Class) else holder.identity
    if made is None or run.mode is not REQUESTS or run.dialect is not SCRIPT:
        return initial
    at, analysis = made.at if isinstance(made, Identity) else made, run.analysis
    if analysis.files.is_test(at.file):  # writers are sought in the application's code, which cannot reach it
        return initial
    cls = holder.cls if isinstance(holder, Instance) else holder
    classes = tuple(one.at for one in run.info(cls).lineage) if isinstance(cls, Class) else ()
    if any(map(is_path_text, options(initial))):
        writers = path_writers(analysis, name, at, classes)
    else:
        writers = assigning_statements(analysis, name)
        if classes and type(initial) in (Text, Unknown) and isinstance(holder, Instance):
            writers += method_calls_setting(analysis, name, classes)
    # What its own module's statements assign to it is in the initial value already.
    others = (one for one in writers if one.file != at.file or not headers(analysis, one.file)[one.unit].changes)
    return _after(run, [one for one in others if runs_at_start(analysis, one)], made, name, initial)


def variable_after_start(run: State, symbol: Declared, initial: Value) -> Value:
    """Of one that starts as text or as an object. Text that any function assigns to it counts as possible."""
    writers = variable_writers(run.analysis, symbol.file, symbol.name)
    held = initial.fields.values() if type(initial) is Record else (initial,)
    if any(map(is_path_text, held)):
        writers = with_calls_above(run.analysis, writers)
    elif type(initial) is Record:
        return initial
    return _after(run, writers, symbol.file, symbol.name, initial)


def _after(run: State, writers: Sequence[Mention], target: Identity | Anchor | str, name: str, initial: Value) -> Value:
    if not writers:
        return initial
    surely: list[Value] = []
    possibly: list[Value] = []
    for writer in writers:
        logged = run.analysis.effects_of(writer).of(Assigned)
        facts = [fact for fact in logged if fact.name == name and fact.target == target]
        last = max((position for position, fact in enumerate(facts) if fact.is_certain), default=None)
        if last is not None and runs_at_start(run.analysis, writer):
            surely.append(facts[last].value)
            facts = facts[last + 1 :]
        given = (one for fact in facts for one in options(fact.value))
        possibly += (one for one in given if type(one) is Text and not is_placeholder(one))
    if any(holds(one, (Text,)) for one in surely):
        return join([*surely, *possibly])
    # A variable of the environment that no file sets is taken to equal the default.
    is_unknown = any(type(one) is External or (type(one) is Unknown and not one.env) for one in surely)
    return join([_SET_AT_START if is_unknown and type(initial) is Text else initial, *possibly])
