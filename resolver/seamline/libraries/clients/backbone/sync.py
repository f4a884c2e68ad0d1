"""What Backbone's `fetch`, `save`, `destroy` and `create` send, through `sync` and jQuery's `ajax`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.domain.texts import concat, guarded, map_texts, transformed
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    TRUE,
    External,
    Handle,
    Instance,
    Record,
    Text,
    Unknown,
    Value,
    is_nothing,
    join,
    literal,
    options,
    origin_of,
    present,
    text,
)
from seamline.libraries.clients.backbone.attributes import change, changes_in, id_name, id_of
from seamline.libraries.clients.backbone.members import model_in
from seamline.libraries.clients.backbone.objects import BACKBONE, COLLECTION, MODEL, SENDING, own, result, state_of
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.jquery import JQUERY
from seamline.libraries.clients.lodash import LODASH
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files, script_units_mentioning
from seamline.rules.library import Library

_METHODS = {"create": "POST", "update": "PUT", "patch": "PATCH", "delete": "DELETE", "read": "GET"}
_IS_NEW = "<the model is new>"  # the test that pairs a method with its URL
_NO_URL = Unknown("the URL of a model or collection that is given none")
_IN_USE = re.compile(rb"""\bBackbone\.(?:Model|Collection)\b|(?:from|require\()\s*["']backbone["']""")

library = Library("typescript")


# URLs


@library.method(MODEL, "url")
def model_url(call: Call) -> Value:
    run, model = call.run, call.this
    base = result(run, model, "urlRoot")
    if is_nothing(base):
        base = join([result(run, one, "url") for one in present(own(run, model, "collection"))])
    base, identifier = concat((_NO_URL if is_nothing(base) else run.textual(base),)), id_of(run, model)
    folder = transformed(base, lambda url: url if url.endswith("/") else url + "/")
    stored = concat((folder, run.textual(join(present(identifier)))))
    if not any(map(is_nothing, options(identifier))):
        return stored
    return join([guarded(base, _IS_NEW, True), guarded(stored, _IS_NEW, False)]) if present(identifier) else base


def _url_of(run: Context, target: Value) -> Value:
    found = result(run, target, "url")
    if not is_nothing(found):
        return found
    state = state_of(target)
    kinds = run.info(target.cls).externals if type(target) is Instance else (state.kind, state.state) if state else ()
    return run.call(External(f"{MODEL}.url", target)) if MODEL in kinds else _NO_URL


@library.function(f"{LODASH}.result")
def underscore_result(call: Call) -> Value | None:
    """An override of `sync` reads the URL with it."""
    target, state = call.argument(0), state_of(call.argument(0))
    is_ours = type(state) is Handle and state.kind.startswith(f"{BACKBONE}.")
    return _url_of(call.run, target) if is_ours and literal(call.argument(1)) == "url" else None


# Operations


def _synchronize(call: Call, target: Value, method: Value, settings: Value) -> Value:
    run = call.run
    run.call(run.member(target, "sync"), (method, target, run.merged(settings)))
    run.escape(*call.arguments)
    return RESPONSE


@library.method((MODEL, COLLECTION), "fetch")
def fetch(call: Call) -> Value:
    _synchronize(call, call.this, text("read"), call.argument(0))
    if call.path.startswith(MODEL):
        _may_gain_id(call.run, call.this)
    return RESPONSE


@library.method(MODEL, "save")
def save(call: Call) -> Value:
    run, model = call.run, call.this
    changes, settings = changes_in(call)
    if type(changes) is Record:  # a form's values are not taken to hold an id
        change(run, model, run.record(dict(changes.fields)))
    identifier, is_patch = id_of(run, model), run.decide(run.merged(settings).fields.get("patch", NOTHING))[0]
    stored = [text(name) for name, fits in (("update", not is_patch), ("patch", is_patch is not False)) if fits]
    methods = [guarded(one, _IS_NEW, False) for one in stored if present(identifier)]
    methods += [guarded(text("create"), _IS_NEW, True)] if any(map(is_nothing, options(identifier))) else []
    _synchronize(call, model, join(methods), settings)
    _may_gain_id(run, model)
    return RESPONSE


def _may_gain_id(run: Context, model: Value) -> None:
    if is_nothing(id_of(run, model)):
        change(run, model, run.record({id_name(run, model): join([NOTHING, RUNTIME])}))


@library.method(MODEL, "destroy")
def destroy(call: Call) -> Value:
    """A new model sends nothing. One that other code can reach may have been saved since it was made."""
    run, state = call.run, state_of(call.this)
    if state and not run.owns(state):
        _may_gain_id(run, call.this)
    if is_nothing(id_of(run, call.this)):
        run.escape(*call.arguments)
        return RUNTIME
    return _synchronize(call, call.this, guarded(text("delete"), _IS_NEW, False), call.argument(0))


@library.method(COLLECTION, "create")
def create(call: Call) -> Value:
    """Attributes of unknown content are not taken to hold an id."""
    run, given = call.run, call.argument(0)
    attributes = given if state_of(given) else run.record(dict(run.merged(given).fields))
    model = model_in(call, call.this, attributes)
    run.call(run.member(model, "save"), (NOTHING, call.argument(1)))
    return model


# Sending


def _replaceable(call: Call, name: str) -> Value:
    """A member of `Backbone` itself, as the project has set it."""
    return join(call.run.assigned(BACKBONE, name, call.at.file) or [External(f"{BACKBONE}.{name}")])


@library.method((MODEL, COLLECTION), "sync")
def own_sync(call: Call) -> Value:
    return call.run.call(_replaceable(call, "sync"), call.arguments)


@library.function(f"{BACKBONE}.sync.apply")
def apply_sync(call: Call) -> Value:
    return call.run.call(External(f"{BACKBONE}.sync"), call.run.elements(call.argument(1))[0], rest=RUNTIME)


@library.function(f"{BACKBONE}.sync")
def sync(call: Call) -> Value:
    """Options of unknown content are not taken to replace the method or the URL."""
    run, written = call.run, call.run.merged(call.argument(2)).fields
    is_emulated = (written.get("emulateHTTP") or _replaceable(call, "emulateHTTP")) == TRUE

    def verb(name: Text) -> Value:
        found = _METHODS.get(name.literal or "")
        return (
            Text(text("POST" if is_emulated and found != "GET" else found).parts, when=name.when) if found else RUNTIME
        )

    url = written.get("url") or _url_of(run, call.argument(1))
    if literal(call.argument(0)) == "read":
        url = _when_stored(url)
    kept = {name: written[name] for name in ("type", "method", "beforeSend") if name in written}
    settings = run.record({"type": map_texts(call.argument(0), verb), "url": url} | kept)
    run.call(_replaceable(call, "ajax"), (settings,))
    return RESPONSE


def _when_stored(url: Value) -> Value:
    """A model that may be new is fetched by its id, not from its collection's URL. Its maker may know better."""
    kept = [one for one in options(url) if type(one) is not Text or (_IS_NEW, True) not in one.when]
    return url if len(kept) == len(options(url)) else join([*kept, Unknown("the URL of a new model", origin_of(url))])


@library.function(f"{BACKBONE}.ajax")
def ajax(call: Call) -> Value:
    return call.run.call(External(f"{JQUERY}.ajax"), call.arguments)


@library.senders
def senders(project: Project) -> Iterator[Anchor]:
    """The methods have everyday names, so they count only in a workspace that uses Backbone."""
    naming = real_files(project, "typescript", "Backbone", "backbone")
    if any(_IN_USE.search(project.files.text(file) or b"") for file in naming):
        yield from script_units_mentioning(project, SENDING)
