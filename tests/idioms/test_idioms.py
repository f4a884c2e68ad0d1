"""One idiom of large projects each: how a client is built, or a router mounted.

A case starts at `=== name`. One with no server gets `SERVER`, whose two prefixes leave no base to be inferred, and one
with no cursor gets `CLIENT`.
"""

import re
from pathlib import Path

import pytest

from fixtures import opened
from seamline.workspace import Position

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/api/v1/pots")
def pots(): ...  # <- target
@app.post("/api/v1/pots")
def add_pot(): ...
@app.get("/api/v2/pots")
def other_pots(): ...
"""
CLIENT = '\n--- web/a.ts\nexport const f = () => fetch("/api/v1/po$0ts")\n'


def cases_in(file):
    parts = re.split(r"^=== (.+)\n", file.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return zip(parts[1::2], parts[2::2], strict=True)


CASES = {name: text for file in sorted(Path(__file__).parent.glob("*.txt")) for name, text in cases_in(file)}


@pytest.mark.parametrize("name", CASES)
def test_the_request_and_its_handler_find_each_other(name):
    text = CASES[name] if CASES[name].startswith("---") else "--- web/a.ts\n" + CASES[name]
    with opened(text + SERVER * ("<- target" not in text) + CLIENT * ("$0" not in text)) as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        assert {fixture.line_of(target.location) for target in answer.targets} == fixture.targets, answer
        assert answer.status == "exact", answer
        place = answer.targets[0].location
        assert fixture.workspace.callers(Position(place.file, place.line, place.column))


def test_a_caller_s_word_takes_a_request_past_the_route_with_a_parameter():
    with opened(CASES["last segment beside parameter"]) as fixture:
        place = fixture.workspace.handler(fixture.cursor).targets[0].location
        callers = fixture.workspace.callers(Position(place.file, place.line, place.column))
        assert [fixture.line_of(one.location) for one in callers] == [("web/b.ts", 2)]


def test_a_page_calls_the_route_that_its_store_s_action_goes_on_to():
    text = CASES["generic store with item route in template"].replace(
        "async function one(id) { await api.one(id) }",
        "async function again(id) { await api.one(id) } async function one(id) { await again(id) }",
    )
    with opened(text + SERVER) as fixture:
        place = fixture.workspace.handler(fixture.cursor).targets[0].location
        callers = fixture.workspace.callers(Position(place.file, place.line, place.column))
        assert ("web/Page.vue", 1) in [fixture.line_of(one.location) for one in callers]


def test_an_unknown_client_s_call_that_two_routes_fit_is_ambiguous():
    with opened('--- web/a.ts\nexport const Page = ({ api }) => api.get("/po$0ts")\n' + SERVER) as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        assert (answer.status, answer.targets, len(answer.candidates)) == ("ambiguous", (), 2)


def test_a_prefix_that_serves_two_methods_stays_a_rival_when_base_and_method_are_unknown():
    client = """--- web/a.ts
import useFetch from "use-http"
export function Page() { const { get } = useFetch(base); get("/po$0ts") }
"""
    with opened(client + SERVER) as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        assert (answer.status, answer.targets, len(answer.candidates)) == ("ambiguous", (), 3)


def test_a_page_does_not_win_because_the_api_serves_its_path_with_two_methods():
    text = """
--- web/a.ts
import useFetch from "use-http"
export function Page() { const { get } = useFetch("/api"); get("/po$0ts") }
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/pots")
def page(): ...
@app.get("/api/pots")
def pots(): ...
@app.post("/api/pots")
def add_pot(): ...
@app.get("/api/pans")
def pans(): ...
"""
    with opened(text) as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        assert (answer.status, answer.targets) == ("ambiguous", ())


def test_a_factory_that_is_handed_its_client_holds_the_site():
    text = """
--- web/service.js
export default (client) => ({ list() { return client.get("/v1/po$0ts") } })
--- web/page.js
import axios from "axios"
import service from "./service"
export const load = () => service(axios.create({ baseURL: "/api" })).list()
"""
    with opened(text + SERVER) as fixture:
        place = fixture.workspace.handler(fixture.cursor).targets[0].location
        callers = fixture.workspace.callers(Position(place.file, place.line, place.column))
        assert [fixture.line_of(one.location) for one in callers] == [("web/service.js", 1)]


def test_methods_that_decorators_choose_among_are_not_all_listed_as_routes():
    text = """
--- api/app.ts
import express from "express"
import { Get } from "some-decorators"
class Pots { @Get("/pots") list() {} private helper() {} }
const app = express(), pots = new Pots()
for (const name of Object.getOwnPropertyNames(Pots.prototype))
  app.get(Reflect.getMetadata("path", pots, name), pots[name])
"""
    with opened(text) as fixture:
        assert "helper" not in [route.name for route in fixture.workspace.routes().routes]


def test_an_empty_dict_of_lists_that_is_passed_on_causes_no_fault():
    text = """
--- api/main.py
from collections import defaultdict
import sqlite3
def fill(groups):
    for name in groups["a"]: pass
    sqlite3.connect("db").execute("select * from pots")
def lo$0ad(): fill(defaultdict(list))
"""
    with opened(text) as fixture:
        assert [table.name for table in fixture.workspace.tables(fixture.cursor).tables] == ["pots"]


@pytest.mark.parametrize(
    "main",
    [
        'if (location.search) configure({ base: "/api/v1" })',
        'document.addEventListener("click", () => configure({ base: "/api/v1" }))',
    ],
)
def test_a_base_that_may_be_set_leaves_the_default_possible(main):
    text = CASES["options that the main module merges into a configuration"]
    with opened(text.replace('configure({ base: "/api/v1" })', main) + SERVER) as fixture:
        assert {target.name for target in fixture.workspace.handler(fixture.cursor).targets} == {"pots", "other_pots"}


def test_a_base_that_the_start_replaces_by_an_unknown_is_not_exact():
    text = CASES["options that the main module merges into a configuration"]
    with opened(text.replace('"/api/v1"', "window.ROOT") + SERVER) as fixture:
        assert fixture.workspace.handler(fixture.cursor).status != "exact"


@pytest.mark.parametrize(
    ("client", "reason"),
    [
        ('const get = (path) => fetch(path)\nexport const load = get.bind(null, "/api/v2/po$0ts")', "bound function"),
        ('--- web/Page.vue\n<template><data-grid source="/api/v2/po$0ts" /></template>', "`<data-grid>`"),
        ('export const load = () => ({ call: { endpoint: "/api/v2/po$0ts", method: "GET" } })', "describe a request"),
    ],
)
def test_a_path_that_was_not_followed_is_not_called_no_request(client, reason):
    with opened(f"--- web/a.ts\n{client}\n{SERVER}") as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        assert (answer.status, [one.name for one in answer.candidates]) == ("unsupported", ["other_pots"])
        assert reason in answer.reason


def test_an_unknown_start_of_an_unknown_client_s_path_is_part_of_its_base():
    client = "--- web/a.ts\nexport const Page = ({ api, root }) => api.get(`${root}/v1/po$0ts`)\n"
    with opened(client + SERVER) as fixture:
        assert [target.name for target in fixture.workspace.handler(fixture.cursor).targets] == ["pots"]


def test_from_spring_6_on_a_mapped_bean_is_no_controller():
    with opened(CASES["mapped bean before Spring 6"].replace("2.7.0", "3.0.0")) as fixture:
        assert not fixture.workspace.routes().routes


def test_spring_data_rest_is_still_named_for_the_routes_of_its_repositories():
    exported = "import org.springframework.data.rest.core.annotation.RepositoryRestResource;\n"
    text = CASES["controller under Spring Data REST's base path"].replace("package a;\n", f"package a;\n{exported}")
    with opened(text) as fixture:
        assert any("Spring Data REST" in caveat for caveat in fixture.workspace.routes().caveats)


def test_a_name_that_maven_does_not_fill_in_is_no_part_of_a_path():
    text = CASES["context path that Maven fills with the artifact's name"].replace("project.artifactId", "other")
    with opened(text) as fixture:
        assert [route.path for route in fixture.workspace.routes().routes] == ["/…/v1/pots"]


@pytest.mark.parametrize(("path", "reached"), [("/api", []), ("/api/pots", ["pots"])])
def test_an_unknown_ending_is_no_query_after_the_base_of_the_api(path, reached):
    server = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/api")
def version(): ...
@app.get("/api/pots")
def pots(): ...
for kind in "a b c d e f g h i j".split():
    app.add_api_route(f"/api/{kind}", version)
"""
    with opened(f'--- web/a.ts\nexport const load = () => fetch("$0{path}" + mystery())\n{server}') as fixture:
        assert [target.name for target in fixture.workspace.handler(fixture.cursor).targets] == reached


@pytest.mark.parametrize(
    ("imported", "is_linked"),
    [
        ('{ env } from "$env/dynamic/private"', False),
        ('{ env } from "$env/dynamic/public"', True),
        ('{ env } from "$env/dynamic/public"\nimport type { Pot } from "$lib/server/pots"', True),
    ],
)
def test_a_server_s_own_prefix_is_not_inferred_for_its_request_of_one_word(imported, is_linked):
    text = f"""
--- web/package.json
{{"devDependencies": {{"@sveltejs/kit": "2"}}}}
--- web/src/routes/api/pots/+server.ts
export const GET = () => Response.json([])
--- web/src/lib/supplier.ts
import {imported}
export const load = () => fetch(`${{env.SUPPLIER}}/po$0ts`)
"""
    with opened(text) as fixture:
        assert bool(fixture.workspace.handler(fixture.cursor).targets) == is_linked
