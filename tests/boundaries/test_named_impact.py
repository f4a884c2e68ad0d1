import subprocess

from fixtures import opened
from seamline.answers.impact.report import impact_since


def test_a_renamed_route_breaks_its_templates_and_an_edited_template_is_a_change():
    with opened(
        """
        --- app.py
        from flask import Flask
        app = Flask(__name__)
        @app.get("/shelves")
        def shelves(): ...
        @app.get("/loans")
        def loans(): ...
        --- templates/a.html
        <a href="{{ url_for('shelves') }}">
        --- templates/b.html
        <p>
        """
    ) as fixture:
        for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm start"):
            subprocess.run(["git", *command.split()], cwd=fixture.root, check=True)
        app = fixture.root / "app.py"
        app.write_text(app.read_text().replace("def shelves", "def every_shelf"))
        (fixture.root / "templates/b.html").write_text("<a href=\"{{ url_for('loans') }}\">\n")
        fixture.workspace.changed_on_disk([fixture.root.as_posix()])
        answer = impact_since(fixture.workspace.analysis, "HEAD")
        assert [(one.path, [caller.name for caller in one.callers]) for one in answer.broken] == [
            ("shelves", ["a.html"])
        ]
        assert "b.html" in [one.name for one in answer.changed]
