"""oRPC beyond the jump, which the differential suites hold against the library."""

import pytest

from answers.test_screens import screens
from fixtures import check_tables, opened
from named import PRISMA, callers, found_wrong, offered

SERVER = """
--- server/base.ts
import { os } from "@orpc/server"
import { db } from "../db"
export const open = os.$context<{}>().use(({ next }) => next({ context: { db } }))
export const signedIn = open.use(async ({ next }) => next({ context: { session: await db.session.findFirst() } }))
--- server/router.ts
import { call } from "@orpc/server"
import { z } from "zod"
import { open, signedIn } from "./base"
const count = open.handler(({ context }) => context.db.book.count())
export const router = {
  shelves: {
    list: open.handler(({ context }) => context.db.shelf.findMany()),
    add: open.input(z.object({ title: z.string() })).handler(({ input }) => ({ id: 1, title: input.title })),
    report: open.handler(({ context }) => call(count, undefined, { context })),
  },
  books: signedIn.router({ count }),
}
--- server/serve.ts
import { RPCHandler } from "@orpc/server/node"
import { router } from "./router"
export const handler = new RPCHandler(router)
--- web/orpc.ts
import { createORPCClient } from "@orpc/client"
import { RPCLink } from "@orpc/client/fetch"
import type { RouterClient } from "@orpc/server"
import { createTanstackQueryUtils } from "@orpc/tanstack-query"
import type { router } from "../server/router"
export const client: RouterClient<typeof router> = createORPCClient(new RPCLink({ url: "/rpc" }))
export const orpc = createTanstackQueryUtils(client)
"""


def project(code, server=SERVER):
    header = 'import { useMutation, useQuery } from "@tanstack/react-query"\nimport { client, orpc } from "./orpc"'
    return f"{PRISMA}{server}--- web/Page.tsx\n{header}\n{code}\n"


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("shelves.li$0st", {"Shelf": "read"}),
        ("shelves.rep$0ort", {"Book": "read"}),
        ("books.co$0unt", {"Book": "read", "Session": "read"}),
    ],
)
def test_tables_come_through_the_context_and_a_router_s_middleware(call, expected):
    check_tables(project(f"export const load = () => client.{call}()"), expected)


def test_a_handler_knows_its_callers_and_their_screens():
    page = "export function Page() { useQuery(orpc.shelves.list.queryOptions()); return <p /> }"
    text = project(page, SERVER.replace("list:", "li$0st:"))
    assert callers(text) == [("web/Page.tsx", 3)]
    with opened(text) as fixture:
        assert set(screens(fixture.workspace.trace(fixture.cursor, "up"))) == {"Page"}


def test_a_missing_procedure_is_a_finding_only_where_the_client_s_router_is_known():
    page = "export const load = () => orpc.shelves.lists.queryOptions()"
    assert found_wrong(project(page)) == ["no-route orpc.shelves.lists"]
    assert found_wrong(project(page, SERVER.replace(": RouterClient<typeof router>", ""))) == []
    assert found_wrong(project(page, SERVER.replace("shelves: {", "shelves: { ...others,"))) == []


def test_a_missing_procedure_that_is_called_directly_is_a_finding():
    page = "export const load = () => [client.shelves.lists(), client.shelves.list.bind(null), other.shelves.lists()]"
    assert found_wrong(project(page)) == ["no-route client.shelves.lists"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('client.shelves.add({ title: "x" }).then((shelf) => shelf.title)', []),
        ('client.shelves.add({ title: "x", colour: 1 })', ["unknown-field colour"]),
        ('client.shelves.add({ title: "x" }).then((shelf) => shelf.name)', ["absent-field name"]),
        ('useMutation(orpc.shelves.add.mutationOptions()).mutate({ title: "x", hue: 1 })', ["unknown-field hue"]),
        ('useQuery(orpc.shelves.add.queryOptions({ input: { title: "x" } })).data.name', ["absent-field name"]),
    ],
)
def test_fields_are_checked(code, expected):
    assert found_wrong(project(f"export const save = () => {code}")) == expected


def test_procedures_are_offered():
    assert offered(project("export const load = () => client.shelves.$0")) == ["add", "list", "report"]


def test_helpers_that_cannot_be_followed_give_a_weak_link():
    with opened(project("export const load = ({ context }) => context.orpc.shelves.li$0st.queryOptions()")) as fixture:
        assert [one.evidence_class for one in fixture.workspace.handler(fixture.cursor).targets] == ["unknown-client"]


def test_a_contract_leads_to_a_server_in_another_language():
    text = """--- api/main.py
from flask import Flask
app = Flask(__name__)
@app.get("/console/api/apps/<app_id>")
def re$0ad_app(app_id): ...
--- web/client.ts
import { createORPCClient } from "@orpc/client"
import { oc } from "@orpc/contract"
import { OpenAPILink } from "@orpc/openapi-client/fetch"
const contract = { apps: { byId: { get: oc.route({ method: "GET", path: "/apps/{id}" }) } } }
export const client = createORPCClient(new OpenAPILink(contract, { url: "/console/api" }))
--- web/page.ts
import { client } from "./client"
export const load = (id) => client.apps.byId.get({ id })
"""
    assert callers(text) == [("web/page.ts", 2)]


def test_a_handler_may_be_a_member_of_its_whole_module():
    server = SERVER.replace("import { RPCHandler }", "import * as node").replace(
        "new RPCHandler", "new node.RPCHandler"
    )
    check_tables(project("export const load = () => client.shelves.li$0st()", server), {"Shelf": "read"})


@pytest.mark.parametrize(("wrapped", "is_lost"), [("traced(() => open.handler(() => 1))", True), ("z.string()", False)])
def test_an_export_that_was_not_followed_withholds_the_finding(wrapped, is_lost):
    loans = f"""--- server/loans.ts
import {{ z }} from "zod"
import {{ traced }} from "tracing"
import {{ open }} from "./base"
export const list = open.handler(() => [])
export const renew = {wrapped}
"""
    server = SERVER.replace("  books:", "  loans,\n  books:").replace(
        "const count", 'import * as loans from "./loans"\nconst count'
    )
    page = "export const load = () => client.loans.renew()"
    assert found_wrong(project(page, server + loans)) == ([] if is_lost else ["no-route client.loans.renew"])
