"""Properties of the answers about generated applications."""

import random
from contextlib import closing

import pytest

from properties.applications import generate_files, generate_structure, mark_at, marked_positions, write_files
from seamline.workspace import Workspace

SEEDS = range(8)


class Application:
    def __init__(self, root, structure, naming, **changes):
        self.root = root
        self.files, names = generate_files(structure, random.Random(naming), **changes)
        self.sites = marked_positions(root, self.files, "site", names["<send>"])
        self.handlers = marked_positions(root, self.files, "handler", names["<serve>"])
        write_files(root, self.files)

    def open(self):
        return closing(Workspace([self.root.as_posix()]))

    def nameless_answers(self):
        with self.open() as workspace:
            handlers = [workspace.handler(at) for at in self.sites.values()]
            return {
                "links": [
                    (answer.status, answer.method, answer.url, [mark_at(target.location) for target in answer.targets])
                    for answer in handlers
                ],
                "tables": [[table.name for table in workspace.tables(at).tables] for at in self.sites.values()],
                "callers": [
                    [mark_at(site.location) for site in workspace.callers(at)] for at in self.handlers.values()
                ],
                "routes": sorted((row.method, row.path, mark_at(row.location)) for row in workspace.routes().routes),
            }


@pytest.mark.parametrize("seed", SEEDS)
def test_names_helpers_and_unrelated_files_change_no_answer(seed, tmp_path):
    structure = generate_structure(random.Random(seed))
    original = Application(tmp_path / "original", structure, seed).nameless_answers()
    assert [targets for *_, targets in original["links"]] == [[f"handler {number}"] for number in range(4)]
    assert Application(tmp_path / "renamed", structure, f"other {seed}").nameless_answers() == original
    assert Application(tmp_path / "extracted", structure, seed, extract_helpers=True).nameless_answers() == original
    crowd = 45 if seed == 0 else 2
    assert Application(tmp_path / "crowded", structure, seed, unrelated_files=crowd).nameless_answers() == original


@pytest.mark.parametrize("seed", SEEDS)
def test_what_the_cursor_finds_is_among_the_callers_and_in_the_export(seed, tmp_path):
    application = Application(tmp_path, generate_structure(random.Random(100 + seed)), seed, extract_helpers=seed % 2)
    with application.open() as workspace:
        export = workspace.export()
        places = {node.id: node.location for node in export.nodes}
        exported = {
            (places[edge.source].file, mark_at(places[edge.target])) for edge in export.edges if edge.kind == "http"
        }
        for number, site in application.sites.items():
            [target] = workspace.handler(site).targets
            assert (site.file, mark_at(target.location)) in exported
            callers = workspace.callers(application.handlers[number])
            assert (site.file, site.line) in {(caller.location.file, caller.location.line) for caller in callers}


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_answers_from_the_cache_equal_a_fresh_start(seed, tmp_path, monkeypatch):
    """Between runs, files are replaced by those of other applications with the same names, or deleted."""
    rng = random.Random(200 + seed)
    application = Application(tmp_path / "project", generate_structure(rng), seed)

    def answers(cache):
        monkeypatch.setenv("SEAMLINE_CACHE_DIR", str(tmp_path / cache))
        with application.open() as workspace:
            list(workspace.index())
            return workspace.export(), workspace.routes(), workspace.models(), workspace.status

    assert any(edge.kind == "http" for edge in answers("kept")[0].edges)
    for turn in range(4):
        other, _ = generate_files(generate_structure(rng), random.Random(seed))
        write_files(application.root, dict(rng.sample(sorted(other.items()), rng.randint(1, 3))))
        if rng.random() < 0.3:
            (application.root / rng.choice(sorted(other))).unlink(missing_ok=True)
        assert answers("kept") == answers(f"empty{turn}")
