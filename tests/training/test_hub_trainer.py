import json
import os
import shutil
import socket

import pytest
import torch
from support.processes import run_python
from support.toy_cats import cats_command, toy_cats
from support.toy_hebrew import SMALL, toy_corpus
from transformers import AutoModel, TrainingArguments

import hf_mrl
from hf_mrl.training import resuming
from hf_mrl.training.finetuning.base_model import duplicate


def make_trainer(tmp_path_factory, out, *, sentences=40, **options):
    [document] = hf_mrl.read_conllu(toy_corpus(tmp_path_factory) / "train.conllu")
    design = hf_mrl.CatsDesign(base=toy_cats(tmp_path_factory))
    model, examples, sources = hf_mrl.prepare_cats(document.sentences[:sentences], design)
    model = duplicate(model)  # It forgets its base, which would otherwise win.
    schedule = {"max_steps": 6, "save_steps": 2, "eval_steps": 2, "eval_strategy": "steps", "use_cpu": True}
    args = TrainingArguments(str(out), load_best_model_at_end=True, **schedule | options)
    return hf_mrl.CatsTrainer(
        model,
        args,
        train_dataset=examples,
        sources=sources,
        eval_dataset=document.sentences[-10:],
        processing_class=model.processor,
    )


def test_a_pushed_run_whose_best_was_early_still_ends_on_it(tmp_path_factory, tmp_path):
    ruinous = {"learning_rate": 0.15, "warmup_steps": 6}
    whole = make_trainer(tmp_path_factory, tmp_path / "whole", **ruinous)
    whole.train()
    assert whole.processing_class.about["training"]["steps"] == 2
    assert whole.state.best_global_step == 2
    for step, name in ((2, resuming.BEST), (4, resuming.LAST)):
        shutil.copytree(tmp_path / f"whole/checkpoint-{step}", tmp_path / "repository" / name)
    shutil.rmtree(tmp_path / "whole")
    resumed = make_trainer(tmp_path_factory, tmp_path / "elsewhere", **ruinous)
    resumed.train(str(tmp_path / "repository" / resuming.LAST))
    torch.testing.assert_close(resumed.model.state_dict(), whole.model.state_dict(), rtol=0, atol=0)
    assert resumed.processing_class.settings() == whole.processing_class.settings()


def test_resuming_checks_the_run_and_skips_a_torn_checkpoint(tmp_path_factory, tmp_path):
    trainer = make_trainer(tmp_path_factory, tmp_path)
    with pytest.raises(hf_mrl.HfMrlError, match="no checkpoint to resume from"):
        trainer.train(True)
    trainer.train()
    (tmp_path / "checkpoint-6" / resuming.STATE).write_text('{"global_st')
    assert trainer.last_checkpoint() == tmp_path / "checkpoint-4"
    with pytest.raises(hf_mrl.HfMrlError, match="other data"):
        make_trainer(tmp_path_factory, tmp_path, sentences=30).train(True)


def test_a_card_of_the_users_own_is_kept_and_no_argument_is_pickled(tmp_path_factory, tmp_path):
    (tmp_path / "README.md").write_text("Mine")
    make_trainer(tmp_path_factory, tmp_path).save_model()
    assert (tmp_path / "README.md").read_text() == "Mine"
    assert {path.suffix for path in tmp_path.iterdir()} == {".md", ".json", ".safetensors", ".py", ".zip"}


@pytest.mark.parametrize("architecture", ["cats", "ptrnet"])
def test_torchrun_trains_in_two_processes(architecture, tmp_path_factory, tmp_path):
    corpus = toy_corpus(tmp_path_factory)
    arguments = cats_command(corpus, tmp_path, "--epochs", 12, "--evaluations", 2)
    if architecture == "ptrnet":
        arguments = ["train", "ptrnet", "--train", corpus / "train.conllu", "--out", tmp_path, "--epochs", 8]
        arguments += ["--learning-rate", 0.01, "--device", "cpu", "--config", *SMALL["open"].split()]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = ["--nproc-per-node", 2, "--master-addr", "127.0.0.1", "--master-port", port]
    env = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1], "OMP_NUM_THREADS": "1"}
    done = run_python("-m", "torch.distributed.run", *launcher, "-m", "hf_mrl", *arguments, env=env)
    assert done.stderr.count("training in 2 processes") == done.stderr.count("saved ") == 1
    about = json.loads((tmp_path / "processor_config.json").read_text(encoding="utf-8"))["about"]
    assert about["training"]["processes"] == 2
    assert about["dev"]["Words"] > 95
    assert len(AutoModel.from_pretrained(tmp_path).analyze("הכלב ראה תיק.").words) == 5
