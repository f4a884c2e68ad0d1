import pytest

from seamline.boundaries.http.clients import all_sites
from tests.fixtures import check_handler, opened
from tests.libraries.client_fixtures import check_request

OPTIONS_CHILD = """
<script>
export default {
  props: { dataUrl: String, method: { default: "GET" } },
  computed: { whole() { return "/v1" + this.dataUrl } },
  methods: { load() { fetch(this.whole, { method: this.method }) }, ping() { fetch("/ping") } },
}
</script>"""
SETUP_CHILD = """
<script setup lang="ts">
import { computed, onMounted } from "vue"
const props = withDefaults(defineProps<{ dataUrl: string; method?: string }>(), { method: "GET" })
const whole = computed(() => "/v1" + props.dataUrl)
function load() { fetch(whole.value, { method: props.method }) }
onMounted(() => { load(); fetch("/ping") })
</script>"""
TEMPLATE_CHILD = """
<template><button @click="send('/v1' + dataUrl, method)" /></template>
<script setup>
defineProps(["dataUrl", "method"])
const send = (url, method) => fetch(url, { method })
</script>"""
API = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.post("/v1/books")
def add(): ...  # <- target
@app.get("/v1/books")
def read(): ...
"""


def vue_page(markup, child):
    script = '<script setup>\nimport DataGrid from "./DataGrid.vue"\nconst kind = "books"\n</script>'
    return f"--- Page.vue\n<template>{markup}</template>\n{script}\n--- DataGrid.vue{child}"


@pytest.mark.parametrize("child", [OPTIONS_CHILD, SETUP_CHILD, TEMPLATE_CHILD], ids=["options", "setup", "template"])
@pytest.mark.parametrize(
    "markup",
    [
        '<data-grid data-url="$0/books" method="POST" @done="a > b" />',
        '<DataGrid v-if="a > b" method="POST" :dataUrl="$0`/${kind}`"></DataGrid>',
    ],
)
def test_a_path_passed_to_a_vue_child(markup, child):
    check_handler(vue_page(markup, child) + API)


@pytest.mark.parametrize("markup", ['<DataGrid help="$0/books" />', '<OtherGrid data-url="$0/books" />'])
def test_a_prop_that_nothing_sends_is_no_request(markup):
    check_request(vue_page(markup, OPTIONS_CHILD), None)


def test_each_use_of_a_child_has_its_own_props():
    markup = '<DataGrid data-url="/films" method="PUT" /><DataGrid data-url="$0/books" method="POST" />'
    check_request(vue_page(markup, SETUP_CHILD), "POST /v1/books")


def test_the_parent_is_the_site():
    with opened(vue_page('<DataGrid data-url="/books" method="POST" />', SETUP_CHILD) + API) as fixture:
        sites = [site for site in all_sites(fixture.workspace.analysis) if site.linked.is_accepted]
    assert [site.at.file.rpartition("/")[2] for site in sites] == ["Page.vue"]


def test_nuxt_imports_a_child_by_its_folder_and_name():
    check_request(
        "--- nuxt.config.js\nexport default {}\n"
        '--- pages/index.vue\n<template><DataGrid data-url="$0/books" method="POST" /></template>\n'
        f"--- components/data/Grid.vue{OPTIONS_CHILD}",
        "POST /v1/books",
    )


@pytest.mark.parametrize("declaration", ["export let url = ''", "let { url } = $props()"])
@pytest.mark.parametrize("prop", ['url="$0/v1/books"', 'url="$0/v1/{kind}"', "url={$0`/v1/${kind}`}", "{$0url}"])
def test_a_path_passed_to_a_svelte_child(prop, declaration):
    check_request(
        f"""
        --- Page.svelte
        <script>
        import Grid from "./Grid.svelte"
        const kind = "books", url = "/v1/books"
        </script>
        <Grid on:done={{() => a > "b"}} {prop} />
        --- Grid.svelte
        <script>
        {declaration}
        async function load() {{ await fetch(url) }}
        </script>
        <button on:click={{load}} />
        """,
        "GET /v1/books",
    )
