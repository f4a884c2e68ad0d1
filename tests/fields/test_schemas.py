"""The names that schema libraries put on the wire, seen in the document that Seamline writes."""

import pytest

from fixtures import opened
from oracle.differential.schemas import field_lines
from seamline.answers.fields.openapi import openapi


def lines_of(text):
    with opened(text) as fixture:
        return field_lines(openapi(fixture.workspace.analysis).document)


def written_by_jackson(declaration):
    lines = lines_of(f"""
--- src/main/java/shop/Things.java
package shop;
import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.databind.*;
import org.springframework.web.bind.annotation.*;
{declaration}
@RestController
class Things {{ @GetMapping("/thing") Thing thing() {{ return null; }} }}
""")
    return {line.rpartition(" ")[2] for line in lines}


def named(strategy):
    return f"@JsonNaming(PropertyNamingStrategies.{strategy}Strategy.class) class Thing {{ public int theWWWSite, userID; }}"


# The names are those that Jackson 2.14 wrote for these classes.
@pytest.mark.parametrize(
    ("declaration", "names"),
    [
        (named("SnakeCase"), "the_wwwsite user_id"),
        (named("UpperSnakeCase"), "THE_WWWSITE USER_ID"),
        (named("KebabCase"), "the-www-site user-id"),
        (named("LowerDotCase"), "the.www.site user.id"),
        (
            """class Thing {
                public int getURL() { return 1; }
                public int getyCoord() { return 1; }
                int getNear() { return 1; }
                public String isText() { return ""; }
                public Boolean isBoxed() { return true; }
                public void getVoid() {}
            }""",
            "url yCoord boxed",
        ),
        (
            "record Thing(boolean isOpen, @JsonIgnore int no) { public int getExtra() { return 1; } }",
            "isOpen extra",
        ),
        (
            """class Thing {
                public int getA() { return 1; }
                @JsonIgnore public void setA(int a) {}
                public int getC() { return 1; }
                @JsonProperty("renamed") public void setC(int c) {}
                public void setD(int d) {}
            }""",
            "renamed",
        ),
        ('@JsonIgnoreProperties(value = {"a"}, allowGetters = true) class Thing { public int a, b; }', "a b"),
    ],
)
def test_what_jackson_writes(declaration, names):
    assert written_by_jackson(declaration) == set(names.split())


def test_jackson_takes_names_from_constructors_and_generated_accessors(check_findings):
    check_findings("""
--- api/src/main/java/shop/Points.java
package shop;
import com.fasterxml.jackson.annotation.*;
import org.springframework.web.bind.annotation.*;
@lombok.Data class Point { private int xCoord; private boolean isShown; }
class Line { private final int length; Line(int size) { length = size; } }
class Area { private final int size; Area(@JsonProperty("extent") int size) { this.size = size; } }
@RestController
class Points {
    @PostMapping("/points") void point(@RequestBody Point point) {}
    @PostMapping("/lines") void line(@RequestBody Line line) {}
    @PostMapping("/areas") void area(@RequestBody Area area) {}
}
--- web/points.js
import axios from "axios"
export const point = () => axios.post("/points", { xcoord: 1, shown: true, y: 1 }) // <- unknown y
export const line = () => axios.post("/lines", { size: 1, width: 1 }) // <- unknown width
export const area = () => axios.post("/areas", { extent: 1 })
""")


def test_zod_requires_only_what_both_versions_do():
    lines = lines_of("""
--- app.js
import express from "express"
import { z } from "zod"
const tree = z.lazy(() => z.object({ label: z.string(), below: z.array(tree) }))
const app = express()
app.post("/defaults", (req, res) => { z.object({ size: z.number().default(1) }).required().parse(req.body) })
app.post("/both", (req, res) => {
  z.object({ id: z.number() }).and(z.object({ id: z.number().optional(), no: z.literal(undefined) })).parse(req.body)
})
app.post("/tree", (req, res) => { tree.parse(req.body) })
app.listen(3000)
""")
    assert lines == [
        "POST /both body id required",
        "POST /both body no",
        "POST /defaults body size",
    ]


def test_parameters_are_named_after_columns_and_are_never_plain_classes():
    lines = lines_of("""
--- app.py
from fastapi import Depends, FastAPI, Query
from sqlalchemy import Column, Integer
from sqlalchemy.orm import declarative_base
class Book(declarative_base()):
    __tablename__ = "books"
    year = Column(Integer)
    pages = Column("page_count", Integer)
def by(column):
    def read(value: int | None = Query(None, alias=column.name)): ...
    return read
class Reader: ...
def signed_in(reader: Reader): ...
app = FastAPI()
@app.get("/books")
def books(who=Depends(signed_in), year=Depends(by(Book.year)), pages=Depends(by(Book.pages))): ...
""")
    assert lines == ["GET /books query page_count", "GET /books query year"]
