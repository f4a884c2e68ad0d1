"""The manual says what the code does: its links resolve, and its examples run."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from seamline.domain.confidence import EvidenceClass
from seamline.libraries import clients, orms, servers
from seamline.libraries.catalogue import all_rules
from seamline.source.settings import Settings, read_settings

TOP = Path(__file__).parent.parent
README = TOP / "README.md"
PAGES = sorted((TOP / "docs").glob("*.md"))
BENCHMARKS = sorted((TOP / "oracle").rglob("README.md"))
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def page(name):
    return (TOP / name).read_text(encoding="utf-8")


def blocks(name, language):
    return [code for marked, code in FENCED.findall(page(name)) if marked == language]


def links(path):
    prose = re.sub(r"(`+).+?\1", "", FENCED.sub("", page(path)))
    return [target for target in re.findall(r"\]\(([^)\s]+)\)", prose) if not re.match(r"[a-z]+:", target)]


def anchors(path):
    headings = re.findall(r"^#+ (.+)", FENCED.sub("", page(path)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def first_cells(name, heading):
    """The code in the first column of a section's table, each with the rest of its row."""
    section = page(name).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return dict(re.findall(r"^\| `(.+?)` \| (.+) \|$", section, re.MULTILINE))


def printed_by(arguments, folder):
    command = [sys.executable, "-X", "utf8", "-c", "from seamline.cli.main import main; main()", *arguments.split()]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=True).stdout


@pytest.mark.parametrize("path", [README, *PAGES, *BENCHMARKS], ids=lambda path: path.relative_to(TOP).as_posix())
def test_relative_links_resolve(path):
    def resolves(link):
        file, _, anchor = link.partition("#")
        target = path.parent / file if file else path
        return target.exists() and (not anchor or anchor in anchors(target))

    assert [link for link in links(path) if not resolves(link)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{path.name}" for path in PAGES} - set(links(README)) == set()


def test_the_readme_shows_what_the_demo_prints():
    arguments = re.search(r"^demo:.*\n\t\S+/seamline (.+)", page("Makefile"), re.MULTILINE)[1]
    assert printed_by(arguments, TOP) in blocks(README, "")


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_the_readme_shows_the_break_that_the_demo_catches():
    command = ["sh", TOP / "examples/break.sh", Path(sys.executable).with_name("seamline")]
    assert subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout in blocks(README, "")


def test_the_command_line_page_shows_what_its_example_prints():
    [session] = blocks("docs/cli.md", "console")
    folder, arguments, shown = re.fullmatch(r"\$ cd (.+)\n\$ seamline (.+)\n([\s\S]+)", session).groups()
    assert printed_by(arguments, TOP / folder) == shown


def test_every_setting_is_documented():
    keys = {field.encode_name for field in msgspec.structs.fields(Settings)}
    assert set(first_cells("docs/settings.md", "Keys")) == keys


def test_the_example_of_settings_is_valid_and_sets_every_key():
    [example] = blocks("docs/settings.md", "toml")
    settings, problems = read_settings({"seamline.toml": example}, {})
    assert problems == ()
    assert [key for key in Settings.__struct_fields__ if getattr(settings, key) == getattr(Settings(), key)] == []


@pytest.mark.parametrize(("mistake", "shown"), first_cells("docs/settings.md", "Errors").items())
def test_a_bad_setting_gets_the_documented_message(mistake, shown):
    _, [problem] = read_settings({"seamline.toml": mistake}, {})
    assert problem.message.startswith(shown.strip("`").strip().partition("…")[0])


def test_every_evidence_class_is_explained():
    text = page("docs/architecture.md")
    assert [one.label for one in EvidenceClass if f"| `{one.label}` |" not in text] == []


@pytest.mark.parametrize(("number", "package"), list(enumerate([clients, servers, orms])))
def test_each_worked_example_of_a_library_passes_its_own_tests(number, package, tmp_path, monkeypatch):
    module, its_tests = blocks("docs/adding-a-library.md", "python")[2 * number : 2 * number + 2]
    defined = {}
    exec(its_tests, defined)
    tests = [defined[name] for name in re.findall(r"^def (test_\w+)", its_tests, re.MULTILINE)]
    with pytest.raises(AssertionError):  # not yet modelled
        tests[0]()

    (tmp_path / "example.py").write_text(module, encoding="utf-8")
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    all_rules.cache_clear()
    try:
        for test in tests:
            test()
    finally:
        all_rules.cache_clear()
