"""A Flask application's `config`, from which prefixes and lists of blueprints are often read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from seamline.base.anchors import Anchor
from seamline.base.memo import recursive_query
from seamline.domain.frames import Mode
from seamline.domain.texts import as_setting
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    External,
    Module,
    Record,
    Seq,
    Unknown,
    Value,
    join,
    literal,
    present,
    text,
)
from seamline.libraries.servers.flask import APP
from seamline.libraries.servers.loading.folders import current_file, in_workspace
from seamline.libraries.servers.loading.python import defines
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.library import Library
from seamline.semantics.program import headers
from seamline.source.paths import folder_of
from seamline.syntax import ir

library = Library("python")
_CONFIG, _SOURCES = "flask.<config>", "<sources>"
_ANY_KEY = Unknown("a setting that may have been assigned under an unknown key")


@library.attribute(APP, "config")
def config(call: Call) -> Value | None:
    """It is known in the run that makes the application, and from the statements beside a module's application."""
    run, app = call.run, call.handle
    if run.mode not in (Mode.EFFECTS, Mode.VALUE) or not app.identity:
        return None
    if run.mode is Mode.EFFECTS and run.owns(app):
        return app.fields.setdefault("config", run.new_handle(_CONFIG, {_SOURCES: run.seq()}))
    if app.identity.stack or run.owns(app):
        return None
    made = app.identity.at
    reader = headers(run.project, made.file).get(call.at.unit) if call.at.file == made.file else None
    is_at_top = reader is not None and reader.kind == "statement"
    return _of_module(run.project, made, call.at.unit if is_at_top else "")


@recursive_query(None)
def _of_module(project: Project, made: Anchor, until: str) -> Value | None:
    """As the module's statements leave it, or those above the unit `until`."""
    units, run = headers(project, made.file), project.inspector(made)
    header = units.get(made.unit)
    if header is None or header.kind != "statement" or len(header.binds) != 1:
        return None
    name, config = header.binds[0], run.new_handle(_CONFIG, {_SOURCES: run.seq()})
    run.module_scope(made.file).variables[name] = run.new_handle(APP, {"config": config})
    above = takewhile(lambda one: one.key != until, units.values())
    for key in (one.key for one in above if one.kind == "statement" and one.mentions("config")):
        node = project.unit(made.file, key)
        if any(_changes(one, f"{name}.config") for one in ir.walk(node)):
            with run.within(frame := run.frame_at(Anchor(made.file, key, 0))):
                run.execute((node,), frame)
    return config


def _changes(node: ir.Node, config: str) -> bool:
    target = node.callee if type(node) is ir.Call else node.target if type(node) is ir.Assign else None
    is_read = type(target) is ir.Member and target.name == "get"
    return isinstance(target, ir.Member | ir.Index) and not is_read and ir.dotted(target.obj) == config


def _load(call: Call, source: Value) -> Value:
    """`_SOURCES` lists where settings came from, the oldest first."""
    call.run.call(External("builtins.list.append", call.handle.fields[_SOURCES]), (source,))
    return NOTHING


@library.method(_CONFIG, "from_object")
def from_object(call: Call) -> Value:
    importer = External("werkzeug.utils.import_string")
    given = present(call.argument(0, "obj"))
    return _load(call, join([call.run.call(importer, (one,)) if literal(one) else one for one in given]))


@library.method(_CONFIG, "from_pyfile")
def from_file(call: Call) -> Value:
    """A file that is not in the workspace belongs to a deployment, as do the environment's settings."""
    file = _named_file(call)
    return _load(call, Module(file)) if file and file.endswith(".py") else NOTHING


@library.method(_CONFIG, "from_file", "from_json")
def from_data(call: Call) -> Value:
    """Such a file is not parsed: a setting that it mentions is unknown."""
    file = _named_file(call)
    names = re.findall(rb"\b[A-Z][A-Z0-9_]*\b", (file and call.run.project.files.text(file)) or b"")
    return _load(call, call.run.record({name: Unknown(f"the setting `{name}`") for name in map(bytes.decode, names)}))


def _named_file(call: Call) -> str | None:
    project, name = call.run.project, literal(call.run.textual(call.argument(0, "filename"))) or ""
    file = in_workspace(project, text(name if name.startswith("/") else f"{folder_of(current_file(call))}/{name}"))
    return file if file and project.files.exists(file) else None


@library.method(_CONFIG, "update", "from_mapping")
def update(call: Call) -> Value:
    return _load(call, call.run.merged(*call.arguments, call.run.record(call.keywords)))


@library.method(_CONFIG, "[]=")
def set_item(call: Call) -> Value:
    """Under an unknown key, text may have replaced any setting. An unknown value is a deployment's."""
    run, value, key = call.run, call.argument(0), literal(call.argument(1))
    if key is None and literal(value) is None:
        return NOTHING
    return _load(call, run.record({key: value}) if key else run.record({}, _ANY_KEY))


@library.method(_CONFIG, "[]", "get", "setdefault")
def get_item(call: Call) -> Value:
    name = literal(call.argument(0))
    if name is None:
        return RUNTIME
    found = list(_values(call, name))
    if found:
        return as_setting(join(found), name)
    if call.name == "setdefault":
        _load(call, call.run.record({name: call.argument(1)}))
    default = call.argument(1) if literal(call.argument(1)) else NOTHING
    return join([*present(as_setting(default, name)), Unknown(f"the setting `{name}`")])


def _values(call: Call, name: str) -> Iterator[Value]:
    """The newest, and the older ones too while it may not have been set."""
    run, sources = call.run, call.handle.fields[_SOURCES]
    assert type(sources) is Seq
    for at, source in reversed(list(enumerate(sources.items))):
        held = [_value_in(run, one, name) for one in present(source)]
        yield from filter(None, held)
        if held and all(held) and at not in sources.doubtful:
            return


def _value_in(run: Context, source: Value, name: str) -> Value | None:
    if type(source) is Record:
        return source.fields.get(name) or (_ANY_KEY if source.rest is _ANY_KEY else None)
    has_it = defines(run, source, name) if type(source) is Module else run.has_member(source, name)
    return run.member(source, name) if has_it else None
