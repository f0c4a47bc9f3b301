"""The samples of the README and the manual, in order, in one folder a page and against the stand-in Hub.

Every Python block runs. So does every `hf-mrl` command whose files the folder has; the others are parsed.
A page's samples share one new process.
A comment after a `print`, on its line or the next, is what it must print, unless it is an English remark.
"""

import ast
import re
import shlex
import shutil
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

import pytest
from support import samples
from support.hub import Repository, environment, stand_in_hub
from support.lattice_samples import ROOT, save
from support.processes import FORKS, PATH, enter
from support.toy_hebrew import toy_corpus

from hf_mrl import checkpoints, cli
from hf_mrl.checkpoints.locating import model_path, shipped_models, short_names
from hf_mrl.integrations.publishing import metric_upload

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh|bash)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r'^(?:echo "(?P<input>[^"]*)" \|)?(?:.*\| *)?\s*hf-mrl (?P<arguments>[^|>]*)')
COMMENT = re.compile(r"(?:  |\n *)# (.*)")
REMARK = re.compile(r"\b[a-z]+ [a-z]+ [a-z]+\b")
TEXT = "הילדים שיחקו בחצר. אחר כך חזרו הביתה.\n"
OUTPUT_OPTIONS = {"--out", "--output-file", "--labelled-dir", "--push"}
# Options that need a GPU, a program or a model which the test lacks, and a command that never ends.
UNAVAILABLE = {"serve", "--encoder", "--analyser", "cuda", "--bf16"}


@pytest.fixture(scope="module")
def hub():
    with stand_in_hub() as server:
        repositories = {("space", "ORG/aligned_mset"): metric_upload("ORG").files}
        for name in shipped_models():
            paths = filter(Path.is_file, map(Path(model_path(name)).joinpath, checkpoints.SHARED_FILES))
            repositories["model", f"ORG/{name}"] = {path.name: path.read_bytes() for path in paths}
        for key, files in repositories.items():
            server.repositories[key] = Repository(private=False)
            server.repositories[key].commit(files)
        yield server


@pytest.fixture
def folder(tmp_path_factory, tmp_path):
    for name in ("train.conllu", "dev.conllu", "train.conllul", "dev.conllul"):
        shutil.copy(toy_corpus(tmp_path_factory) / name, tmp_path)
    for name in ("corpus.txt", "articles/one.txt"):
        save(tmp_path, name, TEXT)
    return tmp_path


def lacks_something(arguments, folder):
    inputs = [b for a, b in zip(["", *arguments], arguments, strict=False) if a not in OUTPUT_OPTIONS]
    models = [b for a, b in pairwise(arguments) if a in ("--model", "--from", "--teacher")]
    files = [each for each in inputs if re.search(r"\.[a-z]|/$|^my-|\$", each)]
    shipped = [*shipped_models(), *short_names()]
    files += [each for each in models if each not in shipped and not each.startswith("ORG/")]
    return not UNAVAILABLE.isdisjoint(arguments) or not all((folder / each).exists() for each in files)


def check_command(line, folder, process, monkeypatch):
    found = COMMAND.match(line)
    arguments = shlex.split(found["arguments"], comments=True)
    if lacks_something(arguments, folder):
        monkeypatch.setattr(f"hf_mrl.cli.{cli.COMMANDS[arguments[0]][0]}.run", lambda _: 0)
        assert cli.main(arguments) == 0, line
        return
    arguments += ["--epochs", "1", "--evaluations", "1"] if arguments[0] in ("train", "distill") else []
    assert process.submit(samples.run_command, arguments, found["input"] or "").result() == 0, line


def promised_outputs(code):
    """By the line on which each `print` begins."""
    lines, promised = code.encode().splitlines(keepends=True), {}
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "print":
            comment = COMMENT.match(b"".join(lines[node.end_lineno - 1 :])[node.end_col_offset :].decode())
            if comment and not REMARK.search(comment[1]):
                promised[node.lineno] = comment[1]
    return promised


def check_block(code, process):
    printed, promised = process.submit(samples.run_block, code).result(), promised_outputs(code)
    assert {line: printed.get(line) for line in promised} == promised, code


def test_outputs_are_told_from_remarks():
    code = 'print("ב#")  # ב#\nprint(\n    [1]\n)\n# [1]\nprint(2)  # this is a remark\nprint(3)\n\n# 4\n'
    assert promised_outputs(code) == {1: "ב#", 2: "[1]"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_samples_run(page, hub, folder, monkeypatch):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    if not blocks:
        pytest.skip("the page has no samples")
    setting = folder, environment(hub, folder / "home"), PATH
    with ProcessPoolExecutor(1, FORKS, enter, setting) as process:
        for language, code in blocks:
            if language == "python":
                check_block(code, process)
                continue
            for line in filter(COMMAND.match, code.replace("\\\n", " ").splitlines()):
                check_command(line, folder, process, monkeypatch)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
