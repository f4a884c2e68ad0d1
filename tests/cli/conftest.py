import json
import subprocess
import sys
from pathlib import Path

import pytest

BOOKSHOP = Path(__file__).parents[2] / "examples" / "bookshop"
COMMAND = Path(sys.executable).with_name("seamline")


@pytest.fixture
def seamline():
    """Runs the installed command, in the example unless told otherwise."""

    def run(*arguments, cwd=BOOKSHOP, exits=0, **options):
        done = subprocess.run([COMMAND, *arguments], cwd=cwd, capture_output=True, encoding="utf-8", **options)
        assert done.returncode == exits, done.stderr
        done.json = json.loads(done.stdout) if "--json" in arguments and done.stdout else None
        return done

    return run
