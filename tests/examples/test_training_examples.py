import re

import pytest
from support.hub import environment, stand_in_hub
from support.lattice_samples import ROOT
from support.processes import run_python
from support.toy_cats import toy_cats
from support.toy_hebrew import toy_corpus, toy_model
from transformers import AutoModel

FILES = ["--train_file", "train.conllu", "--validation_file", "dev.conllu"]
LATTICES = ["--train_lattices", "train.conllul", "--validation_lattices", "dev.conllul"]


def forms(folder):
    return [word.form for word in AutoModel.from_pretrained(folder).analyze("הכלב ראה תיק.").words]


@pytest.mark.parametrize("architecture", ["cats", "ptrnet"])
def test_fine_tuning_scores_saves_and_pushes_privately(architecture, tmp_path_factory, tmp_path):
    base = toy_cats(tmp_path_factory) if architecture == "cats" else toy_model(tmp_path_factory, "open")
    options = ["--model_name_or_path", base, "--output_dir", tmp_path / "tuned", "--num_train_epochs", 2]
    options += [*FILES, *(LATTICES if architecture == "ptrnet" else []), "--push_to_hub"]
    script, corpus = ROOT / f"examples/finetune_{architecture}.py", toy_corpus(tmp_path_factory)
    with stand_in_hub() as hub:
        done = run_python(script, *options, cwd=corpus, env=environment(hub, tmp_path / "home"))
    assert re.search(r"base_words += +\d", done.stdout)
    assert forms(tmp_path / "tuned") == ["ה", "כלב", "ראה", "תיק", "."]
    repository = hub.repositories["model", "user/tuned"]
    assert repository.private
    assert repository.files["model.safetensors"] == (tmp_path / "tuned/model.safetensors").read_bytes()


def test_the_accelerate_loop_learns_from_scratch(tmp_path_factory, tmp_path):
    options = [*FILES, "--output_dir", tmp_path, "--num_train_epochs", 6, "--per_device_train_batch_size", 8]
    done = run_python(ROOT / "examples/train_with_accelerate.py", *options, cwd=toy_corpus(tmp_path_factory))
    assert float(re.findall(r"Words ([\d.]+)%", done.stdout)[-1]) > 95
    assert forms(tmp_path) == ["ה", "כלב", "ראה", "תיק", "."]
