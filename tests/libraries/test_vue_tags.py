"""The ways in which a tag comes to stand for a component, seen through the path that the component is passed."""

import pytest

from fixtures import check_handler, opened

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/api/pots")
def pots(): ...  # <- target
"""
SENDER = """<script setup>
const props = defineProps(["url"])
const load = () => fetch(props.url)
</script>
<template><button @click="load" /></template>
"""
PLUGIN = '--- web/package.json\n{"devDependencies": {"unplugin-vue-components": "32"}}\n'


def page(tag, script=""):
    return f'--- web/src/pages/shelf.vue\n{script}\n<template><{tag} url="/api/po$0ts" /></template>\n'


def nuxt(options, component, tag):
    config = f"--- web/nuxt.config.ts\nexport default defineNuxtConfig({{ {options} }})\n"
    return f"{SERVER}{config}--- web/{component}.vue\n{SENDER}{page(tag)}"


def check_not_found(text):
    with opened(text) as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        assert (answer.status, answer.targets) == ("unsupported", ())


@pytest.mark.parametrize(
    ("options", "component", "tag"),
    [
        ("", "components/base/Loader", "BaseLoader"),
        ("", "app/components/base/loader/index", "base-loader"),
        ("", "components/shop/pot/PotLoader", "ShopPotLoader"),
        ("", "components/pot/Pottery", "PotPottery"),
        ("", "components/global/Loader", "Loader"),
        ("", "components/Loader.client", "LazyLoader"),
        ("components: true", "components/base/Loader", "BaseLoader"),
        ("components: [{ path: '~/components', pathPrefix: false }]", "components/base/Loader", "Loader"),
        ("components: { dirs: [{ path: '~/kit', prefix: 'kit' }, '~/components'] }", "kit/Loader", "KitLoader"),
        ("components: ['~/components', '~/components/base']", "components/base/Loader", "Loader"),
    ],
)
def test_nuxt_names_a_component_by_its_file(options, component, tag):
    check_handler(nuxt(options, component, tag), "exact")


@pytest.mark.parametrize(
    ("options", "component", "tag"),
    [("", "components/base/Loader", "Loader"), ("components: ['~/kit']", "components/Loader", "Loader")],
)
def test_a_name_that_nuxt_does_not_give(options, component, tag):
    check_not_found(nuxt(options, component, tag))


@pytest.mark.parametrize("component", ["base/Loader", "loader/index"])
def test_the_plugin_names_a_component_by_its_file_alone(component):
    check_handler(f"{SERVER}{PLUGIN}--- web/src/components/{component}.vue\n{SENDER}{page('Loader')}", "exact")


def test_the_plugin_reads_the_folders_that_it_is_given():
    config = """--- web/vite.config.ts
import Components from "unplugin-vue-components/vite"
export default { plugins: [Components({ dirs: ["src/kit"] })] }
"""
    text = f"{SERVER}{PLUGIN}{config}--- web/src/kit/Loader.vue\n{SENDER}{page('Loader')}"
    check_handler(text, "exact")
    check_not_found(text.replace("kit/Loader", "components/Loader"))


def test_without_a_build_tool_a_file_s_name_means_nothing():
    check_not_found(f"{SERVER}--- web/src/components/Loader.vue\n{SENDER}{page('Loader')}")


@pytest.mark.parametrize(
    ("script", "main"),
    [
        ("", 'import Sender from "./Sender.vue"\napp.component("pot-loader", Sender)'),
        ("", 'Vue.component("PotLoader", () => import("./Sender.vue"))'),
        ('import { PotLoader } from "../main"', 'export { default as PotLoader } from "./Sender.vue"'),
        ('const PotLoader = defineAsyncComponent(() => import("../Sender.vue"))', ""),
        ('import Sender from "../Sender.vue"\nexport default { components: { "pot-loader": Sender } }', ""),
        ('export default { components: { PotLoader: () => import("../Sender.vue") } }', ""),
    ],
)
def test_a_component_that_is_registered_or_loaded(script, main):
    files = f"--- web/src/Sender.vue\n{SENDER}--- web/src/main.js\n{main}\n"
    check_handler(SERVER + files + page("pot-loader", f"<script>\n{script}\n</script>"), "exact")


def test_an_imported_namesake_hides_a_registered_component():
    main = '--- web/src/main.js\nimport Sender from "./Sender.vue"\napp.component("Loader", Sender)\n'
    script = '<script setup>\nimport { Loader } from "some-kit"\n</script>'
    check_not_found(f"{SERVER}--- web/src/Sender.vue\n{SENDER}{main}{page('Loader', script)}")


def test_a_package_whose_name_starts_alike_registers_nothing_here():
    main = '--- web-admin/main.js\nimport Sender from "./Sender.vue"\napp.component("Loader", Sender)\n'
    packages = "--- web/package.json\n{}\n--- web-admin/package.json\n{}\n"
    check_not_found(f"{SERVER}{packages}--- web-admin/Sender.vue\n{SENDER}{main}{page('Loader')}")
