"""The speed benchmark at a tiny scale. Only its counts are checked, never its times."""

import sys

import pytest

from oracle.crossstack.corpus import BenchmarkError
from oracle.crossstack.keys import Model
from oracle.speed import generated, keyed
from oracle.speed.application import FILES_PER_RESOURCE, generate, write
from oracle.speed.figures import Figure, p95
from oracle.speed.server import right_answers

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def values(figures):
    return {figure.name: figure.value for figure in figures}


def test_copies_and_branches_share_no_file_of_a_resource():
    variants = [generate("a", [0])[0], generate("b", [0])[0], generate("a", [0], "next")[0]]
    texts = {text for files in variants for name, text in files.items() if "/thing0/" in name}
    assert len(texts) == 3 * FILES_PER_RESOURCE - 1  # two applications' requests differ in their base URL alone


def test_a_figure_is_over_only_beyond_its_limit():
    assert [Figure("x", 2, limit=limit).is_over for limit in (None, 2, 0)] == [False, False, True]
    assert p95(range(100, 0, -1)) == 95


def test_wrong_answers_are_not_timed():
    assert list(right_answers(lambda number: number > 1, [1, 2, 3])) == [2, 3]
    with pytest.raises(BenchmarkError, match="only 1 of 3"):
        right_answers(lambda number: number > 2, [1, 2, 3])


@on_linux
def test_the_everyday_part_measures_every_figure(tmp_path):
    files, sites = generate("shop", range(2))
    write(tmp_path, files)
    model = Model("Thing0", "shop/server/shop/thing0/model.py", 4, sites[0].tables[0])
    figures = list(keyed.everyday(keyed.Subject(tmp_path, sites, [model])))
    assert len([figure for figure in figures if figure.limit and figure.value > 0]) == 10


@on_linux
def test_a_branch_switch_gives_the_answers_of_a_fresh_start(tmp_path):
    found = values(generated.switch(tmp_path, 0.02))
    assert found["files changed"] > 2 * FILES_PER_RESOURCE
    for watcher in ("editor", "server"):
        assert found[f"the {watcher} watches: answers unlike a fresh start's"] == 0
        assert found[f"the {watcher} watches: wrong answers"] == 0
