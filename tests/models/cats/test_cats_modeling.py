from pathlib import Path

import pytest
from support.toy_cats import cats_command, toy_cats
from support.toy_hebrew import gold_sentences, toy_corpus
from transformers import AutoModel

import hf_mrl
from hf_mrl.cli import main

GOLD = gold_sentences(20, seed=5)
TOKENS = [[text for text, _ in sentence] for sentence in GOLD]
each_decoder = pytest.mark.parametrize("decoder", ["edit", "attention"])


def described(words):
    return [(word.form, word.lemma, word.upos, word.feats) for word in words]


@each_decoder
def test_it_fits_a_tiny_treebank_and_reloads_with_the_same_output(decoder, tmp_path_factory, tmp_path):
    folder = toy_cats(tmp_path_factory, decoder)
    document = hf_mrl.load(folder, backend="torch").tokens(TOKENS)
    gold = [described(path) for sentence in GOLD for _, path in sentence]
    right = [described(token.words) == words for token, words in zip(document.tokens, gold, strict=True)]
    assert sum(right) >= 0.95 * len(right)
    AutoModel.from_pretrained(folder).save_pretrained(tmp_path)
    assert hf_mrl.load(tmp_path, backend="torch").tokens(TOKENS).sentences == document.sentences


@each_decoder
def test_alternatives_are_ranked_and_start_with_the_answer(decoder, tmp_path_factory):
    analyze = hf_mrl.load(toy_cats(tmp_path_factory, decoder), backend="torch")
    plain, ranked = analyze.tokens(TOKENS[:3]), analyze.tokens(TOKENS[:3], n_best=3)
    for token, other in zip(ranked.tokens, plain.tokens, strict=True):
        scores = [each.score for each in token.alternatives]
        assert token.alternatives[0].words == token.words == other.words
        assert scores == sorted(scores, reverse=True) and sum(scores) <= 1.001
    # A token has fewer where the others would make up a function word.
    assert max(len(token.alternatives) for token in ranked.tokens) == 3


def test_saved_weights_are_as_readable_as_the_other_files(tmp_path_factory):
    assert len({path.stat().st_mode for path in Path(toy_cats(tmp_path_factory)).glob("*.*")}) == 1


def test_given_words_are_kept_and_retagged(tmp_path_factory):
    analyze = hf_mrl.load(toy_cats(tmp_path_factory), backend="torch")
    gold = hf_mrl.read_conllu(toy_corpus(tmp_path_factory) / "dev.conllu")
    [document] = analyze.reanalyze(gold, keep_words=True)
    assert [word.form for word in document.words] == [word.form for word in gold[0].words]
    same = [ours.upos == word.upos for ours, word in zip(document.words, gold[0].words, strict=True)]
    assert sum(same) >= 0.95 * len(same)


def test_missing_lemmas_are_not_learned_as_underscores(tmp_path_factory, tmp_path, capsys):
    corpus = toy_corpus(tmp_path_factory)
    for name in ("train.conllu", "dev.conllu"):
        rows = [line.split("\t") for line in (corpus / name).read_text(encoding="utf-8").split("\n")]
        lines = ["\t".join([*row[:2], "_", *row[3:]] if "VERB" in row else row) for row in rows]
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    assert main(cats_command(tmp_path, tmp_path / "model", "--epochs", 3)) == 0
    assert "gold that the labels cannot represent: split 0.00%" in capsys.readouterr().err
    words = hf_mrl.load(tmp_path / "model", backend="torch").tokens(TOKENS).words
    assert all(word.lemma.strip("_") for word in words)
