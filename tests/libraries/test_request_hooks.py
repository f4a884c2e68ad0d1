"""`useRequest` and its kin. What the real libraries send is in the differential suites."""

import pytest

from seamline.answers.gaps.requests import requests_answer
from tests.fixtures import check_handler, opened
from tests.libraries.client_fixtures import check_request

PROVIDER = """
    --- web/app.tsx
    import { UseRequestProvider } from "ahooks"
    const send = (given) => typeof given === "string" ? fetch("/api" + given) : fetch("/api" + given.url, given)
    export const App = () => <UseRequestProvider value={{ requestMethod: send }}><Main /></UseRequestProvider>
"""


def page(call, version="^2.10.0", package="ahooks"):
    return f"""
    --- web/package.json
    {{"dependencies": {{"{package}": "{version}"}}}}
    --- web/hooks.ts
    export * from "{package}"
    --- web/page.tsx
    import {{ useRequest }} from "./hooks"
    export function Page({{ id }}) {{ {call} }}
    """


@pytest.mark.parametrize(
    ("call", "sent"),
    [
        ("useRequest(`$0/books/${id}`)", "GET /api/books/{…}"),
        ("useRequest({ url: '$0/books', method: 'POST' })", "POST /api/books"),
        ("useRequest((key) => ({ url: `$0/books/${key}` }), { manual: true })", "GET /api/books/{…}"),
        ("const { run } = useRequest(() => '/books', { manual: true }); $0run()", "GET /api/books"),
        ("useRequest('$0/books', { requestMethod: (url) => fetch('/v2' + url) })", "GET /v2/books"),
    ],
)
def test_the_provider_sends_what_the_service_describes(call, sent):
    check_request(PROVIDER + page(call), sent)


def test_the_provider_of_another_package_does_not_count_where_there_is_an_own():
    other = PROVIDER.replace("web/", "admin/").replace("/api", "/admin") + "    --- admin/package.json\n    {}\n"
    check_request(other + PROVIDER + page("useRequest('$0/books')"), "GET /api/books")


@pytest.mark.parametrize(("package", "old", "new"), [("ahooks", "^2.1", "^3.7"), ("vue-request", "^1.2", "^2.0")])
def test_only_older_versions_send_what_a_function_returns(package, old, new):
    call = "$0useRequest(async () => ({ url: '/covers/1' }))"
    check_request(page(call, old, package), "GET /covers/1")
    check_request(page(call, new, package), None)


def test_what_a_sending_service_returns_is_its_response():
    with opened(page("useRequest(() => fetch('/books').then(() => ({ url: '/covers/1' })))")) as fixture:
        assert [row.url for row in requests_answer(fixture.workspace.analysis).requests] == ["/books"]


UMI = """
    --- server/main.py
    from fastapi import FastAPI
    app = FastAPI()
    @app.post("/v1/books")
    def add(): ...  # <- target
    --- web/package.json
    {"dependencies": {"@umijs/max": "^4"}}
    --- web/src/books.ts
    import { request, useRequest } from "@umijs/max"
"""
ADD = "    export const add = () => request('$0/books', { method: 'POST' })\n"


@pytest.mark.parametrize(
    "config",
    [
        "{ baseURL: '/v1' }",
        "{ prefix: '/v1' }",
        "{ requestInterceptors: [(config) => ({ ...config, url: '/v1' + config.url })] }",
        "{ requestInterceptors: [[(url, options) => ({ url: '/v1' + url, options }), console.error]] }",
    ],
)
def test_umi_is_configured_by_the_application_module(config):
    check_handler(f"{UMI}{ADD}    --- web/src/app.tsx\n    export const request = {config}\n", "exact")


def test_umi_hook_sends_through_its_request():
    hook = "    export const useAdd = () => useRequest({ url: '$0/books', method: 'post' })\n"
    check_handler(f"{UMI}{hook}    --- web/src/app.ts\n    export const request = {{ baseURL: '/v1' }}\n", "exact")


def test_umi_proxy():
    proxy = "{ '/books': { target: 'http://localhost:8000', pathRewrite: { '^/books': '/v1/books' } } }"
    config = f"    import {{ defineConfig }} from 'umi'\n    export default defineConfig({{ proxy: {proxy} }})\n"
    check_handler(f"{UMI}{ADD}    --- web/config/config.ts\n{config}", "strong")


def test_axios_hooks_use_the_instance_that_is_configured_elsewhere():
    check_request(
        """
        --- web/setup.ts
        import axios from "axios"
        import { configure } from "axios-hooks"
        configure({ axios: axios.create({ baseURL: "/api" }) })
        --- web/page.tsx
        import useAxios from "axios-hooks"
        export function Page() { useAxios("$0/books") }
        """,
        "GET /api/books",
    )
