"""A prefix is taken for stripped or added, with no configuration to say so, only if most of the client's requests agree."""

from fixtures import opened
from seamline.answers.gaps.report import doctor

NAMES = ("pots", "pans", "lids", "jars", "cups", "mugs")
SERVER = "--- api/main.py\nfrom fastapi import FastAPI\napp = FastAPI()\n" + "".join(
    f'@app.get("/{name}")\ndef {name}(): ...\n' for name in NAMES
)
NGINX = "--- nginx.conf\nserver { location /api/ { proxy_pass http://api:8000/; } }\n"


def workspace(asked, others, server):
    calls = "".join(f"export const get{at} = () => fetch('{path}')\n" for at, path in enumerate(others))
    client = f"--- web/package.json\n{{}}\n--- web/others.ts\n{calls}--- web/a.ts\nfet$0ch('{asked}')\n"
    return opened(client + server)


def answer_to(asked, others, server=SERVER):
    with workspace(asked, others, server) as fixture:
        return fixture.workspace.handler(fixture.cursor)


def under(prefix, names=NAMES):
    return [f"{prefix}/{name}" for name in names]


def test_a_prefix_that_all_requests_have():
    answer = answer_to("/shop/api/pots", under("/shop/api"))
    assert [(one.name, one.evidence_class) for one in answer.targets] == [("pots", "inferred-base")]
    assert "`/shop/api`" in answer.reason


def test_a_prefix_that_all_requests_lack():
    answer = answer_to("/pots", under(""), SERVER.replace('get("/', 'get("/api/'))
    assert [(one.name, one.evidence_class) for one in answer.targets] == [("pots", "inferred-base")]


def test_one_request_that_lacks_the_prefix_is_broken():
    assert not answer_to("/pots", under("/api"), SERVER.replace('get("/', 'get("/api/')).targets


def test_a_prefix_is_never_taken_to_be_replaced():
    assert not answer_to("/apo/pots", under("/apo"), SERVER.replace('get("/', 'get("/api/')).targets


def test_the_doctor_names_the_assumption_until_a_setting_states_it():
    for settings, counts in (("", [7]), ('--- seamline.toml\nrewrites = [{ from = "/api", to = "/" }]\n', [])):
        with workspace("/api/pots", under("/api"), SERVER + settings) as fixture:
            gaps = doctor(fixture.workspace.analysis).gaps
        assert [gap.count for gap in gaps if gap.code == "assumed-gateway"] == counts


def test_a_few_requests_only_get_a_hint():
    answer = answer_to("/api/pots", under("/api", NAMES[:4]))
    assert not answer.targets
    assert "if a gateway strips `/api`" in answer.reason


def test_a_server_elsewhere_that_shares_some_paths():
    assert not answer_to("/billing/pots", under("/billing", (*NAMES, "bills", "taxes", "refunds"))).targets


def test_a_client_that_reaches_the_server_as_written():
    assert not answer_to("/billing/pots", [*under("/billing"), *under("")]).targets


def test_a_misspelt_prefix_beside_a_proxy():
    assert not answer_to("/apo/pots", under("/api"), SERVER + NGINX).targets


def test_a_path_that_nothing_serves_stays_unresolved():
    assert not answer_to("/api/bowls", under("/api")).targets
