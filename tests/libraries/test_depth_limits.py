"""A library's model that stops at some depth says so."""

import pytest

from fixtures import opened
from seamline.answers.gaps.report import doctor


@pytest.mark.parametrize(("depth", "is_lost"), [(8, False), (9, True)])
def test_cherrypy_s_tree(depth, is_lost):
    nested = "".join(f"class Level{n}:\n    below = Level{n + 1}()\n" for n in reversed(range(depth)))
    leaf = f"class Level{depth}:\n    @cherrypy.expose\n    def index(self): ...\n"
    with opened(f"--- site.py\nimport cherrypy\n{leaf}{nested}cherrypy.quickstart(Level0())\n") as fixture:
        gaps = [gap.message for gap in doctor(fixture.workspace.analysis).gaps if gap.code == "budget"]
        paths = [row.path for row in fixture.workspace.routes().routes]
    assert paths == ([] if is_lost else ["/below" * depth])
    assert ["over 8 objects below the root" in one for one in gaps] == [True] * is_lost


@pytest.mark.parametrize(("depth", "is_lost"), [(4, False), (5, True)])
def test_mikro_orm_s_conditions(depth, is_lost):
    condition = "{ $and: [" * depth + "{ title: 'x' }" + "] }" * depth
    text = f"""--- books.ts
import {{ Entity, EntityManager }} from "@mikro-orm/core"
@Entity() export class Book {{}}
export function $0search(em: EntityManager) {{ return em.find(Book, {condition}) }}"""
    with opened(text) as fixture:
        answer = fixture.workspace.tables(fixture.cursor)
    assert [table.name for table in answer.tables] == ["book"]
    assert any("nested over 5 levels" in one for one in answer.caveats) == is_lost
