"""A checkpoint loads whole through every door, or not at all."""

import json
import shutil
from copy import deepcopy
from pathlib import Path

import pytest
from safetensors.numpy import load_file, save_file
from support.toy_cats import cats_command, toy_cats
from support.toy_hebrew import toy_corpus, toy_model
from transformers import AutoConfig, AutoModel, AutoProcessor

import hf_mrl
from hf_mrl.cli import main
from hf_mrl.errors import CheckpointError, HfMrlError

TEXT = "הכלב ראה תיק ספרו."


@pytest.fixture(params=["cats", "ptrnet"])
def folder(request, tmp_path_factory, tmp_path):
    trained = toy_cats(tmp_path_factory) if request.param == "cats" else toy_model(tmp_path_factory, "open")
    return Path(shutil.copytree(trained, tmp_path / "model"))


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | changes))


def edit_weights(folder, change):
    weights = load_file(folder / "model.safetensors")
    change(weights)
    save_file(weights, folder / "model.safetensors")


def drop_a_bias(weights):
    del weights[next(name for name in weights if name.endswith(".bias"))]


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


DAMAGE = {
    "cut weights": (lambda f: halve(f / "model.safetensors"), "model.safetensors: the checkpoint is damaged"),
    "no weights": (lambda f: (f / "model.safetensors").unlink(), "model.safetensors"),
    "a weight short": (lambda f: edit_weights(f, drop_a_bias), "1 missing weights"),
    "a layer more": (lambda f: edit_json(f / "config.json", character_dilations=[1] * 4), "missing weights"),
    "a layer fewer": (lambda f: edit_json(f / "config.json", character_dilations=[1]), "unexpected weights"),
    "another size": (lambda f: edit_json(f / "config.json", context_size=8), "mismatched weights"),
    "misspelt key": (lambda f: edit_json(f / "config.json", drop_out=0), "did you mean dropout"),
    "newer model": (lambda f: edit_json(f / "config.json", format_version=3, novel=1), "upgrade hf-mrl"),
    "newer processor": (lambda f: edit_json(f / "processor_config.json", format_version=3), "upgrade hf-mrl"),
    "cut vocabulary": (
        lambda f: halve(f / "vocabulary.json"),
        "vocabulary.json:1: the checkpoint is damaged",
    ),
    "no vocabulary": (lambda f: (f / "vocabulary.json").unlink(), "not a whole hf_mrl checkpoint"),
    "other vocabulary": (
        lambda f: edit_json(f / "vocabulary.json", strings=["אב"]),
        "belongs to another model",
    ),
    "odd vocabulary": (lambda f: edit_json(f / "vocabulary.json", characters=7), "is damaged"),
}


@pytest.mark.parametrize(("damage", "message"), DAMAGE.values(), ids=DAMAGE)
def test_a_bad_checkpoint_is_an_error(folder, damage, message):
    damage(folder)
    with pytest.raises(HfMrlError, match=message):
        AutoModel.from_pretrained(folder)
    with pytest.raises(HfMrlError, match=message):
        hf_mrl.load(folder, backend="torch")


@pytest.mark.parametrize("name", [name for name in DAMAGE if "vocabulary" in name or "weights" in name])
def test_onnx_runtime_refuses_it_too(folder, name):
    damage, message = DAMAGE[name]
    damage(folder)
    with pytest.raises(HfMrlError, match=message):
        hf_mrl.load(folder)


def test_the_command_reports_damage_in_one_line(tmp_path_factory, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("HF_MRL_CACHE", str(tmp_path / "cache"))
    folder = Path(shutil.copytree(toy_cats(tmp_path_factory), tmp_path / "model"))
    edit_weights(folder, drop_a_bias)
    assert main(["analyze", __file__, "--model", str(folder)]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "1 missing weights" in line


def test_the_other_architecture_is_refused(tmp_path_factory):
    cats, ptrnet = toy_cats(tmp_path_factory), toy_model(tmp_path_factory, "open")
    for kind, folder, message in (
        (hf_mrl.CatsForSegmentation, ptrnet, "AutoModel or PtrNetForLatticeDisambiguation"),
        (hf_mrl.PtrNetForLatticeDisambiguation, cats, "AutoModel or CatsForSegmentation"),
        (hf_mrl.CatsConfig, ptrnet, "this is a ptrnet model"),
        (hf_mrl.PtrNetProcessor, cats, "needs CatsProcessor"),
    ):
        with pytest.raises(CheckpointError, match=message):
            kind.from_pretrained(folder)


def test_a_saved_or_copied_model_analyses_as_before(folder, tmp_path):
    model = AutoModel.from_pretrained(folder)
    assert model.analyze(TEXT).to_dict() == hf_mrl.load(folder, backend="torch")(TEXT).to_dict()
    model.save_pretrained(tmp_path / "copy")
    expected = model.analyze([TEXT, ""], n_best=2)[0].sentences
    for copy in (AutoModel.from_pretrained(tmp_path / "copy"), deepcopy(model).train()):
        assert copy.analyze(TEXT, n_best=2).sentences == expected
    assert AutoProcessor.from_pretrained(tmp_path / "copy").about == model.processor.about


def test_a_model_from_a_configuration_round_trips_but_cannot_analyse(tmp_path):
    AutoModel.from_config(hf_mrl.CatsConfig(context_size=8)).save_pretrained(tmp_path)
    with pytest.raises(CheckpointError, match="no vocabularies"):
        AutoModel.from_pretrained(tmp_path).analyze(TEXT)


def test_overrides_apply_and_misspelt_ones_do_not_pass(folder):
    assert AutoModel.from_pretrained(folder, dropout=0.25).config.dropout == 0.25
    for kind in (AutoConfig, AutoModel):
        with pytest.raises(HfMrlError, match="did you mean dropout"):
            kind.from_pretrained(folder, dropuot=0.25)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("contxt_size=8", "no option 'contxt_size'; did you mean context_size?"),
        ("colour=1", "it has decoder, "),
        ("context_size=wide", "context_size must be a whole number from 1 up, not 'wide'"),
        ("dropout=1", "from 0 to below 1"),
        ("context_dilations=1,2", "a list of whole numbers"),
        ("decoder=pointer", "unknown decoder"),
    ],
)
def test_a_bad_config_option_stops_training(tmp_path_factory, tmp_path, capsys, setting, message):
    assert main(cats_command(toy_corpus(tmp_path_factory), tmp_path, setting)) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("name", ["cats-klingon", "./no/folder", "a/b/c", ""])
def test_a_name_that_cannot_be_a_hub_id_is_unknown(name):
    with pytest.raises(CheckpointError, match="unknown model"):
        hf_mrl.load(name)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"backend": "onnx", "device": "cuda"}, "runs on the CPU only"),
        ({"revision": "v2"}, "revision= is for a Hub id"),
        ({"cache_dir": "cache"}, "cache_dir= is for a Hub id"),
        ({"revison": "v2"}, "unknown option revison="),
    ],
)
def test_an_option_without_effect_is_refused(options, cause):
    with pytest.raises(hf_mrl.HfMrlError, match=cause):
        hf_mrl.load("cats-hebrew", **options)
