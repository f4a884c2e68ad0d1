"""Renaming a route's segment. Each marked line, and no other, is edited; `<- left` marks what is listed instead."""

from pathlib import Path

import pytest

from fixtures import opened
from seamline.answers.rename.plan import plan_rename, segment_at

SERVER = """
--- api/main.py
from fastapi import APIRouter, FastAPI
kilns = APIRouter(prefix="/ki$0lns")  # <- target
@kilns.get("")
def every(): ...
@kilns.get("/{id}")
def single(id: str): ...
@kilns.get("/{id}/log")
def log(id: str): ...
app = FastAPI()
app.include_router(kilns, prefix="/api")
@app.get("/api/studios/{id}/kilns")
def in_studio(id: int): ...
@app.get("/api/wheels")
def wheels(): ...
"""


def planned(fixture, name="ovens"):
    return plan_rename(*fixture.workspace.locate(fixture.cursor), name)


def check_rename(text, name="ovens"):
    with opened(text) as fixture:
        routes = fixture.workspace.routes()
        answer = planned(fixture, name)
        assert answer.refusal is None
        assert {fixture.line_of(edit.location) for edit in answer.edits} == fixture.targets
        left = {
            (path.relative_to(fixture.root).as_posix(), number)
            for path in filter(Path.is_file, fixture.root.rglob("*"))
            for number, line in enumerate(path.read_text().split("\n"), 1)
            if "<- left" in line
        }
        assert {fixture.line_of(unchanged.location) for unchanged in answer.unchanged} == left
        assert fixture.workspace.routes() == routes
        return answer


def refusal_of(text, name="ovens"):
    with opened(text) as fixture:
        answer = planned(fixture, name)
        assert answer.edits == ()
        return answer.refusal, {fixture.line_of(conflict.location)[1] for conflict in answer.conflicts}


def test_text_is_edited_wherever_a_request_gets_it():
    answer = check_rename(
        SERVER
        + """
--- web/api.ts
const urls = { log: (id: string) => `/api/kilns/${id}/log` } // <- target
export const log = (id: string) => fetch(urls.log(id))
abstract class Store {
  abstract name: string
  all() { return fetch(`/api/${this.name}`) }
}
export class Kilns extends Store { name = "kilns" } // <- target
export class Wheels extends Store { name = "wheels" }
const get = (kind: string, id: string) => fetch(["/api", kind, id].join("/"))
export const first = () => get("kilns", "1") // <- target
export const inStudio = () => fetch("/api/studios/1/kilns")
export const elsewhere = () => fetch("https://example.com/api/kilns")
export const title = "kilns" // see /api/kilns
export const help = "ask /api/kilns for a list"
--- api/tests/test_kilns.py
from fastapi.testclient import TestClient
from main import app
def test_every():
    TestClient(app).get("/api/kilns")  # <- target
"""
    )
    assert [route.new_path for route in answer.routes] == ["/api/ovens", "/api/ovens/{id}", "/api/ovens/{id}/log"]


def test_only_the_occurrence_that_is_the_segment_is_edited():
    answer = check_rename(SERVER + '--- web/api.ts\nfetch("/api/kilns/kilns?from=/kilns") // <- target\n')
    assert [edit.location.column for edit in answer.edits if edit.role == "request"] == [len('fetch("/api/')]


def test_links_and_whole_paths_under_the_servers_prefix_are_edited():
    check_rename(
        SERVER
        + """
--- web/Kiln.tsx
const API = "/api"
export const unused = `${API}/kilns` // <- target
export const Log = ({ id }) => <a href={`${API}/kilns/${id}/log`}>log</a> // <- target
export const page = () => history.pushState(null, "", "/kilns")
export const mocked = (base) => `${base}/kilns/1/log` // <- left
--- web/Kiln.vue
<template>
  <a href="/api/kilns/1/log">log</a> <!-- <- target -->
</template>
"""
    )


def test_a_path_that_may_be_a_page_is_only_listed():
    answer = check_rename("""
        --- server.js
        const app = require("express")()
        app.get("/$0kilns/:id", (request, response) => response.end()) // <- target
        --- Kiln.jsx
        export const load = (id) => fetch(`/kilns/${id}`) // <- target
        export const download = (id) => window.open(`/kilns/${id}`) // <- target
        export const Page = () => <Link href="/kilns/1" /> // <- left
    """)
    assert len(answer.with_unsure().edits) == 4


def test_a_segment_that_is_computed_is_listed_with_the_reason():
    answer = check_rename(SERVER + '--- web/api.ts\nconst kind = "kiln"\nfetch(`/api/${kind}s`) // <- left\n')
    assert "several pieces" in answer.unchanged[0].reason


def test_a_request_by_the_routes_name_needs_no_edit():
    check_rename("""
        --- settings.py
        ROOT_URLCONF = "urls"
        --- urls.py
        from django.urls import re_path
        def every(request): ...
        urlpatterns = [re_path(r"^$0kilns/$", every, name="kilns")]  # <- target
        --- tests/test_kilns.py
        from django.test import TestCase
        from django.urls import reverse
        class Kilns(TestCase):
            def test_by_name(self):
                self.client.get(reverse("kilns"))
            def test_by_path(self):
                self.client.get("/kilns/")  # <- target
    """)


def test_a_template_is_edited_where_it_spells_the_path_and_not_where_it_names_the_route():
    check_rename(
        """
        --- app.py
        from flask import Blueprint, Flask
        app = Flask(__name__)
        pages = Blueprint("pages", __name__, url_prefix="/$0kilns")  # <- target
        @pages.get("/")
        def kilns(): ...
        @pages.post("/log")
        def log(): ...
        app.register_blueprint(pages)
        --- templates/index.html
        <a href="/kilns/">kilns</a> <!-- <- target -->
        <button hx-post="/kilns/log?from=kilns">Log</button> <!-- <- target -->
        <a href="{{ url_for('pages.kilns') }}">kilns</a>
        <form method="post" action="{{ url_for('pages.kilns') }}log"></form>
        <script>fetch("/kilns/log", { method: "POST" }) // <- target
        </script>
        """,
        "furnaces",
    )


def test_another_environments_base_url_is_listed():
    check_rename("""
        --- server.js
        const app = require("express")()
        app.get("/$0v1/kilns", (request, response) => response.end()) // <- target
        --- settings.js
        export const base = "/v1/" // <- target
        --- settings.production.js
        export const base = `${location.origin}/v1/` // <- left
        --- client.js
        import { base } from "./settings"
        export const every = () => fetch(base + "kilns")
    """)


def test_text_shared_with_another_route_is_refused():
    client = """
--- web/api.ts
const KIND = "kilns"
export const every = () => fetch(`/api/${KIND}`)
export const inStudio = () => fetch(`/api/studios/1/${KIND}`)
"""
    assert refusal_of(SERVER + client) == (
        "the text that spells `kilns` is shared with `GET /api/studios/{id}/kilns`",
        {3},
    )


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("wheels", "hidden by"),
        ("a/b", "not one segment"),
        ('x"', "not one segment"),
        ("", "not one"),
        ("..", "not one"),
    ],
)
def test_a_name_that_cannot_work_is_refused(name, reason):
    assert reason in refusal_of(SERVER, name)[0]


def test_a_name_that_takes_another_routes_requests_is_refused():
    reason, lines = refusal_of(
        """
        --- server.js
        const app = require("express")()
        app.get("/kilns/$0hot", (request, response) => response.end())
        app.get("/kilns/:id", (request, response) => response.end())
        --- client.js
        export const main = () => fetch("/kilns/main")
        """,
        "main",
    )
    assert ("would take requests from `GET /kilns/{id}`" in reason, lines) == (True, {1})


@pytest.mark.parametrize(
    "line", ['@app.get("/kilns/{i$0d}")', '@app.get("/kilns/{id}", tags=["ki$0lns"])', '@ap$0p.get("/app")']
)
def test_nothing_else_is_a_segment(line):
    with opened(f"--- main.py\nfrom fastapi import FastAPI\napp = FastAPI()\n{line}\ndef single(id): ...\n") as fixture:
        assert segment_at(*fixture.workspace.locate(fixture.cursor)) is None


def test_a_request_that_only_a_parameter_fits_with_another_method_is_listed():
    check_rename(
        SERVER
        + """
--- web/kilns.ts
export const single = (id) => fetch(`/api/kilns/${id}`) // <- target
export const stale = () => fetch("/api/kilns/fire", { method: "POST" }) // <- left
"""
    )


SECURED = """
--- src/Security.java
import org.springframework.context.annotation.*;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
@Configuration
class Security {
  @Bean Object chain(HttpSecurity http) {
    return http.authorizeHttpRequests(rules -> rules
      .requestMatchers("/api/kilns/**").%s // <- target
      .anyRequest().%s).build();
  }
}
--- src/Kilns.java
import org.springframework.web.bind.annotation.*;
@RestController @RequestMapping("/api/ki$0lns") // <- target
class Kilns {
  @GetMapping("/log") void log() {}
}
"""


@pytest.mark.parametrize("rules", [("authenticated()", "permitAll()"), ("permitAll()", "authenticated()")])
def test_a_security_rule_moves_with_its_routes(rules):
    check_rename(SECURED % rules)


def test_a_route_is_not_moved_out_from_behind_its_guard():
    text = """
        --- server.js
        const app = require("express")()
        app.use("/kilns", (request, response, next) => request.user ? next() : response.sendStatus(401))
        app.get("/$0kilns/log", (request, response) => response.end())
        app.get("/kilns/heat", (request, response) => response.end())
    """
    with opened(text) as fixture:
        answer = planned(fixture)
    assert "`GET /kilns/log` would lose its guard" in answer.refusal and not answer.edits
