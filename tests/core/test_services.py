"""Requests from one server to another: the host decides between applications that share a path."""

import pytest

from fixtures import check_handler, opened


def service(folder, *, is_target=False, extra=""):
    mark = "  # <- target" * is_target
    return f"""
--- {folder}/main.py
from fastapi import FastAPI
{extra}
app = FastAPI()
@app.get("/v1/orders")
def orders(): ...{mark}
@app.get("/health")
def health(): ...
"""


def gateway(url, *, is_target=False):
    caller = f'--- gateway/remote.py\nimport requests\ndef ask():\n    return requests.get("$0{url}")\n'
    return service("gateway", is_target=is_target, extra="import remote") + caller


@pytest.mark.parametrize("host", ["localhost:9000", "upstream", "orders-service:9000"])
def test_a_gateway_reaches_the_service_whose_path_it_mirrors(host):
    check_handler(gateway(f"http://{host}/v1/orders") + service("orders", is_target=True))


def test_the_host_chooses_among_other_services():
    others = service("services/archive", is_target=True) + service("services/orders")
    check_handler(gateway("http://archive-svc.shop.svc.cluster.local/v1/orders") + others)


@pytest.mark.parametrize("url", ["http://depot:9000/v1/orders", "http://localhost:9200/health"])
def test_a_service_outside_the_workspace_is_not_the_sender_itself(url):
    assert "`hosts`" in check_handler(gateway(url), "no-match").reason


@pytest.mark.parametrize("host", ["localhost:8000", "gateway", "backend:8000"])
def test_a_worker_may_call_its_own_application(host):
    check_handler(gateway(f"http://{host}/v1/orders", is_target=True))


def test_the_setting_says_that_a_host_is_the_sender_itself():
    check_handler(gateway("http://depot:9000/v1/orders", is_target=True) + '--- seamline.toml\nhosts = ["depot"]\n')


def test_a_script_beside_the_application_is_no_part_of_it():
    script = '--- shop/seed.py\nimport requests\nrequests.get("$0http://depot:9000/v1/orders")\n'
    check_handler(service("shop", is_target=True) + script)


def test_a_java_gateway_reaches_the_other_module():
    def module(name, body, mark=""):
        return f"""
--- {name}/pom.xml
<project><artifactId>{name}</artifactId></project>
--- {name}/src/main/java/{name}/Orders.java
package {name};
import org.springframework.web.bind.annotation.*;
import org.springframework.web.client.RestTemplate;
@org.springframework.boot.autoconfigure.SpringBootApplication @RestController class Orders {{
  @GetMapping("/orders") String all() {{ return {body}; }}{mark}
}}
"""

    call = 'new RestTemplate().getForObject("$0http://localhost:8081/orders", String.class)'
    check_handler(module("edge", call) + module("store", '""', "  // <- target"))


def test_a_probe_counts_only_where_the_host_names_the_service():
    check_handler(gateway("http://localhost:9200/health") + service("orders"), "no-match")
    probed = service("orders").replace("def health(): ...", "def health(): ...  # <- target")
    check_handler(gateway("http://orders:9000/health") + probed)


NEXT = """
    --- package.json
    {"dependencies": {"next": "15"}}
    --- pages/api/[...rest].ts
    export default function rest(request, response) {}
    --- pages/api/auth/[...step].ts
    export default function auth(request, response) {}
    --- pages/api/books.ts
    export default function books(request, response) {}
"""


@pytest.mark.parametrize(
    ("code", "handlers"),
    [
        ("export const f = (shop) => fetch(`${shop.url}$0/api/v3/stock`)", []),
        ("fetch(`${process.env.STOCK_URL}$0/api/v3/stock`)", []),
        ("fetch(`${process.env.NEXT_PUBLIC_URL}$0/api/v3/stock`)", ["rest"]),
        ("fetch(`${process.env.SELF_URL}$0/api/auth/session`)", ["auth"]),
        ("export const f = (shop) => fetch(`${shop.url}$0/api/books`)", ["books"]),
        ('import "server-only"; export const f = (shop) => fetch(`${shop.url}$0/api/books`)', []),
        ('import "server-only"; fetch(`${process.env.SELF_URL}$0/api/books`)', ["books"]),
    ],
)
def test_a_scripts_call_to_a_third_party_is_not_linked(code, handlers):
    with opened(f"{NEXT}    --- lib/call.ts\n    {code}\n") as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        assert [target.name for target in answer.targets] == handlers
        assert handlers or (answer.status == "unsupported" and answer.candidates)
