"""The pinned applications, for the few tests that read one."""

import os
from pathlib import Path

import pytest


def laid_out(name):
    """The application's folder under `SEAMLINE_CORPUS`. Without it, the test is skipped."""
    corpus = os.environ.get("SEAMLINE_CORPUS")
    if not corpus or not Path(corpus, name).is_dir():
        pytest.skip(f"{name} is not laid out in SEAMLINE_CORPUS")
    return Path(corpus, name)
