import pytest

from tests.libraries.client_fixtures import check_request


@pytest.mark.parametrize(
    ("file", "code", "expected"),
    [
        ("+page.ts", """export const load = async ({ fetch }) => fetch("$0/books")""", "GET /books"),
        ("+server.ts", """export function POST(event) { return event.fetch("$0/books") }""", "GET /books"),
        ("+page.server.ts", """export const actions = { add: ({ fetch }) => fetch("$0/books") }""", "GET /books"),
        ("helper.ts", """export const load = ({ fetch }) => fetch("$0/books")""", None),
    ],
)
def test_the_fetch_that_sveltekit_hands_over(file, code, expected):
    check_request(f"--- src/routes/{file}\n{code}", expected)


def test_a_subscribed_store_reads_as_its_content():
    check_request(
        """
        --- stores.js
        import { writable } from "svelte/store"
        export const base = writable("/v1"), current = writable({ id: 0 })
        --- Book.svelte
        <script>
          import { base, current } from "./stores"
          const load = () => $0fetch(`${$base}/books/${$current.id}`)
        </script>
        """,
        "GET /v1/books/{…}",
    )


@pytest.mark.parametrize("url", ["`${base}/books/${id}`", """resolve("/(shop)/books/[id]", { id })"""])
def test_the_configured_base(url):
    check_request(
        f"""
        --- svelte.config.js
        export default {{ kit: {{ paths: {{ base: "/shop" }} }} }}
        --- src/lib/books.js
        import {{ base, resolve }} from "$app/paths"
        export const read = (id) => $0fetch({url})
        """,
        "GET /shop/books/{…}",
    )


def test_a_variable_that_markup_binds_is_not_its_initial_blank():
    component = """<script>let id = ""; const read = () => $0fetch("/books/" + id)</script><input bind:value={id}>"""
    check_request("--- Book.svelte\n" + component, "GET /books/{…}")


def test_an_await_block_sends():
    check_request('--- List.svelte\n{#await fetch("$0/books") then { ok }}{ok}{/await}', "GET /books")


@pytest.mark.parametrize(
    ("setup", "base"),
    [
        ("""const base = derived(writable("/v"), (root, set) => { set(root + "1"); return () => {} })""", "$base"),
        ("""const base = readonly(writable("/v1"))""", "$base"),
        ("""let { base = $bindable("/v1") } = $props()""", "base"),
        ("""let base = $state("/v1")""", "untrack(() => base)"),
        ("""let api = $state({ base: "/v1" })""", "$state.snapshot(api).base"),
    ],
)
def test_values_pass_through_stores_and_runes(setup, base):
    check_request(
        f"""
        --- Books.svelte
        <script>
          import {{ untrack }} from "svelte"
          import {{ derived, readonly, writable }} from "svelte/store"
          {setup}
          const load = () => $0fetch({base} + "/books")
        </script>
        """,
        "GET /v1/books",
    )
