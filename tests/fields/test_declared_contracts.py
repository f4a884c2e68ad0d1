"""The contracts of servers that follow an OpenAPI document, of hapi and of Sails; and TypeORM's rows."""

import pytest

from posting import BROKEN, POST, UNREPORTED

DOCUMENT = """
--- api/openapi.yaml
openapi: 3.0.0
servers: [{url: /api}]
paths:
  /books:
    post:
      operationId: books.addBook
      tags: [books]
      requestBody:
        $ref: "#/components/requestBodies/NewBook"
      responses:
        201:
          content: {application/json: {schema: {$ref: "parts.yaml#/Book"}}}
components:
  requestBodies:
    NewBook:
      required: true
      content:
        application/json:
          schema:
            additionalProperties: false
            required: [id, title]
            properties:
              id: {type: integer, readOnly: true}
              title: {type: string}
              note: {type: string}
--- api/parts.yaml
Saved:
  properties:
    id: {type: integer}
Book:
  allOf:
    - $ref: "#/Saved"
    - properties:
        sequel: {$ref: "#/Book"}
"""
SPRING = """
--- api/pom.xml
<project><artifactId>openapi-generator-maven-plugin</artifactId><x>api_interface</x></project>
--- api/src/main/java/shop/Books.java
package shop;
import org.springframework.web.bind.annotation.RestController;
import shop.api.BooksApi;
@RestController
class Books implements BooksApi {
  @Override public Object booksAddBook(Object book) { return null; }
}
"""
CONNEXION = """
--- api/app.py
import connexion
app = connexion.FlaskApp(__name__)
app.add_api("openapi.yaml")
--- api/books.py
def addBook(body): ...
"""
VALIDATED = """
--- api/package.json
{}
--- api/app.ts
import express from "express"
import * as validator from "express-openapi-validator"
const app = express()
app.use(validator.middleware({ apiSpec: "./openapi.yaml" }))
app.post("/api/books", (req, res) => { res.json({ id: 1 }) })
app.listen(4000)
"""
HAPI = """
--- api/app.js
const Hapi = require("@hapi/hapi")
const Joi = require("joi")
const server = Hapi.server({ port: 4000 })
const add = (request, h) => request.payload.title ? h.response({ id: 1 }).code(201) : h.response({ year: 0 }).code(400)
server.route([
  { method: "GET", path: "/api/books", handler: () => [] },
  {
    method: "POST", path: "/api/books", handler: add,
    options: { validate: { payload: Joi.object({ title: Joi.string().required(), note: Joi.string() }) } },
  },
])
server.start()
"""
SAILS = """
--- server/package.json
{"dependencies": {"sails": "1"}}
--- server/config/routes.js
module.exports.routes = { "POST /api/books": "books/add" }
--- server/api/controllers/books/add.js
module.exports = {
  inputs: { title: { type: "string", required: true }, note: { type: "string" } },
  async fn(inputs, exits) { return { id: 1 } },
}
"""
TYPEORM = """
--- api/book.ts
import { Column, Entity, PrimaryGeneratedColumn } from "typeorm"
class Saved { @PrimaryGeneratedColumn() id: number }
@Entity()
export class Book extends Saved {
  @Column() title: string
}
--- api/app.ts
import express from "express"
import { getRepository } from "typeorm"
import { Book } from "./book"
const app = express()
app.post("/api/books", async (req, res) => {
  const book = await getRepository(Book).findOneByOrFail({ id: 1 })
  res.json(book)
})
app.listen(4000)
"""
ONLY_INPUTS = BROKEN.replace(" // <- absent year", "")
ONLY_ABSENT = UNREPORTED.replace("book.year]", "book.year] // <- absent year")


@pytest.mark.parametrize(
    ("server", "client"),
    [
        (DOCUMENT + SPRING, BROKEN),
        (DOCUMENT + CONNEXION, ONLY_INPUTS),
        (DOCUMENT + VALIDATED, BROKEN),
        (HAPI, BROKEN),
        (SAILS, BROKEN.replace(" <- missing title", "")),
        (SAILS.replace("return { id: 1 }", "return exits.success({ id: 1 })"), BROKEN.replace(" <- missing title", "")),
        (TYPEORM, ONLY_ABSENT),
    ],
    ids=["Spring", "Connexion", "express-openapi-validator", "hapi", "Sails", "Sails' exits", "TypeORM"],
)
def test_a_closed_contract_gives_findings(check_findings, server, client):
    check_findings(server + POST + client)


def test_a_finding_points_to_the_line_of_the_document(check_findings):
    finding = check_findings(DOCUMENT + CONNEXION + POST + ONLY_INPUTS)["title"]
    assert [(one.location.file.rpartition("/")[2], one.location.line) for one in finding.related[:1]] == [
        ("openapi.yaml", 23)
    ]


@pytest.mark.parametrize(
    ("server", "old", "new"),
    [
        (DOCUMENT + CONNEXION, "required: [id, title]", "discriminator: {}"),
        (DOCUMENT + CONNEXION, "requestBodies/NewBook", "requestBodies/Missing"),
        (DOCUMENT + VALIDATED.replace("{ id: 1 }", "made"), "apiSpec:", "validateRequests: false, apiSpec:"),
        (HAPI.replace("{ id: 1 }", "made"), "validate: {", 'validate: { failAction: "log",'),
        (SAILS.replace("{ id: 1 }", "made"), "return made", "return this.req.allParams()"),
        (SAILS.replace("{ id: 1 }", "made"), "return made", 'return this.req.file("name")'),
        (TYPEORM, "title: string", "title: string\n  toJSON() { return shown(this) }"),
        (TYPEORM, "title: string", "title: string\n  year?: number"),
        (TYPEORM, "res.json(book)", "book.year = 1; res.json(book)"),
        (TYPEORM, "res.json(book)", "res.json(Object.assign(book, { year: 1 }))"),
        (TYPEORM, "res.json(book)", "Object.assign(book, await details()); res.json(book)"),
        (TYPEORM, "res.json(book)", "res.json({ ...book, year: 1 })"),
        (TYPEORM, "res.json(book)", 'query.loadRelationCountAndMap("book.year", "book.loans"); res.json(book)'),
    ],
)
def test_what_may_have_other_fields_gives_none(check_findings, server, old, new):
    assert old in server
    check_findings(server.replace(old, new) + POST + UNREPORTED)
