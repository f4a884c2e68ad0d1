import os
import sys

import pytest

# A fault of ours is a caveat for users, and a failure here.
os.environ["SEAMLINE_STRICT"] = "1"
pytest.register_assert_rewrite("fixtures")
sys.setrecursionlimit(12_000)  # as on the analysis thread


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    os.environ["SEAMLINE_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))
