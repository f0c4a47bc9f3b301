"""No GPU is needed: the meta device stands in for one."""

import pytest
import torch
from support.toy_cats import toy_trainer
from support.toy_hebrew import toy_corpus

from hf_mrl.cli import main
from hf_mrl.nn.layers import Dropout
from hf_mrl.training.design import Schedule
from hf_mrl.training.optimizer import MuonAdamW
from hf_mrl.training.settings import RunSettings, training_arguments


class Stopped(Exception):
    pass


def stop(trainer):
    raise Stopped(trainer)


def tensors_of(batch):
    if isinstance(batch, dict):
        return [tensor for each in batch.values() for tensor in tensors_of(each)]
    return [batch] if isinstance(batch, torch.Tensor) else []


def test_dropout_draws_its_noise_on_the_device_of_its_input():
    assert Dropout(0.5)(torch.ones(4, 4, device="meta")).is_meta


@pytest.mark.parametrize("shape", [(300, 200), (3000, 2000)])
def test_dropout_on_a_cpu_keeps_the_mean_and_follows_the_seed(shape):
    dropout, ones = Dropout(0.25), torch.ones(shape)
    torch.manual_seed(0)
    first, second = dropout(ones), dropout(ones)
    assert first.unique().tolist() == pytest.approx([0, 4 / 3])
    assert first.mean().item() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean().item() == pytest.approx(1 / 16, abs=0.01)
    torch.manual_seed(0)
    assert dropout(ones).equal(first)


@pytest.mark.parametrize("option", [[], ["--muon"]])
def test_a_base_is_trained_with_muon_only_if_asked(option, tmp_path_factory, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_mrl.training.runs._report_on_standard_error", stop)
    files = ["--train", str(toy_corpus(tmp_path_factory) / "dev.conllu"), "--out", str(tmp_path)]
    with pytest.raises(Stopped) as stopped:
        main(["train", "cats", "--from", "cats-hebrew", *files, *option])
    assert isinstance(stopped.value.args[0].create_optimizer(), MuonAdamW) == bool(option)


@pytest.mark.parametrize(
    "command",
    ["cats", "cats --decoder attention", "ptrnet", "tagger", "paper-cats --system zeros"],
)
def test_the_model_and_its_batches_go_to_the_named_device(command, tmp_path_factory, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_mrl.training.runs._report_on_standard_error", stop)
    files = ["--train", str(toy_corpus(tmp_path_factory) / "dev.conllu"), "--out", str(tmp_path)]
    with pytest.raises(Stopped) as stopped:
        main(["train", *command.split(), *files, "--device", "meta"])
    [trainer] = stopped.value.args
    tensors = [*trainer.model.state_dict().values(), *tensors_of(next(iter(trainer.get_train_dataloader())))]
    assert {each.device.type for each in tensors} == {"meta"}
    assert torch.float64 not in {each.dtype for each in tensors}  # Apple's GPUs have none.


def test_the_second_gpu_becomes_the_current_one(tmp_path, monkeypatch):
    current = []
    monkeypatch.setattr("hf_mrl.training.settings.find_device", torch.device)
    monkeypatch.setattr("torch.cuda.set_device", current.append)
    settings = RunSettings(out=tmp_path, device="cuda:1")
    arguments = training_arguments(settings, Schedule(epochs=1, batch_size=1, learning_rate=1))
    assert arguments.device == arguments.distributed_state.device == current[-1] == torch.device("cuda:1")


def test_two_gpus_without_a_launcher_neither_split_nor_double_a_batch(
    tmp_path_factory, tmp_path, monkeypatch
):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    trainer = toy_trainer(tmp_path_factory, tmp_path, use_cpu=False, per_device_train_batch_size=4)
    assert trainer.args.train_batch_size == 4
    assert trainer._wrap_model(trainer.model) is trainer.model
