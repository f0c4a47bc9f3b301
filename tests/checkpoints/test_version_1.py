"""Checkpoints that the first release trained, and its analyses with them: see make_version_1.py."""

import shutil
from pathlib import Path

import pytest

import hf_mrl
from hf_mrl.checkpoints import CONFIG, MODEL_TYPES, WEIGHTS, read_json
from hf_mrl.cli import main

OLD = Path(__file__).with_name("version_1")


def check(folder, name, **options):
    """It analyses as it did. Gives its stamp, and the one that it had."""
    [then] = hf_mrl.read_conllu(OLD / f"{name}.conllu")
    now = hf_mrl.load(folder, **options)(then.text)
    found, expected = (
        [(w.form, w.lemma, w.upos, w.feats or None) for w in each.words] for each in (now, then)
    )
    assert found == expected
    return now.model, then.model


@pytest.mark.parametrize("name", MODEL_TYPES)
def test_it_opens_whole_and_keeps_its_stamp(name, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_MRL_CACHE", str(tmp_path))
    assert read_json(OLD / name, CONFIG)["format_version"] == 1
    now, then = check(OLD / name, name)
    assert now == then


@pytest.mark.parametrize("name", ["cats", "ptrnet"])
def test_it_converts_in_place_or_to_a_copy(name, tmp_path):
    old, new = shutil.copytree(OLD / name, tmp_path / "old"), tmp_path / "new"
    assert main(["convert", str(old)]) == main(["convert", str(old), "--out", str(new)]) == 0
    assert (old / "graphs.zip").exists() and (new / "graphs.zip").exists()
    now, then = check(old, name, backend="onnx")
    assert now == then != check(new, name, backend="onnx")[0] == check(new, name, backend="torch")[0]
    assert read_json(new, CONFIG)["format_version"] == 2
    assert (old / WEIGHTS).read_bytes() == (OLD / name / WEIGHTS).read_bytes()
