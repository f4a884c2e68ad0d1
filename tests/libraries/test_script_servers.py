"""What the differential tests cannot run: Hono's client, fastify-cli, and what is said when routes are lost."""

import pytest

from tests.fixtures import check_handler, check_routes, check_tables


@pytest.mark.parametrize(
    ("call", "marked"),
    [
        ('client.api.books[":id"].$0$get({ param: { id } })', "one"),
        ('client.api.books[":id"].$0$get({ param: { id: "new" } })', "fresh"),
        ("client.api.books.$0$post({ json: {} })", "add"),
        ("client.api.books.index.$0$post()", "add"),
        ("client.api.books.$0$put()", ""),
    ],
)
def test_honos_client_spells_the_path_with_members(call, marked):
    check_handler(
        f"""
        --- server/app.ts
        import {{ Hono }} from "hono"
        export const app = new Hono().basePath("/api/books")
          .get("/new", (c) => c.json({{}})) // fresh
          .get("/:id", (c) => c.json({{}})) // one
          .post("/", (c) => c.json({{}})) // add
        --- web/client.ts
        import {{ hc }} from "hono/client"
        export const client = hc<typeof app>("/")
        --- web/page.ts
        import {{ client }} from "./client"
        export const load = (id: string) => {call}
        """.replace(f"// {marked}\n", "// <- target\n")
    )


def test_fastify_cli_serves_the_plugin_that_a_script_starts():
    check_routes(
        """
        --- package.json
        {"scripts": {"start": "tsc && fastify start -l info dist/app.js"}}
        --- src/app.ts
        import { join, dirname } from "node:path"
        import { fileURLToPath } from "node:url"
        import AutoLoad from "@fastify/autoload"
        export default async function (fastify, options) {
          void fastify.register(AutoLoad, { dir: join(dirname(fileURLToPath(import.meta.url)), "routes"), options })
        }
        --- src/routes/books/index.ts
        export default async (fastify) => { fastify.get("/:id", async function one() {}) }
        """,
        ["GET /books/{id} one"],
    )


def test_a_handler_reaches_tables_through_a_decoration():
    check_tables(
        """
        --- db.js
        import fp from "fastify-plugin"
        import pg from "pg"
        export default fp(async (server) => { server.decorate("pool", new pg.Pool()) })
        --- main.js
        import Fastify from "fastify"
        import db from "./db"
        const app = Fastify()
        app.register(db)
        app.register(async (api) => { api.get("/books", () => api.pool.query("select * from books")) })
        --- web/page.js
        fetch("/bo$0oks")
        """,
        {"books": "read"},
    )


@pytest.mark.parametrize(
    "server",
    [
        'const app = require("fastify")()\napp.register(require(process.argv[2]), { prefix: "/books" })',
        'const app = new (require("hono").Hono)()\napp.route("/books", require(process.argv[2]))',
        'const app = new (require("koa"))()\napp.use(require("koa-mount")("/books", require(process.argv[2])))',
    ],
)
def test_what_cannot_be_followed_is_a_loss_under_its_prefix(server):
    answer = check_handler(f'--- server.js\n{server}\n--- web/page.js\nfetch("/bo$0oks/7")\n')
    assert "under that prefix, what is mounted here could not be followed" in answer.reason


def test_one_of_several_losses_under_a_prefix_is_not_given_as_the_cause():
    mounts = "".join(f'app.use("/books", require(process.argv[{number}]))\n' for number in (2, 3))
    server = f'--- server.js\nconst app = require("express")()\n{mounts}'
    assert "(the first of 2 such places)" in check_handler(f'{server}--- web/page.js\nfetch("/bo$0oks/7")\n').reason


def test_a_folder_that_a_library_requires():
    check_routes(
        """
        --- app.js
        const app = require("express")()
        for (const [name, router] of Object.entries(require("require-dir")("./routes"))) app.use(`/${name}`, router)
        --- routes/books.js
        module.exports = require("express").Router().get("/:id", function one(req, res) {})
        """,
        ["GET /books/{id} one"],
    )
