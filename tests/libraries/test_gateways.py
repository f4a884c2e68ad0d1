import pytest

from tests.fixtures import check_handler

SPRING = """spring:
  cloud:
    gateway:
      routes:
        - uri: lb://shop
          predicates: ["Path=/gate/**"]
          filters: [{}]
"""


@pytest.mark.parametrize(
    ("file", "configuration", "served"),
    [
        ("Caddyfile", ":80 {\n  handle_path /gate/* {\n    reverse_proxy api:8000\n  }\n}", "/books"),
        ("Caddyfile.prod", ":80 {\n  handle /gate/* {\n    uri strip_prefix /gate\n  }\n}", "/books"),
        ("Caddyfile", ":80 {\n  # handle_path /gate/* {\n  reverse_proxy /gate/* api:8000\n}", None),
        ("Caddyfile", ":80 {\n  handle_path /ga/* {\n  }\n}", None),
        ("compose.yaml", '- "traefik.http.middlewares.a.stripprefix.prefixes=/door,/gate"', "/books"),
        ("docker-compose.dev.yml", "traefik.http.middlewares.a.stripPrefix.prefixes: /gate/", "/books"),
        ("compose.yaml", '# - "traefik.http.middlewares.a.stripprefix.prefixes=/gate"', None),
        ("application.yml", SPRING.format('"StripPrefix=1"'), "/books"),
        ("application.yml", SPRING.format('"StripPrefix=1", "PrefixPath=/v2"'), "/v2/books"),
        ("application-dev.yml", SPRING.format(r"'RewritePath=/gate/(?<rest>.*), /v2/$\{rest}'"), "/v2/books"),
        ("application.yml", SPRING.format('"AddRequestHeader=a, b"'), None),
        ("application.yml", SPRING.format('"StripPrefix=one", {name: Retry}'), None),
        (
            "web/config/index.js",
            "module.exports = { dev: { proxyTable: { '/gate': { pathRewrite: { '^/gate': '/v2' } } } } }",
            "/v2/books",
        ),
    ],
)
def test_what_a_gateway_makes_of_a_path(file, configuration, served):
    routes = "".join(
        f'@app.get("{path}")\ndef route{number}(): ...{"  # <- target" * (path == served)}\n'
        for number, path in enumerate(["/books", "/v2/books"])
    )
    check_handler(
        f'--- web/package.json\n{{}}\n--- web/a.ts\nfetch("$0/gate/books")\n--- {file}\n{configuration}\n'
        f"--- api/main.py\nfrom fastapi import FastAPI\napp = FastAPI()\n{routes}"
    )
