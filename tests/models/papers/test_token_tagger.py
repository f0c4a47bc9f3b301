import pytest
from support.lattice_samples import save
from support.toy_hebrew import gold_sentences, toy_corpus
from transformers import AutoModel

import hf_mrl
from hf_mrl.cli import main

SMALL = ["character_size=24", "string_size=8", "context_size=32", "context_dilations=[1,2]", "dropout=0.1"]


@pytest.fixture(scope="module", params=["multitag", "seqtag"])
def folder(request, tmp_path_factory):
    corpus, out = toy_corpus(tmp_path_factory), tmp_path_factory.mktemp(request.param)
    vectors = save(out, "he.vec", "ספר 1 2 3\n")
    options = ["--train", corpus / "train.conllu", "--dev", corpus / "dev.conllu", "--vectors", vectors]
    options += ["--decoder", request.param, "--epochs", 15, "--batch-size", 10, "--learning-rate", 0.01]
    options += ["--evaluations", 1, "--device", "cpu", "--out", out / "model", "--config", *SMALL]
    assert main(["train", "tagger", *map(str, options)]) == 0
    return out / "model"


def tags_of(document):
    return [[word.upos for word in token.words] for token in document.tokens]


def test_it_learns_the_tags_of_a_tiny_corpus(folder):
    sentences = gold_sentences(20)
    document = hf_mrl.load(folder).tokens([[text for text, _ in each] for each in sentences])
    assert tags_of(document) == [[word.upos for word in path] for each in sentences for _, path in each]


def test_the_words_of_a_split_token_have_no_forms_and_tile_it(folder):
    document = hf_mrl.load(folder)("הכלב ראה תיק.")
    assert [(word.form, word.start, word.end) for word in document.words[:3]] == [
        ("_", 0, 4),
        ("_", 4, 4),
        ("ראה", 5, 8),
    ]


def test_it_reloads_with_the_same_output_and_frozen_vectors(folder, tmp_path):
    model = AutoModel.from_pretrained(folder)
    assert model.vectors.weight.tolist() == [[0, 0, 0], [1, 2, 3]]
    model.save_pretrained(tmp_path)
    text = "הכלב ראה ספר " * 100
    assert hf_mrl.load(tmp_path)(text).tokens == model.analyze(text).tokens


def test_what_it_cannot_do_is_refused(folder):
    with pytest.raises(hf_mrl.HfMrlError, match="no alternatives"):
        hf_mrl.load(folder)("הכלב", n_best=2)
    with pytest.raises(hf_mrl.HfMrlError, match="unknown decoder"):
        hf_mrl.TokenTaggerConfig(decoder="edit")
