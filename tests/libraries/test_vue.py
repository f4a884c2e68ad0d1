import pytest

from tests.fixtures import check_handler
from tests.libraries.client_fixtures import check_request

HTTP = """
--- http.js
import axios from "axios"
export default axios.create({ baseURL: "/v1" })
"""


def test_a_handler_in_the_template_reaches_the_server():
    check_handler("""
        --- web/Shelf.vue
        <template><button @click="$0remove(book.id)" /></template>
        <script>
        export default {
          data: () => ({ base: "/books" }),
          methods: { remove(id) { return fetch(`${this.base}/${id}`, { method: "DELETE" }) } },
        }
        </script>
        --- api/main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.delete("/books/{id}")
        def remove(id): ...  # <- target
        @app.get("/books/{id}")
        def read(id): ...
    """)


@pytest.mark.parametrize(
    "plugin",
    [
        "Vue.prototype.$http = http",
        "const app = createApp({}); app.config.globalProperties.$http = http",
        "export default { install(app) { app.config.globalProperties.$http = http } }",
        "createApp({}).use(VueAxios, http)",
    ],
)
def test_a_global_property_reaches_every_component(plugin):
    check_request(
        HTTP
        + f"""
--- main.js
import Vue, {{ createApp }} from "vue"
import VueAxios from "vue-axios"
import http from "./http"
{plugin}
--- Shelf.vue
<script>
export default {{ mounted() {{ this.$http.get("$0/books") }} }}
</script>
""",
        "GET /v1/books",
    )


def test_a_property_that_no_plugin_installs_is_no_client():
    check_request(
        """
        --- Shelf.vue
        <script>
        export default { mounted() { this.$cookies.get("$0/books") } }
        </script>
        """,
        None,
    )


def test_computed_values_mixins_and_fields_set_by_hooks():
    check_request(
        HTTP
        + """
--- mixin.js
import http from "./http"
export default { data() { return { api: null } }, created() { this.api = http } }
--- Book.vue
<script>
import { defineComponent } from "vue"
import mixin from "./mixin"
export default defineComponent({
  mixins: [mixin],
  data() { return { id: "" } },
  computed: { url() { return "/books/" + this.id } },
  methods: { clear() { this.id = "" }, save() { this.api.$0put(this.url) } },
})
</script>
""",
        "PUT /v1/books/{…}",
    )


def test_refs_change_and_injection_finds_its_provider():
    check_request(
        HTTP
        + """
--- keys.js
export const Client = Symbol(), Other = Symbol()
--- main.js
import { createApp } from "vue"
import { Client, Other } from "./keys"
import http from "./http"
createApp({}).provide(Other, new Map()).provide(Client, http)
--- Book.vue
<script setup>
import { computed, inject, reactive, ref } from "vue"
import { Client } from "./keys"
const api = inject(Client), id = ref(0), form = reactive({ page: "" })
const url = computed(() => `/books/${id.value}/pages/${form.page}`)
const load = () => api.$0get(url.value)
</script>
""",
        "GET /v1/books/{…}/pages/{…}",
    )


def test_a_class_component_has_the_global_properties():
    check_request(
        HTTP
        + """
--- main.ts
import Vue from "vue"
import http from "./http"
Vue.prototype.$http = http
--- Shelf.ts
import { Vue } from "vue-property-decorator"
export default class Shelf extends Vue { load() { this.$http.get("$0/books") } }
""",
        "GET /v1/books",
    )


@pytest.mark.parametrize(
    "store",
    [
        """{ state: () => ({ base: "/books" }), actions: { read(id) { fetch(`${this.base}/${id}`) } } }""",
        """() => { const base = ref("/books"); return { read: (id) => fetch(`${base.value}/${id}`) } }""",
    ],
)
@pytest.mark.parametrize(
    "component",
    [
        "mounted() { useBooks().$0read(7) }",
        "computed: { ...mapStores(useBooks) }, mounted() { this.booksStore.$0read(7) }",
        """methods: { ...mapActions(useBooks, ["read"]), open() { this.$0read(7) } }""",
    ],
)
def test_pinia_actions(store, component):
    check_request(
        f"""
        --- books.js
        import {{ defineStore }} from "pinia"
        import {{ ref }} from "vue"
        export const useBooks = defineStore("books", {store})
        --- Book.vue
        <script>
        import {{ mapActions, mapStores }} from "pinia"
        import {{ useBooks }} from "./books"
        export default {{ {component} }}
        </script>
        """,
        "GET /books/7",
    )


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("""this.$store.$0dispatch("books/open", 7)""", "GET /books/7"),
        ("this.$0read(7)", "GET /books/7"),
        ("this.$0borrow(7)", "GET /books/7"),
        ("""this.$store.$0dispatch("read", 7)""", None),
    ],
)
def test_vuex_actions_by_namespace(call, expected):
    check_request(
        f"""
        --- store/books.js
        const actions = {{
          read(_, id) {{ return fetch("/books/" + id) }},
          open({{ dispatch }}, id) {{ return dispatch("read", id) }},
        }}
        export default {{ namespaced: true, actions }}
        --- store/index.js
        import Vuex from "vuex"
        import books from "./books"
        export default new Vuex.Store({{ modules: {{ books }} }})
        --- Book.vue
        <script>
        import {{ createNamespacedHelpers, mapActions }} from "vuex"
        const borrowing = createNamespacedHelpers("books").mapActions({{ borrow: "read" }})
        export default {{ methods: {{ ...mapActions("books", ["read"]), ...borrowing, open() {{ {call} }} }} }}
        </script>
        """,
        expected,
    )


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("""useFetch("$0/books").json().post({})""", "POST /books"),
        ("""createFetch({ baseUrl: "/v1" })("$0books").json()""", "GET /v1/books"),
        ("""Vue.use(VueAxios, axios); Vue.axios.defaults.baseURL = "/v2"; Vue.axios.get("$0books")""", "GET /v2/books"),
        ("""window.axios.defaults.baseURL = "/v3"; window.axios.put("$0books")""", "PUT /v3/books"),
    ],
)
def test_clients_that_come_with_vue(code, expected):
    check_request(
        f"""
        --- main.js
        import Vue from "vue"
        import axios from "axios"
        import VueAxios from "vue-axios"
        import {{ createFetch, useFetch }} from "@vueuse/core"
        function start() {{ {code} }}
        """,
        expected,
    )


@pytest.mark.parametrize(
    "props",
    [
        """defineProps({ url: { type: String, default: "/books" } })""",
        """withDefaults(defineProps<{ url?: string }>(), { url: "/books" })""",
    ],
)
def test_the_default_of_a_prop(props):
    script = f"const props = {props}; function load() {{ $0fetch(props.url) }}"
    check_request(f'--- List.vue\n<script setup lang="ts">{script}</script>', "GET /books")


@pytest.mark.parametrize("url", ['this.$store.getters["books/newest"]', "this.newest"])
def test_vuex_getters(url):
    check_request(
        f"""
        --- store.js
        import {{ createStore }} from "vuex"
        const getters = {{ all: (state) => state.base, newest: (_, others) => others.all + "/new" }}
        const books = {{ namespaced: true, state: () => ({{ base: "/books" }}), getters }}
        export default createStore({{ modules: {{ books }} }})
        --- Book.vue
        <script>
        import {{ mapGetters }} from "vuex"
        export default {{ computed: mapGetters("books", ["newest"]), methods: {{ open() {{ $0fetch({url}) }} }} }}
        </script>
        """,
        "GET /books/new",
    )


@pytest.mark.parametrize(("owner", "expected"), [("Vue", "POST /books"), ("Other", None)])
def test_a_global_without_a_dollar(owner, expected):
    check_request(
        f"""
        --- main.js
        import Vue from "vue"
        import Other from "other"
        function save(url) {{ fetch(url, {{ method: "POST" }}) }}
        {owner}.prototype.save = save
        --- Book.vue
        <script>export default {{ methods: {{ done() {{ this.save("$0/books") }} }} }}</script>
        """,
        expected,
    )


@pytest.mark.parametrize(
    ("options", "base"),
    [
        ("extends: at('/other'), mixins: [{ mixins: [at('/v1')] }]", "this.base"),
        ("mixins: [at('/other'), { extends: at('/v1') }]", "this.base"),
        ("data: () => ({ base: '/v1' })", "this.$data.base"),
        ("inject: { base: { from: 'root', default: '/v1' } }", "this.base"),
        ("inject: { base: { default: () => '/v1' } }", "this.base"),
        ("setup: () => ({ base: inject('root', () => '/v1', true) })", "this.base"),
    ],
)
def test_where_a_member_comes_from(options, base):
    check_request(
        f"""
        --- Books.vue
        <script>
        import {{ inject }} from "vue"
        const at = (path) => ({{ computed: {{ base: () => path }} }})
        export default {{ {options}, methods: {{ load() {{ $0fetch({base} + "/books") }} }} }}
        </script>
        """,
        "GET /v1/books",
    )
