import subprocess

import pytest

from fixtures import opened
from seamline.answers.broken import renamed
from seamline.answers.findings import findings, findings_since

API = """
--- api/main.py
from fastapi import APIRouter, FastAPI
app = FastAPI()
@app.get("/api/books")
def books(): ...
@app.get("/api/books/{id}/cover")
def cover(id): ...
@app.get("/api/loans")
def loans(): ...
@app.get("/api/loan")
def latest_loan(): ...
@app.post("/api/jobs/start")
def start(): ...
"""


def check(text, withheld=0):
    """The marked lines are all the findings."""
    with opened(text) as fixture:
        answer = findings(fixture.workspace.analysis)
        assert sorted(fixture.line_of(finding.location) for finding in answer.findings) == sorted(fixture.targets)
        assert sum(group.count for group in answer.withheld) == withheld, answer.withheld
        return answer


def test_many_broken_requests_under_one_prefix_are_all_found():
    calls = "".join(f'fetch("/api/people/{name}") // <- target\n' for name in "abcdef")
    assert {finding.prefix for finding in check(f"{API}--- web/a.ts\n{calls}").findings} == {"/api/people"}


@pytest.mark.parametrize("origin", ["", "http://localhost:8000", "${process.env.SERVER}"])
def test_a_wrong_base_is_one_finding_at_its_text(origin):
    client = f"""--- web/a.ts
const BASE = `{origin}/apis` // <- target
export const a = () => fetch(BASE + "/books")
export const b = () => fetch(BASE + "/loans")
export const c = () => fetch(BASE + "/jobs/start", {{ method: "POST" }})
"""
    [finding] = check(API + client).findings
    assert finding.fix.text == "api" and "2 other requests" in finding.message


def test_an_unknown_base_is_judged_by_its_other_requests():
    client = """--- web/a.ts
const ours = process.env.SERVER, theirs = process.env.SHOP
export const a = () => fetch(`${ours}/books`)
export const b = () => fetch(`${ours}/jobs/stop`, { method: "POST" }) // <- target
export const c = () => fetch(`${theirs}/api/baskets`)
"""
    check(API + client, withheld=1)


def test_an_unknown_may_be_a_word_but_not_two_where_a_route_takes_it_as_a_parameter():
    server = '@app.get("/api/{kind}")\ndef any_kind(kind): ...\n@app.put("/api/shelf")\ndef shelve(): ...\n'
    client = """--- web/a.ts
export const put = (kind) => fetch(`/api/${kind}`, { method: "PUT" })
export const post = (kind) => fetch(`/api/${kind}`, { method: "POST" }) // <- target
"""
    check(API + server + client, withheld=1)


def test_a_key_that_a_shared_fetcher_sends_is_reported_where_it_is_written():
    client = """--- web/App.tsx
import axios from "axios"
import useSWR, { SWRConfig } from "swr"
const http = axios.create({ baseURL: window.root ?? "/api/" })
export const App = () => <SWRConfig value={{ fetcher: (key) => http.get(key) }} />
export const Books = () => useSWR("books")
export const Loans = () => useSWR("lonas") // <- target
"""
    check(API + client)


def test_an_unknown_is_not_stretched_so_that_a_parameter_swallows_the_next_word():
    server = '@app.get("/api/books/files/{shelf}/{name}")\ndef stored(shelf, name): ...\n'
    client = """--- web/a.ts
export const a = (id) => fetch(`/api/books/${id}/blurb`) // <- target
export const b = (shelf, name) => fetch(`/api/books/filez/${shelf}/${name}`) // <- target
"""
    check(API + '@app.get("/api/books/{id}/pages/{page}")\ndef page(id, page): ...\n' + server + client)


def test_a_server_in_another_language_excuses_nothing_where_most_requests_arrive():
    client = '--- web/a.ts\nfetch("/api/books")\nfetch("/api/loans")\nfetch("/api/plugins") // <- target\n'
    check(API + client + "--- tool.js\nrequire('restify')\n")


def test_an_unknown_folder_before_the_path_does_not_hide_a_slip():
    client = """--- web/a.ts
const under = (path) => (window.folder ? `/${window.folder}${path}` : path)
export const a = () => fetch(under("/api/books"))
export const b = () => fetch(under("/api/jobs/stort"), { method: "POST" }) // <- target
"""
    check(API + "import kit\napp.include_router(kit.router)\n" + client)


def test_a_server_that_mirrors_another_ones_paths_does_not_call_itself():
    calls = "".join(
        f'def {name}(): requests.get("http://localhost:9000/{name}")\n' for name in ("books", "loans", "loan")
    )
    check(f"{API}--- api/upstream.py\nimport requests\n{calls}", withheld=3)


def test_unread_routes_cover_a_path_whose_first_word_a_gateway_may_strip():
    server = 'import kit\napp.include_router(kit.router, prefix="/accounts")\n'
    check(API + server + '--- web/a.ts\nfetch("/api/books")\nfetch("/api/accounts/new")\n', withheld=1)


def test_a_shorter_route_is_not_named_as_taking_other_methods():
    client = '--- web/a.ts\nexport const a = (id) => fetch(`/api/pots/${id}/`, { method: "DELETE" }) // <- target\n'
    [finding] = check(API + '@app.get("/api/pots/")\ndef pots(): ...\n' + client).findings
    assert finding.code == "no-route"


def test_one_path_that_is_sent_often_does_not_make_its_base_ours():
    calls = "".join(f"export const {name} = () => fetch(`${{process.env.SHOP}}/api/looks`)\n" for name in "abcd")
    check(f"{API}--- web/a.ts\n{calls}", withheld=4)


def test_a_configuration_without_text_still_says_which_keys_it_lacks():
    client = """--- web/kit.ts
export const configured = (given = {}) => ({ ...given })
--- web/a.ts
import { configured } from "./kit"
export function start() {
  const config = configured({ strict: true })
  return fetch(config.mirror ? "/api/books" : "/api/boks") // <- target
}
"""
    check(API + client)


def test_a_url_that_callers_may_replace_does_not_excuse_the_default():
    check(API + '--- web/a.ts\nexport const a = (options) => fetch(options?.url ?? "/api/boks") // <- target\n')


RESOURCES = """--- web/resource.ts
export abstract class Resource {
  abstract path: string
  all() { return fetch(this.path) }
  clear() { return fetch(this.path, { method: "DELETE" }) }
}
--- web/api.ts
import { Resource } from "./resource"
export class Books extends Resource { path = "/api/books" }
export class Loans extends Resource { path = "/api/loans" }
"""


def test_a_base_class_is_reported_at_the_subclass_or_the_call_that_is_wrong():
    uses = """export class Fines extends Resource { path = "/api/fines" } // <- target
--- web/page.ts
import { Books, Loans } from "./api"
export const show = () => new Books().all()
export const reset = () => new Loans().clear() // <- target
"""
    check(API + '@app.delete("/api/books")\ndef clear(): ...\n' + RESOURCES + uses)


def test_a_comment_at_the_request_silences_a_finding_at_its_constant():
    check(API + '--- web/a.ts\nconst PATH = "/api/boks"\n\nexport const a = () => fetch(PATH) // seamline-ignore\n')


@pytest.mark.parametrize(
    ("server", "path", "outcome"),
    [
        ("import kit\napp.include_router(kit.router)", "/api/plugins", "withheld"),
        ("import kit\napp.include_router(kit.router)", "/api/boks", "found"),
        ("import kit\napp.include_router(kit.router)", "/api/jobs/all", "found"),
        ("import kit\nother = FastAPI()\nother.include_router(kit.router)", "/api/plugins", "found"),
        ("--- old.py\nimport chalice", "/api/plugins", "withheld"),
        ("from starlette.staticfiles import StaticFiles\napp.mount('/', StaticFiles())", "/api/plugins", "found"),
        ("from starlette.staticfiles import StaticFiles\napp.mount('/api/x', StaticFiles())", "/api/x/a", "served"),
        ("@app.get('/{rest:path}')\ndef page(rest): ...", "/api/plugins", "found"),
        ("@app.get('/{rest:path}')\ndef page(rest): ...", "/about", "withheld"),
        ("@app.get('/api/{rest:path}')\ndef missing(rest): raise KeyError", "/api/plugins", "found"),
        ("@app.get('/api/{rest:path}')\ndef stored(rest): return open(rest)", "/api/plugins", "served"),
    ],
)
def test_only_what_covers_a_path_excuses_it(server, path, outcome):
    mark = "// <- target" if outcome == "found" else ""
    check(f'{API}{server}\n--- web/a.ts\nfetch("{path}") {mark}\n', withheld=outcome == "withheld")


@pytest.mark.parametrize(
    ("catch_all", "is_found"),
    [
        ('app.all("*", (_, res) => res.sendFile("index.html"))', True),
        ('express().all("*", (req, res) => relay(req, res))', True),
        ('app.all("*", (req, res) => relay(req, res))', False),
    ],
)
def test_a_catch_all_excuses_a_path_only_if_it_reads_it_in_the_same_application(catch_all, is_found):
    server = f"""--- server.js
const express = require("express"), relay = require("relay"), app = express()
app.post("/api/pots/glaze", (req, res) => res.end())
{catch_all}
--- web/a.ts
fetch("/api/pots/glazes", {{ method: "POST" }}) {"// <- target" * is_found}
"""
    check(server, withheld=not is_found)


FASTAPI = """--- main.py
import uuid
from typing import Annotated
from fastapi import Depends, FastAPI, Path
app = FastAPI()
@app.get("/users/{id}")
def user(%s): ...
"""
SPRING = """--- src/main/java/a/Users.java
package a;
import org.springframework.web.bind.annotation.*;
@RestController class Users { @GetMapping("/users/{id}") String user(%s) { return ""; } }
"""
NEST = """--- main.ts
import { Controller, Get, Module, Param, ParseIntPipe, ParseUUIDPipe } from "@nestjs/common"
import { NestFactory } from "@nestjs/core"
@Controller("users") class Users { @Get(":id") user(%s) {} }
@Module({ controllers: [Users] }) class App {}
NestFactory.create(App)
"""
FLASK = '--- main.py\nfrom flask import Flask\napp = Flask("a")\n@app.get("/users/<id>")\ndef user(%s): ...\n'


@pytest.mark.parametrize(
    ("server", "parameter", "refuses"),
    [
        (FASTAPI, "id: uuid.UUID", True),
        (FASTAPI, "id: Annotated[int, Path(gt=0)]", True),
        (FASTAPI, "id: int | str", False),
        (FASTAPI, "id: int = Depends(lambda id: 1)", False),
        (SPRING, '@PathVariable("id") Long number', True),
        (SPRING, "@PathVariable String id", False),
        (NEST, '@Param("id", new ParseUUIDPipe()) id: string', True),
        (NEST, '@Param("id") id: number', False),
        (FLASK, "id: int", False),
    ],
    ids=lambda value: "" if "\n" in str(value) else None,
)
def test_a_word_is_no_value_of_a_typed_parameter(server, parameter, refuses):
    check(server % parameter + f'--- web/a.ts\nfetch("/users/12")\nfetch("/users/me") {"// <- target" * refuses}\n')


def commit(root):
    for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm start"):
        subprocess.run(["git", *command.split()], cwd=root, check=True)


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize(
    ("edit", "fix"),
    [
        (('"/api/loan"', '"/api/newest"'), "newest"),
        (('"/api/loan"', '"/api/desk/loan"'), "desk/loan"),
        (('@app.get("/api/loan")', ""), None),
    ],
)
def test_the_fix_follows_the_handler_and_never_offers_its_neighbour(edit, fix, is_saved):
    with opened(API + '--- web/a.ts\nfetch("/api/loan")\n') as fixture:
        server = fixture.root / "api/main.py"
        edited = server.read_text().replace(*edit)
        if is_saved:
            commit(fixture.root)
            server.write_text(edited)
            fixture.workspace.changed_on_disk([server.as_posix()])
        else:
            fixture.workspace.set_buffer(server.as_posix(), edited)
        [finding] = findings(fixture.workspace.analysis, with_history=True).findings
    assert (finding.fix and finding.fix.text) == fix


def test_the_fix_follows_a_view_sets_action_and_reads_the_old_routes_once(monkeypatch):
    text = """--- shop/views.py
from rest_framework.decorators import action
from rest_framework.viewsets import ViewSet
class Pots(ViewSet):
    @action(detail=False, url_path="fired")
    def done(self, request): ...
--- shop/urls.py
from rest_framework.routers import SimpleRouter
from shop.views import Pots
router = SimpleRouter()
router.register("api/pots", Pots, basename="pots")
urlpatterns = router.urls
--- shop/settings.py
ROOT_URLCONF = "shop.urls"
--- web/a.ts
fetch("/api/pots/fired/")
"""
    with opened(text) as fixture:
        views = fixture.root / "shop/views.py"
        fixture.workspace.set_buffer(views.as_posix(), views.read_text().replace("fired", "baked"))
        [finding] = findings(fixture.workspace.analysis, with_history=True).findings
        assert finding.fix.text == "baked"
        monkeypatch.delattr(renamed, "analysis_before")
        assert findings(fixture.workspace.analysis, with_history=True).findings == (finding,)


def test_since_leaves_out_old_findings_wherever_they_have_moved():
    with opened(API + '--- web/a.ts\nfetch("/api/boks")\nfetch("/api/gone")\n') as fixture:
        commit(fixture.root)
        (fixture.root / "web/a.ts").write_text('\nfetch("/api/boks")\n')
        (fixture.root / "web/b.ts").write_text('fetch("/api/gone")\nfetch("/api/boks")\n')
        fixture.workspace.changed_on_disk([(fixture.root / "web").as_posix()])
        [finding] = findings_since(fixture.workspace.analysis, "HEAD").findings
        assert fixture.line_of(finding.location) == ("web/b.ts", 2)


def test_before_the_first_commit_every_finding_is_new():
    with opened(API + '--- web/a.ts\nfetch("/api/boks")\n') as fixture:
        subprocess.run(["git", "init", "-q"], cwd=fixture.root, check=True)
        [finding] = findings_since(fixture.workspace.analysis, "HEAD").findings
        assert fixture.line_of(finding.location) == ("web/a.ts", 1)


def test_a_host_that_a_record_names_is_another_server():
    calls = "".join(f"export const {name} = (to) => fetch(`https://${{to.host}}/api/bookz`)\n" for name in "abcdef")
    check(f"{API}--- web/a.ts\n{calls}", withheld=6)


def test_a_post_to_a_page_with_form_actions_is_served():
    check("""
--- package.json
{"devDependencies": {"@sveltejs/kit": "2"}}
--- svelte.config.js
export default {}
--- src/routes/api/pots/+server.ts
export const POST = () => new Response()
--- src/routes/pots/+page.server.ts
export const actions = { water: async () => ({}) }
--- src/lib/pots.ts
export const water = () => fetch("/pots?/water", { method: "POST" })
export const plant = () => fetch("/api/pots", { method: "POST" })
""")


@pytest.mark.parametrize(("answered", "mark"), [("{ theme: 1 }", "// <- target"), ("new Store().look", "")])
def test_an_object_that_outlives_the_request_may_have_more_fields(answered, mark):
    check(f"""
--- server.ts
import express from "express"
class Store {{ constructor() {{ this.look = {{ theme: 1 }} }} }}
express().get("/api/look", (req, res) => res.json({answered}))
--- web/a.ts
export async function font() {{
  const look = await (await fetch("/api/look")).json()
  return look.font {mark}
}}
""")


SECURED = """--- src/main/java/a/Pots.java
package a;
import org.springframework.web.bind.annotation.*;
@RestController class Pots { @GetMapping("/api/pots") String all() { return ""; } }
--- src/main/java/a/Security.java
package a;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
class Security { Object chain(HttpSecurity http) { return http%s.build(); } }
--- web/a.ts
fetch("/api/pots")
"""


@pytest.mark.parametrize(
    ("chain", "is_served"),
    [
        ('.logout(out -> out.logoutUrl("/api/door").permitAll())', True),
        ('.formLogin().loginProcessingUrl("/api/door").and().csrf().disable()', True),
        ('.formLogin(form -> form.loginPage("/api/door"))', True),
        ('.formLogin(form -> form.loginPage("/api/door").loginProcessingUrl("/api/gate"))', False),
        ('.formLogin().loginProcessingUrl("/api/door").disable()', False),
        ('.logout(out -> out.logoutUrl("/api/door")).logout(AbstractHttpConfigurer::disable)', False),
    ],
)
def test_spring_security_answers_the_paths_that_it_is_given(chain, is_served):
    check(SECURED % chain + f'fetch("/api/door", {{ method: "POST" }}) {"" if is_served else "// <- target"}\n')


@pytest.mark.parametrize(
    ("state", "is_open"),
    [
        ('const form = { id: "" }', True),
        ('const old = null, form = { id: old?.id || "" }', True),
        ('const EMPTY = ""\nconst form = { id: EMPTY }', False),
    ],
)
def test_state_that_starts_empty_may_be_filled_in(state, is_open):
    client = f"""--- web/a.ts
{state}
export const save = () => fetch(`/api/books/${{form.id}}`, {{ method: "PUT" }}) {"" if is_open else "// <- target"}
"""
    check(API + '@app.put("/api/books/{id}")\ndef save(id): ...\n' + client, withheld=is_open)


def test_callers_that_fill_in_a_parameter_do_not_repeat_the_finding():
    client = """--- web/Shelf.svelte
<script>
  let rows = []
  function add() { rows = [...rows, { id: `new-${Date.now()}` }] }
  async function show(row) {
    await fetch(`/api/book/${row.id}/cover`) // <- target
  }
</script>
<button on:click={add} />
<button on:click={() => show({ id: `new-${Date.now()}` })} />
"""
    [finding] = check(API + client).findings
    assert "other request" not in finding.message


def test_a_broken_request_whose_url_may_be_another_is_counted_as_withheld():
    check(f'{API}--- web/a.ts\nfetch("/api/" + (window.flag ? "bokos" : window.kind))\n', withheld=1)


def test_a_route_whose_path_is_computed_excuses_other_resources_but_no_misspelling():
    check(
        API
        + """import os
@app.get(os.environ["REPORTS"])
def reports(): ...
--- web/a.ts
fetch("/api/books")
fetch("/api/reports")
fetch("/api/boooks") // <- target
""",
        withheld=1,
    )


def test_a_path_that_a_server_in_an_unread_language_spells_is_withheld():
    rest = """--- shelves/router.go
func routes(api *gin.RouterGroup) { api.GET("/shelves/:id", show); log.Print("no", "/people") }
--- shelves/router_test.go
func TestRoutes() { get("/people") }
--- web/a.ts
fetch("/api/books")
fetch("/api/shelves/3")
fetch("/api/people") // <- target
"""
    [group] = check(API + rest, withheld=1).withheld
    assert "shelves/router.go" in group.reason


def test_a_helper_registers_routes_on_a_router_that_the_loader_sets_on_its_module():
    check("""--- app.py
import importlib.util
from pathlib import Path
from flask import Blueprint, Flask
app = Flask(__name__)
for path in (Path(__file__).parent / "pages").glob("*.py"):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    page = importlib.util.module_from_spec(spec)
    page.router = Blueprint(path.stem, path.stem)
    spec.loader.exec_module(page)
    app.register_blueprint(page.router, url_prefix="/api")
--- pages/books.py
@router.get("/books/<id>")
def book(id): ...
def add_notes(prefix):
    @router.get(f"{prefix}/notes")
    def notes(id): ...
add_notes("/books/<id>")
--- web/a.ts
fetch("/api/books/3/notes")
fetch("/api/books/3/nottes") // <- target
""")


def test_a_dotted_name_is_a_misspelling_only_part_by_part():
    server = """import os
@app.get("/api/shop.example.org/books")
def shop(): ...
@app.get(os.environ["OTHERS"])
def others(): ...
--- web/a.ts
fetch("/api/books")
fetch("/api/my.shop.example.org/books")
fetch("/api/club.example.org/books")
fetch("/api/shopp.example.org/books") // <- target
"""
    check(API + server, withheld=2)
