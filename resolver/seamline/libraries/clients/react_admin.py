"""react-admin: hooks and components that call the data provider which `<Admin>` was given.

A page that names no resource takes that of the `<Resource>` which shows it.
"""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.domain.frames import Mode
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    External,
    Function,
    Record,
    Unknown,
    Value,
    join,
    literal,
    present,
    text,
    unwrapped,
)
from seamline.libraries.clients.configured import SetUp, set_up
from seamline.libraries.clients.data_providers import (
    ID,
    PAGES_RESOURCE,
    ask,
    imported_names,
    imported_tag,
    keep,
    lose,
    rest_url,
    shown_as,
    units_using,
)
from seamline.libraries.clients.fetch import FETCH, RESPONSE
from seamline.rules.call import Call
from seamline.rules.callers import EntryPoint
from seamline.rules.clients import option
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.definitions import mentions_any
from seamline.rules.library import CALLED, JSX, Library

library = Library("typescript")
ADMIN = "react-admin"
PACKAGES = (ADMIN, "ra-core", "ra-ui-materialui")
library.alias(ADMIN, *PACKAGES[1:])
library.alias(FETCH, f"{ADMIN}.fetchUtils.fetchJson")
_MUTATE, _COMBINED, _REST_PROVIDER = f"{ADMIN}.<mutate>", f"{ADMIN}.<combined>", "ra-data-simple-rest.DataProvider"
_QUERIES = {f"useGet{name}": f"get{name}" for name in ("List", "One", "Many", "ManyReference")}
_QUERIES |= {"useInfiniteGetList": "getList", "useGetManyAggregate": "getMany"}
_MUTATIONS = {
    f"use{name[0].upper()}{name[1:]}": name for name in ("create", "update", "updateMany", "delete", "deleteMany")
}
_METHODS = (*dict.fromkeys(_QUERIES.values()), *_MUTATIONS.values())
_VIEWS = {
    "List": ("getList",),
    "InfiniteList": ("getList",),
    "Show": ("getOne",),
    "Edit": ("getOne", "update"),
    "Create": ("create",),
}
_CONTROLLERS = {f"use{name}Controller": methods for name, methods in _VIEWS.items()}
_PAGES = _VIEWS | {f"{name}Base": methods for name, methods in _VIEWS.items()}
_REFERENCES = {
    **dict.fromkeys(("ReferenceField", "ReferenceArrayField"), ("getMany",)),
    **dict.fromkeys(("ReferenceManyField", "ReferenceOneField", "ReferenceManyCount"), ("getManyReference",)),
    **dict.fromkeys(("ReferenceInput", "ReferenceArrayInput"), ("getList", "getMany")),
}
_SENDERS = {*_QUERIES, *_MUTATIONS, *_CONTROLLERS, *_PAGES, *_REFERENCES, "useDataProvider"}


class Provider(SetUp, frozen=True):
    """The data provider of an `<Admin>`."""


class Page(SetUp, frozen=True):
    """A `<Resource>`, whose name is the value, shows this component."""

    component: EntryPoint


@library.senders
def senders(project: Project) -> Iterator[Anchor]:
    """Its package's name is made of everyday words, so the search starts only where a provider is set up."""
    if any(imported_names(project, file, PACKAGES) for file in real_files(project, "typescript", "dataProvider")):
        for file in real_files(project, "typescript", "admin", "ra"):
            yield from units_using(project, file, PACKAGES, _SENDERS)


@library.function(JSX)
def element(call: Call) -> None:
    run, props = call.run, call.arguments[1]
    assert type(props) is Record
    if not (name := imported_tag(call, PACKAGES)):
        return
    keep(call, props.fields.get("dataProvider", NOTHING))
    if run.mode is Mode.EFFECTS and "dataProvider" in props.fields:
        run.emit(Provider(call.at.file, props.fields["dataProvider"]))
    elif run.mode is Mode.EFFECTS and name == "Resource":
        views = (unwrapped(one) for key in ("list", "show", "edit", "create") for one in present(props.fields.get(key)))
        shown = (EntryPoint(one.at.file, one.at.unit) for one in views if type(one) is Function)
        run.emit(*(Page(call.at.file, props.fields.get("name", RUNTIME), one) for one in shown))
    elif name in _PAGES:
        _show(call, _PAGES[name], props)
    for method in _REFERENCES.get(name, ()):
        _ask(call, method, option(call, props, "reference"), NOTHING)


@library.method(ADMIN, *_CONTROLLERS)
def use_controller(call: Call) -> Value:
    _show(call, _CONTROLLERS[call.name], call.run.merged(call.argument(0)))
    call.run.escape(*call.arguments)
    return RESPONSE


def _show(call: Call, methods: tuple[str, ...], props: Record) -> None:
    if call.run.mode is Mode.REQUESTS:
        resource = join(present(props.fields.get("resource")) or [_resource_of_page(call)])
        if resource is PAGES_RESOURCE:
            lose(call, PAGES_RESOURCE.reason, resource)
        for method in methods if resource is not PAGES_RESOURCE else ():
            _ask(call, method, resource, call.run.record({"id": props.fields.get("id", ID)}))


def _resource_of_page(call: Call) -> Value:
    """A component that provides another resource on the way down hides the page's."""
    project, pages = call.run.project, set_up(call, Page, "Resource")

    def resources(entry: EntryPoint) -> list[str | None]:
        if mentions_any(project, entry.file, entry.unit, ("ResourceContextProvider",)):
            return [None]
        return [literal(page.value) for page in pages if page.component == entry]

    names = shown_as(call, resources) or set()
    return text(name, call.at) if len(names) == 1 and (name := names.pop()) else PAGES_RESOURCE


def _provider(call: Call) -> Value:
    return join([fact.value for fact in set_up(call, Provider, "dataProvider")])


def _ask(call: Call, method: str, resource: Value, params: Value) -> None:
    run = call.run
    if run.mode is Mode.REQUESTS and run.is_recording:
        usual = run.record({"id": ID, "ids": run.seq((), ID), "meta": NOTHING}, RUNTIME)
        ask(call, _provider(call), method, resource, run.merged(usual, params))


@library.method(ADMIN, *_QUERIES)
def use_query(call: Call) -> Value:
    _ask(call, _QUERIES[call.name], call.argument(0), call.argument(1))
    call.run.escape(*call.arguments)
    return RESPONSE


@library.method(ADMIN, *_MUTATIONS)
def use_mutation(call: Call) -> Value:
    """A hook that names its resource stands for the request, as each call of the function that it returns does."""
    if present(call.argument(0)):
        _ask(call, _MUTATIONS[call.name], call.argument(0), call.argument(1))
    call.run.escape(*call.arguments)
    mutate = call.make(_MUTATE, _MUTATIONS[call.name], resource=call.argument(0), params=call.argument(1))
    return call.run.seq((mutate, RESPONSE))


@library.method(_MUTATE, CALLED)
def mutate(call: Call) -> Value:
    hook = call.handle.fields
    resource = join(present(call.arguments[0] if call.arguments else None) or present(hook["resource"]) or [RUNTIME])
    _ask(call, call.handle.state, resource, call.run.merged(hook["params"], call.argument(1)))
    call.run.escape(*call.arguments)
    return RESPONSE


@library.method(ADMIN, "useDataProvider")
def use_data_provider(call: Call) -> Value:
    return join(present(_provider(call)) or [Unknown("a data provider that was not found")])


# Providers


@library.method(ADMIN, "withLifecycleCallbacks", "addRefreshAuthToDataProvider")
def decorated_provider(call: Call) -> Value:
    call.run.escape(*call.arguments[1:])
    return call.argument(0)


@library.method(ADMIN, "combineDataProviders")
def combine(call: Call) -> Value:
    return call.make(_COMBINED, choose=call.argument(0))


@library.method(_COMBINED, *_METHODS)
def combined_method(call: Call) -> Value:
    ask(call, call.run.call(call.handle.fields["choose"], call.arguments[:1]), call.name, *call.arguments)
    return RESPONSE


@library.function("ra-data-simple-rest", "ra-data-json-server")
def rest_provider(call: Call) -> Value:
    """These two differ only in their queries."""
    return call.make(_REST_PROVIDER, base=call.argument(0), client=join(present(call.argument(1)) or [External(FETCH)]))


@library.method(_REST_PROVIDER, *_METHODS)
def rest_method(call: Call) -> Value:
    run, fields = call.run, call.handle.fields
    method = {"create": "POST", "update": "PUT", "delete": "DELETE"}.get(call.name.removesuffix("Many"), "GET")
    item = option(call, call.argument(1), "id", ID) if not call.name.endswith("Many") else ID
    is_item = call.name == "getOne" or method in ("PUT", "DELETE")
    url = rest_url(call, fields.get("base", RUNTIME), call.argument(0), *([item] if is_item else []))
    run.call(fields.get("client", RUNTIME), (url, run.record({"method": text(method)} if method != "GET" else {})))
    return RESPONSE
