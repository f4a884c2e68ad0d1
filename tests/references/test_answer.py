"""The answer around the binder's hits: kinds, the flag, jedi's second opinion and the caveats."""

import os

import msgspec
import pytest

from seamline.answers.references import find_references, finish
from seamline.base.anchors import Anchor
from seamline.semantics.references.search import completed
from seamline.semantics.references.typers import typer_for

PATIENT = 120  # seconds, so that a slow machine gives the same answer
UNTYPED = """
    --- shop.py
    class Book:
        def $0open(self): ...
    class Door:
        def open(self): ...
    def same(thing):
        return thing
    --- use.py
    from shop import Book, Door, same
    same(Book()).open()  # <- target
    same(Door()).open()
"""


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SEAMLINE_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))


def references(program, file, offset, include_declaration):
    return finish(completed(find_references(program, file, offset, include_declaration)))


def ask(program, file, offset, deadline=PATIENT):
    return finish(completed(find_references(program, file, offset, False)), deadline)


def test_each_hit_has_a_kind_and_an_exact_range(workspace):
    _, program, file, offset = workspace("""
        --- a.py
        class $0Café: ...
        class Bar(Café): ...
        é: "list[Café]" = [Café(), Café]
    """)
    found = references(program, file, offset, True).references
    assert [(one.kind, one.location.line, one.location.column, one.location.end_column) for one in found] == [
        ("declaration", 0, 6, 10),
        ("inherit", 1, 10, 14),
        ("type", 2, 9, 13),
        ("call", 2, 19, 23),
        ("read", 2, 27, 31),
    ]
    assert references(program, file, offset, False).references == found[1:]


def test_an_empty_answer_is_flagged_too(workspace):
    _, program, file, offset = workspace("--- a.py\n# a $0comment\n")
    answer = msgspec.to_builtins(references(program, file, offset, True))
    assert answer == {"references": (), "approximate": True, "caveats": ()}


def test_the_search_pauses_between_files(workspace):
    users = "".join(f"--- use{n}.py\nfrom a import x\n" for n in range(5))
    _, program, file, offset = workspace("--- a.py\n$0x = 1\n" + users)
    assert len(list(find_references(program, file, offset, True))) >= 6


def test_java_has_the_same_answer(workspace):
    _, program, file, offset = workspace("--- A.java\nclass A { void $0run() { run(); } }\n")
    assert [one.kind for one in references(program, file, offset, True).references] == ["declaration", "call"]


def test_a_file_that_was_not_searched_is_a_caveat(workspace):
    _, program, file, offset = workspace("--- a.py\n$0x = 1\n--- blob.py\n\0\n")
    assert references(program, file, offset, True).caveats == ("blob.py was not searched (binary data)",)


def test_jedi_confirms_one_receiver_and_rejects_another(workspace):
    fixture, program, file, offset = workspace(UNTYPED)
    answer = ask(program, file, offset)
    assert {fixture.line_of(one.location) for one in answer.references} == fixture.targets
    assert [one.evidence_class for one in answer.references] == ["jedi"]
    assert not answer.caveats


def test_a_missed_deadline_is_a_caveat(workspace):
    answer = ask(*workspace(UNTYPED)[1:], deadline=0)
    assert not answer.references
    assert answer.caveats == (
        "2 uses of this name are left out, because the type of the receiver is unknown",
        "jedi ran out of time after 0 s; it checked 0 of 2 uses",
    )


def test_jedi_sees_unsaved_text_in_every_file(workspace):
    fixture, program, file, offset = workspace(UNTYPED)
    assert ask(program, file, offset).references  # so that jedi has cached the saved text
    for path in (file, (fixture.root / "use.py").as_posix()):
        program.files.set_buffer(path, "\n\n" + program.files.text(path).decode())
    assert [fixture.line_of(one.location) for one in ask(program, file, offset + 2).references] == [("use.py", 4)]


def test_jedi_runs_no_workspace_code(workspace, tmp_path, monkeypatch):
    sprung = tmp_path / "sprung"
    trap = f"open({str(sprung)!r}, 'w')\n"
    modules = ("jedi", "parso", "msgspec", "gi", "json", "sitecustomize", "usercustomize", "conftest", "setup")
    fixture, program, file, offset = workspace(UNTYPED + "    import gi, json\n    gi.make().open(json.x.open)\n")
    for name in modules:
        (fixture.root / f"{name}.py").write_text(trap)
    interpreter = fixture.root / ".venv/bin/python"
    interpreter.parent.mkdir(parents=True)
    interpreter.write_text(f"#!/bin/sh\ntouch '{sprung}'\n")
    interpreter.chmod(0o755)
    (fixture.root / ".jedi").mkdir()
    saved = [1, {"path": ".", "environment_path": ".venv", "load_unsafe_extensions": True}]
    (fixture.root / ".jedi/project.json").write_bytes(msgspec.json.encode(saved))
    monkeypatch.chdir(fixture.root)
    monkeypatch.setenv("VIRTUAL_ENV", str(fixture.root / ".venv"))
    monkeypatch.setenv("PYTHONPATH", str(fixture.root))
    monkeypatch.setenv("PATH", f"{interpreter.parent}{os.pathsep}{os.environ['PATH']}")
    assert [one.evidence_class for one in ask(program, file, offset).references] == ["jedi"]
    assert not sprung.exists()


def test_the_typer_gives_declarations_and_bases_as_anchors(workspace):
    _, program, file, offset = workspace("""
        --- a.py
        class Base:
            def run(self): ...
        class Job(Base): ...
        Job().$0run()
    """)
    typer, (unit, path) = typer_for(program, file), program.path_to(file, offset)
    assert [one.unit for one in typer.declarations(Anchor(file, unit, path[-1].n))] == ["Base.run"]
    assert [one.unit for one in typer.bases(Anchor(file, "Job", program.unit(file, "Job").n))] == ["Base"]
