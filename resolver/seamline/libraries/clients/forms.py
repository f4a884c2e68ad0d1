"""Elements that post to their `action` with no script: forms, and the uploaders of Ant Design and Element."""

from __future__ import annotations

import re

from seamline.base.anchors import Anchor
from seamline.domain.frames import Mode
from seamline.domain.texts import map_texts, traced
from seamline.domain.values import FALSE, External, Function, Record, Value, is_path_text, join, literal, options, text
from seamline.libraries.clients.state import quietly
from seamline.libraries.clients.vue_refs import unref
from seamline.libraries.languages.object_literals import written_entries
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import JSX, Library
from seamline.semantics.names import module_scope
from seamline.semantics.script_modules import dependencies
from seamline.source.paths import folder_of
from seamline.syntax import ir
from seamline.syntax.units import ELEMENT, POSTED_FORM, camel_case, pascal_case

library = Library("typescript")
_UPLOADERS = ("antd.Upload", "antd.Upload.Dragger")
_UPLOADER_TAGS = {
    "ElUpload": ("element-ui", "element-plus"),
    "AUpload": ("ant-design-vue",),
    "AUploadDragger": ("ant-design-vue",),
}
_OPENING_TAG = re.compile(rb"""(?:"[^"]*"|'[^']*'|=>|[^>"'])*""")
# A handler, or a set of attributes or listeners that may hold one.
_MAY_INTERCEPT = re.compile(rb"[\s{](?:@|v-on:|on:?)submit\b|\sv-(?:on|bind)\s*=|\{\s*\.\.\.")
_OWN_SENDERS = ("customRequest", "httpRequest")


@library.function(f"globalThis.{POSTED_FORM}")
def posted_form(call: Call) -> Value:
    """Props that are spread into it may hold a handler."""
    elements = [one for one in call.run.project.nodes_down_to(call.at) if type(one) is ir.Jsx]
    if not any(type(prop) is ir.Spread for one in elements[-1:] for prop in one.props):
        _submit(call, call.argument(0), text("POST"))
    return call.argument(0)


@library.function(JSX)
def jsx_uploader(call: Call) -> None:
    tag, props = call.arguments
    if call.run.mode is Mode.REQUESTS and type(props) is Record and _paths(props.fields.get("action")):
        component = call.run.call(tag)
        if type(component) is External and component.path in _UPLOADERS:
            _upload(call, props.fields)


@library.function(f"globalThis.{ELEMENT}")
def template_element(call: Call) -> None:
    """In SvelteKit, a form's action is a page's, and is read with those."""
    tag, written = literal(call.argument(0)) or "", call.argument(1)
    if call.run.mode is not Mode.REQUESTS or type(written) is not Record or "action" not in written.fields:
        return
    props = {camel_case(name): unref(call, one) for name, one in written.fields.items()}
    project, file = call.run.project, call.at.file
    props["action"] = _traced_to_attribute(call, props["action"])
    packages = dependencies(project, folder_of(file))
    if not packages.isdisjoint(_UPLOADER_TAGS.get(pascal_case(tag), ())):
        imported = module_scope(project, file).imports.get(pascal_case(tag))
        is_own = imported is not None and imported.module.partition("/")[0] not in _UPLOADER_TAGS[pascal_case(tag)]
        is_waiting = props.get("autoUpload") == FALSE and b".submit(" not in (project.files.text(file) or b"")
        if not (is_own or is_waiting):
            _upload(call, props)
    elif tag == "form" and "@sveltejs/kit" not in packages:
        is_posted = (literal(props.get("method")) or "").upper() == "POST"
        if is_posted and not _is_intercepted(call):
            _submit(call, props["action"], text("POST"))


def _traced_to_attribute(call: Call, action: Value) -> Value:
    """A ref's text does not pass through the attribute that names the ref, where a cursor is put."""
    element = call.run.project.node(call.at)
    written = written_entries(element.args[1]).get("action") if type(element) is ir.Call else None
    at = Anchor(call.at.file, call.at.unit, written.n) if written else call.at
    return map_texts(action, lambda one: traced(one, at))


def _is_intercepted(call: Call) -> bool:
    """By its text, since an attribute with no value, as is `@submit.prevent`, is not lowered."""
    project = call.run.project
    tag = _OPENING_TAG.match(project.files.text(call.at.file) or b"", project.span(call.at)[0])
    return bool(tag and _MAY_INTERCEPT.search(tag[0]))


def _upload(call: Call, props: dict[str, Value]) -> None:
    """A `beforeUpload` that always returns false keeps the file for a script to send."""
    check = props.get("beforeUpload")
    is_refused = type(check) is Function and quietly(call.run, check) == FALSE
    if props.keys().isdisjoint(_OWN_SENDERS) and not is_refused:
        _submit(call, props["action"], props.get("method", text("POST")))


def _submit(call: Call, action: Value, method: Value) -> None:
    if paths := _paths(action):
        with call.run.called_through(
            call.run.call_stack if call.run.call_stack[-1:] == (call.at,) else (*call.run.call_stack, call.at)
        ):
            send(call, method, join(paths))


def _paths(action: Value | None) -> list[Value]:
    return [one for one in options(action) if is_path_text(one)] if action else []
