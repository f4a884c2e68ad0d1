"""A second opinion from jedi on Python members whose receiver the binder cannot type.

jedi runs in a child process: one of its steps can take seconds, and a thread could be neither stopped nor kept
from slowing the others.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from tempfile import TemporaryDirectory

import msgspec

from seamline.answers import jedi_worker
from seamline.answers.jedi_worker import Position, Request
from seamline.base.anchors import Place
from seamline.semantics.program import Program

DEADLINE_SECONDS = 3.0


def request_for(program: Program, doubts: Sequence[Place], declarations: Sequence[Place]) -> Request:
    """Everything that jedi needs, so that asking it touches no `Program`."""
    files = program.files
    involved = dict.fromkeys(place.file for place in (*declarations, *doubts))
    outside_packages = (
        next((folder for folder in files.folders_above(file) if not files.exists(folder + "/__init__.py")), None)
        or os.path.dirname(files.root_of(file) or file)
        for file in involved
    )
    unsaved = [file for file in files.sources() if file.endswith(".py") and files.is_open(file)]
    return Request(
        files.root_of(doubts[0].file) or os.path.dirname(doubts[0].file),
        tuple(dict.fromkeys((*outside_packages, *files.roots))),
        {file: (files.text(file) or b"").decode() for file in unsaved},
        tuple((place.file, place.line, place.column) for place in doubts),
    )


def ask_jedi(request: Request, deadline: float) -> tuple[list[list[Position]], str]:
    """The declarations behind each question, in order, and why the rest have no answer if some have none."""
    # -P and -E keep the current folder and PYTHONPATH, which may be the workspace, off the child's path.
    command = [sys.executable, "-P", "-E", jedi_worker.__file__]
    try:
        with TemporaryDirectory() as cache:  # jedi's own cache is pickled and unbounded, so none is kept
            given = msgspec.json.encode(request)
            child = subprocess.run([*command, cache], input=given, capture_output=True, timeout=deadline)
        last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        output, failure = child.stdout, f"jedi failed: {last_words or child.returncode}" if child.returncode else ""
    except subprocess.TimeoutExpired as late:
        output, failure = late.stdout or b"", f"jedi ran out of time after {deadline:g} s"
    except OSError as error:
        output, failure = b"", f"jedi could not be started: {error.strerror}"
    return [msgspec.json.decode(line, type=list[Position]) for line in output.split(b"\n")[:-1]], failure
