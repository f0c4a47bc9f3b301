"""The benchmarks and recipes still fit the library, and the tables that they generate are current."""

import ast
import re
import subprocess
import sys
from runpy import run_path

import pytest
from support.lattice_samples import ROOT
from support.processes import run_python

SCRIPTS = [path for folder in ("benchmarks", "recipes") for path in sorted((ROOT / folder).rglob("*.py"))]
OPTIONAL = {"bm25s", "gensim", "matplotlib", "stanza", "ufal.udpipe"}
TABLES = ROOT / "benchmarks/paper_tables.py"


def name_of(path):
    return str(path.relative_to(ROOT))


@pytest.mark.parametrize("script", SCRIPTS, ids=name_of)
def test_a_script_imports_and_answers_help(script, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.syspath_prepend(ROOT / script.relative_to(ROOT).parts[0])
    source = script.read_text(encoding="utf-8")
    # Those inside functions too, which --help does not reach.
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            try:
                exec(ast.unparse(node), {})
            except ModuleNotFoundError as error:
                if error.name not in OPTIONAL:
                    raise
                if node.col_offset == 0:
                    pytest.skip(f"{error.name} is not installed")
    if "ArgumentParser" not in source:
        run_path(str(script))
        return
    monkeypatch.setattr(sys, "argv", [script.name, "--help"])
    with pytest.raises(SystemExit, match="0"):
        run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out.startswith("usage:")


@pytest.mark.parametrize("script", sorted(ROOT.glob("recipes/*.sh")), ids=name_of)
def test_a_shell_recipe_parses_and_names_scripts_that_exist(script):
    subprocess.run(["bash", "-n", script], check=True)
    named = re.findall(r'\$recipes/([\w./-]+)"', script.read_text(encoding="utf-8"))
    assert [name for name in named if not (script.parent / name).exists()] == []


def test_the_papers_tables_are_those_of_the_records():
    run_python(TABLES, "--check")


def test_a_records_command_is_printed():
    assert run_python(TABLES, "--command", "hebrew.ptrnet").stdout == "recipes/papers.sh DATA hebrew ptrnet\n"
    assert "no record is named" in run_python(TABLES, "--command", "welsh.*", status=1).stderr
