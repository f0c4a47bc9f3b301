"""A short, seeded run of the fuzzer."""

from runpy import run_path

import pytest
from support.lattice_samples import ROOT

FUZZER = run_path(str(ROOT / "benchmarks/fuzz_parsers.py"))


@pytest.mark.parametrize("parser", FUZZER["PARSERS"])
def test_damaged_files_raise_only_our_own_error(parser):
    assert FUZZER["fuzz"](parser, seconds=float("inf"), inputs=1500, seed=0)
