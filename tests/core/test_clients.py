"""axios, React, SWR and TanStack Query."""

import pytest

from fixtures import check_handler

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
