import pytest

from tests.libraries.client_fixtures import check_request

NUXT_2 = """
--- nuxt.config.js
export default {
  env: { shelf: "/shelves" },
  axios: { baseURL: "http://backend.example.org", browserBaseURL: "/v2" },
  auth: { strategies: { local: { endpoints: { login: { url: "session" }, user: false } } } },
}
--- plugins/api.js
export default function ({ $axios }, inject) {
  inject("books", { list: () => $axios.$get("/books") })
}
"""
NUXT_3 = """
--- nuxt.config.ts
export default defineNuxtConfig({ runtimeConfig: { public: { apiBase: "/v3" } } })
--- plugins/api.ts
export default defineNuxtPlugin(() => {
  const api = $fetch.create({ baseURL: useRuntimeConfig().public.apiBase })
  return { provide: { api } }
})
--- composables/use-api.ts
export default (url, options) => useFetch(url, { ...options, $fetch: useNuxtApp().$api })
--- utils/paths.ts
export const bookPath = (id) => `/books/${id}`
"""


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("""asyncData({ $axios }) { return $axios.$post("$0/books") }""", "POST /v2/books"),
        ("fetch() { this.$books.$0list() }", "GET /v2/books"),
        ("mounted() { this.$axios.$0get(process.env.shelf) }", "GET /v2/shelves"),
        ("""methods: { enter() { this.$auth.$0loginWith("local") } }""", "POST /v2/session"),
        ("""methods: { leave() { this.$router.push("$0/books") } }""", None),
    ],
)
def test_nuxt_2_components(options, expected):
    check_request(f"{NUXT_2}--- pages/index.vue\n<script>export default {{ {options} }}</script>", expected)


def test_a_store_file_has_the_injected_clients():
    store = """--- store/books.js\nexport const actions = { load() { return this.$axios.$get("$0/books") } }"""
    check_request(NUXT_2 + store, "GET /v2/books")


def test_a_plugin_may_move_the_base():
    check_request(
        """
        --- nuxt.config.js
        export default { axios: { proxy: true } }
        --- plugins/axios.js
        export default ({ $axios }) => { $axios.setBaseURL("/moved") }
        --- composables/books.js
        import { useContext } from "@nuxtjs/composition-api"
        export const useBooks = () => useContext().$axios.get("$0/books")
        """,
        "GET /moved/books",
    )


def test_the_endpoints_of_the_auth_module_are_sites():
    check_request(NUXT_2.replace('"session"', '"$0session"'), "POST /v2/session")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("""const { $api } = useNuxtApp()\nconst save = () => $api("$0/books", { method: "PUT" })""", "PUT /v3/books"),
        ("const id = ref(1)\nconst { data } = await $0useApi(() => bookPath(id.value))", "GET /v3/books/{…}"),
        ("""await useAsyncData("books", () => $fetch("$0/api/books"))""", "GET /api/books"),
        ("""await $fetch("$0/v3/books", { baseURL: "/v3" })""", "GET /v3/books"),
        ("""navigateTo("$0/books")""", None),
    ],
)
def test_nuxt_3_needs_no_imports(script, expected):
    check_request(f"{NUXT_3}--- pages/index.vue\n<script setup>\n{script}\n</script>", expected)


def test_the_environment_overrides_the_runtime_configuration():
    page = """--- pages/index.vue\n<script setup>useApi("$0/books")</script>"""
    check_request(f"{NUXT_3}--- .env\nNUXT_PUBLIC_API_BASE=/v4\n{page}", "GET /v4/books")


def test_nothing_is_auto_imported_outside_nuxt():
    check_request("""--- page.js\nuseFetch("$0/books")""", None)


def test_explicit_imports_and_the_base_of_the_application():
    check_request(
        """
        --- nuxt.config.ts
        export default defineNuxtConfig({ app: { baseURL: "/shop/" } })
        --- composables/books.ts
        import { defu } from "defu"
        export const useSave = (url, options) => useFetch(url, defu(options, { method: "POST" }))
        --- pages/index.vue
        <script setup>
        import { useSave } from "#imports"
        useSave("$0/api/books", { method: "PUT" })
        </script>
        """,
        "PUT /shop/api/books",
    )


@pytest.mark.parametrize("folder", ["web/pages", "addon"])
def test_a_plugin_of_the_projects_own_module(folder):
    check_request(
        f"""
        --- web/nuxt.config.js
        export default {{ modules: ["~/modules/shop/module.js"] }}
        --- web/modules/shop/plugins/backend.js
        import axios from "axios"
        export default function (context, inject) {{ inject("shop", axios.create({{ baseURL: "/v1" }})) }}
        --- web/paging.js
        export default {{}}
        --- {folder}/books.vue
        <script>
        import paging from "{"../" * (folder.count("/") + 1)}web/paging.js"
        export default {{ mixins: [paging], methods: {{ load() {{ this.$shop.get("$0/books") }} }} }}
        </script>
        """,
        "GET /v1/books",
    )


def test_runtime_config_that_a_module_sets():
    check_request(
        """
        --- nuxt.config.js
        export default { modules: ["~/modules/shop.js"] }
        --- modules/shop.js
        export default function () { this.options.publicRuntimeConfig = { shop: process.env.SHOP ?? "/v1" } }
        --- pages/books.vue
        <script>export default { methods: { load() { $0fetch(this.$config.shop + "/books") } } }</script>
        """,
        "GET /v1/books",
    )
