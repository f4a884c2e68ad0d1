import pytest

from fixtures import check_handler, check_routes, check_tables, opened
from named import PRISMA, callers, edges, found_wrong, offered

SERVER = (
    PRISMA
    + """--- server/trpc.ts
import { initTRPC } from "@trpc/server"
import { db } from "../db"
export const createContext = async () => ({ db })
type Context = Awaited<ReturnType<typeof createContext>>
export const t = initTRPC.context<Context>().create()
export const signedIn = t.procedure.use(async ({ ctx, next }) => {
  if (!(await ctx.db.session.findFirst())) throw new Error()
  return next({ ctx: { store: ctx.db } })
})
--- server/root.ts
import { signedIn, t } from "./trpc"
export const appRouter = t.router({
  shelves: t.router({
    list: t.procedure.query(({ ctx }) => ctx.db.shelf.findMany()), // list
    add: signedIn.mutation(async ({ ctx }) => { await ctx.store.book.create({}) }),
  }),
})
export type AppRouter = typeof appRouter
--- web/api.ts
import { createTRPCReact } from "@trpc/react-query"
import { createTRPCContext } from "@trpc/tanstack-react-query"
import type { AppRouter } from "../server/root"
export const api = createTRPCReact<AppRouter>()
export const { useTRPC } = createTRPCContext<AppRouter>()
"""
)


def page(body, server=SERVER):
    imports = 'import { api, useTRPC } from "./api"'
    return f"{server}--- web/Page.tsx\n{imports}\nexport function Page(props) {{\n{body}\n}}\n"


def test_procedures_are_listed_with_their_protocol():
    rows = check_routes(SERVER, ["QUERY shelves.list list", "MUTATION shelves.add add"])
    assert {row.protocol for row in rows} == {"trpc"}


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("api.shelves.list.use$0SuspenseQuery()", "exact"),
        ("const trpc = useTRPC(); return () => trpc.shelves.$0list.queryOptions()", "exact"),
        ("const { shelves } = api.useUtils(); shelves.$0list.prefetch()", "exact"),
        ("const utils = api.useContext(); utils.client.shelves.$0list.query()", "exact"),
        ("api.useQueries((t) => [t.shelves.$0list()])", "exact"),
        ("props.client.shelves.$0list.useQuery()", "strong"),
    ],
)
def test_a_call_reaches_its_procedure(body, status):
    check_handler(page(body).replace("// list", "// <- target"), status)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("api.useUtils().shelves.$0list.invalidate()", "not-a-request"),
        ("props.other.$0list.useQuery()", "not-a-request"),
        ("api[props.kind].$0list.useQuery()", "unsupported"),
    ],
)
def test_what_reaches_none(body, status):
    check_handler(page(body), status)


def test_the_type_argument_chooses_among_servers():
    other = """--- web/admin.ts
import { t } from "../server/trpc"
export const adminRouter = t.router({ shelves: { list: t.procedure.query(() => 1) } })
"""
    check_handler(page("api.shelves.$0list.useQuery()", SERVER + other).replace("// list", "// <- target"), "exact")


def test_tables_come_through_the_context_and_its_middleware():
    check_tables(page("api.shelves.$0list.useQuery()"), {"Shelf": "read"})
    answer = check_tables(page("api.shelves.$0add.useMutation()"), {"Book": "write", "Session": "read"})
    assert [table.name for table in answer.tables if table.injected] == ["Session"]


HOOK = """--- web/hooks.ts
import { api } from "./api"
export const useShelves = () => api.shelves.list.useQuery()
--- web/List.tsx
import { useShelves } from "./hooks"
export const List = () => <p>{useShelves().data}</p>
"""


def test_a_hook_around_the_call_is_followed_both_ways():
    path = ["List call useShelves", "useShelves http list"]
    assert edges(SERVER + HOOK.replace("{useShelves", "{$0useShelves"), "down")[:1] == path[:1]
    assert edges(SERVER.replace("    list:", "    $0list:") + HOOK, "up") == path
    assert callers(SERVER.replace("    list:", "    $0list:") + HOOK) == [("web/hooks.ts", 2)]


def test_findings_and_their_absence_where_a_router_was_not_read():
    body = "api.shelves.lists.useQuery()\napi.shelves.add.useQuery()"
    assert found_wrong(page(body)) == ["no-route api.shelves.lists", "wrong-method api.shelves.add"]
    partly = SERVER.replace("  shelves: t.router({", "  shelves: t.router({ ...plugins(),")
    assert found_wrong(page(body, partly)) == ["wrong-method api.shelves.add"]


def test_completion_offers_a_routers_procedures():
    assert offered(page("api.shelves.$0")) == ["add", "list"]


def test_an_edit_of_the_router_changes_the_answer():
    with opened(page("api.shelves.$0list.useQuery()")) as fixture:
        root = fixture.root / "server/root.ts"
        assert fixture.workspace.handler(fixture.cursor).status == "exact"
        fixture.workspace.set_buffer(root.as_posix(), root.read_text().replace("list:", "every:"))
        assert fixture.workspace.handler(fixture.cursor).status == "no-match"


def test_a_builder_from_a_factory_is_concatenated_and_gets_the_context_of_a_function():
    server = SERVER.replace("context<Context>", "context<typeof createContext>").replace(
        "export const signedIn = t.procedure.use(",
        """const base = Math.random() ? t.procedure.use(({ next }) => next()) : t.procedure
const counting = () => base.use(async ({ ctx, next }) => { await ctx.db.shelf.count(); return next() })
export const signedIn = t.procedure.concat(counting()).use(""",
    )
    answer = check_tables(
        page("api.shelves.add.use$0Mutation()", server), {"Book": "write", "Session": "read", "Shelf": "read"}
    )
    assert min(table.confidence for table in answer.tables) > 0.9
