"""What a save writes: weights that are exact or in 8 bits, and graphs."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from support.parsed_hebrew import toy_parser
from support.toy_cats import toy_cats, toy_trainer
from transformers import AutoModel

import hf_mrl
from hf_mrl.checkpoints.locating import model_info
from hf_mrl.checkpoints.weights import quantize
from hf_mrl.cli import main
from hf_mrl.runtime import integer_layers

TEXT = "הכלב ראה תיק ספרו."


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name != "README.md"}


def types_of_matrices(folder):
    weights = load_file(Path(folder, "model.safetensors"))
    return {each.dtype.name for name, each in weights.items() if each.ndim == 2 and "parts" not in name}


def words(folder, **options):
    return hf_mrl.load(folder, **options)(TEXT).words


@pytest.mark.parametrize("highest", [63, 127])
def test_quantising_again_changes_nothing(highest):
    matrix = np.random.default_rng(0).normal(size=(5000, 8)) * np.logspace(-12, 3, 5000)[:, None]
    levels, scales = quantize(matrix, highest)
    assert np.abs(levels).max() == highest
    assert (np.abs(levels * scales[:, None] - matrix) <= scales[:, None] * 0.5001).all()
    again = quantize(levels * scales[:, None], highest)
    assert np.array_equal(again[0], levels) and np.array_equal(again[1], scales)


def test_a_finished_model_is_in_8_bits_and_a_copy_is_the_same_to_the_byte(tmp_path_factory, tmp_path):
    folder = toy_parser(tmp_path_factory)
    assert types_of_matrices(folder) == {"int8"}
    AutoModel.from_pretrained(folder).save_pretrained(tmp_path)
    assert files(tmp_path) == files(folder)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_weights_that_were_trained_on_stay_exact(tmp_path_factory, tmp_path, dtype):
    folder = toy_cats(tmp_path_factory)
    model = AutoModel.from_pretrained(folder, dtype=dtype).train()
    model.decoder.score.weight.data += 1e-3
    model.save_pretrained(tmp_path)
    torch.testing.assert_close(
        AutoModel.from_pretrained(tmp_path).state_dict(), model.state_dict(), rtol=0, atol=0
    )
    assert (tmp_path / "graphs.zip").exists() and words(tmp_path) == words(folder)


@pytest.mark.parametrize("compact", [True, False])
def test_a_large_table_gives_the_same_results(tmp_path_factory, tmp_path, monkeypatch, compact):
    model = AutoModel.from_pretrained(toy_cats(tmp_path_factory), dtype=torch.float16)
    model.save_pretrained(tmp_path / "small", compact=compact)
    monkeypatch.setattr(integer_layers, "_LARGE_TABLE", 0)
    model.save_pretrained(tmp_path / "large", compact=compact)
    assert files(tmp_path / "large")["graphs.zip"] != files(tmp_path / "small")["graphs.zip"]
    assert hf_mrl.load(tmp_path / "large")(TEXT) == hf_mrl.load(tmp_path / "small")(TEXT)


def test_a_model_that_only_torch_runs_is_neither_quantised_nor_exported(tmp_path_factory, capsys):
    folder = toy_cats(tmp_path_factory, "attention")
    assert types_of_matrices(folder) == {"float16"} and "graphs.zip" not in files(folder)
    assert main(["convert", folder]) == 1 and "torch only" in capsys.readouterr().err


def test_a_run_s_checkpoints_are_exact_and_have_no_graphs(tmp_path_factory, tmp_path):
    trainer = toy_trainer(tmp_path_factory, tmp_path)
    trainer.train()
    trainer.save_model()
    assert types_of_matrices(tmp_path / "checkpoint-1") == {"float32"}
    assert [path.parent for path in tmp_path.rglob("graphs.zip")] == [tmp_path]


def test_a_failed_export_loses_no_model_and_convert_mends_it(tmp_path_factory, tmp_path, caplog):
    folder = toy_cats(tmp_path_factory)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "hf_mrl.runtime.export", None)
        AutoModel.from_pretrained(folder).save_pretrained(tmp_path)
    assert f"hf-mrl convert {tmp_path}" in caplog.text and "graphs.zip" not in files(tmp_path)
    assert words(tmp_path, backend="torch") == words(folder, backend="torch")
    assert main(["convert", str(tmp_path)]) == 0 and files(tmp_path) == files(folder)
    assert model_info(tmp_path) == model_info(folder)


def test_convert_replaces_nothing(tmp_path_factory, tmp_path, capsys):
    folder = shutil.copytree(toy_cats(tmp_path_factory), tmp_path / "model")
    assert main(["convert", str(folder), "--out", str(folder)]) == 1
    assert main(["convert", "cats-hebrew"]) == 1
    first, second = capsys.readouterr().err.splitlines()
    assert "is not empty" in first and "--out" in second
