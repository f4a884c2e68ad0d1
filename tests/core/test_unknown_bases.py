"""Where a path has handlers under several prefixes, the other requests with its unknown base may tell which is meant."""

import pytest

from fixtures import check_handler, check_routes, opened

SHARED = ("pots", "pans", "lids")
FURTHER = ("jars", "cups", "mugs")


def handlers(routes, sent, others=""):
    """Of the request for `/pots`. `routes` maps each prefix to the names under it."""
    server = "--- api/main.py\nfrom fastapi import FastAPI\napp = FastAPI()\n" + "".join(
        f'@app.get("{prefix}/{name}")\ndef {name}{prefix.replace("/", "_")}(): ...\n'
        for prefix, names in routes.items()
        for name in names
    )
    calls = "".join(f"export const {name} = () => fetch(process.env.API + '/{name}')\n" for name in sent)
    client = f"--- web/others.ts\n{calls}{others}--- web/a.ts\nfet$0ch(process.env.API + '/pots')\n"
    with opened(client + server) as fixture:
        return [target.name for target in fixture.workspace.handler(fixture.cursor).targets]


@pytest.mark.parametrize(
    ("fewer", "more", "handler"),
    [
        ("/api/v1", "/api/v2", "pots_api_v2"),
        ("/api", "/api/v2", "pots_api_v2"),
        ("", "/api", "pots_api"),
        ("/api", "", "pots"),
    ],
)
def test_the_prefix_that_serves_clearly_more(fewer, more, handler):
    assert handlers({fewer: SHARED, more: SHARED + FURTHER}, SHARED + FURTHER) == [handler]


def test_requests_that_both_serve_decide_nothing():
    assert handlers({"/v1": SHARED + FURTHER, "/v2": SHARED + FURTHER}, SHARED + FURTHER) == []


def test_a_path_that_only_the_rival_serves_leaves_the_tie():
    assert handlers({"/v1": (*SHARED, "bowls"), "/v2": SHARED + FURTHER}, (*SHARED, *FURTHER, "bowls")) == []


def test_the_requests_of_another_base_do_not_count():
    others = "".join(f"export const {name} = () => fetch(process.env.NEXT_API + '/{name}')\n" for name in FURTHER)
    assert handlers({"/v1": SHARED, "/v2": SHARED + FURTHER}, SHARED, others) == []


def test_an_unknown_base_is_not_blamed_on_a_parameter_that_was_passed():
    text = """
--- web/settings.ts
export class Settings { values: any; read(key: string): Setting { return this.values[key] } }
--- web/a.ts
import { Settings } from './settings'
export const load = (settings: Settings) => fet$0ch(settings.read('base') + '/pots')
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/pans")
def pans(): ...
"""
    with opened(text) as fixture:
        assert "its base is the result of `read`" in fixture.workspace.handler(fixture.cursor).reason


PARTLY_KNOWN_PREFIX = """
--- api/main.py
from fastapi import APIRouter, FastAPI
import plugins
app, router = FastAPI(), APIRouter()
@router.get("/pots")
def pots(): ...
@router.get("/racks/{id}/pots")
def pots_of_rack(id): ...
app.include_router(router, prefix=f"/apis/public.{plugins.group()}")
--- web/a.ts
"""


@pytest.mark.parametrize(
    ("url", "reached"),
    [
        ('"/apis/public.shop/pots"', ["pots"]),
        ('"/apis/public.shop/racks/7/pots"', ["pots_of_rack"]),
        ('"/apis/private.shop/pots"', []),
        ('process.env.API + "/pots"', ["pots"]),
    ],
)
def test_an_unknown_prefix_must_hold_its_known_text_and_as_little_else_as_may_be(url, reached):
    with opened(f"{PARTLY_KNOWN_PREFIX}fet$0ch({url})") as fixture:
        assert [target.name for target in fixture.workspace.handler(fixture.cursor).targets] == reached


@pytest.mark.parametrize(
    ("other", "status"), [("/apis/public.stock/pots", "ambiguous"), ("/apis/public.stock/racks/7/pots", "strong")]
)
def test_an_unknown_prefix_has_one_value(other, status):
    with opened(f'{PARTLY_KNOWN_PREFIX}fet$0ch("/apis/public.shop/pots")\nfetch("{other}")') as fixture:
        assert fixture.workspace.handler(fixture.cursor).status == status


@pytest.mark.parametrize(("path", "is_linked"), [("/auth/login", False), ("/api/auth/login", True)])
def test_an_inferred_prefix_does_not_bear_a_catch_all_out(path, is_linked):
    text = f"""
--- web/package.json
{{"dependencies": {{"next": "15"}}}}
--- web/app/api/auth/[...step]/route.ts
export const GET = () => Response.json({{}})
--- partners/login.ts
export const login = (partner) => fet$0ch(partner.url + "{path}")
"""
    with opened(text) as fixture:
        assert bool(fixture.workspace.handler(fixture.cursor).targets) == is_linked


def test_the_length_of_an_unset_variable_decides_the_prefix():
    text = """
--- main.py
import os
from fastapi import FastAPI
def base():
    given = os.getenv("BASE", "")
    if len(given) == 0:
        return ""
    return "/" + given.strip("/")
app = FastAPI()
@app.get(base() + "/pots")
def pots(): ...
"""
    check_routes(text, ["GET /pots pots"])


def test_a_client_that_is_handed_out_after_an_unknown_wait_keeps_its_base():
    check_handler(
        """
        --- api/app.js
        const app = require("express")()
        app.get("/api/books", function books() {}) // <- target
        --- web/books.ts
        import axios from "axios"
        import { ready } from "sign-in"
        const client = axios.create({ baseURL: "/api" })
        const signedIn = () => ready().then(() => client)
        export const all = async () => (await signedIn()).$0get("/books")
        """,
        "exact",
    )
