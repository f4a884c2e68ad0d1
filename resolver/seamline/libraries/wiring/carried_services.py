"""Services that an application or a request carries under a key, as `app.locals`, `request.state` and `c.get` do.

The carrier comes from the framework and is unknown. So a call on what it holds goes to the one class, or the one kind
of connection, that the package stores under that key, if that has the method.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.values import RUNTIME, Class, External, Handle, Instance, Value, present
from seamline.rules.analysis import Analysis
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.rules.queries import UNTRACED
from seamline.rules.slices import local_binders
from seamline.semantics.script_modules import package_folder
from seamline.semantics.users import mentions
from seamline.source.paths import Language, folder_of
from seamline.source.stored_results import rechecked_query, stored
from seamline.syntax import ir

_STORING = ("set", "decorate", "decorateRequest")
_STORES = (  # each begins with a literal, which is what makes a scan fast
    re.compile(rb"\.(?<!self\.)(?<!this\.)([\w$]++) = "),
    re.compile(rb"""\.(?:set|decorate\w*+)\(\s*+["']([^"'\n]++)["']"""),
    re.compile(rb"""\[(?<!self\[)(?<!this\[)["']([^"'\n]++)["']\] = """),
)
_MAX_HOPS = 3  # through local variables

library = Library("typescript")


@library.method(UNTRACED, "*")
def on_carried_service(call: Call) -> Value | None:
    run, path = call.run, call.run.project.nodes_down_to(call.at)
    written = path[-1].callee.obj if type(path[-1]) is ir.Call and type(path[-1].callee) is ir.Member else None
    key = _key_of(written, local_binders(path)) if written and run.dialect.language != "java" else ""
    package = package_folder(run.project, folder_of(call.at.file)) if key else ""
    kept = _stored_under(run.project, run.dialect.language, key) if key else ()
    kinds = {kind for file, kind in kept if file.startswith(package + "/")}
    if len(kinds) != 1:
        return None
    service = run.instance_of(kinds.pop())
    has_method = run.has_member(service, call.name) or type(service) is Handle
    return run.call(run.member(service, call.name), call.arguments, call.keywords) if has_method else None


def _key_of(written: ir.Node, binders: Mapping[str, ir.Node]) -> str:
    """The key by which an expression, or the local variable that it names, takes a value from another object."""
    match written:
        case ir.Member(obj=holder, name=key) if ir.dotted(holder) not in ("this", "self"):
            return key
        case ir.Index(key=ir.Str(value=key)) | ir.Call(callee=ir.Member(name="get"), args=(ir.Str(value=key),)):
            return key
        case ir.Cast(value=inner):
            return _key_of(inner, binders)
        case ir.Name(id=name) if isinstance(binder := binders.get(name), ir.Assign | ir.Param):
            entries = (one for one in ir.walk(binder.target) if type(one) is ir.Entry and ir.dotted(one.value) == name)
            if entry := next(entries, None):
                return entry.key.value if type(entry.key) is ir.Str else ""
            return _key_of(binder.value, {}) if type(binder) is ir.Assign and binder.value else ""
    return ""


@rechecked_query(grouped_by=1)
@stored
def _stored_under(project: Project, language: Language, key: str) -> tuple[tuple[str, Class | External], ...]:
    """Each with the file that stores it. It reads every file that has the word, so it is rechecked after an edit."""
    files = (file for file in real_files(project, language, key) if key.encode() in _keys_stored_in(project, file))
    return tuple((file, kind) for file in files for kind in _stored_in(project, file, key))


@query
def _keys_stored_in(project: Project, file: str) -> frozenset[bytes]:
    """One scan serves all keys."""
    written = project.files.text(file) or b""
    return frozenset(key for pattern in _STORES for key in pattern.findall(written))


@query
@stored
def _stored_in(project: Project, file: str, key: str) -> tuple[Class | External, ...]:
    return tuple(kind for at in _values_stored(project, file, key) for kind in _kinds_of(project, at))


def _values_stored(project: Project, file: str, key: str) -> Iterator[Anchor]:
    for unit in dict.fromkeys(one.unit for word in (key, *_STORING) for one in mentions(project, file, word)):
        for node in ir.walk(project.unit(file, unit)):
            match node:
                case ir.Assign(target=ir.Member() | ir.Index() as target, value=given) if given:
                    is_stored = _key_of(target, {}) == key
                case ir.Call(callee=ir.Member(name=method), args=(ir.Str(value=written), given)):
                    is_stored = method in _STORING and written == key
                case _:
                    continue
            if is_stored and given:
                yield Anchor(file, unit, given.n)


def _kinds_of(project: Project, at: Anchor) -> Iterator[Class | External]:
    """Of an expression, evaluated apart from its function: a local variable stands for what it is first given."""
    run, path = project.inspector(at), project.nodes_down_to(at)
    written, binders = path[-1], local_binders(path)
    for _ in range(_MAX_HOPS):
        binder = binders.get(ir.dotted(written))
        written = binder.value if type(binder) is ir.Assign and binder.value else written
    frame = run.frame_at(at)
    declared = binder.type if type(binder) is ir.Param else None
    value = run.typed(RUNTIME, declared, frame) if binder else run.evaluate(written, frame)
    for one in present(run.refine(value)):
        held = one.native if type(one) is Instance and not run.info(one.cls).members else one
        if type(held) is Instance:
            yield Class(held.cls.at)
        elif type(held) is Handle and isinstance(project, Analysis) and held.kind in project.rules.databases:
            yield External(held.kind)
