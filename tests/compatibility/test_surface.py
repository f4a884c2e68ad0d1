"""What earlier releases offered and wrote still works."""

import json

import pytest

from compatibility.surface import HERE, PARTS, fields, lay_out, run
from oracle.crossstack.engine import REPOSITORY

RELEASES = sorted(path.parent.name for path in HERE.glob("*/surface.json"))


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("release", RELEASES)
def test_nothing_public_is_removed_or_renamed(release, part, tmp_path):
    then = json.loads((HERE / release / "surface.json").read_bytes())[part]
    now = PARTS[part](REPOSITORY, lay_out(tmp_path / "bookshop", release))
    assert then and all(then.values())
    assert [(subject, one) for subject, some in then.items() for one in some if one not in now.get(subject, ())] == []


def read_export(export):
    """As a program written against format version 1 would."""
    assert export["version"] == 1
    nodes = {node["id"]: (node["kind"], node["name"], *node["location"].values()) for node in export["nodes"]}
    edges = {
        (edge["kind"], nodes[edge["source"]], nodes[edge["target"]], label)
        for edge in export["edges"]
        for label in edge["labels"] or [None]
    }
    return {*nodes.items(), *edges}


@pytest.mark.parametrize("release", RELEASES)
def test_one_reader_serves_an_old_export_and_a_new_one(release, tmp_path):
    then = json.loads((HERE / release / "export.json").read_bytes())
    now = json.loads(run(REPOSITORY, lay_out(tmp_path / "bookshop", release), "export", "--json").stdout)
    assert then["edges"]
    assert set(fields(then)) - set(fields(now)) == set()
    assert read_export(then) - read_export(now) == set()
