"""A public host is taken for the workspace's own only if a client's requests to it agree."""

from fixtures import opened
from seamline.answers.findings import findings
from seamline.answers.gaps.report import doctor

NAMES = ("pots", "pans", "lids", "jars", "cups", "mugs")
SERVER = "--- api/main.py\nfrom fastapi import FastAPI\napp = FastAPI()\n" + "".join(
    f'@app.get("/v1/{name}")\ndef {name}(): ...\n' for name in NAMES
)
BASE = "--- app/base.ts\nexport const BASE = process.env.SERVER ?? 'https://api.kitchen.example'\n"


def workspace(asked, others=NAMES, server=SERVER, imports=""):
    head = "import { BASE } from './base'\n"
    calls = "".join(f"export const get{name} = () => fetch(`${{BASE}}/v1/{name}`)\n" for name in others)
    client = f"--- app/package.json\n{{}}\n--- app/others.ts\n{head}{calls}--- app/a.ts\n{imports}{head}"
    return opened(f"{BASE}{client}export const ask = (query) => fet$0ch({asked})\n{server}")


def answer_to(*arguments, **options):
    with workspace(*arguments, **options) as fixture:
        return fixture.workspace.handler(fixture.cursor)


def test_a_host_whose_requests_have_routes():
    for asked in ("`${BASE}/v1/pots`", "`${BASE}/v1/pots${query}`"):
        answer = answer_to(asked)
        assert [(one.name, one.evidence_class) for one in answer.targets] == [("pots", "inferred-base")]
        assert "`api.kitchen.example` is taken for this workspace" in answer.reason


def test_another_host_in_the_same_package():
    answer = answer_to("'https://api.garden.example/v1/pots'")
    assert not answer.targets
    assert "add it to the setting `hosts`" in answer.reason


def test_a_few_shared_paths_are_chance():
    assert not answer_to("`${BASE}/v1/pots`", NAMES[:4]).targets


def test_a_host_that_is_asked_for_much_else():
    assert not answer_to("`${BASE}/v1/pots`", (*NAMES, "bills", "taxes", "refunds")).targets


def test_a_script_that_runs_on_a_server():
    assert not answer_to("`${BASE}/v1/pots`", imports="import 'server-only'\n").targets


def test_a_server_that_mirrors_the_host():
    routes = "".join(f"app.get('/v1/{name}', function {name}() {{}})\n" for name in NAMES)
    server = f"--- app/server.ts\nimport express from 'express'\nconst app = express()\n{routes}app.listen(80)\n"
    assert not answer_to("`${BASE}/v1/pots`", server=server).targets


def test_a_request_with_no_route_is_no_finding():
    with workspace("`${BASE}/v1/bowls`") as fixture:
        assert not fixture.workspace.handler(fixture.cursor).targets
        assert not findings(fixture.workspace.analysis).findings


def test_the_doctor_names_the_assumption_until_a_setting_states_it():
    for settings, counts in (("", [7]), ('--- seamline.toml\nhosts = ["api.kitchen.example"]\n', [])):
        with workspace("`${BASE}/v1/pots`", server=SERVER + settings) as fixture:
            gaps = doctor(fixture.workspace.analysis).gaps
        assert [gap.count for gap in gaps if gap.code == "assumed-host"] == counts
