"""Environment variables: from the settings, then `.env` files, then the default in code."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.texts import as_setting
from seamline.domain.values import Piece, Text, Unknown, Value, is_nothing
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.source.formats import read_env
from seamline.source.paths import folder_of

# What a developer's own run reads, strongest first. Examples hold placeholders, so they are not read.
_FILES = (".env.development.local", ".env.local", ".env.development", ".env")


def variable(call: Call, name: str, default: Value | None = None) -> Value:
    found = configured(call.run.project, call.at.file, name)
    if found is not None:
        return found
    if default is None or is_nothing(default):
        return Unknown(f"the environment variable `{name}`", env=name)
    return as_setting(default, name)


def configured(project: Project, file: str, name: str) -> Text | None:
    if (value := project.files.settings.env.get(name)) is not None:
        return Text((Piece(value, None, name, secret=True),))
    piece = _variables(project, folder_of(file)).get(name)
    # A value that refers to another variable is left to the default in code.
    return Text((piece,)) if piece and "$" not in piece.text else None


@query
def _variables(project: Project, folder: str) -> dict[str, Piece]:
    """The nearest file wins."""
    is_top = folder in project.files.roots or project.files.root_of(folder) is None
    found = {} if is_top else dict(_variables(project, folder_of(folder)))
    for path in (f"{folder}/{name}" for name in reversed(_FILES)):
        for name, (value, line) in read_env(project.files, path).items():
            found[name] = Piece(value, Anchor.in_text(path, line), name, secret=True)
    return found
