"""A catch-all route that hands its request to a proxy library is no handler."""

import pytest

from fixtures import check_handler


@pytest.mark.parametrize(
    "route",
    [
        'import proxy from "next-http-proxy-middleware"; export default (req, res) => '
        'proxy(req, res, { target: "http://localhost:8000", '
        'pathRewrite: [{ patternStr: "^/api", replaceStr: "/v1" }] })',
        'import { createProxyMiddleware } from "http-proxy-middleware"; const proxy = createProxyMiddleware('
        '{ target: "http://localhost:8000", pathRewrite: { "^/api/(.*)": "/v1/$1" } }); '
        "export default (req, res) => proxy(req, res)",
        'import httpProxy from "http-proxy"; const proxy = httpProxy.createProxyServer(); export default (req, res) => '
        '{ req.url = req.url.replace("/api", ""); proxy.web(req, res, { target: "http://localhost:8000/v1" }) }',
    ],
)
def test_the_request_reaches_the_server_behind(route):
    check_handler(f"""
        --- web/package.json
        {{"dependencies": {{"next": "15"}}}}
        --- web/pages/api/[...rest].ts
        {route}
        --- web/books.ts
        fetch("$0/api/books")
        --- api/main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/v1/books")
        def books(): ...  # <- target
    """)
