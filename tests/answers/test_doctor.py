import pytest

from fixtures import opened
from seamline.answers.gaps import libraries
from seamline.answers.gaps.report import doctor
from seamline.answers.gaps.requests import requests_answer
from seamline.rules.analysis import Rules
from seamline.rules.library import Library
from seamline.workspace import Position

API = """
--- api/main.py
from fastapi import APIRouter, FastAPI
app = FastAPI()
@app.get("/api/books")
def books(): ...
"""
CALLED = '\n--- web/books.ts\nexport const all = () => fetch("/api/books")\n'


def gaps(text):
    """Each as its code, line, count and message."""
    with opened(text) as fixture:
        answer = doctor(fixture.workspace.analysis)
        return [
            (gap.code, gap.location and fixture.line_of(gap.location), gap.count, gap.message) for gap in answer.gaps
        ]


def test_an_application_that_was_read_in_full_has_no_gaps():
    others = """
export const send = (url: string) => fetch(url)
export const weather = () => fetch("https://weather.example/today")
export const words = () => fetch("/locales/en.json")
--- web/books.test.ts
fetch("/api/nowhere")
"""
    with opened(API + CALLED + others) as fixture:
        answer = doctor(fixture.workspace.analysis)
    coverage = answer.coverage
    assert answer.gaps == ()
    assert (coverage.routes, coverage.resolved, coverage.external, coverage.unresolved) == (1, 1, 2, 0)


@pytest.mark.parametrize(
    ("text", "code", "place", "word"),
    [
        ("--- notes.txt\n", "no-server", None, "no Python"),
        (CALLED, "no-server", None, "another folder"),
        (CALLED + "--- app.py\nimport os\nimport chalice\n", "unmodelled-library", ("app.py", 2), "Chalice"),
        (API + "--- db.js\nconst shelf = require('bookshelf')", "unmodelled-library", ("db.js", 1), "Bookshelf"),
        (API + "--- A.java\nimport io.ebean.DB;\nclass A {}", "unmodelled-library", ("A.java", 1), "Ebean"),
        ("--- app.py\nfrom flask import Flask\n", "no-routes", ("app.py", 1), "Flask"),
        (API + "lost = APIRouter()\n@lost.get('/a')\ndef a(): ...", "unmounted-router", ("api/main.py", 6), "/a"),
        (API + "import kit\napp.include_router(kit.router, prefix='/k')", "unread-routes", ("api/main.py", 6), "`/k`"),
        (API + CALLED + "--- web/blob.js\n\0", "skipped-file", ("web/blob.js", 1), "binary"),
        (API + CALLED + "--- web/package.json\n{", "unreadable-config", ("web/package.json", 1), "package.json"),
        (API + "--- seamline.toml\nhost = 1", "unreadable-config", ("seamline.toml", 1), "`host`"),
    ],
)
def test_a_gap_names_its_cause_and_place(text, code, place, word):
    [(found_code, found_place, _, message)] = gaps(text)
    assert (found_code, found_place) == (code, place) and word in message


@pytest.mark.parametrize(
    "text",
    [
        "--- api/jobs.py\n# we left chalice behind\n",
        "--- api/jobs.py\nimport chalice\n--- api/chalice.py\n",
        "--- tests/test_old.py\nimport chalice\n",
        "--- web/types.ts\nimport type { Model } from 'bookshelf'\n",
        "--- db.js\nrequire('bookshelf')\n--- seamline.toml\nignoreFindings = ['unmodelled-library']",
    ],
)
def test_a_library_that_is_only_named_is_no_gap(text):
    assert gaps(API + text) == []


def test_the_list_of_libraries_yields_to_the_catalogue():
    def names(*declared):
        model = Library("typescript")
        model.declare(*declared)
        return {known.name for known in libraries._without_model(Rules([model]), "server")}

    assert names() - names("restify.createServer") == {"restify"}
    assert names() - names("polka/router", "restify-errors") == {"Polka"}


def test_unresolved_requests_are_grouped_by_cause_and_the_costliest_comes_first():
    client = """
export const lost = () => fetch("/other/page")
const base = process.env.BILLING_URL
export const a = () => fetch(`${base}/invoices`)
export const b = () => fetch(`${base}/refunds`)
"""
    first, second = [gap for gap in gaps(API + CALLED + client) if gap[0] == "unresolved-requests"]
    assert first[2] == 2 and "BILLING_URL" in first[3]
    assert second[1:3] == (("web/books.ts", 3), 1)


def test_paths_that_reach_no_known_client_are_noticed():
    names = ("loans", "fines", "holds")
    api = "".join(f'@app.get("/api/{name}/{{id}}")\ndef {name}(id): ...\n' for name in names)
    calls = "".join(f"export const {name} = (id) => courier.ask(`/{name}/${{id}}`)\n" for name in names)
    for source, expected in (("~/generated", "unfollowed-urls"), ("courier", "unmodelled-library")):
        [(code, place, count, _)] = gaps(f"{API}{api}--- web/desk.ts\nimport courier from '{source}'\n{calls}")
        assert (code, place, count) == (expected, ("web/desk.ts", 2), 3)


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("vite.config.ts", 'export const %s = "/api/%s"'),
        ("Help.tsx", "export const %s = () => <code>curl http://localhost/api/%s </code>"),
        ("labels.ts", 'export const %s = { "/api/%s": "open" }'),
        ("guard.ts", 'export const %s = (path) => path.startsWith("/api/%s")'),
        ("urls.ts", 'export const %s = { spare_%s: "/api/%s" }'),
        ("logged.ts", 'export const %s = ["/api/%s"]'),
        ("menu.ts", 'export const %s = { to: "/%s" }'),
    ],
)
def test_a_path_that_is_only_shown_or_compared_is_no_sign_of_a_lost_client(file, line):
    names = ("loans", "fines", "holds")
    api = "".join(f'@app.get("/api/{name}")\ndef {name}(): ...\n' for name in names)
    assert (
        gaps(f"{API}{api}{CALLED}--- web/{file}\n" + "".join(line.replace("%s", name) + "\n" for name in names)) == []
    )


def test_requests_are_listed_with_their_route_or_reason():
    with opened(API + CALLED + 'fetch("/api/boks")\nfetch("https://other.example/a")') as fixture:
        every = requests_answer(fixture.workspace.analysis).requests
        [unresolved] = requests_answer(fixture.workspace.analysis, only_unresolved=True).requests
    assert [(row.status, row.route, row.external) for row in every] == [
        ("exact", "/api/books", False),
        ("no-match", None, False),
        ("no-match", None, True),
    ]
    assert unresolved.url == "/api/boks" and "no route serves" in unresolved.reason


def test_a_gap_is_a_caveat_of_the_answers_that_it_bears_on():
    text = API + '--- old.py\nimport chalice\nimport pony.orm\n--- web/a.ts\nfetch("/api/$0old")'
    with opened(text) as fixture:
        workspace = fixture.workspace
        for answer, name in [
            (workspace.routes(), "Chalice"),
            (workspace.handler(fixture.cursor), "Chalice"),
            (workspace.models(), "Pony"),
        ]:
            [caveat] = answer.caveats
            assert name in caveat and "old.py" in caveat


def test_an_empty_answer_says_what_may_hide_a_request():
    text = API.replace("def books", "def $0books") + '--- web/a.ts\nimport ask from "needle"\nask.later("/api/books")\n'
    with opened(text) as fixture:
        client, spelled = fixture.workspace.trace(fixture.cursor, "up").caveats
        [at_the_call] = fixture.workspace.handler(Position(f"{fixture.root.as_posix()}/web/a.ts", 1, 14)).caveats
    assert "needle" in client and client == at_the_call and "web/a.ts:2" in spelled


@pytest.mark.parametrize(("depth", "is_cut_short"), [(7, False), (9, True)])
def test_a_search_among_callers_that_stops_at_its_limit_is_a_gap(depth, is_cut_short):
    wrappers = "".join(f"export const send{n + 1} = (url) => send{n}(url)\n" for n in range(depth))
    text = f"\n--- web/send.ts\nexport const send0 = (url) => fetch(url)\n{wrappers}send{depth}('/api/books')\n"
    assert ("budget" in [code for code, *_ in gaps(API + text)]) == is_cut_short


@pytest.mark.parametrize(("count", "is_cut_short"), [(16, False), (17, True), (41, True)])
def test_objects_past_the_limit_are_a_gap(count, is_cut_short):
    made = "".join(f"export const shelf{n} = new Shelf('/api/books?shelf={n}')\n" for n in range(count))
    text = f"\n--- web/shelf.ts\nclass Shelf {{ constructor(private url) {{}} all() {{ fetch(this.url) }} }}\n{made}"
    assert ("budget" in [code for code, *_ in gaps(API + text)]) == is_cut_short


CADDY_PREFIXES = "".join(f"handle_path /p{number}/* {{\nreverse_proxy api:8000\n}}\n" for number in range(600))


@pytest.mark.parametrize(
    ("file", "configuration", "word"),
    [
        ("Caddyfile", "(loop) {\nimport loop\n}\n:80 {\nimport loop\nreverse_proxy api:8000\n}\n", "nested"),
        ("Caddyfile", ":80 {\n" + "respond /health 200\n" * 2001 + "}\n", "directives"),
        ("Caddyfile", ":80 {\n" + CADDY_PREFIXES + "}\n", "prefixes"),
        ("nginx.conf", "server {" + "location /a {" * 20 + "proxy_pass http://api/;" + "}" * 21, "nested"),
    ],
    ids=["snippet that imports itself", "long site", "many prefixes", "deep locations"],
)
def test_a_proxy_past_a_limit_is_a_gap(file, configuration, word):
    ((code, place, _, message),) = gaps(f"{API}{CALLED}--- {file}\n{configuration}\n")
    assert (code, place) == ("budget", (file, 1))
    assert word in message


@pytest.mark.parametrize("path", ['"/api/:a?/:b?/:c?/:d?/:e?/:f?"', r"/^\/api(a|b)(c|d)(e|f)(g|h)(i|j)(k|l)$/"])
def test_a_path_with_too_many_variants_is_a_gap(path):
    server = f'--- api/app.js\nconst app = require("express")()\napp.get({path}, function all() {{}})\n'
    ((code, _, _, message),) = gaps(server)
    assert code == "unmounted-router"
    assert "in over 32 ways" in message


@pytest.mark.parametrize("opening", ["<web-app", '<!DOCTYPE web-app [<!ENTITY a "b">]><web-app>'])
def test_a_servlet_s_prefix_is_unknown_if_its_descriptor_cannot_be_read(opening):
    text = f"""
--- pom.xml
<project/>
--- src/main/webapp/WEB-INF/web.xml
{opening}
<servlet><servlet-name>rest</servlet-name>
<servlet-class>org.springframework.web.servlet.DispatcherServlet</servlet-class></servlet>
<servlet-mapping><servlet-name>rest</servlet-name><url-pattern>/rest/*</url-pattern></servlet-mapping>
</web-app>
--- src/main/java/Books.java
import org.springframework.web.bind.annotation.*;
@RestController class Books {{ @GetMapping("/books") String all() {{ return ""; }} }}
"""
    ((code, _, _, message),) = gaps(text)
    assert code == "unmounted-router"
    assert "`/…/books`" in message
    assert "web.xml" in message


def test_a_prefix_is_unknown_if_text_is_stored_in_flask_s_config_under_an_unknown_key():
    text = """
--- app.py
import sys
from flask import Blueprint, Flask
books = Blueprint("books", __name__)
@books.get("/books")
def all(): ...
def create_app():
    app = Flask(__name__)
    app.config["PREFIX"] = "/api"
    app.config[sys.argv[1]] = "/other"
    app.register_blueprint(books, url_prefix=app.config["PREFIX"])
    return app
"""
    assert [code for code, *_ in gaps(text)] == ["unmounted-router"]


def test_a_wrapper_with_a_label_does_not_spend_the_budget_on_its_middleware():
    steps = "".join(
        f"const step{n + 1} = (one) => [step{n}(one.a), step{n}(one.b), step{n}([one])]\n" for n in range(8)
    )
    text = f"""
--- web/session.ts
const step0 = (one) => fetch("https://logs.example/" + one)
{steps}const withChecks = (label, handler) => (request) => step8({{ a: request, b: label }}) && handler(request)
export const withSession = (label, handler) => withChecks(label, handler)
--- web/route.ts
import {{ withSession }} from "./session"
export const GET = withSession("/books/list", () => fetch("/api/books"))
"""
    assert not [place for code, place, *_ in gaps(API + text) if code == "budget" and place[0] == "web/route.ts"]


def test_a_url_with_no_known_text_is_one_request_however_many_pages_lead_to_it():
    text = """
--- web/log.ts
const deliver = (url) => fetch(url, { method: "POST" })
export const alert = () => deliver(process.env.ALERTS)
--- web/pages.ts
import { alert } from "./log"
export const home = () => alert("/home")
export const shop = () => alert("/shop")
"""
    with opened(text) as fixture:
        listed = requests_answer(fixture.workspace.analysis, only_unresolved=True).requests
        assert [fixture.line_of(one.location) for one in listed] == [("web/log.ts", 2)]
