import pytest

from tests.fixtures import check_handler

VITE = 'vite.config.ts\nimport { defineConfig, loadEnv } from "vite"\n'
PROXY = 'const { createProxyMiddleware } = require("http-proxy-middleware")\n'


def check(configuration, served, client="web/src/a.ts", version="^2.0.6"):
    routes = "".join(
        f'@app.get("{path}")\ndef route{number}(id): ...{"  # <- target" * (path == served)}\n'
        for number, path in enumerate(["/books/{id}", "/v2/books/{id}", "/gate/books/{id}", "/v2/gate/books/{id}"])
    )
    check_handler(
        f"--- {client}\nexport const one = (id) => fetch(`/gate/$0books/${{id}}`)\n--- web/{configuration}\n"
        f'--- web/package.json\n{{"devDependencies": {{"http-proxy-middleware": "{version}"}}}}\n'
        f"--- api/main.py\nfrom fastapi import FastAPI\napp = FastAPI()\n{routes}"
    )


@pytest.mark.parametrize(
    ("entry", "served"),
    [
        ('"/gate": "http://localhost:8000"', "/gate/books/{id}"),
        ('"/gate": "http://localhost:8000/v2"', "/v2/gate/books/{id}"),
        ('"/gate": { target: env.BACK, rewrite: (path) => path.replace(/^\\/gate/, "") }', "/books/{id}"),
        ('"^/gate/.*": { target: `http://back:${env.PORT}`, rewrite: (p) => "/v2" + p.slice(5) }', "/v2/books/{id}"),
        ('"/gate": { target: "https://maps.example.org", rewrite: (path) => path.replace("/gate", "") }', None),
        ('"/gate": "https://staging.example.org"', "/gate/books/{id}"),
        ('"/door": "http://localhost:8000/v2"', "/gate/books/{id}"),
    ],
)
def test_vite(entry, served):
    body = f'const env = loadEnv(mode, "."); return {{ server: {{ proxy: {{ {entry} }} }} }}'
    check(f"{VITE}export default defineConfig(({{ mode }}) => {{ {body} }})", served)


def test_a_proxy_serves_only_its_own_package():
    configuration = VITE + 'export default defineConfig({ server: { proxy: { "/gate": "http://back/v2" } } })'
    check(configuration, "/gate/books/{id}", client="other/a.ts")


@pytest.mark.parametrize(
    "configuration",
    [
        'vue.config.js\nmodule.exports = { devServer: { proxy: { "/gate": { pathRewrite: { "^/gate": "/v2" } } } } }',
        """config/webpack.dev.js
const { merge } = require("webpack-merge")
const proxy = [{ context: ["/door", "/gate"], target: "http://back", pathRewrite: { "^/gate/(.*)": "/v2/$1" } }]
module.exports = (env) => merge(require("./base"), { devServer: { proxy } })""",
        'proxy.conf.json\n{ "/gate/**": { "target": "http://back/v2", "pathRewrite": { "^/gate": "" } } } // dev',
        'proxy.conf.mjs\nexport default [{ context: ["/gate"], target: "http://b", pathRewrite: { "/gate": "/v2" } }]',
        'nuxt.config.ts\nexport default defineNuxtConfig({ routeRules: { "/gate/**": { proxy: "http://b/v2/**" } } })',
        'nuxt.config.ts\nexport default defineNuxtConfig({ nitro: { devProxy: { "/gate": "http://back/v2" } } })',
        'nuxt.config.js\nexport default { proxy: { "/gate/": { pathRewrite: { "^/gate/": "/v2/" } } } }',
        f"""src/setupProxy.js
{PROXY}module.exports = function (app) {{
  app.use("/gate", createProxyMiddleware({{ target: "http://back", pathRewrite: {{ "^/gate": "/v2" }} }}))
}}""",
        f"""server.js
{PROXY}const express = require("express")
express().use(createProxyMiddleware("/gate", {{ target: "http://back", pathRewrite: {{ "^/gate": "/v2" }} }}))""",
    ],
)
def test_other_servers(configuration):
    check(configuration, "/v2/books/{id}")


@pytest.mark.parametrize(("version", "served"), [("^2.0.6", "/gate/books/{id}"), ("^3.0.0", "/books/{id}")])
def test_from_version_three_the_middleware_drops_its_mount_path(version, served):
    use = 'app.use("/gate", createProxyMiddleware({ target: "http://back" }))'
    check(f"src/setupProxy.js\n{PROXY}module.exports = (app) => {{ {use} }}", served, version=version)
