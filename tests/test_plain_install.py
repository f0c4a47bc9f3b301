"""What works without the `transformers` extra, and what the rest says."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest
from support.hub import Repository, environment, stand_in_hub
from support.plain import plain_site, run_plain
from support.toy_hebrew import toy_corpus

from hf_mrl import errors
from hf_mrl.checkpoints.locating import model_path, shipped_models

TEXT = "הילדים שיחקו בביתם."


@pytest.fixture
def python(tmp_path_factory, tmp_path):
    return partial(run_plain, plain_site(tmp_path_factory), cwd=tmp_path)


@pytest.fixture
def command(python):
    return partial(python, "-m", "hf_mrl")


def test_it_has_none_of_the_extra_s_packages(python):
    names = sorted(errors.TRANSFORMERS_EXTRA)
    script = f"from importlib.util import find_spec; print([name for name in {names} if find_spec(name)])"
    assert python("-c", script).stdout == "[]\n"


def test_the_package_lists_what_it_can_import(python):
    script = "from hf_mrl import *; import hf_mrl, pydoc; pydoc.render_doc(hf_mrl); print(load, read_conllu)"
    assert "function load" in python("-c", script).stdout


@pytest.mark.parametrize("name", shipped_models())
def test_every_shipped_model_runs_and_writes_nothing(command, name, tmp_path):
    record = json.loads(command("analyze", "--model", name, "--output", "jsonl", input=TEXT).stdout)
    assert record["model"].startswith(f"{name}@") and len(record["sentences"][0]["tokens"]) == 4
    assert not list(tmp_path.iterdir())


def test_it_lists_disambiguates_and_scores(command, tmp_path_factory):
    corpus = toy_corpus(tmp_path_factory)
    assert "analyze" in command("--help").stdout and "cats-hebrew" in command("models").stdout
    command("disambiguate", corpus / "dev.conllul", "--model", "ptrnet-hebrew", "--output-file", "out.conllu")
    assert "UPOS" in command("evaluate", corpus / "dev.conllu", "out.conllu").stdout


def test_it_loads_from_the_hub(command, tmp_path):
    with stand_in_hub() as hub:
        repository = hub.repositories["model", "org/model"] = Repository(private=False)
        files = filter(Path.is_file, Path(model_path("cats-hebrew")).iterdir())
        repository.commit({path.name: path.read_bytes() for path in files})
        done = command("analyze", "--model", "org/model", input=TEXT, **environment(hub, tmp_path))
    assert "\tשיחקו\t" in done.stdout


@pytest.mark.parametrize(
    "call",
    [
        "hf_mrl.CatsTrainer",
        "hf_mrl.load_ud",
        "hf_mrl.load('cats-hebrew', backend='torch')",
        "hf_mrl.CatsProcessor.from_pretrained('cats-hebrew')('a')",
        "import hf_mrl.evaluate_metric",
    ],
)
def test_a_call_that_needs_the_extra_names_the_command(python, call):
    last = python("-c", f"import hf_mrl; {call}", status=1).stderr.splitlines()[-1]
    assert "pip install" in last and "[transformers]" in last


@pytest.mark.parametrize(
    "arguments",
    [
        "train cats --train a --out b",
        "distill --teacher a --text a --train a --dev a --out b",
        "convert a",
        "register-metrics",
    ],
)
def test_so_does_a_command(command, arguments):
    [line] = command(*arguments.split(), status=1).stderr.splitlines()
    assert line.startswith("hf-mrl: ") and "[transformers]" in line


@pytest.mark.parametrize("architecture", ["cats", "ptrnet"])
def test_a_version_1_checkpoint_names_the_command_that_converts_it(command, architecture, tmp_path):
    shutil.copytree(Path(__file__).parent / "checkpoints/version_1" / architecture, tmp_path / "old")
    assert "`hf-mrl convert old`" in command("analyze", "--model", "old", status=1).stderr


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({"url": "file:///a.whl", "archive_info": {}}, '[transformers] @ file:///a.whl"'),
        ({"url": "https://example.org/a", "vcs_info": {"commit_id": "f0"}}, 'git+https://example.org/a@f0"'),
        ({"url": "file:///a", "dir_info": {"editable": True}}, '-e ".[transformers]" in'),
    ],
)
def test_the_command_names_the_source_of_this_install(source, expected, tmp_path, monkeypatch):
    (tmp_path / "hf_mrl-1.dist-info").mkdir()
    (tmp_path / "hf_mrl-1.dist-info/direct_url.json").write_text(json.dumps(source))
    monkeypatch.syspath_prepend(tmp_path)
    assert expected in errors.install_command("transformers")
