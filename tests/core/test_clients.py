"""axios, React, SWR and TanStack Query."""

import pytest

from fixtures import check_handler, opened

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.post("/books")
def old(): ...
@app.get("/v3/books")
def books(): ...
@app.post("/v3/books")
def add(): ...  # <- target
"""
IMPORTS = """import axios from "axios"
import useSWR, { SWRConfig } from "swr"
import { createContext, useCallback, useContext, useMemo } from "react"
import { useMutation, useQuery } from "@tanstack/react-query"
const post = (url) => fetch(url, { method: "POST" })
"""
REACHING = {
    "instance": "const c = axios.create({ baseURL: '/v3/' })\nc.post('bo$0oks')",
    "config object": "axios({ url: '/bo$0oks', baseURL: '/v3', method: 'post' })",
    "global default": "function setup() { axios.defaults.baseURL = '/v3' }\nsetup()\naxios.post('/bo$0oks')",
    "interceptor": "const c = axios.create()\nc.interceptors.request.use((r) => ({ ...r, url: '/v3' + r.url }))\n"
    "export const f = () => c.post('/bo$0oks')",
    "hook": "function useApi() { const c = useMemo(() => axios.create({ baseURL: '/v3' }), [])\n"
    " return { send: useCallback((u) => c.post(u), []) } }\nexport function A() { useApi().send('/bo$0oks') }",
    "context": "const Api = createContext(null)\n"
    "export const Root = () => <Api.Provider value={axios.create({ baseURL: '/v3' })} />\n"
    "export function A() { useContext(Api).post('/bo$0oks') }",
    "prop": "const Form = ({ action }) => <b onClick={() => post(action)} />\nexport const A = () => <Form action='/v3/bo$0oks' />",
    "swr key": "export const A = (on) => useSWR(on ? '/v3/bo$0oks' : null, post)",
    "swr default": "export const R = () => <SWRConfig value={{ fetcher: post }} />\nexport const A = () => useSWR('/v3/bo$0oks')",
    "query key": "export const A = () => useQuery({ queryKey: ['/v3/bo$0oks'], queryFn: ({ queryKey }) => post(queryKey[0]) })",
    "mutate": "export function A() { const m = useMutation({ mutationFn: () => post('/v3/books') })\n m.mut$0ate() }",
}
NOT_REACHING = {
    "swr label": "export const A = () => useSWR('/v3/bo$0oks', () => post('/v3/books'))",
    "query label": "export const A = () => useQuery({ queryKey: ['/v3/bo$0oks'], queryFn: () => post('/v3/books') })",
    "link": "const Link = ({ to }) => <a href={to} />\nexport const A = () => <Link to='/v3/bo$0oks' />",
    "third party": "axios.create({ baseURL: 'https://example.org' }).post('/v3/bo$0oks')",
}


@pytest.mark.parametrize("code", REACHING.values(), ids=REACHING)
def test_reaches_the_handler(code):
    check_handler(f"--- web/a.tsx\n{IMPORTS}{code}\n{SERVER}", "exact")


@pytest.mark.parametrize("code", NOT_REACHING.values(), ids=NOT_REACHING)
def test_look_alikes_give_no_edge(code):
    check_handler(f"--- web/a.tsx\n{IMPORTS}{code}\n{SERVER.replace('<- target', '')}")


def test_a_url_that_an_effect_puts_into_state():
    check_handler(f"""--- web/a.tsx
{IMPORTS}import {{ useEffect, useState }} from "react"
export function A() {{
  const [url, setUrl] = useState(null)
  useSWR(u$0rl, post)
  useEffect(() => setUrl("/v3/books"), [])
}}
{SERVER}""")


def test_an_empty_key_is_not_the_root_path():
    check_handler(f"""--- web/a.tsx
{IMPORTS}export const A = (on) => useSWR(o$0n ? "/v3/books" : "", post)
{SERVER}@app.post("/")
def home(): ...
""")


def test_next_auth_asks_under_the_base_path_of_its_provider():
    check_handler("""
        --- package.json
        { "dependencies": { "next": "15.0.0" } }
        --- pages/_app.tsx
        import { SessionProvider, signOut } from "next-auth/react"
        export default function App() {
          return <SessionProvider basePath="/api/gate"><b onClick={() => sign$0Out()} /></SessionProvider>
        }
        --- pages/api/auth/[...all].ts
        export default function unused(request, response) {}
        --- pages/api/gate/[...all].ts
        export default function gate(request, response) {} // <- target
    """)


def test_a_servers_own_client_with_an_unknown_base_calls_someone_else():
    check_handler("""
        --- server/index.js
        const express = require("express")
        express().get("/api/films/:id", (request, response) => response.end())
        --- server/catalogue.js
        export const film = (id) => fetch(`${global.settings.catalogue}/fi$0lms/${id}`)
    """)


@pytest.mark.parametrize(
    "code",
    [
        "export const f = (app) => app.$gateway.post('/v3/bo$0oks')",
        "import http from 'some-client'\nhttp.post('/v3/bo$0oks', {})",
        "import { request } from 'some-client'\nrequest({ url: '/v3/bo$0oks', method: 'post' })",
        "export const f = (ask) => ask('/v3/bo$0oks', { method: 'POST' })",
        "export const f = (props) => props.ask('POST', '/v3/bo$0oks')",
    ],
)
def test_a_call_on_an_unknown_client_gets_the_weakest_edge(code):
    (target,) = check_handler(f"--- web/a.ts\n{code}\n{SERVER}").targets
    assert target.evidence_class == "unknown-client"


@pytest.mark.parametrize("statement", ["await shelf.get('/v3/bo$0oks')", "shelf.get('/v3/bo$0oks').then(show)"])
def test_a_get_that_gives_a_promise_is_no_map_s(statement):
    with opened(f"--- web/a.ts\nexport async function f(shelf) {{ {statement} }}\n{SERVER}") as fixture:
        [target] = fixture.workspace.handler(fixture.cursor).targets
    assert (target.name, target.evidence_class) == ("books", "unknown-client")


@pytest.mark.parametrize(
    "code",
    [
        "export const f = (cache) => cache.get('/v3/bo$0oks')",
        "const requests = new Map()\nrequests.get('/v3/bo$0oks')",
        "import { createClient } from 'redis'\nconst client = createClient()\nclient.get('/v3/bo$0oks')",
        "export const f = (api) => api.post('/v3/di$0scs')",
        "export const f = (allow) => { allow('POST', '/v3/bo$0oks') }",
        "export const f = (router) => router.post('/v3/bo$0oks', () => 1)",
    ],
)
def test_other_calls_on_unknowns_are_no_requests(code):
    check_handler(f"--- web/a.ts\n{code}\n{SERVER.replace('<- target', '')}", "not-a-request")
