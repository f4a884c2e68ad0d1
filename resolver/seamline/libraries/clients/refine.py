"""Refine: hooks that call the data provider and the live provider which `<Refine>` was given.

A hook that names no resource takes the one whose route the page has.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.memo import query
from seamline.domain.frames import Mode
from seamline.domain.texts import concat, transformed
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    External,
    Record,
    Value,
    items,
    join,
    literal,
    literals,
    options,
    present,
    text,
    unknown_from,
)
from seamline.libraries.clients.axios import AXIOS
from seamline.libraries.clients.configured import SetUp, set_up
from seamline.libraries.clients.data_providers import (
    ID,
    PAGES_RESOURCE,
    ask,
    has_method,
    keep,
    lose,
    rest_url,
    shown_as,
)
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.page_files import file_pages
from seamline.libraries.clients.page_routers import configured_pages
from seamline.rules.call import Call
from seamline.rules.callers import EntryPoint
from seamline.rules.clients import option
from seamline.rules.context import Project
from seamline.rules.library import CALLED, JSX, Library

CORE, ANTD, MUI, FORM, TABLE, REST = (
    f"@refinedev/{name}" for name in ("core", "antd", "mui", "react-hook-form", "react-table", "simple-rest")
)
library = Library("typescript", client_words=(CORE, ANTD, MUI, FORM, TABLE))
library.alias(AXIOS, f"{REST}.axiosInstance")
_MUTATE, _CHOOSE, _REST_PROVIDER = f"{CORE}.<mutate>", f"{CORE}.<choose>", f"{REST}.DataProvider"
_OPTIONS = "<options>"
_ACTIONS = ("list", "create", "edit", "show", "clone")
_PARAMETER = re.compile(r":\w+|\{\w+\}")
_MUTATIONS = {
    "useCreate": "create",
    "useCreateMany": "createMany",
    "useUpdate": "update",
    "useUpdateMany": "updateMany",
    "useDelete": "deleteOne",
    "useDeleteMany": "deleteMany",
}
_ONE_BY_ONE = {"getMany": "getOne", "createMany": "create", "updateMany": "update", "deleteMany": "deleteOne"}
_SUBSCRIPTIONS = {"getList": "useList", "getOne": "useOne", "getMany": "useMany"}


class Application(SetUp, frozen=True):
    """The props of a `<Refine>`."""


@library.function(JSX)
def element(call: Call) -> None:
    run, (tag, props) = call.run, call.arguments
    assert type(props) is Record
    if "dataProvider" in props.fields and run.call(tag) == External(f"{CORE}.Refine"):
        if run.mode is Mode.EFFECTS:
            run.emit(Application(call.at.file, props))
        for name in ("dataProvider", "liveProvider"):
            keep(call, props.fields.get(name, NOTHING))


class _Hook:
    """One call of a hook, under one `<Refine>`."""

    def __init__(self, call: Call, application: Value, given: Value) -> None:
        self.call, self.application, self.given = call, application, call.run.merged(given)

    def option(self, name: str, default: Value = NOTHING) -> Value:
        """Options that are spread from an unknown are taken to hold none of those that choose the request."""
        return join(present(self.given.fields.get(name)) or [default])

    def provider(self, meta: Value = NOTHING, name: Value = NOTHING) -> Value:
        providers = option(self.call, self.application, "dataProvider")
        usual = self.call.run.merged(meta).fields.get("dataProviderName", text("default"))
        name = join(present(name) or [self.option("dataProviderName", usual)])
        is_table = type(providers) is Record and "default" in providers.fields
        return self.call.run.index(providers, name) if is_table else providers

    def pages(self) -> list[tuple[str, str]] | None:
        """The resource and the action of each page that shows the caller; blank for a page of no resource."""
        urls = _page_urls(self.call.run.project)
        shown = shown_as(self.call, lambda entry: urls.get(entry) or urls.get(EntryPoint(entry.file, ""), ()))
        routes = {
            _PARAMETER.sub("{}", path).strip("/"): (key, action)
            for key, resource in self._declared().items()
            for action in _ACTIONS
            if (path := literal(resource.fields.get(action)))
        }
        return None if shown is None else [routes.get(url, ("", "")) for url in sorted(shown)]

    def resource(self) -> Value:
        if present(named := self.option("resource")):
            return named
        if self.given.rest is not None:
            return unknown_from(*options(self.given.rest))
        keys = {key for key, _ in self.pages() or ()}
        return text(keys.pop(), self.call.at) if len(keys) == 1 and "" not in keys else PAGES_RESOURCE

    def ask(self, method: str, *, is_live: bool = True) -> None:
        call, run = self.call, self.call.run
        if (keys := self.resource()) is PAGES_RESOURCE:
            return lose(call, PAGES_RESOURCE.reason, keys)
        for key in present(keys):
            declared = self._declared().get(literal(key) or "", run.record({})).fields
            resource = _renamed(key, literal(declared.get("name")))
            meta = run.merged(declared.get("meta", NOTHING), self.option("meta"))
            provider = self.provider(meta)
            known = {"resource": resource, "id": self.option("id", ID), "ids": run.seq((), ID), "meta": meta}
            is_missing = method in _ONE_BY_ONE and not has_method(call, provider, method)
            ask(call, provider, _ONE_BY_ONE[method] if is_missing else method, run.record(known, RUNTIME))
            if is_live and method in _SUBSCRIPTIONS:
                self._subscribe(method, known)
        return None

    def _subscribe(self, method: str, known: dict[str, Value]) -> None:
        call, run = self.call, self.call.run
        usual = option(call, option(call, self.application, "options"), "liveMode")
        live = option(call, self.application, "liveProvider")
        if not present(live) or {"auto", "manual"}.isdisjoint(literals(self.option("liveMode", usual))):
            return
        params = {"resource": known["resource"], "subscriptionType": text(_SUBSCRIPTIONS[method])}
        params |= {"ids": known["ids"]} if method != "getList" else {}
        params |= {"id": known["id"]} if method == "getOne" else {}
        channel = concat([text("resources/"), known["resource"]])
        subscription = {"channel": channel, "params": run.merged(run.record(params), self.option("liveParams"))}
        run.call(run.member(live, "subscribe"), (run.record(subscription, RUNTIME),))

    def _declared(self) -> dict[str, Record]:
        """The resources, by what hooks call them."""
        listed = (one for one in items(option(self.call, self.application, "resources")) if type(one) is Record)
        return {key: one for one in listed if (key := literal(one.fields.get("identifier") or one.fields.get("name")))}


def _hooks(call: Call, given: Value) -> Iterator[_Hook]:
    if call.run.mode is Mode.REQUESTS and call.run.is_recording:
        applications = [fact.value for fact in set_up(call, Application, "dataProvider")]
        yield from (_Hook(call, one, given) for one in applications or [NOTHING])
    call.run.escape(*call.arguments)


def _renamed(key: Value, name: str | None) -> Value:
    """The provider is told the resource's name, which still comes from the text at the hook."""
    return transformed(key, lambda _: name) if name else key


def _core_options(call: Call) -> Value:
    """The hooks that wrap another library's keep Refine's options apart."""
    given = call.argument(0)
    return option(call, given, "refineCoreProps") if call.path.startswith((FORM, TABLE)) else given


@query
def _page_urls(project: Project) -> dict[EntryPoint, list[str]]:
    urls: dict[EntryPoint, list[str]] = {}
    for page in (*configured_pages(project), *file_pages(project)):
        urls.setdefault(EntryPoint(page.file, page.name), []).append(_PARAMETER.sub("{}", page.url).strip("/"))
    return urls


# Reading


@library.method(CORE, "useList", "useInfiniteList", "useTable", "useSelect")
@library.method(ANTD, "useTable", "useSimpleList", "useEditableTable", "useSelect", "useCheckboxGroup", "useRadioGroup")
@library.method(MUI, "useDataGrid", "useAutocomplete")
@library.method(TABLE, "useTable")
def use_list(call: Call) -> Value:
    for hook in _hooks(call, _core_options(call)):
        hook.ask("getList")
        if present(hook.option("defaultValue")):
            hook.ask("getMany")
        if call.name == "useEditableTable":
            hook.ask("getOne")
            hook.ask("update")
    return RESPONSE


@library.method(CORE, "useOne", "useShow", "useMany", "useExport")
def use_records(call: Call) -> Value:
    method = {"useMany": "getMany", "useExport": "getList"}.get(call.name, "getOne")
    for hook in _hooks(call, call.argument(0)):
        hook.ask(method, is_live=call.name != "useExport")
    return RESPONSE


# Writing


@library.method(CORE, "useForm")
@library.method(ANTD, "useForm", "useModalForm", "useDrawerForm", "useStepsForm")
@library.method(FORM, "useForm", "useModalForm", "useStepsForm")
def use_form(call: Call) -> Value:
    for hook in _hooks(call, _core_options(call)):
        actions = _form_actions(hook)
        if not actions:
            lose(call, "that of a form whose page could not be told", hook.given.rest or NOTHING)
        for method, doing in (("getOne", ("edit", "clone")), ("update", ("edit",)), ("create", ("create", "clone"))):
            if not actions.isdisjoint(doing):
                hook.ask(method)
    return RESPONSE


def _form_actions(hook: _Hook) -> set[str]:
    """With no action of its own, a form edits or clones only on such a page of its resource. Empty if not known."""
    if present(own := hook.option("action")):
        return set(literals(own)) or {"create", "edit"}
    resource, pages = literal(hook.resource()), hook.pages() if hook.given.rest is None else None
    return {action if key == resource and action in ("edit", "clone") else "create" for key, action in pages or ()}


@library.method(CORE, *_MUTATIONS, "useCustomMutation")
def use_mutation(call: Call) -> Value:
    """A hook that names its resource stands for the request, as each call of its `mutate` does."""
    for hook in _hooks(call, call.argument(0)):
        if call.name in _MUTATIONS and present(hook.option("resource")):
            hook.ask(_MUTATIONS[call.name])
    mutate = call.make(_MUTATE, _MUTATIONS.get(call.name), **{_OPTIONS: call.argument(0)})
    return call.run.record({"mutate": mutate, "mutateAsync": mutate}, RESPONSE)


@library.method(_MUTATE, CALLED)
@library.method(CORE, "useCustom")
def send_with_options(call: Call) -> Value:
    given = call.run.merged(call.handle.fields.get(_OPTIONS, NOTHING), call.argument(0))
    for hook in _hooks(call, given):
        if call.handle.state:
            hook.ask(call.handle.state)
        else:
            known = {name: option(call, given, name) for name in ("url", "method", "meta")}
            ask(call, hook.provider(), "custom", call.run.record(known, RUNTIME))
    return RESPONSE


# The provider itself


@library.method(CORE, "useApiUrl")
def use_api_url(call: Call) -> Value:
    providers = [hook.provider(name=call.argument(0)) for hook in _hooks(call, NOTHING)]
    return call.run.call(call.run.member(join(providers), "getApiUrl"))


@library.method(CORE, "useDataProvider")
def use_data_provider(call: Call) -> Value:
    return call.make(_CHOOSE)


@library.method(_CHOOSE, CALLED)
def choose_provider(call: Call) -> Value:
    return join(present(join([hook.provider(name=call.argument(0)) for hook in _hooks(call, NOTHING)])) or [RUNTIME])


_REST_METHODS = {"create": "post", "update": "patch", "deleteOne": "delete"}


@library.function(REST)
def simple_rest(call: Call) -> Value:
    return call.make(_REST_PROVIDER, base=call.argument(0), client=join(present(call.argument(1)) or [External(AXIOS)]))


@library.method(_REST_PROVIDER, "getList", "getMany", "getOne", *_REST_METHODS, "custom", "getApiUrl")
def simple_rest_method(call: Call) -> Value:
    run, given = call.run, call.argument(0)
    base, client = (call.handle.fields.get(name, RUNTIME) for name in ("base", "client"))
    if call.name == "getApiUrl":
        return base
    if call.name == "custom":
        url, method = option(call, given, "url"), option(call, given, "method", text("get"))
    else:
        item = (option(call, given, "id", ID),) if call.name in ("getOne", "update", "deleteOne") else ()
        url = rest_url(call, base, option(call, given, "resource"), *item)
        meta = run.merged(option(call, given, "meta")).fields
        method = join(present(meta.get("method")) or [text(_REST_METHODS.get(call.name, "get"))])
    run.call(client, (run.record({"url": url, "method": method}),))
    return RESPONSE


@library.attribute(_REST_PROVIDER, "createMany", "updateMany", "deleteMany")
def left_out(call: Call) -> Value:
    return NOTHING
