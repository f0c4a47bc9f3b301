"""The parser: its decoder against brute force, and whole models on both backends."""

from itertools import product

import numpy as np
import pytest
import torch
from support.parsed_hebrew import parsed_sentences, toy_analyzer
from support.validation import conllu_errors

from hf_mrl.heads import trees
from hf_mrl.heads.trees import best_tree, best_trees
from hf_mrl.nn.layers import BiLstm
from hf_mrl.nn.ragged import grid

GOLD = parsed_sentences(30, seed=7)
TOKENS = [[token.text for token in sentence.tokens] for sentence in GOLD]


def is_tree(heads):
    """Whether heads that count from 1, with 0 for the root, have one root and no cycle."""
    reaches_root = {0}
    for word in range(1, len(heads) + 1):
        trail = set()
        while word not in reaches_root:
            if word in trail:
                return False
            trail.add(word)
            word = heads[word - 1]
        reaches_root |= trail
    return list(heads).count(0) == 1


def arcs(sentence):
    return [(word.head, word.deprel) for word in sentence.words]


@pytest.mark.parametrize("size", range(1, 6))
def test_the_decoder_finds_the_best_of_all_trees_with_one_root(size):
    words = np.arange(size)
    every = [heads for heads in product(range(size + 1), repeat=size) if is_tree(heads)]
    every = np.where(np.array(every) == 0, words, np.array(every) - 1)
    for seed in range(40):
        scores = np.random.default_rng(seed).normal(0, 3, (size, size)).astype(np.float32)
        scores[words, words] += 6 * (seed % 2)  # Every word would rather be the root.
        assert best_tree(scores) == every[scores[words, every].sum(axis=1).argmax()].tolist()


def test_a_padded_batch_gets_the_trees_of_its_sentences():
    generator = np.random.default_rng(0)
    sizes = generator.integers(1, 7, 400)
    scores = generator.normal(size=(len(sizes), 6, 6)).astype(np.float32)
    alone = [best_tree(each[:size, :size]) for each, size in zip(scores, sizes, strict=True)]
    expected = [
        start + head for start, heads in zip(sizes.cumsum() - sizes, alone, strict=True) for head in heads
    ]
    assert best_trees(scores, sizes).tolist() == expected


def test_arcs_may_cross():
    scores = np.zeros((4, 4), np.float32)
    scores[[0, 1, 2, 3], [2, 3, 2, 2]] = 5
    assert best_tree(scores) == [2, 3, 2, 2]


def test_the_lstm_reads_no_padding():
    torch.manual_seed(0)
    reader, states = BiLstm(3, 4, layers=2, dropout=0.0), torch.randn(9, 3)

    def read(rows, lengths):
        return reader(
            rows, **{name: torch.from_numpy(each) for name, each in grid(np.array(lengths)).items()}
        )

    apart = torch.cat([read(rows, [len(rows)]) for rows in states.split([2, 6, 1])])
    assert torch.allclose(read(states, [2, 6, 1]), apart, atol=1e-6)


@pytest.fixture(scope="module", params=["onnx", "torch"])
def analyze(request, tmp_path_factory):
    return toy_analyzer(tmp_path_factory, request.param)


def test_it_learns_the_trees_of_hidden_words_too(analyze):
    document = analyze.tokens(TOKENS)
    assert {"head", "deprel"} <= set(analyze.info.fields)
    assert any(not word.text for word in document.words)
    assert sum(arcs(ours) == arcs(gold) for ours, gold in zip(document.sentences, GOLD, strict=True)) >= 28
    assert not conllu_errors(document.to_conllu(), level=2)


def test_a_tree_does_not_depend_on_the_batch(analyze):
    shuffled = [
        list(np.random.default_rng(0).permutation(each + TOKENS[at - 1])) for at, each in enumerate(TOKENS)
    ]
    together = analyze.tokens(shuffled).sentences
    assert [arcs(analyze.tokens([each]).sentences[0]) for each in shuffled] == list(map(arcs, together))


def test_a_long_sentence_is_one_tree_of_bounded_pieces(analyze, monkeypatch):
    sizes = []
    monkeypatch.setattr(trees, "best_tree", lambda scores: sizes.append(len(scores)) or best_tree(scores))
    long = [token for sentence in TOKENS for token in sentence] * 12
    sentences = analyze.tokens([TOKENS[0], long, ["."], long[:400]]).sentences
    assert max(sizes) <= trees.LONGEST_PIECE < len(long) // 3
    for sentence in sentences:
        assert is_tree([word.head for word in sentence.words])
        assert all((word.head == 0) == (word.deprel == "root") for word in sentence.words)
