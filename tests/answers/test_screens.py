"""The way up from a handler: which components reach it, through what, and under which names."""

import pytest

from fixtures import opened
from seamline.answers import call_tree
from seamline.answers.findings import findings
from seamline.workspace import Position

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/api/books")
def $0books(): ...
@app.get("/api/loans")
def loans(): ...
"""
BOOKS = """
--- web/books.ts
export const list = () => fetch("/api/books")
export const other = () => fetch("/api/loans")
"""


def traced(client):
    with opened(SERVER + client) as fixture:
        return fixture.workspace.trace(fixture.cursor, "up")


def screens(graph):
    nodes = {node.id: node for node in graph.nodes}
    return {nodes[key].screen.name: nodes[key].screen.url for route in graph.routes for key in route.screens}


def triggers(graph):
    return {trigger.text for edge in graph.edges for trigger in edge.triggers}


BASE_CLASS = """
--- web/api.ts
abstract class Resource {
  abstract path: string
  all() { return fetch(this.path) }
}
class Books extends Resource { path = "/api/books" }
class Loans extends Resource { path = "/api/loans" }
export const api = { books: new Books(), loans: new Loans() }
export const useList = (resource: Resource) => ({ reload: () => resource.all(), clear: () => {} })
--- web/pages.tsx
import { api, useList } from "./api"
export function Yes() { const { reload } = useList(api.books); return <b onClick={reload} /> }
export function Sibling() { const { reload } = useList(api.loans); return <b onClick={reload} /> }
export function Idle() { const { clear } = useList(api.books); return <b onClick={clear} /> }
"""
# In each, the component `Yes` reaches the handler, and no other does.
WAYS = {
    "a base class": BASE_CLASS,
    "a factory's members": """
--- web/api.ts
const resources = (path: string) => ({ books: () => fetch(`${path}/books`), loans: () => fetch(`${path}/loans`) })
export const api = resources("/api")
--- web/pages.tsx
import { api } from "./api"
export const Yes = () => <b onClick={api.books} />
export const No = () => <b onClick={api.loans} />
""",
    "a factory's member that a component takes": """
--- web/pages.tsx
const useApi = (path: string) => ({ books: () => fetch(`${path}/books`), loans: () => fetch(`${path}/loans`) })
export const Yes = () => { const { books } = useApi("/api"); return <b onClick={books} /> }
export const No = () => { const { loans } = useApi("/api"); return <b onClick={loans} /> }
""",
    "a function from a factory": """
--- web/api.ts
const getter = (path: string) => () => fetch(`/api${path}`)
export const books = getter("/books"), loans = getter("/loans")
--- web/pages.tsx
import { books, loans } from "./api"
export const Yes = () => <b onClick={books} />
export const No = () => <b onClick={loans} />
""",
    "a hook's members": BOOKS + """
--- web/hook.ts
import { useCallback, useMemo } from "react"
import { useMutation } from "@tanstack/react-query"
import { list, other } from "./books"
export function useShelf() {
  const load = useCallback(() => list(), [])
  const lend = useMutation({ mutationFn: () => other() })
  return useMemo(() => ({ load, lend }), [load, lend])
}
--- web/pages.tsx
import { useShelf } from "./hook"
export const Yes = () => { const { load: again } = useShelf(); return <b onClick={again} /> }
export const No = () => { const { lend } = useShelf(); return <b onClick={lend.mutate} /> }
export const Parent = () => <Yes />
""",
    "barrels, bind and a shadowing name": BOOKS + """
--- web/index.ts
export * as shelf from "./books"
--- web/pages.tsx
import { shelf } from "./index"
import { list } from "./books"
export const Yes = () => <b onClick={shelf.list.bind(null)} />
export const No = ({ list }) => <b onClick={list} onBlur={shelf.other} />
""",
    "options of a query": BOOKS + """
--- web/queries.ts
import { list } from "./books"
export const shelf = () => ({ queryKey: ["shelf"], queryFn: list })
--- web/pages.tsx
import { useQuery } from "@tanstack/react-query"
import { shelf } from "./queries"
export const Yes = () => <b>{useQuery(shelf()).data}</b>
export const No = () => <b>{shelf().queryKey}</b>
""",
    "a context": BOOKS + """
--- web/shelf.tsx
import { createContext, useContext } from "react"
import { list, other } from "./books"
const Shelf = createContext(null), value = { load: () => list(), lend: () => other() }
export const Provider = (props) => <Shelf.Provider value={value} {...props} />
export const useShelf = () => useContext(Shelf)
--- web/pages.tsx
import { useShelf } from "./shelf"
export const Yes = () => <b onClick={useShelf().load} />
export const No = () => <b onClick={useShelf().lend} />
""",
    "a row of a menu, and a wrapper of a stand-in": BOOKS + """
--- web/menu.ts
import { useMutation } from "@tanstack/react-query"
import { list, other } from "./books"
const useChange = (mutationFn) => useMutation({ mutationFn })
export function useMenus() {
  const load = useChange(list)
  return { main: [{ label: "Load", run: () => load.mutate() }], more: [{ run: other }] }
}
--- web/pages.tsx
import { useMenus } from "./menu"
export const Yes = () => <Menu rows={useMenus().main} />
export const No = () => <Menu rows={useMenus().more} />
""",
    "generated hooks": """
--- web/api.ts
import { createApi, fetchBaseQuery } from "@reduxjs/toolkit/query/react"
const api = createApi({
  baseQuery: fetchBaseQuery({ baseUrl: "/api" }),
  endpoints: (b) => ({ books: b.query({ query: () => "books" }), loans: b.query({ query: () => "loans" }) }),
})
export const { useLazyBooksQuery, useLoansQuery } = api
--- web/pages.tsx
import { useLazyBooksQuery, useLoansQuery } from "./api"
export const Yes = () => <b onClick={useLazyBooksQuery()[0]} />
export const No = () => <b>{useLoansQuery().data}</b>
""",
    "a thunk, through connect": BOOKS + """
--- web/slice.ts
import { createAsyncThunk } from "@reduxjs/toolkit"
import { list } from "./books"
export const load = createAsyncThunk("load", () => list())
--- web/pages.tsx
import { connect } from "react-redux"
import { load } from "./slice"
const Yes = ({ load }) => <b onClick={load} />
export const No = ({ action }) => <b>{action.type === load.pending.type}</b>
export default connect(null, { load })(Yes)
""",
    "a saga": BOOKS + """
--- web/actions.ts
export const TYPES = { LOAD: "load", CLOSE: "close" }
export const load = () => ({ type: TYPES.LOAD })
export const isLoading = (action) => action.type === TYPES.LOAD
--- web/sagas.ts
import { call, takeEvery } from "redux-saga/effects"
import { TYPES } from "./actions"
import { list } from "./books"
function* onLoad() { yield call(list) }
export function* watch() { yield takeEvery(TYPES.LOAD, onLoad) }
--- web/pages.tsx
import { isLoading, load } from "./actions"
import { watch } from "./sagas"
export const Yes = ({ dispatch }) => <b onClick={() => dispatch(load())} />
export const No = ({ last }) => <b onLoad={watch}>{isLoading(last)}</b>
""",
    "a selector of a store": BOOKS + """
--- web/store.ts
import { create } from "zustand"
import { list, other } from "./books"
export const useShelf = create(() => ({ load: () => list(), lend: () => other() }))
--- web/pages.tsx
import { useShelf } from "./store"
export function Yes() { const load = useShelf((state) => state.load); return <b onClick={load} /> }
export function No() { const lend = useShelf((state) => state.lend); return <b onClick={lend} /> }
""",
    "an interface of a store": BOOKS + """
--- web/store.ts
import { list } from "./books"
export interface IShelf { load: () => void; clear(): void }
export class Shelf implements IShelf { load = () => list(); clear() {} }
export declare function useShelf(): IShelf
--- web/pages.tsx
import { useShelf } from "./store"
export function Yes() { const { load } = useShelf(); return <b onClick={load} /> }
export function No({ font }) { useShelf().clear(); return <b onClick={font.load} /> }
""",
    "an action with a constant for its key": BOOKS + """
--- web/store.js
import { list, other } from "./books"
export const LOAD = "load", LEND = "lend"
export const actions = { [LOAD]() { return list() }, [LEND]() { return other() } }
--- web/Yes.vue
<script setup>
import { LOAD } from "./store"
useStore().dispatch(LOAD)
</script>
--- web/No.vue
<script setup>
import { LEND, LOAD } from "./store"
useStore().commit(LOAD)
useStore().dispatch(LEND)
</script>
""",
    "an effect": """
--- web/effects.ts
import { Injectable, inject } from "@angular/core"
import { Actions, createEffect, ofType } from "@ngrx/effects"
import { createAction } from "@ngrx/store"
import { switchMap } from "rxjs"
export const opened = createAction("opened"), closed = createAction("closed")
@Injectable()
export class Effects {
  load$ = createEffect(() => inject(Actions).pipe(ofType(opened), switchMap(() => fetch("/api/books"))))
}
--- web/pages.ts
import { Component } from "@angular/core"
import { closed, opened } from "./effects"
@Component({}) export class Yes { open() { this.store.dispatch(opened()) } }
@Component({}) export class No { close() { this.store.dispatch(closed()) } }
""",
    "a service in an Angular template": """
--- web/shelf.ts
export class Shelf { load() { return fetch("/api/books") } }
--- web/yes.ts
import { Component } from "@angular/core"
import { Shelf } from "./shelf"
@Component({ templateUrl: "./yes.html" })
export class Yes { constructor(public shelf: Shelf) {} }
--- web/yes.html
@if (a < b) { <button (click)="shelf.load()">{{ a | number: 2 }}</button> }
--- web/no.ts
import { Component } from "@angular/core"
@Component({ template: `<b (click)="load()"></b>` })
export class No { load() {} }
""",
    "a module that is loaded late": BOOKS + """
--- web/pages.tsx
export const Yes = () => <b onClick={async () => (await import("./books")).list()} />
export const No = () => <b onClick={async () => (await import("./books")).other()} />
""",
    "the callback of a module that is loaded late": BOOKS + """
--- web/pages.tsx
export const Yes = () => <b onClick={() => import("./books").then(({ list }) => list())} />
export const No = () => <b onClick={() => import("./books").then((books) => books.other())} />
""",
    "an inherited lifecycle method": BOOKS + """
--- web/pages.ts
import { Component } from "@angular/core"
import { list } from "./books"
abstract class Listing { ngOnInit() { list() } }
@Component({ template: "" }) export class Yes extends Listing {}
@Component({ template: "" }) export class No extends Listing { ngOnInit() {} }
""",
    "a selector of Recoil": BOOKS + """
--- web/pages.tsx
import { selector, useRecoilValue } from "recoil"
import { list, other } from "./books"
const books = selector({ key: "books", get: () => list() }), loans = selector({ key: "loans", get: () => other() })
export const Yes = () => <b>{useRecoilValue(books)}</b>
export const No = () => <b>{useRecoilValue(loans)}</b>
""",
    "a signal store's method": BOOKS + """
--- web/pages.ts
import { Component, inject } from "@angular/core"
import { signalStore, withMethods } from "@ngrx/signals"
import { list, other } from "./books"
const Shelf = signalStore(withMethods(() => ({ load() { list() }, lend() { other() } })))
@Component({ template: "" }) export class Yes { shelf = inject(Shelf); go() { this.shelf.load() } }
@Component({ template: "" }) export class No { shelf = inject(Shelf); go() { this.shelf.lend() } }
""",
    "a signal store's stream": BOOKS + """
--- web/pages.ts
import { Component, inject } from "@angular/core"
import { signalStore, withMethods } from "@ngrx/signals"
import { rxMethod } from "@ngrx/signals/rxjs-interop"
import { pipe, switchMap } from "rxjs"
import { list, other } from "./books"
const Shelf = signalStore({ providedIn: "root" }, withMethods(() => ({
  load: rxMethod(pipe(switchMap(() => list()))),
  lend: rxMethod(pipe(switchMap(() => other()))),
})))
@Component({ template: "" }) export class Yes { shelf = inject(Shelf); go() { this.shelf.load() } }
@Component({ template: "" }) export class No { shelf = inject(Shelf); go() { this.shelf.lend() } }
""",
    "an override that only calls its base": """
--- web/a.tsx
abstract class Resource { path = ""; list() { return fetch(this.path) } all() { return this.list() } }
class Books extends Resource { path = "/api/books"; list() { return super.list() } }
class Loans extends Resource { path = "/api/loans" }
export const Yes = ({ s }: { s: Books }) => <p onClick={() => s.all()} />
export const No = ({ s }: { s: Loans }) => <p onClick={() => s.all()} />
""",
    "an override that its base's method calls": """
--- web/a.tsx
abstract class Resource { list() { return fetch("/api/loans") } all() { return this.list() } }
class Books extends Resource { list() { return fetch("/api/books") } }
class Loans extends Resource { }
export const Yes = ({ s }: { s: Books }) => <p onClick={() => s.all()} />
export const No = ({ s }: { s: Loans }) => <p onClick={() => s.all()} />
""",
    "an abstract method": """
--- web/a.tsx
abstract class Resource { abstract list(): any; all() { return this.list() } }
class Books extends Resource { list() { return fetch("/api/books") } }
class Loans extends Resource { list() { return fetch("/api/loans") } }
export const Yes = ({ s }: { s: Books }) => <p onClick={() => s.all()} />
export const No = ({ s }: { s: Loans }) => <p onClick={() => s.all()} />
""",
    "a method that another subclass overrides": """
--- web/a.tsx
abstract class Resource { list() { return fetch("/api/books") } all() { return this.list() } }
class Loans extends Resource { list() { return fetch("/api/loans") } }
class Books extends Resource { }
export const No = ({ s }: { s: Loans }) => <p onClick={() => s.all()} />
export const Yes = ({ s }: { s: Books }) => <p onClick={() => s.all()} />
""",
    "a lifecycle method that sends to its subclass's path": """
--- web/a.ts
import { Component } from "@angular/core"
abstract class Base { abstract path: string; ngOnInit() { fetch(this.path) } }
@Component({ template: "" }) export class Yes extends Base { path = "/api/books" }
@Component({ template: "" }) export class No extends Base { path = "/api/loans" }
""",
    "a service that a component hands to its base": """
--- web/a.ts
import { Component } from "@angular/core"
abstract class Resource { abstract path: string; list() { return fetch(this.path) } }
class Books extends Resource { path = "/api/books" }
class Loans extends Resource { path = "/api/loans" }
abstract class Base { constructor(protected s: Resource) {} ngOnInit() { this.s.list() } }
@Component({ template: "" }) export class Yes extends Base { constructor(s: Books) { super(s) } }
@Component({ template: "" }) export class No extends Base { constructor(s: Loans) { super(s) } }
""",
    "one of an interface's services, handed to a base": """
--- web/a.ts
import { Component } from "@angular/core"
interface Resource { list(): any }
class Books implements Resource { list() { return fetch("/api/books") } }
class Loans implements Resource { list() { return fetch("/api/loans") } }
abstract class Base { constructor(protected s: Resource) {} ngOnInit() { this.s.list() } }
@Component({ template: "" }) export class Yes extends Base { constructor(s: Books) { super(s) } }
@Component({ template: "" }) export class No extends Base { constructor(s: Loans) { super(s) } }
""",
}  # fmt: skip


@pytest.mark.parametrize("way", WAYS)
def test_only_the_component_that_reaches_the_route(way):
    assert set(screens(traced(WAYS[way]))) == {"Yes"}


def test_an_object_of_functions_is_followed_into_a_child():
    graph = traced(BOOKS + """
--- web/Parent.vue
<template><Shelf :the-api="api" /><Idle :api="api" /></template>
<script setup>
import * as api from "./books"
import Shelf from "./Shelf.vue"
import Idle from "./Idle.vue"
</script>
--- web/Shelf.vue
<template><b @click="theApi.list()" /></template>
--- web/Idle.vue
<template><b @click="api.other()" /></template>
""")  # fmt: skip
    assert set(screens(graph)) == {"Parent", "Shelf"}


def test_a_call_that_cannot_be_followed_is_a_caveat():
    graph = traced("""
--- web/shelf.js
export class Shelf { load() { return fetch("/api/books") } }
--- web/Row.jsx
export const Row = ({ shelf }) => <b onClick={() => shelf.load()} />
""")
    assert not screens(graph)
    assert any("web/Row.jsx:1" in caveat for caveat in graph.caveats)


BUTTONS = {
    "`onClick` of `<b>`": """
--- web/A.tsx
import { useMutation } from "@tanstack/react-query"
const useBooks = () => useMutation({ mutationFn: () => fetch("/api/books") })
export function A() { const { mutate } = useBooks(); return <b onClick={() => mutate()} onBlur={f} /> }
""",
    "`onSubmit` of `<form>`": """
--- web/A.tsx
import { list } from "./books"
export function A({ guarded }) { return <form onSubmit={guarded(list)} title={String(list())} /> }
""",
    "`onGo` of `<Go>`": """
--- web/A.tsx
import { list } from "./books"
export function A() { const go = () => list(); return <p><Go onGo={go} /><b onClick={f}>?a=1&b=2</b></p> }
""",
    "`@click` of `<v-btn>`": """
--- web/A.vue
<template>{{ a < b }}<v-btn @click='go' /><b @click='f' /><b v-for="go in all" @blur="go" /></template>
<script>
import { list } from "./books"
export default { methods: { go() { this.on() }, on() { list() }, f() {} } }
</script>
""",
    "`on:submit` of `<form>`": """
--- web/A.svelte
<script>
import { list } from "./books"
function go() { list() }
</script>
{#each a as go}<b onclick={go} {@attach () => {}}>{'}'}</b>{/each}<form on:submit|once={go} />
""",
    "`(click)` of `<a>`": """
--- web/a.ts
import { Component } from "@angular/core"
import { list } from "./books"
@Component({ template: `<a (click)="go($event)"></a><b (blur)="f()"></b>` })
export class A { go() { list() } }
""",
}


@pytest.mark.parametrize("trigger", BUTTONS)
def test_the_one_button(trigger):
    graph = traced(BOOKS + BUTTONS[trigger])
    assert (triggers(graph), set(screens(graph))) == ({trigger}, {"A"})


SENDS = '<script setup>\nfetch("/api/books")\n</script>\n'
SENDS_JSX = 'export default function Page() { fetch("/api/books"); return <b /> }\n'
PAGES = {
    "Nuxt": ("--- web/nuxt.config.ts\n--- web/pages/shelves/[id]/index.vue\n" + SENDS, {"ShelvesId": "/shelves/{id}"}),
    "Next.js": (
        '--- web/package.json\n{"dependencies": {"next": "15"}}\n--- web/app/(main)/shelves/page.tsx\n' + SENDS_JSX,
        {"ShelvesPage": "/shelves"},
    ),
    "SvelteKit": (
        '--- web/package.json\n{"devDependencies": {"@sveltejs/kit": "2"}}\n--- web/src/routes/shelves/+page.ts\n'
        'export const load = ({ fetch }) => fetch("/api/books")\n',
        {"ShelvesPage": "/shelves"},
    ),
    "Vue Router, and a child of the page": ("""
--- web/package.json
{"dependencies": {"vue-router": "4"}}
--- web/router.js
const inner = [{ path: ":id", component: () => import("./Shelf.vue") }]
export const routes = [{ path: "/shelves", children: [...inner] }]
--- web/Shelf.vue
<script setup>
import BookList from "./book-list.vue"
</script>
--- web/book-list.vue
""" + SENDS, {"BookList": "/shelves/{id}"}),
    "React Router": ("""
--- web/package.json
{"dependencies": {"react-router": "7"}}
--- web/App.tsx
import { lazy } from "react"
import { Route } from "react-router"
const Shelf = lazy(() => import("./shelf/index"))
export const App = () => <Route path="/shelves"><Route path=":id" element={<Guard><Shelf /></Guard>} /></Route>
--- web/shelf/index.tsx
""" + SENDS_JSX, {"Shelf": "/shelves/{id}"}),
    "Angular": ("""
--- web/package.json
{"dependencies": {"@angular/router": "21"}}
--- web/app.routes.ts
export const routes = [{ path: "shelves", loadChildren: () => import("./shelf").then((m) => m.routes) }]
--- web/shelf.ts
import { Component } from "@angular/core"
@Component({}) export class Shelf { load() { fetch("/api/books") } }
export const routes = [{ path: "new", component: Shelf }]
""", {"Shelf": "/shelves/new"}),
}  # fmt: skip


@pytest.mark.parametrize("router", PAGES)
def test_a_screen_has_its_name_and_its_page(router):
    client, expected = PAGES[router]
    assert screens(traced(client)) == expected


def test_an_export_says_which_route_each_call_serves():
    with opened(SERVER + BASE_CLASS) as fixture:
        graph = fixture.workspace.export()
    served = {edge.source.partition("#")[2]: edge.routes for edge in graph.edges if ".tsx" in edge.source}
    assert served == {"Yes": ("GET /api/books",), "Sibling": ("GET /api/loans",)}
    assert {edge.route for edge in graph.edges if edge.kind == "http"} == {"GET /api/books", "GET /api/loans"}


def test_callers_and_the_call_hierarchy_keep_the_context():
    with opened(SERVER + BASE_CLASS) as fixture:
        workspace = fixture.workspace
        assert {one.node.name for one in workspace.callers(fixture.cursor)} == {"all", "Yes"}
        callers = call_tree.incoming(*workspace.locate(fixture.cursor))
        member, names = next(one.member for one in callers if one.member.node.name == "all"), []
        for _ in range(2):
            place = member.node.location
            at = workspace.locate(Position(place.file, place.line, place.column))
            (member,) = (one.member for one in call_tree.incoming(*at, member.context))
            names.append(member.node.name)
    assert names == ["useList", "Yes"]


def test_links_use_a_route_and_are_no_requests():
    client = """
--- web/A.tsx
const url = () => "/api/books?as=csv"
function download(from) { window.open(from) }
export const A = () => <a href={url()} onClick={() => download("/api/books")}><img src="/api/nothing" /></a>
--- web/B.vue
<template><img :src="cover" /></template>
<script>export default { computed: { cover() { return "/api/books" } } }</script>
"""
    with opened(SERVER + client) as fixture:
        callers = fixture.workspace.callers(fixture.cursor)
        assert [(one.kind, one.node.name) for one in callers] == [("link", "A"), ("link", "A"), ("link", "B")]
        assert set(screens(fixture.workspace.trace(fixture.cursor, "up"))) == {"A", "B"}
        assert not findings(fixture.workspace.analysis).findings


SHARED_VIEW = """
--- api/main.py
import sqlite3
from fastapi import FastAPI
app, db = FastAPI(), sqlite3.connect("x")
@app.get("/api/books")
def books(): return db.execute("SELECT * FROM books")
@app.delete("/api/books")
@app.delete("/api/all")
def clear(): db.execute("DELETE FROM books")
--- web/A.tsx
export const $0load = () => fetch("/api/books")
export const A = () => <b onClick={load} />
--- tests/a.test.ts
test("clears", () => fetch("/api/all", { method: "DELETE" }))
"""


def test_a_client_functions_name_stands_for_its_requests():
    with opened(SHARED_VIEW) as fixture:
        assert [one.name for one in fixture.workspace.tables(fixture.cursor).tables] == ["books"]
        assert set(screens(fixture.workspace.trace(fixture.cursor, "up"))) == {"A"}


def test_a_table_unfolds_into_routes_and_screens():
    with opened(SHARED_VIEW) as fixture:
        routes = fixture.workspace.trace_table("books").routes
        alone = fixture.workspace.trace_url("DELETE /api/books")
    assert {one.id: (one.tables[0].access, len(one.screens), len(one.tests)) for one in routes} == {
        "GET /api/books": ("read", 1, 0),
        "DELETE /api/books": ("write", 0, 0),
        "DELETE /api/all": ("write", 0, 1),
    }
    assert [one.id for one in alone.routes] == ["DELETE /api/books"]
    assert not [edge for edge in alone.edges if edge.kind == "http"]


def test_a_trace_says_when_a_table_that_is_read_is_written_only_by_an_event():
    text = """
    --- settings.py
    ROOT_URLCONF = "urls"
    INSTALLED_APPS = ["shop"]
    --- shop/models.py
    from django.db import models
    from django.db.models.signals import post_save
    from django.dispatch import receiver
    class Tally(models.Model): ...
    class Order(models.Model): ...
    @receiver(post_save, sender=Order)
    def count(sender, **rest): Tally.objects.create()
    --- urls.py
    from django.urls import path
    from shop.models import Order, Tally
    def order(request):
        Tally.objects.count()
        Order.objects.create()
    urlpatterns = [path("orders/", order)]
    """
    with opened(text) as fixture:
        [route] = fixture.workspace.trace_url("POST /orders/").routes
    assert [(one.name, one.access, one.indirect_write) for one in route.tables] == [
        ("shop_order", "write", None),
        ("shop_tally", "read-write", "deferred"),
    ]


def test_a_loader_that_is_left_with_a_router_is_a_caveat():
    router = """
--- web/package.json
{"dependencies": {"react": "19"}}
--- web/router.tsx
import { createBrowserRouter } from "react-router-dom"
import { list } from "./books"
export const router = createBrowserRouter([{ path: "/", loader: () => list() }])
"""
    graph = traced(BOOKS + router)
    assert not screens(graph)
    assert any("no component was found" in caveat and "router.tsx:3" in caveat for caveat in graph.caveats)


def test_a_template_s_handler_is_named_for_its_event_and_not_for_a_modifier():
    graph = traced("""
--- web/A.vue
<template><form @submit.prevent="go()" /></template>
<script>
export default { methods: { go() { fetch("/api/books") } } }
</script>
""")
    assert "@submit" in {node.name for node in graph.nodes}
