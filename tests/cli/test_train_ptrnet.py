import pytest
from safetensors.numpy import load_file
from support.lattice_samples import save
from support.toy_hebrew import (
    SMALL,
    conllu_of,
    gold_sentences,
    lattice_of,
    toy_corpus,
    toy_model,
    train,
    word,
)

import hf_mrl
from hf_mrl.cli import main
from hf_mrl.lattices import write_lattices

BRIEF = ["--epochs", "1", "--evaluations", "1", "--device", "cpu"]


def test_pretrained_vectors_stay_frozen_in_the_checkpoint(tmp_path_factory, tmp_path, capsys):
    vectors = save(tmp_path, "he.vec", "2 3\nספר 1 2 3\nכלב 0.5 0.25 -1\n")
    options = ["--pointer", "paper", "--vectors", vectors, "--epochs", 1, "--config", *SMALL["paper"].split()]
    assert train(toy_corpus(tmp_path_factory), tmp_path / "model", *options) == 0
    assert "dev: the lattices cover the gold" in capsys.readouterr().err
    weights = load_file(tmp_path / "model" / "model.safetensors")["pointer.embedding.vectors.weight"]
    assert weights.tolist() == [[0, 0, 0], [1, 2, 3], [0.5, 0.25, -1]]


def test_spmrl_files_train_with_their_tokens_and_without_dev(tmp_path):
    sentences = gold_sentences(12)
    lattices = list(map(lattice_of, sentences))
    gold = [
        lattice.with_path(path for _, path in each) for lattice, each in zip(lattices, sentences, strict=True)
    ]
    write_lattices(lattices, tmp_path / "lattices", format="spmrl", tokens=tmp_path / "tokens")
    write_lattices(gold, tmp_path / "train", format="spmrl")
    files = [
        text
        for name in ("train", "lattices", "tokens", "out")
        for text in (f"--{name}", str(tmp_path / name))
    ]
    assert main(["train", "ptrnet", *files, *BRIEF, "--config", *SMALL["open"].split()]) == 0
    [document] = hf_mrl.load(tmp_path / "out").disambiguate(lattices[:1], closed=True)
    assert [token.text for token in document.tokens] == [text for text, _ in sentences[0]]


def test_going_on_from_a_model_learns_new_words_and_keeps_the_old(tmp_path_factory, tmp_path):
    sentences = [[*each[:-1], ("וואו", (word("וואו", "INTJ"),)), each[-1]] for each in gold_sentences(30)]
    sentences = [each for each in sentences if "ספרו" not in dict(each)]
    files = ["--train", save(tmp_path, "new.conllu", conllu_of(sentences)), "--out", tmp_path / "model"]
    options = ["--from", toy_model(tmp_path_factory, "open"), *BRIEF, "--epochs", 4, "--batch-size", 4]
    assert main(["train", "ptrnet", *map(str, files + options)]) == 0
    document = hf_mrl.load(tmp_path / "model")("הכלב ראה תיק ספרו וואו.")
    assert [word.upos for word in document.words[-5:-1]] == ["NOUN", "ADP", "PRON", "INTJ"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--pointer", "paper"], "needs --lattices"),
        (["--lattices", "a", "b"], "one file for each"),
        (["--dev-lattices", "a"], "need the gold"),
    ],
)
def test_options_that_do_not_fit_are_refused_first(tmp_path, capsys, options, message):
    assert main(["train", "ptrnet", "--train", "gold.conllu", "--out", str(tmp_path), *options]) == 1
    assert message in capsys.readouterr().err
