import pytest

from fixtures import check_routes, opened

CONTROLLER = """
--- src/main/java/shop/Pots.java
package shop; import org.springframework.web.bind.annotation.*;
@RestController public class Pots { @GetMapping("/pots") String all() { return ""; } }
"""


def configured(suffix, text):
    return f"{CONTROLLER}--- src/main/resources/application.{suffix}\n{text}\n"


@pytest.mark.parametrize(
    "other",
    [
        "since: 0000-00-00",
        "operator: =",
        "version: @project.version@  # from the pom",
        "version:   @project.name@-@project.version@",
        "profiles:\n  - @profile@",
        "note: 'see: @name@'",
    ],
)
def test_an_odd_yaml_value_does_not_lose_the_file(other):
    check_routes(configured("yml", f"{other}\nserver.servlet.context-path: /api"), ["GET /api/pots all"])


def test_a_number_that_yaml_cannot_make_skips_the_file_with_a_reason():
    with opened(configured("yml", "mask: 0x_")) as fixture:
        assert [row.name for row in fixture.workspace.routes().routes] == ["all"]
        [reason] = fixture.workspace.analysis.files.skipped.values()
    assert reason.startswith("not readable as configuration: invalid literal")


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("uploads=C:\\\\shop\\\\\nserver.servlet.context-path=/api", "/api"),
        ("server.servlet.context-path=/a\\\n    pi", "/api"),
        (r"server.servlet.context-path=\/api", "/api"),
        (r"server.servlet.context-path=/caf\u00e9", "/café"),
        (r"server.servlet.context-path=/\ud83c\udf75", "/🍵"),
    ],
)
def test_escapes_in_a_properties_file(text, path):
    check_routes(configured("properties", text), [f"GET {path}/pots all"])
