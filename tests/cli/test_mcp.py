"""`seamline mcp`, driven over stdio by the SDK's client."""

import os
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters

from fixtures import write_fixture
from seamline.cli.mcp_text import MAX_CHARACTERS, WARNING, Result

POTTERY = """
    --- api/main.py
    from fastapi import FastAPI
    from sqlalchemy.orm import DeclarativeBase, Session
    app = FastAPI()
    class Base(DeclarativeBase): ...
    class Pot(Base):
        __tablename__ = "pots"
    class Glaze:
        def apply(self): ...
    @app.post("/pots")
    def throw(session: Session):
        session.add(Pot())
    @app.get("/wheels")
    def wheels(): ...
    --- web/pots.ts
    export function order() {
      return fetch("/pots", { method: "POST" })
    }
    --- web/pots.test.ts
    export function probe() { fetch("/pots", { method: "POST" }) }
"""


@asynccontextmanager
async def serving(root, text):
    write_fixture(root, text)
    command = str(Path(sys.executable).with_name("seamline"))
    server = StdioServerParameters(command=command, args=["mcp", "--root", str(root)], env=dict(os.environ))
    async with Client(server) as client:

        async def call(tool, fails=False, **arguments):
            result = await client.call_tool(tool, arguments)
            text = result.content[0].text
            assert result.is_error == fails, text
            assert fails or (text.startswith(WARNING) and len(text) <= MAX_CHARACTERS)
            return text

        call.tools = (await client.list_tools()).tools
        yield call


async def test_every_tool_answers(tmp_path):
    async with serving(tmp_path, POTTERY) as call:
        assert all(tool.description and tool.annotations.read_only_hint for tool in call.tools)
        for at in ("web/pots.ts:2:10", "web/pots.ts:2:/pots", "POST https://pottery.example/pots?x=1"):
            assert "throw api/main.py:10:5" in await call("handler", at=at)
        for at in ("api/main.py:throw", "POST /pots"):
            assert "pots write Pot" in await call("tables", at=at)
        traced = await call("trace", subject="pots")
        assert "from order" in traced and "probe" not in traced and "tests left out: 1" in traced
        assert "from probe" in await call("trace", subject="pots", with_tests=True)
        assert "web/pots.ts:2:" in await call("references", at="api/main.py:throw")
        assert await call("routes", containing="get") == f"{WARNING}\nGET /wheels wheels api/main.py:13:5"
        assert "pots Pot api/main.py:5:7" in await call("models")
        assert "No findings" in await call("check")
        assert "GET /wheels" in await call("unused", only="routes")
        assert "Glaze" in await call("extension_points")


async def test_the_very_next_call_sees_an_edit(tmp_path):
    async with serving(tmp_path, POTTERY) as call:
        assert "No findings" in await call("check")
        client = tmp_path / "web/pots.ts"
        client.write_text(client.read_text().replace("POST", "PUT"))
        assert "web/pots.ts:2:16 wrong-method" in await call("check")
        client.rename(tmp_path / "web/moved.ts")
        assert "web/moved.ts:2:16 wrong-method" in await call("check")
        (tmp_path / ".gitignore").write_text("web/\n")
        assert "No findings" in await call("check")


async def test_an_edit_of_settings_that_git_ignores_is_seen(tmp_path):
    async with serving(tmp_path, f"{POTTERY}\n    --- .gitignore\n    seamline.toml\n") as call:
        assert "POST /pots" in await call("routes")
        (tmp_path / "seamline.toml").write_text('exclude = ["api/"]\n')
        assert "No routes found" in await call("routes")


async def test_a_declared_name_may_start_with_a_dollar(tmp_path):
    async with serving(tmp_path, "--- pots.ts\nfunction $load() {}\n$load()\n") as call:
        assert "pots.ts:2:1 call" in await call("references", at="pots.ts:$load")


async def test_bad_input_is_told_and_the_server_goes_on(tmp_path):
    async with serving(tmp_path / "work", POTTERY) as call:
        (tmp_path / "outside.py").write_text("def secret(): ...\n")
        assert "no file gone.py" in await call("tables", fails=True, at="gone.py:1:1")
        assert "outside the workspace" in await call("references", fails=True, at="../outside.py:secret")
        assert "declares no `spin`" in await call("tables", fails=True, at="api/main.py:spin")
        assert "does not hold `axios`" in await call("handler", fails=True, at="web/pots.ts:2:axios")
        (tmp_path / "work/seamline.toml").write_text("colour = 1\n")
        assert "unknown key `colour`" in await call("routes", fails=True)
        (tmp_path / "work/seamline.toml").unlink()
        assert "POST /pots" in await call("routes")


async def test_pages_keep_the_warning_and_lose_no_row(tmp_path):
    routes = "".join(f'@app.get("/shelf{number}")\ndef shelf{number}(): ...\n' for number in range(300))
    async with serving(tmp_path, f"--- main.py\nfrom fastapi import FastAPI\napp = FastAPI()\n{routes}") as call:
        pages = [await call("routes")]
        while more := re.search(r"offset=(\d+)", pages[-1]):
            pages.append(await call("routes", offset=int(more[1])))
        assert len(pages) > 1
        assert sorted(map(int, re.findall(r"GET /shelf(\d+)", "\n".join(pages)))) == list(range(300))


def test_long_rows_and_many_notes_stay_within_the_bound():
    page = Result(["row\n" * 5000] * 50, ["note " * 5000] * 50).page()
    assert page.startswith(WARNING) and len(page) <= MAX_CHARACTERS
    assert "46 more notes" in page and "\nrow\\nrow" in page


async def test_a_misspelt_argument_is_rejected(tmp_path):
    async with serving(tmp_path, POTTERY) as call:
        assert "no argument `contains` (known: containing, offset)" in await call("routes", fails=True, contains="get")
        assert all(tool.input_schema["additionalProperties"] is False for tool in call.tools)
