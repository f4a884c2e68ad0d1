"""What a revision's difference is taken to change."""

import pytest

from fixtures import write_fixture
from seamline.answers.impact.shapes import ImpactAnswer
from seamline.cli.impact_summary import markdown
from seamline.cli.locations import Locations
from wiring.test_impact import ask, command, commit, edit, git


@pytest.fixture
def repository(tmp_path):
    def make(text):
        return commit(write_fixture(tmp_path.resolve(), text).root)

    return make


FASTAPI = """
    --- main.py
    from fastapi import FastAPI
    from pydantic import BaseModel
    app = FastAPI()
    class Pot(BaseModel):
        name: str
        size: int = 0

    @app.post("/pots")
    def add(pot: Pot):
        return None

    @app.get("/lids/{id}")
    def lid(id):
        return None
    --- web.ts
    export const Lid = ({ id }) => fetch(`/lids/${id}`)
"""


def test_routes_added_and_removed_and_a_contract_that_changed(repository):
    root = repository(FASTAPI)
    edit(root, "main.py", "/lids/{id}", "/covers/{id}")
    edit(root, "main.py", "    size: int = 0", "    size: float\n    glaze: str = ''")
    answer = ask(root)
    assert [(row.path, row.name) for row in (*answer.added, *answer.removed)] == [
        ("/covers/{id}", "lid"),
        ("/lids/{id}", "lid"),
    ]
    [contract] = answer.contracts
    assert contract.subject == "POST /pots"
    assert contract.changes == ("+ body.glaze: string", "body.size: integer → number, required")
    comment = command(root, "--since", "HEAD", "--markdown", exits=1).stdout
    order = [
        comment.index(text) for text in ("Routes added", "Routes removed (", "Contracts", "still calls", "<details>")
    ]
    assert order == sorted(order)


def test_a_renamed_parameter_adds_no_route(repository):
    root = repository(FASTAPI)
    edit(root, "main.py", "{id}", "{number}")
    answer = ask(root)
    assert (answer.added, answer.removed) == ((), ())


EXPRESS = """
    --- app.ts
    import express from "express"
    export function first() {
      return 1
    }
    export function build() {
      const app = express()
      app.get("/pots", (request, response) => {
        response.end()
      })

      app.get("/lids", (request, response) => {
        response.end()
      })
    }
"""


@pytest.mark.parametrize(
    ("text", "file", "old", "new", "changed"),
    [
        (FASTAPI, "main.py", '@app.get("/lids', 'def helper():\n    return None\n\n@app.get("/lids', ["helper"]),
        (
            EXPRESS,
            "app.ts",
            "export function build",
            "function second() {\n  return 1\n}\nexport function build",
            ["second"],
        ),
        (
            EXPRESS,
            "app.ts",
            "\n\n",
            '\n\n  app.get("/jars", (request, response) => {\n    response.end()\n  })\n\n',
            ["GET /jars"],
        ),
    ],
    ids=["python", "script", "handler"],
)
def test_what_lies_beside_an_insertion_is_not_changed(repository, text, file, old, new, changed):
    root = repository(text)
    edit(root, file, old, new)
    answer = ask(root)
    assert (
        [label for route in answer.routes for label in route.labels] or [row.name for row in answer.changed]
    ) == changed


def test_a_changed_prisma_model_counts(repository):
    root = repository("""
        --- schema.prisma
        model Pot {
          id Int @id
        }

        model Lid {
          id Int @id
        }
        --- app.ts
        import express from "express"
        import { PrismaClient } from "@prisma/client"
        const app = express(), db = new PrismaClient()
        app.get("/pots", () => db.pot.findMany())
        app.get("/lids", () => db.lid.findMany())
    """)
    edit(root, "schema.prisma", "model Lid {\n", "model Jar {\n  id Int @id\n}\n\nmodel Lid {\n  size Int\n")
    answer = ask(root)
    assert [route.labels for route in answer.routes] == [("GET /lids",)]
    assert {row.name for row in answer.changed} == {"Jar", "Lid"}
    assert [(table.subject, table.changes) for table in answer.columns] == [("Lid", ("+ size: integer",))]


def test_a_changed_statement_of_a_mapper_counts(repository):
    root = repository("""
        --- src/main/resources/Pots.xml
        <mapper namespace="kiln.Pots">
          <select id="all">
            select * from pots
          </select>
          <delete id="smash">
            delete from pots where id = 1
          </delete>
        </mapper>
        --- src/main/java/kiln/Pots.java
        package kiln;
        @org.apache.ibatis.annotations.Mapper public interface Pots { Object all(); void smash(); }
        --- src/main/java/kiln/Api.java
        package kiln;
        import org.springframework.web.bind.annotation.*;
        @RestController public class Api {
          private Pots pots;
          @GetMapping("/pots") Object list() { return pots.all(); }
          @DeleteMapping("/pots") void clear() { pots.smash(); }
        }
    """)
    edit(root, "src/main/resources/Pots.xml", "id = 1", "id = 2")
    answer = ask(root)
    assert [route.labels for route in answer.routes] == [("DELETE /pots",)]
    assert [(table.name, table.labels) for table in answer.tables] == [("pots", ("write",))]


def test_files_that_are_not_analysed_do_not_stop_the_comparison(repository, tmp_path):
    others = {
        "logo.png": b"\x89PNG\xff\0",
        "blob.js": b"\0\xfe",
        ".hidden/job.py": b"x = 1\n",
        "bundle.js": b"var a = 1;" * 300_000,
        "old.py": b"# caf\xe9\n",
        "deep.js": b"[" * 3_000,
        "gone.ts": b"\0",
    }
    (tmp_path / ".hidden").mkdir()
    for name, content in others.items():
        (tmp_path / name).write_bytes(content)
    root = repository(FASTAPI)
    for name, content in others.items():
        (root / name).write_bytes(content + b"\n;")
    git(root, "rm", "-qf", "gone.ts")
    edit(root, "main.py", "def lid(id):", "def lid(id=1):")
    assert [route.name for route in ask(root).routes] == ["lid"]
    assert "logo.png" in command(root, "--since", "HEAD", "--markdown").stdout


def test_a_comment_folds_its_caveats_and_counts_those_that_it_leaves_out():
    answer = ImpactAnswer(caveats=tuple(f"`call{number}` could not be followed" for number in range(5)))
    notes = markdown(answer, Locations(())).partition("<summary>What may hide a further effect (5)</summary>")[2]
    bullets = [line for line in notes.splitlines() if line.startswith("- ")]
    assert bullets[0] == "- `call0 could not be followed`" and bullets[3:] == ["- and 2 more"]
