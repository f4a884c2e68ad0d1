"""Mutation, loops, wrappers and the other parts of the languages that can change a URL, a route or a table."""

import pytest

from fixtures import check_handler, check_routes, check_tables, opened

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/")
def home(): ...
@app.get("/garden/pots")
def old_pots(): ...
@app.get("/garden/v3/pots")
def pots(): ...  # <- target
@app.post("/garden/v3/pots")
def add_pot(): ...
"""
OTHER_ICONS = " | ".join(f"'icon{number}'" for number in range(1_500))

SCRIPTS = {
    "splice": "export function f() { const p = ['', 'garden', 'pots']; p.splice(-1, 0, 'v3'); fe$0tch(p.join('/')) }",
    "item assigned": "export function f() { const p = ['garden', 'v1', 'pots']; p[1] = 'v3'; fe$0tch('/' + p.join('/')) }",
    "deleted key": "export function f() { const o = { method: 'POST' }; delete o['method']; fe$0tch('/garden/v3/pots', o) }",
    "counted loop": """export function f() {
        const p = ['garden', 'v3', 'pots']; let url = ''
        for (let i = 0; i < p.length; i++) url += `/${p[i]}`
        fe$0tch(url) }""",
    "switch that falls through": """function at(n) {
        let url = '/garden'
        switch (n) { case 'new': url += '/v3'; case 'old': url += '/pots'; break; default: url = '/' }
        return url }
        export const f = () => fe$0tch(at('new'))""",
    "text that chooses a result": """function at(kind) { if (kind === 'old') return '/garden/pots'; return '/garden/v3/pots' }
        export const f = () => fe$0tch(at('new'))""",
    "builder in a table of endpoints": """const pots = (version) => `/garden/v3/pots?since=${version}`
        const table = { list: { url: po$0ts, method: 'GET' }, add: { url: pots, method: 'POST' } }
        function clientFor(entries) {
          const client = {}
          for (const key in entries) client[key] = (given) => fetch(entries[key].url(given), { method: entries[key].method })
          return client }
        const shed = clientFor(table)
        export const show = (since) => shed.list(since)
        export const plant = (since) => shed.add(since)""",
    "prototype": """function Shed(root) { this.root = root }
        Shed.prototype.pots = function () { return fetch(this.root + '/po$0ts') }
        export const shed = new Shed('/garden/v3')""",
    "inherited prototype": """function Base(root) { this.root = root }
        Base.prototype.read = function (path) { return fetch(this.root + path) }
        function Shed() { Base.call(this, '/garden/v3') }
        Shed.prototype = Object.create(Base.prototype)
        export const f = () => new Shed().read('/po$0ts')""",
    "property of a function": """function shed() {}
        shed.root = '/garden/v3'
        export const f = () => fetch(shed.root + '/po$0ts')""",
    "tagged template": """const at = (texts, version) => texts[0] + 'v' + version + texts[1]
        export const f = () => fe$0tch(at`/garden/${3}/pots`)""",
    "map filled by statements": """const paths = new Map()
        paths.set('old', '/garden/pots')
        paths.set('new', '/garden/v3/pots')
        export const f = () => fe$0tch(paths.get('new'))""",
    "regular expression": "export const f = () => fe$0tch(`/garden/${'release-v3'.match(/-(v\\d)/)[1]}/pots`)",
    "long union": f"type Icon = {OTHER_ICONS}\nexport const f = () => fetch('/garden/v3/po$0ts')",
    "configured by a helper": """import axios from 'axios'
        const shed = axios.create()
        const point = (client) => { client.defaults.baseURL = '/garden/v3' }
        point(shed)
        export const f = () => shed.get('/po$0ts')""",
    "spread of a client": """import createClient from 'openapi-fetch'
        const shed = { ...createClient({ baseUrl: '/garden' }), name: 'shed' }
        export const f = () => shed.GET('/v3/po$0ts')""",
    "type of a factory's result": """import createClient from 'openapi-fetch'
        const open = (baseUrl: string) => ({ ...createClient({ baseUrl }) })
        export const f = (shed: ReturnType<typeof open>) => shed.GET('/garden/v3/po$0ts')""",
    "blank default that callers replace": """function table(given) {
        const settings = { from: '' }
        for (const key in settings) if (given.hasOwnProperty(key)) settings[key] = given[key]
        return fe$0tch('/' + settings.from) }
        export const f = () => table({ from: 'garden/v3/pots' })""",
    "options repacked for a helper": """const address = (options) => '/garden' + options.path
        const read = ({ path }) => fetch(address({ path }))
        export const f = () => read({ path: '/v3/po$0ts' })""",
    "client named like a collection": """import axios from 'axios'
        export const items = axios.create({ baseURL: '/garden/v3/' })
--- web/b.ts
        import { items } from './a'
        export const f = () => items.get('po$0ts')""",
    "object named like an event": """export const e = { target: { root: '' } }
        export const f = () => fetch(e.target.root + '/po$0ts')
--- web/b.ts
        import { e } from './a'
        e.target.root = '/garden/v3'""",
    "a word in many comments": """import axios from 'axios'
        const shed = axios.create()
        shed.interceptors.request.use((config) => { config.url = '/garden/v3' + config.url; return config })
        export const f = () => shed.get('/po$0ts')"""
    + "".join(f"\n--- web/other{number}.ts\n// interceptors" for number in range(60)),
    "fetcher inside a provider": """import useSWR, { SWRConfig } from 'swr'
        export const Frame = (props) => <SWRConfig value={{ fetcher: (key) => fetch('/garden/v3/' + key) }} {...props} />
        export const Pots = () => useSWR('po$0ts')""",
}


def check_both_ways(text):
    with opened(text) as fixture:
        answer = fixture.workspace.handler(fixture.cursor)
        assert {fixture.line_of(target.location) for target in answer.targets} == fixture.targets, answer
        place = answer.targets[0].location
        assert fixture.workspace.callers(type(fixture.cursor)(place.file, place.line, place.column))


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script(name):
    suffix = "tsx" if "<SWR" in SCRIPTS[name] else "ts"
    check_both_ways(f"{SERVER}--- web/a.{suffix}\n{SCRIPTS[name]}\n")


@pytest.mark.parametrize(
    "body",
    [
        "const o = {}; mystery(o); fe$0tch('/garden/v3/pots', o)",
        "const p = ['', 'garden', 'v3', 'pots']; mystery(p); fe$0tch(p.join('/'))",
        "fe$0tch((mystery() || '/garden') + '/v3/pots')",
        "let url = '/garden/v3/pots'; while (more()) url = '/x' + url; fe$0tch(url)",
    ],
)
def test_what_unknown_code_may_change_is_assumed(body):
    script = f"--- web/a.ts\nimport mystery from 'mystery'\nexport function f(more) {{ {body} }}\n"
    assert "may instead be" in check_handler(SERVER + script, "strong").reason


def test_a_harmless_call_changes_nothing():
    body = "const o = {}; console.log(JSON.stringify(o)); fe$0tch('/garden/v3/pots', o)"
    check_handler(f"{SERVER}--- web/a.ts\nexport function f() {{ {body} }}\n", "exact")


def test_the_root_path_has_callers():
    server = SERVER.replace("  # <- target", "").replace("def home(): ...", "def home(): ...  # <- target")
    check_both_ways(server + "--- web/a.ts\nfetch('$0/')\n")


FASTAPI = "import functools, logging\nfrom fastapi import APIRouter, FastAPI\napp = FastAPI()\n"
ROUTERS = {
    "alias of a decorator": "read = app.get\n@read('/pots')\ndef pots(): ...",
    "list that a class body fills": """
class Paths:
    parts = [""]
    parts.append("pots")
@app.get("/".join(Paths.parts))
def pots(): ...""",
    "factory that logs": """
def made(prefix):
    logging.getLogger("shed").info(prefix)
    return APIRouter(prefix=prefix)
blog = made("/pots")
@blog.get("")
def pots(): ...
app.include_router(blog)""",
    "base constructor called by name": """
class Shed(APIRouter):
    def __init__(self):
        APIRouter.__init__(self, prefix="/pots")
shed = Shed()
@shed.get("")
def pots(): ...
app.include_router(shed)""",
    "one of two wrappers": """
def timed(view):
    @functools.wraps(view)
    def fast(*args): return view(*args)
    @functools.wraps(view)
    def slow(*args): return view(*args)
    return fast if view.__doc__ else slow
def served(path):
    return lambda view: app.get(path)(timed(view))
@served("/pots")
def pots(): ...""",
    "wrapper without wraps": """
def timed(view):
    def wrapper(request): return view(request)
    return wrapper
@app.get("/pots")
@timed
def pots(request): ...""",
}


@pytest.mark.parametrize("name", ROUTERS)
def test_a_router(name):
    check_routes(f"--- testing/main.py\n{FASTAPI}{ROUTERS[name]}\n", ["GET /pots pots"])


def test_hundreds_of_routes_from_a_loop():
    code = "def pot(): ...\nfor n in range(600):\n    app.add_api_route(f'/p{n}', pot)\n"
    check_routes(f"--- main.py\n{FASTAPI}{code}", [f"GET /p{n} pot" for n in range(600)])


def test_a_prefix_among_unknown_keywords_is_not_taken_for_none():
    code = (
        "import site_config\nshed = APIRouter(**site_config.load())\n@shed.get('/pots')\ndef pots(): ...  # <- target\n"
    )
    text = f"--- main.py\n{FASTAPI}{code}app.include_router(shed)\n--- a.ts\nfetch('/po$0ts')\n"
    assert "prefix" in check_handler(text, "strong").reason


def test_many_routers_that_constructors_mount():
    paths = [f"/bed{number}" for number in range(80)]
    check_routes(
        f"""--- server.ts
import express, {{ Router }} from 'express'
class Bed {{
  router = Router()
  constructor() {{ for (const verb of ['get', 'put', 'post']) this.router[verb]('/', this.safe(this.dig.bind(this))) }}
  safe(work) {{ return (req, res) => work(req, res) }}
  dig(req, res) {{ res.json(1) }}
}}
class Garden {{
  router = Router()
  constructor() {{ for (const path of {paths}) this.router.use(path, new Bed().router) }}
}}
express().use(new Garden().router)
""",
        [f"{verb} {path} dig" for path in paths for verb in ("GET", "PUT", "POST")],
    )


def test_a_handler_on_an_alias_of_the_exports():
    check_both_ways("""
--- pots.js
const pots = module.exports
pots.list = function (req, res) { res.json([]) }  // <- target
--- server.js
const express = require('express')
express().get('/pots', require('./pots').list)
--- web/a.ts
fetch('/po$0ts')
""")


def test_a_wrapper_that_hands_on_another_object_than_the_request():
    check_both_ways("""
--- package.json
{"dependencies": {"next": "15"}}
--- lib/session.ts
export const withSession = (work) => async (request) => { const user = await whoIs(); return work({ user }) }
--- app/api/pots/route.ts
import { withSession } from '../../../lib/session'
export const GET = withSession(async ({ user }) => Response.json(user)) // <- target
--- app/page.tsx
export const list = () => fetch('/api/po$0ts')
""")


def test_a_closing_handler_that_answers_with_an_error_serves_nothing():
    check_routes(
        """--- server.ts
import express from 'express'
class Missing extends Error { code = 404 }
const app = express()
app.get('/api/pots', function pots(req, res) { res.json([]) })
app.use('/api', (req, res) => { const error = new Missing(); res.status(error.code).send(error) })
""",
        ["GET /api/pots pots"],
    )


MODELS = """--- shed.py
import functools, re
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, declared_attr, mapped_column
class Base(DeclarativeBase):
    @declared_attr.directive
    def __tablename__(cls):
        return re.sub(r"([a-z])([A-Z])", r"\\1_\\2", cls.__name__).lower()
class ClayPot(Base):
    id: Mapped[int] = mapped_column(primary_key=True)
class Visit(Base):
    id: Mapped[int] = mapped_column(primary_key=True)
"""


def test_a_decorator_supplies_the_session_and_has_tables_of_its_own():
    code = """
def in_session(work):
    @functools.wraps(work)
    def wrapper(*args, **kwargs):
        session = Session()
        session.add(Visit())
        return work(*args, db=session, **kwargs)
    return wrapper
@in_session
def all_pots(db=None): return db.query(ClayPot).all()
def po$0ts(): return all_pots()
"""
    answer = check_tables(MODELS + code, {"clay_pot": "read", "visit": "write"})
    assert [table.name for table in answer.tables if table.injected] == ["visit"]


def test_recursion_with_a_growing_list_ends():
    code = """
class Left: ...
class Right: ...
def wa$0lk(db: Session, steps, turn):
    if turn: return walk(db, [*steps, Left()], turn.next)
    if turn is None: return walk(db, [*steps, Right()], turn.next)
    return db.query(ClayPot).all()
"""
    assert not check_tables(MODELS + code, {"clay_pot": "read"}).caveats


def test_a_python_client_behind_getattr_is_among_the_callers():
    check_both_ways(f"""{SERVER}--- api/tests/test_pots.py
from fastapi.testclient import TestClient
from main import app
class Lazy:
    def __getattr__(self, name): return getattr(TestClient(app), name)
client = Lazy()
def test_pots():
    client.get("/garden/v3/po$0ts")
""")


@pytest.mark.parametrize(
    "helpers",
    [
        "function add(parts) { parts.push('pots') }",
        "function add(parts: string[]) { parts.push('pots') }",
        "function put(parts, one) { parts.push(one) }\nfunction add(parts) { put(parts, 'pots') }",
    ],
)
def test_a_helper_that_sends_nothing_still_fills_the_list_that_it_is_handed(helpers):
    sender = "export function load() { const parts = []; add(parts); fetch($0'/api/' + parts.join('/')) }"
    with opened(f"--- web/a.ts\n{helpers}\n{sender}\n") as fixture:
        assert fixture.workspace.handler(fixture.cursor).url == "/api/pots"


def test_a_function_that_builds_a_name_may_read_that_name():
    server = """--- main.py
from fastapi import FastAPI
def note():
    return len(settings)
def load():
    found = {"prefix": "/api", "size": note()}
    return found
settings = load()
app = FastAPI()
@app.get(settings["prefix"] + "/pots")
def pots(): ...
"""
    with opened(server) as fixture:
        assert [route.path for route in fixture.workspace.routes().routes] == ["/api/pots"]


def test_a_class_that_is_known_only_by_its_base_may_be_a_subclass():
    server = """--- main.py
from fastapi import FastAPI
from plugins import configured
class Door:
    def api(self): return None
class Gate(Door):
    def api(self):
        inner = FastAPI()
        @inner.get("/open")
        def swing(): ...
        return inner
def door_class() -> type[Door]:
    return configured("door")
def create():
    app = FastAPI()
    if inner := door_class()().api():
        app.mount("/door", inner)
    return app
"""
    with opened(server) as fixture:
        assert [route.path for route in fixture.workspace.routes().routes] == ["/door/open"]
