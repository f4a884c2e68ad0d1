import pytest

from fixtures import opened
from seamline.answers.unused.report import unused


def answer_for(text):
    with opened(text) as fixture:
        return unused(fixture.workspace.analysis)


def declarations(text):
    return {".".join(filter(None, (one.container, one.name))) for one in answer_for(text).declarations}


def test_routes_without_a_client_and_the_requests_that_might_be_one():
    answer = answer_for("""
        --- api/main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/pots")
        def pots(): ...
        @app.delete("/pots")
        def smash(): ...
        @app.get("/pots/{id}/photo")
        def photo(id): ...
        @app.post("/reset")
        def reset(): ...
        --- web/main.ts
        fetch("/pots")
        fetch("/vases")
        fetch("https://elsewhere.example/pots")
        export const source = (id) => `/pots/${id}/photo`
        --- web/main.test.ts
        fetch("/reset", { method: "POST" })
    """)
    rows = {row.name: (row.called_by_tests, row.spelled_at and row.spelled_at.line) for row in answer.routes}
    assert rows == {"smash": (False, None), "reset": (True, None)}
    assert [(row.name, row.spelled_at.line) for row in answer.doubtful_routes] == [("photo", 3)]
    assert answer.unresolved_requests == 1
    assert "1 request was unresolved; each may hide a caller" in answer.caveats


def test_a_route_that_is_spelled_where_no_request_was_found_is_only_doubtful():
    answer = answer_for("""
        --- api/main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/")
        def home(): ...
        @app.options("/sign-in")
        def preflight(): ...
        @app.get("/health")
        def health(): ...
        @app.get("/sign-in/done")
        def done(): ...
        @app.get("/sign-in")
        def start(origin): return f"{origin}/sign-in/done"
        SIGNED_OUT = "/signed-out"
        @app.get(SIGNED_OUT)
        def bye(): ...
        def return_url(origin): return origin + SIGNED_OUT
        @app.get("/hooks/{sender}")
        def hook(sender): ...
        HOOK_URL = "https://kiln.example/hooks/bank"
        @app.get("/reports/firing")
        def firing(): ...
        @app.get("/reports/glazing")
        def glazing(): ...
        @app.get("/reports/{id}")
        def report(id): ...
        --- Dockerfile
        HEALTHCHECK CMD curl http://localhost:8000/health
        --- web/main.ts
        // see "/sign-in"
        document.body.dataset.kind = "firing"
        fetch(`/reports/${location.hash.slice(1)}`)
    """)
    assert {row.name for row in answer.routes} == {"start", "glazing"}
    assert {row.name for row in answer.doubtful_routes} == {"home", "health", "done", "bye", "hook", "firing"}


def test_a_path_may_be_spelled_with_the_prefix_that_a_gateway_strips():
    answer = answer_for("""
        --- main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/pots")
        def pots(): ...
        @app.get("/pots/{id}/photo.{format}")
        def photo(id, format): ...
        --- seamline.toml
        rewrites = [{ from = "/kiln", to = "/" }]
        --- main.ts
        fetch("/kiln/pots")
        export const source = (host, id) => `${host}kiln/${id ? "pots" : "jars"}/${id}/photo.png`
    """)
    assert answer.routes == ()


def test_a_spelling_may_have_capitals_be_relative_or_stop_before_its_parameter():
    answer = answer_for("""
        --- main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.post("/pots/importAll")
        def bring_in(): ...
        @app.post("/pots/exportAll")
        def send_out(): ...
        @app.get("/theme.css")
        def theme(): ...
        @app.get("/shown/{slug}")
        def shown(slug): ...
        @app.get("/robots.txt")
        def robots(): ...
        @app.get("/door")
        def door(): ...
        @app.get("/pots/report")
        def report(): ...
        @app.get("/stock")
        def stock(): ...
        --- tool/main.go
        var answer, _ = http.Get(server + "/stock")
        --- index.html
        <a href="../door"></a><a href="/studio/pots/report"></a>
        <link rel="stylesheet" href="theme.css">
        --- main.ts
        export const places = { upload: "/pots/importAll", public: "/shown/" }
    """)
    assert [row.name for row in answer.routes] == ["send_out"]


def test_a_page_loads_its_data_unasked_and_a_script_may_name_a_form_action():
    answer = answer_for("""
        --- src/routes/+page.server.ts
        export const actions = { glaze: async () => ({}), glazeAll: async () => ({}) }
        --- src/routes/old/+page.server.ts
        export const load = async () => ({})
        --- src/lib/forms.ts
        export const aim = (form) => { form.action = "/?/glazeAll&soon" }
    """)
    assert [row.path for row in answer.routes] == ["/?/glaze"]


def test_a_path_may_be_spelled_in_two_parts():
    answer = answer_for("""
        --- main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.post("/api/jobs/{name}")
        def job(name): ...
        @app.post("/api/flows/drying")
        def drying(): ...
        @app.post("/api/flows/firing")
        def firing(): ...
        --- queue.ts
        import { publish } from "queue"
        const JOBS = `${process.env.SITE}/api/jobs`
        export const job = (name) => publish(`${JOBS}/${name}`)
        export const flow = (kind: "drying") => publish(`${process.env.SITE}/api/flows/${kind}`)
    """)
    assert [row.name for row in answer.routes] == ["firing"]


def test_a_server_action_that_another_one_calls_is_not_listed():
    answer = answer_for("""
        --- package.json
        {"dependencies": {"next": "15"}}
        --- app/actions.ts
        "use server"
        export async function weigh() {}
        export async function pack() { await weigh() }
    """)
    assert [row.path for row in answer.routes] == ["pack"]


@pytest.mark.parametrize(
    ("path", "script"),
    [
        ("/pots/{id}/label/{size}", 'export const label = (pot, size) => pot.url + "/label/" + size'),
        ("/pots/{id}/label", "export const label = (pot) => `${pot.url}/label`"),
        ("/pots/{id}/label/large", 'export const label = (id, big) => `/pots/${id}/label/${big ? "large/" : ""}`'),
        ("/pots/{id}/label", 'export const label = (id, big) => `/pots/${id}/label/${big ? "large/" : ""}`'),
        ("/pots/{maker}/{name}/label", "export const label = (pot) => fetch(`/pots/${pot.id}/label`)"),
        ("/pots/label", 'fetch("https://kiln.example/pots/label")'),
        ("/tall/label", 'const kinds = ["tall"]\nfetch(window.all ? "/pots" : `/${window.kind}/label`)'),
    ],
)
def test_other_signs_of_a_use(path, script):
    server = f'from fastapi import FastAPI\napp = FastAPI()\n@app.get("{path}")\ndef label(): ...\n'
    others = '@app.get("/pots")\ndef pots(): ...\n@app.get("/shelves/{id}/top")\ndef top(id): ...\n'
    answer = answer_for(f"--- main.py\n{server}{others}--- a.ts\nfetch('/pots')\n{script}\n")
    assert [row.name for row in answer.routes] == ["top"]


def test_a_client_that_is_yet_to_be_generated_and_a_form_with_no_action():
    answer = answer_for("""
        --- main.py
        from fastapi import APIRouter, FastAPI
        app, loose = FastAPI(), APIRouter()
        @app.get("/pots")
        def list_pots(): ...
        @app.get("/lids")
        def list_lids(): ...
        @app.get("/join")
        def form(): ...
        @app.post("/join")
        def join(): ...
        @loose.get("/kilns/{id}/heat")
        def heat(id): ...
        --- a.ts
        import { api } from "./generated"
        export const pots = () => api.listPots()
        export const listPots = pots()
        const shelf = { listLids() { return [] } }
        export const lids = () => shelf.listLids()
        export const signUp = () => window.open("/join")
        export const HEAT = "/apis/studio.example/v1/kilns/{id}/heat"
    """)
    assert [row.name for row in answer.routes] == ["list_lids"]


def test_a_name_may_be_put_together():
    answer = answer_for("""
        --- main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/bank/back", name="pay.bank.done")
        def done(): ...
        @app.get("/bank/away", name="pay.bank.failed")
        def failed(): ...
        def return_url(request, way): return request.url_for(f"pay.{way}.done")
    """)
    assert [row.name for row in answer.routes] == ["failed"]


def test_a_function_that_branches_on_the_method_is_listed_only_for_its_idle_branches():
    answer = answer_for("""
        --- package.json
        {"dependencies": {"next": "15"}}
        --- pages/api/pots.ts
        export default function pots(req, res) {
          if (req.method === "GET") { res.json([]) } else if (req.method === "DELETE") { res.end() }
        }
        --- lib/pots.ts
        fetch("/api/pots")
    """)
    assert [row.method for row in answer.routes] == ["DELETE"]


def test_a_fragment_of_a_spring_data_repository_is_used():
    assert declarations("""
        --- Pots.java
        import org.springframework.data.jpa.repository.JpaRepository;
        interface Pots extends JpaRepository<Object, Long>, PotSearch {}
        --- PotSearch.java
        interface PotSearch {}
        --- PotSearchImpl.java
        class PotSearchImpl implements PotSearch {}
        --- KilnImpl.java
        class KilnImpl {}
    """) == {"KilnImpl"}


def test_a_table_is_used_by_a_route_a_job_or_a_relationship():
    answer = answer_for("""
        --- models.py
        from sqlalchemy.orm import DeclarativeBase, relationship
        class Base(DeclarativeBase): ...
        class Pot(Base):
            __tablename__ = "pots"
            lids = relationship("Lid")
        class Lid(Base):
            __tablename__ = "lids"
        class Firing(Base):
            __tablename__ = "firings"
        class Mould(Base):
            __tablename__ = "moulds"
        --- main.py
        from fastapi import FastAPI
        from sqlalchemy import select
        from sqlalchemy.orm import Session
        from models import Firing, Mould, Pot
        app = FastAPI()
        @app.get("/pots")
        def pots(session: Session):
            return session.scalars(select(Pot)).all()
        def nightly(session: Session):
            session.add(Firing())
        def describe(mould: Mould):
            return "a mould"
    """)
    assert [row.table for row in answer.tables] == ["moulds"]


def test_python_declarations():
    assert declarations("""
        --- pyproject.toml
        [project.scripts]
        kiln = "kiln.tools:start"
        --- kiln/tools.py
        import threading
        from celery import shared_task
        def start(): Oven().heat(); getattr(Oven(), "by_name"); Walker(); Worker()
        def imported_only(): ...
        def namesake(): ...
        def renamed(): ...
        def through_module(): ...
        def recursive(): recursive()
        def commented(): ...  # commented() is no use
        @shared_task
        def nightly(): ...
        class Oven:
            def __len__(self): ...
            def heat(self): ...
            def cool(self): ...
            def by_name(self): ...
        class Worker(threading.Thread):
            def run(self): ...
        class Walker:
            def __call__(self, kind): getattr(self, f"visit_{kind}")
            def visit_pot(self): ...
        class Idle:
            def member(self): ...
        class Plugin:
            def __init_subclass__(cls): ...
        class Collected(Plugin): ...
        --- kiln/other.py
        from kiln import tools
        from kiln.tools import imported_only, renamed as other_name
        def namesake(): ...
        namesake(), other_name(), tools.through_module()
        --- kiln/migrations/0001.py
        def upgrade(): ...
        --- tests/test_tools.py
        def helper(): ...
    """) == {"imported_only", "namesake", "recursive", "commented", "Oven.cool", "Idle"}


def test_script_declarations():
    assert declarations("""
        --- package.json
        {"dependencies": {"next": "15"}}
        --- app/pots/page.tsx
        import { shown, type Shape } from "../../lib"
        const Lazy = dynamic(() => import("../../lib/chart"))
        export const revalidate = 60
        export default function Page(shape: Shape) { return <Lazy>{shown()}</Lazy> }
        function leftover() {}
        --- lib/index.ts
        export { shown, hidden } from "./text"
        export type Shape = { id: number }
        export interface Unused { id: number }
        --- lib/text.ts
        export const shown = () => 1
        export const hidden = () => 2
        const timer = setInterval(shown, 1)
        --- lib/chart.tsx
        export default function Chart() {}
        --- lib/old.tsx
        const Old = () => null
        export default Old
        --- lib/api.ts
        // This file is auto-generated
        export function generated() {}
    """) == {"leftover", "Unused", "hidden", "Old"}


def test_java_declarations():
    assert declarations("""
        --- src/mill/App.java
        package mill;
        import org.springframework.context.annotation.Bean;
        public class App {
            public static void main(String[] args) { new Stone().turn(); new Job(); }
            @Bean Object clock() { return null; }
            private void forgotten() {}
        }
        --- src/mill/Stone.java
        package mill;
        class Stone { void turn() {} void dress() {} int getWeight() { return 1; } }
        --- src/mill/Job.java
        package mill;
        class Job implements Runnable { public void run() {} }
        --- src/mill/Sack.java
        package mill;
        class Sack { void fill() {} }
    """) == {"App.forgotten", "Stone.dress", "Sack"}


def test_a_request_with_an_unknown_segment_is_named_beside_the_routes_that_it_may_reach():
    answer = answer_for("""
        --- api/main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/reports/{id}")
        def report(id): ...
        @app.get("/reports/daily/")
        def daily(): ...
        @app.post("/reports/weekly")
        def weekly(): ...
        --- web/main.ts
        fetch(`/reports/${window.name}`)
    """)
    assert {row.name: bool(row.spelled_at) for row in answer.routes} == {"daily": True, "weekly": False}
