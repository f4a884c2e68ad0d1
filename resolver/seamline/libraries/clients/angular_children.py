"""An Angular component that is given a path as an input: its methods run again, with what its parent gives."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, Class, External, Handle, Instance, Record, Value, literal
from seamline.libraries.clients.angular import SIGNAL
from seamline.libraries.clients.angular_injection import CORE
from seamline.libraries.clients.vue_children import keeping_requests_to, paths_in
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotations_of, classes_in, fields, real_files
from seamline.rules.library import Library
from seamline.source.words import longest_word
from seamline.syntax.units import ELEMENT, TEMPLATE_UNIT, is_component_tag

library = Library("typescript")
_WRITTEN_PATH = re.compile(rb"""\s\[?(?!href|src|routerLink|class|style|xmlns)\w++\]?=["']++[\w.:-]*+/[^\s"']""")
_NAME_OF_PATH = re.compile(rb"""(?m)^[ \t]++(?:\w++ )*?(\w++)(?:: \w++)? = [^;\n]*?["'`][^\s"'`/]*+/""")


@library.function(f"globalThis.{ELEMENT}")
def element(call: Call) -> None:
    run, tag, written = call.run, literal(call.argument(0)) or "", call.argument(1)
    is_angular = call.at.file.endswith((".html", ".ts")) and is_component_tag(tag)
    if run.mode is not Mode.REQUESTS or not run.is_recording or not is_angular or type(written) is not Record:
        return
    paths = paths_in({name: one for name, one in written.fields.items() if name != "routerLink"})
    for cls in _selected_by(run.project, tag) if paths else ():
        if type(child := run.instance_of(cls)) is Instance and not run.is_running(cls.at.file):
            with keeping_requests_to(run, paths):
                _render(run, child, written.fields)


@query
def _selected_by(project: Project, tag: str) -> tuple[Class, ...]:
    """The components whose selector lists this element."""
    having = set(real_files(project, "typescript", "selector"))
    files = (file for file in real_files(project, "typescript", longest_word(tag)) if file in having)
    found = []
    for cls in (
        cls for file in files if tag.encode() in (project.files.text(file) or b"") for cls in classes_in(project, file)
    ):
        run = project.inspector(cls.at)
        described = (one.argument(0) for one in annotations_of(run, cls) if one.path == f"{CORE}.Component")
        selectors = ",".join(literal(run.merged(one).fields.get("selector")) or "" for one in described)
        found += [cls] if tag in map(str.strip, selectors.split(",")) else []
    return tuple(found)


def _render(run: Context, child: Instance, given: dict[str, Value]) -> None:
    """A setter may be an input too. Any other method may be called by the template, or as a hook."""
    run.member(child, TEMPLATE_UNIT)  # reading any field runs the constructor
    lineage = run.info(child.cls).lineage
    for slot in (slot for holder in lineage for slot in fields(run, holder)):
        marks = [one for one in slot.annotations() if one.path == f"{CORE}.Input"]
        value = given.get(next(filter(None, (literal(one.argument(0)) for one in marks)), slot.name))
        held = run.member(child, slot.name) if value and not marks else None
        if value and marks:
            run.set_member(child, slot.name, value)
        elif value and type(held) is Handle and held.kind == SIGNAL:
            run.set_member(child, slot.name, run.call(External(f"{CORE}.signal"), (value,)))
    methods = {name: one for holder in reversed(lineage) for name, one in run.methods(holder, child)}
    for name, method in sorted(methods.items(), key=lambda pair: pair[0] not in given):
        if name != run.dialect.constructor:
            run.call(method, [given[name]] if name in given else [], rest=RUNTIME)


@library.senders
def templates_giving_paths(project: Project) -> Iterator[Anchor]:
    """Those in a file of their own that write a path into an attribute, or bind a field that holds one."""
    for script in real_files(project, "typescript", "templateUrl"):
        if _gives_path(project, script):
            yield Anchor(script.removesuffix(".ts") + ".html", TEMPLATE_UNIT, 0)


@query
def _gives_path(project: Project, script: str) -> bool:
    template = script.removesuffix(".ts") + ".html"
    markup = project.files.text(template) or b"" if project.files.exists(template) else b""
    names = _NAME_OF_PATH.findall(project.files.text(script) or b"")
    return bool(_WRITTEN_PATH.search(markup)) or any(b']="%b' % name in markup for name in names)
