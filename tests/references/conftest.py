import pytest

from fixtures import write_fixture
from seamline.semantics.program import Program
from seamline.semantics.references.search import references_at


@pytest.fixture
def workspace(tmp_path):
    """Writes a fixture, and returns it with its program and the cursor's file and offset."""

    def lay_out(text):
        fixture = write_fixture(tmp_path.resolve() / "workspace", text)
        program = Program([fixture.root.as_posix()])
        program.files.scan()
        cursor = fixture.cursor
        return fixture, program, cursor.file, program.files.lines(cursor.file).offset(cursor.line, cursor.column)

    return lay_out


@pytest.fixture
def check_references(workspace):
    """The binder finds the marked lines and, apart from declarations, no others."""

    def check(text):
        fixture, program, file, offset = workspace(text)
        found = [one for one in references_at(program, file, offset) if one.basis != "unresolved"]
        assert any(one.file == file and one.start <= offset <= one.end for one in found)
        uses = [program.place_between(one.file, one.start, one.end) for one in found if one.kind != "declaration"]
        assert set(map(fixture.line_of, uses)) == fixture.targets

    return check
