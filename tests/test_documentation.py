"""The samples of the README and the manual, in order, in one folder a page and against the stand-in Hub.

Every Python block runs. So does every `hf-mrl` command whose files the folder has; the others are parsed.
"""

import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from support.hub import Repository, environment, run_python, stand_in_hub
from support.lattice_samples import ROOT, save
from support.toy_hebrew import toy_corpus

from hf_mrl import checkpoints, cli
from hf_mrl.checkpoints.locating import model_path, shipped_models
from hf_mrl.integrations.publishing import metric_upload

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh|bash)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r'^(?:echo "(?P<input>[^"]*)" \|)?(?:.*\| *)?\s*hf-mrl (?P<arguments>[^|>]*)')
TEXT = "הילדים שיחקו בחצר. אחר כך חזרו הביתה.\n"
OUTPUT_OPTIONS = {"--out", "--output-file", "--labelled-dir", "--push"}
# Options that need a GPU, a program or a model which the test does not have.
UNAVAILABLE = {"--encoder", "--analyser", "cuda", "--bf16"}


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
    files += [each for each in models if each not in shipped_models() and not each.startswith("ORG/")]
    return not UNAVAILABLE.isdisjoint(arguments) or not all((folder / each).exists() for each in files)


def check_command(line, folder, env, monkeypatch):
    found = COMMAND.match(line)
    arguments = shlex.split(found["arguments"], comments=True)
    if lacks_something(arguments, folder):
        monkeypatch.setattr(f"hf_mrl.cli.{cli.COMMANDS[arguments[0]][0]}.run", lambda _: 0)
        assert cli.main(arguments) == 0, line
        return
    arguments += ["--epochs", "1", "--evaluations", "1"] if arguments[0] in ("train", "distill") else []
    command = [sys.executable, "-m", "hf_mrl", *arguments]
    done = subprocess.run(
        command, input=found["input"] or "", env=env, cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{line}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_samples_run(page, hub, folder, monkeypatch):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    if not blocks:
        pytest.skip("the page has no samples")
    env = environment(hub, folder / "home")
    for language, code in blocks:
        if language == "python":
            run_python(save(folder, "sample.py", code), env=env, cwd=folder)
            continue
        for line in filter(COMMAND.match, code.replace("\\\n", " ").splitlines()):
            check_command(line, folder, env, monkeypatch)
