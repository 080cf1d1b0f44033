"""ci/mutants, in ci/slow, runs each mutant. This says sooner that one is stale."""

import pytest

from mutants import MUTANTS
from tools.toolchain import ROOT


@pytest.mark.parametrize("name", MUTANTS)
def test_each_mutant_still_applies(name):
    mutant = MUTANTS[name]
    assert (ROOT / mutant.file).read_text().count(mutant.old) == 1
