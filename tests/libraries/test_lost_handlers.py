"""A route whose handler or mapping cannot be read is a gap, and never goes to a guess."""

import pytest

from fixtures import opened
from seamline.answers.gaps.report import doctor

PICKED = {
    "FastAPI": """--- app.py
from fastapi import FastAPI
def pots(): ...
def lids(): ...
app = FastAPI()
app.add_api_route("/shown", {"pots": pots, "lids": lids}[KEY])""",
    "Flask-RESTful": """--- app.py
from flask import Flask
from flask_restful import Api, Resource
class Pots(Resource):
    def get(self): ...
class Lids(Resource):
    def get(self): ...
Api(Flask(__name__)).add_resource({"pots": Pots, "lids": Lids}[KEY], "/shown")""",
    "Express": """--- app.js
const app = require("express")()
function pots(req, res) {}
function lids(req, res) {}
app.get("/shown", { pots, lids }[KEY])
app.listen(1)""",
}
CONTROLLER = """--- src/main/java/shop/Pots.java
package shop;
import org.springframework.web.bind.annotation.*;
@RestController class Pots implements BASE { MAPPING public Object list() { return null; } }"""


def read(text):
    with opened(text) as fixture:
        gaps = [gap.message for gap in doctor(fixture.workspace.analysis).gaps if gap.code == "unread-routes"]
        return [row.path for row in fixture.workspace.routes().routes], gaps


@pytest.mark.parametrize("framework", PICKED)
def test_a_handler_that_an_unknown_key_picks(framework):
    assert read(PICKED[framework].replace("KEY", '"lids"')) == (["/shown"], [])
    paths, [gap] = read(PICKED[framework].replace("KEY", "chosen()"))
    assert not paths
    assert "`/shown`" in gap


@pytest.mark.parametrize(
    ("base", "mapping", "is_lost"),
    [
        ("shop.generated.PotsApi", "", True),
        ("shop.generated.PotsApi", '@GetMapping("/pots")', False),
        ("java.io.Serializable", "", False),
    ],
)
def test_a_controller_whose_mappings_may_be_on_a_supertype_with_no_source(base, mapping, is_lost):
    _, gaps = read(CONTROLLER.replace("BASE", base).replace("MAPPING", mapping))
    assert [f"`{base}` has no source" in gap for gap in gaps] == [True] * is_lost
