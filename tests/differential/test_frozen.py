"""Seamline reads each fixture of `oracle/differential` as the real library ran it."""

import pytest

from oracle.differential.compare import failures
from oracle.differential.suites import all_suites


@pytest.mark.parametrize("suite", all_suites(), ids=lambda suite: suite.name)
def test_the_model_agrees_with_the_library(suite):
    assert list(failures(suite)) == []
