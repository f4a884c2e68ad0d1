"""Reading a workspace with no configuration: what is left out, and how imports resolve."""

import pytest

from fixtures import check_handler, check_routes, opened

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/v9/books")
def books(): ...  # <- target
@app.get("/v8/books")
def older(): ...
"""
BASE = "export const BASE = '/v9'"
USE = "fetch(`${BASE}/bo$0oks`)"

LAYOUTS = {
    "paths with comments": f"""
--- web/tsconfig.json
\ufeff{{ // comment
  "compilerOptions": {{ "paths": {{ "#lib/*": ["./src/library/*"], }} }} }}
--- web/src/library/base.ts\n{BASE}
--- web/src/a.ts\nimport {{ BASE }} from "#lib/base"\n{USE}""",
    "extends": f"""
--- config/base.json\n{{ "compilerOptions": {{ "baseUrl": "..", "paths": {{ "shared": ["libs/shared/index.ts"] }} }} }}
--- web/tsconfig.json\n{{ "extends": "../config/base" }}
--- libs/shared/index.ts\nexport * from "./base"
--- libs/shared/base.ts\n{BASE}
--- web/a.ts\nimport {{ BASE }} from "shared"\n{USE}""",
    "references": f"""
--- web/tsconfig.json\n{{ "references": [{{ "path": "./tsconfig.browser.json" }}] }}
--- web/tsconfig.browser.json\n{{ "compilerOptions": {{ "baseUrl": "code" }} }}
--- web/code/base.ts\n{BASE}
--- web/code/a.ts\nimport {{ BASE }} from "base"\n{USE}""",
    "workspace exports": f"""
--- packages/urls/package.json\n{{ "name": "@shop/urls", "exports": {{ "./*": {{ "import": "./dist/*.js" }} }} }}
--- packages/urls/src/base.ts\n{BASE}
--- web/a.ts\nimport {{ BASE }} from "@shop/urls/base"\n{USE}""",
    "renamed re-export": f"""
--- web/one.ts\nexport default '/v9'
--- web/two.ts\nexport {{ default as ROOT }} from "./one.js"
--- web/a.ts\nimport {{ ROOT as BASE }} from "./two"\n{USE}""",
    "import cycle": f"""
--- web/one.ts\nexport * from "./two"\n{BASE}
--- web/two.ts\nexport * from "./one"
--- web/a.ts\nimport {{ BASE }} from "./two"\n{USE}""",
    "commonjs": f"""
--- web/base.js\nconst BASE = '/v9'\nmodule.exports = {{ BASE }}
--- web/a.js\nconst {{ BASE }} = require("./base")\n{USE}""",
    "json": f'\n--- web/c.json\n{{ "base": "/v9" }}\n--- web/a.ts\nimport c from "./c.json"\nconst BASE = c.base\n{USE}',
    "vue": f'\n--- web/A.vue\n<template><p>é</p></template>\n<script setup lang="ts">\nconst BASE = "/v9"\n{USE}\n</script>',
    "svelte": f"\n--- web/A.svelte\n<script>\nconst BASE = '/v9'\n</script>\n<button on:click={{() => {USE}}} />",
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_constant_is_found(layout):
    check_handler(layout + SERVER, "exact")


def application(path, route):
    return f'--- {path}\nfrom fastapi import FastAPI\napp = FastAPI()\n@app.get("{route}")\ndef serve(): ...\n'


def test_ignored_installed_and_built_files_are_left_out():
    left_out = ["ignored/a.py", "env/lib/a.py", "node_modules/x/a.py", "build/lib/a.py", "skipped/a.py"]
    check_routes(
        "--- .gitignore\nignored/\n--- env/pyvenv.cfg\n\n--- pyproject.toml\n[tool.seamline]\nexclude = ['skipped']\n"
        + "".join(application(path, "/no") for path in left_out)
        + application("shop/features/build/a.py", "/yes"),
        ["GET /yes serve"],
    )


def test_source_roots_relative_imports_and_a_folder_named_like_a_library():
    check_routes(
        """
        --- service/src/shop/__init__.py
        --- service/src/shop/fastapi/notes.py
        --- service/src/shop/views/__init__.py
        from . import books
        --- service/src/shop/views/books.py
        from fastapi import APIRouter
        from ..names import *
        router = APIRouter(prefix=PREFIX)
        @router.get("")
        def books(): ...
        --- service/src/shop/names.py
        PREFIX = "/{}".format("books")
        --- run/main.py
        import fastapi, shop.views
        app = fastapi.FastAPI()
        app.include_router(shop.views.books.router)
        """,
        ["GET /books books"],
    )


def test_bad_settings_are_named_and_the_rest_applies():
    with opened('--- seamline.toml\nhosts = "one"\ncolour = 1\nreferences = "off"\n') as fixture:
        problems = [str(problem) for problem in fixture.workspace.setting_problems]
        assert fixture.workspace.settings.references == "off"
    assert "seamline.toml: `hosts`: Expected `array`" in problems[0]
    assert "seamline.toml: unknown key `colour`" in problems[1]


def test_settings_as_people_type_them():
    with opened('--- seamline.toml\nhosts = ["https://API.shop.example/"]\nexclude = ["", "./legacy"]\n') as fixture:
        assert fixture.workspace.settings.hosts == ("api.shop.example",)
        assert fixture.workspace.settings.exclude == ("/legacy",)


def test_an_entry_point_that_names_no_file_is_reported():
    with opened('--- seamline.toml\nentryPoints = ["gone.py:app"]\n') as fixture:
        (problem,) = fixture.workspace.setting_problems
    assert str(problem).endswith("seamline.toml: `entryPoints`: no file is at `gone.py:app`")


def test_a_bad_exclude_pattern_leaves_the_others_in_force():
    settings = '--- seamline.toml\nexclude = ["[", "old"]\n'
    others = application("old/a.py", "/no") + application("node_modules/a.py", "/no")
    check_routes(settings + others + application("a.py", "/yes"), ["GET /yes serve"])


def test_nuxts_alias_of_its_shared_folder():
    check_handler("""
--- package.json
{"dependencies": {"nuxt": "4"}}
--- nuxt.config.ts
export default defineNuxtConfig({})
--- shared/paths.ts
export const POTS = "/api/pots"
--- app/list.ts
import { POTS } from "#shared/paths"
export const list = () => fe$0tch(POTS)
--- server/api/pots.get.ts
export default defineEventHandler(() => [])  // <- target
""")
