import re

import pytest

from fixtures import opened
from seamline.answers.findings import findings


@pytest.fixture
def check_findings():
    """A line that ends in `<- unknown title` must have that finding, and no other line any. Returns them by name."""

    def check(text):
        with opened(text) as fixture:
            raised = findings(fixture.workspace.analysis).findings
            expected = {
                (path.relative_to(fixture.root).as_posix(), number, kind, name)
                for path in fixture.root.rglob("*.*")
                for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
                for kind, name in re.findall(r"<- (unknown|missing|absent) (\w+)", line)
            }
            by_name = {one.subject.rpartition(" ")[2]: one for one in raised}
            actual = {
                (*fixture.line_of(one.location), one.code.removesuffix("-field"), one.subject.rpartition(" ")[2])
                for one in raised
            }
            assert actual == expected
            return by_name

    return check
