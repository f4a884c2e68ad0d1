"""What client code sends and reads, against one FastAPI application."""

API = """
--- api/main.py
from fastapi import Depends, FastAPI, Form, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, model_validator
class Author(BaseModel):
    name: str
class NewBook(BaseModel):
    title: str
    page_count: int = 0
    author: Author | None = None
class Book(NewBook):
    id: int
class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")
    text: str
    @model_validator(mode="before")
    def inspect(cls, given):
        assert not isinstance(given, str)
        return given
class Reshaped(BaseModel):
    text: str
    @model_validator(mode="before")
    def rename(cls, given): ...
app = FastAPI()
@app.get("/books")
def books(room: str = "") -> list[Book]: ...
@app.get("/books/{id}")
def book(id: int) -> Book: ...
@app.post("/books")
def add(book: NewBook) -> Book: ...
@app.get("/search")
def search(q: str): ...
@app.post("/strict")
def strict(note: Strict): ...
@app.post("/reshaped")
def reshaped(note: Reshaped): ...
@app.post("/login")
def login(user: str = Form()): ...
@app.get("/own", response_model=Book)
def own():
    return JSONResponse(load())
@app.get("/health")
def health():
    return {"uptime": 1}
"""


def test_what_is_sent(check_findings):
    raised = check_findings(
        API
        + """
--- web/books.ts
import axios from "axios"
import ky from "ky"
const post = (url: string, body: unknown) => fetch(url, { method: "POST", body: JSON.stringify(body) })
const add = (book) => post("/books", book)
export const wrapped = (titel) => add({ title: "a", page_cuont: 1 }) // <- unknown page_cuont
export const shorthand = (titel) => add({ titel }) // <- unknown titel <- missing title
export const nested = () => ky.post("/books", { json: { title: "a", author: { nom: "b" } } }) // <- unknown nom <- missing name
export const sentBack = (book) => axios.post("/books", { id: book.id, title: book.title })
export const spread = (rest) => axios.post("/books", { ...rest })
export const none = () => axios.post("/strict") // <- missing text
export const reshaped = () => axios.post("/reshaped", { old: 1 })
export const query = () => axios.get("/books", { params: { floor: 1, room: "a" } }) // <- unknown floor
export const fresh = () => fetch(`/books?t=${Date.now()}`)
export const noQuery = () => fetch("/search") // <- missing q
export const openQuery = (rest) => fetch(`/search${rest}`)
export const built = (q) => fetch("/search?" + new URLSearchParams({ q, exact: "1" })) // <- unknown exact
export function later(fields) {
  const body = { page_count: 1 }
  fields.forEach((field) => { body[field.name] = field.value })
  return axios.post("/books", body)
}
export function shownToo() {
  const book = { title: "a", isSaving: true }
  show(book)
  return axios.post("/books", book)
}
export function prepared() {
  const book = { title: "a", pages: 1 } // <- unknown pages
  return axios.post("/books", book)
}
export function form() {
  const data = new FormData()
  data.append("name", "a") // <- unknown name
  return axios.post("/login", data) // <- missing user
}
interface Draft { heading: string }
export const typed = (draft: Draft) => axios.post("/books", draft) // <- missing title
interface Note {
  text: string
  colour: string // <- unknown colour
  size?: number
}
export const rejected = (note: Note) => axios.post("/strict", note)
--- web/books.test.ts
import axios from "axios"
test("refuses", () => axios.post("/books", { nope: 1 }))
"""
    )
    assert raised["page_cuont"].fix.text == "page_count"
    assert raised["titel"].fix.text == "title: titel"
    assert raised["floor"].fix is None
    assert raised["titel"].related[0].location.line == 6


def test_what_is_read(check_findings):
    check_findings(
        API
        + """
--- web/api.js
import axios from "axios"
export const http = axios.create()
http.interceptors.response.use((response) => response.data)
export const books = () => http.get("/books")
--- web/Books.jsx
import { useQuery } from "@tanstack/react-query"
import { useEffect, useState } from "react"
import useSWR from "swr"
import { books, http } from "./api"
const Row = ({ book }) => <b>{book.subtitle}</b> // <- absent subtitle
export function List() {
  const { data } = useQuery({ queryKey: ["books"], queryFn: books })
  return data.filter((book) => book.author.age > 1).map((book) => <Row book={book} />) // <- absent age
}
export function Kept() {
  const [all, setAll] = useState([])
  useEffect(() => { books().then(setAll) }, [])
  return all.map(({ title, year }) => title + year) // <- absent year
}
export function Health() {
  const { data } = useSWR("/health", (url) => fetch(url).then((response) => response.json()))
  return <i>{data.uptime} {data.load}</i> // <- absent load
}
export async function failure(id) {
  const response = await fetch(`/books/${id}`)
  const body = await response.json()
  if (!response.ok) alert(body.detail)
  if (body.error) alert(body.error)
  return body.author.login ?? body.author.name
}
export async function marked() {
  for (const book of await books()) book.picked = false
  return (await books()).some((book) => book.picked)
}
export const enveloped = async () => (await http.get("/health")).payload.uptime
export const past = async () => (await http.get("/own")).anything
"""
    )


def test_declared_types(check_findings):
    check_findings(
        API
        + """
--- web/books.ts
import { HttpClient } from "@angular/common/http"
class Entity {
  constructor(public id: number, public rank: number, public tag?: string) {} // <- absent rank
}
type Book = Entity & {
  title: string
  year: number // <- absent year
  unread: number
  cover?: string
  author: {
    name: string
    born: number // <- absent born
  }
}
interface Health { load?: number }
export const load = (health: Health) => health.load // <- absent load
interface Loose { title: string, extra: string }
export class Books {
  constructor(private http: HttpClient) {}
  all() { return this.http.get<Book[]>("/books") }
  one(id: number) { return this.http.get<Loose>(`/books/${id}`) }
  health() { return this.http.get<Health>("/health") }
  own() { return this.http.get<Loose>("/own") }
}
export const show = (book: Book, loose: Loose) => [book.year, book.rank, book.tag, book.cover, book.author.born, loose.extra]
"""
    )


def test_a_client_that_converts_keys_is_left_alone(check_findings):
    check_findings(
        API
        + """
--- web/books.js
import axios from "axios"
import { camelizeKeys, decamelizeKeys } from "humps"
axios.interceptors.request.use((config) => { config.data = decamelizeKeys(config.data); return config })
axios.interceptors.response.use((response) => { response.data = camelizeKeys(response.data); return response })
export const add = async () => (await axios.post("/books", { title: "a", pageCount: 1 })).data.pageCount
"""
    )


def test_an_unknown_segment_may_name_another_route(check_findings):
    siblings = "".join(f'@app.post("/reports/{kind}")\ndef {kind}(): ...\n' for kind in ("sales", "stock", "loans"))
    check_findings(
        API
        + siblings
        + """
@app.post("/reports/{id}")
def save(id: int, note: Strict): ...
--- web/reports.js
import axios from "axios"
export const run = (report) => axios.post(`/reports/${report.kind}`, {})
export const save = () => axios.post("/reports/1", {}) // <- missing text
"""
    )


def test_a_renamed_member_that_is_read_by_a_key(check_findings):
    check_findings(
        API
        + """
--- web/authors.ts
import axios from "axios"
interface Book {
  title: string
  pages: number // <- absent pages
  author: { born: number }
  id: number
}
export const load = () => axios.get<Book[]>("/books")
const columns = [{ key: "title" }, { key: "pages" }] as const
export const cells = (book: Book) => columns.map((column) => book[column.key])
"""
    )


def test_an_optional_member_in_the_place_of_another_field_was_renamed(check_findings):
    check_findings(
        API
        + """
@app.get("/shelf")
def shelf():
    return {"top": unread(), "room": 1, "height": 1, "size": 1, "lamps": 1}
--- web/books.ts
import axios from "axios"
interface Book {
  title?: string
  pages?: number // <- absent pages
  author?: object
  id?: number
}
interface Picked { title: string, author: object, id: number, isPicked?: boolean }
interface Ranked { title: string, page_count: number, rank: number }
interface Shelf {
  top: Ranked
  room: number
  tall?: number // <- absent tall
  size: number
}
interface Stale { title: string, tags: string[], views: number }
export const load = () => [axios.get<Book>("/own"), axios.get<Book[]>("/books"), axios.get<Picked[]>("/books")]
export const more = () => [axios.get<Ranked[]>("/books"), axios.get<Shelf>("/shelf")]
export const stale = () => axios.get<Stale[]>("/books")
export const show = (any, ranked: Ranked) => [any.pages, any.tall, any.isPicked, any.tags, any.views, ranked.rank]
"""
    )


def test_a_failure_that_is_told_by_its_body(check_findings):
    check_findings(
        API
        + """
@app.get("/probe")
def probe():
    if is_down():
        return JSONResponse({"ready": False, "cause": "down"}, 503)
    return {"ready": True}
--- web/probe.js
export async function branched() {
  const result = await (await fetch("/probe")).json()
  if (result.ready) show(result.took) // <- absent took
  else show(result.hint)
}
export async function returnedEarly() {
  const result = await (await fetch("/probe")).json()
  if (result.ready) return
  show(result.cause)
}
const probed = () => fetch("/probe").then((response) => response.json()).catch((e) => ({ problem: e.message }))
async function tried() {
  try { return await (await fetch("/probe")).json() } catch { return { offline: true } }
}
export async function caught() {
  const { problem, delay } = await probed() // <- absent delay
  const { offline } = await tried()
  show(problem, delay, offline)
}
"""
    )


def test_a_variant_that_the_server_never_sends(check_findings):
    check_findings(
        API
        + """
from typing import Literal
class Hit(BaseModel):
    kind: Literal["book"]
@app.get("/hits")
def hits() -> list[Hit]: ...
--- web/hits.js
export async function labels() {
  const found = await (await fetch("/hits")).json()
  return [{ kind: "page", url: "home" }, ...found].map((hit) => {
    switch (hit.kind) {
      case "action":
      case "page":
        return hit.url
      case "book":
        return hit.title // <- absent title
    }
  })
}
"""
    )


def test_what_only_looks_like_the_response_or_the_payload(check_findings):
    check_findings(
        API
        + """
@app.post("/anything")
def anything(body: Unread): ...
--- web/Book.tsx
import axios from "axios"
import { useForm } from "react-hook-form"
import useSWR from "swr"
export function Enriched() {
  const { data } = useSWR("/books/1", (url) => fetch(url).then((response) => response.json()))
  const book = data ? { ...data, label: data.title + data.year } : data // <- absent year
  return <b>{book.label}</b>
}
interface Values { title: string, isDraft: boolean, tags: string[], note: string }
const useValues = (id) => ({ title: "", isDraft: true, tags: [], loaded: axios.get(`/books/${id}`) })
export function Editor() {
  const values = useValues("2") as Values
  const send = (given) => axios.post("/books", { ...given, page_count: 1 })
  useForm().handleSubmit(send)()
  return [values.isDraft, values.tags]
}
export function either(isBook) {
  const send = isBook ? (body) => axios.post("/books", body) : (body) => axios.post("/anything", body)
  return send({ title: "a", room: 1 })
}
"""
    )


def test_a_rename_in_one_of_two_responses_with_one_type(check_findings):
    check_findings("""
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/mine")
def mine(): return {"id": 1, "title": "a", "visits": 1, "year": 1}
@app.get("/all")
def every(): return {"id": 1, "title": "a", "views": 1, "year": 1}
--- web/books.ts
import axios from "axios"
interface Book {
  id: number
  title: string
  views: number // <- absent views
  year: number
}
interface Either { id: number, title: string, views?: number, year: number }
export const load = () => [axios.get<Book>("/mine"), axios.get<Book>("/all")]
export const both = () => [axios.get<Either>("/mine"), axios.get<Either>("/all")]
export const show = (book: Book, either: Either) => book.views + either.views
""")


def test_a_caller_may_send_a_field_that_the_declared_type_lacks(check_findings):
    check_findings(
        API
        + """
--- web/books.ts
import axios from "axios"
import { defer } from "later"
interface Draft { page_count: number }
export const add = (draft: Draft) => axios.post("/books", draft)
export const useAdd = () => defer((draft) => add(draft))
export function Form() {
  const draft = { title: "a", page_count: 1 }
  useAdd().run(draft)
}
"""
    )
