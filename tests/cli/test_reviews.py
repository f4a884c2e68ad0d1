import pytest

from fixtures import write_fixture


@pytest.fixture
def package(tmp_path):
    write_fixture(tmp_path, "--- kiln/glazes.py\nclass Glaze:\n    def apply(self): ...\n")
    return tmp_path


def test_extension_points_as_json_are_flat(seamline, package):
    answer = seamline("extension-points", "--json", cwd=package).json
    (point,) = answer["points"]
    assert (point["name"], point["file"], point["line"]) == ("Glaze", "kiln/glazes.py", 1)
    assert point["score"] > 0 and answer["approximate"]
    assert point["evidence"][0]["location"] == {"file": "kiln/glazes.py", "line": 2, "column": 9}


def test_no_extension_points_is_exit_1(seamline, tmp_path):
    assert "No extension points" in seamline("extension-points", cwd=tmp_path, exits=1).stderr


def test_unused_exits_with_1_only_for_findings(seamline, package):
    done = seamline("unused", cwd=package, exits=1)
    assert "Glaze  class  kiln/glazes.py:1:7" in done.stdout
    assert "0 requests were unresolved" in done.stderr
    assert seamline("unused", "--only", "routes", "--json", cwd=package).json["unresolvedRequests"] == 0
