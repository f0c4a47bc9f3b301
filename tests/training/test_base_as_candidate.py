import json
from pathlib import Path

import pytest
import torch
from support.toy_cats import toy_cats, toy_trainer
from support.toy_hebrew import toy_corpus, toy_model
from transformers import AutoModel

import hf_mrl
from hf_mrl.checkpoints.weights import expand, read_weights
from hf_mrl.cli import main

RUINOUS = 5.0


def assert_same_model(folder, base):
    assert Path(folder, "vocabulary.json").read_bytes() == Path(base, "vocabulary.json").read_bytes()
    # A Trainer saves exact weights, where the base has them in 8 bits.
    found, wanted = (expand(read_weights(Path(each))) for each in (folder, base))
    torch.testing.assert_close(found, wanted, rtol=0, atol=0, check_dtype=False)


@pytest.mark.parametrize("architecture", ["cats", "ptrnet"])
def test_a_base_that_is_better_on_dev_is_what_is_saved(architecture, tmp_path_factory, tmp_path, capsys):
    base = toy_cats(tmp_path_factory) if architecture == "cats" else toy_model(tmp_path_factory, "open")
    options = ["--train", toy_corpus(tmp_path_factory) / "dev.conllu", "--from", base, "--out", tmp_path]
    options += ["--learning-rate", RUINOUS, "--epochs", 2, "--evaluations", 1, "--name", "tuned"]
    capsys.readouterr()
    assert main(["train", architecture, *map(str, options)]) == 0
    assert_same_model(tmp_path, base)
    lines = capsys.readouterr().err.splitlines()
    assert lines[-2].startswith("the base is kept")
    before, after = (line.partition("from its tokens")[2] for line in lines if "from its tokens" in line)
    assert before == after
    about = json.loads((tmp_path / "processor_config.json").read_bytes())["about"]
    assert about["name"] == "tuned"
    assert f"words {about['dev']['Words']:.2f}" in before
    assert hf_mrl.load(tmp_path, backend="torch").info.stamp in (tmp_path / "README.md").read_text("utf-8")


def test_the_last_weights_are_saved_on_request_though_they_are_worse(tmp_path_factory, tmp_path, capsys):
    options = ["--train", toy_corpus(tmp_path_factory) / "dev.conllu", "--from", toy_cats(tmp_path_factory)]
    options += [
        "--learning-rate",
        RUINOUS,
        "--epochs",
        2,
        "--evaluations",
        2,
        "--out",
        tmp_path,
        "--keep-last",
    ]
    capsys.readouterr()
    assert main(["train", "cats", *map(str, options)]) == 0
    lines = [line for line in capsys.readouterr().err.splitlines() if ": words " in line]
    before, *_, last, saved = (line.partition(": words ")[2] for line in lines)
    assert saved == last != before


def test_a_trainer_pushes_the_better_base_and_can_train_again(tmp_path_factory, tmp_path):
    trainer = toy_trainer(tmp_path_factory, tmp_path / "run", learning_rate=RUINOUS)
    model = trainer.model
    trainer.args.push_to_hub, trainer.args.save_strategy = True, "no"
    trainer.push_to_hub = lambda: model.save_pretrained(tmp_path / "pushed")
    for _ in range(2):
        trainer.train()
        assert_same_model(tmp_path / "pushed", toy_cats(tmp_path_factory))
    assert trainer.processing_class is model.processor


def test_a_loaded_model_that_is_trained_as_it_is_competes_with_itself(tmp_path_factory, tmp_path):
    model = AutoModel.from_pretrained(toy_cats(tmp_path_factory))
    trainer = toy_trainer(tmp_path_factory, tmp_path, model=model, learning_rate=RUINOUS)
    trainer.train()
    trainer.save_model()
    assert_same_model(tmp_path, toy_cats(tmp_path_factory))
