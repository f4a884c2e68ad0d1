import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cli.test_mcp import serving
from corpus import laid_out
from fixtures import write_fixture
from lsp.editor import Editor
from seamline.answers.impact.report import impact_of_name, impact_of_url, impact_since
from seamline.workspace import Workspace

BOOKSHOP = Path(__file__).parents[2] / "examples" / "bookshop"
ROUTER, CATALOGUE = "server/bookshop/routers/books.py", "server/bookshop/catalogue.py"
SECTIONS = ("changed", "routes", "requests", "components", "tables")
REMOVAL = [["remove_book"], ["removeBook"], ["RemoveButton"], ["books"]]


def git(root, *arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def commit(root):
    for arguments in (["init"], ["add", "."], ["commit", "-m", "start"]):
        git(root, *arguments)
    return root


@pytest.fixture
def shop(tmp_path):
    return commit(Path(shutil.copytree(BOOKSHOP, tmp_path / "shop")).resolve())


def edit(root, file, old, new):
    text = (root / file).read_text()
    assert old in text
    (root / file).write_text(text.replace(old, new))


def ask(root, question=impact_since, subject="HEAD", **options):
    workspace = Workspace([root.as_posix()])
    try:
        return question(workspace.analysis, subject, **options)
    finally:
        workspace.close()


def names(answer):
    return [[one.name for one in getattr(answer, section)] for section in SECTIONS]


def command(root, *arguments, exits=0):
    program = Path(sys.executable).with_name("seamline")
    done = subprocess.run([program, "impact", *arguments], cwd=root, capture_output=True, encoding="utf-8")
    assert done.returncode == exits, done.stderr
    return done


def test_an_edited_handler_names_its_route_client_function_and_component(shop):
    edit(shop, ROUTER, "withdraw(session, book_id)", "withdraw(session, book_id + 0)")
    answer = json.loads(command(shop, "--since", "HEAD", "--json").stdout)
    assert [[one["name"] for one in answer[section]] for section in SECTIONS] == [["remove_book"], *REMOVAL]
    assert [step["name"] for step in answer["components"][0]["path"]] == ["remove_book", "removeBook", "RemoveButton"]
    assert (answer["approximate"], answer["ranking"], answer["broken"], answer["unmapped"]) == (
        True,
        "heuristic",
        [],
        [],
    )


def test_a_removed_line_counts_for_its_function(shop):
    edit(shop, "server/bookshop/routers/orders.py", "    book.stock -= 1\n", "")
    assert names(ask(shop))[:4] == [["place_order"], ["place_order"], ["placeOrder"], ["Shelf"]]


def test_a_helper_leads_up_to_its_route_and_a_client_function_only_to_its_component(shop):
    assert names(ask(shop, impact_of_name, "withdraw")) == [["withdraw"], *REMOVAL]
    assert names(ask(shop, impact_of_name, "removeBook")) == [["removeBook"], [], ["removeBook"], ["RemoveButton"], []]
    assert names(ask(shop, impact_of_url, "DELETE /api/books/3"))[1:] == REMOVAL
    for place in (f"{ROUTER}:16:16", f"{CATALOGUE}:withdraw"):
        assert "RemoveButton" in command(shop, place).stdout


def test_writes_keeps_only_the_writers_of_a_table(shop):
    assert set(names(ask(shop, impact_of_name, "books"))[1]) == {"list_books", "remove_book", "place_order"}
    assert set(names(ask(shop, impact_of_name, "books", writes_only=True))[1]) == {"remove_book", "place_order"}


def test_a_moved_route_that_a_client_still_calls(shop):
    edit(shop, ROUTER, '"/{book_id}"', '"/{book_id}/copies"')
    answer = ask(shop)
    (route,) = answer.broken
    assert (route.method, route.name, [one.name for one in route.callers]) == ("DELETE", "remove_book", ["removeBook"])
    assert route.now == (f"DELETE {route.path}/copies",)
    assert names(answer)[3] == ["RemoveButton"]
    assert "still calls" in command(shop, "--since", "HEAD", "--markdown", exits=1).stdout
    edit(shop, "web/src/api/books.ts", "${id}`", "${id}/copies`")
    assert ask(shop).broken == ()


def test_a_renamed_parameter_breaks_nobody_and_a_deleted_file_does(shop):
    edit(shop, ROUTER, "book_id", "number")
    assert ask(shop).broken == ()
    (shop / "server/bookshop/routers/orders.py").unlink()
    assert [(one.name, one.now) for one in ask(shop).broken] == [("place_order", ())]


def test_lines_that_map_to_nothing_are_listed(shop):
    edit(shop, CATALOGUE, "def withdraw", "# Rarely needed.\n\n\ndef withdraw")
    (shop / "`notes` @all.txt").write_text("one\ntwo\n")
    answer = ask(shop)
    assert answer.changed == ()
    assert [(Path(one.location.file).name, one.location.line, one.lines) for one in answer.unmapped] == [
        ("`notes` @all.txt", 0, 2),
        ("catalogue.py", 10, 1),
    ]
    assert "`` `notes` @all.txt:1:1 ``" in command(shop, "--since", "HEAD", "--markdown").stdout


def test_other_line_ends_are_no_change_and_a_root_may_lie_below_the_top(shop):
    (shop / CATALOGUE).write_bytes(b"\xef\xbb\xbf" + (shop / CATALOGUE).read_bytes().replace(b"\n", b"\r\n"))
    assert "Nothing has changed" in command(shop, "--since", "HEAD", exits=1).stderr
    edit(shop, CATALOGUE, "> 0", "> 1")
    assert names(ask(shop / "server"))[:2] == [["in_stock"], ["list_books"]]


def test_one_of_several_handlers_in_a_function(tmp_path):
    write_fixture(tmp_path, """
        --- app.ts
        import express from "express"
        export function build() {
          const app = express()
          app.get("/pots", (request, response) => {
            response.send("pots")
          })
          app.get("/lids", (request, response) => response.send("lids"))
          return app
        }
    """)  # fmt: skip
    edit(commit(tmp_path), "app.ts", 'send("pots")', 'send("jars")')
    assert [one.labels for one in ask(tmp_path.resolve()).routes] == [("GET /pots",)]


def test_markdown_fits_a_comment(tmp_path):
    (tmp_path / "a.py").write_text("")
    commit(tmp_path)
    (tmp_path / "a.py").write_text("".join(f"def {'long' * 30}{n}(): ...\n" for n in range(600)))
    text = command(tmp_path, "--since", "HEAD", "--markdown").stdout
    assert "Changed (600)" in text and " more" in text and len(text.encode()) < 5_000
    assert 50_000 < len(command(tmp_path, "--since", "HEAD", "--markdown", "--full").stdout) < 65_536


def test_bad_input_is_named(shop, tmp_path):
    (tmp_path / "plain").mkdir()
    assert "not in a git repository" in command(tmp_path / "plain", "--since", "HEAD", exits=2).stderr
    for revision in ("nowhere", "--output=leak"):
        assert "is not a revision" in command(shop, f"--since={revision}", exits=2).stderr
    assert "or else a revision" in command(shop, exits=2).stderr
    assert "`unheard_of` is unknown" in command(shop, "unheard_of", exits=1).stderr


def test_git_runs_nothing_of_the_workspace(shop):
    script, mark = shop / ".git/hooks/post-index-change", shop.parent / "ran"
    script.parent.mkdir(exist_ok=True)
    script.write_text(f"#!/bin/sh\ntouch '{mark}'\n")
    script.chmod(0o755)
    (shop / ".gitattributes").write_text("* filter=ours diff=ours\n")
    for key in ("core.fsmonitor", "diff.external", "diff.ours.textconv", "filter.ours.clean", "filter.ours.smudge"):
        git(shop, "config", key, str(script))
    edit(shop, CATALOGUE, "> 0", "> 1")
    assert names(ask(shop))[0] == ["in_stock"]
    assert not mark.exists()
    git(shop, "diff")
    assert mark.exists()


def test_the_request_sees_unsaved_edits(shop):
    with Editor([Path(sys.executable).with_name("seamline-lsp")], shop) as editor:
        editor.begin()
        editor.replace(CATALOGUE, "> 0", "> 1")

        def reply(params):
            return editor.reply(editor.post("seamline/impact", params))

        for params in ({"since": "HEAD"}, {"name": "in_stock"}, editor.at(CATALOGUE, "def in_|stock")):
            assert [one["name"] for one in reply(params)["result"]["routes"]] == ["list_books"]
        assert "not a revision" in reply({"since": "nowhere"})["error"]["message"]
        assert "takes one of" in reply({})["error"]["message"]


async def test_the_tool(shop):
    edit(shop, CATALOGUE, "== book_id", "!= book_id")
    async with serving(shop, "") as call:
        for arguments in ({"since": "HEAD"}, {"subject": f"{CATALOGUE}:withdraw"}, {"subject": "books"}):
            assert "RemoveButton" in await call("impact", **arguments)
        assert "is unknown" in await call("impact", subject="unheard_of")
        only_screens = await call("impact", since="HEAD", only="components")
        assert "RemoveButton" in only_screens and "remove_book" not in only_screens
        assert "RemoveButton" not in await call("impact", since="HEAD", containing="delete")
        assert "not a revision" in await call("impact", fails=True, since="nowhere")


def test_one_handler_of_a_real_application(tmp_path):
    source, root = laid_out("fastapi-template"), tmp_path.resolve()
    for file in (one for one in source.rglob("*.*") if one.suffix in (".py", ".ts", ".tsx", ".json") and one.is_file()):
        (root / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, root / file.relative_to(source))
    edit(commit(root), "backend/app/api/routes/items.py", "Item deleted successfully", "Gone")
    assert names(ask(root)) == [["delete_item"], ["delete_item"], ["deleteItem"], ["DeleteItem"], ["item"]]
