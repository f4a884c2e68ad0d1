"""The contracts that Joi, Yup, Valibot, TypeBox and Drizzle give, seen through their findings."""

import pytest

from posting import BROKEN, POST, UNREPORTED

EXPRESS = """
--- api/app.ts
import express from "express"
const app = express()
app.listen(4000)
"""
JOI = EXPRESS + 'import Joi from "joi"\nconst keys = { title: Joi.string().required(), note: Joi.string() }\n'
TABLES = """
--- api/db.ts
import { drizzle } from "drizzle-orm/node-postgres"
import { integer, pgTable, serial, text } from "drizzle-orm/pg-core"
export const books = pgTable("books", { id: serial().primaryKey(), title: text().notNull(), note: text() })
export const editions = pgTable("editions", { id: serial().primaryKey(), year: integer() })
export const db = drizzle("postgres://", { schema: { books, editions } })
"""
DRIZZLE = TABLES + EXPRESS + 'import { books, db, editions } from "./db"\n'
CLOSED = {
    "celebrate": JOI
    + """
import { celebrate, Segments } from "celebrate"
app.post("/api/books", celebrate({ [Segments.BODY]: keys }), (req, res) => { res.json({ id: 1 }) })
""",
    "Joi over the parts of a request": JOI
    + """
const validated = (schema) => (req, res, next) => {
  const { error } = Joi.compile(schema).prefs({ abortEarly: false }).validate({ body: req.body, query: req.query })
  return next(error)
}
app.post("/api/books", validated({ body: Joi.object().keys(keys) }), (req, res) => { res.json({ id: 1 }) })
""",
    "zod over the parts of a request": EXPRESS
    + """
import { z } from "zod"
const whole = z.object({ body: z.object({ title: z.string(), note: z.string().optional() }) })
app.post("/api/books", (req, res) => { whole.parse({ body: req.body }); res.json({ id: 1 }) })
""",
    "Yup that strips": EXPRESS
    + """
import { object, string } from "yup"
const book = object({ title: string().required(), note: string() })
app.post("/api/books", async (req, res) => { await book.validate(req.body, { stripUnknown: true }); res.json({ id: 1 }) })
""",
    "Valibot in Hono": """
--- api/app.ts
import { vValidator } from "@hono/valibot-validator"
import { Hono } from "hono"
import * as v from "valibot"
const book = v.object({ title: v.string(), note: v.optional(v.string()) })
export default new Hono().post("/api/books", vValidator("json", book), (c) => c.json({ id: 1 }))
""",
    "TypeBox in Fastify": """
--- api/app.ts
import { Type } from "@sinclair/typebox"
import Fastify from "fastify"
const body = Type.Object({ title: Type.String(), note: Type.String({ default: "" }) }, { additionalProperties: false })
const app = Fastify()
app.post("/api/books", { schema: { body, response: { 200: Type.Object({ id: Type.Integer() }) } } }, save)
async function save() { return load() }
app.listen({ port: 4000 })
""",
    "drizzle-zod": DRIZZLE
    + """
import { createInsertSchema } from "drizzle-zod"
const newBook = createInsertSchema(books)
app.post("/api/books", async (req, res) => {
  const [book] = await db.insert(books).values(newBook.parse(req.body)).returning()
  res.json(book)
})
""",
}
ROWS_WITH_NO_YEAR = [
    "(await db.select().from(books).where(eq(books.id, 1)).limit(1))[0]",
    "await db.select({ id: editions.id }).from(editions).leftJoin(books, on).then((rows) => rows[0])",
    "await db.query.books.findFirst({ with: { author: true } })",
    "await db.query.editions.findFirst({ columns: { year: false } })",
    "(await db.update(editions).set({ year: 1 }).returning({ id: editions.id })).at(0)",
]
ROWS_THAT_MAY_HAVE_ONE = [
    "(await db.select().from(editions))[0]",
    "(await db.select({ id: books.id, year: editions.year }).from(books))[0]",
    "(await db.select().from(books).innerJoin(editions, on))[0]",
    "await db.query.books.findFirst({ extras: { year: sql`1` } })",
    "await db.query.books.findFirst({ extras: () => ({ year: sql`1` }) })",
    "(await db.select().from(books)).map((book) => ({ ...book, year: 1 }))[0]",
    "await db.select().from(books).then((rows) => { for (const row of rows) row.year = 1; return rows[0] })",
]
ONLY_ABSENT = UNREPORTED.replace("book.year]", "book.year] // <- absent year")


@pytest.mark.parametrize("server", CLOSED.values(), ids=CLOSED)
def test_a_closed_contract_gives_findings(check_findings, server):
    check_findings(server + POST + BROKEN)


@pytest.mark.parametrize(
    "check",
    [
        'Joi.object(keys).rename("name", "title").validate(req.body)',
        'Joi.object(keys).fork(["title"], (one) => one.optional()).unknown().validate(req.body)',
        "Joi.object({ ...keys, title: Joi.string() }).validate(req.body, { allowUnknown: true })",
        "Joi.object({ note: Joi.string() }).validate(req.body, preferences)",
    ],
)
def test_what_joi_may_let_pass_is_no_finding(check_findings, check):
    check_findings(JOI + f'app.post("/api/books", (req, res) => {{ {check} }})\n' + POST + UNREPORTED)


@pytest.mark.parametrize("row", ROWS_WITH_NO_YEAR + ROWS_THAT_MAY_HAVE_ONE)
def test_drizzle_s_rows(check_findings, row):
    client = ONLY_ABSENT if row in ROWS_WITH_NO_YEAR else UNREPORTED
    check_findings(DRIZZLE + f'app.post("/api/books", async (req, res) => {{ res.json({row}) }})\n' + POST + client)


def test_elysia_reports_no_unknown_key_since_a_guard_may_take_it(check_findings):
    check_findings(
        """
--- api/app.ts
import { Elysia, t } from "elysia"
const body = t.Object({ title: t.String(), note: t.Optional(t.String()) })
new Elysia().post("/api/books", () => ({ id: 1 }), { body }).listen(3000)
"""
        + POST
        + BROKEN.replace("<- unknown name ", "")
    )


def test_a_response_passes_through_async_local_storage(check_findings):
    check_findings(
        """
--- package.json
{"dependencies": {"next": "15"}}
--- app/api/books/route.ts
import { AsyncLocalStorage } from "node:async_hooks"
const storage = new AsyncLocalStorage()
const audited = (handler) => (request) => storage.run({ request }, () => handler(request))
export const POST = audited(async () => Response.json({ id: 1 }))
"""
        + POST
        + ONLY_ABSENT
    )
