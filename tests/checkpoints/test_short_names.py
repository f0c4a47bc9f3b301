"""`he`, `ar` and `tr`, over toy models that stand in for the shipped ones."""

import json
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import torch
from support.toy_cats import cats_command, toy_cats
from support.toy_hebrew import toy_corpus
from transformers import AutoConfig, AutoModel, AutoProcessor, BertConfig, pipeline

import hf_mrl
from hf_mrl import checkpoints
from hf_mrl.checkpoints import ModelInfo, cards, locating
from hf_mrl.cli import main

TEXT = "הכלב ראה תיק."
SOURCES = [{"name": "Toy treebank", "licence": "CC-BY-SA-4.0", "use": "training"}]


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    """In cats-arabic's second scheme, every noun is a name. There is no Turkish model."""
    folder, corpus = tmp_path_factory.mktemp("shipped"), toy_corpus(tmp_path_factory)
    second = folder / "second.conllu"
    second.write_text((corpus / "train.conllu").read_text("utf-8").replace("NOUN", "PROPN"), "utf-8")
    options = ["--train", second, "--scheme", "first", "--scheme", "everyday", "--licence", "CC-BY-NC-SA-3.0"]
    assert main(cats_command(corpus, folder / "cats-arabic", *options)) == 0
    hebrew = shutil.copytree(toy_cats(tmp_path_factory), folder / "cats-hebrew-open")
    settings = checkpoints.read_json(hebrew, checkpoints.PROCESSOR)
    settings["about"] |= {"name": hebrew.name, "licence": "CC-BY-SA-4.0", "sources": SOURCES}
    checkpoints.write_json(hebrew, checkpoints.PROCESSOR, settings)
    return folder


@pytest.fixture(autouse=True)
def offline(shipped, tmp_path, monkeypatch):
    monkeypatch.setattr(locating, "_SHIPPED", shipped)
    monkeypatch.chdir(tmp_path)
    asked = []
    huggingface_hub.set_client_factory(lambda: asked.append(True) or pytest.fail("the Hub was asked"))
    yield
    huggingface_hub.set_client_factory(huggingface_hub.utils._http.default_client_factory)
    assert not asked


def noun_tag(document):
    return document.words[1].upos


def test_every_door_gives_the_model_in_its_scheme(capsys):
    assert noun_tag(hf_mrl.load("cats-arabic")(TEXT)) == noun_tag(hf_mrl.load("he")(TEXT)) == "NOUN"
    assert noun_tag(hf_mrl.load("ar", scheme="first")(TEXT)) == "NOUN"
    Path("text").write_text(TEXT, "utf-8")
    assert main(["analyze", "text", "--model", "ar", "--output", "jsonl"]) == 0
    AutoModel.from_pretrained("ar").save_pretrained("copy")
    documents = [
        hf_mrl.load("ar")(TEXT),
        hf_mrl.load("ar", skip=["trees"], backend="torch")(TEXT),
        hf_mrl.load("copy")(TEXT),
        hf_mrl.Document.from_dict(json.loads(capsys.readouterr().out)),
        AutoModel.from_pretrained(pretrained_model_name_or_path="ar").analyze(TEXT),
        AutoModel.from_pretrained(hf_mrl.model_path("ar")).analyze(TEXT),
        hf_mrl.Document.from_dict(pipeline("morphological-analysis", model="ar")(TEXT)),
    ]
    assert {(noun_tag(each), each.model.partition("@")[0]) for each in documents} == {
        ("PROPN", "cats-arabic+everyday")
    }
    assert AutoProcessor.from_pretrained("ar").scheme == 1
    assert AutoConfig.from_pretrained("he") == AutoConfig.from_pretrained("cats-hebrew-open")


def test_a_name_whose_model_is_not_shipped_is_unknown():
    with pytest.raises(hf_mrl.HfMrlError, match="one of he, ar, cats-arabic"):
        hf_mrl.load("tr")


def test_only_a_checkpoint_s_folder_wins(shipped):
    Path("he").mkdir()
    assert (
        hf_mrl.load("he").info.name
        == AutoModel.from_pretrained("he").analyzer.info.name
        == "cats-hebrew-open"
    )
    BertConfig().save_pretrained("he")
    assert hf_mrl.load("he").info.name == "cats-hebrew-open"
    assert AutoConfig.from_pretrained("he").model_type == "bert"
    shutil.copytree(shipped / "cats-hebrew-open", "ar")
    assert hf_mrl.model_path("ar") == str(Path("ar").resolve())
    assert noun_tag(AutoModel.from_pretrained("ar").analyze(TEXT)) == "NOUN"


def test_fine_tuning_starts_from_the_scheme(shipped):
    model, *_ = hf_mrl.prepare_cats(
        hf_mrl.read_conllu(shipped / "second.conllu"), hf_mrl.CatsDesign(base="ar")
    )
    states = [
        each.eval()(**each.processor(TEXT)).last_hidden_state
        for each in (model, AutoModel.from_pretrained("ar"))
    ]
    torch.testing.assert_close(*states, atol=1e-4, rtol=0)


def test_a_fine_tuned_model_s_card_has_its_base_s_sources(tmp_path_factory):
    train = toy_corpus(tmp_path_factory) / "dev.conllu"
    assert (
        main(["train", "cats", "--from", "he", "--train", str(train), "--out", "mine", "--epochs", "1"]) == 0
    )
    card = huggingface_hub.ModelCard.load(Path("mine/README.md"))
    assert "| Toy treebank | CC-BY-SA-4.0 | training |" in card.text and "It allows commercial" in card.text
    assert pipeline(card.data.pipeline_tag, model="mine")(TEXT)["text"] == TEXT


def test_a_card_shows_trees_and_entities(shipped):
    folder = shutil.copytree(shipped / "cats-hebrew-open", Path("model"))
    settings = checkpoints.read_json(folder, checkpoints.PROCESSOR)
    settings["fields"] += ["head", "deprel", "NER"]
    settings["about"]["dev"] = {"LAS": 80.5, "NER": 70.25}
    checkpoints.write_json(folder, checkpoints.PROCESSOR, settings)
    card = cards.training_card(folder, "org/model")
    assert all(each in card for each in ("| LAS | 80.50 |", "| NER | 70.25 |", "dependency tree", "entities"))
    assert "no trees" not in card


def test_the_list_says_which_models_a_company_may_use(capsys):
    assert main(["models"]) == 0
    rows = [(line.split()[0], *line.split()[-2:]) for line in capsys.readouterr().out.splitlines()]
    assert rows == [
        ("name", "commercial", "short_name"),
        ("cats-hebrew-open", "yes", "he"),
        ("cats-arabic", "no", "ar"),
        ("cats-arabic", "no", "-"),
    ]


@pytest.mark.parametrize(
    ("licence", "expected"),
    [("MIT AND CC BY 4.0", True), ("MIT AND CC-BY-NC-4.0", False), ("MIT AND mine", None), (None, None)],
)
def test_commercial_use_needs_every_licence_to_allow_it(licence, expected):
    assert ModelInfo.of({"about": {"licence": licence}}, "name", "hash").commercial is expected
