"""The typer of a file's language."""

from __future__ import annotations

from seamline.semantics.program import Program
from seamline.semantics.references.python import PythonTyper
from seamline.semantics.references.script import ScriptTyper
from seamline.semantics.references.typer import Typer
from seamline.source.paths import language_of


def typer_for(program: Program, file: str) -> Typer:
    """For Python or TypeScript. It serves every file of that language until the next edit, so keep it."""
    return PythonTyper(program) if language_of(file) == "python" else ScriptTyper(program)
