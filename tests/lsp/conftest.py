import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from fixtures import write_fixture
from lsp.editor import Editor


@pytest.fixture
def start(tmp_path):
    """Lay out a fixture, and start a real server on it."""
    with ExitStack() as editors:

        def started(text, *, root=tmp_path, env=None, initialize=True, **params):
            write_fixture(root, text)
            editor = editors.enter_context(Editor([Path(sys.executable).with_name("seamline-lsp")], root, env=env))
            if initialize:
                editor.begin(**params)
            return editor

        yield started
