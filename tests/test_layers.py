"""Analysing, reading and scoring must not pay for torch, whose import takes seconds."""

import subprocess
import sys

import pytest

HEAVY = {"torch", "transformers", "datasets"}
PROGRAMS = {
    "import": "",
    "analysis": "hf_mrl.load('cats-hebrew')('בוקר טוב').to_conllu()",
    "command": "from hf_mrl.cli import main; main(['analyze', '--model', 'cats-hebrew'])",
    "scoring": "import hf_mrl.scoring, hf_mrl.lattices, hf_mrl.cli.evaluate",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_light_work_imports_no_heavy_library(name):
    code = f"import sys, hf_mrl\n{PROGRAMS[name]}\nprint(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code], input="שלום", capture_output=True, text=True, check=True
    )
    assert "hf_mrl" in done.stdout.split()
    assert HEAVY.isdisjoint(done.stdout.split())
