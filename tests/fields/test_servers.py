"""The contracts of each kind of server, seen through the findings that they allow."""

from posting import BROKEN, POST

ZOD = """
--- api/schemas.ts
import { z } from "zod"
const base = z.object({ title: z.string().min(1), stock: z.number() })
export const newBook = base.omit({ stock: true }).extend({ note: z.string().optional() })
"""


def test_express_with_zod_in_middleware(check_findings):
    check_findings(
        ZOD
        + """
--- api/app.ts
import express from "express"
import { newBook } from "./schemas"
const validated = (schema) => (req, res, next) => {
  let result = { success: true }
  if (schema) result = schema.safeParse(req.body)
  return result.success ? next() : res.status(400).json({ year: "bad" })
}
const app = express()
app.post("/api/books", validated(newBook), (req, res) => { res.status(201).json({ id: 1 }) })
app.post("/api/loose", (req, res) => { res.json({ ...load(req.body.title) }) })
app.post("/api/sometimes", (req, res) => { if (req.query.strict) newBook.parse(req.body) })
app.listen(4000)
"""
        + POST
        + BROKEN
        + 'export const loose = async () => [(await post("/api/loose", { a: 1 })).b, post("/api/sometimes", { a: 1 })]'
    )


def test_next_with_prisma(check_findings):
    check_findings(
        ZOD
        + """
--- package.json
{"dependencies": {"next": "15"}}
--- schema.prisma
model Book {
  id   Int @id
  year Int
}
--- app/api/books/route.ts
import { PrismaClient } from "@prisma/client"
import { NextResponse } from "next/server"
import { newBook } from "../../../api/schemas"
const prisma = new PrismaClient()
export async function POST(request: Request) {
  try {
    const data = newBook.parse(await request.json())
    return NextResponse.json(await prisma.book.create({ data, select: { id: true } }))
  } catch (error) {
    return NextResponse.json({ year: "bad" }, { status: 400 })
  }
}
"""
        + POST
        + BROKEN
    )


def test_hono_and_fastify(check_findings):
    check_findings(
        ZOD
        + """
--- api/hono.ts
import { zValidator } from "@hono/zod-validator"
import { Hono } from "hono"
import { newBook } from "./schemas"
const app = new Hono()
app.post("/api/books", zValidator("json", newBook), (c) => c.json({ id: 1 }, 201))
export default app
--- api/fastify.ts
import Fastify from "fastify"
const app = Fastify()
const body = { type: "object", required: ["text"], properties: { text: { type: "string" } } }
const response = { 200: { type: "object", properties: { id: { type: "integer" } } } }
app.post("/api/notes", { schema: { body, response } }, async () => load())
app.listen({ port: 4000 })
"""
        + POST
        + BROKEN
        + 'export const note = async () => (await post("/api/notes", { a: 1 })).b // <- missing text <- absent b'
    )


def test_fastify_schemas_by_media_type_and_for_any_status(check_findings):
    check_findings(
        """
--- api/fastify.ts
import Fastify from "fastify"
const app = Fastify()
const json = (schema) => ({ content: { "application/json": { schema } } })
const body = json({ type: "object", required: ["text"], properties: { text: { type: "string" } } })
const response = { default: json({ type: "object", properties: { id: { type: "integer" } } }) }
app.post("/api/notes", { schema: { body, response } }, async () => load())
app.listen({ port: 4000 })
"""
        + POST
        + 'export const note = async () => (await post("/api/notes", { a: 1 })).b // <- missing text <- absent b'
    )


def test_nest(check_findings):
    check_findings(
        """
--- api/main.ts
import { Body, Controller, Module, Post, ValidationPipe } from "@nestjs/common"
import { NestFactory } from "@nestjs/core"
import { OmitType } from "@nestjs/swagger"
import { Expose, plainToInstance } from "class-transformer"
import { IsOptional, IsString } from "class-validator"
class NewBook {
  @IsString() title: string
  @IsOptional() @IsString() note: string
}
class Stored {
  @Expose() id: number
  @Expose() year: number
}
class Shown extends OmitType(Stored, ["year"] as const) {
  year: number
}
@Controller("api/books")
class Books {
  @Post() add(@Body() book: NewBook) { return plainToInstance(Shown, save(book), { excludeExtraneousValues: true }) }
}
@Module({ controllers: [Books] })
class App {}
NestFactory.create(App).then((app) => app.useGlobalPipes(new ValidationPipe({ whitelist: true })))
"""
        + POST
        + BROKEN
    )


def test_rest_framework(check_findings):
    check_findings(
        """
--- api/settings.py
ROOT_URLCONF = "api.urls"
--- api/urls.py
from django.urls import path
from rest_framework import serializers, views
from rest_framework.response import Response
class BookSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    title = serializers.CharField()
    note = serializers.CharField(required=False)
    year = serializers.IntegerField(write_only=True, default=0)
class Books(views.APIView):
    def post(self, request):
        serializer = BookSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        notify(request.data.get("quiet"))
        return Response(serializer.data, status=201)
class Enriched(views.APIView):
    def post(self, request):
        data = BookSerializer(load()).data
        data["rank"] = 1
        return Response(data)
urlpatterns = [path("api/books", Books.as_view()), path("api/enriched", Enriched.as_view())]
"""
        + POST
        + BROKEN
        + 'export const more = async () => [post("/api/books", { title: "a", quiet: 1 }), (await post("/api/enriched")).rank]'
    )


def test_flask_answers_with_literals(check_findings):
    check_findings(
        """
--- api/app.py
from flask import Flask, jsonify, request
app = Flask(__name__)
@app.post("/api/books")
def add():
    if not request.json.get("title"):
        return jsonify(year="bad"), 400
    return jsonify({"id": 1}), 201
"""
        + POST
        + 'export const add = () => post("/api/books", { a: 1 }).then((book) => book.id + book.year) // <- absent year'
    )


def test_spring_with_jackson(check_findings):
    check_findings(
        """
--- api/src/main/java/shop/Books.java
package shop;
import com.fasterxml.jackson.annotation.*;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.*;
record NewBook(@NotBlank @JsonProperty("title") String heading, String note) {}
class Entity<Key> { private Key id; public Key getId() { return id; } }
final class Book extends Entity<Long> { @JsonIgnore public int year; }
@RestController
@RequestMapping("/api/books")
class Books {
    @PostMapping ResponseEntity<Book> add(@Valid @RequestBody NewBook book) { return null; }
    @GetMapping Book find(@RequestParam("q") String text, @RequestParam(defaultValue = "1") int page) { return null; }
}
"""
        + POST
        + BROKEN
        + 'export const find = () => fetch("/api/books?page=2&text=a") // <- missing q <- unknown text'
    )


def test_trpc(check_findings):
    check_findings(
        ZOD
        + """
--- api/router.ts
import { initTRPC } from "@trpc/server"
import { newBook } from "./schemas"
const t = initTRPC.create()
export const router = t.router({
  books: t.router({
    add: t.procedure.input(newBook).mutation(() => ({ id: 1 })),
    all: t.procedure.query(() => [{ id: 1 }]),
  }),
})
--- web/Books.tsx
import { createTRPCReact } from "@trpc/react-query"
import type { router } from "../api/router"
const trpc = createTRPCReact<typeof router>()
export function Books() {
  const { data } = trpc.books.all.useQuery()
  const add = trpc.books.add.useMutation() // <- missing title
  const onClick = () => add.mutate({ name: "a" }) // <- unknown name
  return <b onClick={onClick}>{data.map((book) => book.id + book.year)}</b> // <- absent year
}
"""
    )


def test_peewee_rows_sent_past_the_response_model(check_findings):
    check_findings("""
--- api/main.py
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from peewee import CharField, Model, fn
from playhouse.shortcuts import model_to_dict
from pydantic import BaseModel
class Book(Model):
    title = CharField()
    shelf = CharField()
class Shown(BaseModel):
    title: str
app = FastAPI()
@app.get("/books", response_model=list[Shown])
def books(text: str = ""):
    if not text:
        return JSONResponse(content=[])
    rows = Book.select(Book.title, fn.COUNT(Book.id).alias("copies")).where(Book.title == text)
    return JSONResponse(content=[row for row in rows.dicts().iterator()])
@app.get("/all")
def every():
    return list(Book.select().dicts())
@app.get("/some")
def some():
    return list(Book.select(Book.title, *extra_columns()).dicts())
@app.get("/one", response_model=Shown)
def one():
    return JSONResponse(model_to_dict(Book.get_by_id(1)))
@app.get("/more", response_model=Shown)
def more():
    return JSONResponse(model_to_dict(Book.get_by_id(1), backrefs=True))
--- web/books.js
const get = (url) => fetch(url).then((response) => response.json())
export const books = async () => (await get("/books")).map((book) => book.copies + book.shelf) // <- absent shelf
export const all = async () => (await get("/all")).map((book) => book.id + book.year) // <- absent year
export const some = async () => (await get("/some")).map((book) => book.year)
export const one = () => get("/one").then((book) => book.shelf + book.copies) // <- absent copies
export const more = () => get("/more").then((book) => book.loans)
""")


def test_helpers_are_followed_under_every_setting(check_findings):
    check_findings("""
--- package.json
{"dependencies": {"next": "15"}}
--- lib/helpers.js
const failure = (body, status) => Response.json(body, { status })
export function refused() { return failure({ error: "no" }, 401) }
export function totals() { if (process.env.STORE) return count() }
--- app/api/stock/route.js
import { refused, totals } from "../../../lib/helpers"
export const GET = () => (isAllowed() ? Response.json({ left: 1 }) : refused())
export const POST = () => Response.json({ ...totals(), left: 1 })
--- web/stock.js
const ask = (method) => fetch("/api/stock", { method }).then((response) => response.json())
export const left = () => ask("GET").then((stock) => stock.left + stock.sold) // <- absent sold
export const counted = () => ask("POST").then((stock) => stock.left + stock.lent)
""")


def test_a_meta_that_computes_its_fields_is_open(check_findings):
    check_findings("""
--- api/settings.py
ROOT_URLCONF = "api.urls"
--- api/urls.py
from django.db import models
from django.urls import path
from rest_framework import generics, serializers
class Book(models.Model):
    title = models.TextField()
    note = models.TextField(blank=True)
class Listed(serializers.ModelSerializer):
    class Meta:
        model = Book
        fields = ["title"]
class Computed(serializers.ModelSerializer):
    class Meta:
        model = Book
        fields = ["title"]
        if hasattr(Book, "note"):
            fields.append("note")
class Plain(generics.CreateAPIView):
    serializer_class = Listed
class Rich(generics.CreateAPIView):
    serializer_class = Computed
urlpatterns = [path("plain", Plain.as_view()), path("rich", Rich.as_view())]
--- web/books.js
import axios from "axios"
export const plain = () => axios.post("/plain", { title: "a", note: "b" }) // <- unknown note
export const rich = () => axios.post("/rich", { title: "a", note: "b" })
""")


def test_a_response_keeps_the_keys_that_its_branch_gave_it(check_findings):
    check_findings(
        """
--- api/app.ts
import express from "express"
function book(request) {
  const known = { id: 1 }
  if (request.query.full) {
    const full = { ...known }
    full.title = "a"
    return full
  }
  try { return { ...known, note: "b" } } catch (error) { throw error }
}
express().post("/api/books", (req, res) => { res.json(book(req)) }).listen(4000)
"""
        + POST
        + """\
export async function add() {
  const book = await post("/api/books", {})
  return [book.id, book.title, book.note, book.year] // <- absent year
}
"""
    )
