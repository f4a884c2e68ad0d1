import pytest

from fixtures import check_handler, check_routes, check_tables
from named import PRISMA, callers, found_wrong, offered

ACTIONS = (
    PRISMA
    + """--- app/client.ts
import { createSafeActionClient } from "next-safe-action"
import { db } from "../db"
export const client = createSafeActionClient().use(async ({ next }) => {
  await db.session.findFirst()
  return next({ ctx: { db } })
})
export const audited = (work) => async (...given) => work(...given)
--- app/actions.ts
// Shelves.
'use server'
import { db } from "../db"
import { audited, client } from "./client"
export type Label = string
async function helper() {}
export async function addShelf() { await db.shelf.create({}); await helper() } // add
export const addBook = client
  .inputSchema(Book)
  .action(async ({ ctx }) => ctx.db.book.create({}))
export const dropBook = audited(async () => { await addShelf(); await db.book.delete({}) })
"""
)


def page(body):
    imports = 'import { addShelf as add, addBook, dropBook } from "./actions"\nimport * as actions from "./actions"'
    return f"{ACTIONS}--- app/page.tsx\n{imports}\nexport default function Page() {{\n{body}\n}}\n"


def test_exports_are_actions():
    check_routes(ACTIONS, ["ACTION addShelf addShelf", "ACTION addBook addBook", "ACTION dropBook dropBook"])


@pytest.mark.parametrize("body", ["return <form action={$0add.bind(null, 1)} />", "useActionState(actions.$0addShelf)"])
def test_an_action_is_called_or_handed_over(body):
    check_handler(page(body).replace("// add", "// <- target"), "exact")


@pytest.mark.parametrize("body", ["const add = other(); $0add()", "let result: ReturnType<typeof $0add>"])
def test_a_local_name_and_a_type_are_no_call(body):
    check_handler(page(body), "not-a-request")


def test_a_call_among_actions_stays_on_the_server():
    assert callers(page("add()").replace("function addShelf", "function $0addShelf")) == [("app/page.tsx", 4)]


def test_wrapped_actions_have_their_tables():
    check_tables(page("useAction($0addBook)"), {"Book": "write", "Session": "read"})
    check_tables(page("$0dropBook()"), {"Book": "write", "Shelf": "write"})


@pytest.mark.parametrize(
    "body",
    [
        'async function save() { // <- target\n"use server"\n}\nreturn <form action={$0save} />',
        'return <form act$0ion={async () => { // <- target\n"use server"\n}} />',
    ],
)
def test_an_action_inside_a_component(body):
    check_handler(page(body), "exact")


KIT = """
--- src/routes/(app)/shelves/[id]/+page.server.ts
export const load = async () => ({}) // load
export const actions = {
  rename: async () => {}, // rename
  remove: async () => {},
} satisfies Actions
--- src/routes/login/+page.server.js
export const actions = {
  default: async () => {}, // default
}
"""
SHELF = "src/routes/(app)/shelves/[id]/+page.svelte"


def test_sveltekit_lists_actions_and_loads():
    names = ["QUERY /shelves/[id] load", "ACTION /shelves/[id]?/rename rename", "ACTION /shelves/[id]?/remove remove"]
    check_routes(KIT, [*names, "ACTION /login default"])


@pytest.mark.parametrize(
    ("file", "markup", "target"),
    [
        (SHELF, '<form use:enhance={() => a > 1} method="POST" action="?/$0rename"></form>', "rename"),
        (SHELF, '<form method="POST" action="?/remove"><button formaction="?/$0rename" /></form>', "rename"),
        (SHELF, '<script>const go = () => fetch("?/$0rename", { method: "POST" })</script>', "rename"),
        (SHELF, "<script>let { $0data } = $props()</script>", "load"),
        ("src/lib/Row.svelte", '<form method="post" action={`/shelves/${id}?/$0rename`}></form>', "rename"),
        ("src/lib/Row.svelte", '<form method="post" action="?/$0rename"></form>', "rename"),
        ("src/lib/Row.svelte", '<form method="post" action="/$0login"></form>', "default"),
        ("src/routes/login/+page.svelte", '<$0form method="POST"></form>', "default"),
    ],
)
def test_sveltekit_forms(file, markup, target):
    check_handler(f"{KIT.replace('// ' + target, '// <- target')}--- {file}\n{markup}\n", "exact")


def test_sveltekit_findings_and_completion():
    assert found_wrong(f'{KIT}--- {SHELF}\n<form method="POST" action="?/renam"></form>') == ["no-route ?/renam"]
    assert offered(f'{KIT}--- {SHELF}\n<form method="POST" action="?/$0"></form>') == ["remove", "rename"]


def test_a_bundle_that_opens_with_many_comments_is_no_module_of_actions():
    comments = "/* licence */\n" * 60
    check_routes(f'--- app/bundle.js\n{comments}export async function warn() {{ log("use server") }}\n', [])
